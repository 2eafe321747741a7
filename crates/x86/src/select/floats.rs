//! Arithmetic on one `float` or `double`, in the low lane of a vector register.

use super::Selector;
use super::operands::resized;
use iced_x86::Mnemonic::{self, *};
use optbook_ir::{BinaryOp, Inst, Type};

/// The instruction for a `float`, or the one for a `double`.
pub fn by_precision(ty: Type, single: Mnemonic, double: Mnemonic) -> Mnemonic {
    if ty.lane() == Type::F32 { single } else { double }
}

impl Selector<'_, '_> {
    pub fn float_binary(&mut self, inst: Inst, op: BinaryOp) {
        let (single, double) = match op {
            BinaryOp::FAdd => (Addss, Addsd),
            BinaryOp::FSub => (Subss, Subsd),
            BinaryOp::FMul => (Mulss, Mulsd),
            _ => (Divss, Divsd),
        };
        let (result, (left, right)) = (self.result(inst), self.ordered_operands(inst, op));
        let source = if left == right { result } else { self.exact(right) };
        self.move_into(result, left);
        self.update(by_precision(self.ir[inst].ty, single, double), &[result, source]);
    }

    /// `Xorps` flips the sign bit, and `Andps` clears it.
    pub fn change_sign(&mut self, inst: Inst, mnemonic: Mnemonic) {
        let (result, bytes) = (self.result(inst), self.ir[inst].ty.lane().bytes() as usize);
        let sign = 1u64 << (8 * bytes - 1);
        let mask =
            self.pooled_bytes((if mnemonic == Xorps { sign } else { !sign }).to_le_bytes()[..bytes].repeat(16 / bytes));
        self.move_into(result, self.ir[inst].operands[0]);
        self.update(mnemonic, &[resized(result, 16), mask]);
    }
}
