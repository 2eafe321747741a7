//! A book as it is written: its settings, lessons, glossary and exercises, parsed but not yet measured.

use crate::errors::{Errors, read, read_toml};
use crate::exercises::{self, Exercise};
use crate::lesson::Lesson;
use crate::markdown::{Insert, has_words};
use crate::settings::Settings;
use anyhow::{Context, bail};
use indexmap::IndexMap;
use mdbook_driver::MDBook;
use mdbook_driver::book::{Book, BookItem};
use mdbook_driver::config::Config;
use optbook_locale::Original;
use rayon::prelude::*;
use std::path::Path;

pub struct Manuscript {
    pub settings: Settings,
    /// The table of contents.
    pub book: Book,
    pub lessons: Vec<Lesson>,
    /// Terms and their meanings.
    pub glossary: IndexMap<String, String>,
    pub exercises: Vec<Exercise>,
    /// What is wrong in each lesson, kept until the lessons are measured so that one run reports everything.
    pub errors: Vec<Errors>,
}

impl Manuscript {
    /// Reads the book whose `book.toml` is in `root`.
    pub fn load(root: &Path) -> Result<Manuscript, Errors> {
        let path = root.join("book.toml");
        if !path.exists() {
            return Err(anyhow::anyhow!("there is no {}; `optbook init DIR` starts a book", path.display()).into());
        }
        let settings = Settings::new(root, read_toml(path.strip_prefix(".").unwrap_or(&path))?)?;
        let summary_path = settings.src.join("SUMMARY.md");
        let in_summary = || format!("in {}", summary_path.display());
        let summary = mdbook_summary::parse_summary(&read(&summary_path)?).with_context(in_summary)?;
        let mut config = Config::default();
        config.book.src = settings.mdbook.book.src.clone();
        let book = MDBook::load_with_config_and_summary(root, config, summary).with_context(in_summary)?.book;
        Manuscript::new(settings, book)
    }

    pub fn new(settings: Settings, book: Book) -> Result<Manuscript, Errors> {
        let chapters: Vec<_> = book.chapters().filter_map(|c| Some((c.source_path.as_ref()?, &c.content))).collect();
        let parse = |(path, text): (&std::path::PathBuf, &String)| {
            let mut errors = Errors::default();
            (Lesson::parse(&settings.src, path, &optbook_base::unix_lines(text), &mut errors), errors)
        };
        let (lessons, errors): (Vec<Lesson>, _) = chapters.into_par_iter().map(parse).unzip();
        let mut shared = Errors::default();
        let exercises = exercises::load(&settings.exercises, &mut shared);
        let has_glossary = lessons.iter().any(|lesson| lesson.has(Insert::Glossary));
        let mut glossary: IndexMap<String, String> =
            has_glossary.then(|| shared.keep(read_toml(&settings.glossary))).flatten().unwrap_or_default();
        glossary.sort_by_cached_key(|term, _| term.trim_start_matches(['`', '_', '-']).to_lowercase());
        shared.or(Manuscript { settings, book, lessons, glossary, exercises, errors })
    }

    /// The indices of the lessons whose name has `part` in it, or of all.
    pub fn choose_lessons(&self, part: Option<&str>) -> anyhow::Result<Vec<usize>> {
        let file = part.map(|part| Path::new(part).file_name().unwrap_or_default().to_string_lossy());
        let wanted = file.as_deref().unwrap_or_default().trim_end_matches(".md");
        let find = |matches: &dyn Fn(&Lesson) -> bool| -> Vec<usize> {
            (0..self.lessons.len()).filter(|&index| matches(&self.lessons[index])).collect()
        };
        let mut found =
            [find(&|lesson| lesson.stem() == wanted), find(&|lesson| lesson.name.contains(wanted))].into_iter();
        match found.find(|indices| !indices.is_empty()) {
            None if part.is_some() => bail!("SUMMARY.md lists no lesson with `{wanted}` in its file name"),
            indices => Ok(indices.unwrap_or_default()),
        }
    }

    /// The English of a lesson's catalog.
    pub fn lesson_messages(&self, lesson: &Lesson) -> Vec<Original> {
        let mut messages = lesson.messages();
        for (term, meaning) in self.glossary.iter().filter(|_| lesson.has(Insert::Glossary)) {
            messages.extend([Original::new(term, "glossary term"), Original::new(meaning, "glossary meaning")]);
        }
        messages
    }

    /// The English of the `SUMMARY` catalog.
    pub fn summary_messages(&self) -> Vec<Original> {
        let about = &self.settings.mdbook.book;
        let titles = self.book.iter().filter_map(|item| match item {
            BookItem::Chapter(chapter) => Some(&chapter.name),
            BookItem::PartTitle(title) => Some(title),
            BookItem::Separator => None,
        });
        let texts = about.title.iter().chain(&about.description).chain(titles);
        texts.filter(|text| has_words(text)).map(|text| Original::new(text, "")).collect()
    }
}
