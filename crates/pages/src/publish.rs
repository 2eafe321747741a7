//! Writes a site into a folder. It replaces and removes only files that an earlier build wrote there.

use crate::site::Site;
use anyhow::{Context, bail, ensure};
use indicatif::ProgressBar;
use optbook_base::OrderedSet;
use rayon::prelude::*;
use std::fs;
use std::path::{Component, Path};

/// Lists the files that the build owns.
const MANIFEST: &str = ".optbook-site";
const MANIFEST_HEADER: &str = "# Written by `optbook build`, format 1\n";

pub fn publish(site: &Site, folder: &Path, progress: &ProgressBar) -> anyhow::Result<()> {
    let src = site.workbook.manuscript.settings.src.canonicalize()?;
    let absolute = std::path::absolute(folder)?;
    let is_in_src =
        absolute.ancestors().find_map(|above| above.canonicalize().ok()).is_some_and(|at| at.starts_with(&src));
    ensure!(!is_in_src, "{} is inside the book's sources; choose another folder with --dest-dir", folder.display());

    let paths: OrderedSet<String> = site.paths()?.into_iter().collect();
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let stays_inside = |path: &&str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let owned: OrderedSet<&str> =
        manifest.strip_prefix(MANIFEST_HEADER).unwrap_or_default().lines().filter(stays_inside).collect();
    if let Some(path) = paths.iter().find(|path| !owned.contains(path.as_str()) && folder.join(path).exists()) {
        bail!(
            "optbook did not write {}; move it away, or choose another folder with --dest-dir",
            folder.join(path).display()
        );
    }

    // Everything is rendered before anything is replaced, so that a failure leaves the last good site.
    let cannot_write = || format!("cannot write into {}", folder.display());
    fs::create_dir_all(folder).with_context(cannot_write)?;
    let staging = tempfile::Builder::new().prefix(".staging").tempdir_in(folder).with_context(cannot_write)?;
    let staged = |index: usize| staging.path().join(index.to_string());
    progress.set_length(paths.len() as u64);
    (0..paths.len()).into_par_iter().try_for_each(|index| {
        progress.inc(1);
        fs::write(staged(index), site.file(&paths[index])?.unwrap_or_default()).with_context(cannot_write)
    })?;
    progress.finish_and_clear();

    let old: Vec<&str> = owned.into_iter().filter(|path| !paths.contains(*path)).collect();
    let list = |extra: &[&str]| {
        let all = paths.iter().map(String::as_str).chain(extra.iter().copied());
        fs::write(folder.join(MANIFEST), all.fold(MANIFEST_HEADER.to_owned(), |text, path| text + path + "\n"))
    };
    list(&old).with_context(cannot_write)?;
    for (index, path) in paths.iter().enumerate() {
        let target = folder.join(path);
        fs::create_dir_all(target.parent().unwrap_or(folder)).with_context(cannot_write)?;
        fs::rename(staged(index), &target).with_context(|| format!("cannot write {}", target.display()))?;
    }
    for path in old.iter().map(|path| folder.join(path)).filter(|path| path.is_file()) {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        // Removing a folder fails unless it is empty, which is where this stops.
        path.ancestors().skip(1).take_while(|above| fs::remove_dir(above).is_ok()).for_each(drop);
    }
    list(&[]).with_context(cannot_write)
}
