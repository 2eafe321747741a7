//! Recognizes loops that fill or copy an array.
//!
//! ```text
//! for (i = 0; i < n; i++) a[i] = 0       becomes    memset(a, 0, 4 * n)
//! for (i = 0; i < n; i++) a[i] = b[i]    becomes    memcpy(a, b, 4 * n)
//! ```
//!
//! The library moves many bytes at a time. Legal when the stores follow one another without gaps and nothing else
//! in the loop touches what they write or copy. `loop-deletion` then removes what is left of the loop.

use super::canonical::for_each_loop;
use super::induction::{Affine, Expander, Induction, Sum};
use crate::Context;
use optbook_base::message;
use optbook_ir::analysis::{Aliases, Location};
use optbook_ir::{Function, Inst, Intrinsic, Op, Position, Type, Value};

const MOST_ACCESSES: usize = 16;

/// What one store does over the whole loop.
struct Idiom {
    store: Inst,
    target: Affine,
    /// In bytes, and negative if the loop goes backward.
    stride: i64,
    source: Source,
}

enum Source {
    Byte(Value),
    Array { load: Inst, address: Box<Affine>, call: Intrinsic },
}

pub fn run(function: &mut Function, cx: &mut Context) {
    // The library's own loops must not become calls to themselves.
    if cx.settings.no_builtin || ["memset", "memcpy", "memmove"].contains(&function.name.as_str()) {
        return;
    }
    let aliases = cx.aliases();
    for_each_loop(function, cx, |function, cx, this| {
        let (&[block], Some(_)) = (this.blocks(), this.only_exit(function)) else { return };
        let touches_memory = |op: Op| !op.is_pure() && op != Op::Phi && !op.is_terminator();
        let accesses: Vec<Inst> = function.insts(block).filter(|&inst| touches_memory(function[inst].op)).collect();
        let is_plain =
            |&inst: &Inst| matches!(function[inst].op, Op::Load(access) | Op::Store(access) if !access.volatile);
        let stores: Vec<Inst> = accesses.iter().copied().filter(|&inst| function[inst].op.has_effect()).collect();
        if stores.is_empty() || accesses.len() > MOST_ACCESSES || !accesses.iter().all(is_plain) {
            return;
        }
        let induction = Induction::of(function, this);
        let Some(count) = induction.trip_count() else { return };
        let idioms = stores.iter().map(|&store| recognize(function, &induction, store, &aliases));
        let Some(idioms) = idioms.collect::<Option<Vec<Idiom>>>() else { return };
        if let Some(idiom) = idioms.iter().find(|idiom| !is_independent(function, idiom, &accesses, &aliases)) {
            cx.remarks.refused(function, function[idiom.store].origin.place, "may-alias", || {
                message!("not replaced by a library call: the arrays may overlap")
            });
            return;
        }
        for idiom in idioms {
            let origin = function[idiom.store].origin;
            let mut before = Expander::at(Position::End(this.preheader), origin);
            let iterations = count.iterations(function, &mut before);
            let name = replace(function, &idiom, &iterations, &mut before);
            cx.remarks.done(function, origin.place, name, || {
                message!("replaced this loop by a call to `{name}`", name = name)
            });
        }
    });
}

// ANCHOR: idiom
fn recognize(function: &Function, induction: &Induction, store: Inst, aliases: &Aliases) -> Option<Idiom> {
    let (value, address) = (function[store].operands[0], function[store].operands[1]);
    let (ty, target) = (function.type_of(value), induction.affine(function, address)?);
    let stride = target.step.as_number().filter(|stride| stride.unsigned_abs() == u64::from(ty.bytes()))?;
    if induction.this.is_invariant(function, value) {
        return Some(Idiom { store, target, stride, source: Source::Byte(repeated_byte(value, ty)?) });
    }
    let load =
        value.inst().filter(|&load| matches!(function[load].op, Op::Load(_)) && function.uses(load).len() == 1)?;
    let address = induction.affine(function, function[load].operands[0]).filter(|from| from.step == target.step)?;
    // Within one array, a loop that reads ahead of what it writes does what `memmove` does.
    let reads_ahead =
        address.start.minus(&target.start).as_number().is_some_and(|ahead| ahead.signum() == stride.signum());
    let call =
        if reads_ahead && may_meet(function, load, store, aliases) { Intrinsic::Memmove } else { Intrinsic::Memcpy };
    Some(Idiom { store, target, stride, source: Source::Array { load, address: Box::new(address), call } })
}
// ANCHOR_END: idiom

/// The byte of which every byte of `value` is a copy.
fn repeated_byte(value: Value, ty: Type) -> Option<Value> {
    let bits = match value {
        _ if ty == Type::I8 => return Some(value),
        Value::Int(_, number) if ty != Type::I1 && !ty.is_vector() => number as u64,
        Value::Float(_, bits) if !ty.is_vector() => bits,
        _ => return None,
    };
    let bytes = &bits.to_le_bytes()[..ty.bytes() as usize];
    bytes.iter().all(|&byte| byte == bytes[0]).then(|| Value::int(Type::I8, bytes[0].into()))
}

fn is_independent(function: &Function, idiom: &Idiom, accesses: &[Inst], aliases: &Aliases) -> bool {
    accesses.iter().all(|&other| match idiom.source {
        _ if other == idiom.store => true,
        Source::Array { load, call: Intrinsic::Memmove, .. } if other == load => true,
        _ => !may_meet(function, idiom.store, other, aliases),
    })
}

fn may_meet(function: &Function, a: Inst, b: Inst, aliases: &Aliases) -> bool {
    let locations = Location::of(function, a).zip(Location::of(function, b));
    locations.is_none_or(|(a, b)| aliases.may_ever_overlap(function, &a, &b))
}

/// Returns the name of the function that it calls.
fn replace(function: &mut Function, idiom: &Idiom, iterations: &Sum, before: &mut Expander) -> &'static str {
    let bytes = before.value(function, &iterations.times(idiom.stride.abs()), Type::I64);
    let to_lowest = iterations.plus(&Sum::number(-1)).times(idiom.stride.min(0));
    let mut lowest = |address: &Affine| before.value(function, &address.start.plus(&to_lowest), Type::Ptr);
    let (target, (call, source)) = (
        lowest(&idiom.target),
        match &idiom.source {
            Source::Byte(byte) => (Intrinsic::Memset, *byte),
            Source::Array { address, call, .. } => (*call, lowest(address)),
        },
    );
    function.build(before.position, before.origin).intrinsic(call, Type::Void, &[target, source, bytes]);
    function.remove(idiom.store);
    match call {
        Intrinsic::Memset => "memset",
        Intrinsic::Memcpy => "memcpy",
        _ => "memmove",
    }
}
