//! Finds the extensions that cost nothing, because the register holds the extended value already.
//!
//! An instruction that writes 32 bits of a register clears the rest, and a narrow load can extend either way.

use super::{Selector, width};
use optbook_ir::{BinaryOp, CastOp, Inst, Intrinsic, Op, Type, Value};

impl Selector<'_, '_> {
    pub fn find_free_extensions(&mut self) {
        let ir = self.ir;
        let mut doubtful = Vec::new();
        for inst in self.loops.order().iter().flat_map(|&block| ir.insts(block)) {
            if !ir[inst].ty.is_int() || ir[inst].ty == Type::I64 {
                continue;
            }
            match ir[inst].op {
                Op::Load(_) => self.facts[inst].sign_extended_to = self.wanted_sign_extension(inst),
                Op::Phi => doubtful.push(inst),
                _ => {}
            }
            // A phi is taken to be zero-extended until one of its inputs proves not to be.
            self.facts[inst].is_zero_extended = ir[inst].op == Op::Phi || self.leaves_zeros(inst);
        }
        while let Some(inst) = doubtful.pop() {
            if self.facts[inst].is_zero_extended && !self.leaves_zeros(inst) {
                self.facts[inst].is_zero_extended = false;
                doubtful.extend(ir.users(inst));
            }
        }
    }

    /// Whether the register that holds `value` has only zeros above the value's width.
    pub fn is_zero_extended(&self, value: Value) -> bool {
        value.inst().is_some_and(|inst| self.facts[inst].is_zero_extended)
    }

    /// Whether the low `bytes` of the register that holds `value` are the value's extension.
    pub fn is_extended(&self, value: Value, bytes: u8, signed: bool) -> bool {
        match signed {
            true => value.inst().is_some_and(|inst| self.facts[inst].sign_extended_to >= bytes),
            false => self.is_zero_extended(value),
        }
    }

    /// To how many bytes the users of a load want it sign-extended; 0 if none does, or one wants zeros.
    fn wanted_sign_extension(&self, load: Inst) -> u8 {
        let mut bytes = 0;
        for user in self.ir.users(load).map(|user| &self.ir[user]) {
            match user.op {
                Op::Cast(CastOp::ZExt) => return 0,
                Op::Cast(CastOp::SExt) if self.ir[load].ty != Type::I1 => bytes = bytes.max(width(user.ty)),
                _ => {}
            }
        }
        bytes
    }

    fn leaves_zeros(&self, inst: Inst) -> bool {
        let (instruction, operands) = (&self.ir[inst], &self.ir[inst].operands[..]);
        let is_clean = |&value: &Value| matches!(value, Value::Int(_, 0..)) || self.is_zero_extended(value);
        let is_i32 = instruction.ty == Type::I32;
        // An `i32` constant is written with a 32-bit move, whatever its sign.
        let is_clean_copy = |value: &Value| is_clean(value) || is_i32 && matches!(value, Value::Int(..));
        match instruction.op {
            Op::Load(_) => self.facts[inst].sign_extended_to == 0,
            Op::Phi => operands.iter().all(is_clean_copy),
            Op::Select => is_i32 || operands[1..].iter().all(is_clean),
            Op::Cast(CastOp::ZExt) => true,
            Op::Cast(CastOp::SExt) => is_i32 && !self.is_extended(operands[0], 8, true),
            Op::Cast(CastOp::FpToSi) | Op::Intrinsic(Intrinsic::Bswap | Intrinsic::MulHigh { .. }) => is_i32,
            Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop) => true,
            Op::Intrinsic(Intrinsic::RotateLeft) | Op::Binary(_) if is_i32 => true,
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => true,
            Op::Binary(BinaryOp::And) => operands.iter().any(is_clean),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => operands.iter().all(is_clean),
            Op::Binary(BinaryOp::LShr) => is_clean(&operands[0]),
            _ => false,
        }
    }
}
