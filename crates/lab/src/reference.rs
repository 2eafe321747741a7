//! What each instruction and register is for: the data behind both the hover help and the reference page.

use iced_x86::{FlowControl, Instruction, Register};
use optbook_base::{Message, message};

pub struct Group {
    pub title: Message,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// The mnemonics or registers that it describes. A mnemonic is Intel's, without a size suffix.
    pub keys: &'static [&'static str],
    /// In AT&T syntax.
    pub example: &'static str,
    pub summary: Message,
}

fn entry(keys: &'static [&'static str], example: &'static str, summary: Message) -> Entry {
    Entry { keys, example, summary }
}

/// The key under which an instruction is described. Conditional instructions share one for all conditions.
pub fn key(instruction: &Instruction) -> String {
    let name = format!("{:?}", instruction.mnemonic()).to_lowercase();
    match () {
        () if instruction.flow_control() == FlowControl::ConditionalBranch => "jcc".into(),
        () if name.starts_with("cmov") => "cmovcc".into(),
        () if name.starts_with("set") => "setcc".into(),
        () if instruction.is_string_instruction() => name[..4].into(),
        () => name,
    }
}

/// The summary for a key from [`key`].
pub fn summary(key: &str) -> Option<Message> {
    static GROUPS: std::sync::LazyLock<Vec<Group>> = std::sync::LazyLock::new(instructions);
    let mut entries = GROUPS.iter().flat_map(|group| &group.entries);
    entries.find(|entry| entry.keys.contains(&key)).map(|entry| entry.summary.clone())
}

/// What a register is for, by the System V calling convention.
pub fn role(register: Register) -> Option<Message> {
    static REGISTERS: std::sync::LazyLock<Vec<Entry>> = std::sync::LazyLock::new(registers);
    let name = if register.is_xmm() { "xmm0".into() } else { format!("{:?}", register.full_register()).to_lowercase() };
    REGISTERS.iter().find(|entry| entry.keys.contains(&name.as_str())).map(|entry| entry.summary.clone())
}

#[rustfmt::skip]
pub fn registers() -> Vec<Entry> {
    vec![
        entry(&["rax"], "%rax %eax %ax %al", message!("Holds a function's integer or pointer result. A call may change it.")),
        entry(&["rdi"], "%rdi %edi %di %dil", argument(1)),
        entry(&["rsi"], "%rsi %esi %si %sil", argument(2)),
        entry(&["rdx"], "%rdx %edx %dx %dl", argument(3)),
        entry(&["rcx"], "%rcx %ecx %cx %cl", argument(4)),
        entry(&["r8"], "%r8 %r8d %r8w %r8b", argument(5)),
        entry(&["r9"], "%r9 %r9d %r9w %r9b", argument(6)),
        entry(&["r10", "r11"], "%r10 %r11", message!("Free for any use. A call may change it.")),
        entry(&["rbx", "r12", "r13", "r14", "r15"], "%rbx %r12 %r13 %r14 %r15", message!("Keeps its value across calls, so a function that uses it must save and restore it.")),
        entry(&["rbp"], "%rbp", message!("The frame pointer, from which stack slots are addressed, or else one more register that keeps its value across calls.")),
        entry(&["rsp"], "%rsp", message!("The stack pointer: the address of the top of the stack, which grows toward lower addresses.")),
        entry(&["rip"], "%rip", message!("The address of the next instruction. Globals are addressed by their distance from it.")),
        entry(&["xmm0"], "%xmm0 … %xmm15", message!("A 16-byte register for one floating-point number or a vector. The first eight carry arguments, and `%xmm0` the result.")),
    ]
}

fn argument(position: u32) -> Message {
    message!(
        "Holds integer or pointer argument number {position} at a call. A call may change it.",
        position = position
    )
}

#[rustfmt::skip]
pub fn instructions() -> Vec<Group> {
    vec![
        Group { title: message!("Moving data"), entries: vec![
            entry(&["mov"], "movl -4(%rbp), %eax", message!("Copies a value. Writing a 32-bit register also clears its upper half.")),
            entry(&["movsx", "movsxd"], "movslq %eax, %rdx", message!("Copies a signed value into a wider register, filling the new bits with its sign.")),
            entry(&["movzx"], "movzbl (%rdi), %eax", message!("Copies an unsigned value into a wider register, filling the new bits with zeros.")),
            entry(&["cdqe", "cwde", "cbw"], "cltq", message!("Widens the signed value in `%eax`, `%ax` or `%al` to twice its size.")),
            entry(&["lea"], "leaq (%rdi,%rsi,4), %rax", message!("Computes an address without reading memory. It also serves as an addition of up to three terms.")),
            entry(&["cmovcc"], "cmovl %esi, %eax", message!("Copies a value only if the flags meet a condition. There is no jump to mispredict.")),
            entry(&["xchg"], "xchgq %rax, %rdx", message!("Exchanges two values.")),
            entry(&["push"], "pushq %rbp", message!("Lowers `%rsp` by 8 and writes a value there.")),
            entry(&["pop"], "popq %rbp", message!("Reads the value at `%rsp` and raises `%rsp` by 8.")),
            entry(&["movs", "stos"], "rep movsq", message!("With `rep`, copies or fills `%rcx` elements at the address in `%rdi`.")),
        ] },
        Group { title: message!("Integer arithmetic"), entries: vec![
            entry(&["add", "inc"], "addl $1, %eax", message!("Adds to the destination, and sets the flags.")),
            entry(&["sub", "dec"], "subl %esi, %eax", message!("Subtracts from the destination, and sets the flags.")),
            entry(&["adc", "sbb"], "adcl $0, %eax", message!("Adds or subtracts, together with the carry flag.")),
            entry(&["neg"], "negl %eax", message!("Changes the sign of a value.")),
            entry(&["imul", "mul"], "imull %esi, %eax", message!("Multiplies. With one operand, it multiplies `%rax` and leaves the upper half of the product in `%rdx`.")),
            entry(&["idiv", "div"], "idivl %esi", message!("Divides `%rdx:%rax`, leaving the quotient in `%rax` and the remainder in `%rdx`. It is far slower than a multiplication.")),
            entry(&["cdq", "cqo", "cwd"], "cltd", message!("Fills `%edx` or `%rdx` with the sign of `%eax` or `%rax`, ready for a signed division.")),
        ] },
        Group { title: message!("Bits"), entries: vec![
            entry(&["and"], "andl $7, %eax", message!("Keeps the bits that are set in both values.")),
            entry(&["or"], "orl %esi, %eax", message!("Keeps the bits that are set in either value.")),
            entry(&["xor"], "xorl %eax, %eax", message!("Keeps the bits that differ. A register with itself gives zero.")),
            entry(&["not"], "notl %eax", message!("Flips every bit.")),
            entry(&["shl", "sal"], "shlq $2, %rax", message!("Shifts left, which multiplies by a power of two.")),
            entry(&["shr"], "shrl $3, %eax", message!("Shifts right and brings in zeros, which divides an unsigned value by a power of two.")),
            entry(&["sar"], "sarl $31, %eax", message!("Shifts right and brings in copies of the sign bit.")),
            entry(&["rol", "ror"], "roll $5, %eax", message!("Rotates: the bits that leave at one end come in at the other.")),
            entry(&["bsf", "bsr", "tzcnt", "lzcnt"], "bsrl %edi, %eax", message!("Finds the lowest or the highest bit that is set.")),
            entry(&["bt", "bts", "btr", "btc"], "btl %esi, %eax", message!("Copies one bit to the carry flag, and may then set, clear or flip it.")),
            entry(&["bswap"], "bswap %eax", message!("Reverses the order of the bytes.")),
        ] },
        Group { title: message!("Comparing and jumping"), entries: vec![
            entry(&["cmp"], "cmpl %esi, %eax", message!("Subtracts one value from another just to set the flags. In AT&T order, `cmp b, a` compares `a` with `b`.")),
            entry(&["test"], "testl %esi, %esi", message!("Sets the flags from the bits that two values share. A register with itself is compared with zero.")),
            entry(&["setcc"], "setl %al", message!("Writes 1 if the flags meet a condition, and 0 if not.")),
            entry(&["jcc"], "jl .L2", message!("Jumps if the flags meet a condition: `e` equal, `l` less and `g` greater for signed values, `b` below and `a` above for unsigned ones, `n` not.")),
            entry(&["jmp"], "jmp .L3", message!("Always jumps.")),
            entry(&["call"], "call square", message!("Pushes the return address and jumps to a function.")),
            entry(&["ret"], "ret", message!("Pops the return address and jumps there.")),
            entry(&["leave"], "leave", message!("Takes down the stack frame: copies `%rbp` to `%rsp`, then pops `%rbp`.")),
            entry(&["nop", "endbr64"], "nop", message!("Does nothing. It pads the code so that what follows is aligned.")),
            entry(&["ud2"], "ud2", message!("Stops the program with a fault.")),
            entry(&["syscall"], "syscall", message!("Asks the operating system for the service whose number is in `%rax`.")),
        ] },
        Group { title: message!("Floating point"), entries: vec![
            entry(&["movss", "movsd"], "movsd (%rdi), %xmm0", message!("Copies one `float` (`ss`) or `double` (`sd`).")),
            entry(&["addss", "addsd", "subss", "subsd", "mulss", "mulsd", "divss", "divsd", "sqrtss", "sqrtsd", "minss", "minsd", "maxss", "maxsd"], "addsd %xmm1, %xmm0", message!("Does arithmetic on one `float` (`ss`) or `double` (`sd`).")),
            entry(&["ucomiss", "ucomisd", "comiss", "comisd"], "ucomisd %xmm1, %xmm0", message!("Compares two floating-point numbers, and sets the flags as for unsigned integers.")),
            entry(&["cvtsi2ss", "cvtsi2sd", "cvttss2si", "cvttsd2si", "cvtss2sd", "cvtsd2ss", "cvtdq2ps", "cvtdq2pd", "cvttps2dq", "cvttpd2dq", "cvtps2pd", "cvtpd2ps"], "cvtsi2sd %eax, %xmm0", message!("Converts between integers, `float` and `double`.")),
        ] },
        Group { title: message!("Vectors"), entries: vec![
            entry(&["movdqu", "movups", "movupd"], "movdqu (%rdi), %xmm1", message!("Copies 16 bytes at once, at any address.")),
            entry(&["movdqa", "movaps", "movapd"], "movdqa %xmm0, %xmm1", message!("Copies 16 bytes at once. An address must be a multiple of 16.")),
            entry(&["movd", "movq", "pinsrw", "pextrw"], "movd %xmm0, %eax", message!("Moves one integer into or out of a vector register.")),
            entry(&["paddb", "paddw", "paddd", "paddq", "psubb", "psubw", "psubd", "psubq"], "paddd %xmm1, %xmm0", message!("Adds or subtracts lane by lane: sixteen bytes (`b`), eight shorts (`w`), four ints (`d`) or two longs (`q`).")),
            entry(&["pmullw", "pmuludq", "pmulhw", "pmulhuw", "pmaddwd"], "pmullw %xmm1, %xmm0", message!("Multiplies integers lane by lane.")),
            entry(&["addps", "addpd", "subps", "subpd", "mulps", "mulpd", "divps", "divpd", "sqrtps", "sqrtpd", "minps", "minpd", "maxps", "maxpd"], "mulps %xmm1, %xmm0", message!("Does arithmetic lane by lane on four floats (`ps`) or two doubles (`pd`).")),
            entry(&["pand", "pandn", "por", "pxor", "andps", "andpd", "andnps", "andnpd", "orps", "orpd", "xorps", "xorpd"], "pxor %xmm0, %xmm0", message!("Combines all 128 bits of two registers. `pxor` of a register with itself gives zero.")),
            entry(&["pcmpeqb", "pcmpeqw", "pcmpeqd", "pcmpgtb", "pcmpgtw", "pcmpgtd", "cmpps", "cmppd", "cmpss", "cmpsd"], "pcmpgtd %xmm1, %xmm0", message!("Compares lane by lane, giving all ones where the test holds and zeros elsewhere.")),
            entry(&["pminub", "pmaxub", "pminsw", "pmaxsw"], "pmaxsw %xmm1, %xmm0", message!("Keeps the lesser or the greater value in each lane.")),
            entry(&["psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad"], "pslld $2, %xmm0", message!("Shifts the bits of each lane.")),
            entry(&["pshufd", "pshuflw", "pshufhw", "shufps", "shufpd", "psrldq", "pslldq", "movhlps", "movlhps"], "pshufd $238, %xmm0, %xmm1", message!("Moves lanes to other positions.")),
            entry(&["punpcklbw", "punpcklwd", "punpckldq", "punpcklqdq", "punpckhbw", "punpckhwd", "punpckhdq", "punpckhqdq", "unpcklps", "unpcklpd", "unpckhps", "unpckhpd"], "punpcklbw %xmm1, %xmm0", message!("Interleaves the lanes of two registers, often to widen them.")),
            entry(&["packuswb", "packsswb", "packssdw"], "packuswb %xmm1, %xmm0", message!("Narrows the lanes of two registers into one.")),
        ] },
    ]
}
