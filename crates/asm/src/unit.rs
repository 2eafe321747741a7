//! The contents of one assembly file.

use crate::{Function, GlobalVariable, Instruction, Label, Reference, Value};
use cranelift_entity::{EntityRef, PrimaryMap};
use iced_x86::Register;
use optbook_base::{OrderedMap, Origin, Place, SourceTypes, Symbol};
use rustc_hash::FxHashMap;

/// The section that lists the run-time constants' uses. `runtime_const.c` in the C library reads its records.
pub const RUNTIME_CONSTANTS: &str = "optbook_runtime_constants";

optbook_base::id!(
    /// An entry in [`Unit::sections`].
    SectionId,
    "section"
);

#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The file that it was compiled from.
    pub source: Symbol,
    pub sections: PrimaryMap<SectionId, Section>,
    /// A symbol that is not listed is local if the unit defines it, and global if not.
    pub symbols: OrderedMap<Symbol, SymbolInfo>,
    pub functions: Vec<Function>,
    pub globals: Vec<GlobalVariable>,
    pub types: SourceTypes,
    section_ids: FxHashMap<Symbol, SectionId>,
    label_count: usize,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: Symbol,
    pub kind: SectionKind,
    /// The name of its COMDAT group. The linker keeps the first group of each name.
    pub group: Option<Symbol>,
    /// Whether `--gc-sections` must keep it even if nothing refers to it.
    pub retain: bool,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Code,
    ReadOnly,
    Data,
    /// Writable zeros that take no room in the file.
    Zeros,
    /// Not loaded when the program runs.
    Note,
}

#[derive(Clone, Debug)]
pub enum Item {
    Label(Label),
    /// Defines the symbol here.
    Symbol(Symbol),
    /// The symbol's function or object ends here, which gives its size.
    End(Symbol),
    /// Pads to a multiple of `bytes`, a power of two, unless that takes more than `max_skip` bytes.
    /// Without `fill`, code is padded with `nop` and data with zeros. See [`Item::align`].
    Align {
        bytes: u32,
        max_skip: Option<u32>,
        fill: Option<u8>,
    },
    Bytes(Vec<u8>),
    Zeros(u64),
    /// An address or a difference of addresses, `size` bytes wide. See [`Item::address`].
    Address {
        size: u8,
        reference: Reference,
        place: Place,
    },
    Instruction(Instruction),
    Cfi(Cfi),
}

/// Call frame information: how to find the caller's frame from here on. Each is the `.cfi_` directive of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi {
    StartProc,
    EndProc,
    DefCfa(Register, i32),
    DefCfaRegister(Register),
    DefCfaOffset(i32),
    /// The caller's value of the register is at this offset from the canonical frame address.
    Offset(Register, i32),
    Restore(Register),
    Undefined(Register),
    RememberState,
    RestoreState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SymbolInfo {
    pub binding: Binding,
    pub kind: SymbolKind,
    pub hidden: bool,
    /// For a symbol that has no [`Item::End`].
    pub size: Option<Value>,
    /// The alignment of a common symbol, whose `size` bytes the linker provides.
    pub common: Option<u32>,
    /// Set for a symbol that is another name for something, as `.set` makes.
    pub alias: Option<Value>,
    /// Where errors about it point.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Unknown,
    Function,
    Object,
}

impl Item {
    pub fn align(bytes: u32) -> Item {
        Item::Align { bytes, max_skip: None, fill: None }
    }

    pub fn address(size: u8, reference: impl Into<Reference>) -> Item {
        Item::Address { size, reference: reference.into(), place: Place::default() }
    }
}

impl From<Instruction> for Item {
    fn from(instruction: Instruction) -> Item {
        Item::Instruction(instruction)
    }
}

impl From<Cfi> for Item {
    fn from(cfi: Cfi) -> Item {
        Item::Cfi(cfi)
    }
}

impl Unit {
    pub fn new(source: Symbol) -> Unit {
        Unit { source, ..Unit::default() }
    }

    /// The section of this name, which is created with `kind` if it is new.
    pub fn section(&mut self, name: impl Into<Symbol>, kind: SectionKind) -> SectionId {
        let name = name.into();
        let create = || self.sections.push(Section { name, kind, group: None, retain: false, items: Vec::new() });
        *self.section_ids.entry(name).or_insert_with(create)
    }

    pub fn push(&mut self, section: SectionId, item: impl Into<Item>) {
        self.sections[section].items.push(item.into());
    }

    /// The attributes of a symbol, to fill in.
    pub fn symbol(&mut self, name: Symbol) -> &mut SymbolInfo {
        self.symbols.entry(name).or_default()
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    pub fn label_count(&self) -> usize {
        self.label_count
    }

    /// Reads `variable`, which is 4 or 8 bytes wide, as a run-time constant into `register`.
    /// Returns the items for the code, and records the use so that it can be patched.
    pub fn runtime_constant(
        &mut self,
        register: Register,
        variable: Reference,
        width: u8,
        origin: Origin,
    ) -> [Item; 2] {
        let after = self.new_label();
        let records = self.section(RUNTIME_CONSTANTS, SectionKind::Data);
        self.sections[records].items.extend([
            Item::align(8),
            Item::address(8, Reference::from(after).plus(-i64::from(width))),
            Item::address(8, variable),
            Item::address(8, Symbol::from("__runtime_const_unpatched")),
            Item::Bytes(u64::from(width).to_le_bytes().to_vec()),
        ]);
        [Instruction::placeholder(register, width, origin).into(), Item::Label(after)]
    }
}

/// Whether a name is for the assembler only, and stays out of the symbol table.
pub(crate) fn is_temporary(name: Symbol) -> bool {
    name.starts_with(".L")
}
