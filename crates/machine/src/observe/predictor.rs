//! The branch predictor model. Returns, direct jumps and direct calls are always predicted.

use crate::Predictor;
use crate::instruction::{Decoded, Flow};

const TARGETS: usize = 512;

pub struct BranchPredictor {
    /// Two-bit counters: 0 and 1 predict not taken, 2 and 3 taken.
    counters: Vec<u8>,
    history: usize,
    history_mask: usize,
    /// The history goes in the high bits of the index, where nearby branches do not differ.
    history_shift: u8,
    /// Where indirect jumps and calls last went.
    targets: Vec<u64>,
}

impl BranchPredictor {
    pub fn new(Predictor { table_bits, history_bits }: Predictor) -> BranchPredictor {
        BranchPredictor {
            counters: vec![1; 1 << table_bits],
            history: 0,
            history_mask: (1 << history_bits) - 1,
            history_shift: table_bits - history_bits,
            targets: vec![0; TARGETS],
        }
    }

    #[inline]
    pub fn mispredicts(&mut self, instruction: &Decoded, next: u64) -> bool {
        let address = instruction.address() as usize;
        match instruction.flow {
            Flow::Branch => {
                let taken = next != instruction.end();
                let index = (address ^ (self.history << self.history_shift)) & (self.counters.len() - 1);
                let counter = self.counters[index];
                self.counters[index] = if taken { (counter + 1).min(3) } else { counter.saturating_sub(1) };
                self.history = (self.history << 1 | usize::from(taken)) & self.history_mask;
                (counter >= 2) != taken
            }
            Flow::IndirectJump | Flow::IndirectCall => {
                std::mem::replace(&mut self.targets[address % TARGETS], next) != next
            }
            _ => false,
        }
    }
}
