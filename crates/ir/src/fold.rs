//! Constant folding: does at compile time what the machine would do at run time.
//!
//! An operation that would trap, such as a division by zero, is not folded, so that it still traps.

use crate::{BinaryOp, CastOp, FloatPredicate, Global, Intrinsic, Linkage, Op, Predicate, Type, Value};
use std::cmp::Ordering;

/// The result of `op`, of type `ty`, if its operands are constants that decide it.
pub fn operation(op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::Binary(op), &[left, right]) => binary(op, left, right),
        (Op::FNeg, &[Value::Float(_, bits)]) => Some(Value::Float(ty, bits ^ sign_bit(ty))),
        (Op::Compare(predicate), &[left, right]) => Some(Value::Int(ty, compare(predicate, left, right)?.into())),
        (Op::FCompare(predicate), &[left, right]) => {
            Some(Value::Int(ty, compare_floats(predicate, left.real()?, right.real()?).into()))
        }
        (Op::Cast(op), &[value]) => cast(op, value, ty),
        (Op::Select, &[Value::Int(_, truth), if_true, if_false]) => Some(if truth != 0 { if_true } else { if_false }),
        (Op::PtrAdd { scale }, &[base, Value::Int(_, index)]) => offset(base, index.wrapping_mul(scale.into())),
        (Op::Splat | Op::ExtractLane(_), &[Value::Int(_, number)]) => Some(Value::Int(ty, number)),
        (Op::Splat | Op::ExtractLane(_), &[Value::Float(_, bits)]) => Some(Value::Float(ty, bits)),
        (Op::Intrinsic(which), _) => intrinsic(which, ty, operands),
        _ => None,
    }
}

// ANCHOR: fold_binary
pub fn binary(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let Value::Int(ty, _) = left else { return binary_floats(op, left, right) };
    let (a, b) = (left.signed()?, right.signed()?);
    let (unsigned_a, unsigned_b) = (left.unsigned()?, right.unsigned()?);
    let bits = ty.lane().bits();
    let result = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        SDiv | SRem if b == -1 && a == i64::MIN >> (64 - bits) => return None,
        SDiv => a.checked_div(b)?,
        SRem => a.checked_rem(b)?,
        UDiv => unsigned_a.checked_div(unsigned_b)? as i64,
        URem => unsigned_a.checked_rem(unsigned_b)? as i64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        // Too large a count is undefined. Wrapping it is what the machine would do.
        Shl => a << (unsigned_b % u64::from(bits)),
        LShr => (unsigned_a >> (unsigned_b % u64::from(bits))) as i64,
        AShr => a >> (unsigned_b % u64::from(bits)),
        FAdd | FSub | FMul | FDiv => return None,
    };
    Some(Value::int(ty, result))
}
// ANCHOR_END: fold_binary

/// A `double` is wide enough that rounding its result again to `float` gives the correctly rounded `float`.
fn binary_floats(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let Value::Float(ty, _) = left else { return None };
    let (a, b) = (left.real()?, right.real()?);
    let result = match op {
        BinaryOp::FAdd => a + b,
        BinaryOp::FSub => a - b,
        BinaryOp::FMul => a * b,
        BinaryOp::FDiv => a / b,
        _ => return None,
    };
    number(ty, result)
}

/// The bits of a NaN depend on the host, so NaN is left for run time.
fn number(ty: Type, result: f64) -> Option<Value> {
    (!result.is_nan()).then(|| Value::float(ty, result))
}

fn sign_bit(ty: Type) -> u64 {
    1 << (ty.lane().bits() - 1)
}

/// Compares two integers, or two addresses within one global.
pub fn compare(predicate: Predicate, left: Value, right: Value) -> Option<bool> {
    use Predicate::*;
    let order = match (left, right) {
        (Value::Global(a, from), Value::Global(b, to)) if a == b => from.cmp(&to),
        _ if predicate.is_signed() => left.signed()?.cmp(&right.signed()?),
        _ => left.unsigned()?.cmp(&right.unsigned()?),
    };
    Some(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Slt | Ult => order.is_lt(),
        Sle | Ule => order.is_le(),
        Sgt | Ugt => order.is_gt(),
        Sge | Uge => order.is_ge(),
    })
}

fn compare_floats(predicate: FloatPredicate, left: f64, right: f64) -> bool {
    use FloatPredicate::*;
    match left.partial_cmp(&right) {
        None => matches!(predicate, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
        Some(Ordering::Less) => matches!(predicate, Ord | One | Une | Olt | Ult | Ole | Ule),
        Some(Ordering::Equal) => matches!(predicate, Ord | Oeq | Ueq | Ole | Ule | Oge | Uge),
        Some(Ordering::Greater) => matches!(predicate, Ord | One | Une | Ogt | Ugt | Oge | Uge),
    }
}

pub fn cast(op: CastOp, value: Value, to: Type) -> Option<Value> {
    let single = to.lane() == Type::F32;
    match op {
        CastOp::Trunc | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => Some(Value::int(to, value.signed()?)),
        CastOp::ZExt => Some(Value::int(to, value.unsigned()? as i64)),
        CastOp::FpTrunc | CastOp::FpExt => number(to, value.real()?),
        CastOp::FpToSi | CastOp::FpToUi => {
            let (whole, half) = (value.real()?.trunc(), sign_bit(to) as f64);
            let range = if op == CastOp::FpToSi { -half..half } else { 0.0..2.0 * half };
            range.contains(&whole).then(|| Value::int(to, whole as i128 as i64))
        }
        CastOp::SiToFp | CastOp::UiToFp => {
            let whole: i128 = if op == CastOp::SiToFp { value.signed()?.into() } else { value.unsigned()?.into() };
            number(to, if single { (whole as f32).into() } else { whole as f64 })
        }
        CastOp::Bitcast => match value {
            Value::Int(from, _) if from.lane().bits() == to.lane().bits() => Some(from_bits(to, value.unsigned()?)),
            Value::Float(from, bits) if from.lane().bits() == to.lane().bits() => Some(from_bits(to, bits)),
            _ => None,
        },
    }
}

/// The constant of type `ty` whose representation is the low bits of `bits`.
pub fn from_bits(ty: Type, bits: u64) -> Value {
    match ty.lane() {
        Type::F32 => Value::Float(ty, bits & u64::from(u32::MAX)),
        Type::F64 => Value::Float(ty, bits),
        _ => Value::int(ty, bits as i64),
    }
}

/// A constant address, `bytes` further on.
pub fn offset(base: Value, bytes: i64) -> Option<Value> {
    match base {
        // A far offset might not fit the 32 bits that the linker has for the address.
        Value::Global(name, offset) => {
            let offset = i32::try_from(bytes.checked_add(offset.into())?).ok()?;
            (offset.unsigned_abs() < 1 << 24).then_some(Value::Global(name, offset))
        }
        Value::Int(ty, address) => Some(Value::Int(ty, address.wrapping_add(bytes))),
        _ => None,
    }
}

fn intrinsic(which: Intrinsic, ty: Type, operands: &[Value]) -> Option<Value> {
    let first = *operands.first().filter(|_| !ty.is_vector())?;
    let widen = |value: Value, signed: bool| -> Option<i128> {
        if signed { value.signed().map(i128::from) } else { value.unsigned().map(i128::from) }
    };
    let bits = ty.bits();
    let result = match which {
        Intrinsic::Sqrt => return number(ty, first.real()?.sqrt()),
        Intrinsic::Fabs => return number(ty, first.real()?.abs()),
        Intrinsic::Ctlz => (first.unsigned()?.leading_zeros() - (64 - bits)).into(),
        Intrinsic::Cttz => first.unsigned()?.trailing_zeros().min(bits).into(),
        Intrinsic::Ctpop => first.unsigned()?.count_ones().into(),
        Intrinsic::Bswap => first.unsigned()?.swap_bytes() >> (64 - bits),
        Intrinsic::RotateLeft => {
            let shifted = u128::from(first.unsigned()?) << (operands[1].unsigned()? % u64::from(bits));
            (shifted | shifted >> bits) as u64
        }
        Intrinsic::MulHigh { signed } => {
            (widen(first, signed)?.wrapping_mul(widen(operands[1], signed)?) >> bits) as u64
        }
        Intrinsic::Overflows { op, signed } => {
            let (a, b) = (widen(first, signed)?, widen(operands[1], signed)?);
            let exact = match op {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Sub => a.checked_sub(b),
                _ => a.checked_mul(b),
            };
            (exact != widen(binary(op, first, operands[1])?, signed)).into()
        }
        _ => return None,
    };
    Some(Value::int(ty, result as i64))
}

/// What a load of `ty` at `offset` reads from a global that is never written.
pub fn load(global: &Global, offset: i64, ty: Type) -> Option<Value> {
    initial_value(global, offset, ty).filter(|_| global.constant && global.linkage != Linkage::Weak)
}

/// What a load of `ty` at `offset` reads from a global when the program starts.
pub fn initial_value(global: &Global, offset: i64, ty: Type) -> Option<Value> {
    let initializer = global.initializer.as_ref()?;
    let start = u64::try_from(offset).ok().filter(|_| ty.scalar().is_some())?;
    let end = Some(start + u64::from(ty.bytes())).filter(|&end| end <= global.size)?;
    let relocations = &initializer.relocations;
    let next = relocations.get(relocations.partition_point(|relocation| relocation.offset + 8 <= start));
    if let Some(relocation) = next.filter(|relocation| relocation.offset < end) {
        let whole = relocation.offset == start && ty == Type::Ptr;
        return self::offset(Value::Global(relocation.symbol, 0), relocation.addend).filter(|_| whole);
    }
    let byte = |at: u64| u64::from(initializer.bytes.get(at as usize).copied().unwrap_or(0));
    Some(from_bits(ty, (start..end).rev().fold(0, |bits, at| bits << 8 | byte(at))))
}
