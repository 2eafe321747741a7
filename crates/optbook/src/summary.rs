//! A report's totals, and what went wrong, for the terminal.

use crate::terminal::{BOLD, DIM, TROUBLE, grouped};
use optbook_lab::Report;
use optbook_lab::machine::{Geometry, Options};
use std::io::{Result, Write};

/// How many calls of a deep stack are shown.
const MOST_CALLERS: usize = 12;

pub fn trouble(out: &mut impl Write, report: &Report) -> Result<()> {
    if report.output_dropped > 0 {
        writeln!(out, "{} more bytes of output are left out", grouped(report.output_dropped))?;
    }
    let Some(trouble) = &report.trouble else { return Ok(()) };
    writeln!(out, "{TROUBLE}stopped{TROUBLE:#}: {}", trouble.message)?;
    if let Some(instruction) = &trouble.instruction {
        writeln!(out, "  instruction: {instruction}")?;
    }
    for caller in trouble.stack.iter().take(MOST_CALLERS) {
        let place = caller.place.map(|place| format!(" at {}:{}", place.file, place.line)).unwrap_or_default();
        let source = caller.source.as_ref().map(|source| format!("  {DIM}{source}{DIM:#}")).unwrap_or_default();
        writeln!(out, "  in {BOLD}{}{BOLD:#}{place}{source}", caller.function)?;
    }
    match trouble.omitted + trouble.stack.len().saturating_sub(MOST_CALLERS) as u64 {
        0 => Ok(()),
        more => writeln!(out, "  and {} more calls", grouped(more)),
    }
}

pub fn totals(out: &mut impl Write, report: &Report, machine: &Options) -> Result<()> {
    let counts = report.counts;
    let mut line = |name: &str, figure: u64, remark: String| {
        let gap = if remark.is_empty() { "" } else { "  " };
        writeln!(out, "{name:<19}{BOLD}{:>14}{BOLD:#}{gap}{DIM}{remark}{DIM:#}", grouped(figure))
    };
    line("instructions", counts.instructions, String::new())?;
    line("reads", counts.reads, format!("{} bytes", grouped(counts.bytes_read)))?;
    line("writes", counts.writes, format!("{} bytes", grouped(counts.bytes_written)))?;
    line("branches", counts.branches, format!("{} taken", grouped(counts.taken)))?;
    line("calls", counts.calls, String::new())?;
    line("code size", report.code_size, "bytes".into())?;
    if let Some(regions) = report.regions {
        for (name, traffic) in [("stack", regions.stack), ("global", regions.globals), ("heap", regions.heap)] {
            let parts = format!("{} reads, {} writes", grouped(traffic.reads), grouped(traffic.writes));
            line(&format!("{name} accesses"), traffic.reads + traffic.writes, parts)?;
        }
        line("deepest stack", regions.deepest_stack, "bytes".into())?;
    }
    if let Some(caches) = machine.caches {
        let shape = |Geometry { size, ways, line }| {
            format!("model: {} bytes, {ways} ways, {line}-byte lines", grouped(size.into()))
        };
        line("instruction misses", counts.instruction_misses, shape(caches.instructions))?;
        line("data misses", counts.data_misses, shape(caches.data))?;
        line("last-level misses", counts.last_level_misses, shape(caches.last_level))?;
    }
    if let Some(predictor) = machine.predictor {
        let shape = format!("model: 2^{} counters, {} bits of history", predictor.table_bits, predictor.history_bits);
        line("mispredictions", counts.mispredictions, shape)?;
    }
    if let Some(core) = machine.cycles {
        line(
            "estimated cycles",
            counts.cycles,
            format!("model: {} instructions a cycle, {} in flight", core.width, core.window),
        )?;
    }
    Ok(())
}
