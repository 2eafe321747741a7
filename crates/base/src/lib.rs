//! The vocabulary that every other crate shares: names, places in the source, origins of code,
//! translatable messages, remarks and diagnostics.

mod diagnostic;
mod message;
mod origin;
mod place;
mod remark;
mod render;
mod source;
mod symbol;
mod variable;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use message::{Argument, Message};
pub use origin::{Cause, InlineSite, InlineSiteId, Origin};
pub use place::Place;
pub use remark::{Outcome, Remark};
pub use source::{Sources, decode, unix_lines};
pub use symbol::Symbol;
pub use variable::{Member, Scope, SourceType, SourceTypeId, SourceTypes, Variable, VariableId};

/// A hash map that iterates in insertion order, so that output never depends on hash order.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// A hash set that iterates in insertion order.
pub type OrderedSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;

/// Declares a typed 32-bit index into a `cranelift_entity` table.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
