//! `optbook cc` and `optbook opt`.

use crate::support::{SUM, assert_has, counts, folder};

const MAIN: &str = r#"#include <stdio.h>
int sum_array(int *, int);
int main(void) { printf("%d\n", sum_array((int[]){3, 1, FOUR}, 3)); return 3; }
"#;

#[test]
fn each_stage_can_be_taken_up_again() {
    let folder = folder(&[("sum.c", SUM), ("main.c", MAIN)]);
    assert_has(&folder.ok("cc -E -DFOUR=4 main.c"), &["{3, 1, 4}"]);
    for stage in ["-S", "-c", "-S -emit-llvm"] {
        folder.ok(&format!("cc -O2 -Wall -std=c11 {stage} sum.c"));
    }
    for part in ["sum.s", "sum.o", "sum.ll"] {
        folder.ok(&format!("cc -D FOUR=4 main.c {part} -lm -static -o program"));
        let ran = folder.feed("run program", "");
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(3), "8\n"), "{part}");
    }
    assert_has(&folder.ok("cc -S -masm=intel -o - sum.c"), &["push", "[rbp"]);
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn the_executable_runs_natively() {
    let folder = folder(&[("sum.c", SUM), ("main.c", MAIN)]);
    for level in ["-O0", "-Og", "-O1", "-O2", "-O3", "-Os"] {
        folder.ok(&format!("cc {level} -g -DFOUR=4 main.c sum.c"));
        let ran = folder.command("env", "./a.out", "");
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(3), "8\n"), "{level}");
    }
}

#[test]
fn an_error_has_its_place_and_leaves_no_output() {
    let folder = folder(&[("bad.c", "int main(void) {\n    return x;\n}\n"), ("main.c", MAIN)]);
    assert_has(&folder.error("cc bad.c -o bad"), &["bad.c:2:12", "`x`"]);
    assert_has(&folder.error("cc -DFOUR=4 main.c -o bad"), &["sum_array"]);
    assert_has(&folder.error("cc missing.c -o bad"), &["missing.c"]);
    assert_has(&folder.error("cc -fno-such-pass main.c -o bad"), &["such-pass"]);
    assert!(!folder.has("bad"));
}

#[test]
fn link_time_optimization_sees_across_files() {
    let main =
        "int twice(int); int main(void) { int t = 0; for (int i = 0; i < 100; i++) t += twice(i); return t != 9900; }";
    let folder = folder(&[("twice.c", "int twice(int x) { return 2 * x; }"), ("main.c", main)]);
    let calls = |flags: &str| {
        folder.ok(&format!("cc {flags} -c twice.c main.c"));
        let report = folder.json(&format!("run {flags} twice.o main.o --measure main"));
        assert_eq!(report["exit_code"], 0);
        report["counts"]["calls"].as_u64().unwrap()
    };
    assert_eq!((calls("-O2"), calls("-O2 -flto")), (100, 0));
}

#[test]
fn a_profile_is_recorded_and_used() {
    let source = "volatile int sink;
        int main(void) {
            for (int i = 1; i < 1000; i++) {
                if (sink == i) { sink = 1; sink = 2; } else sink = 0;
            }
            return 0;
        }";
    let folder = folder(&[("main.c", source)]);
    let before = folder.json("run -O2 main.c --profile-out main.profile");
    let after = folder.json("run -O2 main.c -fprofile-use=main.profile");
    assert!(
        counts(&after)[0] <= counts(&before)[0] && after["counts"]["taken"].as_u64().unwrap() < 1100,
        "{}",
        after["counts"]
    );
    assert_has(&folder.error("cc -O2 main.c -fprofile-use=main.c"), &["profile"]);
}

#[test]
fn a_profile_serves_other_flags_and_other_calls() {
    let source = "volatile int sink;
        void work(int n) { for (int i = 1; i < n; i++) if (sink == i) { sink = 1; sink = 2; } else sink = 0; }";
    let folder = folder(&[("work.c", source)]);
    folder.ok("run -O2 -DTRAINING work.c --call 'work(100)' --profile-out work.profile");
    for flags in ["-DTRAINING", "-DRELEASE", "-DRELEASE -flto"] {
        let ran = folder.feed(&format!("run -O2 {flags} work.c --call 'work(1000)' -fprofile-use=work.profile"), "");
        assert!(ran.status == Some(0) && !ran.stderr.contains("warning"), "{flags}: {}", ran.stderr);
    }
}

#[test]
fn a_profile_counts_the_source_exactly_whatever_was_unrolled() {
    let source = "#include <stdio.h>
        volatile int sink;
        void weigh(int i) { sink = i; }
        int main(void) { int n; scanf(\"%d\", &n); for (int i = 0; i < n; i++) weigh(i); }";
    let folder = folder(&[("main.c", source)]);
    folder.feed("run -O3 main.c --profile-out main.profile", "1000");
    assert_has(
        &folder.feed("cc -O3 main.c -fprofile-use=main.profile -fopt-info", "").stderr,
        &["`weigh` (calls: 1000)"],
    );
}

#[test]
fn opt_runs_just_the_passes_asked_for() {
    let folder = folder(&[("sum.c", SUM)]);
    let plain = folder.ok("cc -S -emit-llvm -o - sum.c");
    let promoted = folder.feed("opt --passes mem2reg,dce -", &plain).stdout;
    assert!(plain.contains("alloca") && promoted.contains("phi") && !promoted.contains("alloca"), "{promoted}");
    assert_has(&folder.error("opt --passes mem2rag sum.c"), &["mem2rag", "mem2reg"]);
}

#[test]
fn any_line_end_ends_a_comment() {
    let assembly = "# seven\n.globl f\nf: movl $7, %eax\nret\n";
    let ir = "; seven\ndefine i32 @f() {\nentry:\n  ret i32 7\n}\n";
    for line_end in ["\r\n", "\r"] {
        for (name, text) in [("f.s", assembly), ("f.ll", ir)] {
            let main = "int f(void); int main(void) { return f(); }";
            let folder = folder(&[(name, &text.replace('\n', line_end)), ("main.c", main)]);
            assert_eq!(folder.json(&format!("run main.c {name} --call 'f()'"))["result"], "7", "{name}");
        }
    }
}

#[test]
fn takes_the_flags_of_makefiles() {
    let folder = folder(&[("a.c", "#include \"a.h\"\nint main(void) { return 0; }"), ("a.h", "")]);
    assert_eq!(folder.ok("cc -E -P a.c"), "int main(void) { return 0; }\n");
    assert_eq!(folder.ok("cc -MM a.c"), "a.o: a.c a.h\n");
    folder.ok("cc -O3 -pthread -gdwarf-4 -Wl,-z,relro -Xlinker --gc-sections -fno-unswitch-loops a.c");
    assert_has(&folder.error("run a.c -L. -lmissing"), &["libmissing.a"]);
}

#[test]
fn passes_go_by_their_gcc_names_too() {
    let source = "void g(int); void f(void) { for (int i = 0; i < 3; i++) g(i); } void h(void) { g(1); }";
    let folder = folder(&[("a.c", source)]);
    let assembly = folder.ok("cc -O3 -fno-unroll-loops -fno-optimize-sibling-calls -S -o - a.c");
    assert_eq!(assembly.matches("call").count(), 2, "{assembly}");
}
