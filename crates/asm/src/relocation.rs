//! Finished bytes, and the holes in them that only the linker can fill.

use crate::SectionId;
use object::elf;
use optbook_base::Symbol;

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    pub base: Base,
    pub addend: i64,
}

/// What a relocation counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Symbol(Symbol),
    Section(SectionId),
    /// One of the DWARF sections, by name.
    Table(&'static str),
}

/// Each number is a width in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Absolute(u8),
    /// Four bytes that the processor extends by their sign.
    AbsoluteSigned,
    Relative(u8),
    Branch,
    Got,
    /// A `mov` from the global offset table, which the linker may turn into `lea`.
    GotLoad,
}

impl RelocationKind {
    pub fn size(self) -> u8 {
        match self {
            RelocationKind::Absolute(size) | RelocationKind::Relative(size) => size,
            _ => 4,
        }
    }

    pub fn is_relative(self) -> bool {
        !matches!(self, RelocationKind::Absolute(_) | RelocationKind::AbsoluteSigned)
    }

    /// The ELF type and its name.
    pub fn elf(self) -> (elf::RelocationType, &'static str) {
        macro_rules! named {
            ($name:ident) => {
                (elf::$name, stringify!($name))
            };
        }
        match self {
            RelocationKind::Absolute(1) => named!(R_X86_64_8),
            RelocationKind::Absolute(2) => named!(R_X86_64_16),
            RelocationKind::Absolute(4) => named!(R_X86_64_32),
            RelocationKind::Absolute(_) => named!(R_X86_64_64),
            RelocationKind::AbsoluteSigned => named!(R_X86_64_32S),
            RelocationKind::Relative(1) => named!(R_X86_64_PC8),
            RelocationKind::Relative(2) => named!(R_X86_64_PC16),
            RelocationKind::Relative(4) => named!(R_X86_64_PC32),
            RelocationKind::Relative(_) => named!(R_X86_64_PC64),
            RelocationKind::Branch => named!(R_X86_64_PLT32),
            RelocationKind::Got => named!(R_X86_64_GOTPCREL),
            RelocationKind::GotLoad => named!(R_X86_64_REX_GOTPCRELX),
        }
    }
}

/// A name for a table of ELF or DWARF, where a zero byte ends a string and an empty string may end a list.
pub fn string(text: &str) -> Vec<u8> {
    if text.is_empty() { "?".into() } else { text.replace('\0', "?").into() }
}
