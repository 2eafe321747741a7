//! Declarations, declarators, initializers and function definitions.

use super::specifier::{qualifier_of, refused_specifier};
use super::{NameKind, Parsed, Parser};
use crate::syntax::{
    self, ArrayLength, Declaration, Declarator, Derivation, Designator, Function, Initializer, Item, Specifiers,
    Storage, TypeName, TypeSpecifier,
};
use crate::token::TokenKind::*;
use crate::types::Qualifiers;

/// Whether a declarator names something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    /// A parameter's.
    Either,
}

impl Parser<'_, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<Option<Item>> {
        if self.eat(Semicolon) || self.eat(Extension) || self.eat_pragma() {
            return Ok(None);
        }
        match self.kind() {
            Asm => self.fail(self.here(), "inline assembly is not supported"),
            RightBrace => self.fail(self.here(), "this `}` closes nothing"),
            If | For | While | Do | Switch | Return => {
                self.fail(self.here(), format!("`{}` can only stand inside a function", self.token(0).text))
            }
            Identifier | Star | LeftParen => self.item().map(Some),
            _ if self.starts_declaration() => self.item().map(Some),
            _ => self.expected("a declaration"),
        }
    }

    pub(super) fn starts_declaration(&self) -> bool {
        self.starts_specifiers(0) || self.at_static_assert() || self.at_attribute() || self.starts_unknown_type(0)
    }

    /// Reads a declaration inside a function.
    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        match self.nested(Self::item)? {
            Item::Declaration(declaration) => Ok(declaration),
            Item::Function(function) => {
                let help = "move it out of the function around it, or add the `}` that ends that one";
                self.report.error(function.declarator.span, "nested functions are not supported").help(help);
                self.tree.skipped_names.extend(function.declarator.name.map(|name| name.text));
                Ok(Declaration::Names(function.specifiers, Vec::new()))
            }
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.at_static_assert() {
            return Ok(Item::Declaration(Declaration::StaticAssert(self.static_assert()?)));
        }
        let specifiers = self.specifiers()?;
        let kind = if specifiers.storage == Some(Storage::Typedef) { NameKind::Typedef } else { NameKind::Other };
        let mut declarators = Vec::new();
        let mut more = !self.at(Semicolon) && !self.follows_definition(&specifiers.ty);
        while more {
            let declarator = self.declarator(Naming::Named)?;
            if let Some(name) = declarator.name {
                self.names.declare(name.text, kind);
            }
            if declarators.is_empty() && self.starts_body(&declarator) {
                return self.scoped(|parser| parser.function(specifiers, declarator));
            }
            declarators.push((declarator, self.eat(Equal).then(|| self.initializer()).transpose()?));
            more = self.eat(Comma);
        }
        self.semicolon()?;
        Ok(Item::Declaration(Declaration::Names(specifiers, declarators)))
    }

    fn starts_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.last() {
            Some(Derivation::Function { .. }) => self.at(LeftBrace),
            Some(Derivation::OldStyleFunction(names)) => {
                self.at(LeftBrace) || !names.is_empty() && self.starts_specifiers(0)
            }
            _ => false,
        }
    }

    fn function(&mut self, specifiers: Specifiers, declarator: Declarator) -> Parsed<Item> {
        let parameters: Vec<_> = match declarator.derivations.last() {
            Some(Derivation::Function { parameters, .. }) => {
                parameters.iter().filter_map(|parameter| parameter.declarator.name).collect()
            }
            Some(Derivation::OldStyleFunction(names)) => names.clone(),
            _ => Vec::new(),
        };
        for name in parameters {
            self.names.declare(name.text, NameKind::Other);
        }
        let mut old_style_parameters = Vec::new();
        while self.starts_specifiers(0) {
            old_style_parameters.push(self.declaration()?);
        }
        let body = self.block()?;
        Ok(Item::Function(Box::new(Function { specifiers, declarator, old_style_parameters, body })))
    }

    pub(super) fn at_static_assert(&self) -> bool {
        self.at(StaticAssert) || self.is_soft_keyword(0, "static_assert")
    }

    pub(super) fn static_assert(&mut self) -> Parsed<syntax::StaticAssert> {
        self.advance();
        let assertion = self.parenthesized(|parser| {
            let condition = parser.conditional()?;
            let message = parser.eat(Comma).then(|| parser.strings()).transpose()?;
            Ok(syntax::StaticAssert { condition, message })
        })?;
        self.semicolon()?;
        Ok(assertion)
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        if !self.starts_specifiers(0) && !self.at(Identifier) {
            return self.expected("a type");
        }
        let specifiers = self.specifiers_with_type()?;
        if specifiers.storage.is_some() || specifiers.is_inline {
            return self.fail(specifiers.span, "a type name cannot have a storage class or `inline`");
        }
        Ok(TypeName { specifiers, declarator: self.declarator(Naming::Abstract)? })
    }

    pub(super) fn declarator(&mut self, naming: Naming) -> Parsed<Declarator> {
        let span = self.here();
        let mut result =
            Declarator { name: None, derivations: Vec::new(), attributes: Vec::new(), asm_label: None, span };
        self.derivations(naming, &mut result)?;
        result.derivations.reverse();
        result.span = result.name.map_or(self.since(span), |name| name.span);
        if naming == Naming::Named && self.eat(Asm) {
            result.asm_label = Some(self.parenthesized(Self::strings)?);
        }
        self.attributes(&mut result.attributes)?;
        Ok(result)
    }

    /// Adds derivations in the order in which one reads them aloud: from the name outwards, suffixes first.
    fn derivations(&mut self, naming: Naming, result: &mut Declarator) -> Parsed<()> {
        self.attributes(&mut result.attributes)?;
        if self.eat(Star) {
            let qualifiers = self.qualifiers(&mut result.attributes)?;
            self.nested(|parser| parser.derivations(naming, result))?;
            result.derivations.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }
        if self.at(LeftParen) && (naming == Naming::Named || !self.starts_parameters()) {
            self.parenthesized(|parser| parser.derivations(naming, result))?;
        } else if naming == Naming::Named || naming == Naming::Either && self.at(Identifier) {
            result.name = Some(self.name()?);
        }
        loop {
            if self.at_attribute() {
                self.attributes(&mut result.attributes)?;
            } else if self.eat(LeftBracket) {
                result.derivations.push(self.nested(Self::array_suffix)?);
            } else if self.at(LeftParen) {
                result.derivations.push(self.parenthesized(|parser| parser.scoped(Self::parameters))?);
            } else {
                return Ok(());
            }
        }
    }

    /// Whether the `(` in a declarator that may lack a name opens a parameter list.
    fn starts_parameters(&mut self) -> bool {
        let start = self.position;
        self.advance();
        while self.eat(Attribute) && self.skip_parenthesized().is_ok() {}
        let result = self.at(RightParen) || self.starts_specifiers(0);
        self.position = start;
        result
    }

    fn qualifiers(&mut self, attributes: &mut Vec<syntax::Attribute>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            if let Some(feature) = refused_specifier(self.kind()) {
                return self.fail(self.here(), format!("{feature} is not supported"));
            }
            let Some(qualifier) = qualifier_of(self.kind()) else { return Ok(qualifiers) };
            qualifiers = qualifiers | qualifier;
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        let start = self.position;
        let is_static = self.eat(Static);
        let qualifiers = self.qualifiers(&mut Vec::new())?;
        let is_static = is_static || self.eat(Static);
        let parameter_qualifiers = (self.position > start).then_some(qualifiers);
        let length = match (self.kind(), self.token(1).kind) {
            (RightBracket, _) if !is_static => ArrayLength::Missing,
            (Star, RightBracket) if !is_static && self.eat(Star) => ArrayLength::Star,
            _ => ArrayLength::Given(self.assignment()?),
        };
        self.expect(RightBracket)?;
        Ok(Derivation::Array { length, parameter_qualifiers })
    }

    fn parameters(&mut self) -> Parsed<Derivation> {
        if self.at(RightParen) {
            return Ok(Derivation::OldStyleFunction(Vec::new()));
        }
        if self.at(Identifier) && !self.starts_specifiers(0) && matches!(self.token(1).kind, Comma | RightParen) {
            let names = self.comma_list(Self::name)?;
            return self.short_list(names).map(Derivation::OldStyleFunction);
        }
        let mut parameters = Vec::new();
        loop {
            if !self.starts_specifiers(0) && !self.at_attribute() && !self.at(Identifier) {
                return self.expected("a parameter's type");
            }
            if self.at(Identifier) && !self.starts_specifiers(0) && matches!(self.token(1).kind, Comma | RightParen) {
                let message = format!(
                    "`{}` is not a type; each parameter needs its own, as in `int a, int b`",
                    self.token(0).text
                );
                return self.fail(self.here(), message);
            }
            let specifiers = self.specifiers_with_type()?;
            if matches!(specifiers.ty, TypeSpecifier::Inferred) {
                return self.fail(specifiers.span, "a parameter's type cannot be inferred");
            }
            let declarator = self.declarator(Naming::Either)?;
            if let Some(name) = declarator.name {
                self.names.declare(name.text, NameKind::Other);
            }
            parameters.push(TypeName { specifiers, declarator });
            let more = self.eat(Comma);
            if !more || self.eat(Ellipsis) {
                return Ok(Derivation::Function { parameters: self.short_list(parameters)?, is_variadic: more });
            }
        }
    }

    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        let start = self.here();
        if !self.eat(LeftBrace) {
            return self.assignment().map(Initializer::Expr);
        }
        let mut items = Vec::new();
        while !self.eat(RightBrace) {
            let designators = self.designation()?;
            items.push((designators, self.nested(Self::initializer)?));
            if !self.eat(Comma) && !self.at(RightBrace) {
                return self.expected("`,` or `}`");
            }
        }
        Ok(Initializer::List(items, self.since(start)))
    }

    /// Reads any `.a[1] =`, or the older GNU forms `a:` and `[1]`.
    fn designation(&mut self) -> Parsed<Vec<Designator>> {
        if self.at(Identifier) && self.token(1).kind == Colon {
            let name = self.name()?;
            self.advance();
            return Ok(vec![Designator::Member(name)]);
        }
        let designators = self.designators(Vec::new())?;
        match designators[..] {
            [] => {}
            [Designator::Index(..)] => drop(self.eat(Equal)),
            _ => self.expect(Equal)?,
        }
        Ok(designators)
    }

    pub(super) fn designators(&mut self, mut list: Vec<Designator>) -> Parsed<Vec<Designator>> {
        loop {
            if self.eat(Dot) {
                list.push(Designator::Member(self.name()?));
            } else if self.eat(LeftBracket) {
                let (first, last) = self.nested(Self::range)?;
                self.expect(RightBracket)?;
                list.push(Designator::Index(first, last));
            } else {
                return Ok(list);
            }
        }
    }
}
