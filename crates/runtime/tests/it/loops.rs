//! gcc judges the loop passes on generated programs. `LOOP_SEEDS=100..500 cargo test loops` tries more of them.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::loop_generator::program;
use std::process::{Command, ExitCode};

fn output_of(executable: &str) -> String {
    let output = Command::new("timeout").args(["10", executable]).output().unwrap();
    format!("{}{}\n", String::from_utf8_lossy(&output.stdout), output.status)
}

#[test]
fn generated_loops_behave_as_under_gcc() {
    let seeds = std::env::var("LOOP_SEEDS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("loops").to_str().unwrap().to_string();
    let mut faults = Vec::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let path = format!("{}/loops-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, program(seed, 60)).unwrap();
        assert!(Command::new("gcc").args(["-w", &path, "-o", &executable]).status().unwrap().success());
        let expected = output_of(&executable);
        for level in ["-O2", "-O3"] {
            let words = [level, "-w", "-fverify", &path, "-o", &executable].map(String::from);
            assert_eq!(optbook_compiler::cc(&words, optbook_runtime::library(), false), ExitCode::SUCCESS);
            let found = output_of(&executable);
            let difference = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
            faults.extend(difference.map(|(found, expected)| format!("{path} {level}: {found}, not {expected}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
