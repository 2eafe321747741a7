//! Writing the site, the record of counts, peers, a new book, and the stock mdBook.

use crate::{Book, SUM};
use indicatif::ProgressBar;
use optbook_pages::{Cache, Manuscript, Workbook, publish, traces};

fn build(book: &Book, folder: &str) -> anyhow::Result<()> {
    publish(&book.site()?, &book.path(folder), &ProgressBar::hidden())
}

fn moved(book: &Book, write: bool) -> Vec<String> {
    let workbook =
        Workbook::complete(Manuscript::load(book.root()).unwrap(), &Cache::default(), &ProgressBar::hidden());
    traces::update(&workbook.unwrap(), &[0], write).unwrap().iter().map(ToString::to_string).collect()
}

#[test]
fn a_build_removes_only_what_it_wrote() {
    let book = Book::new("# First\n");
    book.write("out/en/notes.txt", "mine");
    build(&book, "out").unwrap();
    book.write("src/SUMMARY.md", "- [B](b.md)\n");
    book.write("src/b.md", "# Second\n");
    build(&book, "out").unwrap();
    assert!(!book.path("out/en/a.html").exists() && book.read("out/en/notes.txt") == "mine");

    book.write("src/b.md", "{{#claim 0}}");
    assert!(build(&book, "out").is_err() && book.read("out/ko/b.html").contains("Second"));
}

#[test]
fn a_build_replaces_no_file_of_the_users() {
    let book = Book::new("# First\n");
    book.write("www/index.html", "mine");
    assert!(build(&book, "www").unwrap_err().to_string().contains("did not write"));
    assert!(build(&book, "src/out").unwrap_err().to_string().contains("inside the book's sources"));
    assert_eq!(book.read("www/index.html"), "mine");
}

#[test]
fn a_misspelt_setting_is_an_error() {
    for (settings, key) in
        [("[output.html]\ndefault-thme = 'ayu'", "default-thme"), ("[preprocessor.optbook]\nlangs = 1", "langs")]
    {
        let book = Book::new("");
        book.write("book.toml", settings);
        assert!(book.site().err().unwrap().to_string().contains(key));
    }
}

#[test]
fn the_record_tells_which_figures_moved() {
    let book = Book::new(SUM);
    assert!(!moved(&book, true).is_empty() && moved(&book, false).is_empty());
    let record = book.read("traces/a.txt").replace("sum.O2.writes = 0", "sum.O2.writes = 5");
    book.write("traces/a.txt", &record);
    assert_eq!(moved(&book, false), ["a: sum.O2.writes: 5 -> 0"]);
    assert_eq!(book.read("traces/a.txt"), record);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_peers_listing_is_recorded_once_and_goes_stale_with_its_snippet() {
    let lesson = SUM.replace("opt=O0,O2", "opt=O2 peers=gcc") + "{{#claim sum.gcc.result == 8}}\n";
    let book = Book::new(&lesson);
    book.fails_with(&[("a.md:1", "optbook traces --peers")]);
    traces::record_peers(&Manuscript::load(book.root()).unwrap(), &[0], &ProgressBar::hidden()).unwrap();
    book.write("book.toml", "[preprocessor.optbook]\npeers = { gcc = 'no-such-compiler' }\n");
    assert!(book.page("en").contains("gcc -O2"));
    book.write("src/a.md", &lesson.replace("i++", "++i"));
    book.fails_with(&[("a.md:1", "have changed")]);
}

#[test]
fn a_new_book_builds_and_replaces_nothing() {
    let book = Book(tempfile::tempdir().unwrap());
    optbook_pages::init(book.root()).unwrap();
    build(&book, "site").unwrap();
    assert!(book.read("site/en/index.html").contains("class=\"ob-figure"));
    assert!(optbook_pages::init(book.root()).is_err());
}

struct ThroughJson;

impl mdbook_preprocessor::Preprocessor for ThroughJson {
    fn name(&self) -> &str {
        "optbook"
    }

    fn run(
        &self,
        context: &mdbook_preprocessor::PreprocessorContext,
        book: mdbook_driver::book::Book,
    ) -> anyhow::Result<mdbook_driver::book::Book> {
        let mut output = Vec::new();
        optbook_pages::preprocess(&serde_json::to_vec(&(context, book))?[..], &mut output)?;
        Ok(serde_json::from_slice(&output)?)
    }
}

#[test]
fn the_stock_mdbook_draws_figures() {
    let book = Book::new(&format!("> {}gives *{{{{#count sum.O2.result}}}}*\n", SUM.replace('\n', "\n> ")));
    book.write("book.toml", "[preprocessor.optbook]\n");
    mdbook_driver::MDBook::load(book.root()).unwrap().with_preprocessor(ThroughJson).build().unwrap();
    let page = book.read("book/a.html");
    let after = page.split_once("</figure>").unwrap().1;
    assert!(after.split_once("</blockquote>").unwrap().0.contains("gives <em>8</em>") && after.contains("setUpFigure"));
}
