//! Finds the `static` variables that are never written, and those that are never read.
//!
//! ```text
//! static int scale = 8; ... x * scale    becomes    static const int scale = 8; ... x * scale
//! ```
//!
//! Other passes then replace the loads by the value. Stores to a variable that nothing reads are removed. Legal when
//! the variable's address is used only for loads and stores in plain sight, or lent to functions that only read it.
//! Keeps the CFG.

use crate::scalar::dse::only_writes;
use crate::{Remarks, Settings};
use optbook_base::{OrderedMap, Outcome, Symbol, message};
use optbook_ir::analysis::{Facts, Summaries};
use optbook_ir::{Function, Global, Inst, Instruction, Intrinsic, Linkage, Module, Op, Use, Value, fold};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

#[derive(Default)]
struct Usage {
    may_be_read: bool,
    may_be_written: bool,
    /// Each with the index of its function.
    stores: Vec<(usize, Inst)>,
    /// Those that store what the variable starts with. If there are no others, it never changes.
    idle_stores: Vec<(usize, Inst)>,
}

pub fn run(module: &mut Module, settings: &Settings, remarks: &mut Remarks) -> bool {
    let mut changed = false;
    // ANCHOR: globalopt
    for (name, usage) in usages(module, settings) {
        let global = &mut module.globals[&name];
        let shown = global.source.map_or(name, |(shown, _)| shown);
        if usage.may_be_read && !usage.may_be_written {
            global.constant = true;
            usage.idle_stores.into_iter().for_each(|(function, store)| module.functions[function].remove(store));
            remarks.add(Outcome::Done, name, global.place, "never-written", || {
                message!("`{name}` is never written, so it is a constant", name = shown)
            });
        } else if !usage.may_be_read && !usage.stores.is_empty() {
            usage.stores.into_iter().for_each(|(function, store)| module.functions[function].remove(store));
            remarks.add(Outcome::Done, name, global.place, "never-read", || {
                message!("`{name}` is never read, so the stores to it are gone", name = shown)
            });
        } else {
            continue;
        }
        changed = true;
    }
    // ANCHOR_END: globalopt
    changed
}

/// How each static variable is used, unless another global holds its address.
fn usages(module: &Module, settings: &Settings) -> OrderedMap<Symbol, Usage> {
    let relocations =
        module.globals.values().flat_map(|global| &global.initializer).flat_map(|contents| &contents.relocations);
    let pointed_at: FxHashSet<Symbol> = relocations.map(|relocation| relocation.symbol).collect();
    let candidates = module.globals.values().filter(|global| {
        let is_plain = global.linkage == Linkage::Internal && !global.used && global.section.is_none();
        is_plain && !global.constant && !pointed_at.contains(&global.name)
    });
    let mut usages: OrderedMap<Symbol, Usage> = candidates.map(|global| (global.name, Usage::default())).collect();
    let any = !usages.is_empty();
    let summaries = LazyCell::new(|| Summaries::compute(module, !settings.no_builtin));
    let only_lends = |call: &Instruction, index: usize| {
        Facts { globals: &module.globals, summaries: &summaries }.summary(call).only_reads(index)
    };
    for (index, function) in module.functions.values().enumerate().filter(|_| any) {
        for user in function.all_insts() {
            for (value, operand) in function[user].operands.iter().zip(0..) {
                let Value::Global(name, _) = value else { continue };
                let Some(usage) = usages.get_mut(name).filter(|usage| !(usage.may_be_read && usage.may_be_written))
                else {
                    continue;
                };
                let mut stores = Vec::new();
                usage.may_be_read |= !only_writes(function, vec![Use { user, operand }], &mut stores);
                let is_idle = stores_initial_value(function, Use { user, operand }, &module.globals[name]);
                usage.idle_stores.extend(is_idle.then_some((index, user)));
                usage.may_be_written =
                    usage.may_be_written || !is_idle && !only_reads(function, Use { user, operand }, only_lends);
                usage.stores.extend(stores.into_iter().map(|store| (index, store)));
            }
        }
    }
    usages
}

fn stores_initial_value(function: &Function, Use { user, operand }: Use, global: &Global) -> bool {
    match (function[user].op, operand, &function[user].operands[..]) {
        (Op::Store(access), 1, &[value, Value::Global(_, offset)]) if !access.volatile => {
            fold::initial_value(global, offset.into(), function.type_of(value)) == Some(value)
        }
        _ => false,
    }
}

/// `only_lends` says whether a call neither writes through one of its arguments nor keeps it.
fn only_reads(function: &Function, start: Use, only_lends: impl Fn(&Instruction, usize) -> bool) -> bool {
    let (mut uses, mut followed) = (vec![start], FxHashSet::default());
    while let Some(Use { user, operand }) = uses.pop() {
        match function[user].op {
            _ if function[user].is_volatile() => return false,
            Op::Load(_) | Op::Compare(_) => {}
            Op::Call if operand > 0 && only_lends(&function[user], operand as usize - 1) => {}
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove) if operand == 1 => {}
            Op::PtrAdd { .. } | Op::Phi | Op::Select => {
                uses.extend(if followed.insert(user) { function.uses(user) } else { &[] })
            }
            _ => return false,
        }
    }
    true
}
