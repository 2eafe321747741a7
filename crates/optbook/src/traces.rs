//! `optbook traces`.

use anyhow::ensure;
use optbook_pages::{Cache, Manuscript, Workbook, progress_bar, traces};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Measure every trace of a book again, and record the counts
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  optbook traces --check\n  optbook traces --show sum --eval 'sum.O2.loop.length'")]
pub struct Args {
    /// The folder of book.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write nothing, and fail if any figure moved
    #[arg(long, conflicts_with_all = ["peers", "show"])]
    check: bool,
    /// First run gcc and clang, and record their listings
    #[arg(long)]
    peers: bool,
    /// Only the lessons with this in their file name
    #[arg(long)]
    lesson: Option<String>,
    /// Check one lesson and print its listings and figures, leaving the counts unrecorded
    #[arg(long, value_name = "LESSON", conflicts_with = "lesson")]
    show: Option<String>,
    /// Print only this block
    #[arg(long, value_name = "ID", requires = "show")]
    block: Option<String>,
    /// Print only the value of this expression
    #[arg(long, value_name = "EXPRESSION", requires = "show")]
    eval: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let manuscript = Manuscript::load(&args.dir)?;
    let chosen = manuscript.choose_lessons(args.show.as_deref().or(args.lesson.as_deref()))?;
    let mut out = std::io::stdout();
    if args.peers {
        let count = traces::record_peers(&manuscript, &chosen, &progress_bar("Running gcc and clang"))?;
        writeln!(out, "Listings recorded from gcc and clang: {count}")?;
    }
    let (workbook, errors) =
        Workbook::measure(manuscript, &chosen, &args.eval, &Cache::default(), &progress_bar("Measuring"));
    if args.show.is_some() {
        let mut text = String::new();
        for &lesson in &chosen {
            optbook_pages::show(&mut text, &workbook, lesson, args.block.as_deref(), &args.eval)?;
        }
        out.write_all(text.as_bytes())?;
        return Ok(errors.or(ExitCode::SUCCESS)?);
    }
    errors.or(())?;
    let changes = traces::update(&workbook, &chosen, !args.check)?;
    changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    writeln!(out, "Blocks measured: {}. Figures that moved: {}.", workbook.measured.len(), changes.len())?;
    ensure!(!args.check || changes.is_empty(), "figures have moved; read those lessons, then run `optbook traces`");
    Ok(ExitCode::SUCCESS)
}
