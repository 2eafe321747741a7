//! Replaces division by a constant with multiplication and shifts, which are more instructions but far quicker ones.
//!
//! ```text
//! x / 10    becomes    (x * 3435973837) >> 35        for a 32-bit unsigned x
//! ```
//!
//! The multiplier is 2^35 / 10, rounded up. The result is exact if the rounding error, times the largest `x`, stays
//! below 2^35 (Granlund and Montgomery). A remainder is then `x - (x / 10) * 10`. Keeps the CFG.

use crate::values::bits::{all_bits, possible_bits};
use crate::{Context, Level};
use optbook_base::message;
use optbook_ir::BinaryOp::*;
use optbook_ir::{Builder, Flags, Function, Inst, Intrinsic, Op, Predicate, Type, Value};
use rustc_hash::FxHashMap;

pub fn run(function: &mut Function, cx: &mut Context) {
    let is_division =
        |&inst: &Inst| matches!(function[inst].op, Op::Binary(op) if op.is_division()) && function[inst].ty.is_int();
    let divisions: Vec<Inst> = function.all_insts().filter(is_division).collect();
    // A quotient and a remainder of the same operands in one block share the work.
    let mut quotients = FxHashMap::default();
    for inst in divisions {
        let (Op::Binary(op), &[x, divisor]) = (function[inst].op, &function[inst].operands[..]) else { continue };
        let (signed, exact) = (matches!(op, SDiv | SRem), function[inst].flags.has(Flags::EXACT));
        let Some(magnitude) =
            if signed { divisor.signed().map(i64::unsigned_abs) } else { divisor.unsigned() }.filter(|&by| by > 1)
        else {
            continue;
        };
        if cx.settings.level == Level::Os && !magnitude.is_power_of_two() {
            continue;
        }
        cx.remarks.done(function, function[inst].origin.place, "no-division", || {
            let sign = if signed && divisor.signed() < Some(0) { "-" } else { "" };
            message!("dividing by {value} needs no division instruction", value = format!("{sign}{magnitude}"))
        });
        let key = (function.block_of(inst), x, divisor, signed, exact);
        let build = &mut function.build_before(inst);
        let result = if op == SRem && magnitude.is_power_of_two() {
            let biased = round_toward_zero(build, x, magnitude);
            let multiple = build.binary_const(And, biased, (magnitude as i64).wrapping_neg());
            build.binary(Sub, x, multiple)
        } else {
            let quotient =
                *quotients.entry(key).or_insert_with(|| quotient(build, x, divisor, magnitude, signed, exact));
            if matches!(op, SDiv | UDiv) {
                quotient
            } else {
                let multiple = build.binary(Mul, quotient, divisor);
                build.binary(Sub, x, multiple)
            }
        };
        function.replace(inst, result);
    }
}

fn quotient(build: &mut Builder, x: Value, divisor: Value, magnitude: u64, signed: bool, exact: bool) -> Value {
    let positive = match () {
        () if exact => exact_quotient(build, x, magnitude, signed),
        () if signed => signed_quotient(build, x, magnitude),
        () => unsigned_quotient(build, x, magnitude, possible_bits(build.function, x)),
    };
    if signed && divisor.signed() < Some(0) {
        build.binary(Sub, Value::zero(build.function.type_of(x)), positive)
    } else {
        positive
    }
}

// ANCHOR: magic
/// The least shift, from `shift` up, for which `x * multiplier >> shift` is `x / divisor` for every `x` up to `largest`.
fn magic(divisor: u64, largest: u64, mut shift: u32) -> (u128, u32) {
    loop {
        let multiplier = (1u128 << shift).div_ceil(divisor.into());
        let error = multiplier * u128::from(divisor) - (1 << shift);
        if error * u128::from(largest) < 1 << shift {
            return (multiplier, shift);
        }
        shift += 1;
    }
}
// ANCHOR_END: magic

fn unsigned_quotient(build: &mut Builder, x: Value, divisor: u64, largest: u64) -> Value {
    let ty = build.function.type_of(x);
    if divisor.is_power_of_two() {
        return shift(build, LShr, x, divisor.ilog2());
    }
    if divisor > all_bits(ty) / 2 {
        let fits_once = build.compare(Predicate::Ugt, x, Value::int(ty, (divisor - 1) as i64));
        return build.resize(fits_once, ty, false);
    }
    let wide = build.resize(x, Type::I64, false);
    let (multiplier, count) = magic(divisor, largest, divisor.ilog2());
    if count < 64 && multiplier.checked_mul(largest.into()).is_some_and(|product| product >> 64 == 0) {
        let product = build.binary_const(Mul, wide, multiplier as i64);
        let quotient = shift(build, LShr, product, count);
        return build.resize(quotient, ty, false);
    }
    let (multiplier, count) = magic(divisor, largest, 64);
    let fits = multiplier >> 64 == 0;
    if !fits && divisor.is_multiple_of(2) {
        let zeros = divisor.trailing_zeros();
        let halved = shift(build, LShr, x, zeros);
        return unsigned_quotient(build, halved, divisor >> zeros, largest >> zeros);
    }
    let high = build.intrinsic(
        Intrinsic::MulHigh { signed: false },
        Type::I64,
        &[wide, Value::Int(Type::I64, multiplier as i64)],
    );
    let quotient = if fits {
        shift(build, LShr, high, count - 64)
    } else {
        // The multiplier's 65th bit adds `x` to the high half. Halving first keeps that sum from overflowing.
        let rest = build.binary(Sub, wide, high);
        let half = shift(build, LShr, rest, 1);
        let sum = build.binary(Add, half, high);
        shift(build, LShr, sum, count - 65)
    };
    build.resize(quotient, ty, false)
}

fn signed_quotient(build: &mut Builder, x: Value, divisor: u64) -> Value {
    let ty = build.function.type_of(x);
    if divisor.is_power_of_two() {
        let biased = round_toward_zero(build, x, divisor);
        return shift(build, AShr, biased, divisor.ilog2());
    }
    let (multiplier, count) = magic(divisor, 1 << (ty.bits() - 1), ty.bits());
    let rounded_down = if ty == Type::I64 {
        let high = build.intrinsic(Intrinsic::MulHigh { signed: true }, ty, &[x, Value::Int(ty, multiplier as i64)]);
        // Read as signed, a multiplier with its top bit set is 2^64 too small.
        let high = if multiplier >> 63 == 0 { high } else { build.binary(Add, high, x) };
        shift(build, AShr, high, count - 64)
    } else {
        let wide = build.resize(x, Type::I64, true);
        let product = build.binary_const(Mul, wide, multiplier as i64);
        let quotient = shift(build, AShr, product, count);
        build.resize(quotient, ty, true)
    };
    // C rounds toward zero, so a negative quotient is one more.
    let minus_one_if_negative = shift(build, AShr, x, ty.bits() - 1);
    build.binary(Sub, rounded_down, minus_one_if_negative)
}

/// A shift rounds down. Adding `divisor - 1` to a negative `x` first makes it round toward zero.
fn round_toward_zero(build: &mut Builder, x: Value, divisor: u64) -> Value {
    let ty = build.function.type_of(x);
    if divisor == 2 {
        let sign = shift(build, LShr, x, ty.bits() - 1);
        return build.binary(Add, x, sign);
    }
    let raised = build.binary_const(Add, x, (divisor - 1) as i64);
    let is_negative = build.compare(Predicate::Slt, x, Value::zero(ty));
    build.select(is_negative, raised, x)
}

/// With no remainder, as in a difference of pointers, dividing by an odd number is multiplying by its inverse.
fn exact_quotient(build: &mut Builder, x: Value, divisor: u64, signed: bool) -> Value {
    let odd = divisor >> divisor.trailing_zeros();
    // Each of Newton's steps doubles the number of low bits that are right.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
    let shifted = shift(build, if signed { AShr } else { LShr }, x, divisor.trailing_zeros());
    if odd == 1 { shifted } else { build.binary_const(Mul, shifted, inverse as i64) }
}

fn shift(build: &mut Builder, op: optbook_ir::BinaryOp, value: Value, count: u32) -> Value {
    if count == 0 { value } else { build.binary_const(op, value, count.into()) }
}
