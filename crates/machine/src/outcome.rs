//! What a run did, as plain data.

use crate::{Stop, Trace};
use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

/// Everything but the stop and the output covers only the measured part of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub stop: Stop,
    pub stdout: Output,
    pub stderr: Output,
    /// How often the measured function was entered from outside itself. Zero if it never ran, or none was chosen.
    pub entries: u64,
    pub totals: Counts,
    /// The instructions that ran, by address.
    pub sites: Vec<Site>,
    /// Where each jump, branch (taken or not) and call led, in order of address. Returns are left out.
    pub edges: Vec<Edge>,
    /// The bytes of code that this run changed, by address.
    pub patches: Vec<Patch>,
    pub regions: Option<Regions>,
    pub trace: Option<Trace>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// How many more bytes were written than could be kept.
    pub dropped: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub instructions: u64,
    pub reads: u64,
    pub writes: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    /// Conditional branches.
    pub branches: u64,
    /// Conditional branches that were taken.
    pub taken: u64,
    pub calls: u64,
    /// From the cache model. Like the fields below, it is zero unless its model was asked for.
    pub instruction_misses: u64,
    pub data_misses: u64,
    pub last_level_misses: u64,
    /// From the predictor: conditional branches, and indirect jumps and calls.
    pub mispredictions: u64,
    /// From the core model. An instruction has the cycles that passed while it was the oldest one in flight.
    pub cycles: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.instructions += other.instructions;
        self.reads += other.reads;
        self.writes += other.writes;
        self.bytes_read += other.bytes_read;
        self.bytes_written += other.bytes_written;
        self.branches += other.branches;
        self.taken += other.taken;
        self.calls += other.calls;
        self.instruction_misses += other.instruction_misses;
        self.data_misses += other.data_misses;
        self.last_level_misses += other.last_level_misses;
        self.mispredictions += other.mispredictions;
        self.cycles += other.cycles;
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(parts: I) -> Counts {
        parts.fold(Counts::default(), |mut total, part| {
            total += part;
            total
        })
    }
}

/// One instruction. `counts.instructions` is how often it ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub address: u64,
    pub length: u8,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// The address of the jump, branch or call.
    pub from: u64,
    pub to: u64,
    pub kind: EdgeKind,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Taken,
    NotTaken,
    Jump,
    IndirectJump,
    Call,
    IndirectCall,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    pub address: u64,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// Accesses by where they went. Buffers from `Machine::allocate` count as heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regions {
    pub stack: Traffic,
    pub globals: Traffic,
    pub heap: Traffic,
    /// In bytes below the stack pointer at entry, to the lowest byte accessed or reserved.
    pub deepest_stack: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub reads: u64,
    pub writes: u64,
}
