//! Runs cachegrind, and knows where it counts by other rules than ours.

use super::emulate;
use crate::host::Installed;
use crate::ours;
use anyhow::{Context, Result, bail};
use iced_x86::{Decoder, Mnemonic, OpKind};
use optbook_compiler::File;
use optbook_machine::{Caches, Executable, Geometry, Options, Outcome, Stop};
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Debug, PartialEq, Eq)]
pub struct Figures {
    pub instructions: u64,
    pub reads: u64,
    pub writes: u64,
}

/// Cachegrind at its fastest: it only counts instructions.
pub fn counting_only(program: &Path) -> Command {
    let mut command = Command::new("valgrind");
    command.args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]).arg(program);
    command
}

/// Valgrind, with `padding` more bytes of environment, which push the program's stack down.
fn valgrind(padding: usize) -> Command {
    let mut command = Command::new("valgrind");
    command.env("PADDING", "x".repeat(padding)).stdin(Stdio::null());
    command
}

/// The padding that starts valgrind's stack where ours starts within a page, and so in the same cache set.
pub fn stack_padding() -> Result<usize> {
    const PROBE: &str = ".globl _start\n_start:\nmovq %rsp, %rdi\nshrq $4, %rdi\nmovl $60, %eax\nsyscall\n";
    let probe = ours::build(&[File::new("probe.s", PROBE)], &[])?.executable;
    let theirs = valgrind(0).args(["-q", "--tool=none"]).arg(Installed::new(&probe)?.path()).status();
    let theirs = theirs.context("cannot run `valgrind`")?.code().context("valgrind crashed")? as u8;
    match emulate(&Executable::load(&probe)?, &Options::default(), &[])?.stop {
        Stop::Exit(ours) => Ok(16 * usize::from(theirs.wrapping_sub(ours))),
        stop => bail!("the probe ended with {stop:?}"),
    }
}

/// Its exact figures, and its misses in the first-level data cache.
pub fn measure(program: &Path, caches: Caches, padding: usize) -> Result<(Figures, u64)> {
    let file = tempfile::NamedTempFile::new()?;
    let mut command = valgrind(padding);
    // By default it overcounts `a && b`, and drops dead loads.
    command.args(["--tool=cachegrind", "--cache-sim=yes", "--vex-guest-chase=no", "--vex-iropt-level=0"]);
    for (name, geometry) in [("I1", caches.instructions), ("D1", caches.data), ("LL", caches.last_level)] {
        let Geometry { size, ways, line } = geometry;
        command.arg(format!("--{name}={size},{ways},{line}"));
    }
    command.arg(format!("--cachegrind-out-file={}", file.path().display())).arg(program);
    command.output()?;
    let text = std::fs::read_to_string(file.path())?;
    let words = |prefix| text.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default().split_whitespace();
    let total = |event| -> Result<u64> {
        let found = words("events:").zip(words("summary:")).find(|&(name, _)| name == event);
        Ok(found.context("cachegrind gave no counts")?.1.parse()?)
    };
    let figures = Figures { instructions: total("Ir")?, reads: total("Dr")?, writes: total("Dw")? };
    Ok((figures, total("D1mr")? + total("D1mw")?))
}

/// What cachegrind should report for a run that we counted.
pub fn expected(executable: &Executable, outcome: &Outcome) -> Figures {
    let totals = outcome.totals;
    let mut figures = Figures { instructions: totals.instructions, reads: totals.reads, writes: totals.writes };
    for site in &outcome.sites {
        let instruction = Decoder::new(64, executable.bytes_from(site.address).unwrap_or_default(), 0).decode();
        let counts = site.counts;
        let in_registers = instruction.op_kinds().all(|kind| kind == OpKind::Register);
        // To it, reading and writing one place is a single read.
        if instruction.op0_kind() == OpKind::Memory && !instruction.is_stack_instruction() && counts.reads > 0 {
            figures.writes -= counts.writes;
        }
        match instruction.mnemonic() {
            // It tests a bit of a register by way of the stack.
            Mnemonic::Bt if in_registers => {
                figures.reads += counts.instructions;
                figures.writes += counts.instructions;
            }
            Mnemonic::Bts | Mnemonic::Btr | Mnemonic::Btc if in_registers => {
                figures.reads += 2 * counts.instructions;
                figures.writes += counts.instructions;
            }
            Mnemonic::Xchg | Mnemonic::Cvtps2pd => figures.reads += counts.reads,
            _ => {}
        }
    }
    figures
}
