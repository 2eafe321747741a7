//! A function's machine code, explained and counted.

use super::Counts;
use optbook_base::{Cause, Message, Place, Symbol};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: Symbol,
    /// Where it is defined, or for another compiler's code the place of its first instruction.
    pub place: Option<Place>,
    pub is_library: bool,
    pub address: u64,
    pub size: u64,
    /// Its own instructions' counts, without its callees'.
    pub counts: Counts,
    /// Whether it pushes a register or moves the stack pointer. This and the fields below need `Wanted::listing`.
    pub has_frame: bool,
    pub rows: Vec<Row>,
    pub blocks: Vec<BasicBlock>,
    pub edges: Vec<BlockEdge>,
    /// The rows of the innermost loop that executed the most instructions.
    pub hottest_loop: Vec<usize>,
}

impl Function {
    pub fn holds(&self, address: u64) -> bool {
        (self.address..self.address + self.size).contains(&address)
    }
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The label that stands before it, such as `.L2`.
    pub label: Option<String>,
    pub address: u64,
    /// As they are in the executable.
    pub bytes: Vec<u8>,
    /// The bytes after the program changed them, if it did.
    pub patched: Option<Vec<u8>>,
    pub encoding: Vec<EncodingPart>,
    /// The bytes that the linker filled in, and with what.
    pub relocation: Option<EncodingPart>,
    /// The mnemonic, one space, and the operands.
    pub att: String,
    pub intel: String,
    /// Its key in [`crate::reference`], if it is described there.
    pub mnemonic: String,
    /// In AT&T order.
    pub operands: Vec<OperandHelp>,
    pub place: Option<Place>,
    /// The calls through which it was inlined, innermost first: the callee, and where the call stood.
    pub inlined: Vec<(Symbol, Place)>,
    /// The pass that made it.
    pub made_by: Option<Symbol>,
    pub cause: Cause,
    /// `counts.instructions` is how often it ran.
    pub counts: Counts,
    /// What it does for the C. Code within it stands in backticks.
    pub note: Message,
    /// The function that it calls, or jumps to in place of a call.
    pub callee: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncodingPart {
    pub bytes: Range<usize>,
    pub meaning: Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperandHelp {
    /// Its text within [`Row::att`] and [`Row::intel`].
    pub att: String,
    pub intel: String,
    pub meaning: Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BasicBlock {
    pub rows: Range<usize>,
    pub executions: u64,
}

/// From one of a function's blocks to another, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockEdge {
    pub from: usize,
    pub to: usize,
    /// False if control just falls into the next block.
    pub is_jump: bool,
    pub count: u64,
}
