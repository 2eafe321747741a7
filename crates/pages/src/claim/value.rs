//! What an expression can stand for.

use crate::measure::{Measured, Run};
use optbook_lab::Report;
use optbook_lab::report::{Function, Pass};

#[derive(Clone)]
pub enum Value<'a> {
    Number(f64),
    /// A number with the decimal places that it is printed with.
    Rounded(f64, usize),
    Text(String),
    Truth(bool),
    Block(&'a Measured),
    Run(RunAt<'a>),
    Pass(RunAt<'a>, &'a Pass),
    Code(Code<'a>),
}

/// A variant's run at one size.
#[derive(Clone, Copy)]
pub struct RunAt<'a> {
    pub measured: &'a Measured,
    pub run: &'a Run,
    pub report: &'a Report,
}

/// Some instructions of a run: functions, each with the indices of its chosen rows.
#[derive(Clone)]
pub struct Code<'a> {
    pub of: RunAt<'a>,
    pub parts: Vec<(&'a Function, Vec<usize>)>,
}

pub type Outcome<T> = Result<T, String>;

impl Value<'_> {
    pub fn count(number: usize) -> Self {
        Value::Number(number as f64)
    }

    /// Text that spells a number is one, so that a call's result can be compared and added.
    pub fn number(&self) -> Outcome<f64> {
        match self {
            Value::Number(number) | Value::Rounded(number, _) => Ok(*number),
            Value::Text(text) => text.trim().parse().map_err(|_| format!("expected a number, found {text:?}")),
            _ => Err(format!("expected a number, found {}", self.kind())),
        }
    }

    pub fn truth(&self) -> Outcome<bool> {
        match self {
            Value::Truth(truth) => Ok(*truth),
            Value::Number(number) => Ok(*number != 0.0),
            _ => Err(format!("expected something true or false, found {}", self.kind())),
        }
    }

    pub fn print(&self) -> Outcome<String> {
        match self {
            Value::Number(number) if number.fract() == 0.0 => Ok(format!("{}", number + 0.0)),
            Value::Number(number) => Ok(format!("{number:.1}")),
            Value::Rounded(number, places) => Ok(format!("{number:.places$}")),
            Value::Text(text) => Ok(text.clone()),
            Value::Truth(truth) => Ok(truth.to_string()),
            _ => Err(format!("this is {}; add the figure that you want, such as `.instructions`", self.kind())),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Value::Number(_) | Value::Rounded(..) => "a number",
            Value::Text(_) => "text",
            Value::Truth(_) => "true or false",
            Value::Block(_) => "a block",
            Value::Run(_) => "a run",
            Value::Pass(..) => "a pass",
            Value::Code(_) => "code",
        }
    }
}

/// The error for a member that is not in `known`, or has the wrong arguments.
pub fn no_member(name: &str, known: &[&str]) -> String {
    let stem = |usage: &'_ &str| usage.split('(').next().unwrap_or_default().to_owned();
    let names: Vec<String> = known.iter().map(stem).collect();
    match names.iter().position(|known| known == name) {
        Some(index) => format!("write `.{name}` as `.{}`", known[index]),
        None => crate::errors::unknown("figure", name, names.iter().map(String::as_str)),
    }
}
