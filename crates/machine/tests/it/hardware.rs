//! Random instructions, run on the real processor and on the machine.
//!
//! The candidates are all that iced knows. Whatever the machine does not refuse, it must get right.

use crate::support::assembly;
use fastrand::Rng;
use iced_x86::{
    Code, CpuidFeature, Encoder, EncodingKind, FlowControl, Instruction, Mnemonic as M, OpCodeOperandKind as Kind,
    OpKind, Register, RflagsBits,
};
use optbook_machine::{Fault, Options, Stop};
use std::collections::BTreeMap;
use std::fmt::Write;

/// A case's state: 16 vector registers, 64 bytes of memory, 14 general registers, the flags, and four x87 registers.
const MEMORY: usize = 256;
const GENERAL: usize = 320;
const FLAGS: usize = 432;
const X87: usize = 448;
const STATE: usize = 512;

/// `%r15` points at the state, and `%rsp` is left alone.
const NAMES: [&str; 14] =
    ["rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14"];

struct Case {
    instructions: Vec<Instruction>,
    undefined_flags: u32,
    state: Vec<u8>,
}

#[test]
fn each_allowed_instruction_matches_the_processor() {
    let mut random = Rng::with_seed(1);
    let codes = allowed_codes(&mut random);
    assert!(codes.len() > 800, "{}", codes.len());
    let cases: Vec<_> = codes.iter().flat_map(|&code| [code; 40]).map(|code| case(&[code], &mut random)).collect();
    compare(&cases, &Options::default());
}

#[test]
fn random_sequences_match_the_processor() {
    let mut random = Rng::with_seed(2);
    let codes = allowed_codes(&mut random);
    // A long run of x87 instructions would overflow its stack, which Unicorn does not notice.
    let codes: Vec<_> = codes.into_iter().filter(|&code| !is_x87(code)).collect();
    let mut sequence = |_| {
        let codes: Vec<_> = (0..8).map(|_| codes[random.usize(..codes.len())]).collect();
        case(&codes, &mut random)
    };
    let cases: Vec<_> = (0..4000).map(&mut sequence).collect();
    compare(&cases, &Options::default());
    compare(&cases[..1500], &Options { regions: true, ..Options::default() });
}

fn is_x87(code: Code) -> bool {
    code.cpuid_features()
        .iter()
        .any(|feature| matches!(feature, CpuidFeature::FPU | CpuidFeature::FPU287 | CpuidFeature::FPU387))
}

fn allowed_codes(random: &mut Rng) -> Vec<Code> {
    let program = assembly(".globl code; code: .fill 32, 1, 0xc3");
    let mut machine = program.machine(&Options { budget: 1, ..Options::default() });
    let candidates = Code::values().filter(|code| {
        let (form, plain) = (code.op_code(), code.flow_control() == FlowControl::Next && !code.is_stack_instruction());
        form.is_instruction() && form.mode64() && form.encoding() == EncodingKind::Legacy && plain && !form.fwait()
    });
    // Random values would unmask exceptions, `fninit` leaves no registers to compare, and the swap of 16 bits is undefined.
    let candidates = candidates.filter(|&code| !matches!(code, Code::Fldcw_m2byte | Code::Fninit | Code::Bswap_r16));
    let is_allowed = |&code: &Code| {
        let Some(bytes) = (0..20).find_map(|_| encode(&instruction(code, random).filter(|one| guard(one).is_some())?))
        else {
            return false;
        };
        machine.write(program.address("code"), &[&bytes[..], &[0xc3; 16]].concat()).unwrap();
        let decoded = iced_x86::Decoder::new(64, &bytes, 0).decode().code();
        let stop = machine.call(program.address("code"), &[]).stop;
        decoded == code && !matches!(stop, Stop::Fault { fault: Fault::Refused { .. }, .. })
    };
    candidates.filter(is_allowed).collect()
}

fn encode(instruction: &Instruction) -> Option<Vec<u8>> {
    let mut encoder = Encoder::new(64);
    encoder.encode(instruction, 0).ok()?;
    Some(encoder.take_buffer())
}

fn instruction(code: Code, random: &mut Rng) -> Option<Instruction> {
    let mut instruction = Instruction::default();
    instruction.set_code(code);
    // With an offset in a register, a bit test reaches any address.
    let memory_is_safe =
        !matches!(code.mnemonic(), M::Bt | M::Bts | M::Btr | M::Btc) || code.op_code().op1_kind() == Kind::imm8;
    for (operand, &kind) in (0..).zip(code.op_code().op_kinds()) {
        let name = format!("{kind:?}");
        let number = [0, 1, 2, 3, 6, 9][random.usize(..6)];
        let register = match name.split('_').next()? {
            _ if kind == Kind::mem || (name.ends_with("or_mem") && memory_is_safe && random.u8(..3) == 0) => {
                instruction.set_op_kind(operand, OpKind::Memory);
                instruction.set_memory_base(Register::R15);
                instruction.set_memory_displacement64((MEMORY + 16 * random.usize(..4)) as u64);
                instruction.set_memory_displ_size(8);
                continue;
            }
            "r8" => Register::AL + random.u32(..8),
            "r16" => Register::AX + number,
            "r32" => Register::EAX + number,
            "r64" => Register::RAX + number,
            "xmm" => Register::XMM0 + number,
            "sti" => Register::ST0 + random.u32(..4),
            "st0" => Register::ST0,
            "al" => Register::AL,
            "cl" => Register::CL,
            "ax" => Register::AX,
            "eax" => Register::EAX,
            "rax" => Register::RAX,
            _ => {
                instruction.set_op_kind(operand, immediate_kind(kind)?);
                instruction.set_immediate_u64(operand, if kind == Kind::imm8_const_1 { 1 } else { integer(random) });
                continue;
            }
        };
        instruction.set_op_register(operand, register);
    }
    Some(instruction)
}

fn immediate_kind(kind: Kind) -> Option<OpKind> {
    Some(match kind {
        Kind::imm8 | Kind::imm8_const_1 => OpKind::Immediate8,
        Kind::imm8sex16 => OpKind::Immediate8to16,
        Kind::imm8sex32 => OpKind::Immediate8to32,
        Kind::imm8sex64 => OpKind::Immediate8to64,
        Kind::imm16 => OpKind::Immediate16,
        Kind::imm32 => OpKind::Immediate32,
        Kind::imm32sex64 => OpKind::Immediate32to64,
        Kind::imm64 => OpKind::Immediate64,
        _ => return None,
    })
}

fn integer(random: &mut Rng) -> u64 {
    match random.u8(..6) {
        0 => random.u64(..4),
        1 => random.u64(..70),
        2 => (1u64 << (8 * random.u32(1..9) - 1)).wrapping_sub(random.u64(..2)),
        3 => random.u64(..4).wrapping_neg(),
        _ => random.u64(..),
    }
}

fn float(random: &mut Rng) -> f64 {
    let special = [0.0, 1.0, 0.5, 2.5, 1e-40, 1e-310, 2147483648.0, 9.3e18, 3e38, 1e308, f64::INFINITY, f64::NAN];
    let size = if random.bool() { special[random.usize(..special.len())] } else { random.f64() * 1000.0 };
    if random.bool() { size } else { -size }
}

fn case(codes: &[Code], random: &mut Rng) -> Case {
    let (mut instructions, mut undefined_flags) = (Vec::new(), 0);
    for &code in codes {
        let Some(next) = (0..20).find_map(|_| instruction(code, random).filter(|next| encode(next).is_some())) else {
            continue;
        };
        if next.rflags_read() & undefined_flags != 0 {
            continue;
        }
        let Some(guard) = guard(&next) else { continue };
        instructions.extend(guard.into_iter().chain([next]));
        // A shift by zero leaves the flags as they were, and one by the operand's size or more leaves no defined carry.
        let shifts = matches!(
            code.mnemonic(),
            M::Shl | M::Sal | M::Shr | M::Sar | M::Shld | M::Shrd | M::Rol | M::Ror | M::Rcl | M::Rcr
        );
        let narrow = next.op0_register().size().max(next.memory_size().size()) < 4;
        undefined_flags &= if shifts { !0 } else { !next.rflags_modified() };
        undefined_flags |= next.rflags_undefined() | if shifts && narrow { RflagsBits::CF | RflagsBits::OF } else { 0 };
        // Unicorn leaves these three alone where the processor clears them.
        if matches!(code.mnemonic(), M::Fcomi | M::Fcomip | M::Fucomi | M::Fucomip) {
            undefined_flags |= RflagsBits::OF | RflagsBits::SF | RflagsBits::AF;
        }
        if nan_lanes(&next).is_some() {
            break;
        }
    }
    let mut state = Vec::new();
    while state.len() < STATE {
        let kind = if state.len() >= X87 {
            0
        } else if state.len() >= GENERAL {
            2
        } else {
            random.u8(..3)
        };
        for _ in 0..2 {
            match kind {
                0 => state.extend(float(random).to_le_bytes()),
                1 => state.extend([0; 2].map(|_| (float(random) as f32).to_le_bytes()).as_flattened()),
                _ => state.extend(integer(random).to_le_bytes()),
            }
        }
    }
    Case { instructions, undefined_flags, state }
}

/// What must come first to keep an instruction from faulting or from an undefined result, if anything can.
fn guard(next: &Instruction) -> Option<Vec<Instruction>> {
    let size = if next.op0_kind() == OpKind::Memory { next.memory_size().size() } else { next.op0_register().size() };
    let set = |register, value: u64| Instruction::with2(Code::Mov_r64_imm64, register, value).unwrap();
    match next.mnemonic() {
        M::Div | M::Idiv if next.op0_register().full_register() != Register::RBX => None,
        M::Div | M::Idiv if size == 1 => Some(vec![set(Register::RBX, 0x7193), set(Register::RAX, 0x1234)]),
        M::Div | M::Idiv => Some(vec![set(Register::RBX, 0x8765_4321_9876_9abc), set(Register::RDX, 0x123)]),
        M::Shld | M::Shrd if size == 2 => {
            (next.op2_kind() == OpKind::Immediate8 && next.immediate8() % 32 < 16).then(Vec::new)
        }
        // The other predicates exist only with AVX.
        M::Cmpps | M::Cmppd | M::Cmpss | M::Cmpsd => (next.immediate8() < 8).then(Vec::new),
        // These forms are refused.
        M::Phaddw | M::Phaddd | M::Phaddsw | M::Phsubw | M::Phsubd | M::Phsubsw => {
            (next.op0_register() != next.op1_register()).then(Vec::new)
        }
        M::Bsf | M::Bsr if next.op1_kind() == OpKind::Memory => None,
        M::Bsf | M::Bsr => Some(vec![set(next.op1_register().full_register(), 0x0450_0000_0120_0340)]),
        _ => Some(Vec::new()),
    }
}

fn harness(cases: &[Case]) -> String {
    let mut text = String::from("mov $states, %r15d\n");
    let bytes =
        |bytes: &[u8]| bytes.iter().fold(String::from(".byte "), |text, byte| text + &format!("{byte},")) + "0x90\n";
    for case in cases {
        let code: Vec<u8> = case.instructions.iter().flat_map(|instruction| encode(instruction).unwrap()).collect();
        write!(text, "call load\n{}call save\n", bytes(&code)).unwrap();
    }
    let size = cases.len() * STATE;
    writeln!(text, "mov $1, %eax; mov $1, %edi; mov $states, %esi; mov ${size}, %edx; syscall; jmp end").unwrap();
    let (mut load, mut save) = (format!("fninit; mov {FLAGS}(%r15), %ax; add $0x40, %al; sahf\n"), String::new());
    for (number, name) in NAMES.iter().enumerate() {
        writeln!(load, "mov {}(%r15), %{name}", GENERAL + 8 * number).unwrap();
        writeln!(save, "mov %{name}, {}(%r15)", GENERAL + 8 * number).unwrap();
    }
    writeln!(save, "lahf; seto %al; mov %ax, {FLAGS}(%r15); cld").unwrap();
    for number in 0..16 {
        writeln!(load, "movups {}(%r15), %xmm{number}", 16 * number).unwrap();
        writeln!(save, "movups %xmm{number}, {}(%r15)", 16 * number).unwrap();
    }
    for number in 0..6 {
        writeln!(load, "fldl {}(%r15)", X87 + 8 * number).unwrap();
    }
    for number in 0..4 {
        writeln!(save, "fstpt {}(%r15)", X87 + 16 * number).unwrap();
    }
    write!(
        text,
        "load: {load} ret\nsave: {save} add ${STATE}, %r15; ret\nend:\n.data\n.balign 16\nstates: .incbin \"STATES\""
    )
    .unwrap();
    text
}

fn compare(cases: &[Case], options: &Options) {
    let states = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&states, cases.iter().flat_map(|case| case.state.iter().copied()).collect::<Vec<_>>()).unwrap();
    let program = assembly(&harness(cases).replace("STATES", states.path().to_str().unwrap()));
    let native = std::process::Command::new(program.path()).output().unwrap();
    let emulated = program.run_with(&Options { max_output: usize::MAX, ..options.clone() });
    assert_eq!((native.stdout.len(), emulated.stop), (cases.len() * STATE, Stop::Exit(1)), "{}", native.status);

    let mut wrong = BTreeMap::new();
    for ((case, native), emulated) in
        cases.iter().zip(native.stdout.chunks(STATE)).zip(emulated.stdout.bytes.chunks(STATE))
    {
        let (native, emulated) = (defined(case, native), defined(case, emulated));
        if let Some(at) = (0..STATE / 16).find(|&at| native[at] != emulated[at]) {
            let text: Vec<_> = case.instructions.iter().map(Instruction::to_string).collect();
            let report = format!("{text:?} at {}: {:032x}, not {:032x}", at * 16, emulated[at], native[at]);
            wrong.entry(case.instructions.last().map(Instruction::mnemonic)).or_insert((0, report)).0 += 1;
        }
    }
    assert!(
        wrong.is_empty(),
        "{}",
        wrong.values().map(|(n, report)| format!("{n} like {report}")).collect::<Vec<_>>().join("\n")
    );
}

/// Arithmetic on two NaNs gives a NaN, but Unicorn may pick the other one. For such an instruction, the width of its lanes.
fn nan_lanes(instruction: &Instruction) -> Option<u32> {
    let name = format!("{:?}", instruction.mnemonic());
    let (operation, kind) = name.split_at(name.len() - 2);
    let width = match kind {
        "ps" | "ss" => 32,
        "pd" | "sd" => 64,
        _ => return None,
    };
    ["Add", "Sub", "Mul", "Div", "Hadd", "Hsub", "Addsub"].contains(&operation).then_some(width)
}

/// A state with its undefined flags cleared, and the NaNs of its last result made alike.
fn defined(case: &Case, state: &[u8]) -> Vec<u128> {
    use RflagsBits as Bits;
    let mut words: Vec<u128> = state.as_chunks().0.iter().map(|bytes| u128::from_le_bytes(*bytes)).collect();
    for (flag, bit) in [(Bits::OF, 0), (Bits::CF, 8), (Bits::PF, 10), (Bits::AF, 12), (Bits::ZF, 14), (Bits::SF, 15)] {
        words[FLAGS / 16] &= !(u128::from(case.undefined_flags & flag != 0) << bit);
    }
    if let Some((last, width)) = case.instructions.last().and_then(|last| Some((last, nan_lanes(last)?))) {
        let word = &mut words[last.op0_register().number()];
        for shift in (0..128).step_by(width as usize) {
            let lane = *word >> shift;
            if if width == 32 { f32::from_bits(lane as u32).is_nan() } else { f64::from_bits(lane as u64).is_nan() } {
                *word |= u128::MAX >> (128 - width) << shift;
            }
        }
    }
    // Unicorn does not make a signalling NaN quiet as it loads it.
    if words[X87 / 16] >> 64 & 0x7fff == 0x7fff {
        words[X87 / 16] |= u128::from(words[X87 / 16] as u64 > 1 << 63) << 62;
    }
    words
}
