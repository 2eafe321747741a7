//! Rules for floating point. Few identities of school algebra survive rounding, NaN and the two zeros: `x + 0.0`
//! is not `x` when `x` is `-0.0`.

use super::Combiner;
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::{self, *};
use optbook_ir::{CastOp, Flags, FloatPredicate, Intrinsic, Op, Type, Value};

impl Combiner<'_, '_> {
    pub fn float_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (constant, fast) = (right.real()?, self.flags.has(Flags::FAST));
        let reciprocal = Value::float(self.ty, 1.0 / constant);
        let is_power_of_two = constant.to_bits() << 12 == 0 && (1e-30..1e30).contains(&constant.abs());
        Some(match op {
            FAdd if constant == 0.0 && (constant.is_sign_negative() || fast) => left,
            FSub if constant == 0.0 && (constant.is_sign_positive() || fast) => left,
            FMul | FDiv if constant == 1.0 => left,
            FMul if constant == 2.0 => self.flagged(FAdd, self.flags, left, left),
            FMul if constant == 0.0 && fast => right,
            FDiv if is_power_of_two || fast && reciprocal.real()?.is_normal() => {
                self.flagged(FMul, self.flags, left, reciprocal)
            }
            _ => return None,
        })
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Option<Value> {
        let operands = [self.as_single(left)?, self.as_single(right)?];
        Some(self.emit(Op::FCompare(predicate), self.flags, Type::I1, &operands))
    }

    /// One `double` operation on `float` values, rounded back to `float`, gives just what the `float` operation does.
    pub(super) fn narrow_float(&mut self, value: Value) -> Option<Value> {
        let instruction = self.function.definition(value).filter(|_| self.function.uses(value).len() == 1)?;
        let (op, flags) = (instruction.op, instruction.flags);
        if !matches!(op, Op::Binary(_) | Op::FNeg | Op::Intrinsic(Intrinsic::Sqrt | Intrinsic::Fabs)) {
            return None;
        }
        let operands: Vec<Value> =
            instruction.operands.iter().map(|&operand| self.as_single(operand)).collect::<Option<_>>()?;
        Some(self.emit(op, flags, Type::F32, &operands))
    }

    /// The `float` that equals a `double`.
    fn as_single(&self, value: Value) -> Option<Value> {
        match (self.shape(value), value) {
            (Cast(CastOp::FpExt, single), _) => Some(single),
            (_, Value::Float(Type::F64, _)) => {
                Some(Value::float(Type::F32, value.real()?)).filter(|single| single.real() == value.real())
            }
            _ => None,
        }
    }
}
