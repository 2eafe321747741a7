//! Turns a block into experiments, and has the lab run them.

use crate::block::{Block, Variant, View};
use crate::errors::Errors;
use crate::peers;
use optbook_base::{Diagnostic, Label, OrderedSet};
use optbook_lab::machine::{Core, Options, StepLimits};
use optbook_lab::report::{Function, Stop};
use optbook_lab::{Entry, Experiment, File, Recipe, Report, Toolchain, Wanted};
use rayon::prelude::*;
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use xxhash_rust::xxh3::xxh3_128;

/// Keeps a page small, however long the run.
const MAX_STEPS: usize = 400;
const MAX_OUTPUT: usize = 64 << 10;

/// The costly measurements, which are made only for a view or an expression that uses them.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub models: bool,
    pub passes: bool,
    pub sizes: bool,
}

impl Needs {
    pub fn of_views(block: &Block) -> Needs {
        let mut needs = Needs {
            models: block.has(View::Models),
            passes: block.has(View::Passes) || !block.ir_passes.is_empty(),
            sizes: block.has(View::Chart),
        };
        needs.add(&block.chart);
        needs
    }

    /// Takes note of a word in an expression about the block.
    pub fn add(&mut self, word: &str) {
        self.models |= word.ends_with("_misses") || ["mispredictions", "cycles"].contains(&word);
        self.passes |= ["before", "after"].contains(&word);
        self.sizes |= ["formula", "slope", "intercept", "at"].contains(&word);
    }
}

/// A block with its results: one run for each variant.
pub struct Measured {
    pub block: Block,
    pub runs: Vec<Run>,
}

pub struct Run {
    pub variant: Variant,
    pub report: Arc<Report>,
    /// A report for each of the block's sizes, if they were needed.
    pub by_size: Vec<(u64, Arc<Report>)>,
    /// The call as it ran, with the size put in.
    pub call: Option<String>,
    pub command: String,
}

/// Reports by their experiment, so that a rebuild measures only what changed.
#[derive(Default)]
pub struct Cache {
    used: Mutex<HashMap<u128, Arc<Report>>>,
    earlier: HashMap<u128, Arc<Report>>,
}

impl Cache {
    /// Forgets the reports that were not used since the last call.
    pub fn age(&mut self) {
        self.earlier = std::mem::take(self.used.get_mut().expect("no thread panicked"));
    }

    fn run(&self, experiment: &Experiment) -> Result<Arc<Report>, Vec<Diagnostic>> {
        let key = xxh3_128(&serde_json::to_vec(experiment).expect("an experiment is plain data"));
        let used = || self.used.lock().expect("no thread panicked");
        let known = self.earlier.get(&key).cloned().or_else(|| used().get(&key).cloned());
        let report = match known {
            Some(report) => report,
            None => Arc::new(optbook_lab::run(experiment).map_err(|failure| failure.diagnostics)?),
        };
        used().insert(key, report.clone());
        Ok(report)
    }
}

/// Peers' recordings are looked up in `traces`, under the lesson's name.
pub fn measure(block: &Block, needs: Needs, traces: &Path, lesson: &str, cache: &Cache) -> Result<Measured, Errors> {
    let run = |variant: &Variant| {
        let mut toolchain = Toolchain::Optbook;
        if let Some(peer) = variant.peer {
            let path = peers::path(traces, lesson, &block.id, &variant.name);
            let recording = peers::load(&path, peer, &recipe(block, variant));
            toolchain = Toolchain::Recorded(recording.map_err(|error| vec![error])?);
        }
        run_variant(block, variant, toolchain, needs, cache)
    };
    let results: Vec<_> = block.variants.par_iter().map(run).collect();
    let mut errors = Errors::default();
    let runs =
        results.into_iter().filter_map(|run| errors.keep(run.map_err(|found| in_lesson(block, found)))).collect();
    let measured = errors.or(Measured { block: block.clone(), runs })?;
    let passes = || measured.runs.iter().flat_map(|run| &run.report.passes).map(|pass| pass.name.as_str());
    match block.ir_passes.iter().find(|chosen| !passes().any(|name| name == *chosen)) {
        Some(idle) => {
            let active: Vec<&str> = passes().collect::<OrderedSet<_>>().into_iter().skip(1).collect();
            Err(Diagnostic::error(
                block.place,
                format!("`{idle}` does not change this code; these do: {}", active.join(", ")),
            )
            .into())
        }
        None => Ok(measured),
    }
}

fn run_variant(
    block: &Block,
    variant: &Variant,
    toolchain: Toolchain,
    needs: Needs,
    cache: &Cache,
) -> Result<Run, Vec<Diagnostic>> {
    let run = |experiment: &Experiment| {
        let report = cache.run(experiment)?;
        stopped_early(block, variant, &report).map_or(Ok(report), |error| Err(vec![error]))
    };
    let at_size = |n| {
        let mut experiment = experiment(block, variant, n);
        experiment.recipe.toolchain = toolchain.clone();
        experiment.machine.cycles = needs.models.then(Core::default);
        experiment
    };
    let mut main = at_size(block.n);
    let is_ours = variant.peer.is_none();
    main.wanted =
        Wanted { remarks: is_ours, ir: is_ours, passes: is_ours && needs.passes, link_map: true, ..main.wanted };
    main.machine.steps = block.has(View::Player).then(|| StepLimits { most: MAX_STEPS, ..StepLimits::default() });
    let report = run(&main)?;

    let sizes = block.sizes.iter().filter(|_| needs.sizes);
    let by_size = sizes.map(|&n| Ok((n, if Some(n) == block.n { report.clone() } else { run(&at_size(Some(n)))? })));
    let by_size = by_size.collect::<Result<_, Vec<Diagnostic>>>()?;
    main.recipe.toolchain = variant.peer.map_or(Toolchain::Optbook, |peer| Toolchain::Command(peer.into()));
    let call = if let Entry::Call(call) = &main.entry { Some(call.clone()) } else { None };
    Ok(Run { variant: variant.clone(), report, by_size, call, command: main.command_line() })
}

pub fn recipe(block: &Block, variant: &Variant) -> Recipe {
    let mut files: Vec<File> = block.snippet.files.iter().map(|file| File::new(&file.name, file.text())).collect();
    files.extend(block.declarations.iter().map(|text| File::new("declarations.c", format!("{text}\n"))));
    let mut flags: Vec<String> = variant.flags.iter().filter(|flag| *flag != "-fprofile-use").cloned().collect();
    flags.extend(variant.passes.iter().map(|passes| format!("-fpasses={}", passes.join(","))));
    Recipe { files, flags, toolchain: Toolchain::Optbook, host_files: false }
}

pub fn experiment(block: &Block, variant: &Variant, n: Option<u64>) -> Experiment {
    let entry = match (&variant.call, &variant.measure) {
        _ if !block.runs => Entry::Nothing,
        (Some(call), _) => Entry::Call(with_size(call, n)),
        (None, Some(function)) => Entry::Measure(function.clone()),
        (None, None) => Entry::Main,
    };
    Experiment {
        recipe: recipe(block, variant),
        entry,
        arguments: Vec::new(),
        stdin: with_size(&variant.stdin, n).into_bytes(),
        profile_first: variant.flags.iter().any(|flag| flag == "-fprofile-use"),
        machine: Options { budget: block.budget, max_output: MAX_OUTPUT, ..Options::default() },
        wanted: Wanted { listing: true, ..Wanted::default() },
    }
}

/// Puts the size in for the word `n`, outside quotes and where it is no member's name.
fn with_size(text: &str, n: Option<u64>) -> String {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\.|->)?\w+"#).expect("a valid pattern"));
    let replace = |word: &Captures| n.filter(|_| &word[0] == "n").map_or_else(|| word[0].to_owned(), |n| n.to_string());
    WORD.replace_all(text, replace).into_owned()
}

fn stopped_early(block: &Block, variant: &Variant, report: &Report) -> Option<Diagnostic> {
    let trouble = report.trouble.as_ref().filter(|_| report.stop != Stop::Exit)?;
    let mut places = trouble.stack.iter().filter_map(|caller| caller.place);
    let place = places.find(|place| block.snippet.line(*place).is_some()).unwrap_or_default();
    let error =
        Diagnostic::error(place, format!("`{}.{}` did not finish: {}", block.id, variant.name, trouble.message));
    Some(if report.stop == Stop::Limit { error.help("if it does end, raise `max-instructions=`") } else { error })
}

/// Moves diagnostics from the snippet's files to the lesson's lines.
pub fn in_lesson(block: &Block, diagnostics: Vec<Diagnostic>) -> Errors {
    let moved = diagnostics.into_iter().filter(Diagnostic::is_error).map(|mut error| {
        let place = block.snippet.lesson_place(error.place);
        if place.is_none() && error.place.is_known() {
            error.help.push(format!("it was found at {}", error.place));
        }
        error.place = place.unwrap_or(block.place);
        let move_label = |label: Label| Some(Label { place: block.snippet.lesson_place(label.place)?, ..label });
        error.labels = error.labels.into_iter().filter_map(move_label).collect();
        error
    });
    Errors(moved.collect())
}

impl Measured {
    /// The functions of `report` that the page lists.
    pub fn listed<'a>(&self, variant: &Variant, report: &'a Report) -> Vec<&'a Function> {
        let is_relevant = |function: &Function| {
            !variant.has_own_entry || !variant.show.is_empty() || !self.block.runs || function.counts.instructions > 0
        };
        let own = report.functions.iter().filter(|function| !function.is_library);
        own.filter(|function| is_relevant(function) && self.shows(variant, report, &function.name)).collect()
    }

    /// Whether the page shows the function `name`, which may have no code left.
    pub fn shows(&self, variant: &Variant, report: &Report, name: &str) -> bool {
        // A compiler names its specialized copies `f.constprop.0` and the like.
        let original = name.split('.').next().unwrap_or(name);
        if !variant.show.is_empty() {
            return variant.show.iter().any(|shown| shown == original);
        }
        let snippet = &self.block.snippet;
        let definition = report.function(name).and_then(|function| snippet.line(function.place?));
        let mut visible = snippet.files.iter().flat_map(|file| &file.lines).filter(|line| line.shown.is_some());
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        match definition {
            Some((_, line)) => line.shown.is_some(),
            None => visible.any(|line| line.text.split(is_separator).any(|word| word == original)),
        }
    }

    /// The functions of `ir` that the page shows.
    pub fn shown_ir(&self, run: &Run, ir: &str) -> String {
        let (mut text, mut is_shown) = (String::new(), false);
        for line in ir.lines() {
            if line.starts_with("define ") {
                let name = line.split_once('@').and_then(|(_, rest)| rest.split_once('(')).unwrap_or_default().0;
                is_shown = self.shows(&run.variant, &run.report, name.trim_matches('"'));
                text += if is_shown && !text.is_empty() { "\n" } else { "" };
            }
            if is_shown {
                text = text + line + "\n";
            }
            is_shown &= line != "}";
        }
        text
    }
}
