//! Facts about a function. Each describes the function as it was when the analysis ran.

mod dominators;
mod order;

pub use dominators::Dominators;
pub use order::reverse_postorder;
