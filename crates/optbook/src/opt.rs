//! `optbook opt`.

use crate::terminal::{errors_in_colour, table};
use std::io::Write;
use std::process::ExitCode;

/// Run passes on IR, or on C, and print the IR
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optbook opt --passes mem2reg,dce sum.ll")]
pub struct Args {
    /// The passes, in order; without this, a level such as -O2 chooses them
    #[arg(long, value_name = "A,B")]
    passes: Option<String>,
    /// Name and describe every pass
    #[arg(long, exclusive = true)]
    list: bool,
    /// A .ll or .c file; `-` reads IR from standard input
    #[arg(required_unless_present = "list")]
    file: Option<String>,
}

pub fn run(args: Args, flags: Vec<String>) -> anyhow::Result<ExitCode> {
    let Some(file) = args.file else {
        let rows = optbook_opt::PASSES.iter().map(|pass| vec![pass.name.to_owned(), (pass.description)().to_string()]);
        writeln!(std::io::stdout(), "{}", table(rows.collect(), 0..0))?;
        return Ok(ExitCode::SUCCESS);
    };
    let mut words: Vec<String> = ["-S", "-emit-llvm", "-o", "-"].map(String::from).into();
    words.extend((file == "-").then(|| "-xir".into()));
    words.extend(args.passes.map(|passes| format!("-fpasses={passes}")));
    words.extend(flags.into_iter().chain([file]));
    Ok(optbook_compiler::cc(&words, optbook_runtime::library(), errors_in_colour()))
}
