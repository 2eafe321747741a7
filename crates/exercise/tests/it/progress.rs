use crate::{Class, assert_has, command};
use std::process::Stdio;

fn passed(class: &Class) -> Vec<String> {
    let output = command(class.root.path()).args(["list", "--json"]).output().unwrap();
    let list: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    list.iter().filter(|entry| entry["passed"] == true).map(|entry| entry["name"].as_str().unwrap().into()).collect()
}

#[test]
fn damaged_progress_is_rebuilt_from_the_answers() {
    let class = Class::with(&["budget", "predict"]);
    class.write("answers/predict.txt", "n + 1");
    class.write("answers/progress.json", "{\"version\": 1, \"pas");
    assert_eq!(passed(&class), ["predict"]);
    assert_eq!(class.read("answers/backups/1-progress.json"), "{\"version\": 1, \"pas");
}

#[test]
fn progress_of_a_later_version_is_left_alone() {
    let class = Class::with(&["budget"]);
    class.write("answers/progress.json", "{\"version\": 2}");
    assert_has(&class.expect(2, &["list"]), &["later version"]);
    assert_eq!(class.read("answers/progress.json"), "{\"version\": 2}");
}

#[test]
fn progress_survives_new_and_missing_exercises() {
    let class = Class::with(&["predict"]);
    class.write(
        "answers/progress.json",
        r#"{"version": 1, "passed": ["gone", "predict"], "hints": {}, "current": "gone"}"#,
    );
    class.expect(0, &["new", "a-first", "--kind", "budget"]);
    assert_has(&class.expect(1, &[]), &["a-first", "1 of 2 passed"]);
    assert_has(&class.read("answers/progress.json"), &["gone"]);
}

#[test]
fn runners_at_once_lose_nothing_even_if_some_are_killed() {
    let class = Class::with(&["budget"]);
    let start = |arguments: &[&str]| command(class.root.path()).args(arguments).stdout(Stdio::null()).spawn().unwrap();
    let hints: Vec<_> = (0..12).map(|_| start(&["hint"])).collect();
    for delay in 0..12 {
        let mut doomed = start(&["check"]);
        std::thread::sleep(std::time::Duration::from_millis(delay));
        doomed.kill().and_then(|()| doomed.wait()).unwrap();
    }
    hints.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_has(&class.read("answers/progress.json"), &["\"budget\": 12"]);
}

#[test]
fn reset_keeps_every_answer() {
    let class = Class::with(&["budget"]);
    for (number, text) in [(1, "first"), (2, "second")] {
        class.write("answers/budget.c", text);
        class.expect(0, &["reset"]);
        assert_eq!(class.read(&format!("answers/backups/{number}-budget.c")), text);
    }
    assert_eq!(class.read("answers/budget.c"), class.read("exercises/budget/starter.c"));
}
