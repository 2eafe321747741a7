//! Just enough reading of C to tell where a typed input ends and what kind it is. The compiler does the rest.

use crate::harness::is_word_character;
use std::ops::Range;

/// A character outside comments, with how many brackets are open around it. A literal shows as its opening quote.
#[derive(Clone, Copy)]
struct Mark {
    offset: usize,
    character: char,
    depth: i32,
}

/// The marks of `text`, and whether it ends outside any comment and bracket. Directive lines show as `#`.
fn marks(text: &str) -> (Vec<Mark>, bool) {
    let (mut marks, mut depth, mut offset) = (Vec::<Mark>::new(), 0, 0);
    while let Some(character) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let is_separator = character == '\''
            && rest[1..].starts_with(|c: char| c.is_ascii_hexdigit())
            && follows_number(&text[..offset]);
        let length = match character {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(end) => end + 4,
                None => return (marks, false),
            },
            '#' => rest
                .match_indices('\n')
                .map(|(end, _)| end)
                .find(|&end| !rest[..end].trim_end().ends_with('\\'))
                .unwrap_or(rest.len()),
            '"' | '\'' if !is_separator => literal_length(rest, character),
            _ => character.len_utf8(),
        };
        depth -= i32::from(matches!(character, ')' | ']' | '}'));
        if !character.is_whitespace() && (character != '/' || length == 1) {
            marks.push(Mark { offset, character, depth });
        }
        depth += i32::from(matches!(character, '(' | '[' | '{'));
        offset += length;
    }
    (marks, depth <= 0)
}

fn follows_number(before: &str) -> bool {
    before
        .rsplit(|c: char| !is_word_character(c) && c != '\'')
        .next()
        .is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let ends = |&(_, character): &(usize, char)| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = character == '\\' && !was_escaped;
        character == '\n' || character == quote && !was_escaped
    };
    text.char_indices().skip(1).find(ends).map_or(text.len(), |(end, _)| end + 1)
}

pub fn first_word(text: &str) -> &str {
    let start = marks(text).0.first().map_or(text.len(), |mark| mark.offset);
    let rest = &text[start..];
    &rest[..rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()).max(usize::from(rest.starts_with(['#', '{'])))]
}

/// The text without trailing comments, spaces and semicolons.
pub fn bare(text: &str) -> &str {
    let marks = marks(text).0;
    let Some(last) = marks.iter().rposition(|mark| mark.character != ';') else { return "" };
    match marks.get(last + 1) {
        Some(semicolon) => &text[..semicolon.offset],
        None => text,
    }
}

/// Whether `text` can be acted on, or its next line is needed.
pub fn is_complete(text: &str) -> bool {
    let (marks, is_closed) = marks(text);
    let Some(last) = marks.last() else { return is_closed };
    let word = first_word(pieces(text).last().copied().unwrap_or_default());
    let awaits_body = match last.character {
        // `int f(void)` and `for (...)` go on with a body, and so may `size_t f(void)`.
        ')' => ["for", "while", "if", "switch"].contains(&word) || is_function_head(text, &marks),
        '}' => word == "do",
        _ => text.trim_end().ends_with("else") || text.trim() == "do",
    };
    let tail = text[..last.offset + last.character.len_utf8()].trim_end_matches("++").trim_end_matches("--");
    is_closed
        && !awaits_body
        && !tail.ends_with(['+', '-', '*', '/', '=', '&', '|', ',', '?', '<', '>'])
        && !text.trim_end().ends_with('\\')
}

/// Whether the last piece is a type and a name before a parenthesis, with no `=`.
fn is_function_head(text: &str, marks: &[Mark]) -> bool {
    let start = marks
        .iter()
        .rposition(|mark| mark.depth == 0 && matches!(mark.character, ';' | '}' | '#'))
        .map_or(0, |end| end + 1);
    let Some(open) = marks[start..].iter().find(|mark| mark.character == '(') else { return false };
    let head = &text[marks[start].offset..open.offset];
    let is_words = head.chars().all(|c| is_word_character(c) || c.is_whitespace() || c == '*');
    let words: Vec<&str> = head.split(|c| !is_word_character(c)).filter(|word| !word.is_empty()).collect();
    let is_product = head.contains('*') && words.len() == 2 && !starts_declaration(words[0]);
    is_words && words.len() >= 2 && !is_product && !["sizeof", "return"].contains(&words[0])
}

pub fn starts_declaration(word: &str) -> bool {
    const WORDS: &str = "void char short int long float double signed unsigned _Bool struct union enum typedef static \
        extern inline const volatile register _Alignas _Noreturn _Static_assert static_assert typeof __typeof__ __attribute__";
    WORDS.split(' ').any(|known| known == word)
}

pub fn starts_statement(word: &str) -> bool {
    ["{", "for", "while", "do", "if", "switch"].contains(&word)
}

/// Cuts an input into directives, declarations and statements.
pub fn pieces(text: &str) -> Vec<&str> {
    let marks = marks(text).0;
    let (mut pieces, mut first) = (Vec::new(), 0);
    for (index, mark) in marks.iter().enumerate() {
        let start = marks[first].offset;
        let end = marks.get(index + 1).map_or(text.len(), |next| next.offset);
        let is_last = index + 1 == marks.len();
        if !is_last && (mark.depth != 0 || !matches!(mark.character, ';' | '}' | '#')) {
            continue;
        }
        let word = first_word(&text[start..end]);
        let outermost = || marks[first..index].iter().filter(|mark| mark.depth == 0);
        let ends_body = starts_statement(word)
            || outermost().all(|mark| mark.character != '=')
                && outermost().rev().nth(1).is_some_and(|mark| mark.character == ')')
                && !word.is_empty()
                && marks.get(index + 1).is_none_or(|next| is_word_character(next.character) || next.character == '#');
        let goes_on = text[end..].starts_with("else") && starts_statement(word)
            || word == "do" && text[end..].starts_with("while");
        if is_last || !goes_on && (mark.character != '}' || ends_body) {
            pieces.push(text[start..end].trim_end());
            first = index + 1;
        }
    }
    pieces
}

/// Where a declaration's initializers are, each from its `=` on.
pub fn initializers(declaration: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), None);
    for mark in marks(declaration).0.into_iter().filter(|mark| mark.depth == 0) {
        match mark.character {
            '=' => start = start.or(Some(mark.offset)),
            ',' | ';' => found.extend(start.take().map(|start| start..mark.offset)),
            _ => {}
        }
    }
    found
}

/// How many elements the braces of an initializer hold.
pub fn element_count(initializer: &str) -> usize {
    let marks = marks(initializer).0;
    let starts_element =
        |pair: &&[Mark]| matches!((pair[0].character, pair[0].depth), ('{', 0) | (',', 1)) && pair[1].depth == 1;
    marks.windows(2).filter(starts_element).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_inputs_into_pieces() {
        let parts = [
            "#include <stdio.h>",
            "int f(void) { return ';'; }",
            "struct s { int a; } b;",
            "if (x) y; else z;",
            "do x++; while (x);",
            "f() + 1",
        ];
        assert_eq!(pieces(&parts.join("\n")), parts);
        assert_eq!(pieces("int a[] = {1, 2}; sum((int[]){1}, 1)"), ["int a[] = {1, 2};", "sum((int[]){1}, 1)"]);
    }

    #[test]
    fn waits_for_the_rest() {
        for text in [
            "int f(int x)\n",
            "int f(int x) {\n",
            "for (;;)\n",
            "1 +\n",
            "/* a\n",
            "#define A \\\n",
            "size_t g(void)\n",
        ] {
            assert!(!is_complete(text), "{text}");
        }
        for text in
            ["f(1)\n", "x++\n", "int x = f(1)\n", "\"{\"\n", "a * f(2)\n", "1'000 + (1)\n", "#include <math.h>\n", "\n"]
        {
            assert!(is_complete(text), "{text}");
        }
    }
}
