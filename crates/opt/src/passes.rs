//! The table of passes.

use crate::{Context, Remarks, Settings, scalar};
use optbook_base::{Message, message};
use optbook_ir::{Function, Module};

pub struct Pass {
    /// As in `-fno-NAME` and `--passes`.
    pub name: &'static str,
    pub description: fn() -> Message,
    pub(crate) run: Run,
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    /// Runs on each function in turn. It may assume that every block is reachable, and must leave it so.
    Function(fn(&mut Function, &mut Context)),
    /// Returns whether it changed anything.
    Module(fn(&mut Module, &Settings, &mut Remarks) -> bool),
}

pub static PASSES: &[Pass] = &[
    Pass::function("dce", scalar::dce::run, || message!("Removes code whose result is never used.")),
    Pass::module("constant-p", scalar::constant_p::run, || {
        message!("Decides each `__builtin_constant_p` that is still open.")
    }),
    // Loops.
];

impl Pass {
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    const fn function(name: &'static str, run: fn(&mut Function, &mut Context), description: fn() -> Message) -> Pass {
        Pass { name, description, run: Run::Function(run) }
    }

    const fn module(
        name: &'static str,
        run: fn(&mut Module, &Settings, &mut Remarks) -> bool,
        description: fn() -> Message,
    ) -> Pass {
        Pass { name, description, run: Run::Module(run) }
    }
}
