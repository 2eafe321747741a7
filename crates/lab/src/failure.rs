//! Why an experiment gave no report.

use optbook_base::{Diagnostic, Sources};
use std::fmt;

#[derive(Clone, Debug)]
pub struct Failure {
    /// At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
    /// The texts that they point into.
    pub sources: Sources,
}

impl Failure {
    pub fn render(&self, colour: bool) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, colour)).collect()
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure { diagnostics: vec![diagnostic], sources: Sources::default() }
    }
}

impl From<optbook_compiler::Log> for Failure {
    fn from(log: optbook_compiler::Log) -> Failure {
        Failure { diagnostics: log.diagnostics, sources: log.sources }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Failure {}
