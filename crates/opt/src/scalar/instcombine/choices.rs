//! Rules for `select` and branches.

use super::Combiner;
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::*;
use optbook_ir::Value::{self, Int};
use optbook_ir::{CastOp, Flags, Predicate, Type};

impl Combiner<'_, '_> {
    pub fn simplify_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        Some(match (self.shape(condition), if_true, if_false) {
            _ if if_true == if_false => if_true,
            (_, Value::Undef(_), other) | (_, other, Value::Undef(_)) => other,
            (Binary(Xor, opposite, Value::TRUE), ..) => self.select(opposite, if_false, if_true),
            (Compare(Predicate::Eq, x, y), a, b) if self.ty.is_int() && ((a, b) == (x, y) || (a, b) == (y, x)) => b,
            (Compare(Predicate::Ne, x, y), a, b) if self.ty.is_int() && ((a, b) == (x, y) || (a, b) == (y, x)) => a,
            (_, other, Value::FALSE) => self.binary(And, condition, other),
            (_, Value::TRUE, other) => self.binary(Or, condition, other),
            _ if !self.ty.is_int() => return None,
            (_, Value::FALSE, other) => {
                let opposite = self.not(condition);
                self.binary(And, opposite, other)
            }
            (_, other, Value::TRUE) => {
                let opposite = self.not(condition);
                self.binary(Or, opposite, other)
            }
            _ if self.is_one_more(if_true, if_false) => self.add_truth(if_false, condition, self.flags_of(if_true)),
            _ if self.is_one_more(if_false, if_true) => {
                let opposite = self.not(condition);
                self.add_truth(if_true, opposite, self.flags_of(if_false))
            }
            _ => match (self.sole_shape(if_true), self.sole_shape(if_false)) {
                (Select(inner, chosen, _), _) if inner == condition => self.select(condition, chosen, if_false),
                (_, Select(inner, _, chosen)) if inner == condition => self.select(condition, if_true, chosen),
                _ => return None,
            },
        })
    }

    fn is_one_more(&self, more: Value, less: Value) -> bool {
        let is_counted_up = self.sole_shape(more) == Binary(Add, less, self.number(1));
        self.ty != Type::I1 && (is_counted_up || matches!((more, less), (Int(_, 1), Int(_, 0))))
    }

    /// c ? x + 1 : x is x + c.
    fn add_truth(&mut self, x: Value, truth: Value, flags: Flags) -> Value {
        let step = self.cast(CastOp::ZExt, truth, self.ty);
        self.flagged(Add, flags, step, x)
    }

    /// f(c ? a : b) is c ? f(a) : f(b), which is shorter when both fold to constants.
    pub(super) fn fold_into_select(&mut self, value: Value, fold: impl Fn(Value) -> Option<Value>) -> Option<Value> {
        let Select(condition, if_true, if_false) = self.sole_shape(value) else { return None };
        let (if_true, if_false) = (fold(if_true)?, fold(if_false)?);
        (!self.ty.is_float()).then(|| self.select(condition, if_true, if_false))
    }

    /// A branch on `!c` is a branch on `c` with its targets exchanged.
    pub fn branch(&mut self, condition: Value) -> Option<Value> {
        let Binary(Xor, opposite, Value::TRUE) = self.shape(condition) else { return None };
        self.function.swap_targets(self.inst);
        self.function.set_operand(self.inst, 0, opposite);
        None
    }
}
