//! The models, on cases that can be worked out by hand.

use crate::support::assembly;
use optbook_machine::{Caches, Core, Counts, Error, Geometry, Machine, Options};

/// The counts of a thousand turns of a loop.
fn looping(body: &str) -> Counts {
    let program =
        assembly(&format!("mov $1000, %r8d; mov $data, %r9d; 1: {body}; dec %r8d; jne 1b; .bss; data: .zero 1 << 23"));
    program.run_with(&Options { cycles: Some(Core::default()), ..Options::default() }).totals
}

#[test]
fn a_walk_misses_once_for_each_line() {
    assert_eq!(looping("mov (%r9), %eax; add $8, %r9").data_misses, 125);
    assert_eq!(looping("mov (%r9), %eax; add $4096, %r9").data_misses, 1000);
}

#[test]
fn a_pattern_is_learnt_and_chance_is_not() {
    assert!(looping("test $1, %r8d; je 2f; nop; 2:").mispredictions < 20);
    let random = looping("imul $1103515245, %eax, %eax; add $12345, %eax; js 2f; nop; 2:");
    assert!((400..600).contains(&random.mispredictions), "{random:?}");
}

#[test]
fn cycles_follow_the_longest_chain_or_the_width() {
    let per_turn = |body| (looping(body).cycles + 500) / 1000;
    assert_eq!(per_turn("imul %eax, %eax; imul %eax, %eax"), 6);
    assert_eq!(per_turn("imul %eax, %eax; imul %ecx, %ecx"), 3);
    assert_eq!(per_turn(".rept 18; mov $1, %eax; .endr"), 5);
    assert_eq!(per_turn("incl (%rsp)"), 5, "a load waits for the store before it");
}

#[test]
fn impossible_parameters_are_refused() {
    let caches = Some(Caches { data: Geometry { size: 1000, ways: 3, line: 64 }, ..Caches::default() });
    let cycles = Some(Core { window: 0, ..Core::default() });
    for options in [Options { caches, ..Options::default() }, Options { cycles, ..Options::default() }] {
        assert!(matches!(Machine::new(&assembly("nop").executable, &options), Err(Error::Parameters(_))));
    }
}
