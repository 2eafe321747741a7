//! What an instruction's registers, constants and addressing modes mean.

use crate::reference;
use crate::report::OperandHelp;
use iced_x86::{Instruction, OpKind, Register};
use optbook_base::{Message, message};

/// The AT&T name, such as `%r8b`.
pub fn register_name(register: Register) -> String {
    let name = format!("%{register:?}").to_lowercase();
    // iced calls the low bytes of the numbered registers `r8l` and so on.
    if register.is_gpr8() && register.number() >= 12 { name.replace('l', "b") } else { name }
}

/// The operands of a formatted instruction, in the order written.
pub fn split(text: &str) -> Vec<&str> {
    let operands = text.trim_start_matches("rep ").split_once(' ').map_or("", |(_, operands)| operands);
    let mut inside = false;
    let separates = |character: char| {
        inside = character == '(' || inside && character != ')';
        character == ',' && !inside
    };
    operands.split(separates).map(str::trim).filter(|operand| !operand.is_empty()).collect()
}

/// Help for each operand of `instruction`, whose texts are `att` and `intel`.
pub fn operand_help(instruction: &Instruction, att: &str, intel: &str) -> Vec<OperandHelp> {
    let (att, intel) = (split(att), split(intel));
    // Where a syntax leaves an operand unwritten, the texts cannot be paired up.
    if att.len() != intel.len() || att.len() != instruction.op_count() as usize {
        return Vec::new();
    }
    let pairs = att.iter().zip(intel.iter().zip(0..att.len() as u32).rev());
    let help = |(att, (intel, index)): (&&str, (&&str, u32))| {
        Some(OperandHelp { att: att.to_string(), intel: intel.to_string(), meaning: meaning(instruction, index, att)? })
    };
    pairs.filter_map(help).collect()
}

fn meaning(instruction: &Instruction, index: u32, text: &str) -> Option<Message> {
    match instruction.op_kind(index) {
        OpKind::Register => {
            let register = instruction.op_register(index);
            let role = reference::role(register)?;
            if register.is_xmm() || register.is_gpr64() {
                return Some(role);
            }
            let whole = register_name(register.full_register());
            Some(
                message!("{bits} bits of `{register}`. {role}", bits = 8 * register.size(), register = whole)
                    .with("role", role),
            )
        }
        OpKind::Memory if instruction.is_ip_rel_memory_operand() => Some(message!(
            "The global `{name}`, found by its distance from the next instruction.",
            name = text.trim_start_matches('*').trim_end_matches("(%rip)")
        )),
        OpKind::Memory if instruction.mnemonic() == iced_x86::Mnemonic::Lea => {
            Some(message!("The number `{sum}`. No memory is read.", sum = address_sum(instruction, text)))
        }
        OpKind::Memory => Some(message!(
            "The {bytes}-byte value in memory at the address `{sum}`.",
            bytes = instruction.memory_size().size(),
            sum = address_sum(instruction, text)
        )),
        _ if text.starts_with('$') => {
            Some(message!("The constant {value}, held in the instruction itself.", value = &text[1..]))
        }
        _ => None,
    }
}

/// A memory operand as a sum, such as `%rdi + %rax * 4 - 8`.
pub fn address_sum(instruction: &Instruction, text: &str) -> String {
    let (base, index) = (instruction.memory_base(), instruction.memory_index());
    let mut terms = Vec::new();
    if base != Register::None {
        terms.push(register_name(base));
    }
    match instruction.memory_index_scale() {
        _ if index == Register::None => {}
        1 => terms.push(register_name(index)),
        scale => terms.push(format!("{} * {scale}", register_name(index))),
    }
    let displacement = text.trim_start_matches('*').split('(').next().unwrap_or_default();
    if terms.is_empty() || !matches!(displacement, "" | "0") {
        terms.push(displacement.into());
    }
    terms.join(" + ").replace("+ -", "- ")
}
