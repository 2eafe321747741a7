//! A function's control-flow graph, recovered from its machine code and counted.

use crate::report::{BasicBlock, BlockEdge, Function};
use iced_x86::{FlowControl, Instruction};
use optbook_machine::{Edge, EdgeKind};
use std::collections::BTreeSet;

/// How many of the costliest blocks are tried as the heart of the hottest loop.
const CANDIDATES: usize = 32;

/// Fills in the blocks, edges and hottest loop. `code` matches the rows, and `taken` holds the run's edges.
pub fn add_graph(function: &mut Function, code: &[Instruction], taken: &[Edge]) {
    let row_at = |address: u64| code.binary_search_by_key(&address, Instruction::ip).ok();
    let ran_from = |from: u64| {
        taken[taken.partition_point(|edge| edge.from < from)..].iter().take_while(move |edge| edge.from == from)
    };
    let jumps = |instruction: &Instruction| -> Vec<(usize, u64)> {
        let ran = ran_from(instruction.ip()).filter(|edge| edge.kind != EdgeKind::NotTaken);
        match instruction.flow_control() {
            FlowControl::IndirectBranch => ran.filter_map(|edge| Some((row_at(edge.to)?, edge.count))).collect(),
            FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                let count = ran.map(|edge| edge.count).sum();
                row_at(instruction.near_branch_target()).map(|row| (row, count)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    };
    let mut starts = BTreeSet::from([0, code.len()]);
    for (row, instruction) in code.iter().enumerate() {
        if !matches!(instruction.flow_control(), FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall) {
            starts.insert(row + 1);
        }
        starts.extend(jumps(instruction).into_iter().map(|(target, _)| target));
        starts.extend(function.rows[row].label.as_ref().map(|_| row));
    }
    let starts: Vec<usize> = starts.into_iter().collect();
    for (from, bounds) in starts.windows(2).enumerate() {
        let (last, executions) = (bounds[1] - 1, |row: usize| function.rows[row].counts.instructions);
        function.blocks.push(BasicBlock { rows: bounds[0]..bounds[1], executions: executions(bounds[0]) });
        let mut falling = executions(last);
        for (target, count) in jumps(&code[last]) {
            function.edges.push(BlockEdge {
                from,
                to: starts.partition_point(|&start| start < target),
                is_jump: true,
                count,
            });
            falling = falling.saturating_sub(count);
        }
        use FlowControl::*;
        if matches!(code[last].flow_control(), Next | Call | IndirectCall | ConditionalBranch) && bounds[1] < code.len()
        {
            function.edges.push(BlockEdge { from, to: from + 1, is_jump: false, count: falling });
        }
    }
    let cost = |block: &BasicBlock| block.executions * block.rows.len() as u64;
    let mut by_cost: Vec<usize> = (0..function.blocks.len()).collect();
    by_cost.sort_by_key(|&block| std::cmp::Reverse(cost(&function.blocks[block])));
    let loops: Vec<_> =
        by_cost.into_iter().take(CANDIDATES).filter_map(|block| innermost_loop(function, block)).collect();
    let innermost = loops.iter().filter(|outer| !loops.iter().any(|inner| inner != *outer && inner.is_subset(outer)));
    let hottest =
        innermost.rev().max_by_key(|blocks| blocks.iter().map(|&block| cost(&function.blocks[block])).sum::<u64>());
    function.hottest_loop =
        hottest.into_iter().flatten().flat_map(|&block| function.blocks[block].rows.clone()).collect();
}

/// The smallest loop around `block`: take its cycle, cut the edges to where that is entered, and look again.
fn innermost_loop(function: &Function, block: usize) -> Option<BTreeSet<usize>> {
    let mut edges: Vec<(usize, usize)> = function.edges.iter().map(|edge| (edge.from, edge.to)).collect();
    let mut found = None;
    loop {
        let after = reached(block, edges.iter().copied());
        if !after.contains(&block) {
            return found;
        }
        let cycle = &after & &reached(block, edges.iter().map(|&(from, to)| (to, from)));
        let entering = function.edges.iter().filter(|edge| !cycle.contains(&edge.from) && cycle.contains(&edge.to));
        let mut entries: BTreeSet<usize> = entering.map(|edge| edge.to).collect();
        entries.extend(cycle.first().filter(|_| entries.is_empty()));
        edges.retain(|(from, to)| cycle.contains(from) && cycle.contains(to) && !entries.contains(to));
        found = Some(cycle);
    }
}

/// The blocks that one or more steps along `edges` lead to from `start`.
fn reached(start: usize, edges: impl Iterator<Item = (usize, usize)>) -> BTreeSet<usize> {
    let edges: BTreeSet<(usize, usize)> = edges.collect();
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(edges.range((block, 0)..(block + 1, 0)).map(|&(_, to)| to).filter(|&to| seen.insert(to)));
    }
    seen
}
