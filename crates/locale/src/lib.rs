//! Translations, kept in gettext's PO format and keyed by their English text.
//!
//! The product's own words (notes, remarks, interface) are embedded from `po/LANG.po`. Books and exercise folders
//! keep their own files, read with [`Catalog::read`].
//!
//! ```
//! let words = optbook_locale::product("en");
//! assert_eq!(words.say(&optbook_base::message!("{count} reads", count = 3)), "3 reads");
//! ```

mod catalog;
mod entry;
mod extract;
mod po;
mod product;

pub use catalog::{Catalog, Progress};
pub use entry::{Entry, Original};
pub use extract::extract_product;
pub use product::{product, product_languages, product_originals, system_language};

/// The language that everything is written in first.
pub const ENGLISH: &str = "en";
