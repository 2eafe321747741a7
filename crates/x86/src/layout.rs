//! Orders the blocks so that the busiest edges need no jump.
//!
//! Each block starts as a chain of its own. Edge by edge, busiest first, one chain's end is joined to another's start.
//! A jump that remains is replaced by a copy of its target, if that is short.

use crate::mir::{BlockId, Exit, Function, Op};
use crate::{Options, Step};
use rustc_hash::FxHashMap;

const LONGEST_COPIED: usize = 4;
const LONGEST_COPIED_RETURN: usize = 7;

pub fn place_blocks(function: &mut Function, options: &Options) {
    if !options.runs(Step::ReorderBlocks) {
        function.order.sort_by_key(|&block| function.blocks[block].rank);
        return;
    }
    skip_empty_blocks(function);
    remove_unreachable(function);
    join_chains(function);
    copy_short_targets(function, options.for_size);
    remove_unreachable(function);
    share_returns(function);
    remove_unreachable(function);
}

fn skip_empty_blocks(function: &mut Function) {
    for &block in function.order.iter().rev() {
        for index in 0..function.blocks[block].successors.len() {
            let onward = |&at: &BlockId| {
                Some(&function.blocks[at])
                    .filter(|at| at.insts.is_empty() && at.exit == Exit::Jump)
                    .map(|at| at.successors[0])
            };
            // An empty endless loop has no end to find.
            let end = std::iter::successors(Some(function.blocks[block].successors[index]), onward).take(16).last();
            function.blocks[block].successors[index] = end.unwrap_or(block);
        }
        let block = &mut function.blocks[block];
        if matches!(block.exit, Exit::Branch(_)) && block.successors[0] == block.successors[1] {
            (block.exit, block.weights[0]) = (Exit::Jump, block.frequency);
            block.successors.pop();
        }
    }
}

fn remove_unreachable(function: &mut Function) {
    let is_reached = function.reachable_from(|block| block == function.order[0]);
    function.order.retain(|&block| is_reached[block]);
}

// ANCHOR: chains
fn join_chains(function: &mut Function) {
    let blocks = &function.blocks;
    let mut rank = vec![0; blocks.len()];
    function.order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    let mut edges = Vec::new();
    for &from in function.order.iter().filter(|&&from| blocks[from].exit != Exit::Own) {
        for (&to, &weight) in blocks[from].successors.iter().zip(&blocks[from].weights) {
            // A branch costs one instruction whichever way it goes, but a jump costs none if its target is next.
            let is_jump = blocks[from].exit == Exit::Jump;
            let closes_loop =
                rank[to] <= rank[from] && blocks[to].frequency > blocks[from].frequency * 0.99 && !is_jump;
            if !closes_loop && (blocks[from].is_cold || !blocks[to].is_cold) {
                edges.push((if is_jump { 1.9 * weight } else { weight }, from, to));
            }
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut next, mut has_previous) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    // For a block at one end of a chain, the block at the other.
    let mut other_end: Vec<BlockId> = (0..blocks.len()).collect();
    for (_, from, to) in edges {
        if next[from].is_none() && !has_previous[to] && other_end[from] != to {
            (next[from], has_previous[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let chain = |first: BlockId| std::iter::successors(Some(first), |&block| next[block]);
    let mut firsts: Vec<BlockId> = function.order.iter().copied().filter(|&block| !has_previous[block]).collect();
    firsts[1..].sort_by_cached_key(|&first| (blocks[first].is_cold, chain(first).map(|block| rank[block]).min()));
    function.order = firsts.into_iter().flat_map(chain).collect();
}
// ANCHOR_END: chains

fn copy_short_targets(function: &mut Function, for_size: bool) {
    for index in (0..function.order.len()).rev() {
        let (block, next) = (function.order[index], function.order.get(index + 1).copied());
        let (Exit::Jump, &[target]) = (function.blocks[block].exit, &function.blocks[block].successors[..]) else {
            continue;
        };
        let original = &function.blocks[target];
        let longest = match original.exit {
            _ if for_size || function.blocks[block].is_cold => {
                usize::from(original.insts.first().is_some_and(|only| only.op == Op::Return))
            }
            Exit::Own => LONGEST_COPIED_RETURN,
            // A copied branch still needs a jump for its other way, unless that way comes next or is rare.
            Exit::Branch(_) if original.successors.iter().any(|&each| Some(each) == next) => 2 * LONGEST_COPIED,
            Exit::Branch(_) => LONGEST_COPIED,
            Exit::Jump => 0,
        };
        if next != Some(target) && target != block && original.insts.len() <= longest && longest > 0 {
            let (original, copy) = (original.clone(), &mut function.blocks[block]);
            copy.insts.extend(original.insts);
            (copy.exit, copy.successors, copy.weights, copy.origin) =
                (original.exit, original.successors, original.weights, original.origin);
        }
    }
}

/// A returning block that is only ever jumped to needs no code of its own if there is another just like it.
fn share_returns(function: &mut Function) {
    let Function { blocks, order, .. } = function;
    let is_fallen_into = |index: usize| index == 0 || blocks[order[index - 1]].successors.contains(&order[index]);
    let mut returns: Vec<usize> =
        (0..order.len()).filter(|&index| blocks[order[index]].successors.is_empty()).collect();
    returns.sort_by_key(|&index| !is_fallen_into(index));
    let mut first_alike = FxHashMap::default();
    let mut stand_ins: Vec<BlockId> = (0..blocks.len()).collect();
    for index in returns {
        let block = &blocks[order[index]];
        let code: Vec<_> = block.insts.iter().map(|inst| (inst.op, &inst.operands)).collect();
        let twin = *first_alike.entry((block.starts_framed, code)).or_insert(order[index]);
        if !is_fallen_into(index) {
            stand_ins[order[index]] = twin;
        }
    }
    blocks.iter_mut().flat_map(|block| &mut block.successors).for_each(|target| *target = stand_ins[*target]);
}
