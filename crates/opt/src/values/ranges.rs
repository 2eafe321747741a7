//! Interval arithmetic: the least and greatest number that a value can be.

use super::bits::fill_down;
use optbook_ir::{BinaryOp, Predicate, Type};

/// From `low` to `high`, both included, read as signed. An `i1` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const EMPTY: Range = Range { low: i64::MAX, high: i64::MIN };

    pub fn exactly(number: i64) -> Range {
        Range { low: number, high: number }
    }

    pub fn full(ty: Type) -> Range {
        match ty {
            Type::I1 => Range { low: 0, high: 1 },
            _ if ty.is_int() => Range { low: i64::MIN >> (64 - ty.bits()), high: i64::MAX >> (64 - ty.bits()) },
            _ => Range::full(Type::I64),
        }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_non_negative(self) -> bool {
        self.low >= 0
    }

    pub fn is_within(self, other: Range) -> bool {
        self.union(other) == other
    }

    pub fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The numbers in both. If there is none, the code never runs, and `self` is as good an answer as any.
    pub fn intersect(self, other: Range) -> Range {
        let both = Range { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { self }
    }

    /// What is left of this range, given that `self predicate other` holds.
    pub fn given(self, predicate: Predicate, other: Range) -> Range {
        use Predicate::*;
        let (low, high) = match predicate {
            Eq => (other.low, other.high),
            Ne if other.single() == Some(self.low) => (self.low.saturating_add(1), self.high),
            Ne if other.single() == Some(self.high) => (self.low, self.high.saturating_sub(1)),
            Slt => (i64::MIN, other.high.saturating_sub(1)),
            Sle => (i64::MIN, other.high),
            Sgt => (other.low.saturating_add(1), i64::MAX),
            Sge => (other.low, i64::MAX),
            Ult if other.is_non_negative() => (0, other.high - 1),
            Ule if other.is_non_negative() => (0, other.high),
            Ugt if self.is_non_negative() && other.is_non_negative() => (other.low.saturating_add(1), i64::MAX),
            Uge if self.is_non_negative() && other.is_non_negative() => (other.low, i64::MAX),
            _ => return self,
        };
        self.intersect(Range { low, high })
    }

    /// Whether `self predicate other` holds, if that is the same for all their numbers.
    pub fn decide(self, predicate: Predicate, other: Range) -> Option<bool> {
        use Predicate::*;
        let both_non_negative = self.is_non_negative() && other.is_non_negative();
        match predicate {
            Eq if self.high < other.low || other.high < self.low => Some(false),
            Eq => self.single().and(other.single()).map(|_| true),
            Slt if self.high < other.low => Some(true),
            Slt => (self.low >= other.high).then_some(false),
            Ult if both_non_negative => self.decide(Slt, other),
            Ult => (self.is_non_negative() && other.high < 0).then_some(true),
            Sgt | Ugt => other.decide(predicate.swapped(), self),
            Ne | Sle | Sge | Ule | Uge => self.decide(predicate.inverse(), other).map(|truth| !truth),
        }
    }

    /// The least and greatest result of `self op other`, as if nothing overflowed.
    pub fn apply(self, op: BinaryOp, other: Range, ty: Type) -> Option<(i128, i128)> {
        use BinaryOp::*;
        let [a, b, c, d] = [self.low, self.high, other.low, other.high].map(i128::from);
        let corners = |f: fn(i128, i128) -> i128| {
            let all = [f(a, c), f(a, d), f(b, c), f(b, d)];
            all.into_iter().min().zip(all.into_iter().max())
        };
        let is_count = c >= 0 && d < ty.bits().into();
        let largest_unsigned = (1i128 << ty.bits()) - 1;
        match op {
            Add => Some((a + c, b + d)),
            Sub => Some((a - d, b - c)),
            Mul => corners(|x, y| x * y),
            Shl if is_count => corners(|x, y| x << y),
            AShr if is_count => corners(|x, y| x >> y),
            AShr | LShr if a >= 0 => Some(if is_count { (a >> d, b >> c) } else { (0, b) }),
            LShr if is_count => Some((0, largest_unsigned >> c)),
            SDiv if c > 0 => corners(|x, y| x / y),
            UDiv if c > 0 => Some((0, if a >= 0 { b } else { largest_unsigned } / c)),
            UDiv if a >= 0 => Some((0, b)),
            SRem if a >= 0 => Some((0, if c >= 0 && d > 0 { b.min(d - 1) } else { b })),
            SRem if c >= 0 && d > 0 => Some((1 - d, d - 1)),
            URem if c >= 0 && d > 0 => Some((0, d - 1)),
            And if a >= 0 && c >= 0 => Some((0, b.min(d))),
            And | URem if a >= 0 => Some((0, b)),
            And if c >= 0 => Some((0, d)),
            Or | Xor if a >= 0 && c >= 0 => Some((0, fill_down((b | d) as u64).into())),
            _ => None,
        }
    }
}
