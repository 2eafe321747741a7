//! An instruction's bytes, part by part.

use super::register_name;
use crate::report::EncodingPart;
use iced_x86::{ConstantOffsets, Instruction, OpKind, Register};
use optbook_base::{Message, message};

const PREFIXES: [u8; 11] = [0x66, 0x67, 0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];

pub fn encoding(instruction: &Instruction, bytes: &[u8], constants: &ConstantOffsets) -> Vec<EncodingPart> {
    let mut parts: Vec<EncodingPart> = Vec::new();
    let mut add = |length: usize, meaning: Message| {
        let start = parts.last().map_or(0, |part| part.bytes.end);
        if length > 0 {
            parts.push(EncodingPart { bytes: start..start + length, meaning });
        }
    };
    let head = &bytes
        [..bytes.len() - constants.displacement_size() - constants.immediate_size() - constants.immediate_size2()];
    let prefixes = head.iter().take_while(|byte| PREFIXES.contains(byte)).count();
    add(prefixes, message!("prefix: changes the operand size or selects a form of the instruction"));
    let mut rest = &head[prefixes..];
    if let [rex @ 0x40..=0x4f, after @ ..] = rest {
        let meaning = message!(
            "REX prefix, WRXB = {bits}: W asks for 64 bits; R, X and B reach the registers `%r8` to `%r15`",
            bits = format!("{:04b}", rex & 15)
        );
        add(1, meaning);
        rest = after;
    }
    let opcode = match rest {
        [0x0f, 0x38 | 0x3a, _, ..] => 3,
        [0x0f, _, ..] => 2,
        _ => rest.len().min(1),
    };
    add(opcode, message!("opcode: which operation"));
    if let Some(&byte) = rest.get(opcode) {
        add(1, mod_rm(byte));
    }
    if rest.len() > opcode + 1 {
        let name = |register| if register == Register::None { "-".into() } else { register_name(register) };
        let meaning = message!(
            "SIB: scale {scale}, index `{index}`, base `{base}`",
            scale = instruction.memory_index_scale(),
            index = name(instruction.memory_index()),
            base = name(instruction.memory_base())
        );
        add(1, meaning);
    }
    add(constants.displacement_size(), message!("displacement: a number added to the address, lowest byte first"));
    let immediate = constants.immediate_size() + constants.immediate_size2();
    if instruction.op_count() > 0 && instruction.op0_kind() == OpKind::NearBranch64 {
        let distance = instruction.near_branch_target().wrapping_sub(instruction.next_ip()) as i64;
        add(immediate, message!("the target's distance from the next instruction: {distance}", distance = distance));
    } else {
        add(immediate, message!("immediate: a constant operand, lowest byte first"));
    }
    parts
}

fn mod_rm(byte: u8) -> Message {
    let (mode, register, other) = (byte >> 6, byte >> 3 & 7, byte & 7);
    let kind = match (mode, other) {
        (3, _) => message!("r/m names a register"),
        (_, 4) => message!("the address is given by the SIB byte"),
        (0, 5) => message!("the address is a distance from the next instruction"),
        _ => message!("r/m names the register that holds the address"),
    };
    let fields = format!("mod = {mode:02b}, reg = {register:03b}, r/m = {other:03b}");
    message!("ModRM, {fields}: {kind}", fields = fields).with("kind", kind)
}
