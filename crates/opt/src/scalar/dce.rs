//! Dead code elimination: removes instructions whose results nothing needs.
//!
//! ```text
//! t = a * b; return a    becomes    return a
//! ```
//!
//! Everything is presumed dead until an instruction with an effect is found to depend on it, so values that only
//! feed each other around a loop go too. Keeps the CFG.

use crate::Context;
use cranelift_entity::EntitySet;
use optbook_base::message;
use optbook_ir::{Function, Inst};

pub fn run(function: &mut Function, cx: &mut Context) {
    // ANCHOR: dce
    let mut live = EntitySet::with_capacity(function.inst_capacity());
    let mut pending: Vec<Inst> = function.all_insts().filter(|&inst| cx.facts.has_effect(&function[inst])).collect();
    while let Some(inst) = pending.pop() {
        if live.insert(inst) {
            pending.extend(function[inst].operands.iter().filter_map(|operand| operand.inst()));
        }
    }
    let dead: Vec<Inst> = function.all_insts().filter(|&inst| !live.contains(inst)).collect();
    // ANCHOR_END: dce
    for inst in dead {
        if let Some(callee) = function[inst].callee() {
            cx.remarks.done(function, function[inst].origin.place, "dead-call", || {
                message!(
                    "removed the call to `{callee}`: it has no effect, and its result is not used",
                    callee = callee
                )
            });
        }
        function.remove(inst);
    }
}
