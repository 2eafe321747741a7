//! Starts a new book.

use anyhow::{Context, ensure};
use std::path::Path;

const FILES: [(&str, &str); 4] = [
    ("book.toml", include_str!("../starter/book.toml")),
    (".gitignore", "/site\n"),
    ("src/SUMMARY.md", include_str!("../starter/SUMMARY.md")),
    ("src/first-lesson.md", include_str!("../starter/first-lesson.md")),
];

/// Writes a book with one lesson into `root`. It replaces no file.
pub fn init(root: &Path) -> anyhow::Result<()> {
    let files = FILES.iter().filter(|(name, _)| *name != ".gitignore" || !root.join(name).exists());
    for (name, _) in files.clone() {
        ensure!(!root.join(name).exists(), "{} exists already; choose another folder", root.join(name).display());
    }
    std::fs::create_dir_all(root.join("src")).with_context(|| format!("cannot create {}", root.display()))?;
    for (name, text) in files {
        std::fs::write(root.join(name), text).with_context(|| format!("cannot write {}", root.join(name).display()))?;
    }
    Ok(())
}
