//! One chapter, parsed.

use crate::block::{Answer, Block};
use crate::errors::Errors;
use crate::highlight::Syntax;
use crate::markdown::{CodeBlock, Insert, Outline, Piece, Source, has_words};
use optbook_locale::Original;
use std::path::{Path, PathBuf};

pub struct Lesson {
    /// Its path under `src`, without `.md`. Its catalogs and its record are named so too.
    pub name: String,
    /// Its path under `src`, as `SUMMARY.md` gives it.
    pub path: PathBuf,
    pub source: Source,
    pub outline: Outline,
    /// Each with the index of its piece of the outline.
    pub blocks: Vec<(usize, Block)>,
    /// The ids of blocks with errors. Directives that use them are skipped, so that one mistake is one error.
    pub broken_ids: Vec<String>,
}

impl Lesson {
    pub fn parse(src: &Path, path: &Path, text: &str, errors: &mut Errors) -> Lesson {
        let source = Source::expand(&src.join(path), text, errors);
        let outline = Outline::parse(&source, errors);
        let mut blocks: Vec<(usize, Block)> = Vec::new();
        let mut broken_ids = Vec::new();
        for (index, (_, piece)) in outline.pieces.iter().enumerate() {
            let Piece::Code(code) = piece else { continue };
            if !code.is_trace() {
                continue;
            }
            match errors.keep(Block::parse(code, format!("block{}", blocks.len() + 1))) {
                Some(block) if blocks.iter().any(|(_, other)| other.id == block.id) => {
                    errors.add(block.place, format!("this lesson has a block `{}` already", block.id));
                }
                Some(block) => blocks.push((index, block)),
                None => broken_ids
                    .extend(code.info.split(' ').filter_map(|word| word.strip_prefix("id=")).map(String::from)),
            }
        }
        let name = path.with_extension("").to_string_lossy().replace('\\', "/");
        Lesson { name, path: path.to_owned(), source, outline, blocks, broken_ids }
    }

    /// The file's name without `.md`, by which exercises name their lesson.
    pub fn stem(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    pub fn has(&self, insert: Insert) -> bool {
        self.outline.pieces.iter().any(|(_, piece)| matches!(piece, Piece::Insert(found) if *found == insert))
    }

    /// Every expression in the prose and in the predictions.
    pub fn expressions(&self) -> Vec<&str> {
        let mut expressions: Vec<&str> =
            self.outline.directives.iter().map(|directive| &*directive.expression).collect();
        for prediction in self.blocks.iter().filter_map(|(_, block)| block.prediction.as_ref()) {
            match &prediction.answer {
                Answer::Number(expression) => expressions.push(expression),
                Answer::Choice(choices) => expressions.extend(choices.iter().map(|(_, claim)| claim.as_str())),
            }
        }
        expressions
    }

    /// The English to translate, in reading order.
    pub fn messages(&self) -> Vec<Original> {
        let mut messages = Vec::new();
        for (index, (_, piece)) in self.outline.pieces.iter().enumerate() {
            match piece {
                Piece::Prose(english) => messages.push(Original::new(english, "")),
                Piece::Heading { english, .. } => messages.push(Original::new(english, "heading")),
                Piece::Code(code) if !code.is_trace() => {
                    let text = code_text(code);
                    let comments = Syntax::named(code.language()).comments(&text);
                    messages.extend(comments.into_iter().map(|comment| Original::new(comment, "comment in code")));
                }
                Piece::Code(_) => {
                    let blocks = self.blocks.iter().filter(|(piece, _)| *piece == index);
                    let texts = blocks.flat_map(|(_, block)| block.messages());
                    messages
                        .extend(texts.map(|text| Original::new(text, "comment, label or question in a trace block")));
                }
                Piece::Insert(_) => {}
            }
        }
        messages.retain(|message| has_words(&message.text));
        messages
    }
}

/// What a code block shows.
pub fn code_text(code: &CodeBlock) -> String {
    let lines: Vec<&str> = code.lines.iter().map(|(line, _)| line.as_str()).collect();
    lines.join("\n").replace("\\{{#", "{{#")
}
