//! Finds the parts of a chapter that we replace: prose to translate, code blocks and directives.
//!
//! The Markdown is never regenerated. Replacements are spliced in at the parser's offsets, and every other byte stays.

mod inline;
mod outline;
mod source;

pub use inline::{fill_counts, harden_emphasis, has_words};
pub use outline::{CodeBlock, DirectiveKind, Insert, Outline, Piece};
pub use source::Source;
