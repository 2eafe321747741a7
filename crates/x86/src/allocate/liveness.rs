//! A register is live from where it is written to the last place where that value may be read.

use super::ranges::{Position, Ranges};
use crate::mir::{BlockId, Function, Inst, Role};
use crate::registers::{REAL, Reg};
use std::ops::Range;

/// Positions for the blocks in their order. A block's first two are its label's, so none is empty.
pub struct Numbering {
    /// By block.
    pub spans: Vec<Range<Position>>,
    /// Where each block of the order starts.
    pub starts: Vec<(Position, BlockId)>,
}

impl Numbering {
    pub fn new(function: &Function) -> Numbering {
        let mut numbering = Numbering { spans: vec![0..0; function.blocks.len()], starts: Vec::new() };
        let mut next = 0;
        for &block in &function.order {
            numbering.starts.push((next, block));
            numbering.spans[block] = next..next + 2 + 2 * function.blocks[block].insts.len() as Position;
            next = numbering.spans[block].end;
        }
        numbering
    }

    /// The positions of each loop, in order of start, and the index of the loop around it.
    pub fn loop_spans(&self, function: &Function) -> Vec<(Range<Position>, Option<usize>)> {
        let span = |&(first, last): &(BlockId, BlockId)| (self.spans[first].start..self.spans[last].end, None);
        let mut loops: Vec<_> = function.loops.iter().map(span).collect();
        loops.sort_by_key(|(span, _)| span.start);
        for index in 1..loops.len() {
            let mut outward = std::iter::successors(Some(index - 1), |&inner| loops[inner].1);
            loops[index].1 = outward.find(|&outer: &usize| loops[outer].0.end > loops[index].0.start);
        }
        loops
    }

    pub fn block_at(&self, position: Position) -> BlockId {
        self.starts[self.starts.partition_point(|&(start, _)| start <= position) - 1].1
    }

    /// A block's instructions, each with the position at which it reads.
    pub fn insts<'a>(
        &self,
        function: &'a Function,
        block: BlockId,
    ) -> impl Iterator<Item = (&'a Inst, Position)> + use<'a> {
        function.blocks[block].insts.iter().zip((self.spans[block].start + 2..).step_by(2))
    }

    pub fn inst_at<'a>(&self, function: &'a Function, position: Position) -> &'a Inst {
        let block = self.block_at(position);
        &function.blocks[block].insts[(position - self.spans[block].start) as usize / 2 - 1]
    }
}

/// By register. A real register is also taken to be live wherever an instruction destroys it.
pub fn live_ranges(function: &Function, numbering: &Numbering) -> Vec<Ranges> {
    let mut live = vec![Ranges::default(); function.registers.len()];
    // The blocks that read a register before they write it.
    let mut needs: Vec<(Reg, BlockId)> = Vec::new();
    // By register: the block in which it was last seen, and where its present value began.
    let mut since = vec![(BlockId::MAX, 0); function.registers.len()];
    for &block in &function.order {
        for (inst, position) in numbering.insts(function, block) {
            let mut read = |register: Reg| {
                if since[register.index()].0 != block {
                    since[register.index()] = (block, numbering.spans[block].start);
                    needs.push((register, block));
                }
                live[register.index()].push(since[register.index()].1..position + 1);
            };
            inst.for_each_register(|register, role| {
                if role != Role::Write {
                    read(register)
                }
            });
            inst.reads.iter().for_each(read);
            let mut write = |register: Reg| {
                since[register.index()] = (block, position + 1);
                live[register.index()].push(position + 1..position + 2);
            };
            inst.for_each_register(|register, role| {
                if role != Role::Read {
                    write(register)
                }
            });
            inst.writes.iter().for_each(write);
        }
    }
    needs.retain(|(register, _)| register.index() >= REAL);
    needs.sort_unstable();

    // ANCHOR: liveness
    // From each block that needs a register, walk back along every path until it comes to a write.
    let predecessors = function.predecessors();
    let mut is_live_out = vec![Reg(0); function.blocks.len()];
    for group in needs.chunk_by(|a, b| a.0 == b.0) {
        let register = group[0].0;
        let local = live[register.index()].clone();
        let mut pending: Vec<BlockId> = group.iter().map(|&(_, block)| block).collect();
        while let Some(block) = pending.pop() {
            for &before in &predecessors[block] {
                if std::mem::replace(&mut is_live_out[before], register) == register {
                    continue;
                }
                let span = &numbering.spans[before];
                let last_within = local.0[..local.0.partition_point(|range| range.start < span.end)].last();
                match last_within.filter(|range| range.end > span.start) {
                    Some(range) => live[register.index()].0.push(range.end.min(span.end) - 1..span.end),
                    None => {
                        live[register.index()].0.push(span.clone());
                        pending.push(before);
                    }
                }
            }
        }
        live[register.index()].normalize();
    }
    // ANCHOR_END: liveness
    live
}
