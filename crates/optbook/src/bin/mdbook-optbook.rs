//! The preprocessor that the stock `mdbook` command runs for `[preprocessor.optbook]`.

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Draws optbook's trace blocks in an mdBook. Add the line `[preprocessor.optbook]` to book.toml, and mdbook runs it.
#[derive(Parser)]
#[command(name = "mdbook-optbook", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Tell mdbook, by the exit status, whether a renderer is supported
    Supports { renderer: String },
}

fn main() -> ExitCode {
    if let Some(Command::Supports { renderer }) = Cli::parse().command {
        return ExitCode::from(u8::from(renderer != "html"));
    }
    match optbook_pages::preprocess(std::io::stdin().lock(), std::io::BufWriter::new(std::io::stdout().lock())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
