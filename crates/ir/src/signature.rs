//! How a function takes its arguments, after the System V rules have split or spilled any structs.

use crate::Type;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// In a call, one for every argument, the variable ones too.
    pub params: Vec<Param>,
    pub returns: Type,
    /// For a function with `...`, the number of fixed parameters.
    pub variadic: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Param {
    pub ty: Type,
    pub passing: Passing,
    /// `restrict`: what is changed through this pointer is reached through no other.
    pub noalias: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    Direct,
    /// A narrow integer that the caller widens to 32 bits.
    Extended(Extension),
    /// A pointer to a struct that the caller copies to the stack; the callee's parameter points at the copy.
    ByValue {
        size: u32,
        align: u32,
    },
    /// The first parameter, pointing at where the result goes. The function returns `void` in the IR, and this
    /// pointer in `%rax`.
    StructReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extension {
    Sign,
    Zero,
}

impl Param {
    pub fn new(ty: Type) -> Param {
        Param { ty, passing: Passing::Direct, noalias: false }
    }

    /// Whether no other pointer that the function starts with reaches what this one does.
    pub fn is_exclusive(&self) -> bool {
        self.noalias || self.is_copied()
    }

    /// Whether it points at the callee's own copy of a struct.
    pub fn is_copied(&self) -> bool {
        matches!(self.passing, Passing::ByValue { .. })
    }
}

impl Signature {
    pub fn new(params: impl IntoIterator<Item = Type>, returns: Type) -> Signature {
        Signature { params: params.into_iter().map(Param::new).collect(), returns, variadic: None }
    }

    /// Whether a call made with `self` passes just what a function defined with `callee` takes. Old-style
    /// declarations and casts let C programs disagree, and such a call must stay a call.
    pub fn matches(&self, callee: &Signature) -> bool {
        let in_memory = |param: &Param| match param.passing {
            Passing::Direct | Passing::Extended(_) => None,
            other => Some(other),
        };
        self.returns == callee.returns
            && callee.variadic.is_none()
            && self.params.len() == callee.params.len()
            && self.params.iter().zip(&callee.params).all(|(a, b)| a.ty == b.ty && in_memory(a) == in_memory(b))
    }
}
