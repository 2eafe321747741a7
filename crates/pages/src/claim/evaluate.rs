//! Works out the value of an expression.

use super::syntax::{Expression, parse};
use super::value::{Outcome, RunAt, Value, no_member};
use super::{COUNTS, code};
use crate::errors::unknown;
use crate::measure::Measured;
use optbook_lab::Formula;
use std::cell::Cell;

const FUNCTIONS: [&str; 8] =
    ["formula(x)", "slope(x)", "intercept(x)", "round(x, 2)", "percent(x)", "abs(x)", "min(x, y)", "max(x, y)"];

/// Finds a block by its id.
pub type Lookup<'a> = dyn Fn(&str) -> Result<&'a Measured, String> + 'a;

pub struct Evaluator<'a> {
    lookup: &'a Lookup<'a>,
    /// The size that a formula is being fitted at, in place of each block's `n`.
    size: Option<u64>,
    /// The block named last, whose sizes a formula is fitted over.
    latest: Cell<Option<&'a Measured>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(lookup: &'a Lookup<'a>) -> Evaluator<'a> {
        Evaluator { lookup, size: None, latest: Cell::new(None) }
    }

    /// What `{{#count}}` prints.
    pub fn print(&self, text: &str) -> Outcome<String> {
        self.value(&parse(text)?)?.print()
    }

    pub fn number(&self, text: &str) -> Outcome<f64> {
        self.value(&parse(text)?)?.number()
    }

    pub fn truth(&self, text: &str) -> Outcome<bool> {
        self.value(&parse(text)?)?.truth()
    }

    /// An error if the claim is false, with the figures that it was made of.
    pub fn check(&self, text: &str) -> Outcome<()> {
        let claim = parse(text)?;
        if self.value(&claim)?.truth()? {
            Ok(())
        } else {
            Err(format!("this claim is false: {}", self.explain(&claim)))
        }
    }

    /// The expression with its figures put in.
    fn explain(&self, expression: &Expression) -> String {
        match expression {
            Expression::Comparison(first, rest) => rest
                .iter()
                .fold(self.explain(first), |text, (sign, next)| format!("{text} {sign} {}", self.explain(next))),
            Expression::Function("not", operands) => format!("not {}", self.explain(&operands[0])),
            Expression::Function(word @ ("and" | "&&" | "or" | "||"), operands) => {
                format!("{} {word} {}", self.explain(&operands[0]), self.explain(&operands[1]))
            }
            _ => self.value(expression).and_then(|value| value.print()).unwrap_or_else(|_| "?".into()),
        }
    }

    fn value(&self, expression: &Expression) -> Outcome<Value<'a>> {
        let values = |list: &[Expression]| list.iter().map(|item| self.value(item)).collect::<Outcome<Vec<_>>>();
        Ok(match expression {
            Expression::Number(number) => Value::Number(*number),
            Expression::Text(text) => Value::Text(text.clone()),
            Expression::Name(id) => {
                let measured = (self.lookup)(id)?;
                self.latest.set(Some(measured));
                Value::Block(measured)
            }
            Expression::Member(owner, name, arguments) => self.member(self.value(owner)?, name, &values(arguments)?)?,
            Expression::Comparison(first, rest) => {
                let (mut left, mut holds) = (self.value(first)?, true);
                for (sign, right) in rest {
                    let right = self.value(right)?;
                    holds &= compare(&left, sign, &right)?;
                    left = right;
                }
                Value::Truth(holds)
            }
            Expression::Function(name, operands) => match (*name, &operands[..]) {
                ("and" | "&&", [a, b]) => Value::Truth(self.value(a)?.truth()? && self.value(b)?.truth()?),
                ("or" | "||", [a, b]) => Value::Truth(self.value(a)?.truth()? || self.value(b)?.truth()?),
                ("not", [a]) => Value::Truth(!self.value(a)?.truth()?),
                ("formula", [a]) => Value::Text(self.fit(a)?.to_string()),
                ("slope", [a]) => self.fit(a).map(|line| Value::Number(line.slope as f64 / line.divisor as f64))?,
                ("intercept", [a]) => Value::Number(self.fit(a)?.at(0.0)),
                _ => arithmetic(name, &values(operands)?.iter().map(Value::number).collect::<Outcome<Vec<_>>>()?)?,
            },
        })
    }

    fn member(&self, owner: Value<'a>, name: &str, arguments: &[Value]) -> Outcome<Value<'a>> {
        match (owner, name, arguments) {
            (Value::Block(measured), _, []) => self.variant(measured, name),
            (Value::Run(run), ..) => run.member(name, arguments),
            (Value::Pass(run, pass), ..) => run.pass_member(pass, name, arguments),
            (Value::Code(code), ..) => {
                code.member(name, arguments)?.ok_or_else(|| no_member(name, &[&COUNTS[..], &code::MEMBERS].concat()))
            }
            (Value::Text(text), "contains", [Value::Text(part)]) => Ok(Value::Truth(text.contains(part))),
            (Value::Text(text), "count", [Value::Text(part)]) => Ok(Value::count(count_words(&text, part))),
            (Value::Text(text), "lines", []) => Ok(Value::count(text.lines().filter(|line| !line.is_empty()).count())),
            (Value::Text(_), ..) => Err(no_member(name, &["contains(\"phi\")", "count(\"load\")", "lines"])),
            (other, ..) => Err(format!("{} has no `.{name}`", other.kind())),
        }
    }

    fn variant(&self, measured: &'a Measured, name: &str) -> Outcome<Value<'a>> {
        let Some(run) = measured.runs.iter().find(|run| run.variant.name == name) else {
            let size = self.size.or(measured.block.n).filter(|_| name == "n");
            let names = measured.runs.iter().map(|run| run.variant.name.as_str());
            return size.map(|n| Value::Number(n as f64)).ok_or_else(|| unknown("variant", name, names));
        };
        let run = RunAt { measured, run, report: &run.report };
        Ok(Value::Run(self.size.map_or(Ok(run), |n| run.at(n))?))
    }

    fn fit(&self, expression: &Expression) -> Outcome<Formula> {
        self.value(expression)?.number()?;
        let sizes = self.latest.get().map_or(&[][..], |measured| &measured.block.sizes);
        if sizes.len() < 3 || self.size.is_some() {
            return Err("a formula needs a figure of a block with `n=` and at least three sizes".into());
        }
        let mut points = Vec::new();
        for &n in sizes {
            let figure = Evaluator { size: Some(n), ..Evaluator::new(self.lookup) }.value(expression)?.number()?;
            if figure < 0.0 || figure.fract() != 0.0 {
                return Err(format!("a formula needs whole counts, but at n = {n} this is {figure}"));
            }
            points.push((n, figure as u64));
        }
        Formula::fit(&points)
            .ok_or_else(|| format!("no straight line fits (n, figure) = {points:?}; choose other `sizes=`"))
    }
}

/// Counts `part` where it is not inside a longer name, so that `%i.phi` is no `phi`.
fn count_words(text: &str, part: &str) -> usize {
    let in_name = |character: char| character.is_alphanumeric() || "_.%@".contains(character);
    let stands_alone = |at: usize| {
        let joins_before = part.starts_with(in_name) && text[..at].ends_with(in_name);
        let joins_after = part.ends_with(in_name) && text[at + part.len()..].starts_with(in_name);
        !joins_before && !joins_after
    };
    text.match_indices(part).filter(|(at, _)| stands_alone(*at)).count()
}

fn compare(left: &Value, sign: &str, right: &Value) -> Outcome<bool> {
    let order = match (left, right, left.number(), right.number()) {
        // Results are compared as text where both are integers, since an f64 holds only 53 of their bits.
        (Value::Text(a), Value::Text(b), ..) if let (Ok(a), Ok(b)) = (a.parse::<i128>(), b.parse()) => a.cmp(&b),
        (.., Ok(a), Ok(b)) => a.partial_cmp(&b).ok_or("this is not a number")?,
        (Value::Text(a), Value::Text(b), ..) => a.trim_end().cmp(b.trim_end()),
        (Value::Truth(a), Value::Truth(b), ..) => a.cmp(b),
        _ => return Err(format!("cannot compare {} with {}", left.kind(), right.kind())),
    };
    Ok(match sign {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn arithmetic<'a>(name: &str, numbers: &[f64]) -> Outcome<Value<'a>> {
    Ok(Value::Number(match (name, numbers) {
        ("/" | "%", [_, 0.0]) => return Err("this divides by zero".into()),
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("%", [a, b]) => a % b,
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("abs", [a]) => a.abs(),
        ("round", [a]) => a.round(),
        ("percent", [a]) => (a * 100.0).round(),
        ("round", [a, places @ 0.0..=9.0]) => {
            let scale = 10f64.powi(*places as i32);
            return Ok(Value::Rounded((a * scale).round() / scale, *places as usize));
        }
        _ => return Err(format!("cannot call `{name}` like this; there are: {}", FUNCTIONS.join(", "))),
    }))
}
