//! Which bits of an integer can be set.

use optbook_ir::{BinaryOp, CastOp, Function, Intrinsic, Op, Type, Value};

/// How many instructions back to look.
const DEPTH: u32 = 5;

/// Every bit of an integer type.
pub fn all_bits(ty: Type) -> u64 {
    u64::MAX >> (64 - ty.lane().bits())
}

pub fn sign_bit(ty: Type) -> u64 {
    1 << (ty.lane().bits() - 1)
}

/// `bits` with every bit below its highest set too.
pub fn fill_down(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

/// The bits that may be 1. The rest are certainly 0.
pub fn possible_bits(function: &Function, value: Value) -> u64 {
    possible(function, value, DEPTH)
}

pub fn is_non_negative(function: &Function, value: Value) -> bool {
    possible_bits(function, value) & sign_bit(function.type_of(value)) == 0
}

fn possible(function: &Function, value: Value, depth: u32) -> u64 {
    use BinaryOp::*;
    let ty = function.type_of(value);
    let all = all_bits(ty);
    let Some(instruction) = function.definition(value).filter(|_| depth > 0) else {
        return value.unsigned().unwrap_or(all);
    };
    let operands = &instruction.operands;
    let operand = |index: usize| possible(function, operands[index], depth - 1);
    let count = operands.get(1).and_then(|count| count.unsigned()).filter(|&count| count < ty.lane().bits().into());
    // A sum or product has no bit above its largest value, and none below the zeros that its operands end in.
    let between =
        |largest: Option<u64>, zeros: u32| largest.map_or(all, fill_down) & u64::MAX.checked_shl(zeros).unwrap_or(0);
    let bits = match (instruction.op, count) {
        (Op::Binary(And), _) => operand(0) & operand(1),
        (Op::Binary(Or | Xor), _) => operand(0) | operand(1),
        (Op::Binary(Shl), Some(count)) => operand(0) << count,
        (Op::Binary(LShr), Some(count)) => operand(0) >> count,
        (Op::Binary(AShr), Some(count)) => (Value::int(ty, operand(0) as i64).signed().unwrap_or(-1) >> count) as u64,
        (Op::Binary(LShr), None) => fill_down(operand(0)),
        (Op::Binary(UDiv), _) => fill_down(operand(0) / operands[1].unsigned().unwrap_or(1).max(1)),
        (Op::Binary(URem), _) => fill_down(operand(1).saturating_sub(1)),
        (Op::Binary(Add), _) => {
            let (a, b) = (operand(0), operand(1));
            between(a.checked_add(b), (a | b).trailing_zeros())
        }
        (Op::Binary(Mul), _) => {
            let (a, b) = (operand(0), operand(1));
            between(a.checked_mul(b), a.trailing_zeros() + b.trailing_zeros())
        }
        (Op::Cast(CastOp::ZExt | CastOp::Trunc), _) => operand(0),
        (Op::Cast(CastOp::SExt), _) => {
            Value::int(function.type_of(operands[0]), operand(0) as i64).signed().unwrap_or(-1) as u64
        }
        (Op::Select, _) => operand(1) | operand(2),
        (Op::Phi, _) if operands.len() <= 4 => {
            operands.iter().fold(0, |bits, &input| bits | possible(function, input, (depth - 1).min(1)))
        }
        (Op::Intrinsic(Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz), _) => 127,
        _ => all,
    };
    bits & all
}
