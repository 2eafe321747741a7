//! Full unrolling: replaces a loop that runs a small, known number of times by that many copies of its body.
//!
//! ```text
//! for (i = 0; i < 3; i++) s += a[i]    becomes    s += a[0]; s += a[1]; s += a[2]
//! ```
//!
//! The counting and testing go, and the counter is a constant in each copy, which often folds more away. Always
//! legal. How much larger the code may grow depends on the level.

use super::canonical::{Canonical, cost, for_each_loop};
use super::copies::Template;
use super::induction::Induction;
use crate::{Context, Level};
use optbook_base::message;
use optbook_ir::{CopyMap, Function, Inst, Op, Value, fold};

const MOST_ITERATIONS: u64 = 16;
/// By how many instructions a loop may grow at -O2 and at -O3.
const GROWTH: usize = 24;
const GROWTH_AT_O3: usize = 160;

pub fn run(function: &mut Function, cx: &mut Context) {
    let growth = match cx.settings.level {
        Level::O3 => GROWTH_AT_O3,
        _ if cx.settings.may_grow_code() => GROWTH,
        _ => 0,
    };
    for_each_loop(function, cx, |function, cx, this| {
        if !this.is_innermost() {
            return;
        }
        let induction = Induction::of(function, this);
        let Some(iterations) = induction.trip_count().and_then(|count| count.constant) else { return };
        let place = this.place(function);
        let size = copy_size(function, &induction);
        if iterations > MOST_ITERATIONS || iterations as usize * size > this.size(function) + growth {
            cx.remarks.refused(function, place, "too-large", || {
                message!("not unrolled: {count} copies of the body would be too much code", count = iterations)
            });
            return;
        }
        unroll(function, this, iterations);
        cx.remarks.done(function, place, "unrolled", || {
            message!("unrolled this loop completely (iterations: {count})", count = iterations)
        });
    });
}

/// The size of one copy, without the test and what only counts.
fn copy_size(function: &Function, induction: &Induction) -> usize {
    let this = induction.this;
    let folds = |inst: Inst| induction.affine(function, inst.into()).is_some_and(|value| value.is_constant());
    let size: usize = this.insts(function).filter(|&inst| !folds(inst)).map(|inst| cost(function, inst)).sum();
    size.saturating_sub(2)
}

// ANCHOR: unroll
fn unroll(function: &mut Function, this: Canonical, iterations: u64) {
    let template = Template::new(function, this);
    let phis: Vec<Inst> = function.phis(this.header).collect();
    let exit = function.successors(this.latch).iter().copied().find(|&target| target != this.header);
    let mut values: Vec<Value> = phis.iter().map(|&phi| this.initial(function, phi)).collect();
    let nexts: Vec<Value> = phis.iter().map(|&phi| this.next(function, phi)).collect();
    let (mut previous, mut laid_out, mut copies) = (this.preheader, this.preheader, Vec::new());
    for _ in 0..iterations {
        // A copy needs no phis: it starts with the values that the one before it ends with.
        let mut map = CopyMap::default();
        map.values.extend(phis.iter().map(|&phi| Value::Inst(phi)).zip(values));
        let map = template.paste(function, laid_out, map);
        function.set_jump(previous, map.block(this.header));
        values = nexts.iter().map(|&next| map.value(next)).collect();
        (previous, laid_out) = (map.block(this.latch), template.last_block(&map));
        copies.extend(this.blocks().iter().map(|&block| map.block(block)));
    }
    exit.into_iter().for_each(|exit| function.set_jump(previous, exit));
    this.blocks().iter().for_each(|&block| function.remove_block(block));
    // ANCHOR_END: unroll

    // Tidying now lets the loop around this one be judged by its true size.
    for block in copies {
        function.set_heat(block, function.heat(block).scaled(1, iterations));
        for inst in function.insts(block).collect::<Vec<_>>() {
            let instruction = &function[inst];
            if let Some(constant) = fold::operation(instruction.op, instruction.ty, &instruction.operands) {
                function.replace(inst, constant);
            } else if matches!(instruction.op, Op::Compare(_)) && function.uses(inst).is_empty() {
                function.remove(inst);
            }
        }
    }
}
