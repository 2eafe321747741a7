//! Many calls on one machine, as the exercise checker and the REPL make them.

use crate::support::{SUM, assembly, c};
use optbook_machine::Argument::{Double, Float, Int, Long};
use optbook_machine::{Access, Fault, Options, Outcome, Returned, Stop};

fn returned(outcome: Outcome) -> Returned {
    match outcome.stop {
        Stop::Return(returned) => returned,
        other => panic!("{other:?}"),
    }
}

#[test]
fn arguments_go_in_registers_and_then_on_the_stack() {
    let program = c(
        "double mix(int a, float x, long b, int c, int d, int e, int f, int g, double y, long h) {
             return a + x * b + c + d + e + f + 100 * g + y * h;
         }",
        "-O2",
    );
    let arguments =
        [Int(-1i32 as u32), Float(0.5), Long(4), Int(1), Int(1), Int(1), Int(1), Int(2), Double(0.25), Long(2)];
    let result = returned(program.machine(&Options::default()).call(program.address("mix"), &arguments));
    assert_eq!((f64::from_bits(result.xmm0), result.clobbered), (205.5, vec![]));
}

#[test]
fn breaking_the_calling_convention_shows() {
    let program = assembly(".globl f, g; f: xor %ebx, %ebx; std; ret $8; g: mov %rdi, %rax; shr $32, %rax; ret");
    let mut machine = program.machine(&Options::default());
    assert_eq!(returned(machine.call(program.address("f"), &[])).clobbered, ["rbx", "rsp", "DF"]);
    let upper_half = returned(machine.call(program.address("g"), &[Int(1)]));
    assert!(upper_half.rax != 0 && upper_half.clobbered.is_empty());
}

#[test]
fn an_overrun_faults_every_time() {
    let program = c(SUM, "-O2");
    let mut machine = program.machine(&Options::default());
    let buffer = machine.allocate(&[1; 12], 4).unwrap();
    for _ in 0..3 {
        let Stop::Fault { fault, .. } = machine.call(program.address("sum"), &[Long(buffer), Int(4)]).stop else {
            panic!()
        };
        assert_eq!(fault, Fault::Overrun { access: Access::Read, address: buffer + 12, buffer, size: 12 });
    }
}

#[test]
fn a_machine_stays_exact_after_faults_and_limits() {
    let program = c("int f(int a, int b) { while (a < 0) {} return a / b; }", "-O0");
    let (mut machine, f) = (program.machine(&Options { budget: 1001, ..Options::default() }), program.address("f"));
    let first = machine.call(f, &[Int(6), Int(3)]);
    for _ in 0..5 {
        assert!(matches!(machine.call(f, &[Int(6), Int(0)]).stop, Stop::Fault { fault: Fault::DivisionByZero, .. }));
        assert_eq!(machine.call(f, &[Int(u32::MAX), Int(1)]).totals.instructions, 1001);
        assert_eq!(machine.call(f, &[Int(6), Int(3)]), first);
    }
    machine.set_measure(Some(f));
    assert_eq!(machine.call(f, &[Int(6), Int(3)]), Outcome { entries: 1, ..first });
}

#[test]
fn restoring_puts_back_data_code_and_buffers() {
    let program = c("int total = 5, zero[2000]; int add(int x) { return total += x + zero[1999]++; }", "-O2");
    let (mut machine, add) = (program.machine(&Options::default()), program.address("add"));
    assert_eq!(returned(machine.call(add, &[Int(1)])).rax, 6);
    let snapshot = machine.snapshot();
    for _ in 0..3 {
        let buffer = machine.allocate(b"abc", 1).unwrap();
        assert_eq!(returned(machine.call(add, &[Int(10)])).rax, 17);
        machine.write(add, &[0x31, 0xc0, 0xc3]).unwrap();
        assert_eq!(returned(machine.call(add, &[])).rax, 0);
        assert_eq!(machine.read(buffer, 3).unwrap(), b"abc");
        machine.restore(&snapshot);
        assert!(machine.read(buffer, 3).is_err());
    }
}

#[test]
fn a_further_executable_shares_the_memory() {
    let first = c("int total = 5; int bump(int x) { return total += x; }", "-O2");
    let flags = format!("-O2 -Wl,-Ttext-segment=0x800000,--defsym=bump={}", first.address("bump"));
    let second = c("int bump(int); int twice(int x) { bump(x); return bump(x); }", &flags);
    let mut machine = first.machine(&Options::default());
    machine.call(first.address("bump"), &[Int(1)]);
    assert!(machine.load(&first.executable).is_err());
    machine.load(&second.executable).unwrap();
    assert_eq!(returned(machine.call(second.address("twice"), &[Int(10)])).rax, 26);
}
