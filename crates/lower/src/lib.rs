//! Lowers the typed C tree to IR in the plainest way: every variable gets a stack slot, every use of it is a load,
//! and every loop tests at its bottom. That is what `-O0` runs, and where the optimizer starts.

mod abi;
mod body;
mod globals;
mod source_types;

use optbook_base::{Diagnostic, Symbol};
use optbook_front::typed::Unit;
use optbook_ir::Module;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The optimizer will run, so hints for it are worth writing down.
    pub optimize: bool,
    /// `-fwrapv`: signed arithmetic wraps.
    pub wrapping: bool,
    /// `-fno-strict-aliasing`: any two accesses may overlap, whatever their types.
    pub any_alias: bool,
    /// `-ffast-math`: floating-point arithmetic may be reordered.
    pub fast_math: bool,
}

/// Lowers one translation unit, whose main file is `name`.
pub fn lower(name: Symbol, unit: &Unit, options: Options) -> Result<Module, Diagnostic> {
    let mut globals = globals::Globals::new(name, unit, options);
    while let Some((mut function, signature, definition)) = globals.next_definition() {
        body::lower(&mut globals, &mut function, &signature, definition)?;
        globals.module.add_function(function);
    }
    Ok(globals.finish())
}
