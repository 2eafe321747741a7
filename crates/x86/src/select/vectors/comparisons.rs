//! A comparison gives a mask: each lane all ones or all zeros. Choosing between two vectors is logic on that mask.

use super::{Selector, WHOLE, by_precision, by_size, lane_bytes};
use crate::mir::Operand::{self, Immediate};
use iced_x86::Mnemonic::{self, *};
use optbook_ir::{FloatPredicate, Inst, Op, Predicate, Type, Value};

/// A mask, and whether it is set just where the truth value is false.
type Mask = (Operand, bool);

impl Selector<'_, '_> {
    /// A vector of truth values as a mask with lanes of that many bytes.
    pub(super) fn mask(&mut self, truth: Value, bytes: u32) -> Operand {
        let mask = self.any_mask(truth, bytes);
        self.upright(mask)
    }

    pub(super) fn compared_mask(&mut self, comparison: Inst, bytes: u32) -> Operand {
        let mask = self.compare_lanes(comparison, bytes);
        self.upright(mask)
    }

    fn upright(&mut self, (mask, is_inverted): Mask) -> Operand {
        if !is_inverted {
            return mask;
        }
        let ones = self.repeated(-1, 1);
        self.combine(Pxor, mask, ones)
    }

    fn any_mask(&mut self, truth: Value, bytes: u32) -> Mask {
        let ty = self.type_of(truth);
        if !ty.is_vector() {
            let filled = self.extended(truth, Type::I32, true);
            let lane = self.fresh(Movd, &[filled]);
            return (self.shuffle(lane, 0), false);
        }
        let is_comparison = |inst: &Inst| matches!(self.ir[*inst].op, Op::Compare(_) | Op::FCompare(_));
        match truth.inst().filter(|inst| is_comparison(inst) && self.ir.uses(*inst).len() == 1) {
            Some(comparison) => self.compare_lanes(comparison, bytes),
            None => {
                let mask = self.in_register(truth);
                (self.resize_mask(mask, lane_bytes(ty), bytes), false)
            }
        }
    }

    fn resize_mask(&mut self, mut mask: Operand, mut from: u32, to: u32) -> Operand {
        while from < to {
            mask = self.with_itself(by_size(from, [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]), mask);
            from *= 2;
        }
        while from > to {
            mask = self.with_itself(Packsswb, mask);
            from /= 2;
        }
        mask
    }

    fn compare_lanes(&mut self, comparison: Inst, bytes: u32) -> Mask {
        let instruction = &self.ir[comparison];
        let ty = self.type_of(instruction.operands[0]);
        let (left, right) = (self.in_register(instruction.operands[0]), self.in_register(instruction.operands[1]));
        let (mask, is_inverted) = match instruction.op {
            Op::FCompare(predicate) => self.compare_reals(predicate, ty, left, right),
            Op::Compare(predicate) => self.compare_whole_numbers(predicate, lane_bytes(ty), left, right),
            other => unreachable!("{other:?} is no comparison"),
        };
        (self.resize_mask(mask, lane_bytes(ty), bytes), is_inverted)
    }

    /// SSE2 tests only for equal and for signed greater.
    fn compare_whole_numbers(&mut self, predicate: Predicate, bytes: u32, left: Operand, right: Operand) -> Mask {
        use Predicate::*;
        let is_inverted = matches!(predicate, Ne | Sle | Sge | Ule | Uge);
        let predicate = if is_inverted { predicate.inverse() } else { predicate };
        let mut sides = if matches!(predicate, Slt | Ult) { [right, left] } else { [left, right] };
        if matches!(predicate, Ult | Ugt) {
            let sign = self.repeated(1 << (8 * bytes - 1), bytes);
            sides = sides.map(|side| self.combine(Pxor, side, sign));
        }
        let [left, right] = sides;
        let mnemonics =
            if predicate == Eq { [Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqd] } else { [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtd] };
        let mut mask = self.combine(by_size(bytes, mnemonics), left, right);
        if bytes == 8 && predicate == Eq {
            let other_half = self.shuffle(mask, 0xb1);
            mask = self.combine(Pand, mask, other_half);
        } else if bytes == 8 {
            // Where the upper halves are equal, the borrow from the lower halves decides.
            let (borrow, equal) = (self.combine(Psubq, right, left), self.combine(Pcmpeqd, left, right));
            let decided = self.combine(Pand, borrow, equal);
            let upper = self.combine(Por, mask, decided);
            mask = self.shuffle(upper, 0xf5);
        }
        (mask, is_inverted)
    }

    fn compare_reals(&mut self, predicate: FloatPredicate, ty: Type, left: Operand, right: Operand) -> Mask {
        use FloatPredicate::*;
        let is_inverted = matches!(predicate, Ueq | Une | Ult | Ule | Ugt | Uge | Ord);
        let mut test = |code: i64, left: Operand, right: Operand| {
            let mask = self.temporary(WHOLE);
            self.copy(mask, left);
            self.update(by_precision(ty, Cmpps, Cmppd), &[mask, right, Immediate(code)]);
            mask
        };
        let mask = match if is_inverted { predicate.inverse() } else { predicate } {
            Oeq => test(0, left, right),
            Olt => test(1, left, right),
            Ogt => test(1, right, left),
            Ole => test(2, left, right),
            Oge => test(2, right, left),
            Uno => test(3, left, right),
            _ => {
                let (less, greater) = (test(1, left, right), test(1, right, left));
                self.combine(Por, less, greater)
            }
        };
        (mask, is_inverted)
    }

    pub(super) fn blend(&mut self, ty: Type, operands: &[Value]) -> Operand {
        let &[truth, if_true, if_false] = operands else { unreachable!("a select has three operands") };
        let (chosen, other) = (self.in_register(if_true), self.in_register(if_false));
        if let Some(mnemonic) = self.as_extreme(ty, truth, [if_true, if_false]) {
            return self.combine(mnemonic, chosen, other);
        }
        let mask = self.any_mask(truth, lane_bytes(ty));
        match [if_true, if_false].map(|arm| arm == Value::zero(ty)) {
            [_, true] => self.combine(if mask.1 { Pandn } else { Pand }, mask.0, chosen),
            [true, _] => self.combine(if mask.1 { Pand } else { Pandn }, mask.0, other),
            _ => self.merge(mask, chosen, other),
        }
    }

    fn merge(&mut self, (mask, is_inverted): Mask, if_true: Operand, if_false: Operand) -> Operand {
        let (where_set, where_clear) = if is_inverted { (if_false, if_true) } else { (if_true, if_false) };
        let (set, clear) = (self.combine(Pand, where_set, mask), self.combine(Pandn, mask, where_clear));
        self.combine(Por, set, clear)
    }

    /// The one instruction that does `a < b ? a : b` or the like, if there is one.
    fn as_extreme(&self, ty: Type, truth: Value, arms: [Value; 2]) -> Option<Mnemonic> {
        let comparison = self.ir.definition(truth)?;
        let is_swapped = comparison.operands[..] == [arms[1], arms[0]];
        match comparison.op {
            _ if comparison.operands[..] != arms && !is_swapped => None,
            Op::Compare(predicate) => {
                extreme_instruction(if is_swapped { predicate.swapped() } else { predicate }, lane_bytes(ty))
            }
            Op::FCompare(predicate @ (FloatPredicate::Olt | FloatPredicate::Ogt)) => {
                let is_least = (predicate == FloatPredicate::Olt) != is_swapped;
                Some(if is_least { by_precision(ty, Minps, Minpd) } else { by_precision(ty, Maxps, Maxpd) })
            }
            _ => None,
        }
    }

    /// In each lane, `left` if `left predicate right` holds, and else `right`.
    pub(super) fn extreme(&mut self, predicate: Predicate, bytes: u32, left: Operand, right: Operand) -> Operand {
        if let Some(mnemonic) = extreme_instruction(predicate, bytes) {
            return self.combine(mnemonic, left, right);
        }
        let mask = self.compare_whole_numbers(predicate, bytes, left, right);
        self.merge(mask, left, right)
    }
}

fn extreme_instruction(predicate: Predicate, bytes: u32) -> Option<Mnemonic> {
    use Predicate::*;
    match (predicate, bytes) {
        (Ult | Ule, 1) => Some(Pminub),
        (Ugt | Uge, 1) => Some(Pmaxub),
        (Slt | Sle, 2) => Some(Pminsw),
        (Sgt | Sge, 2) => Some(Pmaxsw),
        _ => None,
    }
}
