//! Rules for integer `+`, `-`, `*`, `/` and `%`.

use super::Combiner;
use crate::values::bits::is_non_negative;
use crate::values::shape::Shape::*;
use optbook_base::message;
use optbook_ir::BinaryOp::{self, *};
use optbook_ir::Value::{self, Int};
use optbook_ir::{CastOp, Flags, Type};

impl Combiner<'_, '_> {
    // ANCHOR: add_rules
    pub fn add(&mut self, left: Value, right: Value) -> Option<Value> {
        Some(match (self.shape(left), self.shape(right)) {
            // x + 0 = x
            (_, Number(0)) => left,
            // (x + a) + b = x + (a + b)
            (Binary(Add, x, Int(_, a)), Number(b)) => self.gather(Add, x, left, i128::from(a) + i128::from(b)),
            // (a - x) + b = (a + b) - x
            (Binary(Sub, Int(_, a), x), Number(b)) => self.binary(Sub, self.number(a.wrapping_add(b)), x),
            // ~x + b = (b - 1) - x
            (Binary(Xor, x, Int(_, -1)), Number(b)) => self.binary(Sub, self.number(b.wrapping_sub(1)), x),
            // x + -y = x - y
            (_, Binary(Sub, Int(_, 0), y)) => self.binary(Sub, left, y),
            (Binary(Sub, Int(_, 0), y), _) => self.binary(Sub, right, y),
            // (x - y) + y = x
            (Binary(Sub, x, y), _) if y == right => x,
            (_, Binary(Sub, x, y)) if y == left => x,
            (_, Number(_)) => return self.collect_far_constants(left, right),
            _ => return self.collect_terms(Add, left, right),
        })
    }
    // ANCHOR_END: add_rules

    pub fn subtract(&mut self, left: Value, right: Value) -> Option<Value> {
        Some(match (self.shape(left), self.shape(right)) {
            _ if left == right => self.number(0),
            (_, Number(b)) => self.gather(Add, left, self.inst.into(), -i128::from(b)),
            (Number(-1), _) => self.not(right),
            (Number(a), Binary(Add, x, Int(_, b))) => self.binary(Sub, self.number(a.wrapping_sub(b)), x),
            (Number(a), Binary(Sub, Int(_, b), x)) => self.binary_const(Add, x, a.wrapping_sub(b)),
            (Number(0), Binary(Sub, x, y)) if self.sole_shape(right) != Other => self.binary(Sub, y, x),
            (_, Binary(Sub, Int(_, 0), y)) => self.binary(Add, left, y),
            (Binary(Add, x, y), _) if y == right => x,
            (Binary(Add, x, y), _) if x == right => y,
            (_, Binary(Sub, x, y)) if x == left => y,
            (_, Binary(Add, x, y)) if x == left => self.binary(Sub, self.number(0), y),
            (Binary(Sub, x, y), _) if x == right => self.binary(Sub, self.number(0), y),
            (Binary(Add, x, a), Binary(Add, y, b)) if x == y => self.binary(Sub, a, b),
            (Binary(Add, x, a), Binary(Add, y, b)) if a == b => self.binary(Sub, x, y),
            (Cast(CastOp::PtrToInt, end), Cast(CastOp::PtrToInt, start)) => match (self.shape(end), end, start) {
                (PtrAdd(base, index, scale), ..) if base == start => {
                    let flags = if self.flags_of(end).has(Flags::INBOUNDS) { Flags::NSW } else { Flags::NONE };
                    self.flagged(Mul, flags, index, self.number(scale.into()))
                }
                (_, Value::Global(a, to), Value::Global(b, from)) if a == b => {
                    self.number(i64::from(to) - i64::from(from))
                }
                _ => return None,
            },
            _ => return self.collect_terms(Sub, left, right),
        })
    }

    pub fn multiply(&mut self, left: Value, right: Value) -> Option<Value> {
        let factor = right.signed()?;
        Some(match (self.multiple(left), factor) {
            (_, 0) => right,
            (_, 1) => left,
            ((x, inner), _) if x != left => self.gather(Mul, x, left, i128::from(inner) * i128::from(factor)),
            (_, -1) => self.flagged(Sub, self.flags & Flags::NSW, self.number(0), left),
            _ if factor > 0 && factor.count_ones() == 1 => {
                self.remark("shift", || message!("multiplying by {value} is a shift", value = factor));
                self.flagged(Shl, self.flags, left, self.number(factor.ilog2().into()))
            }
            _ => return None,
        })
    }

    pub fn divide(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let power =
            right.unsigned().filter(|divisor| divisor.is_power_of_two()).map(|divisor| i64::from(divisor.ilog2()));
        let (factor_of, factor) = self.multiple(left);
        Some(match (op, self.shape(right), power) {
            (SDiv | UDiv, Number(1), _) => left,
            (SRem | URem, Number(1), _) | (SRem, Number(-1), _) => self.number(0),
            (SDiv, Number(-1), _) => self.binary(Sub, self.number(0), left),
            // (x * 6) / 3 = x * 2, because the product did not overflow.
            (SDiv, Number(divisor @ 2..), _) if factor % divisor == 0 && self.flags_of(left).has(Flags::NSW) => {
                self.flagged(Mul, Flags::NSW, factor_of, self.number(factor / divisor))
            }
            (UDiv, _, Some(power)) => {
                self.remark("shift", || message!("dividing by {value} is a shift", value = 1u64 << power));
                self.flagged(LShr, self.flags, left, self.number(power))
            }
            (SDiv, Number(2..), Some(power)) if self.flags.has(Flags::EXACT) => {
                self.flagged(AShr, self.flags, left, self.number(power))
            }
            (UDiv, Binary(Shl, Int(_, 1), count), _) => self.binary(LShr, left, count),
            (URem, _, Some(_)) | (URem, Binary(Shl, Int(_, 1), _), _) => {
                let mask = self.binary_const(Add, right, -1);
                self.binary(And, left, mask)
            }
            (SDiv | SRem, ..) if is_non_negative(self.function, right) && is_non_negative(self.function, left) => {
                self.flagged(if op == SDiv { UDiv } else { URem }, self.flags, left, right)
            }
            _ => return None,
        })
    }

    /// `x op exact`, in place of the current instruction and `inner`. If neither overflowed, this does not either.
    pub(super) fn gather(&mut self, op: BinaryOp, x: Value, inner: Value, exact: i128) -> Value {
        let constant = self.number(exact as i64);
        let fits = constant.signed().map(i128::from) == Some(exact);
        let flags = if fits { self.flags & self.flags_of(inner) & Flags::NSW } else { Flags::NONE };
        self.flagged(op, flags, x, constant)
    }

    /// A value as `x * factor`.
    fn multiple(&self, value: Value) -> (Value, i64) {
        match self.shape(value) {
            Binary(Mul, x, Int(_, factor)) => (x, factor),
            Binary(Shl, x, Int(ty, count)) if (0..i64::from(ty.bits()) - 1).contains(&count) => (x, 1 << count),
            _ => (value, 1),
        }
    }

    /// The rules that `+` and `-` share.
    fn collect_terms(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        self.collect_multiples(op, left, right)
            .or_else(|| self.collect_constants(op, left, right))
            .or_else(|| self.factor_out(op, left, right))
    }

    /// x * a + x * b = x * (a + b), for constants `a` and `b`.
    fn collect_multiples(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let ((x, a), (y, b)) = (self.multiple(left), self.multiple(right));
        let goes_away = |term: Value| term == x || self.sole_shape(term) != Other;
        if x != y || self.ty == Type::I1 || !goes_away(left) || !goes_away(right) {
            return None;
        }
        let exact = if op == Add { i128::from(a) + i128::from(b) } else { i128::from(a) - i128::from(b) };
        let products = [left, right].into_iter().filter(|&term| term != x);
        self.flags = products.fold(self.flags, |flags, term| flags & self.flags_of(term));
        Some(self.gather(Mul, x, self.inst.into(), exact))
    }

    /// x * y + x * z = x * (y + z)
    fn factor_out(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (Binary(Mul, a, b), Binary(Mul, c, d)) = (self.sole_shape(left), self.sole_shape(right)) else {
            return None;
        };
        let (x, y, _, z) =
            [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter().find(|(x, _, same, _)| x == same)?;
        let sum = self.binary(op, y, z);
        Some(self.binary(Mul, x, sum))
    }

    /// ((x + a) + y) + b = (x + y) + (a + b)
    fn collect_far_constants(&mut self, left: Value, b: Value) -> Option<Value> {
        let Binary(op @ (Add | Sub), first, second) = self.sole_shape(left) else { return None };
        let (variable, constant) = match (self.sole_shape(first), self.sole_shape(second)) {
            (Binary(Add, x, a @ Int(..)), _) => (self.binary(op, x, second), self.binary(Add, b, a)),
            (_, Binary(Add, x, a @ Int(..))) => (self.binary(op, first, x), self.binary(op, b, a)),
            _ => return None,
        };
        Some(self.binary(Add, variable, constant))
    }

    /// (x + a) + (y + b) = (x + y) + (a + b)
    fn collect_constants(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (Binary(Add, x, a @ Int(..)), Binary(Add, y, b @ Int(..))) =
            (self.sole_shape(left), self.sole_shape(right))
        else {
            return None;
        };
        let (variable, constant) = (self.binary(op, x, y), self.binary(op, a, b));
        Some(self.binary(Add, variable, constant))
    }
}
