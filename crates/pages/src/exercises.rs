//! The exercises that lessons list, read from `exercises/*/exercise.toml`.

use crate::errors::{Errors, read_toml};
use optbook_locale::Original;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
pub struct Exercise {
    /// The name of its folder.
    #[serde(skip)]
    pub name: String,
    pub lesson: String,
    pub title: String,
    pub kind: String,
    #[serde(default)]
    order: i64,
    #[serde(default)]
    task: String,
    #[serde(default)]
    hints: Vec<String>,
}

/// By lesson and then in order. A book need not have the folder.
pub fn load(folder: &Path, errors: &mut Errors) -> Vec<Exercise> {
    let mut exercises = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let manifest = entry.path().join("exercise.toml");
        if manifest.is_file() {
            let name = entry.file_name().to_string_lossy().into_owned();
            exercises.extend(errors.keep(read_toml(&manifest)).map(|exercise| Exercise { name, ..exercise }));
        }
    }
    exercises.sort_by(|a, b| (&a.lesson, a.order, &a.name).cmp(&(&b.lesson, b.order, &b.name)));
    exercises
}

impl Exercise {
    pub fn messages(&self) -> impl Iterator<Item = Original> {
        let texts = [&self.title, &self.task].into_iter().chain(&self.hints).map(|text| text.trim());
        texts.filter(|text| !text.is_empty()).map(|text| Original::new(text, &self.name))
    }
}
