//! The cache model. Its rules are cachegrind's, so that cachegrind can check it: writes allocate,
//! and an access that spans two lines, or both reads and writes, misses at most once.

use super::Touch;
use crate::instruction::Decoded;
use crate::{Caches, Counts, Geometry};

/// How far an access had to go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    First,
    Last,
    Memory,
}

#[derive(Default)]
pub struct Misses {
    pub fetch: Level,
    /// One for each memory operand.
    pub data: [Level; 2],
}

impl Misses {
    pub fn any(&self) -> bool {
        self.fetch != Level::First || self.data != [Level::First; 2]
    }

    pub fn add_to(&self, counts: &mut Counts) {
        counts.instruction_misses += u64::from(self.fetch != Level::First);
        counts.last_level_misses += u64::from(self.fetch == Level::Memory);
        for level in self.data {
            counts.data_misses += u64::from(level != Level::First);
            counts.last_level_misses += u64::from(level == Level::Memory);
        }
    }
}

pub struct Hierarchy {
    instructions: Cache,
    data: Cache,
    last_level: Cache,
}

impl Hierarchy {
    pub fn new(caches: Caches) -> Hierarchy {
        let [instructions, data, last_level] = [caches.instructions, caches.data, caches.last_level].map(Cache::new);
        Hierarchy { instructions, data, last_level }
    }

    #[inline]
    pub(super) fn run(&mut self, instruction: &Decoded, touches: &[Touch]) -> Misses {
        let mut reach = |first: &mut Cache, address: u64, size: u64| match first.misses(address, size) {
            false => Level::First,
            true if self.last_level.misses(address, size) => Level::Memory,
            true => Level::Last,
        };
        let fetch = reach(&mut self.instructions, instruction.address(), instruction.iced.len() as u64);
        let mut data = [Level::First; 2];
        for (level, touch) in data.iter_mut().zip(touches) {
            *level = reach(&mut self.data, touch.address, touch.size.into());
        }
        Misses { fetch, data }
    }
}

struct Cache {
    line_bits: u32,
    set_mask: u64,
    ways: usize,
    /// The lines of each set, most recently used first. Zero is empty, as nothing lives at address zero.
    lines: Vec<u64>,
}

impl Cache {
    fn new(Geometry { size, ways, line }: Geometry) -> Cache {
        let lines = vec![0; (size / line) as usize];
        Cache { line_bits: line.ilog2(), set_mask: u64::from(size / line / ways) - 1, ways: ways as usize, lines }
    }

    #[inline]
    fn misses(&mut self, address: u64, size: u64) -> bool {
        let (first, last) = (address >> self.line_bits, (address + size.max(1) - 1) >> self.line_bits);
        (first..last + 1).fold(false, |missed, line| self.misses_line(line) | missed)
    }

    #[inline]
    fn misses_line(&mut self, line: u64) -> bool {
        let set = &mut self.lines[(line & self.set_mask) as usize * self.ways..][..self.ways];
        let mut displaced = line;
        for way in set {
            displaced = std::mem::replace(way, displaced);
            if displaced == line {
                return false;
            }
        }
        true
    }
}
