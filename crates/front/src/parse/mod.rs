//! The parser: tokens in, syntax tree out.
//!
//! It descends recursively, with one function per rule of the grammar. All it knows of meaning is which names are
//! typedefs, because `a * b;` cannot be read without that. After an error it skips to the next statement.

mod attribute;
mod declaration;
mod expression;
mod specifier;
mod statement;

use crate::limits::{self, with_stack};
use crate::report::{Reporter, Span};
use crate::scopes::Scopes;
use crate::syntax::{Name, Tree};
use crate::token::{Token, TokenKind};

/// `tokens` must end with a token of kind `End`. There is no tree if a limit stopped the parser.
pub fn parse<'a>(tokens: &'a [Token], report: &mut Reporter<'a>) -> Option<Tree> {
    let mut parser = Parser {
        tokens,
        position: 0,
        report,
        tree: Tree::default(),
        names: Scopes::new(),
        depth: 0,
        packing: None,
        gave_up: false,
    };
    parser.names.declare("__builtin_va_list".into(), NameKind::Typedef);
    while !parser.at(TokenKind::End) && !parser.must_stop() {
        if let Some(Some(item)) = parser.recovering(Parser::external_declaration) {
            parser.tree.items.push(item);
        }
    }
    (!parser.must_stop()).then_some(parser.tree)
}

struct Parser<'a, 'r> {
    tokens: &'a [Token],
    position: u32,
    report: &'r mut Reporter<'a>,
    tree: Tree,
    names: Scopes<NameKind>,
    /// How deep the recursion is, in links of a chain.
    depth: u32,
    /// The `#pragma pack` in force.
    packing: Option<u64>,
    gave_up: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Typedef,
    Other,
}

/// A syntax error that has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

impl<'a> Parser<'a, '_> {
    fn token(&self, ahead: u32) -> &'a Token {
        &self.tokens[((self.position + ahead) as usize).min(self.tokens.len() - 1)]
    }

    fn kind(&self) -> TokenKind {
        self.tokens[self.position as usize].kind
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    /// Whether the token is a word of C23 that the program has not declared for itself.
    fn is_soft_keyword(&self, ahead: u32, word: &str) -> bool {
        let token = self.token(ahead);
        token.kind == TokenKind::Identifier && token.text.as_str() == word && self.names.get(token.text).is_none()
    }

    fn here(&self) -> Span {
        Span::at(self.position)
    }

    /// The tokens read since `start`.
    fn since(&self, start: Span) -> Span {
        Span { first: start.first, last: self.position.saturating_sub(1).max(start.first) }
    }

    fn advance(&mut self) {
        self.position += u32::from(!self.at(TokenKind::End));
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        // Rust 1.95 miscompiles the shorter `+= found.into()` in release builds.
        if found {
            self.position += 1;
        }
        found
    }

    /// Reads any `#pragma pack`.
    fn eat_pragma(&mut self) -> bool {
        if self.at(TokenKind::PragmaPack) {
            self.packing = self.token(0).text.parse().ok().filter(|&bytes| bytes != 0);
        }
        self.eat(TokenKind::PragmaPack)
    }

    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.expected(&format!("`{}`", kind.spelling().unwrap_or_default())) }
    }

    fn name(&mut self) -> Parsed<Name> {
        let name = Name { text: self.token(0).text, span: self.here() };
        if self.eat(TokenKind::Identifier) { Ok(name) } else { self.expected("a name") }
    }

    /// Reads adjacent string literals.
    fn strings(&mut self) -> Parsed<Span> {
        let start = self.here();
        if !self.at(TokenKind::String) {
            return self.expected("a string");
        }
        while self.eat(TokenKind::String) {}
        Ok(self.since(start))
    }

    /// Reads a `;`. One that is missing at the end of a line is reported there, and parsing goes on as if it were not.
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if !self.starts_line() && !self.at(TokenKind::RightBrace) {
            return self.expected("`;`");
        }
        self.missing_semicolon();
        Ok(())
    }

    fn missing_semicolon(&mut self) {
        let previous = self.position.saturating_sub(1);
        let message = format!("expected `;` after `{}`", self.tokens[previous as usize].text);
        self.report.error(Span::at(previous), message).after();
    }

    fn starts_line(&self) -> bool {
        let (previous, next) = (self.tokens[self.position.saturating_sub(1) as usize].place, self.token(0).place);
        (previous.file, previous.line) != (next.file, next.line) || self.at(TokenKind::End)
    }

    /// Reads `(`, what `inside` reads, and `)`.
    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(TokenKind::LeftParen)?;
        let result = self.nested(inside)?;
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    /// Reads one or more of `item`, with commas between them.
    fn comma_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(TokenKind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Refuses a list, just read, whose items would take too long to compare with one another.
    fn short_list<T>(&mut self, items: Vec<T>) -> Parsed<Vec<T>> {
        if items.len() > limits::LIST {
            return self.fail(self.here(), format!("this list is too long: the limit is {} items", limits::LIST));
        }
        Ok(items)
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.token(0);
        let found = match token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::PragmaPack => "`#pragma pack`".into(),
            TokenKind::String => "a string".into(),
            kind if kind.is_word() && kind != TokenKind::Identifier => format!("the keyword `{}`", token.text),
            _ => format!("`{}`", token.text),
        };
        let message = format!("expected {what}, found {found}");
        // A missing mark belongs at the end of the line that lacks it, not at the start of the next.
        if self.position > 0 && (token.kind == TokenKind::End || what.starts_with('`') && self.starts_line()) {
            self.report.error(Span::at(self.position - 1), message).after();
            return Err(Failed);
        }
        let previous = self.tokens[self.position.saturating_sub(1) as usize].kind;
        let help = match (what, previous, token.kind) {
            ("a declaration", TokenKind::Semicolon, TokenKind::LeftBrace) => {
                Some("a function's body has no `;` before it")
            }
            ("a name", _, TokenKind::LeftBracket) => Some("the brackets go after the name, as in `int a[3]`"),
            ("a name" | "`)`", _, TokenKind::Amp) => Some("C has no references; use a pointer"),
            ("an expression", TokenKind::Equal, TokenKind::LeftBrace) => {
                Some("a list in braces can only initialize a new variable")
            }
            _ => None,
        };
        self.report.error(self.here(), message).maybe_help(help.map(String::from));
        Err(Failed)
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report.error(span, message);
        Err(Failed)
    }

    fn must_stop(&self) -> bool {
        self.gave_up || self.report.is_full()
    }

    /// Runs a rule that stands within brackets or under an operator.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper(limits::CHAIN / limits::NESTING, rule)
    }

    /// Runs a rule that continues a chain, such as `else if` or `a ? b : c ? d : e`.
    fn chained<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper(1, rule)
    }

    fn deeper<T>(&mut self, cost: u32, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth + cost > limits::CHAIN {
            self.gave_up = true;
            let (nesting, chain) = (limits::NESTING, limits::CHAIN);
            let message = format!("this code nests too deeply: the limit is {nesting} levels, or {chain} in a chain");
            return self.fail(self.here(), message);
        }
        self.depth += cost;
        let result = with_stack(|| rule(self));
        self.depth -= cost;
        result
    }

    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.names.open();
        let result = rule(self);
        self.names.close();
        result
    }

    /// Reads the items between `{` and `}`, and goes on after any that is wrong.
    fn braced_items(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let opening = self.here();
        self.expect(TokenKind::LeftBrace)?;
        while !self.eat(TokenKind::RightBrace) {
            if self.must_stop() {
                return Err(Failed);
            }
            if self.at(TokenKind::End) {
                self.gave_up = true;
                return self.fail(opening, "this `{` is never closed");
            }
            if !self.eat_pragma() {
                self.recovering(|parser| parser.nested(&mut item));
            }
        }
        Ok(())
    }

    /// Runs the rule for a statement or declaration. If it fails, skips what is left of that.
    fn recovering<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        let result = rule(self).ok();
        if result.is_none() && !self.must_stop() {
            self.skip_statement(start);
        }
        result
    }

    /// Reads again from `start`, to the first `;` or `}` past the error that is outside all braces.
    fn skip_statement(&mut self, start: u32) {
        use TokenKind::*;
        let error = std::mem::replace(&mut self.position, start);
        let (mut braces, mut parentheses, mut in_for) = (0u32, 0u32, false);
        loop {
            let token = self.token(0);
            match token.kind {
                End => return,
                RightBrace if braces == 0 && self.position > start => return,
                LeftBrace => braces += 1,
                RightBrace => braces = braces.saturating_sub(1),
                For => in_for = true,
                LeftParen => parentheses += 1,
                RightParen => parentheses = parentheses.saturating_sub(1),
                Identifier => drop(self.tree.skipped_names.insert(token.text)),
                _ => {}
            }
            self.advance();
            let ends = match token.kind {
                Semicolon => !(in_for && parentheses > 0),
                RightBrace => !matches!(self.kind(), Semicolon | Comma | RightParen) && self.starts_line(),
                _ => false,
            };
            if ends && braces == 0 && self.position > error && !self.at(Else) {
                return;
            }
        }
    }
}
