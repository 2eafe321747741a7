//! A run that goes wrong says what happened, on which line, and through which calls.

use crate::support::{assert_has, counts, folder};

pub fn check(flags: &str, body: &str, words: &str) {
    let source = format!(
        "#include <stdio.h>\n__attribute__((noinline)) int f(int n, int *p, char *s) {{\n{body}\n}}\n\
         volatile int zero;\nint main(void) {{\nputs(\"before\");\nreturn 1 + f(zero, (int *)(long)zero, \"text\" + zero);\n}}\n"
    );
    let ran = folder(&[("main.c", &source)]).feed(&format!("run main.c {flags} --max-instructions 5000000"), "");
    assert_has(&ran.stderr, &[words, "in f at main.c:3", "instructions"]);
    assert!(ran.stdout == "before\n" && ran.status != Some(0), "{ran:?}");
    assert!(ran.stderr.contains("in main at main.c:8") || ran.stderr.contains("more calls"), "{}", ran.stderr);
}

#[test]
fn each_fault_teaches() {
    for level in ["-O0", "-O2"] {
        check(level, "return *p;", "null pointer");
        check(level, "return p[100000000];", "no memory");
        check(level, "return *s = 1;", "read-only");
        check(level, "return 7 / n;", "by zero");
        check(level, "for (;;) *(volatile char *)s;", "budget");
    }
    check("-O0", "int a[100]; a[n] = 1; return f(n, a, s) + 1;", "stack overflowed");
}

#[test]
fn faults_in_assembly_have_their_lines_too() {
    for (instruction, words) in [("movaps (%rsp), %xmm0", "multiple of 16"), ("rdtsc", "`rdtsc`")] {
        let folder = folder(&[("f.s", &format!("\t.globl f\nf:\tnop\n\t{instruction}\n\tret\n"))]);
        assert_has(&folder.feed("run f.s --call 'f()'", "").stderr, &[words, "f.s:3"]);
    }
}

#[test]
fn json_tells_of_a_stop_with_the_counts_so_far() {
    let folder = folder(&[
        ("main.c", "int main(void) { for (;;) {} }"),
        ("null.c", "int main(void) { return *(volatile int *)0; }"),
    ]);
    let report = folder.json("run main.c --max-instructions 1000");
    assert_eq!((report["stop"].as_str(), counts(&report)[0]), (Some("limit"), 1000));
    assert_eq!(folder.json("run null.c")["stop"], "fault");
}
