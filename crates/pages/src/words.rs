//! One language's catalogs for a book.

use crate::errors::Errors;
use crate::manuscript::Manuscript;
use crate::settings::Language;
use optbook_locale::{Catalog, ENGLISH};
use std::sync::Arc;

pub struct Words {
    pub language: Language,
    pub product: Arc<Catalog>,
    pub summary: Catalog,
    pub exercises: Catalog,
    /// In the order of the manuscript's lessons.
    pub lessons: Vec<Catalog>,
}

impl Words {
    pub fn load(manuscript: &Manuscript, language: &Language, errors: &mut Errors) -> Words {
        let (settings, code) = (&manuscript.settings, language.code.as_str());
        let mut read = |path: std::path::PathBuf| {
            let catalog = errors.keep(Catalog::read(&path)).unwrap_or_default();
            errors.0.extend(catalog.check());
            catalog
        };
        let mut product = optbook_locale::product(code);
        product.overlay(read(settings.catalog(code, "optbook")));
        Words {
            language: language.clone(),
            product: Arc::new(product),
            summary: read(settings.catalog(code, "SUMMARY")),
            exercises: read(settings.exercise_catalog(code)),
            lessons: manuscript.lessons.iter().map(|lesson| read(settings.catalog(code, &lesson.name))).collect(),
        }
    }

    pub fn is_english(&self) -> bool {
        self.language.code == ENGLISH
    }
}
