//! The C front end of optbook: preprocessor, parser and type checker.

mod check;
pub mod known;
mod limits;
pub mod literal;
mod operator;
mod parse;
pub mod preprocess;
mod report;
mod scopes;
mod syntax;
pub mod token;
pub mod typed;
pub mod types;

pub use limits::with_stack;
use optbook_base::Diagnostic;
use preprocess::Preprocessed;

/// Parses and checks one preprocessed translation unit.
pub fn analyze(input: &Preprocessed) -> Analysis {
    let mut diagnostics = input.diagnostics.clone();
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Analysis { unit: None, diagnostics };
    }
    let mut report = report::Reporter::new(&input.tokens, &input.expansions);
    let unit = parse::parse(&input.tokens, &mut report).map(|tree| check::check(&tree, &mut report));
    let unit = unit.filter(|_| report.error_count() == 0);
    diagnostics.extend(report.finish());
    Analysis { unit, diagnostics }
}

#[derive(Debug)]
pub struct Analysis {
    /// `None` if any diagnostic is an error.
    pub unit: Option<typed::Unit>,
    /// Errors and warnings, the preprocessor's too.
    pub diagnostics: Vec<Diagnostic>,
}
