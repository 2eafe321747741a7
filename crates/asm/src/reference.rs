//! Addresses that are known only by name until the code is laid out or linked.

use optbook_base::Symbol;
use serde::{Deserialize, Serialize};

optbook_base::id!(
    /// A nameless position, private to its unit. It prints as `.L7`.
    Label,
    ".L"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Label(Label),
    Symbol(Symbol),
}

/// `target - minus + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub target: Target,
    pub minus: Option<Target>,
    pub addend: i64,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Direct,
    /// `name@GOTPCREL`: the slot that holds the target's address, in place of the target itself.
    Got,
}

/// A number, or an expression that layout or linking turns into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(i64),
    Reference(Reference),
}

impl Reference {
    pub fn plus(self, addend: i64) -> Reference {
        Reference { addend: self.addend.wrapping_add(addend), ..self }
    }

    pub fn minus(self, other: impl Into<Target>) -> Reference {
        Reference { minus: Some(other.into()), ..self }
    }
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target::Label(label)
    }
}

impl From<Symbol> for Target {
    fn from(name: Symbol) -> Target {
        Target::Symbol(name)
    }
}

impl<T: Into<Target>> From<T> for Reference {
    fn from(target: T) -> Reference {
        Reference { target: target.into(), minus: None, addend: 0, access: Access::Direct }
    }
}
