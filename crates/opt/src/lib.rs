//! The optimizer. A pass is a plain function in [`PASSES`]; a level is a list of passes; [`optimize`] runs them.

mod calls;
mod context;
mod driver;
mod loops;
mod merge;
mod passes;
mod pipeline;
mod profile;
mod remarks;
mod scalar;
mod settings;
mod values;

pub use context::Context;
pub use driver::{Observer, Step, optimize};
pub use merge::merge;
pub use passes::{PASSES, Pass};
pub use pipeline::pipeline;
pub use profile::{Call, Profile, Sample};
pub use remarks::Remarks;
pub use settings::{Level, Settings, Stage};
