//! A reduction is a variable that gathers one value from each iteration: a sum, a product, a minimum.
//!
//! Since the order of gathering does not matter, each lane can keep its own partial result. Nothing else in the loop
//! may look at the variable. Floating-point arithmetic rounds at each step, so there the order does matter.

use super::Refusal;
use super::flatten::Joins;
use crate::loops::canonical::Canonical;
use crate::loops::induction::Induction;
use crate::values::shape::{Shape, shape};
use optbook_ir::{BinaryOp, CastOp, Flags, Function, Inst, Intrinsic, Op, Predicate, Value};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub struct Reduction {
    pub phi: Inst,
    pub next: Value,
    /// What folds the lanes into one at the end: `Reduce` or `ReduceExtreme`.
    pub fold: Intrinsic,
}

/// Each of the header's phis must be an induction variable or a reduction.
pub fn find(
    function: &Function,
    induction: &Induction,
    joins: &Joins,
    fast_math: bool,
) -> Result<Vec<Reduction>, Refusal> {
    let this = induction.this;
    let is_induction = |phi: Inst| induction.affine(function, phi.into()).is_some_and(|found| found.step.is_linear());
    let recognize = |phi: Inst| {
        let next = this.next(function, phi);
        let fold = match extreme(function, this, phi, next) {
            Some(predicate) => Intrinsic::ReduceExtreme(predicate),
            None => Intrinsic::Reduce(accumulation(function, this, phi, joins, fast_math)?),
        };
        Ok(Reduction { phi, next, fold })
    };
    function.phis(this.header).filter(|&phi| !is_induction(phi)).map(recognize).collect()
}

/// Recognizes `m = x < m ? x : m`, in any of its spellings.
fn extreme(function: &Function, this: Canonical, phi: Inst, next: Value) -> Option<Predicate> {
    use Predicate::*;
    let select = function.definition(next).filter(|select| select.op == Op::Select && select.ty.is_int())?;
    let &[condition, chosen, other] = &select.operands[..] else { return None };
    let Shape::Compare(predicate, left, right) = shape(function, condition) else { return None };
    let is_private = function.uses(phi).len() == 2
        && function.uses(condition).len() == 1
        && function.users(next).all(|user| user == phi || !this.contains(function.block_of(user)));
    let predicate = match (left, right) {
        _ if !is_private || ![chosen, other].contains(&phi.into()) => return None,
        pair if pair == (chosen, other) => predicate,
        pair if pair == (other, chosen) => predicate.swapped(),
        _ => return None,
    };
    [(Slt, Sle), (Sgt, Sge), (Ult, Ule), (Ugt, Uge)]
        .into_iter()
        .find_map(|(strict, loose)| (predicate == strict || predicate == loose).then_some(strict))
}

// ANCHOR: reduction
/// The one operation by which values are gathered into `phi`.
fn accumulation(
    function: &Function,
    this: Canonical,
    phi: Inst,
    joins: &Joins,
    fast_math: bool,
) -> Result<BinaryOp, Refusal> {
    use BinaryOp::*;
    let next = this.next(function, phi);
    let (mut chain, mut gathering) = (FxHashSet::from_iter([Value::Inst(phi)]), None);
    for inst in this.insts(function) {
        let link = &function[inst];
        let is_header_phi = link.op == Op::Phi && function.block_of(inst) == this.header;
        let in_chain: Vec<bool> = link.operands.iter().map(|operand| chain.contains(operand)).collect();
        if is_header_phi || !in_chain.contains(&true) {
            continue;
        }
        let op = match (link.op, &in_chain[..]) {
            (Op::Binary(Sub), [true, false]) => Some(Add),
            (Op::Binary(FSub), [true, false]) => Some(FAdd),
            (Op::Binary(op), [true, false] | [false, true]) if op.is_commutative() => Some(op),
            // A branch may skip the gathering, and C may do it in a wider type.
            (Op::Select, [false, true, true]) => None,
            (Op::Phi, all) if joins.contains_key(&inst) && !all.contains(&false) => None,
            (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), _) if link.ty.bits() >= function[phi].ty.bits() => {
                None
            }
            _ => return Err(Refusal::Dependence(inst)),
        };
        if op.is_some_and(|op| *gathering.get_or_insert(op) != op) {
            return Err(Refusal::Dependence(inst));
        }
        if op.is_some() && link.ty.is_float() && !fast_math && !link.flags.has(Flags::FAST) {
            return Err(Refusal::FloatOrder(inst));
        }
        chain.insert(inst.into());
    }
    // ANCHOR_END: reduction
    let is_private = |&link: &Value| {
        function.users(link).all(|user| match this.contains(function.block_of(user)) {
            true => chain.contains(&Value::Inst(user)),
            false => link == next,
        })
    };
    let is_closed = chain.contains(&next) && chain.iter().all(is_private) && function[phi].ty.bits() > 1;
    gathering.filter(|_| is_closed).ok_or(Refusal::Dependence(next.inst().unwrap_or(phi)))
}
