//! Everything that is wrong with a book, reported in one run.

use optbook_base::{Diagnostic, OrderedSet, Place, Sources, decode};
use std::fmt;
use std::path::Path;

#[derive(Debug, Default)]
pub struct Errors(pub Vec<Diagnostic>);

impl Errors {
    pub fn add(&mut self, place: Place, message: impl Into<String>) {
        self.0.push(Diagnostic::error(place, message));
    }

    /// The value, or `None` after noting the error.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Errors>>) -> Option<T> {
        result.map_err(|errors| self.0.extend(errors.into().0)).ok()
    }

    pub fn or<T>(self, value: T) -> Result<T, Errors> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Diagnostic> for Errors {
    fn from(error: Diagnostic) -> Errors {
        Errors(vec![error])
    }
}

impl From<anyhow::Error> for Errors {
    fn from(error: anyhow::Error) -> Errors {
        Diagnostic::general(format!("{error:#}")).into()
    }
}

/// Each error once, in the order of the files, with the line that it is about.
impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut errors: Vec<&Diagnostic> = self.0.iter().collect();
        errors.sort_by_key(|error| error.place);
        let mut sources = Sources::default();
        let mut texts = OrderedSet::default();
        for error in errors {
            let file = error.place.file;
            if sources.text(file).is_none() {
                sources.add(file, read(Path::new(file.as_str())).unwrap_or_default().into());
            }
            texts.insert(error.render(&sources, false));
        }
        texts.iter().try_for_each(|text| writeln!(f, "{}\n", text.trim_end()))?;
        write!(f, "{} {}", texts.len(), if texts.len() == 1 { "error" } else { "errors" })
    }
}

impl std::error::Error for Errors {}

/// The text of a user's file, with `\n` for line ends.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let name = path.to_string_lossy();
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::general(format!("cannot read {name}: {error}")))?;
    Ok(optbook_base::unix_lines(decode(name.as_ref().into(), &bytes)?).into())
}

pub fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let text = read(path)?;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() as u32 + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().len() + 1;
        Diagnostic::error(Place::new(path.to_string_lossy().as_ref().into(), line, column, 1), error.message())
    })
}

/// Says that `name` is not one of `known`, and which was probably meant.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let closest = known.iter().min_by_key(|candidate| strsim::damerau_levenshtein(name, candidate));
    match closest {
        Some(closest) if strsim::damerau_levenshtein(name, closest) <= name.len() / 3 && *closest != name => {
            format!("unknown {what} `{name}`; did you mean `{closest}`?")
        }
        Some(_) => format!("unknown {what} `{name}`; there are: {}", known.join(", ")),
        None => format!("unknown {what} `{name}`"),
    }
}
