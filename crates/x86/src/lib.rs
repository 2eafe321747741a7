//! The x86-64 back end. Each function goes through the steps of [`generate`], one module each.

mod allocate;
mod condition;
mod data;
mod emit;
mod frame;
mod layout;
mod limits;
mod mir;
mod options;
mod peephole;
mod registers;
mod select;

pub use options::{Options, Step};

use optbook_asm::Unit;
use optbook_base::Diagnostic;
use optbook_ir::Module;

/// Compiles a module to assembly. It accepts the IR as any pass leaves it.
pub fn generate(module: &Module, options: &Options) -> Result<Unit, Diagnostic> {
    let mut unit = Unit::new(module.name);
    let mut pool = data::Pool::new(&mut unit);
    for source in module.definitions() {
        limits::check(source)?;
        let mut function = select::select(source, options, &mut pool);
        allocate::allocate(&mut function, options).map_err(|fault| {
            Diagnostic::error(source.place, format!("internal error: wrong registers in `{}`: {fault}", source.name))
        })?;
        if options.runs(Step::Peephole) {
            peephole::improve(&mut function);
        }
        let frame = frame::build(&mut function, options);
        layout::place_blocks(&mut function, options);
        emit::emit(pool.unit, source, &function, &frame, options);
    }
    pool.finish();
    data::add_globals(&mut unit, module, options);
    Ok(unit)
}
