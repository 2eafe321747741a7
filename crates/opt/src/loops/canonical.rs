//! Gives every loop the shape that the other loop passes expect, and hands the loops to them.
//!
//! ```text
//! preheader -> header -> ... -> latch -> header
//!                         \-> exit
//! ```
//!
//! One *preheader* leads in and goes nowhere else, so code can be put before the loop. One *latch* leads back. Each
//! *exit* is reached only from inside, so code can be put after the loop. Adds only empty blocks and phis.

use crate::Context;
use optbook_base::Place;
use optbook_ir::analysis::{Dominators, Loop, Loops};
use optbook_ir::{Block, Function, Inst, Op, Position, SsaUpdater, Use, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::Arc;

/// A pass changes the blocks of at most this many loops that lie inside one another.
const ROUNDS: usize = 12;

pub fn run(function: &mut Function, cx: &mut Context) {
    canonical_loops(function, cx);
}

/// A loop in canonical form. It describes the loop until a pass changes the loop's blocks.
#[derive(Clone, Copy)]
pub struct Canonical<'a> {
    pub loops: &'a Loops,
    pub dominators: &'a Dominators,
    pub id: Loop,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

/// Visits the loops, inner ones first. When `visit` changes a loop's blocks, the loops around it wait for the next
/// round, so the analyses are renewed once per level of nesting and not once per loop.
pub fn for_each_loop(
    function: &mut Function,
    cx: &mut Context,
    mut visit: impl FnMut(&mut Function, &mut Context, Canonical),
) {
    let mut waiting: Option<FxHashSet<Block>> = None;
    for _ in 0..ROUNDS {
        let Some((dominators, loops)) = canonical_loops(function, cx) else { return };
        let (mut postponed, at_start) = (FxHashSet::default(), function.cfg_revision());
        for id in loops.inner_first() {
            let (header, before) = (loops.header(id), function.cfg_revision());
            if !postponed.contains(&header)
                && waiting.as_ref().is_none_or(|waiting| waiting.contains(&header))
                && let Some(this) = Canonical::of(function, &loops, &dominators, id)
            {
                visit(function, cx, this);
            }
            if function.cfg_revision() != before || postponed.contains(&header) {
                postponed.extend(loops.parent(id).map(|parent| loops.header(parent)));
            }
        }
        if function.cfg_revision() != at_start {
            function.remove_unreachable_blocks();
        }
        if postponed.is_empty() {
            return;
        }
        waiting = Some(postponed);
    }
}

/// Stands in the cache while the function's loops are known to be canonical.
struct IsCanonical;

/// Makes the loops canonical and returns them, if there are any.
pub fn canonical_loops(function: &mut Function, cx: &mut Context) -> Option<(Arc<Dominators>, Arc<Loops>)> {
    function.next_block(function.entry())?;
    loop {
        let dominators = cx.dominators(function);
        let loops = cx.cached(function, |_| Loops::compute(function, &dominators));
        let (before, mut is_checked) = (function.cfg_revision(), true);
        cx.cached(function, |_| {
            is_checked = false;
            IsCanonical
        });
        if !is_checked {
            add_missing_blocks(function, &loops);
        }
        if function.cfg_revision() == before {
            return (!loops.is_empty()).then_some((dominators, loops));
        }
    }
}

// ANCHOR: canonical
fn add_missing_blocks(function: &mut Function, loops: &Loops) {
    if loops.is_empty() {
        return;
    }
    for &block in loops.order() {
        let mut ways_in = function.predecessors(block).to_vec();
        if let Some(this) = loops.headed_by(block) {
            let latches: Vec<Block> = ways_in.extract_if(.., |&mut from| loops.contains(this, from)).collect();
            // A latch in an inner loop would make this header an exit of that loop.
            if latches.len() > 1 || loops.innermost(latches[0]) != Some(this) {
                gather(function, &latches, block, "loop.latch");
            }
            if ways_in.len() > 1 || function[function.terminator(ways_in[0])].op != Op::Jump {
                gather(function, &ways_in, block, "loop.preheader");
            }
            continue;
        }
        let left_from = |from: Block| loops.innermost(from).filter(|&this| !loops.contains(this, block));
        ways_in.sort_by_key(|&from| left_from(from));
        for group in ways_in.chunk_by(|&a, &b| left_from(a) == left_from(b)) {
            if left_from(group[0]).is_some() && group.len() < ways_in.len() {
                gather(function, group, block, "loop.exit");
            }
        }
    }
}
// ANCHOR_END: canonical

/// Leads the edges from `sources` to `target` through one new block.
fn gather(function: &mut Function, sources: &[Block], target: Block, name: &str) {
    let middle = function.split_edge(sources[sources.len() - 1], target, name);
    if let [_] = sources {
        return;
    }
    for phi in function.phis(target).collect::<Vec<_>>() {
        let incoming: rustc_hash::FxHashMap<Block, Value> = function[phi].incoming().collect();
        let value_from = |from: &Block| incoming.get(from).copied().unwrap_or(incoming[&middle]);
        if sources.iter().any(|from| value_from(from) != incoming[&middle]) {
            let joined = phi_like(function, middle, phi);
            sources.iter().for_each(|from| function.add_incoming(joined, *from, value_from(from)));
            set_incoming(function, phi, middle, joined.into());
        }
    }
    sources[..sources.len() - 1].iter().for_each(|&from| function.retarget(from, target, middle));
}

/// An empty phi, after the block's others, with the type, origin and variable of `model`.
pub fn phi_like(function: &mut Function, block: Block, model: Inst) -> Inst {
    let phi = function.add_phi(block, function[model].ty, function[model].origin);
    function.set_variable(phi, function[model].variable);
    if let Some(last) = function.phis(block).take(16).last() {
        function.move_to(phi, Position::After(last));
    }
    phi
}

pub fn set_incoming(function: &mut Function, phi: Inst, from: Block, value: Value) {
    if let Some(index) = function[phi].blocks.iter().position(|&block| block == from) {
        function.set_operand(phi, index, value);
    }
}

/// The block in which a use happens: for a phi, that is the predecessor.
pub fn block_of_use(function: &Function, Use { user, operand }: Use) -> Block {
    if function[user].op == Op::Phi { function[user].blocks[operand as usize] } else { function.block_of(user) }
}

impl<'a> Canonical<'a> {
    pub fn of(function: &Function, loops: &'a Loops, dominators: &'a Dominators, id: Loop) -> Option<Canonical<'a>> {
        let header = loops.header(id);
        let &[a, b] = function.predecessors(header) else { return None };
        let (preheader, latch) = if loops.contains(id, a) { (b, a) } else { (a, b) };
        (function.successors(preheader).len() == 1).then_some(Canonical {
            loops,
            dominators,
            id,
            preheader,
            header,
            latch,
        })
    }

    pub fn blocks(&self) -> &'a [Block] {
        self.loops.blocks(self.id)
    }

    pub fn insts<'f>(&self, function: &'f Function) -> impl Iterator<Item = Inst> + use<'a, 'f> {
        self.blocks().iter().flat_map(|&block| function.insts(block))
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    /// Whether `block` is in this loop and in none inside it.
    pub fn owns(&self, block: Block) -> bool {
        self.loops.innermost(block) == Some(self.id)
    }

    pub fn is_innermost(&self) -> bool {
        self.loops.is_innermost(self.id)
    }

    /// Whether `value` is computed outside the loop.
    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        value.inst().is_none_or(|inst| !self.contains(function.block_of(inst)))
    }

    /// Whether every iteration that goes round again passes through `block`.
    pub fn always_passes(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.latch)
    }

    /// A header phi's value on entry.
    pub fn initial(&self, function: &Function, phi: Inst) -> Value {
        function.on_edge(phi.into(), self.preheader, self.header)
    }

    /// A header phi's value in the next iteration.
    pub fn next(&self, function: &Function, phi: Inst) -> Value {
        function.on_edge(phi.into(), self.latch, self.header)
    }

    pub fn exit_edges(&self, function: &Function) -> SmallVec<[(Block, Block); 4]> {
        let mut edges: SmallVec<[_; 4]> = self.loops.exits(function, self.id).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    pub fn exit_blocks(&self, function: &Function) -> SmallVec<[Block; 4]> {
        let mut blocks: SmallVec<[_; 4]> = self.loops.exits(function, self.id).map(|(_, to)| to).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }

    /// The exit, if the test at the bottom is the only way out.
    pub fn only_exit(&self, function: &Function) -> Option<Block> {
        let mut edges = self.loops.exits(function, self.id);
        edges.next().filter(|&(from, _)| from == self.latch && edges.next().is_none()).map(|(_, to)| to)
    }

    /// Roughly how many machine instructions the loop takes.
    pub fn size(&self, function: &Function) -> usize {
        self.insts(function).map(|inst| cost(function, inst)).sum()
    }

    /// Where remarks about the whole loop point: at its test.
    pub fn place(&self, function: &Function) -> Place {
        let leaves = |block: Block| function.successors(block).iter().any(|&to| !self.contains(to));
        let test = if leaves(self.latch) { self.latch } else { self.header };
        function[function.terminator(test)].origin.place
    }

    /// The loop's instructions whose results are used after it.
    pub fn results(&self, function: &Function) -> Vec<Inst> {
        let is_used_after = |&inst: &Inst| function.users(inst).any(|user| !self.contains(function.block_of(user)));
        self.insts(function).filter(is_used_after).collect()
    }

    /// Passes each result through a phi at the exits. A copy of the loop then only needs to add to those phis.
    pub fn close(&self, function: &mut Function) {
        let exits = self.exit_blocks(function);
        for inst in self.results(function) {
            let mut uses = function.uses(inst).to_vec();
            uses.retain(|&used| !self.contains(block_of_use(function, used)));
            if uses.is_empty() {
                continue;
            }
            let mut phis: SmallVec<[(Block, Value); 4]> = SmallVec::new();
            let mut updater = SsaUpdater::new(function[inst].ty, function[inst].origin, function[inst].variable);
            for &exit in &exits {
                let sources = function.predecessors(exit).to_vec();
                if sources.iter().all(|&from| self.dominators.dominates(function.block_of(inst), from)) {
                    let phi = phi_like(function, exit, inst);
                    sources.into_iter().for_each(|from| function.add_incoming(phi, from, inst.into()));
                    updater.define(exit, phi.into());
                    phis.push((exit, phi.into()));
                }
            }
            for used in uses {
                let block = block_of_use(function, used);
                match phis.iter().find(|&&(exit, _)| exit == block || phis.len() == 1) {
                    Some(&(_, phi)) => function.set_operand(used.user, used.operand as usize, phi),
                    None => updater.rewrite_use(function, used),
                }
            }
        }
    }

    /// Makes the code after the loop use `value` in place of `result`.
    pub fn replace_after(&self, function: &mut Function, result: Inst, value: Value) {
        for Use { user, operand } in function.uses(result).to_vec() {
            if !self.contains(function.block_of(user)) {
                function.set_operand(user, operand as usize, value);
            }
        }
        function[result].variable.into_iter().for_each(|variable| function.bind(value, variable));
    }

    /// Removes the loop, whose results must be unused but for the phis of `exit` on the edge from `from`.
    pub fn remove(&self, function: &mut Function, (from, exit): (Block, Block)) {
        function.copy_incoming(exit, from, self.preheader, |value| value);
        function.set_jump(self.preheader, exit);
        self.blocks().iter().for_each(|&block| function.remove_block(block));
    }
}

pub fn cost(function: &Function, inst: Inst) -> usize {
    match function[inst].op {
        Op::Phi | Op::Jump | Op::PtrAdd { .. } | Op::Cast(_) => 0,
        Op::Call | Op::Switch => 1 + function[inst].operands.len(),
        _ => 1,
    }
}
