//! One machine instruction, with the symbols that it uses and the C that it serves.

use crate::forms::{self, Slot};
use crate::{Reference, Target};
use iced_x86::{Code, Mnemonic, OpKind, Register};
use optbook_base::{Origin, VariableId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Fields that a reference fills are zero here. A jump has its long form; the encoder shortens it.
    /// A RIP-relative displacement counts from the end of the instruction.
    pub machine: iced_x86::Instruction,
    /// The branch target, or the displacement of the memory operand.
    pub address: Option<Box<Reference>>,
    pub immediate: Option<Box<Reference>>,
    pub annotation: Annotation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Annotation {
    pub origin: Origin,
    /// By operand, destination first: the variable that a register holds (afterwards, if it is written), or that
    /// the memory operand is.
    pub operands: [Option<VariableId>; 3],
    /// The variables that the memory operand's base and index registers hold.
    pub base: Option<VariableId>,
    pub index: Option<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Immediate(i64),
    /// An address as an immediate: `$name`.
    Address(Reference),
    Memory(Memory),
    /// Where a direct jump or call goes.
    Branch(Reference),
}

/// `segment:symbol+displacement(base, index, scale)`. Absent registers are `Register::None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub segment: Register,
    pub base: Register,
    pub index: Register,
    pub scale: u8,
    pub displacement: i32,
    pub symbol: Option<Reference>,
}

/// What a run-time constant reads until it is patched. The digits are those that Linux uses.
const PLACEHOLDER: i64 = 0x0123_4567_89ab_cdef;

/// Whether this looks like the move of a run-time constant, before it is patched.
pub fn is_placeholder(instruction: &iced_x86::Instruction) -> bool {
    match instruction.code() {
        Code::Mov_r32_imm32 => instruction.immediate32() == PLACEHOLDER as u32,
        code => code == Code::Mov_r64_imm64 && instruction.immediate64() == PLACEHOLDER as u64,
    }
}

impl Memory {
    pub fn at(base: Register, displacement: i32) -> Memory {
        Memory { segment: Register::None, base, index: Register::None, scale: 1, displacement, symbol: None }
    }

    /// `symbol(%rip)`.
    pub fn rip(symbol: impl Into<Reference>) -> Memory {
        Memory { symbol: Some(symbol.into()), ..Memory::at(Register::RIP, 0) }
    }

    pub fn indexed(self, index: Register, scale: u8) -> Memory {
        Memory { index, scale, ..self }
    }
}

impl Operand {
    pub fn branch(target: impl Into<Target>) -> Operand {
        Operand::Branch(target.into().into())
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Operand {
        Operand::Immediate(value)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Operand {
        Operand::Memory(memory)
    }
}

impl Instruction {
    /// The shortest form of `mnemonic` for these operands, destination first. `size` is the width in bytes of the
    /// memory operand; it is ignored where the other operands leave no choice.
    ///
    /// # Panics
    /// If x86-64 has no such instruction, which in a back end is a bug.
    pub fn new(mnemonic: Mnemonic, size: u8, operands: &[Operand], origin: Origin) -> Instruction {
        Instruction::try_new(mnemonic, size, operands, origin)
            .unwrap_or_else(|| panic!("no form of {mnemonic:?} takes {operands:?} at size {size}"))
    }

    pub fn try_new(mnemonic: Mnemonic, size: u8, operands: &[Operand], origin: Origin) -> Option<Instruction> {
        let form = forms::shortest(mnemonic, size, operands)?;
        let mut result = Instruction::from_iced(iced_x86::Instruction::default(), origin);
        result.machine.set_code(form.code);
        for (index, (operand, slot)) in operands.iter().zip(&form.slots).enumerate() {
            result.set_operand(index as u32, operand, *slot);
        }
        Some(result)
    }

    /// An instruction with no symbols, such as `iced_x86::Instruction::with_rep_stosq(64)`.
    pub fn from_iced(machine: iced_x86::Instruction, origin: Origin) -> Instruction {
        Instruction { machine, address: None, immediate: None, annotation: Annotation { origin, ..Default::default() } }
    }

    /// `movabs`: the only instruction with a 64-bit immediate, whatever the value.
    pub(crate) fn move_wide(register: Register, value: &Operand, origin: Origin) -> Instruction {
        let mut result = Instruction::from_iced(iced_x86::Instruction::default(), origin);
        result.machine.set_code(Code::Mov_r64_imm64);
        result.machine.set_op0_register(register);
        result.set_operand(1, value, Slot::Immediate(OpKind::Immediate64));
        result
    }

    /// A move of an immediate that is patched when the program runs.
    pub(crate) fn placeholder(register: Register, width: u8, origin: Origin) -> Instruction {
        if width == 8 {
            Instruction::move_wide(register.full_register(), &PLACEHOLDER.into(), origin)
        } else {
            Instruction::new(
                Mnemonic::Mov,
                4,
                &[register.full_register32().into(), i64::from(PLACEHOLDER as u32).into()],
                origin,
            )
        }
    }

    fn set_operand(&mut self, index: u32, operand: &Operand, slot: Slot) {
        let machine = &mut self.machine;
        match *operand {
            Operand::Register(register) => machine.set_op_register(index, register),
            Operand::Immediate(value) => {
                machine.set_op_kind(index, slot.immediate_kind());
                machine.set_immediate_i64(index, value);
            }
            Operand::Address(reference) => {
                machine.set_op_kind(index, slot.immediate_kind());
                self.immediate = Some(Box::new(reference));
            }
            Operand::Branch(reference) => {
                machine.set_op_kind(index, OpKind::NearBranch64);
                self.address = Some(Box::new(reference));
            }
            Operand::Memory(memory) => {
                machine.set_op_kind(index, OpKind::Memory);
                machine.set_segment_prefix(memory.segment);
                machine.set_memory_base(memory.base);
                machine.set_memory_index(memory.index);
                machine.set_memory_index_scale(if memory.index == Register::None { 1 } else { memory.scale.into() });
                match memory.symbol {
                    Some(symbol) => self.address = Some(Box::new(symbol.plus(memory.displacement.into()))),
                    None => machine.set_memory_displacement64(i64::from(memory.displacement) as u64),
                }
                // To iced, 1 means "one byte if it fits", and the width of the address means four bytes.
                let full = if memory.base.is_gpr32() || memory.index.is_gpr32() { 4 } else { 8 };
                let needs_full = memory.symbol.is_some() || !memory.base.is_gpr();
                machine.set_memory_displ_size(if needs_full { full } else { u32::from(memory.displacement != 0) });
            }
        }
    }
}
