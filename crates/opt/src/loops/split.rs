//! The frame that vectorizing and partial unrolling share: a new loop that does several iterations at a time, with
//! the old loop behind it for those that are left.
//!
//! ```text
//! if (count >= width) {
//!     do { new body } while (done != count rounded down);
//!     if (done == count) goto exit;
//! }
//! old loop, from where the new one stopped
//! ```

use super::canonical::{Canonical, phi_like, set_incoming};
use super::induction::{Expander, Induction, Sum, TripCount};
use optbook_base::{Cause, Origin};
use optbook_ir::{BinaryOp, Block, Flags, Function, Inst, Instruction, Op, Position, Predicate, Type, Value, fold};
use rustc_hash::FxHashMap;

/// The name of a loop that only finishes another's work, and so runs too few times to be worth splitting.
const REMAINDER: &str = "remainder";

pub fn is_remainder(function: &Function, this: Canonical) -> bool {
    function.block_name(this.header).starts_with(REMAINDER)
}

pub struct Split<'a> {
    this: Canonical<'a>,
    exit: Block,
    /// Runs once before the new loop, if that is entered.
    pub setup: Block,
    pub body: Block,
    /// Runs once after the new loop.
    pub after: Block,
    /// How many iterations of the old loop the new one has done so far, and will have done in the end.
    pub done: Inst,
    pub rounded: Value,
    pub count: Value,
    width: i64,
    pub origin: Origin,
}

impl<'a> Split<'a> {
    /// Adds the new blocks to a loop that leaves only at `exit`, from its latch. `width` is a power of two.
    pub fn begin(
        function: &mut Function,
        induction: &Induction<'a>,
        (count, exit): (&TripCount, Block),
        width: u8,
        name: &str,
    ) -> Split<'a> {
        let (this, width) = (induction.this, i64::from(width));
        let origin = function[function.terminator(this.latch)].origin;
        let guard_origin = origin.because(if name == "vector" { Cause::VectorGuard } else { Cause::LoopGuard });
        let mut before = Expander::at(Position::End(this.preheader), guard_origin);
        let count = count.iterations(function, &mut before);
        let count = before.value(function, &count, Type::I64);
        this.close(function);
        let setup = function.add_block_after(this.preheader, format!("{name}.setup").as_str());
        let body = function.add_block_after(setup, format!("{name}.body").as_str());
        let after = function.add_block_after(body, format!("{name}.done").as_str());
        function.set_heat(body, function.heat(this.header).scaled(1, width as u64));
        let mut in_setup = Expander::at(Position::End(setup), guard_origin);
        let rounded = in_setup.binary(function, BinaryOp::And, count, Value::int(Type::I64, -width));
        let done = function.add_phi(body, Type::I64, origin);
        function.add_incoming(done, setup, Value::zero(Type::I64));
        Split { this, exit, setup, body, after, done, rounded, count, width, origin: guard_origin }
    }

    /// What an induction variable of the old loop holds after the new loop has finished, less `back` iterations.
    pub fn value_after(
        &self,
        function: &mut Function,
        induction: &Induction,
        value: Value,
        back: i64,
    ) -> Option<Value> {
        let steps = Sum::of(self.rounded).plus(&Sum::number(-back));
        let sum = induction.affine(function, value)?.after(&steps)?;
        Some(Expander::at(Position::End(self.after), self.origin).value(function, &sum, function.type_of(value)))
    }

    /// Joins the blocks up. The new loop is entered only if each of `checks` holds. `resumed` gives each of the old
    /// header's phis its value after the new loop, and `results` does that for what the exit's phis take.
    pub fn finish(
        self,
        function: &mut Function,
        checks: &[Value],
        resumed: &[(Inst, Value)],
        results: &FxHashMap<Value, Value>,
    ) {
        let Split { this, exit, setup, body, after, done, rounded, count, width, origin } = self;
        let width = Value::int(Type::I64, width);
        let mut build = function.build(Position::End(body), origin.because(Cause::LoopTest));
        let next = build.binary_flagged(BinaryOp::Add, Flags::NUW, done.into(), width);
        let more = build.compare(Predicate::Ne, next, rounded);
        build.branch(more, body, after);
        function.add_incoming(done, body, next);
        function.build(Position::End(setup), origin).jump(body);

        let rest = function.split_edge(this.preheader, this.header, "rest");
        function.move_block_after(rest, after);
        function.set_block_name(this.header, REMAINDER);
        let compare = |function: &mut Function, block, predicate, left, right| {
            let known = fold::compare(predicate, left, right).map(Value::bool);
            known.unwrap_or_else(|| function.build(Position::End(block), origin).compare(predicate, left, right))
        };
        let enough = compare(function, this.preheader, Predicate::Uge, count, width);
        let mut skipping = vec![this.preheader];
        skipping.extend(checks.iter().map(|_| function.add_block_after(this.preheader, "check")));
        for (index, &condition) in [enough].iter().chain(checks).enumerate() {
            let (block, onward) = (skipping[index], skipping.get(index + 1).copied().unwrap_or(setup));
            let branch = Instruction::terminator(Op::Branch, &[condition], &[onward, rest], origin);
            if index == 0 {
                function.set_terminator(block, branch);
            } else {
                function.move_block_after(block, skipping[index - 1]);
                function.insert(Position::End(block), branch);
                // Each check is worked out only once those before it have passed.
                condition.inst().into_iter().for_each(|check| function.move_to(check, Position::End(block)));
            }
        }
        let finished = compare(function, after, Predicate::Eq, rounded, count);
        function.build(Position::End(after), origin).branch(finished, exit, rest);
        function.copy_incoming(exit, this.latch, after, |value| results.get(&value).copied().unwrap_or(value));
        for &(phi, value) in resumed {
            let (initial, start) = (function.on_edge(phi.into(), rest, this.header), phi_like(function, rest, phi));
            skipping.iter().for_each(|&block| function.add_incoming(start, block, initial));
            function.add_incoming(start, after, value);
            set_incoming(function, phi, rest, start.into());
        }
    }
}
