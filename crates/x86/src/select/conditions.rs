//! Comparisons set the flags. A branch or a `select` repeats its comparison right before itself, so the flags never
//! have to survive other code, and no 0 or 1 is made just to be tested.

use super::floats::by_precision;
use super::operands::resized;
use super::{Selector, class};
use crate::condition::Condition;
use crate::mir::Operand;
use crate::registers::{Class, RAX, RDX, RegSet};
use iced_x86::Mnemonic::*;
use optbook_ir::{BinaryOp, FloatPredicate, Inst, Intrinsic, Op, Predicate, Type, Value};

impl Selector<'_, '_> {
    /// Whether `value` comes from the flags, near enough to be worked out again here.
    pub fn is_comparison(&self, value: Value) -> bool {
        let sets_flags = |inst: &Inst| {
            matches!(self.ir[*inst].op, Op::Compare(_) | Op::FCompare(_) | Op::Intrinsic(Intrinsic::Overflows { .. }))
        };
        let is_near = |inst: Inst| {
            let home = self.ir.block_of(inst);
            home == self.block
                || self.loops.innermost(home) == self.loops.innermost(self.block)
                || self.ir[inst].operands[1].is_constant()
        };
        value.inst().filter(sets_flags).is_some_and(is_near)
    }

    /// Sets the flags, and returns the condition under which the `i1` is true.
    pub fn test(&mut self, truth: Value) -> Condition {
        if let Some(inst) = truth.inst().filter(|_| self.is_comparison(truth)) {
            return self.compare(inst);
        } else if let Some(&[inverse, Value::TRUE]) = self.absorbable(truth, Op::Binary(BinaryOp::Xor)) {
            return self.test(inverse).inverse();
        }
        let byte = Operand::Reg(self.register(truth), 1);
        self.read(Test, &[byte, byte]);
        Condition::NotEqual
    }

    fn compare(&mut self, inst: Inst) -> Condition {
        let instruction = &self.ir[inst];
        let (left, right) = (instruction.operands[0], instruction.operands[1]);
        let saved = (self.origin, self.epoch);
        self.origin = optbook_base::Origin { cause: saved.0.cause, ..instruction.origin };
        if self.ir.uses(inst).len() > 1 {
            // Each repetition would read memory again.
            self.epoch = 0;
        }
        let condition = match instruction.op {
            Op::Compare(predicate) if left.is_constant() && !right.is_constant() => {
                self.compare_integers(predicate.swapped(), right, left)
            }
            Op::Compare(predicate) => self.compare_integers(predicate, left, right),
            Op::FCompare(predicate) => self.compare_floats(predicate, left, right),
            Op::Intrinsic(Intrinsic::Overflows { op, signed }) => self.overflow(op, signed, left, right),
            _ => unreachable!("it sets no flags"),
        };
        (self.origin, self.epoch) = saved;
        condition
    }

    fn compare_integers(&mut self, predicate: Predicate, left: Value, right: Value) -> Condition {
        use Predicate::*;
        let ty = self.type_of(left);
        let (predicate, right) = match (predicate, right) {
            // A true `i1` is 1 in a register, but -1 as a signed number.
            (Slt | Sle | Sgt | Sge, _) if ty == Type::I1 => {
                ([Ugt, Uge, Ult, Ule][predicate as usize - Slt as usize], right)
            }
            (Slt, Value::Int(_, 1)) => (Sle, Value::zero(ty)),
            (Sgt, Value::Int(_, -1)) => (Sge, Value::zero(ty)),
            (Ugt, Value::Int(_, 0)) => (Ne, right),
            _ => (predicate, right),
        };
        let is_zero = matches!(right, Value::Int(_, 0));
        if is_zero
            && matches!(predicate, Eq | Ne)
            && let Some(&[bits, mask]) = self.absorbable(left, Op::Binary(BinaryOp::And))
        {
            let is_set = self.test_bits(bits, mask);
            return if predicate == Ne { is_set } else { is_set.inverse() };
        }
        let is_second_in_memory = self.foldable_load(right).is_some();
        let first =
            if is_second_in_memory { Operand::Reg(self.register(left), ty.bytes() as u8) } else { self.exact(left) };
        match first {
            Operand::Reg(..) if is_zero => {
                self.read(Test, &[first, first]);
                // The sign flag alone decides, and arithmetic that came just before has set it too.
                if let Slt | Sge = predicate {
                    return if predicate == Slt { Condition::Sign } else { Condition::NoSign };
                }
            }
            _ => {
                let second = match self.immediate(right) {
                    Some(immediate) => immediate,
                    None if first.is_memory() => Operand::Reg(self.register(right), first.size()),
                    None => self.exact(right),
                };
                self.read(Cmp, &[first, second]);
            }
        }
        Condition::of(predicate)
    }

    /// Returns the condition under which the two have a bit in common.
    fn test_bits(&mut self, bits: Value, mask: Value) -> Condition {
        let size = self.type_of(bits).bytes() as u8;
        let one_shifted = |value: Value| match self.absorbable(value, Op::Binary(BinaryOp::Shl)) {
            Some(&[Value::Int(_, 1), position]) => Some(position),
            _ => None,
        };
        let single = match (
            self.absorbable(bits, Op::Binary(BinaryOp::LShr)).or(self.absorbable(bits, Op::Binary(BinaryOp::AShr))),
            mask,
        ) {
            (Some(&[word, position]), Value::Int(_, 1)) if !position.is_constant() => Some((word, position)),
            _ => one_shifted(mask)
                .map(|position| (bits, position))
                .or(one_shifted(bits).map(|position| (mask, position))),
        };
        if let Some((word, position)) = single.filter(|_| size >= 4) {
            let operands = [self.in_register(word), self.in_register(position)];
            self.read(Bt, &operands);
            return Condition::Below;
        }
        let operands =
            [self.exact(bits), self.immediate(mask).unwrap_or_else(|| Operand::Reg(self.register(mask), size))];
        self.read(Test, &operands);
        Condition::NotEqual
    }

    /// `ucomisd` sets the flags as an unsigned comparison does, and for NaN as if below and equal at once.
    fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Condition {
        use FloatPredicate::*;
        let (left, right) = if matches!(predicate, Olt | Ole | Ugt | Uge) { (right, left) } else { (left, right) };
        let operands = [self.in_register(left), self.exact(right)];
        self.read(by_precision(self.type_of(left), Ucomiss, Ucomisd), &operands);
        match predicate {
            Ogt | Olt => Condition::Above,
            Oge | Ole => Condition::AboveEqual,
            Ult | Ugt => Condition::Below,
            Ule | Uge => Condition::BelowEqual,
            Ueq => Condition::Equal,
            One => Condition::NotEqual,
            Oeq => Condition::FloatEqual,
            Une => Condition::FloatNotEqual,
            Ord => Condition::NoParity,
            Uno => Condition::Parity,
        }
    }

    fn overflow(&mut self, op: BinaryOp, signed: bool, left: Value, right: Value) -> Condition {
        let ty = self.type_of(left);
        let size = ty.bytes() as u8;
        let source = Operand::Reg(self.register(right), size);
        if op == BinaryOp::Mul {
            self.move_into(Operand::Reg(RAX, size.max(4)), left);
            let multiply = self.read(if signed { Imul } else { Mul }, &[source]);
            (multiply.reads, multiply.writes) = (RegSet::of(&[RAX]), RegSet::of(&[RAX, RDX]));
            return Condition::Overflow;
        }
        let scratch = self.temporary(ty);
        self.move_into(scratch, left);
        self.update(if op == BinaryOp::Add { Add } else { Sub }, &[resized(scratch, size), source]);
        if signed { Condition::Overflow } else { Condition::Below }
    }

    pub fn truth_value(&mut self, inst: Inst) {
        let result = self.result(inst);
        self.set_from_flags(result, inst.into(), false);
    }

    /// Puts 0 or 1 in the low byte of `result`, or if `widens` in all of it.
    pub fn set_from_flags(&mut self, result: Operand, truth: Value, widens: bool) {
        let (condition, byte) = (self.test(truth), resized(result, 1));
        self.write(condition.set(), &[byte]);
        if let Condition::FloatEqual | Condition::FloatNotEqual = condition {
            let (parity, combine) = if condition == Condition::FloatEqual { (Setnp, And) } else { (Setp, Or) };
            let ordered = resized(self.temporary(Type::I8), 1);
            self.write(parity, &[ordered]);
            self.update(combine, &[byte, ordered]);
        }
        if widens {
            self.write(Movzx, &[resized(result, 4), byte]);
        }
    }

    /// A `select` is always a conditional move, and never a branch.
    pub fn choose(&mut self, inst: Inst) {
        let (ty, result) = (self.ir[inst].ty, self.result(inst));
        let [truth, yes, no] = [0, 1, 2].map(|index| self.ir[inst].operands[index]);
        if let Some(value) = self.absolute_value_of(truth, yes, no) {
            // The negation's own sign tells whether it was the right one.
            self.unary(Neg, result, value);
            let source = self.in_register(value);
            return self.move_if(Condition::Sign, result, source);
        } else if class(ty) == Class::General {
            // ANCHOR: conditional_move
            // The arm that is moved needs a register. The other is copied first, and is best the one that is replaced.
            let swaps = self.fitness_to_keep(yes, no, inst) > self.fitness_to_keep(no, yes, inst);
            let (kept, moved) = if swaps { (yes, no) } else { (no, yes) };
            let source = self.place(moved);
            let condition = self.test(truth);
            self.move_into(result, kept);
            self.move_if(if swaps { condition.inverse() } else { condition }, result, source);
            // ANCHOR_END: conditional_move
            return;
        }
        if let Some(&optbook_ir::Instruction {
            op: Op::FCompare(predicate @ (FloatPredicate::Olt | FloatPredicate::Ogt)),
            ref operands,
            ..
        }) = self.ir.definition(truth)
            && (operands[..] == [yes, no] || operands[..] == [no, yes])
        {
            // `minsd` is exactly `a < b ? a : b`, NaN and all.
            let is_least = (predicate == FloatPredicate::Olt) == (operands[0] == yes);
            let source = self.in_register(no);
            self.move_into(result, yes);
            self.update(
                if is_least { by_precision(ty, Minss, Minsd) } else { by_precision(ty, Maxss, Maxsd) },
                &[result, source],
            );
            return;
        }
        let (bits, transfer) = if ty == Type::F32 { (Type::I32, Movd) } else { (Type::I64, Movq) };
        let [moved, kept] = [yes, no].map(|arm| {
            let operands = [self.temporary(bits), self.in_register(arm)];
            self.write(transfer, &operands);
            operands[0]
        });
        let condition = self.test(truth);
        self.move_if(condition, kept, moved);
        self.write(transfer, &[result, kept]);
    }

    /// Reasons to overwrite this arm of a `select`, and not the `other`, the strongest first.
    fn fitness_to_keep(&self, arm: Value, other: Value, select: Inst) -> [bool; 4] {
        // In `x = c ? x - y : x` within a loop, `x` should stay in one register all the way round.
        let is_carried = self.loops.depth(self.block) > 0
            && !arm.is_constant()
            && self.seems_to_die(arm, select)
            && self.ir.definition(other).is_some_and(|other| other.operands.contains(&arm));
        let is_temporary = self.ir.uses(arm).len() == 1 && self.foldable_load(arm).is_none();
        [self.is_replaced(arm, select), is_carried, is_temporary, arm.is_constant()]
    }

    /// Reads a `select` as `x < 0 ? -x : x`, in any of its spellings, and returns `x`.
    fn absolute_value_of(&self, truth: Value, yes: Value, no: Value) -> Option<Value> {
        let test = self.ir.definition(truth)?;
        let (negated, value) = match (test.op, test.operands.get(1)?) {
            (Op::Compare(Predicate::Slt), Value::Int(_, 0 | 1)) => (yes, no),
            (Op::Compare(Predicate::Sgt), Value::Int(_, -1 | 0)) => (no, yes),
            _ => return None,
        };
        let (ty, difference) = (self.type_of(value), self.absorbable(negated, Op::Binary(BinaryOp::Sub))?);
        (ty.bytes() >= 4 && test.operands[0] == value && difference == [Value::zero(ty), value]).then_some(value)
    }

    fn move_if(&mut self, condition: Condition, target: Operand, source: Operand) {
        match condition {
            Condition::FloatNotEqual => {
                [Cmovne, Cmovp].into_iter().for_each(|each| _ = self.update(each, &[target, source]))
            }
            Condition::FloatEqual => {
                let chosen = resized(self.temporary(Type::I64), target.size());
                self.copy(chosen, source);
                self.move_if(Condition::FloatNotEqual, chosen, target);
                self.copy(target, chosen);
            }
            _ => _ = self.update(condition.conditional_move(), &[target, source]),
        }
    }
}
