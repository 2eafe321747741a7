//! Marks each block with how often it ran.
//!
//! A block ran as often as the C in it did. One that has no code of its own gets its count from its neighbours,
//! since all that flows into a block flows out again. Changes no code.

use crate::{Remarks, Settings};
use optbook_base::{Place, message};
use optbook_ir::analysis::reverse_postorder;
use optbook_ir::{Block, Function, Heat, Module, Op};
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module, settings: &Settings, remarks: &mut Remarks) -> bool {
    let mut counts: FxHashMap<Place, u64> = FxHashMap::default();
    for file in settings.profile.iter().flat_map(|profile| &profile.files) {
        counts.extend(file.counts.iter().map(|&(line, column, length, count)| {
            (Place { file: file.name, line, column, length }, count.min(MOST_RUNS))
        }));
    }
    let mut changed = false;
    for function in module.functions.values_mut().filter(|function| function.has_body()) {
        let order = reverse_postorder(function);
        // ANCHOR: apply_profile
        for &block in &order {
            // A jump has the place of the whole `if` or loop, and a slot that of its declaration, wherever they stand.
            let telling = function
                .insts(block)
                .filter(|&inst| !matches!(function[inst].op, Op::Jump | Op::Phi | Op::Alloca { .. }));
            let prologue = (block == function.entry()).then_some(function.place);
            let places = telling.map(|inst| function[inst].origin.place).chain(prologue);
            if let Some(runs) = places.filter_map(|place| counts.get(&place).copied()).max() {
                function.set_heat(block, Heat::Counted(runs));
            }
        }
        // ANCHOR_END: apply_profile
        for &block in order.iter().rev().chain(&order) {
            if let Some(runs) = function.heat(block).count().or_else(|| inferred(function, block)) {
                function.set_heat(block, Heat::Counted(runs));
            }
        }
        if let Some(runs) = function.heat(function.entry()).count() {
            remarks.done(function, function.place, "profiled", || {
                message!("applied the profile to `{name}` (calls: {count})", name = function.name, count = runs)
            });
            changed = true;
        }
    }
    changed
}

/// No real run gets near this, and sums of such counts cannot overflow.
const MOST_RUNS: u64 = 1 << 44;

fn inferred(function: &Function, block: Block) -> Option<u64> {
    let count = |block: Block| function.heat(block).count();
    // How often the edge is taken, if one of its ends has no other.
    let edge = |from: Block, to: Block| match (function.successors(from), function.predecessors(to)) {
        ([_], _) if count(from).is_some() => count(from),
        (_, [_]) => count(to),
        _ => None,
    };
    let arriving = |from: Block| {
        let mut elsewhere = function.successors(from).iter().filter(|&&to| to != block).map(|&to| edge(from, to));
        elsewhere
            .try_fold(count(from)?, |left, taken| if left == 0 { Some(0) } else { Some(left.saturating_sub(taken?)) })
    };
    let inflow = function.predecessors(block).iter().map(|&from| arriving(from)).sum::<Option<u64>>();
    let outflow = || function.successors(block).iter().map(|&to| edge(block, to)).sum::<Option<u64>>();
    inflow
        .filter(|_| block != function.entry())
        .or_else(|| outflow().filter(|_| !function.successors(block).is_empty()))
        .map(|runs| runs.min(MOST_RUNS))
}
