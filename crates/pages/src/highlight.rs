//! Splits code into tokens for colouring, and finds the comments that translators see.

use crate::markdown::has_words;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    C,
    Llvm,
    Assembly,
    Rust,
    Shell,
    Plain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Comment,
    Keyword,
    Type,
    Literal,
    /// A register or an SSA value.
    Variable,
}

const C_KEYWORDS: &str = "break case const continue default do else enum extern for goto if inline register restrict \
    return sizeof static struct switch typedef union volatile while __attribute__";
const C_TYPES: &str = "_Bool bool char double float int long short signed unsigned void";
const LLVM_KEYWORDS: &str = "add alloca and ashr bitcast br call declare define extractelement fadd fcmp fdiv fmul fneg \
    fsub getelementptr icmp insertelement inttoptr load lshr mul or phi ptrtoint ret sdiv select sext shl \
    shufflevector srem store sub switch trunc udiv unreachable urem xor zext";
const LLVM_TYPES: &str = "i1 i8 i16 i32 i64 i128 ptr float double void label";
const RUST_KEYWORDS: &str = "as break const continue else enum fn for if impl in let loop match mut pub return self \
    struct use where while";

impl Syntax {
    /// From a fence's language or a file's extension.
    pub fn named(name: &str) -> Syntax {
        match name {
            "c" | "h" => Syntax::C,
            "llvm" | "ll" => Syntax::Llvm,
            "asm" | "s" | "x86asm" | "gas" => Syntax::Assembly,
            "rust" | "rs" => Syntax::Rust,
            "sh" | "bash" | "shell" | "console" | "toml" => Syntax::Shell,
            _ => Syntax::Plain,
        }
    }

    /// Tokens that are `text` when joined. A comment may hold several lines.
    pub fn tokens(self, text: &str) -> Vec<(Kind, &str)> {
        static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
            [
                r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\[^'\n]+|\\')'|#[a-z]+|[0-9A-Za-z_]+"#,
                r#";.*|"[^"\n]*"|[%@][0-9A-Za-z_.$-]+|[0-9A-Za-z_.]+"#,
                r#"#.*|"(?:[^"\\\n]|\\.)*"|%[0-9a-z]+|\$-?[0-9a-fx]+|[0-9A-Za-z_.]+"#,
                r#"(?m:^| )#.*|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"#,
                r"\z.",
            ]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        let pattern = &PATTERNS[match self {
            Syntax::C | Syntax::Rust => 0,
            Syntax::Llvm => 1,
            Syntax::Assembly => 2,
            Syntax::Shell => 3,
            Syntax::Plain => 4,
        }];
        let (mut tokens, mut done) = (Vec::new(), 0);
        for found in pattern.find_iter(text) {
            let kind = self.classify(found.as_str());
            if kind != Kind::Plain {
                tokens.extend([(Kind::Plain, &text[done..found.start()]), (kind, found.as_str())]);
                done = found.end();
            }
        }
        tokens.push((Kind::Plain, &text[done..]));
        tokens
    }

    fn classify(self, token: &str) -> Kind {
        let is_in = |words: &str| words.split(' ').any(|word| word == token);
        match (self, token.as_bytes()[0]) {
            (Syntax::C, b'#') => Kind::Keyword,
            (_, b'/' | b';' | b'#' | b' ') => Kind::Comment,
            (_, b'"' | b'\'' | b'$' | b'0'..=b'9') => Kind::Literal,
            (_, b'%' | b'@') => Kind::Variable,
            (Syntax::C, _) if is_in(C_KEYWORDS) => Kind::Keyword,
            (Syntax::C, _) if is_in(C_TYPES) || token.ends_with("_t") => Kind::Type,
            (Syntax::Llvm, _) if is_in(LLVM_KEYWORDS) => Kind::Keyword,
            (Syntax::Llvm, _) if is_in(LLVM_TYPES) => Kind::Type,
            (Syntax::Rust, _) if is_in(RUST_KEYWORDS) => Kind::Keyword,
            (Syntax::Rust, b'A'..=b'Z') => Kind::Type,
            _ => Kind::Plain,
        }
    }

    /// The sentences in a snippet's comments. Rust is quoted from a program's source, and stays as it is there.
    pub fn comments(self, text: &str) -> Vec<&str> {
        let comments = self.tokens(text).into_iter().filter(|(kind, _)| *kind == Kind::Comment && self != Syntax::Rust);
        comments.flat_map(|(_, comment)| comment.lines()).map(comment_words).filter(|words| has_words(words)).collect()
    }

    /// Each line as escaped HTML, with its comments put through `translate`.
    pub fn html_lines<'a>(self, text: &'a str, translate: impl Fn(&'a str) -> &'a str) -> Vec<String> {
        let (mut lines, mut line) = (Vec::new(), String::new());
        for (kind, token) in self.tokens(text) {
            for (index, part) in token.split('\n').enumerate() {
                if index > 0 {
                    lines.push(std::mem::take(&mut line));
                }
                let class = match kind {
                    Kind::Plain => {
                        line += &escape(part);
                        continue;
                    }
                    Kind::Comment => "ob-c",
                    Kind::Keyword => "ob-k",
                    Kind::Type => "ob-t",
                    Kind::Literal => "ob-n",
                    Kind::Variable => "ob-v",
                };
                let words = if kind == Kind::Comment { comment_words(part) } else { "" };
                let shown = if words.is_empty() { part.to_owned() } else { part.replacen(words, translate(words), 1) };
                line += &format!("<span class=\"{class}\">{}</span>", escape(&shown));
            }
        }
        lines.push(line);
        lines
    }
}

/// One line of a comment without its markers.
fn comment_words(line: &str) -> &str {
    line.trim_end().trim_end_matches("*/").trim_start_matches(['/', '*', ';', '#', ' ', '\t']).trim_end()
}

pub fn escape(text: &str) -> String {
    minijinja::HtmlEscape(text).to_string()
}
