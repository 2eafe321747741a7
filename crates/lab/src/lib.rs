//! An [`Experiment`] goes in, and a [`Report`] comes out. Pages, the command line, the REPL and the exercise checker
//! are views on this crate; none of them compiles, counts or explains anything itself.
//!
//! An experiment is two smaller steps, also on offer: build a [`Program`] once, then run or call it on a machine.

mod adopt;
mod code_map;
mod describe;
mod experiment;
mod explain;
mod failure;
mod formula;
mod harness;
mod image;
mod json;
mod measure;
mod parameters;
mod peer;
mod profile;
mod program;
pub mod reference;
pub mod repl;
pub mod report;
mod stages;
mod translate;
mod trim;
mod value;

pub use experiment::{Entry, Experiment, Recipe, Recording, Toolchain, Wanted};
pub use failure::Failure;
pub use formula::Formula;
pub use json::to_json;
pub use optbook_compiler::{File, VERSION};
pub use optbook_machine as machine;
pub use optbook_opt::PASSES;
pub use program::{Program, record};
pub use report::Report;

/// Builds and runs the experiment. A fault or an exhausted budget is no failure: the report tells of it.
pub fn run(experiment: &Experiment) -> Result<Report, Failure> {
    let mut recipe = experiment.recipe.clone();
    if experiment.profile_first {
        let wanted = Wanted { profile: true, ..Wanted::default() };
        let machine = machine::Options { budget: experiment.machine.budget, ..Default::default() };
        let training = run(&Experiment { profile_first: false, wanted, machine, ..experiment.clone() })?;
        recipe.files.push(File::new("run.profile", training.profile.unwrap_or_default()));
        recipe.flags.push("-fprofile-use=run.profile".into());
    }
    Program::build(&recipe, &experiment.entry, experiment.wanted)?.run(experiment, Default::default())
}
