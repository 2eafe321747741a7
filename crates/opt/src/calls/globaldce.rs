//! Removes the functions and globals that nothing refers to.
//!
//! ```text
//! static int unused(void) { ... }    becomes    nothing
//! ```
//!
//! Whatever another file can name must stay, and with it all that it refers to. Link-time optimization leaves few
//! such names, which is why it removes so much more.

use crate::{Remarks, Settings};
use optbook_base::{Outcome, Place, Symbol, message};
use optbook_ir::{Function, Linkage, Module, Value};
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, _: &Settings, remarks: &mut Remarks) -> bool {
    let is_visible = |linkage: Linkage| matches!(linkage, Linkage::External | Linkage::Weak);
    // ANCHOR: globaldce
    let functions = module.definitions().filter(|function| is_visible(function.linkage) || function.attributes.used);
    let globals = module
        .globals
        .values()
        .filter(|global| global.initializer.is_some() && is_visible(global.linkage) || global.used);
    let mut pending: Vec<Symbol> =
        functions.map(|function| function.name).chain(globals.map(|global| global.name)).collect();
    let mut live = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if live.insert(name) {
            pending.extend(module.functions.get(&name).into_iter().flat_map(symbols_in));
            let contents = module.globals.get(&name).and_then(|global| global.initializer.as_ref());
            pending.extend(
                contents.into_iter().flat_map(|contents| &contents.relocations).map(|relocation| relocation.symbol),
            );
        }
    }
    // ANCHOR_END: globaldce
    let before = module.functions.len() + module.globals.len();
    let mut keep = |name: Symbol, place: Place, is_worth_telling: bool| {
        if !live.contains(&name) && is_worth_telling {
            remarks.add(Outcome::Done, name, place, "unused", || {
                message!("removed `{name}`: nothing refers to it any more", name = name)
            });
        }
        live.contains(&name)
    };
    module.functions.retain(|&name, function| keep(name, function.place, function.has_body()));
    module
        .globals
        .retain(|&name, global| keep(name, global.place, global.initializer.is_some() && global.source.is_some()));
    module.functions.len() + module.globals.len() != before
}

/// The functions and globals that a function names, once per mention.
pub fn symbols_in(function: &Function) -> impl Iterator<Item = Symbol> + '_ {
    let operands = function.all_insts().flat_map(|inst| &function[inst].operands);
    operands.filter_map(|operand| if let Value::Global(name, _) = operand { Some(*name) } else { None })
}
