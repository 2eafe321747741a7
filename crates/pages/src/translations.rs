//! Brings every catalog of a book up to date with its English, and tells how far each has come.

use crate::errors::Errors;
use crate::exercises::Exercise;
use crate::manuscript::Manuscript;
use crate::settings::Language;
use anyhow::Context;
use optbook_locale::{Catalog, ENGLISH, Original, Progress, extract_product, product_languages, product_originals};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Write nothing.
    Check,
    Merge,
    /// Merge, and drop the translations whose English has gone.
    Prune,
}

pub struct Status {
    pub language: Language,
    pub catalogs: Vec<(PathBuf, Progress)>,
}

/// The errors are those of catalogs that cannot be read, or whose placeholders are wrong.
pub fn update(manuscript: &Manuscript, languages: &[Language], mode: Mode) -> anyhow::Result<(Vec<Status>, Errors)> {
    let settings = &manuscript.settings;
    let product = match &settings.product_sources {
        Some(crates) => extract_product(crates).with_context(|| format!("cannot read {}", crates.display()))?,
        None => product_originals(),
    };
    let summary = manuscript.summary_messages();
    let exercises: Vec<Original> = manuscript.exercises.iter().flat_map(Exercise::messages).collect();
    let lessons: Vec<_> =
        manuscript.lessons.iter().map(|lesson| (lesson, manuscript.lesson_messages(lesson))).collect();

    let (mut statuses, mut errors) = (Vec::new(), Errors::default());
    for language in languages.iter().filter(|language| language.code != ENGLISH) {
        let code = language.code.as_str();
        let mut wanted =
            vec![(settings.catalog(code, "SUMMARY"), &summary), (settings.exercise_catalog(code), &exercises)];
        wanted.extend(lessons.iter().map(|(lesson, messages)| (settings.catalog(code, &lesson.name), messages)));
        if let Some(crates) = &settings.product_sources {
            wanted.push((crates.join(format!("locale/po/{code}.po")), &product));
        } else if !product_languages().contains(&code) {
            wanted.push((settings.catalog(code, "optbook"), &product));
        }
        let mut catalogs = Vec::new();
        for (path, originals) in wanted.into_iter().filter(|(_, originals)| !originals.is_empty()) {
            let Some(mut catalog) = errors.keep(Catalog::read(&path)) else { continue };
            catalog.merge(originals);
            if mode == Mode::Prune {
                catalog.prune();
            }
            if mode != Mode::Check {
                catalog.write(&path, code).with_context(|| format!("cannot write {}", path.display()))?;
            }
            // Read again, for the line numbers of the file as it now is.
            errors.0.extend(Catalog::read(&path)?.check());
            catalogs.push((path, catalog.progress()));
        }
        statuses.push(Status { language: language.clone(), catalogs });
    }
    Ok((statuses, errors))
}
