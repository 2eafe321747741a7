//! Global value numbering: computes nothing twice.
//!
//! ```text
//! x = a + b; if (c) y = a + b    becomes    x = a + b; if (c) y = x
//! ```
//!
//! In SSA form, the same operation on the same operands gives the same value, so the later of the two can go if the
//! earlier one dominates it. A load also depends on memory: see [`loads`]. Keeps the CFG.

mod loads;

use crate::Context;
use loads::Loads;
use optbook_base::{Cause, message};
use optbook_ir::analysis::Facts;
use optbook_ir::{Block, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Two instructions with the same key give the same value.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 3]>,
    /// What else the result depends on: a phi's block, or the state of the memory that a call reads.
    epoch: u32,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let dominators = cx.dominators(function);
    let mut loads = Loads::new(cx);
    let mut computed: FxHashMap<Key, Inst> =
        FxHashMap::with_capacity_and_hasher(function.inst_capacity() / 4, Default::default());
    let (mut memory_epoch, mut previous) = (0, None::<Block>);
    for block in dominators.preorder() {
        memory_epoch += u32::from(function.predecessors(block) != previous.replace(block).as_slice());
        let mut next = function.first(block);
        while let Some(inst) = next {
            next = function.next(inst);
            memory_epoch += u32::from(
                !function[inst].op.is_terminator()
                    && cx.facts.has_effect(&function[inst])
                    && !is_function_of_memory(function, inst, cx.facts),
            );
            let Some(key) = key(function, inst, memory_epoch, cx.facts) else {
                loads.visit(function, inst, cx);
                continue;
            };
            // ANCHOR: gvn
            let earlier = computed.entry(key).or_insert(inst);
            if *earlier != inst && dominators.dominates(function.block_of(*earlier), block) {
                remark(function, inst, *earlier, cx);
                // The survivor may promise only what both did.
                function.set_flags(*earlier, function[*earlier].flags & function[inst].flags);
                function.replace(inst, Value::Inst(*earlier));
            } else {
                *earlier = inst;
            }
            // ANCHOR_END: gvn
        }
    }
}

fn is_function_of_memory(function: &Function, inst: Inst, facts: Facts) -> bool {
    function[inst].op == Op::Call && facts.summary(&function[inst]).is_repeatable()
}

fn key(function: &Function, inst: Inst, memory_epoch: u32, facts: Facts) -> Option<Key> {
    let instruction = &function[inst];
    let key =
        |op: Op, operands: &[Value], epoch: u32| Some(Key { op, ty: instruction.ty, operands: operands.into(), epoch });
    match (instruction.op, &instruction.operands[..]) {
        (Op::Binary(op), &[left, right]) if op.is_commutative() && left > right => {
            key(instruction.op, &[right, left], 0)
        }
        (Op::Compare(predicate), &[left, right]) if left > right => {
            key(Op::Compare(predicate.swapped()), &[right, left], 0)
        }
        (Op::Phi, _) => {
            let mut incoming: SmallVec<[(Block, Value); 4]> = instruction.incoming().collect();
            incoming.sort_unstable();
            let values: SmallVec<[Value; 4]> = incoming.iter().map(|&(_, value)| value).collect();
            key(Op::Phi, &values, function.block_of(inst).as_u32())
        }
        (Op::Call, operands) if is_function_of_memory(function, inst, facts) => key(
            Op::Call,
            operands,
            if facts.summary(instruction).reads_memory() || instruction.passes_copies() { memory_epoch } else { 0 },
        ),
        (op, operands) if op.is_pure() => key(op, operands, 0),
        _ => None,
    }
}

fn remark(function: &Function, inst: Inst, earlier: Inst, cx: &mut Context) {
    let origin = function[inst].origin;
    if origin.cause == Cause::Source && matches!(function[inst].op, Op::Binary(_) | Op::Call | Op::Intrinsic(_)) {
        cx.remarks.done(function, origin.place, "reused", || {
            message!(
                "reused the value that line {line} has already computed",
                line = function[earlier].origin.place.line
            )
        });
    }
}
