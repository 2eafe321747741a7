//! Parses the expressions of `{{#count}}` and `{{#claim}}`.

use regex::Regex;
use std::sync::LazyLock;

/// Bounds the depth of the parser's and the evaluator's recursion.
const MAX_TOKENS: usize = 500;

pub enum Expression<'a> {
    Number(f64),
    Text(String),
    /// A block's id.
    Name(&'a str),
    /// `formula(x)`, and also operators: `a + b` is `+(a, b)`.
    Function(&'a str, Vec<Expression<'a>>),
    /// `x.reads` and `x.uses("imul")`.
    Member(Box<Expression<'a>>, &'a str, Vec<Expression<'a>>),
    /// `a < b <= c`.
    Comparison(Box<Expression<'a>>, Vec<(&'a str, Expression<'a>)>),
}

type Parsed<'a> = Result<Expression<'a>, String>;

pub fn parse(text: &str) -> Parsed<'_> {
    let mut parser = Parser { tokens: tokens(text) };
    if parser.tokens.len() > MAX_TOKENS {
        return Err(format!("an expression may have at most {MAX_TOKENS} tokens"));
    }
    parser.tokens.reverse();
    let expression = parser.disjunction()?;
    parser.tokens.pop().map_or(Ok(expression), |token| Err(format!("unexpected `{token}`")))
}

pub fn tokens(text: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|'[^']*'|[0-9]+\.[0-9]+|\w+|[=!<>]=|&&|\|\||\S"#).expect("a valid pattern")
    });
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

struct Parser<'a> {
    /// The next one is last.
    tokens: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn take(&mut self, any_of: &[&str]) -> Option<&'a str> {
        self.tokens.pop_if(|token| any_of.contains(token))
    }

    fn binary(&mut self, operators: &[&str], operand: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let mut left = operand(self)?;
        while let Some(operator) = self.take(operators) {
            left = Expression::Function(operator, vec![left, operand(self)?]);
        }
        Ok(left)
    }

    fn disjunction(&mut self) -> Parsed<'a> {
        self.binary(&["or", "||"], |parser| parser.binary(&["and", "&&"], Parser::negation))
    }

    fn negation(&mut self) -> Parsed<'a> {
        if self.take(&["not", "!"]).is_some() {
            return Ok(Expression::Function("not", vec![self.negation()?]));
        }
        let first = self.sum()?;
        let mut rest = Vec::new();
        while let Some(operator) = self.take(&["==", "!=", "<", "<=", ">", ">="]) {
            rest.push((operator, self.sum()?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Comparison(Box::new(first), rest) })
    }

    fn sum(&mut self) -> Parsed<'a> {
        self.binary(&["+", "-"], |parser| parser.binary(&["*", "/", "%"], Parser::postfix))
    }

    fn postfix(&mut self) -> Parsed<'a> {
        if self.take(&["-"]).is_some() {
            return Ok(Expression::Function("-", vec![Expression::Number(0.0), self.postfix()?]));
        }
        let mut expression = self.primary()?;
        while self.take(&["."]).is_some() {
            let name = self.tokens.pop().ok_or("expected a name after `.`")?;
            expression = Expression::Member(Box::new(expression), name, self.arguments()?.unwrap_or_default());
        }
        Ok(expression)
    }

    fn primary(&mut self) -> Parsed<'a> {
        let token = self.tokens.pop().ok_or("the expression ends too soon")?;
        match token.as_bytes()[0] {
            b'(' => {
                let inner = self.disjunction()?;
                self.take(&[")"]).map(|_| inner).ok_or_else(|| "expected `)`".into())
            }
            b'"' | b'\'' if token.len() >= 2 => Ok(Expression::Text(unescape(&token[1..token.len() - 1]))),
            b'0'..=b'9' => token.parse().map(Expression::Number).map_err(|_| format!("`{token}` is no number")),
            first if first.is_ascii_alphabetic() || first == b'_' => {
                Ok(self.arguments()?.map_or(Expression::Name(token), |list| Expression::Function(token, list)))
            }
            _ => Err(format!("unexpected `{token}`")),
        }
    }

    fn arguments(&mut self) -> Result<Option<Vec<Expression<'a>>>, String> {
        if self.take(&["("]).is_none() {
            return Ok(None);
        }
        let mut list = Vec::new();
        while self.take(&[")"]).is_none() {
            if !list.is_empty() && self.take(&[","]).is_none() {
                return Err("expected `,` or `)`".into());
            }
            list.push(self.disjunction()?);
        }
        Ok(Some(list))
    }
}

fn unescape(text: &str) -> String {
    let parts: Vec<String> = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\\"", "\"")).collect();
    parts.join("\\")
}
