//! Collects diagnostics, and turns spans of tokens into places.

use crate::limits;
use crate::literal::{self, Text};
use crate::token::{Expansions, Token};
use optbook_base::{Diagnostic, Label, Place, Severity};

/// A run of tokens, by the indexes of its first and last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub fn at(token: u32) -> Span {
        Span { first: token, last: token }
    }

    pub fn start(self) -> Span {
        Span::at(self.first)
    }

    pub fn end(self) -> Span {
        Span::at(self.last)
    }

    pub fn to(self, other: Span) -> Span {
        Span { first: self.first, last: other.last }
    }

    pub fn contains(self, other: Span) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

pub struct Reporter<'a> {
    tokens: &'a [Token],
    expansions: &'a Expansions,
    /// Each with the index of its first token.
    diagnostics: Vec<(u32, Diagnostic)>,
    errors: usize,
    warnings: usize,
    string_bytes: usize,
}

/// A diagnostic that was just reported, or dropped as one too many.
pub struct Reported<'a>(Option<&'a mut Diagnostic>);

impl Reported<'_> {
    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    pub fn maybe_help(mut self, text: Option<String>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.help.extend(text);
        }
        self
    }

    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        if let Some(diagnostic) = self.0.as_mut().filter(|_| place.is_known()) {
            diagnostic.labels.push(Label { place, text: text.into() });
        }
        self
    }

    /// Points just past the span, where something is missing.
    pub fn after(mut self) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.place = diagnostic.place.end();
        }
        self
    }
}

impl<'a> Reporter<'a> {
    pub fn new(tokens: &'a [Token], expansions: &'a Expansions) -> Self {
        Reporter { tokens, expansions, diagnostics: Vec::new(), errors: 0, warnings: 0, string_bytes: 0 }
    }

    pub fn place(&self, span: Span) -> Place {
        let (first, last) = (self.tokens[span.first as usize].place, self.tokens[span.last as usize].place);
        // A token of a macro's body has the place of the macro's name, which is before those of its arguments.
        if (last.file, last.line) == (first.file, first.line) && last.column < first.column {
            last.to(first)
        } else {
            first.to(last)
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported<'_> {
        self.errors += 1;
        if self.is_full() { Reported(None) } else { self.add(span, Diagnostic::error(self.place(span), message)) }
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> Reported<'_> {
        if !self.takes_warnings() {
            return Reported(None);
        }
        self.warnings += 1;
        self.add(span, Diagnostic::warning(self.place(span), message))
    }

    fn add(&mut self, span: Span, diagnostic: Diagnostic) -> Reported<'_> {
        let expansion = self.tokens[span.first as usize].expansion.or(self.tokens[span.last as usize].expansion);
        self.diagnostics.push((span.first, self.expansions.explain(diagnostic, expansion)));
        Reported(self.diagnostics.last_mut().map(|(_, diagnostic)| diagnostic))
    }

    pub fn takes_warnings(&self) -> bool {
        self.warnings < limits::WARNINGS
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether there are more errors than we show, so that there is no point in going on.
    pub fn is_full(&self) -> bool {
        self.errors > limits::ERRORS
    }

    /// The value of a run of string tokens. A malformed one is reported.
    pub fn string(&mut self, span: Span) -> Option<Text> {
        let tokens = &self.tokens[span.first as usize..=span.last as usize];
        self.string_bytes += tokens.iter().map(|token| token.text.len()).sum::<usize>();
        let text = match self.string_bytes {
            ..=limits::STRING_BYTES => literal::string(tokens.iter().map(|token| token.text.as_str())),
            _ => Err(format!("there is too much text in strings: the limit is {} MiB", limits::STRING_BYTES >> 20)),
        };
        text.map_err(|message| _ = self.error(span, message)).ok()
    }

    /// The diagnostics in source order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let is_full = self.is_full();
        self.diagnostics.sort_by_key(|(token, _)| *token);
        let mut diagnostics: Vec<_> = self.diagnostics.into_iter().map(|(_, diagnostic)| diagnostic).collect();
        if is_full && let Some(last) = diagnostics.iter_mut().rfind(|last| last.severity == Severity::Error) {
            last.help.push(format!("there are more errors; only {} are shown", limits::ERRORS));
        }
        diagnostics
    }
}

/// "Did you mean" for the candidate that is nearest to a mistyped name, if any is near.
pub fn did_you_mean<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const LONGEST: usize = 64;
    let allowed = typed.chars().count() / 3;
    let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(typed) {
        true => 0,
        false => strsim::osa_distance(typed, candidate),
    };
    let is_near_in_length = |name: &str| name.len() <= LONGEST && name.len().abs_diff(typed.len()) <= typed.len() / 3;
    let near = candidates.filter(|name| *name != typed && is_near_in_length(name));
    let (distance, nearest) = near.map(|name| (distance(name), name)).min()?;
    (distance <= allowed).then(|| format!("did you mean `{nearest}`?"))
}
