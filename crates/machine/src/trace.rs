//! Recorded steps, as plain data, and how to replay them.

use serde::{Deserialize, Serialize};

/// The general registers, in the order of their encoding, which is the order of [`State::registers`].
pub const REGISTER_NAMES: [&str; 16] =
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

/// The flags that steps follow, with their bits in `rflags`.
pub const FLAGS: [(&str, u32); 6] =
    [("CF", 1), ("PF", 1 << 2), ("ZF", 1 << 6), ("SF", 1 << 7), ("DF", 1 << 10), ("OF", 1 << 11)];

/// The kept parts of a run. Between two stretches there is a gap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub stretches: Vec<Stretch>,
}

/// Steps that ran one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    /// The counted instructions left out just before it. It can be zero: a new stretch also starts when a
    /// measured function is entered again, and after a system call that changes memory.
    pub skipped: u64,
    /// The state before the first step.
    pub start: State,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub registers: [u64; 16],
    pub flags: u32,
    /// Little-endian, so lane 0 comes first.
    pub xmm: [[u8; 16]; 16],
    /// The top of the stack and whatever the stretch touches, with some bytes around it, in order of address.
    pub memory: Vec<Bytes>,
    /// The calls under way since measuring began, outermost first. Of a deep stack, the innermost 64.
    pub frames: Vec<Frame>,
    pub totals: Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The address that was called.
    pub function: u64,
    /// The stack pointer at entry, which points at the return address.
    pub stack_pointer: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bytes {
    pub address: u64,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    pub instructions: u64,
    pub reads: u64,
    pub writes: u64,
}

/// One executed instruction, and what it changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub address: u64,
    /// Indices into [`REGISTER_NAMES`], with the new values.
    pub registers: Vec<(u8, u64)>,
    pub flags: Option<u32>,
    pub xmm: Vec<(u8, [u8; 16])>,
    pub reads: Vec<Bytes>,
    pub writes: Vec<Bytes>,
    /// For a call, the frame that it opened. A frame closes when the stack pointer rises above it.
    pub called: Option<Frame>,
    /// Including this step.
    pub totals: Running,
}

impl State {
    pub fn stack_pointer(&self) -> u64 {
        self.registers[4]
    }

    /// Moves on to the state after `step`.
    pub fn apply(&mut self, step: &Step) {
        for &(register, value) in &step.registers {
            self.registers[usize::from(register)] = value;
        }
        for &(register, value) in &step.xmm {
            self.xmm[usize::from(register)] = value;
        }
        self.flags = step.flags.unwrap_or(self.flags);
        for write in &step.writes {
            for known in &mut self.memory {
                known.overlay(write);
            }
        }
        let stack_pointer = self.stack_pointer();
        self.frames.retain(|frame| frame.stack_pointer >= stack_pointer);
        self.frames.extend(step.called);
        self.totals = step.totals;
    }

    /// The bytes at `address`, if all are known.
    pub fn read(&self, address: u64, length: usize) -> Option<&[u8]> {
        self.memory
            .iter()
            .find_map(|known| known.bytes.get(address.checked_sub(known.address)? as usize..)?.get(..length))
    }
}

impl Bytes {
    /// Copies in the part of `other` that falls within these bytes.
    pub(crate) fn overlay(&mut self, other: &Bytes) {
        for (address, &byte) in (other.address..).zip(&other.bytes) {
            if let Some(slot) = self.bytes.get_mut(address.wrapping_sub(self.address) as usize) {
                *slot = byte;
            }
        }
    }
}
