//! Orders functions so that the busy ones share pages and cache lines (after Pettis and Hansen).

use super::Profile;
use optbook_base::{OrderedMap, Symbol};
use std::cmp::Reverse;

/// A function is hot if it executes at least one in this many of the program's instructions.
const HOT_SHARE: u64 = 1000;

impl Profile {
    /// The functions that ran, in the order in which to lay them out. The others belong after these.
    pub fn function_order(&self) -> Vec<Symbol> {
        let mut executed: OrderedMap<Symbol, u64> =
            self.functions.iter().map(|function| (function.name, function.instructions)).collect();
        executed.sort_by(|_, a, _, b| b.cmp(a));
        let total = executed.values().copied().fold(0, u64::saturating_add);
        let hot = |name: &Symbol| executed.get_index_of(name).filter(|&index| executed[index] >= total / HOT_SHARE);
        // ANCHOR: function_order
        // Each function starts as a chain of its own. The busiest calls go first, and join the callee's chain to
        // the end of the caller's.
        let mut chains: Vec<Vec<usize>> = (0..executed.len()).map(|function| vec![function]).collect();
        let mut chain_of: Vec<usize> = (0..executed.len()).collect();
        let mut calls = self.calls.clone();
        calls.sort_by_key(|call| Reverse(call.count));
        for (caller, callee) in calls.iter().filter_map(|call| hot(&call.caller).zip(hot(&call.callee))) {
            let (first, second) = (chain_of[caller], chain_of[callee]);
            if first != second {
                let moved = std::mem::take(&mut chains[second]);
                moved.iter().for_each(|&function| chain_of[function] = first);
                chains[first].extend(moved);
            }
        }
        // The chain with the busiest function comes first.
        chains.sort_by_key(|chain| chain.iter().min().copied());
        // ANCHOR_END: function_order
        chains.into_iter().flatten().map(|function| executed.keys()[function]).collect()
    }
}
