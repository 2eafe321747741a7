//! Checks the rules that every pass may rely on. The errors are for someone who wrote the IR by hand.

mod typing;

use crate::analysis::Dominators;
use crate::names::Names;
use crate::{Block, Function, Inst, Module, Op, Value};
use cranelift_entity::SecondaryMap;
use optbook_base::{Diagnostic, Place, Symbol};
use rustc_hash::FxHashSet;

/// Checks every function, and that each name in code or data is declared.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    let require = |name: Symbol, place: Place| {
        if module.functions.contains_key(&name) || module.globals.contains_key(&name) {
            return Ok(());
        }
        Err(Diagnostic::error(place, format!("`@{name}` is not declared"))
            .help("declare a function with `declare`, and a variable with `external global`"))
    };
    for global in module.globals.values() {
        if module.functions.contains_key(&global.name) {
            return Err(Diagnostic::error(global.place, format!("`@{}` is also a function", global.name)));
        }
        for relocation in global.initializer.iter().flat_map(|initializer| &initializer.relocations) {
            require(relocation.symbol, global.place)?;
        }
    }
    for function in module.definitions() {
        verify_function(function)?;
        for inst in function.all_insts() {
            for operand in &function[inst].operands {
                if let Value::Global(name, _) = *operand {
                    require(name, function[inst].origin.place)?;
                }
            }
        }
    }
    Ok(())
}

/// Checks one function's blocks, phis, types and dominance.
pub fn verify_function(function: &Function) -> Result<(), Diagnostic> {
    if !function.has_body() {
        return Ok(());
    }
    let checker = Checker { function };
    function.blocks().try_for_each(|block| checker.block_shape(block))?;
    function.blocks().try_for_each(|block| checker.phi_entries(block))?;
    checker.dominance()?;
    function.all_insts().try_for_each(|inst| {
        typing::check(function, &function[inst]).map_err(|message| checker.error(inst, |_| message))
    })
}

struct Checker<'a> {
    function: &'a Function,
}

impl Checker<'_> {
    fn block_shape(&self, block: Block) -> Result<(), Diagnostic> {
        let function = self.function;
        if !function.is_terminated(block) {
            let last = function.insts_backward(block).next();
            let place = last.map_or(function.place, |last| function[last].origin.place);
            let message = format!("block `%{}` does not end in a terminator", Names::new(function).block(block));
            return Err(Diagnostic::error(place, message)
                .help("end it with `br`, `switch`, `ret` or `unreachable`: a block never falls into the next one"));
        }
        for inst in function.insts(block) {
            let follows_other = function.previous(inst).is_some_and(|previous| function[previous].op != Op::Phi);
            let targets = &function[inst].blocks;
            let broken_rule = match function[inst].op {
                Op::Phi if follows_other => "a `phi` must come before every other instruction of its block",
                Op::Phi if block == function.entry() => "the entry block cannot have a `phi`: nothing leads to it",
                Op::Alloca { .. } if block != function.entry() => "a stack slot must be made in the entry block",
                op if op.is_terminator() && function.next(inst).is_some() => "a terminator must end its block",
                op if op.is_terminator() && targets.contains(&function.entry()) => {
                    "no branch may lead to the entry block; start the loop in a block of its own"
                }
                _ if targets.iter().any(|&target| function.is_block_removed(target)) => "this names a removed block",
                _ => continue,
            };
            return Err(self.error(inst, |_| broken_rule.into()));
        }
        Ok(())
    }

    fn phi_entries(&self, block: Block) -> Result<(), Diagnostic> {
        let function = self.function;
        for phi in function.phis(block) {
            let mut missing: FxHashSet<Block> = function.predecessors(block).iter().copied().collect();
            if let Some(&extra) = function[phi].blocks.iter().find(|from| !missing.remove(from)) {
                return Err(self.error(phi, |names| {
                    let (extra_name, here) = (names.block(extra), names.block(block));
                    if function.predecessors(block).contains(&extra) {
                        format!("this `phi` has two values for `%{extra_name}`")
                    } else {
                        format!("this `phi` has a value for `%{extra_name}`, which does not branch to `%{here}`")
                    }
                }));
            }
            if let Some(&from) = function.predecessors(block).iter().find(|from| missing.contains(from)) {
                let error = self.error(phi, |names| format!("this `phi` has no value for `%{}`", names.block(from)));
                return Err(error.label(function[function.terminator(from)].origin.place, "this branch leads to it"));
            }
        }
        Ok(())
    }

    /// Every use must be reached only through its value's definition. A phi uses a value at the end of a predecessor.
    fn dominance(&self) -> Result<(), Diagnostic> {
        let function = self.function;
        let dominators = Dominators::compute(function);
        let mut passed: SecondaryMap<Inst, bool> = SecondaryMap::with_capacity(function.inst_capacity());
        for user in function.all_insts() {
            let is_phi = function[user].op == Op::Phi;
            for (index, &operand) in function[user].operands.iter().enumerate() {
                let Value::Inst(source) = operand else { continue };
                if function.is_removed(source) {
                    return Err(self.error(user, |names| format!("`%{}` has been removed", names.local(operand))));
                }
                let used_in = if is_phi { function[user].blocks[index] } else { function.block_of(user) };
                let defined_in = function.block_of(source);
                let error = if !dominators.is_reachable(used_in) {
                    continue;
                } else if defined_in == used_in && !is_phi && !passed[source] {
                    self.error(user, |names| format!("`%{}` is used before it is defined", names.local(operand)))
                } else if !dominators.dominates(defined_in, used_in) {
                    self.error(user, |names| {
                        let (name, block) = (names.local(operand), names.block(used_in));
                        format!("a path reaches `%{block}` without passing the definition of `%{name}`")
                    })
                    .help("a definition must dominate its uses; where paths join, choose the value with a `phi`")
                } else {
                    continue;
                };
                return Err(error.label(function[source].origin.place, "defined here"));
            }
            passed[user] = true;
        }
        Ok(())
    }

    fn error(&self, inst: Inst, message: impl FnOnce(&Names) -> String) -> Diagnostic {
        let names = Names::new(self.function);
        let block = names.block(self.function.block_of(inst));
        Diagnostic::error(self.function[inst].origin.place, message(&names))
            .help(format!("this is in block `%{block}` of `@{}`", self.function.name))
    }
}
