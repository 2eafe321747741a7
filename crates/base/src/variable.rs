//! C variables and their types, as the debugger and the step player show them.

use crate::{InlineSiteId, Place, Symbol};
use cranelift_entity::PrimaryMap;
use serde::{Deserialize, Serialize};

crate::id!(
    /// An entry in a function's table of variables.
    VariableId,
    "variable"
);

crate::id!(
    /// An entry in a module's [`SourceTypes`].
    SourceTypeId,
    "type"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: Symbol,
    pub ty: SourceTypeId,
    pub place: Place,
    pub scope: Scope,
    /// Set when the variable belongs to a function that was inlined.
    pub inlined_at: Option<InlineSiteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    Parameter,
    /// The function's outermost block.
    Function,
    /// An inner block, by its lines.
    Block {
        first_line: u32,
        last_line: u32,
    },
}

pub type SourceTypes = PrimaryMap<SourceTypeId, SourceType>;

/// A C type. Sizes and offsets are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SourceType {
    Void,
    Bool,
    Integer { name: Symbol, size: u8, signed: bool },
    Float { name: Symbol, size: u8 },
    Pointer(SourceTypeId),
    Array { element: SourceTypeId, length: Option<u64> },
    Record { name: Option<Symbol>, is_union: bool, size: u64, members: Vec<Member> },
    Enum { name: Option<Symbol>, size: u8, values: Vec<(Symbol, i64)> },
    Function { returns: SourceTypeId, parameters: Vec<SourceTypeId> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: SourceTypeId,
    pub offset: u64,
    /// For a bit-field: its first bit, counted from `offset`, and its width.
    pub bits: Option<(u8, u8)>,
}
