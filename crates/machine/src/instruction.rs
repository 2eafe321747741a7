//! What the machine needs to know about one instruction, worked out once.
//!
//! Accesses are defined here, by operands, and not by what the emulator does: it splits a 16-byte
//! access in two.

use crate::allowed::is_allowed;
use crate::cpu::{Engine, Gpr, Registers};
use crate::layout::THREAD_PAGE;
use iced_x86::{
    CodeSize, FlowControl, Formatter, GasFormatter, Instruction, InstructionInfo, Mnemonic, OpAccess, Register,
    UsedMemory,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Branch,
    Jump,
    IndirectJump,
    Call,
    IndirectCall,
    Return,
    /// A string instruction with `rep`, which jumps to itself until it is done.
    Repeat,
    SystemCall,
    Refused,
}

#[derive(Clone, Copy, Default)]
pub struct MemoryOperand {
    pub base: Option<Gpr>,
    pub index: Option<Gpr>,
    pub scale: u8,
    pub displacement: u64,
    is_32_bit: bool,
    pub size: u8,
    pub reads: bool,
    pub writes: bool,
}

/// Registers as bits: the general ones, then `xmm0` to `xmm15`, the flags, and the x87 stack as one.
pub type RegisterSet = u64;

pub const FIRST_XMM: u8 = 16;
const FLAGS_BIT: RegisterSet = 1 << 32;
const X87_BIT: RegisterSet = 1 << 33;
pub const REGISTER_COUNT: usize = 34;

#[derive(Clone, Copy)]
pub struct Decoded {
    pub iced: Instruction,
    pub flow: Flow,
    operands: [MemoryOperand; 2],
    operand_count: u8,
    pub sources: RegisterSet,
    pub results: RegisterSet,
    /// Its memory operand must be aligned to 16 bytes, which Unicorn does not check.
    pub needs_alignment: bool,
}

impl Decoded {
    pub fn new(iced: Instruction, info: &InstructionInfo) -> Decoded {
        let flow = flow(&iced);
        let mut decoded = Decoded {
            iced,
            flow,
            operands: Default::default(),
            operand_count: 0,
            sources: if iced.rflags_read() != 0 { FLAGS_BIT } else { 0 },
            results: if iced.rflags_modified() != 0 { FLAGS_BIT } else { 0 },
            needs_alignment: false,
        };
        if flow == Flow::Refused {
            return decoded;
        }
        let accessed = info.used_memory().iter().filter(|memory| memory.access() != OpAccess::NoMemAccess);
        for (operand, memory) in decoded.operands.iter_mut().zip(accessed) {
            *operand = MemoryOperand::new(&iced, memory);
            decoded.operand_count += 1;
        }
        for used in info.used_registers() {
            let bit = register_bit(used.register());
            // A write that may not happen, or that leaves part of the register, depends on the old value.
            let merges = used.access() == OpAccess::CondWrite || used.register().size() < 4;
            decoded.sources |= if reads(used.access()) || merges { bit } else { 0 };
            decoded.results |= if writes(used.access()) { bit } else { 0 };
        }
        decoded.needs_alignment = decoded.operands[0].size == 16 && !takes_any_alignment(iced.mnemonic());
        decoded
    }

    pub fn address(&self) -> u64 {
        self.iced.ip()
    }

    pub fn end(&self) -> u64 {
        self.iced.next_ip()
    }

    pub fn operands(&self) -> &[MemoryOperand] {
        &self.operands[..usize::from(self.operand_count)]
    }

    /// Whether it is a `repe` or `repne` comparison, which can also end before its count does.
    pub fn is_repeated_comparison(&self) -> bool {
        self.flow == Flow::Repeat && self.results & FLAGS_BIT != 0
    }

    /// The instruction in AT&T syntax.
    pub fn text(&self) -> String {
        let mut formatter = GasFormatter::new();
        formatter.options_mut().set_space_after_operand_separator(true);
        formatter.options_mut().set_uppercase_hex(false);
        let mut text = String::new();
        formatter.format(&self.iced, &mut text);
        text
    }
}

impl MemoryOperand {
    fn new(instruction: &Instruction, memory: &UsedMemory) -> MemoryOperand {
        let size = if instruction.is_string_instruction() { instruction.memory_size() } else { memory.memory_size() };
        let segment = if memory.segment() == Register::FS { THREAD_PAGE } else { 0 };
        MemoryOperand {
            base: general(memory.base()),
            index: general(memory.index()),
            scale: memory.scale() as u8,
            displacement: memory.displacement().wrapping_add(segment),
            is_32_bit: memory.address_size() == CodeSize::Code32,
            size: size.size() as u8,
            reads: reads(memory.access()),
            writes: writes(memory.access()),
        }
    }

    /// Where it points, given the registers before the instruction.
    #[inline]
    pub fn address(&self, engine: &Engine) -> u64 {
        let value = |register: Option<Gpr>| register.map_or(0, |register| engine.get(register));
        let offset = value(self.index).wrapping_mul(self.scale.into()).wrapping_add(self.displacement);
        let address = value(self.base).wrapping_add(offset);
        if self.is_32_bit { address & 0xffff_ffff } else { address }
    }
}

/// The number of the 64-bit register that `register` is part of.
pub fn general(register: Register) -> Option<Gpr> {
    register.is_gpr().then(|| register.full_register().number() as Gpr)
}

/// The numbers of the registers in a set.
pub fn members(mut set: RegisterSet) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn register_bit(register: Register) -> RegisterSet {
    match general(register) {
        Some(number) => 1 << number,
        None if register.is_vector_register() => 1 << (usize::from(FIRST_XMM) + register.number()),
        None if register.is_st() => X87_BIT,
        None => 0,
    }
}

fn flow(instruction: &Instruction) -> Flow {
    match instruction.flow_control() {
        _ if !is_allowed(instruction) => Flow::Refused,
        _ if instruction.mnemonic() == Mnemonic::Syscall => Flow::SystemCall,
        _ if instruction.is_string_instruction()
            && (instruction.has_rep_prefix() || instruction.has_repne_prefix()) =>
        {
            Flow::Repeat
        }
        FlowControl::Next => Flow::Next,
        FlowControl::ConditionalBranch => Flow::Branch,
        FlowControl::UnconditionalBranch => Flow::Jump,
        FlowControl::IndirectBranch => Flow::IndirectJump,
        FlowControl::Call => Flow::Call,
        FlowControl::IndirectCall => Flow::IndirectCall,
        FlowControl::Return => Flow::Return,
        _ => Flow::Refused,
    }
}

fn takes_any_alignment(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    matches!(mnemonic, Movups | Movupd | Movdqu | Lddqu)
}

fn reads(access: OpAccess) -> bool {
    matches!(access, OpAccess::Read | OpAccess::CondRead | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}

fn writes(access: OpAccess) -> bool {
    matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}
