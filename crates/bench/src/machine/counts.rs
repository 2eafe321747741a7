//! Checks the machine's counts against cachegrind's, on the very same executables.

use super::{cachegrind, emulate, files, load, name, runnable};
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use optbook_machine::{Caches, Options};
use std::path::{Path, PathBuf};

/// Valgrind tests bits in scratch space below the stack, which can cost it a few misses of its own.
const SCRATCH_LINES: u64 = 4;

#[derive(clap::Args)]
pub struct Arguments {
    /// Static executables, or folders of them. `quality --keep` makes such a folder, with our builds and gcc's
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let programs = files(&arguments.paths)?;
    ensure!(!programs.is_empty(), "there is no executable to check");
    let padding = cachegrind::stack_padding()?;
    let progress = ProgressBar::new(programs.len() as u64);
    let (mut failed, mut instructions, mut misses) = (0, 0, [0, 0]);
    for program in progress.wrap_iter(programs.iter()) {
        match check(program, padding) {
            Ok((count, [ours, theirs])) => {
                instructions += count;
                misses = [misses[0] + ours, misses[1] + theirs];
            }
            Err(error) => {
                progress.suspend(|| eprintln!("{}: {error:#}", name(program)));
                failed += 1;
            }
        }
    }
    progress.finish_and_clear();
    let (agreed, [ours, theirs]) = (programs.len() - failed, misses);
    println!(
        "{agreed} programs agree with cachegrind: {instructions} instructions; {ours} data misses to its {theirs}"
    );
    ensure!(failed == 0, "{failed} do not");
    Ok(())
}

/// Returns the instructions, and the data misses on both sides.
fn check(program: &Path, padding: usize) -> Result<(u64, [u64; 2])> {
    let (executable, caches) = (load(program)?, Caches::default());
    let arguments = [program.display().to_string()];
    let ours = cachegrind::expected(&executable, &emulate(&executable, &Options::default(), &arguments)?);
    let (theirs, their_misses) = cachegrind::measure(&runnable(program)?.path(), caches, padding)?;
    ensure!(ours == theirs, "we expect {ours:?}, but cachegrind has {theirs:?}");
    let modelled = emulate(&executable, &Options { caches: Some(caches), ..Options::default() }, &arguments)?.totals;
    ensure!(modelled.instructions == ours.instructions, "the cache model changes the count");
    let close = modelled.data_misses.abs_diff(their_misses) <= (their_misses / 100).max(SCRATCH_LINES);
    ensure!(close, "we have {} data misses, but cachegrind has {their_misses}", modelled.data_misses);
    Ok((ours.instructions, [modelled.data_misses, their_misses]))
}
