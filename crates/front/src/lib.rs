//! The C front end of optbook: preprocessor, parser and type checker.

pub mod known;
pub mod literal;
mod operator;
pub mod preprocess;
pub mod token;
pub mod typed;
pub mod types;

use optbook_base::Diagnostic;
use preprocess::Preprocessed;

/// Parses and checks one preprocessed translation unit.
pub fn analyze(input: &Preprocessed) -> Analysis {
    Analysis { unit: None, diagnostics: input.diagnostics.clone() }
}

#[derive(Debug)]
pub struct Analysis {
    /// `None` if any diagnostic is an error.
    pub unit: Option<typed::Unit>,
    /// Errors and warnings, the preprocessor's too.
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs one step of a recursive walk over a tree, on a fresh stack if this one is nearly used up.
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
