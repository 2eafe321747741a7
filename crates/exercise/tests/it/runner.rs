use crate::{Class, assert_has, expect_in};
use std::process::Command;
use std::time::Duration;

#[test]
fn every_exercise_of_the_course_is_sound() {
    let report = expect_in(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref(), 0, &["verify"]);
    assert_has(&report, &[" 0 failed"]);
}

#[test]
fn every_scaffold_is_sound() {
    let kinds = ["predict", "budget", "blocker", "flags", "passes", "counterexample", "assembly", "ir", "pass"];
    assert_has(&Class::with(&kinds).expect(0, &["verify"]), &["9 passed"]);
}

#[test]
fn verify_notices_a_cheat_that_passes() {
    let class = Class::with(&["budget"]);
    class.write("exercises/budget/cheats/honest.c", class.read("exercises/budget/solution.c"));
    assert_has(&class.expect(1, &["verify"]), &["honest.c` passes"]);
}

#[test]
fn failures_show_a_small_input_or_the_hottest_lines() {
    let class = Class::with(&["budget", "assembly"]);
    assert_has(&class.expect(1, &["check", "budget"]), &["with a budget of", "budget.c:3", "answers/budget.c"]);
    let library = "long triangle(int n) { static char b[4000]; static volatile int size = 4000; \
        __builtin_memset(b, n, size); return (n < 0 ? 0 : n * (n + 1L) / 2) + b[0] - (char)n; }";
    class.write("answers/budget.c", library);
    assert_has(&class.expect(1, &["check", "budget"]), &["memset()"]);
    class.write("answers/budget.c", "long triangle(int n) { return 0; }");
    assert_has(&class.expect(1, &["check", "budget"]), &["n = 1\n", "expected: 1", "yours: 0"]);
    class
        .write("answers/assembly.s", ".globl times_five\ntimes_five: leaq (%rdi,%rdi,4), %rbx\nmovq %rbx, %rax\nret\n");
    assert_has(&class.expect(1, &["check", "assembly"]), &["`rbx`"]);
}

#[test]
fn a_right_answer_passes_however_it_is_typed() {
    let class = Class::with(&["predict", "counterexample"]);
    for answer in ["n+1", "\u{feff}# mine\r\n 1 + 1*N \r\n", "ｎ＋１", "reads = n + ১"] {
        class.write("answers/predict.txt", answer);
        class.expect(0, &["check", "predict"]);
    }
    for answer in ["x = -1", "-7", "x＝－１,００１", "x = INT_MIN + 1;"] {
        class.write("answers/counterexample.txt", answer);
        class.expect(0, &["check", "counterexample"]);
    }
}

#[test]
fn a_handout_checks_answers_and_holds_no_solution() {
    let class = Class::with(&["predict", "budget", "assembly"]);
    class.expect(0, &["export", "homework"]);
    let files = std::fs::read_dir(class.path("homework/exercises/assembly")).unwrap();
    let mut names: Vec<_> = files.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["exercise.toml", "expected.json", "starter.s"]);
    let handout = class.path("homework");
    expect_in(&handout, 1, &["check", "budget"]);
    expect_in(&handout, 2, &["solution", "predict"]);
    class.write("homework/answers/budget.c", class.read("exercises/budget/solution.c"));
    class.write("homework/answers/predict.txt", "n + 1");
    expect_in(&handout, 0, &["check", "budget"]);
    expect_in(&handout, 0, &["check", "predict"]);
}

#[test]
fn the_watch_loop_checks_each_save() {
    let class = Class::with(&["budget", "predict"]);
    let tmux = |arguments: &[&str]| {
        let output =
            Command::new("tmux").arg("-S").arg(class.path("tmux")).args(arguments).current_dir(class.path("")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let wait_for = |text: &str| {
        let screens =
            (0..600).map(|_| tmux(&["capture-pane", "-p"])).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
        assert!(
            screens.into_iter().any(|screen| screen.contains(text)),
            "no `{text}` in:\n{}",
            tmux(&["capture-pane", "-p"])
        );
    };
    tmux(&["new-session", "-d", "-x", "120", "-y", "50", env!("CARGO_BIN_EXE_exercise"), "--lang", "en"]);
    wait_for("Not yet.");
    tmux(&["send-keys", "h"]);
    wait_for("Hint 1 of 1");
    class.write("answers/budget.c", class.read("exercises/budget/solution.c"));
    wait_for("1 of 2 passed");
    tmux(&["send-keys", "n"]);
    wait_for("Count the reads");
    tmux(&["send-keys", "l", "Up", "Enter"]);
    wait_for("Passed.");
    // In a narrow window, lines break between words.
    tmux(&["resize-window", "-x", "43"]);
    wait_for("1 of 2\npassed");
    tmux(&["send-keys", "q"]);
}
