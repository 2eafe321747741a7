//! Makes the test at the end of a block simpler, or does away with it.

use crate::Context;
use crate::scalar::if_to_switch::only_tests;
use crate::scalar::sccp::fold_branch;
use crate::values::conditions::Interval;
use optbook_base::message;
use optbook_ir::{Block, Function, Inst, Instruction, Op, Position, Value};

pub fn simplify(function: &mut Function, block: Block, cx: &mut Context) {
    fold_branch(function, block, cx);
    let terminator = &function[function.terminator(block)];
    let Some(&tested) = terminator.operands.first() else { return };
    match (terminator.op, &terminator.blocks[..]) {
        (Op::Branch, &[if_true, if_false]) => {
            if if_true == if_false || is_never_reached(function, if_false) {
                function.set_jump(block, if_true);
            } else if is_never_reached(function, if_true) {
                function.set_jump(block, if_false);
            } else if !join_range_tests(function, block, cx) {
                hoist_common_start(function, block, if_true, if_false);
            }
        }
        (Op::Switch, _) => simplify_switch(function, block),
        _ => {}
    }
    function.remove_if_unused(tested);
}

/// Whether the block is nothing but `__builtin_unreachable()`.
fn is_never_reached(function: &Function, block: Block) -> bool {
    function.first(block).is_some_and(|first| function[first].op == Op::Unreachable)
}

/// Drops the cases that go where the default does. If the rest are one run of numbers with one target, that is a branch.
fn simplify_switch(function: &mut Function, block: Block) {
    let switch = &function[function.terminator(block)];
    let (tested, default, origin) = (switch.operands[0], switch.blocks[0], switch.origin);
    let cases = switch.operands.iter().copied().zip(switch.blocks.iter().copied()).skip(1);
    let (mut values, mut targets): (Vec<Value>, Vec<Block>) = cases.filter(|&(_, target)| target != default).unzip();
    let numbers = || values.iter().filter_map(|value| value.signed());
    let Some((low, high)) = numbers().min().zip(numbers().max()) else { return function.set_jump(block, default) };
    if high.abs_diff(low) == values.len() as u64 - 1 && targets.iter().all(|&target| target == targets[0]) {
        let test = Interval::new(tested, function.type_of(tested), low as u64, values.len() as u128);
        let condition = test.build(&mut function.build(Position::End(block), origin));
        function
            .set_terminator(block, Instruction::terminator(Op::Branch, &[condition], &[targets[0], default], origin));
    } else if values.len() + 1 < switch.operands.len() {
        values.insert(0, tested);
        targets.insert(0, default);
        function.set_terminator(block, Instruction::terminator(Op::Switch, &values, &targets, origin));
    }
}

/// `c >= '0' && c <= '9'` is one unsigned comparison: `c - '0' < 10`. `second` is the block with the second test.
fn join_range_tests(function: &mut Function, second: Block, cx: &mut Context) -> bool {
    let Some((first, test, targets)) = range_test(function, second) else { return false };
    let old = &function[function.terminator(first)];
    let (origin, old_condition) = (old.origin, old.operands[0]);
    let condition = test.build(&mut function.build(Position::End(first), origin));
    function.copy_incoming(targets[0], second, first, |value| value);
    function.set_terminator(first, Instruction::terminator(Op::Branch, &[condition], &targets, origin));
    function.remove_if_unused(old_condition);
    cx.remarks
        .done(function, origin.place, "range-test", || message!("joined two comparisons into one test of a range"));
    true
}

/// The block with the first test, the joint test, and where to go if that holds and if not.
fn range_test(function: &Function, second: Block) -> Option<(Block, Interval, [Block; 2])> {
    let &[first] = function.predecessors(second) else { return None };
    let (outer, inner) = (&function[function.terminator(first)], &function[function.terminator(second)]);
    let (Op::Branch, &[if_true, if_false]) = (outer.op, &outer.blocks[..]) else { return None };
    let shared = if if_true == second { if_false } else { if_true };
    let own_side = 1 - inner.blocks.iter().position(|&target| target == shared)?;
    let test = Interval::of(function, outer.operands[0], if_true == second)?.and(Interval::of(
        function,
        inner.operands[0],
        own_side == 0,
    )?)?;
    let same_either_way = |phi: Inst| function[phi].incoming_from(first) == function[phi].incoming_from(second);
    let is_joinable = first != second
        && shared != second
        && inner.blocks[own_side] != second
        && only_tests(function, second)
        && function.phis(shared).all(same_either_way);
    is_joinable.then_some((first, test, [inner.blocks[own_side], shared]))
}

/// What both arms of a branch start with is done once, before the branch.
fn hoist_common_start(function: &mut Function, block: Block, if_true: Block, if_false: Block) {
    while function.predecessors(if_true).len() == 1
        && function.predecessors(if_false).len() == 1
        && if_true != block
        && if_false != block
    {
        let (Some(kept), Some(twin)) = (function.first(if_true), function.first(if_false)) else { return };
        let (a, b) = (&function[kept], &function[twin]);
        let is_movable = a.op.is_pure() || matches!(a.op, Op::Load(_) | Op::Store(_));
        if !is_movable || (a.op, a.ty, &a.operands) != (b.op, b.ty, &b.operands) {
            return;
        }
        function.set_flags(kept, a.flags & b.flags);
        function.replace(twin, kept.into());
        // Arithmetic goes before the comparison, so that the comparison stays next to its branch.
        let last = function.previous(function.terminator(block));
        let comparison = last.filter(|&last| {
            matches!(function[last].op, Op::Compare(_)) && !function[kept].operands.contains(&last.into())
        });
        function.move_to(kept, comparison.map_or(Position::End(block), Position::Before));
    }
}

/// If both arms of an `if` end by storing to one address, the store is done once, where they join.
pub fn sink_common_store(function: &mut Function, join: Block) {
    let &[first, second] = function.predecessors(join) else { return };
    let last_store = |arm: Block| {
        let jump = Some(function.terminator(arm)).filter(|&jump| function[jump].op == Op::Jump)?;
        function.previous(jump).filter(|&store| matches!(function[store].op, Op::Store(access) if !access.volatile))
    };
    let is_diamond =
        matches!((function.predecessors(first), function.predecessors(second)), ([a], [b]) if a == b && *a != join);
    let Some((kept, twin)) = last_store(first).zip(last_store(second)).filter(|_| is_diamond) else { return };
    let [a, b] = [kept, twin]
        .map(|store| (function[store].op, function.type_of(function[store].operands[0]), function[store].operands[1]));
    if a == b {
        let value = function.add_phi(join, a.1, function[kept].origin);
        function.add_incoming(value, first, function[kept].operands[0]);
        function.add_incoming(value, second, function[twin].operands[0]);
        function.remove(twin);
        function.set_operand(kept, 0, value.into());
        function.move_to(kept, Position::AfterPhis(join));
    }
}
