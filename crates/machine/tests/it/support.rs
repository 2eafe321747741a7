//! Builds test programs with gcc.

use optbook_machine::{Counts, Executable, Machine, Options, Outcome, StepLimits};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const START: &str = include_str!("../programs/start.h");

pub const SUM: &str =
    "int sum(int *arr, int n) { int total = 0; for (int i = 0; i < n; i++) total += arr[i]; return total; }";

pub struct Program {
    pub executable: Executable,
    pub folder: TempDir,
}

/// C, with a `_start` that calls `main` if there is one.
pub fn c(source: &str, flags: &str) -> Program {
    build("program.c", &format!("{START}\n{source}\n"), flags)
}

/// Assembly that begins at `_start`, and exits if it reaches its end.
pub fn assembly(body: &str) -> Program {
    build("program.s", &format!(".globl _start\n_start:\n{body}\n.text\nmov $60, %eax\nsyscall\n"), "")
}

fn build(name: &str, text: &str, flags: &str) -> Program {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-static", "-nostdlib", "-fno-pie", "-no-pie", "-fcf-protection=none", "-w", "-o", "program", name]);
    let output = gcc.args(flags.split_whitespace()).current_dir(&folder).output().expect("gcc is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Program { executable: Executable::load(&std::fs::read(folder.path().join("program")).unwrap()).unwrap(), folder }
}

/// Every model and recording at once.
pub fn everything() -> Options {
    Options {
        regions: true,
        steps: Some(StepLimits::default()),
        cycles: Some(Default::default()),
        ..Options::default()
    }
}

pub fn figures(counts: Counts) -> (u64, u64, u64) {
    (counts.instructions, counts.reads, counts.writes)
}

impl Program {
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    pub fn address(&self, symbol: &str) -> u64 {
        self.executable.symbol(symbol).unwrap_or_else(|| panic!("no symbol {symbol}")).address
    }

    pub fn name_at(&self, address: u64) -> &str {
        &self.executable.symbol_at(address).unwrap().name
    }

    pub fn machine(&self, options: &Options) -> Machine {
        Machine::new(&self.executable, options).unwrap()
    }

    pub fn run_with(&self, options: &Options) -> Outcome {
        self.machine(options).run(&["program".into()])
    }

    pub fn run(&self) -> Outcome {
        self.run_both_ways(&Options::default())
    }

    /// Runs on the fast path, and checks that looking at every instruction finds the same.
    pub fn run_both_ways(&self, options: &Options) -> Outcome {
        let fast = self.run_with(options);
        let Options { regions, steps, cycles, .. } = everything();
        let slow = self.run_with(&Options { regions, steps, cycles, ..options.clone() });
        let sites = |outcome: &Outcome| -> Vec<_> {
            outcome.sites.iter().map(|site| (site.address, figures(site.counts), site.counts.taken)).collect()
        };
        assert_eq!((&fast.stop, &fast.stdout, &fast.patches), (&slow.stop, &slow.stdout, &slow.patches));
        assert_eq!((sites(&fast), &fast.edges), (sites(&slow), &slow.edges));

        // Steps and regions count one instruction at a time, and so check the counts by block.
        let last_step = slow.trace.iter().flat_map(|trace| &trace.stretches).flat_map(|stretch| &stretch.steps).last();
        let running = last_step.map(|step| step.totals).unwrap_or_default();
        assert_eq!((running.instructions, running.reads, running.writes), figures(fast.totals));
        let regions = slow.regions.unwrap();
        assert_eq!(regions.stack.reads + regions.globals.reads + regions.heap.reads, fast.totals.reads);
        fast
    }
}
