//! One message and its translation.

use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// English text that needs a translation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Original {
    pub text: String,
    /// Tells the translator where it is used. May be empty.
    pub context: String,
}

impl Original {
    pub fn new(text: impl Into<String>, context: impl Into<String>) -> Original {
        Original { text: text.into(), context: context.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub english: String,
    pub translation: String,
    pub context: String,
    /// The translator's own comment lines, as written.
    pub comments: Vec<String>,
    /// The English that the translation was made for, if that has changed since.
    pub previous: Option<String>,
    /// gettext's "fuzzy": the translation needs another look, and is not shown.
    pub stale: bool,
    /// The English is no longer used.
    pub obsolete: bool,
    pub line: u32,
}

impl Entry {
    pub fn is_usable(&self) -> bool {
        !self.translation.trim().is_empty() && !self.stale
    }

    /// How the translation's placeholders differ from the English ones, if they do.
    pub fn placeholder_fault(&self) -> Option<String> {
        let (wanted, found) = (placeholders(&self.english), placeholders(&self.translation));
        let list = |names: Vec<&str>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let dropped = list(wanted.difference(&found).copied().collect());
        let added = list(found.difference(&wanted).copied().collect());
        match (dropped.is_empty(), added.is_empty()) {
            (true, true) => None,
            (false, true) => Some(format!("this translation drops {dropped}")),
            (true, false) => Some(format!("this translation adds {added}, which the English does not have")),
            (false, false) => Some(format!("this translation has {added} in place of {dropped}")),
        }
    }
}

/// Every `{{#directive ...}}` and `{name}`.
fn placeholders(text: &str) -> BTreeSet<&str> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{#(?s:.*?)(?:\}\}|$)|\{[a-z_][a-z0-9_]*\}").expect("a valid pattern"));
    PLACEHOLDER.find_iter(text).map(|found| found.as_str()).collect()
}
