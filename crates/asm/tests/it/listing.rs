use crate::assemble;
use iced_x86::{Decoder, DecoderOptions, Mnemonic, Register};
use optbook_asm::{Formatter, Instruction, Memory, Syntax};

#[test]
fn lists_each_instruction_with_its_line_and_relocations() {
    let text =
        "nop\n.globl f\n.type f, @function\nf: movl $1, x(%rip)\n.p2align 4\n.Lagain: jmp .Lagain\n.size f, .-f\nnop";
    let listing = assemble(text).listing;
    let f = listing.functions.iter().find(|listed| listed.function.name == "f").unwrap();
    let rows: Vec<_> = f
        .instructions
        .iter()
        .map(|row| (row.offset, row.length, row.is_padding, row.annotation.origin.place.line))
        .collect();
    assert_eq!(rows, [(0, 10, false, 4), (10, 5, true, 4), (15, 2, false, 6)]);
    assert_eq!((f.start, f.size, f.labels.len()), (1, 17, 1));
    assert_eq!(f.relocations.iter().map(|r| (r.offset, r.size, r.kind)).collect::<Vec<_>>(), [(2, 4, "R_X86_64_PC32")]);
}

#[test]
fn origins_can_follow_loc_directives() {
    let text = ".file 1 \"a.c\"\n.globl f\nf:\n.loc 1 7 3 is_stmt 0\nret";
    let unit = optbook_asm::parse("a.s".into(), text, true).unwrap();
    let listing = optbook_asm::encode(&unit, &Default::default()).unwrap().listing;
    assert_eq!(listing.functions[0].instructions[0].annotation.origin.place.to_string(), "a.c:7:3");
}

#[test]
fn formats_decoded_instructions_with_names() {
    let bytes = b"\x8b\x05\xfa\x0f\0\0\xe8\xf5\x0f\0\0\xbf\0\x20\0\0\x48\x0f\x4c\x45\xf8\x83\xc0\xff\xc3";
    let format = |syntax| {
        let mut formatter = Formatter::new(syntax);
        let decoded = Decoder::with_ip(64, bytes, 0x1000, DecoderOptions::NONE).into_iter();
        decoded
            .map(|one| formatter.decoded(&one, |at| (at == 0x2000).then(|| "x".into())).to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        format(Syntax::Att),
        ["movl x(%rip), %eax", "call x", "movl $x, %edi", "cmovl -8(%rbp), %rax", "addl $-1, %eax", "ret"]
    );
    assert_eq!(
        format(Syntax::Intel),
        [
            "mov eax, dword ptr [rip+x]",
            "call x",
            "mov edi, offset x",
            "cmovl rax, qword ptr [rbp-8]",
            "add eax, -1",
            "ret"
        ]
    );
}

#[test]
fn an_immediate_never_widens_a_memory_access() {
    let store = |size, value: i64| {
        Instruction::try_new(
            Mnemonic::Mov,
            size,
            &[Memory::at(Register::RAX, 0).into(), value.into()],
            Default::default(),
        )
    };
    assert!(store(2, 65535).is_some());
    assert!(store(2, 65536).is_none() && store(8, 1 << 31).is_none() && store(0, 1).is_none());
}

#[test]
fn a_chain_of_growing_jumps_settles() {
    // Each jump reaches its target only while the next one is short, and the last is long.
    let count = 20_000;
    let mut text: String = (0..count).map(|n| format!("jmp .L{}\n.L{n}: .skip 125\n", n + 1)).collect();
    text += &format!(".skip 3\n.L{count}:");
    let listing = assemble(&format!(".globl f\nf:\n{text}")).listing;
    assert!(listing.functions[0].instructions.iter().all(|jump| jump.length == 5));
}
