//! The source files in the body of a trace block.

use crate::highlight::Syntax;
use optbook_base::{Diagnostic, Place};

#[derive(Clone, Default)]
pub struct Snippet {
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    /// Its number on the page. A hidden line has none.
    pub shown: Option<u32>,
    /// Where it is written in the lesson.
    pub place: Place,
}

impl Snippet {
    /// Lines before the first `//- NAME` go into a file called `first_name`.
    pub fn parse(first_name: &str, lines: &[(String, Place)]) -> Result<Snippet, Diagnostic> {
        let mut files = vec![File { name: first_name.to_owned(), lines: Vec::new() }];
        let mut shown = 0;
        for (text, place) in lines {
            if let Some(name) = text.strip_prefix("//- ").map(str::trim) {
                files.pop_if(|file| file.lines.iter().all(|line| line.text.trim().is_empty()));
                let file = File { name: name.to_owned(), lines: Vec::new() };
                let is_plain = !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
                if !is_plain || !["c", "h", "ll", "s"].contains(&file.extension()) {
                    return Err(Diagnostic::error(*place, "expected a file name that ends in .c, .h, .ll or .s"));
                }
                if files.iter().any(|other| other.name == name) {
                    return Err(Diagnostic::error(*place, format!("this block has a file `{name}` already")));
                }
                files.push(file);
                shown = 0;
                continue;
            }
            let hidden = text.strip_prefix("~ ").or((text == "~").then_some(""));
            shown += u32::from(hidden.is_none());
            let line = Line {
                text: hidden.unwrap_or(text).to_owned(),
                shown: hidden.is_none().then_some(shown),
                place: Place { column: place.column.saturating_add(2 * u16::from(hidden.is_some())), ..*place },
            };
            files.last_mut().expect("there is always a file").lines.push(line);
        }
        Ok(Snippet { files })
    }

    /// The line that the compiler means by `place`, and the index of its file.
    pub fn line(&self, place: Place) -> Option<(usize, &Line)> {
        let index = self.files.iter().position(|file| file.name == place.file.as_str())?;
        Some((index, self.files[index].lines.get(place.line.checked_sub(1)? as usize)?))
    }

    /// The file's index and the line's number on the page, if the page shows the line.
    pub fn shown_line(&self, place: Place) -> Option<(usize, u32)> {
        self.line(place).and_then(|(file, line)| Some((file, line.shown?)))
    }

    /// A place in a compiled file as a place in the lesson.
    pub fn lesson_place(&self, place: Place) -> Option<Place> {
        let start = self.line(place)?.1.place;
        Some(Place {
            column: start.column.saturating_add(place.column.saturating_sub(1)),
            length: place.length,
            ..start
        })
    }

    /// The body of a block that parses to this snippet.
    pub fn to_body(&self) -> String {
        let mut body = String::new();
        for file in &self.files {
            if self.files.len() > 1 {
                body += &format!("//- {}\n", file.name);
            }
            for line in &file.lines {
                body += &format!("{}{}\n", if line.shown.is_none() { "~ " } else { "" }, line.text);
            }
        }
        body
    }
}

impl File {
    pub fn extension(&self) -> &str {
        self.name.rsplit_once('.').unwrap_or_default().1
    }

    pub fn syntax(&self) -> Syntax {
        Syntax::named(self.extension())
    }

    /// What is compiled.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{}\n", line.text)).collect()
    }

    /// What the page shows.
    pub fn shown_text(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().filter(|line| line.shown.is_some()).map(|line| &*line.text).collect();
        lines.join("\n").trim_end().to_owned()
    }
}
