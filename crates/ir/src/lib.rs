//! The SSA intermediate representation. It prints as a subset of LLVM IR.
//!
//! A [`Module`] holds [`Function`]s and [`Global`]s. A function is a list of [`Block`]s, each a list of
//! instructions: phis first, one terminator last. Ids are never reused, so side tables stay valid across edits.
//! Code changes only through the editor (`edit.rs` and `edit_cfg.rs`), which keeps uses and predecessors right.

pub mod analysis;
mod builder;
mod copy;
mod edit;
mod edit_cfg;
pub mod fold;
mod function;
mod instruction;
mod module;
mod names;
mod signature;
mod spelling;
mod ssa;
pub mod text;
mod types;
mod value;
mod verify;

pub use builder::Builder;
pub use copy::{CopyMap, Region};
pub use edit::Position;
pub use function::{Attributes, Block, Function, Heat, Inlining, Inst, Use};
pub use instruction::{
    Access, AliasClass, BinaryOp, CastOp, Flags, FloatPredicate, Instruction, Intrinsic, Op, Predicate,
};
pub use module::{Global, Initializer, Linkage, Module, Relocation};
pub use signature::{Extension, Param, Passing, Signature};
pub use ssa::SsaUpdater;
pub use types::{Scalar, Type};
pub use value::Value;
pub use verify::{verify, verify_function};
