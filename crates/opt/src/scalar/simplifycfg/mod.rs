//! Tidies the control-flow graph.
//!
//! ```text
//! a: x = 1; jump b        becomes    a: x = 1; y = 2
//! b: jump c
//! c: y = 2
//! ```
//!
//! It joins blocks that always run one after the other, steps over empty ones, drops tests that decide nothing, and
//! leaves the function with one `return`. No path loses or gains an instruction that has an effect.

mod branches;

use super::returns;
use crate::Context;
use cranelift_entity::EntitySet;
use optbook_ir::analysis::cycle_entries;
use optbook_ir::{Block, Function, Heat, Inst, Op, Use, Value};
use smallvec::SmallVec;

pub fn run(function: &mut Function, cx: &mut Context) {
    returns::merge(function);
    let mut headers = cycle_entries(function);
    // ANCHOR: simplifycfg
    loop {
        let before = function.cfg_revision();
        for block in function.blocks().collect::<Vec<_>>() {
            branches::sink_common_store(function, block);
            remove_trivial_phis(function, block);
            branches::simplify(function, block, cx);
            merge_with_predecessor(function, block);
        }
        // Backward, so that an edge into a chain of empty blocks moves just once.
        for block in function.blocks().collect::<Vec<_>>().into_iter().rev() {
            step_over_if_empty(function, block, &mut headers);
        }
        if function.cfg_revision() == before {
            return;
        }
        function.remove_unreachable_blocks();
    }
    // ANCHOR_END: simplifycfg
}

fn remove_trivial_phis(function: &mut Function, block: Block) {
    for phi in function.phis(block).collect::<SmallVec<[Inst; 8]>>() {
        if let Some(value) = function.sole_input(phi) {
            function.replace(phi, value);
        } else if function.uses(phi).is_empty() {
            function.remove(phi);
        }
    }
}

/// Appends a block to its only predecessor, if that jumps straight to it.
pub fn merge_with_predecessor(function: &mut Function, block: Block) {
    let &[predecessor] = function.predecessors(block) else { return };
    if predecessor != block && function[function.terminator(predecessor)].op == Op::Jump {
        if function.heat(predecessor) == Heat::Unknown && predecessor != function.entry() {
            function.set_heat(predecessor, function.heat(block));
        }
        function.merge_into_predecessor(block);
    }
}

/// Sends the predecessors of a block that only jumps on straight to its target.
fn step_over_if_empty(function: &mut Function, block: Block, headers: &mut EntitySet<Block>) {
    let jump = function.terminator(block);
    let (Op::Jump, &[target]) = (function[jump].op, &function[jump].blocks[..]) else { return };
    let is_empty = function.previous(jump).is_none_or(|inst| function[inst].op == Op::Phi);
    // The target is about to be appended to this block, or the block carries a hint that the target does not.
    let has_a_purpose = function.predecessors(target).len() == 1
        || function.heat(block) == Heat::Unlikely && function.heat(target) != Heat::Unlikely;
    // The loop passes want one way into a loop, and one way back.
    let gathers_for_a_loop = headers.contains(target) && function.predecessors(block).len() > 1;
    if !is_empty || target == block || has_a_purpose || gathers_for_a_loop {
        return;
    }
    let feeds_target = |&Use { user, operand }: &Use| {
        function[user].op == Op::Phi
            && function.block_of(user) == target
            && function[user].blocks[operand as usize] == block
    };
    if !function.phis(block).all(|phi| function.uses(phi).iter().all(feeds_target)) {
        return;
    }
    if headers.contains(block) {
        headers.insert(target);
    }
    let inputs: SmallVec<[(Inst, Value); 4]> =
        function.phis(target).map(|phi| (phi, function.on_edge(phi.into(), block, target))).collect();
    for predecessor in SmallVec::<[Block; 4]>::from_slice(function.predecessors(block)) {
        let through = |function: &Function, input: Value| function.on_edge(input, predecessor, block);
        if !function.successors(predecessor).contains(&target) {
            inputs.iter().for_each(|&(phi, input)| function.add_incoming(phi, predecessor, through(function, input)));
        } else if inputs
            .iter()
            .any(|&(phi, input)| function[phi].incoming_from(predecessor) != Some(through(function, input)))
        {
            // A phi tells the two ways from this predecessor apart, so both are needed.
            continue;
        }
        function.retarget(predecessor, block, target);
    }
    if function.predecessors(block).is_empty() && block != function.entry() {
        function.remove_block(block);
    }
}
