//! Measures and checks optbook beside gcc and valgrind.

use clap::Parser;
use optbook_bench::{compile, csmith, quality};

/// Measures and checks optbook beside gcc and valgrind. Build it with --release before trusting a time.
#[derive(Parser)]
enum Command {
    /// Compares the instructions that our code executes, its size and its speed with gcc's
    Quality(quality::Arguments),
    /// Checks Csmith's random programs against gcc, and names the first pass that changes a result
    Csmith(csmith::Arguments),
    /// Compares the time and memory that compiling takes with gcc's
    Compile(compile::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Quality(arguments) => quality::run(&arguments),
        Command::Csmith(arguments) => csmith::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
    }
}
