//! x86-64 assembly for optbook: text both ways, encoding, objects and DWARF.
//!
//! Everything turns on one model, the [`Unit`]. The back end builds one, and so does [`parse`] from AT&T text.
//! [`print`] writes it as text, and [`encode`] as an ELF object with a [`Listing`] of where each instruction fell.

mod dwarf;
mod encode;
mod forms;
mod function;
mod instruction;
mod listing;
mod parse;
mod print;
mod reference;
mod relocation;
mod unit;

pub use encode::{EncodeOptions, Object, encode};
pub use function::{FrameSlot, Function, GlobalVariable, SlotUse};
pub use instruction::{Annotation, Instruction, Memory, Operand, is_placeholder};
pub use listing::{ListedFunction, ListedInstruction, ListedRelocation, Listing};
pub use parse::parse;
pub use print::{Formatter, PrintOptions, Syntax, Text, print};
pub use reference::{Access, Label, Reference, Target, Value};
pub use unit::{Binding, Cfi, Item, RUNTIME_CONSTANTS, Section, SectionId, SectionKind, SymbolInfo, SymbolKind, Unit};
