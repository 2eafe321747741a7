//! Measures and checks optbook beside gcc and valgrind. Each subcommand is a module with `Arguments` and `run`.

pub mod compile;
pub mod csmith;
pub mod interfaces;
pub mod machine;
pub mod quality;

pub mod gcc;
pub mod host;
pub mod ours;
mod table;
