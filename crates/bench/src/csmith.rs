//! Random programs from Csmith, each of which prints a checksum. gcc says what the checksum is.

use crate::host::{self, Behaviour};
use crate::ours;
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use optbook_compiler::{File, Options};
use optbook_lab::{Experiment, Recipe, Wanted};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Some of Csmith's programs never end. Those that gcc's build does not finish in this time are skipped.
const ORACLE_SECONDS: u32 = 1;
const OUR_SECONDS: u32 = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many programs to check
    #[arg(default_value_t = 100)]
    pub count: usize,
    /// The first seed, or the lowest number of a program in --folder
    #[arg(long, default_value_t = 1)]
    pub first: u64,
    /// Take the programs from this folder. Where N.expected stands beside N.c, it is the right output
    #[arg(long)]
    pub folder: Option<PathBuf>,
    /// A set of flags to check. Repeat it for more. A bare -fprofile-use records a profile first
    #[arg(long, default_values = ["-O0", "-O1", "-O2", "-O3", "-Os"], allow_hyphen_values = true)]
    pub flags: Vec<String>,
    /// The folder of csmith.h
    #[arg(long, default_value = "/usr/include/csmith")]
    pub headers: String,
    /// How many programs to work on at once [default: one for each core]
    #[arg(long, short)]
    pub jobs: Option<usize>,
}

enum Case {
    Seed(u64),
    File(PathBuf),
}

#[derive(Debug, Default)]
pub struct Tally {
    pub checked: usize,
    pub skipped: usize,
    pub failures: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Tally { checked, skipped, failures } = check(arguments)?;
    println!("{checked} programs checked with {}; {skipped} skipped as too slow", arguments.flags.join(", "));
    ensure!(failures.is_empty(), "{} failed", failures.len());
    Ok(())
}

/// Prints each failure as it is found.
pub fn check(arguments: &Arguments) -> Result<Tally> {
    let cases = cases(arguments)?;
    let progress = ProgressBar::new(cases.len() as u64);
    let check_one = |case| {
        let tally = check_case(case, arguments)?;
        tally.failures.iter().for_each(|failure| progress.suspend(|| println!("{failure}")));
        progress.inc(1);
        Ok(tally)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build()?;
    let tallies: Result<Vec<Tally>> = pool.install(|| cases.par_iter().map(check_one).collect());
    progress.finish_and_clear();
    Ok(tallies?.into_iter().fold(Tally::default(), |total, tally| Tally {
        checked: total.checked + tally.checked,
        skipped: total.skipped + tally.skipped,
        failures: [total.failures, tally.failures].concat(),
    }))
}

fn cases(arguments: &Arguments) -> Result<Vec<Case>> {
    let Some(folder) = &arguments.folder else {
        return Ok((arguments.first..).take(arguments.count).map(Case::Seed).collect());
    };
    let number = |path: &Path| path.file_stem().and_then(|stem| stem.to_str()?.parse().ok()).unwrap_or(u64::MAX);
    let listing = std::fs::read_dir(folder).with_context(|| format!("cannot read `{}`", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c") && number(path) >= arguments.first);
    paths.sort_by_cached_key(|path| (number(path), path.clone()));
    Ok(paths.into_iter().take(arguments.count).map(Case::File).collect())
}

fn check_case(case: &Case, arguments: &Arguments) -> Result<Tally> {
    let scratch = tempfile::tempdir()?;
    let (name, path) = match case {
        Case::File(path) => (path.display().to_string(), path.clone()),
        Case::Seed(seed) => {
            // Csmith leaves a file behind in its working folder.
            let options = ["--seed", &seed.to_string(), "--max-funcs", &(3 + seed % 8).to_string()];
            host::output(Command::new("csmith").args(options).args(["-o", "random.c"]).current_dir(&scratch))?;
            (format!("csmith {}", options.join(" ")), scratch.path().join("random.c"))
        }
    };
    let expected = oracle(&path, scratch.path(), &arguments.headers)?;
    if expected.status != Some(0) {
        return Ok(Tally { skipped: 1, ..Tally::default() });
    }
    let source = File::read(&path.to_string_lossy())?;
    let failures = arguments.flags.iter().filter_map(|flags| {
        let mut words: Vec<String> = flags.split_whitespace().map(String::from).collect();
        words.extend(["-w".to_owned(), format!("-I{}", arguments.headers)]);
        let error = try_flags(&source, &words, &expected).err()?;
        Some(format!(
            "{name} with {flags}: {error:#}\n    first wrong {}",
            first_wrong_step(&source, &words, &expected)
        ))
    });
    Ok(Tally { checked: 1, skipped: 0, failures: failures.collect() })
}

fn oracle(source: &Path, scratch: &Path, headers: &str) -> Result<Behaviour> {
    if let Ok(known) = std::fs::read_to_string(source.with_extension("expected")) {
        return Ok(Behaviour::success(known));
    }
    let program = scratch.join("oracle");
    host::output(Command::new("gcc").args(["-w", "-O0", "-pipe", "-I", headers]).arg(source).arg("-o").arg(&program))?;
    host::behaviour(&program, ORACLE_SECONDS)
}

fn try_flags(source: &File, flags: &[String], expected: &Behaviour) -> Result<()> {
    let (mut flags, profile) = (flags.to_vec(), tempfile::NamedTempFile::new()?);
    if let Some(bare) = flags.iter().position(|flag| flag == "-fprofile-use") {
        flags.remove(bare);
        let recipe =
            Recipe { files: vec![source.clone()], flags: flags.clone(), host_files: true, ..Recipe::default() };
        let training =
            Experiment { recipe, wanted: Wanted { profile: true, ..Wanted::default() }, ..Experiment::default() };
        std::fs::write(&profile, optbook_lab::run(&training)?.profile.unwrap_or_default())?;
        flags.push(format!("-fprofile-use={}", profile.path().display()));
    }
    let built = ours::build(std::slice::from_ref(source), &flags)?;
    let behaviour = host::run(&built.executable, OUR_SECONDS)?;
    ensure!(behaviour == *expected, "it {behaviour}, but gcc's build {expected}");
    Ok(())
}

/// Bisects the pipeline for a pass before which the program is right, and after which it is wrong.
fn first_wrong_step(source: &File, flags: &[String], expected: &Behaviour) -> String {
    // Each stage of -flto has its own steps, so one count cannot stop them both.
    let flags: Vec<String> =
        flags.iter().filter(|flag| *flag != "-flto" && *flag != "-fprofile-use").cloned().collect();
    let passes = Options::parse(&flags).map(|options| optbook_opt::pipeline(&options.optimizer)).unwrap_or_default();
    let is_right = |&steps: &usize| {
        try_flags(source, &[&flags[..], &[format!("-fstop-after={steps}")]].concat(), expected).is_ok()
    };
    if is_right(&passes.len()) {
        return "at link time, or with the profile".to_owned();
    }
    match (0..passes.len()).collect::<Vec<_>>().partition_point(is_right) {
        0 => "before any pass: in the front end or the back end".to_owned(),
        step => format!("after `{}` (-fstop-after={step})", passes[step - 1].name),
    }
}
