//! The `.eh_frame` section, from which a debugger works out a backtrace.

use super::table::{Bases, Table, TableWriter, unwritable};
use crate::relocation::Base;
use crate::{Cfi, SectionId};
use gimli::write::{CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, Format, X86_64};
use iced_x86::Register;
use optbook_base::Diagnostic;

/// The code from one `.cfi_startproc` to its `.cfi_endproc`, with its rules by offset.
pub struct Frame {
    pub section: SectionId,
    pub start: u64,
    pub size: u32,
    pub rules: Vec<(u32, Cfi)>,
}

/// The registers in the order in which the System V ABI numbers them for DWARF.
const REGISTERS: [Register; 33] = {
    use Register::*;
    [
        RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP, XMM0, XMM1, XMM2, XMM3,
        XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    ]
};

pub fn register_by_number(number: i64) -> Option<Register> {
    REGISTERS.get(usize::try_from(number).ok()?).copied()
}

fn number(register: Register) -> Option<gimli::Register> {
    REGISTERS.iter().position(|known| *known == register).map(|index| gimli::Register(index as u16))
}

pub fn unwind_table(frames: &[Frame]) -> Result<Vec<Table>, Diagnostic> {
    // On entry, the return address is on top of the stack.
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    common.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));

    let (mut table, mut bases) = (FrameTable::default(), Bases::default());
    let common = table.add_cie(common);
    for frame in frames {
        let mut entry =
            FrameDescriptionEntry::new(bases.address(Base::Section(frame.section), frame.start), frame.size);
        for (offset, rule) in frame.rules.iter().filter_map(|(offset, rule)| Some((*offset, instruction(*rule)?))) {
            entry.add_instruction(offset, rule);
        }
        table.add_fde(common, entry);
    }
    let mut section = EhFrame(TableWriter::default());
    table.write_eh_frame(&mut section).map_err(unwritable)?;
    Ok(section.0.finish(gimli::SectionId::EhFrame, &bases).into_iter().collect())
}

fn instruction(rule: Cfi) -> Option<CallFrameInstruction> {
    Some(match rule {
        Cfi::StartProc | Cfi::EndProc => return None,
        Cfi::DefCfa(register, offset) => CallFrameInstruction::Cfa(number(register)?, offset),
        Cfi::DefCfaRegister(register) => CallFrameInstruction::CfaRegister(number(register)?),
        Cfi::DefCfaOffset(offset) => CallFrameInstruction::CfaOffset(offset),
        Cfi::Offset(register, offset) => CallFrameInstruction::Offset(number(register)?, offset),
        Cfi::Restore(register) => CallFrameInstruction::Restore(number(register)?),
        Cfi::Undefined(register) => CallFrameInstruction::Undefined(number(register)?),
        Cfi::RememberState => CallFrameInstruction::RememberState,
        Cfi::RestoreState => CallFrameInstruction::RestoreState,
    })
}
