//! Link-time merging: makes one module of many, as the linker would make one program of them.
//!
//! Nothing is optimized here. But once the whole program is one module, every name that no outside object needs can
//! become `static`, and the ordinary passes may then inline, specialize and remove what lay in other files.

use optbook_base::{Diagnostic, Place, SourceType, SourceTypeId, Symbol};
use optbook_ir::{Function, Global, Linkage, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The back end may write calls to these after the optimizer has seen the last one.
const CALLED_BY_BACK_END: [&str; 3] = ["memcpy", "memmove", "memset"];

/// Which of two things with one name the linker takes. Later ones beat earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    Inline,
    Weak,
    Strong,
}

/// Merges modules. `is_visible` says which names must stay visible: the entry point, and any that an object without
/// IR defines or refers to.
pub fn merge(mut modules: Vec<Module>, is_visible: &dyn Fn(Symbol) -> bool) -> Result<Module, Diagnostic> {
    rename_clashing_statics(&mut modules, is_visible);
    let mut merged = Module { name: modules.first().map(|first| first.name).unwrap_or_default(), ..Module::default() };
    let mut chosen: FxHashMap<Symbol, (Strength, Symbol, Place)> = FxHashMap::default();
    // ANCHOR: merge
    for mut module in modules {
        adopt_types(&mut merged, &mut module);
        let file = module.name;
        let mut wins = |name: Symbol, strength: Strength, place: Place| match chosen.get(&name) {
            Some(&(Strength::Strong, first, earlier)) if strength == Strength::Strong => {
                let message = format!("`{name}` is defined twice, in `{first}` and in `{file}`");
                Err(Diagnostic::error(place, message).label(earlier, "it is first defined here"))
            }
            Some(&(held, ..)) if held >= strength => Ok(false),
            _ => {
                chosen.insert(name, (strength, file, place));
                Ok(true)
            }
        };
        for (name, function) in module.functions {
            if wins(name, strength(function.linkage, function.has_body()), function.place)? {
                merged.globals.shift_remove(&name);
                merged.add_function(function);
            }
        }
        for (name, global) in module.globals {
            if wins(name, strength(global.linkage, global.initializer.is_some()), global.place)? {
                merged.functions.shift_remove(&name);
                merged.add_global(global);
            }
        }
    }
    // ANCHOR_END: merge
    // ANCHOR: internalize
    let is_hidden = |name: Symbol| !is_visible(name) && !CALLED_BY_BACK_END.contains(&name.as_str());
    for function in merged.functions.values_mut().filter(|function| function.has_body()) {
        if is_hidden(function.name) && !function.attributes.used {
            function.linkage = Linkage::Internal;
        }
    }
    for global in merged.globals.values_mut().filter(|global| global.initializer.is_some()) {
        if is_hidden(global.name) && !global.used {
            global.linkage = Linkage::Internal;
        }
    }
    // ANCHOR_END: internalize
    Ok(merged)
}

fn strength(linkage: Linkage, is_defined: bool) -> Strength {
    match (linkage, is_defined) {
        (Linkage::Weak, false) => Strength::WeakDeclaration,
        (_, false) => Strength::Declaration,
        (Linkage::Inline, true) => Strength::Inline,
        (Linkage::Weak, true) => Strength::Weak,
        (Linkage::External | Linkage::Internal, true) => Strength::Strong,
    }
}

fn names(module: &Module) -> impl Iterator<Item = (Symbol, Linkage)> + '_ {
    let functions = module.functions.values().map(|function| (function.name, function.linkage));
    functions.chain(module.globals.values().map(|global| (global.name, global.linkage)))
}

/// A `static` keeps its name if it is the first to have it, and else gets a number: `helper.1`.
fn rename_clashing_statics(modules: &mut [Module], is_visible: &dyn Fn(Symbol) -> bool) {
    let all: FxHashSet<Symbol> = modules.iter().flat_map(names).map(|(name, _)| name).collect();
    let mut taken: FxHashSet<Symbol> = modules
        .iter()
        .flat_map(names)
        .filter(|&(_, linkage)| linkage != Linkage::Internal)
        .map(|(name, _)| name)
        .collect();
    let mut last_number: FxHashMap<Symbol, u32> = FxHashMap::default();
    for module in modules {
        let mut renamed = FxHashMap::default();
        for (name, _) in names(module).filter(|&(_, linkage)| linkage == Linkage::Internal) {
            let mut fresh = name;
            while fresh != name && all.contains(&fresh) || is_visible(fresh) || !taken.insert(fresh) {
                let number = last_number.entry(name).or_default();
                *number += 1;
                fresh = Symbol::from(&format!("{name}.{number}"));
            }
            if fresh != name {
                renamed.insert(name, fresh);
            }
        }
        if !renamed.is_empty() {
            rename(module, |name| renamed.get(&name).copied().unwrap_or(name));
        }
    }
}

fn rename(module: &mut Module, new_name: impl Fn(Symbol) -> Symbol) {
    for mut function in std::mem::take(&mut module.functions).into_values() {
        function.name = new_name(function.name);
        for inst in function.all_insts().collect::<Vec<_>>() {
            for index in 0..function[inst].operands.len() {
                if let Value::Global(name, offset) = function[inst].operands[index] {
                    function.set_operand(inst, index, Value::Global(new_name(name), offset));
                }
            }
        }
        module.add_function(function);
    }
    for mut global in std::mem::take(&mut module.globals).into_values() {
        global.name = new_name(global.name);
        let relocations = global.initializer.iter_mut().flat_map(|contents| &mut contents.relocations);
        relocations.for_each(|relocation| relocation.symbol = new_name(relocation.symbol));
        module.add_global(global);
    }
}

/// Moves a module's C types to the end of the merged table, and renumbers all that refer to them.
fn adopt_types(merged: &mut Module, module: &mut Module) {
    let first = merged.types.len() as u32;
    let renumber = |id: &mut SourceTypeId| *id = SourceTypeId::from_u32(first + id.as_u32());
    for (_, mut ty) in std::mem::take(&mut module.types) {
        match &mut ty {
            SourceType::Pointer(inner) | SourceType::Array { element: inner, .. } => renumber(inner),
            SourceType::Record { members, .. } => members.iter_mut().for_each(|member| renumber(&mut member.ty)),
            SourceType::Function { returns, parameters } => parameters.iter_mut().chain([returns]).for_each(renumber),
            SourceType::Void
            | SourceType::Bool
            | SourceType::Integer { .. }
            | SourceType::Float { .. }
            | SourceType::Enum { .. } => {}
        }
        merged.types.push(ty);
    }
    for Function { source, variables, .. } in module.functions.values_mut() {
        source
            .iter_mut()
            .map(|(_, ty)| ty)
            .chain(variables.values_mut().map(|variable| &mut variable.ty))
            .for_each(renumber);
    }
    module.globals.values_mut().flat_map(|Global { source, .. }| source).for_each(|(_, ty)| renumber(ty));
}
