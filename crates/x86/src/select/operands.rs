//! The forms in which an instruction can take an IR value: a register, an immediate, or memory.

use super::{Selector, width};
use crate::Step;
use crate::mir::{self, Address, Operand, Role};
use crate::registers::Reg;
use iced_x86::Mnemonic;
use optbook_ir::{CastOp, Inst, Op, Type, Value};

pub fn resized(operand: Operand, size: u8) -> Operand {
    match operand {
        Operand::Reg(register, _) => Operand::Reg(register, size),
        Operand::Memory(address, _) => Operand::Memory(address, size),
        other => other,
    }
}

impl Selector<'_, '_> {
    /// The value without the casts that need no code.
    pub fn uncast(&self, mut value: Value) -> Value {
        while let Some(instruction) = self.ir.definition(value) {
            match instruction.op {
                Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => {}
                Op::Cast(CastOp::Trunc) if instruction.ty.is_int() && instruction.ty != Type::I1 => {}
                _ => break,
            }
            if instruction.operands[0].is_constant() {
                break;
            }
            value = instruction.operands[0];
        }
        value
    }

    pub fn register(&mut self, value: Value) -> Reg {
        match self.uncast(value) {
            Value::Inst(inst) => match (self.ir[inst].op, &self.ir[inst].operands[..], width(self.ir[inst].ty)) {
                (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow], bytes)
                    if self.is_extended(narrow, bytes, op == CastOp::SExt) =>
                {
                    self.widened(narrow, bytes)
                }
                _ => self.result(inst).register().expect("a result is a register"),
            },
            Value::Param(index) => {
                let ty = self.ir.signature.params[index as usize].ty;
                let register = self.params[index as usize];
                let register =
                    register.unwrap_or_else(|| self.new_register(ty, self.ir.param_variables[index as usize]));
                *self.params[index as usize].insert(register)
            }
            constant => {
                let source = self.constant(constant);
                self.constant_register(source, self.type_of(constant))
            }
        }
    }

    /// The register of a value that is extended already. Its upper bits now matter, so a spill must keep them.
    fn widened(&mut self, value: Value, bytes: u8) -> Reg {
        let register = self.register(value);
        let size = &mut self.out.registers[register.index()].size;
        *size = bytes.max(*size);
        register
    }

    /// The value in a register, at its working width.
    pub fn in_register(&mut self, value: Value) -> Operand {
        Operand::Reg(self.register(value), width(self.type_of(value)))
    }

    /// A constant as the source of a copy.
    pub fn constant(&mut self, value: Value) -> Operand {
        match value {
            Value::Global(name, offset) => Operand::Symbol(name.into(), offset),
            Value::Int(ty, number) if !ty.is_vector() => Operand::Immediate(number),
            Value::Int(_, 0) | Value::Float(_, 0) | Value::Undef(_) => Operand::Immediate(0),
            _ => self.pooled(value),
        }
    }

    /// A floating-point or vector constant in read-only memory.
    pub fn pooled(&mut self, value: Value) -> Operand {
        let (Value::Float(ty, _) | Value::Int(ty, _) | Value::Undef(ty)) = value else {
            unreachable!("it is no number")
        };
        let bits = if let Value::Float(_, bits) = value { bits } else { value.signed().unwrap_or(0) as u64 };
        let lane = &bits.to_le_bytes()[..ty.lane().bytes() as usize];
        self.pooled_bytes(lane.repeat(usize::from(width(ty)) / lane.len()))
    }

    pub fn pooled_bytes(&mut self, bytes: Vec<u8>) -> Operand {
        let size = bytes.len() as u8;
        Operand::Memory(Address::of(self.pool.constant(bytes)), size)
    }

    /// A register that holds a constant. In a loop it is loaded once, before the loop.
    pub fn constant_register(&mut self, source: Operand, ty: Type) -> Reg {
        let outermost =
            std::iter::successors(self.loops.innermost(self.block), |&inner| self.loops.parent(inner)).last();
        let hoist = outermost.filter(|_| self.runs(Step::Rematerialize)).and_then(|each| {
            let before = self.dominators.parent(self.loops.header(each))?;
            (self.frequencies.of(before) < self.frequencies.of(self.block)).then_some((each, before))
        });
        let Some((each, before)) = hoist else {
            let register = self.new_register(ty, None);
            self.copy(Operand::Reg(register, width(ty)), source);
            return register;
        };
        if let Some(&register) = self.hoisted.get(&(source, ty, each)) {
            return register;
        }
        let register = self.new_register(ty, None);
        self.hoisted.insert((source, ty, each), register);
        self.preludes.entry(before).or_default().push(mir::Inst::copy(
            Operand::Reg(register, width(ty)),
            source,
            self.origin,
        ));
        register
    }

    pub fn immediate(&self, value: Value) -> Option<Operand> {
        match value {
            Value::Int(ty, number) if !ty.is_vector() && i32::try_from(number).is_ok() => {
                Some(Operand::Immediate(number))
            }
            Value::Undef(ty) if ty.is_int() || ty == Type::Ptr => Some(Operand::Immediate(0)),
            // Programs lie in the low 2 GiB, so an address is a 32-bit constant.
            Value::Global(name, offset @ 0..) => Some(Operand::Symbol(name.into(), offset)),
            _ => None,
        }
    }

    /// The load that computes `value`, if it can be done as part of the instruction being selected.
    pub fn foldable_load(&self, value: Value) -> Option<Inst> {
        let inst = value.inst().filter(|&inst| matches!(self.ir[inst].op, Op::Load(access) if !access.volatile))?;
        let address = self.ir[inst].operands[0];
        // Unoptimized code takes its variables straight from their slots, and nothing else.
        let is_variable =
            || address.is_constant() || address.inst().is_some_and(|slot| self.facts[slot].slot.is_some());
        let is_allowed = self.options.allows(Step::FoldLoads) && (self.options.optimize || is_variable());
        (is_allowed
            && self.ir.uses(inst).len() == 1
            && self.facts[inst].epoch == self.epoch
            && self.facts[inst].register.is_none())
        .then_some(inst)
    }

    /// The value in a register or in memory, at the exact width of its type.
    pub fn exact(&mut self, value: Value) -> Operand {
        let ty = self.type_of(value);
        match self.foldable_load(value) {
            Some(load) => Operand::Memory(self.address(self.ir[load].operands[0]), ty.bytes() as u8),
            None if ty.is_float() && value.is_constant() && self.loops.depth(self.block) == 0 => self.pooled(value),
            None => Operand::Reg(self.register(value), ty.bytes() as u8),
        }
    }

    /// The value in a register or in memory, at its working width.
    pub fn place(&mut self, value: Value) -> Operand {
        if self.type_of(value).bytes() < 4 { self.in_register(value) } else { self.exact(value) }
    }

    /// The value in whatever form an arithmetic instruction can take as its source.
    pub fn source(&mut self, value: Value) -> Operand {
        self.immediate(value).unwrap_or_else(|| self.place(value))
    }

    /// Puts the value in `to` in the cheapest way.
    pub fn move_into(&mut self, to: Operand, value: Value) {
        let slot_address = value.inst().filter(|&inst| self.is_frame_address(inst));
        match value {
            Value::Undef(_) => _ = self.push(mir::Op::Undefined, Role::Write, &[to]),
            _ if value.is_constant() => {
                let source = self.constant(value);
                self.copy(to, source);
            }
            _ if slot_address.is_some() => {
                let address = self.address(value);
                self.write(Mnemonic::Lea, &[to, Operand::Memory(address, 0)]);
            }
            _ => {
                let source = Operand::Reg(self.register(value), to.size());
                self.copy(to, source);
            }
        }
    }

    /// Whether this is the address of a stack slot, which costs no more to work out than to copy.
    pub fn is_frame_address(&self, inst: Inst) -> bool {
        matches!(self.ir[inst].op, Op::Alloca { align: ..=16, .. })
    }

    /// Extends an integer into `to`, which is at least four bytes wide.
    pub fn extend_into(&mut self, to: Operand, value: Value, signed: bool) {
        let from = self.type_of(value);
        let number = if signed { value.signed() } else { value.unsigned().map(u64::cast_signed) };
        if let Some(number) = number {
            return self.copy(to, Operand::Immediate(if to.size() == 4 { (number as i32).into() } else { number }));
        }
        let folds = self.options.optimize && self.foldable_load(value).is_some();
        if from.bytes() as u8 >= to.size() {
            return self.move_into(to, value);
        } else if !folds && self.is_extended(value, to.size(), signed) {
            let register = self.widened(value, to.size());
            return self.copy(to, Operand::Reg(register, to.size()));
        }
        let source = if folds { self.exact(value) } else { Operand::Reg(self.register(value), from.bytes() as u8) };
        match (from, signed) {
            (Type::I32, true) => self.write(Mnemonic::Movsxd, &[to, source]),
            (Type::I32, false) => self.write(Mnemonic::Mov, &[resized(to, 4), source]),
            (Type::I1, true) => {
                self.write(Mnemonic::Movzx, &[resized(to, 4), source]);
                self.update(Mnemonic::Neg, &[to])
            }
            (_, true) => self.write(Mnemonic::Movsx, &[to, source]),
            (_, false) => self.write(Mnemonic::Movzx, &[resized(to, 4), source]),
        };
    }

    /// An integer extended to the type `to`, in a register.
    pub fn extended(&mut self, value: Value, to: Type, signed: bool) -> Operand {
        let register = self.temporary(to);
        self.extend_into(register, value, signed);
        register
    }
}
