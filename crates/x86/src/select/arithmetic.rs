//! Integer arithmetic. An x86 instruction overwrites one of its operands, so most start with a copy.

use super::operands::resized;
use super::{Selector, width};
use crate::Step;
use crate::mir::{Address, Base, Operand};
use crate::registers::{RAX, RCX, RDX, Reg, RegSet};
use iced_x86::Mnemonic;
use optbook_ir::{BinaryOp, CastOp, Inst, Op, Predicate, Type, Value};

pub fn mnemonic(op: BinaryOp) -> Option<Mnemonic> {
    Some(match op {
        BinaryOp::Add => Mnemonic::Add,
        BinaryOp::Sub => Mnemonic::Sub,
        BinaryOp::Mul => Mnemonic::Imul,
        BinaryOp::And => Mnemonic::And,
        BinaryOp::Or => Mnemonic::Or,
        BinaryOp::Xor => Mnemonic::Xor,
        BinaryOp::Shl => Mnemonic::Shl,
        BinaryOp::LShr => Mnemonic::Shr,
        BinaryOp::AShr => Mnemonic::Sar,
        _ => return None,
    })
}

impl Selector<'_, '_> {
    pub fn binary(&mut self, inst: Inst, op: BinaryOp) {
        let (ty, result) = (self.ir[inst].ty, self.result(inst));
        let (left, right) = self.ordered_operands(inst, op);
        let Some(mnemonic) = mnemonic(op) else { return self.divide(inst, op) };
        match (op, left, right) {
            (BinaryOp::Shl, _, Value::Int(_, count @ 1..=3)) => self.multiply(result, left, 1 << count),
            (BinaryOp::Shl, ..) => self.shift(mnemonic, result, left, right),
            (BinaryOp::LShr | BinaryOp::AShr, ..) => {
                self.shift(mnemonic, resized(result, ty.bytes() as u8), left, right)
            }
            (BinaryOp::Mul, _, Value::Int(_, factor)) => self.multiply(result, left, factor),
            (BinaryOp::Sub, Value::Int(_, 0), _) => self.unary(Mnemonic::Neg, result, right),
            (BinaryOp::Xor, _, Value::Int(_, -1)) => self.unary(Mnemonic::Not, result, left),
            (BinaryOp::And, _, Value::Int(_, mask @ (0xff | 0xffff | 0xffff_ffff)))
                if !left.is_constant() && self.options.optimize =>
            {
                let low = resized(self.exact(left), (mask.count_ones() / 8) as u8);
                self.write(if low.size() == 4 { Mnemonic::Mov } else { Mnemonic::Movzx }, &[resized(result, 4), low]);
            }
            (BinaryOp::Add | BinaryOp::Sub, ..) if self.add_carry(op, result, left, right) => {}
            (BinaryOp::Add, ..) if self.add_by_lea(result, left, right) => {}
            _ => {
                let source = if left == right { result } else { self.source(right) };
                self.move_into(result, left);
                self.update(mnemonic, &[result, source]);
            }
        }
        if ty == Type::I1 && !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
            self.update(Mnemonic::And, &[result, Operand::Immediate(1)]);
        }
    }

    /// The operand to overwrite, and the other. If they commute, the first is the one that seems to die here.
    pub fn ordered_operands(&self, inst: Inst, op: BinaryOp) -> (Value, Value) {
        let (left, right) = (self.ir[inst].operands[0], self.ir[inst].operands[1]);
        let eagerness = |value: Value| match () {
            () if value.is_constant() => 0,
            () if self.foldable_load(value).is_some() => 2,
            () if self.is_replaced(value, inst) => 5,
            () if self.seems_to_die(value, inst) => 4,
            () => 3,
        };
        // A load is better off as the source, unless the other operand must survive: then it is the copy.
        let swaps = match (eagerness(left), eagerness(right)) {
            (2, 3) | (3, 2) => eagerness(right) == 2,
            (first, second) => second > first,
        };
        if op.is_commutative() && swaps { (right, left) } else { (left, right) }
    }

    /// Whether `value` is a phi whose next value `inst` computes.
    pub fn is_replaced(&self, value: Value, inst: Inst) -> bool {
        self.ir.definition(value).is_some_and(|phi| phi.op == Op::Phi && phi.operands.contains(&inst.into()))
    }

    /// Whether `inst` looks like the last to read `value`. A wrong guess costs a copy.
    pub fn seems_to_die(&self, value: Value, inst: Inst) -> bool {
        let ir = self.ir;
        let home = value.inst().map_or(ir.entry(), |each| ir.block_of(each));
        let is_earlier = |user: Inst| ir[user].op != Op::Phi && self.facts[user].position <= self.facts[inst].position;
        self.loops.innermost(home) == self.loops.innermost(self.block)
            && ir.uses(value).len() < 8
            && ir.users(value).all(is_earlier)
    }

    /// `a + (x < y)`, for unsigned `x` and `y`, adds the carry flag.
    fn add_carry(&mut self, op: BinaryOp, result: Operand, left: Value, right: Value) -> bool {
        let carry = |value: Value| {
            let truth = self.absorbable(value, Op::Cast(CastOp::ZExt))?[0];
            let Op::Compare(predicate @ (Predicate::Ult | Predicate::Uge)) = self.ir.definition(truth)?.op else {
                return None;
            };
            (self.is_comparison(truth) && !self.ir.definition(truth)?.operands[0].is_constant())
                .then_some((truth, predicate == Predicate::Ult))
        };
        let (other, (truth, is_carry)) = match (carry(left), carry(right)) {
            (_, Some(carry)) => (left, carry),
            (Some(carry), _) if op == BinaryOp::Add => (right, carry),
            _ => return false,
        };
        self.test(truth);
        self.move_into(result, other);
        let mnemonic = if is_carry == (op == BinaryOp::Add) { Mnemonic::Adc } else { Mnemonic::Sbb };
        self.update(mnemonic, &[result, Operand::Immediate(if is_carry { 0 } else { -1 })]);
        true
    }

    pub fn unary(&mut self, mnemonic: Mnemonic, result: Operand, value: Value) {
        self.move_into(result, value);
        self.update(mnemonic, &[result]);
    }

    /// `a + (b << 2) + 7` is one `lea`.
    fn add_by_lea(&mut self, result: Operand, mut left: Value, mut right: Value) -> bool {
        let mut displacement = 0;
        let (add, shift) = (Op::Binary(BinaryOp::Add), Op::Binary(BinaryOp::Shl));
        if let Value::Int(_, number) = right {
            let Ok(number) = i32::try_from(number) else { return false };
            displacement = number;
            match (self.absorbable(left, add), self.absorbable(left, shift)) {
                (Some(&[a, b]), _) => (left, right) = (a, b),
                (_, Some(&[index, Value::Int(_, count @ 1..=3)]))
                    if !index.is_constant() && self.runs(Step::FoldAddresses) =>
                {
                    let address = self.scaled(index, 1 << count).plus(number);
                    self.write(Mnemonic::Lea, &[result, Operand::Memory(address, 0)]);
                    return true;
                }
                _ => return false,
            }
        }
        let scaled = |value: Value| match self.absorbable(value, shift) {
            Some(&[index, Value::Int(_, count @ 1..=3)]) => Some((index, 1 << count)),
            _ => None,
        };
        let is_loaded = self.foldable_load(left).or(self.foldable_load(right)).is_some();
        let (base, (index, scale)) = match (scaled(left), scaled(right)) {
            _ if left.is_constant() || right.is_constant() || !self.runs(Step::FoldAddresses) => return false,
            (_, Some(index)) => (left, index),
            (Some(index), _) => (right, index),
            _ if displacement != 0 && !is_loaded => (left, (right, 1)),
            _ => return false,
        };
        let address = Address {
            base: Base::Reg(self.register(base)),
            index: Some((self.register(index), scale)),
            displacement,
            symbol: None,
        };
        self.write(Mnemonic::Lea, &[result, Operand::Memory(address, 0)]);
        true
    }

    /// The address that equals `value * factor`, for a factor of 2, 3, 4, 5, 8 or 9.
    fn scaled(&mut self, value: Value, factor: i64) -> Address {
        times(self.register(value), factor)
    }

    /// `imul` takes three cycles, and a shift or a `lea` one.
    pub fn multiply(&mut self, result: Operand, value: Value, factor: i64) {
        // ANCHOR: multiply
        let by_lea = |factor: i64| matches!(factor, 3 | 5 | 9);
        let is_cheap = self.options.allows(Step::MultiplyByShifts) && !value.is_constant();
        if is_cheap && (by_lea(factor) || matches!(factor, 4 | 8) && !self.options.optimize) {
            let address = self.scaled(value, factor);
            self.write(Mnemonic::Lea, &[result, Operand::Memory(address, 0)]);
        } else if is_cheap && factor > 1 && factor.count_ones() == 1 {
            self.move_into(result, value);
            self.update(Mnemonic::Shl, &[result, Operand::Immediate(factor.ilog2().into())]);
        } else if i32::try_from(factor).is_ok() {
            let source = self.place(value);
            self.write(Mnemonic::Imul, &[result, source, Operand::Immediate(factor)]);
        } else {
            let source = self.in_register(Value::int(Type::I64, factor));
            self.move_into(result, value);
            self.update(Mnemonic::Imul, &[result, source]);
        }
        // ANCHOR_END: multiply
    }

    /// A count that is no constant must be in `%cl`.
    pub fn shift(&mut self, mnemonic: Mnemonic, result: Operand, value: Value, mut count: Value) {
        let mask = if result.size() == 8 { 63 } else { 31 };
        self.move_into(resized(result, result.size().max(4)), value);
        if let Value::Int(_, count) = count {
            self.update(mnemonic, &[result, Operand::Immediate(count & mask)]);
            return;
        }
        // The processor looks only at the count's low bits, so widening or masking it changes nothing.
        while let Some(instruction) = self.ir.definition(count).filter(|_| self.options.optimize) {
            count = match (instruction.op, &instruction.operands[..]) {
                (Op::Cast(CastOp::ZExt | CastOp::SExt), &[inner]) if self.type_of(inner) != Type::I1 => inner,
                (Op::Binary(BinaryOp::And), &[inner, Value::Int(_, kept)]) if kept & mask == mask => inner,
                _ => break,
            };
        }
        self.move_into(Operand::Reg(RCX, 4), count);
        self.update(mnemonic, &[result, Operand::Reg(RCX, 1)]);
    }

    /// One division gives both the quotient and the remainder.
    fn divide(&mut self, inst: Inst, op: BinaryOp) {
        let ir = self.ir;
        let (dividend, divisor, ty) = (ir[inst].operands[0], ir[inst].operands[1], ir[inst].ty);
        let (signed, other) = match op {
            BinaryOp::SDiv => (true, BinaryOp::SRem),
            BinaryOp::SRem => (true, BinaryOp::SDiv),
            BinaryOp::UDiv => (false, BinaryOp::URem),
            _ => (false, BinaryOp::UDiv),
        };
        let of_kind = |op: BinaryOp| -> Vec<Inst> {
            let is_alike = |&user: &Inst| {
                ir[user].op == Op::Binary(op)
                    && ir[user].operands == ir[inst].operands
                    && ir.block_of(user) == self.block
            };
            ir.users(dividend).take(32).filter(is_alike).collect()
        };
        let partner = match (&of_kind(op)[..], &of_kind(other)[..]) {
            (&[same], &[partner]) if same == inst && self.options.optimize => Some(partner),
            _ => None,
        };
        if let Some(earlier) = partner.filter(|&partner| self.facts[partner].position < self.facts[inst].position) {
            self.result(earlier);
            return;
        }
        let (wide, size) = (if ty == Type::I64 { ty } else { Type::I32 }, width(ty));
        let source = if ty == wide { self.exact(divisor) } else { self.extended(divisor, wide, signed) };
        self.extend_into(Operand::Reg(RAX, size), dividend, signed);
        if signed {
            let widen = self.read(if size == 8 { Mnemonic::Cqo } else { Mnemonic::Cdq }, &[]);
            (widen.reads, widen.writes) = (RegSet::of(&[RAX]), RegSet::of(&[RDX]));
        } else {
            self.copy(Operand::Reg(RDX, 4), Operand::Immediate(0));
        }
        let division = self.read(if signed { Mnemonic::Idiv } else { Mnemonic::Div }, &[source]);
        (division.reads, division.writes) = (RegSet::of(&[RAX, RDX]), RegSet::of(&[RAX, RDX]));
        for each in [inst].into_iter().chain(partner) {
            let is_quotient = matches!(ir[each].op, Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv));
            let result = self.result(each);
            self.copy(result, Operand::Reg(if is_quotient { RAX } else { RDX }, size));
        }
    }
}

pub fn times(register: Reg, factor: i64) -> Address {
    match factor {
        4 | 8 => Address { index: Some((register, factor as u8)), ..Address::default() },
        _ => Address { index: Some((register, factor as u8 - 1)), ..Address::at(Base::Reg(register)) },
    }
}
