//! Where each instruction of an object ended up, and what it is for.

use crate::{Annotation, Binding, Function, GlobalVariable, Reference, SectionId, Target};
use optbook_base::{SourceTypes, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The file that the object was compiled from.
    pub source: Symbol,
    /// By section, then by address.
    pub functions: Vec<ListedFunction>,
    pub globals: Vec<GlobalVariable>,
    pub types: SourceTypes,
}

/// Offsets in here count from the function's symbol.
#[derive(Clone, Debug)]
pub struct ListedFunction {
    pub function: Function,
    pub binding: Binding,
    pub section: SectionId,
    /// From the start of the section.
    pub start: u64,
    pub size: u32,
    pub instructions: Vec<ListedInstruction>,
    /// The labels inside the function, in order.
    pub labels: Vec<(u32, Target)>,
    pub relocations: Vec<ListedRelocation>,
}

#[derive(Clone, Debug)]
pub struct ListedInstruction {
    pub offset: u32,
    pub length: u8,
    /// Set for padding that aligns the next instruction. It has the annotation of the one before.
    pub is_padding: bool,
    pub annotation: Annotation,
    /// The branch target, or the displacement of the memory operand.
    pub address: Option<Box<Reference>>,
    pub immediate: Option<Box<Reference>>,
}

/// Bytes that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedRelocation {
    pub offset: u32,
    pub size: u8,
    /// Such as `R_X86_64_PC32`.
    pub kind: &'static str,
}
