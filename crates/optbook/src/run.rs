//! `optbook run`.

use crate::terminal::{errors_in_colour, grouped, table};
use crate::{experiment, summary};
use anyhow::Context;
use optbook_lab::machine::Streams;
use optbook_lab::report::Counts;
use optbook_lab::{Program, Report, Wanted};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Compile a program, run it in the emulator, and count what it does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook run -O2 sum.c --call 'sum((int[]){3, 1, 4}, 3)'")]
pub struct Args {
    /// Compile the C with this gcc-like command
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<String>,
    /// Print the report as one JSON object, with the program's output inside
    #[arg(long)]
    json: bool,
    /// Also give the counts in parts
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART")]
    by: Vec<Part>,
    /// Also give each symbol's size, and what kept it in the executable
    #[arg(long)]
    link_map: bool,
    /// Record block and call counts, for -fprofile-use=FILE
    #[arg(long, value_name = "FILE")]
    profile_out: Option<PathBuf>,
    #[command(flatten)]
    experiment: experiment::Args,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Function,
    Line,
    Instruction,
    /// What is left after each pass
    Pass,
}

pub fn run(args: Args, flags: Vec<String>) -> anyhow::Result<ExitCode> {
    let mut experiment = args.experiment.experiment(flags, args.compiler)?;
    experiment.wanted = Wanted {
        listing: args.by.contains(&Part::Instruction),
        passes: args.by.contains(&Part::Pass),
        link_map: args.link_map,
        profile: args.profile_out.is_some(),
        ..Wanted::default()
    };
    let mut streams = Streams::default();
    if experiment.wanted.passes {
        // Every pass's run needs the same input.
        experiment.stdin = crate::terminal::piped_input()?;
    } else {
        streams.input = Some(Box::new(std::io::stdin()));
    }
    if !args.json {
        streams.echo = Some([Box::new(std::io::stdout()), Box::new(std::io::stderr())]);
    }
    let errors = &mut anstream::stderr();
    let program = Program::build(&experiment.recipe, &experiment.entry, experiment.wanted)?;
    let _ = write!(errors, "{}", program.messages(errors_in_colour()));
    let mut report = program.run(&experiment, streams)?;
    if let Some((path, profile)) = args.profile_out.zip(report.profile.take()) {
        std::fs::write(&path, profile).with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    if args.json {
        writeln!(std::io::stdout(), "{}", optbook_lab::to_json(&report, &experiment))?;
    } else {
        // The exit status is the program's, even if no one reads the counts.
        let _ = std::io::stdout().flush();
        let _ = print(errors, &report, &args.by).and_then(|()| summary::totals(errors, &report, &experiment.machine));
    }
    Ok(report.exit_code.into())
}

fn print(out: &mut impl Write, report: &Report, parts: &[Part]) -> std::io::Result<()> {
    if !report.stdout.is_empty() && !report.stdout.ends_with('\n') {
        writeln!(out)?;
    }
    for &part in parts {
        let mut rows = vec![["instructions", "reads", "writes"].map(String::from).to_vec()];
        let mut row = |counts: Counts, texts: &[&str]| {
            let figures = [counts.instructions, counts.reads, counts.writes].map(grouped);
            rows.push(figures.into_iter().chain(texts.iter().map(|text| text.to_string())).collect());
        };
        let ran = report.functions.iter().filter(|function| function.counts.instructions > 0);
        match part {
            Part::Function => ran.for_each(|function| row(function.counts, &[&function.name])),
            Part::Line => report
                .lines
                .iter()
                .for_each(|line| row(line.counts, &[&format!("{}:{}", line.file, line.line), line.source.trim()])),
            Part::Instruction => {
                for function in ran {
                    for (index, each) in function.rows.iter().enumerate() {
                        let label = if index == 0 { Some(function.name.as_str()) } else { each.label.as_deref() };
                        let label = label.map(|label| format!("{label}:")).unwrap_or_default();
                        row(each.counts, &[&label, &each.att, &each.note.to_string()]);
                    }
                }
            }
            Part::Pass => report.passes.iter().for_each(|pass| row(pass.counts, &[&pass.name])),
        }
        writeln!(out, "{}\n", table(rows, 0..3))?;
    }
    if !report.link_map.is_empty() {
        let symbols = report.link_map.iter().map(|symbol| {
            let chain: Vec<&str> = symbol.kept_by.iter().map(|name| name.as_str()).collect();
            let fate = if symbol.address.is_some() { "kept" } else { "dropped" };
            vec![grouped(symbol.size), symbol.name.to_string(), symbol.file.clone(), fate.into(), chain.join(" > ")]
        });
        let header = ["bytes", "symbol", "file", "", "reached from"].map(String::from).to_vec();
        writeln!(out, "{}\n", table([header].into_iter().chain(symbols).collect(), 0..1))?;
    }
    summary::trouble(out, report)?;
    report.result.iter().try_for_each(|result| writeln!(out, "{:<19}{result:>14}", "result"))
}
