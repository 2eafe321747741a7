//! Estimates how often each block runs in one call of its function.
//!
//! One unit flows in at the entry and divides at each branch. A loop multiplies what enters it, and gives the same
//! amount back at its exits. Where a profile counted a block, the count replaces the estimate.

use super::{Loop, Loops};
use crate::{Block, Function, Heat, Intrinsic, Op, Predicate, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// How many times a loop is taken to go round.
const ITERATIONS: f32 = 8.0;
/// The weight of an edge to a cold block, against 1 for an ordinary edge.
const COLD: f32 = 1.0 / 512.0;
/// The weight of the edge on which two values turn out equal, which is the rarer outcome.
const EQUAL: f32 = 0.6;
/// Frequencies stay between this and its inverse, however deep the nesting.
const HIGHEST: f32 = 1e12;

pub struct Frequencies {
    frequency: SecondaryMap<Block, f32>,
    /// For each block, one probability for each target of its terminator.
    probabilities: SecondaryMap<Block, SmallVec<[f32; 2]>>,
    cold: EntitySet<Block>,
}

/// A loop that the flow is passing through.
struct OpenLoop {
    this: Loop,
    entered: f32,
    exits: Vec<(Block, f32)>,
}

impl Frequencies {
    pub fn compute(function: &Function, loops: &Loops) -> Frequencies {
        let mut result = Frequencies {
            frequency: SecondaryMap::with_capacity(function.block_capacity()),
            probabilities: SecondaryMap::with_capacity(function.block_capacity()),
            cold: cold_blocks(function, loops),
        };
        let mut open: Vec<OpenLoop> = Vec::new();
        result.frequency[function.entry()] = 1.0;
        for &block in loops.order() {
            while let Some(left) = open.pop_if(|last| !loops.contains(last.this, block)) {
                let total = left.exits.iter().map(|exit| exit.1).sum::<f32>().max(f32::MIN_POSITIVE);
                for (target, amount) in left.exits {
                    result.send(loops, &mut open, block, target, amount / total * left.entered);
                }
            }
            let mut frequency = result.frequency[block];
            if let Some(this) = loops.headed_by(block) {
                open.push(OpenLoop { this, entered: frequency, exits: Vec::new() });
                frequency *= ITERATIONS;
            }
            if let (Heat::Counted(runs), Heat::Counted(calls @ 1..)) =
                (function.heat(block), function.heat(function.entry()))
            {
                frequency = runs as f32 / calls as f32;
            }
            frequency = frequency.clamp(1.0 / HIGHEST, HIGHEST);
            let probabilities = result.branch_probabilities(function, loops, block);
            for (&target, probability) in function.successors(block).iter().zip(&probabilities) {
                result.send(loops, &mut open, block, target, frequency * probability);
            }
            (result.frequency[block], result.probabilities[block]) = (frequency, probabilities);
        }
        result
    }

    /// How often `block` runs when the entry runs once. Zero if it is unreachable.
    pub fn of(&self, block: Block) -> f32 {
        self.frequency[block]
    }

    /// The chance that `block` goes on to each of its [`Function::successors`].
    pub fn probabilities(&self, block: Block) -> &[f32] {
        &self.probabilities[block]
    }

    /// How often `from` goes on to `to`.
    pub fn edge(&self, function: &Function, from: Block, to: Block) -> f32 {
        let targets = function.successors(from).iter().zip(self.probabilities(from));
        self.of(from) * targets.filter(|&(&target, _)| target == to).map(|(_, probability)| probability).sum::<f32>()
    }

    /// Whether `block` is marked unlikely, was never reached in the profile, or can only end the program.
    pub fn is_cold(&self, block: Block) -> bool {
        self.cold.contains(block)
    }

    /// Passes flow to `target`, unless that stands before `current` and so is settled.
    fn send(&mut self, loops: &Loops, open: &mut [OpenLoop], current: Block, target: Block, amount: f32) {
        match open.last_mut() {
            Some(last) if !loops.contains(last.this, target) => last.exits.push((target, amount)),
            _ if loops.position(target) >= loops.position(current) => self.frequency[target] += amount,
            _ => {}
        }
    }

    fn branch_probabilities(&self, function: &Function, loops: &Loops, block: Block) -> SmallVec<[f32; 2]> {
        let targets = function.successors(block);
        let count = |target: Block| match (function.heat(block), function.heat(target)) {
            (Heat::Counted(here), Heat::Counted(there)) => Some(here.min(there) as f32 + COLD),
            _ => None,
        };
        let leaves = |target: Block| loops.innermost(block).is_some_and(|this| !loops.contains(this, target));
        let guess = |target: Block| {
            if self.is_cold(target) && !self.is_cold(block) {
                COLD
            } else if leaves(target) {
                1.0 / (ITERATIONS - 1.0)
            } else if enters_loop(function, loops, block, target) {
                2.0
            } else if target_if_equal(function, block) == Some(target) && !targets.iter().any(|&to| leaves(to)) {
                EQUAL
            } else {
                1.0
            }
        };
        let counted: Option<SmallVec<[f32; 2]>> = targets.iter().map(|&target| count(target)).collect();
        let mut weights = counted.unwrap_or_else(|| targets.iter().map(|&target| guess(target)).collect());
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }
}

fn cold_blocks(function: &Function, loops: &Loops) -> EntitySet<Block> {
    let mut cold = EntitySet::with_capacity(function.block_capacity());
    for &block in loops.order().iter().rev() {
        let successors = function.successors(block);
        let stops = |inst| matches!(function[inst].op, Op::Unreachable | Op::Intrinsic(Intrinsic::Trap));
        let is_cold = match function.heat(block) {
            Heat::Counted(runs) => runs == 0,
            Heat::Unlikely => true,
            Heat::Unknown if successors.is_empty() => function.insts_backward(block).take(2).any(stops),
            Heat::Unknown => successors.iter().all(|&successor| cold.contains(successor)),
        };
        if is_cold {
            cold.insert(block);
        }
    }
    cold
}

/// Whether `target` is the header of a loop that `block` is outside of, or leads straight to one.
fn enters_loop(function: &Function, loops: &Loops, block: Block, target: Block) -> bool {
    let is_new_loop = |header| loops.headed_by(header).is_some_and(|this| !loops.contains(this, block));
    is_new_loop(target) || matches!(function.successors(target), &[next] if is_new_loop(next))
}

fn target_if_equal(function: &Function, block: Block) -> Option<Block> {
    let branch = &function[function.terminator(block)];
    let (Op::Branch, &[Value::Inst(condition)]) = (branch.op, &branch.operands[..]) else { return None };
    match function[condition].op {
        Op::Compare(Predicate::Eq) => Some(branch.blocks[0]),
        Op::Compare(Predicate::Ne) => Some(branch.blocks[1]),
        _ => None,
    }
}
