//! Unswitching: takes a test that is the same in every iteration out of its loop, and makes a loop for each outcome.
//!
//! ```text
//! loop { if (c) a else b }    becomes    if (c) loop { a } else loop { b }
//! ```
//!
//! Always legal, but it doubles the loop, so only small innermost loops qualify. `licm` has moved the condition out
//! by then, and `simplifycfg` removes the arm that each copy no longer takes.

use super::canonical::{Canonical, for_each_loop};
use super::copies::Template;
use crate::Context;
use optbook_base::message;
use optbook_ir::{CopyMap, Function, Inst, Instruction, Op, Type, Value};

/// The size of the largest loop that is doubled.
const LARGEST: usize = 50;

pub fn run(function: &mut Function, cx: &mut Context) {
    for_each_loop(function, cx, |function, cx, this| {
        let is_invariant_test = |&inst: &Inst| match (function[inst].op, function[inst].operands.first()) {
            (Op::Branch | Op::Select, Some(&condition)) => {
                function.type_of(condition) == Type::I1
                    && !condition.is_constant()
                    && this.is_invariant(function, condition)
            }
            _ => false,
        };
        if !this.is_innermost() {
            return;
        }
        let Some(test) = this.insts(function).find(is_invariant_test) else { return };
        let place = function[test].origin.place;
        if this.size(function) > LARGEST {
            cx.remarks.refused(function, place, "too-large", || {
                message!("left this test in the loop: the loop is too large to copy")
            });
            return;
        }
        unswitch(function, this, test);
        cx.remarks.done(function, place, "unswitched", || {
            message!("moved this test out of the loop, and made a copy of the loop for each outcome")
        });
    });
}

// ANCHOR: unswitch
fn unswitch(function: &mut Function, this: Canonical, test: Inst) {
    let (condition, origin) = (function[test].operands[0], function[test].origin);
    let template = Template::new(function, this);

    // The copy is the loop for a false condition, and the original the loop for a true one.
    let mut if_false = CopyMap::default();
    if_false.values.insert(condition, Value::FALSE);
    let last = template.last_block(&if_false);
    let if_false = template.paste(function, last, if_false);
    for inst in this.insts(function).collect::<Vec<_>>() {
        while let Some(operand) = function[inst].operands.iter().position(|&operand| operand == condition) {
            function.set_operand(inst, operand, Value::TRUE);
        }
    }
    let headers = [this.header, if_false.block(this.header)];
    function.set_terminator(this.preheader, Instruction::terminator(Op::Branch, &[condition], &headers, origin));
}
// ANCHOR_END: unswitch
