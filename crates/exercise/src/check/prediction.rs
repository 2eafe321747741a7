//! Checks a predicted count or formula against the measured one.

use super::{Checker, recipe, typed};
use crate::arithmetic::evaluate;
use crate::course::Exercise;
use crate::figure::Figure;
use crate::inputs;
use crate::manifest::Manifest;
use crate::subject::{AMPLE, Subject};
use crate::words::{error, say};
use anyhow::{Context, bail};
use optbook_base::message;
use optbook_lab::{File, Formula, Wanted};

fn subject<'a>(manifest: &'a Manifest, given: &[File]) -> anyhow::Result<Subject<'a>> {
    Subject::build(
        manifest,
        &recipe::with(given, None, recipe::flags(manifest)?),
        Wanted { ir: true, ..Wanted::default() },
    )
}

/// A handout holds this in place of the value, so that the answer is not there to read.
fn digest(exercise: &Exercise, value: f64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(format!("{} {:.6}", exercise.name, value + 0.0).as_bytes())
}

/// The digest of the figure at each size, and the right answer as text.
pub fn solve(exercise: &Exercise, given: &[File]) -> anyhow::Result<(Vec<u64>, String)> {
    let manifest = &exercise.manifest;
    let (subject, figure) = (subject(manifest, given)?, manifest.predict.context("`predict` is missing")?);
    let mut options = Default::default();
    figure.prepare(&mut options);
    let mut runner = subject.runner(Some(options))?;
    let mut at = |n: Option<i64>| {
        let mut fixed = manifest.measure.clone();
        fixed.extend(n.map(|n| ("n".into(), n.into())));
        // The question must have one answer, so an instructor's seed does not change this input.
        let (behaviour, outcome) = runner.call(&inputs::typical(manifest, &fixed, 0)?, AMPLE)?;
        let behaviour = behaviour.with_context(|| subject.trouble(&outcome))?;
        match figure {
            Figure::Result => behaviour.result.unwrap_or_default().parse().context("the result is not a number"),
            _ => Ok(figure.of(&subject.program.describe(Some(&outcome), Wanted::default())) as f64),
        }
    };
    if manifest.sizes.is_empty() {
        let value = at(None)?;
        return Ok((vec![digest(exercise, value)], format!("{value}\n")));
    }
    let values = manifest.sizes.iter().map(|&n| at(Some(n))).collect::<anyhow::Result<Vec<f64>>>()?;
    let points: Vec<(u64, u64)> =
        manifest.sizes.iter().zip(&values).map(|(&n, &value)| (n as u64, value as u64)).collect();
    let formula = Formula::fit(&points)
        .with_context(|| format!("no line goes through {points:?}; `sizes` needs three or more that one does"))?;
    Ok((values.into_iter().map(|value| digest(exercise, value)).collect(), format!("{formula}\n")))
}

pub fn check(checker: &Checker, answer: &File) -> anyhow::Result<String> {
    let (exercise, text) = (checker.exercise, typed(answer)?.to_lowercase());
    // `count = 12` says the same as `12`.
    let formula = text.rsplit('=').next().unwrap_or_default().trim().trim_end_matches([';', '.', '。']);
    let sizes = &exercise.manifest.sizes;
    for (index, &expected) in checker.key.digests.iter().enumerate() {
        let n = sizes.get(index);
        let value = evaluate(formula, &|name| n.filter(|_| name == "n").map(|&n| n as f64)).ok_or_else(|| match n {
            Some(_) => error(message!("`{text}` is not a formula in n, such as `3n + 2`.", text = formula)),
            None => error(message!("`{text}` is not a number.", text = formula)),
        })?;
        match n {
            _ if digest(exercise, value) == expected => {}
            Some(n) => bail!(say(message!(
                "For n = {n} your formula gives {value}, but the machine counts something else.",
                n = n,
                value = value
            ))),
            None => bail!(say(message!("The machine does not get {value}.", value = value))),
        }
    }
    Ok(say(message!("The machine agrees: {answer}", answer = formula)))
}

/// The code whose cost is to be predicted.
pub fn listing(checker: &Checker) -> anyhow::Result<String> {
    let subject = subject(&checker.exercise.manifest, &checker.given)?;
    let mut text = String::new();
    for function in subject.program.describe(None, Wanted { listing: true, ..Wanted::default() }).functions {
        text += &format!("{}:\n", function.name);
        for row in function.rows {
            text += &format!("{:<6}{}\n", row.label.map(|label| label + ":").unwrap_or_default(), row.att);
        }
    }
    Ok(text)
}
