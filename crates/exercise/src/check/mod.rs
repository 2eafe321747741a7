//! Judges an answer: first its behaviour, and only then its cost.

mod code;
mod counterexample;
mod key;
mod prediction;
mod recipe;
mod rust_pass;

pub use key::{FROZEN, Key};

use crate::course::Exercise;
use crate::manifest::Kind;
use optbook_lab::{Failure, File};
use std::panic::AssertUnwindSafe;

/// The largest answer, far above any real one.
const MOST_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Verdict {
    pub passed: bool,
    /// Whether it got past the compiler.
    pub compiled: bool,
    /// For the student, in their language.
    pub explanation: String,
}

pub struct Checker<'a> {
    pub exercise: &'a Exercise,
    pub key: Key,
    given: Vec<File>,
}

impl<'a> Checker<'a> {
    /// Works out what is expected, from the solution or from a handout's frozen record. An error is the exercise's fault.
    pub fn new(exercise: &'a Exercise, seed: u64) -> anyhow::Result<Checker<'a>> {
        let given = exercise.given()?;
        let key = Key::of(exercise, &given, seed)
            .map_err(|error| error.context(format!("the exercise `{}` is broken", exercise.name)))?;
        Ok(Checker { exercise, key, given })
    }

    /// Whatever an answer does, it only fails.
    pub fn check(&self, answer: &File) -> Verdict {
        let judge = || {
            anyhow::ensure!(
                answer.bytes.len() <= MOST_BYTES,
                crate::words::say(optbook_base::message!(
                    "The answer is larger than {limit} KiB.",
                    limit = MOST_BYTES >> 10
                ))
            );
            match self.exercise.manifest.kind {
                Kind::Predict => prediction::check(self, answer),
                Kind::Counterexample => counterexample::check(self, answer),
                _ => code::check(self, answer),
            }
        };
        let judged = std::panic::catch_unwind(AssertUnwindSafe(judge))
            .unwrap_or_else(|_| Err(anyhow::anyhow!("internal error in the checker")));
        match judged {
            Ok(explanation) => Verdict { passed: true, compiled: true, explanation },
            Err(error) => {
                let explanation = error
                    .downcast_ref::<Failure>()
                    .map_or_else(|| format!("{error:#}"), |failure| failure.render(false));
                Verdict {
                    passed: false,
                    compiled: !error.is::<Failure>() && !error.is::<rust_pass::DoesNotBuild>(),
                    explanation: explanation.trim_end().into(),
                }
            }
        }
    }

    /// The solution. That of a prediction is measured, so it cannot go stale.
    pub fn solution(&self) -> anyhow::Result<File> {
        match &self.key.solution {
            Some(text) => Ok(File::new(self.exercise.answer_name(), text)),
            None if self.exercise.folder.join(FROZEN).exists() => {
                Err(crate::words::error(optbook_base::message!("This handout comes without solutions.")))
            }
            None => crate::course::read(&self.exercise.own_file("solution")),
        }
    }

    /// What a student needs to see beside the task: the given sources, and for a prediction their code.
    pub fn materials(&self) -> anyhow::Result<Vec<(String, String)>> {
        let mut materials = Vec::new();
        for file in &self.given {
            materials.push((self.exercise.folder.join(&file.name).display().to_string(), file.text()?.to_owned()));
        }
        if self.exercise.manifest.predict.is_some_and(|figure| figure.within(Default::default()).is_some()) {
            materials.push((format!("optbook cc -S {}", self.exercise.manifest.flags), prediction::listing(self)?));
        }
        Ok(materials)
    }
}

/// A typed answer without its comments, and with ASCII digits.
fn typed(answer: &File) -> anyhow::Result<String> {
    let text = crate::arithmetic::normalize(answer.text()?);
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    anyhow::ensure!(!text.is_empty(), crate::words::say(optbook_base::message!("The file holds no answer yet.")));
    Ok(text)
}
