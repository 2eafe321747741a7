//! The IR as LLVM text, both ways. `docs/ir.md` lists the subset.

mod parse;
mod print;

pub use parse::parse;
pub use print::{PrintOptions, print, print_function, print_with};
