//! Removes a loop that only counts.
//!
//! ```text
//! for (i = 0; i < n; i++) total += 3    becomes    total += 3 * n
//! ```
//!
//! Legal when the loop has no effect and is sure to end, and each value that is used after it is an induction
//! variable, whose *final value* is its start plus its step times the number of steps.

use super::canonical::{Canonical, for_each_loop};
use super::induction::{Expander, Induction, Sum};
use crate::Context;
use optbook_base::message;
use optbook_ir::{Function, Position};

pub fn run(function: &mut Function, cx: &mut Context) {
    for_each_loop(function, cx, |function, cx, this| {
        let has_effect = |inst| !function[inst].op.is_terminator() && cx.facts.has_effect(&function[inst]);
        if !this.is_innermost() || this.insts(function).any(has_effect) || has_inner_cycle(function, this) {
            return;
        }
        let (Some(exit), results) = (this.only_exit(function), this.results(function)) else { return };
        let (induction, place) = (Induction::of(function, this), this.place(function));
        let Some(count) = induction.trip_count() else {
            if results.is_empty() {
                cx.remarks.refused(function, place, "may-not-end", || message!("kept this loop: it might never end"));
            }
            return;
        };
        // ANCHOR: final_values
        let evolutions = results.iter().map(|&result| induction.affine(function, result.into()));
        let evolutions = evolutions.map(|evolution| evolution.filter(|evolution| evolution.step.is_linear()));
        let Some(evolutions) = evolutions.collect::<Option<Vec<_>>>() else { return };
        let mut before = Expander::at(Position::End(this.preheader), function[function.terminator(this.latch)].origin);
        if !results.is_empty() {
            let steps = count.iterations(function, &mut before).plus(&Sum::number(-1));
            for (&result, evolution) in results.iter().zip(evolutions) {
                let Some(last) = evolution.after(&steps) else { return };
                before.origin = function[result].origin;
                let last = before.value(function, &last, function[result].ty);
                this.replace_after(function, result, last);
            }
        }
        this.remove(function, (this.latch, exit));
        // ANCHOR_END: final_values
        match results.is_empty() {
            true => cx.remarks.done(function, place, "dead-loop", || message!("removed this loop: it has no effect")),
            false => cx.remarks.done(function, place, "final-value", || message!("replaced this loop by a formula")),
        }
    });
}

/// Whether `goto` has made a cycle inside the loop, which might not end.
fn has_inner_cycle(function: &Function, this: Canonical) -> bool {
    this.blocks().iter().any(|&from| {
        let goes_back = |&to: &_| this.contains(to) && this.loops.position(to) <= this.loops.position(from);
        from != this.latch && function.successors(from).iter().any(goes_back)
    })
}
