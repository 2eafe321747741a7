//! Checks an answer that makes a program: C, assembly, IR, flags or a pass.

use super::key::Case;
use super::{Checker, recipe};
use crate::figure::Figure;
use crate::inputs;
use crate::manifest::{Kind, Manifest};
use crate::subject::{Runner, Subject};
use crate::words::say;
use anyhow::{Context, bail};
use optbook_base::{Outcome as Said, message};
use optbook_lab::machine::{Options, Outcome, Stop};
use optbook_lab::{File, Report, Wanted};

const HOTTEST_LINES: usize = 4;
const MOST_REMARKS: usize = 6;

pub fn check(checker: &Checker, answer: &File) -> anyhow::Result<String> {
    let (manifest, key) = (&checker.exercise.manifest, &checker.key);
    let measured = key.measured.as_ref().context("the exercise has no input to measure")?;
    let subject = recipe::build(checker.exercise, &checker.given, answer, &measured.input)?;
    let mut runner = subject.runner(None)?;
    for case in &key.cases {
        try_case(manifest, &subject, &mut runner, case)?;
    }
    let report = measure(manifest, &subject, measured)?;

    let mut lines = vec![say(message!("The results are right on all {count} inputs.", count = key.cases.len() + 1))];
    let mut exceeded = None;
    for (&figure, &budget) in &key.budgets {
        let cost = figure.of(&report);
        exceeded = exceeded.or((cost > budget).then_some(figure));
        let line = message!("{figure}: {cost}, with a budget of {budget}", cost = cost, budget = budget)
            .with("figure", figure.name());
        lines.push(format!("{} {}", if cost > budget { "✗" } else { "✓" }, say(line)));
    }
    let unmet = unmet_requirements(manifest, &report);
    if exceeded.is_none() && unmet.is_empty() {
        return Ok(lines.join("\n"));
    }
    lines.extend(unmet.iter().map(|line| format!("✗ {line}")));
    lines.extend(exceeded.map(|figure| hottest_lines(figure, &report)).unwrap_or_default());
    lines.extend(refusals(manifest, &report));
    bail!(lines.join("\n"))
}

/// Runs the case on which cost is measured. Its result must be right too.
pub fn measure(manifest: &Manifest, subject: &Subject, case: &Case) -> anyhow::Result<Report> {
    let mut options = Options::default();
    manifest.budget.keys().for_each(|figure| figure.prepare(&mut options));
    let outcome = try_case(manifest, subject, &mut subject.runner(Some(options))?, case)?;
    let listing = !manifest.require.uses.is_empty() || !manifest.require.avoids.is_empty();
    Ok(subject.program.describe(Some(&outcome), Wanted { listing, remarks: true, ..Wanted::default() }))
}

fn try_case(manifest: &Manifest, subject: &Subject, runner: &mut Runner, case: &Case) -> anyhow::Result<Outcome> {
    let (behaviour, outcome) = runner.call(&case.input, case.patience)?;
    let signature = &manifest.signature;
    let complaint = match (&behaviour, &outcome.stop) {
        (None, _) => subject.trouble(&outcome),
        (Some(actual), _) if *actual != case.expected => {
            let expected =
                message!("expected: {value}", value = case.expected.show_against(actual, signature, &case.input));
            let yours = message!("yours: {value}", value = actual.show_against(&case.expected, signature, &case.input));
            format!("  {}\n  {}", say(expected), say(yours))
        }
        (_, Stop::Return(returned)) if !returned.clobbered.is_empty() => say(message!(
            "The function changed `{register}`, which the calling convention says it must preserve.",
            register = returned.clobbered.join("`, `")
        )),
        _ => return Ok(outcome),
    };
    bail!("{}\n  {}\n{complaint}", say(message!("It goes wrong on this input:")), inputs::show(signature, &case.input))
}

fn unmet_requirements(manifest: &Manifest, report: &Report) -> Vec<String> {
    let rows = || report.functions.iter().flat_map(|function| &function.rows);
    let has = |word: &&String| match (manifest.kind, &report.ir) {
        (Kind::Ir | Kind::Pass, Some(ir)) => ir.after.split_whitespace().any(|each| each == *word),
        _ => rows().any(|row| row.mnemonic == **word || row.callee.is_some_and(|callee| callee == word.as_str())),
    };
    let is_done = |wanted: &&String| {
        let (pass, kind) = wanted.split_once(':').map_or((wanted.as_str(), None), |(pass, kind)| (pass, Some(kind)));
        let mut done = report.remarks.iter().filter(|remark| remark.outcome == Said::Done);
        done.any(|remark| remark.pass == pass && kind.is_none_or(|kind| remark.kind == kind))
    };
    let require = &manifest.require;
    let missing =
        require.uses.iter().filter(|word| !has(word)).map(|word| message!("The code must use `{word}`.", word = word));
    let present =
        require.avoids.iter().filter(has).map(|word| message!("The code must not use `{word}`.", word = word));
    let undone = require.remarks.iter().filter(|wanted| !is_done(wanted));
    let undone = undone.map(|wanted| {
        message!("The pass `{pass}` does not do its work yet.", pass = wanted.split(':').next().unwrap_or_default())
    });
    missing.chain(present).chain(undone).map(say).collect()
}

fn hottest_lines(figure: Figure, report: &Report) -> Vec<String> {
    let own = report.lines.iter().map(|line| {
        let file = crate::course::file_name(line.file.as_str().as_ref());
        (line.counts, format!("{file}:{}  {}", line.line, line.source.trim()))
    });
    // The library has no lines to show, yet a call to it may be nearly all of the cost.
    let library = report.functions.iter().filter(|function| function.is_library);
    let mut lines: Vec<_> = own
        .chain(library.map(|function| (function.counts, format!("{}()", function.name))))
        .filter_map(|(counts, text)| Some((figure.within(counts).filter(|&cost| cost > 0)?, text)))
        .collect();
    lines.sort_by_key(|&(cost, _)| std::cmp::Reverse(cost));
    let heading = (!lines.is_empty())
        .then(|| format!("\n{}", say(message!("The lines with the most {figure}:").with("figure", figure.name()))));
    let shown = lines.into_iter().take(HOTTEST_LINES).map(|(cost, text)| format!("{cost:>9}  {text}"));
    heading.into_iter().chain(shown).collect()
}

/// What the optimizer refused to do, which is the guide through an exercise about a blocker.
fn refusals(manifest: &Manifest, report: &Report) -> Vec<String> {
    let wanted = &manifest.require.remarks;
    let matters = |pass: &str| wanted.is_empty() || wanted.iter().any(|each| each.split(':').next() == Some(pass));
    let refused = report.remarks.iter().filter(|remark| remark.outcome == Said::Refused && matters(&remark.pass));
    let line = |remark: &optbook_base::Remark| {
        format!("  {}:{}  {} [{}]", remark.place.file, remark.place.line, say(remark.message.clone()), remark.pass)
    };
    let lines: Vec<String> = refused.filter(|_| manifest.kind == Kind::Blocker).take(MOST_REMARKS).map(line).collect();
    let heading = (!lines.is_empty()).then(|| format!("\n{}", say(message!("The optimizer says:"))));
    heading.into_iter().chain(lines).collect()
}
