//! Runs x86-64 programs under Unicorn and counts what they do.
//!
//! It knows nothing of the compiler: it takes a static ELF file, and speaks in addresses and ELF symbols.
//! `docs/counting.md` gives the rules.

mod abi;
mod alignment;
mod allowed;
mod block_hook;
mod blocks;
mod cpu;
mod driver;
mod error;
mod executable;
mod faults;
mod guest;
mod hazards;
mod instruction;
pub mod layout;
mod machine;
mod memory;
mod observe;
mod options;
mod outcome;
mod stop;
mod streams;
mod system;
mod tally;
mod trace;

pub use abi::Argument;
pub use error::Error;
pub use executable::{ElfSymbol, Executable};
pub use machine::{Machine, Snapshot};
pub use options::{Caches, Core, Geometry, Options, Predictor, StepLimits};
pub use outcome::{Counts, Edge, EdgeKind, Outcome, Output, Patch, Regions, Site, Traffic};
pub use stop::{Access, Backtrace, Fault, Returned, Stop};
pub use streams::Streams;
pub use trace::{Bytes, FLAGS, Frame, REGISTER_NAMES, Running, State, Step, Stretch, Trace};
