//! The function under test, as the checker sees it: numbers, and pointers to arrays of numbers.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Signature {
    pub name: String,
    pub returns: Option<Shape>,
    pub parameters: Vec<(String, Shape)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub number: Number,
    pub is_pointer: bool,
}

/// A C number type. Its values are held as the 64 bits that a register would have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer { bytes: usize, signed: bool },
    Float,
    Double,
}

impl TryFrom<String> for Signature {
    type Error = String;

    fn try_from(text: String) -> Result<Signature, String> {
        let (head, rest) = text.split_once('(').ok_or("a signature looks like `int sum(const int *values, int n)`")?;
        let (name, returns) = declaration(head)?;
        let list = rest.trim_end_matches([')', ';', ' ']).split(',').filter(|each| !matches!(each.trim(), "" | "void"));
        let parameter =
            |each| declaration(each).and_then(|(name, shape)| Ok((name, shape.ok_or("a parameter cannot be `void`")?)));
        Ok(Signature { name, returns, parameters: list.map(parameter).collect::<Result<_, _>>()? })
    }
}

fn declaration(text: &str) -> Result<(String, Option<Shape>), String> {
    let is_pointer = text.contains('*');
    let mut words: Vec<&str> =
        text.split([' ', '*']).filter(|word| !["", "const", "restrict", "volatile"].contains(word)).collect();
    let name = words.pop().unwrap_or_default().to_owned();
    let has = |word: &str| words.contains(&word);
    let exact = words
        .first()
        .and_then(|word| word.trim_start_matches('u').strip_prefix("int")?.strip_suffix("_t")?.parse::<usize>().ok());
    let signed = !words.iter().any(|word| word.starts_with('u') || ["size_t", "bool", "_Bool"].contains(word));
    let number = match exact {
        Some(bits @ (8 | 16 | 32 | 64)) => Number::Integer { bytes: bits / 8, signed },
        _ if has("void") && !is_pointer => return Ok((name, None)),
        _ if has("float") => Number::Float,
        _ if has("double") => Number::Double,
        _ if has("char") || has("bool") || has("_Bool") => Number::Integer { bytes: 1, signed },
        _ if has("short") => Number::Integer { bytes: 2, signed },
        _ if has("long") || has("size_t") => Number::Integer { bytes: 8, signed },
        _ if has("int") || has("unsigned") => Number::Integer { bytes: 4, signed },
        _ => return Err(format!("`{}` is neither a number nor a pointer to numbers", text.trim())),
    };
    Ok((name, Some(Shape { number, is_pointer })))
}

impl Number {
    pub fn bytes(self) -> usize {
        match self {
            Number::Integer { bytes, .. } => bytes,
            Number::Float => 4,
            Number::Double => 8,
        }
    }

    /// The least and the greatest value to try, unless the exercise says otherwise.
    pub fn limits(self) -> (i128, i128) {
        match self {
            Number::Integer { bytes, signed: true } => (-(1 << (8 * bytes - 1)), (1 << (8 * bytes - 1)) - 1),
            Number::Integer { bytes, signed: false } => (0, (1 << (8 * bytes)) - 1),
            Number::Float | Number::Double => (-1000, 1000),
        }
    }

    pub fn of_integer(self, value: i128) -> u64 {
        if let Number::Integer { .. } = self { value as u64 } else { self.of_real(value as f64) }
    }

    pub fn of_real(self, value: f64) -> u64 {
        if self == Number::Float { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    /// The integer in the low bytes of `bits`, or a floating-point number's whole part.
    pub fn integer(self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.bytes();
        match self {
            Number::Integer { signed: true, .. } => ((bits as i64) << unused >> unused).into(),
            Number::Integer { signed: false, .. } => (bits << unused >> unused).into(),
            Number::Float => f32::from_bits(bits as u32) as i128,
            Number::Double => f64::from_bits(bits) as i128,
        }
    }

    pub fn show(self, bits: u64) -> String {
        match self {
            Number::Integer { .. } => self.integer(bits).to_string(),
            Number::Float => format!("{:?}", f32::from_bits(bits as u32)),
            Number::Double => format!("{:?}", f64::from_bits(bits)),
        }
    }

    pub fn show_all(self, values: &[u64]) -> String {
        const MOST: usize = 24;
        let shown =
            values.iter().take(MOST).map(|&bits| self.show(bits)).chain((values.len() > MOST).then(|| "…".into()));
        format!("{{{}}}", shown.collect::<Vec<_>>().join(", "))
    }

    /// Reads a normalized C constant, which must fit the type.
    pub fn parse(self, text: &str) -> Option<u64> {
        let text: String = text.split_whitespace().collect::<String>().replace(['_', '\''], "").to_lowercase();
        let Number::Integer { .. } = self else {
            return text.parse().or_else(|_| text.trim_end_matches('f').parse()).ok().map(|real| self.of_real(real));
        };
        let limits = [("intmin", i32::MIN.into()), ("intmax", i32::MAX.into()), ("uintmax", u32::MAX.into())];
        let limit = |name: &str| limits.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
        // A formula is worked out in floating point, so plain 64-bit constants are read apart.
        let digits = text.trim_end_matches(['u', 'l']);
        let exact = digits.strip_prefix("0x").map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16)).ok();
        let formula = || crate::arithmetic::evaluate(digits, &limit).filter(|value| value.fract() == 0.0);
        let value = exact.or_else(|| formula().map(|value| value as i128))?;
        (self.limits().0..=self.limits().1).contains(&value).then_some(value as u64)
    }
}
