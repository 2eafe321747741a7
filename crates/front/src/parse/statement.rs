//! Statements.

use super::{Failed, Parsed, Parser};
use crate::report::Span;
use crate::syntax::{Block, ExprId, Stmt, StmtId, StmtKind};
use crate::token::TokenKind::{self, *};

impl Parser<'_, '_> {
    fn add_stmt(&mut self, kind: StmtKind, start: Span) -> StmtId {
        let span = self.since(start);
        self.tree.stmts.push(Stmt { kind, span })
    }

    /// Reads `{ ... }` in the current scope.
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let start = self.here();
        let mut statements = Vec::new();
        self.braced_items(|parser| {
            statements.push(if parser.at_label() {
                parser.label()?
            } else {
                parser.declaration_or(Self::statement)?
            });
            Ok(())
        })?;
        Ok(Block { statements, span: self.since(start) })
    }

    fn declaration_or(&mut self, statement: fn(&mut Self) -> Parsed<StmtId>) -> Parsed<StmtId> {
        let start = self.here();
        while self.eat(Extension) {}
        if !self.starts_declaration() || self.attributes_precede_statement() {
            return statement(self);
        }
        let declaration = self.declaration()?;
        Ok(self.add_stmt(StmtKind::Declaration(Box::new(declaration)), start))
    }

    /// Whether attributes stand here that belong to a statement, as in `[[fallthrough]];`.
    fn attributes_precede_statement(&mut self) -> bool {
        let start = self.position;
        while self.at_attribute() {
            self.eat(Attribute);
            let mut open = 0;
            while !self.at(End) {
                open += i32::from(matches!(self.kind(), LeftParen | LeftBracket));
                open -= i32::from(matches!(self.kind(), RightParen | RightBracket));
                self.advance();
                if open <= 0 {
                    break;
                }
            }
        }
        let result = self.position > start && !self.starts_declaration();
        self.position = start;
        result
    }

    fn at_label(&self) -> bool {
        matches!(self.kind(), Case | Default) || self.at(Identifier) && self.token(1).kind == Colon
    }

    fn label(&mut self) -> Parsed<StmtId> {
        let start = self.here();
        let kind = if self.eat(Case) {
            let (low, high) = self.range()?;
            StmtKind::Case(low, high)
        } else if self.eat(Default) {
            StmtKind::Default
        } else {
            StmtKind::Label(self.name()?)
        };
        self.expect(Colon)?;
        Ok(self.add_stmt(kind, start))
    }

    /// Reads the body of an `if`, a loop or a `switch`.
    fn body(&mut self) -> Parsed<StmtId> {
        // A block counts towards the nesting limit by itself.
        if self.at(LeftBrace) { self.statement() } else { self.nested(Self::statement) }
    }

    fn statement(&mut self) -> Parsed<StmtId> {
        self.skip_attributes()?;
        while self.eat_pragma() {}
        let start = self.here();
        let kind = match self.kind() {
            _ if self.at_label() => self.labelled()?,
            LeftBrace => StmtKind::Block(self.scoped(Self::block)?),
            If | While | Do | For | Switch => self.scoped(Self::control_statement)?,
            Else => return self.fail(start, "this `else` has no `if`"),
            Goto | Break | Continue | Return | Asm => {
                let kind = self.simple_statement()?;
                self.semicolon()?;
                kind
            }
            _ if self.starts_specifiers(0) => {
                self.report.error(start, "a declaration cannot stand here").help("put braces around it");
                return Err(Failed);
            }
            _ => return self.expression_statement(),
        };
        Ok(self.add_stmt(kind, start))
    }

    fn labelled(&mut self) -> Parsed<StmtKind> {
        let start = self.here();
        let mut statements = Vec::new();
        while self.at_label() {
            statements.push(self.label()?);
        }
        statements.push(self.body()?);
        Ok(StmtKind::Block(Block { statements, span: self.since(start) }))
    }

    fn expression_statement(&mut self) -> Parsed<StmtId> {
        let start = self.here();
        let expression = self.expression_unless(Semicolon)?;
        self.semicolon()?;
        Ok(self.add_stmt(expression.map_or(StmtKind::Empty, StmtKind::Expr), start))
    }

    fn expression_unless(&mut self, end: TokenKind) -> Parsed<Option<ExprId>> {
        if self.at(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn control_statement(&mut self) -> Parsed<StmtKind> {
        let keyword = self.kind();
        self.advance();
        Ok(match keyword {
            If => {
                let (condition, then) = (self.parenthesized(Self::expression)?, self.body()?);
                let otherwise = match self.eat(Else) {
                    true if self.at(If) => Some(self.chained(Self::statement)?),
                    true => Some(self.body()?),
                    false => None,
                };
                StmtKind::If(condition, then, otherwise)
            }
            While => StmtKind::While(self.parenthesized(Self::expression)?, self.body()?),
            Switch => StmtKind::Switch(self.parenthesized(Self::expression)?, self.body()?),
            Do => {
                let body = self.body()?;
                self.expect(While)?;
                let condition = self.parenthesized(Self::expression)?;
                self.semicolon()?;
                StmtKind::DoWhile(body, condition)
            }
            _ => {
                let (first, condition, step) = self.parenthesized(|parser| {
                    let first = parser.declaration_or(Self::expression_statement)?;
                    let condition = parser.expression_unless(Semicolon)?;
                    parser.expect(Semicolon)?;
                    Ok((first, condition, parser.expression_unless(RightParen)?))
                })?;
                StmtKind::For { first, condition, step, body: self.body()? }
            }
        })
    }

    /// Reads a jump or an `asm` statement, up to its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let (start, keyword) = (self.here(), self.kind());
        self.advance();
        Ok(match keyword {
            Goto if self.eat(Star) => StmtKind::ComputedGoto(self.expression()?),
            Goto => StmtKind::Goto(self.name()?),
            Break => StmtKind::Break,
            Continue => StmtKind::Continue,
            Return if self.at(RightBrace) => StmtKind::Return(None),
            Return => StmtKind::Return(self.expression_unless(Semicolon)?),
            _ => self.barrier(start)?,
        })
    }

    /// Reads the only inline assembly that we take: no instructions and no operands.
    fn barrier(&mut self, start: Span) -> Parsed<StmtKind> {
        while self.eat(Volatile) || self.eat(Inline) {}
        let mut is_empty = self.eat(LeftParen) && self.at(String);
        while is_empty && self.at(String) {
            is_empty = self.token(0).text.trim_matches(['"', ' ']).is_empty();
            self.advance();
        }
        let (mut colons, mut clobbers_memory) = (0, false);
        while is_empty && !self.eat(RightParen) {
            colons += u32::from(self.at(Colon));
            clobbers_memory |= self.token(0).text == "\"memory\"";
            is_empty = self.at(Colon) || colons == 3 && matches!(self.kind(), String | Comma);
            self.advance();
        }
        if !is_empty {
            let help = r#"only the empty barrier, `asm volatile("" ::: "memory")`, is"#;
            self.report.error(start, "inline assembly is not supported").help(help);
            return Err(Failed);
        }
        // Without colons it is a basic `asm`, which gcc takes to clobber memory.
        Ok(StmtKind::Barrier { clobbers_memory: clobbers_memory || colons == 0 })
    }
}
