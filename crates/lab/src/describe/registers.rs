//! Follows which C variable each register holds, step by step.

use crate::code_map::{CodeMap, Named};
use crate::explain::is_move;
use crate::report::{Register, VectorRegister};
use crate::value;
use iced_x86::{Instruction, InstructionInfoFactory, MemorySize, OpAccess, OpKind};
use optbook_machine::{REGISTER_NAMES, State, Step, Stretch, Trace};

/// The order in which readers are used to seeing the general registers.
const DISPLAY_ORDER: [usize; 16] = [0, 3, 1, 2, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 5, 4];
const FIRST_VECTOR: usize = 16;

pub struct Registers<'a> {
    code: &'a CodeMap,
    /// The general registers by number, then the vector registers.
    contents: [Content<'a>; 32],
}

#[derive(Clone, Copy, Default)]
struct Content<'a> {
    is_used: bool,
    variable: Option<Named<'a>>,
    /// How it was last used: its width in bytes, or for a vector register its lanes.
    width: usize,
    lanes: MemorySize,
}

fn number(register: iced_x86::Register) -> Option<usize> {
    match register {
        _ if register.is_gpr() => Some(register.full_register().number()),
        _ if register.is_vector_register() && register.number() < 16 => Some(FIRST_VECTOR + register.number()),
        _ => None,
    }
}

/// The registers that an instruction uses, each with whether it is written.
fn uses(instruction: &Instruction) -> Vec<(usize, bool)> {
    let mut factory = InstructionInfoFactory::new();
    let is_written = |access| !matches!(access, OpAccess::Read | OpAccess::CondRead);
    let used = factory.info(instruction).used_registers().iter();
    used.filter_map(|used| Some((number(used.register())?, is_written(used.access())))).collect()
}

impl<'a> Registers<'a> {
    pub fn new(code: &'a CodeMap, trace: &Trace) -> Self {
        let mut contents = [Content { width: 8, ..Content::default() }; 32];
        for step in trace.stretches.iter().flat_map(|stretch| &stretch.steps) {
            uses(&code.decode(step.address).0).into_iter().for_each(|(register, _)| contents[register].is_used = true);
        }
        Registers { code, contents }
    }

    /// Nothing is known after a gap, or at the start. But the first instruction to read a register says what it held.
    pub fn start(&mut self, stretch: &Stretch) {
        let mut is_settled = [false; 32];
        self.contents.iter_mut().for_each(|content| content.variable = None);
        for step in &stretch.steps {
            let instruction = self.code.decode(step.address).0;
            let used = uses(&instruction);
            for (register, width, variable) in self.operands(&instruction) {
                let is_read = used.contains(&(register, false)) || is_updated(&instruction, register);
                if is_read && !std::mem::replace(&mut is_settled[register], true) {
                    let content = &mut self.contents[register];
                    (content.variable, content.width, content.lanes) = (variable, width, instruction.memory_size());
                }
            }
            used.into_iter().filter(|&(_, written)| written).for_each(|(register, _)| is_settled[register] = true);
            if step.called.is_some() {
                break;
            }
        }
    }

    /// Each register that the instruction names, with its width and its variable.
    fn operands(&self, instruction: &Instruction) -> Vec<(usize, usize, Option<Named<'a>>)> {
        let annotated = self.code.annotated(instruction.ip());
        let annotation = annotated.map(|annotated| annotated.instruction.annotation).unwrap_or_default();
        let direct = (0..instruction.op_count()).map(|index| instruction.op_register(index)).zip(annotation.operands);
        let address = [(instruction.memory_base(), annotation.base), (instruction.memory_index(), annotation.index)];
        let variable = |id| annotated?.variable(id);
        direct
            .chain(address)
            .filter_map(|(register, id)| Some((number(register)?, register.size(), variable(id))))
            .collect()
    }

    /// Takes in the effect of the instruction at `address`.
    pub fn follow(&mut self, address: u64) {
        let instruction = self.code.decode(address).0;
        let annotated = self.code.annotated(address);
        let variable = |index: usize| annotated?.variable(annotated?.instruction.annotation.operands[index]);
        let source = number(instruction.op1_register()).map(|register| self.contents[register]);
        let copied = variable(1).or(source.and_then(|source| source.variable)).filter(|_| is_move(&instruction));
        let written: Vec<usize> =
            uses(&instruction).into_iter().filter(|&(_, is)| is).map(|(register, _)| register).collect();
        let destination = number(instruction.op0_register()).filter(|register| written.contains(register));

        // A variable that gets a new value is no longer in the registers that held its old one.
        let stores = instruction.op0_kind() == OpKind::Memory && instruction.rflags_modified() == 0
            || is_memory_updated(&instruction);
        let assigned = variable(0).filter(|_| destination.is_some() || stores).map(|variable| variable.name);
        if assigned.is_some() && assigned != copied.map(|variable| variable.name) {
            let stale = self.contents.iter_mut().filter(|content| content.variable.map(|held| held.name) == assigned);
            stale.for_each(|content| content.variable = None);
        }
        for (register, _, variable) in self.operands(&instruction) {
            self.contents[register].variable = variable.or(self.contents[register].variable);
        }
        for register in written {
            (self.contents[register].variable, self.contents[register].width) = (None, 8);
        }
        if let Some(register) = destination {
            let content = &mut self.contents[register];
            (content.variable, content.width) = (variable(0).or(copied), instruction.op0_register().size());
            content.lanes = lanes_written(&instruction, content.lanes, source.map(|source| source.lanes));
        }
    }

    pub fn general(&self, state: &State, step: &Step, pointer: &dyn Fn(u64) -> Option<String>) -> Vec<Register> {
        let show = |register: usize| {
            let (Content { variable, width, .. }, bits) = (self.contents[register], state.registers[register]);
            let bytes = bits.to_le_bytes();
            let value = match variable.and_then(|variable| variable.ty).filter(|ty| ty.is_scalar()) {
                Some(ty) => ty.show(&bytes, &|address, _| pointer(address)),
                None => value::untyped(&bytes[..width.min(8)], pointer),
            };
            let changed = step.registers.iter().any(|&(changed, _)| usize::from(changed) == register);
            Register {
                name: REGISTER_NAMES[register].into(),
                bits,
                value,
                variable: variable.map(|variable| variable.name),
                changed,
            }
        };
        DISPLAY_ORDER.into_iter().filter(|&register| self.contents[register].is_used).map(show).collect()
    }

    pub fn vectors(&self, state: &State, step: &Step) -> Vec<VectorRegister> {
        let show = |(register, content): (usize, &Content)| {
            let (bytes, lane) = (state.xmm[register], content.lanes.element_type());
            let (lane_type, size, show): (_, _, fn(&[u8]) -> String) = match (lane, lane.size()) {
                (MemorySize::Float32, _) => ("float", 4, value::real),
                (MemorySize::Float64, _) => ("double", 8, value::real),
                (_, 1) => ("char", 1, |lane| value::unsigned(lane).to_string()),
                (_, 2) => ("short", 2, |lane| value::signed(lane).to_string()),
                (_, 8) => ("long", 8, |lane| value::signed(lane).to_string()),
                _ => ("int", 4, |lane| value::signed(lane).to_string()),
            };
            let is_scalar = matches!(content.lanes, MemorySize::Float32 | MemorySize::Float64);
            VectorRegister {
                name: format!("xmm{register}").into(),
                bytes,
                lane_type: lane_type.into(),
                lanes: bytes.chunks(size).take(if is_scalar { 1 } else { 16 }).map(show).collect(),
                variable: content.variable.map(|variable| variable.name),
                changed: step.xmm.iter().any(|&(changed, _)| usize::from(changed) == register),
            }
        };
        self.contents[FIRST_VECTOR..].iter().enumerate().filter(|(_, content)| content.is_used).map(show).collect()
    }
}

/// Whether the instruction reads and writes the register that is its first operand.
fn is_updated(instruction: &Instruction, register: usize) -> bool {
    number(instruction.op0_register()) == Some(register) && first_access(instruction) == OpAccess::ReadWrite
}

fn is_memory_updated(instruction: &Instruction) -> bool {
    instruction.op0_kind() == OpKind::Memory && first_access(instruction) == OpAccess::ReadWrite
}

fn first_access(instruction: &Instruction) -> OpAccess {
    InstructionInfoFactory::new().info(instruction).op0_access()
}

/// The lanes of a vector register after an instruction wrote it. Copies and bit operations say nothing of their own.
fn lanes_written(instruction: &Instruction, before: MemorySize, source: Option<MemorySize>) -> MemorySize {
    use iced_x86::Mnemonic::*;
    match instruction.mnemonic() {
        Cvtsi2ss | Cvtsd2ss => MemorySize::Float32,
        Cvtsi2sd | Cvtss2sd => MemorySize::Float64,
        Cvtdq2ps | Cvtpd2ps => MemorySize::Packed128_Float32,
        Cvtdq2pd | Cvtps2pd => MemorySize::Packed128_Float64,
        Cvttps2dq | Cvttpd2dq => MemorySize::Packed128_Int32,
        Movaps | Movapd | Movdqa | Pshufd => source.unwrap_or(instruction.memory_size()),
        Pxor | Pand | Por | Pandn | Xorps | Xorpd | Andps | Andpd | Psrldq | Pslldq => before,
        _ => instruction.memory_size(),
    }
}
