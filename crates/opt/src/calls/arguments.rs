//! Constants across calls, and arguments that nobody needs.
//!
//! ```text
//! static int f(int x, int k) { return x * k; }    becomes    static int f(int x) { return x * 8; }
//! f(a, 8) + f(b, 8)                                          f(a) + f(b)
//! ```
//!
//! Legal when every call is in sight: the function is `static` (or made so at link time) and its address is never
//! taken. Keeps the CFG.

use super::references::References;
use crate::{Remarks, Settings};
use optbook_base::message;
use optbook_ir::analysis::CallGraph;
use optbook_ir::{Function, Inst, Instruction, Linkage, Module, Op, Passing, Type, Value};
use std::sync::Arc;

/// `ipsccp`: a parameter for which every call passes one constant is that constant. So is a result that never varies.
pub fn propagate_constants(module: &mut Module, _: &Settings, remarks: &mut Remarks) -> bool {
    let references = References::compute(module);
    let mut changed = false;
    // Callers first, so that a constant can be handed down through several calls.
    for index in CallGraph::compute(module).bottom_up.into_iter().rev() {
        let calls = &references.calls[index];
        // ANCHOR: ipsccp
        for position in (0..module.functions[index].signature.params.len()).filter(|_| references.is_closed[index]) {
            let param = Value::Param(position as u32);
            let passed =
                calls.iter().map(|&(caller, call)| (caller, module.functions[caller][call].arguments()[position]));
            // A recursive call that passes the parameter on adds nothing new.
            let constant = sole_constant(passed.filter(|&pair| pair != (index, param)).map(|(_, argument)| argument));
            let function = &mut module.functions[index];
            if let Some(constant) = constant
                && !function.uses(param).is_empty()
                && !function.signature.params[position].is_copied()
            {
                remark_constant(function, param, remarks);
                function.replace_uses(param, constant);
                changed = true;
            }
        }
        // ANCHOR_END: ipsccp
        let function = &module.functions[index];
        let results = returns(function)
            .map(|inst| if let [value] = function[inst].operands[..] { value } else { Value::Param(0) });
        if let Some(constant) = sole_constant(results).filter(|_| function.linkage != Linkage::Weak) {
            for &(caller, call) in calls {
                changed |= !module.functions[caller].uses(call).is_empty();
                module.functions[caller].replace_uses(call.into(), constant);
            }
        }
    }
    changed
}

fn sole_constant(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    values.next().filter(|&first| first.is_constant() && values.all(|value| value == first))
}

fn returns(function: &Function) -> impl Iterator<Item = Inst> + '_ {
    function.blocks().map(|block| function.terminator(block)).filter(|&inst| function[inst].op == Op::Return)
}

fn remark_constant(function: &Function, param: Value, remarks: &mut Remarks) {
    if let Some(variable) = function.variable_of(param).map(|variable| function.variables[variable]) {
        remarks.done(function, variable.place, "constant-argument", || {
            message!(
                "every call of `{callee}` passes the same constant for `{name}`",
                callee = function.name,
                name = variable.name
            )
        });
    }
}

/// `deadargelim`: stops passing what the callee never uses, and returning what no caller does.
pub fn remove_dead(module: &mut Module, _: &Settings, remarks: &mut Remarks) -> bool {
    let references = References::compute(module);
    let mut changed = false;
    for index in CallGraph::compute(module).bottom_up.into_iter().filter(|&index| references.is_closed[index]) {
        let (function, calls) = (&module.functions[index], &references.calls[index]);
        let is_needed = |(position, param): (usize, &optbook_ir::Param)| {
            param.passing == Passing::StructReturn || !function.uses(Value::Param(position as u32)).is_empty()
        };
        let needed: Vec<bool> = function.signature.params.iter().enumerate().map(is_needed).collect();
        let drops_result = function.signature.returns != Type::Void
            && calls.iter().all(|&(caller, call)| module.functions[caller].uses(call).is_empty());
        if calls.is_empty() || !drops_result && !needed.contains(&false) {
            continue;
        }
        changed = true;
        remarks.done(function, function.place, "dead-argument", || {
            message!("`{callee}` no longer takes or returns values that are never used", callee = function.name)
        });
        let function = &mut module.functions[index];
        function.retain_params(|position| needed[position]);
        if drops_result {
            function.signature.returns = Type::Void;
            for inst in returns(function).collect::<Vec<_>>() {
                function.set_terminator(
                    function.block_of(inst),
                    Instruction::terminator(Op::Return, &[], &[], function[inst].origin),
                );
            }
        }
        let signature = Arc::new(function.signature.clone());
        for &(caller, call) in calls {
            let passed = module.functions[caller][call].arguments().iter().zip(&needed);
            let arguments: Vec<Value> = passed.filter(|&(_, &needed)| needed).map(|(&argument, _)| argument).collect();
            module.functions[caller].set_arguments(call, &arguments, signature.clone());
        }
    }
    changed
}
