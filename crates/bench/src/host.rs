//! Runs programs on the host.

use anyhow::{Context, Result, ensure};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The standard output of a tool that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run `{tool}`"))?;
    ensure!(output.status.success(), "`{tool}` failed:\n{}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The shortest time that any of `runs` runs of a command takes.
pub fn best_time(command: &mut Command, runs: u32) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..runs {
        let start = Instant::now();
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        best = best.min(start.elapsed());
    }
    Ok(best)
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub mebibytes: f64,
}

/// The best time of a command that must succeed, and its peak memory. The run that finds the memory counts as one.
pub fn cost(command: &Command, runs: u32) -> Result<Cost> {
    let behind = |prefix: &mut Command| {
        prefix.args(command.get_args()).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        prefix.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    };
    let report = tempfile::NamedTempFile::new()?;
    let (mut watched, mut plain) = (Command::new("time"), Command::new(command.get_program()));
    behind(watched.args(["-f", "%M", "-o"]).arg(report.path()).arg(command.get_program()));
    behind(&mut plain);
    let start = Instant::now();
    output(&mut watched)?;
    let best = start.elapsed().min(best_time(&mut plain, runs - 1)?);
    let kibibytes: f64 = std::fs::read_to_string(&report)?.trim().parse().context("GNU time gave no peak memory")?;
    Ok(Cost { milliseconds: best.as_secs_f64() * 1000.0, mebibytes: kibibytes / 1024.0 })
}

/// What a run of a program shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// `None` if it crashed.
    pub status: Option<i32>,
    pub stdout: String,
}

impl Behaviour {
    /// The status with which `timeout` reports that it stopped a program.
    const TIMED_OUT: i32 = 124;

    pub fn success(stdout: impl Into<String>) -> Behaviour {
        Behaviour { status: Some(0), stdout: stdout.into() }
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let last_line = self.stdout.lines().last().unwrap_or_default();
        match self.status {
            None => write!(f, "crashes"),
            Some(Behaviour::TIMED_OUT) => write!(f, "runs out of time"),
            Some(0) => write!(f, "prints `{last_line}`"),
            Some(status) => write!(f, "prints `{last_line}` and exits with {status}"),
        }
    }
}

/// Runs a program for at most `seconds`.
pub fn behaviour(program: &Path, seconds: u32) -> Result<Behaviour> {
    let output = Command::new("timeout").arg(seconds.to_string()).arg(program).stdin(Stdio::null()).output()?;
    Ok(Behaviour { status: output.status.code(), stdout: String::from_utf8_lossy(&output.stdout).into_owned() })
}

/// An executable in a temporary folder.
pub struct Installed {
    folder: TempDir,
}

impl Installed {
    /// Another process writes the file. If we did, a child that another thread was starting could still hold it open
    /// when we came to run it, and Linux would refuse with "Text file busy".
    pub fn new(executable: &[u8]) -> Result<Installed> {
        let installed = Installed { folder: tempfile::tempdir()? };
        let mut plain = tempfile::NamedTempFile::new_in(installed.folder.path())?;
        plain.write_all(executable)?;
        output(Command::new("install").arg(plain.path()).arg(installed.path()))?;
        Ok(installed)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }
}

/// Runs an executable that is in memory, for at most `seconds`.
pub fn run(executable: &[u8], seconds: u32) -> Result<Behaviour> {
    behaviour(&Installed::new(executable)?.path(), seconds)
}
