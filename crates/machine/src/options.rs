//! What to measure, and the parameters of the models.

use crate::Error;
use serde::{Deserialize, Serialize};

/// The default is the fast path: exact counts, and nothing that needs the address of an access.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The most instructions that one run or call may execute, measured or not.
    pub budget: u64,
    /// Count only from each entry to this address until the stack rises above its level at entry.
    pub measure: Option<u64>,
    /// The bytes kept of each output stream.
    pub max_output: usize,
    /// The most bytes that `brk` hands out.
    pub max_heap: u64,
    /// Split accesses into stack, globals and heap, and find the deepest stack.
    pub regions: bool,
    pub steps: Option<StepLimits>,
    pub caches: Option<Caches>,
    pub predictor: Option<Predictor>,
    /// Estimating cycles needs the other two models, and runs them with their defaults if they are not set.
    pub cycles: Option<Core>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            budget: 2_000_000_000,
            measure: None,
            max_output: 16 << 20,
            max_heap: 512 << 20,
            regions: false,
            steps: None,
            caches: None,
            predictor: None,
            cycles: None,
        }
    }
}

impl Options {
    /// Whether anything has to look at each instruction.
    pub(crate) fn observes(&self) -> bool {
        self.regions
            || self.steps.is_some()
            || self.caches.is_some()
            || self.predictor.is_some()
            || self.cycles.is_some()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(Error::Parameters(rule)) };
        for Geometry { size, ways, line } in self.caches.iter().flat_map(|c| [c.instructions, c.data, c.last_level]) {
            require(
                line.is_power_of_two() && (4..=4096).contains(&line),
                "a line is a power of two from 4 to 4096 bytes",
            )?;
            require(size <= 64 << 20 && (1..=1024).contains(&ways), "a cache has at most 64 MiB, and 1 to 1024 ways")?;
            let whole_sets = size.is_multiple_of(ways * line) && (size / (ways * line)).is_power_of_two();
            require(whole_sets, "a cache's size is its ways times its line times a power of two")?;
        }
        if let Some(Predictor { table_bits, history_bits }) = self.predictor {
            require(table_bits <= 24 && history_bits <= table_bits, "history bits <= table bits <= 24")?;
        }
        let mut sizes = self.cycles.iter().flat_map(|core| [core.width, core.window, core.parallel_misses]);
        require(sizes.all(|size| (1..=4096).contains(&size)), "width, window and parallel misses are from 1 to 4096")
    }
}

/// How much of a run to keep as steps. A run of at most `whole` instructions is kept whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepLimits {
    pub whole: usize,
    /// The iterations kept at the start of each loop in a longer run.
    pub iterations: u32,
    /// The steps kept before leaving a loop, and at the end of the run.
    pub way_out: usize,
    /// The most steps kept in all.
    pub most: usize,
}

impl Default for StepLimits {
    fn default() -> StepLimits {
        StepLimits { whole: 300, iterations: 3, way_out: 24, most: 1000 }
    }
}

/// One set-associative cache that evicts the least recently used line. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Geometry {
    pub size: u32,
    pub ways: u32,
    pub line: u32,
}

/// Two first-level caches, and a last level that both share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caches {
    pub instructions: Geometry,
    pub data: Geometry,
    pub last_level: Geometry,
}

impl Default for Caches {
    fn default() -> Caches {
        let first_level = Geometry { size: 32 << 10, ways: 8, line: 64 };
        Caches {
            instructions: first_level,
            data: first_level,
            last_level: Geometry { size: 1 << 20, ways: 16, line: 64 },
        }
    }
}

/// Two-bit counters, indexed by a branch's address and the latest outcomes (gshare).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Predictor {
    /// There are `2^table_bits` counters.
    pub table_bits: u8,
    /// How many outcomes are remembered. Zero gives each branch one counter.
    pub history_bits: u8,
}

impl Default for Predictor {
    fn default() -> Predictor {
        Predictor { table_bits: 14, history_bits: 8 }
    }
}

/// An out-of-order core. Latencies and penalties are in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Core {
    /// Instructions issued per cycle.
    pub width: u32,
    /// Instructions in flight.
    pub window: u32,
    /// Cache misses in flight.
    pub parallel_misses: u32,
    pub load: u32,
    pub multiply: u32,
    pub divide: u32,
    pub float_add: u32,
    pub float_multiply: u32,
    pub float_divide: u32,
    pub misprediction: u32,
    pub first_level_miss: u32,
    pub last_level_miss: u32,
}

impl Default for Core {
    fn default() -> Core {
        Core {
            width: 4,
            window: 128,
            parallel_misses: 10,
            load: 4,
            multiply: 3,
            divide: 18,
            float_add: 4,
            float_multiply: 4,
            float_divide: 14,
            misprediction: 15,
            first_level_miss: 10,
            last_level_miss: 250,
        }
    }
}
