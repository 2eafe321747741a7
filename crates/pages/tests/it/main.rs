//! Books as authors and translators write them, built through the crate's public interface.

mod building;
mod course;
mod expressions;
mod lessons;
mod translating;

use indicatif::ProgressBar;
use optbook_pages::{Cache, Errors, Site};
use std::path::{Path, PathBuf};

const SUM: &str = r#"```c trace id=sum opt=O0,O2 n=8 call="sum_array((int[8]){3, 1, 4}, n)"
int sum_array(int *arr, int n) {
    int total = 0; // the running total
    for (int i = 0; i < n; i++)
        total += arr[i];
    return total;
}
```
"#;

/// A book in English and Korean whose one lesson is `src/a.md`.
struct Book(tempfile::TempDir);

impl Book {
    fn new(lesson: &str) -> Book {
        let book = Book(tempfile::Builder::new().prefix("책 ").tempdir().unwrap());
        book.write("book.toml", "[preprocessor.optbook.languages]\nko = \"한국어\"\n");
        book.write("src/SUMMARY.md", "- [A lesson](a.md)\n");
        book.write("src/a.md", lesson);
        book
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn site(&self) -> Result<Site, Errors> {
        Site::load(self.root(), &[], &Cache::default(), &ProgressBar::hidden())
    }

    fn page(&self, language: &str) -> String {
        let site = self.site().unwrap_or_else(|errors| panic!("{errors}"));
        String::from_utf8(site.file(&format!("{language}/a.html")).unwrap().unwrap()).unwrap()
    }

    /// Asserts that the build fails with just these errors, each given as `file:line` and a part of its message.
    #[track_caller]
    fn fails_with(&self, expected: &[(&str, &str)]) {
        let errors = self.site().err().expect("the build fails");
        let mut found: Vec<_> =
            errors.0.iter().map(|error| (error.place.file, error.place.line, &error.message)).collect();
        found.sort();
        found.dedup_by_key(|error| (error.0, error.1));
        assert_eq!(found.len(), expected.len(), "{errors}");
        for ((file, line, message), (place, part)) in found.into_iter().zip(expected) {
            assert!(format!("{file}:{line}").ends_with(place) && message.contains(part), "{place} {part}\n{errors}");
        }
    }
}
