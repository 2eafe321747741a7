//! The section in which an object carries its IR for link-time optimization.
//!
//! It holds a checksum of the rest, the compiler's version, the level and the module. The object has ordinary code
//! too, so any linker can use it.

use crate::VERSION;
use optbook_base::Diagnostic;
use optbook_ir::Module;
use optbook_opt::Level;
use xxhash_rust::xxh3::xxh3_64;

pub const SECTION: &str = ".optbook.ir";

pub fn pack(module: &Module, level: Level) -> Vec<u8> {
    let body = postcard::to_stdvec(&(VERSION, level, module)).expect("a module is plain data");
    [&xxh3_64(&body).to_le_bytes(), &body[..]].concat()
}

pub fn unpack(file: &str, section: &[u8]) -> Result<(Level, Module), Diagnostic> {
    let refuse = |why: &str| Diagnostic::general(format!("the IR in `{file}` {why}")).help("compile it again");
    let is_sound = |(sum, body): &(&[u8; 8], &[u8])| u64::from_le_bytes(**sum) == xxh3_64(body);
    let (_, body) = section.split_first_chunk().filter(is_sound).ok_or_else(|| refuse("is damaged"))?;
    let of_this_version = postcard::take_from_bytes::<&str>(body).ok().filter(|(version, _)| *version == VERSION);
    of_this_version
        .and_then(|(_, rest)| postcard::from_bytes(rest).ok())
        .ok_or_else(|| refuse("is from another version of optbook"))
}
