//! The PO file format, without plural forms and contexts, which our messages never have.
//!
//! polib is no help here: it gives no line numbers, panics on a line cut short, and drops the `#|` and `#~` lines
//! that keep a translator's work when the English changes.

use crate::Entry;
use optbook_base::{Diagnostic, Place, Symbol};
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    None,
    Previous,
    English,
    Translation,
}

/// Every entry in order. The header is the one whose English is empty.
pub fn parse(file: Symbol, text: &str) -> Result<Vec<Entry>, Diagnostic> {
    let mut entries = Vec::new();
    let mut entry = Entry::default();
    let mut field = Field::None;
    for (number, whole) in (1..).zip(text.lines()) {
        let error = |message: &str| Diagnostic::error(Place::new(file, number, 1, whole.len()), message);
        let (line, obsolete) =
            whole.trim().strip_prefix("#~").map_or((whole.trim(), false), |rest| (rest.trim(), true));
        let previous = line.strip_prefix(if obsolete { "|" } else { "#|" }).map(str::trim);
        if field == Field::Translation && !line.starts_with('"') {
            entries.push(std::mem::take(&mut entry));
            field = Field::None;
        }
        let quoted = if let Some(rest) = previous {
            field = Field::Previous;
            rest.strip_prefix("msgid").unwrap_or(rest)
        } else if let Some(flags) = line.strip_prefix("#,") {
            entry.stale |= flags.split(',').any(|flag| flag.trim() == "fuzzy");
            continue;
        } else if let Some(context) = line.strip_prefix("#.") {
            entry.context = context.trim().to_owned();
            continue;
        } else if line.is_empty() || line.starts_with("#:") {
            continue;
        } else if line.starts_with('#') {
            entry.comments.push(line.to_owned());
            continue;
        } else if ["msgctxt", "msgid_plural", "msgstr["].iter().any(|keyword| line.starts_with(keyword)) {
            return Err(error("optbook's catalogs have no contexts or plural forms"));
        } else if let Some(rest) = line.strip_prefix("msgid") {
            if field == Field::English {
                return Err(error("the `msgid` before this one has no `msgstr`"));
            }
            (field, entry.obsolete, entry.line) = (Field::English, obsolete, number);
            rest
        } else if let Some(rest) = line.strip_prefix("msgstr") {
            if field != Field::English {
                return Err(error("this `msgstr` follows no `msgid`"));
            }
            (field, entry.line) = (Field::Translation, number);
            rest
        } else {
            line
        };
        let target = match field {
            Field::None => return Err(error("expected `msgid` or a comment")),
            Field::Previous => entry.previous.get_or_insert_default(),
            Field::English => &mut entry.english,
            Field::Translation => &mut entry.translation,
        };
        unquote(quoted.trim(), target).map_err(error)?;
    }
    match field {
        Field::Translation => entries.push(entry),
        Field::English => return Err(Diagnostic::error(Place::new(file, entry.line, 1, 5), "this has no `msgstr`")),
        Field::None | Field::Previous => {}
    }
    Ok(entries)
}

fn unquote(quoted: &str, text: &mut String) -> Result<(), &'static str> {
    let inner = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut characters = inner.ok_or("expected text in double quotes")?.chars();
    while let Some(character) = characters.next() {
        text.push(match character {
            '"' => return Err("a quotation mark inside the text must be written \\\""),
            '\\' => match characters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some(literal @ ('"' | '\\')) => literal,
                _ => return Err("a backslash inside the text must be written \\\\"),
            },
            other => other,
        });
    }
    Ok(())
}

/// Each text stays on one line, which keeps diffs small and the file easy to script.
pub fn print<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let quote = |text: &str| {
        let text = text.replace('\\', "\\\\").replace('"', "\\\"");
        text.replace('\n', "\\n").replace('\t', "\\t").replace('\r', "\\r")
    };
    let print_one = |entry: &Entry| -> Result<String, std::fmt::Error> {
        let mut out: String = entry.comments.iter().map(|comment| format!("{comment}\n")).collect();
        let prefix = if entry.obsolete { "#~ " } else { "" };
        if !entry.context.is_empty() && !entry.obsolete {
            writeln!(out, "#. {}", entry.context)?;
        }
        if entry.stale {
            writeln!(out, "#, fuzzy")?;
            if let Some(previous) = entry.previous.as_ref().filter(|_| !entry.obsolete) {
                writeln!(out, "#| msgid \"{}\"", quote(previous))?;
            }
        }
        writeln!(out, "{prefix}msgid \"{}\"", quote(&entry.english))?;
        writeln!(out, "{prefix}msgstr \"{}\"", quote(&entry.translation))?;
        Ok(out)
    };
    entries.flat_map(print_one).collect::<Vec<_>>().join("\n")
}
