//! Faults, limits and the sandbox.

use crate::support::{assembly, c, everything, figures};
use optbook_machine::{Access, Error, Executable, Fault, Options, Stop, Streams};

fn fault(body: &str) -> Fault {
    match assembly(body).run().stop {
        Stop::Fault { fault, .. } => fault,
        other => panic!("`{body}` ended with {other:?}"),
    }
}

#[test]
fn a_fault_keeps_the_counts_and_output_before_it_and_names_the_callers() {
    let program = c(
        r#"int get(int *p) { return p[2]; }
           int middle(void) { return get(0); }
           int main(void) { sys(1, 1, (long)"hi", 2); return middle(); }"#,
        "-O0",
    );
    let outcome = program.run();
    let Stop::Fault { fault, at } = &outcome.stop else { panic!("{:?}", outcome.stop) };
    assert_eq!(*fault, Fault::NullPointer { access: Access::Read, address: 8 });
    let names: Vec<_> = [at.address].iter().chain(&at.callers).map(|&address| program.name_at(address)).collect();
    assert_eq!((names, &outcome.stdout.bytes[..]), (vec!["get", "middle", "main", "_start"], &b"hi"[..]));
    assert_eq!(figures(assembly("push %rax; nop; mov 0, %eax; push %rax").run().totals), (2, 0, 1));
}

#[test]
fn callers_that_a_long_jump_left_are_not_listed() {
    let program =
        assembly("call f; f: mov %rsp, %rbx; call g; g: call h; h: mov %rbx, %rsp; mov $1f, %eax; jmp *%rax; 1: ud2");
    assert_eq!(program.run().stop.backtrace().unwrap().callers, [program.executable.entry() + 5]);
}

#[test]
fn bad_addresses_are_told_apart() {
    let (read, write) = (Access::Read, Access::Write);
    assert_eq!(fault("movl $1, 0"), Fault::NullPointer { access: write, address: 0 });
    assert_eq!(fault("mov 0x12345678, %eax"), Fault::WildPointer { access: read, address: 0x1234_5678 });
    assert_eq!(fault("mov $-1, %rax; push (%rax)"), Fault::WildPointer { access: read, address: u64::MAX });
    assert_eq!(fault("bts $63, %rax; mov %eax, (%rax)"), Fault::WildPointer { access: write, address: 1 << 63 });
    assert!(matches!(fault("incl text; .section .rodata; text: .long 0"), Fault::ReadOnly { .. }));
    assert!(matches!(fault("movb $0, _start"), Fault::ReadOnly { .. }));
    assert_eq!(fault("xor %eax, %eax; call *%rax"), Fault::WildJump { target: 0 });
    assert_eq!(fault("push $0x1234; ret"), Fault::WildJump { target: 0x1234 });
    assert!(matches!(fault("jmp *%rsp"), Fault::WildJump { .. }));
    assert_eq!(fault("sub $0x4000000, %rsp; mov %eax, 8(%rsp)"), Fault::StackOverflow);
}

#[test]
fn endless_recursion_overflows_eight_mebibytes() {
    let outcome = assembly("f: push %rbp; call f").run_with(&Options::default());
    let Stop::Fault { fault: Fault::StackOverflow, at } = outcome.stop else { panic!("{:?}", outcome.stop) };
    assert_eq!((at.callers.len(), at.omitted + 64), (64, outcome.totals.calls));
    assert!(((8 << 20) - 4096..8 << 20).contains(&outcome.totals.bytes_written));
}

#[test]
fn division_faults_say_which_kind() {
    assert_eq!(fault("xor %ecx, %ecx; div %ecx"), Fault::DivisionByZero);
    assert_eq!(fault("push $0; idivq (%rsp)"), Fault::DivisionByZero);
    assert_eq!(fault("mov $0x80000000, %eax; cdq; mov $-1, %ecx; idiv %ecx"), Fault::DivisionOverflow);
}

#[test]
fn misaligned_vector_accesses_fault_as_on_hardware() {
    for body in [
        "movaps 8(%rsp), %xmm0",
        "push %rax; paddd (%rsp), %xmm0",
        "movdqa _start + 1, %xmm0",
        "lea 4(%rsp), %rax; push %rax; pop %rbx; movaps %xmm0, (%rbx)",
        "mov %rsp, %rax; 1: movaps (%rax), %xmm0; sub $16, %rax; inc %ecx; cmp $5, %ecx; jne 1b; inc %rax; jmp 1b",
        "mov $3, %ecx; jmp 1f; 1: shl $3, %rcx; addps (%rsp, %rcx), %xmm0",
    ] {
        assert!(matches!(fault(body), Fault::Misaligned { .. }), "{body}");
        assert_eq!(std::process::Command::new(assembly(body).path()).status().unwrap().code(), None, "{body}");
    }
    let aligned = "movups 1(%rsp), %xmm0; push %rax; movaps 8(%rsp), %xmm0; push %rsp; pop %rax; movaps 8(%rax), %xmm0";
    assert_eq!(assembly(aligned).run().stop, Stop::Exit(0));
}

#[test]
fn refused_instructions_are_named_and_not_counted() {
    for instruction in [
        "vpaddd %xmm0, %xmm1, %xmm2",
        "andn %eax, %ebx, %ecx",
        "hlt",
        "cli",
        "rdtsc",
        "cpuid",
        "int $0x80",
        "paddd %mm0, %mm1",
    ] {
        let outcome = assembly(&format!("nop; nop; {instruction}")).run();
        let message = outcome.stop.message().unwrap().to_string();
        assert!(message.contains(&format!("`{instruction}`")), "{message}");
        assert_eq!(outcome.totals.instructions, 2);
    }
    assert!(matches!(fault("nop; .byte 0x06"), Fault::Refused { .. }));
    let locked_bit_test = ".byte 0x66, 0xf0, 0x48, 0x0f, 0xba, 0xe8, 1";
    for body in [locked_bit_test.into(), format!("nop; {locked_bit_test}"), format!("jmp 1f + 1; 1: {locked_bit_test}")]
    {
        assert!(matches!(fault(&body), Fault::Refused { .. }), "Unicorn would crash on it");
    }
    assert_eq!(fault("ud2"), Fault::Abort);
}

#[test]
fn any_bytes_at_all_end_in_a_stop() {
    let program = assembly("jmp 1f; .globl code; code: .fill 64, 1, 0xc3; 1:");
    let mut random = fastrand::Rng::with_seed(1);
    for options in [Options::default(), everything()] {
        let mut machine = program.machine(&Options { budget: 200, ..options });
        for _ in 0..3000 {
            let bytes: Vec<u8> = (0..24).map(|_| if random.u8(..8) == 0 { 0x0f } else { random.u8(..) }).collect();
            machine.write(program.address("code"), &bytes).unwrap();
            assert!(machine.call(program.address("code"), &[]).totals.instructions <= 200, "{bytes:x?}");
        }
    }
}

#[test]
fn the_budget_is_exact() {
    let program = assembly("1: push %rax; pop %rax; inc %eax; jmp 1b");
    for budget in [0, 1, 4, 6, 1001] {
        let outcome = program.run_both_ways(&Options { budget, ..Options::default() });
        assert!(matches!(outcome.stop, Stop::Limit { .. }));
        assert_eq!((outcome.totals.instructions, outcome.totals.writes), (budget, budget.div_ceil(4)));
    }
    assert_eq!(assembly("nop").run_both_ways(&Options { budget: 3, ..Options::default() }).stop, Stop::Exit(0));
}

#[test]
fn other_system_calls_are_refused_by_name() {
    let refusal = |number, name: &str| Fault::SystemCall { number, name: Some(name.into()) };
    assert_eq!(fault("mov $2, %eax; syscall"), refusal(2, "open"));
    assert_eq!(
        fault("mov %rsp, %rdi; and $-4096, %rdi; mov $1, %esi; mov $7, %edx; mov $10, %eax; syscall"),
        refusal(10, "mprotect")
    );
    assert_eq!(fault("mov $62, %eax; syscall"), Fault::Abort);
    assert_eq!(assembly("mov $41, %eax; syscall").run().totals.instructions, 1);
}

#[test]
fn a_process_starts_as_on_linux() {
    let body =
        "mov %fs:0x28, %rax; mov $39, %eax; syscall; 1: sub $1b, %rcx; fnstcw (%rsp); cmpw $0x37f, (%rsp); setne %dil
                or %ecx, %edi";
    assert_eq!(assembly(body).run().stop, Stop::Exit(0));
    let program = c("int main(int argc, char **argv) { return argc * 10 + argv[1][1] - '0' + !!argv[2]; }", "-O2");
    assert_eq!(program.machine(&Options::default()).run(&["p".into(), "-3".into()]).stop, Stop::Exit(23));
}

#[test]
fn streams_and_the_heap_are_bounded() {
    let program = c(
        r#"int main(void) {
               char text[8];
               long length = sys(0, 0, (long)text, 8), start = sys(12, 0, 0, 0);
               for (int i = 0; i < 100; i++) sys(1, 2, (long)text, length);
               if (sys(1, 1, 16, 1) != -14 || sys(1, 7, (long)text, 1) != -9 || sys(0, 0, (long)text, 8)) return 1;
               if (sys(12, start + (1L << 32), 0, 0) != start || sys(12, start + 5000, 0, 0) != start + 5000) return 2;
               ((volatile char *)start)[4999] = 1;
               sys(12, start, 0, 0);
               return ((volatile char *)start)[4999];
           }"#,
        "-O1",
    );
    let mut machine = program.machine(&Options { max_output: 7, ..everything() });
    machine.connect(Streams { input: Some(Box::new(&b"abc"[..])), echo: None });
    let outcome = machine.run(&[]);
    assert!(matches!(outcome.stop, Stop::Fault { fault: Fault::WildPointer { .. }, .. }), "{:?}", outcome.stop);
    assert_eq!((&outcome.stderr.bytes[..], outcome.stderr.dropped), (&b"abcabca"[..], 293));
}

#[test]
fn two_runs_are_identical_even_with_a_clock() {
    let program = c("int main(void) { long t[2]; sys(228, 1, (long)t, 0); sys(1, 1, (long)t, 16); return 0; }", "-O0");
    let outcome = program.run_with(&everything());
    assert_eq!(outcome, program.run_with(&everything()));
    assert!(outcome.stdout.bytes[8] > 0);
}

#[test]
fn files_that_are_not_static_executables_are_refused() {
    let whole = std::fs::read(assembly("nop").path()).unwrap();
    for bytes in [&b"int main;"[..], &whole[..200], &std::fs::read("/bin/sh").unwrap()] {
        assert!(matches!(Executable::load(bytes), Err(Error::Executable(_))));
    }
    let huge = assembly(".bss; .zero 0x50000000").executable;
    assert_eq!(optbook_machine::Machine::new(&huge, &Options::default()).err(), Some(Error::OutOfMemory));
}
