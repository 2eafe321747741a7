//! The types of IR values. Structs and arrays are not among them: they live in memory.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Type {
    Void,
    I1,
    I8,
    I16,
    I32,
    I64,
    Ptr,
    F32,
    F64,
    /// An element type and a number of lanes.
    Vector(Scalar, u8),
    /// What a call returns in two registers. Only [`Op::Extract`](crate::Op::Extract) uses such a value.
    Pair(Scalar, Scalar),
}

/// A type that can be part of a vector or a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    I1,
    I8,
    I16,
    I32,
    I64,
    Ptr,
    F32,
    F64,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        match scalar {
            Scalar::I1 => Type::I1,
            Scalar::I8 => Type::I8,
            Scalar::I16 => Type::I16,
            Scalar::I32 => Type::I32,
            Scalar::I64 => Type::I64,
            Scalar::Ptr => Type::Ptr,
            Scalar::F32 => Type::F32,
            Scalar::F64 => Type::F64,
        }
    }
}

impl Type {
    /// The integer type of that many bits, if there is one.
    pub fn int(bits: u32) -> Option<Type> {
        [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.bits() == bits)
    }

    pub fn scalar(self) -> Option<Scalar> {
        Some(match self {
            Type::I1 => Scalar::I1,
            Type::I8 => Scalar::I8,
            Type::I16 => Scalar::I16,
            Type::I32 => Scalar::I32,
            Type::I64 => Scalar::I64,
            Type::Ptr => Scalar::Ptr,
            Type::F32 => Scalar::F32,
            Type::F64 => Scalar::F64,
            Type::Void | Type::Vector(..) | Type::Pair(..) => return None,
        })
    }

    /// The type of one lane of a vector; any other type is its own.
    pub fn lane(self) -> Type {
        match self {
            Type::Vector(lane, _) => lane.into(),
            other => other,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::Ptr | Type::F64 => 64,
            Type::Vector(lane, lanes) => Type::from(lane).bits() * u32::from(lanes),
            Type::Pair(..) => 128,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether this is a scalar integer. A pointer is not.
    pub fn is_int(self) -> bool {
        matches!(self, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Type::Vector(..))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::Void => f.write_str("void"),
            Type::Ptr => f.write_str("ptr"),
            Type::F32 => f.write_str("float"),
            Type::F64 => f.write_str("double"),
            Type::Vector(lane, lanes) => write!(f, "<{lanes} x {}>", Type::from(lane)),
            Type::Pair(first, second) => write!(f, "{{ {}, {} }}", Type::from(first), Type::from(second)),
            int => write!(f, "i{}", int.bits()),
        }
    }
}
