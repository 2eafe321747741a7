//! What an experiment found out, as plain data. Words are [`Message`]s, to be put in the reader's language.

mod listing;
mod steps;

pub use listing::{BasicBlock, BlockEdge, EncodingPart, Function, OperandHelp, Row};
pub use optbook_machine::{Counts, Regions};
pub use steps::{Array, MemoryAccess, Register, Slot, State, Step, Steps, VectorRegister};

use optbook_base::{Diagnostic, Message, Place, Remark, Symbol};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub stop: Stop,
    /// The program's exit status; after a fault or the limit, what a shell shows for the matching signal.
    pub exit_code: u8,
    pub stdout: String,
    pub stderr: String,
    /// How many bytes of output were past the limit, and are left out.
    pub output_dropped: u64,
    /// The value of the call, as C would write it.
    pub result: Option<String>,
    /// The fields that come from a model are zero unless the experiment asked for that model.
    pub counts: Counts,
    /// What went wrong, after a fault or the limit.
    pub trouble: Option<Trouble>,
    /// The compiler, with its version.
    pub compiler: String,
    /// The bytes of code, and of data, that came from the experiment's own files and were kept.
    pub code_size: u64,
    pub data_size: u64,
    /// The experiment's own functions in order of address, then the library functions that ran.
    pub functions: Vec<Function>,
    /// In order of file and line.
    pub lines: Vec<Line>,
    pub regions: Option<Regions>,
    pub warnings: Vec<Diagnostic>,
    pub remarks: Vec<Remark>,
    pub ir: Option<Ir>,
    /// First the code before any pass, then each pass that changed it.
    pub passes: Vec<Pass>,
    pub link_map: Vec<LinkedSymbol>,
    pub steps: Option<Steps>,
    /// The contents of a file for `-fprofile-use`.
    pub profile: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    #[default]
    Exit,
    Fault,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub message: Message,
    /// The instruction at fault, or the next one.
    pub instruction: Option<String>,
    /// Innermost first, with calls that were inlined.
    pub stack: Vec<Caller>,
    /// How many outer calls are left out of a very deep stack.
    pub omitted: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub function: Symbol,
    pub place: Option<Place>,
    /// The text of that line.
    pub source: Option<String>,
    pub is_library: bool,
}

/// What one line of the experiment's own files cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub file: Symbol,
    pub line: u32,
    pub source: String,
    pub counts: Counts,
}

/// LLVM IR text, without declarations' noise or the code that makes the call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ir {
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// As in `-fno-NAME`; `source` for the code before any pass. One pass may run more than once.
    pub name: Symbol,
    pub description: Message,
    pub ir: String,
    /// What the run costs if this IR goes straight to the back end.
    pub counts: Counts,
    pub code_size: u64,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkedSymbol {
    pub name: Symbol,
    pub file: String,
    pub section: String,
    pub is_function: bool,
    pub is_library: bool,
    /// `None` if it was dropped.
    pub address: Option<u64>,
    pub size: u64,
    /// The chain of references that kept it, from a root such as `_start` to the one that refers to it.
    pub kept_by: Vec<Symbol>,
}

impl Report {
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The row of the instruction at `address`, with its function.
    pub fn row(&self, address: u64) -> Option<(&Function, &Row)> {
        let function = self.functions.iter().find(|function| function.holds(address))?;
        Some((function, &function.rows[function.rows.binary_search_by_key(&address, |row| row.address).ok()?]))
    }
}
