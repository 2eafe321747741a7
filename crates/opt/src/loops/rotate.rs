//! Loop rotation: moves a loop's test from the top to the bottom, and puts a copy of it in front as a guard.
//!
//! ```text
//! while (i < n) { body }    becomes    if (i < n) do { body } while (i < n)
//! ```
//!
//! Each iteration then takes one branch, not a branch and a jump. The body is also known to run once the guard is
//! passed, which lets other passes move work in front of it. Every path runs the same instructions as before.

use super::canonical::{Canonical, block_of_use, cost, for_each_loop, phi_like};
use super::copies::copy_folded;
use crate::{Context, Level};
use optbook_base::{Cause, message};
use optbook_ir::{Block, CopyMap, Function, Inst, Instruction, Op, Position, Value};

/// The most instructions that are copied for a guard, and the same under -Os.
const LONGEST_TEST: usize = 20;
const LONGEST_TEST_FOR_SIZE: usize = 3;

pub fn run(function: &mut Function, cx: &mut Context) {
    let longest = if cx.settings.level == Level::Os { LONGEST_TEST_FOR_SIZE } else { LONGEST_TEST };
    for_each_loop(function, cx, |function, cx, this| {
        let Some((body, exit)) = test_at_top(function, this) else { return };
        let place = this.place(function);
        if function.insts(this.header).map(|inst| cost(function, inst)).sum::<usize>() > longest {
            cx.remarks.refused(function, place, "too-large", || {
                message!("did not rotate this loop: its test is too long to copy")
            });
            return;
        }
        rotate(function, this, body, exit);
        cx.remarks.done(function, place, "rotated", || message!("moved the test of this loop to the bottom"));
    });
}

/// Where the header's test leads, inside and outside, unless the loop already ends in a test.
fn test_at_top(function: &Function, this: Canonical) -> Option<(Block, Block)> {
    let leaves = |block: Block| function.successors(block).iter().any(|&to| !this.contains(to));
    let only_jumps = function.first(this.latch) == Some(function.terminator(this.latch));
    if leaves(this.latch) || (only_jumps && function.predecessors(this.latch) == [this.header]) {
        return None;
    }
    let test = &function[function.terminator(this.header)];
    let (Op::Branch, &[a, b]) = (test.op, &test.blocks[..]) else { return None };
    let (body, exit) = if this.contains(a) { (a, b) } else { (b, a) };
    (!this.contains(exit) && function.predecessors(body) == [this.header]).then_some((body, exit))
}

// ANCHOR: rotate
fn rotate(function: &mut Function, this: Canonical, body: Block, exit: Block) {
    let Canonical { preheader, header, latch, .. } = this;
    this.close(function);
    let test = function.terminator(header);
    let header_insts: Vec<Inst> = function.insts(header).filter(|&inst| inst != test).collect();

    // The guard is the header as it runs the first time.
    let mut first_time = CopyMap::default();
    for &inst in &header_insts {
        let value = match function[inst].op {
            Op::Phi => this.initial(function, inst),
            _ => copy_folded(function, inst, &first_time, Position::End(preheader), Some(Cause::LoopGuard)),
        };
        first_time.values.insert(inst.into(), value);
    }
    let condition = first_time.value(function[test].operands[0]);
    let origin = function[test].origin.because(Cause::LoopGuard);
    let guard = Instruction::terminator(Op::Branch, &[condition], &function[test].blocks, origin);
    for target in [body, exit] {
        function.copy_incoming(target, header, preheader, |value| first_time.value(value));
    }

    // The body is the new header. What it took from the old one now comes from there or from the guard.
    for &inst in &header_insts {
        join_in_body(function, inst, first_time.value(inst.into()), this, body);
    }
    function.set_terminator(preheader, guard);
    // ANCHOR_END: rotate
    if function[function.terminator(header)].blocks[0] == if condition == Value::TRUE { body } else { exit }
        && matches!(condition, Value::Int(..))
    {
        function.set_jump(preheader, body);
    }
    if function.heat(header).count().is_some() {
        function.set_heat(header, function.heat(latch));
    }
    if function.successors(latch).len() == 1 {
        function.merge_into_predecessor(header);
    } else {
        function.move_block_after(header, latch);
    }
}

fn join_in_body(function: &mut Function, inst: Inst, from_guard: Value, this: Canonical, body: Block) {
    let mut uses = function.uses(inst).to_vec();
    uses.retain(|&used| block_of_use(function, used) != this.header);
    if !uses.is_empty() {
        let phi = phi_like(function, body, inst);
        function.add_incoming(phi, this.preheader, from_guard);
        function.add_incoming(phi, this.header, inst.into());
        uses.into_iter().for_each(|used| function.set_operand(used.user, used.operand as usize, phi.into()));
    }
}
