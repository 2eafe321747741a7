//! C does its arithmetic on `char` and `short` in `int`. Narrower lanes are more lanes, so this finds the narrowest
//! type in which a value is still exact.

use crate::values::bits::possible_bits;
use optbook_ir::{BinaryOp, CastOp, Function, Op, Type, Value};

const DEEPEST: u32 = 6;

/// The narrowest type, of at least `least` bits, that holds each of `values`, and whether it must be read as signed.
/// `signed` says how the values themselves are read.
pub fn narrowest(function: &Function, values: &[Value], signed: bool, least: u32) -> (Type, bool) {
    let own = function.type_of(values[0]);
    let (low, high) = values.iter().map(|&value| range(function, value, DEEPEST)).fold((0, 0), join);
    let candidates = [Type::I8, Type::I16, Type::I32].into_iter().filter(|ty| (least..own.bits()).contains(&ty.bits()));
    let mut fitting = candidates.filter_map(|ty| {
        let half = 1i128 << (ty.bits() - 1);
        let as_signed = (signed || low == 0) && low >= -half && high < half;
        (as_signed || (low == 0 && high < 2 * half)).then_some((ty, as_signed))
    });
    fitting.next().unwrap_or((own, signed))
}

fn join(a: (i128, i128), b: (i128, i128)) -> (i128, i128) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The least and the greatest that a value can be, read as signed.
fn range(function: &Function, value: Value, depth: u32) -> (i128, i128) {
    let half = 1i128 << (function.type_of(value).bits() - 1);
    let by_bits = || Some(i128::from(possible_bits(function, value))).filter(|&bits| bits < half).map(|bits| (0, bits));
    if let Some(number) = value.signed() {
        return (number.into(), number.into());
    }
    let by_operation = function.definition(value).filter(|_| depth > 0).and_then(|instruction| {
        let operand = |index: usize| range(function, instruction.operands[index], depth - 1);
        match instruction.op {
            Op::Cast(CastOp::SExt) => Some(operand(0)),
            Op::Select => Some(join(operand(1), operand(2))),
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::AShr)) => {
                let ((a, b), (c, d)) = (operand(0), operand(1));
                match op {
                    BinaryOp::Add => Some((a + c, b + d)),
                    BinaryOp::Sub => Some((a - d, b - c)),
                    BinaryOp::Mul => [a * c, a * d, b * c, b * d].map(|end| (end, end)).into_iter().reduce(join),
                    _ => (c == d && (0..64).contains(&c)).then(|| (a >> c, b >> c)),
                }
            }
            _ => None,
        }
    });
    by_operation.filter(|&(low, high)| low >= -half && high < half).or_else(by_bits).unwrap_or((-half, half - 1))
}
