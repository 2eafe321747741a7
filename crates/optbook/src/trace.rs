//! `optbook trace`.

use crate::terminal::{ACCENT, BOLD, DIM, errors_in_colour, grouped};
use crate::{experiment, summary};
use optbook_lab::machine::{StepLimits, Streams};
use optbook_lab::report::Step;
use optbook_lab::{Program, Report};
use std::io::{BufWriter, Write};
use std::process::ExitCode;

/// Show a run instruction by instruction, with what each one changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook trace -O0 sum.c --call 'sum((int[]){3, 1, 4}, 3)'")]
pub struct Args {
    /// Compile the C with this gcc-like command
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<String>,
    /// Show a run of up to N instructions whole; a longer one keeps the start and the end of each loop
    #[arg(long, value_name = "N", default_value_t = StepLimits::default().whole, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=100_000))]
    steps: usize,
    /// Write instructions in Intel syntax
    #[arg(long)]
    intel: bool,
    /// The language of the notes: en, bn, id, ja or ko
    #[arg(long, default_value = "en")]
    lang: String,
    /// Print the report, with its steps, as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    experiment: experiment::Args,
}

pub fn run(args: Args, flags: Vec<String>) -> anyhow::Result<ExitCode> {
    let mut experiment = args.experiment.experiment(flags, args.compiler)?;
    let usual = StepLimits::default();
    experiment.machine.steps = Some(StepLimits { whole: args.steps, most: usual.most.max(args.steps), ..usual });
    let program = Program::build(&experiment.recipe, &experiment.entry, experiment.wanted)?;
    write!(anstream::stderr(), "{}", program.messages(errors_in_colour()))?;
    let report = program.run(&experiment, Streams { input: Some(Box::new(std::io::stdin())), echo: None })?;
    let mut out = BufWriter::new(anstream::stdout());
    if args.json {
        writeln!(out, "{}", optbook_lab::to_json(&report, &experiment))?;
    } else {
        print_steps(&mut out, &program, &report, args.intel, &args.lang)?;
        for (name, text) in [("output", &report.stdout), ("error output", &report.stderr)] {
            if !text.is_empty() {
                writeln!(out, "{BOLD}{name}{BOLD:#}\n{}\n", text.trim_end())?;
            }
        }
        summary::trouble(&mut out, &report)?;
        report.result.iter().try_for_each(|result| writeln!(out, "{:<19}{result:>14}", "result"))?;
        summary::totals(&mut out, &report, &experiment.machine)?;
    }
    out.flush()?;
    Ok(report.exit_code.into())
}

fn print_steps(
    out: &mut impl Write,
    program: &Program,
    report: &Report,
    intel: bool,
    language: &str,
) -> std::io::Result<()> {
    let Some(steps) = &report.steps else { return Ok(()) };
    let words = optbook_locale::product(language);
    let (mut heading, mut last) = (None, 0);
    for step in &steps.steps {
        if step.skipped > 0 {
            writeln!(out, "{DIM}        … {} instructions left out{DIM:#}", grouped(step.skipped))?;
            heading = None;
        }
        last = step.totals.instructions;
        let Some((function, row)) = report.row(step.address) else { continue };
        let line = row.place.map(|place| (place.file, place.line));
        if heading.replace((function.name, line)) != Some((function.name, line)) {
            let place = line.map(|(file, line)| format!(" {file}:{line}")).unwrap_or_default();
            let source = row.place.and_then(|place| program.source_line(place)).unwrap_or_default().trim();
            writeln!(out, "{DIM}{}{place}{DIM:#}  {BOLD}{source}{BOLD:#}", function.name)?;
        }
        let text = if intel { &row.intel } else { &row.att };
        writeln!(
            out,
            "{:>7} {text:<30} {ACCENT}{:<32}{ACCENT:#} {DIM}{}{DIM:#}",
            last,
            changes(step),
            words.say(&row.note)
        )?;
    }
    if report.counts.instructions > last {
        writeln!(out, "{DIM}        … {} instructions left out{DIM:#}", grouped(report.counts.instructions - last))?;
    }
    writeln!(out)
}

fn changes(step: &Step) -> String {
    let state = &step.state;
    let holding =
        |variable: Option<optbook_base::Symbol>| variable.map(|name| format!(" ({name})")).unwrap_or_default();
    let registers = state.registers.iter().filter(|register| register.changed);
    let mut parts: Vec<String> = registers
        .map(|register| format!("%{}{} = {}", register.name, holding(register.variable), register.value))
        .collect();
    for vector in state.vectors.iter().filter(|vector| vector.changed) {
        parts.push(format!("%{}{} = [{}]", vector.name, holding(vector.variable), vector.lanes.join(", ")));
    }
    for write in step.accesses.iter().filter(|access| access.is_write) {
        let place = write.name.clone().unwrap_or_else(|| format!("[{:#x}]", write.address));
        parts.push(format!("{place} = {}", write.value));
    }
    if state.flags_changed {
        let flags: Vec<&str> = state.flags.iter().map(|flag| flag.as_str()).collect();
        parts.push(format!("flags: {}", if flags.is_empty() { "none".into() } else { flags.join(" ") }));
    }
    parts.join(", ")
}
