//! Evaluates the expression of an `#if` (C17 6.10.1).

use super::definition::take;
use super::state::{Fallible, Preprocessor};
use crate::literal;
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place};

const MAX_NESTING: usize = 256;

impl Preprocessor<'_> {
    pub fn condition(&mut self, directive: Token, operands: &[Token]) -> Fallible<bool> {
        let tokens = self.read_alone(operands, directive.place, Self::next_in_condition);
        let end = operands.last().unwrap_or(&directive).place.end();
        let mut parser = Parser { tokens: &tokens, end, depth: 0 };
        let value = parser.expression(true)?;
        if !parser.tokens.is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(value.is_true())
    }

    /// The next expanded token, with `defined NAME` replaced by its value.
    fn next_in_condition(&mut self) -> Token {
        let token = self.next_expanded();
        if token.text != "defined" {
            return token;
        }
        let parenthesized = self.eat(TokenKind::LeftParen);
        let name = self.next_unexpanded();
        if !name.kind.is_word() {
            self.pending.push(name);
            return token;
        }
        if parenthesized && !self.eat(TokenKind::RightParen) {
            return token;
        }
        let value = if self.macros.get(name.text).is_some() { "1" } else { "0" };
        self.make_token(TokenKind::Number, value, token)
    }
}

/// Every integer in an `#if` acts as an `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: holds.into(), unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn widened(self, unsigned: bool) -> i128 {
        if unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

/// Each rule takes `live`, which is false in an operand that is not evaluated, where dividing by zero is no error.
struct Parser<'t> {
    tokens: &'t [Token],
    end: Place,
    depth: usize,
}

impl Parser<'_> {
    fn expression(&mut self, live: bool) -> Fallible<Value> {
        let mut value = self.conditional(live)?;
        while take(&mut self.tokens, TokenKind::Comma).is_some() {
            value = self.conditional(live)?;
        }
        Ok(value)
    }

    fn conditional(&mut self, live: bool) -> Fallible<Value> {
        let test = self.binary(0, live)?;
        if take(&mut self.tokens, TokenKind::Question).is_none() {
            return Ok(test);
        }
        let yes = self.nested(Self::expression, live && test.is_true())?;
        take(&mut self.tokens, TokenKind::Colon).ok_or_else(|| self.expected("`:`"))?;
        let no = self.nested(Self::conditional, live && !test.is_true())?;
        Ok(Value { bits: if test.is_true() { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned })
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn binary(&mut self, floor: u8, live: bool) -> Fallible<Value> {
        let mut left = self.unary(live)?;
        while let Some((operator, rest)) = self.tokens.split_first()
            && precedence(operator.kind) > floor
        {
            self.tokens = rest;
            let decided = operator.kind == if left.is_true() { TokenKind::PipePipe } else { TokenKind::AmpAmp };
            let right = self.binary(precedence(operator.kind), live && !decided)?;
            if live && !right.is_true() && matches!(operator.kind, TokenKind::Slash | TokenKind::Percent) {
                return Err(Diagnostic::error(operator.place, "division by zero in `#if`"));
            }
            left = apply(operator.kind, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Fallible<Value> {
        let missing = |parser: &Self| parser.expected("an integer expression");
        let before = self.tokens;
        let token = *self.tokens.split_off_first().ok_or_else(|| missing(self))?;
        let error = |message: String| Diagnostic::error(token.place, message);
        match token.kind {
            TokenKind::Plus => self.nested(Self::unary, live),
            TokenKind::Minus => self.nested(Self::unary, live).map(|x| Value { bits: x.bits.wrapping_neg(), ..x }),
            TokenKind::Tilde => self.nested(Self::unary, live).map(|x| Value { bits: !x.bits, ..x }),
            TokenKind::Bang => self.nested(Self::unary, live).map(|x| Value::truth(!x.is_true())),
            TokenKind::LeftParen => {
                let value = self.nested(Self::expression, live)?;
                take(&mut self.tokens, TokenKind::RightParen).ok_or_else(|| self.expected("`)`"))?;
                Ok(value)
            }
            TokenKind::Number => {
                let bits = literal::integer(&token.text).map_err(error)?.value;
                Ok(Value { bits, unsigned: token.text.contains(['u', 'U']) || bits > i64::MAX as u64 })
            }
            TokenKind::Character => {
                let bits = literal::character(&token.text).map_err(error)?.value as u64;
                Ok(Value { bits, unsigned: token.text.starts_with(['u', 'U']) })
            }
            _ if token.text == "defined" => Err(error("expected `defined NAME` or `defined(NAME)`".to_owned())),
            // A name that is not a macro counts as zero.
            kind if kind.is_word() => Ok(Value::truth(token.text == "true")),
            _ => {
                self.tokens = before;
                Err(missing(self))
            }
        }
    }

    fn nested(&mut self, rule: fn(&mut Self, bool) -> Fallible<Value>, live: bool) -> Fallible<Value> {
        if self.depth == MAX_NESTING {
            return Err(Diagnostic::error(self.place(), format!("`#if` nests past the limit of {MAX_NESTING} levels")));
        }
        self.depth += 1;
        let value = stacker::maybe_grow(64 << 10, 1 << 20, || rule(self, live));
        self.depth -= 1;
        value
    }

    fn place(&self) -> Place {
        self.tokens.first().map_or(self.end, |token| token.place)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.place(), format!("expected {what} in `#if`"))
    }
}

/// How tightly a binary operator binds. Zero for any other token.
fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Star | Slash | Percent => 10,
        Plus | Minus => 9,
        ShiftLeft | ShiftRight => 8,
        Less | Greater | LessEqual | GreaterEqual => 7,
        EqualEqual | BangEqual => 6,
        Amp => 5,
        Caret => 4,
        Pipe => 3,
        AmpAmp => 2,
        PipePipe => 1,
        _ => 0,
    }
}

fn apply(operator: TokenKind, left: Value, right: Value) -> Value {
    use TokenKind::*;
    let is_shift = matches!(operator, ShiftLeft | ShiftRight);
    let unsigned = left.unsigned || (right.unsigned && !is_shift);
    let (a, b) = (left.widened(unsigned), right.widened(if is_shift { right.unsigned } else { unsigned }));
    let number = |value: i128| Value { bits: value as u64, unsigned };
    match operator {
        Star => number(a.wrapping_mul(b)),
        Slash => number(a.checked_div(b).unwrap_or(0)),
        Percent => number(a.checked_rem(b).unwrap_or(0)),
        Plus => number(a + b),
        Minus => number(a - b),
        // As in gcc, a negative count shifts the other way.
        ShiftLeft | ShiftRight if (operator == ShiftLeft) == (b >= 0) => number(a << b.abs().min(64)),
        ShiftLeft | ShiftRight => number(a >> b.abs().min(64)),
        Amp => number(a & b),
        Caret => number(a ^ b),
        Pipe => number(a | b),
        Less => Value::truth(a < b),
        Greater => Value::truth(a > b),
        LessEqual => Value::truth(a <= b),
        GreaterEqual => Value::truth(a >= b),
        EqualEqual => Value::truth(a == b),
        BangEqual => Value::truth(a != b),
        AmpAmp => Value::truth(a != 0 && b != 0),
        _ => Value::truth(a != 0 || b != 0),
    }
}
