//! Proves that each starter fails, each solution passes, and each known cheat fails.

use crate::check::Checker;
use crate::course::Exercise;
use crate::manifest::Kind;
use crate::view::{BAD, DIM};
use anyhow::ensure;
use rayon::prelude::*;
use std::io::Write;

/// Returns whether all are sound. `verbose` shows every verdict, for whoever is writing an exercise.
pub fn verify(exercises: &[&Exercise], seed: u64, verbose: bool) -> anyhow::Result<bool> {
    let results: Vec<(anyhow::Result<()>, String)> = (exercises.par_iter().with_max_len(1))
        .map(|exercise| {
            let mut transcript = String::new();
            (verify_one(exercise, seed, &mut transcript), transcript)
        })
        .collect();
    let mut out = anstream::stdout();
    for (exercise, (result, transcript)) in exercises.iter().zip(&results) {
        match result {
            Ok(()) => writeln!(out, "ok      {}", exercise.name)?,
            Err(error) => writeln!(out, "{BAD}FAILED{BAD:#}  {}: {error:#}", exercise.name)?,
        }
        write!(out, "{}", if verbose { transcript } else { "" })?;
    }
    let failed = results.iter().filter(|(result, _)| result.is_err()).count();
    writeln!(out, "{} passed, {failed} failed", results.len() - failed)?;
    Ok(failed == 0)
}

fn verify_one(exercise: &Exercise, seed: u64, transcript: &mut String) -> anyhow::Result<()> {
    let checker = Checker::new(exercise, seed)?;
    let cheats = exercise.cheats()?;
    let needs_cheats =
        !matches!(exercise.manifest.kind, Kind::Predict | Kind::Flags | Kind::Passes | Kind::Counterexample);
    ensure!(!needs_cheats || !cheats.is_empty(), "its folder `cheats` has no wrong answer to try");
    let answers = [(exercise.starter()?, false), (checker.solution()?, true)]
        .into_iter()
        .chain(cheats.into_iter().map(|cheat| (cheat, false)));
    for (answer, should_pass) in answers {
        let verdict = checker.check(&answer);
        *transcript += &format!("{DIM}{}{DIM:#}\n{}", answer.name, crate::view::verdict(&verdict));
        let wrongly = if should_pass { "fails" } else { "passes" };
        ensure!(verdict.passed == should_pass, "`{}` {wrongly}\n{}", answer.name, verdict.explanation);
        // A cheat that does not compile proves nothing, and no student should start from one.
        ensure!(verdict.compiled || !needs_cheats, "`{}` does not build\n{}", answer.name, verdict.explanation);
    }
    Ok(())
}
