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

/// What Unicorn computes wrongly, and approximations that each processor makes in its own way.
fn differs_from_hardware(instruction: &Instruction) -> bool {
    let in_register = |operand| instruction.op_kind(operand) == OpKind::Register;
    match instruction.mnemonic() {
        M::Rcpps | M::Rcpss | M::Rsqrtps | M::Rsqrtss | M::Cvtpi2ps | M::Cvtpi2pd | M::Maskmovdqu => true,
        M::Pcmpestri | M::Pcmpestri64 | M::Pcmpestrm | M::Pcmpestrm64 => true,
        M::Pcmpistri | M::Pcmpistrm | M::Dpps | M::Dppd => true,
        M::Fsin | M::Fcos | M::Fsincos | M::Fptan | M::Fpatan | M::F2xm1 | M::Fyl2x | M::Fyl2xp1 => true,
        M::Fprem | M::Fprem1 | M::Fxtract | M::Fscale | M::Fbld | M::Fbstp | M::Fisttp => true,
        // Unicorn keeps neither floating-point exceptions nor the tags of the x87 stack.
        M::Ldmxcsr | M::Stmxcsr | M::Fstsw | M::Fnstsw | M::Fsave | M::Fnsave | M::Frstor => true,
        M::Fstenv | M::Fnstenv | M::Fldenv | M::Ffree | M::Ffreep | M::Fincstp | M::Fdecstp => true,
        M::Phaddw | M::Phaddd | M::Phaddsw | M::Phsubw | M::Phsubd | M::Phsubsw => {
            in_register(1) && instruction.op0_register() == instruction.op1_register()
        }
        M::Cmpxchg => instruction.code() == Code::Cmpxchg_rm32_r32,
        M::Test => {
            use Code::*;
            matches!(
                instruction.code(),
                Test_rm8_imm8_F6r1 | Test_rm16_imm16_F7r1 | Test_rm32_imm32_F7r1 | Test_rm64_imm32_F7r1
            )
        }
        _ => false,
    }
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
