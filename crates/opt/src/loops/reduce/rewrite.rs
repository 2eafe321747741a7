//! Adds the chosen induction variables, and makes each use take its value from them.

use super::choice::{Candidate, Choice, relate};
use super::needs::{Need, Needs};
use crate::loops::canonical::{Canonical, block_of_use};
use crate::loops::induction::{Affine, Expander, Induction, Sum};
use optbook_base::Cause;
use optbook_ir::{BinaryOp, Block, Function, Inst, Op, Position, Predicate, Type, Use, Value};
use rustc_hash::FxHashMap;

/// A chosen variable as it stands in the code.
#[derive(Clone, Copy)]
struct Variable<'c> {
    candidate: &'c Candidate,
    phi: Inst,
    next: Value,
}

struct Rewriter<'a> {
    this: Canonical<'a>,
    before: Expander<'a>,
    /// The order of the loop's instructions within their blocks.
    rank: FxHashMap<Inst, usize>,
    /// What has been computed in each block from each form of a variable, for each value of the old code.
    computed: FxHashMap<(Block, Value, Value, bool), Value>,
}

pub fn apply(function: &mut Function, induction: &Induction, needs: &Needs, choice: &Choice) {
    let this = induction.this;
    let branch = function.terminator(this.latch);
    let mut before = Expander::before(this, function[branch].origin);

    // New variables step just before a test on one of them. Any other test is better left next to its operands.
    let mut stepping = Position::End(this.latch);
    if let Some(test) = needs.test.as_ref().map(|test| test.uses[0].0.user) {
        function.move_to(test, stepping);
        stepping = Position::Before(test);
    } else if function[branch].op == Op::Branch {
        stepping =
            Position::Before(function.insts(this.latch).find(|&inst| function[inst].op != Op::Phi).unwrap_or(branch));
    }
    let mut variables: FxHashMap<usize, Variable> = FxHashMap::default();
    for &index in &choice.serving {
        let candidate = &choice.candidates[index];
        let has_fixed_step = candidate.evolution.step.terms.is_empty();
        let serves_value = needs.list.iter().zip(&choice.serving).any(|(need, &by)| by == index && !need.is_address);
        let at = if needs.test.is_some() || (has_fixed_step && !serves_value) {
            stepping
        } else {
            Position::End(this.latch)
        };
        variables.entry(index).or_insert_with(|| add_variable(function, this, candidate, at, &mut before));
    }
    let own_blocks = this.blocks().iter().filter(|&&block| this.owns(block));
    let rank = own_blocks.flat_map(|&block| function.insts(block)).zip(0..).collect();
    let mut rewriter = Rewriter { this, before, rank, computed: FxHashMap::default() };
    let kept_test = needs.test.as_ref().filter(|_| choice.test.is_none());
    for (need, index) in needs.list.iter().chain(kept_test).zip(&choice.serving) {
        rewriter.serve(function, need, variables[index]);
    }
    if let Some(index) = choice.test {
        rewriter.replace_test(function, induction, variables[&index]);
    }
    remove_unused(function, this);
}

fn add_variable<'c>(
    function: &mut Function,
    this: Canonical,
    candidate: &'c Candidate,
    stepping: Position,
    before: &mut Expander,
) -> Variable<'c> {
    if let Some(phi) = candidate.existing {
        return Variable { candidate, phi, next: this.next(function, phi) };
    }
    let Candidate { evolution, ty, origin, .. } = candidate;
    before.origin = *origin;
    let start = before.value(function, &evolution.start, *ty);
    let step = before.value(function, &evolution.step, if *ty == Type::Ptr { Type::I64 } else { *ty });
    let phi = function.add_phi(this.header, *ty, *origin);
    let op = if *ty == Type::Ptr { Op::PtrAdd { scale: 1 } } else { Op::Binary(BinaryOp::Add) };
    let next = function.build(stepping, origin.because(Cause::Source)).emit(op, *ty, &[phi.into(), step]);
    function.add_incoming(phi, this.preheader, start);
    function.add_incoming(phi, this.latch, next);
    Variable { candidate, phi, next }
}

impl Rewriter<'_> {
    fn serve(&mut self, function: &mut Function, need: &Need, variable: Variable) {
        let mut uses = need.uses.clone();
        uses.sort_by_key(|&(used, _)| self.rank.get(&self.site(function, used)).copied());
        for (used, distance) in uses {
            let old = function[used.user].operands[used.operand as usize];
            let Some(old_inst) = old.inst().filter(|_| old != variable.phi.into() || need.is_address) else { continue };
            // A value is computed where it was, unless it is an address or is wanted after the loop.
            let stays = !need.is_address && self.this.contains(block_of_use(function, used));
            let site = match function[old_inst].op {
                _ if !stays => self.site(function, used),
                Op::Phi => {
                    function.insts(self.this.header).find(|&inst| function[inst].op != Op::Phi).unwrap_or(old_inst)
                }
                _ => old_inst,
            };
            let is_test = self.rank.contains_key(&used.user)
                && function.next(used.user) == Some(function.terminator(self.this.latch));
            let site = if is_test && function[used.user].op != Op::Phi { used.user } else { site };
            if old == variable.next && !need.is_address {
                continue;
            }
            let wanted = Affine { start: need.evolution.start.plus(&Sum::number(distance)), ..need.evolution.clone() };
            let (source, evolution) = self.form_at(function, variable, site, &wanted, need);
            // Outside the loop nothing is known of the order of uses, so none shares with another.
            let key = (function.block_of(site), source, old, need.is_address);
            let shared = self.computed.get(&key).copied().filter(|_| self.this.owns(key.0) && !is_test);
            let Some(new) = shared.or_else(|| {
                let (base, ratio) = relate(&wanted, need.ty, &evolution, variable.candidate.ty)?;
                Some(self.compute(function, need, site, (&base, ratio, source)))
            }) else {
                continue;
            };
            if !is_test && (need.is_address || stays) {
                self.computed.insert(key, new);
            }
            function.set_operand(used.user, used.operand as usize, new);
            function[old_inst].variable.into_iter().for_each(|held| function.bind(new, held));
        }
    }

    /// The instruction before which a use takes place.
    fn site(&self, function: &Function, used: Use) -> Inst {
        if function[used.user].op == Op::Phi { function.terminator(block_of_use(function, used)) } else { used.user }
    }

    /// The variable before or after its step. Using the one that is current at `site` lets the two share a register.
    fn form_at(
        &self,
        function: &Function,
        variable: Variable,
        site: Inst,
        wanted: &Affine,
        need: &Need,
    ) -> (Value, Affine) {
        let evolution = &variable.candidate.evolution;
        let has_stepped = variable.next.inst().is_some_and(|step| {
            let (from, to) = (function.block_of(step), function.block_of(site));
            let is_earlier = self.rank.get(&step).zip(self.rank.get(&site)).is_some_and(|(step, site)| step < site);
            if from == to { is_earlier } else { self.this.dominators.dominates(from, to) }
        });
        let is_exactly = |form: &Affine| form.start.wrapped(need.ty) == wanted.start;
        let prefers_phi = if evolution.step.terms.is_empty() {
            !need.is_address && is_exactly(evolution)
        } else {
            !is_exactly(&evolution.advanced())
        };
        if has_stepped && !prefers_phi {
            (variable.next, evolution.advanced())
        } else {
            (variable.phi.into(), evolution.clone())
        }
    }

    /// `base + ratio * source`, before `site`.
    fn compute(
        &mut self,
        function: &mut Function,
        need: &Need,
        site: Inst,
        (base, ratio, source): (&Sum, i64, Value),
    ) -> Value {
        let mut here = Expander::at(Position::Before(site), need.origin);
        self.before.origin = need.origin;
        if need.ty != Type::Ptr {
            let base = self.before.value(function, base, need.ty);
            let source = here.resize(function, source, need.ty, true);
            let scaled = here.scaled(function, source, ratio.abs());
            return here.binary(function, if ratio < 0 { BinaryOp::Sub } else { BinaryOp::Add }, base, scaled);
        }
        let mut address = source;
        if function.type_of(source) != Type::Ptr {
            let start = self.before.value(function, &base.variable_part(), Type::Ptr);
            address = here.ptr_add(function, start, source, ratio);
        }
        here.ptr_add(function, address, Value::int(Type::I64, base.constant), 1)
    }

    // ANCHOR: replace_test
    /// The loop now goes on until `variable` has reached the value that it has after the last iteration.
    fn replace_test(&mut self, function: &mut Function, induction: &Induction, variable: Variable) {
        let Some(count) = induction.trip_count() else { return };
        self.before.origin = function[count.test].origin.because(Cause::Source);
        let iterations = count.iterations(function, &mut self.before);
        let Some(last) = variable.candidate.evolution.after(&iterations) else { return };
        let last = self.before.value(function, &last, variable.candidate.ty);
        let goes_on_if_true = function.successors(self.this.latch)[0] == self.this.header;
        let predicate = if goes_on_if_true { Predicate::Ne } else { Predicate::Eq };
        function.rewrite(count.test, Op::Compare(predicate), &[variable.next, last]);
    }
    // ANCHOR_END: replace_test
}

/// Clears away the old arithmetic and the variables that only feed themselves, or the loop around would serve them.
fn remove_unused(function: &mut Function, this: Canonical) {
    let own_blocks = this.blocks().iter().filter(|&&block| this.owns(block));
    let mut pending: Vec<Inst> = own_blocks.flat_map(|&block| function.insts(block)).collect();
    while let Some(inst) = pending.pop() {
        if function.is_removed(inst) || !(function[inst].op.is_pure() || function[inst].op == Op::Phi) {
            continue;
        }
        let mut dead = smallvec::SmallVec::<[Inst; 4]>::from_slice(&[inst]);
        let mut last = inst;
        let is_dead = loop {
            match *function.uses(last) {
                [] => break true,
                [Use { user, .. }] if user == inst => break true,
                [Use { user, .. }]
                    if function[inst].op == Op::Phi && function[user].op.is_pure() && dead.len() < 10 =>
                {
                    dead.push(user);
                    last = user;
                }
                _ => break false,
            }
        };
        if is_dead {
            pending.extend(dead.iter().flat_map(|&inst| &function[inst].operands).filter_map(|operand| operand.inst()));
            dead.into_iter().for_each(|inst| function.remove(inst));
        }
    }
}
