//! Rules for `select` and branches.

use super::Combiner;
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::*;
use optbook_ir::Value::{self, Int};
use optbook_ir::{CastOp, Predicate};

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
            (_, Int(_, 1), Int(_, 0)) => self.cast(CastOp::ZExt, condition, self.ty),
            (_, Int(_, 0), Int(_, 1)) | (_, Value::FALSE, _) | (_, _, Value::TRUE) => {
                let opposite = self.not(condition);
                self.select(opposite, if_false, if_true)
            }
            _ => match (self.sole_shape(if_true), self.sole_shape(if_false)) {
                (Select(inner, chosen, _), _) if inner == condition => self.select(condition, chosen, if_false),
                (_, Select(inner, _, chosen)) if inner == condition => self.select(condition, if_true, chosen),
                // c ? x + 1 : x is x + c
                (Binary(Add, x, Int(_, 1)), _) if x == if_false => {
                    let step = self.cast(CastOp::ZExt, condition, self.ty);
                    self.flagged(Add, self.flags_of(if_true), x, step)
                }
                (_, Binary(Add, x, Int(_, 1))) if x == if_true => {
                    let opposite = self.not(condition);
                    self.select(opposite, if_false, if_true)
                }
                _ => return None,
            },
        })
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
