//! Does in registers what storing a value and loading some of its bytes would do.

use optbook_ir::{BinaryOp, Builder, CastOp, Op, Type, Value, fold};

/// The integer type that fills as much memory as the scalar `ty`.
pub fn integer_like(ty: Type) -> Type {
    Type::int(8 * ty.bytes()).expect("a scalar has 1, 2, 4 or 8 bytes")
}

/// The same bits as a scalar of another type and the same size.
pub fn reinterpret(build: &mut Builder, value: Value, to: Type) -> Value {
    let op = match (build.function.type_of(value), to) {
        (from, _) if from == to => return value,
        (Type::Ptr, Type::I64) => CastOp::PtrToInt,
        (Type::I64, Type::Ptr) => CastOp::IntToPtr,
        (Type::I1, _) => CastOp::ZExt,
        (_, Type::I1) => CastOp::Trunc,
        (Type::Ptr, _) | (_, Type::Ptr) => {
            let bits = reinterpret(build, value, Type::I64);
            return reinterpret(build, bits, to);
        }
        _ => CastOp::Bitcast,
    };
    fold::cast(op, value, to).unwrap_or_else(|| build.emit(Op::Cast(op), to, &[value]))
}

/// The scalar of type `ty` that lies `offset` bytes into `whole`. The machine is little-endian.
pub fn extract(build: &mut Builder, whole: Value, offset: u32, ty: Type) -> Value {
    let from = build.function.type_of(whole);
    if from.bytes() == ty.bytes() {
        return reinterpret(build, whole, ty);
    }
    let mut bits = reinterpret(build, whole, integer_like(from));
    if offset > 0 {
        let count = Value::int(integer_like(from), (8 * offset).into());
        bits = fold::binary(BinaryOp::LShr, bits, count).unwrap_or_else(|| build.binary(BinaryOp::LShr, bits, count));
    }
    let part = build.resize(bits, integer_like(ty), false);
    reinterpret(build, part, ty)
}

/// The scalar of type `ty` that is made of these parts, each with its offset in bytes.
pub fn assemble(build: &mut Builder, parts: &[(u32, Value)], ty: Type) -> Value {
    if let &[(_, whole)] = parts {
        return reinterpret(build, whole, ty);
    }
    let mut sum = Value::zero(integer_like(ty));
    for &(offset, part) in parts {
        let bits = reinterpret(build, part, integer_like(build.function.type_of(part)));
        let wide = build.resize(bits, integer_like(ty), false);
        sum = if offset == 0 {
            wide
        } else {
            let placed = build.binary_const(BinaryOp::Shl, wide, (8 * offset).into());
            build.binary(BinaryOp::Or, sum, placed)
        };
    }
    reinterpret(build, sum, ty)
}

/// What a load of `ty` reads from memory that is filled with the constant `byte`.
pub fn repeated(byte: Value, ty: Type) -> Option<Value> {
    Some(fold::from_bits(ty, byte.unsigned()? * 0x0101_0101_0101_0101))
}
