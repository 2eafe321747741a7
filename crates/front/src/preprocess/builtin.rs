//! The macros that exist before the first line: fixed ones, and those whose value is worked out at each use.

use super::state::{Fallible, Preprocessor};
use super::substitute::escape;
use crate::known;
use crate::token::{Token, TokenKind};
use optbook_base::Diagnostic;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The definition of a fixed macro, starting with its name.
pub(super) fn predefined_line(name: &str) -> Option<&'static str> {
    static LINES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let lines = include_str!("predefined.h").lines().filter_map(|line| line.strip_prefix("#define "));
        lines.map(|line| (line.split_once([' ', '(']).map_or(line, |(name, _)| name), line)).collect()
    });
    LINES.get(name).copied()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Builtin {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasAttribute,
    HasFunction,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        Some(match name {
            "__LINE__" => Builtin::Line,
            "__FILE__" => Builtin::File,
            "__FILE_NAME__" => Builtin::FileName,
            "__BASE_FILE__" => Builtin::BaseFile,
            "__INCLUDE_LEVEL__" => Builtin::IncludeLevel,
            "__COUNTER__" => Builtin::Counter,
            "_Pragma" => Builtin::Pragma,
            "__has_include" => Builtin::HasInclude,
            "__has_include_next" => Builtin::HasIncludeNext,
            "__has_attribute" | "__has_c_attribute" => Builtin::HasAttribute,
            "__has_builtin" => Builtin::HasFunction,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    pub fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Fallible<Option<Token>> {
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |value: &str| (TokenKind::String, format!("\"{}\"", escape(value)));
        let file = name.place.file.as_str();
        let (kind, text) = match builtin {
            Builtin::Line => number(name.place.line.wrapping_add(self.files.last().map_or(0, |file| file.line_shift))),
            Builtin::File => string(file),
            Builtin::FileName => string(file.rsplit_once('/').map_or(file, |(_, last)| last)),
            Builtin::BaseFile => string(self.files.first().map_or(file, |main| main.source.name.as_str())),
            Builtin::IncludeLevel => number(self.files.len().saturating_sub(1) as u32),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::Pragma => {
                let operand = self.operand(name)?;
                return self.pragma_operator(name, &operand);
            }
            Builtin::HasInclude | Builtin::HasIncludeNext => {
                let operand = self.operand(name)?;
                let header = self.header_name(name, &operand)?;
                number(self.find(&header, builtin == Builtin::HasIncludeNext)?.is_some().into())
            }
            Builtin::HasAttribute | Builtin::HasFunction => {
                let operand = self.operand(name)?;
                let is_known = if builtin == Builtin::HasFunction { known::is_builtin } else { known::is_attribute };
                // The last word, since an attribute may be written `gnu::packed`.
                number(operand.last().is_some_and(|word| is_known(&word.text)).into())
            }
        };
        Ok(Some(self.make_token(kind, &text, name)))
    }

    fn operand(&mut self, operator: Token) -> Fallible<Vec<Token>> {
        if !self.eat(TokenKind::LeftParen) {
            return Err(Diagnostic::error(operator.place, format!("expected `(` after `{}`", operator.text)));
        }
        Ok(self.read_arguments(operator, Some(0))?.tokens)
    }
}
