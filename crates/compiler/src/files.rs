//! Where a compilation's files come from.

use optbook_base::{Diagnostic, decode};
use optbook_front::preprocess::{Includes, MAX_FILE_BYTES};
use serde::{Deserialize, Serialize};
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The size of the largest object, archive or executable.
const MAX_BINARY_BYTES: usize = 512 << 20;

/// The bundled headers, by name, and the archive of the C library.
#[derive(Clone, Copy, Debug, Default)]
pub struct Library {
    pub headers: &'static [(&'static str, &'static str)],
    pub archive: &'static [u8],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// Everything that a compilation may read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Files<'a> {
    pub library: Library,
    pub in_memory: &'a [File],
    /// Whether the host's files are open to it. To code from a stranger they must not be.
    pub host: bool,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> File {
        File { name: name.into(), bytes: bytes.as_ref().into() }
    }

    /// Reads a host file, or standard input for `-`.
    pub fn read(path: &str) -> Result<File, Diagnostic> {
        let bytes =
            if path == "-" { read_at_most(std::io::stdin(), MAX_FILE_BYTES) } else { open(path, MAX_BINARY_BYTES) };
        let name = if path == "-" { "<stdin>" } else { path };
        Ok(File::new(name, bytes.map_err(|error| cannot_read(path, &error))?))
    }

    pub fn extension(&self) -> &str {
        Path::new(&self.name).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
    }

    pub fn text(&self) -> Result<&str, Diagnostic> {
        if self.bytes.len() > MAX_FILE_BYTES {
            return Err(cannot_read(&self.name, &too_large(MAX_FILE_BYTES)));
        }
        decode(self.name.as_str().into(), &self.bytes)
    }
}

impl Files<'_> {
    pub fn find(&self, path: &str) -> Result<Option<File>, Diagnostic> {
        if let Some(file) = self.in_memory.iter().find(|file| plain(&file.name) == plain(path)) {
            return Ok(Some(file.clone()));
        }
        match self.host.then(|| open(path, MAX_FILE_BYTES)) {
            Some(Ok(bytes)) => Ok(Some(File::new(path, bytes))),
            Some(Err(error)) if !is_absent(&error) => Err(cannot_read(path, &error)),
            _ => Ok(None),
        }
    }
}

impl Includes for Files<'_> {
    fn file(&self, path: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        self.find(path)?.map(|file| Ok(file.text()?.into())).transpose()
    }

    fn bundled(&self, name: &str) -> Option<Arc<str>> {
        self.library.headers.iter().find(|(header, _)| *header == name).map(|&(_, text)| text.into())
    }
}

/// The path without `.` steps.
fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|part| *part != Component::CurDir).collect()
}

fn open(path: &str, limit: usize) -> std::io::Result<Vec<u8>> {
    read_at_most(std::fs::File::open(path)?, limit)
}

fn read_at_most(reader: impl Read, limit: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: usize) -> std::io::Error {
    std::io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

fn cannot_read(path: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::general(format!("cannot read `{path}`: {error}"))
}
