//! A lesson's results as plain text, for its author.

use crate::block::View;
use crate::claim::{COUNTS, figure};
use crate::measure::{Measured, Run};
use crate::workbook::Workbook;
use optbook_base::Outcome;
use std::fmt::{Result, Write};

/// Writes the lesson's blocks and figures; or only block `id`; or only the values of `expressions`.
pub fn show(out: &mut String, workbook: &Workbook, lesson: usize, id: Option<&str>, expressions: &[String]) -> Result {
    let is_wanted = |measured: &Measured| id.map_or(expressions.is_empty(), |id| id == measured.block.id);
    for (_, measured) in workbook.blocks_of(lesson).filter(|(_, measured)| is_wanted(measured)) {
        for run in &measured.runs {
            totals(out, measured, run)?;
            listing(out, measured, run)?;
            optimizer(out, measured, run)?;
            writeln!(out)?;
        }
    }
    for (expression, value) in workbook.figures[lesson].iter().filter(|_| id.is_none() && expressions.is_empty()) {
        writeln!(out, "{expression} = {value}")?;
    }
    for expression in expressions {
        let value = workbook.evaluate(lesson, |evaluator| evaluator.print(expression));
        writeln!(out, "{expression} = {}", value.unwrap_or_else(|message| format!("error: {message}")))?;
    }
    Ok(())
}

fn totals(out: &mut String, measured: &Measured, run: &Run) -> Result {
    let report = &run.report;
    write!(out, "== {}.{} ({}):", measured.block.id, run.variant.name, run.variant.title())?;
    for (index, name) in COUNTS.iter().enumerate().filter(|_| measured.block.runs) {
        let value = figure(&report.counts, name).unwrap_or(0);
        if index < 3 || report.counts.cycles > 0 {
            write!(out, " {name}={value}")?;
        }
    }
    report.result.iter().try_for_each(|result| write!(out, " result={result}"))?;
    if !report.stdout.is_empty() {
        write!(out, " stdout={:?}", report.stdout)?;
    }
    writeln!(out)?;
    for (n, report) in &run.by_size {
        let chart = &measured.block.chart;
        writeln!(out, "  n={n}: {chart}={}", figure(&report.counts, chart).unwrap_or(0))?;
    }
    for symbol in report.link_map.iter().filter(|symbol| !symbol.is_library && measured.block.has(View::Map)) {
        let fate = if symbol.address.is_some() { "kept" } else { "dropped" };
        writeln!(out, "  {fate} {} ({} bytes in {})", symbol.name, symbol.size, symbol.section)?;
    }
    Ok(())
}

fn listing(out: &mut String, measured: &Measured, run: &Run) -> Result {
    for function in measured.listed(&run.variant, &run.report) {
        writeln!(out, "{}:", function.name)?;
        for row in &function.rows {
            row.label.iter().try_for_each(|label| writeln!(out, "{label}:"))?;
            let line = row.place.and_then(|place| measured.block.snippet.shown_line(place));
            let line = line.map(|(_, number)| format!("L{number}")).unwrap_or_default();
            writeln!(out, "{:>6}x {line:<3} {:<32} {}", row.counts.instructions, row.att, row.note)?;
        }
    }
    Ok(())
}

fn optimizer(out: &mut String, measured: &Measured, run: &Run) -> Result {
    let (block, report) = (&measured.block, &run.report);
    for remark in report.remarks.iter().filter(|remark| measured.shows(&run.variant, report, &remark.function)) {
        let outcome = if remark.outcome == Outcome::Done { "done" } else { "refused" };
        writeln!(
            out,
            "  remark({:?}, {:?}) {outcome}: {}",
            remark.pass.as_str(),
            remark.kind.as_str(),
            remark.message
        )?;
    }
    for (index, pass) in report.passes.iter().enumerate() {
        let counts = &pass.counts;
        writeln!(
            out,
            "  after {}: {} instructions, {} reads, {} writes",
            pass.name, counts.instructions, counts.reads, counts.writes
        )?;
        if index > 0 && block.ir_passes.iter().any(|name| pass.name == *name) {
            let [before, after] = [&report.passes[index - 1], pass].map(|pass| measured.shown_ir(run, &pass.ir));
            write!(out, "; before {0}\n{before}; after {0}\n{after}", pass.name)?;
        }
    }
    for ir in report.ir.iter().filter(|_| block.has(View::Ir) && block.ir_passes.is_empty()) {
        write!(out, "; before\n{}; after\n{}", measured.shown_ir(run, &ir.before), measured.shown_ir(run, &ir.after))?;
    }
    Ok(())
}
