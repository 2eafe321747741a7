//! Names the characters that are not C. Most come from pasting, or from an input method left switched on.

use crate::token::{Token, TokenKind};
use optbook_base::Diagnostic;

/// The error for a token of kind `Stray`.
pub(super) fn describe(token: Token) -> Diagnostic {
    let error = |message: &str| Diagnostic::error(token.place, message);
    let character = token.text.trim_start_matches(['L', 'u', 'U', '8']).chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", u32::from(character));
    let look_alike = |name: &str, plain: char| {
        error(&format!("`{character}` is {name} ({code}), which C does not accept"))
            .help(format!("type `{plain}` instead"))
    };
    let space = |name: &str| {
        error(&format!("this is {name} ({code}), which C does not accept")).help("type an ordinary space instead")
    };
    match character {
        '"' | '\'' => {
            let what = if character == '"' { "string" } else { "character constant" };
            let error = error(&format!("this {what} has no closing `{character}`"));
            match token.text.chars().find(|inner| matches!(inner, '“' | '”' | '‘' | '’')) {
                Some(curly) => error.help(format!("`{curly}` is a curly quote; type `{character}` instead")),
                None => error,
            }
        }
        '“' | '”' | '„' => look_alike("a curly quote", '"'),
        '‘' | '’' => look_alike("a curly quote", '\''),
        '\u{3000}' => space("a full-width space"),
        '\u{a0}' | '\u{202f}' => space("a no-break space"),
        _ if character.is_whitespace() => space("a typographic space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => {
            error(&format!("this is an invisible character ({code}), which C does not accept")).help("delete it")
        }
        '\u{ff01}'..='\u{ff5e}' => look_alike("a full-width character", shifted(character, '\u{ff01}', b'!')),
        '০'..='৯' => look_alike("a Bengali digit", shifted(character, '০', b'0')),
        '\u{2010}'..='\u{2015}' | '−' => look_alike("a typographic dash", '-'),
        '×' | '∗' => look_alike("a multiplication sign", '*'),
        '、' => look_alike("an ideographic comma", ','),
        '。' => look_alike("an ideographic full stop", '.'),
        '¥' | '₩' | '￥' | '￦' => look_alike("a currency sign", '\\'),
        '\u{37e}' => look_alike("a Greek question mark", ';'),
        '\0' => error("this file contains a null byte").help("if it is saved as UTF-16, save it again as UTF-8"),
        _ if character.is_control() => error(&format!("stray control character {code} in the program")),
        _ if character.is_ascii() => error(&format!("stray `{character}` in the program")),
        _ => error(&format!("stray `{character}` ({code}) in the program")),
    }
}

/// The ASCII character that stands to `plain_first` as `character` stands to `first`.
fn shifted(character: char, first: char, plain_first: u8) -> char {
    char::from(plain_first + (u32::from(character) - u32::from(first)) as u8)
}

/// A stray character in a faulty directive is the likely cause, so it is reported in place of `error`.
pub(super) fn blame(error: Diagnostic, line: &[Token]) -> Diagnostic {
    match line.iter().find(|token| token.kind == TokenKind::Stray) {
        Some(&stray) if error.is_error() => describe(stray),
        _ => error,
    }
}
