//! `optbook repl`.

use crate::summary;
use crate::terminal::{BOLD, DIM, grouped, report, table};
use anyhow::{Context, bail};
use optbook_lab::repl::{Reply, Session, is_complete};
use rustyline::error::ReadlineError;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

const HELP: &str = "\
Type C: declarations, functions, statements or expressions. Variables keep their values.
  :ir [FUNCTION]    the IR before and after optimization, of a function or of the last input
  :asm [FUNCTION]   its assembly
  :remarks          what the optimizer did and refused in the last input
  :O0 … :O3         set the level (also :level 2)
  :passes A,B       run just these passes
  :flags FLAGS      set all of the compiler's flags
  :vars             every variable, with its value
  :help, :quit";

/// Type C, and see each piece optimized, run and counted
#[derive(clap::Args)]
#[command(after_help = format!("It takes the flags of `optbook cc`, and starts at -O2.\n\n{HELP}\n\nExample:\n  echo '6 * 7' | optbook repl -O0"))]
pub struct Args {
    /// Stop an input after this many instructions
    #[arg(long, value_name = "N", default_value_t = 500_000_000)]
    max_instructions: u64,
}

pub fn run(args: Args, flags: Vec<String>) -> anyhow::Result<ExitCode> {
    let mut session = Session::new(["-O2".into()].into_iter().chain(flags).collect(), args.max_instructions)?;
    let mut editor = rustyline::DefaultEditor::new()?;
    let is_terminal = std::io::stdin().is_terminal();
    let history = std::env::home_dir().filter(|_| is_terminal).map(|home| home.join(".optbook_history"));
    if let Some(history) = &history {
        // The first session has no history yet.
        let _ = editor.load_history(history);
        writeln!(std::io::stdout(), "optbook {}. Type C, or :help.", env!("CARGO_PKG_VERSION"))?;
    }
    let mut input = String::new();
    loop {
        let prompt = if !is_terminal {
            ""
        } else if input.is_empty() {
            "c> "
        } else {
            ".. "
        };
        let has_ended = match editor.readline(prompt) {
            Ok(line) => {
                input += line.trim_start_matches('\u{feff}');
                input.push('\n');
                // An empty line gives up on an input that will not close, if someone is typing it.
                if !(input.trim_start().starts_with(':')
                    || is_complete(&input)
                    || is_terminal && input.ends_with("\n\n\n"))
                {
                    continue;
                }
                false
            }
            Err(ReadlineError::Interrupted) => {
                input.clear();
                continue;
            }
            Err(ReadlineError::Eof) => true,
            Err(error) => return Err(error.into()),
        };
        let text = std::mem::take(&mut input);
        if matches!(text.trim(), ":quit" | ":q") {
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(history) = history.as_ref().filter(|_| !text.trim().is_empty()) {
            editor.add_history_entry(text.trim())?;
            let _ = editor.append_history(history);
        }
        match answer(&mut session, text.trim()) {
            Err(error) if error.is::<std::io::Error>() => return Err(error),
            Err(error) => _ = report(&error),
            Ok(()) => {}
        }
        if has_ended {
            return Ok(ExitCode::SUCCESS);
        }
    }
}

fn answer(session: &mut Session, text: &str) -> anyhow::Result<()> {
    let out = &mut anstream::stdout();
    let Some(command) = text.strip_prefix(':') else {
        return optbook_lab::repl::pieces(text)
            .into_iter()
            .try_for_each(|piece| print_reply(out, &session.enter(piece)?));
    };
    let (name, argument) = command.split_once(' ').map_or((command, ""), |(name, argument)| (name, argument.trim()));
    let function = Some(argument).filter(|name| !name.is_empty());
    match name {
        "help" | "h" | "?" => writeln!(out, "{HELP}")?,
        "ir" => {
            let ir = session.inspect(function)?.ir.unwrap_or_default();
            write!(out, "{DIM}; before{DIM:#}\n{}\n{DIM}; after{DIM:#}\n{}", ir.before, ir.after)?;
        }
        "asm" => {
            for function in session.inspect(function)?.functions {
                let rows = function.rows.iter().map(|row| {
                    let label = row.label.as_ref().map(|label| format!("{label}:")).unwrap_or_default();
                    vec![label, row.att.clone(), format!("# {}", row.note)]
                });
                writeln!(out, "{BOLD}{}:{BOLD:#}\n{}", function.name, table(rows.collect(), 0..0))?;
            }
        }
        "remarks" => session.inspect(function)?.remarks.iter().try_for_each(|remark| writeln!(out, "{remark}"))?,
        "vars" => session.variables().iter().try_for_each(|(name, value)| writeln!(out, "{name} = {value}"))?,
        "flags" => session.set_flags(shlex::split(argument).context("a quote is open")?)?,
        "passes" => choose(session, format!("-fpasses={argument}"))?,
        "level" | "opt" | "O" => choose(session, format!("-O{}", argument.trim_start_matches(['-', 'O'])))?,
        "O0" | "O1" | "O2" | "O3" | "Og" | "Os" => choose(session, format!("-{name}"))?,
        _ => bail!("there is no command `:{name}`; try :help"),
    }
    Ok(())
}

/// Puts a level or a list of passes in place of the one before.
fn choose(session: &mut Session, choice: String) -> anyhow::Result<()> {
    let others = session.flags().iter().filter(|flag| !flag.starts_with("-O") && !flag.starts_with("-fpasses="));
    Ok(session.set_flags(others.cloned().chain([choice]).collect())?)
}

fn print_reply(out: &mut impl Write, reply: &Reply) -> anyhow::Result<()> {
    write!(anstream::stderr(), "{}", reply.messages)?;
    if let Some(report) = &reply.report {
        for text in [&report.stdout, &report.stderr].into_iter().filter(|text| !text.is_empty()) {
            writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(text))?;
        }
        summary::trouble(out, report)?;
        report.result.iter().try_for_each(|result| writeln!(out, "{BOLD}{result}{BOLD:#}"))?;
    }
    reply.defined.iter().try_for_each(|(name, value)| writeln!(out, "{name} = {BOLD}{value}{BOLD:#}"))?;
    if let Some(counts) = reply.report.as_ref().map(|report| report.counts) {
        let [instructions, reads, writes] = [counts.instructions, counts.reads, counts.writes].map(grouped);
        writeln!(out, "{DIM}  instructions {instructions}, reads {reads}, writes {writes}{DIM:#}")?;
    }
    Ok(())
}
