//! Recorded steps.

use crate::support::{Program, SUM, assembly, c, everything};
use optbook_machine::{Argument, Options, Outcome, StepLimits, Trace};

fn keeping(limits: StepLimits) -> Options {
    Options { steps: Some(limits), ..Options::default() }
}

fn sum(program: &Program, n: u32, options: &Options) -> Outcome {
    let mut machine = program.machine(options);
    let array = machine.allocate(&(0..n).flat_map(u32::to_le_bytes).collect::<Vec<_>>(), 4).unwrap();
    machine.call(program.address("sum"), &[Argument::Long(array), Argument::Int(n)])
}

/// Replays a trace. Each read must find the bytes that the replay holds.
fn replay(trace: &Trace, mut each: impl FnMut(&optbook_machine::State)) {
    for stretch in &trace.stretches {
        let mut state = stretch.start.clone();
        for step in &stretch.steps {
            for read in &step.reads {
                assert_eq!(state.read(read.address, read.bytes.len()), Some(&read.bytes[..]));
            }
            state.apply(step);
            each(&state);
        }
    }
}

#[test]
fn a_short_run_is_kept_whole() {
    let outcome = sum(&c(SUM, "-O0"), 4, &everything());
    let trace = outcome.trace.unwrap();
    assert_eq!((trace.stretches.len(), trace.stretches[0].steps.len()), (1, 57));
    let mut last = None;
    replay(&trace, |state| last = Some((state.registers[0], state.frames.len())));
    assert_eq!(last, Some((6, 0)));
}

#[test]
fn a_long_run_keeps_the_first_iterations_and_the_way_out() {
    let outcome = sum(&c(SUM, "-O0"), 10_000, &everything());
    let [first, last] = &outcome.trace.unwrap().stretches[..] else { panic!("one gap was expected") };
    assert!((3 * 11..5 * 11).contains(&first.steps.len()) && last.steps.len() < 30);
    assert_eq!((first.steps.len() + last.steps.len()) as u64 + last.skipped, outcome.totals.instructions);
}

#[test]
fn the_state_after_a_gap_is_that_of_an_unbroken_trace() {
    let source = "int table[12][12]; int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main(void) {
            char text[4];
            sys(0, 0, (long)text, 4);
            for (int i = 0; i < 12; i++) for (int j = 0; j < 12; j++) table[i][j] = i * j + text[j & 3] * 0.5;
            return fib(table[1][0] & 15);
        }";
    for flags in ["-O0", "-O3"] {
        let program = c(source, flags);
        let trace = |limits| {
            let mut machine = program.machine(&keeping(limits));
            machine.set_stdin(b"2345");
            machine.run(&[]).trace.unwrap()
        };
        let mut whole = Vec::new();
        let unbroken = trace(StepLimits { whole: 1 << 20, most: 1 << 20, ..StepLimits::default() });
        replay(&unbroken, |state| {
            whole.push((state.registers, state.flags, state.xmm, state.frames.clone(), state.totals))
        });
        let (parts, mut kept) = (trace(StepLimits { most: 400, ..StepLimits::default() }), 0);
        replay(&parts, |state| {
            let expected = &whole[state.totals.instructions as usize - 1];
            assert_eq!(&(state.registers, state.flags, state.xmm, state.frames.clone(), state.totals), expected);
            kept += 1;
        });
        assert!(parts.stretches.len() > 2 && kept <= 400, "{flags}");
    }
}

#[test]
fn a_step_holds_only_what_changed() {
    let trace =
        assembly("mov $7, %ecx; movd %ecx, %xmm3; push %rcx; cmp $7, %ecx").run_with(&everything()).trace.unwrap();
    let steps = &trace.stretches[0].steps;
    assert_eq!((&steps[0].registers[..], steps[0].flags), (&[(1, 7)][..], None));
    assert_eq!(steps[1].xmm, [(3, 7u128.to_le_bytes())]);
    assert_eq!(
        (steps[2].writes[0].address, &steps[2].writes[0].bytes[..]),
        (steps[2].registers[0].1, &7u64.to_le_bytes()[..])
    );
    assert_eq!(steps[3].flags, Some(0x44));
}

#[test]
fn accesses_are_split_by_region() {
    let regions = sum(&c(SUM, "-O0"), 10, &everything()).regions.unwrap();
    assert_eq!(
        (regions.heap.reads, regions.stack.reads, regions.stack.writes, regions.deepest_stack),
        (10, 65, 25, 36)
    );
    let regions = assembly("incl x; sub $100, %rsp; .data; x: .long 0").run_with(&everything()).regions.unwrap();
    assert_eq!((regions.globals.reads, regions.globals.writes, regions.deepest_stack), (1, 1, 100));
}
