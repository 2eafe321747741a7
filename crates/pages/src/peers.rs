//! Recordings of gcc's and clang's assembly, so that building a book needs neither.

use crate::errors::read_toml;
use optbook_base::Diagnostic;
use optbook_lab::{Recipe, Recording};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    /// A hash of the compiler's name, the files and the flags.
    input: String,
    version: String,
    assembly: Vec<String>,
}

pub fn folder(traces: &Path, lesson: &str) -> PathBuf {
    traces.join("peers").join(lesson)
}

pub fn path(traces: &Path, lesson: &str, block: &str, variant: &str) -> PathBuf {
    folder(traces, lesson).join(format!("{block}.{variant}.toml"))
}

fn input_hash(peer: &str, recipe: &Recipe) -> String {
    let files = recipe.files.iter().flat_map(|file| [file.name.as_bytes(), &file.bytes]);
    let parts: Vec<&[u8]> = files.chain(recipe.flags.iter().map(String::as_bytes)).chain([peer.as_bytes()]).collect();
    format!("{:016x}", xxh3_64(&parts.join(&0)))
}

/// The recording at `path`, if it was made of this recipe.
pub fn load(path: &Path, peer: &str, recipe: &Recipe) -> Result<Recording, Diagnostic> {
    let outdated = |why: &str| Diagnostic::general(format!("{why}; run `optbook traces --peers`"));
    if !path.exists() {
        return Err(outdated(&format!("{peer}'s listing of this snippet has not been recorded")));
    }
    let stored: Stored = read_toml(path)?;
    if stored.format != FORMAT || stored.input != input_hash(peer, recipe) {
        return Err(outdated(&format!("this snippet or its flags have changed since {peer}'s listing was recorded")));
    }
    Ok(Recording { version: stored.version, assembly: stored.assembly })
}

pub fn save(path: &Path, peer: &str, recipe: &Recipe, recording: Recording) -> anyhow::Result<()> {
    let Recording { version, assembly } = recording;
    let stored = Stored { format: FORMAT, input: input_hash(peer, recipe), version, assembly };
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(std::fs::write(path, toml::to_string_pretty(&stored)?)?)
}

pub fn is_recording(path: &Path) -> bool {
    read_toml::<Stored>(path).is_ok()
}
