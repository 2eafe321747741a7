//! What the optimizer did: the cost after each pass, its change to the IR, and its remarks.

use super::Speech;
use crate::measure::{Measured, Run};
use minijinja::{Value, context};
use optbook_base::{OrderedSet, Outcome, Remark};
use optbook_lab::report::Pass;
use similar::{ChangeTag, TextDiff};

/// The unchanged lines shown around a change.
const CONTEXT_LINES: usize = 4;

/// One entry for the code before any pass, and one for each pass that changed what the page shows.
pub fn timeline(measured: &Measured, run: &Run, speech: &Speech) -> Vec<Value> {
    let passes = &run.report.passes;
    let accesses = |pass: &Pass| pass.counts.reads + pass.counts.writes;
    let most = passes.iter().map(|pass| pass.counts.instructions.max(accesses(pass))).max().unwrap_or(0);
    let mut entries = Vec::new();
    let mut previous: Option<(&Pass, String)> = None;
    for pass in passes {
        let ir = measured.shown_ir(run, &pass.ir);
        let (before, old_ir) = previous.as_ref().map_or((pass, &ir), |(before, old_ir)| (before, old_ir));
        if previous.is_some() && *old_ir == ir && before.counts == pass.counts {
            continue;
        }
        entries.push(context! {
            name => pass.name.as_str(),
            description => speech.product.say(&pass.description),
            instructions => pass.counts.instructions,
            accesses => accesses(pass),
            instructions_before => before.counts.instructions,
            accesses_before => accesses(before),
            most,
            remarks => remarks(measured, run, pass.remarks.iter(), speech),
            hunks => if previous.is_some() { hunks(old_ir, &ir) } else { vec![ir.lines().map(|text| line(" ", text)).collect()] },
        });
        previous = Some((pass, ir));
    }
    entries
}

fn line(sign: &str, text: &str) -> Value {
    [sign, text.trim_end()].into_iter().map(Value::from).collect()
}

fn sign(tag: ChangeTag) -> &'static str {
    match tag {
        ChangeTag::Equal => " ",
        ChangeTag::Delete => "-",
        ChangeTag::Insert => "+",
    }
}

fn hunks(old: &str, new: &str) -> Vec<Vec<Value>> {
    let diff = TextDiff::from_lines(old, new);
    let hunk = |group: &Vec<similar::DiffOp>| {
        group
            .iter()
            .flat_map(|operation| diff.iter_changes(operation))
            .map(|change| line(sign(change.tag()), change.value()))
            .collect()
    };
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
}

/// The whole IR on both sides of each chosen pass, or of the pipeline, with the lines that differ marked.
pub fn before_and_after(measured: &Measured, run: &Run) -> Vec<Value> {
    let pair = |pass: Option<&str>, old: &str, new: &str| {
        let (old, new) = (measured.shown_ir(run, old), measured.shown_ir(run, new));
        let diff = TextDiff::from_lines(&old, &new);
        let side = |without: ChangeTag| -> Vec<Value> {
            let changes = diff.iter_all_changes().filter(|change| change.tag() != without);
            changes.map(|change| line(sign(change.tag()), change.value())).collect()
        };
        context! { pass, before => side(ChangeTag::Insert), after => (old != new).then(|| side(ChangeTag::Delete)) }
    };
    if measured.block.ir_passes.is_empty() {
        return run.report.ir.iter().map(|ir| pair(None, &ir.before, &ir.after)).collect();
    }
    let chosen = measured.block.ir_passes.iter().filter_map(|name| {
        let changes_shown_code =
            |both: &[Pass]| measured.shown_ir(run, &both[0].ir) != measured.shown_ir(run, &both[1].ir);
        let both = run.report.passes.windows(2).find(|both| both[1].name == *name && changes_shown_code(both))?;
        Some(pair(Some(name), &both[0].ir, &both[1].ir))
    });
    chosen.collect()
}

pub fn chosen_remarks(measured: &Measured, run: &Run, speech: &Speech) -> Vec<Value> {
    let chosen = &measured.block.remark_passes;
    let is_chosen = |remark: &&Remark| chosen.is_empty() || chosen.iter().any(|name| remark.pass == *name);
    remarks(measured, run, run.report.remarks.iter().filter(is_chosen), speech)
}

fn remarks<'a>(measured: &Measured, run: &Run, all: impl Iterator<Item = &'a Remark>, speech: &Speech) -> Vec<Value> {
    let shown: OrderedSet<&Remark> =
        all.filter(|remark| measured.shows(&run.variant, &run.report, &remark.function)).collect();
    let view = |remark: &Remark| {
        context! {
            pass => remark.pass.as_str(),
            is_done => remark.outcome == Outcome::Done,
            line => minijinja::value::Serde(measured.block.snippet.shown_line(remark.place)),
            text => speech.product.say(&remark.message),
        }
    };
    shown.into_iter().map(view).collect()
}
