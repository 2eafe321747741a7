//! Catalogs as translators and their tools write them.

use optbook_base::message;
use optbook_locale::{Catalog, Original, Progress, extract_product, product, product_languages};
use std::process::Command;

fn parse(text: &str) -> Catalog {
    Catalog::parse("ko.po".into(), text).unwrap()
}

fn originals(texts: &[&str]) -> Vec<Original> {
    texts.iter().map(|text| Original::new(*text, "")).collect()
}

#[test]
fn a_message_is_translated_and_filled() {
    let catalog = parse("msgid \"load `{name}`\"\r\nmsgstr \"\"\r\n\"`{name}` \"  \r\n\"로드\"\r\n");
    assert_eq!(catalog.say(&message!("load `{name}`", name = "i")), "`i` 로드");
    assert_eq!(catalog.text("store"), "store");
}

#[test]
fn changed_english_makes_its_translation_stale_and_nothing_is_lost() {
    let mut catalog = parse("msgid \"The loop runs three times.\"\nmsgstr \"세 번\"\nmsgid \"Gone\"\nmsgstr \"끝\"\n");
    catalog.merge(&originals(&["The loop runs three times now.", "New"]));
    let mut catalog = parse(&catalog.to_po("ko"));
    assert_eq!(catalog.progress(), Progress { translated: 0, missing: 1, stale: 1 });
    assert_eq!(catalog.get("The loop runs three times now."), None);
    assert_eq!(catalog.entries().next().unwrap().previous.as_deref(), Some("The loop runs three times."));
    catalog.merge(&originals(&["Gone"]));
    assert_eq!(catalog.get("Gone"), Some("끝"));
}

#[test]
fn placeholders_may_move_but_not_change() {
    let faults = |translation: &str| {
        let catalog = parse(&format!("msgid \"{{a}} ran {{{{#count x.O0.reads}}}}\"\nmsgstr \"{translation}\"\n"));
        catalog.check().iter().map(ToString::to_string).collect::<String>()
    };
    assert_eq!(faults("{{#count x.O0.reads}} {a}"), "");
    assert_eq!(faults("{{#count x.O0.reads}}"), "ko.po:2:1: error: this translation drops `{a}`");
    assert!(faults("{a} {{#count x.O2.reads}}").contains("in place of `{{#count x.O0.reads}}`"));
    assert!(faults("{a} {{#count x.O0.reads}} {{#include secret").contains("adds"));
}

#[test]
fn a_damaged_file_is_an_error_with_its_line() {
    for (text, line) in [
        ("msgid \"a\"\nmsgstr \"b\n", 2),
        ("msgid \"a\"\nmsgstr \"say \"b\"\"\n", 2),
        ("msgid \n", 1),
        ("msgid \"a\"\n\nmsgid \"b\"\nmsgstr \"\"\n", 3),
        ("msgid \"a\"\nmsgstr \"\"\nmsgid \"a\"\nmsgstr \"\"\n", 4),
        ("#\n<<<<<<< HEAD\n", 2),
    ] {
        assert_eq!(Catalog::parse("ko.po".into(), text).unwrap_err().place.line, line, "{text}");
    }
}

#[test]
fn gettext_reads_what_we_write_and_we_read_what_it_writes() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["word ", "\"", "\\", "\n", "\t", "শব্দ", "言葉 ", "#"];
    let texts: Vec<String> = (0..50)
        .map(|number| format!("<{}{number}", (0..40).map(|_| pieces[random.usize(..8)]).collect::<String>()))
        .collect();
    let mut catalog = Catalog::default();
    catalog.merge(&originals(&texts.iter().map(String::as_str).collect::<Vec<_>>()));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ko.po");
    catalog.write(&path, "ko").unwrap();
    let rewritten = Command::new("msgen").arg(&path).output().expect("gettext is installed");
    let catalog = parse(str::from_utf8(&rewritten.stdout).unwrap());
    for text in &texts {
        assert_eq!(catalog.get(text), Some(text.as_str()));
    }
}

#[test]
fn extraction_reads_string_literals_as_rust_does() {
    let folder = tempfile::tempdir().unwrap();
    let code =
        "// message!(\"no\")\nmessage!(\n  \"a \\\"b\\\" \\\n   c\\u{d7}\", x = 1);\nmod tests {\nmessage!(\"no\")";
    std::fs::write(folder.path().join("a.rs"), code).unwrap();
    std::fs::write(folder.path().join("b.html"), "{{ t(\"Play\") }} {{ split(\"no\") }}").unwrap();
    let found = extract_product(folder.path()).unwrap();
    assert_eq!(found, [Original::new("a \"b\" c×", "a.rs"), Original::new("Play", "b.html")]);
}

#[test]
fn the_embedded_catalogs_keep_their_placeholders() {
    assert_eq!(product_languages()[0], "en");
    for language in product_languages() {
        assert_eq!(product(language).check(), []);
    }
}
