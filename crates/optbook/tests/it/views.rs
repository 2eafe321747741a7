//! `optbook trace`, `compare` and `repl`.

use crate::support::{SMALL_CALL, SUM, assert_has, counts, folder};

#[test]
fn a_trace_speaks_of_the_variables() {
    let folder = folder(&[("sum.c", SUM)]);
    assert_has(&folder.ok(&format!("trace -O0 sum.c {SMALL_CALL}")), &["sum.c:4", "total = 8", "i = 3", "stack slot"]);
    assert_has(&folder.ok(&format!("trace -O2 sum.c {SMALL_CALL}")), &["(total) = 8"]);
}

#[test]
fn a_long_trace_says_what_it_leaves_out() {
    let text = folder(&[("sum.c", SUM)]).ok("trace sum.c --call 'sum_array((int[5000]){7}, 5000)'");
    assert_has(&text, &["instructions left out", "i = 1", "i = 5000", "ret"]);
    assert!(text.lines().count() < 200, "{text}");
}

#[test]
fn compare_gives_each_variant_the_counts_that_run_gives() {
    let folder = folder(&[("sum.c", SUM)]);
    let reports = folder.json(&format!("compare sum.c {SMALL_CALL} --levels O0,O2"));
    for (index, level) in ["-O0", "-O2"].into_iter().enumerate() {
        assert_eq!(counts(&reports[index]), counts(&folder.json(&format!("run {level} sum.c {SMALL_CALL}"))));
    }
    assert_has(&folder.ok(&format!("compare sum.c {SMALL_CALL}")), &["optbook -O0", "optbook -O3", "100%"]);
}

#[test]
fn the_repl_keeps_its_state_through_errors_and_faults() {
    let input = "int x = 20;\nint twice(int n) {\n return 2 * n;\n}\nx += 1;\nnonsense(\n)\n*(volatile int *)0\ntwice(x)\n:asm twice\n";
    let ran = folder(&[]).feed("repl", input);
    assert_has(&ran.stdout, &["null pointer", "\n42\n", "ret"]);
    assert_has(&ran.stderr, &["nonsense"]);
    assert_eq!(ran.status, Some(0));
}

#[test]
fn the_repl_takes_computed_initializers_in_redefinitions_and_open_arrays() {
    let input = "int n = 3;\nint x = 5;\nint x = n * 2;\nint a[] = {n, x, n + x,}, b=n;\n";
    assert_has(&folder(&[]).feed("repl", input).stdout, &["x = 6", "a = {3, 6, 9}", "b = 3"]);
}

#[test]
fn the_repl_sees_a_run_time_constant_that_an_earlier_input_set() {
    let input =
        "#include <runtime_const.h>\nunsigned shift = 2;\nruntime_const_init(shift);\n64 >> runtime_const(shift)\n";
    assert_has(&folder(&[]).feed("repl", input).stdout, &["\n16\n"]);
}
