//! The C front end of optbook: preprocessor, parser and type checker.
