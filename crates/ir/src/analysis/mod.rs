//! Facts about a function. Each describes the function as it was when the analysis ran.

mod dominators;
mod frequencies;
mod loops;
mod order;

pub use dominators::Dominators;
pub use frequencies::Frequencies;
pub use loops::{Loop, Loops};
pub use order::reverse_postorder;
