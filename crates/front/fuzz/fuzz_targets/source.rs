//! Any text goes through the preprocessor, the parser, the type checker and lowering without a panic or a hang.
#![no_main]

use optbook_base::Diagnostic;
use optbook_front::preprocess::{Includes, Options, SourceFile, preprocess};
use std::sync::Arc;

/// Every bundled header is empty, so that test programs make good seeds.
struct EmptyHeaders;

impl Includes for EmptyHeaders {
    fn file(&self, _: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        Ok(None)
    }

    fn bundled(&self, _: &str) -> Option<Arc<str>> {
        Some("".into())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let input =
        preprocess(&[SourceFile { name: "fuzz.c".into(), text: text.into() }], &Options::default(), &EmptyHeaders);
    let analysis = optbook_front::analyze(&input);
    for diagnostic in analysis.diagnostics.iter().take(2) {
        diagnostic.render(&input.sources, false);
    }
    if let Some(unit) = analysis.unit {
        let _ = optbook_lower::lower("fuzz.c".into(), &unit, optbook_lower::Options::default());
    }
});
