//! Induction analysis: which values change by the same amount in each iteration, and how many iterations there are.
//!
//! In `for (i = 1; i < n; i++) use(&a[2 * i])`, `i` is `1 + k` in iteration `k`, and so the address is
//! `a + 8 + 8 * k`. That holds for the narrow `i` only if it does not wrap around, so each question says how the
//! value's bits are to be read.

mod expand;
mod guards;
mod sum;
mod trip_count;

pub use expand::Expander;
pub use sum::{Affine, Product, Sum};
pub use trip_count::TripCount;

use super::canonical::Canonical;
use crate::values::bits::is_non_negative;
use optbook_ir::{BinaryOp, CastOp, Flags, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// How far a chain of arithmetic is followed.
const DEEPEST: u32 = 48;
const MOST_TERMS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The answer is right in as many low bits as the value has.
    Wrapping,
    /// The answer is the very number that the bits stand for.
    Signed,
    Unsigned,
}

pub struct Induction<'a> {
    pub this: Canonical<'a>,
    trip_count: Option<TripCount>,
    known: RefCell<FxHashMap<(Inst, Reading), Option<Affine>>>,
    depth: Cell<u32>,
}

impl<'a> Induction<'a> {
    pub fn of(function: &Function, this: Canonical<'a>) -> Induction<'a> {
        let mut induction = Induction { this, trip_count: None, known: RefCell::default(), depth: Cell::new(0) };
        induction.trip_count = TripCount::of(function, &induction);
        // What could not be shown before may follow from the trip count.
        induction.known.get_mut().retain(|&(_, reading), answer| {
            answer.is_some() || reading == Reading::Wrapping && induction.trip_count.is_none()
        });
        induction
    }

    /// How often the loop runs if it leaves by the test at its bottom. Another exit may come sooner.
    pub fn trip_count(&self) -> Option<&TripCount> {
        self.trip_count.as_ref()
    }

    pub fn affine(&self, function: &Function, value: Value) -> Option<Affine> {
        self.read(function, value, Reading::Wrapping)
    }

    pub fn read(&self, function: &Function, value: Value, reading: Reading) -> Option<Affine> {
        let ty = function.type_of(value);
        if !(ty.is_int() || ty == Type::Ptr) || matches!(value, Value::Undef(_)) {
            return None;
        }
        let whole = || {
            let is_wide = ty.bits() == 64 && !value.is_constant();
            Some(Affine::fixed(Sum::extended(value, reading != Reading::Unsigned || is_wide)))
        };
        let Value::Inst(inst) = value else { return whole() };
        if let Some(known) = self.known.borrow().get(&(inst, reading)) {
            return known.clone();
        }
        let is_invariant = self.this.is_invariant(function, value);
        let mut answer = None;
        if self.depth.get() < DEEPEST && ty != Type::I1 && (!is_invariant || is_worth_opening(function, inst)) {
            // A phi that depends on itself in any but the plain way gets no answer.
            self.known.borrow_mut().insert((inst, reading), None);
            self.depth.set(self.depth.get() + 1);
            answer = self.evolution(function, inst, reading).or_else(|| self.by_range(function, inst, reading));
            self.depth.set(self.depth.get() - 1);
        }
        answer = answer.filter(|affine| affine.start.terms.len().max(affine.step.terms.len()) <= MOST_TERMS);
        if is_invariant {
            answer = answer.or_else(whole);
        }
        self.known.borrow_mut().insert((inst, reading), answer.clone());
        answer
    }

    // ANCHOR: induction
    fn evolution(&self, function: &Function, inst: Inst, reading: Reading) -> Option<Affine> {
        let instruction = &function[inst];
        let operand = |index: usize, reading| self.read(function, instruction.operands[index], reading);
        match instruction.op {
            Op::Phi if function.block_of(inst) == self.this.header => {
                let start = self.read(function, self.this.initial(function, inst), reading)?.start;
                Some(Affine { start, step: self.step(function, inst, reading)? })
            }
            Op::Cast(CastOp::ZExt) => operand(0, Reading::Unsigned),
            Op::Cast(CastOp::SExt) if reading != Reading::Unsigned => operand(0, Reading::Signed),
            _ if !keeps(instruction.flags, reading) => None,
            Op::Cast(CastOp::Trunc) if reading == Reading::Wrapping => operand(0, reading),
            Op::Cast(CastOp::Trunc) => operand(0, Reading::Signed).or_else(|| operand(0, reading)),
            Op::Binary(BinaryOp::Add) => Some(operand(0, reading)?.plus_times(&operand(1, reading)?, 1)),
            Op::Binary(BinaryOp::Sub) => Some(operand(0, reading)?.plus_times(&operand(1, reading)?, -1)),
            Op::Binary(BinaryOp::Mul) => operand(0, reading)?.product(&operand(1, reading)?),
            Op::Binary(BinaryOp::Shl) => {
                let count =
                    instruction.operands[1].unsigned().filter(|&count| count < instruction.ty.bits().min(63).into())?;
                Some(Affine::default().plus_times(&operand(0, reading)?, 1 << count))
            }
            Op::PtrAdd { scale } => {
                Some(operand(0, reading)?.plus_times(&operand(1, Reading::Wrapping)?, scale.into()))
            }
            _ => None,
        }
    }
    // ANCHOR_END: induction

    /// What is added to a header's phi on the way round the loop.
    fn step(&self, function: &Function, phi: Inst, reading: Reading) -> Option<Sum> {
        let (mut value, mut step) = (self.this.next(function, phi), Sum::default());
        for _ in 0..DEEPEST {
            if value == phi.into() {
                return Some(step);
            }
            let link = function.definition(value).filter(|link| keeps(link.flags, reading))?;
            let (earlier, added, times, reading) = match (link.op, &link.operands[..]) {
                (Op::Binary(BinaryOp::Add), &[a, b]) if self.this.is_invariant(function, a) => (b, a, 1, reading),
                (Op::Binary(BinaryOp::Add), &[a, b]) => (a, b, 1, reading),
                (Op::Binary(BinaryOp::Sub), &[a, b]) => (a, b, -1, reading),
                (Op::PtrAdd { scale }, &[a, b]) => (a, b, scale.into(), Reading::Wrapping),
                _ => return None,
            };
            let added = self.read(function, added, reading).filter(|added| added.step.is_zero())?;
            (value, step) = (earlier, step.plus_times(&added.start, times));
        }
        None
    }

    /// Shows that a value does not wrap around, though no flag says so, from the numbers that it runs through.
    fn by_range(&self, function: &Function, inst: Inst, reading: Reading) -> Option<Affine> {
        let ty = function[inst].ty;
        if reading == Reading::Wrapping || self.this.is_invariant(function, inst.into()) {
            return None;
        }
        let wrapping = self.affine(function, inst.into())?;
        let step = wrapping.step.wrapped(ty).as_number()?;
        if let Some(exact) = self.trip_count().and_then(|count| count.bounds(&wrapping, step, ty, reading)) {
            return Some(exact);
        }
        // A signed value that only grows from a start that is not negative reads the same as unsigned.
        let signed = self.read(function, inst.into(), Reading::Signed).filter(|_| reading == Reading::Unsigned)?;
        let is_natural = |sum: &Sum| {
            let is_natural_term = |&((atom, second), times): &(Product, i64)| {
                times > 0 && second.is_none() && is_non_negative(function, atom.value)
            };
            sum.constant >= 0 && sum.terms.iter().all(is_natural_term)
        };
        (is_natural(&signed.start) && is_natural(&signed.step)).then_some(signed)
    }
}

/// Whether an operation with these flags gives the mathematical result.
fn keeps(flags: Flags, reading: Reading) -> bool {
    match reading {
        Reading::Wrapping => true,
        Reading::Signed => flags.has(Flags::NSW) || flags.has(Flags::INBOUNDS),
        Reading::Unsigned => flags.has(Flags::NUW) || flags.has(Flags::INBOUNDS),
    }
}

/// An invariant is taken apart only so far that `n` and `n + 1`, or `(long)n`, are seen to be related.
fn is_worth_opening(function: &Function, inst: Inst) -> bool {
    match function[inst].op {
        Op::Cast(CastOp::SExt | CastOp::ZExt) => true,
        Op::Binary(BinaryOp::Add) | Op::PtrAdd { .. } => matches!(function[inst].operands[1], Value::Int(..)),
        _ => false,
    }
}
