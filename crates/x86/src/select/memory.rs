//! Loads, stores, and copying and filling memory.

use super::Selector;
use super::operands::resized;
use crate::Step;
use crate::mir::{self, Address, Base, Operand, Role};
use crate::registers::{RCX, RDI, RSI, RSP, RegSet};
use iced_x86::Mnemonic;
use optbook_ir::{BinaryOp, Inst, Intrinsic, Op, Scalar, Type, Value};

/// Up to this many bytes are copied or filled by a row of moves.
const LONGEST_UNROLLED: u64 = 256;
const CHUNK: Type = Type::Vector(Scalar::I8, 16);

/// The offsets and sizes of the moves that cover `bytes`. The last may overlap the one before it.
fn chunks(bytes: u64) -> impl Iterator<Item = (i32, u8)> {
    let size = 1 << bytes.clamp(1, 16).ilog2();
    let rest = bytes % size;
    let last = (rest > 0).then(|| (bytes - rest.next_power_of_two(), rest.next_power_of_two()));
    (0..bytes / size)
        .map(move |index| (index * size, size))
        .chain(last)
        .map(|(offset, size)| (offset as i32, size as u8))
}

impl Selector<'_, '_> {
    pub fn load(&mut self, inst: Inst) {
        let (result, ty) = (self.result(inst), self.ir[inst].ty);
        let from = Operand::Memory(self.address(self.ir[inst].operands[0]), ty.bytes() as u8);
        match self.facts[inst].sign_extended_to {
            0 => self.load_into(result, from, ty),
            bytes => {
                _ = self.write(
                    if ty == Type::I32 { Mnemonic::Movsxd } else { Mnemonic::Movsx },
                    &[resized(result, bytes), from],
                )
            }
        }
    }

    pub fn load_into(&mut self, to: Operand, from: Operand, ty: Type) {
        self.write(if ty.bytes() < 4 { Mnemonic::Movzx } else { mover(ty) }, &[to, from]);
    }

    pub fn store(&mut self, inst: Inst) {
        let (value, pointer) = (self.ir[inst].operands[0], self.ir[inst].operands[1]);
        if !self.ir[inst].is_volatile() && self.update_in_place(value, pointer) {
            return;
        }
        let address = self.address(pointer);
        self.store_at(address, value);
    }

    pub fn store_at(&mut self, address: Address, value: Value) {
        let ty = self.type_of(value);
        let size = ty.bytes() as u8;
        let bits = if let Value::Float(Type::F32 | Type::F64, bits) = value {
            Type::int(ty.bits()).map(|int| Value::int(int, bits as i64))
        } else {
            None
        };
        let (mnemonic, source) = match self.immediate(bits.unwrap_or(value)) {
            Some(immediate) => (Mnemonic::Mov, immediate),
            None => (mover(ty), Operand::Reg(self.register(value), size)),
        };
        self.write(mnemonic, &[Operand::Memory(address, size), source]);
    }

    /// `*p = *p + x` is one instruction, which reads, adds and writes.
    fn update_in_place(&mut self, value: Value, pointer: Value) -> bool {
        let ir = self.ir;
        let Some(instruction) =
            ir.definition(value).filter(|_| ir.uses(value).len() == 1 && self.options.allows(Step::FoldLoads))
        else {
            return false;
        };
        let is_old_value = |operand: Value| {
            let load = operand.inst().filter(|&load| matches!(ir[load].op, Op::Load(access) if !access.volatile));
            load.is_some_and(|load| {
                ir[load].operands[0] == pointer && ir.uses(load).len() == 1 && self.facts[load].epoch == self.epoch
            })
        };
        let (op, left, right) = match (instruction.op, &instruction.operands[..]) {
            _ if instruction.ty.is_float() || instruction.ty.is_vector() || instruction.ty == Type::I1 => return false,
            (Op::Binary(op), &[left, right]) if op.is_commutative() && is_old_value(right) => (op, right, left),
            (Op::Binary(op), &[left, right]) => (op, left, right),
            (Op::PtrAdd { scale }, &[base, Value::Int(_, index)]) => {
                (BinaryOp::Add, base, Value::int(Type::I64, index.wrapping_mul(scale.into())))
            }
            (Op::PtrAdd { scale: 1 }, &[base, index]) => (BinaryOp::Add, base, index),
            _ => return false,
        };
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
        let mnemonic = super::arithmetic::mnemonic(op).filter(|_| op != BinaryOp::Mul && is_old_value(left));
        let Some(mnemonic) = mnemonic.filter(|_| !is_shift || matches!(right, Value::Int(_, 0..64))) else {
            return false;
        };
        let size = instruction.ty.bytes() as u8;
        let source = self.immediate(right).unwrap_or_else(|| Operand::Reg(self.register(right), size));
        let target = Operand::Memory(self.address(pointer), size);
        self.update(mnemonic, &[target, source]);
        true
    }

    pub fn bulk(&mut self, intrinsic: Intrinsic, operands: &[Value]) {
        let (name, longest) = match intrinsic {
            Intrinsic::Memcpy => ("memcpy", LONGEST_UNROLLED),
            Intrinsic::Memset => ("memset", LONGEST_UNROLLED),
            _ => ("memmove", 64),
        };
        let bytes = operands[2].unsigned();
        let Some(bytes) = bytes.filter(|&bytes| bytes <= if self.options.for_size { 64 } else { longest }) else {
            return self.call_library(name, operands);
        };
        let to = self.address(operands[0]);
        if intrinsic == Intrinsic::Memset {
            return self.fill(to, operands[1], bytes);
        }
        let from = self.address(operands[1]);
        self.copy_memory(to, from, bytes, intrinsic == Intrinsic::Memmove);
    }

    /// If the two `may_overlap`, everything is read before anything is written.
    pub fn copy_memory(&mut self, to: Address, from: Address, bytes: u64, may_overlap: bool) {
        if bytes > LONGEST_UNROLLED {
            self.write(Mnemonic::Lea, &[Operand::Reg(RDI, 8), Operand::Memory(to, 0)]);
            self.write(Mnemonic::Lea, &[Operand::Reg(RSI, 8), Operand::Memory(from, 0)]);
            self.copy(Operand::Reg(RCX, 8), Operand::Immediate(bytes as i64 / 8));
            let words = self.push(mir::Op::CopyWords, Role::Read, &[]);
            (words.reads, words.writes) = (RegSet::of(&[RDI, RSI, RCX]), RegSet::of(&[RDI, RSI, RCX]));
            let done = (bytes & !7) as i32;
            return self.copy_memory(to.plus(done), from.plus(done), bytes % 8, false);
        }
        let mut stores = Vec::new();
        for (offset, size) in chunks(bytes) {
            let ty = Type::int(8 * u32::from(size)).unwrap_or(CHUNK);
            let register = self.temporary(ty);
            self.load_into(register, Operand::Memory(from.plus(offset), size), ty);
            let store = [Operand::Memory(to.plus(offset), size), resized(register, size)];
            stores.push(mir::Inst::new(mir::Op::X86(mover(ty)), Role::Write, &store, self.origin));
            if !may_overlap {
                self.code.append(&mut stores);
            }
        }
        self.code.append(&mut stores);
    }

    fn fill(&mut self, to: Address, byte: Value, bytes: u64) {
        const EVERY_BYTE: i64 = 0x0101_0101_0101_0101;
        let pattern = byte.unsigned().map(|byte| EVERY_BYTE.wrapping_mul(byte as i64));
        let (mut word, mut vector) = (None, None);
        if pattern.is_none() {
            let (spread, ones) =
                (self.extended(byte, Type::I64, false), self.in_register(Value::int(Type::I64, EVERY_BYTE)));
            self.update(Mnemonic::Imul, &[spread, ones]);
            word = Some(spread);
        }
        for (offset, size) in chunks(bytes) {
            let ty = Type::int(8 * u32::from(size)).unwrap_or(CHUNK);
            let target = Operand::Memory(to.plus(offset), size);
            match (pattern, word) {
                (Some(pattern), _) if size < 16 => self.store_at(to.plus(offset), Value::int(ty, pattern)),
                (_, Some(word)) if size < 16 => _ = self.write(Mnemonic::Mov, &[target, resized(word, size)]),
                _ => {
                    let source = *vector.get_or_insert_with(|| match word {
                        None => self.in_register(Value::int(CHUNK, pattern.unwrap_or(0))),
                        Some(word) => {
                            let spread = self.temporary(CHUNK);
                            self.write(Mnemonic::Movq, &[spread, word]);
                            self.update(Mnemonic::Punpcklqdq, &[spread, spread]);
                            spread
                        }
                    });
                    self.write(Mnemonic::Movups, &[target, source]);
                }
            }
        }
    }

    pub fn dynamic_alloca(&mut self, inst: Inst) {
        let (bytes, result) = (self.temporary(Type::I64), self.result(inst));
        self.move_into(bytes, self.ir[inst].operands[0]);
        self.update(Mnemonic::Add, &[bytes, Operand::Immediate(15)]);
        self.update(Mnemonic::And, &[bytes, Operand::Immediate(-16)]);
        self.update(Mnemonic::Sub, &[Operand::Reg(RSP, 8), bytes]);
        self.write(Mnemonic::Lea, &[result, Operand::Memory(Address::at(Base::AboveOutgoing), 0)]);
    }
}

/// The instruction that moves a value of this type between a register and memory.
fn mover(ty: Type) -> Mnemonic {
    match (ty, ty.bytes()) {
        (Type::F32, _) | (Type::Vector(..), 4) => Mnemonic::Movss,
        (Type::F64, _) | (Type::Vector(..), 8) => Mnemonic::Movsd,
        (Type::Vector(..), _) if ty.lane().is_float() => Mnemonic::Movups,
        (Type::Vector(..), _) => Mnemonic::Movdqu,
        _ => Mnemonic::Mov,
    }
}
