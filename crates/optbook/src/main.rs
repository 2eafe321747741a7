//! The `optbook` command. Each subcommand is a module.

mod build;
mod compare;
mod experiment;
mod init;
mod opt;
mod repl;
mod run;
mod serve;
mod summary;
mod terminal;
mod trace;
mod traces;
mod translations;

use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learn what an optimizing compiler does, by measuring it.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  optbook compare sum.c --call 'sum((int[]){3, 1, 4}, 3)'")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile C, IR or assembly, as gcc would
    #[command(after_help = include_str!("cc-help.txt"), override_usage = "optbook cc [FLAGS] FILE...")]
    Cc {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true, required = true, hide = true)]
        words: Vec<String>,
    },
    Run(run::Args),
    Trace(trace::Args),
    Compare(compare::Args),
    Opt(opt::Args),
    Repl(repl::Args),
    Init(init::Args),
    Build(build::Args),
    Serve(serve::Args),
    Traces(traces::Args),
    Translations(translations::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(optbook completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    match dispatch() {
        Ok(status) => status,
        Err(error) => terminal::report(&error),
    }
}

fn dispatch() -> anyhow::Result<ExitCode> {
    let (words, flags) = experiment::take_compiler_flags(&Cli::command(), std::env::args_os().collect());
    match Cli::parse_from(words).command {
        Command::Cc { words } => {
            Ok(optbook_compiler::cc(&words, optbook_runtime::library(), terminal::errors_in_colour()))
        }
        Command::Run(args) => run::run(args, flags),
        Command::Trace(args) => trace::run(args, flags),
        Command::Compare(args) => compare::run(args, flags),
        Command::Opt(args) => opt::run(args, flags),
        Command::Repl(args) => repl::run(args, flags),
        Command::Init(args) => init::run(args),
        Command::Build(args) => build::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Traces(args) => traces::run(args),
        Command::Translations(args) => translations::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "optbook", &mut script);
            std::io::Write::write_all(&mut std::io::stdout(), &script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
