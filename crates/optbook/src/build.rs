//! `optbook build`.

use optbook_pages::{Cache, Site, progress_bar, publish};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Build a book in all of its languages
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook build my-book --dest-dir public")]
pub struct Args {
    /// The folder of book.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Where to write the site [default: build-dir of book.toml]
    #[arg(long, short, value_name = "OUT")]
    dest_dir: Option<PathBuf>,
    /// Only these languages
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    lang: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let site = Site::load(&args.dir, &args.lang, &Cache::default(), &progress_bar("Measuring"))?;
    let settings = &site.workbook.manuscript.settings;
    let folder = args.dest_dir.unwrap_or_else(|| settings.root.join(&settings.mdbook.build.build_dir));
    publish(&site, &folder, &progress_bar("Writing"))?;
    writeln!(
        std::io::stdout(),
        "The book is built. Open {}",
        std::path::absolute(folder.join("index.html"))?.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
