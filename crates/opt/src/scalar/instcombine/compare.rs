//! Rules for comparisons of integers and pointers.

use super::Combiner;
use crate::values::bits::{all_bits, is_non_negative, sign_bit};
use crate::values::conditions::{Interval, Orders};
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::*;
use optbook_ir::CastOp::{self, IntToPtr, PtrToInt, SExt, ZExt};
use optbook_ir::Predicate::{self, *};
use optbook_ir::Value::{self, Int};
use optbook_ir::{Flags, Op, Type, fold};

impl Combiner<'_, '_> {
    pub fn simplify_compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        let is_equality = matches!(predicate, Eq | Ne);
        if left == right {
            return Orders::of(Eq).decide(predicate).map(Value::bool);
        }
        if left.is_constant() && !right.is_constant() || matches!((left, right), (Int(..), Value::Global(..))) {
            return Some(self.compare(predicate.swapped(), right, left));
        }
        if self.type_of(left) == Type::Ptr {
            return self.compare_pointers(predicate, left, right);
        }
        if let Int(..) = right {
            return self.compare_with_constant(predicate, left, right);
        }
        // Adding the same to both sides keeps their order, if neither sum overflows.
        let keeps_order = |sum: Value| is_equality || predicate.is_signed() && self.flags_of(sum).has(Flags::NSW);
        let zero = Value::zero(self.type_of(left));
        Some(match (self.shape(left), self.shape(right)) {
            (Cast(a @ (ZExt | SExt), x), Cast(b, y))
                if a == b && self.type_of(x) == self.type_of(y) && self.type_of(x) != Type::I1 =>
            {
                self.compare(before_extension(predicate, a), x, y)
            }
            (Cast(PtrToInt, x), Cast(PtrToInt, y)) if !predicate.is_signed() => self.compare(predicate, x, y),
            (Binary(Add, x, y), _) if x == right && keeps_order(left) => self.compare(predicate, y, zero),
            (_, Binary(Add, x, y)) if x == left && keeps_order(right) => self.compare(predicate, zero, y),
            (Binary(Add, x, a), Binary(Add, y, b)) if x == y && keeps_order(left) && keeps_order(right) => {
                self.compare(predicate, a, b)
            }
            _ => return None,
        })
    }

    fn compare_pointers(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        let is_object = |pointer: Value| match pointer {
            Value::Global(name, _) => !self.cx.facts.may_be_absent(name),
            _ => matches!(self.function.definition(pointer).map(|slot| slot.op), Some(Op::Alloca { .. })),
        };
        // One past the end of an object may be the start of the next, so only the starts are known to differ.
        let is_start =
            |pointer: Value| is_object(pointer) && !matches!(pointer, Value::Global(_, offset) if offset != 0);
        match (self.shape(left), self.shape(right)) {
            (_, Number(0)) if is_object(left) => Orders::of(Ne).decide(predicate).map(Value::bool),
            _ if is_start(left) && is_start(right) => Orders::of(Ne).decide(predicate).map(Value::bool),
            (Cast(IntToPtr, x), Number(address)) => Some(self.compare(predicate, x, Int(Type::I64, address))),
            (PtrAdd(base, Int(_, 1..), 1..), _) if base == right && self.flags_of(left).has(Flags::INBOUNDS) => {
                Orders::of(Ugt).decide(predicate).map(Value::bool)
            }
            _ => None,
        }
    }

    fn compare_with_constant(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        let (ty, number, bits) = (self.type_of(left), right.signed()?, right.unsigned()?);
        let constant = |number: i64| Value::int(ty, number);
        let test = Interval::comparing(predicate, left, right)?;
        let possible = self.possible_bits(left);
        if let Some(truth) = Interval::new(left, ty, 0, u128::from(possible) + 1).decide(test) {
            return Some(Value::bool(truth));
        }
        let is_equality = matches!(predicate, Eq | Ne);
        Some(match (predicate, self.sole_shape(left)) {
            _ if ty == Type::I1 => {
                if fold::compare(predicate, Value::TRUE, right)? {
                    left
                } else {
                    self.not(left)
                }
            }
            (Eq | Ne, _) if bits & !possible != 0 => Value::bool(predicate == Ne),
            (Sle, _) => self.compare(Slt, left, constant(number.wrapping_add(1))),
            (Ule, _) => self.compare(Ult, left, constant(number.wrapping_add(1))),
            (Sge, _) => self.compare(Sgt, left, constant(number.wrapping_sub(1))),
            (Uge, _) => self.compare(Ugt, left, constant(number.wrapping_sub(1))),
            (Ult, _) if number == 1 => self.compare(Eq, left, constant(0)),
            (Ugt, _) if number == 0 => self.compare(Ne, left, right),
            // A value with one possible bit is either that bit or zero, and the machine tests for zero best.
            (Eq | Ne, _) if bits == possible && bits.is_power_of_two() => {
                self.compare(predicate.inverse(), left, constant(0))
            }
            (Eq | Ne, Binary(Sub | Xor, x, y)) if number == 0 => self.compare(predicate, x, y),
            (Eq | Ne, Binary(Xor, x, Int(_, other))) => self.compare(predicate, x, constant(number ^ other)),
            (Eq | Ne, Binary(Add, x, Int(_, added))) => {
                self.compare(predicate, x, constant(number.wrapping_sub(added)))
            }
            (Slt | Sgt, Binary(Add, x, Int(_, added))) if self.flags_of(left).has(Flags::NSW) => {
                let limit = number.checked_sub(added).filter(|&limit| constant(limit).signed() == Some(limit))?;
                self.compare(predicate, x, constant(limit))
            }
            (Eq | Ne, Binary(SRem, x, Int(_, divisor @ 2..))) if number == 0 && divisor.count_ones() == 1 => {
                let low = self.binary_const(And, x, divisor - 1);
                self.compare(predicate, low, right)
            }
            (Eq | Ne, Binary(And, x, mask)) if number == 0 => return self.test_bits(predicate, x, mask),
            (Eq | Ne, Binary(LShr, x, Int(_, count))) if number == 0 && count == i64::from(ty.bits()) - 1 => {
                return self.test_bits(predicate, x, constant(sign_bit(ty) as i64));
            }
            (_, Select(..)) => {
                return self.fold_into_select(left, |arm| fold::compare(predicate, arm, right).map(Value::bool));
            }
            _ => match self.shape(left) {
                Cast(extension @ (ZExt | SExt), x)
                    if self.type_of(x) == Type::I1 || is_equality || self.sole_shape(left) != Other =>
                {
                    return self.compare_narrow(predicate, extension, x, right);
                }
                _ => return None,
            },
        })
    }

    /// `(x & mask) == 0`, or `!= 0`.
    fn test_bits(&mut self, predicate: Predicate, x: Value, mask: Value) -> Option<Value> {
        let (ty, mask) = (self.type_of(x), mask.unsigned()?);
        match self.sole_shape(x) {
            _ if mask == sign_bit(ty) => {
                Some(self.compare(if predicate == Eq { Sge } else { Slt }, x, Value::zero(ty)))
            }
            Binary(LShr, wide, Int(_, count @ 0..31)) if mask < 1 << (31 - count) => {
                let bits = self.binary_const(And, wide, (mask << count) as i64);
                Some(self.compare(predicate, bits, Value::zero(ty)))
            }
            Cast(ZExt, narrow) if self.type_of(narrow) != Type::I1 => {
                let bits = self.binary_const(And, narrow, (mask & all_bits(self.type_of(narrow))) as i64);
                Some(self.compare(predicate, bits, Value::zero(self.type_of(narrow))))
            }
            _ => None,
        }
    }

    /// Compares before an extension, in place of after it.
    fn compare_narrow(
        &mut self,
        predicate: Predicate,
        extension: CastOp,
        narrow: Value,
        constant: Value,
    ) -> Option<Value> {
        let (from, to) = (self.type_of(narrow), self.type_of(constant));
        let cut = fold::cast(CastOp::Trunc, constant, from)?;
        if fold::cast(extension, cut, to)? == constant {
            return Some(self.compare(before_extension(predicate, extension), narrow, cut));
        }
        // The constant lies outside what the extension can give, so zero is as good a sample as any.
        let is_one_sided =
            predicate.is_signed() || matches!(predicate, Eq | Ne) || is_non_negative(self.function, narrow);
        fold::compare(predicate, Value::zero(to), constant).filter(|_| is_one_sided).map(Value::bool)
    }
}

/// The predicate that orders two narrow values as `predicate` orders their extensions.
fn before_extension(predicate: Predicate, extension: CastOp) -> Predicate {
    match (predicate, extension) {
        (Slt, ZExt) => Ult,
        (Sle, ZExt) => Ule,
        (Sgt, ZExt) => Ugt,
        (Sge, ZExt) => Uge,
        _ => predicate,
    }
}
