//! The operations that LLVM writes as calls.

use super::Selector;
use super::floats::by_precision;
use super::operands::resized;
use crate::mir::{self, Operand, Role};
use crate::registers::{RAX, RDX, RSP, RegSet};
use iced_x86::Mnemonic::*;
use optbook_ir::{BinaryOp, Inst, Intrinsic, Op, Type, Value};

impl Selector<'_, '_> {
    pub fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic) {
        let (operands, ty) = (&self.ir[inst].operands[..], self.ir[inst].ty);
        match intrinsic {
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset => return self.bulk(intrinsic, operands),
            Intrinsic::VaStart => return self.start_varargs(operands[0]),
            Intrinsic::Overflows { .. } => return self.truth_value(inst),
            Intrinsic::Fabs => return self.change_sign(inst, Andps),
            Intrinsic::Barrier => return,
            Intrinsic::Trap => {
                self.read(Ud2, &[]);
                return;
            }
            Intrinsic::Prefetch => {
                let address = self.address(operands[0]);
                self.read(Prefetcht0, &[Operand::Memory(address, 1)]);
                return;
            }
            Intrinsic::StackRestore => {
                let saved = self.in_register(operands[0]);
                self.write(Mov, &[Operand::Reg(RSP, 8), saved]);
                return;
            }
            _ => {}
        }
        let result = self.result(inst);
        let exact = resized(result, ty.bytes() as u8);
        match intrinsic {
            Intrinsic::StackSave => _ = self.write(Mov, &[result, Operand::Reg(RSP, 8)]),
            Intrinsic::IsConstant => self.copy(result, Operand::Immediate(0)),
            Intrinsic::RuntimeConstant => {
                let variable = self.constant(operands[0]);
                self.push(mir::Op::RuntimeConstant, Role::Write, &[result, variable]);
            }
            Intrinsic::Sqrt => {
                self.move_into(result, operands[0]);
                self.update(by_precision(ty, Sqrtss, Sqrtsd), &[result, result]);
            }
            Intrinsic::Ctlz | Intrinsic::Cttz => {
                let source =
                    if ty.bytes() < 4 { self.extended(operands[0], Type::I32, false) } else { self.exact(operands[0]) };
                self.write(if intrinsic == Intrinsic::Ctlz { Bsr } else { Bsf }, &[result, source]);
                if intrinsic == Intrinsic::Ctlz {
                    self.update(Xor, &[result, Operand::Immediate((ty.bits() - 1).into())]);
                }
            }
            Intrinsic::Ctpop => self.count_ones(result, operands[0]),
            Intrinsic::Bswap if ty.bytes() < 4 => self.shift(Rol, exact, operands[0], Value::int(ty, 8)),
            Intrinsic::Bswap => self.unary(Bswap, result, operands[0]),
            Intrinsic::RotateLeft => match self.absorbable(operands[1], Op::Binary(BinaryOp::Sub)) {
                Some(&[Value::Int(_, whole), count]) if whole % i64::from(ty.bits()) == 0 => {
                    self.shift(Ror, exact, operands[0], count)
                }
                _ => self.shift(Rol, exact, operands[0], operands[1]),
            },
            Intrinsic::MulHigh { signed } if ty.bytes() < 4 => {
                let source = self.extended(operands[1], Type::I32, signed);
                self.extend_into(result, operands[0], signed);
                self.update(Imul, &[result, source]);
                self.update(Shr, &[result, Operand::Immediate(ty.bits().into())]);
            }
            Intrinsic::MulHigh { signed } => {
                let source = self.exact(operands[0]);
                self.move_into(Operand::Reg(RAX, result.size()), operands[1]);
                let multiply = self.read(if signed { Imul } else { Mul }, &[source]);
                (multiply.reads, multiply.writes) = (RegSet::of(&[RAX]), RegSet::of(&[RAX, RDX]));
                self.copy(result, Operand::Reg(RDX, result.size()));
            }
            _ => unreachable!("vector code is selected apart"),
        }
    }

    /// The first x86-64 processors have no `popcnt`. So add up the bits in pairs, then nibbles, then bytes.
    fn count_ones(&mut self, result: Operand, value: Value) {
        let ty = if result.size() == 8 { Type::I64 } else { Type::I32 };
        let part = self.temporary(ty);
        let [pairs, nibbles, bytes, ones] =
            [0x55, 0x33, 0x0f, 0x01].map(|byte: i64| self.source(Value::int(ty, byte * 0x0101_0101_0101_0101)));
        self.extend_into(result, value, false);
        for (shift, part_mask, own_mask, combine) in
            [(1, Some(pairs), None, Sub), (2, Some(nibbles), Some(nibbles), Add), (4, None, None, Add)]
        {
            self.copy(part, result);
            self.update(Shr, &[part, Operand::Immediate(shift)]);
            for (target, mask) in [(part, part_mask), (result, own_mask)] {
                mask.into_iter().for_each(|mask| _ = self.update(And, &[target, mask]));
            }
            self.update(combine, &[result, part]);
        }
        self.update(And, &[result, bytes]);
        match ones {
            Operand::Immediate(_) => self.write(Imul, &[result, result, ones]),
            _ => self.update(Imul, &[result, ones]),
        };
        self.update(Shr, &[result, Operand::Immediate((ty.bits() - 8).into())]);
    }
}
