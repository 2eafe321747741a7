//! Scalar promotion: keeps a place in memory in a register while a loop runs.
//!
//! ```text
//! loop { *p = *p + a[i] }    becomes    t = *p; loop { t = t + a[i] }; *p = t
//! ```
//!
//! Legal when nothing else in the loop can touch those bytes, and when the new load and store cannot fault: either
//! the loop always stores there, or the place is part of a variable that can be written. Part of `licm`.

use super::canonical::Canonical;
use super::licm::is_invariant;
use crate::Context;
use optbook_base::message;
use optbook_ir::analysis::{Aliases, Location, Overlap};
use optbook_ir::{Access, CastOp, Function, Heat, Inst, Intrinsic, Op, Position, SsaUpdater, Value};
use rustc_hash::FxHashSet;

/// In a loop that writes memory in more places than this, any of them is taken to alias anything.
const MOST_WRITERS: usize = 128;
/// Each promoted place takes a register.
const MOST_PROMOTED: usize = 8;

/// What a loop does to memory, and what it is sure to run.
#[derive(Default)]
pub struct Survey {
    /// Whatever may read or write memory, in the order of the loop's blocks.
    accesses: Vec<Inst>,
    writers: Vec<Inst>,
    /// What the first iteration runs before anything can leave the loop or show itself to the outside.
    certain: FxHashSet<Inst>,
}

impl Survey {
    pub fn of(function: &Function, this: Canonical, cx: &Context) -> Survey {
        let (mut survey, mut may_have_left) = (Survey::default(), false);
        for &block in this.blocks() {
            let always = this.always_passes(block);
            for inst in function.insts(block) {
                let op = function[inst].op;
                if always && !may_have_left && !matches!(op, Op::Phi | Op::Cast(_) | Op::PtrAdd { .. }) {
                    survey.certain.insert(inst);
                }
                let (writes, shows) = match op {
                    Op::Load(access) => (false, access.volatile),
                    Op::Store(access) => (true, access.volatile),
                    Op::Call => {
                        let summary = cx.facts.summary(&function[inst]);
                        (summary.writes_memory(), summary.has_side_effects)
                    }
                    Op::Intrinsic(which) if !op.is_pure() => (op.has_effect(), which == Intrinsic::Trap),
                    _ => continue,
                };
                may_have_left |= shows;
                survey.accesses.push(inst);
                survey.writers.extend(writes.then_some(inst));
            }
            may_have_left |= function.successors(block).iter().any(|&to| !this.contains(to));
        }
        survey
    }

    pub fn always_runs(&self, inst: Inst) -> bool {
        self.certain.contains(&inst)
    }

    pub fn find_writer(&self, interferes: impl Fn(Inst) -> bool) -> Option<Inst> {
        self.writers.iter().copied().find(|&writer| self.writers.len() > MOST_WRITERS || interferes(writer))
    }
}

/// Returns whether it promoted anything.
pub fn run(function: &mut Function, this: Canonical, survey: &Survey, aliases: &Aliases, cx: &mut Context) -> bool {
    let mut promoted = 0;
    for &store in survey.writers.iter().take(MOST_WRITERS) {
        let Op::Store(access @ Access { volatile: false, .. }) = function[store].op else { continue };
        if function.is_removed(store)
            || promoted == MOST_PROMOTED
            || function.heat(function.block_of(store)) == Heat::Unlikely
            || !is_invariant(function, this, function[store].operands[1])
        {
            continue;
        }
        let Some(location) = Location::of(function, store) else { continue };
        let place = function[store].origin.place;
        let accesses = match accesses_to(function, this, store, &location, survey, aliases) {
            Ok(accesses) => accesses,
            Err(other) => {
                cx.remarks.refused(function, place, "may-alias", || {
                    let line = function[other].origin.place.line;
                    message!("not kept in a register: line {line} may use the same memory", line = line)
                });
                continue;
            }
        };
        let is_stored = accesses.iter().any(|&inst| function[inst].op.has_effect() && survey.always_runs(inst));
        if is_stored || (aliases.is_dereferenceable(function, &location) && !cx.facts.is_constant(location.object)) {
            promote(function, this, store, access, &accesses);
            promoted += 1;
            cx.remarks.done(function, place, "promoted", || {
                message!("kept this in a register during the loop, and stored it once afterwards")
            });
        }
    }
    promoted > 0
}

/// The loop's loads and stores of just what `store` writes, or something else that may touch it.
fn accesses_to(
    function: &Function,
    this: Canonical,
    store: Inst,
    location: &Location,
    survey: &Survey,
    aliases: &Aliases,
) -> Result<Vec<Inst>, Inst> {
    let ty = function.type_of(function[store].operands[0]);
    let mut found = Vec::new();
    for &inst in &survey.accesses {
        if function.is_removed(inst) || !this.contains(function.block_of(inst)) {
            continue;
        }
        let is_alike = match function[inst].op {
            Op::Load(access) => !access.volatile && function[inst].ty == ty,
            Op::Store(access) => !access.volatile && function.type_of(function[inst].operands[0]) == ty,
            _ => false,
        };
        let is_same = |other: Location| {
            (other.class, other.member) == (location.class, location.member)
                && aliases.overlap(function, &other, location) == Overlap::Exact
        };
        if is_alike && Location::of(function, inst).is_some_and(is_same) {
            found.push(inst);
        } else if aliases.may_read(function, inst, location) || aliases.may_write(function, inst, location) {
            return Err(inst);
        }
    }
    Ok(found)
}

// ANCHOR: promote
fn promote(function: &mut Function, this: Canonical, store: Inst, access: Access, accesses: &[Inst]) {
    let (origin, address) = (function[store].origin, function[store].operands[1]);
    let ty = function.type_of(function[store].operands[0]);
    if let Some(offset) = address.inst().filter(|_| !this.is_invariant(function, address)) {
        function.move_to(offset, Position::End(this.preheader));
    }

    // The place becomes a variable, with one definition before the loop and one for each store.
    let mut variable = SsaUpdater::new(ty, origin, None);
    let first = function.build(Position::End(this.preheader), origin).load(ty, address, access);
    variable.define(this.preheader, first);
    for &inst in accesses.iter().filter(|&&inst| function[inst].op.has_effect()) {
        variable.define(function.block_of(inst), function[inst].operands[0]);
    }
    for exit in this.exit_blocks(function) {
        let last = variable.value_at_start(function, exit);
        function.build(Position::AfterPhis(exit), origin).store(last, address, access);
    }
    // ANCHOR_END: promote

    // A load first becomes a copy, since another's value may be its result.
    let mut latest = None;
    for &inst in accesses {
        let block = function.block_of(inst);
        if function[inst].op.has_effect() {
            latest = Some((block, function[inst].operands[0]));
        } else {
            let stored: Option<Value> = latest.filter(|&(at, _)| at == block).map(|(_, value)| value);
            let value = stored.unwrap_or_else(|| variable.value_at_start(function, block));
            function.rewrite(inst, Op::Cast(CastOp::Bitcast), &[value]);
        }
    }
    accesses.iter().for_each(|&inst| function.replace(inst, function[inst].operands[0]));
}
