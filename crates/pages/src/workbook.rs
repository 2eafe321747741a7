//! A book with every block measured, every figure worked out and every claim checked. All languages share it.

use crate::block::{Answer, Block};
use crate::claim::{Evaluator, tokens};
use crate::errors::{Errors, unknown};
use crate::manuscript::Manuscript;
use crate::markdown::DirectiveKind;
use crate::measure::{Cache, Measured, Needs, measure};
use indicatif::ProgressBar;
use optbook_base::OrderedMap;
use rayon::prelude::*;

/// A lesson's index, and a block's index in that lesson.
type BlockIndex = (usize, usize);

pub struct Workbook {
    pub manuscript: Manuscript,
    pub measured: OrderedMap<BlockIndex, Measured>,
    /// For each lesson, what its `{{#count}}` expressions print.
    pub figures: Vec<OrderedMap<String, String>>,
    /// Each prediction's number, or the index of its right choice.
    pub answers: OrderedMap<BlockIndex, f64>,
    /// The blocks that have each id.
    ids: OrderedMap<String, Vec<BlockIndex>>,
}

impl Workbook {
    /// The whole book, if nothing in it is wrong.
    pub fn complete(manuscript: Manuscript, cache: &Cache, progress: &ProgressBar) -> Result<Workbook, Errors> {
        let all: Vec<usize> = (0..manuscript.lessons.len()).collect();
        let (workbook, errors) = Workbook::measure(manuscript, &all, &[], cache, progress);
        errors.or(workbook)
    }

    /// Measures the `chosen` lessons, and what they and the `extra` expressions use of the others.
    pub fn measure(
        mut manuscript: Manuscript,
        chosen: &[usize],
        extra: &[String],
        cache: &Cache,
        progress: &ProgressBar,
    ) -> (Workbook, Errors) {
        let mut errors =
            Errors(chosen.iter().flat_map(|&index| std::mem::take(&mut manuscript.errors[index].0)).collect());
        let mut ids: OrderedMap<String, Vec<BlockIndex>> = OrderedMap::default();
        for (lesson_index, lesson) in manuscript.lessons.iter().enumerate() {
            for (index, (_, block)) in lesson.blocks.iter().enumerate() {
                ids.entry(block.id.clone()).or_default().push((lesson_index, index));
            }
        }
        let figures = vec![OrderedMap::default(); manuscript.lessons.len()];
        let mut workbook =
            Workbook { manuscript, measured: OrderedMap::default(), figures, answers: OrderedMap::default(), ids };

        let jobs: Vec<(BlockIndex, Needs)> = workbook.plan(chosen, extra).into_iter().collect();
        progress.set_length(jobs.len() as u64);
        let run = |&(index, needs): &(BlockIndex, Needs)| {
            let Manuscript { settings, lessons, .. } = &workbook.manuscript;
            let result = measure(workbook.block(index), needs, &settings.traces, &lessons[index.0].name, cache);
            progress.inc(1);
            (index, result)
        };
        let results: Vec<_> = jobs.par_iter().map(run).collect();
        progress.finish_and_clear();
        workbook.measured =
            results.into_iter().filter_map(|(index, result)| Some((index, errors.keep(result)?))).collect();
        for &lesson in chosen {
            workbook.figures[lesson] = workbook.evaluate_directives(lesson, &mut errors);
            let answers = workbook.answer_predictions(lesson, &mut errors);
            workbook.answers.extend(answers);
        }
        (workbook, errors)
    }

    fn block(&self, (lesson, index): BlockIndex) -> &Block {
        &self.manuscript.lessons[lesson].blocks[index].1
    }

    /// The measured blocks of a lesson, with their indices.
    pub fn blocks_of(&self, lesson: usize) -> impl Iterator<Item = (usize, &Measured)> {
        let indices = 0..self.manuscript.lessons[lesson].blocks.len();
        indices.filter_map(move |index| Some((index, self.measured.get(&(lesson, index))?)))
    }

    /// The blocks to measure, and what each is needed for.
    fn plan(&self, chosen: &[usize], extra: &[String]) -> OrderedMap<BlockIndex, Needs> {
        let mut plan = OrderedMap::default();
        for &lesson_index in chosen {
            let lesson = &self.manuscript.lessons[lesson_index];
            for (index, (_, block)) in lesson.blocks.iter().enumerate() {
                plan.entry((lesson_index, index)).or_insert_with(|| Needs::of_views(block));
            }
            for expression in lesson.expressions().into_iter().chain(extra.iter().map(String::as_str)) {
                let words = tokens(expression);
                for index in named_ids(&words).filter_map(|id| self.find(lesson_index, id).ok()) {
                    let needs = plan.entry(index).or_insert_with(|| Needs::of_views(self.block(index)));
                    words.iter().for_each(|word| needs.add(word));
                }
            }
        }
        plan
    }

    /// The block that `id` means in a lesson: its own, or else the only one in the book.
    fn find(&self, lesson: usize, id: &str) -> Result<BlockIndex, String> {
        let found = self.ids.get(id).map_or(&[][..], Vec::as_slice);
        match (found.iter().find(|index| index.0 == lesson), found) {
            (Some(&index), _) | (None, &[index]) => Ok(index),
            (None, []) => {
                Err(unknown("block id", id, self.manuscript.lessons[lesson].blocks.iter().map(|(_, b)| &*b.id)))
            }
            (None, _) => Err(format!("this lesson has no block `{id}`, and several others do")),
        }
    }

    /// Hands `ask` an evaluator for a lesson's expressions.
    pub fn evaluate<T>(&self, lesson: usize, ask: impl FnOnce(&Evaluator) -> T) -> T {
        let lookup =
            |id: &str| self.measured.get(&self.find(lesson, id)?).ok_or_else(|| format!("block `{id}` has errors"));
        ask(&Evaluator::new(&lookup))
    }

    /// Whether the expression uses a block whose own error has been reported.
    fn is_moot(&self, lesson: usize, expression: &str) -> bool {
        named_ids(&tokens(expression)).any(|id| {
            self.manuscript.lessons[lesson].broken_ids.iter().any(|broken| broken == id)
                || self.find(lesson, id).is_ok_and(|index| !self.measured.contains_key(&index))
        })
    }

    fn evaluate_directives(&self, lesson: usize, errors: &mut Errors) -> OrderedMap<String, String> {
        let mut figures = OrderedMap::default();
        let directives = self.manuscript.lessons[lesson].outline.directives.iter();
        for directive in directives.filter(|directive| !self.is_moot(lesson, &directive.expression)) {
            let text = &directive.expression;
            let outcome = self.evaluate(lesson, |evaluator| match directive.kind {
                DirectiveKind::Claim => evaluator.check(text),
                DirectiveKind::Count => evaluator.print(text).map(|value| drop(figures.insert(text.clone(), value))),
            });
            outcome.unwrap_or_else(|message| errors.add(directive.place, message));
        }
        figures
    }

    fn answer_predictions(&self, lesson: usize, errors: &mut Errors) -> Vec<(BlockIndex, f64)> {
        let mut answers = Vec::new();
        for (index, Measured { block, .. }) in self.blocks_of(lesson) {
            let Some(prediction) = &block.prediction else { continue };
            let answer = self.evaluate(lesson, |evaluator| match &prediction.answer {
                Answer::Number(expression) => evaluator.number(expression),
                Answer::Choice(choices) => {
                    let truths =
                        choices.iter().map(|(_, claim)| evaluator.truth(claim)).collect::<Result<Vec<_>, _>>()?;
                    match (0..truths.len()).filter(|&choice| truths[choice]).collect::<Vec<_>>()[..] {
                        [right] => Ok(right as f64),
                        _ => Err(format!("exactly one choice must be true, but they are {truths:?}")),
                    }
                }
            });
            match answer {
                Ok(answer) => answers.push(((lesson, index), answer)),
                Err(message) => errors.add(block.place, format!("in the prediction: {message}")),
            }
        }
        answers
    }
}

/// The tokens that start a path such as `sum.O2.reads`.
fn named_ids<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let starts_path = |&at: &usize| tokens.get(at + 1) == Some(&".") && (at == 0 || tokens[at - 1] != ".");
    (0..tokens.len()).filter(starts_path).map(|at| tokens[at])
}
