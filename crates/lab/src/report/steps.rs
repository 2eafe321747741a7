//! The machine, instruction by instruction, in the terms of the C program.

use optbook_base::{Message, Symbol};
use optbook_machine::Running;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    /// Before the first step.
    pub start: State,
    pub steps: Vec<Step>,
    /// How many executed instructions have no step.
    pub left_out: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The instruction; see [`super::Report::row`].
    pub address: u64,
    /// How many instructions were left out just before it.
    pub skipped: u64,
    pub accesses: Vec<MemoryAccess>,
    /// Including this step and all that were left out before it.
    pub totals: Running,
    /// After it. What it changed is marked.
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryAccess {
    pub address: u64,
    pub size: u64,
    pub is_write: bool,
    pub value: String,
    /// The variable or element that is there, such as `total` or `arr[2]`.
    pub name: Option<String>,
}

/// Every state of one run lists the same registers and arrays: those that the run uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub registers: Vec<Register>,
    /// The names of the flags that are set, such as `ZF`.
    pub flags: Vec<Symbol>,
    pub flags_changed: bool,
    pub vectors: Vec<VectorRegister>,
    /// The calls under way, from the highest address down.
    pub stack: Vec<Slot>,
    pub arrays: Vec<Array>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    /// The whole register, such as `rax`.
    pub name: Symbol,
    pub bits: u64,
    /// As a reader would want it: `-1`, `&arr[2]`, or an address in hexadecimal.
    pub value: String,
    pub variable: Option<Symbol>,
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VectorRegister {
    pub name: Symbol,
    pub bytes: [u8; 16],
    /// The C type of a lane, going by the last instruction that wrote it.
    pub lane_type: Symbol,
    /// Lane 0 first. A scalar `float` or `double` has just one.
    pub lanes: Vec<String>,
    pub variable: Option<Symbol>,
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// The function whose frame it is in.
    pub function: Symbol,
    pub address: u64,
    pub size: u64,
    /// How the code names it now, such as `-20(%rbp)`.
    pub operand: String,
    /// A variable's name in backticks, or what else it is for.
    pub label: Message,
    /// Empty until something is written there.
    pub value: String,
    pub read: bool,
    pub written: bool,
}

/// The first elements of an array that the run touches, or a global variable as an array of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Array {
    pub name: Symbol,
    pub address: u64,
    pub element_size: u64,
    pub values: Vec<String>,
    /// Whether it goes on past `values`.
    pub has_more: bool,
    /// The elements that this step read and wrote.
    pub read: Vec<usize>,
    pub written: Vec<usize>,
}
