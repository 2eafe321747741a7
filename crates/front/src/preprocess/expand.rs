//! Finds the uses of macros, and rescans what they expand to (C17 6.10.3.4).
//!
//! An expansion is pushed back in front of the unread input. Its macro is switched off until the reader has gone past
//! its last token, and a use met in that time is marked so that it never expands.

use super::builtin::Builtin;
use super::definition::Macro;
use super::state::{Fallible, Preprocessor, end_token};
use super::substitute::Arguments;
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place};
use std::rc::Rc;

/// How deep macro uses may nest in each other's arguments.
const MAX_DEPTH: usize = 1000;

/// The work of recording one expansion, in tokens.
const EXPANSION_WORK: usize = 3;

impl Preprocessor<'_> {
    /// The next token that is not the use of a macro.
    pub fn next_expanded(&mut self) -> Token {
        // The space before a macro's name goes to whatever takes its place.
        let (mut after_space, mut starts_line) = (false, false);
        loop {
            let mut token = self.next_unexpanded();
            token.after_space |= after_space;
            token.starts_line |= starts_line;
            let Some(definition) = self.usable_macro(&mut token) else { return token };
            match self.expand(token, definition) {
                Ok(true) => {}
                Ok(false) => return token,
                Err(error) => self.report(self.result.expansions.explain(error, token.expansion)),
            }
            (after_space, starts_line) = (token.after_space, token.starts_line);
        }
    }

    pub fn next_unexpanded(&mut self) -> Token {
        if self.stopped {
            return end_token(Place::default());
        }
        while let Some((definition, _)) = self.expanding.pop_if(|(_, rest)| *rest >= self.pending.len()) {
            definition.expanding.set(false);
        }
        self.pending.pop().unwrap_or_else(|| self.next_in_file())
    }

    /// Expands `tokens` as if nothing followed them.
    pub fn expand_all(&mut self, tokens: &[Token], place: Place) -> Vec<Token> {
        self.read_alone(tokens, place, Self::next_expanded)
    }

    /// Makes `tokens` the whole input, and collects what `read` makes of them.
    pub fn read_alone(&mut self, tokens: &[Token], place: Place, read: fn(&mut Self) -> Token) -> Vec<Token> {
        self.charge(tokens.len(), place);
        if self.depth == MAX_DEPTH {
            self.stop(Diagnostic::error(place, format!("macro arguments nest past the limit of {MAX_DEPTH} levels")));
        }
        self.pending.push(end_token(place));
        self.pending.extend(tokens.iter().rev());
        self.depth += 1;
        let mut result = Vec::with_capacity(tokens.len());
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            result.extend(std::iter::repeat_with(|| read(self)).take_while(|token| token.kind != TokenKind::End));
        });
        self.depth -= 1;
        result
    }

    /// Reads the next token if it is of this kind.
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let token = self.next_unexpanded();
        if token.kind != kind {
            self.pending.push(token);
        }
        token.kind == kind
    }

    /// The macro that `token` names, unless that macro is being expanded.
    fn usable_macro(&mut self, token: &mut Token) -> Option<Rc<Macro>> {
        if !token.kind.is_word() || token.inert {
            return None;
        }
        let definition = self.macros.get(token.text)?;
        token.inert = definition.expanding.get();
        (!token.inert).then(|| definition.clone())
    }

    /// Replaces one use of a macro. Returns false if the name turns out not to be a use.
    fn expand(&mut self, name: Token, definition: Rc<Macro>) -> Fallible<bool> {
        match definition.builtin {
            // A pragma in an argument takes effect where the argument ends up.
            Some(Builtin::Pragma) if self.depth > 0 => return Ok(false),
            Some(builtin) => {
                let token = self.expand_builtin(builtin, name)?;
                self.pending.extend(token);
                return Ok(true);
            }
            None => {}
        }
        let mut arguments = match &definition.parameters {
            None => Arguments::default(),
            Some(_) if !self.eat(TokenKind::LeftParen) => return Ok(false),
            Some(parameters) => {
                let arguments = self.read_arguments(name, definition.rest_parameter())?;
                arguments.checked(name, &definition, parameters.len())?
            }
        };
        self.charge(EXPANSION_WORK, name.place);
        let site = Token { expansion: self.result.expansions.add(name.text, definition.place, name.expansion), ..name };
        let mut tokens = Vec::with_capacity(definition.body.len());
        self.substitute(&definition.body, &mut arguments, site, &mut tokens)?;
        if let Some(first) = tokens.first_mut() {
            first.after_space = false;
        }
        definition.expanding.set(true);
        self.expanding.push((definition, self.pending.len()));
        self.pending.extend(tokens.iter().rev());
        Ok(true)
    }

    /// Reads up to the `)` that closes a use of `name`. From argument `rest` on, commas do not separate.
    pub fn read_arguments(&mut self, name: Token, rest: Option<usize>) -> Fallible<Arguments> {
        let mut arguments = Arguments::new(rest);
        let mut depth = 0;
        loop {
            let mut token = self.next_unexpanded();
            self.charge(1, name.place);
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    let message = format!("the arguments of the macro `{}` have no closing `)`", name.text);
                    return Err(Diagnostic::error(name.place, message));
                }
                TokenKind::RightParen if depth == 0 => {
                    arguments.end_argument();
                    return Ok(arguments);
                }
                TokenKind::Comma if depth == 0 && rest != Some(arguments.count()) => {
                    arguments.end_argument();
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                // The macro may be switched on again before this argument is expanded, so mark its name now.
                _ if !self.expanding.is_empty() => _ = self.usable_macro(&mut token),
                _ => {}
            }
            arguments.tokens.push(Token { starts_line: false, ..token });
        }
    }
}
