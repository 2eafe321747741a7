//! The cycle model beside this processor, on pairs of functions where counts mislead or say nothing.

use super::emulate;
use crate::gcc::Gcc;
use crate::{host, ours, table};
use anyhow::{Context, Result, ensure};
use optbook_machine::{Core, Executable, Options};
use std::process::Command;

const SOURCE: &str = include_str!("../../pairs/pairs.c");

/// The functions of each pair: the one expected to lose, then the other.
const PAIRS: [[&str; 2]; 4] =
    [["division", "reciprocal"], ["branch", "cmov"], ["columns", "rows"], ["one_accumulator", "four_accumulators"]];

#[derive(clap::Args)]
pub struct Arguments {
    /// Take the best of this many native runs
    #[arg(long, default_value_t = 15)]
    runs: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("pairs.c");
    std::fs::write(&source, SOURCE)?;
    let flags = ["-O2", "-fno-tree-vectorize"].map(String::from);
    let bytes = ours::build(&Gcc::new(None)?.objects(&[source], &flags)?, &[])?.executable;
    let (executable, installed) = (Executable::load(&bytes)?, host::Installed::new(&bytes)?);

    // Instructions, estimated cycles and nanoseconds.
    let measure = |function: &str| -> Result<[f64; 3]> {
        let address = executable.symbol(function).with_context(|| format!("no function `{function}`"))?.address;
        let options = Options { measure: Some(address), cycles: Some(Core::default()), ..Options::default() };
        let totals = emulate(&executable, &options, &["pairs".into(), function.into()])?.totals;
        let mut best = f64::MAX;
        for _ in 0..arguments.runs {
            best = best.min(host::output(Command::new(installed.path()).arg(function))?.trim().parse()?);
        }
        Ok([totals.instructions as f64, totals.cycles as f64, best])
    };
    let (mut rows, mut wrong) = (Vec::new(), 0);
    for [first, second] in PAIRS {
        let (a, b) = (measure(first)?, measure(second)?);
        let ratios @ [_, estimated, native] = [0, 1, 2].map(|figure| a[figure] / b[figure]);
        wrong += usize::from((estimated > 1.0) != (native > 1.0) || !(0.5..=2.0).contains(&(estimated / native)));
        rows.push(
            [format!("{first} / {second}")].into_iter().chain(ratios.map(|ratio| format!("{ratio:.2}"))).collect(),
        );
    }
    println!("{}", table::render(&["ratio of", "instructions", "estimated cycles", "native time"], rows));
    ensure!(wrong == 0, "for {wrong} of the pairs the estimate is off by more than a factor of two");
    Ok(())
}
