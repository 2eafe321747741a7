//! Chooses the induction variables that meet a loop's needs at the least cost, in instructions per iteration.

use super::needs::{Need, Needs};
use crate::loops::induction::{Affine, Induction, Product, Sum};
use optbook_base::Origin;
use optbook_ir::{Function, Inst, Op, Type, Value};

const MOST_CANDIDATES: usize = 32;
/// What a register costs while there are enough, and when it forces something onto the stack.
const REGISTER: f32 = 0.1;
const SCARCE_REGISTER: f32 = 0.7;
/// An address with an index is longer than one without, and some processors take it in two steps.
const INDEXING: f32 = 0.15;
/// How many iterations share the work before the loop, if that is not known.
const ITERATIONS: f32 = 10.0;
const IMPOSSIBLE: f32 = 1e6;

pub struct Candidate {
    pub evolution: Affine,
    pub ty: Type,
    /// The phi, if the loop has this variable already.
    pub existing: Option<Inst>,
    pub origin: Origin,
}

pub struct Choice {
    pub candidates: Vec<Candidate>,
    /// For each need, and last for the exit test, the candidate that serves it.
    pub serving: Vec<usize>,
    /// The candidate on which a new exit test is made, if the old one is not kept.
    pub test: Option<usize>,
}

impl Choice {
    pub fn chosen(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().enumerate().filter(|(index, _)| self.serving.contains(index)).map(|(_, chosen)| chosen)
    }
}

/// How to get a needed value from a variable: `base + ratio * variable`.
pub fn relate(need: &Affine, ty: Type, variable: &Affine, variable_ty: Type) -> Option<(Sum, i64)> {
    let ratio = need.step.ratio_to(&variable.step.wrapped(ty)).filter(|ratio| ratio.unsigned_abs() < 1 << 31)?;
    let base = need.start.plus_times(&variable.start, -ratio).wrapped(ty);
    // A pointer only yields pointers into its own object.
    let fits = variable_ty != Type::Ptr || (ty == Type::Ptr && ratio == 1 && base.terms.is_empty());
    (fits && variable_ty.bits() >= ty.bits()).then_some((base, ratio))
}

pub fn choose(function: &Function, induction: &Induction, needs: &Needs) -> Choice {
    let candidates = candidates(function, induction, needs);
    let count = induction.trip_count();
    let prices = Prices {
        function,
        register: if needs.list.len() as i32 + 2 > needs.spare_registers { SCARCE_REGISTER } else { REGISTER },
        setup: 1.0 / count.and_then(|count| count.constant).map_or(ITERATIONS, |count| count.min(50) as f32),
    };
    let own: Vec<f32> = candidates.iter().map(|candidate| prices.variable(candidate)).collect();
    let row = |need| candidates.iter().map(|candidate| prices.serving(need, candidate)).collect();
    let mut table: Vec<Vec<f32>> = needs.list.iter().map(row).collect();
    let mut replaces = vec![false; candidates.len()];
    if let Some(test) = &needs.test {
        let costs = candidates.iter().zip(&mut replaces).map(|(candidate, replaces)| {
            let (kept, replaced) = (prices.kept_test(test, candidate), prices.new_test(induction, candidate));
            *replaces = replaced < kept;
            kept.min(replaced)
        });
        table.push(costs.collect());
    }
    let existing = candidates.iter().enumerate().filter(|(_, candidate)| candidate.existing.is_some());
    let chosen = improve(existing.map(|(index, _)| index).collect(), &own, &table);
    let best = |row: &Vec<f32>| {
        chosen.iter().copied().min_by(|&a, &b| row[a].total_cmp(&row[b])).filter(|&best| row[best] < IMPOSSIBLE)
    };
    let serving: Vec<usize> = table.iter().map(best).collect::<Option<_>>().unwrap_or_default();
    let test = serving.get(needs.list.len()).copied().filter(|&index| replaces[index]);
    Choice { candidates, serving, test }
}

// ANCHOR: choose
/// Adds, drops or exchanges one variable at a time, for as long as that makes the loop cheaper.
fn improve(mut chosen: Vec<usize>, own: &[f32], table: &[Vec<f32>]) -> Vec<usize> {
    let total = |set: &[usize]| {
        let cheapest = |row: &Vec<f32>| f64::from(set.iter().map(|&index| row[index]).fold(IMPOSSIBLE, f32::min));
        set.iter().map(|&index| f64::from(own[index])).sum::<f64>() + table.iter().map(cheapest).sum::<f64>()
    };
    let mut trial = Vec::new();
    loop {
        let (mut lowest, mut best) = (total(&chosen) - 0.001, None);
        for dropped in chosen.iter().copied().map(Some).chain([None]) {
            for added in (0..own.len()).filter(|index| !chosen.contains(index)).map(Some).chain([None]) {
                trial.clear();
                trial.extend(chosen.iter().copied().filter(|&index| Some(index) != dropped).chain(added));
                let cost = total(&trial);
                if cost < lowest {
                    (lowest, best) = (cost, Some(trial.clone()));
                }
            }
        }
        let Some(better) = best else { return chosen };
        chosen = better;
    }
}
// ANCHOR_END: choose

fn candidates(function: &Function, induction: &Induction, needs: &Needs) -> Vec<Candidate> {
    let mut list: Vec<Candidate> = Vec::new();
    let mut offer = |evolution: Affine, ty: Type, existing, origin| {
        let evolution = Affine { start: evolution.start.wrapped(ty), step: evolution.step.wrapped(ty) };
        let is_new = !list.iter().any(|other| other.ty == ty && other.evolution == evolution);
        if is_new && !evolution.step.is_zero() && list.len() < MOST_CANDIDATES {
            list.push(Candidate { evolution, ty, existing, origin });
        }
    };
    for phi in function.phis(induction.this.header) {
        if let Some(evolution) = induction.affine(function, phi.into()) {
            offer(evolution, function[phi].ty, Some(phi), function[phi].origin);
        }
    }
    for need in &needs.list {
        offer(need.evolution.clone(), need.ty, None, need.origin);
        if need.is_address {
            // An index from zero, which serves every array with that stride and, scaled, some others.
            let step = need.evolution.step.clone();
            let unit = step.as_number().map(|bytes| Sum::number(bytes >> bytes.trailing_zeros().min(3)));
            for step in unit.into_iter().chain([step]) {
                offer(Affine { start: Sum::default(), step }, Type::I64, None, need.origin);
            }
        } else if need.ty.bits() < 64 && need.evolution.step.terms.is_empty() {
            offer(need.evolution.clone(), Type::I64, None, need.origin);
        }
    }
    // A count down to zero needs no comparison.
    if let Some((test, count)) = needs.test.as_ref().zip(induction.trip_count().and_then(|count| count.as_sum())) {
        offer(Affine { start: count, step: Sum::number(-1) }, Type::I64, None, test.origin);
    }
    list
}

struct Prices<'a> {
    function: &'a Function,
    register: f32,
    /// What one instruction before the loop costs.
    setup: f32,
}

impl Prices<'_> {
    fn variable(&self, candidate: &Candidate) -> f32 {
        let Affine { start, step } = &candidate.evolution;
        let setup = if candidate.existing.is_some() { 0.0 } else { self.setup * self.instructions(start).max(0.5) };
        1.0 + self.register + setup + self.held(step)
    }

    // ANCHOR: prices
    /// What it costs to get a needed value from `candidate`.
    fn serving(&self, need: &Need, candidate: &Candidate) -> f32 {
        let Some((base, ratio)) = relate(&need.evolution, need.ty, &candidate.evolution, candidate.ty) else {
            return IMPOSSIBLE;
        };
        let scales = matches!(ratio, 1 | 2 | 4 | 8);
        let is_next = candidate.existing.is_some() && ratio == 1 && base == candidate.evolution.step;
        let instructions = match need.is_address {
            true if candidate.ty == Type::Ptr => 0.0,
            // An x86 address is `base + index * scale + displacement`.
            true if scales => INDEXING,
            true => 1.0 + f32::from(ratio < 0) + INDEXING,
            false if ratio == 1 && (base.is_zero() || is_next) => return 0.0,
            // So is what `lea` computes.
            false if scales || (base.is_zero() && ratio > 0) => 1.0,
            false => 2.0,
        };
        need.weight * instructions + self.held(&base.variable_part())
    }
    // ANCHOR_END: prices

    fn kept_test(&self, test: &Need, candidate: &Candidate) -> f32 {
        let compared = &self.function[test.uses[0].0.user];
        let bound = compared.operands[1 - test.uses[0].0.operand as usize];
        let is_own = candidate.existing.is_some() && candidate.evolution.advanced() == test.evolution;
        let needs_no_compare = is_own && bound.signed() == Some(0);
        self.serving(test, candidate) + f32::from(!needs_no_compare) + self.held(&Sum::of(bound))
    }

    fn new_test(&self, induction: &Induction, candidate: &Candidate) -> f32 {
        let (Some(count), Some(step)) = (induction.trip_count(), candidate.evolution.step.as_number()) else {
            return IMPOSSIBLE;
        };
        // The variable must not come round to its last value early. Without another exit, a loop that ran long
        // enough for 64 bits to do that would never be seen to end.
        let (stride, bits) = (step.unsigned_abs(), candidate.ty.bits());
        let is_safe = match count.constant {
            Some(iterations) => u128::from(iterations) * u128::from(stride) < 1 << bits,
            None if bits < 64 => stride == 1 && self.function.type_of(count.counter).bits() <= bits,
            None => {
                stride == 1
                    || stride < 1 << 24 && (count.is_narrow() || induction.this.only_exit(self.function).is_some())
            }
        };
        match count.as_sum().and_then(|iterations| candidate.evolution.after(&iterations)) {
            _ if !is_safe => IMPOSSIBLE,
            Some(last) if last.wrapped(candidate.ty).is_zero() => 0.25,
            Some(last) => 1.01 + self.held(&last),
            None => 1.0 + self.register + 5.0 * self.setup,
        }
    }

    /// What it costs to work an invariant out before the loop and keep it at hand.
    fn held(&self, sum: &Sum) -> f32 {
        let is_free = |value: Value| {
            value.is_constant()
                || self.function.definition(value).is_some_and(|slot| matches!(slot.op, Op::Alloca { .. }))
        };
        match sum.terms[..] {
            [] => 0.0,
            [((atom, None), 1)] if is_free(atom.value) => 0.0,
            _ => self.register + self.setup * self.instructions(sum),
        }
    }

    fn instructions(&self, sum: &Sum) -> f32 {
        let term = |&((atom, second), times): &(Product, i64)| {
            let is_narrow = self.function.type_of(atom.value).bits() < 64;
            1.0 + f32::from(second.is_some()) + f32::from(!matches!(times, 1 | 2 | 4 | 8)) + 0.5 * f32::from(is_narrow)
        };
        (sum.terms.iter().map(term).sum::<f32>() + f32::from(sum.constant != 0) - 1.0).max(0.0)
    }
}
