//! Finds the programs in a folder.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

pub struct Program {
    pub name: String,
    pub sources: Vec<PathBuf>,
}

/// The programs in `folders`, each with the `shared` sources. If `only` has names, others are left out.
pub fn find(folders: &[PathBuf], shared: &[PathBuf], only: &[String]) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for folder in folders {
        for entry in entries(folder)? {
            let name = entry.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let mut sources = if entry.is_dir() { entries(&entry)? } else { vec![entry] };
            sources.retain(|path| path.extension().is_some_and(|extension| extension == "c") && !shared.contains(path));
            if !sources.is_empty() && (only.is_empty() || only.contains(&name)) {
                sources.extend_from_slice(shared);
                programs.push(Program { name, sources });
            }
        }
    }
    ensure!(!programs.is_empty(), "found no such C programs");
    Ok(programs)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).with_context(|| format!("cannot read `{}`", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
