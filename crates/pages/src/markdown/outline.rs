//! Cuts a chapter into pieces.

use super::Source;
use super::inline::{directives, has_words, split_directive, unwrap_lines, without_claims, without_directives};
use crate::errors::{Errors, unknown};
use optbook_base::{OrderedSet, Place};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

/// The directives that mdBook expands after us.
const MDBOOK_DIRECTIVES: [&str; 3] = ["title", "playground", "rustdoc_include"];

pub enum Piece {
    /// A run of prose on one line, without its claims.
    Prose(String),
    /// `attributes` pin the English anchor, so that it is the same in every language.
    Heading {
        level: usize,
        english: String,
        attributes: String,
    },
    Code(CodeBlock),
    Insert(Insert),
}

pub struct CodeBlock {
    /// What follows the opening fence, as written.
    pub info: String,
    pub place: Place,
    pub lines: Vec<(String, Place)>,
}

impl CodeBlock {
    pub fn language(&self) -> &str {
        self.info.split([' ', '\t', ',']).next().unwrap_or_default()
    }

    pub fn is_trace(&self) -> bool {
        self.info.split([' ', '\t', ',']).filter(|word| !word.is_empty()).take(2).any(|word| word == "trace")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Insert {
    Exercises,
    Reference,
    Glossary,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DirectiveKind {
    Count,
    Claim,
}

pub struct Directive {
    pub kind: DirectiveKind,
    pub expression: String,
    pub place: Place,
}

#[derive(Default)]
pub struct Outline {
    /// In order, with the bytes of the source that each replaces.
    pub pieces: Vec<(Range<usize>, Piece)>,
    pub directives: Vec<Directive>,
}

impl Outline {
    pub fn parse(source: &Source, errors: &mut Errors) -> Outline {
        // The `*`, `|` and `<` of an expression are no Markdown, so the parser must not see them.
        static DIRECTIVE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{\{\s*#(?:[^`\n]|\n[^`\n])*?\}\}").expect("a valid pattern"));
        let masked = DIRECTIVE.replace_all(&source.text, |found: &Captures| "x".repeat(found[0].len()));
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_HEADING_ATTRIBUTES
            | Options::ENABLE_DEFINITION_LIST
            | Options::ENABLE_GFM;
        let mut cutter = Cutter { source, errors, outline: Outline::default(), anchors: OrderedSet::default() };
        cutter.cut(Parser::new_ext(&masked, options).into_offset_iter());
        cutter.outline
    }

    /// The source with each piece for which `replacement` has text replaced by it.
    pub fn splice(&self, source: &Source, mut replacement: impl FnMut(usize, &Piece) -> Option<String>) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (index, (range, piece)) in self.pieces.iter().enumerate() {
            if let Some(new) = replacement(index, piece) {
                text += &source.text[done..range.start];
                text += &new;
                done = range.end;
            }
        }
        text + &source.text[done..]
    }
}

struct Cutter<'a> {
    source: &'a Source,
    errors: &'a mut Errors,
    outline: Outline,
    anchors: OrderedSet<String>,
}

impl Cutter<'_> {
    fn cut(&mut self, mut events: OffsetIter) {
        let mut run: Option<Range<usize>> = None;
        while let Some((event, range)) = events.next() {
            if is_inline(&event) {
                // The range of an escaped character starts after its backslash.
                let start = range.start - usize::from(self.source.text[..range.start].ends_with('\\'));
                run = Some(run.map_or(start..range.end, |run| run.start..run.end.max(range.end)));
                continue;
            }
            if let Some(run) = run.take() {
                self.prose(run);
            }
            match event {
                Event::Start(heading @ Tag::Heading { .. }) => self.heading(heading, range, &mut events),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => self.code(range, &mut events),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => drop(contents(&mut events, TagEnd::CodeBlock)),
                Event::Start(Tag::HtmlBlock) => self.html(range, &mut events),
                _ => {}
            }
        }
    }

    fn prose(&mut self, range: Range<usize>) {
        let piece = match split_directive(self.source.text[range.clone()].trim()) {
            Some((name, "")) if self.source.text[range.clone()].starts_with("{{") => match name {
                "exercises" => Some(Insert::Exercises),
                "reference" => Some(Insert::Reference),
                "glossary" => Some(Insert::Glossary),
                _ => None,
            },
            _ => None,
        };
        let piece = piece.map_or_else(|| Piece::Prose(self.english(range.clone())), Piece::Insert);
        self.outline.pieces.push((range, piece));
    }

    /// Notes the directives in a run of prose, and returns its text.
    fn english(&mut self, range: Range<usize>) -> String {
        let text = &self.source.text[range.clone()];
        for found in directives(text) {
            let place = self.source.place(range.start + found.start, found.len());
            let directive = unwrap_lines(&text[found]);
            let mut add = |kind, expression: &str| {
                self.outline.directives.push(Directive { kind, expression: expression.to_owned(), place });
            };
            match split_directive(&directive) {
                Some(("count", expression)) => add(DirectiveKind::Count, expression),
                Some(("claim", expression)) => add(DirectiveKind::Claim, expression),
                Some((name, _)) if MDBOOK_DIRECTIVES.contains(&name) => {}
                Some((name @ ("exercises" | "reference" | "glossary"), _)) => {
                    self.errors
                        .add(place, format!("`{{{{#{name}}}}}` stands alone in its paragraph, with no argument"));
                }
                Some((name, _)) => {
                    let known = ["count", "claim", "include", "exercises", "reference", "glossary"];
                    self.errors.add(place, unknown("directive", name, known));
                }
                None => self.errors.add(place, "this directive has no closing `}}`"),
            }
        }
        without_claims(&unwrap_lines(text))
    }

    fn heading(&mut self, heading: Tag, range: Range<usize>, events: &mut OffsetIter) {
        let Tag::Heading { level, id, classes, .. } = heading else { return };
        let inside = contents(events, TagEnd::Heading(level));
        let (Some(first), Some(last)) = (inside.first(), inside.last()) else { return };
        let english = self.english(first.start..last.end);
        let wanted = id.map_or_else(|| anchor(&english), |id| id.to_string());
        let mut candidates = [wanted.clone()].into_iter().chain((1..).map(|number| format!("{wanted}-{number}")));
        let id = candidates.find(|id| self.anchors.insert(id.clone())).unwrap_or_default();
        let attributes = classes.iter().fold(format!("#{id}"), |text, class| format!("{text} .{class}"));
        self.outline.pieces.push((self.trimmed(range), Piece::Heading { level: level as usize, english, attributes }));
    }

    fn code(&mut self, range: Range<usize>, events: &mut OffsetIter) {
        let fence = self.source.text[range.clone()].lines().next().unwrap_or_default();
        let mut lines = Vec::new();
        for part in contents(events, TagEnd::CodeBlock) {
            let mut offset = part.start;
            for line in self.source.text[part].lines() {
                lines.push((line.to_owned(), self.source.place(offset, line.len())));
                offset += line.len() + 1;
            }
        }
        let info = fence.trim_start_matches(['`', '~', ' ']).trim_end().to_owned();
        let block = CodeBlock { info, place: self.source.place(range.start, fence.len()), lines };
        self.outline.pieces.push((self.trimmed(range), Piece::Code(block)));
    }

    /// In raw HTML, each line with words or directives is prose, as in `<summary>Why?</summary>`.
    fn html(&mut self, range: Range<usize>, events: &mut OffsetIter) {
        let lines = contents(events, TagEnd::HtmlBlock);
        let start = self.source.text[range].trim_start();
        if ["<!--", "<script", "<style", "<pre", "<svg"].iter().any(|tag| start.starts_with(tag)) {
            return;
        }
        for line in lines {
            let text = &self.source.text[line.clone()];
            if has_words(text) || directives(text).next().is_some() {
                self.prose(self.trimmed(line));
            }
        }
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.source.text[range].trim_end().len()
    }
}

/// The ranges of the events before `end`, which is consumed.
fn contents(events: &mut OffsetIter, end: TagEnd) -> Vec<Range<usize>> {
    events.take_while(|(event, _)| *event != Event::End(end)).map(|(_, range)| range).collect()
}

fn is_inline(event: &Event) -> bool {
    let is_span = |tag: TagEnd| {
        matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
    };
    match event {
        Event::Start(tag) => is_span(tag.to_end()),
        Event::End(tag) => is_span(*tag),
        Event::Html(_) | Event::Rule | Event::TaskListMarker(_) => false,
        _ => true,
    }
}

/// The anchor that mdBook would give this heading. Figures are left out, so that it stays when they move.
fn anchor(heading: &str) -> String {
    let markdown = format!("# {}", without_directives(heading));
    let mut text = String::new();
    for event in Parser::new(&markdown) {
        if let Event::Text(part) | Event::Code(part) = event {
            text += &part.to_lowercase();
        }
    }
    let id = text
        .trim()
        .replace(char::is_whitespace, "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '-', "");
    if id.is_empty() { "section".into() } else { id }
}
