//! The product's own catalogs, which are part of the binary.

use crate::{Catalog, ENGLISH, Original};
use include_dir::{Dir, include_dir};

static CATALOGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/po");

/// The product's words in `language`. For a language that it has no catalog for, they stay English.
pub fn product(language: &str) -> Catalog {
    let name = format!("{language}.po");
    let Some(text) = CATALOGS.get_file(&name).and_then(|file| file.contents_utf8()) else { return Catalog::default() };
    Catalog::parse(name.as_str().into(), text).expect("the tests parse every embedded catalog")
}

/// The codes of the languages that the product speaks, English first.
pub fn product_languages() -> Vec<&'static str> {
    let mut codes: Vec<&str> = CATALOGS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".po")).collect();
    codes.sort_unstable();
    codes.insert(0, ENGLISH);
    codes
}

/// Every message of the product, for translating it into a further language. Each catalog lists them all.
pub fn product_originals() -> Vec<Original> {
    let any = product_languages().last().map(|language| product(language)).unwrap_or_default();
    any.entries().map(|entry| Original::new(&entry.english, &entry.context)).collect()
}

/// The first of the user's preferred languages that is in `available`, or else English.
pub fn system_language<'a>(available: &[&'a str]) -> &'a str {
    let find = |locale: String| {
        let find_code = |wanted: &str| available.iter().copied().find(|code| code.eq_ignore_ascii_case(wanted));
        find_code(&locale).or_else(|| find_code(locale.split(['-', '_', '.']).next()?))
    };
    sys_locale::get_locales().find_map(find).unwrap_or(ENGLISH)
}
