//! A folder of exercises, and the files of each.

use crate::manifest::{Kind, Manifest};
use crate::words;
use anyhow::{Context, bail};
use optbook_base::{Diagnostic, Place, message};
use optbook_lab::File;
use optbook_locale::Catalog;
use std::path::{Path, PathBuf};

pub struct Course {
    pub folder: PathBuf,
    /// By lesson, then in order.
    pub exercises: Vec<Exercise>,
    /// Titles, tasks and hints in the student's language.
    pub catalog: Catalog,
}

pub struct Exercise {
    pub name: String,
    pub folder: PathBuf,
    pub manifest: Manifest,
}

/// The entries of a folder, in order of name.
pub fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).with_context(|| format!("cannot read `{}`", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn read(path: &Path) -> anyhow::Result<File> {
    Ok(File::read(&path.to_string_lossy())?)
}

impl Course {
    pub fn load(folder: &Path) -> anyhow::Result<Course> {
        let folders = entries(folder)?.into_iter().filter(|path| path.join("exercise.toml").is_file());
        let mut exercises = folders.map(Exercise::load).collect::<anyhow::Result<Vec<_>>>()?;
        if exercises.is_empty() {
            bail!("`{}` holds no folder with an exercise.toml", folder.display());
        }
        exercises.sort_by(|a, b| (&a.manifest.lesson, a.manifest.order).cmp(&(&b.manifest.lesson, b.manifest.order)));
        let catalog = Catalog::read(&folder.join("po").join(format!("{}.po", words::language())))?;
        Ok(Course { folder: folder.into(), exercises, catalog })
    }

    /// The index of the exercise with this name, or with this number in the list.
    pub fn find(&self, name: &str) -> anyhow::Result<usize> {
        let numbered = name
            .parse()
            .ok()
            .and_then(|number: usize| number.checked_sub(1))
            .filter(|&index| index < self.exercises.len());
        let found = self.exercises.iter().position(|exercise| exercise.name == name).or(numbered);
        found.ok_or_else(|| {
            words::error(message!("There is no exercise `{name}`. The command `list` names them.", name = name))
        })
    }

    /// The exercises with these names, or all if there are none.
    pub fn select(&self, names: &[String]) -> anyhow::Result<Vec<&Exercise>> {
        if names.is_empty() {
            return Ok(self.exercises.iter().collect());
        }
        names.iter().map(|name| Ok(&self.exercises[self.find(name)?])).collect()
    }

    pub fn text<'a>(&'a self, english: &'a str) -> &'a str {
        self.catalog.text(english.trim())
    }

    /// The lesson's page if the book is built, or else its source.
    pub fn lesson(&self, exercise: &Exercise) -> Option<String> {
        let (root, lesson) = (self.folder.parent()?, &exercise.manifest.lesson);
        let page = std::path::absolute(root.join(format!("site/{}/{lesson}.html", words::language()))).ok()?;
        let sources = ["book/src", "src"].map(|folder| root.join(format!("{folder}/{lesson}.md")));
        let source = sources.into_iter().find(|path| path.exists()).map(|path| path.display().to_string());
        page.exists().then(|| format!("file://{}", page.display())).or(source)
    }
}

impl Exercise {
    fn load(folder: PathBuf) -> anyhow::Result<Exercise> {
        let file = read(&folder.join("exercise.toml"))?;
        let text = optbook_base::unix_lines(file.text()?);
        let manifest: Manifest = toml::from_str(&text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            let column = before.rsplit('\n').next().unwrap_or_default().len() + 1;
            Diagnostic::error(
                Place::new(file.name.as_str().into(), before.matches('\n').count() as u32 + 1, column, 1),
                error.message(),
            )
        })?;
        let is_parameter = |name: &String| manifest.signature.parameters.iter().any(|(parameter, _)| parameter == name);
        let fixed = manifest.cases.iter().chain([&manifest.measure]).flat_map(|fixed| fixed.keys());
        if let Some(name) = manifest.inputs.keys().chain(fixed).find(|name| !is_parameter(name)) {
            bail!("{}: `{name}` is no parameter of the signature", file.name);
        }
        if (manifest.kind == Kind::Predict) != manifest.predict.is_some() {
            bail!("{}: the kind `predict` and the key `predict` go together", file.name);
        }
        Ok(Exercise { name: file_name(&folder), folder, manifest })
    }

    /// The name of the student's file.
    pub fn answer_name(&self) -> String {
        format!("{}.{}", self.name, self.manifest.kind.extension())
    }

    /// `starter` or `solution`, with the answer's extension.
    pub fn own_file(&self, stem: &str) -> PathBuf {
        self.folder.join(stem).with_extension(self.manifest.kind.extension())
    }

    /// A typed answer needs no starter of its own.
    pub fn starter(&self) -> anyhow::Result<File> {
        let path = self.own_file("starter");
        if path.exists() || self.manifest.kind.extension() != "txt" {
            return read(&path);
        }
        let mut text = format!("# {}\n", words::say(message!("Write your answer below, and save this file.")));
        if self.manifest.kind == Kind::Counterexample {
            text.extend(self.manifest.signature.parameters.iter().map(|(name, _)| format!("{name} = \n")));
        }
        Ok(File::new(self.answer_name(), text))
    }

    /// The sources that are compiled with every answer. They are known by their bare names.
    pub fn given(&self) -> anyhow::Result<Vec<File>> {
        let is_given = |path: &PathBuf| {
            let is_source =
                path.extension().is_some_and(|extension| ["c", "h", "s", "ll"].iter().any(|known| extension == *known));
            is_source
                && path
                    .file_stem()
                    .is_some_and(|stem| ["starter", "solution", "reference"].iter().all(|own| stem != *own))
        };
        entries(&self.folder)?
            .into_iter()
            .filter(is_given)
            .map(|path| Ok(File { name: file_name(&path), ..read(&path)? }))
            .collect()
    }

    pub fn cheats(&self) -> anyhow::Result<Vec<File>> {
        let folder = self.folder.join("cheats");
        if folder.exists() { entries(&folder)?.iter().map(|path| read(path)).collect() } else { Ok(Vec::new()) }
    }
}
