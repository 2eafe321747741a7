//! What the preprocessor knows while it runs, its main loop, and its limits.

use super::definition::{Macro, Macros};
use super::include::{Headers, OpenFile};
use super::pragma::Pragmas;
use super::{Includes, MacroFlag, Options, Preprocessed, SourceFile, stray};
use crate::token::{Token, TokenKind};
use optbook_base::{Diagnostic, Place, Symbol};
use std::rc::Rc;

/// The most tokens in a translation unit.
const MAX_TOKENS: usize = 4_000_000;

/// The most work on macros and directives, in tokens copied. It bounds both time and memory.
const MAX_WORK: usize = 12_000_000;

/// The most errors that one run reports, and the most warnings.
const MAX_DIAGNOSTICS: usize = 20;

/// The result of one directive or macro use. After an error the preprocessor goes on with the next.
pub(super) type Fallible<T = ()> = Result<T, Diagnostic>;

pub(super) struct Preprocessor<'a> {
    pub options: &'a Options,
    pub includes: &'a dyn Includes,
    /// Whether the result is for `-E`, which keeps pragmas and stray characters.
    pub printing: bool,
    pub result: Preprocessed,
    /// The file being read, after those that include it.
    pub files: Vec<OpenFile>,
    pub headers: Headers,
    pub macros: Macros,
    pub pragmas: Pragmas,
    /// Tokens to read before going on with the file, last first.
    pub pending: Vec<Token>,
    /// The macros being expanded, each with the length that `pending` has once its tokens are read.
    pub expanding: Vec<(Rc<Macro>, usize)>,
    /// How many lists of tokens are being expanded on their own, one inside another.
    pub depth: usize,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
    pub stopped: bool,
    work: usize,
}

impl<'a> Preprocessor<'a> {
    pub fn new(options: &'a Options, includes: &'a dyn Includes, printing: bool) -> Preprocessor<'a> {
        Preprocessor {
            options,
            includes,
            printing,
            result: Preprocessed::default(),
            files: Vec::new(),
            headers: Headers::default(),
            macros: Macros::default(),
            pragmas: Pragmas::default(),
            pending: Vec::new(),
            expanding: Vec::new(),
            depth: 0,
            counter: 0,
            stopped: false,
            work: 0,
        }
    }

    pub fn run(mut self, texts: &[SourceFile]) -> Preprocessed {
        for file in command_line(self.options).iter().chain(texts) {
            self.result.tokens.reserve((file.text.len() / 3).min(MAX_TOKENS));
            self.open(file.clone(), None, Place::new(file.name, 1, 1, 0));
            self.copy_to_result();
        }
        let start = texts.first().map(|file| Place::new(file.name, 1, 1, 0)).unwrap_or_default();
        let end = self.result.tokens.last().map_or(start, |token| token.place.end());
        self.result.tokens.push(end_token(end));
        self.result
    }

    fn copy_to_result(&mut self) {
        let mut last_stray = Place::default();
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::End => return,
                TokenKind::Stray if !self.printing => {
                    // A line in curly quotes has several stray characters, and one cause.
                    if (token.place.file, token.place.line) != (last_stray.file, last_stray.line) {
                        self.report(self.result.expansions.explain(stray::describe(token), token.expansion));
                    }
                    last_stray = token.place;
                }
                _ if self.result.tokens.len() == MAX_TOKENS => {
                    let message = format!("the program passes the limit of {MAX_TOKENS} tokens in one file");
                    self.stop(Diagnostic::error(token.place, message));
                }
                _ => self.result.tokens.push(token),
            }
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let alike = self.result.diagnostics.iter().filter(|earlier| earlier.severity == diagnostic.severity).count();
        if !self.stopped && alike < MAX_DIAGNOSTICS {
            self.stopped = diagnostic.is_error() && alike + 1 == MAX_DIAGNOSTICS;
            self.result.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error after which there is no sense in going on. Every later read gives the end of the input.
    pub fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.stopped = true;
    }

    /// Counts the work of copying `tokens` tokens towards the limit.
    pub fn charge(&mut self, tokens: usize, place: Place) {
        self.work += tokens;
        if self.work > MAX_WORK && !self.stopped {
            self.stop(Diagnostic::error(place, format!("macro expansion passes the limit of {MAX_WORK} tokens")));
        }
    }

    /// Makes a token with a new spelling. Spellings are never freed, so their length counts as work.
    pub fn make_token(&mut self, kind: TokenKind, text: &str, model: Token) -> Token {
        self.charge(1 + text.len() / 4, model.place);
        Token { kind, text: Symbol::from(text), inert: false, ..model }
    }
}

pub(super) fn end_token(place: Place) -> Token {
    Token::new(TokenKind::End, Symbol::default(), place)
}

/// The options that define macros, as a file of directives.
fn command_line(options: &Options) -> Option<SourceFile> {
    let mut text = String::from(if options.optimize { "#define __OPTIMIZE__ 1\n" } else { "" });
    for flag in &options.macros {
        let directive = match flag {
            MacroFlag::Define(definition) => {
                let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                format!("#define {name} {body}")
            }
            MacroFlag::Undefine(name) => format!("#undef {name}"),
        };
        text += &directive.replace(['\n', '\r'], " ");
        // The comment keeps a final backslash from joining two flags.
        text += if directive.trim_end().ends_with('\\') { "/**/\n" } else { "\n" };
    }
    (!text.is_empty()).then(|| SourceFile { name: Symbol::from("<command line>"), text: text.into() })
}
