//! Passes that look at one function, and not at its loops.

pub mod constant_p;
pub mod dce;
