//! Work on one run of prose: a paragraph, a heading or a table cell.

use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

/// What Markdown's inline syntax does not reach into: code spans, escapes, tags and directives.
static OPAQUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)``.*?``|`[^`]*`|\\.|</?[A-Za-z][^<>{]*>|\{\{\s*#(?:.*?\}\}|.*)").expect("a valid pattern")
});

/// The range of each `{{#...}}` outside code. One that is never closed reaches to the end.
pub fn directives(text: &str) -> impl Iterator<Item = Range<usize>> {
    OPAQUE.find_iter(text).filter(|found| found.as_str().starts_with('{')).map(|found| found.range())
}

/// The name and the argument of `{{#name argument}}`.
pub fn split_directive(directive: &str) -> Option<(&str, &str)> {
    let inside = directive.strip_suffix("}}")?.split_once('#')?.1.trim();
    Some(inside.split_once(char::is_whitespace).map_or((inside, ""), |(name, rest)| (name, rest.trim())))
}

/// Replaces each directive for which `replacement`, given its name and argument, has text.
fn replace_directives(text: &str, replacement: impl Fn(&str, &str) -> Option<String>) -> String {
    let replace = |found: &Captures| {
        let directive = split_directive(&found[0]).filter(|_| found[0].starts_with('{'));
        directive.and_then(|(name, argument)| replacement(name, argument)).unwrap_or_else(|| found[0].to_owned())
    };
    OPAQUE.replace_all(text, replace).into_owned()
}

/// Puts in the value of each `{{#count}}`, as text that Markdown leaves alone.
pub fn fill_counts<'a>(text: &str, value: impl Fn(&str) -> Option<&'a str>) -> String {
    let escape = |character: char| match character {
        '\n' => " ".to_owned(),
        _ if character.is_ascii_punctuation() && !"+-.,".contains(character) => format!("&#{};", character as u32),
        _ => character.to_string(),
    };
    replace_directives(text, |name, argument| {
        (name == "count").then(|| value(argument).unwrap_or_default().trim().chars().map(escape).collect())
    })
}

/// The text on one line, without the margins of the list or quote around it.
pub fn unwrap_lines(text: &str) -> String {
    let mut joined = String::new();
    for (index, line) in text.lines().enumerate() {
        if index > 0 {
            let is_hard_break = joined.ends_with("  ") || joined.ends_with('\\');
            joined.truncate(joined.trim_end_matches([' ', '\\']).len());
            joined += if is_hard_break { "<br>" } else { " " };
        }
        joined += if index > 0 { line.trim_start_matches([' ', '\t', '>']) } else { line };
    }
    joined
}

/// Claims print nothing, so changing one must not make a translation stale.
pub fn without_claims(text: &str) -> String {
    let marked = replace_directives(text, |name, _| (name == "claim").then(|| "\0".into()));
    let parts: Vec<&str> = marked.split('\0').map(str::trim_end).collect();
    parts.concat().trim().to_owned()
}

pub fn without_directives(text: &str) -> String {
    replace_directives(text, |_, _| Some(String::new()))
}

/// Whether there is anything to translate, besides code and figures.
pub fn has_words(text: &str) -> bool {
    let is_word = |word: &str| word.chars().count() >= 2;
    OPAQUE.split(text).any(|prose| prose.split(|character: char| !character.is_alphabetic()).any(is_word))
}

/// Writes `**bold**` and `*italics*` as tags. CommonMark does not end emphasis between punctuation and a letter,
/// which is where Japanese, Korean and Bengali put their particles: `**(x)**는` would show its asterisks.
pub fn harden_emphasis(text: &str) -> String {
    static STYLES: LazyLock<[(Regex, usize, &str); 2]> = LazyLock::new(|| {
        let pattern = |pattern| Regex::new(pattern).expect("a valid pattern");
        [(pattern(r"\*\*[^\s*](?:.*?[^\s*])??\*\*"), 2, "strong"), (pattern(r"\*[^\s*](?:[^*]*[^\s*])?\*"), 1, "em")]
    });
    let mut text = text.to_owned();
    for (pattern, width, tag) in STYLES.iter() {
        let masked = OPAQUE.replace_all(&text, |found: &Captures| "x".repeat(found[0].len()));
        let pairs: Vec<Range<usize>> = pattern.find_iter(&masked).map(|found| found.range()).collect();
        for pair in pairs.into_iter().rev() {
            text.replace_range(pair.end - width..pair.end, &format!("</{tag}>"));
            text.replace_range(pair.start..pair.start + width, &format!("<{tag}>"));
        }
    }
    text
}
