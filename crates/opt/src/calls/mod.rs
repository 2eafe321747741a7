//! Passes that look across calls.

pub mod arguments;
pub mod globaldce;
pub mod globalopt;
pub mod inline;
mod inline_cost;
mod references;
mod splice;
pub mod tail;
