//! The System V rules for where arguments and results travel (ABI section 3.2.3).
//!
//! A struct of up to 16 bytes is cut into eight-byte pieces. A piece with only floating-point members goes in a vector
//! register and any other in a general one. If registers run out, or the struct is larger, all of it goes on the stack.

use optbook_front::types::{FloatKind, Type as CType, TypeKind, Types};
use optbook_ir::{Extension, Param, Passing, Signature, Type};
use smallvec::SmallVec;
use std::sync::Arc;

pub const INTEGER_REGISTERS: usize = 6;
pub const VECTOR_REGISTERS: usize = 8;

/// How one C value travels.
#[derive(Clone, Debug)]
pub enum Route {
    Scalar(Type),
    /// A struct, as the offset and type of each piece.
    Pieces(SmallVec<[(i64, Type); 2]>),
    Memory,
}

/// A function's C signature, and the IR signature that carries it.
pub struct Convention {
    pub arguments: Vec<Route>,
    pub result: Route,
    pub signature: Arc<Signature>,
}

/// The IR type of a C value. A struct is handled by its address.
pub fn ir_type(types: &Types, ty: CType) -> Type {
    match types[ty] {
        TypeKind::Void => Type::Void,
        TypeKind::Float(FloatKind::Float) => Type::F32,
        TypeKind::Float(_) => Type::F64,
        _ => types.int_kind(ty).and_then(|kind| Type::int(8 * kind.size() as u32)).unwrap_or(Type::Ptr),
    }
}

impl Route {
    /// The route of a value for which there are registers enough.
    pub fn of(types: &Types, ty: CType) -> Route {
        let Some(record) = types.record(ty) else { return Route::Scalar(ir_type(types, ty)) };
        let mut pieces = [None; 2];
        if record.size > 16 || classify(types, ty, 0, &mut pieces).is_none() {
            return Route::Memory;
        }
        let sized = |(piece, offset): (Option<Type>, u64)| {
            let ty = match (piece?, record.size - offset) {
                (Type::F64, ..=4) => Type::F32,
                (Type::I64, left @ ..=4) => Type::int(8 * left.next_power_of_two() as u32)?,
                (whole, _) => whole,
            };
            Some((offset as i64, ty))
        };
        Route::Pieces(pieces.into_iter().zip([0, 8]).filter_map(sized).collect())
    }

    /// How many general and how many vector registers it takes.
    pub fn registers(&self) -> (usize, usize) {
        match self {
            Route::Scalar(ty) => (usize::from(!ty.is_float()), usize::from(ty.is_float())),
            Route::Pieces(pieces) => {
                let floats = pieces.iter().filter(|(_, ty)| ty.is_float()).count();
                (pieces.len() - floats, floats)
            }
            Route::Memory => (0, 0),
        }
    }
}

/// Merges the scalars within `ty` into the pieces that they touch. `None` if they cannot go in registers.
fn classify(types: &Types, ty: CType, offset: u64, pieces: &mut [Option<Type>; 2]) -> Option<()> {
    let size = types.fixed_size(ty)?;
    match types[ty] {
        _ if size == 0 => {}
        TypeKind::Record(id) => {
            for field in &types.records[id].fields {
                let start = offset + field.offset;
                if let Some(bits) = field.bits {
                    let first = 8 * start + u64::from(bits.first);
                    for bit in [first, first + u64::from(bits.width.max(1)) - 1] {
                        *pieces.get_mut(bit as usize / 64)? = Some(Type::I64);
                    }
                } else {
                    optbook_front::with_stack(|| classify(types, field.ty, start, pieces))?;
                }
            }
        }
        TypeKind::Array(element, _) => {
            for start in (offset..offset + size).step_by(types.fixed_size(element)? as usize) {
                classify(types, element, start, pieces)?;
            }
        }
        _ if size > 8 || !offset.is_multiple_of(size) => return None,
        _ => {
            let piece = pieces.get_mut(offset as usize / 8)?;
            *piece = Some(match (*piece, ir_type(types, ty)) {
                (None | Some(Type::F64), Type::F32 | Type::F64) => Type::F64,
                (None | Some(Type::Ptr), Type::Ptr) => Type::Ptr,
                _ => Type::I64,
            });
        }
    }
    Some(())
}

impl Convention {
    /// `fixed` is the number of parameters before `...`, if there is one.
    pub fn new(types: &Types, returns: CType, arguments: impl Iterator<Item = CType>, fixed: Option<usize>) -> Self {
        let result = Route::of(types, returns);
        let mut signature = Signature::new([], Type::Void);
        match &result {
            Route::Scalar(ty) => signature.returns = *ty,
            Route::Pieces(pieces) => {
                let scalar = |index: usize| pieces.get(index).and_then(|(_, ty)| ty.scalar());
                signature.returns = match (scalar(0), scalar(1)) {
                    (Some(first), Some(second)) => Type::Pair(first, second),
                    (only, _) => only.map_or(Type::Void, Type::from),
                };
            }
            Route::Memory => signature.params.push(Param { passing: Passing::StructReturn, ..Param::new(Type::Ptr) }),
        }
        let (mut general, mut vector) = (INTEGER_REGISTERS - signature.params.len(), VECTOR_REGISTERS);
        let mut routes = Vec::new();
        for (index, ty) in arguments.enumerate() {
            if fixed == Some(index) {
                signature.variadic = Some(signature.params.len() as u32);
            }
            let mut route = Route::of(types, ty);
            match route.registers() {
                (g, v) if g <= general && v <= vector => (general, vector) = (general - g, vector - v),
                _ if matches!(route, Route::Pieces(_)) => route = Route::Memory,
                _ => {}
            }
            add_params(&mut signature.params, types, ty, &route);
            routes.push(route);
        }
        signature.variadic = signature.variadic.or(fixed.map(|_| signature.params.len() as u32));
        Convention { arguments: routes, result, signature: Arc::new(signature) }
    }
}

fn add_params(params: &mut Vec<Param>, types: &Types, ty: CType, route: &Route) {
    match *route {
        Route::Scalar(narrow @ (Type::I8 | Type::I16)) => {
            let extension = if types.is_signed(ty) { Extension::Sign } else { Extension::Zero };
            params.push(Param { passing: Passing::Extended(extension), ..Param::new(narrow) });
        }
        Route::Scalar(scalar) => params.push(Param { noalias: ty.is_restrict(), ..Param::new(scalar) }),
        Route::Pieces(ref pieces) => params.extend(pieces.iter().map(|&(_, piece)| Param::new(piece))),
        Route::Memory => {
            let (size, align) = (types.fixed_size(ty).unwrap_or(0) as u32, types.align(ty.unqualified()) as u32);
            params.push(Param { passing: Passing::ByValue { size, align }, ..Param::new(Type::Ptr) });
        }
    }
}
