//! Chooses among the encodings of a mnemonic.
//!
//! iced describes each encoding's operands in a table that takes longer to build than a lesson takes to compile.
//! The names of its `Code` values say the same (`Add_rm32_imm8`), so we read those, for the mnemonics in use only.

use crate::Operand;
use iced_x86::{Code, Mnemonic, OpKind, Register};
use smallvec::SmallVec;
use std::sync::{LazyLock, OnceLock};

pub struct Form {
    pub code: Code,
    pub slots: SmallVec<[Slot; 4]>,
}

/// What one operand of a form accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A register of a class, or memory of a size (0 for any size), or either.
    Place {
        registers: Option<Class>,
        memory: Option<u8>,
    },
    Fixed(Register),
    Immediate(OpKind),
    /// The implied count of the short shifts.
    One,
    Branch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    General(u8),
    Xmm,
    Ymm,
}

/// Encodings that 64-bit mode lacks, or that a plain mnemonic never means.
const UNUSED: &[Code] = {
    use Code::*;
    &[
        Retnw,
        Retnd,
        Retnw_imm16,
        Retnd_imm16,
        Leavew,
        Leaved,
        Enterw_imm16_imm8,
        Enterd_imm16_imm8,
        Nopw,
        Nopq,
        Pushw_imm8,
        Pushd_imm8,
        Pushd_imm32,
        Push_imm16,
        Push_r32,
        Push_rm32,
        Pop_r32,
        Pop_rm32,
        Call_rm16,
        Call_rm32,
        Jmp_rm16,
        Jmp_rm32,
        Inc_r16,
        Inc_r32,
        Dec_r16,
        Dec_r32,
        Movsxd_r16_rm16,
        Movsxd_r32_rm32,
        Movzx_r16_rm16,
        Movsx_r16_rm16,
        Loop_rel8_64_ECX,
        Loope_rel8_64_ECX,
        Loopne_rel8_64_ECX,
    ]
};

/// The shortest form that takes these operands. `size` decides between forms that differ in their memory's width.
pub fn shortest(mnemonic: Mnemonic, size: u8, operands: &[Operand]) -> Option<&'static Form> {
    let mut fitting = forms_of(mnemonic).iter().filter(|form| form.accepts(operands));
    let first = fitting.next()?;
    let Some(memory) = operands.iter().position(|operand| matches!(operand, Operand::Memory(_))) else {
        return Some(first);
    };
    let width = |form: &Form| form.slots[memory].memory_size();
    if width(first) == Some(size) {
        return Some(first);
    }
    // An immediate that fits only the wider forms must not widen the access.
    let mut certain = !matches!(operands, [Operand::Memory(_), Operand::Immediate(_) | Operand::Address(_)]);
    for form in fitting {
        if width(form) == Some(size) {
            return Some(form);
        }
        certain &= width(form) == width(first);
    }
    certain.then_some(first)
}

/// Whether we can assemble any form of the mnemonic.
pub fn exists(mnemonic: Mnemonic) -> bool {
    !forms_of(mnemonic).is_empty()
}

/// The forms of a mnemonic, shortest first.
fn forms_of(mnemonic: Mnemonic) -> &'static [Form] {
    static FORMS: LazyLock<Vec<OnceLock<Vec<Form>>>> =
        LazyLock::new(|| Mnemonic::values().map(|_| OnceLock::new()).collect());
    // iced's `sal` is an undocumented duplicate of the `shl` that every assembler emits.
    let mnemonic = if mnemonic == Mnemonic::Sal { Mnemonic::Shl } else { mnemonic };
    FORMS[mnemonic as usize].get_or_init(|| {
        let codes = Code::values().filter(|code| code.mnemonic() == mnemonic && !UNUSED.contains(code));
        let mut forms: Vec<Form> = codes.filter_map(Form::of).collect();
        forms.sort_by_key(Form::cost);
        forms
    })
}

impl Form {
    fn of(code: Code) -> Option<Form> {
        let name = format!("{code:?}");
        let name = name.strip_prefix("VEX_").unwrap_or(&name);
        let mut form = Form { code, slots: SmallVec::new() };
        let operands = name.split_once('_').map_or("", |(_, operands)| operands);
        match operands {
            "" => {}
            "rel32_64" => form.slots.push(Slot::Branch),
            "rel8_64" | "rel8_64_RCX" if code.as_near_branch() == code => form.slots.push(Slot::Branch),
            _ => {
                for word in operands.split('_') {
                    let slot = form.next_slot(word)?;
                    form.slots.push(slot);
                }
            }
        }
        Some(form)
    }

    fn next_slot(&self, word: &str) -> Option<Slot> {
        use Mnemonic::*;
        let extends = matches!(self.code.mnemonic(), Add | Adc | Sub | Sbb | And | Or | Xor | Cmp | Imul | Push);
        let follows_immediate = matches!(self.slots.last(), Some(Slot::Immediate(_)));
        Some(match (word, self.width()) {
            ("imm8", _) if follows_immediate => Slot::Immediate(OpKind::Immediate8_2nd),
            ("imm8", 2) if extends => Slot::Immediate(OpKind::Immediate8to16),
            ("imm8", 4) if extends => Slot::Immediate(OpKind::Immediate8to32),
            ("imm8", 8) if extends => Slot::Immediate(OpKind::Immediate8to64),
            ("imm8", _) => Slot::Immediate(OpKind::Immediate8),
            ("imm16", _) => Slot::Immediate(OpKind::Immediate16),
            ("imm32", 8) => Slot::Immediate(OpKind::Immediate32to64),
            ("imm32", _) => Slot::Immediate(OpKind::Immediate32),
            ("imm64", _) => Slot::Immediate(OpKind::Immediate64),
            ("1", _) => Slot::One,
            ("AL", _) => Slot::Fixed(Register::AL),
            ("CL", _) => Slot::Fixed(Register::CL),
            ("AX", _) => Slot::Fixed(Register::AX),
            ("EAX", _) => Slot::Fixed(Register::EAX),
            ("RAX", _) => Slot::Fixed(Register::RAX),

            _ => place_slot(word)?,
        })
    }

    /// The width in bytes of an integer operation: that of its first operand.
    fn width(&self) -> u8 {
        match self.slots.first() {
            Some(Slot::Place { registers: Some(Class::General(size)), .. }) => *size,
            Some(Slot::Fixed(register)) => register.size() as u8,
            _ => 8,
        }
    }

    /// Orders forms as their lengths do. Of two as long, GNU as takes the one with the smaller immediate.
    fn cost(&self) -> usize {
        let needs_rex = matches!(self.code, Code::Movq_xmm_rm64 | Code::Movq_rm64_xmm);
        let slots = self.slots.iter().map(|slot| match slot {
            Slot::Immediate(kind) => 2 * immediate_size(*kind),
            Slot::Place { memory: Some(_), .. } => 1,
            _ => 0,
        });
        slots.sum::<usize>() + usize::from(needs_rex)
    }

    fn accepts(&self, operands: &[Operand]) -> bool {
        // The short `xchg %eax, %eax` is `nop`, which would not clear the upper half.
        let is_nop = self.code == Code::Xchg_r32_EAX && operands.first() == Some(&Register::EAX.into());
        self.slots.len() == operands.len()
            && self.slots.iter().zip(operands).all(|(slot, operand)| slot.accepts(operand))
            && !is_nop
    }
}

/// Reads words such as `r32`, `rm64`, `r32m8` and `xmmm128`.
fn place_slot(word: &str) -> Option<Slot> {
    let bytes =
        |bits: &str| bits.parse::<u16>().ok().filter(|bits| bits % 8 == 0 && *bits <= 256).map(|b| (b / 8) as u8);
    if let Some(size) = word.strip_prefix("rm").and_then(bytes) {
        return Some(Slot::Place { registers: Some(Class::General(size)), memory: Some(size) });
    }
    use Class::*;
    let classes =
        [("r8", General(1)), ("r16", General(2)), ("r32", General(4)), ("r64", General(8)), ("xmm", Xmm), ("ymm", Ymm)];
    let class = classes.iter().find_map(|(name, class)| Some((Some(*class), word.strip_prefix(name)?)));
    let (registers, rest) = class.unwrap_or((None, word));
    let memory = match rest {
        "" => None,
        "m" | "mem" => Some(0),
        _ => Some(bytes(rest.strip_prefix('m')?)?),
    };
    Some(Slot::Place { registers, memory })
}

pub fn immediate_size(kind: OpKind) -> usize {
    match kind {
        OpKind::Immediate16 => 2,
        OpKind::Immediate32 | OpKind::Immediate32to64 => 4,
        OpKind::Immediate64 => 8,
        _ => 1,
    }
}

impl Slot {
    pub fn immediate_kind(self) -> OpKind {
        if let Slot::Immediate(kind) = self { kind } else { OpKind::Immediate8 }
    }

    fn memory_size(self) -> Option<u8> {
        if let Slot::Place { memory, .. } = self { memory } else { None }
    }

    fn accepts(self, operand: &Operand) -> bool {
        match (self, operand) {
            (Slot::Place { registers: Some(class), .. }, Operand::Register(register)) => class.contains(*register),
            (Slot::Place { memory: Some(_), .. }, Operand::Memory(_)) => true,
            (Slot::Fixed(fixed), Operand::Register(register)) => fixed == *register,
            (Slot::Immediate(kind), Operand::Immediate(value)) => fits(kind, *value),
            (Slot::Immediate(kind), Operand::Address(_)) => {
                !matches!(kind, OpKind::Immediate8to16 | OpKind::Immediate8to32 | OpKind::Immediate8to64)
            }
            (Slot::One, Operand::Immediate(1)) | (Slot::Branch, Operand::Branch(_)) => true,
            _ => false,
        }
    }
}

/// An immediate may be written signed or unsigned at the operation's width: `$0xffffffff` is `$-1` to `addl`.
fn fits(kind: OpKind, value: i64) -> bool {
    let within = |bits: u32| (-(1i64 << (bits - 1))..1i64 << bits).contains(&value);
    match kind {
        OpKind::Immediate8to16 => within(16) && i8::try_from(value as i16).is_ok(),
        OpKind::Immediate8to32 => within(32) && i8::try_from(value as i32).is_ok(),
        OpKind::Immediate8to64 => i8::try_from(value).is_ok(),
        OpKind::Immediate32to64 => i32::try_from(value).is_ok(),
        OpKind::Immediate64 => true,
        _ => within(8 * immediate_size(kind) as u32),
    }
}

impl Class {
    fn contains(self, register: Register) -> bool {
        match self {
            Class::General(size) => register.is_gpr() && register.size() == usize::from(size),
            Class::Xmm => register.is_xmm(),
            Class::Ymm => register.is_ymm(),
        }
    }
}
