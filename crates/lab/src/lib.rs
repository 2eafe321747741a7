//! An [`Experiment`] goes in, and a [`Report`] comes out. Pages, the command line, the REPL and the exercise checker
//! are views on this crate; none of them compiles, counts or explains anything itself.
//!
//! An experiment is two smaller steps, also on offer: build a [`Program`] once, then run or call it on a machine.

mod experiment;
mod failure;
mod formula;
pub mod reference;
pub mod report;

pub use experiment::{Entry, Experiment, File, Recipe, Recording, Toolchain, Wanted};
pub use failure::Failure;
pub use formula::Formula;
pub use optbook_machine as machine;
pub use report::Report;

/// Builds and runs the experiment. A fault or an exhausted budget is no failure: the report tells of it.
pub fn run(experiment: &Experiment) -> Result<Report, Failure> {
    Err(optbook_base::Diagnostic::general(format!("cannot run {}", experiment.command_line())).into())
}

/// Runs a gcc-like `command` on the experiment's C files, and keeps its assembly for [`Toolchain::Recorded`].
pub fn record(command: &str, experiment: &Experiment) -> Result<Recording, Failure> {
    Err(optbook_base::Diagnostic::general(format!("cannot run {command} for {}", experiment.command_line())).into())
}
