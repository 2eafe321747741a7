//! An order for visiting blocks.

use crate::{Block, Function};
use cranelift_entity::EntitySet;

/// The reachable blocks, each before its successors except along back edges, and true branches first.
pub fn reverse_postorder(function: &Function) -> Vec<Block> {
    let mut order = Vec::new();
    let mut seen = EntitySet::with_capacity(function.block_capacity());
    let mut path = vec![(function.entry(), function.successors(function.entry()).iter())];
    seen.insert(function.entry());
    while let Some((block, successors)) = path.last_mut() {
        match successors.next_back() {
            Some(&successor) if seen.insert(successor) => path.push((successor, function.successors(successor).iter())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The targets of edges that go backward in reverse postorder. Every cycle has one, even if it is no natural loop.
pub fn cycle_entries(function: &Function) -> EntitySet<Block> {
    let (mut passed, mut entries) = (EntitySet::with_capacity(function.block_capacity()), EntitySet::new());
    for block in reverse_postorder(function) {
        passed.insert(block);
        entries.extend(function.successors(block).iter().copied().filter(|&successor| passed.contains(successor)));
    }
    entries
}
