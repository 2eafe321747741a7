//! The preprocessor: source text in, tokens out.
//!
//! Tokens are pulled through three layers. `lexer` cuts a file into tokens, `directive` acts on the lines that start
//! with `#` (with `include`, `condition` and `pragma`), and `expand` replaces macros (with `substitute` and `builtin`).

mod builtin;
mod condition;
mod definition;
mod directive;
mod expand;
mod include;
mod lexer;
mod pragma;
mod print;
mod state;
mod stray;
mod substitute;

use crate::token::{Expansions, Token};
use optbook_base::{Diagnostic, Sources, Symbol};
use state::Preprocessor;
use std::sync::Arc;

/// Preprocesses one translation unit. `texts` is its main file, then any texts appended to it, which see its macros.
pub fn preprocess(texts: &[SourceFile], options: &Options, includes: &dyn Includes) -> Preprocessed {
    Preprocessor::new(options, includes, false).run(texts)
}

/// What `-E` prints, and the result behind it. These tokens include every pragma, so they are not for the parser.
pub fn preprocess_to_text(texts: &[SourceFile], options: &Options, includes: &dyn Includes) -> (String, Preprocessed) {
    let result = Preprocessor::new(options, includes, true).run(texts);
    (print::print(&result.tokens), result)
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: Symbol,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-D` and `-U`, in command-line order.
    pub macros: Vec<MacroFlag>,
    /// `-I`, in command-line order.
    pub include_directories: Vec<String>,
    /// Defines `__OPTIMIZE__`.
    pub optimize: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// What follows `-D`: `NAME`, `NAME=BODY` or `NAME(PARAMETERS)=BODY`.
    Define(String),
    Undefine(String),
}

/// Supplies the files that `#include` names. The preprocessor itself never touches the file system.
pub trait Includes {
    /// The user's file at `path`, which is a header's name joined to the including file's folder or to an `-I` folder.
    /// `Ok(None)` means that there is none, and the search goes on. An error without a place gets the directive's.
    /// A file longer than [`MAX_FILE_BYTES`] is refused, so there is no need to read further than that.
    fn file(&self, path: &str) -> Result<Option<Arc<str>>, Diagnostic>;

    /// The bundled header called `name`, such as `sys/types.h`. These are searched last.
    fn bundled(&self, name: &str) -> Option<Arc<str>>;
}

/// The size of the largest source file.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Places in bundled headers have file names that start with this.
pub const BUNDLED_FOLDER: &str = "<optbook>/";

#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The last one, and no other, is of kind `End`.
    pub tokens: Vec<Token>,
    pub expansions: Expansions,
    pub sources: Sources,
    /// Errors and warnings. After an error the tokens may be incomplete, and are not worth parsing.
    pub diagnostics: Vec<Diagnostic>,
}
