//! The translations of one set of messages into one language.

use crate::{Entry, Original, po};
use optbook_base::{Diagnostic, Message, OrderedMap, OrderedSet, Place, Symbol, decode};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// An old translation is offered for changed English when the two are at least this alike, from 0 to 1.
const SIMILAR_ENOUGH: f64 = 0.7;

/// The empty catalog leaves everything in English.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    file: Symbol,
    header: Option<Entry>,
    entries: OrderedMap<String, Entry>,
}

/// How far a translation has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub translated: usize,
    pub missing: usize,
    pub stale: usize,
}

impl Progress {
    pub fn is_complete(self) -> bool {
        self.missing + self.stale == 0
    }
}

impl std::ops::AddAssign for Progress {
    fn add_assign(&mut self, other: Progress) {
        self.translated += other.translated;
        self.missing += other.missing;
        self.stale += other.stale;
    }
}

impl Catalog {
    /// Reads a PO file. One that does not exist yet is an empty catalog.
    pub fn read(path: &Path) -> Result<Catalog, Diagnostic> {
        let file = Symbol::from(&path.to_string_lossy());
        match std::fs::read(path) {
            Ok(bytes) => Catalog::parse(file, decode(file, &bytes)?),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Catalog { file, ..Catalog::default() }),
            Err(error) => Err(Diagnostic::general(format!("cannot read {file}: {error}"))),
        }
    }

    pub fn parse(file: Symbol, text: &str) -> Result<Catalog, Diagnostic> {
        let mut catalog = Catalog { file, ..Catalog::default() };
        for entry in po::parse(file, text)? {
            match catalog.entries.get(&entry.english) {
                _ if entry.english.is_empty() => catalog.header = Some(entry),
                Some(_) if entry.obsolete => {}
                Some(first) if !first.obsolete => {
                    let error = Diagnostic::error(catalog.place(&entry), "this message is in the file twice");
                    return Err(error.label(catalog.place(first), "first here"));
                }
                _ => drop(catalog.entries.insert(entry.english.clone(), entry)),
            }
        }
        Ok(catalog)
    }

    /// The translation of `english`, unless it is missing or stale.
    pub fn get(&self, english: &str) -> Option<&str> {
        self.entries.get(english).filter(|entry| entry.is_usable()).map(|entry| entry.translation.as_str())
    }

    /// The translation of `english`, or else `english`.
    pub fn text<'a>(&'a self, english: &'a str) -> &'a str {
        self.get(english).unwrap_or(english)
    }

    /// The message in this language, with its placeholders filled.
    pub fn say(&self, message: &Message) -> String {
        message.render(&|template| self.get(template))
    }

    /// The entries in use, translated or not.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| !entry.obsolete)
    }

    /// Where the translation of `english` is written.
    pub fn place_of(&self, english: &str) -> Place {
        self.entries.get(english).map(|entry| self.place(entry)).unwrap_or_default()
    }

    fn place(&self, entry: &Entry) -> Place {
        Place::new(self.file, entry.line, 1, "msgstr".len())
    }

    /// Adds the translations of `other`, which win over ours.
    pub fn overlay(&mut self, other: Catalog) {
        self.entries.extend(other.entries.into_iter().filter(|(_, entry)| entry.is_usable()));
    }

    /// An error for each translation that drops, adds or alters a `{placeholder}` or a `{{#directive}}`.
    pub fn check(&self) -> Vec<Diagnostic> {
        let usable = self.entries.values().filter(|entry| entry.is_usable());
        usable.filter_map(|entry| Some(Diagnostic::error(self.place(entry), entry.placeholder_fault()?))).collect()
    }

    /// Makes the catalog list exactly `originals`, in their order. Where the English has changed a little, the old
    /// translation moves to it and is marked stale. Other unused translations stay, as obsolete.
    pub fn merge(&mut self, originals: &[Original]) {
        let wanted: OrderedSet<&str> = originals.iter().map(|original| original.text.as_str()).collect();
        let (mut kept, mut unused): (OrderedMap<_, _>, OrderedMap<_, _>) =
            std::mem::take(&mut self.entries).into_iter().partition(|(english, _)| wanted.contains(english.as_str()));
        unused.retain(|_, entry| !entry.translation.is_empty());
        for Original { text, context } in originals {
            if self.entries.contains_key(text) {
                continue;
            }
            let old = kept.swap_remove(text).or_else(|| take_similar(&mut unused, text)).unwrap_or_default();
            let entry = Entry { english: text.clone(), context: context.clone(), obsolete: false, ..old };
            self.entries.insert(text.clone(), entry);
        }
        self.entries.extend(unused.into_iter().map(|(english, entry)| (english, Entry { obsolete: true, ..entry })));
    }

    /// Forgets the translations whose English is no longer used.
    pub fn prune(&mut self) {
        self.entries.retain(|_, entry| !entry.obsolete);
    }

    /// Counts the entries in use. [`Catalog::merge`] first, so that they are today's messages.
    pub fn progress(&self) -> Progress {
        let translated = self.entries().filter(|entry| entry.is_usable()).count();
        let missing = self.entries().filter(|entry| entry.translation.trim().is_empty()).count();
        Progress { translated, missing, stale: self.entries().count() - translated - missing }
    }

    /// The text of the PO file. `language` goes into the header of a new one.
    pub fn to_po(&self, language: &str) -> String {
        let translation = format!(
            "Language: {language}\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n\
             Content-Transfer-Encoding: 8bit\n"
        );
        let new_header = Entry { translation, ..Entry::default() };
        po::print([self.header.as_ref().unwrap_or(&new_header)].into_iter().chain(self.entries.values()))
    }

    /// Replaces the file in one step, so that an interruption loses no translation. An equal file is left alone.
    pub fn write(&self, path: &Path, language: &str) -> std::io::Result<()> {
        let text = self.to_po(language);
        if std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(path)?;
        Ok(())
    }
}

fn take_similar(unused: &mut OrderedMap<String, Entry>, english: &str) -> Option<Entry> {
    let scores = unused.keys().map(|old| strsim::sorensen_dice(old, english)).enumerate();
    let (index, _) = scores.filter(|&(_, score)| score >= SIMILAR_ENOUGH).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (old_english, entry) = unused.shift_remove_index(index)?;
    let previous = entry.previous.clone().filter(|_| entry.stale).or(Some(old_english));
    Some(Entry { stale: true, previous, ..entry })
}
