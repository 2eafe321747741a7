//! `optbook init`.

use optbook_pages::{Cache, Manuscript, Workbook, progress_bar, traces};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Start a book of your own, with one working lesson
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook init my-book && optbook serve my-book")]
pub struct Args {
    /// The folder to put it in
    dir: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    optbook_pages::init(&args.dir)?;
    let workbook = Workbook::complete(Manuscript::load(&args.dir)?, &Cache::default(), &progress_bar("Measuring"))?;
    traces::update(&workbook, &workbook.manuscript.choose_lessons(None)?, true)?;
    let dir = args.dir.to_string_lossy();
    writeln!(std::io::stdout(), "Started a book in {dir}. To see it, run: optbook serve {}", shlex::try_quote(&dir)?)?;
    Ok(ExitCode::SUCCESS)
}
