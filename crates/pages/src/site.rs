//! Every language of a book, as files by their path. Each is rendered when it is first asked for.

use crate::assets;
use crate::chapter::Chapter;
use crate::edition::Edition;
use crate::errors::Errors;
use crate::manuscript::Manuscript;
use crate::measure::Cache;
use crate::templates::Templates;
use crate::words::Words;
use crate::workbook::Workbook;
use anyhow::anyhow;
use indicatif::ProgressBar;
use minijinja::context;
use minijinja::value::Serde;
use rayon::prelude::*;
use std::path::Path;
use std::sync::OnceLock;

pub struct Site {
    pub workbook: Workbook,
    /// One of each for every language.
    words: Vec<Words>,
    templates: Vec<Templates>,
    editions: Vec<OnceLock<anyhow::Result<Edition>>>,
    shared: Vec<(String, Vec<u8>)>,
    /// Under `optbook serve`, the name of this build.
    pub(crate) served: Option<String>,
}

impl Site {
    /// Reads, measures and checks the book in `root`, in the languages with these `codes` or else in all.
    pub fn load(root: &Path, codes: &[String], cache: &Cache, progress: &ProgressBar) -> Result<Site, Errors> {
        Site::new(Manuscript::load(root)?, codes, cache, progress)
    }

    pub(crate) fn new(
        manuscript: Manuscript,
        codes: &[String],
        cache: &Cache,
        progress: &ProgressBar,
    ) -> Result<Site, Errors> {
        if manuscript.lessons.is_empty() {
            return Err(anyhow!("{} lists no lesson", manuscript.settings.src.join("SUMMARY.md").display()).into());
        }
        let load = |language| {
            let mut errors = Errors::default();
            (Words::load(&manuscript, language, &mut errors), errors)
        };
        let languages = manuscript.settings.choose_languages(codes)?;
        let (words, faults): (Vec<Words>, Vec<Errors>) = languages.par_iter().map(load).unzip();
        let all = manuscript.choose_lessons(None)?;
        let (workbook, mut errors) = Workbook::measure(manuscript, &all, &[], cache, progress);
        errors.0.extend(faults.into_iter().flat_map(|errors| errors.0));
        let root = &workbook.manuscript.settings.root;
        let templates = words.iter().map(|words| Templates::new(root, words.product.clone())).collect();
        let editions = words.iter().map(|_| OnceLock::new()).collect();
        errors.or(Site { workbook, words, templates, editions, shared: assets::shared_files(), served: None })
    }

    pub(crate) fn language(&self, code: &str) -> Option<usize> {
        self.words.iter().position(|words| words.language.code == code)
    }

    pub(crate) fn chapters(&self, language: usize) -> Vec<Chapter<'_>> {
        let chapter = |index| Chapter {
            workbook: &self.workbook,
            all_words: &self.words,
            words: &self.words[language],
            templates: &self.templates[language],
            index,
            served: self.served.as_deref(),
        };
        (0..self.workbook.manuscript.lessons.len()).map(chapter).collect()
    }

    fn edition(&self, language: usize) -> anyhow::Result<&Edition> {
        let edition = self.editions[language].get_or_init(|| Edition::render(&self.chapters(language)));
        edition.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub fn paths(&self) -> anyhow::Result<Vec<String>> {
        let editions: anyhow::Result<Vec<_>> =
            (0..self.words.len()).into_par_iter().map(|index| self.edition(index)).collect();
        let mut paths = vec!["index.html".to_owned()];
        paths.extend(self.shared.iter().map(|(path, _)| path.clone()));
        for (words, edition) in self.words.iter().zip(editions?) {
            paths.extend(edition.paths().map(|path| format!("{}/{path}", words.language.code)));
        }
        Ok(paths)
    }

    pub fn file(&self, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        match path.split_once('/').and_then(|(code, rest)| Some((self.language(code)?, rest))) {
            Some((language, rest)) => self.edition(language)?.file(&self.chapters(language), rest),
            None if path == "index.html" => Ok(Some(self.front_page()?.into_bytes())),
            None => Ok(self.shared.iter().find(|(name, _)| name == path).map(|(_, bytes)| bytes.clone())),
        }
    }

    fn front_page(&self) -> anyhow::Result<String> {
        let about = &self.workbook.manuscript.settings.mdbook.book;
        let editions = self.words.iter().map(|words| {
            let description = words.summary.text(about.description.as_deref().unwrap_or_default());
            context! { language => Serde(&words.language), description }
        });
        let book = about.title.as_deref().unwrap_or("optbook");
        let data = context! { book, editions => editions.collect::<Vec<_>>() };
        self.templates[0].render("front.html", data)
    }
}
