//! Moves a computation down to the path that needs it.
//!
//! ```text
//! t = a * b; if (c) use(t)    becomes    if (c) { t = a * b; use(t) }
//! ```
//!
//! The new place must dominate every use, and run less often than the old one. A load moves only into the next
//! block, and not past anything that may write memory. Keeps the CFG.

use crate::Context;
use optbook_base::{Cause, message};
use optbook_ir::analysis::{Dominators, Frequencies, Loops};
use optbook_ir::{Block, Function, Inst, Op, Position, Use};

/// A block must run at most this share of the time, so that rounding in the estimates moves nothing.
const RARER: f32 = 0.9;

pub fn run(function: &mut Function, cx: &mut Context) {
    if function.next_block(function.entry()).is_none() {
        return;
    }
    let dominators = cx.dominators(function);
    let loops = cx.cached(function, |_| Loops::compute(function, &dominators));
    let frequencies = Frequencies::compute(function, &loops);
    // ANCHOR: sink
    // Backward, so that an instruction's operands can follow it.
    for &block in dominators.order().iter().rev() {
        let mut memory_changes = false;
        let mut next = function.previous(function.terminator(block));
        while let Some(inst) = next {
            next = function.previous(inst);
            let op = function[inst].op;
            memory_changes |= op.has_effect();
            let is_movable_load = matches!(op, Op::Load(_)) && !memory_changes;
            if !op.is_pure() && !is_movable_load {
                continue;
            }
            let Some(mut target) = block_of_uses(function, inst, &dominators) else { continue };
            while let Some(entered) = loops.innermost(target).filter(|&around| !loops.contains(around, block)) {
                target = dominators.parent(loops.header(entered)).unwrap_or(block);
            }
            if frequencies.of(target) < RARER * frequencies.of(block)
                && (op.is_pure() || function.predecessors(target) == [block])
            {
                function.move_to(inst, Position::AfterPhis(target));
                remark(function, inst, cx);
            }
        }
    }
    // ANCHOR_END: sink
}

/// The nearest block that dominates all uses, unless that is the instruction's own.
fn block_of_uses(function: &Function, inst: Inst, dominators: &Dominators) -> Option<Block> {
    let home = function.block_of(inst);
    // A phi uses its operand at the end of the predecessor.
    let mut blocks = function.uses(inst).iter().map(|&Use { user, operand }| match function[user].op {
        Op::Phi => function[user].blocks[operand as usize],
        _ => function.block_of(user),
    });
    let first = blocks.next().filter(|&block| block != home)?;
    blocks.try_fold(first, |common, block| match block {
        _ if block == home => None,
        _ if dominators.dominates(common, block) => Some(common),
        _ => Some(dominators.common(common, block)).filter(|&common| common != home),
    })
}

fn remark(function: &Function, inst: Inst, cx: &mut Context) {
    let origin = function[inst].origin;
    if origin.cause == Cause::Source {
        cx.remarks.done(function, origin.place, "sunk", || message!("moved this computation to the path that uses it"));
    }
}
