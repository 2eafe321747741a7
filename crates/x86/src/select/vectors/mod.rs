//! SSE2 instructions for vectors. A vector of fewer than 16 bytes lies in the low part of its register.
//!
//! SSE2 has gaps: no 32-bit multiplication, no shifts of bytes, no unsigned comparison. Each is filled by a short
//! sequence. The verifier refuses what would need more.

mod arithmetic;
mod comparisons;
mod lanes;

use super::Selector;
use super::floats::by_precision;
use super::operands::resized;
use crate::mir::Operand;
use iced_x86::Mnemonic::{self, *};
use optbook_ir::{Inst, Intrinsic, Op, Scalar, Type, Value};

const WHOLE: Type = Type::Vector(Scalar::I8, 16);

/// How many bytes one lane takes. A truth value fills its share of the register with ones or zeros.
fn lane_bytes(ty: Type) -> u32 {
    match ty {
        Type::Vector(Scalar::I1, lanes) => 16 / u32::from(lanes),
        _ => ty.lane().bytes(),
    }
}

/// The instruction for lanes of 1, 2, 4 or 8 bytes.
fn by_size(bytes: u32, mnemonics: [Mnemonic; 4]) -> Mnemonic {
    mnemonics[bytes.ilog2() as usize]
}

impl Selector<'_, '_> {
    pub fn is_vector_work(&self, inst: Inst) -> bool {
        let instruction = &self.ir[inst];
        let takes_vector = instruction.operands.first().is_some_and(|&first| self.type_of(first).is_vector());
        (instruction.ty.is_vector() || takes_vector) && instruction.op != Op::Phi
    }

    pub fn vector_instruction(&mut self, inst: Inst) {
        let instruction = &self.ir[inst];
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        let computed = match instruction.op {
            Op::Store(_) => return self.store_vector(operands[0], operands[1]),
            Op::Load(_) => self.load_vector(ty, operands[0]),
            Op::Binary(op) => self.vector_binary(op, ty, operands[0], operands[1]),
            Op::FNeg => return self.change_sign(inst, Xorps),
            Op::Intrinsic(Intrinsic::Fabs) => return self.change_sign(inst, Andps),
            Op::Intrinsic(Intrinsic::Sqrt) => {
                let source = self.in_register(operands[0]);
                self.fresh(by_precision(ty, Sqrtps, Sqrtpd), &[source])
            }
            Op::Intrinsic(fold) => self.reduce(fold, operands[0]),
            Op::Compare(_) | Op::FCompare(_) => self.compared_mask(inst, lane_bytes(ty)),
            Op::Select => self.blend(ty, operands),
            Op::Cast(op) => self.convert(op, operands[0], ty),
            Op::Splat => self.splat(operands[0], ty),
            Op::InsertLane(lane) => self.insert_lane(inst, lane),
            Op::ExtractLane(lane) => {
                let vector = self.in_register(operands[0]);
                self.lane_of(vector, lane.into(), ty)
            }
            other => unreachable!("{other:?} takes no vector"),
        };
        let result = self.result(inst);
        self.copy(result, resized(computed, result.size()));
    }

    fn load_vector(&mut self, ty: Type, pointer: Value) -> Operand {
        let from = Operand::Memory(self.address(pointer), ty.bytes() as u8);
        if ty.bytes() > 2 {
            return self.fresh(mover(ty), &[from]);
        }
        let word = self.temporary(Type::I32);
        self.write(Movzx, &[word, from]);
        self.fresh(Movd, &[word])
    }

    fn store_vector(&mut self, value: Value, pointer: Value) {
        let (ty, vector) = (self.type_of(value), self.in_register(value));
        let to = Operand::Memory(self.address(pointer), ty.bytes() as u8);
        if ty.bytes() > 2 {
            self.write(mover(ty), &[to, vector]);
        } else {
            let word = self.lane_of(vector, 0, Type::I16);
            self.write(Mov, &[to, resized(word, 2)]);
        }
    }

    /// A new register that an instruction overwrites.
    fn fresh(&mut self, mnemonic: Mnemonic, sources: &[Operand]) -> Operand {
        let result = self.temporary(WHOLE);
        self.write(mnemonic, &[&[result], sources].concat());
        result
    }

    /// A copy of `left`, updated by an instruction with `right`.
    fn combine(&mut self, mnemonic: Mnemonic, left: Operand, right: Operand) -> Operand {
        let result = self.temporary(WHOLE);
        self.copy(result, left);
        self.update(mnemonic, &[result, right]);
        result
    }

    /// A copy of `vector`, updated by an instruction with itself.
    fn with_itself(&mut self, mnemonic: Mnemonic, vector: Operand) -> Operand {
        let result = self.temporary(WHOLE);
        self.copy(result, vector);
        self.update(mnemonic, &[result, result]);
        result
    }

    /// Rearranges the four 32-bit parts. Two bits of `order` choose each.
    fn shuffle(&mut self, vector: Operand, order: i64) -> Operand {
        self.fresh(Pshufd, &[vector, Operand::Immediate(order)])
    }

    /// A register with `number` in each lane of that many bytes.
    fn repeated(&mut self, number: i64, bytes: u32) -> Operand {
        let lanes = number.to_le_bytes()[..bytes as usize].repeat(16 / bytes as usize);
        let source = if number == 0 { Operand::Immediate(0) } else { self.pooled_bytes(lanes) };
        Operand::Reg(self.constant_register(source, WHOLE), 16)
    }
}

fn mover(ty: Type) -> Mnemonic {
    match (ty.bytes(), ty.lane()) {
        (4, _) => Movd,
        (8, _) => Movq,
        (_, Type::F32) => Movups,
        (_, Type::F64) => Movupd,
        _ => Movdqu,
    }
}
