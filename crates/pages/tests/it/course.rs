//! The repository's own book, as a reader gets it.

use indicatif::ProgressBar;
use optbook_pages::translations::{Mode, update};
use optbook_pages::{Cache, Manuscript, Site};
use rayon::prelude::*;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const MAX_GZIPPED_PAGE: usize = 300_000;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

static FILES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let site =
        Site::load(&root(), &[], &Cache::default(), &ProgressBar::hidden()).unwrap_or_else(|errors| panic!("{errors}"));
    let text = |path: &str| String::from_utf8(site.file(path).unwrap().unwrap()).unwrap_or_default();
    site.paths().unwrap().into_par_iter().map(|path| (path.clone(), text(&path))).collect()
});

fn pages() -> impl Iterator<Item = (&'static String, &'static String)> {
    FILES.iter().filter(|(path, _)| path.ends_with(".html"))
}

fn anchors(html: &str) -> BTreeSet<&str> {
    html.split(" id=\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_an_anchor() {
    let link = Regex::new(r##" (?:href|src)="([^"#]*)#?([^"]*)""##).unwrap();
    let anchors: BTreeMap<&str, _> = FILES.iter().map(|(path, text)| (path.as_str(), anchors(text))).collect();
    let mut broken = Vec::new();
    for (page, html) in pages() {
        for (whole, [path, anchor]) in link.captures_iter(html).map(|found| found.extract()) {
            let mut target: Vec<&str> = page.split('/').collect();
            let path = path.replace("&#x2f;", "/");
            for (index, part) in path.split_terminator('/').enumerate() {
                target.truncate(target.len().saturating_sub(usize::from(index == 0) + usize::from(part == "..")));
                target.extend(Some(part).filter(|part| !["..", "."].contains(part)));
            }
            let leads = anchors.get(&*target.join("/")).is_some_and(|ids| anchor.is_empty() || ids.contains(anchor));
            let is_outside_link = whole.starts_with(" href") && path.contains(':');
            if !leads && !is_outside_link {
                broken.push(format!("{page}:{whole}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn anchors_are_the_same_in_every_language() {
    for (path, html) in pages() {
        let english = path.split_once('/').map_or(path.clone(), |(_, page)| format!("en/{page}"));
        assert_eq!(anchors(html), anchors(&FILES[&english]), "{path}");
    }
}

#[test]
fn prose_shows_no_markup() {
    let code = Regex::new(r#"(?s)<figure.*?</figure>|<code.*?</code>|<div class="ob-code".*?</div>|<[^>]*>"#).unwrap();
    let markup = Regex::new(r".{0,30}(\*\*|\{\{#|`|\]\().{0,30}").unwrap();
    let stray = |(path, html): (&String, &String)| -> Vec<String> {
        markup.find_iter(&code.replace_all(html, "")).map(|found| format!("{path}: {}", found.as_str())).collect()
    };
    let found: Vec<String> = pages().flat_map(stray).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn pages_are_small() {
    let assets = FILES.iter().filter(|(path, _)| path.starts_with("assets/")).map(|(_, text)| text.as_str());
    let gzipped = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap().len()
    };
    let shared: usize = assets.map(gzipped).sum();
    pages().par_bridge().for_each(|(path, html)| assert!(gzipped(html) + shared <= MAX_GZIPPED_PAGE, "{path}"));
}

#[test]
fn nothing_is_missing_or_stale_in_any_language() {
    let manuscript = Manuscript::load(&root()).unwrap();
    let (statuses, errors) = update(&manuscript, &manuscript.settings.languages, Mode::Check).unwrap();
    errors.or(()).unwrap_or_else(|errors| panic!("{errors}"));
    let incomplete: Vec<_> =
        statuses.iter().flat_map(|status| &status.catalogs).filter(|(_, done)| !done.is_complete()).collect();
    assert!(incomplete.is_empty(), "run `optbook translations`, and translate: {incomplete:#?}");
}
