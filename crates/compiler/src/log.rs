//! What a compilation has to say.

use crate::Options;
use optbook_base::{Diagnostic, Outcome, Remark, Sources};

/// A step failed, and the [`Log`] says why.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub diagnostics: Vec<Diagnostic>,
    pub remarks: Vec<Remark>,
    /// Lines that a flag asked the linker for.
    pub notices: Vec<String>,
    /// Every text that was read.
    pub sources: Sources,
}

impl Log {
    pub fn fail(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Failed {
        self.diagnostics.extend(diagnostics);
        Failed
    }

    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Result<T, Failed> {
        result.map_err(|error| self.fail([error]))
    }

    /// The text for standard error: diagnostics, notices, and the remarks that `options` ask for.
    pub fn render(&self, options: &Options, colour: bool) -> String {
        let (done, refused) = options.show_remarks;
        let shown = self.remarks.iter().filter(|remark| if remark.outcome == Outcome::Done { done } else { refused });
        let diagnostics = self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, colour));
        let lines = shown.map(Remark::to_string).chain(self.notices.iter().cloned());
        diagnostics.chain(lines.map(|line| line + "\n")).collect()
    }
}
