//! Passes that look at one function, and not at its loops.

pub mod constant_p;
pub mod correlated;
pub mod dce;
pub mod divide;
pub mod dse;
pub mod gvn;
pub mod if_convert;
pub mod if_to_switch;
pub mod instcombine;
pub mod jump_threading;
pub mod lookup_tables;
pub mod mem2reg;
pub mod returns;
pub mod sccp;
pub mod simplifycfg;
pub mod sink;
pub mod sroa;
