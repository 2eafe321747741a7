//! The words, numbers and strings of assembly text.

use optbook_base::{Diagnostic, Place, Symbol};

pub type Parsed<T> = Result<T, Diagnostic>;

/// Every method that reads something skips the blanks and comments after it, but never the end of a line.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    file: Symbol,
    text: &'a str,
    position: usize,
    /// Where the last thing that was read ends.
    previous_end: usize,
    line: u32,
    line_start: usize,
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c) || !c.is_ascii() && !c.is_whitespace()
}

impl<'a> Scanner<'a> {
    pub fn new(file: Symbol, text: &'a str) -> Self {
        let mut scanner = Scanner { file, text, position: 0, previous_end: 0, line: 1, line_start: 0 };
        scanner.take(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn at_statement_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n' | ';'))
    }

    fn pass(&mut self, length: usize) {
        for (offset, _) in self.rest()[..length].match_indices('\n') {
            (self.line, self.line_start) = (self.line + 1, self.position + offset + 1);
        }
        self.position += length;
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.pass(length);
        self.previous_end = self.position;
        loop {
            let rest = self.rest();
            match rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => self.position += 1,
                [b'#', ..] | [b'/', b'/', ..] => self.position += rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.pass(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
                _ => return taken,
            }
        }
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark);
        if found {
            self.take(mark.len());
        }
        found
    }

    pub fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    /// Reads the longest run of characters that pass a test.
    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|c| !test(c)).unwrap_or(self.rest().len()))
    }

    /// Reads a name, a directive or a number. It is empty if none is here.
    pub fn word(&mut self) -> &'a str {
        self.take_while(is_word_character)
    }

    /// Reads a symbol's name, which may be in quotes.
    pub fn name(&mut self) -> Parsed<Symbol> {
        match self.peek() {
            Some('"') => self.text_in_quotes(),
            Some(c) if is_word_character(c) && !c.is_ascii_digit() => Ok(self.word().into()),
            _ => self.expected("a name"),
        }
    }

    pub fn text_in_quotes(&mut self) -> Parsed<Symbol> {
        let (start, bytes) = (*self, self.string()?);
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.is_empty() && !text.contains('\0'));
        text.map(Symbol::from).ok_or_else(|| self.error_since(start, "this is not a valid name"))
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let Some(mut rest) = self.rest().as_bytes().strip_prefix(b"\"") else { return self.expected("a string") };
        let mut bytes = Vec::new();
        while rest.first() != Some(&b'"') {
            bytes.push(next_byte(&mut rest).ok_or_else(|| self.error("this string is never closed"))?);
        }
        self.take(self.rest().len() - rest.len() + 1);
        Ok(bytes)
    }

    /// Reads `'a'`, whose closing quote may be left out.
    pub fn character(&mut self) -> Parsed<u8> {
        let mut rest = &self.rest().as_bytes()[1..];
        let byte = next_byte(&mut rest);
        let length = self.rest().len() - rest.strip_prefix(b"'").unwrap_or(rest).len();
        let byte = byte
            .filter(|_| self.rest().is_char_boundary(length))
            .ok_or_else(|| self.error("expected one ASCII character"))?;
        self.take(length);
        Ok(byte)
    }

    /// Moves to the end of the statement.
    pub fn skip_statement(&mut self) {
        while let Some(c) = self.peek().filter(|_| !self.at_statement_end()) {
            match c {
                '"' if self.string().is_ok() => {}
                '"' => _ = self.take_while(|c| c != '\n'),
                _ => _ = self.take(c.len_utf8()),
            }
        }
    }

    pub fn next_statement(&mut self) {
        self.skip_statement();
        let _ = self.eat("\n") || self.eat(";");
    }

    pub fn is_at_label(mut self) -> bool {
        !self.word().is_empty() && self.eat(":")
    }

    pub fn place(&self) -> Place {
        Place::new(self.file, self.line, self.position - self.line_start + 1, 1)
    }

    /// The text that was read since the scanner was as `start` is.
    pub fn place_since(&self, start: Scanner) -> Place {
        Place::new(
            self.file,
            start.line,
            start.position - start.line_start + 1,
            self.previous_end.saturating_sub(start.position),
        )
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.place(), message)
    }

    pub fn error_since(&self, start: Scanner, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.place_since(start), message)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.error(match self.peek().filter(|&c| c != '\n') {
            Some(c) => format!("expected {what}, found `{}`", c.escape_debug()),
            None => format!("expected {what} before the end of the line"),
        }))
    }
}

/// One byte of a string, which may be an escape. `None` at the end of the line.
fn next_byte(rest: &mut &[u8]) -> Option<u8> {
    let mut next = || rest.split_off_first().copied().filter(|&byte| byte != b'\n');
    let (mut value, radix, most) = match next()? {
        b'\\' => match next()? {
            digit @ b'0'..=b'7' => (digit - b'0', 8, 2),
            b'x' | b'X' => (0, 16, usize::MAX),
            letter => {
                return Some(
                    b"btnvfr".iter().position(|&known| known == letter).map_or(letter, |index| 8 + index as u8),
                );
            }
        },
        byte => return Some(byte),
    };
    for _ in 0..most {
        let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) else { break };
        value = value.wrapping_mul(radix as u8) + digit as u8;
        *rest = &rest[1..];
    }
    Some(value)
}
