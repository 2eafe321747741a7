use crate::{Class, assert_has};
use serde_json::Value;

#[test]
fn a_misbehaving_submission_costs_only_its_own_marks() {
    let class = Class::with(&["budget", "predict", "assembly"]);
    let solution = class.path("exercises/budget/solution.c");
    let includes = format!("#include \"{}\"", solution.display());
    let submissions: &[(&str, &[u8], &str)] = &[
        ("loops", b"long triangle(int n) { for (;;); }", "still running"),
        ("faults", b"long triangle(int n) { return *(int *)0; }", "null pointer"),
        ("recurses", b"long triangle(int n) { return triangle(n) + 1; }", "stack overflowed"),
        (
            "floods",
            b"#include <stdio.h>\nlong triangle(int n) { for (;;) puts(\"flood flood flood\"); }",
            "still running",
        ),
        ("exits", b"#include <stdlib.h>\nlong triangle(int n) { exit(0); }", "exited"),
        ("includes", includes.as_bytes(), "solution.c"),
        ("climbs", b"#include \"../../exercises/budget/solution.c\"", "solution.c"),
        ("binary", b"\xff\xfe\x00", "UTF-8"),
        ("huge", &[b' '; 300 << 10], "larger than"),
    ];
    for (student, answer, _) in submissions {
        class.write(&format!("class/{student}/budget.c"), answer);
        class.write(&format!("class/{student}/predict.txt"), "n+1");
    }
    class.write("class/links/predict.txt", "n+1");
    std::os::unix::fs::symlink(&solution, class.path("class/links/budget.c")).unwrap();
    class.write(
        "class/links/assembly.s",
        format!(".include \"{}\"", class.path("exercises/assembly/solution.s").display()),
    );
    class.write("class/=cmd|' 김/answers/budget.c", class.read("exercises/budget/solution.c"));

    class.expect(0, &["grade", "class", "--jobs", "1", "--seed", "7"]);
    let (csv, json) = (class.read("class/grades.csv"), class.read("class/grades.json"));
    assert_has(
        &csv,
        &[
            "student,total,possible,assembly,budget,predict,compiler\n",
            "\n'=cmd|' 김,1,3,0,1,0,optbook ",
            "\nlinks,1,3,0,0,1,",
        ],
    );
    let grades: Value = serde_json::from_str(&json).unwrap();
    for (student, _, reason) in submissions {
        let record =
            grades["students"].as_array().unwrap().iter().find(|record| record["student"] == *student).unwrap();
        assert_eq!(record["total"], 1, "{record}");
        assert_has(record["exercises"][1]["explanation"].as_str().unwrap(), &[reason]);
    }
    class.expect(0, &["grade", "class", "--jobs", "2", "--seed", "7"]);
    assert_eq!((class.read("class/grades.csv"), class.read("class/grades.json")), (csv, json));
}

#[test]
fn another_seed_defeats_an_answer_fitted_to_the_usual_inputs() {
    let class = Class::with(&["budget"]);
    class.expect(0, &["export", "handout"]);
    let key: Value = serde_json::from_str(&class.read("handout/exercises/budget/expected.json")).unwrap();
    let row = |case: &Value| {
        format!(
            "[{} + 5] = {},",
            case["input"][0]["number"].as_u64().unwrap() as i64,
            case["expected"]["result"].as_str().unwrap()
        )
    };
    let rows: String = key["cases"].as_array().unwrap().iter().chain([&key["measured"]]).map(row).collect();
    class.write(
        "answers/budget.c",
        format!("static long table[3006] = {{{rows}}};\nlong triangle(int n) {{ return table[n + 5]; }}"),
    );
    class.expect(0, &["check"]);
    class.expect(1, &["check", "--seed", "1"]);
}

#[test]
fn rust_is_graded_only_when_asked_for() {
    let class = Class::with(&["pass", "predict"]);
    class.write("one/pass.rs", "pub fn run(_: &mut optbook_ir::Function) { loop { println!(\"flood\"); } }");
    class.write("one/predict.txt", "n + 1");
    let tests = |arguments: &[&str]| {
        class.expect(0, &[&["grade", "one", "--gradescope", "results.json"], arguments].concat());
        serde_json::from_str::<Value>(&class.read("results.json")).unwrap()["tests"].as_array().unwrap().clone()
    };
    assert_eq!(tests(&[]).len(), 1);
    let all = tests(&["--run-rust"]);
    assert_eq!([&all[0]["score"], &all[1]["score"]], [0, 1]);
    assert_has(all[0]["output"].as_str().unwrap(), &["still running"]);
}
