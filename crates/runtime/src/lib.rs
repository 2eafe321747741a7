//! optbook's C headers, in `include`, and its C library, in `libc`. The build script compiles the library.

use optbook_compiler::Library;

static HEADERS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/headers.rs"));
static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libc.a"));

pub fn library() -> Library {
    Library { headers: HEADERS, archive: ARCHIVE }
}
