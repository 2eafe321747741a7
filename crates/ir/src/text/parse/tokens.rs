//! Splits IR text into tokens, and steps through them.

use optbook_base::{Diagnostic, Place, Symbol};

pub type Parsed<T> = Result<T, Diagnostic>;

/// Types and constants may nest this deep.
const DEEPEST: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A keyword, a type, a number or a punctuation mark.
    Word,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, `!0`, `!"text"` or a lone `!`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    /// `name:`
    Label,
    /// `"text"`
    String,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its sigil, quotes or colon.
    pub text: &'a str,
    pub place: Place,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word
    }

    /// The text with its escapes undone.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut bytes, mut rest) = (Vec::new(), self.text.as_bytes());
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        while let Some((&first, after)) = rest.split_first() {
            let (byte, length) = match (first, after.first().and_then(digit), after.get(1).and_then(digit)) {
                (b'\\', Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                (b'\\', ..) if after.first() == Some(&b'\\') => (b'\\', 2),
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes
    }

    /// The name. A leading `\01` only tells LLVM not to decorate it.
    pub fn symbol(&self) -> Symbol {
        String::from_utf8_lossy(&self.bytes()).trim_start_matches('\u{1}').into()
    }
}

pub struct Tokens<'a> {
    /// The last is `End`.
    list: Vec<Token<'a>>,
    pub index: usize,
    depth: u32,
}

impl<'a> Tokens<'a> {
    pub fn split(file: Symbol, text: &'a str) -> Parsed<Tokens<'a>> {
        let mut list = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let mut rest = line.trim_start();
            while !rest.is_empty() && !rest.starts_with(';') {
                let place = |length| Place::new(file, number, line.len() - rest.len() + 1, length);
                let (kind, text, length) = token(rest).map_err(|message| Diagnostic::error(place(1), message))?;
                list.push(Token { kind, text, place: place(length) });
                rest = rest[length..].trim_start();
            }
        }
        let place = list.last().map_or(Place::new(file, 1, 1, 0), |last| last.place.end());
        list.push(Token { kind: Kind::End, text: "", place });
        Ok(Tokens { list, index: 0, depth: 0 })
    }

    pub fn at(&self, index: usize) -> Token<'a> {
        self.list[index.min(self.list.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.at(self.index)
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.at(self.index + 1)
    }

    pub fn previous(&self) -> Token<'a> {
        self.at(self.index.saturating_sub(1))
    }

    pub fn take(&mut self) -> Token<'a> {
        self.index += 1;
        self.previous()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.peek().is(word);
        // Rust 1.95 miscompiles the shorter `+= found.into()` in release builds.
        if found {
            self.index += 1;
        }
        found
    }

    /// Takes a comma if `word` follows it, and the word too.
    pub fn eat_option(&mut self, word: &str) -> bool {
        let found = self.peek().is(",") && self.peek_second().is(word);
        if found {
            self.index += 2;
        }
        found
    }

    /// Takes a comma that leads to another operand, rather than to an alignment or to metadata.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.peek_second().kind != Kind::Metadata && !self.peek_second().is("align") && self.eat(",")
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.peek().kind == kind { Ok(self.take()) } else { self.expected(what) }
    }

    pub fn number(&mut self) -> Parsed<u64> {
        match self.peek().text.parse() {
            Ok(number) if self.peek().kind == Kind::Word => {
                self.take();
                Ok(number)
            }
            _ => self.expected("a number"),
        }
    }

    pub fn alignment(&mut self) -> Parsed<u32> {
        match self.number()? {
            align @ ..=0x1_0000 if align.is_power_of_two() => Ok(align as u32),
            _ => self.fail("an alignment must be a power of two, at most 65536"),
        }
    }

    /// In a list that `close` ends: whether an item follows. Takes the comma before it, or `close`.
    pub fn more_items(&mut self, is_first: bool, close: &str) -> Parsed<bool> {
        match self.eat(close) {
            true => Ok(false),
            false if is_first || self.eat(",") => Ok(true),
            false => self.expected(&format!("`,` or `{close}`")),
        }
    }

    /// Skips a bracket with all that is in it, if one opens here.
    pub fn skip_group(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.peek() {
                token if token.is("(") || token.is("{") => depth += 1,
                token if depth == 0 || token.kind == Kind::End => return,
                token if token.is(")") || token.is("}") => depth -= 1,
                _ => {}
            }
            self.take();
            if depth == 0 {
                return;
            }
        }
    }

    /// Whether the next token is on the line of the one before.
    pub fn line_continues(&self) -> bool {
        self.peek().kind != Kind::End && self.peek().place.line == self.previous().place.line
    }

    pub fn skip_line(&mut self) {
        while self.line_continues() {
            self.take();
            self.skip_group();
        }
    }

    /// Goes one level deeper into a type or constant. [`Tokens::leave`] comes back.
    pub fn enter(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST { self.fail(format!("this nests more than {DEEPEST} levels deep")) } else { Ok(()) }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { kind, text, place } = self.peek();
        let found = match kind {
            Kind::Word => format!("`{text}`"),
            Kind::Local => format!("`%{text}`"),
            Kind::Global => format!("`@{text}`"),
            Kind::Metadata => format!("`!{text}`"),
            Kind::Hash => format!("`#{text}`"),
            Kind::Label => format!("the label `{text}:`"),
            Kind::String => "a string".into(),
            Kind::End => "the end of the file".into(),
        };
        Err(Diagnostic::error(place, format!("expected {what}, found {found}")))
    }

    /// An error at the token just taken.
    pub fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(Diagnostic::error(self.previous().place, message))
    }

    pub fn unsupported<T>(&self, what: impl std::fmt::Display) -> Parsed<T> {
        self.fail(format!("{what} is not supported"))
    }
}

/// The kind, text and length of the token that starts `rest`.
fn token(rest: &str) -> Result<(Kind, &str, usize), String> {
    let sigil = match rest.as_bytes()[0] {
        b'%' => Some(Kind::Local),
        b'@' => Some(Kind::Global),
        b'!' => Some(Kind::Metadata),
        b'#' => Some(Kind::Hash),
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b'=' | b'*' | b'|' => {
            return Ok((Kind::Word, &rest[..1], 1));
        }
        _ => None,
    };
    let start = usize::from(sigil.is_some());
    let (kind, text, end) = match rest[start..].strip_prefix('"') {
        Some(quoted) => {
            let (text, _) = quoted.split_once('"').ok_or("this string has no closing quote")?;
            (Kind::String, text, start + text.len() + 2)
        }
        None => {
            let name = &rest[start..];
            let length = name.find(|c: char| !c.is_ascii_alphanumeric() && !"-+$._".contains(c)).unwrap_or(name.len());
            if length == 0 && sigil != Some(Kind::Metadata) {
                return Err(match sigil {
                    Some(_) => "a name must follow here; put it in quotes unless it is plain ASCII".into(),
                    None => format!("`{}` cannot stand here", name.chars().take(1).collect::<String>()),
                });
            }
            (Kind::Word, &name[..length], start + length)
        }
    };
    Ok(match sigil {
        Some(kind) => (kind, text, end),
        None if rest[end..].starts_with(':') => (Kind::Label, text, end + 1),
        None => (kind, text, end),
    })
}
