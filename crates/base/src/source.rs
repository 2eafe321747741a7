//! The text of the files that a compilation read.

use crate::{Diagnostic, OrderedMap, Place, Symbol};
use std::borrow::Cow;
use std::sync::Arc;

/// Source texts by file name, for quoting in diagnostics and notes.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    texts: OrderedMap<Symbol, Arc<str>>,
}

impl Sources {
    pub fn add(&mut self, file: Symbol, text: Arc<str>) {
        self.texts.insert(file, text);
    }

    pub fn extend(&mut self, other: &Sources) {
        self.texts.extend(other.iter().map(|(file, text)| (file, text.clone())));
    }

    pub fn text(&self, file: Symbol) -> Option<&Arc<str>> {
        self.texts.get(&file)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Arc<str>)> {
        self.texts.iter().map(|(file, text)| (*file, text))
    }

    /// The whole line that `place` is on.
    pub fn line(&self, place: Place) -> Option<&str> {
        self.text(place.file)?.lines().nth(place.line.checked_sub(1)? as usize)
    }
}

/// The text of a file, without its byte-order mark. Anything but UTF-8 is an error with its place.
pub fn decode(file: Symbol, bytes: &[u8]) -> Result<&str, Diagnostic> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let before = &bytes[..error.valid_up_to()];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Diagnostic::error(Place::new(file, line as u32, column, 1), "this file is not valid UTF-8")
            .help("save it again with the encoding UTF-8")
    })?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// The text with `\n` for every line end. As for gcc and Markdown, a carriage return on its own is one too.
pub fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
