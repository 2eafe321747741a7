//! A student's own folder: answers, backups and progress. Nothing here ever overwrites an answer.

use crate::check::Checker;
use crate::course::{Course, Exercise, read};
use crate::words::{error, say};
use anyhow::Context;
use optbook_base::message;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

pub struct Desk<'a> {
    pub course: &'a Course,
    pub folder: PathBuf,
    pub seed: u64,
}

/// It names exercises, and never numbers them, so they can be added and reordered.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    pub passed: BTreeSet<String>,
    /// How many hints of each exercise have been shown.
    pub hints: BTreeMap<String, usize>,
    pub current: Option<String>,
}

impl Desk<'_> {
    /// The path of the answer, which is made from the starter if it is not there.
    pub fn answer(&self, exercise: &Exercise) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(exercise.answer_name());
        if !path.exists() {
            // Another runner may have made it meanwhile, and then that one stands.
            let _ = self.draft(&exercise.starter()?.bytes)?.persist_noclobber(&path);
        }
        Ok(path)
    }

    /// Starts the exercise again, and returns where the old answer now is.
    pub fn reset(&self, exercise: &Exercise) -> anyhow::Result<PathBuf> {
        let backup = self.back_up(&self.answer(exercise)?)?;
        self.answer(exercise)?;
        self.update(|progress| _ = progress.passed.remove(&exercise.name)).map(|_| backup)
    }

    pub fn progress(&self) -> anyhow::Result<Progress> {
        self.update(|_| {})
    }

    /// Changes the progress under a lock, so that two runners lose nothing of each other's, and writes it in one step.
    pub fn update(&self, change: impl FnOnce(&mut Progress)) -> anyhow::Result<Progress> {
        let _lock = self.lock()?;
        let path = self.folder.join("progress.json");
        let stored = if path.exists() { self.parse(&path)? } else { None };
        let mut progress = stored.clone().unwrap_or_else(|| self.recover());
        change(&mut progress);
        if stored.as_ref() != Some(&progress) {
            self.draft(&serde_json::to_vec_pretty(&progress)?)?.persist(path)?;
        }
        Ok(progress)
    }

    pub fn record(&self, exercise: &Exercise, passed: bool) -> anyhow::Result<Progress> {
        self.update(|progress| {
            if passed {
                progress.passed.insert(exercise.name.clone())
            } else {
                progress.passed.remove(&exercise.name)
            };
        })
    }

    /// The exercise that is named; or the one being worked on; or the next that is not passed.
    pub fn choose(&self, name: Option<&str>) -> anyhow::Result<usize> {
        if let Some(name) = name {
            return self.course.find(name);
        }
        let progress = self.progress()?;
        let current = progress.current.as_ref().and_then(|name| self.course.find(name).ok()).unwrap_or(0);
        Ok(self.next_open(&progress, current).unwrap_or(current))
    }

    /// The first exercise from `start` on, and round again, that is not passed.
    pub fn next_open(&self, progress: &Progress, start: usize) -> Option<usize> {
        let count = self.course.exercises.len();
        (start..start + count)
            .map(|index| index % count)
            .find(|&index| !progress.passed.contains(&self.course.exercises[index].name))
    }

    /// `None` for a damaged file, which is then moved aside.
    fn parse(&self, path: &Path) -> anyhow::Result<Option<Progress>> {
        let file = read(path)?;
        let json: serde_json::Value =
            file.text().ok().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        if json["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(error(message!(
                "`{file}` was written by a later version of optbook. Update optbook to go on.",
                file = file.name
            )));
        }
        let progress = serde_json::from_value(json).ok();
        if progress.is_none() {
            let backup = self.back_up(path)?;
            eprintln!(
                "{}",
                say(message!(
                    "Your progress was damaged, and is rebuilt from your answers. The old file is `{file}`.",
                    file = backup.display()
                ))
            );
        }
        Ok(progress)
    }

    /// The progress that the answers themselves show.
    fn recover(&self) -> Progress {
        let passes = |exercise: &&Exercise| {
            let answer = read(&self.folder.join(exercise.answer_name()));
            answer.is_ok_and(|answer| {
                Checker::new(exercise, self.seed).is_ok_and(|checker| checker.check(&answer).passed)
            })
        };
        let passed = self.course.exercises.iter().filter(passes).map(|exercise| exercise.name.clone()).collect();
        Progress { version: VERSION, passed, ..Progress::default() }
    }

    fn back_up(&self, path: &Path) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join("backups");
        std::fs::create_dir_all(&folder)?;
        let numbered = |number: u32| folder.join(format!("{number}-{}", crate::course::file_name(path)));
        // Creating the file claims its name against any other runner.
        let backup = (1..10_000).map(numbered).find(|backup| std::fs::File::create_new(backup).is_ok());
        let backup = backup.with_context(|| format!("cannot write in `{}`", folder.display()))?;
        std::fs::rename(path, &backup)?;
        Ok(backup)
    }

    fn open(&self) -> anyhow::Result<()> {
        if !self.folder.exists() {
            std::fs::create_dir_all(&self.folder)
                .with_context(|| format!("cannot make `{}`", self.folder.display()))?;
            std::fs::write(self.folder.join(".gitignore"), "*\n")?;
        }
        Ok(())
    }

    fn lock(&self) -> anyhow::Result<std::fs::File> {
        self.open()?;
        let file = std::fs::File::create(self.folder.join(".lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// A finished file that only needs its name.
    fn draft(&self, bytes: &[u8]) -> anyhow::Result<tempfile::NamedTempFile> {
        self.open()?;
        let mut draft = tempfile::Builder::new().make_in(&self.folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        Ok(draft)
    }
}
