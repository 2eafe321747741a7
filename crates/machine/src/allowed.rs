//! The instructions that the machine runs. Unicorn gets some others wrong without a word, and some
//! (`rdtsc`, `cpuid`) would make runs differ, so anything not listed here is refused.

use iced_x86::{Code, CpuidFeature as Feature, EncodingKind, Instruction, Mnemonic as M, OpKind, Register};

pub fn is_allowed(instruction: &Instruction) -> bool {
    instruction.encoding() == EncodingKind::Legacy
        && !instruction.is_invalid()
        && !instruction.is_privileged()
        && (instruction.cpuid_features().iter().all(|&feature| has(feature)) || instruction.mnemonic() == M::Tzcnt)
        && !is_for_systems(instruction)
        && !differs_from_hardware(instruction)
        && (0..instruction.op_count()).all(|operand| is_ordinary_operand(instruction, operand))
        && instruction.segment_prefix() != Register::GS
}

fn has(feature: Feature) -> bool {
    use Feature::*;
    matches!(feature, INTEL8086 | INTEL186 | INTEL286 | INTEL386 | INTEL486 | X64 | CMOV | SYSCALL)
        || matches!(feature, MULTIBYTENOP | PAUSE | CET_IBT | POPCNT | LZCNT | FPU | FPU287 | FPU387)
        || matches!(feature, SSE | SSE2 | SSE3 | SSSE3 | SSE4_1 | SSE4_2)
}

/// Segments, interrupts, 16-bit control flow and the processor's own state.
fn is_for_systems(instruction: &Instruction) -> bool {
    let mnemonic = instruction.mnemonic();
    matches!(mnemonic, M::Int | M::Int1 | M::Int3 | M::Iret | M::Iretd | M::Iretq | M::Retf | M::Enter | M::Xlatb)
        || matches!(mnemonic, M::Popf | M::Popfq | M::Pushf | M::Pushfq | M::Ud0 | M::Ud1 | M::Ud2 | M::Reservednop)
        || matches!(mnemonic, M::Lar | M::Lsl | M::Verr | M::Verw | M::Lfs | M::Lgs | M::Lss)
        || matches!(mnemonic, M::Sgdt | M::Sidt | M::Sldt | M::Smsw | M::Str)
        || matches!(instruction.code(), Code::Retnw | Code::Retnw_imm16 | Code::Call_rm16 | Code::Jmp_rm16)
        || instruction.is_call_far_indirect()
        || instruction.is_jmp_far_indirect()
}

/// Approximations that each processor makes in its own way, and what Unicorn computes wrongly.
fn differs_from_hardware(instruction: &Instruction) -> bool {
    let mnemonic = instruction.mnemonic();
    matches!(mnemonic, M::Rcpps | M::Rcpss | M::Rsqrtps | M::Rsqrtss | M::Maskmovdqu | M::Ldmxcsr | M::Stmxcsr)
        || matches!(mnemonic, M::Fsin | M::Fcos | M::Fsincos | M::Fptan | M::Fpatan | M::F2xm1 | M::Fyl2x | M::Fyl2xp1)
        || matches!(mnemonic, M::Fprem | M::Fprem1 | M::Fxtract | M::Fscale | M::Fbld | M::Fbstp)
        || matches!(mnemonic, M::Fsave | M::Fnsave | M::Frstor | M::Fstenv | M::Fnstenv | M::Fldenv)
}

fn is_ordinary_operand(instruction: &Instruction, operand: u32) -> bool {
    match instruction.op_kind(operand) {
        OpKind::Register => {
            let register = instruction.op_register(operand);
            register.is_gpr() || register.is_xmm() || register.is_st()
        }
        OpKind::NearBranch16 | OpKind::MemorySegESI | OpKind::MemoryESEDI => false,
        _ => true,
    }
}
