//! Lanes cannot branch apart. So a vector loop runs both arms of an `if`, and chooses lane by lane where they join.

use super::Refusal;
use crate::loops::canonical::Canonical;
use optbook_ir::analysis::{Aliases, Location, Overlap};
use optbook_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

/// What each phi inside the loop's body comes to.
pub type Joins = FxHashMap<Inst, Choice>;

/// The value that reaches a join, as a tree of the branches on the way to it.
pub enum Choice {
    Value(Value),
    Branch(Value, Box<[Choice; 2]>),
}

const MOST_BLOCKS: usize = 10;

pub fn joins(function: &Function, this: Canonical, aliases: &Aliases) -> Result<Joins, Refusal> {
    let blocks = this.blocks();
    let goes_forward = |&from: &Block| {
        function[function.terminator(from)].op != Op::Switch
            && function.successors(from).iter().all(|&to| this.loops.position(to) > this.loops.position(from))
    };
    if blocks.len() > MOST_BLOCKS || !blocks.iter().filter(|&&block| block != this.latch).all(goes_forward) {
        return Err(Refusal::Operation(function.terminator(this.header)));
    }
    // Every lane will do what only some iterations did, so that must be harmless.
    let is_accessed_anyway = |load: Inst| {
        let always = blocks.iter().filter(|&&block| this.always_passes(block)).flat_map(|&block| function.insts(block));
        let mut others = always.filter_map(|inst| Location::of(function, inst).zip(Location::of(function, load)));
        others.any(|(other, read)| aliases.overlap(function, &other, &read) == Overlap::Exact)
    };
    for inst in blocks.iter().filter(|&&block| !this.always_passes(block)).flat_map(|&block| function.insts(block)) {
        match function[inst].op {
            Op::Load(_) if is_accessed_anyway(inst) => {}
            Op::Load(_) | Op::Store(_) => return Err(Refusal::Branches),
            _ => {}
        }
    }
    let mut joins = Joins::default();
    for &join in &blocks[1..] {
        let fork = this.dominators.parent(join).unwrap_or(this.header);
        for phi in function.phis(join) {
            joins.insert(phi, choice(function, this, phi, fork).ok_or(Refusal::Operation(phi))?);
        }
    }
    Ok(joins)
}

/// What `phi` takes when control goes on from `block`, if it can reach the phi from there.
fn choice(function: &Function, this: Canonical, phi: Inst, block: Block) -> Option<Choice> {
    let join = function.block_of(phi);
    let along = |to: Block| match this.loops.position(to).cmp(&this.loops.position(join)) {
        std::cmp::Ordering::Less => choice(function, this, phi, to),
        std::cmp::Ordering::Equal => function[phi].incoming_from(block).map(Choice::Value),
        std::cmp::Ordering::Greater => None,
    };
    let branch = &function[function.terminator(block)];
    match branch.blocks[..] {
        [a, b] => match (along(a), along(b)) {
            (Some(a), Some(b)) => Some(Choice::Branch(branch.operands[0], Box::new([a, b]))),
            (a, b) => a.or(b),
        },
        _ => along(branch.blocks[0]),
    }
}
