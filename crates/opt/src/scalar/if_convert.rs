//! If-conversion: replaces a short branch by a `select`, which becomes a `cmov`.
//!
//! ```text
//! if (a > b) m = a; else m = b    becomes    m = a > b ? a : b, with no jump
//! ```
//!
//! Both arms then run every time. That is legal when neither can trap or has an effect, and pays when they are
//! short, since there is no branch left to mispredict. Removes blocks.

use super::simplifycfg::merge_with_predecessor;
use crate::Context;
use optbook_base::message;
use optbook_ir::analysis::{Aliases, reverse_postorder};
use optbook_ir::{BinaryOp, Block, CastOp, FloatPredicate, Function, Heat, Inst, Op, Position, Value};
use smallvec::SmallVec;

/// The most that the two arms and the selects may cost together, in instructions.
const MOST_COST: usize = 3;
/// A branch that a profile shows to go one way in all but one of this many runs is predicted well, and stays.
const PREDICTABLE: u64 = 20;

/// The two ways from a branch to where they meet.
struct Diamond {
    /// The last block of each way, the true one first. A way with no block of its own has the branch's.
    ends: [Block; 2],
    arms: SmallVec<[Block; 2]>,
    join: Block,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let aliases = cx.aliases();
    // Backward, so that an inner `if` has become plain code when the one around it is looked at.
    for block in reverse_postorder(function).into_iter().rev() {
        if let Some(diamond) = diamond(function, block)
            && is_worthwhile(function, block, &diamond, &aliases, cx)
        {
            let place = function[function.terminator(block)].origin.place;
            cx.remarks
                .done(function, place, "select", || message!("replaced this branch by a choice between two values"));
            convert(function, block, &diamond);
        }
    }
}

fn diamond(function: &Function, block: Block) -> Option<Diamond> {
    let branch = &function[function.terminator(block)];
    let (Op::Branch, &[if_true, if_false]) = (branch.op, &branch.blocks[..]) else { return None };
    let leads_to = |arm: Block| match (function.predecessors(arm), function.successors(arm)) {
        ([_], &[next]) if function[function.terminator(arm)].op == Op::Jump => Some(next),
        _ => None,
    };
    let (ends, join) = match (leads_to(if_true), leads_to(if_false)) {
        _ if if_true == if_false => return None,
        (Some(a), Some(b)) if a == b => ([if_true, if_false], a),
        (Some(join), _) if join == if_false => ([if_true, block], join),
        (_, Some(join)) if join == if_true => ([block, if_false], join),
        _ => return None,
    };
    Some(Diamond { ends, arms: ends.into_iter().filter(|&end| end != block).collect(), join })
}

fn body(function: &Function, arm: Block) -> impl Iterator<Item = Inst> + '_ {
    function.insts(arm).filter(|&inst| !function[inst].op.is_terminator())
}

fn is_worthwhile(function: &Function, block: Block, diamond: &Diamond, aliases: &Aliases, cx: &mut Context) -> bool {
    let branch = &function[function.terminator(block)];
    let is_lopsided = |&arm: &Block| match (function.heat(arm), function.heat(block)) {
        (Heat::Counted(taken), Heat::Counted(runs)) => taken.min(runs.saturating_sub(taken)) < runs / PREDICTABLE,
        (heat, own) => heat == Heat::Unlikely && own != Heat::Unlikely,
    };
    let work = || diamond.arms.iter().flat_map(|&arm| body(function, arm));
    if diamond.arms.iter().any(is_lopsided) || work().nth(2 * MOST_COST).is_some() {
        return false;
    }
    if let Some(risky) = work().find(|&inst| !aliases.can_speculate(function, inst)) {
        if function[risky].address().is_some() {
            cx.remarks.refused(function, branch.origin.place, "not-speculable", || {
                message!(
                    "this branch stays: the memory access on line {line} must not happen on the other path",
                    line = function[risky].origin.place.line
                )
            });
        }
        return false;
    }
    let select_cost = |phi: Inst| {
        let values = diamond.ends.map(|end| function.on_edge(phi.into(), end, diamond.join));
        let ty = function[phi].ty;
        match () {
            () if values[0] == values[1] => 0,
            () if ty.is_vector() || ty.is_float() && !is_float_extreme(function, branch.operands[0], values) => {
                MOST_COST + 1
            }
            // A conditional move takes no constant, so each must be put in a register first.
            () if values.iter().all(|value| value.is_constant()) && !values.contains(&Value::zero(ty)) => 2,
            () => 1,
        }
    };
    work().map(|inst| cost(function, inst)).chain(function.phis(diamond.join).map(select_cost)).sum::<usize>()
        <= MOST_COST
}

fn cost(function: &Function, inst: Inst) -> usize {
    match function[inst].op {
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        Op::Binary(op) if op.is_division() || op == BinaryOp::FDiv => MOST_COST + 1,
        Op::Intrinsic(_) | Op::Load(_) => 2,
        _ if function[inst].ty.is_float() => 2,
        _ => 1,
    }
}

/// SSE has no conditional move, but `a < b ? a : b` and `a > b ? a : b` are instructions of their own.
fn is_float_extreme(function: &Function, condition: Value, [a, b]: [Value; 2]) -> bool {
    function.definition(condition).is_some_and(|test| {
        matches!(test.op, Op::FCompare(FloatPredicate::Olt | FloatPredicate::Ogt))
            && (test.operands[..] == [a, b] || test.operands[..] == [b, a])
    })
}

// ANCHOR: if_convert
fn convert(function: &mut Function, block: Block, Diamond { ends, arms, join }: &Diamond) {
    let branch = function.terminator(block);
    let condition = function[branch].operands[0];
    for inst in arms.iter().flat_map(|&arm| body(function, arm)).collect::<Vec<_>>() {
        function.move_to(inst, Position::Before(branch));
    }
    for phi in function.phis(*join).collect::<Vec<_>>() {
        let [if_true, if_false] = ends.map(|end| function.on_edge(phi.into(), end, *join));
        let chosen = if if_true == if_false {
            if_true
        } else {
            function.build_before(branch).select(condition, if_true, if_false)
        };
        function.remove_incoming(phi, block);
        function.add_incoming(phi, block, chosen);
    }
    function.set_jump(block, *join);
    arms.iter().for_each(|&arm| function.remove_block(arm));
    // ANCHOR_END: if_convert
    // Only a short block is appended now. Appending a long one to each of a chain of others would take quadratic time.
    if function.insts(*join).nth(4 * MOST_COST).is_none() {
        merge_with_predecessor(function, *join);
    }
}
