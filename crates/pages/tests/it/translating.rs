//! Extracting, merging and splicing translations.

use crate::{Book, SUM};
use optbook_locale::Catalog;
use optbook_pages::Manuscript;
use optbook_pages::translations::{Mode, update};

fn merge(book: &Book) -> Catalog {
    let manuscript = Manuscript::load(book.root()).unwrap();
    update(&manuscript, &manuscript.settings.languages, Mode::Merge).unwrap();
    Catalog::read(&book.path("po/ko/a.po")).unwrap()
}

#[test]
fn messages_are_whole_paragraphs_without_margins_or_claims() {
    let lesson = "Title\n===\n\n> [!TIP]\n> - one *two*\n>   three {{#claim 2 * 2 * 2\n>   == 8}}\n\n\
        | Head | `code` |\n|-|-|\n| 12 | \\*star |\n\n<details><summary>Why</summary>\n\n{{#claim 1}}\n\n</details>\n\n";
    let catalog = merge(&Book::new(&format!("{lesson}{SUM}")));
    let messages: Vec<&str> = catalog.entries().map(|entry| entry.english.as_str()).collect();
    assert_eq!(
        messages,
        ["Title", "one *two* three", "Head", "\\*star", "<details><summary>Why</summary>", "the running total"]
    );
}

#[test]
fn a_translation_keeps_anchors_figures_and_emphasis() {
    let book = Book::new(&format!("## The `sum`\n\n{SUM}\n**(x)** is {{{{#count sum.O2.result}}}}.\n\nLeft alone.\n"));
    book.write(
        "po/ko/a.po",
        "msgid \"The `sum`\"\nmsgstr \"합계\"\n\
        msgid \"**(x)** is {{#count sum.O2.result}}.\"\nmsgstr \"**(x)**는 `**` {{#count sum.O2.result}}\"\n",
    );
    let page = book.page("ko");
    assert!(page.contains("<h2 id=\"the-sum\">") && book.page("en").contains("<h2 id=\"the-sum\">"));
    assert!(page.contains("<strong>(x)</strong>는 <code>**</code> 8"));
    assert!(page.contains("class=\"ob-english\">Left alone.</span>"));
}

#[test]
fn a_translated_comment_cannot_change_the_program() {
    let book = Book::new(&format!("{SUM}\nIs {{{{#count sum.O2.result}}}}\n"));
    book.write("po/ko/a.po", "msgid \"the running total\"\nmsgstr \"합계\\nreturn 0; <b>\"\n");
    let page = book.page("ko");
    assert!(page.contains("합계\nreturn 0; &lt;b&gt;") && page.contains("Is 8"));
}

#[test]
fn an_altered_placeholder_stops_the_build() {
    let book = Book::new(&format!("{SUM}\nIs {{{{#count sum.O2.reads}}}}\n"));
    book.write("po/ko/a.po", "msgid \"Is {{#count sum.O2.reads}}\"\nmsgstr \"{{#count sum.O0.reads}}\"\n");
    book.fails_with(&[("a.po:2", "in place of")]);
}

#[test]
fn a_stale_paragraph_shows_in_english() {
    let book = Book::new("Kept.\n\nThe loop runs only twice.\n");
    book.write("po/ko/a.po", "msgid \"Kept.\"\nmsgstr \"유지\"\nmsgid \"The loop runs twice.\"\nmsgstr \"두 번\"\n");
    assert_eq!(merge(&book).progress().stale, 1);
    let page = book.page("ko");
    assert!(page.contains("class=\"ob-english\">The loop runs only twice.") && !page.contains("두 번"));
}

#[test]
fn a_new_language_takes_one_line_and_po_files() {
    let book = Book::new("# Hello\n");
    book.write("book.toml", &(book.read("book.toml") + "fr = \"Français\"\n"));
    merge(&book);
    let words =
        book.read("po/fr/optbook.po").replace("msgid \"Search\"\nmsgstr \"\"", "msgid \"Search\"\nmsgstr \"Chercher\"");
    book.write("po/fr/optbook.po", &words);
    assert!(book.page("fr").contains(">Chercher<") && book.page("en").contains(">Français<"));
}
