//! Expressions.

use super::{Parsed, Parser};
use crate::operator::{BinaryOp, CompareOp};
use crate::report::Span;
use crate::syntax::{Designator, Expr, ExprId, ExprKind, Infix, Operand, Prefix, TypeName};
use crate::token::TokenKind::{self, *};

impl Parser<'_, '_> {
    /// Adds an expression that runs from `start` to the last token read.
    pub(super) fn add_expr(&mut self, kind: ExprKind, start: Span) -> ExprId {
        let span = self.since(start);
        self.tree.exprs.push(Expr { kind, span })
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let start = self.here();
        let mut left = self.assignment()?;
        while self.eat(Comma) {
            let right = self.assignment()?;
            left = self.add_expr(ExprKind::Infix(Infix::Comma, left, right), start);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let start = self.here();
        let target = self.conditional()?;
        let op = match self.kind() {
            Equal => None,
            PlusEqual => Some(BinaryOp::Add),
            MinusEqual => Some(BinaryOp::Subtract),
            StarEqual => Some(BinaryOp::Multiply),
            SlashEqual => Some(BinaryOp::Divide),
            PercentEqual => Some(BinaryOp::Remainder),
            AmpEqual => Some(BinaryOp::BitAnd),
            PipeEqual => Some(BinaryOp::BitOr),
            CaretEqual => Some(BinaryOp::BitXor),
            ShiftLeftEqual => Some(BinaryOp::ShiftLeft),
            ShiftRightEqual => Some(BinaryOp::ShiftRight),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.chained(Self::assignment)?;
        Ok(self.add_expr(ExprKind::Assign(op, target, value), start))
    }

    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let start = self.here();
        let condition = self.binary(0)?;
        if !self.eat(Question) {
            return Ok(condition);
        }
        let then = if self.at(Colon) { None } else { Some(self.nested(Self::expression)?) };
        self.expect(Colon)?;
        let otherwise = self.chained(Self::conditional)?;
        Ok(self.add_expr(ExprKind::Conditional(condition, then, otherwise), start))
    }

    /// Reads `first` or `first ... last`.
    pub(super) fn range(&mut self) -> Parsed<(ExprId, Option<ExprId>)> {
        Ok((self.conditional()?, self.eat(Ellipsis).then(|| self.conditional()).transpose()?))
    }

    /// Reads operands joined by operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<ExprId> {
        let start = self.here();
        let mut left = self.unary()?;
        while let Some((op, precedence)) = infix(self.kind()).filter(|&(_, precedence)| precedence > floor) {
            self.advance();
            let right = self.binary(precedence)?;
            left = self.add_expr(ExprKind::Infix(op, left, right), start);
        }
        Ok(left)
    }

    /// Reads a unary expression or a cast.
    fn unary(&mut self) -> Parsed<ExprId> {
        let (start, token) = (self.here(), self.kind());
        let kind = match token {
            Plus => self.prefix(Prefix::Plus)?,
            Minus => self.prefix(Prefix::Minus)?,
            Tilde => self.prefix(Prefix::Complement)?,
            Bang => self.prefix(Prefix::Not)?,
            Amp => self.prefix(Prefix::AddressOf)?,
            Star => self.prefix(Prefix::Deref)?,
            PlusPlus | MinusMinus => {
                ExprKind::Step { op: step(token), target: self.operand_of_prefix()?, is_postfix: false }
            }
            AmpAmp if self.token(1).kind == Identifier => {
                self.advance();
                ExprKind::LabelAddress(self.name()?)
            }
            Extension => return self.operand_of_prefix(),
            Sizeof => ExprKind::Sizeof(self.measured()?),
            _ if token == Alignof || self.is_soft_keyword(0, "alignof") => ExprKind::Alignof(self.measured()?),
            LeftParen if self.starts_cast() => {
                let ty = self.parenthesized(Self::type_name)?;
                if self.at(LeftBrace) {
                    return self.compound_literal(ty, start);
                }
                ExprKind::Cast(Box::new(ty), self.nested(Self::unary)?)
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary, start);
            }
        };
        Ok(self.add_expr(kind, start))
    }

    fn prefix(&mut self, op: Prefix) -> Parsed<ExprKind> {
        Ok(ExprKind::Prefix(op, self.operand_of_prefix()?))
    }

    fn operand_of_prefix(&mut self) -> Parsed<ExprId> {
        self.advance();
        self.nested(Self::unary)
    }

    /// Whether the `(` here is followed by a type, or by an unknown name as in `(uint8_t)x` or `(FILE *)p`.
    fn starts_cast(&self) -> bool {
        let is_unknown = || self.token(1).kind == Identifier && self.names.get(self.token(1).text).is_none();
        self.starts_specifiers(1)
            || match (self.token(2).kind, self.token(3).kind) {
                (RightParen, Identifier | Number) => {
                    is_unknown() && self.token(3).place.line == self.token(2).place.line
                }
                (Star, RightParen) => is_unknown(),
                _ => false,
            }
    }

    /// Reads `sizeof` or `_Alignof`, and gives its operand.
    fn measured(&mut self) -> Parsed<Operand> {
        self.advance();
        let start = self.here();
        if !(self.at(LeftParen) && self.starts_cast()) {
            return self.nested(Self::unary).map(Operand::Expr);
        }
        let ty = self.parenthesized(Self::type_name)?;
        if self.at(LeftBrace) {
            self.compound_literal(ty, start).map(Operand::Expr)
        } else {
            Ok(Operand::Type(ty.into()))
        }
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<Operand> {
        Ok(if self.starts_specifiers(0) {
            Operand::Type(self.type_name()?.into())
        } else {
            Operand::Expr(self.expression()?)
        })
    }

    fn compound_literal(&mut self, ty: TypeName, start: Span) -> Parsed<ExprId> {
        let initializer = self.initializer()?;
        let literal = self.add_expr(ExprKind::CompoundLiteral(Box::new((ty, initializer))), start);
        self.postfix(literal, start)
    }

    fn postfix(&mut self, mut operand: ExprId, start: Span) -> Parsed<ExprId> {
        loop {
            let kind = match self.kind() {
                LeftParen => ExprKind::Call(operand, self.arguments()?),
                LeftBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(RightBracket)?;
                    ExprKind::Index(operand, index)
                }
                token @ (Dot | Arrow) => {
                    self.advance();
                    ExprKind::Member { record: operand, name: self.name()?, is_arrow: token == Arrow }
                }
                token @ (PlusPlus | MinusMinus) => {
                    self.advance();
                    ExprKind::Step { op: step(token), target: operand, is_postfix: true }
                }
                _ => return Ok(operand),
            };
            operand = self.add_expr(kind, start);
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<ExprId>> {
        self.parenthesized(
            |parser| if parser.at(RightParen) { Ok(Vec::new()) } else { parser.comma_list(Self::assignment) },
        )
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let (start, token) = (self.here(), self.token(0));
        let kind = match token.kind {
            Identifier => self.identifier()?,
            Number | Character => {
                self.advance();
                if token.kind == Number { ExprKind::Number(token.text) } else { ExprKind::Character(token.text) }
            }
            String => self.strings().map(|_| ExprKind::String)?,
            LeftParen if self.token(1).kind == LeftBrace => {
                ExprKind::Statements(self.parenthesized(|parser| parser.scoped(Self::block))?)
            }
            LeftParen => return self.parenthesized(Self::expression),
            Generic => {
                self.advance();
                self.parenthesized(Self::generic)?
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.add_expr(kind, start))
    }

    /// Reads a name, or one of the builtins that take a type.
    fn identifier(&mut self) -> Parsed<ExprKind> {
        let name = self.name()?.text;
        match name.as_str() {
            "__builtin_va_arg" => self.parenthesized(|parser| {
                let list = parser.assignment()?;
                parser.expect(Comma)?;
                Ok(ExprKind::VaArg(list, parser.type_name()?.into()))
            }),
            "__builtin_offsetof" => self.parenthesized(|parser| {
                let ty = parser.type_name()?;
                parser.expect(Comma)?;
                let first = Designator::Member(parser.name()?);
                Ok(ExprKind::Offsetof(ty.into(), parser.designators(vec![first])?))
            }),
            "__builtin_types_compatible_p" => self.parenthesized(|parser| {
                let first = parser.type_name()?;
                parser.expect(Comma)?;
                Ok(ExprKind::TypesCompatible(Box::new([first, parser.type_name()?])))
            }),
            _ => Ok(ExprKind::Name(name)),
        }
    }

    fn generic(&mut self) -> Parsed<ExprKind> {
        let control = self.assignment()?;
        self.expect(Comma)?;
        let associations = self.comma_list(|parser| {
            let ty = if parser.eat(Default) { None } else { Some(parser.type_name()?) };
            parser.expect(Colon)?;
            Ok((ty, parser.assignment()?))
        })?;
        Ok(ExprKind::Generic(control, self.short_list(associations)?))
    }
}

fn step(token: TokenKind) -> BinaryOp {
    if token == PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract }
}

/// A binary operator, and how tightly it binds.
fn infix(token: TokenKind) -> Option<(Infix, u8)> {
    use Infix::{Arithmetic, Compare};
    Some(match token {
        PipePipe => (Infix::Or, 1),
        AmpAmp => (Infix::And, 2),
        Pipe => (Arithmetic(BinaryOp::BitOr), 3),
        Caret => (Arithmetic(BinaryOp::BitXor), 4),
        Amp => (Arithmetic(BinaryOp::BitAnd), 5),
        EqualEqual => (Compare(CompareOp::Equal), 6),
        BangEqual => (Compare(CompareOp::NotEqual), 6),
        Less => (Compare(CompareOp::Less), 7),
        LessEqual => (Compare(CompareOp::LessEqual), 7),
        Greater => (Compare(CompareOp::Greater), 7),
        GreaterEqual => (Compare(CompareOp::GreaterEqual), 7),
        ShiftLeft => (Arithmetic(BinaryOp::ShiftLeft), 8),
        ShiftRight => (Arithmetic(BinaryOp::ShiftRight), 8),
        Plus => (Arithmetic(BinaryOp::Add), 9),
        Minus => (Arithmetic(BinaryOp::Subtract), 9),
        Star => (Arithmetic(BinaryOp::Multiply), 10),
        Slash => (Arithmetic(BinaryOp::Divide), 10),
        Percent => (Arithmetic(BinaryOp::Remainder), 10),
        _ => return None,
    })
}
