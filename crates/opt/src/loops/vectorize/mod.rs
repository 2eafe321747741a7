//! Vectorization: does several iterations at once, each in one lane of a 16-byte SSE2 register.
//!
//! ```text
//! for (i = 0; i < n; i++) s += a[i]    becomes    v = {0, 0, 0, 0}
//!                                                 for (i = 0; four are left; i += 4) v += a[i .. i + 4]
//!                                                 s += v[0] + v[1] + v[2] + v[3]
//!                                                 for (; i < n; i++) s += a[i]
//! ```
//!
//! Legal when the number of iterations is known on entry and no iteration needs what a recent one made: in `memory`,
//! where a check at run time may have to settle it, or in a variable, unless that is a `reduction`. The pass makes a
//! `plan` of vector operations first, and changes nothing unless all of it works out.

mod emit;
mod flatten;
mod memory;
mod plan;
mod reduction;
mod widths;

use super::canonical::{Canonical, for_each_loop};
use super::induction::Induction;
use super::split::is_remainder;
use crate::Context;
use optbook_base::{Message, Place, message};
use optbook_ir::{Function, Inst};

const LARGEST: usize = 200;

/// Why a loop stays scalar.
#[derive(Clone, Copy)]
enum Refusal {
    Branches,
    UnknownCount,
    NoGain,
    Operation(Inst),
    Stride(Inst),
    Dependence(Inst),
    FloatOrder(Inst),
}

pub fn run(function: &mut Function, cx: &mut Context) {
    for_each_loop(function, cx, |function, cx, this| {
        if !this.is_innermost() || is_remainder(function, this) || this.size(function) > LARGEST {
            return;
        }
        let place = this.place(function);
        match vectorize(function, this, cx) {
            Ok(lanes) => cx.remarks.done(function, place, "vectorized", || {
                message!("vectorized this loop to do {lanes} iterations at a time", lanes = lanes)
            }),
            Err(refusal) => {
                let (kind, culprit, message) = explain(refusal);
                let place: Place = culprit.map_or(place, |inst| function[inst].origin.place);
                cx.remarks.refused(function, place, kind, || message);
            }
        }
    });
}

// ANCHOR: vectorize
/// Returns the number of lanes.
fn vectorize(function: &mut Function, this: Canonical, cx: &mut Context) -> Result<u8, Refusal> {
    let exit = this.only_exit(function).ok_or(Refusal::UnknownCount)?;
    let induction = Induction::of(function, this);
    let count = induction.trip_count().ok_or(Refusal::UnknownCount)?;
    let joins = flatten::joins(function, this, &cx.aliases())?;
    let accesses = memory::accesses(function, &induction)?;
    let reductions = reduction::find(function, &induction, &joins, cx.settings.fast_math)?;
    let plan = plan::make(function, &induction, &accesses, &reductions, &joins)?;
    if count.constant.is_some_and(|iterations| iterations < plan.lanes.into()) || !plan.pays(function, this) {
        return Err(Refusal::NoGain);
    }
    let checks = memory::overlap_checks(function, &accesses, plan.lanes, &cx.aliases())?;
    if !checks.is_empty() {
        cx.remarks.done(function, this.place(function), "overlap-check", || {
            message!("added a check at run time that the arrays do not overlap")
        });
    }
    emit::emit(function, &induction, (count, exit), &plan, &checks);
    Ok(plan.lanes)
}
// ANCHOR_END: vectorize

fn explain(refusal: Refusal) -> (&'static str, Option<Inst>, Message) {
    match refusal {
        Refusal::Branches => ("branches", None, message!("not vectorized: only some iterations access this memory")),
        Refusal::UnknownCount => (
            "unknown-count",
            None,
            message!("not vectorized: the number of iterations is not known when the loop starts"),
        ),
        Refusal::NoGain => ("no-gain", None, message!("not vectorized: it would not save enough")),
        Refusal::Operation(inst) => {
            ("operation", Some(inst), message!("not vectorized: SSE2 cannot do this to several values at once"))
        }
        Refusal::Stride(inst) => {
            ("stride", Some(inst), message!("not vectorized: these elements do not lie next to each other"))
        }
        Refusal::Dependence(inst) => {
            ("dependence", Some(inst), message!("not vectorized: this depends on an earlier iteration"))
        }
        Refusal::FloatOrder(inst) => (
            "float-order",
            Some(inst),
            message!("not vectorized: in another order this would round differently; `-ffast-math` allows that"),
        ),
    }
}
