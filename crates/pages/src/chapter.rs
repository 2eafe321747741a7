//! One lesson in one language: its Markdown, and the HTML of the pieces that we draw ourselves.

use crate::highlight::Syntax;
use crate::lesson::{Lesson, code_text};
use crate::markdown::{Insert, Piece, fill_counts, harden_emphasis, has_words};
use crate::measure::Measured;
use crate::templates::{Templates, html};
use crate::view::{self, Speech};
use crate::words::Words;
use crate::workbook::Workbook;
use minijinja::context;
use minijinja::value::Serde;
use optbook_lab::reference;
use optbook_locale::Catalog;

pub struct Chapter<'a> {
    pub workbook: &'a Workbook,
    /// Of every language of the book, for the glossary.
    pub all_words: &'a [Words],
    pub words: &'a Words,
    pub templates: &'a Templates,
    pub index: usize,
    /// Under `optbook serve`, the name of this build. Its blocks then get an editor.
    pub served: Option<&'a str>,
}

impl<'a> Chapter<'a> {
    pub fn lesson(&self) -> &'a Lesson {
        &self.workbook.manuscript.lessons[self.index]
    }

    fn catalog(&self) -> &'a Catalog {
        &self.words.lessons[self.index]
    }

    pub fn speech(&self) -> Speech<'a> {
        Speech { product: &self.words.product, lesson: self.catalog(), templates: self.templates }
    }

    /// Whether any of it is in the reader's language.
    pub fn is_translated(&self) -> bool {
        self.catalog().entries().any(|entry| entry.is_usable())
    }

    /// The translated Markdown. `drawn` gives what stands for a code block or an insert, by its piece's index.
    pub fn markdown(&self, mut drawn: impl FnMut(usize, &Piece) -> Option<String>) -> String {
        let lesson = self.lesson();
        lesson.outline.splice(&lesson.source, |index, piece| match piece {
            Piece::Prose(english) => Some(self.prose(english)),
            Piece::Heading { level, english, attributes } => {
                Some(format!("{} {} {{{attributes}}}", "#".repeat(*level), self.prose(english)))
            }
            Piece::Code(_) | Piece::Insert(_) => drawn(index, piece),
        })
    }

    fn prose(&self, english: &str) -> String {
        // A line of raw HTML may open an element that another line closes, so no span can go around it.
        let needs_mark = || self.is_translated() && has_words(english) && !english.starts_with('<');
        let text = match self.catalog().get(english) {
            Some(translation) => harden_emphasis(&translation.trim().replace(['\r', '\n'], " ")),
            None if needs_mark() => format!("<span lang=\"en\" class=\"ob-english\">{english}</span>"),
            None => english.to_owned(),
        };
        fill_counts(&text, |expression| self.workbook.figures[self.index].get(expression).map(String::as_str))
    }

    /// The block that is this piece, with its index in the lesson.
    pub fn block(&self, piece: usize) -> Option<(usize, &'a Measured)> {
        self.workbook.blocks_of(self.index).find(|(index, _)| self.lesson().blocks[*index].0 == piece)
    }

    pub fn draw(&self, piece: usize) -> anyhow::Result<String> {
        if let Some((index, measured)) = self.block(piece) {
            let answer = self.workbook.answers.get(&(self.index, index)).copied();
            let editor = self.served.map(|_| self.lesson().name.as_str());
            return view::figure(measured, &self.speech(), answer, editor);
        }
        match self.lesson().outline.pieces.get(piece).map(|(_, piece)| piece) {
            Some(Piece::Code(code)) => {
                let text = code_text(code);
                let lines = Syntax::named(code.language()).html_lines(&text, |comment| self.catalog().text(comment));
                let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
                self.templates.render("code.html", context! { code => html(lines.join("\n")), columns })
            }
            Some(Piece::Insert(Insert::Exercises)) => self.exercises(),
            Some(Piece::Insert(Insert::Reference)) => self.reference(),
            Some(Piece::Insert(Insert::Glossary)) => self.glossary(),
            _ => Ok(String::new()),
        }
    }

    fn exercises(&self) -> anyhow::Result<String> {
        let all = self.workbook.manuscript.exercises.iter();
        let exercises = all.filter(|exercise| exercise.lesson == self.lesson().stem()).map(|exercise| {
            context! { name => &exercise.name, kind => &exercise.kind, title => self.words.exercises.text(exercise.title.trim()) }
        });
        let language = Some(self.words.language.code.as_str()).filter(|_| !self.words.is_english());
        self.templates.render("exercises.html", context! { exercises => exercises.collect::<Vec<_>>(), language })
    }

    fn reference(&self) -> anyhow::Result<String> {
        let say = |message| self.words.product.say(message);
        let rows = |entries: &[reference::Entry]| -> Vec<_> {
            entries
                .iter()
                .map(|entry| context! { example => entry.example, summary => self.words.product.say(&entry.summary) })
                .collect()
        };
        let instructions = reference::instructions();
        let groups: Vec<_> = instructions
            .iter()
            .map(|group| context! { title => say(&group.title), rows => rows(&group.entries) })
            .collect();
        self.templates.render("reference.html", context! { groups, registers => rows(&reference::registers()) })
    }

    fn glossary(&self) -> anyhow::Result<String> {
        let others = || self.all_words.iter().filter(|words| words.language.code != self.words.language.code);
        let terms = self.workbook.manuscript.glossary.iter().map(|(term, meaning)| {
            let elsewhere = others().filter_map(|words| {
                let name = if words.is_english() { term } else { words.lessons[self.index].get(term)? };
                Some(context! { language => Serde(&words.language), name })
            });
            let catalog = self.catalog();
            context! { name => catalog.text(term), meaning => catalog.text(meaning), elsewhere => elsewhere.collect::<Vec<_>>() }
        });
        self.templates.render("glossary.html", context! { terms => terms.collect::<Vec<_>>() })
    }
}
