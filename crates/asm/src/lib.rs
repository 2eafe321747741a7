//! x86-64 assembly for optbook: text both ways, encoding, objects and DWARF.
//!
//! Everything turns on one model, the [`Unit`]. The back end and the assembler both produce it.

mod forms;
mod function;
mod instruction;
mod reference;
mod unit;

pub use function::{FrameSlot, Function, GlobalVariable, SlotUse};
pub use instruction::{Annotation, Instruction, Memory, Operand};
pub use reference::{Access, Label, Reference, Target, Value};
pub use unit::{Binding, Cfi, Item, RUNTIME_CONSTANTS, Section, SectionId, SectionKind, SymbolInfo, SymbolKind, Unit};
