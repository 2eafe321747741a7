//! Cuts a module down to what is worth showing or running.

use crate::harness;
use optbook_base::Symbol;
use optbook_ir::{Module, Value};
use rustc_hash::FxHashSet;

/// Drops the functions and globals that cannot be reached from those for which `is_root` holds.
pub fn keep_reachable(module: &mut Module, is_root: impl Fn(Symbol) -> bool) {
    let mut pending: Vec<Symbol> =
        module.functions.keys().chain(module.globals.keys()).copied().filter(|&name| is_root(name)).collect();
    let mut reached = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if !reached.insert(name) {
            continue;
        }
        if let Some(function) = module.functions.get(&name) {
            let operands = function.all_insts().flat_map(|inst| &function[inst].operands);
            pending.extend(
                operands.filter_map(|operand| if let Value::Global(name, _) = operand { Some(name) } else { None }),
            );
        }
        let initializer = module.globals.get(&name).and_then(|global| global.initializer.as_ref());
        pending.extend(
            initializer.iter().flat_map(|initializer| &initializer.relocations).map(|relocation| relocation.symbol),
        );
    }
    module.functions.retain(|name, _| reached.contains(name));
    module.globals.retain(|name, _| reached.contains(name));
}

/// The IR of what the user wrote, without the harness and the data that only it uses.
pub fn shown_ir<'a>(modules: impl IntoIterator<Item = &'a Module>) -> String {
    let show = |whole: &Module| {
        let mut module = whole.clone();
        let is_function = |name| whole.functions.get(&name).is_some_and(|function| function.has_body());
        let is_variable = |name: Symbol| {
            whole.globals.get(&name).is_some_and(|global| global.initializer.is_some() && !name.starts_with(".L"))
        };
        keep_reachable(&mut module, |name| !name.contains(harness::PREFIX) && (is_function(name) || is_variable(name)));
        optbook_ir::text::print(&module)
    };
    modules.into_iter().map(show).collect::<Vec<_>>().join("\n")
}
