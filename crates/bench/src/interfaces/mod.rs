//! Times every command that users call, as whole processes, on an input of the usual size and on one ten times that.

mod book;
mod class;
mod programs;

use crate::host::{self, Cost};
use crate::table;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder with `optbook` and `exercise` [default: the one that this program is in]
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// The exercises to check and to grade
    #[arg(long, value_name = "FOLDER", default_value = "exercises")]
    exercises: PathBuf,
    /// How many runs to take the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also time `cargo build -p exercise` from nothing, in the current folder
    #[arg(long)]
    cold_build: bool,
}

/// A scratch folder to run commands in, and the figures so far.
struct Bench {
    binaries: PathBuf,
    folder: tempfile::TempDir,
    runs: u32,
    rows: Vec<Vec<String>>,
}

/// Another way to do the same job, and the milliseconds that it takes.
type Peer<'a> = Option<(&'a str, f64)>;

pub fn run(arguments: &Arguments) -> Result<()> {
    let binaries =
        std::path::absolute(arguments.binaries.clone().unwrap_or(std::env::current_exe()?.with_file_name("")))?;
    let mut bench = Bench { binaries, folder: tempfile::tempdir()?, runs: arguments.runs, rows: Vec::new() };
    for scale in [1, 10] {
        programs::measure(&mut bench, scale)?;
        book::measure(&mut bench, scale)?;
    }
    class::measure(&mut bench, &std::path::absolute(&arguments.exercises)?)?;
    if arguments.cold_build {
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--locked", "-p", "exercise", "--target-dir"]).arg(bench.path("target"));
        bench.add("cargo build -p exercise", "from nothing", host::cost(&cargo, 1)?, None);
    }
    bench.rows.sort_by(|a, b| a[0].cmp(&b[0]));
    println!("{}", table::render(&["command", "input", "ms", "MiB", "peer", "peer ms", "times as fast"], bench.rows));
    Ok(())
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> Result<()> {
        std::fs::create_dir_all(self.path(name).with_file_name(""))?;
        Ok(std::fs::write(self.path(name), text)?)
    }

    /// A shell command in the scratch folder, with our binaries first on the path.
    fn shell(&self, line: &str) -> Command {
        let path = format!("{}:{}", self.binaries.display(), std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.folder.path()).env("PATH", path);
        command
    }

    fn cost(&self, line: &str) -> Result<Cost> {
        host::cost(&self.shell(line), self.runs)
    }

    /// The milliseconds that gcc and cachegrind take to count one program.
    fn counted_by_peers(&self, file: &str, level: &str) -> Result<f64> {
        let count = "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null ./peer";
        Ok(host::cost(&self.shell(&format!("gcc -w {level} {file} -o peer -lm && {count}")), 1)?.milliseconds)
    }

    fn add(&mut self, command: &str, input: &str, cost: Cost, peer: Peer) {
        let (ours, memory) = (cost.milliseconds, Some(cost.mebibytes).filter(|&peak| peak > 0.0));
        let mut row = vec![
            format!("`{command}`"),
            input.into(),
            format!("{ours:.1}"),
            memory.map(|peak| format!("{peak:.0}")).unwrap_or_default(),
        ];
        row.extend(peer.map_or_else(Default::default, |(name, theirs)| {
            [name.into(), format!("{theirs:.0}"), format!("{:.1}", theirs / ours)]
        }));
        self.rows.push(row);
    }
}
