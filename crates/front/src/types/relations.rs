//! How types relate to one another: compatibility, composites and promotions.

use super::{IntKind, Length, Signature, Type, TypeKind, Types};

/// What is known of a type once it is interned, so that no question about it has to walk it again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    depth: u32,
    parts: u32,
    is_variably_modified: bool,
}

impl Types {
    fn shape(&self, ty: Type) -> Shape {
        self.shapes[ty.index as usize]
    }

    pub(super) fn shape_of(&self, kind: TypeKind) -> Shape {
        let (inner, others, is_variable) = match kind {
            TypeKind::Pointer(target) => (target, &[][..], false),
            TypeKind::Array(element, length) => (element, &[][..], matches!(length, Length::Variable(_))),
            TypeKind::Function(id) => (self[id].returns, &self[id].parameters[..], false),
            _ => return Shape::default(),
        };
        let shapes = others.iter().chain([&inner]).map(|&ty| self.shape(ty));
        Shape {
            depth: shapes.clone().map(|shape| shape.depth).max().unwrap_or(0) + 1,
            parts: shapes.fold(1, |sum: u32, shape| sum.saturating_add(shape.parts)),
            is_variably_modified: is_variable || self.shape(inner).is_variably_modified,
        }
    }

    /// How deeply `ty` is derived, and how many derivations it has in all.
    pub(crate) fn complexity(&self, ty: Type) -> (u32, u32) {
        (self.shape(ty).depth, self.shape(ty).parts)
    }

    /// Whether it is a variable-length array, or is derived from one.
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.shape(ty).is_variably_modified
    }

    /// The type of the elements of an array of any dimension, or else `ty` itself.
    pub fn innermost_element(&self, ty: Type) -> Type {
        if let TypeKind::Array(element, _) = self[ty] { self.innermost_element(element) } else { ty }
    }

    /// The integer promotions (C17 6.3.1.1).
    pub fn promoted(&self, ty: Type) -> Type {
        match self.int_kind(ty) {
            Some(kind) if kind.size() < 4 => Type::INT,
            Some(kind) => Type::int(kind),
            None => ty.unqualified(),
        }
    }

    /// The type in which an argument is passed when no prototype describes it.
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if ty.unqualified() == Type::FLOAT { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions (C17 6.3.1.8), of two promoted types.
    pub fn common(&self, a: Type, b: Type) -> Type {
        let (low, high) = if a.index <= b.index { (a, b) } else { (b, a) };
        // The arithmetic types are numbered by rank, each signed one before its unsigned twin.
        match (self[low], self[high]) {
            (TypeKind::Int(IntKind::UnsignedLong), TypeKind::Int(_)) => Type::int(IntKind::UnsignedLongLong),
            _ => high,
        }
    }

    /// C17 6.2.7.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a.qualifiers.0 & 7 == b.qualifiers.0 & 7 && self.compatible_unqualified(a, b)
    }

    /// Compatibility, but for the outermost qualifiers. Those of an array's elements count as outermost.
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        use TypeKind::*;
        a.index == b.index
            || match (self[a], self[b]) {
                (Error, _) | (_, Error) => true,
                (Enum(id), Int(kind)) | (Int(kind), Enum(id)) => self.enums[id].underlying == kind,
                (Pointer(a), Pointer(b)) => self.compatible(a, b),
                (Array(_, Length::Fixed(a)), Array(_, Length::Fixed(b))) if a != b => false,
                (Array(a, _), Array(b, _)) => self.compatible_unqualified(a, b),
                (Function(a), Function(b)) => self.compatible_signatures(&self[a], &self[b]),
                _ => false,
            }
    }

    fn compatible_signatures(&self, a: &Signature, b: &Signature) -> bool {
        let survives_promotion = |signature: &Signature| {
            !signature.is_variadic
                && signature.parameters.iter().all(|&ty| self.compatible(ty, self.promoted_argument(ty)))
        };
        self.compatible(a.returns, b.returns)
            && if a.has_prototype && b.has_prototype {
                (a.is_variadic, a.parameters.len()) == (b.is_variadic, b.parameters.len())
                    && a.parameters.iter().zip(&b.parameters).all(|(&a, &b)| self.compatible(a, b))
            } else {
                survives_promotion(a) && survives_promotion(b)
            }
    }

    /// The type that says all that two compatible types say. It has the qualifiers of `a`.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        use TypeKind::*;
        let merged = match (self[a], self[b]) {
            _ if a.index == b.index => return a,
            (Pointer(a), Pointer(b)) => {
                let target = self.composite(a, b);
                self.pointer_to(target)
            }
            (Array(a, first), Array(b, second)) => {
                let length =
                    if first == Length::Unknown || matches!(second, Length::Fixed(_)) { second } else { first };
                let element = self.composite(a, b);
                self.intern(Array(element, length))
            }
            (Function(a), Function(b)) => {
                let (mut merged, other) =
                    if self[a].has_prototype { (self[a].clone(), b) } else { (self[b].clone(), a) };
                let other = self[other].clone();
                merged.returns = self.composite(merged.returns, other.returns);
                for (parameter, other) in merged.parameters.iter_mut().zip(other.parameters) {
                    *parameter = self.composite(*parameter, other);
                }
                self.function(merged)
            }
            _ => return a,
        };
        Type { index: merged.index, ..a }
    }
}
