//! optbook's C headers and C library.

pub fn library() -> optbook_compiler::Library {
    optbook_compiler::Library::default()
}
