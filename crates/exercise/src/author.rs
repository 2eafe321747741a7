//! For instructors: a new exercise from a scaffold, and a handout from finished ones.

use crate::check::{Checker, FROZEN};
use crate::course::{Course, entries, file_name};
use crate::manifest::Kind;
use anyhow::{Context, ensure};
use include_dir::{Dir, include_dir};
use std::path::Path;

/// A small working exercise of each kind.
static SCAFFOLDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scaffolds");

pub fn scaffold(folder: &Path, kind: Kind) -> anyhow::Result<()> {
    ensure!(!folder.exists(), "`{}` is there already", folder.display());
    let name = format!("{kind:?}").to_lowercase();
    let scaffold = SCAFFOLDS.get_dir(&name).context("there is no scaffold of that kind")?;
    for file in scaffold.files().chain(scaffold.dirs().flat_map(Dir::files)) {
        write(&folder.join(file.path().strip_prefix(&name)?), file.contents())?;
    }
    Ok(())
}

/// Copies what a student needs, and nothing else. The key stands in for the solution.
pub fn export(course: &Course, names: &[String], seed: u64, handout: &Path) -> anyhow::Result<()> {
    ensure!(!handout.exists() || entries(handout)?.is_empty(), "`{}` is not empty", handout.display());
    let checkers = course
        .select(names)?
        .into_iter()
        .map(|exercise| Checker::new(exercise, seed))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let copy = |from: &Path, folder: &Path| write(&folder.join(file_name(from)), &std::fs::read(from)?);
    for Checker { exercise, key, .. } in &checkers {
        let folder = handout.join("exercises").join(&exercise.name);
        write(&folder.join(FROZEN), &serde_json::to_vec(key)?)?;
        let given = exercise.given()?.into_iter().map(|file| exercise.folder.join(file.name));
        let own = [exercise.folder.join("exercise.toml"), exercise.own_file("starter")];
        given.chain(own).filter(|path| path.exists()).try_for_each(|path| copy(&path, &folder))?;
    }
    let catalogs = course.folder.join("po");
    entries(&catalogs).unwrap_or_default().iter().try_for_each(|path| copy(path, &handout.join("exercises/po")))?;
    let instructions =
        format!("Run `exercise` in this folder, with {}. Hand in the folder `answers`.\n", optbook_lab::VERSION);
    write(&handout.join("README.md"), instructions.as_bytes())
}

fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(path, bytes));
    written.with_context(|| format!("cannot write `{}`", path.display()))
}
