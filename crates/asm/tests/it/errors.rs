use crate::assemble;
use optbook_base::Diagnostic;

fn first_error(text: &str) -> Diagnostic {
    match optbook_asm::parse("test.s".into(), text, false) {
        Ok(unit) => optbook_asm::encode(&unit, &Default::default()).map(drop).expect_err(text),
        Err(mut errors) => errors.remove(0),
    }
}

#[test]
fn errors_have_a_line_and_name_their_cause() {
    for (line, named) in [
        (".intel_syntax noprefix", "intel_syntax"),
        (".frobnicate", ".frobnicate"),
        ("fldt (%rax)", "x87"),
        (".rept 2", ".endr"),
        ("mvo %eax, %ebx", "mvo"),
        ("mov %eax, %foo", "foo"),
        ("mov $1, (%rax)", "width"),
        ("movl %rax, %rbx", "movl"),
        ("movb $256, (%rax)", "movb"),
        ("movq $0x100000000, (%rax)", "movq"),
        ("mov %ah, %sil", "encode"),
        ("jmp .Lnowhere", ".Lnowhere"),
        ("jmp 1f", "1"),
        ("here: here:", "here"),
        (".byte 256", "256"),
        (".long 1/0", "zero"),
        (".long a - b", "subtract"),
        (".set a, b; .set b, a; .long a", "`"),
        (".rept 1000000000; .rept 1000000000; nop; .endr; .endr", ".rept"),
    ] {
        let error = first_error(&format!("nop\n{line}\n"));
        assert!(error.place.line == 2 && error.message.contains(named), "{line}: {error}");
    }
}

#[test]
fn size_is_limited_before_memory_is_spent() {
    assert!(first_error(".data\n.zero 1 << 30").message.contains("MiB"));
    assert!(first_error(".bss\n.long 1").message.contains("zeros"));
    assert!(assemble(".bss\n.zero 1 << 30").bytes.len() < 1000);
}

#[test]
fn any_file_name_can_go_in_debug_information() {
    let unit = optbook_asm::parse("test.s".into(), ".file \"\\0\"\n.file 1 \"a\\0\"\n.globl f\nf: .loc 1 1\nret", true);
    let options = optbook_asm::EncodeOptions { debug: true, ..Default::default() };
    assert!(optbook_asm::encode(&unit.unwrap(), &options).is_ok());
}

#[test]
fn line_endings_do_not_matter() {
    let text = include_str!("../data/by_hand.s");
    assert_eq!(assemble(&text.replace('\n', "\r\n")).bytes, assemble(text).bytes);
}
