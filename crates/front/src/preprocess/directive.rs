//! Reads files, and acts on the lines that start with `#`.

use super::definition::Macro;
use super::state::{Fallible, Preprocessor, end_token};
use super::substitute::unescape;
use super::{print, stray};
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place, Symbol};
use std::rc::Rc;

const DIRECTIVES: [&str; 14] = [
    "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif", "pragma",
    "error", "warning",
];

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    opening: Token,
    /// Whether one of its branches has been chosen.
    taken: bool,
    seen_else: bool,
    /// The macro of an `#ifndef` that opens its file, and so may be an include guard.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    /// The next token of the open files that is not part of a directive.
    pub fn next_in_file(&mut self) -> Token {
        while !self.stopped
            && let Some(file) = self.files.last_mut()
        {
            let token = file.lexer.next();
            let opens_file = std::mem::take(&mut file.untouched);
            match token.kind {
                TokenKind::End => self.close_file(),
                TokenKind::Hash if token.starts_line => {
                    if let Some(pragma) = self.directive(opens_file) {
                        return pragma;
                    }
                }
                _ => return token,
            }
        }
        end_token(Place::default())
    }

    fn close_file(&mut self) {
        let Some(file) = self.files.pop() else { return };
        if let Some(place) = file.lexer.open_comment {
            self.stop(Diagnostic::error(place, "this comment has no closing `*/`"));
        }
        if let Some(Conditional { opening, .. }) = file.conditionals.last() {
            self.report(Diagnostic::error(opening.place, format!("this `#{}` has no `#endif`", opening.text)));
        }
    }

    /// Acts on the line after a `#`. Only a pragma leaves a token.
    fn directive(&mut self, opens_file: bool) -> Option<Token> {
        let line = self.rest_of_line();
        let (&name, operands) = line.split_first()?;
        let outcome = match name.text.as_str() {
            "define" => self.define(name, operands),
            "undef" => macro_name(name, operands).map(|undefined| _ = self.macros.set(undefined.text, None)),
            "include" | "include_next" => self.include(name, operands),
            "if" | "ifdef" | "ifndef" => {
                self.open_conditional(name, operands, opens_file);
                Ok(())
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.continue_conditional(name, operands) {
                    self.skip_branches();
                }
                Ok(())
            }
            "pragma" => match self.pragma(name, operands) {
                Ok(token) => return token,
                Err(error) => Err(error),
            },
            "error" => Err(Diagnostic::error(name.place, format!("#{}", print::spell(&line)))),
            "warning" => Err(Diagnostic::warning(name.place, format!("#{}", print::spell(&line)))),
            "line" => self.line(name, operands),
            // A line marker from `-E`.
            _ if name.kind == TokenKind::Number => self.line(name, &line),
            "ident" | "sccs" => Ok(()),
            _ => Err(unknown_directive(name)),
        };
        if let Err(error) = outcome {
            let is_users_own = name.text == "error" || name.text == "warning";
            self.report(if is_users_own { error } else { stray::blame(error, &line) });
        }
        None
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(16);
        while !self.stopped
            && let Some(token) = self.files.last_mut().and_then(|file| file.lexer.next_in_line())
        {
            self.charge(2, token.place);
            tokens.push(token);
        }
        tokens
    }

    fn define(&mut self, directive: Token, operands: &[Token]) -> Fallible {
        let name = macro_name(directive, operands)?;
        let definition = Rc::new(Macro::parse(name.place, &operands[1..])?);
        match self.macros.set(name.text, Some(definition.clone())) {
            Some(earlier) if !earlier.same_as(&definition) => {
                let message = format!("the macro `{}` is defined again, differently", name.text);
                Err(Diagnostic::warning(name.place, message).label(earlier.place, "its earlier definition"))
            }
            _ => Ok(()),
        }
    }

    /// `#line`. Places follow it into another file. Within a file only `__LINE__` does, so that we quote the right line.
    fn line(&mut self, directive: Token, operands: &[Token]) -> Fallible {
        let operands = self.expand_all(operands, directive.place);
        let number = operands.first().and_then(|token| token.text.parse::<u32>().ok());
        let number =
            number.ok_or_else(|| Diagnostic::error(directive.place, "expected a line number after `#line`"))?;
        let name = match operands.get(1) {
            None => directive.place.file,
            Some(token) if token.kind == TokenKind::String => Symbol::from(&unescape(&token.text)),
            Some(token) => return Err(Diagnostic::error(token.place, "expected a file name in quotes")),
        };
        let Some(file) = self.files.last_mut() else { return Ok(()) };
        if name != file.source.name || name != directive.place.file {
            file.lexer.relabel(name, number);
        }
        file.line_shift = number.wrapping_sub(file.lexer.next_line());
        Ok(())
    }

    fn open_conditional(&mut self, opening: Token, operands: &[Token], opens_file: bool) {
        let taken = self.branch_holds(opening, operands);
        let guard = operands.first().filter(|_| opens_file && opening.text == "ifndef").map(|name| name.text);
        if let Some(file) = self.files.last_mut() {
            file.conditionals.push(Conditional { opening, taken, seen_else: false, guard });
        }
        if !taken {
            self.skip_branches();
        }
    }

    /// Acts on `#elif`, `#else` or `#endif`. Returns whether the lines after it are to be compiled.
    fn continue_conditional(&mut self, directive: Token, operands: &[Token]) -> bool {
        let name = directive.text;
        let Some(file) = self.files.last_mut() else { return true };
        let Some(conditional) = file.conditionals.pop() else {
            self.report(Diagnostic::error(directive.place, format!("this `#{name}` has no `#if`")));
            return true;
        };
        if name == "endif" {
            if let Some(guard) = conditional.guard.filter(|_| file.lexer.is_finished()) {
                self.headers.guards.insert(file.source.name, guard);
            }
            return true;
        }
        if conditional.seen_else {
            let error = Diagnostic::error(directive.place, format!("`#{name}` cannot follow `#else`"));
            self.report(error.label(conditional.opening.place, "the conditional starts here"));
        }
        let chosen = !conditional.taken && self.branch_holds(directive, operands);
        let (taken, seen_else) = (conditional.taken || chosen, name == "else");
        if let Some(file) = self.files.last_mut() {
            file.conditionals.push(Conditional { taken, seen_else, guard: None, ..conditional });
        }
        chosen
    }

    fn branch_holds(&mut self, directive: Token, operands: &[Token]) -> bool {
        let holds = match directive.text.as_str() {
            "else" => Ok(true),
            "if" | "elif" => self.condition(directive, operands),
            test => macro_name(directive, operands)
                .map(|name| self.macros.get(name.text).is_none() == test.ends_with("ndef")),
        };
        holds.unwrap_or_else(|error| {
            self.report(stray::blame(error, operands));
            false
        })
    }

    /// Skips lines until a branch of the innermost conditional is chosen, or the conditional ends.
    fn skip_branches(&mut self) {
        let mut depth = 0;
        while let Some(file) = self.files.last_mut()
            && file.lexer.next_directive().is_some()
        {
            let Some(name) = file.lexer.next_in_line() else { continue };
            match name.text.as_str() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    let operands = self.rest_of_line();
                    if self.continue_conditional(name, &operands) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }
}

fn macro_name(directive: Token, operands: &[Token]) -> Fallible<Token> {
    match operands.first() {
        Some(name) if name.text == "defined" => Err(Diagnostic::error(name.place, "`defined` cannot name a macro")),
        Some(name) if name.kind.is_word() => Ok(*name),
        other => {
            let place = other.map_or(directive.place.end(), |token| token.place);
            Err(Diagnostic::error(place, format!("expected a macro's name after `#{}`", directive.text)))
        }
    }
}

fn unknown_directive(name: Token) -> Diagnostic {
    let error = Diagnostic::error(name.place, format!("`#{}` is not a directive", name.text));
    let distances = DIRECTIVES.iter().map(|known| (strsim::osa_distance(known, &name.text), known));
    match distances.min() {
        Some((..=2, known)) => error.help(format!("did you mean `#{known}`?")),
        _ => error,
    }
}
