//! Turns tokens back into text.

use super::lexer::scan;
use super::substitute::escape;
use crate::token::{Token, TokenKind};
use optbook_base::Place;

/// Past this many blank lines, a line marker is shorter.
const MAX_BLANK_LINES: u32 = 8;

/// The output of `-E`. Line markers keep each token's file and line, so the text can be compiled again.
pub(super) fn print(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut at = Place::default();
    let mut previous: Option<&Token> = None;
    for token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
        let place = token.place;
        let is_pragma = |token: &Token| token.kind == TokenKind::PragmaPack;
        let needs_own_line = token.starts_line || is_pragma(token) || previous.is_none_or(is_pragma);
        if needs_own_line || place.file != at.file {
            match place.line.checked_sub(at.line) {
                Some(lines @ 1..=MAX_BLANK_LINES) if place.file == at.file => text += &"\n".repeat(lines as usize),
                _ => {
                    text.extend(previous.map(|_| '\n'));
                    text += &format!("# {} \"{}\"\n", place.line, escape(&place.file));
                }
            }
            at = place;
            text += &if is_pragma(token) { "#pragma ".to_owned() } else { " ".repeat(indent(token)) };
        } else if token.after_space || previous.is_some_and(|previous| would_join(previous, token)) {
            text.push(' ');
        }
        text += &token.text;
        previous = Some(token);
    }
    text.extend(previous.map(|_| '\n'));
    text
}

fn indent(token: &Token) -> usize {
    if token.starts_line { usize::from(token.place.column.saturating_sub(1)) } else { 0 }
}

/// Whether two tokens would be read differently with nothing between them.
fn would_join(left: &Token, right: &Token) -> bool {
    match (left.kind, right.text.as_bytes()) {
        (TokenKind::Slash, [b'/' | b'*', ..]) | (TokenKind::Dot, [b'.', ..]) => true,
        _ => scan(&[left.text.as_str(), right.text.as_str()].concat()).1 != left.text.len(),
    }
}

/// Tokens on one line, spaced as they were written. It is meant for names and messages, so it stops at a sane length.
pub(super) fn spell(tokens: &[Token]) -> String {
    const MAX_LENGTH: usize = 64 << 10;
    let mut text = String::new();
    for token in tokens {
        if text.len() > MAX_LENGTH {
            break;
        }
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}
