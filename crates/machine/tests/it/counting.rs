//! The counting rules, case by case.

use crate::support::{SUM, assembly, c, figures};
use optbook_machine::{Argument, EdgeKind, Options, Stop};

/// Instructions, reads and writes of `body`, without the exit.
fn count(body: &str) -> (u64, u64, u64) {
    let outcome = assembly(&format!("{body}\n.data\n.balign 16\ndata: .ascii \"abcdefghabcdXfgh\"\n.zero 9000")).run();
    assert!(matches!(outcome.stop, Stop::Exit(_)), "{:?}", outcome.stop);
    let (instructions, reads, writes) = figures(outcome.totals);
    (instructions - 2, reads, writes)
}

#[test]
fn the_array_sum_costs_what_the_book_says() {
    for (flags, expected) in [("-O0", [(11, 13), (7, 5), (2, 5)]), ("-O2", [(4, 7), (1, 1), (0, 0)])] {
        let program = c(SUM, flags);
        let mut machine = program.machine(&Options::default());
        for n in [1, 3, 1000] {
            let array = machine.allocate(&2i32.to_le_bytes().repeat(n as usize), 4).unwrap();
            let outcome = machine.call(program.address("sum"), &[Argument::Long(array), Argument::Int(n as u32)]);
            assert!(matches!(&outcome.stop, Stop::Return(returned) if returned.rax == 2 * n));
            assert_eq!(figures(outcome.totals), expected.map(|(each, once)| each * n + once).into(), "{flags}");
        }
    }
}

#[test]
fn an_operand_is_one_access_whatever_its_width() {
    assert_eq!(count("movaps data, %xmm0; movups %xmm0, data + 1"), (2, 1, 1));
    assert_eq!(assembly("movaps (%rsp), %xmm0; movb %al, (%rsp)").run().totals.bytes_read, 16);
    assert_eq!(count("incl data; xchg %eax, data; cmpxchg %rcx, data"), (3, 3, 3));
    assert_eq!(count("push data; pop data; call 1f; jmp 2f; 1: ret; 2:"), (5, 3, 3));
    assert_eq!(count("xor %eax, %eax; cmovne data, %ecx"), (2, 1, 0));
    assert_eq!(count("lea data, %rax; nopw (%rax); prefetcht0 (%rax); prefetchnta 0; bt %eax, %ecx"), (5, 0, 0));
}

#[test]
fn rep_runs_once_more_than_its_count() {
    let set_up = |n| format!("mov $data, %esi; mov $data + 8, %edi; mov ${n}, %ecx");
    for n in [0, 1, 5, 1000] {
        assert_eq!(count(&format!("{}; rep movsq", set_up(n))), (3 + n + 1, n, n));
        assert_eq!(count(&format!("{}; rep stosb", set_up(n))), (3 + n + 1, 0, n));
    }
    assert_eq!(count(&format!("{}; repe cmpsb", set_up(3))), (3 + 4, 6, 0));
    assert_eq!(count(&format!("{}; repe cmpsb", set_up(8))), (3 + 5, 10, 0), "the fifth byte differs");
    assert_eq!(count(&format!("{}; repe cmpsb", set_up(0))), (3 + 1, 0, 0));
}

#[test]
fn flags_survive_a_rep_that_meets_a_new_page() {
    let body =
        "mov $data, %edi; mov $9000, %ecx; cmp $9001, %ecx; rep stosb; lahf; movzbl %ah, %edi; .bss; data: .zero 9000";
    assert_eq!(assembly(body).run().stop, Stop::Exit(0x97));
}

#[test]
fn a_block_too_long_for_one_translation_counts_right() {
    assert_eq!(count("mov $3, %ecx; 1: .rept 3000; addl $1, data; .endr; dec %ecx; jne 1b"), (9007, 9000, 9000));
}

#[test]
fn edges_say_where_control_went() {
    let program = assembly("mov $3, %ecx; mov $f, %ebx; top: call *%rbx; dec %ecx; jne top; jmp out; f: ret; out:");
    let outcome = program.run();
    let edges: Vec<_> = outcome.edges.iter().map(|edge| (edge.kind, edge.count)).collect();
    assert_eq!(
        edges,
        [(EdgeKind::IndirectCall, 3), (EdgeKind::Taken, 2), (EdgeKind::NotTaken, 1), (EdgeKind::Jump, 1)]
    );
    assert_eq!((outcome.totals.branches, outcome.totals.taken, outcome.totals.calls), (3, 2, 3));
}

#[test]
fn a_measured_function_counts_with_its_callees_on_every_entry() {
    let program = c(
        "int leaf(int x) { return x + 1; }
         int down(int n) { return n ? down(n - 1) + leaf(n) : 0; }
         int unused(void) { return 0; }
         int main(void) { return leaf(1) + down(3) + down(2); }",
        "-O0",
    );
    let measure = |name| program.run_both_ways(&Options { measure: Some(program.address(name)), ..Options::default() });
    let (down, unused) = (measure("down"), measure("unused"));
    let runs =
        |name| down.sites.iter().find(|site| site.address == program.address(name)).map(|s| s.counts.instructions);
    assert_eq!((down.entries, runs("down"), runs("leaf"), runs("main")), (2, Some(7), Some(5), None));
    assert_eq!((unused.entries, unused.totals.instructions, unused.stop), (0, 0, Stop::Exit(16)));
}

#[test]
fn measuring_starts_in_mid_block_follows_tail_calls_and_ends_at_a_long_jump() {
    let program = assembly(
        "push $back; nop; .globl f; f: nop; jmp g; back: mov %rsp, %rbx; call h; out: jmp end
         g: ret; .globl h; h: mov %rbx, %rsp; mov $out, %eax; jmp *%rax; end:",
    );
    for name in ["f", "h"] {
        let outcome = program.run_both_ways(&Options { measure: Some(program.address(name)), ..Options::default() });
        assert_eq!((outcome.entries, outcome.totals.instructions), (1, 3), "{name}");
    }
}

const MAKE_CODE_WRITABLE: &str =
    "mov $_start, %edi; and $-4096, %edi; mov $4096, %esi; mov $7, %edx; mov $10, %eax; syscall";

#[test]
fn patched_code_runs_as_patched() {
    let program = assembly(&format!(
        "call get; mov %eax, %ebx; {MAKE_CODE_WRITABLE}; movl $40, get + 1; mov $5, %edx; mov $10, %eax; syscall
         call get; lea (%rax, %rbx), %edi; jmp 1f; .globl get; get: mov $2, %eax; ret; 1:"
    ));
    let outcome = program.run();
    assert_eq!((&outcome.stop, outcome.totals.instructions), (&Stop::Exit(42), 21));
    let patches: Vec<_> =
        outcome.patches.iter().map(|patch| (patch.address, &patch.before[..], &patch.after[..])).collect();
    assert_eq!(patches, [(program.address("get") + 1, &[2][..], &[40][..])]);
}

#[test]
fn a_store_can_patch_the_next_instruction_again_and_again() {
    let outcome = assembly(&format!(
        "{MAKE_CODE_WRITABLE}; xor %edi, %edi; mov $10, %ecx
         1: cmp $6, %ecx; movb %cl, 2f + 2; 2: adc $0, %edi; dec %ecx; jne 1b"
    ))
    .run();
    assert_eq!((outcome.stop, figures(outcome.totals)), (Stop::Exit(55 + 5), (60, 0, 10)));
}

#[test]
fn a_patch_can_change_what_is_counted() {
    let outcome = assembly(&format!(
        "call f; {MAKE_CODE_WRITABLE}; mov $new, %esi; mov $f, %edi; mov $3, %ecx; rep movsb; call f; jmp 1f
         f: mov (%rsp), %eax; ret; new: nop; nop; nop; 1:"
    ))
    .run();
    assert_eq!(figures(outcome.totals), (3 + 6 + 3 + 4 + 5 + 3, 2 + 3 + 1, 1 + 3 + 1));
}
