//! Runs one executable, and shares its cost out among the program's own functions.

use crate::host::{self, Behaviour, Installed};
use crate::ours::Built;
use anyhow::{Result, bail, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use optbook_machine::{Executable, Machine, Options, Stop};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

const TIMED_RUNS: u32 = 5;
const MAX_SECONDS: u32 = 60;
const NANOSECONDS_PER_SAMPLE: &str = "200000";

pub struct Measurement {
    pub behaviour: Behaviour,
    /// Instructions or microseconds, by function.
    pub costs: BTreeMap<String, u64>,
    pub code_bytes: u64,
}

impl Measurement {
    pub fn cost(&self) -> u64 {
        self.costs.values().sum()
    }
}

/// Counts instructions in the emulator.
pub fn count(built: &Built) -> Result<Measurement> {
    let executable = Executable::load(&built.executable)?;
    let outcome = Machine::new(&executable, &Options::default())?.run(&["program".to_owned()]);
    let Stop::Exit(status) = outcome.stop else { bail!("it does not finish: {:x?}", outcome.stop) };
    let stdout = String::from_utf8_lossy(&outcome.stdout.bytes).into_owned();
    let sites = outcome.sites.iter().map(|site| (site.address, site.counts.instructions));
    share_out(built, &executable, Behaviour { status: Some(status.into()), stdout }, sites)
}

/// Takes the best of a few native runs. Samples from one more say which functions that time belongs to.
pub fn time(built: &Built) -> Result<Measurement> {
    let installed = Installed::new(&built.executable)?;
    let (program, data) = (installed.path(), installed.path().with_extension("data"));
    let behaviour = host::behaviour(&program, MAX_SECONDS)?;
    ensure!(behaviour.status == Some(0), "it {behaviour}");
    let best = host::best_time(&mut Command::new(&program), TIMED_RUNS)?;

    let record =
        ["record", "--quiet", "--no-buildid", "--no-bpf-event", "-e", "cpu-clock", "-c", NANOSECONDS_PER_SAMPLE];
    host::output(Command::new("perf").args(record).arg("-o").arg(&data).arg(&program))?;
    let listing = host::output(Command::new("perf").args(["script", "-F", "ip", "-i"]).arg(&data))?;
    let samples: Vec<u64> = listing.split_whitespace().filter_map(|word| u64::from_str_radix(word, 16).ok()).collect();
    ensure!(samples.len() >= 20, "it ends too soon to be timed");

    let executable = Executable::load(&built.executable)?;
    let mut measurement = share_out(built, &executable, behaviour, samples.iter().map(|&address| (address, 1)))?;
    measurement.costs.values_mut().for_each(|cost| *cost = *cost * best.as_micros() as u64 / samples.len() as u64);
    Ok(measurement)
}

/// `costs` pairs addresses with what was spent there.
fn share_out(
    built: &Built,
    executable: &Executable,
    behaviour: Behaviour,
    costs: impl Iterator<Item = (u64, u64)>,
) -> Result<Measurement> {
    // A static function may share its name with one of the library's, so its size is part of its identity.
    let (mut own, mut code_bytes) = (BTreeSet::new(), 0);
    for file in &built.objects {
        for symbol in object::File::parse(&*file.bytes)?.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            own.insert((symbol.name()?, symbol.size()));
            code_bytes += symbol.size();
        }
    }
    let mut by_function = BTreeMap::new();
    for (address, cost) in costs {
        if let Some(symbol) = executable.symbol_at(address).filter(|symbol| own.contains(&(&symbol.name, symbol.size)))
        {
            // gcc names the parts and copies of `f` like `f.cold` and `f.isra.0`.
            let function = symbol.name.split('.').next().unwrap_or_default();
            *by_function.entry(function.to_owned()).or_default() += cost;
        }
    }
    Ok(Measurement { behaviour, costs: by_function, code_bytes })
}
