//! Puts a macro's arguments into its body, and applies `#` and `##` (C17 6.10.3.1 to 6.10.3.3).

use super::definition::{Macro, Piece, Role};
use super::lexer::scan;
use super::state::{Fallible, Preprocessor};
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place};
use smallvec::SmallVec;

/// The arguments of one use of a macro.
#[derive(Default)]
pub(super) struct Arguments {
    /// All of them as written, without the commas between.
    pub tokens: Vec<Token>,
    list: SmallVec<[Argument; 4]>,
    /// The index of the variable arguments.
    rest: Option<usize>,
    rest_omitted: bool,
}

struct Argument {
    end: usize,
    /// Worked out when first needed, and only once, since `__COUNTER__` can tell.
    expanded: Option<Vec<Token>>,
}

impl Arguments {
    pub fn new(rest: Option<usize>) -> Arguments {
        Arguments { rest, ..Arguments::default() }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn end_argument(&mut self) {
        self.list.push(Argument { end: self.tokens.len(), expanded: None });
    }

    /// Checks that there are as many arguments as the macro has parameters.
    pub fn checked(mut self, name: Token, definition: &Macro, parameters: usize) -> Fallible<Arguments> {
        if self.count() == 1 && self.tokens.is_empty() && (parameters == 0 || self.rest == Some(0)) {
            self.list.clear();
        }
        if self.rest == Some(self.count()) {
            self.rest_omitted = true;
            self.end_argument();
        }
        if self.count() == parameters {
            return Ok(self);
        }
        let needed = self.rest.unwrap_or(parameters);
        let at_least = if definition.variadic { "at least " } else { "" };
        let noun = if needed == 1 { "argument" } else { "arguments" };
        let message = format!("the macro `{}` takes {at_least}{needed} {noun}, not {}", name.text, self.count());
        Err(Diagnostic::error(name.place, message).label(definition.place, "it is defined here"))
    }

    fn written(&self, index: usize) -> &[Token] {
        let start = index.checked_sub(1).map_or(0, |previous| self.list[previous].end);
        &self.tokens[start..self.list[index].end]
    }

    fn expanded(&mut self, index: usize, preprocessor: &mut Preprocessor, place: Place) -> &[Token] {
        let tokens = self.list[index].expanded.take();
        let tokens = tokens.unwrap_or_else(|| preprocessor.expand_all(self.written(index), place));
        self.list[index].expanded.insert(tokens)
    }
}

impl Preprocessor<'_> {
    /// Appends `pieces` to `out`. Tokens of the body take their place and expansion from `site`.
    pub fn substitute(
        &mut self,
        pieces: &[Piece],
        arguments: &mut Arguments,
        site: Token,
        out: &mut Vec<Token>,
    ) -> Fallible {
        // Where the current run of pieces joined by `##` starts in `out`. Empty operands leave no trace.
        let mut run_start = out.len();
        let mut after_space = false;
        for (position, piece) in pieces.iter().enumerate() {
            if self.stopped {
                break;
            }
            let start = out.len();
            let model = Token { place: site.place, expansion: site.expansion, ..piece.token };
            let is_operand = piece.stringized || piece.pasted || pieces.get(position + 1).is_some_and(|p| p.pasted);
            match piece.role {
                Role::Literal => out.push(model),
                Role::Parameter(index) if is_operand => out.extend(arguments.written(index)),
                Role::Parameter(index) => out.extend(arguments.expanded(index, self, site.place)),
                Role::Optional(ref inner) => {
                    if arguments.rest.is_some_and(|rest| !arguments.expanded(rest, self, site.place).is_empty()) {
                        self.substitute(inner, arguments, site, out)?;
                    }
                }
            }
            // Later stages read each copy of a long token again, so it counts as several.
            self.charge(out[start..].iter().map(|token| 1 + token.text.len() / 16).sum::<usize>().max(1), site.place);
            if piece.stringized {
                let string = self.stringize(&out.split_off(start), model);
                out.push(string);
            }
            if piece.pasted && is_gnu_comma(&pieces[position - 1], piece, arguments) {
                out.truncate(if arguments.rest_omitted { start.saturating_sub(1) } else { out.len() });
                run_start = run_start.min(out.len());
            } else if piece.pasted && run_start < start && start < out.len() {
                let right = out.remove(start);
                out[start - 1] = self.paste(out[start - 1], right, model)?;
            } else {
                if !piece.pasted {
                    run_start = start;
                    after_space |= piece.token.after_space;
                }
                if let Some(first) = out.get_mut(start) {
                    first.after_space = std::mem::take(&mut after_space);
                }
            }
        }
        Ok(())
    }

    fn stringize(&mut self, tokens: &[Token], model: Token) -> Token {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate().take_while(|_| !self.stopped) {
            if index > 0 && token.after_space {
                text.push(' ');
            }
            match token.kind {
                TokenKind::String | TokenKind::Character => text += &escape(&token.text),
                _ => text += &token.text,
            }
        }
        text.push('"');
        // A stray backslash or quote can leave the literal unclosed.
        let kind = if scan(&text) == (TokenKind::String, text.len()) { TokenKind::String } else { TokenKind::Stray };
        self.make_token(kind, &text, model)
    }

    fn paste(&mut self, left: Token, right: Token, model: Token) -> Fallible<Token> {
        let text = [left.text.as_str(), right.text.as_str()].concat();
        let (kind, length) = scan(&text);
        if length != text.len() {
            let message = format!("`##` cannot join `{}` and `{}` into one token", left.text, right.text);
            return Err(Diagnostic::error(model.place, message));
        }
        let kind = if kind == TokenKind::Identifier { TokenKind::of_word(&text) } else { kind };
        Ok(self.make_token(kind, &text, Token { after_space: left.after_space, ..model }))
    }
}

/// Whether this is `, ## __VA_ARGS__`, which pastes nothing, but drops the comma when those arguments are left out.
fn is_gnu_comma(left: &Piece, right: &Piece, arguments: &Arguments) -> bool {
    left.token.kind == TokenKind::Comma
        && !right.stringized
        && arguments.rest.is_some_and(|rest| right.role == Role::Parameter(rest))
}

/// `text` as it is written inside a string literal.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// The text of a string literal, with the escapes of quotes and backslashes undone (C17 6.10.9).
pub(super) fn unescape(literal: &str) -> String {
    let inside = literal.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"')).unwrap_or(literal);
    inside.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
