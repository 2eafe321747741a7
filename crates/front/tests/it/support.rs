//! Runs the whole front end on one text.

use optbook_base::Diagnostic;
use optbook_front::Analysis;
use optbook_front::preprocess::{Includes, Options, Preprocessed, SourceFile, preprocess};
use std::sync::Arc;

struct NoFiles;

impl Includes for NoFiles {
    fn file(&self, _: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        Ok(None)
    }

    fn bundled(&self, _: &str) -> Option<Arc<str>> {
        None
    }
}

pub fn preprocessed(text: &str) -> Preprocessed {
    preprocess(&[SourceFile { name: "test.c".into(), text: text.into() }], &Options::default(), &NoFiles)
}

pub fn analyze(text: &str) -> Analysis {
    optbook_front::analyze(&preprocessed(text))
}

pub fn messages(text: &str) -> Vec<String> {
    analyze(text).diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}
