//! Checks and measures the machine that counts.

mod cachegrind;
pub mod counts;
pub mod cycles;
pub mod speed;

use crate::host::Installed;
use anyhow::{Context, Result, bail};
use optbook_machine::{Executable, Machine, Options, Outcome};
use std::path::{Path, PathBuf};

/// The files at `paths`, or in them if they are folders.
fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        files.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
    }
    Ok(files)
}

fn load(path: &Path) -> Result<Executable> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read `{}`", path.display()))?;
    Ok(Executable::load(&bytes)?)
}

/// A copy that the host may execute, whatever the file's mode.
fn runnable(path: &Path) -> Result<Installed> {
    Installed::new(&std::fs::read(path)?)
}

/// Runs a program that must reach its exit.
fn emulate(executable: &Executable, options: &Options, arguments: &[String]) -> Result<Outcome> {
    let outcome = Machine::new(executable, options)?.run(arguments);
    if let Some(message) = outcome.stop.message() {
        bail!("{message}");
    }
    Ok(outcome)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
