//! Collects what gimli writes, with the relocations that it asks for.

use crate::relocation::{Base, Contents, Relocation, RelocationKind};
use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, RelocationTarget};
use optbook_base::{Diagnostic, OrderedSet};

pub struct Table {
    pub name: &'static str,
    pub contents: Contents,
}

/// Numbers the symbols and sections that addresses count from, since gimli knows them only by number.
#[derive(Default)]
pub struct Bases(OrderedSet<Base>);

impl Bases {
    pub fn address(&mut self, base: Base, offset: u64) -> Address {
        Address::Symbol { symbol: self.0.insert_full(base).0, addend: offset as i64 }
    }
}

#[derive(Clone)]
pub struct TableWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<gimli::write::Relocation>,
}

impl Default for TableWriter {
    fn default() -> TableWriter {
        TableWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for TableWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

impl TableWriter {
    /// The table, unless it is empty.
    pub fn finish(self, id: gimli::SectionId, bases: &Bases) -> Option<Table> {
        let convert = |relocation: gimli::write::Relocation| Relocation {
            offset: relocation.offset as u64,
            kind: match relocation.eh_pe {
                Some(_) => RelocationKind::Relative(relocation.size),
                None => RelocationKind::Absolute(relocation.size),
            },
            base: match relocation.target {
                RelocationTarget::Symbol(index) => bases.0[index],
                RelocationTarget::Section(section) => Base::Table(section.name()),
            },
            addend: relocation.addend,
        };
        let contents =
            Contents { bytes: self.bytes.into_vec(), relocations: self.relocations.into_iter().map(convert).collect() };
        (!contents.bytes.is_empty()).then_some(Table { name: id.name(), contents })
    }
}

pub fn unwritable(error: gimli::write::Error) -> Diagnostic {
    Diagnostic::general(format!("cannot write the unwind tables or debug information: {error}"))
}
