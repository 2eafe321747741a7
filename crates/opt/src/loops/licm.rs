//! Loop-invariant code motion: moves a computation that is the same in every iteration to before the loop.
//!
//! ```text
//! loop { t = a * b; use(t) }    becomes    t = a * b; loop { use(t) }
//! ```
//!
//! Legal when the operands are defined outside the loop, the loop writes no memory that the instruction reads, and
//! the instruction either cannot trap or would have run anyway. Then `promote` does the like for stores.
//! Needs preheaders; keeps the CFG.

use super::canonical::{Canonical, for_each_loop};
use super::promote::{self, Survey};
use crate::Context;
use optbook_base::{Cause, message};
use optbook_ir::analysis::{Aliases, Location};
use optbook_ir::{Function, Heat, Inst, Intrinsic, Op, Position, Value};

/// Why an instruction with invariant operands stays in its loop.
enum Obstacle {
    /// It is there for its effect, or there is nothing to gain.
    Nature,
    MayAlias(Inst),
    MayTrap,
    Volatile,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let aliases = cx.aliases();
    for_each_loop(function, cx, |function, cx, this| {
        let survey = Survey::of(function, this, cx);
        hoist_invariants(function, this, &survey, &aliases, cx);
        if promote::run(function, this, &survey, &aliases, cx) {
            hoist_invariants(function, this, &Survey::of(function, this, cx), &aliases, cx);
        }
    });
}

// ANCHOR: licm
fn hoist_invariants(function: &mut Function, this: Canonical, survey: &Survey, aliases: &Aliases, cx: &mut Context) {
    // Definitions come before uses, so what has moved out makes its users invariant in turn.
    for &block in this.blocks() {
        // An inner loop has already moved what it could to its preheader.
        if !this.owns(block) || function.heat(block) == Heat::Unlikely {
            continue;
        }
        let mut next = function.first(block);
        while let Some(inst) = next {
            next = function.next(inst);
            if !function[inst].operands.iter().all(|&operand| is_invariant(function, this, operand)) {
                continue;
            }
            match obstacle(function, inst, survey, aliases, cx) {
                None => hoist(function, this, inst, cx),
                Some(obstacle) => explain(function, inst, obstacle, cx),
            }
        }
    }
}

fn obstacle(function: &Function, inst: Inst, survey: &Survey, aliases: &Aliases, cx: &Context) -> Option<Obstacle> {
    match function[inst].op {
        Op::Load(access) if access.volatile => return Some(Obstacle::Volatile),
        Op::Load(_) => {
            let read = Location::of(function, inst)?;
            if let Some(writer) = survey.find_writer(|writer| aliases.may_write(function, writer, &read)) {
                return Some(Obstacle::MayAlias(writer));
            }
        }
        Op::Call if cx.facts.summary(&function[inst]).is_repeatable() => {
            let reads = cx.facts.summary(&function[inst]).reads_memory();
            if let Some(writer) = survey.find_writer(|writer| reads && call_may_read(function, inst, writer, aliases)) {
                return Some(Obstacle::MayAlias(writer));
            }
        }
        op if !op.is_pure() || is_free(function, inst) => return Some(Obstacle::Nature),
        _ => {}
    }
    let is_safe = survey.always_runs(inst) || aliases.can_speculate(function, inst);
    (!is_safe).then_some(Obstacle::MayTrap)
}
// ANCHOR_END: licm

fn call_may_read(function: &Function, call: Inst, writer: Inst, aliases: &Aliases) -> bool {
    let anywhere_in = |written| Location { size: None, ..written };
    Location::of(function, writer).is_none_or(|written| aliases.may_read(function, call, &anywhere_in(written)))
}

/// Whether moving `inst` out would save nothing and take up a register: a constant offset is part of an x86 address.
fn is_free(function: &Function, inst: Inst) -> bool {
    let is_address = |user: Inst| function[user].address() == Some(inst.into());
    match (function[inst].op, &function[inst].operands[..]) {
        (Op::PtrAdd { .. }, [_, Value::Int(..)]) => function.users(inst).all(is_address),
        (op, _) => op == Op::Intrinsic(Intrinsic::IsConstant),
    }
}

/// Whether `value` is outside the loop, or is a constant offset from something that is.
pub(super) fn is_invariant(function: &Function, this: Canonical, value: Value) -> bool {
    this.is_invariant(function, value)
        || function.definition(value).is_some_and(|offset| {
            matches!((offset.op, &offset.operands[..]), (Op::PtrAdd { .. }, &[base, Value::Int(..)]) if this.is_invariant(function, base))
        })
}

fn hoist(function: &mut Function, this: Canonical, inst: Inst, cx: &mut Context) {
    for operand in function[inst].operands.clone() {
        if let Some(offset) = operand.inst().filter(|_| !this.is_invariant(function, operand)) {
            function.move_to(offset, Position::End(this.preheader));
        }
    }
    function.move_to(inst, Position::End(this.preheader));
    let origin = function[inst].origin;
    if origin.cause != Cause::Address && !matches!(function[inst].op, Op::Cast(_) | Op::PtrAdd { .. }) {
        cx.remarks.done(function, origin.place, "hoisted", || {
            message!("moved this out of the loop: it is the same in every iteration")
        });
    }
}

fn explain(function: &Function, inst: Inst, obstacle: Obstacle, cx: &mut Context) {
    let place = function[inst].origin.place;
    match obstacle {
        Obstacle::Nature => {}
        Obstacle::MayAlias(writer) => cx.remarks.refused(function, place, "may-alias", || {
            let line = function[writer].origin.place.line;
            match function[writer].op {
                Op::Store(_) => {
                    message!("not moved out of the loop: the store on line {line} may change it", line = line)
                }
                _ => message!("not moved out of the loop: the call on line {line} may change it", line = line),
            }
        }),
        Obstacle::MayTrap => cx.remarks.refused(function, place, "may-trap", || {
            message!("not moved out of the loop: it may trap, and the loop does not always run it")
        }),
        Obstacle::Volatile => {
            cx.remarks.refused(function, place, "volatile", || message!("not moved out of the loop: it is `volatile`"))
        }
    }
}
