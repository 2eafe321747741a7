//! Who refers to each function.

use optbook_ir::{Inst, Linkage, Module, Op, Value};

/// A function is known by its index in `Module::functions`.
pub struct References {
    /// For each function, the calls that name it, each with its caller.
    pub calls: Vec<Vec<(usize, Inst)>>,
    /// Whether those calls are the only way to reach it, so that it can change along with them.
    pub is_closed: Vec<bool>,
}

impl References {
    pub fn compute(module: &Module) -> References {
        let functions = &module.functions;
        let mut calls = vec![Vec::new(); functions.len()];
        let is_hidden = |function: &optbook_ir::Function| {
            function.linkage == Linkage::Internal && !function.attributes.used && function.has_body()
        };
        let mut is_closed: Vec<bool> = functions.values().map(is_hidden).collect();
        let relocations =
            module.globals.values().flat_map(|global| &global.initializer).flat_map(|contents| &contents.relocations);
        relocations
            .filter_map(|relocation| functions.get_index_of(&relocation.symbol))
            .for_each(|index| is_closed[index] = false);
        for (caller, function) in functions.values().enumerate() {
            for inst in function.all_insts() {
                let instruction = &function[inst];
                for (position, operand) in instruction.operands.iter().enumerate() {
                    let Value::Global(name, offset) = operand else { continue };
                    let Some(index) = functions.get_index_of(name) else { continue };
                    let fits = instruction
                        .signature
                        .as_ref()
                        .is_some_and(|signature| signature.matches(&functions[index].signature));
                    if instruction.op == Op::Call && (position, *offset) == (0, 0) && fits {
                        calls[index].push((caller, inst));
                    } else {
                        is_closed[index] = false;
                    }
                }
            }
        }
        References { calls, is_closed }
    }
}
