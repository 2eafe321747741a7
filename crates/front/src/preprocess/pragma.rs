//! `#pragma` and `_Pragma`. As in gcc, a pragma that we do not know is ignored.

use super::definition::Macro;
use super::lexer::Lexer;
use super::print;
use super::state::{Fallible, Preprocessor};
use super::substitute::unescape;
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place, Symbol};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Pragmas {
    /// The greatest alignment of a member, or zero for no limit.
    packing: u8,
    /// Saved by `pack(push)`, each with its label, if any.
    saved_packings: Vec<(Option<Symbol>, u8)>,
    /// Saved by `push_macro`.
    saved_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
}

impl Preprocessor<'_> {
    /// Acts on a pragma, and returns the token that stands for it in the result, if one does.
    pub fn pragma(&mut self, keyword: Token, operands: &[Token]) -> Fallible<Option<Token>> {
        let words: Vec<&str> = operands.iter().map(|token| token.text.as_str()).collect();
        let place = keyword.place;
        let mut token = None;
        match words[..] {
            ["once"] => {
                let text = self.files.last().map(|file| &file.source.text);
                self.headers.once.extend(text.filter(|text| !self.headers.once.contains(text)).cloned());
                return Ok(None);
            }
            ["push_macro", "(", name, ")"] => {
                let name = Symbol::from(&unescape(name));
                self.pragmas.saved_macros.entry(name).or_default().push(self.macros.get(name).cloned());
            }
            ["pop_macro", "(", name, ")"] => {
                let name = Symbol::from(&unescape(name));
                if let Some(saved) = self.pragmas.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    self.macros.set(name, saved);
                }
            }
            ["pack", "(", ref arguments @ .., ")"] => {
                self.pragmas.pack(arguments, place)?;
                token = Some(self.make_token(TokenKind::PragmaPack, &self.pragmas.packing.to_string(), keyword));
            }
            ["pack", ..] => return Err(Diagnostic::error(place, "expected `(...)` after `#pragma pack`")),
            ["GCC", "error", message] => return Err(Diagnostic::error(place, unescape(message))),
            ["GCC", "warning", message] => return Err(Diagnostic::warning(place, unescape(message))),
            // Ignoring one of these would change what the program does.
            [name @ ("weak" | "redefine_extname" | "scalar_storage_order"), ..] if !self.printing => {
                return Err(Diagnostic::error(place, format!("`#pragma {name}` is not supported")));
            }
            _ => {}
        }
        if self.printing {
            token = Some(self.make_token(TokenKind::PragmaPack, &print::spell(operands), keyword));
        }
        Ok(token)
    }

    pub fn pragma_operator(&mut self, keyword: Token, operand: &[Token]) -> Fallible<Option<Token>> {
        let [literal @ Token { kind: TokenKind::String, .. }] = self.expand_all(operand, keyword.place)[..] else {
            return Err(Diagnostic::error(keyword.place, "`_Pragma` takes one string literal"));
        };
        self.charge(literal.text.len(), keyword.place);
        let mut lexer = Lexer::new(keyword.place.file, unescape(&literal.text).into());
        let operands: Vec<Token> = std::iter::from_fn(|| lexer.next_in_line().filter(|_| !self.stopped)).collect();
        self.pragma(keyword, &operands)
    }
}

impl Pragmas {
    fn pack(&mut self, arguments: &[&str], place: Place) -> Fallible {
        let is_label = |word: &&&str| !word.starts_with(|first: char| first == ',' || first.is_ascii_digit());
        let label = arguments.iter().skip(1).find(is_label).map(|word| Symbol::from(word));
        match arguments {
            [] => self.packing = 0,
            ["push", ..] => self.saved_packings.push((label, self.packing)),
            ["pop", ..] => {
                while let Some((saved_label, packing)) = self.saved_packings.pop() {
                    self.packing = packing;
                    if label.is_none() || label == saved_label {
                        break;
                    }
                }
            }
            [size] if !is_label(&size) => {}
            _ => return Err(Diagnostic::error(place, "`#pragma pack` takes a number, `push` or `pop`")),
        }
        if let Some(size) = arguments.iter().find(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
            let size = size.parse().ok().filter(|size| matches!(size, 0 | 1 | 2 | 4 | 8 | 16));
            self.packing = size.ok_or_else(|| Diagnostic::error(place, "`#pragma pack` takes 1, 2, 4, 8 or 16"))?;
        }
        Ok(())
    }
}
