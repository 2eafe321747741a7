//! Measures and checks optbook beside gcc and valgrind.

use clap::Parser;
use optbook_bench::machine::{counts, cycles, speed};
use optbook_bench::{compile, csmith, interfaces, quality};

/// Measures and checks optbook beside gcc and valgrind. Build it with --release before trusting a time.
#[derive(Parser)]
enum Command {
    /// Times every command, with its peak memory, on a usual input and on a large one
    Interfaces(interfaces::Arguments),
    /// Compares the instructions that our code executes, its size and its speed with gcc's
    Quality(quality::Arguments),
    /// Checks Csmith's random programs against gcc, and names the first pass that changes a result
    Csmith(csmith::Arguments),
    /// Compares the time and memory that compiling takes with gcc's
    Compile(compile::Arguments),
    /// Checks the machine's counts against cachegrind's
    Counts(counts::Arguments),
    /// Compares the time that counting takes with gcc's and cachegrind's
    Speed(speed::Arguments),
    /// Compares the cycle model with this processor
    Cycles(cycles::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Interfaces(arguments) => interfaces::run(&arguments),
        Command::Quality(arguments) => quality::run(&arguments),
        Command::Csmith(arguments) => csmith::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Counts(arguments) => counts::run(&arguments),
        Command::Speed(arguments) => speed::run(&arguments),
        Command::Cycles(arguments) => cycles::run(&arguments),
    }
}
