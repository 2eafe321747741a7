//! The compiler driver. It works in memory, calls no host tool, and is handed its headers and C library.
//!
//! A [`Compiler`] turns each file into a [`Part`], optimizes the parts that are IR, and links them all. The steps are
//! separate so that a caller can look between them. [`cc`] strings them together as gcc does.

mod cc;
mod compiler;
mod files;
mod log;
mod lto;
mod options;
mod program;

pub use cc::cc;
pub use compiler::{Compiler, Object, Part};
pub use files::{File, Files, Library};
pub use log::{Failed, Log};
pub use optbook_front::preprocess::{BUNDLED_FOLDER, SourceFile};
pub use options::Options;
pub use program::LIBRARY_NAME;

pub const VERSION: &str = concat!("optbook ", env!("CARGO_PKG_VERSION"));
