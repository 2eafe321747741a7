//! What a right answer must do, and what it may cost. It follows from running the solution, so it cannot go stale.

use super::{code, prediction, recipe};
use crate::course::{Exercise, read};
use crate::figure::Figure;
use crate::inputs::{self, Input};
use crate::manifest::Kind;
use crate::subject::{AMPLE, Behaviour, Runner, Subject};
use anyhow::{Context, ensure};
use optbook_lab::{File, Wanted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The file in which a handout holds its key.
pub const FROZEN: &str = "expected.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Key {
    version: u32,
    /// The compiler that the figures came from.
    pub compiler: String,
    pub cases: Vec<Case>,
    /// The case on which cost is measured.
    pub measured: Option<Case>,
    pub budgets: BTreeMap<Figure, u64>,
    /// For a prediction, a digest of the right value at each size.
    pub digests: Vec<u64>,
    #[serde(skip)]
    pub solution: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub input: Input,
    pub expected: Behaviour,
    /// An answer that runs this many instructions is taken to be in an endless loop.
    pub patience: u64,
}

impl Key {
    pub fn of(exercise: &Exercise, given: &[File], seed: u64) -> anyhow::Result<Key> {
        let (manifest, frozen) = (&exercise.manifest, exercise.folder.join(FROZEN));
        if frozen.exists() {
            let key: Key = serde_json::from_str(read(&frozen)?.text()?)
                .with_context(|| format!("`{}` is damaged", frozen.display()))?;
            ensure!(key.version == VERSION, "`{}` is from a later version of optbook", frozen.display());
            return Ok(key);
        }
        let mut key = Key { version: VERSION, compiler: optbook_lab::VERSION.into(), ..Key::default() };
        match manifest.kind {
            Kind::Counterexample => {}
            Kind::Predict => {
                (key.digests, key.solution) =
                    prediction::solve(exercise, given).map(|(digests, text)| (digests, Some(text)))?
            }
            _ => {
                let measured = inputs::typical(manifest, &manifest.measure, seed)?;
                let solution = recipe::build(exercise, given, &read(&exercise.own_file("solution"))?, &measured)?;
                // A reference in plain C keeps a clever solution honest.
                let plain = exercise.folder.join("reference.c");
                let reference = match plain.exists() {
                    true => Some(Subject::build(
                        manifest,
                        &recipe::with(given, Some(read(&plain)?), Vec::new()),
                        Wanted::default(),
                    )?),
                    false => None,
                };
                let reference = reference.as_ref().unwrap_or(&solution);
                let mut runner = reference.runner(None)?;
                let mut case = |input| Case::record(exercise, reference, &mut runner, input);
                key.cases = inputs::cases(manifest, seed)?.into_iter().map(&mut case).collect::<anyhow::Result<_>>()?;
                let measured = case(measured)?;
                let report = code::measure(manifest, &solution, &measured)?;
                let budget =
                    |(&figure, &times): (&Figure, &f64)| (figure, (figure.of(&report) as f64 * times).floor() as u64);
                key.budgets = manifest.budget.iter().map(budget).collect();
                key.measured = Some(measured);
            }
        }
        Ok(key)
    }
}

impl Case {
    fn record(exercise: &Exercise, reference: &Subject, runner: &mut Runner, input: Input) -> anyhow::Result<Case> {
        let (behaviour, outcome) = runner.call(&input, AMPLE)?;
        let shown = || inputs::show(&exercise.manifest.signature, &input);
        let expected =
            behaviour.with_context(|| format!("the solution fails on {}: {}", shown(), reference.trouble(&outcome)))?;
        Ok(Case { input, expected, patience: (5_000_000 + 1000 * outcome.totals.instructions).min(AMPLE) })
    }
}
