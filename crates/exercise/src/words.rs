//! The student's language, chosen once at the start.

use optbook_base::Message;
use optbook_locale::Catalog;
use std::sync::OnceLock;

static LANGUAGE: OnceLock<String> = OnceLock::new();

pub fn choose(language: String) {
    LANGUAGE.get_or_init(|| language);
}

pub fn language() -> &'static str {
    LANGUAGE.get().map_or(optbook_locale::ENGLISH, String::as_str)
}

pub fn say(message: Message) -> String {
    static CATALOG: OnceLock<Catalog> = OnceLock::new();
    CATALOG.get_or_init(|| optbook_locale::product(language())).say(&message)
}

/// An error in the student's language.
pub fn error(message: Message) -> anyhow::Error {
    anyhow::Error::msg(say(message))
}
