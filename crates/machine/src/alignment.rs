//! Checks a block's 16-byte accesses once, at its entry, which is far cheaper than stopping at each.
//!
//! Only an address's remainder by 16 matters. Through moves, additions and shifts, that is a
//! linear function of the registers at the start of the block.

use crate::cpu::{Engine, Gpr, RSP, Registers};
use crate::instruction::{Decoded, general, members};
use iced_x86::{Instruction, Mnemonic, OpKind};

/// `constant + Σ factors[r] * r`, modulo 16.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Remainder {
    factors: [u8; 16],
    constant: u8,
}

impl Remainder {
    fn constant(value: u64) -> Remainder {
        Remainder { factors: [0; 16], constant: value as u8 % 16 }
    }

    fn plus(mut self, other: Remainder, times: u64) -> Remainder {
        let add = |sum: &mut u8, term: u8| *sum = sum.wrapping_add(term.wrapping_mul(times as u8)) % 16;
        self.factors.iter_mut().zip(other.factors).for_each(|(sum, term)| add(sum, term));
        add(&mut self.constant, other.constant);
        self
    }

    pub fn is_zero(&self, engine: &Engine) -> bool {
        let terms = (0..).zip(self.factors).filter(|&(_, factor)| factor != 0);
        terms.fold(self.constant, |sum, (register, factor)| {
            sum.wrapping_add(factor.wrapping_mul(engine.get(register) as u8))
        }) % 16
            == 0
    }
}

/// The remainders that must be zero at the block's entry, or `None` if one depends on more than the registers.
pub fn conditions(block: &[Decoded]) -> Option<Vec<Remainder>> {
    let mut conditions = Vec::new();
    let Some(last) = block.iter().rposition(|instruction| instruction.needs_alignment) else { return Some(conditions) };
    let mut known = Known(std::array::from_fn(|register| {
        Some(Remainder { factors: std::array::from_fn(|other| u8::from(other == register)), constant: 0 })
    }));
    for instruction in &block[..=last] {
        if instruction.needs_alignment {
            let operand = instruction.operands()[0];
            let condition = known.address(operand.base, operand.index, operand.scale.into(), operand.displacement)?;
            if condition != Remainder::default() && !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        let result = known.result(&instruction.iced);
        for register in members(instruction.results & 0xffff) {
            known.0[usize::from(register)] = result.filter(|&(target, _)| target == register).map(|(_, value)| value);
        }
    }
    Some(conditions)
}

struct Known([Option<Remainder>; 16]);

impl Known {
    fn address(&self, base: Option<Gpr>, index: Option<Gpr>, scale: u64, displacement: u64) -> Option<Remainder> {
        let value = |register: Option<Gpr>| register.map_or(Some(Remainder::default()), |r| self.0[usize::from(r)]);
        Some(Remainder::constant(displacement).plus(value(base)?, 1).plus(value(index)?, scale))
    }

    fn operand(&self, instruction: &Instruction, operand: u32) -> Option<Remainder> {
        match instruction.op_kind(operand) {
            OpKind::Register => self.0[usize::from(wide_register(instruction, operand)?)],
            _ => instruction.try_immediate(operand).ok().map(Remainder::constant),
        }
    }

    /// The register that the instruction sets, and its new remainder.
    fn result(&self, instruction: &Instruction) -> Option<(Gpr, Remainder)> {
        let operand = |number| self.operand(instruction, number);
        let immediate = |number| (number < instruction.op_count()).then(|| instruction.try_immediate(number).ok())?;
        let zero = Remainder::default();
        if instruction.mnemonic() == Mnemonic::Push {
            return Some((RSP, self.address(Some(RSP), None, 0, instruction.stack_pointer_increment() as u64)?));
        }
        let value = match instruction.mnemonic() {
            Mnemonic::Mov | Mnemonic::Movsxd => operand(1)?,
            Mnemonic::Add => operand(0)?.plus(operand(1)?, 1),
            Mnemonic::Sub => operand(0)?.plus(operand(1)?, 15),
            Mnemonic::Shl => zero.plus(operand(0)?, 1 << immediate(1).filter(|&count| count < 32)?.min(4)),
            Mnemonic::Imul => zero.plus(operand(1).filter(|_| instruction.op_count() == 3)?, immediate(2)?),
            Mnemonic::And if immediate(1)? % 16 == 0 => zero,
            Mnemonic::Lea => self.address(
                general(instruction.memory_base()),
                general(instruction.memory_index()),
                instruction.memory_index_scale().into(),
                instruction.memory_displacement64(),
            )?,
            _ => return None,
        };
        Some((wide_register(instruction, 0)?, value))
    }
}

/// Byte registers are left out, since `%ah` is not the low end of `%rax`.
fn wide_register(instruction: &Instruction, operand: u32) -> Option<Gpr> {
    let register = instruction.op_register(operand);
    general(register).filter(|_| register.size() > 1)
}
