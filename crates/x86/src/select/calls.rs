//! The System V calling convention, on both sides of a call.

use super::{Selector, class, width};
use crate::Step;
use crate::mir::{self, Address, Base, Operand, Role, SlotId};
use crate::registers::{
    CALLER_SAVED, Class, INTEGER_ARGUMENTS, R11, RAX, RDX, RSP, Reg, RegSet, VECTOR_ARGUMENTS, xmm,
};
use iced_x86::Mnemonic;
use optbook_asm::SlotUse;
use optbook_base::{Cause, Origin, Symbol};
use optbook_ir::{Extension, Flags, Inst, Intrinsic, Op, Param, Passing, Signature, Type, Value};

const GENERAL_SAVE_BYTES: u32 = 8 * INTEGER_ARGUMENTS.len() as u32;

#[derive(Clone, Copy)]
enum Home {
    Register(Reg),
    /// So many bytes above the stack pointer at the call.
    Stack(u32),
}

/// How much of the registers and the stack the arguments so far take.
#[derive(Clone, Copy, Default)]
struct Used {
    general: u32,
    vector: u32,
    stack: u32,
}

#[derive(Clone, Copy)]
pub struct Varargs {
    used: Used,
    save_area: SlotId,
}

fn assign(params: &[Param]) -> (Vec<Home>, Used) {
    let mut used = Used::default();
    let home = |param: &Param| {
        let (size, align) = match (param.passing, class(param.ty)) {
            (Passing::ByValue { size, align }, _) => (size, align.max(8)),
            (_, Class::General) if (used.general as usize) < INTEGER_ARGUMENTS.len() => {
                used.general += 1;
                return Home::Register(INTEGER_ARGUMENTS[used.general as usize - 1]);
            }
            (_, Class::Vector) if used.vector < VECTOR_ARGUMENTS => {
                used.vector += 1;
                return Home::Register(xmm(used.vector - 1));
            }
            _ => (width(param.ty).into(), width(param.ty).max(8).into()),
        };
        let offset = used.stack.next_multiple_of(align);
        used.stack = offset + size.next_multiple_of(8);
        Home::Stack(offset)
    };
    (params.iter().map(home).collect(), used)
}

/// The registers that a result comes back in.
fn result_registers(ty: Type) -> Vec<Operand> {
    let halves = match ty {
        Type::Void => vec![],
        Type::Pair(first, second) => vec![first.into(), second.into()],
        _ => vec![ty],
    };
    let (mut general, mut vector) = ([RAX, RDX].into_iter(), [xmm(0), xmm(1)].into_iter());
    let register = |ty: Type| {
        Some(Operand::Reg(if class(ty) == Class::General { general.next() } else { vector.next() }?, width(ty)))
    };
    halves.into_iter().filter_map(register).collect()
}

impl Selector<'_, '_> {
    pub fn call(&mut self, inst: Inst) {
        let instruction = &self.ir[inst];
        let signature = instruction.signature.as_deref().expect("a call has a signature");
        let is_tail = self.is_tail_call(inst);
        self.emit_call(instruction.operands[0], instruction.arguments(), signature, is_tail);
        self.origin = self.origin.because(Cause::Copy);
        let registers = result_registers(instruction.ty);
        let halves = self
            .ir
            .users(inst)
            .filter_map(|user| if let Op::Extract(half) = self.ir[user].op { Some((user, half)) } else { None });
        for (value, half) in halves.chain((registers.len() == 1 && !is_tail).then_some((inst, 0))) {
            if self.facts[value].register.is_some() {
                let result = self.result(value);
                self.copy(result, registers[usize::from(half)]);
            }
        }
    }

    pub fn call_library(&mut self, name: &str, arguments: &[Value]) {
        let signature = Signature::new(arguments.iter().map(|&argument| self.type_of(argument)), Type::Void);
        self.emit_call(Value::Global(Symbol::from(name), 0), arguments, &signature, false);
    }

    /// Whether the call can be a jump, because only the return of its result follows it.
    fn is_tail_call(&self, inst: Inst) -> bool {
        let (ir, call) = (self.ir, &self.ir[inst]);
        let returns_it = ir.next(inst).is_some_and(|next| {
            ir[next].op == Op::Return && ir[next].operands.iter().all(|&value| value == inst.into())
        });
        let fits_registers = || call.signature.as_ref().is_some_and(|signature| assign(&signature.params).1.stack == 0);
        call.op == Op::Call
            && call.flags.has(Flags::TAIL)
            && returns_it
            && self.runs(Step::SiblingCalls)
            && !self.returns_in_memory()
            && fits_registers()
    }

    fn returns_in_memory(&self) -> bool {
        self.ir.signature.params.first().is_some_and(|param| param.passing == Passing::StructReturn)
    }

    fn emit_call(&mut self, callee: Value, arguments: &[Value], signature: &Signature, is_tail: bool) {
        let (homes, used) = assign(&signature.params);
        self.out.outgoing = self.out.outgoing.max(used.stack);
        let origin = self.origin;
        self.origin = origin.because(Cause::Argument);
        let mut passed: Vec<_> = homes.into_iter().zip(&signature.params).zip(arguments).collect();
        // Copying to the stack takes registers, so it comes first. Constants take none, so they come last.
        passed.sort_by_key(|((home, _), value)| (matches!(home, Home::Register(_)), value.is_constant()));
        let mut reads = RegSet::default();
        for ((home, param), &value) in passed {
            let outgoing = |offset: u32| Address::at(Base::Reg(RSP)).plus(offset as i32);
            match (home, param.passing) {
                (Home::Stack(offset), Passing::ByValue { size, .. }) => {
                    let from = self.address(value);
                    self.copy_memory(outgoing(offset), from, size.into(), false);
                }
                (Home::Stack(offset), Passing::Extended(extension)) => {
                    let wide = self.extended(value, Type::I32, extension == Extension::Sign);
                    self.write(Mnemonic::Mov, &[Operand::Memory(outgoing(offset), 4), wide]);
                }
                (Home::Stack(offset), _) => self.store_at(outgoing(offset), value),
                (Home::Register(register), passing) => {
                    reads.insert(register);
                    match passing {
                        Passing::Extended(extension) => {
                            self.extend_into(Operand::Reg(register, 4), value, extension == Extension::Sign)
                        }
                        _ => self.move_into(Operand::Reg(register, width(param.ty)), value),
                    }
                }
            }
        }
        if signature.variadic.is_some() {
            self.copy(Operand::Reg(RAX, 4), Operand::Immediate(used.vector.into()));
            reads.insert(RAX);
        }
        self.origin = origin;
        let target = match callee {
            Value::Global(name, offset) => Operand::Symbol(name.into(), offset),
            // The jump comes after the saved registers are restored, so its target must be in none of them.
            _ if is_tail => {
                self.move_into(Operand::Reg(R11, 8), callee);
                Operand::Reg(R11, 8)
            }
            _ => self.exact(callee),
        };
        let call = self.push(if is_tail { mir::Op::TailCall } else { mir::Op::Call }, Role::Read, &[target]);
        (call.reads, call.writes) = (reads, CALLER_SAVED);
    }

    pub fn return_values(&mut self, inst: Inst) {
        if self.ir.previous(inst).is_some_and(|call| self.is_tail_call(call)) {
            return;
        }
        let (values, ty) = match self.returns_in_memory() {
            true => (&[Value::Param(0)][..], Type::Ptr),
            false => (&self.ir[inst].operands[..], self.ir.signature.returns),
        };
        let origin = self.origin;
        self.origin = origin.because(Cause::ReturnValue);
        let mut reads = RegSet::default();
        for (register, &value) in result_registers(ty).into_iter().zip(values) {
            self.move_into(register, value);
            register.register().into_iter().for_each(|register| reads.insert(register));
        }
        self.origin = origin;
        self.push(mir::Op::Return, Role::Read, &[]).reads = reads;
    }

    pub fn receive_parameters(&mut self) {
        let params = &self.ir.signature.params;
        self.origin = Origin::at(self.ir.place).because(Cause::Copy);
        let mut wanted: Vec<_> = assign(params).0.into_iter().zip(params).zip(self.params.clone()).collect();
        wanted.sort_by_key(|((home, _), _)| matches!(home, Home::Stack(_)));
        self.save_varargs();
        for ((home, param), register) in wanted {
            let Some(to) = register.map(|register| Operand::Reg(register, width(param.ty))) else { continue };
            match (home, param.passing) {
                (Home::Register(from), _) => self.copy(to, Operand::Reg(from, to.size())),
                (Home::Stack(offset), Passing::ByValue { size, .. }) => {
                    let slot = self.incoming(offset, size);
                    self.write(Mnemonic::Lea, &[to, Operand::slot(slot, 0)]);
                }
                (Home::Stack(offset), _) => {
                    let slot = self.incoming(offset, to.size().into());
                    self.copy(to, Operand::slot(slot, to.size()));
                }
            }
        }
    }

    fn incoming(&mut self, offset: u32, size: u32) -> SlotId {
        let slot = self.out.add_slot(size, 8, SlotUse::Temporary);
        self.out.slots[slot as usize].offset = Some(offset as i32);
        slot
    }

    pub fn plan_varargs(&mut self) -> Option<Varargs> {
        self.ir.signature.variadic?;
        self.ir.all_insts().find(|&inst| self.ir[inst].op == Op::Intrinsic(Intrinsic::VaStart))?;
        let save_area = self.out.add_slot(GENERAL_SAVE_BYTES + 16 * VECTOR_ARGUMENTS, 16, SlotUse::Temporary);
        Some(Varargs { used: assign(&self.ir.signature.params).1, save_area })
    }

    /// Saves the argument registers that the fixed parameters leave, where `va_arg` will look for them.
    fn save_varargs(&mut self) {
        let Some(Varargs { used, save_area }) = self.varargs else { return };
        let area = Address::at(Base::Slot(save_area));
        for (number, register) in INTEGER_ARGUMENTS.into_iter().enumerate().skip(used.general as usize) {
            self.write(Mnemonic::Mov, &[Operand::Memory(area.plus(8 * number as i32), 8), Operand::Reg(register, 8)]);
        }
        for number in used.vector..VECTOR_ARGUMENTS {
            let place = area.plus((GENERAL_SAVE_BYTES + 16 * number) as i32);
            self.write(Mnemonic::Movsd, &[Operand::Memory(place, 8), Operand::Reg(xmm(number), 8)]);
        }
    }

    pub fn start_varargs(&mut self, list: Value) {
        let Some(Varargs { used, save_area }) = self.varargs else { return };
        let (list, on_stack) = (self.address(list), self.incoming(used.stack, 0));
        self.store_at(list, Value::int(Type::I32, (8 * used.general).into()));
        self.store_at(list.plus(4), Value::int(Type::I32, (GENERAL_SAVE_BYTES + 16 * used.vector).into()));
        for (field, slot) in [(8, on_stack), (16, save_area)] {
            let address = self.temporary(Type::Ptr);
            self.write(Mnemonic::Lea, &[address, Operand::slot(slot, 0)]);
            self.write(Mnemonic::Mov, &[Operand::Memory(list.plus(field), 8), address]);
        }
    }
}
