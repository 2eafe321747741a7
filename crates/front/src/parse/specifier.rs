//! Declaration specifiers: the part of a declaration before its declarators.

use super::declaration::Naming;
use super::{NameKind, Parsed, Parser};
use crate::known::AttributeKind;
use crate::syntax::{self, ExprKind, Members, Specifiers, Storage, TypeSpecifier};
use crate::token::TokenKind::{self, *};
use crate::types::{IntKind, Qualifiers, Type};
use smallvec::SmallVec;

impl Parser<'_, '_> {
    /// Whether declaration specifiers, or a type name, start so many tokens ahead.
    pub(super) fn starts_specifiers(&self, ahead: u32) -> bool {
        let token = self.token(ahead);
        match token.kind {
            Identifier => match self.names.get(token.text) {
                Some(kind) => kind == NameKind::Typedef,
                None => matches!(token.text.as_str(), "bool" | "alignas" | "typeof_unqual"),
            },
            Alignas | Atomic | Attribute | AutoType | Complex | Enum | Inline | Int128 | Noreturn | Struct => true,
            ThreadLocal | Typeof | Union => true,
            kind => is_type_word(kind) || storage_of(kind).is_some() || qualifier_of(kind).is_some(),
        }
    }

    /// Whether an undeclared name stands where only a type makes sense, as in `size_t n` or `FILE *f`.
    pub(super) fn starts_unknown_type(&self, ahead: u32) -> bool {
        let token = self.token(ahead);
        if token.kind != Identifier || self.names.get(token.text).is_some() {
            return false;
        }
        let stars = (ahead + 1..).take_while(|&next| self.token(next).kind == Star).count() as u32;
        let next = self.token(ahead + 1 + stars);
        match next.kind {
            Identifier if stars == 0 => next.place.line == token.place.line || self.names.depth() == 0,
            Identifier => self.names.get(next.text).is_none() || self.names.depth() == 0,
            RightParen | Comma => stars > 0,
            kind => qualifier_of(kind).is_some() || is_type_word(kind) && next.place.line == token.place.line,
        }
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let start = self.here();
        let mut result = Specifiers {
            storage: None,
            qualifiers: Qualifiers::NONE,
            is_inline: false,
            attributes: Vec::new(),
            ty: TypeSpecifier::Missing,
            span: start,
        };
        let mut words = SmallVec::<[TokenKind; 8]>::new();
        loop {
            let (kind, span) = (self.kind(), self.here());
            let has_specifier = !matches!(result.ty, TypeSpecifier::Missing);
            let has_type = has_specifier || !words.is_empty();
            if has_specifier && self.follows_definition(&result.ty) {
                break;
            } else if let Some(storage) = storage_of(kind) {
                if result.storage.replace(storage).is_some() {
                    self.report.error(span, "a declaration can have only one storage class");
                }
                self.advance();
            } else if let Some(qualifier) = qualifier_of(kind) {
                result.qualifiers = result.qualifiers | qualifier;
                self.advance();
            } else if is_type_word(kind) && !has_specifier {
                words.push(kind);
                self.advance();
            } else if self.eat(Inline) {
                result.is_inline = true;
            } else if self.eat(Noreturn) {
                result.attributes.push(syntax::Attribute { kind: AttributeKind::Noreturn, arguments: vec![], span });
            } else if self.at_attribute() {
                self.attributes(&mut result.attributes)?;
            } else if kind == Alignas || self.is_soft_keyword(0, "alignas") && self.token(1).kind == LeftParen {
                result.attributes.push(self.alignas()?);
            } else if let Some(feature) = refused_specifier(kind) {
                return self.fail(span, format!("{feature} is not supported"));
            } else if is_type_word(kind)
                && matches!(result.ty, TypeSpecifier::Named(name) if self.names.get(name.text).is_none())
            {
                // In `unsinged int`, the unknown word is the error to report.
                self.advance();
            } else if has_type && (is_type_word(kind) || matches!(kind, Struct | Union | Enum | Typeof | AutoType)) {
                return self.fail(span, "this declaration already has a type");
            } else if !has_type && let Some(ty) = self.type_specifier()? {
                result.ty = ty;
            } else if !self.eat(Extension) {
                break;
            }
        }
        result.span = self.since(start);
        if !words.is_empty() {
            let Some(ty) = basic_type(&words) else {
                return self.fail(result.span, "these words do not make a type together");
            };
            result.ty = TypeSpecifier::Basic(ty);
        }
        Ok(result)
    }

    /// Whether a new declaration starts on the line after a `}` that lacks its `;`.
    pub(super) fn follows_definition(&self, ty: &TypeSpecifier) -> bool {
        let starts_type = match self.kind() {
            Identifier => self.starts_specifiers(0) && matches!(self.token(1).kind, Identifier | Star),
            kind => is_type_word(kind) || matches!(kind, Struct | Union | Enum | Typedef | Static),
        };
        let is_tagged = matches!(ty, TypeSpecifier::Record(_) | TypeSpecifier::Enum(_));
        is_tagged && starts_type && self.tokens[self.position as usize - 1].kind == RightBrace && self.starts_line()
    }

    /// Reads a type that is not made of words such as `unsigned` and `int`.
    fn type_specifier(&mut self) -> Parsed<Option<TypeSpecifier>> {
        let kind = self.kind();
        Ok(Some(match kind {
            Struct | Union => TypeSpecifier::Record(Box::new(self.record()?)),
            Enum => TypeSpecifier::Enum(Box::new(self.enumeration()?)),
            _ if self.eat(AutoType) => TypeSpecifier::Inferred,
            _ if kind == Typeof || self.is_soft_keyword(0, "typeof_unqual") => {
                self.advance();
                let operand = self.parenthesized(Self::type_or_expression)?;
                TypeSpecifier::Typeof { operand, keeps_qualifiers: kind == Typeof }
            }
            Identifier if self.is_soft_keyword(0, "bool") => {
                self.advance();
                TypeSpecifier::Basic(Type::BOOL)
            }
            Identifier if self.starts_specifiers(0) || self.starts_unknown_type(0) => {
                let name = self.name()?;
                if let (None, Some(feature)) = (self.names.get(name.text), crate::known::refused_feature(&name.text)) {
                    return self.fail(name.span, format!("{feature} is not supported"));
                }
                TypeSpecifier::Named(name)
            }
            _ => return Ok(None),
        }))
    }

    fn alignas(&mut self) -> Parsed<syntax::Attribute> {
        let span = self.here();
        self.advance();
        let alignment = match self.parenthesized(Self::type_or_expression)? {
            syntax::Operand::Expr(expr) => expr,
            ty => self.add_expr(ExprKind::Alignof(ty), span),
        };
        Ok(syntax::Attribute { kind: AttributeKind::Alignas, arguments: vec![alignment], span: self.since(span) })
    }

    /// Reads what follows `struct`, `union` or `enum`, up to any `{`.
    fn tag(&mut self, attributes: &mut Vec<syntax::Attribute>) -> Parsed<Option<syntax::Name>> {
        self.advance();
        self.attributes(attributes)?;
        if matches!(self.kind(), LeftBrace | Colon) { Ok(None) } else { self.name().map(Some) }
    }

    fn record(&mut self) -> Parsed<syntax::Record> {
        let (start, is_union) = (self.here(), self.at(Union));
        let mut attributes = Vec::new();
        let tag = self.tag(&mut attributes)?;
        let span = self.since(start);
        let mut members = None;
        if self.at(LeftBrace) || tag.is_none() {
            let list = members.insert(Vec::new());
            self.braced_items(|parser| {
                if !parser.eat(Semicolon) {
                    list.push(parser.members()?);
                }
                Ok(())
            })?;
            self.attributes(&mut attributes)?;
        }
        Ok(syntax::Record { is_union, tag, members, attributes, packing: self.packing, span })
    }

    fn members(&mut self) -> Parsed<Members> {
        while self.eat(Extension) {}
        if self.at_static_assert() {
            return self.static_assert().map(Members::StaticAssert);
        }
        if !self.starts_specifiers(0) && !self.at_attribute() && !self.at(Identifier) {
            return self.expected("a member's type");
        }
        let specifiers = self.specifiers_with_type()?;
        let mut fields = Vec::new();
        if !self.at(Semicolon) && !self.follows_definition(&specifiers.ty) {
            fields = self.comma_list(|parser| {
                let naming = if parser.at(Colon) { Naming::Abstract } else { Naming::Named };
                let mut declarator = parser.declarator(naming)?;
                let width = parser.eat(Colon).then(|| parser.conditional()).transpose()?;
                parser.attributes(&mut declarator.attributes)?;
                Ok((declarator, width))
            })?;
        }
        if self.at(RightBrace) {
            self.report.warning(self.since(specifiers.span).end(), "expected `;` after the last member").after();
        } else {
            self.semicolon()?;
        }
        Ok(Members::Fields(specifiers, fields))
    }

    /// Reads specifiers in a position where a leading name can only be meant as a type.
    pub(super) fn specifiers_with_type(&mut self) -> Parsed<Specifiers> {
        let is_unknown = self.at(Identifier) && !self.starts_specifiers(0) && !self.starts_unknown_type(0);
        let mut specifiers = self.specifiers()?;
        if is_unknown {
            specifiers.ty = TypeSpecifier::Named(self.name()?);
        }
        Ok(specifiers)
    }

    fn enumeration(&mut self) -> Parsed<syntax::Enum> {
        let start = self.here();
        let mut attributes = Vec::new();
        let tag = self.tag(&mut attributes)?;
        let span = self.since(start);
        let has_underlying = self.at(Colon) && self.starts_specifiers(1) && self.eat(Colon);
        let underlying = has_underlying.then(|| self.nested(Self::specifiers)).transpose()?;
        let mut enumerators = None;
        if self.at(LeftBrace) || tag.is_none() {
            self.expect(LeftBrace)?;
            let list = enumerators.insert(Vec::new());
            while list.is_empty() || self.eat(Comma) && !self.at(RightBrace) {
                let name = self.name()?;
                self.skip_attributes()?;
                list.push((name, self.eat(Equal).then(|| self.nested(Self::conditional)).transpose()?));
                self.names.declare(name.text, NameKind::Other);
            }
            if !self.eat(RightBrace) {
                return self.expected("`,` or `}`");
            }
            self.attributes(&mut attributes)?;
        }
        Ok(syntax::Enum { tag, underlying, enumerators, attributes, span })
    }
}

fn is_type_word(kind: TokenKind) -> bool {
    matches!(kind, Void | Bool | Char | Short | Int | Long | Float | Double | Signed | Unsigned)
}

fn storage_of(kind: TokenKind) -> Option<Storage> {
    Some(match kind {
        Typedef => Storage::Typedef,
        Extern => Storage::Extern,
        Static => Storage::Static,
        Auto => Storage::Auto,
        Register => Storage::Register,
        _ => return None,
    })
}

pub(super) fn qualifier_of(kind: TokenKind) -> Option<Qualifiers> {
    Some(match kind {
        Const => Qualifiers::CONST,
        Volatile => Qualifiers::VOLATILE,
        Restrict => Qualifiers::RESTRICT,
        _ => return None,
    })
}

pub(super) fn refused_specifier(kind: TokenKind) -> Option<&'static str> {
    Some(match kind {
        Atomic => "`_Atomic`",
        Complex => "`_Complex`",
        Int128 => "`__int128`",
        ThreadLocal => "`_Thread_local`",
        _ => return None,
    })
}

/// The type that words such as `long unsigned int` make, in any order (C17 6.7.2).
fn basic_type(words: &[TokenKind]) -> Option<Type> {
    let count = |kind| words.iter().filter(|&&word| word == kind).count();
    match words {
        [Int] => return Some(Type::INT),
        [Void] => return Some(Type::VOID),
        [Bool] => return Some(Type::BOOL),
        [Char] => return Some(Type::CHAR),
        [Float] => return Some(Type::FLOAT),
        [Double] => return Some(Type::DOUBLE),
        [Long, Double] | [Double, Long] => return Some(Type::LONG_DOUBLE),
        _ if count(Void) + count(Bool) + count(Float) + count(Double) > 0 => return None,
        _ if count(Signed) + count(Unsigned) > 1 => return None,
        _ => {}
    }
    let kinds = match (count(Char), count(Short), count(Long), count(Int)) {
        (1, 0, 0, 0) => [IntKind::SignedChar, IntKind::UnsignedChar],
        (0, 1, 0, 0..=1) => [IntKind::Short, IntKind::UnsignedShort],
        (0, 0, 0, 0..=1) => [IntKind::Int, IntKind::UnsignedInt],
        (0, 0, 1, 0..=1) => [IntKind::Long, IntKind::UnsignedLong],
        (0, 0, 2, 0..=1) => [IntKind::LongLong, IntKind::UnsignedLongLong],
        _ => return None,
    };
    Some(Type::int(kinds[count(Unsigned)]))
}
