//! How good our code is: instructions executed, size and native time, beside gcc's.
//!
//! Both sides are linked with our C library, and only the program's own functions count.

mod measure;
mod programs;

use crate::gcc::Gcc;
use crate::{ours, table};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressIterator;
use measure::Measurement;
use optbook_compiler::File;
use programs::Program;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of programs. Each .c file is a program, and so is each subfolder with .c files
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The flags of the build under test. Start with `gcc` to mean gcc
    #[arg(long, default_value = "-O2", allow_hyphen_values = true)]
    flags: String,
    /// The build to compare with, such as `-O2` or `gcc -O1` [default: gcc with the same flags]
    #[arg(long, allow_hyphen_values = true)]
    against: Option<String>,
    /// A folder of headers, for both builds
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<String>,
    /// A macro, for both builds
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// A source that is part of every program
    #[arg(long, value_name = "FILE")]
    shared: Vec<PathBuf>,
    /// Only the programs with these names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// List each program's N hottest functions, on both sides
    #[arg(long, value_name = "N")]
    hot: Option<usize>,
    /// Time the programs natively instead of counting instructions. Needs perf, to leave out the C library's time
    #[arg(long)]
    time: bool,
    /// Keep gcc's objects in this folder between runs
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Write the executables into this folder, as NAME.test and NAME.base
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

/// The build under test, and the one that it is compared with.
type Pair = [Measurement; 2];

pub fn run(arguments: &Arguments) -> Result<()> {
    let programs = programs::find(&arguments.folders, &arguments.shared, &arguments.only)?;
    let gcc = Gcc::new(arguments.cache.clone())?;
    let base = arguments.against.clone().unwrap_or(format!("gcc {}", arguments.flags));
    let builds = [arguments.flags.as_str(), &base];
    let mut results = Vec::new();
    for program in programs.iter().progress() {
        match compare(program, builds, arguments, &gcc) {
            Ok(pair) => results.push((program.name.as_str(), pair)),
            Err(error) => eprintln!("{}: {error:#}", program.name),
        }
    }
    if let Some(count) = arguments.hot {
        results.iter().for_each(|(name, pair)| println!("{}\n", hottest(name, pair, builds, count)));
    }
    if !results.is_empty() {
        println!("{}", summary(&results, builds, if arguments.time { "microseconds" } else { "instructions" }));
    }
    ensure!(results.len() == programs.len(), "{} of the programs failed", programs.len() - results.len());
    Ok(())
}

fn compare(program: &Program, builds: [&str; 2], arguments: &Arguments, gcc: &Gcc) -> Result<Pair> {
    let side = |build: &str, extension: &str| {
        let built = compile(program, build, arguments, gcc)?;
        if let Some(folder) = &arguments.keep {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join(format!("{}.{extension}", program.name)), &built.executable)?;
        }
        if arguments.time { measure::time(&built) } else { measure::count(&built) }
    };
    let base = side(builds[1], "base").with_context(|| builds[1].to_owned())?;
    let test = side(builds[0], "test").with_context(|| builds[0].to_owned())?;
    let (ours, theirs) = (&test.behaviour, &base.behaviour);
    ensure!(ours == theirs, "wrong result: with {} it {ours}, but with {} it {theirs}", builds[0], builds[1]);
    Ok([test, base])
}

fn compile(program: &Program, build: &str, arguments: &Arguments, gcc: &Gcc) -> Result<ours::Built> {
    let mut flags: Vec<String> = build.trim_start_matches("gcc").split_whitespace().map(String::from).collect();
    flags.extend(arguments.includes.iter().map(|folder| format!("-I{folder}")));
    flags.extend(arguments.macros.iter().map(|definition| format!("-D{definition}")));
    if build.starts_with("gcc") {
        return ours::build(&gcc.objects(&program.sources, &flags)?, &[]);
    }
    flags.push("-w".into());
    let sources = program.sources.iter().map(|path| File::read(&path.to_string_lossy()));
    ours::build(&sources.collect::<Result<Vec<_>, _>>()?, &flags)
}

fn summary(results: &[(&str, Pair)], builds: [&str; 2], unit: &str) -> String {
    let mut rows: Vec<Vec<String>> = results.iter().map(|(name, _)| vec![name.to_string()]).collect();
    let (mut means, mut worst) = (vec!["geometric mean".to_owned()], vec!["largest".to_owned()]);
    let mut header = vec!["program".to_owned()];
    let figures: [fn(&Measurement) -> u64; 2] = [Measurement::cost, |measurement| measurement.code_bytes];
    for (unit, figure) in [unit, "code bytes"].into_iter().zip(figures) {
        header.extend([format!("{unit}, {}", builds[0]), builds[1].to_owned(), "ratio".to_owned()]);
        let mut ratios = Vec::new();
        for (row, (_, [test, base])) in rows.iter_mut().zip(results) {
            let ratio = figure(test).max(1) as f64 / figure(base).max(1) as f64;
            row.extend([figure(test).to_string(), figure(base).to_string(), format!("{ratio:.3}")]);
            ratios.push(ratio);
        }
        means.extend([String::new(), String::new(), format!("{:.3}", table::geometric_mean(&ratios))]);
        worst.extend([String::new(), String::new(), format!("{:.3}", ratios.into_iter().fold(0.0, f64::max))]);
    }
    table::render(&header, rows.into_iter().chain([means, worst]))
}

fn hottest(name: &str, pair: &Pair, builds: [&str; 2], count: usize) -> String {
    let costs = |function: &str| pair.each_ref().map(|side| side.costs.get(function).copied());
    let mut functions: Vec<&String> = pair.iter().flat_map(|side| side.costs.keys()).collect();
    functions.sort_by_key(|&function| (std::cmp::Reverse(costs(function).into_iter().max()), function));
    functions.dedup();
    let rows = functions.into_iter().take(count).map(|function| {
        let figures = costs(function).map(|cost| cost.map_or("-".to_owned(), |cost| cost.to_string()));
        [function.clone()].into_iter().chain(figures).collect()
    });
    table::render(&[name, builds[0], builds[1]], rows)
}
