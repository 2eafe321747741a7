//! Facts about a function. Each describes the function as it was when the analysis ran.

mod alias;
mod calls;
mod dominators;
mod frequencies;
mod library;
mod location;
mod loops;
mod order;
mod summary;

pub use alias::{Aliases, Overlap};
pub use calls::CallGraph;
pub use dominators::Dominators;
pub use frequencies::Frequencies;
pub use location::{Location, Object};
pub use loops::{Loop, Loops};
pub use order::{cycle_entries, reverse_postorder};
pub use summary::{Facts, Summaries, Summary};
