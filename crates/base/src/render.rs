//! Shows a diagnostic in a terminal, with carets under the source that it speaks of.

use crate::{Diagnostic, OrderedMap, Place, Sources, Symbol};
use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_WARNING_STYLE, Style};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use std::ops::Range;

/// Longer source lines are cut around their carets.
const WIDTH: usize = 120;

/// A message may quote the user's text, so it is cut after this many characters.
const MAX_MESSAGE: usize = 600;

impl Diagnostic {
    /// The one-line form, then the source lines with their labels, then the help. `colour` adds ANSI styles.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let (level, name, style) = match self.is_error() {
            true => (Level::ERROR, "error", DEFAULT_ERROR_STYLE),
            false => (Level::WARNING, "warning", DEFAULT_WARNING_STYLE),
        };
        let (style, bold) = if colour { (style, Style::new().bold()) } else { Default::default() };
        let place = if self.place.is_known() { printable(&format!("{}: ", self.place)) } else { String::new() };
        let mut text =
            format!("{bold}{place}{bold:#}{style}{name}:{style:#} {bold}{}{bold:#}\n", printable(&self.message));

        let group = self.quote(Group::with_level(level), sources);
        let help = self.help.iter().map(|help| Level::HELP.message(printable(help)));
        if group.is_empty() {
            text.extend(self.help.iter().map(|help| format!("  = help: {}\n", printable(help))));
        } else {
            let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
            text += &renderer.term_width(WIDTH).render(&[group.elements(help)]);
            text.push('\n');
        }
        text
    }

    /// Adds the lines that have the diagnostic's place or a label, file by file.
    fn quote<'a>(&'a self, mut group: Group<'a>, sources: &Sources) -> Group<'a> {
        let mut files: OrderedMap<Symbol, Vec<Mark>> = OrderedMap::default();
        let mut notes = Vec::new();
        let labels = self.labels.iter().map(|label| (label.place, Some(printable(&label.text))));
        for (place, label) in [(self.place, None)].into_iter().chain(labels).filter(|(place, _)| place.is_known()) {
            match sources.line(place) {
                Some(_) => files.entry(place.file).or_default().push((place, label)),
                None => notes.extend(label.map(|label| Level::NOTE.message(printable(&format!("{place}: {label}"))))),
            }
        }
        for (file, marks) in files {
            let path = (file != self.place.file).then(|| file.as_str());
            group = group.elements(sources.text(file).map(|text| snippet(text, marks).path(path)));
        }
        group.elements(notes)
    }
}

/// A place to underline, with its label. The diagnostic's own place has none.
type Mark = (Place, Option<String>);

/// The part of `text` from the first mark's line to the last one's. Rendering folds away the unmarked lines.
fn snippet(text: &str, marks: Vec<Mark>) -> Snippet<'static, Annotation<'static>> {
    let numbers = || marks.iter().map(|(place, _)| place.line as usize);
    let (first, last) = (numbers().min().unwrap_or(1), numbers().max().unwrap_or(1));
    let (mut excerpt, mut annotations) = (String::new(), Vec::new());
    for (line, number) in text.lines().zip(1..=last).skip(first - 1) {
        // No column is larger than this, so the rest of a huge line need not be measured.
        let line = &line[..line.floor_char_boundary(usize::from(u16::MAX) + WIDTH)];
        for (place, label) in marks.iter().filter(|(place, _)| place.line as usize == number) {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            let Range { start, end } = span(line, *place);
            annotations.push(kind.span(excerpt.len() + start..excerpt.len() + end).label(label.clone()));
        }
        excerpt.extend([line, "\n"]);
    }
    Snippet::source(excerpt).line_start(first).annotations(annotations)
}

/// The bytes of `line` that `place` covers, as whole characters.
fn span(line: &str, place: Place) -> Range<usize> {
    let start = usize::from(place.column.saturating_sub(1));
    line.floor_char_boundary(start)..line.ceil_char_boundary(start + usize::from(place.length))
}

/// Keeps a user's text from driving or flooding the terminal.
fn printable(text: &str) -> String {
    let safe =
        text.chars().map(|character| if character.is_control() && character != '\n' { '\u{fffd}' } else { character });
    safe.take(MAX_MESSAGE).chain(text.chars().nth(MAX_MESSAGE).map(|_| '…')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, column: usize, length: usize) -> Place {
        Place::new(Symbol::from("a.c"), line, column, length)
    }

    fn render(source: &str, diagnostic: Diagnostic) -> String {
        let mut sources = Sources::default();
        sources.add(Symbol::from("a.c"), source.into());
        sources.add(Symbol::from("b.h"), "#define M x\n".into());
        diagnostic.render(&sources, false)
    }

    /// The columns between the gutter and the first caret.
    fn caret_column(source: &str) -> usize {
        let text = render(source, Diagnostic::error(at(1, source.find('@').unwrap() + 1, 1), "stray"));
        text.lines().find_map(|line| line.find('^')).unwrap() - "1 | ".len()
    }

    #[test]
    fn shows_the_line_the_labels_and_the_help() {
        let error = Diagnostic::error(at(2, 9, 1), "`x` is not declared")
            .label(Place::new(Symbol::from("b.h"), 1, 9, 1), "in this macro")
            .label(at(1, 5, 1), "a similar name")
            .help("did you mean `y`?");
        let expected = "\
a.c:2:9: error: `x` is not declared
  |
1 | int y;
  |     - a similar name
2 | int z = M;
  |         ^
  |
 ::: b.h:1:9
  |
1 | #define M x
  |         - in this macro
  |
  = help: did you mean `y`?
";
        assert_eq!(render("int y;\r\nint z = M;\r\n", error), expected);
    }

    #[test]
    fn carets_align_under_wide_and_combining_characters() {
        assert_eq!(caret_column("int 合計 = @;"), 11);
        assert_eq!(caret_column("int 합계 = @;"), 11);
        assert_eq!(caret_column("int শূন্য = @;"), 10);
    }

    #[test]
    fn long_lines_and_messages_are_cut() {
        let source = format!("{0}@{0}", "あ+".repeat(5000));
        let text = render(&source, Diagnostic::error(at(1, 20001, 1), "x".repeat(9000)));
        assert!(text.len() < 1200 && text.contains('@') && text.contains('^'), "{text}");
    }

    #[test]
    fn any_place_renders() {
        for (line, column, length) in (0..4).flat_map(|l| (0..12).flat_map(move |c| [0, 1, 99999].map(|n| (l, c, n)))) {
            let error = Diagnostic::error(at(line, column, length), "\x1b[2J").label(at(1, 2, 1), "here").help("help");
            let text = render("é\t合\x1b\n\n", error);
            assert!(text.contains("help") && text.contains("here") && !text.contains('\x1b'), "{text}");
        }
    }
}
