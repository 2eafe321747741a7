//! Expressions, with the operators and precedences of GNU as.

use super::{Parsed, Parser};
use crate::{Access, Item, Reference, Target, Value};
use std::ops::RangeInclusive;

const MAX_NESTING: u32 = 100;

/// From the loosest binding to the tightest. Unlike in C, `&` binds more tightly than `+`.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Value> {
        self.binary(0, 0)
    }

    /// Reads an expression that must be a number in `range`.
    pub(super) fn number(&mut self, range: RangeInclusive<i64>) -> Parsed<i64> {
        let start = self.scanner;
        let message = match self.expression()? {
            Value::Constant(number) if range.contains(&number) => return Ok(number),
            Value::Constant(number) => format!("{number} is not between {} and {}", range.start(), range.end()),
            Value::Reference(_) => "this must be a number that is known by this line".into(),
        };
        Err(self.scanner.error_since(start, message))
    }

    /// Reads `, number`, of which the number or both may be missing.
    pub(super) fn next_number(&mut self, range: RangeInclusive<i64>) -> Parsed<Option<i64>> {
        let is_given = self.scanner.eat(",") && self.scanner.peek() != Some(',') && !self.scanner.at_statement_end();
        is_given.then(|| self.number(range)).transpose()
    }

    fn binary(&mut self, level: usize, depth: u32) -> Parsed<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary(depth) };
        let start = self.scanner;
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.scanner.eat(operator)) {
            let right = self.binary(level + 1, depth)?;
            left = self.combine(operator, left, right).map_err(|message| self.scanner.error_since(start, message))?;
        }
        Ok(left)
    }

    fn combine(&self, operator: &str, left: Value, right: Value) -> Result<Value, String> {
        use Value::{Constant, Reference};
        Ok(match (operator, left, right) {
            ("/" | "%", _, Constant(0)) => return Err("this divides by zero".into()),
            (_, Constant(a), Constant(b)) => Constant(match operator {
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                "/" => a.wrapping_div(b),
                "%" => a.wrapping_rem(b),
                "|" => a | b,
                "&" => a & b,
                "^" => a ^ b,
                _ if !(0..64).contains(&b) => 0,
                "<<" => a << b,
                _ => (a as u64 >> b) as i64,
            }),
            ("+", Reference(a), Constant(b)) | ("+", Constant(b), Reference(a)) => Reference(a.plus(b)),
            ("-", Reference(a), Constant(b)) => Reference(a.plus(b.wrapping_neg())),
            ("-", Reference(a), Reference(b)) if a.minus.or(b.minus).is_none() && b.access == Access::Direct => {
                let difference = a.minus(b.target).plus(b.addend.wrapping_neg());
                match self.distance(a.target, b.target).filter(|_| a.access == Access::Direct) {
                    Some(distance) => Constant(distance.wrapping_add(difference.addend)),
                    None => Reference(difference),
                }
            }
            _ => return Err(format!("cannot apply `{operator}` to an address that is not known yet")),
        })
    }

    fn distance(&self, to: Target, from: Target) -> Option<i64> {
        let ((section, to), (other, from)) = (self.positions.get(&to)?, self.positions.get(&from)?);
        (section == other && to.run == from.run).then(|| to.offset.wrapping_sub(from.offset) as i64)
    }

    fn unary(&mut self, depth: u32) -> Parsed<Value> {
        let start = self.scanner;
        if depth > MAX_NESTING {
            return Err(start.error(format!("this expression nests too deeply: the limit is {MAX_NESTING} levels")));
        }
        let (operator, left) = match start.peek() {
            Some('(') => {
                self.scanner.take(1);
                let value = self.binary(0, depth + 1)?;
                return self.scanner.expect(")").map(|()| value);
            }
            Some('\'') => return Ok(Value::Constant(self.scanner.character()?.into())),
            Some('0'..='9') => return self.literal(),
            Some('+') => ("+", 0),
            Some('-') => ("-", 0),
            Some('~') => ("^", -1),
            _ => return self.named_value(),
        };
        self.scanner.take(1);
        let right = self.unary(depth + 1)?;
        self.combine(operator, Value::Constant(left), right).map_err(|message| self.scanner.error_since(start, message))
    }

    /// Reads a number, or a use of a numbered label such as `1f`.
    fn literal(&mut self) -> Parsed<Value> {
        let (start, word) = (self.scanner, self.scanner.word());
        if let Some(number) =
            word.strip_suffix(['b', 'f']).filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
        {
            let (place, labels) = (self.scanner.place_since(start), *self.numbered.entry(number).or_default());
            let label = match word.ends_with('b') {
                true => labels.backward,
                false => {
                    let awaited = labels.forward.unwrap_or_else(|| (self.new_label(), place));
                    Some(self.numbered[number].forward.insert(awaited).0)
                }
            };
            let missing = || self.scanner.error_since(start, format!("there is no label `{number}:` before this"));
            return Ok(Value::Reference(label.ok_or_else(missing)?.into()));
        }
        let (radix, digits) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &word[2..]),
            [b'0', b'b' | b'B', ..] => (2, &word[2..]),
            [b'0', ..] => (8, word),
            _ => (10, word),
        };
        let invalid = |_| self.scanner.error_since(start, format!("`{word}` is not a number of at most 64 bits"));
        Ok(Value::Constant(u64::from_str_radix(digits, radix).map_err(invalid)? as i64))
    }

    fn named_value(&mut self) -> Parsed<Value> {
        let start = self.scanner;
        let name = self
            .scanner
            .name()
            .or_else(|error| if start.peek() == Some('"') { Err(error) } else { start.expected("a value") })?;
        if name == "." {
            let here = self.new_label();
            self.push(Item::Label(here));
            return Ok(Value::Reference(here.into()));
        }
        if let Some(&number) = self.constants.get(&name) {
            return Ok(Value::Constant(number));
        }
        let access = match self.scanner.eat("@").then(|| self.scanner.word()) {
            None | Some("PLT" | "plt") => Access::Direct,
            Some("GOTPCREL" | "gotpcrel") => Access::Got,
            Some(other) => return Err(self.scanner.error_since(start, format!("`@{other}` is not supported"))),
        };
        Ok(Value::Reference(Reference { access, ..name.into() }))
    }
}
