//! Widens a loop's counter to 64 bits, so that using it as an index needs no extension.
//!
//! ```text
//! int i; loop { use(a[(long)i]); i++ }    becomes    long i; loop { use(a[i]); i++ }
//! ```
//!
//! Legal when the narrow counter never wraps around: C promises that of a signed one, and for an unsigned one the
//! loop's test must show it. Other uses get the low half of the wide counter, which costs nothing. Keeps the CFG.

use super::canonical::{for_each_loop, phi_like};
use super::induction::{Affine, Expander, Induction, Reading};
use crate::Context;
use optbook_base::message;
use optbook_ir::{BinaryOp, CastOp, Flags, Function, Inst, Op, Position, Type, Value};

pub fn run(function: &mut Function, cx: &mut Context) {
    for_each_loop(function, cx, |function, cx, this| {
        let narrow =
            function.phis(this.header).filter(|&phi| matches!(function[phi].ty, Type::I8 | Type::I16 | Type::I32));
        let extended: Vec<(Inst, Inst, Reading)> = narrow
            .filter_map(|phi| {
                let next = this.next(function, phi).inst().filter(|&next| function[next].op != Op::Phi)?;
                let users = function.users(phi).chain(function.users(next));
                let mut inside = users.filter(|&user| this.contains(function.block_of(user)));
                Some((phi, next, inside.find_map(|user| extension(function, user))?))
            })
            .collect();
        if extended.is_empty() {
            return;
        }
        let induction = Induction::of(function, this);
        let counters = extended.into_iter().filter(|&(phi, ..)| induction.affine(function, phi.into()).is_some());
        let plans: Vec<_> = counters
            .map(|(phi, next, reading)| {
                let exact = |inst: Inst| induction.read(function, inst.into(), reading);
                (phi, next, reading, exact(phi).filter(|_| exact(next).is_some()))
            })
            .collect();
        for (phi, next, reading, evolution) in plans {
            let place = function[next].origin.place;
            let Some(evolution) = evolution else {
                cx.remarks.refused(function, place, "may-wrap", || {
                    message!("did not widen this counter to 64 bits: it may wrap around")
                });
                continue;
            };
            widen(function, &induction, [phi, next], reading, &evolution);
            cx.remarks.done(function, place, "widened", || message!("widened this counter to 64 bits"));
        }
    });
}

fn extension(function: &Function, inst: Inst) -> Option<Reading> {
    match (function[inst].op, function[inst].ty) {
        (Op::Cast(CastOp::SExt), Type::I64) => Some(Reading::Signed),
        (Op::Cast(CastOp::ZExt), Type::I64) => Some(Reading::Unsigned),
        _ => None,
    }
}

// ANCHOR: widen
fn widen(function: &mut Function, induction: &Induction, [phi, next]: [Inst; 2], reading: Reading, evolution: &Affine) {
    let this = induction.this;
    let mut before = Expander::at(Position::End(this.preheader), function[next].origin);
    let start = before.value(function, &evolution.start, Type::I64);
    let step = before.value(function, &evolution.step, Type::I64);
    let wide = phi_like(function, this.header, phi);
    function.set_type(wide, Type::I64);
    let wide_next = function.build_before(next).binary_flagged(BinaryOp::Add, Flags::NSW, wide.into(), step);
    function.add_incoming(wide, this.preheader, start);
    function.add_incoming(wide, this.latch, wide_next);

    for (narrow, wide, position) in
        [(next, wide_next, Position::Before(next)), (phi, wide.into(), Position::AfterPhis(this.header))]
    {
        // Extending the old counter gives just the new one.
        for user in function.users(narrow).collect::<Vec<_>>() {
            if extension(function, user) == Some(reading) {
                function.replace(user, wide);
            }
        }
        // The flag records that no bits are lost.
        let lossless = if reading == Reading::Signed { Flags::NSW } else { Flags::NUW };
        let (origin, ty) = (function[narrow].origin, function[narrow].ty);
        let low: Value = function.build(position, origin).emit_flagged(Op::Cast(CastOp::Trunc), lossless, ty, &[wide]);
        function[narrow].variable.into_iter().for_each(|variable| function.bind(wide, variable));
        function.replace(narrow, low);
    }
}
// ANCHOR_END: widen
