//! Instructions: a name and its operands become one encoding.

use super::mnemonic::{Reading, readings, split_suffix};
use super::scanner::Scanner;
use super::{Parsed, Parser};
use crate::{Instruction, Operand};
use iced_x86::{Decoder, DecoderOptions, Mnemonic, Register};
use optbook_base::{Diagnostic, Origin};
use smallvec::SmallVec;

type Operands = SmallVec<[Operand; 4]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Repeat,
    RepeatWhileUnequal,
    Lock,
    NoTrack,
}

impl Prefix {
    pub fn named(word: &str) -> Option<Prefix> {
        Some(match word {
            "rep" | "repe" | "repz" => Prefix::Repeat,
            "repne" | "repnz" => Prefix::RepeatWhileUnequal,
            "lock" => Prefix::Lock,
            "notrack" => Prefix::NoTrack,
            _ => return None,
        })
    }
}

impl Parser<'_> {
    /// Reads the operands of the instruction `written`, whose text began at `start`.
    pub(super) fn instruction(&mut self, written: &str, start: Scanner) -> Parsed<()> {
        let (name_place, mut prefix) = (self.scanner.place_since(start), self.prefix.take().map(|(prefix, _)| prefix));
        let mut name = written.to_ascii_lowercase();
        if ["fld", "fild", "fst", "fist", "fadd", "fsub", "fmul", "fdiv", "fxch"]
            .iter()
            .any(|start| name.starts_with(start))
        {
            return Err(Diagnostic::error(
                name_place,
                "x87 instructions, which `long double` needs, are not supported",
            ));
        }
        // These two pairs of a prefix and an instruction are the encodings of other instructions.
        for (old, new) in [("bsf", "tzcnt"), ("nop", "pause")] {
            if let (Some(Prefix::Repeat), Some(suffix)) = (prefix, name.strip_prefix(old)) {
                (name, prefix) = ([new, suffix].concat(), None);
            }
        }
        let is_branch = ["j", "call", "loop"].iter().any(|start| name.starts_with(start));
        let mut operands = Operands::new();
        self.list(|parser| parser.operand(is_branch).map(|operand| operands.push(operand)))?;
        operands.reverse();

        let place = self.scanner.place_since(start);
        let (origin, readings) = (Origin::at(self.debug.place_for(place)), readings(&name));
        let chosen = match (name.as_str(), &operands[..]) {
            ("movabs" | "movabsq", [Operand::Register(to), value @ (Operand::Immediate(_) | Operand::Address(_))])
                if to.is_gpr64() =>
            {
                Some(Instruction::move_wide(*to, value, origin))
            }
            _ => readings.iter().find_map(|&reading| choose(reading, operands.clone(), origin)),
        };
        let Some(mut instruction) = string_instruction(&name, &operands, origin).or(chosen) else {
            return Err(match readings.first() {
                None => {
                    Diagnostic::error(name_place, format!("the instruction `{written}` is unknown, or not supported"))
                }
                Some(&reading)
                    if choose(Reading { destination: 4, ..reading }, operands, origin).is_some()
                        && reading.destination == 0 =>
                {
                    Diagnostic::error(place, "the width of this access is not known")
                        .help("add a suffix: `b`, `w`, `l` or `q`")
                }
                Some(_) => Diagnostic::error(place, format!("`{written}` cannot take these operands")),
            });
        };
        match prefix {
            Some(Prefix::Repeat) => instruction.machine.set_has_rep_prefix(true),
            Some(Prefix::RepeatWhileUnequal) => instruction.machine.set_has_repne_prefix(true),
            Some(Prefix::Lock) => instruction.machine.set_has_lock_prefix(true),
            Some(Prefix::NoTrack) => instruction.machine.set_segment_prefix(Register::DS),
            None => {}
        }
        if let (Mnemonic::Call, Some(target)) = (instruction.machine.mnemonic(), &instruction.address) {
            self.called.insert(target.target);
        }
        self.push(instruction);
        Ok(())
    }
}

/// The encoding for one reading of a name. The operands are in Intel's order, destination first.
fn choose(reading: Reading, mut operands: Operands, origin: Origin) -> Option<Instruction> {
    use Mnemonic::*;
    let Reading { mnemonic, source, destination, predicate } = reading;
    let is_shift = matches!(mnemonic, Shl | Sal | Shr | Sar | Rol | Ror | Rcl | Rcr);
    // Write out what AT&T syntax lets one leave out, or put in either order.
    match (mnemonic, &operands[..]) {
        (_, [_]) if is_shift => operands.push(1.into()),
        (Shld | Shrd, [_, _]) => operands.push(Register::CL.into()),
        (Imul, [product, Operand::Immediate(_) | Operand::Address(_)]) => operands.insert(0, *product),
        (Blendvps | Blendvpd | Pblendvb, [_, _, Operand::Register(Register::XMM0)]) => operands.truncate(2),
        (Test | Xchg, [_, Operand::Memory(_)]) | (Enter, _) => operands.reverse(),
        (Xchg, [Operand::Register(Register::AX | Register::EAX | Register::RAX), _]) => operands.reverse(),
        _ => operands.extend(predicate.map(Operand::from)),
    }
    let has_width = |operand: Option<&Operand>, width: u8| match operand {
        Some(Operand::Register(register)) if register.is_gpr() => width == 0 || register.size() == width.into(),
        _ => true,
    };
    let stored = operands.get(1).filter(|_| matches!(operands[0], Operand::Memory(_)) && !is_shift);
    if !has_width(stored.or(operands.first()), destination) || !has_width(operands.last(), source) {
        return None;
    }
    let size = match (mnemonic, source, destination) {
        (Push | Pop | Call | Jmp, _, 0) => 8,
        (Cvtsi2sd | Cvtsi2ss, 0, _) => 4,
        (_, 0, size) | (_, size, _) => size,
    };
    Instruction::try_new(mnemonic, size, &operands, origin)
}

/// `stosq` and its kin. Their operands are fixed, whether or not they are written.
fn string_instruction(name: &str, operands: &[Operand], origin: Origin) -> Option<Instruction> {
    let accumulator = operands.iter().find_map(|operand| match operand {
        Operand::Register(register) => Some(register.size() as u8),
        _ => None,
    });
    let (stem, size) = split_suffix(name).or(accumulator.map(|size| (name, size)))?;
    let opcodes = [("movs", 0xa4), ("cmps", 0xa6), ("stos", 0xaa), ("lods", 0xac), ("scas", 0xae)];
    let opcode = opcodes.iter().find(|(known, _)| *known == stem)?.1;
    let is_implied = |operand: &Operand| match operand {
        Operand::Register(register) => {
            opcode >= 0xaa && register.full_register() == Register::RAX && accumulator == Some(size)
        }
        Operand::Memory(memory) => matches!(memory.base, Register::RSI | Register::RDI) && memory.displacement == 0,
        _ => false,
    };
    let bytes: &[u8] = match size {
        1 => &[opcode],
        2 => &[0x66, opcode + 1],
        4 => &[opcode + 1],
        _ => &[0x48, opcode + 1],
    };
    let decoded = || Instruction::from_iced(Decoder::new(64, bytes, DecoderOptions::NONE).decode(), origin);
    operands.iter().all(is_implied).then(decoded)
}
