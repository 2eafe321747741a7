//! Strength reduction: chooses a loop's induction variables afresh, so that it does the least arithmetic.
//!
//! ```text
//! i = 0; do { use(a[3 * i]); i++ } while (i < n)    becomes    p = a; do { use(*p); p += 3 } while (p != a + 3 * n)
//! ```
//!
//! Every value of the form `start + step * k` can be had from any other with a fitting step. The pass lists what the
//! loop `needs` of them, makes a `choice` of variables by what x86 charges for each, and does the `rewrite`. If the
//! old counter then only serves the exit test, the test is made on another variable. It hides where addresses come
//! from, so it runs after the passes that ask. `dce` removes the variables that it has put out of work.

mod choice;
mod needs;
mod rewrite;

use super::canonical::{canonical_loops, for_each_loop};
use super::induction::Induction;
use crate::Context;
use optbook_base::message;
use optbook_ir::{Block, Function};

// ANCHOR: reduce
pub fn run(function: &mut Function, cx: &mut Context) {
    separate_exits(function, cx);
    for_each_loop(function, cx, |function, cx, this| {
        let induction = Induction::of(function, this);
        let Some(needs) = needs::collect(function, &induction) else { return };
        let choice = choice::choose(function, &induction, &needs);
        let place = this.place(function);
        rewrite::apply(function, &induction, &needs, &choice);
        // ANCHOR_END: reduce
        for variable in choice.chosen().filter(|variable| variable.existing.is_none()) {
            let place = variable.origin.place;
            match variable.ty {
                optbook_ir::Type::Ptr => cx.remarks.done(function, place, "pointer", || {
                    message!("replaced this address calculation by a pointer that moves with the loop")
                }),
                _ => cx.remarks.done(function, place, "counter", || message!("gave this a counter of its own")),
            }
        }
        if choice.test.is_some() {
            cx.remarks.done(function, place, "test-replaced", || {
                message!("made the test of this loop on another variable, so that its counter is not needed")
            });
        }
    });
}

/// Gives each way out of a loop a block of its own, without phis, for working out what is needed after the loop.
fn separate_exits(function: &mut Function, cx: &mut Context) {
    let Some((_, loops)) = canonical_loops(function, cx) else { return };
    for &block in loops.order() {
        let leaves = |&from: &Block| loops.innermost(from).is_some_and(|this| !loops.contains(this, block));
        if function.phis(block).next().is_none() || !function.predecessors(block).iter().any(leaves) {
            continue;
        }
        match function.predecessors(block).to_vec()[..] {
            [_] => function.phis(block).collect::<Vec<_>>().into_iter().for_each(|phi| {
                function.replace(phi, function[phi].operands[0]);
            }),
            ref sources => sources.iter().for_each(|&from| _ = function.split_edge(from, block, "loop.exit")),
        }
    }
}
