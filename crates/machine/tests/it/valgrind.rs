//! Our counts beside cachegrind's and lackey's.

use crate::support::{Program, c};
use optbook_machine::{Caches, Geometry, Options, Stop};
use std::process::Command;

const MIXTURE: &str = include_str!("../programs/mixture.c");

/// Without these, valgrind overcounts `a && b` and drops dead loads.
const EXACT: [&str; 2] = ["--vex-guest-chase=no", "--vex-iropt-level=0"];

fn valgrind(program: &Program, flags: &[String]) -> std::process::Output {
    let mut command = Command::new("valgrind");
    command.args(EXACT).args(flags).arg(program.path()).current_dir(&program.folder);
    command.output().expect("valgrind is installed")
}

#[test]
fn instructions_and_misses_are_cachegrinds() {
    let caches = Caches { data: Geometry { size: 4096, ways: 4, line: 64 }, ..Caches::default() };
    let geometry = |name, Geometry { size, ways, line }| format!("--{name}={size},{ways},{line}");
    for flags in ["-O0", "-O2", "-O3", "-Os"] {
        let program = c(MIXTURE, flags);
        let mut options =
            vec![geometry("I1", caches.instructions), geometry("D1", caches.data), geometry("LL", caches.last_level)];
        options.extend(["--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=counts"].map(String::from));
        let native = valgrind(&program, &options);
        let file = std::fs::read_to_string(program.folder.path().join("counts")).unwrap();
        let line = |prefix| file.lines().find_map(|line| line.strip_prefix(prefix)).unwrap().split_whitespace();
        let theirs = |event| {
            line("summary:").zip(line("events:")).find(|(_, name)| *name == event).unwrap().0.parse::<u64>().unwrap()
        };

        let ours = program.run_with(&Options { caches: Some(caches), ..Options::default() });
        assert_eq!((ours.stop, ours.stdout.bytes), (Stop::Exit(native.status.code().unwrap() as u8), native.stdout));
        assert_eq!(
            (ours.totals.instructions, ours.totals.instruction_misses),
            (theirs("Ir"), theirs("I1mr")),
            "{flags}"
        );
        // The stack is at another address under valgrind.
        let misses = theirs("D1mr") + theirs("D1mw");
        assert!(
            ours.totals.data_misses.abs_diff(misses) * 100 <= misses,
            "{flags}: {} and {misses}",
            ours.totals.data_misses
        );
    }
}

#[test]
fn reads_and_writes_are_lackeys() {
    for flags in ["-O0", "-O3"] {
        let program = c(&MIXTURE.replace("3000", "300"), flags);
        let log = valgrind(&program, &["--tool=lackey", "--trace-mem=yes"].map(String::from)).stderr;
        let log = String::from_utf8(log).unwrap();
        let count = |kind| log.lines().filter(|line| line.starts_with(kind)).count() as u64;
        let ours = program.run().totals;
        assert_eq!((ours.reads, ours.writes), (count(" L") + count(" M"), count(" S") + count(" M")), "{flags}");
    }
}
