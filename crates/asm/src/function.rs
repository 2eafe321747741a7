//! What the C said about a unit's functions and variables, for notes, the step player and the debugger.

use cranelift_entity::PrimaryMap;
use iced_x86::Register;
use optbook_base::{InlineSite, InlineSiteId, Place, SourceTypeId, Symbol, Variable, VariableId};

/// A function's code runs from the `Item::Symbol` of its name to the matching `Item::End`, or to the next function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub name: Symbol,
    pub place: Place,
    /// A `SourceType::Function` in the unit's types, if known.
    pub signature: Option<SourceTypeId>,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub inline_sites: PrimaryMap<InlineSiteId, InlineSite>,
    pub frame: Vec<FrameSlot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSlot {
    /// From the canonical frame address, the stack pointer before the call. The return address is at -8.
    pub offset: i64,
    pub size: u64,
    pub holds: SlotUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotUse {
    /// The variable lives here for as long as it is in scope.
    Variable(VariableId),
    /// A value for which there was no register.
    Spill(Option<VariableId>),
    SavedRegister(Register),
    /// Memory with no name in the C: a compound literal, a returned struct.
    Temporary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalVariable {
    pub symbol: Symbol,
    /// Its name in the C, which for a static local differs from its symbol.
    pub name: Symbol,
    pub ty: SourceTypeId,
    pub place: Place,
}
