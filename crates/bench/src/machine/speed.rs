//! How fast the machine counts, beside gcc and cachegrind, and in how much memory.

use super::{cachegrind, emulate, files, load, name, runnable};
use crate::{host, table};
use anyhow::{Context, Result, ensure};
use optbook_machine::{Machine, Options};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const LONG_RUN: u64 = 100_000_000;

const SNIPPET: &str = "
int sum_array(int *arr, int n) { int total = 0; for (int i = 0; i < n; i++) total += arr[i]; return total; }
int numbers[1000];
int main(void) { return sum_array(numbers, 1000); }
";

#[derive(clap::Args)]
pub struct Arguments {
    /// Static executables that run 100 million instructions or more, or folders of them, as from `quality --keep`
    paths: Vec<PathBuf>,
    /// The optbook program to time [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    optbook: Option<PathBuf>,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 3)]
    runs: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let programs = files(&arguments.paths)?;
    if let Some(first) = programs.first() {
        memory(first)?;
        long_runs(&programs, arguments.runs)?;
    }
    let beside = std::env::current_exe()?.with_file_name("optbook");
    snippet(arguments.optbook.as_ref().unwrap_or(&beside), arguments.runs)
}

/// From source to counts, with whole processes on both sides.
fn snippet(optbook: &Path, runs: u32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (source, program) = (folder.path().join("sum.c"), folder.path().join("sum"));
    std::fs::write(&source, SNIPPET)?;
    let (mut ours, mut gcc) = (Command::new(optbook), Command::new("gcc"));
    ours.args(["run", "-O2"]).arg(&source);
    gcc.arg("-O2").arg(&source).arg("-o").arg(&program);
    let mut seconds = Vec::new();
    for command in [&mut ours, &mut gcc, &mut cachegrind::counting_only(&program)] {
        host::output(command)?;
        seconds.push(host::best_time(command, 3 * runs)?.as_secs_f64());
    }
    let (ours, theirs) = (seconds[0] * 1e3, (seconds[1] + seconds[2]) * 1e3);
    println!(
        "A snippet takes {ours:.1} ms, and {theirs:.1} ms with gcc and cachegrind: {:.1} times as fast",
        theirs / ours
    );
    Ok(())
}

fn long_runs(programs: &[PathBuf], runs: u32) -> Result<()> {
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for program in programs {
        let (mut ours, mut instructions) = (f64::MAX, 0);
        for _ in 0..runs {
            let start = Instant::now();
            instructions = emulate(&load(program)?, &Options::default(), &[name(program)])?.totals.instructions;
            ours = ours.min(start.elapsed().as_secs_f64());
        }
        if instructions < LONG_RUN {
            eprintln!("{} is left out: it runs only {instructions} instructions", name(program));
            continue;
        }
        let theirs = host::best_time(&mut cachegrind::counting_only(&runnable(program)?.path()), runs)?.as_secs_f64();
        let rate = |seconds: f64| format!("{:.0}", instructions as f64 / 1e6 / seconds);
        rows.push(vec![name(program), rate(1.0), rate(ours), rate(theirs), format!("{:.2}", theirs / ours)]);
        ratios.push(theirs / ours);
    }
    ensure!(!ratios.is_empty(), "no program runs long enough");
    let mean = format!("{:.2}", table::geometric_mean(&ratios));
    rows.push(["geometric mean", "", "", "", &mean].map(String::from).into());
    let header = ["program", "million instructions", "a second, ours", "cachegrind", "times as fast"];
    println!("{}", table::render(&header, rows));
    Ok(())
}

/// The process's peak memory only grows, so this comes before anything else.
fn memory(program: &Path) -> Result<()> {
    let executable = load(program)?;
    for budget in [LONG_RUN / 10, LONG_RUN] {
        let outcome = Machine::new(&executable, &Options { budget, ..Options::default() })?.run(&[name(program)]);
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("Linux gave no peak memory")?;
        println!("Peak memory after {} instructions: {}", outcome.totals.instructions, peak.trim());
    }
    Ok(())
}
