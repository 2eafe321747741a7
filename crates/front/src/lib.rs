//! The C front end of optbook: preprocessor, parser and type checker.

pub mod preprocess;
pub mod token;
