//! Cuts one file into preprocessing tokens (C17 5.1.1.2, phases 2 and 3).

use crate::token::{Token, TokenKind};
use optbook_base::{Place, Symbol};
use std::sync::{Arc, OnceLock};

pub(super) struct Lexer {
    /// The file without its line splices.
    text: Arc<str>,
    /// The offsets in `text` where a splice was removed, last first.
    splices: Vec<usize>,
    offset: usize,
    file: Symbol,
    line: u32,
    line_start: usize,
    starts_line: bool,
    /// The start of a comment that ran to the end of the file.
    pub open_comment: Option<Place>,
}

impl Lexer {
    pub fn new(file: Symbol, text: Arc<str>) -> Lexer {
        let (text, splices) = remove_splices(text);
        Lexer { text, splices, offset: 0, file, line: 1, line_start: 0, starts_line: true, open_comment: None }
    }

    /// The next token, or one of kind `End`.
    pub fn next(&mut self) -> Token {
        let before = self.offset;
        self.skip_space::<true>();
        self.token(self.offset != before)
    }

    /// The next token, if this line has one more.
    pub fn next_in_line(&mut self) -> Option<Token> {
        let before = self.offset;
        self.skip_space::<false>();
        (!self.at_line_end()).then(|| self.token(self.offset != before))
    }

    /// Whether only space and comments are left.
    pub fn is_finished(&mut self) -> bool {
        self.skip_space::<true>();
        self.offset == self.text.len()
    }

    /// Skips to the next `#` that starts a line, without making tokens of what it passes.
    pub fn next_directive(&mut self) -> Option<Token> {
        while !self.is_finished() {
            let (kind, length) = scan(&self.text[self.offset..]);
            if kind == TokenKind::Hash && self.starts_line {
                return Some(self.token(true));
            }
            self.offset += length;
            self.starts_line = false;
        }
        None
    }

    /// The number that the next line has now.
    pub fn next_line(&mut self) -> u32 {
        self.place(0).line.saturating_add(1)
    }

    /// Says that the next line is `line` of `file`.
    pub fn relabel(&mut self, file: Symbol, line: u32) {
        self.place(0);
        (self.file, self.line) = (file, line.saturating_sub(1));
    }

    fn at_line_end(&self) -> bool {
        self.text.as_bytes().get(self.offset).is_none_or(|&byte| byte == b'\n')
    }

    fn token(&mut self, after_space: bool) -> Token {
        let (mut kind, length) = scan(&self.text[self.offset..]);
        let place = self.place(length);
        let spelling = &self.text[self.offset..self.offset + length];
        let text = match kind {
            TokenKind::Identifier => {
                kind = TokenKind::of_word(spelling);
                identifier_symbol(spelling)
            }
            _ if kind.spelling() == Some(spelling) => punctuator_symbol(kind, spelling),
            _ => Symbol::from(spelling),
        };
        self.offset += length;
        let starts_line = std::mem::take(&mut self.starts_line);
        Token { after_space: after_space || starts_line, starts_line, ..Token::new(kind, text, place) }
    }

    fn place(&mut self, length: usize) -> Place {
        while let Some(splice) = self.splices.pop_if(|splice| *splice <= self.offset) {
            self.line = self.line.saturating_add(1);
            self.line_start = self.line_start.max(splice);
        }
        Place::new(self.file, self.line, self.offset - self.line_start + 1, length)
    }

    fn skip_space<const ACROSS_LINES: bool>(&mut self) {
        loop {
            match &self.text.as_bytes()[self.offset..] {
                [b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c', ..] => self.offset += 1,
                [b'\n', ..] if ACROSS_LINES => {
                    self.offset += 1;
                    self.line = self.line.saturating_add(1);
                    self.line_start = self.offset;
                    self.starts_line = true;
                }
                [b'/', b'/', rest @ ..] => self.offset += 2 + memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.skip_block_comment(),
                _ => return,
            }
        }
    }

    fn skip_block_comment(&mut self) {
        let opening = self.place(2);
        let body = self.offset + 2;
        let bytes = self.text.as_bytes();
        for at in memchr::memchr2_iter(b'\n', b'/', &bytes[body..]).map(|at| body + at) {
            if bytes[at] == b'\n' {
                self.line = self.line.saturating_add(1);
                self.line_start = at + 1;
            } else if at > body && bytes[at - 1] == b'*' {
                self.offset = at + 1;
                return;
            }
        }
        self.offset = bytes.len();
        self.open_comment = Some(opening);
    }
}

/// Joins each line that ends in a backslash to the next. Like gcc, it forgives space after the backslash.
fn remove_splices(text: Arc<str>) -> (Arc<str>, Vec<usize>) {
    let (mut joined, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if let Some(rest) = text[at + 1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') {
            joined += &text[copied..at];
            splices.push(joined.len());
            copied = text.len() - rest.len();
        }
    }
    if splices.is_empty() {
        return (text, splices);
    }
    splices.reverse();
    ((joined + &text[copied..]).into(), splices)
}

/// Half of all tokens are punctuators, so their symbols are looked up only once.
fn punctuator_symbol(kind: TokenKind, spelling: &str) -> Symbol {
    static SYMBOLS: [OnceLock<Symbol>; 256] = [const { OnceLock::new() }; 256];
    *SYMBOLS[kind as usize].get_or_init(|| Symbol::from(spelling))
}

/// The symbol of an identifier, with each `\u00e9` replaced by its character.
fn identifier_symbol(spelling: &str) -> Symbol {
    if !spelling.bytes().any(|byte| byte == b'\\') {
        return Symbol::from(spelling);
    }
    let (mut name, mut rest) = (String::new(), spelling);
    while let Some((character, length)) = source_character(rest) {
        name.push(character);
        rest = &rest[length..];
    }
    Symbol::from(&name)
}

/// The kind and length of the token that `text` starts with. Keywords are still identifiers.
pub(super) fn scan(text: &str) -> (TokenKind, usize) {
    match text.as_bytes() {
        [] => (TokenKind::End, 0),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(text, 1),
        [b'u', b'8', b'"' | b'\'', ..] => quoted(text, 2),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(text.as_bytes())),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => (TokenKind::Identifier, identifier_length(text)),
        bytes => punctuator(bytes).unwrap_or_else(|| match source_character(text) {
            Some((character, _)) if unicode_ident::is_xid_start(character) || is_pictograph(character) => {
                (TokenKind::Identifier, identifier_length(text))
            }
            _ => (TokenKind::Stray, text.ceil_char_boundary(1)),
        }),
    }
}

fn identifier_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        match bytes.get(length) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') => length += 1,
            Some(b'\\' | 0x80..) => match source_character(&text[length..]) {
                Some((next, size)) if unicode_ident::is_xid_continue(next) || is_pictograph(next) => length += size,
                _ => return length,
            },
            _ => return length,
        }
    }
}

/// C17 annex D allows these in identifiers, though Unicode's own rule does not.
fn is_pictograph(character: char) -> bool {
    ('\u{1f000}'..='\u{1faff}').contains(&character)
}

/// The first character of `text`, written as itself or as a universal character name, and its length.
fn source_character(text: &str) -> Option<(char, usize)> {
    let length = match text.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return text.chars().next().map(|character| (character, character.len_utf8())),
    };
    let code = text.get(2..length)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
    char::from_u32(code).filter(|character| !character.is_ascii()).map(|character| (character, length))
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match &bytes[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', digit, ..] if digit.is_ascii_hexdigit() => 1,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.', ..] => 1,
            _ => return length,
        };
    }
}

/// A literal whose opening quote follows `prefix` bytes. Without a closing quote, the rest of the line is stray.
fn quoted(text: &str, prefix: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let quote = bytes[prefix];
    let mut length = prefix + 1;
    loop {
        match &bytes[length..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => return (TokenKind::Stray, length),
            [b'\\', b'\\' | b'"' | b'\'', ..] => length += 2,
            [b'"', ..] if quote == b'"' => return (TokenKind::String, length + 1),
            [b'\'', ..] if quote == b'\'' => return (TokenKind::Character, length + 1),
            _ => length += 1,
        }
    }
}

fn punctuator(bytes: &[u8]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match bytes {
        [b'%', b':', b'%', b':', ..] => (HashHash, 4),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'<', b'<', b'=', ..] => (ShiftLeftEqual, 3),
        [b'>', b'>', b'=', ..] => (ShiftRightEqual, 3),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'!', b'=', ..] => (BangEqual, 2),
        [b'+', b'=', ..] => (PlusEqual, 2),
        [b'-', b'=', ..] => (MinusEqual, 2),
        [b'*', b'=', ..] => (StarEqual, 2),
        [b'/', b'=', ..] => (SlashEqual, 2),
        [b'%', b'=', ..] => (PercentEqual, 2),
        [b'&', b'=', ..] => (AmpEqual, 2),
        [b'|', b'=', ..] => (PipeEqual, 2),
        [b'^', b'=', ..] => (CaretEqual, 2),
        [b'<', b':', ..] => (LeftBracket, 2),
        [b':', b'>', ..] => (RightBracket, 2),
        [b'<', b'%', ..] => (LeftBrace, 2),
        [b'%', b'>', ..] => (RightBrace, 2),
        [b'%', b':', ..] => (Hash, 2),
        [b'(', ..] => (LeftParen, 1),
        [b')', ..] => (RightParen, 1),
        [b'[', ..] => (LeftBracket, 1),
        [b']', ..] => (RightBracket, 1),
        [b'{', ..] => (LeftBrace, 1),
        [b'}', ..] => (RightBrace, 1),
        [b'.', ..] => (Dot, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b':', ..] => (Colon, 1),
        [b'?', ..] => (Question, 1),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'/', ..] => (Slash, 1),
        [b'%', ..] => (Percent, 1),
        [b'&', ..] => (Amp, 1),
        [b'|', ..] => (Pipe, 1),
        [b'^', ..] => (Caret, 1),
        [b'~', ..] => (Tilde, 1),
        [b'!', ..] => (Bang, 1),
        [b'<', ..] => (Less, 1),
        [b'>', ..] => (Greater, 1),
        [b'=', ..] => (Equal, 1),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}
