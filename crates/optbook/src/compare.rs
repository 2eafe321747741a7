//! `optbook compare`.

use crate::terminal::{grouped, piped_input, table};
use crate::{experiment, summary};
use anyhow::Context;
use optbook_lab::report::Stop;
use optbook_lab::{Experiment, Report, Toolchain};
use rayon::prelude::*;
use std::io::Write;
use std::process::ExitCode;

/// Run one program at several levels or under several compilers, and show the counts side by side
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  optbook compare sum.c --call 'sum((int[]){3, 1, 4}, 3)' --levels O0,O2 --compiler optbook --compiler gcc"
)]
pub struct Args {
    /// The levels to compare [default: O0,O1,O2,O3, unless there are variants]
    #[arg(long, value_delimiter = ',', value_name = "LEVEL")]
    levels: Vec<String>,
    /// Other flags to compare, such as '-O2 -fno-licm'; give it once for each row
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    variant: Vec<String>,
    /// A gcc-like command to compare with ours; give it once for each
    #[arg(long, value_name = "COMMAND")]
    compiler: Vec<String>,
    /// Print the reports as one JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    experiment: experiment::Args,
}

pub fn run(mut args: Args, flags: Vec<String>) -> anyhow::Result<ExitCode> {
    let mut base = args.experiment.experiment(flags, None)?;
    base.stdin = piped_input()?;
    if args.levels.is_empty() && args.variant.is_empty() {
        args.levels = ["O0", "O1", "O2", "O3"].map(String::from).into();
    }
    let levels = args.levels.iter().map(|level| format!("-O{}", level.trim_start_matches(['-', 'O'])));
    let variants: Vec<String> = levels.chain(args.variant).collect();
    let peers = args.compiler.into_iter().filter(|command| command != "optbook");
    let mut experiments: Vec<(String, Experiment)> = Vec::new();
    for compiler in [None].into_iter().chain(peers.map(Some)) {
        for variant in &variants {
            let mut experiment = base.clone();
            experiment
                .recipe
                .flags
                .extend(shlex::split(variant).with_context(|| format!("a quote is open in `{variant}`"))?);
            experiment.recipe.toolchain = compiler.clone().map_or(Toolchain::Optbook, Toolchain::Command);
            experiments.push((format!("{} {variant}", compiler.as_deref().unwrap_or("optbook")), experiment));
        }
    }
    let outcomes: Vec<_> = experiments.par_iter().map(|(_, experiment)| optbook_lab::run(experiment)).collect();
    let reports: Vec<Report> = outcomes.into_iter().collect::<Result<_, _>>()?;
    let out = &mut anstream::stdout();
    if args.json {
        let objects = experiments.iter().zip(&reports).map(|((name, experiment), report)| {
            let mut object = optbook_lab::to_json(report, experiment);
            object["variant"] = name.as_str().into();
            object
        });
        writeln!(out, "{}", objects.collect::<serde_json::Value>())?;
    } else {
        print(out, &base, experiments.iter().map(|(name, _)| name.as_str()).collect(), &reports)?;
    }
    Ok(if reports.iter().all(|report| report.stop == Stop::Exit) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(out: &mut impl Write, experiment: &Experiment, names: Vec<&str>, reports: &[Report]) -> std::io::Result<()> {
    let machine = &experiment.machine;
    type Column = (&'static str, bool, fn(&Report) -> u64);
    let columns: [Column; 9] = [
        ("instructions", true, |report| report.counts.instructions),
        ("reads", true, |report| report.counts.reads),
        ("writes", true, |report| report.counts.writes),
        ("branches", true, |report| report.counts.branches),
        ("code bytes", true, |report| report.code_size),
        ("instruction misses*", machine.caches.is_some(), |report| report.counts.instruction_misses),
        ("data misses*", machine.caches.is_some(), |report| report.counts.data_misses),
        ("mispredictions*", machine.predictor.is_some(), |report| report.counts.mispredictions),
        ("cycles*", machine.cycles.is_some(), |report| report.counts.cycles),
    ];
    let columns: Vec<Column> = columns.into_iter().filter(|(_, shown, _)| *shown).collect();
    let titles = [""].into_iter().chain(columns.iter().map(|(title, ..)| *title)).chain(["of first", "result"]);
    let mut rows = vec![titles.map(String::from).collect::<Vec<_>>()];
    let first = &reports[0];
    for (name, report) in names.iter().zip(reports) {
        let share =
            format!("{:.0}%", 100.0 * report.counts.instructions as f64 / first.counts.instructions.max(1) as f64);
        let mut result = match report.stop {
            Stop::Exit => report.result.clone().unwrap_or_else(|| format!("exit {}", report.exit_code)),
            Stop::Fault | Stop::Limit => "stopped".into(),
        };
        if report.stdout != first.stdout {
            result += ", with other output";
        }
        let figures = columns.iter().map(|(.., figure)| grouped(figure(report)));
        rows.push([name.to_string()].into_iter().chain(figures).chain([share, result]).collect());
    }
    writeln!(out, "{}", table(rows, 1..columns.len() + 2))?;
    if columns.iter().any(|(title, ..)| title.ends_with('*')) {
        writeln!(out, "* from a model; `optbook run` gives its parameters")?;
    }
    for (name, report) in names.iter().zip(reports).filter(|(_, report)| report.trouble.is_some()) {
        write!(out, "\n{name} ")?;
        summary::trouble(out, report)?;
    }
    Ok(())
}
