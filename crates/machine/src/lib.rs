//! Runs x86-64 programs under Unicorn and counts what they do.
//!
//! It knows nothing of the compiler: it takes a static ELF file, and speaks in addresses and ELF symbols.
//! `docs/counting.md` gives the rules.

mod error;
mod executable;
pub mod layout;
mod machine;
mod options;
mod outcome;
mod stop;
mod trace;

pub use error::Error;
pub use executable::{ElfSymbol, Executable};
pub use machine::{Argument, Machine, Snapshot};
pub use options::{Caches, Core, Geometry, Options, Predictor, StepLimits};
pub use outcome::{Counts, Edge, EdgeKind, Outcome, Output, Patch, Regions, Site, Traffic};
pub use stop::{Access, Backtrace, Fault, Returned, Stop};
pub use trace::{Bytes, FLAGS, Frame, REGISTER_NAMES, Running, State, Step, Stretch, Trace};
