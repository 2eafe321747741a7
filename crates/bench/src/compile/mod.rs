//! How long `optbook cc -c` takes, and how much memory, beside `gcc -c`.

mod sources;

pub use sources::ordinary_code;

use crate::{host, table};
use anyhow::{Result, ensure};
use indicatif::ProgressIterator;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The lengths of the one function whose compile time should grow in proportion.
const STATEMENTS: [usize; 2] = [300, 3000];

#[derive(clap::Args)]
pub struct Arguments {
    /// C files to compile, besides the generated ones
    files: Vec<PathBuf>,
    /// The levels to compare at
    #[arg(long, default_values = ["-O0", "-O2"], allow_hyphen_values = true)]
    level: Vec<String>,
    /// A folder of headers
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<String>,
    /// A macro
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// How many runs to take the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The optbook command [default: the one beside this program]
    #[arg(long)]
    optbook: Option<PathBuf>,
    /// Write the generated sources into this folder, and stop
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut files = generate(arguments.write.as_deref().unwrap_or(scratch.path()))?;
    if arguments.write.is_some() {
        return Ok(());
    }
    files.extend_from_slice(&arguments.files);
    let optbook = arguments.optbook.clone().unwrap_or(std::env::current_exe()?.with_file_name("optbook"));
    ensure!(optbook.exists(), "there is no `{}`; run `cargo build --release -p optbook`", optbook.display());

    for level in &arguments.level {
        let (mut rows, mut our_times) = (Vec::new(), Vec::new());
        for file in files.iter().progress() {
            let mut words: Vec<OsString> = [level, "-w", "-fno-pie", "-c", "-o"].map(OsString::from).into();
            words.extend([scratch.path().join("out.o").into(), file.into()]);
            words.extend(arguments.includes.iter().map(|folder| format!("-I{folder}").into()));
            words.extend(arguments.macros.iter().map(|definition| format!("-D{definition}").into()));
            let ours = host::cost(Command::new(&optbook).arg("cc").args(&words), arguments.runs)?;
            let gcc = host::cost(Command::new("gcc").args(&words), arguments.runs)?;
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let lines = std::fs::read(file)?.iter().filter(|&&byte| byte == b'\n').count();
            let speedup = gcc.milliseconds / ours.milliseconds;
            let figures = [ours.milliseconds, gcc.milliseconds, speedup, ours.mebibytes, gcc.mebibytes];
            rows.push(
                [name, lines.to_string()].into_iter().chain(figures.map(|figure| format!("{figure:.1}"))).collect(),
            );
            our_times.push(ours.milliseconds);
        }
        println!("{}", table::render(&[level, "lines", "ms", "gcc ms", "times as fast", "MiB", "gcc MiB"], rows));
        let [few, many] = STATEMENTS;
        println!("\n{many} statements take {:.1} times as long as {few}.\n", our_times[1] / our_times[0]);
    }
    Ok(())
}

/// The two branching functions come first.
fn generate(folder: &Path) -> Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)?;
    let branching = STATEMENTS.map(|count| (format!("branches{count}.c"), sources::branching_function(count)));
    let all = branching.into_iter().chain([("ordinary.c".to_owned(), sources::ordinary_code(5000))]);
    all.map(|(name, text)| Ok(std::fs::write(folder.join(&name), text).map(|()| folder.join(name))?)).collect()
}
