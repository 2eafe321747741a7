//! Gives up on each `__builtin_constant_p` that is still open.
//!
//! ```text
//! if (is_constant(n)) fast(n) else slow(n)    becomes    if (0) fast(n) else slow(n)
//! ```
//!
//! Any pass that makes the argument a constant turns the question into 1. The answer 0 only means "not proved", so
//! it waits until inlining and propagation have had their chance. Keeps the CFG.

use crate::Context;
use optbook_base::message;
use optbook_ir::{Function, Inst, Intrinsic, Op, Value};

pub fn run(function: &mut Function, cx: &mut Context) {
    // ANCHOR: constant_p
    let is_open = |&inst: &Inst| function[inst].op == Op::Intrinsic(Intrinsic::IsConstant);
    for question in function.all_insts().filter(is_open).collect::<Vec<_>>() {
        let proved = is_number(function[question].operands[0]);
        remark(function, question, proved, cx);
        function.replace(question, Value::bool(proved));
    }
    // ANCHOR_END: constant_p
}

/// An address is no constant in this sense: only the linker knows it.
pub fn is_number(value: Value) -> bool {
    matches!(value, Value::Int(..) | Value::Float(..))
}

pub fn remark(function: &Function, question: Inst, proved: bool, cx: &mut Context) {
    let place = function[question].origin.place;
    if proved {
        cx.remarks.done(function, place, "is-constant", || {
            message!("`__builtin_constant_p` is 1: its argument is a constant here")
        });
    } else {
        cx.remarks.refused(function, place, "not-constant", || {
            message!("`__builtin_constant_p` is 0: its argument was not proved to be a constant")
        });
    }
}
