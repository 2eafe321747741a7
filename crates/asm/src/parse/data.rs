//! The directives that lay down data and padding.

use super::{Parsed, Parser};
use crate::encode::MAX_OBJECT_SIZE;
use crate::{Item, SectionKind, Value};

pub const MAX_ALIGNMENT: i64 = 1 << 20;

const BYTE: std::ops::RangeInclusive<i64> = -128..=255;

impl Parser<'_> {
    /// Gives false if the directive is not about data.
    pub(super) fn data_directive(&mut self, directive: &str) -> Parsed<bool> {
        match directive {
            ".byte" => self.integers(1),
            ".short" | ".value" | ".word" | ".hword" | ".2byte" => self.integers(2),
            ".long" | ".int" | ".4byte" => self.integers(4),
            ".quad" | ".8byte" => self.integers(8),
            ".float" | ".single" => self.floats(|text| Some(text.parse::<f32>().ok()?.to_le_bytes().into())),
            ".double" => self.floats(|text| Some(text.parse::<f64>().ok()?.to_le_bytes().into())),
            ".uleb128" => self.leb128(|bytes, number| gimli::leb128::write::unsigned(bytes, number as u64)),
            ".sleb128" => self.leb128(gimli::leb128::write::signed),
            ".ascii" => self.strings(b""),
            ".string" | ".asciz" => self.strings(b"\0"),
            ".zero" | ".space" | ".skip" => self.fill(false),
            ".fill" => self.fill(true),
            ".align" | ".balign" => self.align(false),
            ".p2align" => self.align(true),
            _ => return Ok(false),
        }?;
        Ok(true)
    }

    fn integers(&mut self, size: u8) -> Parsed<()> {
        self.list(|parser| {
            let (start, value) = (parser.scanner, parser.expression()?);
            let (place, bits) = (parser.scanner.place_since(start), 8 * u32::from(size));
            parser.push(match value {
                Value::Constant(number) if size < 8 && !(-1 << (bits - 1)..1 << bits).contains(&number) => {
                    return Err(parser
                        .scanner
                        .error_since(start, format!("the value {number} does not fit in {bits} bits")));
                }
                Value::Constant(number) => Item::Bytes(number.to_le_bytes()[..size.into()].into()),
                Value::Reference(reference) => Item::Address { size, reference, place },
            });
            Ok(())
        })
    }

    fn leb128(&mut self, write: fn(&mut Vec<u8>, i64) -> std::io::Result<usize>) -> Parsed<()> {
        self.list(|parser| {
            let mut bytes = Vec::new();
            write(&mut bytes, parser.number(i64::MIN..=i64::MAX)?).expect("a Vec accepts any bytes");
            parser.push(Item::Bytes(bytes));
            Ok(())
        })
    }

    fn floats(&mut self, encode: fn(&str) -> Option<Vec<u8>>) -> Parsed<()> {
        self.list(|parser| {
            let (start, text) =
                (parser.scanner, parser.scanner.take_while(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)));
            let bytes =
                encode(text).ok_or_else(|| parser.scanner.error_since(start, "expected a floating-point number"))?;
            parser.push(Item::Bytes(bytes));
            Ok(())
        })
    }

    fn strings(&mut self, terminator: &[u8]) -> Parsed<()> {
        self.list(|parser| {
            let mut bytes = parser.scanner.string()?;
            while parser.scanner.peek() == Some('"') {
                bytes.extend(parser.scanner.string()?);
            }
            bytes.extend(terminator);
            parser.push(Item::Bytes(bytes));
            Ok(())
        })
    }

    /// Reads `count, value`, or `count, size, value`.
    fn fill(&mut self, has_size: bool) -> Parsed<()> {
        let (start, count) = (self.scanner, self.number(0..=i32::MAX.into())? as usize);
        let size = if has_size { self.next_number(0..=8)?.unwrap_or(1) as usize } else { 1 };
        // GNU as keeps only four bytes of the value, whatever the size.
        let value =
            self.next_number(if has_size { i32::MIN.into()..=u32::MAX.into() } else { BYTE })?.unwrap_or(0) as u32;
        if value == 0 {
            self.push(Item::Zeros((count * size) as u64));
            return Ok(());
        }
        self.filled_bytes += (count * size) as u64;
        if self.filled_bytes > MAX_OBJECT_SIZE {
            let message = format!("there is too much data: the limit is {} MiB", MAX_OBJECT_SIZE >> 20);
            return Err(self.scanner.error_since(start, message));
        }
        self.push(Item::Bytes(u64::from(value).to_le_bytes()[..size].repeat(count)));
        Ok(())
    }

    fn align(&mut self, is_logarithm: bool) -> Parsed<()> {
        const NOP: u8 = 0x90;
        let start = self.scanner;
        let bytes = if is_logarithm {
            1 << self.number(0..=MAX_ALIGNMENT.ilog2().into())?
        } else {
            self.number(0..=MAX_ALIGNMENT)?
        };
        let bytes = bytes.max(1) as u32;
        if !bytes.is_power_of_two() {
            return Err(self.scanner.error_since(start, "an alignment must be a power of two"));
        }
        let is_code =
            self.sections.current.is_some_and(|section| self.unit.sections[section].kind == SectionKind::Code);
        let fill = self.next_number(BYTE)?.map(|fill| fill as u8).filter(|&fill| !(is_code && fill == NOP));
        let max_skip = self.next_number(0..=MAX_ALIGNMENT)?.map(|most| most as u32).filter(|&most| most > 0);
        self.push(Item::Align { bytes, max_skip, fill });
        Ok(())
    }
}
