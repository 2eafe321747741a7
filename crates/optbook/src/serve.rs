//! `optbook serve`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Serve a book on this computer, with an editor in each block, and reload it on every save
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook serve my-book --port 8000")]
pub struct Args {
    /// The folder of book.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port on 127.0.0.1; 0 is any free one
    #[arg(long, short, default_value_t = 3000)]
    port: u16,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let server = optbook_pages::Server::bind(&args.dir, args.port)?;
    // The server goes on if nobody reads what it says.
    server.run(|news| drop(writeln!(std::io::stdout(), "{news}")))?;
    Ok(ExitCode::SUCCESS)
}
