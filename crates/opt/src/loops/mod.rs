//! The passes over loops. `canonical` gives them loops of one shape, and `induction` says how values change.

pub mod canonical;
mod copies;
pub mod delete;
pub mod evaluate;
pub mod idiom;
mod induction;
pub mod licm;
pub mod partial_unroll;
mod promote;
pub mod reduce;
pub mod rotate;
mod split;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod widen;
