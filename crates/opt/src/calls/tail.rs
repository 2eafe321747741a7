//! Tail calls: a call that is the last thing a function does needs no way back.
//!
//! ```text
//! gcd(a, b) { if (!b) return a; return gcd(b, a % b); }    becomes    loop { if (!b) return a; a, b = b, a % b }
//! ```
//!
//! A function that calls itself last becomes a loop, even with a `+` or `*` still to do: that work is gathered in an
//! accumulator on the way down. A last call to another function becomes a jump. Both reuse the stack frame, which is
//! legal only if the callee cannot have the address of anything in it.

use super::inline_cost::returns_twice;
use crate::Context;
use crate::scalar::returns::{only_returns, returned_via};
use optbook_base::message;
use optbook_ir::{BinaryOp, Block, Flags, Function, Inst, Intrinsic, Linkage, Op, Passing, Position, Use, Value};

/// A recursive call whose result is returned, perhaps after some arithmetic.
struct Recursion {
    call: Inst,
    /// The instructions that lead from the call to the returned value, all with one operation.
    chain: Vec<Inst>,
}

/// `tailcallelim`: turns tail recursion into a loop. Adds a block.
pub fn eliminate_recursion(function: &mut Function, cx: &mut Context) {
    let calls: Vec<Inst> =
        function.all_insts().filter(|&inst| function[inst].callee() == Some(function.name)).collect();
    let mut recursions: Vec<Recursion> = calls.iter().filter_map(|&call| recursion(function, call)).collect();
    let op = recursions.iter().find_map(|recursion| Some(function[*recursion.chain.first()?].op));
    recursions.retain(|recursion| recursion.chain.iter().all(|&step| Some(function[step].op) == op));
    if function.linkage == Linkage::Weak || function.signature.params.iter().any(|param| param.is_copied()) {
        return;
    }
    let may_reuse_frame = recursions.is_empty() || !lends_its_frame(function);
    for &call in &calls {
        let place = function[call].origin.place;
        if !recursions.iter().any(|recursion| recursion.call == call) {
            cx.remarks.refused(function, place, "not-tail", || {
                message!("this recursive call stays a call: there is work left to do after it")
            });
        } else if may_reuse_frame {
            cx.remarks.done(function, place, "tail-recursion", || {
                message!("this recursive call is now a jump back to the start of the function")
            });
        } else {
            refuse_for_frame(function, call, cx);
        }
    }
    if may_reuse_frame && !recursions.is_empty() {
        make_loop(function, &recursions, op.and_then(|op| if let Op::Binary(op) = op { Some(op) } else { None }));
        function.remove_unreachable_blocks();
    }
}

fn recursion(function: &Function, call: Inst) -> Option<Recursion> {
    use BinaryOp::*;
    let block = function.block_of(call);
    let returned = match *function.successors(block) {
        [exit] if only_returns(function, exit) => returned_via(function, block, exit),
        [] if function[function.terminator(block)].op == Op::Return => {
            function[function.terminator(block)].operands.clone()
        }
        _ => return None,
    };
    let mut after =
        std::iter::successors(function.next(call), |&inst| function.next(inst)).map(|inst| function[inst].op);
    let is_harmless = |op: Op| op.is_terminator() || op.is_pure() && !matches!(op, Op::Binary(op) if op.is_division());
    if !function[call].signature.as_ref()?.matches(&function.signature) || !after.all(is_harmless) {
        return None;
    }
    let (mut value, mut chain) = (call, Vec::new());
    while !returned.is_empty() && returned[..] != [value.into()] {
        let &[Use { user, .. }] = function.uses(value) else { return None };
        value = Some(user).filter(|&user| matches!(function[user].op, Op::Binary(Add | Mul | And | Or | Xor)))?;
        chain.push(value);
    }
    (function.uses(value).len() == returned.len()).then_some(Recursion { call, chain })
}

// ANCHOR: tail_recursion
fn make_loop(function: &mut Function, recursions: &[Recursion], accumulating: Option<BinaryOp>) {
    let (entry, origin) = (function.entry(), function[recursions[0].call].origin);
    let header = split_off_slots(function);
    // Each parameter becomes a phi: the argument on the first way in, and the recursive call's on each way back.
    let mut phis = Vec::new();
    for param in (0..function.signature.params.len() as u32).map(Value::Param) {
        let phi = function.add_phi(header, function.type_of(param), origin);
        function.replace_uses(param, phi.into());
        function.add_incoming(phi, entry, param);
        phis.push(phi);
    }
    let accumulator = accumulating.map(|op| {
        let phi = function.add_phi(header, function.signature.returns, origin);
        let neutral = if op == BinaryOp::And { -1 } else { i64::from(op == BinaryOp::Mul) };
        function.add_incoming(phi, entry, Value::int(function.signature.returns, neutral));
        (op, phi)
    });
    for Recursion { call, chain } in recursions {
        let block = function.block_of(*call);
        function.set_jump(block, header);
        for (index, &phi) in phis.iter().enumerate() {
            function.add_incoming(phi, block, function[*call].arguments()[index]);
        }
        if let Some((_, phi)) = accumulator {
            // The same arithmetic, done in another order: it may overflow on the way, and wrap back.
            chain.iter().for_each(|&step| function.set_flags(step, Flags::NONE));
            function.add_incoming(phi, block, Value::Inst(*chain.last().unwrap_or(call)));
            function.replace_uses(Value::Inst(*call), phi.into());
        }
        function.remove(*call);
    }
    // ANCHOR_END: tail_recursion
    let Some((op, phi)) = accumulator else { return };
    for inst in function.all_insts().filter(|&inst| function[inst].op == Op::Return).collect::<Vec<_>>() {
        let last = function[inst].operands[0];
        let total = function.build_before(inst).binary(op, phi.into(), last);
        function.set_operand(inst, 0, total);
    }
}

/// Leaves only the stack slots in the entry block, and returns a new block with the rest.
fn split_off_slots(function: &mut Function) -> Block {
    let entry = function.entry();
    let slots: Vec<Inst> = crate::scalar::mem2reg::slots(function).collect();
    let header = function.split_block(function.first(entry).expect("a block is never empty"), "tailrecurse");
    slots.into_iter().for_each(|slot| function.move_to(slot, Position::End(entry)));
    header
}

/// `sibling-calls`: marks the calls that the back end may turn into jumps. Keeps the CFG.
pub fn mark_calls(function: &mut Function, cx: &mut Context) {
    let last_call = |block: Block| {
        let exit = function.terminator(block);
        let call =
            function.previous(exit).filter(|&call| function[exit].op == Op::Return && function[call].op == Op::Call)?;
        let returns_its_result = function[exit].operands.is_empty() || function[exit].operands[..] == [call.into()];
        (returns_its_result && !function[call].passes_copies()).then_some(call)
    };
    let calls: Vec<Inst> = function.blocks().filter_map(last_call).collect();
    // A function that returns a struct in memory owes its caller the struct's address in `%rax`.
    if calls.is_empty()
        || function.signature.params.iter().any(|param| param.passing == Passing::StructReturn || param.is_copied())
    {
        return;
    }
    let may_reuse_frame = !lends_its_frame(function);
    for call in calls {
        if may_reuse_frame {
            cx.remarks.done(function, function[call].origin.place, "tail-call", || {
                message!("this call is the last thing that the function does, so it can be a jump")
            });
            function.set_flags(call, function[call].flags | Flags::TAIL);
        } else {
            refuse_for_frame(function, call, cx);
        }
    }
}

fn refuse_for_frame(function: &Function, call: Inst, cx: &mut Context) {
    cx.remarks.refused(function, function[call].origin.place, "frame-in-use", || {
        message!("this call cannot be a jump: the callee may use the address of a local variable")
    });
}

/// Whether the address of something in the stack frame may reach a callee.
fn lends_its_frame(function: &Function) -> bool {
    let mut uses: Vec<Use> =
        crate::scalar::mem2reg::slots(function).flat_map(|slot| function.uses(slot)).copied().collect();
    let mut followed = cranelift_entity::EntitySet::new();
    while let Some(Use { user, operand }) = uses.pop() {
        match function[user].op {
            Op::PtrAdd { .. } | Op::Phi | Op::Select => {
                uses.extend(if followed.insert(user) { function.uses(user) } else { &[] })
            }
            Op::Load(_)
            | Op::Compare(_)
            | Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {}
            Op::Store(_) if operand == 1 => {}
            _ => return true,
        }
    }
    function.all_insts().any(|inst| function[inst].op == Op::DynamicAlloca || returns_twice(&function[inst]))
}
