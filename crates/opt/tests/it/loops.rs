//! gcc judges the loop passes on generated programs. `LOOP_SEEDS=100..500 cargo test loops` tries more of them.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::loop_generator::program;
use crate::support::{at, llvm, run, translate};
use optbook_ir::text::print;
use optbook_opt::Level;
use std::process::Command;

fn output_under_gcc(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("loops.c"), source).unwrap();
    assert!(Command::new("gcc").args(["-w", "loops.c"]).current_dir(&folder).status().unwrap().success());
    String::from_utf8(Command::new(folder.path().join("a.out")).output().unwrap().stdout).unwrap()
}

#[test]
fn generated_loops_behave_as_under_gcc() {
    let seeds = std::env::var("LOOP_SEEDS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let source = program(seed, 60);
        let path = format!("{}/loops-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &source).unwrap();
        let expected = output_under_gcc(&source);
        for level in [Level::O2, Level::O3] {
            let mut module = translate(&path, &source);
            run(&mut module, &at(level));
            let output = llvm("lli-19", &["-O0"], &print(&module));
            let found = String::from_utf8_lossy(&output.stdout);
            assert_eq!(found.lines().zip(expected.lines()).find(|(a, b)| a != b), None, "{path} at {level:?}");
            assert!(output.status.success() && found == expected, "{path} at {level:?}: {output:?}");
        }
    }
}
