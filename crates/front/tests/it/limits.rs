//! Long and deep input is either taken or refused with a message. None of it overflows the stack.

use crate::support::{analyze, messages};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// A function with `before` repeated, then `middle`, then `after` repeated.
fn repeated([start, before, middle, after, end]: [&str; 5], times: usize) -> String {
    let (before, after) = (before.repeat(times), after.repeat(times));
    format!("struct s {{ struct s *next; }} *p; int f(int a) {{ {start}{before}{middle}{after}{end} return a; }}")
}

fn assert_limit(shape: [&str; 5], taken: usize, refused: usize) {
    assert!(analyze(&repeated(shape, taken)).unit.is_some(), "{shape:?}: {:?}", messages(&repeated(shape, taken)));
    let messages = messages(&repeated(shape, refused));
    assert!(messages.len() == 1 && messages[0].contains("limit"), "{shape:?}: {messages:?}");
}

#[test]
fn chains_may_be_long() {
    let shapes = [
        ["", "a + ", "a", "", ";"],
        ["", "a, ", "a", "", ";"],
        ["", "a = ", "a", "", ";"],
        ["", "a && ", "a", "", ";"],
        ["", "a ? 1 : ", "a", "", ";"],
        ["", "", "p", "->next", ";"],
        ["", "if (a) a++; else ", "a--;", "", ""],
    ];
    shapes.into_iter().for_each(|shape| assert_limit(shape, 20_000, 60_000));
}

#[test]
fn nesting_is_limited() {
    let shapes = [
        ["", "(", "a", ")", ";"],
        ["", "{", "", "}", ""],
        ["", "- ", "a", "", ";"],
        ["", "(int)", "a", "", ";"],
        ["", "f(", "a", ")", ";"],
        ["", "({", "a;", "});", ""],
        ["", "while (a) ", ";", "", ""],
        ["", "sizeof ", "a", "", ";"],
        ["", "typeof(", "int", ")", " x;"],
        ["int ", "(", "x", ")", ";"],
        ["int ", "*", "x", "", ";"],
        ["int ", "", "x", "[1]", ";"],
        ["int x = ", "{", "1", "}", ";"],
        ["", "struct {", "int x;", "} x;", ""],
    ];
    shapes.into_iter().for_each(|shape| assert_limit(shape, 250, 20_000));
}

#[test]
fn small_programs_cannot_ask_for_huge_things() {
    let doubling: String = (0..40).map(|n| format!("typedef void (*t{})(t{n}, t{n});", n + 1)).collect();
    let cases = [
        "char a[1L << 40];",
        "char a[] = {[1L << 40] = 1};",
        "char a[1 << 30] = {[1 << 29] = 1};",
        "char a[1 << 30] = {[0 ... (1 << 30) - 1] = 1};",
        &format!("int f({}int);", "int, ".repeat(5000)),
        &format!("typedef int t0; {doubling}"),
    ];
    for text in cases {
        assert!(messages(text)[0].contains("limit"), "{text}: {:?}", messages(text));
    }
}

#[test]
fn only_the_first_errors_are_shown() {
    assert_eq!(messages(&"int = ;".repeat(1000)).len(), 20);
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_program_is_compiled_or_gets_an_error(edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4)) {
        let mut input = crate::support::preprocessed(include_str!("diagnostics/sound.c"));
        for [from, to] in edits {
            let last = input.tokens.len() - 1;
            input.tokens[to.index(last)] = input.tokens[from.index(last)];
        }
        let analysis = optbook_front::analyze(&input);
        let is_refused = analysis.diagnostics.iter().any(|it| it.is_error() && it.place.is_known());
        prop_assert_eq!(analysis.unit.is_none(), is_refused);
    }
}
