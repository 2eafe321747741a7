//! `optbook translations`.

use anyhow::ensure;
use optbook_locale::Progress;
use optbook_pages::Manuscript;
use optbook_pages::translations::{Mode, Status, update};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Add today's English to a book's catalogs, and report what is missing or stale
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook translations --lang ko")]
pub struct Args {
    /// The folder of book.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only these languages
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    lang: Vec<String>,
    /// Write nothing, and fail if anything is missing or stale
    #[arg(long)]
    check: bool,
    /// Drop the translations whose English has gone
    #[arg(long, conflicts_with = "check")]
    prune: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let manuscript = Manuscript::load(&args.dir)?;
    let languages = manuscript.settings.choose_languages(&args.lang)?;
    let mode = match (args.check, args.prune) {
        (true, _) => Mode::Check,
        (_, true) => Mode::Prune,
        _ => Mode::Merge,
    };
    let (statuses, errors) = update(&manuscript, &languages, mode)?;
    let mut out = std::io::stdout();
    if statuses.is_empty() {
        writeln!(
            out,
            "The book is only in English. Add a language under [preprocessor.optbook.languages] in book.toml."
        )?;
    }
    let mut is_complete = true;
    for Status { language, catalogs } in statuses {
        let mut total = Progress::default();
        catalogs.iter().for_each(|(_, progress)| total += *progress);
        let Progress { translated, missing, stale } = total;
        writeln!(
            out,
            "{} ({}): {translated} translated, {missing} missing, {stale} stale",
            language.code, language.name
        )?;
        for (path, progress) in catalogs.iter().filter(|(_, progress)| !progress.is_complete()) {
            writeln!(out, "  {}: {} missing, {} stale", path.display(), progress.missing, progress.stale)?;
        }
        is_complete &= total.is_complete();
    }
    errors.or(())?;
    ensure!(is_complete || !args.check, "translations are missing or stale");
    Ok(ExitCode::SUCCESS)
}
