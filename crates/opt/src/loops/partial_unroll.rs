//! Partial unrolling: does several iterations of a short loop between one test and the next.
//!
//! ```text
//! do { a(i); i++ } while (i < n)    becomes    while (four are left) { a(i); a(i + 1); a(i + 2); a(i + 3); i += 4 }
//!                                              while (i < n) { a(i); i++ }
//! ```
//!
//! It saves three tests and, after `loop-reduce`, three additions out of four. Legal when the number of iterations
//! can be worked out on entry. The loop must be one block.

use super::canonical::{cost, for_each_loop, phi_like};
use super::copies::copy_folded;
use super::induction::{Induction, TripCount};
use super::split::{Split, is_remainder};
use crate::Context;
use optbook_base::message;
use optbook_ir::{Block, CopyMap, Function, Inst, Op, Position, Value};

const COPIES: u8 = 4;
/// In a longer loop the test is too small a part of the work.
const LARGEST: usize = 10;
/// A function may grow by a quarter, or by this many instructions if that is more.
const LEAST_GROWTH: usize = 56;
/// The instructions around an unrolled loop, which divide the work between it and its remainder.
const FRAME: usize = 16;

pub fn run(function: &mut Function, cx: &mut Context) {
    let mut allowance = None;
    for_each_loop(function, cx, |function, cx, this| {
        let ([block], Some(exit)) = (this.blocks(), this.only_exit(function)) else { return };
        let gains_little = |inst: Inst| function[inst].op == Op::Call || function[inst].ty.is_vector();
        let stores_vector =
            |inst: Inst| function[inst].operands.iter().any(|&value| function.type_of(value).is_vector());
        if is_remainder(function, this)
            || function.insts(*block).map(|inst| cost(function, inst)).sum::<usize>() > LARGEST
            || function.insts(*block).any(|inst| gains_little(inst) || stores_vector(inst))
        {
            return;
        }
        let (induction, place) = (Induction::of(function, this), this.place(function));
        let Some(count) = induction.trip_count() else {
            cx.remarks.refused(function, place, "unknown-count", || {
                message!("not unrolled: the number of iterations is not known when the loop starts")
            });
            return;
        };
        let allowance = allowance.get_or_insert_with(|| {
            LEAST_GROWTH.max(function.all_insts().map(|inst| cost(function, inst)).sum::<usize>() / 4)
        });
        let growth = usize::from(COPIES) * this.size(function) + FRAME;
        if count.constant.is_none_or(|iterations| iterations >= 2 * u64::from(COPIES)) && growth <= *allowance {
            *allowance -= growth;
            unroll(function, &induction, count, exit);
            cx.remarks.done(function, place, "unrolled", || {
                message!("unrolled this loop to do {count} iterations at a time", count = COPIES)
            });
        }
    });
}

// ANCHOR: partial_unroll
fn unroll(function: &mut Function, induction: &Induction, count: &TripCount, exit: Block) {
    let this = induction.this;
    let split = Split::begin(function, induction, (count, exit), COPIES, "unrolled");
    let phis: Vec<Inst> = function.phis(this.header).collect();
    let body: Vec<Inst> = function.insts(this.header).skip(phis.len()).collect();
    let new_phis: Vec<Inst> = phis.iter().map(|&phi| phi_like(function, split.body, phi)).collect();
    let mut values: Vec<Value> = new_phis.iter().map(|&phi| phi.into()).collect();
    let mut map = CopyMap::default();
    for _ in 0..COPIES {
        map.values.extend(phis.iter().map(|&phi| Value::Inst(phi)).zip(values));
        for &inst in &body[..body.len() - 1] {
            let copy = copy_folded(function, inst, &map, Position::End(split.body), None);
            map.values.insert(inst.into(), copy);
        }
        values = phis.iter().map(|&phi| map.value(this.next(function, phi))).collect();
    }
    // ANCHOR_END: partial_unroll
    for ((&old, &new), &value) in phis.iter().zip(&new_phis).zip(&values) {
        function.add_incoming(new, split.setup, this.initial(function, old));
        function.add_incoming(new, split.body, value);
    }
    let resumed: Vec<(Inst, Value)> = phis.into_iter().zip(values).collect();
    split.finish(function, &[], &resumed, &map.values);
}
