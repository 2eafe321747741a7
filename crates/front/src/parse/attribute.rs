//! Attributes, in both spellings: `__attribute__((name))` and `[[name]]`.

use super::{Parsed, Parser};
use crate::known::{self, AttributeKind};
use crate::syntax::Attribute;
use crate::token::TokenKind::*;

impl Parser<'_, '_> {
    pub(super) fn at_attribute(&self) -> bool {
        self.at(Attribute) || self.at(LeftBracket) && self.token(1).kind == LeftBracket
    }

    /// Reads any number of attribute lists.
    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        while self.at_attribute() {
            let (open, close) = if self.eat(Attribute) { (LeftParen, RightParen) } else { (LeftBracket, RightBracket) };
            self.expect(open)?;
            self.expect(open)?;
            loop {
                if self.kind().is_word() {
                    into.extend(self.attribute()?);
                }
                if !self.eat(Comma) {
                    break;
                }
            }
            self.expect(close)?;
            self.expect(close)?;
        }
        Ok(())
    }

    /// Reads attributes in a position where none has any effect.
    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut Vec::new())
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        if (self.token(1).kind, self.token(2).kind) == (Colon, Colon) && self.token(3).kind.is_word() {
            self.position += 3;
        }
        let (name, span) = (self.token(0).text, self.here());
        self.advance();
        match known::attribute(&name) {
            None => drop(self.report.warning(span, format!("unknown attribute `{name}` is ignored"))),
            Some(AttributeKind::Ignored) => {}
            Some(AttributeKind::Refused) => {
                self.report.error(span, format!("the attribute `{name}` is not supported"));
            }
            Some(kind) => {
                let arguments = if self.at(LeftParen) { self.arguments()? } else { Vec::new() };
                return Ok(Some(Attribute { kind, arguments, span }));
            }
        }
        self.skip_parenthesized()?;
        Ok(None)
    }

    pub(super) fn skip_parenthesized(&mut self) -> Parsed<()> {
        let mut open = u32::from(self.eat(LeftParen));
        while open > 0 {
            match self.kind() {
                LeftParen => open += 1,
                RightParen => open -= 1,
                End => return self.expected("`)`"),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}
