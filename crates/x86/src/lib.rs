//! optbook's x86-64 back end: selection, register allocation and frames.

mod options;

pub use options::{Options, Step};

use optbook_base::{Diagnostic, Remark};

/// Compiles a module to assembly, and adds what it has to say about its choices to `remarks`.
pub fn generate(
    module: &optbook_ir::Module,
    _options: &Options,
    _remarks: &mut Vec<Remark>,
) -> Result<optbook_asm::Unit, Diagnostic> {
    Ok(optbook_asm::Unit::new(module.name))
}
