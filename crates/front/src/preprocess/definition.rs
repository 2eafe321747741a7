//! Macro definitions: their syntax (C17 6.10.3), and the table that holds them.

use super::builtin::{Builtin, predefined_line};
use super::lexer::Lexer;
use super::state::Fallible;
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, OrderedSet, Place, Symbol};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Macro {
    pub place: Place,
    /// `None` for a macro without parentheses.
    pub parameters: Option<OrderedSet<Symbol>>,
    /// Whether the last parameter takes all the remaining arguments.
    pub variadic: bool,
    pub body: Vec<Piece>,
    pub builtin: Option<Builtin>,
    /// Set while its own tokens are being read, when it must not expand again.
    pub expanding: Cell<bool>,
}

/// One item of a macro's body, with the operators that apply to it.
pub(super) struct Piece {
    pub token: Token,
    pub role: Role,
    /// It follows `#`.
    pub stringized: bool,
    /// It follows `##`.
    pub pasted: bool,
}

#[derive(PartialEq)]
pub(super) enum Role {
    Literal,
    Parameter(usize),
    /// `__VA_OPT__(...)`, which vanishes when there are no variable arguments.
    Optional(Vec<Piece>),
}

impl PartialEq for Piece {
    fn eq(&self, other: &Piece) -> bool {
        let key = |piece: &Piece| (piece.token.text, piece.token.after_space, piece.stringized, piece.pasted);
        key(self) == key(other) && self.role == other.role
    }
}

/// Predefined macros enter the table when first named, so a program pays only for those it uses.
#[derive(Default)]
pub(super) struct Macros(FxHashMap<Symbol, Option<Rc<Macro>>>);

impl Macros {
    pub fn get(&mut self, name: Symbol) -> Option<&Rc<Macro>> {
        if name.starts_with('_') {
            return self.0.entry(name).or_insert_with(|| predefined(name).map(Rc::new)).as_ref();
        }
        self.0.get(&name)?.as_ref()
    }

    /// Defines or undefines `name`, and returns its earlier definition.
    pub fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) -> Option<Rc<Macro>> {
        self.0.insert(name, definition).flatten()
    }
}

fn predefined(name: Symbol) -> Option<Macro> {
    if let Some(builtin) = Builtin::named(&name) {
        return Some(Macro { builtin: Some(builtin), ..Macro::default() });
    }
    let mut lexer = Lexer::new(Symbol::from("<predefined>"), predefined_line(&name)?.into());
    let tokens: Vec<Token> = std::iter::from_fn(|| lexer.next_in_line()).collect();
    Macro::parse(Place::default(), &tokens[1..]).ok()
}

impl Macro {
    /// Parses what follows the name, which is at `place`, in a `#define`.
    pub fn parse(place: Place, mut tokens: &[Token]) -> Fallible<Macro> {
        let mut definition = Macro { place, ..Macro::default() };
        if let [open @ Token { kind: TokenKind::LeftParen, after_space: false, .. }, rest @ ..] = tokens {
            tokens = definition.parse_parameters(open.place, rest)?;
        }
        definition.body = definition.parse_pieces(tokens, definition.variadic)?;
        Ok(definition)
    }

    pub fn same_as(&self, other: &Macro) -> bool {
        (&self.parameters, self.variadic, &self.body) == (&other.parameters, other.variadic, &other.body)
    }

    /// The index of the parameter that takes the variable arguments.
    pub fn rest_parameter(&self) -> Option<usize> {
        self.parameters.as_ref().filter(|_| self.variadic).map(|parameters| parameters.len() - 1)
    }

    /// Returns the tokens after the closing parenthesis.
    fn parse_parameters<'t>(&mut self, open: Place, mut tokens: &'t [Token]) -> Fallible<&'t [Token]> {
        let parameters = self.parameters.insert(OrderedSet::default());
        let expected = |what: &str, rest: &[Token]| {
            let place = rest.first().map_or(open, |token| token.place);
            Diagnostic::error(place, format!("expected {what} in the macro's parameter list"))
        };
        while take(&mut tokens, TokenKind::RightParen).is_none() {
            if self.variadic {
                return Err(expected("`)` after `...`", tokens));
            }
            if !parameters.is_empty() && take(&mut tokens, TokenKind::Comma).is_none() {
                return Err(expected("`,` or `)`", tokens));
            }
            let name = tokens.first().filter(|token| token.kind.is_word());
            tokens = &tokens[usize::from(name.is_some())..];
            self.variadic = take(&mut tokens, TokenKind::Ellipsis).is_some();
            let text = match name {
                Some(name) => name.text,
                None if self.variadic => Symbol::from("__VA_ARGS__"),
                None => return Err(expected("a name", tokens)),
            };
            if !parameters.insert(text) {
                let place = name.map_or(open, |name| name.place);
                return Err(Diagnostic::error(place, format!("the macro has two parameters called `{text}`")));
            }
        }
        Ok(tokens)
    }

    fn parse_pieces(&self, mut tokens: &[Token], allow_optional: bool) -> Fallible<Vec<Piece>> {
        let mut pieces: Vec<Piece> = Vec::with_capacity(tokens.len());
        while let Some(&first) = tokens.first() {
            let pasted = first.kind == TokenKind::HashHash;
            while take(&mut tokens, TokenKind::HashHash).is_some() {}
            if pasted && (pieces.is_empty() || tokens.is_empty()) {
                return Err(Diagnostic::error(first.place, "`##` needs a token on each side"));
            }
            let hash = self.parameters.as_ref().and_then(|_| take(&mut tokens, TokenKind::Hash));
            let token = tokens.split_off_first().copied().unwrap_or(first);
            let role = match self.parameters.as_ref().and_then(|names| names.get_index_of(&token.text)) {
                Some(index) => Role::Parameter(index),
                None if allow_optional && token.text == "__VA_OPT__" => {
                    Role::Optional(self.parse_pieces(parenthesized(token, &mut tokens)?, false)?)
                }
                None => Role::Literal,
            };
            if let (Some(hash), Role::Literal) = (hash, &role) {
                return Err(Diagnostic::error(hash.place, "`#` must be followed by one of the macro's parameters"));
            }
            let token = Token { after_space: first.after_space && !pieces.is_empty(), starts_line: false, ..token };
            pieces.push(Piece { token, role, stringized: hash.is_some(), pasted });
        }
        Ok(pieces)
    }
}

/// Removes the first token if it is of this kind.
pub(super) fn take(tokens: &mut &[Token], kind: TokenKind) -> Option<Token> {
    tokens.first().filter(|token| token.kind == kind)?;
    tokens.split_off_first().copied()
}

/// Removes the balanced parentheses that follow `operator`, and returns what is between them.
fn parenthesized<'t>(operator: Token, tokens: &mut &'t [Token]) -> Fallible<&'t [Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == TokenKind::LeftParen) - i32::from(token.kind == TokenKind::RightParen);
        depth <= 0
    });
    let close = close
        .filter(|&close| close > 0)
        .ok_or_else(|| Diagnostic::error(operator.place, format!("expected `(...)` after `{}`", operator.text)))?;
    let inside = &tokens[1..close];
    *tokens = &tokens[close + 1..];
    Ok(inside)
}
