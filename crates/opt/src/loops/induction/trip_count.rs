//! How many times a loop runs, from the test at its bottom: `counter < bound`, or the like.

use super::guards::Guards;
use super::{Affine, Expander, Induction, Reading, Sum};
use optbook_ir::{BinaryOp, Function, Inst, Op, Predicate, Type, Value};

pub struct TripCount {
    /// The comparison that the latch branches on, and the operand of it that counts.
    pub test: Inst,
    pub counter: Value,
    /// The number of iterations, if it is known at compile time.
    pub constant: Option<u64>,
    /// The loop goes on while `counter predicate bound`.
    predicate: Predicate,
    bound: Value,
    ty: Type,
    /// The counter at the first test, and what it changes by.
    first: Sum,
    step: i64,
    /// Present if the test is known to hold for the step before the first, as a rotated loop's guard makes sure.
    guarded: Option<Guarded>,
}

/// The exact numbers at the two ends of the counter's way.
struct Guarded {
    reading: Reading,
    before_first: Sum,
    bound: Sum,
}

impl TripCount {
    pub(super) fn of(function: &Function, induction: &Induction) -> Option<TripCount> {
        use Predicate::*;
        let this = induction.this;
        let branch = &function[function.terminator(this.latch)];
        let (Op::Branch, &[Value::Inst(test)]) = (branch.op, &branch.operands[..]) else { return None };
        let (Op::Compare(predicate), &[left, right]) = (function[test].op, &function[test].operands[..]) else {
            return None;
        };
        let predicate = match branch.blocks[..] {
            [again, exit] if again == this.header && !this.contains(exit) => predicate,
            [exit, _] if !this.contains(exit) => predicate.inverse(),
            _ => return None,
        };
        let (predicate, counter, bound) = match (this.is_invariant(function, left), this.is_invariant(function, right))
        {
            (false, true) => (predicate, left, right),
            (true, false) => (predicate.swapped(), right, left),
            _ => return None,
        };
        let (ty, evolution) = (function.type_of(counter), induction.affine(function, counter)?);
        let step = evolution.step.wrapped(ty).as_number().filter(|step| (1..1 << 31).contains(&step.unsigned_abs()))?;
        let first = evolution.start.wrapped(ty);
        let mut count = TripCount { test, counter, constant: None, predicate, bound, ty, first, step, guarded: None };

        // The counter must move toward the bound, and be unable to step over it and come round again.
        let is_exact = |reading| induction.read(function, counter, reading).is_some();
        let distance = induction.affine(function, bound)?.start.minus(&count.first).times(step.signum()).wrapped(ty);
        let arrives = match predicate {
            Eq => false,
            Ne => {
                let divides = distance.as_number().and_then(|bytes| Value::int(ty, bytes).unsigned());
                count.constant = divides
                    .filter(|way| way % step.unsigned_abs() == 0)
                    .and_then(|way| (way / step.unsigned_abs()).checked_add(1));
                // A counter that stepped over the bound would overflow in the end, unless something else ends the loop.
                let must_hit = || {
                    this.only_exit(function).is_some()
                        && this.insts(function).all(|inst| function[inst].op != Op::Call)
                        && (is_exact(Reading::Signed) || is_exact(Reading::Unsigned))
                };
                step.abs() == 1 || count.constant.is_some() || must_hit()
            }
            _ if matches!(predicate, Slt | Sle | Ult | Ule) != (step > 0) => false,
            _ => (count.is_strict() && step.abs() == 1) || count.has_room() || is_exact(reading_of(predicate)),
        };
        if !arrives {
            return None;
        }
        count.constant = count.constant.or_else(|| count.count_constant());
        count.guarded = count.find_guard(function, induction);
        if let (None, Some(Guarded { before_first, bound, .. })) = (count.constant, &count.guarded) {
            let way = bound.minus(before_first).as_number().map(|way| way.wrapping_mul(step.signum()));
            let way = way.filter(|way| (1..1 << 62).contains(way)).map(|way| way as u64 - u64::from(count.is_strict()));
            count.constant = way.map(|way| way / step.unsigned_abs() + 1);
        }
        Some(count)
    }

    /// Whether the counter has fewer than 64 bits, so that the count times a step cannot overflow.
    pub fn is_narrow(&self) -> bool {
        self.ty.bits() < 64 || self.constant.is_some_and(|count| count < 1 << 32)
    }

    /// The number of iterations, if that takes no instructions to describe.
    pub fn as_sum(&self) -> Option<Sum> {
        if let Some(constant) = self.constant {
            return Some(Sum::number(constant.cast_signed()));
        }
        let guarded = self.guarded.as_ref().filter(|_| self.step.abs() == 1 && self.ty != Type::Ptr)?;
        let way = guarded.bound.minus(&guarded.before_first).times(self.step);
        Some(way.plus(&Sum::number((!self.is_strict()).into()))).filter(Sum::is_linear)
    }

    /// The number of iterations as a linear sum, for which `before` may have to add instructions before the loop.
    pub fn iterations(&self, function: &mut Function, before: &mut Expander) -> Sum {
        if let Some(sum) = self.as_sum() {
            return sum;
        }
        let ty = if self.ty == Type::Ptr { Type::I64 } else { self.ty };
        let stride = self.step.abs();
        let way = Sum::of(self.bound).minus(&self.first).times(self.step.signum());
        // The tests that pass are those up to the last value before the bound, or at it.
        let rounding = if self.predicate == Predicate::Ne { 0 } else { stride - i64::from(self.is_strict()) };
        let divide = |function: &mut Function, before: &mut Expander, sum: &Sum| {
            let value = before.value(function, sum, ty);
            match stride.count_ones() {
                1 => before.binary(function, BinaryOp::LShr, value, Value::int(ty, stride.ilog2().into())),
                _ => before.binary(function, BinaryOp::UDiv, value, Value::int(ty, stride)),
            }
        };
        let passed = if self.guarded.is_some() || self.predicate == Predicate::Ne {
            divide(function, before, &way.plus(&Sum::number(rounding)))
        } else {
            let but_first = divide(function, before, &way.plus(&Sum::number(rounding - stride)));
            let passed = before.binary(function, BinaryOp::Add, but_first, Value::int(ty, 1));
            let first = before.value(function, &self.first, self.ty);
            let passes = before.emit(function, Op::Compare(self.predicate), Type::I1, &[first, self.bound]);
            before.emit(function, Op::Select, ty, &[passes, passed, Value::zero(ty)])
        };
        Sum::extended(passed, ty == Type::I64).plus(&Sum::number(1))
    }

    /// The exact form of a value that wraps as `wrapping` does, if the count shows that it stays within its type.
    pub(super) fn bounds(&self, wrapping: &Affine, step: i64, ty: Type, reading: Reading) -> Option<Affine> {
        let exact = |start: Sum| Some(Affine { start, step: Sum::number(step) });
        if let (Some(start), Some(count)) = (wrapping.start.as_number(), self.constant) {
            let start = number(Value::int(ty, start), reading)?;
            let last = start.checked_add(i128::from(step).checked_mul(i128::from(count) - 1)?)?;
            return exact(Sum::number(start as i64)).filter(|_| range(ty, reading).contains(&last));
        }
        // The counter itself, and the counter as it was one step earlier, stay between its two ends.
        let guarded =
            self.guarded.as_ref().filter(|guarded| (guarded.reading, self.ty, self.step) == (reading, ty, step))?;
        let ahead = wrapping.start.minus(&self.first).wrapped(ty).as_number()?.checked_add(step)?;
        let stops_at_bound = (self.is_strict() && step.abs() == 1) || self.has_room();
        let is_between = (step.min(0)..=step.max(0)).contains(&ahead) && stops_at_bound;
        exact(guarded.before_first.plus(&Sum::number(ahead))).filter(|_| is_between)
    }

    fn is_strict(&self) -> bool {
        !matches!(self.predicate, Predicate::Sle | Predicate::Sge | Predicate::Ule | Predicate::Uge)
    }

    /// Whether the bound is a constant far enough from the end of the type for the counter's last step.
    fn has_room(&self) -> bool {
        let (reading, step) = (reading_of(self.predicate), i128::from(self.step));
        let last = number(self.bound, reading).map(|bound| bound + step - i128::from(self.is_strict()) * step.signum());
        self.predicate != Predicate::Ne && last.is_some_and(|last| range(self.ty, reading).contains(&last))
    }

    fn count_constant(&self) -> Option<u64> {
        let reading = Some(reading_of(self.predicate)).filter(|_| self.predicate != Predicate::Ne)?;
        let first = number(Value::int(self.ty, self.first.as_number()?), reading)?;
        let way =
            (number(self.bound, reading)? - first) * i128::from(self.step.signum()) - i128::from(self.is_strict());
        u64::try_from(if way < 0 { 1 } else { way / i128::from(self.step.abs()) + 2 }).ok()
    }

    fn find_guard(&self, function: &Function, induction: &Induction) -> Option<Guarded> {
        use Predicate::*;
        let guards = Guards::of(function, induction);
        let wanted = self.first.minus(&Sum::number(self.step)).wrapped(self.ty);
        let is_wanted = |&value: &Value| {
            function.type_of(value) == self.ty
                && induction.affine(function, value).is_some_and(|found| found.start.wrapped(self.ty) == wanted)
        };
        let before_first = match (wanted.as_number(), &wanted.terms[..]) {
            (Some(constant), _) => Value::int(self.ty, constant),
            (_, &[((atom, None), 1)]) if is_wanted(&atom.value) => atom.value,
            _ => guards.operands(function).find(is_wanted)?,
        };
        let orderings = match self.predicate {
            Ne if self.step > 0 => [Slt, Ult],
            Ne => [Sgt, Ugt],
            ordering => [ordering; 2],
        };
        let holds = |&ordering: &Predicate| guards.prove(function, induction, (ordering, before_first, self.bound));
        let reading = reading_of(orderings.into_iter().find(holds)?);
        // The step from there to the first test must not wrap around either.
        let steps_safely = (self.is_strict() && self.step.abs() == 1)
            || self.has_room()
            || number(before_first, reading)
                .is_some_and(|at| range(self.ty, reading).contains(&(at + i128::from(self.step))))
            || induction
                .read(function, self.counter, reading)
                .zip(induction.read(function, before_first, reading))
                .is_some_and(|(counter, before)| {
                    (self.ty.bits() < 64 || self.follows_phi(function, induction))
                        && counter.start.minus(&before.start).as_number() == Some(self.step)
                });
        let exact = |value| Some(induction.read(function, value, reading)?.start);
        steps_safely.then_some(Guarded { reading, before_first: exact(before_first)?, bound: exact(self.bound)? })
    }

    /// Whether the counter is the next value of a phi, so that its flags cover the first step too.
    fn follows_phi(&self, function: &Function, induction: &Induction) -> bool {
        function.phis(induction.this.header).any(|phi| induction.this.next(function, phi) == self.counter)
    }
}

fn reading_of(predicate: Predicate) -> Reading {
    if predicate.is_signed() { Reading::Signed } else { Reading::Unsigned }
}

fn number(constant: Value, reading: Reading) -> Option<i128> {
    if reading == Reading::Signed { constant.signed().map(i128::from) } else { constant.unsigned().map(i128::from) }
}

fn range(ty: Type, reading: Reading) -> std::ops::Range<i128> {
    let size = 1i128 << ty.bits();
    if reading == Reading::Signed { -size / 2..size / 2 } else { 0..size }
}
