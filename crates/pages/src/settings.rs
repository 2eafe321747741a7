//! Our part of `book.toml`, and where a book keeps its files.

use anyhow::{Context, ensure};
use mdbook_driver::config::{Config, HtmlConfig};
use optbook_locale::ENGLISH;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct Table {
    languages: BTreeMap<String, String>,
    translations: Option<PathBuf>,
    traces: Option<PathBuf>,
    glossary: Option<PathBuf>,
    exercises: Option<PathBuf>,
    product_sources: Option<PathBuf>,
    peers: BTreeMap<String, String>,
    model_translated: bool,
    corrections: Option<String>,
}

/// The keys that mdBook itself reads in every preprocessor's table.
const MDBOOK_KEYS: [&str; 5] = ["command", "renderers", "before", "after", "optional"];

#[derive(Clone, Debug, Serialize)]
pub struct Language {
    pub code: String,
    pub name: String,
}

pub struct Settings {
    /// Empty for the current folder, so that paths in messages stay short.
    pub root: PathBuf,
    pub mdbook: Config,
    pub html: HtmlConfig,
    /// English first.
    pub languages: Vec<Language>,
    pub src: PathBuf,
    pub translations: PathBuf,
    pub traces: PathBuf,
    pub glossary: PathBuf,
    pub exercises: PathBuf,
    pub product_sources: Option<PathBuf>,
    pub peers: BTreeMap<String, String>,
    pub model_translated: bool,
    pub corrections: Option<String>,
}

impl Settings {
    pub fn new(root: &Path, mdbook: Config) -> anyhow::Result<Settings> {
        let root = root.strip_prefix(".").unwrap_or(root).to_owned();
        let in_file = |table: &str| format!("{}: in [{table}]", root.join("book.toml").display());
        // mdBook only logs a bad key here, and then ignores the whole table.
        let html = mdbook.get("output.html").with_context(|| in_file("output.html"))?.unwrap_or_default();
        let mut table: toml::Table = mdbook.get("preprocessor.optbook")?.unwrap_or_default();
        table.retain(|key, _| !MDBOOK_KEYS.contains(&key));
        let mut table: Table = table.try_into().with_context(|| in_file("preprocessor.optbook"))?;

        let english = table.languages.remove(ENGLISH).unwrap_or_else(|| "English".into());
        let mut languages = vec![Language { code: ENGLISH.into(), name: english }];
        for (code, name) in table.languages {
            let is_tag = !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(is_tag, "{}: `{code}` is no language code", in_file("preprocessor.optbook.languages"));
            languages.push(Language { code, name });
        }
        let beside_src = |path: Option<PathBuf>, name: &str| {
            root.join(path.unwrap_or_else(|| mdbook.book.src.parent().unwrap_or(Path::new("")).join(name)))
        };
        Ok(Settings {
            src: root.join(&mdbook.book.src),
            translations: beside_src(table.translations, "po"),
            traces: beside_src(table.traces, "traces"),
            glossary: beside_src(table.glossary, "glossary.toml"),
            exercises: root.join(table.exercises.unwrap_or_else(|| "exercises".into())),
            product_sources: table.product_sources.map(|path| root.join(path)),
            peers: table.peers,
            model_translated: table.model_translated,
            corrections: table.corrections,
            languages,
            html,
            root,
            mdbook,
        })
    }

    /// The catalog of a lesson, or of `SUMMARY` or `optbook`.
    pub fn catalog(&self, language: &str, name: &str) -> PathBuf {
        self.translations.join(language).join(format!("{name}.po"))
    }

    pub fn exercise_catalog(&self, language: &str) -> PathBuf {
        self.exercises.join("po").join(format!("{language}.po"))
    }

    /// The languages with these codes, or all of them if there are no codes.
    pub fn choose_languages(&self, codes: &[String]) -> anyhow::Result<Vec<Language>> {
        let known = || self.languages.iter().map(|language| language.code.as_str());
        for code in codes {
            ensure!(known().any(|known| known == code), crate::errors::unknown("language", code, known()));
        }
        Ok(self
            .languages
            .iter()
            .filter(|language| codes.is_empty() || codes.contains(&language.code))
            .cloned()
            .collect())
    }
}
