//! Numbers and formulas as people type them: `1,024`, `১২`, `１１ｎ＋１３`, `13 + 11*n`, `0x10`, `n(n-1)/2`.

use std::iter::Peekable;
use std::str::Chars;
use unicode_normalization::UnicodeNormalization;

/// The zero of each script whose digits NFKC leaves alone: Bengali, Devanagari, Arabic and Persian.
const ZEROS: [char; 4] = ['০', '०', '٠', '۰'];
const DEEPEST: usize = 100;

/// The text with ASCII digits and operators.
pub fn normalize(text: &str) -> String {
    let plain = |character: char| {
        let digit = ZEROS.iter().find_map(|&zero| char::from_digit(u32::from(character).checked_sub(zero.into())?, 10));
        digit.unwrap_or(match character {
            '×' | '·' | '⋅' | '∙' => '*',
            '÷' | '⁄' => '/',
            '−' | '–' | 'ー' => '-',
            '、' => ',',
            other => other,
        })
    };
    text.replace('²', "^2").replace('³', "^3").nfkc().map(plain).collect()
}

/// The value of a normalized formula, whose names `variable` knows. Spaces mean nothing in it.
pub fn evaluate(formula: &str, variable: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let compact: String = formula.split_whitespace().collect();
    let mut parser = Parser { rest: compact.chars().peekable(), variable, depth: 0 };
    parser.sum().filter(|value| parser.rest.peek().is_none() && value.is_finite())
}

struct Parser<'a> {
    rest: Peekable<Chars<'a>>,
    variable: &'a dyn Fn(&str) -> Option<f64>,
    depth: usize,
}

impl Parser<'_> {
    fn takes(&mut self, character: char) -> bool {
        self.rest.next_if_eq(&character).is_some()
    }

    fn run_of(&mut self, belongs: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|&character| belongs(character))).collect()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut value = self.product()?;
        while let Some(operator) = self.rest.next_if(|next| matches!(next, '+' | '-')) {
            value += if operator == '+' { self.product()? } else { -self.product()? };
        }
        Some(value)
    }

    fn product(&mut self) -> Option<f64> {
        let mut value = self.factor()?;
        loop {
            if self.takes('/') {
                value /= self.factor()?;
            } else if self.takes('*') || self.rest.peek().is_some_and(|&next| next == '(' || next.is_alphabetic()) {
                value *= self.factor()?;
            } else {
                return Some(value);
            }
        }
    }

    fn factor(&mut self) -> Option<f64> {
        self.depth += 1;
        let next = *self.rest.peek().filter(|_| self.depth < DEEPEST)?;
        let value = match next {
            _ if self.takes('-') => -self.factor()?,
            _ if self.takes('+') => self.factor()?,
            _ if self.takes('(') => self.sum().filter(|_| self.takes(')'))?,
            '0'..='9' | '.' => self.number()?,
            _ => {
                let name = self.run_of(|character| character.is_alphanumeric() || character == '_');
                (self.variable)(&name)?
            }
        };
        let value = if self.takes('^') { value.powf(self.factor()?) } else { value };
        self.depth -= 1;
        Some(value)
    }

    fn number(&mut self) -> Option<f64> {
        let digits = self.run_of(|character| character.is_ascii_digit() || ",._'".contains(character));
        if digits == "0" && self.takes('x') {
            return u64::from_str_radix(&self.run_of(|digit| digit.is_ascii_hexdigit()), 16)
                .ok()
                .map(|number| number as f64);
        }
        // Counts are whole, so a mark before a last group of three digits sets thousands apart, whichever mark it is.
        let groups: Vec<&str> = digits.split([',', '.', '_', '\'']).collect();
        let is_grouped = groups.len() > 1 && groups[groups.len() - 1].len() == 3 && !matches!(groups[0], "" | "0");
        let is_coefficient = self.rest.peek().is_some_and(|&next| next == '*' || next.is_alphabetic());
        let is_decimal = groups.len() == 2 && digits.contains('.') && is_coefficient;
        if is_grouped && !is_decimal { groups.concat() } else { digits.replace(',', ".") }.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_ten(text: &str) -> Option<f64> {
        evaluate(&normalize(text), &|name| (name == "n").then_some(10.0))
    }

    #[test]
    fn reads_every_spelling() {
        for text in ["1024", " 1,024 ", "1.024", "1 024", "1_024", "১০২৪", "１，０２４", "0x400", "2^10", "32×32"]
        {
            assert_eq!(at_ten(text), Some(1024.0), "{text}");
        }
        for text in
            ["11n+13", "13 + 11*n", "１１ｎ＋１３", "১১n + ১৩", "11(n+1)+2", "n²+2n+3", "1.125n+111.75", "1,25n+110,5"]
        {
            assert_eq!(at_ten(text), Some(123.0), "{text}");
        }
        assert_eq!(at_ten("1,00,000"), Some(100_000.0));
        for text in ["", "11m", "1+", "(1", "1/0", &"(".repeat(10_000)] {
            assert_eq!(at_ten(text), None, "{text}");
        }
    }
}
