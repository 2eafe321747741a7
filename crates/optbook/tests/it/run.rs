//! `optbook run`.

use crate::support::{SMALL_CALL, SUM, assert_has, counts, folder};
use serde_json::json;

#[test]
fn the_array_sum_meets_its_figures() {
    let folder = folder(&[("sum.c", SUM)]);
    let run = |level| folder.json(&format!("run {level} sum.c --call 'sum_array((int[1000]){{3, 1, 4}}, 1000)'"));
    let (plain, optimized) = (run("-O0"), run("-O2"));
    assert_eq!(
        [&plain["stop"], &plain["exit_code"], &plain["result"], &optimized["result"]],
        [&json!("exit"), &json!(0), &json!("8"), &json!("8")]
    );
    assert!((9_000..14_020).contains(&counts(&plain)[0]));
    let [instructions, reads, writes] = counts(&optimized);
    assert!(instructions <= 4010 && reads <= 1001 && writes == 0, "{}", optimized["counts"]);
}

#[test]
fn the_program_has_its_streams_arguments_and_status() {
    let source = r#"#include <stdio.h>
        int main(int argc, char **argv) { int n; scanf("%d", &n); printf("%s %d\n", argv[1], 2 * n); return argc + 5; }"#;
    let ran = folder(&[("main.c", source)]).feed("run main.c -- twice", "21\n");
    assert_eq!((ran.status, ran.stdout.as_str()), (Some(7), "twice 42\n"));
    assert_has(&ran.stderr, &["instructions", "reads", "writes"]);
}

#[test]
fn a_call_keeps_its_callee_and_hides_its_arguments() {
    let source = "struct point { int x; double y; };
        static int square(int x) { return x * x; }
        static struct point flip(struct point p) { return (struct point){-p.x, -p.y}; }
        const char *greet(void) { return \"hello\"; }";
    let folder = folder(&[("f.c", source)]);
    for flags in ["-O0", "-O2", "-O2 -flto"] {
        let call = |expression| folder.json(&format!("run {flags} f.c --call '{expression}'"));
        assert_eq!(call("square(7)")["result"], "49");
        assert_has(call("flip((struct point){1, 2.5})")["result"].as_str().unwrap(), &["-1", "-2.5"]);
        assert_has(call("greet()")["result"].as_str().unwrap(), &["hello"]);
    }
    assert_has(&folder.feed("run -O2 f.c --call 'square(7)' --by instruction", "").stderr, &["imul"]);
    assert_has(&folder.error("run f.c --call 'cube(7)'"), &["cube"]);
}

#[test]
fn a_name_that_several_files_define_means_the_exported_function() {
    let folder = folder(&[
        ("a.c", "static int f(void) { return 1; } int a(void) { return f(); }"),
        ("b.c", "static int f(void) { return 2; } int b(void) { return f(); }"),
        ("c.c", "int f(void) { return 3; }"),
    ]);
    assert_eq!(folder.json("run a.c b.c c.c --call 'f()'")["result"], "3");
    assert_has(&folder.error("run a.c b.c --call 'f()'"), &["`f`", "a.c", "b.c"]);
}

#[test]
fn measuring_a_function_that_never_ran_is_an_error() {
    let source =
        "static int one(void) { return 1; } int never(void) { return 2; } int main(void) { return one() - 1; }";
    let folder = folder(&[("main.c", source)]);
    assert_eq!(counts(&folder.json("run -O0 main.c --measure one")), [5, 2, 1]);
    assert_has(&folder.error("run -O2 main.c --measure one"), &["`one`", "inlined"]);
    assert_has(&folder.error("run -O2 main.c --measure never"), &["`never`"]);
    assert_has(&folder.error("run -O2 main.c --measure nothing"), &["`nothing`"]);
}

#[test]
fn the_parts_add_up_to_the_totals() {
    let report = folder(&[("sum.c", SUM)]).json(&format!("run sum.c {SMALL_CALL}"));
    for part in ["functions", "lines"] {
        let sum: u64 = report[part].as_array().unwrap().iter().map(|each| counts(each)[0]).sum();
        assert_eq!(sum, counts(&report)[0], "{part}");
    }
}

#[test]
fn models_run_on_request_and_say_that_they_are_models() {
    let folder = folder(&[("sum.c", SUM)]);
    assert!(folder.json(&format!("run sum.c {SMALL_CALL}"))["counts"].get("cycles").is_none());
    let ran = folder.feed(&format!("run sum.c {SMALL_CALL} --cycles --regions --data-cache 1024,2,32"), "");
    assert_has(&ran.stderr, &["estimated cycles", "model: 1,024 bytes, 2 ways", "deepest stack"]);
    assert_has(&folder.error(&format!("run sum.c {SMALL_CALL} --data-cache 1000,3,64")), &["power of two"]);
}

#[test]
fn hand_written_assembly_counts_alike() {
    let folder = folder(&[("f.s", "\t.globl f\nf:\tpush %rdi\n\tincl (%rsp)\n\tpop %rax\n\tret\n")]);
    let report = folder.json("run f.s --call 'f(41)'");
    assert_eq!((counts(&report), report["result"].as_str()), ([4, 3, 2], Some("42")));
}
