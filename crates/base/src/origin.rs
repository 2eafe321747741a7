//! Where an instruction came from. No IR or machine instruction exists without an origin.

use crate::{Place, Symbol};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// The C that the instruction serves. Code from a macro has the place where the macro was used.
    pub place: Place,
    /// The call through which it was inlined, in its function's table of inline sites.
    pub inlined_at: Option<InlineSiteId>,
    /// The pass that created it; `None` for code straight from the source.
    pub made_by: Option<Symbol>,
    pub cause: Cause,
}

impl Origin {
    pub fn at(place: Place) -> Origin {
        Origin { place, ..Origin::default() }
    }

    pub fn because(self, cause: Cause) -> Origin {
        Origin { cause, ..self }
    }
}

/// Why an instruction exists, where the C alone does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cause {
    /// It computes the C at its place.
    #[default]
    Source,
    /// It stores an incoming parameter in its variable.
    Parameter,
    /// It works out the address of an element or member.
    Address,
    /// It enters a loop whose test is at the bottom.
    LoopEntry,
    /// It decides whether a loop goes round again.
    LoopTest,
    /// It skips a loop that would run no iteration.
    LoopGuard,
    /// It checks that a vector loop is safe and worth entering.
    VectorGuard,
    /// It folds the lanes of a vector into one value.
    Reduction,
    /// It puts an argument where the callee expects it.
    Argument,
    /// It puts a result where the caller expects it, or takes a call's result.
    ReturnValue,
    Prologue,
    Epilogue,
    /// It saves a value on the stack for lack of a register.
    Spill,
    Reload,
    /// It computes a cheap value again, in place of a reload.
    Rematerialize,
    /// It moves a value between registers for the allocator's sake.
    Copy,
}

crate::id!(
    /// An entry in a function's table of inline sites.
    InlineSiteId,
    "site"
);

/// A call that was replaced by the callee's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InlineSite {
    pub callee: Symbol,
    /// Where the callee is defined.
    pub callee_place: Place,
    /// Where the call stood.
    pub call: Place,
    /// The site through which the call itself was inlined.
    pub parent: Option<InlineSiteId>,
}
