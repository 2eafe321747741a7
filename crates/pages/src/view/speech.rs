//! What a view needs in order to speak the reader's language.

use crate::block::Variant;
use crate::templates::Templates;
use optbook_locale::Catalog;

pub struct Speech<'a> {
    pub product: &'a Catalog,
    pub lesson: &'a Catalog,
    pub templates: &'a Templates,
}

impl Speech<'_> {
    pub fn title(&self, variant: &Variant) -> String {
        variant.label.as_ref().map_or_else(|| variant.title(), |label| self.lesson.text(label).to_owned())
    }
}
