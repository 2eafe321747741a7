//! Values in memory, written as C would write them.

use optbook_base::{Member, SourceType, SourceTypeId, SourceTypes};

/// How many elements of an array, and how many bytes of a string, are shown.
const MOST_ELEMENTS: u64 = 32;
const MOST_CHARACTERS: u64 = 1000;

/// A C type, with the table that it belongs to.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub types: &'a SourceTypes,
    pub id: SourceTypeId,
}

/// The little-endian number in up to eight bytes.
pub fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn signed(bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len().clamp(1, 8);
    (unsigned(bytes) as i64) << unused >> unused
}

/// A `float` or a `double`, with the fewest digits that tell it from its neighbours.
pub fn real(bytes: &[u8]) -> String {
    let bits = unsigned(bytes);
    if bytes.len() == 4 { format!("{:?}", f32::from_bits(bits as u32)) } else { format!("{:?}", f64::from_bits(bits)) }
}

/// The string at `address`, in quotes. `byte_at` reads the memory.
pub fn string(address: u64, byte_at: impl Fn(u64) -> Option<u8>) -> Option<String> {
    byte_at(address)?;
    let bytes: Vec<u8> =
        (address..address + MOST_CHARACTERS).map_while(byte_at).take_while(|&byte| byte != 0).collect();
    Some(quoted(&bytes) + if bytes.len() as u64 == MOST_CHARACTERS { "…" } else { "" })
}

fn quoted(bytes: &[u8]) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    format!("\"{}\"", String::from_utf8_lossy(bytes).chars().map(escape).collect::<String>())
}

impl<'a> Typed<'a> {
    pub fn kind(self) -> &'a SourceType {
        &self.types[self.id]
    }

    pub fn other(self, id: SourceTypeId) -> Typed<'a> {
        Typed { id, ..self }
    }

    pub fn size(self) -> u64 {
        match *self.kind() {
            SourceType::Void | SourceType::Function { .. } => 0,
            SourceType::Bool => 1,
            SourceType::Integer { size, .. } | SourceType::Float { size, .. } | SourceType::Enum { size, .. } => {
                size.into()
            }
            SourceType::Pointer(_) => 8,
            SourceType::Array { element, length } => self.other(element).size().saturating_mul(length.unwrap_or(0)),
            SourceType::Record { size, .. } => size,
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(
            self.kind(),
            SourceType::Void | SourceType::Array { .. } | SourceType::Record { .. } | SourceType::Function { .. }
        )
    }

    pub fn is_plain_char(self) -> bool {
        matches!(self.kind(), SourceType::Integer { name, .. } if *name == "char")
    }

    /// The value whose bytes start at `bytes`. `pointer` may give better words for an address with this target type.
    pub fn show(self, bytes: &[u8], pointer: &dyn Fn(u64, Typed) -> Option<String>) -> String {
        let own = &bytes[..bytes.len().min(self.size() as usize)];
        match self.kind() {
            SourceType::Array { element, length } => {
                self.other(*element).show_elements(own, length.unwrap_or(0), pointer)
            }
            SourceType::Record { members, .. } => {
                let shown = members.iter().filter(|member| member.name.is_some() || member.bits.is_none());
                let parts: Vec<String> = shown.map(|member| self.show_member(member, own, pointer)).collect();
                format!("{{{}}}", parts.join(", "))
            }
            _ if (own.len() as u64) < self.size() => "?".into(),
            SourceType::Integer { signed: false, .. } | SourceType::Bool => unsigned(own).to_string(),
            SourceType::Float { .. } => real(own),
            SourceType::Pointer(_) if unsigned(own) == 0 => "NULL".into(),
            SourceType::Pointer(target) => {
                pointer(unsigned(own), self.other(*target)).unwrap_or_else(|| format!("{:#x}", unsigned(own)))
            }
            _ => signed(own).to_string(),
        }
    }

    fn show_elements(self, bytes: &[u8], length: u64, pointer: &dyn Fn(u64, Typed) -> Option<String>) -> String {
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        if self.is_plain_char() && text.len() < bytes.len() && bytes[text.len()..].iter().all(|&byte| byte == 0) {
            return quoted(text);
        }
        let elements = bytes.chunks(self.size().max(1) as usize).take(MOST_ELEMENTS as usize);
        let mut parts: Vec<String> = elements.map(|element| self.show(element, pointer)).collect();
        if (parts.len() as u64) < length {
            parts.push("…".into());
        }
        format!("{{{}}}", parts.join(", "))
    }

    fn show_member(self, member: &Member, record: &[u8], pointer: &dyn Fn(u64, Typed) -> Option<String>) -> String {
        let (ty, bytes) = (self.other(member.ty), record.get(member.offset as usize..).unwrap_or_default());
        let value = match member.bits {
            None => ty.show(bytes, pointer),
            Some((first, width)) => {
                let word = bytes.iter().take(9).rev().fold(0, |word: u128, &byte| word << 8 | u128::from(byte));
                let (raised, unused) = (word << (128 - u32::from(first) - u32::from(width)), 128 - u32::from(width));
                match ty.kind() {
                    SourceType::Integer { signed: true, .. } => (raised as i128 >> unused).to_string(),
                    _ => (raised >> unused).to_string(),
                }
            }
        };
        member.name.map_or_else(|| value.clone(), |name| format!(".{name} = {value}"))
    }
}

/// Bytes of no known type: as a signed number, or in hexadecimal if they look like an address.
pub fn untyped(bytes: &[u8], pointer: &dyn Fn(u64) -> Option<String>) -> String {
    if bytes.len() > 8 {
        return format!("0x{}", bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>());
    }
    match signed(bytes) {
        number if bytes.len() < 8 => number.to_string(),
        number if number.unsigned_abs() < 1 << 32 => pointer(number as u64).unwrap_or_else(|| number.to_string()),
        number => pointer(number as u64).unwrap_or_else(|| format!("{number:#x}")),
    }
}
