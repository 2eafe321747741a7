//! The code that has run, as Unicorn's basic blocks and the links between them.
//!
//! The fast path does one thing per block: it finds the link from the last block to this one, and
//! adds one to it. Every count is worked out from the links afterwards.

use crate::alignment::{self, Remainder};
use crate::instruction::{Decoded, Flow};
use iced_x86::{Decoder, DecoderOptions, InstructionInfoFactory};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub type BlockId = u32;

/// The block before the first. It is empty.
pub const NO_BLOCK: BlockId = 0;

const RECENT_LINKS: usize = 1 << 12;

#[derive(Default)]
pub struct Block {
    pub addresses: Range<u64>,
    /// Indices into [`Blocks::instructions`]. A refused instruction ends its block.
    pub instructions: Range<usize>,
    pub alignment: Vec<Remainder>,
    /// Some of its instructions have to be looked at one by one, and are not yet.
    pub wants_watching: bool,
    /// Executions that came by no counted link: the entries to a measured function.
    pub entered: u64,
}

#[derive(Clone, Copy, Default)]
pub enum StackEffect {
    #[default]
    None,
    /// With the return address, which fits since code lies in the first 4 GiB.
    Call(u32),
    Return,
}

#[derive(Clone, Copy, Default)]
pub struct Link {
    pub from: BlockId,
    pub to: BlockId,
    /// The address and size of `to`, or zeros once its code has changed.
    address: u64,
    size: u32,
    pub instructions: u32,
    pub effect: StackEffect,
    /// Counting is not all that has to be done here.
    pub needs_care: bool,
    pub count: u64,
}

impl Link {
    #[inline(always)]
    pub fn joins(&self, from: BlockId, address: u64, size: u32) -> bool {
        self.address == address && self.from == from && self.size == size
    }
}

pub struct Blocks {
    pub instructions: Vec<Decoded>,
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    by_place: FxHashMap<(u64, u32), BlockId>,
    by_ends: FxHashMap<(BlockId, BlockId), u32>,
    /// A direct-mapped cache of `by_ends`. A hash map on the fast path halves its speed.
    recent: [u32; RECENT_LINKS],
    slot: usize,
    last_address: u64,
    measured: Option<u64>,
    info: InstructionInfoFactory,
}

impl Blocks {
    pub fn new() -> Blocks {
        Blocks {
            instructions: Vec::new(),
            blocks: vec![Block::default()],
            links: vec![Link::default()],
            by_place: FxHashMap::default(),
            by_ends: FxHashMap::default(),
            recent: [0; RECENT_LINKS],
            slot: 0,
            last_address: 0,
            measured: None,
            info: InstructionInfoFactory::new(),
        }
    }

    /// The link that probably leads to the next block, which is at `address`.
    #[inline(always)]
    pub fn recent_link(&mut self, address: u64) -> Option<&mut Link> {
        self.slot = next_slot(self.last_address, address);
        self.last_address = address;
        self.links.get_mut(self.recent[self.slot] as usize)
    }

    /// The index of the link that `recent_link` has just looked for. `code` fetches bytes for a new block.
    pub fn link(&mut self, from: BlockId, address: u64, size: u32, code: impl FnOnce(&mut [u8])) -> usize {
        let recent = self.recent[self.slot] as usize;
        if self.links[recent].joins(from, address, size) {
            return recent;
        }
        let to = self.by_place.get(&(address, size)).copied().unwrap_or_else(|| self.decode(address, size, code));
        let index = *self.by_ends.entry((from, to)).or_insert(self.links.len() as u32);
        if index as usize == self.links.len() {
            let effect = match self.last(from) {
                Some(last) if matches!(last.flow, Flow::Call | Flow::IndirectCall) => {
                    StackEffect::Call(last.end() as u32)
                }
                Some(last) if last.flow == Flow::Return => StackEffect::Return,
                _ => StackEffect::None,
            };
            let instructions = self.block(to).instructions.len() as u32;
            let needs_care = self.needs_care(from, to);
            self.links.push(Link { from, to, address, size, instructions, effect, needs_care, count: 0 });
        }
        self.recent[self.slot] = index;
        index as usize
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id as usize]
    }

    pub fn code(&self, id: BlockId) -> &[Decoded] {
        &self.instructions[self.block(id).instructions.clone()]
    }

    pub fn last(&self, id: BlockId) -> Option<&Decoded> {
        self.code(id).last()
    }

    /// The index of the instruction at `address` in a block.
    #[inline]
    pub fn find(&self, id: BlockId, address: u64) -> Option<usize> {
        self.block(id).instructions.clone().find(|&index| self.instructions[index].address() == address)
    }

    /// Whether the stack pointer can be above a function's entry level after this block.
    pub fn may_leave_function(&self, id: BlockId) -> bool {
        self.last(id).is_some_and(|last| matches!(last.flow, Flow::Return | Flow::IndirectJump))
    }

    pub fn set_measured(&mut self, function: Option<u64>) {
        if std::mem::replace(&mut self.measured, function) != function {
            for index in 0..self.links.len() {
                self.links[index].needs_care = self.needs_care(self.links[index].from, self.links[index].to);
            }
        }
    }

    /// Forgets the blocks that overlap `changed`. Their counts stay.
    pub fn retire(&mut self, changed: Range<u64>) {
        let overlaps = |address: u64, size: u32| address < changed.end && changed.start < address + u64::from(size);
        let Blocks { by_place, by_ends, links, .. } = self;
        by_place.retain(|&(address, size), _| !overlaps(address, size));
        by_ends.retain(|_, &mut index| {
            let link = &mut links[index as usize];
            if overlaps(link.address, link.size) {
                (link.address, link.size) = (0, 0);
            }
            link.address != 0
        });
    }

    fn needs_care(&self, from: BlockId, to: BlockId) -> bool {
        let block = self.block(to);
        !block.alignment.is_empty()
            || self.last(to).is_some_and(|last| last.flow == Flow::Refused)
            || self.measured.is_some_and(|entry| block.addresses.contains(&entry) || self.may_leave_function(from))
    }

    fn decode(&mut self, address: u64, size: u32, fetch: impl FnOnce(&mut [u8])) -> BlockId {
        // Unicorn's block ends early at bytes that it cannot decode, and we want to name them.
        const LONGEST_INSTRUCTION: usize = 15;
        let mut bytes = vec![0; size as usize + LONGEST_INSTRUCTION];
        fetch(&mut bytes);
        let first = self.instructions.len();
        let addresses = address..address + u64::from(size);
        for iced in Decoder::with_ip(64, &bytes, address, DecoderOptions::AMD) {
            let decoded = Decoded::new(iced, self.info.info(&iced));
            self.instructions.push(decoded);
            if decoded.end() >= addresses.end || decoded.flow == Flow::Refused {
                break;
            }
        }
        let code = &self.instructions[first..];
        let alignment = alignment::conditions(code);
        self.blocks.push(Block {
            addresses,
            instructions: first..self.instructions.len(),
            wants_watching: alignment.is_none() || code.iter().any(Decoded::is_repeated_comparison),
            alignment: alignment.unwrap_or_default(),
            entered: 0,
        });
        let id = self.blocks.len() as BlockId - 1;
        self.by_place.insert((address, size), id);
        id
    }
}

/// It depends on addresses alone, so the host can start on one lookup before the last has finished.
#[inline(always)]
fn next_slot(from: u64, to: u64) -> usize {
    (to ^ from.wrapping_mul(9)) as usize % RECENT_LINKS
}
