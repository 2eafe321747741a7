//! The optimizer. A pass is a plain function in [`PASSES`]; a level is a list of passes; [`optimize`] runs them.

mod context;
mod driver;
mod passes;
mod pipeline;
mod profile;
mod remarks;
mod scalar;
mod settings;

pub use context::Context;
pub use driver::{Step, optimize};
pub use passes::{PASSES, Pass};
pub use pipeline::pipeline;
pub use profile::Profile;
pub use remarks::Remarks;
pub use settings::{Level, Settings, Stage};
