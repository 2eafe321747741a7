//! The values of numeric, character and string literals. An error is a sentence for a diagnostic.

use crate::types::{FloatKind, IntKind};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub value: u64,
    pub kind: IntKind,
    pub has_unsigned_suffix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    pub value: i64,
    pub kind: IntKind,
}

/// A string literal as it lies in memory, with its terminator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    pub bytes: Vec<u8>,
    pub element: IntKind,
}

impl Text {
    /// The bytes before the first zero.
    pub fn until_zero(&self) -> &[u8] {
        &self.bytes[..memchr::memchr(0, &self.bytes).unwrap_or(self.bytes.len())]
    }
}

/// Whether a preprocessing number is meant as a floating constant.
pub fn is_floating(text: &str) -> bool {
    let exponent = if after_radix(text, b'x').is_some() { b'p' } else { b'e' };
    text.bytes().any(|byte| byte == b'.' || byte.to_ascii_lowercase() == exponent)
}

fn after_radix(text: &str, letter: u8) -> Option<&str> {
    matches!(text.as_bytes(), [b'0', second, ..] if second.to_ascii_lowercase() == letter).then(|| &text[2..])
}

fn without_separators(text: &str) -> Cow<'_, str> {
    if text.contains('\'') { text.replace('\'', "").into() } else { text.into() }
}

pub fn integer(text: &str) -> Result<Integer, String> {
    use IntKind::*;
    let plain = without_separators(text);
    let (radix, rest) = match (after_radix(&plain, b'x'), after_radix(&plain, b'b')) {
        (Some(rest), _) => (16, rest),
        (_, Some(rest)) => (2, rest),
        _ => (if plain.starts_with('0') { 8 } else { 10 }, &*plain),
    };
    let (digits, suffix) = rest.split_at(rest.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(rest.len()));
    if digits.is_empty() {
        return Err(format!("the number `{text}` has no digits"));
    }
    if let Some(digit) = digits.chars().find(|c| !c.is_digit(radix)) {
        let base = if radix == 8 { "octal, since it starts with 0" } else { "binary" };
        return Err(format!("`{text}` cannot have the digit {digit}: it is {base}"));
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| format!("`{text}` does not fit in 64 bits"))?;
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
    let has_unsigned_suffix = length.is_some();
    let candidates: &[IntKind] = match length.unwrap_or(suffix) {
        "" => &[Int, UnsignedInt, Long, UnsignedLong],
        "l" | "L" => &[Long, UnsignedLong],
        "ll" | "LL" => &[LongLong, UnsignedLongLong],
        _ => return Err(format!("invalid suffix `{suffix}` on the number `{text}`")),
    };
    // The first type that holds it. A decimal constant without `u` stays signed (C17 6.4.4.1).
    let suits = |kind: &IntKind| match kind.is_signed() {
        true => !has_unsigned_suffix && value >> (8 * kind.size() - 1) == 0,
        false => (has_unsigned_suffix || radix != 10) && kind.wrap(value as i64) == value as i64,
    };
    let kind = candidates.iter().copied().find(suits).unwrap_or(candidates[candidates.len() - 1]);
    Ok(Integer { value, kind, has_unsigned_suffix })
}

pub fn float(text: &str) -> Result<(f64, FloatKind), String> {
    let plain = without_separators(text);
    if plain.ends_with(['i', 'j']) || plain.ends_with("if") {
        return Err("imaginary constants and `_Complex` are not supported".into());
    }
    let (digits, kind) = match (plain.strip_suffix(['f', 'F']), plain.strip_suffix(['l', 'L'])) {
        (Some(digits), _) => (digits, FloatKind::Float),
        (_, Some(digits)) => (digits, FloatKind::LongDouble),
        _ => (&*plain, FloatKind::Double),
    };
    let value = match (after_radix(digits, b'x'), kind) {
        (Some(digits), _) => hexadecimal_float(digits, kind),
        (None, FloatKind::Float) => digits.parse::<f32>().ok().map(f64::from),
        (None, _) => digits.parse().ok(),
    };
    value.map(|value| (value, kind)).ok_or_else(|| format!("`{text}` is not a valid floating constant"))
}

/// Reads `1.8p3`. Unlike the crates that do this, C rounds a value that has too many digits.
fn hexadecimal_float(text: &str, kind: FloatKind) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down can only break a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least_exponent) = if kind == FloatKind::Float { (24, -149) } else { (53, -1074) };
    let excess = (i64::from(64 - mantissa.leading_zeros()) - precision).max(least_exponent - exponent);
    if excess > 0 {
        let (wide, shift) = (u128::from(mantissa), excess.min(66));
        mantissa = ((wide + (1 << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift) as u64;
        exponent += excess;
    }
    // Two steps keep each power of two within the normal range.
    let power = |n: i64| f64::from_bits(((1023 + n.min(1023)) as u64) << 52);
    let value = mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2);
    Some(if kind == FloatKind::Float { f64::from(value as f32) } else { value })
}

pub fn character(text: &str) -> Result<Character, String> {
    let (prefix, body) = split_quoted(text, '\'');
    let element = element_of(prefix);
    let mut units = Vec::new();
    decode(body, element, &mut |unit| units.push(i64::from(unit)))?;
    let (value, kind) = match (prefix, units.as_slice()) {
        (_, []) => return Err("a character constant cannot be empty".into()),
        ("", [unit]) => (IntKind::Char.wrap(*unit), IntKind::Int),
        // gcc packs the bytes of 'ab' into an int, first byte highest.
        ("", _) => (units.iter().fold(0, |value, unit| value << 8 | unit & 0xff), IntKind::Int),
        ("u8", [unit]) => (*unit, IntKind::UnsignedChar),
        (_, [unit]) => (*unit, element),
        _ => return Err(format!("{text} does not fit in one character of its type")),
    };
    Ok(Character { value: kind.wrap(value), kind })
}

/// Joins adjacent string literals.
pub fn string<'a>(pieces: impl Iterator<Item = &'a str> + Clone) -> Result<Text, String> {
    let pieces = pieces.map(|piece| split_quoted(piece, '"'));
    let mut prefixes = pieces.clone().map(|(prefix, _)| prefix).filter(|prefix| !prefix.is_empty());
    let prefix = prefixes.next().unwrap_or("");
    if let Some(other) = prefixes.find(|other| *other != prefix) {
        return Err(format!("cannot join strings with the prefixes `{prefix}` and `{other}`"));
    }
    let element = element_of(prefix);
    let mut bytes = Vec::new();
    let mut push = |unit: u32| bytes.extend_from_slice(&unit.to_le_bytes()[..element.size() as usize]);
    for (_, body) in pieces {
        decode(body, element, &mut push)?;
    }
    push(0);
    Ok(Text { bytes, element })
}

fn split_quoted(text: &str, quote: char) -> (&str, &str) {
    let (prefix, rest) = text.split_once(quote).unwrap_or(("", text));
    (prefix, rest.strip_suffix(quote).unwrap_or(rest))
}

fn element_of(prefix: &str) -> IntKind {
    match prefix {
        "L" => IntKind::Int,
        "u" => IntKind::UnsignedShort,
        "U" => IntKind::UnsignedInt,
        _ => IntKind::Char,
    }
}

/// Resolves escapes, and encodes as UTF-8, UTF-16 or UTF-32 by the size of `element`.
fn decode(body: &str, element: IntKind, push: &mut impl FnMut(u32)) -> Result<(), String> {
    let mut rest = body;
    while let Some(mut c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c == '\\' {
            let letter = rest.chars().next().ok_or("this literal ends in a backslash")?;
            if letter.is_digit(8) {
                push(take_digits(&mut rest, 8, 3).0);
                continue;
            }
            rest = &rest[letter.len_utf8()..];
            c = match letter {
                'x' => {
                    let (unit, 1..) = take_digits(&mut rest, 16, usize::MAX) else {
                        return Err("`\\x` must be followed by hexadecimal digits".into());
                    };
                    push(unit);
                    continue;
                }
                'u' | 'U' => {
                    let wanted = if letter == 'u' { 4 } else { 8 };
                    let (code, count) = take_digits(&mut rest, 16, wanted);
                    char::from_u32(code).filter(|_| count == wanted).ok_or_else(|| {
                        format!("`\\{letter}` must be followed by {wanted} hexadecimal digits that name a character")
                    })?
                }
                'a' => '\x07',
                'b' => '\x08',
                'e' | 'E' => '\x1b',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            };
        }
        match element.size() {
            1 => c.encode_utf8(&mut [0; 4]).bytes().for_each(|unit| push(unit.into())),
            2 => c.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| push(unit.into())),
            _ => push(c.into()),
        }
    }
    Ok(())
}

/// Reads up to `most` digits, and gives their value and their number.
fn take_digits(rest: &mut &str, radix: u32, most: usize) -> (u32, usize) {
    let digits = rest.chars().take(most).map_while(|c| c.to_digit(radix));
    let (value, count) = digits.fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix) + digit, count + 1));
    *rest = &rest[count..];
    (value, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_takes_the_first_type_that_holds_it() {
        let kind = |text| integer(text).unwrap().kind;
        assert_eq!(kind("2147483647"), IntKind::Int);
        assert_eq!(kind("2147483648"), IntKind::Long);
        assert_eq!(kind("0x8000'0000"), IntKind::UnsignedInt);
        assert_eq!(kind("0b1LLu"), IntKind::UnsignedLongLong);
        assert!(["09", "0x", "1lL", "1uu", "18446744073709551616"].iter().all(|text| integer(text).is_err()));
    }

    #[test]
    fn hexadecimal_floats_round_to_even() {
        let value = |text| float(text).unwrap().0;
        assert_eq!(value("0x1.8p1"), 3.0);
        assert_eq!(value("0x1.00000000000008p0"), 1.0);
        assert_eq!(value("0x1.000000000000080000001p0"), 1.0 + f64::EPSILON);
        assert_eq!(value("0x1p-1074"), f64::from_bits(1));
        assert_eq!(value("0x1p-1075"), 0.0);
        assert_eq!(value("0x1.fffffffffffffp1023"), f64::MAX);
        assert_eq!(value("0x1.ffffffp127f"), f64::INFINITY);
    }

    #[test]
    fn a_prefix_on_one_piece_widens_them_all() {
        let text = string([r#""a\x41""#, "u\"😀\""].into_iter()).unwrap();
        assert_eq!(text.bytes, [b'a', 0, 0x41, 0, 0x3d, 0xd8, 0x00, 0xde, 0, 0]);
    }
}
