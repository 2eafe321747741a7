//! The language of `{{#count}}` and `{{#claim}}`. docs/lessons.md lists what it can ask.

mod code;
mod evaluate;
mod run;
mod syntax;
mod value;

pub use code::{COUNTS, figure};
pub use evaluate::Evaluator;
pub use run::version;
pub use syntax::tokens;
