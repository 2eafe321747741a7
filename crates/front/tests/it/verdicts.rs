//! We take what gcc takes, and refuse what it refuses.

use crate::support::analyze;
use std::io::Write;
use std::process::{Command, Stdio};

/// The flag makes later versions of gcc as lenient as version 12.
fn gcc_accepts(text: &str) -> bool {
    let mut command = Command::new("gcc");
    command
        .args(["-std=gnu17", "-fpermissive", "-fsyntax-only", "-w", "-xc", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().expect("the tests need gcc");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child.wait().unwrap().success()
}

#[test]
fn each_line_gets_the_verdict_of_gcc() {
    let lines = include_str!("verdicts.txt").lines().filter(|line| !line.is_empty());
    let differing = lines.filter_map(|text| {
        let analysis = analyze(text);
        (analysis.unit.is_some() != gcc_accepts(text))
            .then(|| format!("{text}\n    {:?}", analysis.diagnostics.first().map(|it| &it.message)))
    });
    let differing: Vec<_> = differing.collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}
