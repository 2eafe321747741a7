//! Ways to reason about values that several passes share.

pub mod bits;
pub mod conditions;
pub mod ranges;
pub mod repack;
pub mod shape;
