//! Finds and opens the files that `#include` names.

use super::directive::Conditional;
use super::lexer::Lexer;
use super::state::{Fallible, Preprocessor};
use super::{BUNDLED_FOLDER, MAX_FILE_BYTES, SourceFile, print};
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place, Symbol};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

const MAX_INCLUDE_DEPTH: usize = 200;

/// The most text that one translation unit reads, counting a file each time that it is opened.
const MAX_TOTAL_BYTES: usize = 64 << 20;

/// The work of looking for a header in one folder, in tokens.
const SEARCH_WORK: usize = 16;

pub(super) struct OpenFile {
    pub source: SourceFile,
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional>,
    /// Whether no token has been read yet.
    pub untouched: bool,
    /// What `#line` adds to `__LINE__`, modulo 2³².
    pub line_shift: u32,
    /// The index of the `-I` folder that held it, after which `#include_next` searches.
    directory: Option<usize>,
}

/// What is known about the headers met so far.
#[derive(Default)]
pub(super) struct Headers {
    /// For each file that is wholly inside an `#ifndef`, the macro that it tests.
    pub guards: FxHashMap<Symbol, Symbol>,
    /// The texts with `#pragma once`. Comparing texts recognizes a file under any path.
    pub once: Vec<Arc<str>>,
    texts: FxHashMap<String, Option<Arc<str>>>,
    bytes_read: usize,
}

pub(super) struct HeaderName {
    name: String,
    quoted: bool,
    place: Place,
}

impl Preprocessor<'_> {
    pub fn include(&mut self, directive: Token, operands: &[Token]) -> Fallible {
        let header = self.header_name(directive, operands)?;
        match self.find(&header, directive.text == "include_next") {
            Ok(Some((source, directory))) => {
                let guard = self.headers.guards.get(&source.name);
                let guarded = guard.is_some_and(|&guard| self.macros.get(guard).is_some());
                if !guarded && !self.headers.once.contains(&source.text) {
                    self.open(source, directory, header.place);
                }
            }
            // Without the header, most of what follows would be an error too.
            Ok(None) => self.stop(missing_header(&header)),
            Err(error) => self.stop(error),
        }
        Ok(())
    }

    /// Starts reading `source`. Passing a limit is an error at `place`.
    pub fn open(&mut self, mut source: SourceFile, directory: Option<usize>, place: Place) {
        self.headers.bytes_read += source.text.len();
        let too_much = if source.text.len() > MAX_FILE_BYTES {
            Some(format!("`{}` is larger than the limit of {} MiB", source.name, MAX_FILE_BYTES >> 20))
        } else if self.headers.bytes_read > MAX_TOTAL_BYTES {
            Some(format!("the included files pass the limit of {} MiB in all", MAX_TOTAL_BYTES >> 20))
        } else if self.files.len() == MAX_INCLUDE_DEPTH {
            Some(format!("`#include` nests past the limit of {MAX_INCLUDE_DEPTH} files"))
        } else {
            None
        };
        if let Some(message) = too_much {
            return self.stop(Diagnostic::error(place, message));
        }
        source.text = with_plain_line_ends(source.text);
        self.result.sources.add(source.name, source.text.clone());
        let lexer = Lexer::new(source.name, source.text.clone());
        let conditionals = Vec::new();
        self.files.push(OpenFile { source, lexer, conditionals, untouched: true, line_shift: 0, directory });
    }

    /// Reads `"name"` or `<name>`, or macros that expand to one.
    pub fn header_name(&mut self, directive: Token, operands: &[Token]) -> Fallible<HeaderName> {
        literal_header_name(operands)
            .or_else(|| literal_header_name(&self.expand_all(operands, directive.place)))
            .ok_or_else(|| {
                let place = operands.first().map_or(directive.place.end(), |token| token.place);
                Diagnostic::error(place, "expected a header's name, as <name.h> or \"name.h\"")
            })
    }

    /// Searches the including file's folder, the `-I` folders, and then the bundled headers.
    /// With `next`, the search starts after the folder of the current file.
    pub fn find(&mut self, header: &HeaderName, next: bool) -> Fallible<Option<(SourceFile, Option<usize>)>> {
        let directories = &self.options.include_directories;
        let (current, found_in) = self.files.last().map(|file| (file.source.name, file.directory)).unwrap_or_default();
        // A bundled header means its fellows, whatever the user's folders hold.
        if !current.starts_with(BUNDLED_FOLDER) {
            let own_folder = Path::new(&current).parent().filter(|_| header.quoted && !next);
            let skipped = found_in.filter(|_| next).map_or(0, |index| index + 1);
            let listed =
                directories.iter().enumerate().skip(skipped).map(|(index, path)| (Path::new(path), Some(index)));
            for (folder, index) in own_folder.map(|folder| (folder, None)).into_iter().chain(listed) {
                let path = folder.join(&header.name).to_string_lossy().into_owned();
                if let Some(source) = self.load(path, header.place)? {
                    return Ok(Some((source, index)));
                }
            }
        }
        Ok(self.load(format!("{BUNDLED_FOLDER}{}", header.name), header.place)?.map(|source| (source, None)))
    }

    fn load(&mut self, path: String, place: Place) -> Fallible<Option<SourceFile>> {
        self.charge(SEARCH_WORK + path.len() / 4, place);
        let text = match (self.headers.texts.get(&path), path.strip_prefix(BUNDLED_FOLDER)) {
            (Some(known), _) => known.clone(),
            (None, Some(name)) => self.includes.bundled(name).map(with_plain_line_ends),
            (None, None) => match self.includes.file(&path) {
                Ok(text) => text.map(with_plain_line_ends),
                Err(error) if error.place.is_known() => return Err(error.label(place, "included here")),
                Err(error) => return Err(Diagnostic { place, ..error }),
            },
        };
        let source = text.clone().map(|text| SourceFile { name: Symbol::from(&path), text });
        self.headers.texts.insert(path, text);
        Ok(source)
    }
}

/// Also drops a byte-order mark. A text that is plain already is not copied.
fn with_plain_line_ends(text: Arc<str>) -> Arc<str> {
    let plain = optbook_base::unix_lines(text.trim_start_matches('\u{feff}'));
    if *plain == *text { Arc::clone(&text) } else { plain.into() }
}

fn literal_header_name(tokens: &[Token]) -> Option<HeaderName> {
    let first = tokens.first()?;
    let (name, last) = match first.kind {
        TokenKind::String => (first.text.strip_prefix('"')?.strip_suffix('"')?.to_owned(), first),
        TokenKind::Less => {
            let close = tokens.iter().position(|token| token.kind == TokenKind::Greater)?;
            (print::spell(&tokens[1..close]), &tokens[close])
        }
        _ => return None,
    };
    let quoted = first.kind == TokenKind::String;
    (!name.is_empty()).then(|| HeaderName { name, quoted, place: first.place.to(last.place) })
}

fn missing_header(HeaderName { name, quoted, place }: &HeaderName) -> Diagnostic {
    let feature = match name.as_str() {
        "setjmp.h" => "setjmp and longjmp",
        "threads.h" | "pthread.h" | "semaphore.h" | "omp.h" => "threads",
        "stdatomic.h" => "atomic types",
        "complex.h" | "tgmath.h" => "complex numbers",
        "fenv.h" => "changes to the floating-point environment",
        "fcntl.h" | "dirent.h" | "sys/stat.h" => "files beyond the standard streams",
        _ if name.ends_with("intrin.h") || name == "arm_neon.h" => "vector intrinsics",
        _ => {
            let error = Diagnostic::error(*place, format!("cannot find the header `{name}`"));
            return error.help(if !name.contains('.') || name == "bits/stdc++.h" {
                "this looks like a C++ header, and optbook compiles C"
            } else if *quoted {
                "it is not beside this file; name its folder with -I"
            } else {
                "optbook has its own standard headers and does not read the system's; name other folders with -I"
            });
        }
    };
    Diagnostic::error(*place, format!("<{name}> is not supported: optbook has no {feature}"))
}
