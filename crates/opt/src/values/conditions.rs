//! What one comparison says about another.

use super::bits::{all_bits, sign_bit};
use super::shape::{Shape, shape};
use optbook_ir::{BinaryOp, Builder, Function, Predicate, Type, Value};

/// Two integers are equal, or else stand in one of two signed and one of two unsigned orders. That makes five
/// cases, and a predicate is the set of those in which it holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Orders(u8);

impl Orders {
    pub const ANY: Orders = Orders(0b11111);

    pub fn of(predicate: Predicate) -> Orders {
        use Predicate::*;
        match predicate {
            Eq => Orders(0b00001),
            Slt => Orders(0b00110),
            Sgt => Orders(0b11000),
            Ult => Orders(0b01010),
            Ugt => Orders(0b10100),
            Ne | Sle | Sge | Ule | Uge => Orders(Orders::ANY.0 & !Orders::of(predicate.inverse()).0),
        }
    }

    pub fn and(self, other: Orders) -> Orders {
        Orders(self.0 & other.0)
    }

    /// Whether `predicate` holds, if that is the same in all of these cases.
    pub fn decide(self, predicate: Predicate) -> Option<bool> {
        let shared = self.and(Orders::of(predicate));
        (shared == self || shared.0 == 0).then_some(shared == self)
    }
}

/// The test that `value` is one of `count` consecutive numbers from `first` on, which may wrap around.
#[derive(Clone, Copy)]
pub struct Interval {
    pub value: Value,
    ty: Type,
    first: u64,
    count: u128,
}

impl Interval {
    pub fn new(value: Value, ty: Type, first: u64, count: u128) -> Interval {
        Interval { value, ty, first: first & all_bits(ty), count }
    }

    /// What it means that a comparison with a constant came out as `truth`.
    pub fn of(function: &Function, condition: Value, truth: bool) -> Option<Interval> {
        let Shape::Compare(predicate, left, right) = shape(function, condition) else { return None };
        let interval = Interval::comparing(if truth { predicate } else { predicate.inverse() }, left, right)?;
        Some(match shape(function, left) {
            Shape::Binary(BinaryOp::Add, value, Value::Int(ty, added)) => {
                Interval::new(value, ty, interval.first.wrapping_sub(added as u64), interval.count)
            }
            _ => interval,
        })
    }

    pub fn comparing(predicate: Predicate, value: Value, constant: Value) -> Option<Interval> {
        use Predicate::*;
        let (Value::Int(ty, _), Some(limit)) = (constant, constant.unsigned()) else { return None };
        let lowest = if predicate.is_signed() { sign_bit(ty) } else { 0 };
        let below = u128::from(limit ^ lowest);
        let interval = match predicate {
            Eq => Interval::new(value, ty, limit, 1),
            Slt | Ult => Interval::new(value, ty, lowest, below),
            Sle | Ule => Interval::new(value, ty, lowest, below + 1),
            Ne | Sgt | Sge | Ugt | Uge => Interval::comparing(predicate.inverse(), value, constant)?.complement(),
        };
        (!ty.is_vector()).then_some(interval)
    }

    pub fn complement(self) -> Interval {
        Interval::new(self.value, self.ty, self.first.wrapping_add(self.count as u64), self.modulus() - self.count)
    }

    /// The numbers that pass, unless there are none or more than `most`.
    pub fn numbers(self, most: usize) -> Option<Vec<Value>> {
        let number = |offset: u64| Value::int(self.ty, self.first.wrapping_add(offset) as i64);
        (1..=most as u128).contains(&self.count).then(|| (0..self.count as u64).map(number).collect())
    }

    /// The test that both hold, if that is one interval again.
    pub fn and(self, other: Interval) -> Option<Interval> {
        if self.value != other.value {
            return None;
        }
        // Counted from the start of `self`, `other` may run off the end and come round again.
        let start = u128::from(other.first.wrapping_sub(self.first) & all_bits(self.ty));
        let direct = (start + other.count).min(self.count).saturating_sub(start);
        let wrapped = (start + other.count).saturating_sub(self.modulus()).min(self.count);
        match (direct, wrapped) {
            (count, 0) => Some(Interval { count, ..other }),
            (0, count) => Some(Interval { count, ..self }),
            _ => None,
        }
    }

    /// Whether `other` holds, if `self` settles that.
    pub fn decide(self, other: Interval) -> Option<bool> {
        let excludes = |test: Interval| self.and(test).is_some_and(|both| both.count == 0);
        [true, false].into_iter().find(|&truth| excludes(if truth { other.complement() } else { other }))
    }

    /// The test as one comparison, after a subtraction if neither end is an end of the type.
    pub fn build(self, build: &mut Builder) -> Value {
        let constant = |number: u64| Value::int(self.ty, number as i64);
        let (first, end) = (self.first, self.complement().first);
        let (predicate, limit) = match self.count {
            count if count == 0 || count == self.modulus() => return Value::bool(count != 0),
            1 => (Predicate::Eq, first),
            count if count == self.modulus() - 1 => (Predicate::Ne, end),
            _ if first == 0 => (Predicate::Ult, end),
            _ if end == 0 => (Predicate::Ugt, first - 1),
            _ if first == sign_bit(self.ty) => (Predicate::Slt, end),
            _ if end == sign_bit(self.ty) => (Predicate::Sgt, first - 1),
            count => {
                let (predicate, start, limit) = if count <= self.modulus() / 2 {
                    (Predicate::Ult, first, count)
                } else {
                    (Predicate::Ugt, end, self.modulus() - count - 1)
                };
                let offset = build.binary(BinaryOp::Add, self.value, constant(start.wrapping_neg()));
                return build.compare(predicate, offset, constant(limit as u64));
            }
        };
        build.compare(predicate, self.value, constant(limit))
    }

    fn modulus(self) -> u128 {
        1 << self.ty.bits()
    }
}

/// Whether `left predicate right` holds, given that the condition `known` came out as `truth`.
pub fn implied(
    function: &Function,
    known: Value,
    truth: bool,
    (predicate, left, right): (Predicate, Value, Value),
) -> Option<bool> {
    let Shape::Compare(held, a, b) = shape(function, known) else { return None };
    let held = if truth { held } else { held.inverse() };
    match () {
        () if (a, b) == (left, right) => Orders::of(held).decide(predicate),
        () if (b, a) == (left, right) => Orders::of(held.swapped()).decide(predicate),
        () => Interval::of(function, known, truth)?.decide(Interval::comparing(predicate, left, right)?),
    }
}
