//! The record of counts that a book keeps in its repository, so that a change to the compiler shows in a diff.

use crate::errors::{Errors, read};
use crate::manuscript::Manuscript;
use crate::measure::{experiment, in_lesson};
use crate::peers;
use crate::workbook::Workbook;
use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use optbook_base::OrderedMap;
use rayon::prelude::*;
use std::fmt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const HEADER: &str = "# optbook traces, format 1. `optbook traces` rewrites this file.\n";

/// A figure that differs from the record.
pub struct Change {
    pub lesson: String,
    pub figure: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (old, new) = (self.old.as_deref().unwrap_or("(new)"), self.new.as_deref().unwrap_or("(gone)"));
        write!(f, "{}: {}: {old} -> {new}", self.lesson, self.figure)
    }
}

/// Compares the `chosen` lessons' figures with the record. With `write`, the record then takes the new ones.
pub fn update(workbook: &Workbook, chosen: &[usize], write: bool) -> anyhow::Result<Vec<Change>> {
    let Manuscript { settings, lessons, .. } = &workbook.manuscript;
    let mut records: OrderedMap<String, OrderedMap<String, String>> =
        chosen.iter().map(|&lesson| (lessons[lesson].name.clone(), figures(workbook, lesson))).collect();
    if chosen.len() == lessons.len() {
        for lesson in recorded_lessons(&settings.traces) {
            records.entry(lesson).or_default();
        }
    }
    let mut changes = Vec::new();
    for (lesson, new) in records {
        let path = settings.traces.join(format!("{lesson}.txt"));
        let text = if path.exists() { read(&path)? } else { HEADER.to_owned() };
        ensure!(text.starts_with(HEADER), "{} is not a record that this version of optbook wrote", path.display());
        let old: OrderedMap<&str, &str> = text.lines().filter_map(|line| line.split_once(" = ")).collect();
        let gone = old.keys().copied().filter(|figure| !new.contains_key(*figure));
        for figure in new.keys().map(String::as_str).chain(gone) {
            let (old, new) = (old.get(figure).map(|value| value.to_string()), new.get(figure).cloned());
            if old != new {
                changes.push(Change { lesson: lesson.clone(), figure: figure.to_owned(), old, new });
            }
        }
        if write {
            store(&path, &new).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(changes)
}

fn figures(workbook: &Workbook, lesson: usize) -> OrderedMap<String, String> {
    let mut figures = OrderedMap::default();
    for (_, measured) in workbook.blocks_of(lesson) {
        for run in &measured.runs {
            let counts = &run.report.counts;
            let executed = [("instructions", counts.instructions), ("reads", counts.reads), ("writes", counts.writes)];
            let bytes = measured.listed(&run.variant, &run.report).iter().map(|function| function.size).sum();
            for (name, value) in executed.into_iter().filter(|_| measured.block.runs).chain([("bytes", bytes)]) {
                figures.insert(format!("{}.{}.{name}", measured.block.id, run.variant.name), value.to_string());
            }
        }
    }
    let in_prose = workbook.figures[lesson].iter();
    figures.extend(in_prose.map(|(figure, value)| (figure.replace(" = ", "="), value.replace(['\r', '\n'], "\\n"))));
    figures
}

fn store(path: &Path, figures: &OrderedMap<String, String>) -> std::io::Result<()> {
    if figures.is_empty() {
        return if path.exists() { std::fs::remove_file(path) } else { Ok(()) };
    }
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::write(
        path,
        figures.iter().fold(HEADER.to_owned(), |text, (figure, value)| text + figure + " = " + value + "\n"),
    )
}

fn recorded_lessons(traces: &Path) -> Vec<String> {
    let files = WalkDir::new(traces).sort_by_file_name().into_iter().flatten().map(|file| file.into_path());
    let records = files.filter(|path| read(path).is_ok_and(|text| text.starts_with(HEADER)));
    let name = |path: PathBuf| Some(path.strip_prefix(traces).ok()?.to_str()?.strip_suffix(".txt")?.replace('\\', "/"));
    records.filter_map(name).collect()
}

/// Runs gcc and clang for the `chosen` lessons' peer variants. Returns how many listings it recorded.
pub fn record_peers(manuscript: &Manuscript, chosen: &[usize], progress: &ProgressBar) -> Result<usize, Errors> {
    let settings = &manuscript.settings;
    let lessons = || chosen.iter().map(|&index| &manuscript.lessons[index]);
    let mut jobs = Vec::new();
    for (lesson, (_, block)) in lessons().flat_map(|lesson| lesson.blocks.iter().map(move |block| (lesson, block))) {
        for (variant, peer) in block.variants.iter().filter_map(|variant| Some((variant, variant.peer?))) {
            jobs.push((block, variant, peer, peers::path(&settings.traces, &lesson.name, &block.id, &variant.name)));
        }
    }
    progress.set_length(jobs.len() as u64);
    let recorded = jobs.par_iter().map(|&(block, variant, peer, ref path)| {
        let experiment = experiment(block, variant, block.n);
        let command = settings.peers.get(peer).map_or(peer, String::as_str);
        let recording =
            optbook_lab::record(command, &experiment).map_err(|failure| in_lesson(block, failure.diagnostics))?;
        progress.inc(1);
        Ok(peers::save(path, peer, &experiment.recipe, recording)?)
    });
    let errors: Vec<Errors> = recorded.filter_map(Result::err).collect();
    progress.finish_and_clear();
    Errors(errors.into_iter().flat_map(|errors| errors.0).collect()).or(())?;

    for lesson in lessons().filter(|lesson| lesson.broken_ids.is_empty()) {
        let files = std::fs::read_dir(peers::folder(&settings.traces, &lesson.name)).into_iter().flatten().flatten();
        for path in files.map(|file| file.path()).filter(|path| peers::is_recording(path)) {
            if !jobs.iter().any(|job| job.3 == path) {
                std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
    }
    Ok(jobs.len())
}
