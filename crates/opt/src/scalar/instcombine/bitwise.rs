//! Rules for `&`, `|`, `^` and shifts.

use super::Combiner;
use crate::values::bits::{all_bits, fill_down, is_non_negative};
use crate::values::conditions::{Interval, implied};
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::{self, *};
use optbook_ir::CastOp::{SExt, Trunc, ZExt};
use optbook_ir::Value::{self, Int};
use optbook_ir::{Flags, Intrinsic, Op, Type};

/// How far back to look for work on bits that nobody wants.
const DEPTH: u32 = 4;

impl Combiner<'_, '_> {
    pub fn bitwise(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        if let Some(constant) = right.unsigned() {
            return self.bitwise_with_constant(op, left, constant);
        }
        if left == right {
            return Some(if op == Xor { self.number(0) } else { left });
        }
        for (a, b) in [(left, right), (right, left)] {
            match (op, self.shape(a)) {
                (Xor, Binary(Xor, x, y)) if x == b || y == b => return Some(if x == b { y } else { x }),
                (And, Binary(Or, x, y)) | (Or, Binary(And, x, y)) if x == b || y == b => return Some(b),
                (And, Binary(And, x, y)) | (Or, Binary(Or, x, y)) if x == b || y == b => return Some(a),
                (_, Binary(Xor, x, Int(_, -1))) if x == b => return Some(self.number(if op == And { 0 } else { -1 })),
                _ => {}
            }
            if let Some(simpler) = self.rotation(op, a, b).or_else(|| self.bit_select(op, a, b)) {
                return Some(simpler);
            }
        }
        match (self.sole_shape(left), self.sole_shape(right)) {
            (Compare(..), Compare(..)) if op != Xor => self.join_tests(op == And, left, right),
            (Cast(ZExt, x), Cast(ZExt, y)) if self.type_of(x) == self.type_of(y) => {
                let narrow = self.binary(op, x, y);
                Some(self.cast(ZExt, narrow, self.ty))
            }
            // (x & m) | (x & n) = x & (m | n)
            (Binary(And, x, m), Binary(And, y, n)) if x == y || m == n => {
                let (shared, joined) = if x == y { (x, self.binary(op, m, n)) } else { (m, self.binary(op, x, y)) };
                Some(self.binary(And, shared, joined))
            }
            _ => None,
        }
    }

    fn bitwise_with_constant(&mut self, op: BinaryOp, left: Value, constant: u64) -> Option<Value> {
        let (right, all) = (self.number(constant as i64), all_bits(self.ty));
        Some(match (op, self.shape(left)) {
            (Or | Xor, _) if constant == 0 => left,
            (Or, _) if constant == all => right,
            (_, Binary(inner, x, other @ Int(..))) if inner == op => {
                let both = self.binary(op, other, right);
                self.binary(op, x, both)
            }
            (Xor, Compare(predicate, a, b)) => self.compare(predicate.inverse(), a, b),
            (Xor, Cast(ZExt, truth)) if constant == 1 && self.type_of(truth) == Type::I1 => {
                let opposite = self.not(truth);
                self.cast(ZExt, opposite, self.ty)
            }
            (Xor, _) => return None,
            (And, _) if self.possible_bits(left) & constant == 0 => self.number(0),
            (And, _) if self.possible_bits(left) & !constant == 0 => left,
            _ => {
                let simpler = self.only_for(left, if op == And { constant } else { all & !constant })?;
                self.binary(op, simpler, right)
            }
        })
    }

    /// Two comparisons of one value, joined by `&` or `|`, as one.
    fn join_tests(&mut self, both: bool, left: Value, right: Value) -> Option<Value> {
        let Compare(predicate, a, b) = self.shape(right) else { return None };
        if let Some(truth) = implied(self.function, left, both, (predicate, a, b)) {
            return Some(if truth == both { left } else { Value::bool(truth) });
        }
        let joined = Interval::of(self.function, left, both)?.and(Interval::of(self.function, right, both)?)?;
        Some(if both { joined } else { joined.complement() }.build(&mut self.build()))
    }

    /// (x << n) | (x >> (32 - n)) rotates x.
    fn rotation(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (Binary(Shl, x, up), Binary(LShr, y, down)) = (self.shape(left), self.shape(right)) else { return None };
        let width = i64::from(self.ty.bits());
        // Counts may be masked, and are often computed as `int` and then widened.
        let bare = |mut count: Value| loop {
            match self.shape(count) {
                Binary(And, inner, Int(_, mask)) if mask == width - 1 => count = inner,
                Cast(ZExt | SExt, inner) if self.type_of(inner) != Type::I1 => count = inner,
                _ => return count,
            }
        };
        let is_rest = |a: Value, b: Value| matches!(self.shape(bare(a)), Binary(Sub, Int(_, whole), n) if whole % width == 0 && bare(n) == bare(b));
        let add_up = match (up, down) {
            (Int(_, up), Int(_, down)) => op != And && up.wrapping_add(down) == width,
            _ => op == Or && (is_rest(up, down) || is_rest(down, up)),
        };
        (x == y && add_up).then(|| self.emit(Op::Intrinsic(Intrinsic::RotateLeft), Flags::NONE, self.ty, &[x, up]))
    }

    /// (m & x) | (~m & y) = ((x ^ y) & m) ^ y, which is one operation less.
    fn bit_select(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (Or | Xor, Binary(And, a, b), Binary(And, c, d)) = (op, self.sole_shape(left), self.sole_shape(right))
        else {
            return None;
        };
        let pairings = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
        let (mask, x, _, y) = pairings
            .into_iter()
            .find(|&(mask, _, inverse, _)| self.sole_shape(inverse) == Binary(Xor, mask, self.number(-1)))?;
        let differing = self.binary(Xor, x, y);
        let chosen = self.binary(And, differing, mask);
        Some(self.binary(Xor, chosen, y))
    }

    pub fn shift(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        if left == self.number(0) || right == self.number(0) {
            return Some(left);
        }
        if op == AShr && is_non_negative(self.function, left) {
            return Some(self.flagged(LShr, self.flags, left, right));
        }
        let (width, all) = (i64::from(self.ty.bits()), all_bits(self.ty));
        let count = right.signed().filter(|count| (0..width).contains(count))?;
        let kept = if op == Shl { all >> count } else { all << count & all };
        let inner = match self.shape(left) {
            Binary(inner, x, Int(_, number)) => Some((inner, x, number)),
            _ => None,
        };
        let (is_sole, inner_flags) = (self.sole_shape(left) != Other, self.flags_of(left));
        Some(match (op, inner) {
            _ if self.possible_bits(left) & kept == 0 => self.number(0),
            (_, Some((inner, x, first))) if inner == op && (0..width).contains(&first) => {
                self.flagged(op, self.flags & inner_flags, x, self.number((first + count).min(width - 1)))
            }
            (Shl, Some((Mul, x, factor))) if is_sole => self.gather(Mul, x, left, i128::from(factor) << count),
            (Shl, Some((LShr | AShr, x, first))) if first == count && inner_flags.has(Flags::EXACT) => x,
            (AShr, Some((Shl, x, first))) if first == count && inner_flags.has(Flags::NSW) => x,
            (Shl, Some((LShr | AShr, x, first))) if first == count => self.binary_const(And, x, -1 << count),
            (LShr, Some((Shl, x, first))) if first == count => self.binary_const(And, x, (all >> count) as i64),
            (AShr, Some((Shl, x, first))) if first == count && matches!(width - count, 8 | 16 | 32) => {
                let narrow = self.cast(Trunc, x, Type::int((width - count) as u32)?);
                self.cast(SExt, narrow, self.ty)
            }
            // Simplifying under a shift that promises not to overflow would lose the promise.
            _ if self.flags != Flags::NONE => return None,
            _ => {
                let simpler = self.only_for(left, kept)?;
                self.binary(op, simpler, right)
            }
        })
    }

    /// A simpler value that agrees with `value` on the bits that are `wanted`.
    pub(super) fn only_for(&mut self, value: Value, wanted: u64) -> Option<Value> {
        self.only_for_within(value, wanted, DEPTH)
    }

    fn only_for_within(&mut self, value: Value, wanted: u64, depth: u32) -> Option<Value> {
        let ty = self.type_of(value);
        let may_rebuild = depth > 0 && self.function.uses(value).len() == 1;
        let (op, x, y) = match self.shape(value) {
            Binary(op, x, y) => (op, x, y),
            Cast(extension @ (ZExt | SExt), narrow) if wanted & !all_bits(self.type_of(narrow)) == 0 => {
                return match self.shape(narrow) {
                    Cast(Trunc, wide) if self.type_of(wide) == ty => Some(wide),
                    _ => (extension == SExt && may_rebuild).then(|| self.cast(ZExt, narrow, ty)),
                };
            }
            _ => return None,
        };
        let count = y.unsigned().filter(|&count| count < ty.bits().into());
        // Carries go upward only, so a sum's low bits depend on nothing above them.
        let wanted_of_x = match (op, count) {
            (And, _) => wanted & y.unsigned().unwrap_or(!0),
            (Or | Xor, _) => wanted,
            (Add | Sub | Mul, _) => fill_down(wanted),
            (Shl, Some(count)) => wanted >> count,
            (AShr, Some(count)) if may_rebuild && wanted & !(all_bits(ty) >> count) == 0 => {
                return Some(self.binary(LShr, x, y));
            }
            (LShr, Some(count)) => wanted << count & all_bits(ty),
            _ => return None,
        };
        match op {
            And if y.unsigned().is_some_and(|mask| wanted & !mask == 0) => return Some(x),
            Or | Xor | Add | Sub if self.possible_bits(y) & wanted_of_x == 0 => return Some(x),
            Or | Xor | Add if self.possible_bits(x) & wanted_of_x == 0 => return Some(y),
            _ if !may_rebuild => return None,
            _ => {}
        }
        let simpler_x = self.only_for_within(x, wanted_of_x, depth - 1);
        let simpler_y = if matches!(op, Shl | LShr) { None } else { self.only_for_within(y, wanted_of_x, depth - 1) };
        simpler_x.or(simpler_y).map(|_| self.binary(op, simpler_x.unwrap_or(x), simpler_y.unwrap_or(y)))
    }
}
