//! The book in one language. mdBook renders the prose, with a mark for each figure; we put the figures in and the
//! page around them. Its HTML parser thus never has to read the figures, which are most of a page.

use crate::chapter::Chapter;
use crate::search::{self, plain_text};
use crate::templates::html;
use anyhow::Context;
use mdbook_driver::MDBook;
use mdbook_driver::book::BookItem;
use mdbook_driver::config::{Config, TextDirection};
use minijinja::value::Serde;
use minijinja::{Value, context};
use optbook_base::{OrderedMap, message};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use std::path::Path;
use walkdir::WalkDir;

const MARK: &str = "<!--optbook:";
const SEARCH_INDEX: &str = "search-index.js";

/// What mdBook writes for its own theme, and ours does not use.
const UNUSED: [&str; 13] = [
    ".nojekyll",
    "CNAME",
    "ayu-highlight.css",
    "book.js",
    "clipboard.min.js",
    "css/chrome.css",
    "favicon.png",
    "favicon.svg",
    "highlight.css",
    "highlight.js",
    "toc.html",
    "toc.js",
    "tomorrow-night.css",
];

pub struct Edition {
    /// What mdBook wrote, by path.
    files: OrderedMap<String, Vec<u8>>,
}

/// Where a lesson's page is, within its edition.
pub fn page_path(source: &Path) -> String {
    let is_readme = source.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    let path = if is_readme { source.with_file_name("index.html") } else { source.with_extension("html") };
    path.to_string_lossy().replace('\\', "/")
}

fn url(source: &Path) -> String {
    const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'?').add(b'%').add(b':');
    utf8_percent_encode(&page_path(source), UNSAFE).to_string()
}

impl Edition {
    /// `chapters` are all the lessons in one language, and there is at least one.
    pub fn render(chapters: &[Chapter]) -> anyhow::Result<Edition> {
        let manuscript = &chapters[0].workbook.manuscript;
        let folder = tempfile::tempdir()?;
        let (theme, out) = (folder.path().join("theme"), folder.path().join("out"));
        std::fs::create_dir(&theme)?;
        std::fs::write(theme.join("index.hbs"), "{{{content}}}")?;

        let mut table = toml::Table::try_from(&manuscript.settings.mdbook)?;
        table.get_mut("preprocessor").and_then(|all| all.as_table_mut()?.remove("optbook"));
        table.entry("output").or_insert(toml::Table::new().into()).as_table_mut().into_iter().for_each(|renderers| {
            renderers.retain(|name, _| name == "html");
        });
        let mut config: Config = table.try_into()?;
        config.book.language = Some(chapters[0].words.language.code.clone());
        config.build.build_dir = out.clone();
        config.set("output.html.theme", theme)?;
        config.set("output.html.input-404", "")?;
        config.set("output.html.hash-files", false)?;
        config.set("output.html.print.enable", false)?;
        let root = std::path::absolute(manuscript.settings.root.join("."))?;
        let mut mdbook = MDBook::load_with_config_and_summary(root, config, mdbook_summary::Summary::default())?;
        mdbook.book = manuscript.book.clone();
        mdbook.book.for_each_chapter_mut(|page| {
            if let Some(chapter) =
                chapters.iter().find(|chapter| page.source_path.as_ref() == Some(&chapter.lesson().path))
            {
                page.content = chapter.markdown(|piece, _| Some(format!("{MARK}{piece}-->")));
            }
        });
        mdbook.build()?;

        let mut files = OrderedMap::default();
        for file in WalkDir::new(&out).sort_by_file_name() {
            let path = file?.into_path();
            let name = path.strip_prefix(&out)?.to_string_lossy().replace('\\', "/");
            if path.is_file() && !UNUSED.contains(&name.as_str()) {
                files.insert(name, std::fs::read(&path)?);
            }
        }
        Ok(Edition { files })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).chain([SEARCH_INDEX])
    }

    pub fn file(&self, chapters: &[Chapter], path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        if path == SEARCH_INDEX {
            return Ok(Some(self.search_index(chapters)?.into_bytes()));
        }
        let chapter = chapters.iter().find(|chapter| page_path(&chapter.lesson().path) == path);
        match chapter.or(chapters.first().filter(|_| path == "index.html")) {
            Some(chapter) => Ok(Some(self.page(chapters, chapter, path)?.into_bytes())),
            None => Ok(self.files.get(path).cloned()),
        }
    }

    /// A lesson's HTML, with each mark replaced by what `draw` makes of its piece.
    fn content(&self, chapter: &Chapter, draw: impl Fn(usize) -> anyhow::Result<String>) -> anyhow::Result<String> {
        let path = page_path(&chapter.lesson().path);
        let mut prose =
            str::from_utf8(self.files.get(&path).with_context(|| format!("mdBook wrote no {path}"))?)?.to_owned();
        let admonitions =
            [message!("Note"), message!("Tip"), message!("Important"), message!("Warning"), message!("Caution")];
        for title in admonitions {
            let translated = crate::highlight::escape(&chapter.words.product.say(&title));
            prose = prose.replace(&format!("</svg>{title}</p>"), &format!("</svg>{translated}</p>"));
        }
        // A table that scrolls sideways must be reachable by keyboard.
        let prose = prose.replace("<div class=\"table-wrapper\">", "<div class=\"table-wrapper\" tabindex=\"0\">");
        let mut parts = prose.split(MARK);
        let mut content = parts.next().unwrap_or_default().to_owned();
        for (piece, rest) in parts.filter_map(|part| part.split_once("-->")) {
            content += &draw(piece.parse()?)?;
            content += rest;
        }
        Ok(content)
    }

    fn search_index(&self, chapters: &[Chapter]) -> anyhow::Result<String> {
        let mut sections = Vec::new();
        for chapter in chapters {
            let content = self.content(chapter, |piece| match chapter.block(piece) {
                Some((_, measured)) => crate::view::sources(measured, &chapter.speech()),
                None => chapter.draw(piece),
            })?;
            sections.extend(search::sections(&url(&chapter.lesson().path), &content));
        }
        Ok(format!("window.optbookSections = {};\n", serde_json::to_string(&sections)?))
    }

    fn page(&self, chapters: &[Chapter], chapter: &Chapter, path: &str) -> anyhow::Result<String> {
        let (manuscript, words, lesson) = (&chapter.workbook.manuscript, chapter.words, chapter.lesson());
        let settings = &manuscript.settings;
        let content = self.content(chapter, |piece| chapter.draw(piece))?;
        let link = |page: &mdbook_driver::book::Chapter| {
            context! {
                title => words.summary.text(&page.name),
                url => page.source_path.as_deref().map(url),
                number => page.number.as_ref().map(|number| number.to_string().trim_end_matches('.').to_owned()),
                depth => page.parent_names.len(),
                is_current => page.source_path.as_ref() == Some(&lesson.path),
            }
        };
        let contents = manuscript.book.iter().map(|item| match item {
            BookItem::Chapter(page) => link(page),
            BookItem::PartTitle(title) => context! { part => words.summary.text(title) },
            BookItem::Separator => context! { is_separator => true },
        });
        let pages: Vec<_> = manuscript.book.chapters().collect();
        let neighbour = |index: Option<usize>| index.and_then(|index| pages.get(index)).map(|page| link(page));
        let sections = search::headings(&content).filter(|heading| heading.level == 2);
        let sections: Vec<Value> =
            sections.map(|heading| context! { id => heading.id, title => plain_text(heading.html) }).collect();
        let paths =
            |files: &[std::path::PathBuf]| files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>();
        let languages: Vec<_> = chapter.all_words.iter().map(|words| &words.language).collect();
        let catalog = settings.catalog(&words.language.code, &lesson.name);
        let data = context! {
            language => Serde(&words.language),
            languages => Serde(languages),
            is_right_to_left => TextDirection::from_lang_code(&words.language.code) == TextDirection::RightToLeft,
            root => "../".repeat(path.matches('/').count()),
            url => url(Path::new(path)),
            book => words.summary.text(settings.mdbook.book.title.as_deref().unwrap_or("optbook")),
            description => words.summary.text(settings.mdbook.book.description.as_deref().unwrap_or_default()),
            page => neighbour(Some(chapter.index)),
            previous => neighbour(chapter.index.checked_sub(1)),
            next => neighbour(Some(chapter.index + 1).filter(|&next| next < chapters.len())),
            contents => contents.collect::<Vec<_>>(),
            sections,
            is_english => words.is_english(),
            is_translated => chapter.is_translated(),
            has_english => content.contains("class=\"ob-english\""),
            model_translated => settings.model_translated,
            corrections => settings.corrections.as_deref(),
            catalog => catalog.strip_prefix(&settings.root).unwrap_or(&catalog).to_string_lossy().replace('\\', "/"),
            light_theme => settings.html.default_theme.as_deref().unwrap_or("light").to_lowercase(),
            dark_theme => settings.html.preferred_dark_theme.as_deref().unwrap_or("navy").to_lowercase(),
            styles => paths(&settings.html.additional_css),
            scripts => paths(&settings.html.additional_js),
            served => chapter.served,
            content => html(content),
        };
        chapter.templates.render("page.html", data)
    }
}
