//! Arithmetic, lane by lane and across the lanes.

use super::{Selector, by_precision, by_size, lane_bytes};
use crate::mir::Operand::{self, Immediate};
use iced_x86::Mnemonic::*;
use optbook_ir::{BinaryOp, CastOp, Intrinsic, Op, Type, Value};

impl Selector<'_, '_> {
    pub(super) fn vector_binary(&mut self, op: BinaryOp, ty: Type, mut left: Value, mut right: Value) -> Operand {
        if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
            return self.shift_lanes(op, lane_bytes(ty), left, right);
        }
        if op == BinaryOp::Mul && ty.lane() == Type::I32 && self.is_short(left) && self.is_short(right) {
            // `pmaddwd` adds the products of two neighbouring 16-bit lanes. Zeros in between leave one product.
            let (left, right, zero) = (self.as_shorts(left), self.as_shorts(right), self.repeated(0, 1));
            let (left, right) = (self.combine(Punpcklwd, left, zero), self.combine(Punpcklwd, right, zero));
            return self.combine(Pmaddwd, left, right);
        }
        // The left operand is overwritten, so it had better be the one that is not needed again.
        let is_spent = |value: Value| {
            value.inst().is_some_and(|inst| self.ir.uses(inst).len() == 1 && self.ir.block_of(inst) == self.block)
        };
        let is_carried = |value: Value| self.ir.definition(value).is_some_and(|phi| phi.op == Op::Phi);
        if op.is_commutative() && is_spent(right) && (!is_spent(left) || is_carried(right)) {
            std::mem::swap(&mut left, &mut right);
        }
        let (left, right) = (self.in_register(left), self.in_register(right));
        self.lane_by_lane(op, ty, left, right)
    }

    /// Whether each lane of a vector is known to fit a signed 16-bit number.
    fn is_short(&self, value: Value) -> bool {
        let Some(extension) = self.ir.definition(value) else {
            return value.signed().is_some_and(|number| i16::try_from(number).is_ok());
        };
        let from = extension.operands.first().map(|&narrow| self.type_of(narrow).lane());
        matches!(
            (extension.op, from),
            (Op::Cast(CastOp::SExt), Some(Type::I8 | Type::I16)) | (Op::Cast(CastOp::ZExt), Some(Type::I8))
        )
    }

    /// Such a vector in 16-bit lanes.
    fn as_shorts(&mut self, value: Value) -> Operand {
        let Some(extension) = self.ir.definition(value) else { return self.repeated(value.signed().unwrap_or(0), 2) };
        let (narrow, bytes) =
            (self.in_register(extension.operands[0]), lane_bytes(self.type_of(extension.operands[0])));
        if bytes == 2 { narrow } else { self.widen(narrow, 1, 2, extension.op == Op::Cast(CastOp::SExt)) }
    }

    fn lane_by_lane(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        let bytes = lane_bytes(ty);
        let mnemonic = match op {
            BinaryOp::Add => by_size(bytes, [Paddb, Paddw, Paddd, Paddq]),
            BinaryOp::Sub => by_size(bytes, [Psubb, Psubw, Psubd, Psubq]),
            BinaryOp::Mul => return self.multiply_lanes(bytes, left, right),
            BinaryOp::And => Pand,
            BinaryOp::Or => Por,
            BinaryOp::Xor => Pxor,
            BinaryOp::FAdd => by_precision(ty, Addps, Addpd),
            BinaryOp::FSub => by_precision(ty, Subps, Subpd),
            BinaryOp::FMul => by_precision(ty, Mulps, Mulpd),
            BinaryOp::FDiv => by_precision(ty, Divps, Divpd),
            other => unreachable!("the verifier refuses {other:?} of vectors"),
        };
        self.combine(mnemonic, left, right)
    }

    fn multiply_lanes(&mut self, bytes: u32, left: Operand, right: Operand) -> Operand {
        match bytes {
            // The even bytes and the odd bytes are each multiplied as 16-bit numbers.
            1 => {
                let (low_bytes, high_bytes) = (self.repeated(0x00ff, 2), self.repeated(0xff00, 2));
                let (odd_left, odd_right) =
                    (self.combine(Psrlw, left, Immediate(8)), self.combine(Pand, right, high_bytes));
                let (odd, even) = (self.combine(Pmullw, odd_left, odd_right), self.combine(Pmullw, left, right));
                let even = self.combine(Pand, even, low_bytes);
                self.combine(Por, even, odd)
            }
            2 => self.combine(Pmullw, left, right),
            // `pmuludq` multiplies lanes 0 and 2, so lanes 1 and 3 are moved there for a second go.
            4 => {
                let (odd_left, odd_right) = (self.shuffle(left, 0x31), self.shuffle(right, 0x31));
                let (odd, even) = (self.combine(Pmuludq, odd_left, odd_right), self.combine(Pmuludq, left, right));
                let (even, odd) = (self.shuffle(even, 0x08), self.shuffle(odd, 0x08));
                self.combine(Punpckldq, even, odd)
            }
            _ => {
                let (high_left, high_right) = (self.shuffle(left, 0x31), self.shuffle(right, 0x31));
                let (first, second) =
                    (self.combine(Pmuludq, high_left, right), self.combine(Pmuludq, high_right, left));
                let crossed = self.combine(Paddq, first, second);
                let (high, low) = (self.combine(Psllq, crossed, Immediate(32)), self.combine(Pmuludq, left, right));
                self.combine(Paddq, low, high)
            }
        }
    }

    fn shift_lanes(&mut self, op: BinaryOp, bytes: u32, value: Value, count: Value) -> Operand {
        let vector = self.in_register(value);
        let count = match self.ir.definition(count) {
            Some(splat) => {
                let scalar = self.extended(splat.operands[0], Type::I32, false);
                self.fresh(Movd, &[scalar])
            }
            None => Immediate(count.signed().unwrap_or(0) & i64::from(8 * bytes - 1)),
        };
        let mnemonic = match op {
            BinaryOp::Shl => by_size(bytes, [Psllw, Psllw, Pslld, Psllq]),
            BinaryOp::LShr => by_size(bytes, [Psrlw, Psrlw, Psrld, Psrlq]),
            _ => by_size(bytes, [Psraw, Psraw, Psrad, Psrlq]),
        };
        match (bytes, op, count) {
            // Bytes are shifted in pairs, and what crosses from one to the other is cleared.
            (1, BinaryOp::Shl | BinaryOp::LShr, Immediate(by)) => {
                let kept = self.repeated(if op == BinaryOp::Shl { 0xff << by } else { 0xff >> by }, 1);
                let shifted = self.combine(mnemonic, vector, count);
                self.combine(Pand, shifted, kept)
            }
            (1, ..) => {
                let high_bytes = self.repeated(0xff00, 2);
                let halves = [self.combine(Psllw, vector, Immediate(8)), self.combine(Pand, vector, high_bytes)];
                let [even, odd] = halves.map(|half| self.combine(mnemonic, half, count));
                let (even, odd) = (self.combine(Psrlw, even, Immediate(8)), self.combine(Pand, odd, high_bytes));
                self.combine(Por, even, odd)
            }
            // After a logical shift, flipping the moved sign bit and subtracting it extends the sign.
            (8, BinaryOp::AShr, _) => {
                let sign = self.repeated(i64::MIN, 8);
                let (sign, shifted) = (self.combine(Psrlq, sign, count), self.combine(Psrlq, vector, count));
                let flipped = self.combine(Pxor, shifted, sign);
                self.combine(Psubq, flipped, sign)
            }
            _ => self.combine(mnemonic, vector, count),
        }
    }

    // ANCHOR: horizontal
    /// Folds the upper half of the lanes into the lower half, until one lane is left.
    pub(super) fn reduce(&mut self, fold: Intrinsic, value: Value) -> Operand {
        let (ty, mut vector) = (self.type_of(value), self.in_register(value));
        let mut half = ty.bytes() / 2;
        while half >= ty.lane().bytes() {
            let upper = self.lanes_from(vector, half);
            vector = match fold {
                Intrinsic::Reduce(op) => self.lane_by_lane(op, ty, vector, upper),
                Intrinsic::ReduceExtreme(predicate) => self.extreme(predicate, lane_bytes(ty), vector, upper),
                other => unreachable!("{other:?} takes no vector"),
            };
            half /= 2;
        }
        self.lane_of(vector, 0, ty.lane())
    }
    // ANCHOR_END: horizontal
}
