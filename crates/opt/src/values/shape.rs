//! A view of a value that suits `match`.

use optbook_ir::{BinaryOp, CastOp, Flags, Function, Op, Predicate, Value};

/// How a value is computed.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// An integer constant, as [`Value::Int`] holds it.
    Number(i64),
    Binary(BinaryOp, Value, Value),
    Compare(Predicate, Value, Value),
    Cast(CastOp, Value),
    Select(Value, Value, Value),
    /// A base, an index and its scale.
    PtrAdd(Value, Value, u32),
    Other,
}

#[inline]
pub fn shape(function: &Function, value: Value) -> Shape {
    let instruction = match value {
        Value::Int(_, number) => return Shape::Number(number),
        Value::Inst(inst) => &function[inst],
        _ => return Shape::Other,
    };
    match (instruction.op, &instruction.operands[..]) {
        (Op::Binary(op), &[left, right]) => Shape::Binary(op, left, right),
        (Op::Compare(predicate), &[left, right]) => Shape::Compare(predicate, left, right),
        (Op::Cast(op), &[operand]) => Shape::Cast(op, operand),
        (Op::Select, &[condition, if_true, if_false]) => Shape::Select(condition, if_true, if_false),
        (Op::PtrAdd { scale }, &[base, index]) => Shape::PtrAdd(base, index, scale),
        _ => Shape::Other,
    }
}

pub fn flags_of(function: &Function, value: Value) -> Flags {
    function.definition(value).map_or(Flags::NONE, |instruction| instruction.flags)
}
