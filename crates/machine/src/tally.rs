//! Turns the counts of links into counts of instructions, accesses and edges.

use crate::blocks::Blocks;
use crate::instruction::{Decoded, Flow};
use crate::{Counts, Edge, EdgeKind, Site};

/// What the links do not say about one decoded instruction.
#[derive(Clone, Copy, Default)]
pub struct Extra {
    /// Times that its block was counted but stopped short of it.
    pub unrun: u64,
    /// Times that a `rep` found its count at zero, and so touched nothing.
    pub idle: u64,
    /// What the models charged to it, and the times that it was taken.
    pub counts: Counts,
}

/// By index of decoded instruction. It grows only as far as it is used.
#[derive(Default)]
pub struct Extras(Vec<Extra>);

impl Extras {
    #[inline]
    pub fn at(&mut self, index: usize) -> &mut Extra {
        if index >= self.0.len() {
            self.0.resize(index + 1, Extra::default());
        }
        &mut self.0[index]
    }
}

/// The counts of the run that has just ended. The links start again from zero.
pub fn take(blocks: &mut Blocks, mut extras: Extras) -> (Vec<Site>, Vec<Edge>) {
    let mut executions: Vec<u64> = blocks.blocks.iter_mut().map(|block| std::mem::take(&mut block.entered)).collect();
    let mut edges = Vec::new();
    for link in blocks.links.iter().filter(|link| link.count > 0) {
        executions[link.to as usize] += link.count;
        let Some(index) = blocks.block(link.from).instructions.clone().next_back() else { continue };
        let (last, to) = (&blocks.instructions[index], blocks.block(link.to).addresses.start);
        if last.flow == Flow::Repeat && to == last.end() && !last.is_repeated_comparison() {
            extras.at(index).idle += link.count;
        }
        let Some(kind) = edge_kind(last, to) else { continue };
        if kind == EdgeKind::Taken {
            extras.at(index).counts.taken += link.count;
        }
        edges.push(Edge { from: last.address(), to, kind, count: link.count });
    }
    blocks.links.iter_mut().for_each(|link| link.count = 0);

    let mut sites = Vec::new();
    for (block, &count) in blocks.blocks.iter().zip(&executions).filter(|(_, count)| **count > 0) {
        for index in block.instructions.clone() {
            let extra = extras.0.get(index).copied().unwrap_or_default();
            if count > extra.unrun {
                sites.push(site(&blocks.instructions[index], count - extra.unrun, extra));
            }
        }
    }

    // Blocks overlap where a jump leads into the middle of another.
    merge(&mut sites, |site| site.address, |kept, other| kept.counts += other.counts);
    merge(&mut edges, |edge| (edge.from, edge.to, edge.kind), |kept, other| kept.count += other.count);
    (sites, edges)
}

fn merge<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K, add: impl Fn(&mut T, &T)) {
    items.sort_by_key(&key);
    items.dedup_by(|other, kept| {
        let same = key(other) == key(kept);
        if same {
            add(kept, other);
        }
        same
    });
}

fn edge_kind(last: &Decoded, to: u64) -> Option<EdgeKind> {
    match last.flow {
        Flow::Branch if to == last.end() => Some(EdgeKind::NotTaken),
        Flow::Branch => Some(EdgeKind::Taken),
        Flow::Jump => Some(EdgeKind::Jump),
        Flow::IndirectJump => Some(EdgeKind::IndirectJump),
        Flow::Call => Some(EdgeKind::Call),
        Flow::IndirectCall => Some(EdgeKind::IndirectCall),
        _ => None,
    }
}

fn site(instruction: &Decoded, executions: u64, extra: Extra) -> Site {
    let mut counts = Counts { instructions: executions, ..extra.counts };
    let accesses = executions.saturating_sub(extra.idle);
    for operand in instruction.operands() {
        if operand.reads {
            counts.reads += accesses;
            counts.bytes_read += accesses * u64::from(operand.size);
        }
        if operand.writes {
            counts.writes += accesses;
            counts.bytes_written += accesses * u64::from(operand.size);
        }
    }
    match instruction.flow {
        Flow::Branch => counts.branches = executions,
        Flow::Call | Flow::IndirectCall => counts.calls = executions,
        _ => {}
    }
    Site { address: instruction.address(), length: instruction.iced.len() as u8, counts }
}
