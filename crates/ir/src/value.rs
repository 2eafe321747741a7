//! Operands. Constants are held in place, so a pass can match on them directly.

use crate::{Inst, Type};
use optbook_base::Symbol;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    /// The result of an instruction.
    Inst(Inst),
    Param(u32),
    /// An integer or pointer constant, or a vector with it in every lane. Make it with [`Value::int`]: the number is
    /// sign-extended from the type's width, except that an `i1` is 0 or 1.
    Int(Type, i64),
    /// A floating-point constant, or a vector with it in every lane, as the bits of its own format.
    Float(Type, u64),
    /// The address of a function or global, plus a byte offset.
    Global(Symbol, i32),
    /// Any value: what an uninitialized variable holds.
    Undef(Type),
}

impl From<Inst> for Value {
    fn from(inst: Inst) -> Value {
        Value::Inst(inst)
    }
}

impl Value {
    pub const TRUE: Value = Value::Int(Type::I1, 1);
    pub const FALSE: Value = Value::Int(Type::I1, 0);
    pub const NULL: Value = Value::Int(Type::Ptr, 0);

    /// The constant `number`, wrapped to the width of `ty`.
    pub fn int(ty: Type, number: i64) -> Value {
        let unused = 64 - ty.lane().bits();
        Value::Int(ty, if ty.lane() == Type::I1 { number & 1 } else { number << unused >> unused })
    }

    pub fn bool(truth: bool) -> Value {
        Value::Int(Type::I1, truth.into())
    }

    /// The constant `number`, rounded to `ty`.
    pub fn float(ty: Type, number: f64) -> Value {
        Value::Float(ty, if ty.lane() == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() })
    }

    pub fn zero(ty: Type) -> Value {
        if ty.lane().is_float() { Value::Float(ty, 0) } else { Value::Int(ty, 0) }
    }

    pub fn inst(self) -> Option<Inst> {
        if let Value::Inst(inst) = self { Some(inst) } else { None }
    }

    /// Whether the value is known before the program runs. Addresses of globals are.
    pub fn is_constant(self) -> bool {
        !matches!(self, Value::Inst(_) | Value::Param(_))
    }

    /// An integer constant read as signed; a true `i1` is -1.
    pub fn signed(self) -> Option<i64> {
        let Value::Int(ty, number) = self else { return None };
        Some(if ty.lane() == Type::I1 { -number } else { number })
    }

    /// An integer constant read as unsigned.
    pub fn unsigned(self) -> Option<u64> {
        let Value::Int(ty, number) = self else { return None };
        Some(number as u64 & (u64::MAX >> (64 - ty.lane().bits())))
    }

    /// A floating-point constant.
    pub fn real(self) -> Option<f64> {
        let Value::Float(ty, bits) = self else { return None };
        Some(if ty.lane() == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) })
    }
}
