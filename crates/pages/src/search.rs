//! The text that the page script searches. It looks for substrings, since mdBook's word index finds nothing in
//! Japanese, Korean or Bengali.

use regex::Regex;
use serde::Serialize;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Serialize)]
pub struct Section {
    url: String,
    page: String,
    heading: String,
    text: String,
}

pub struct Heading<'a> {
    pub level: u8,
    pub id: &'a str,
    pub html: &'a str,
    range: Range<usize>,
}

pub fn headings(html: &str) -> impl Iterator<Item = Heading<'_>> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)<h([1-4]) [^>]*?id="([^"]*)"[^>]*>(.*?)</h[1-4]>"#).expect("a valid pattern")
    });
    HEADING.captures_iter(html).map(|found| {
        let (_, [level, id, html]) = found.extract();
        Heading { level: level.as_bytes()[0] - b'0', id, html, range: found.get_match().range() }
    })
}

/// Cuts a page's HTML at its headings.
pub fn sections(url: &str, html: &str) -> Vec<Section> {
    let headings: Vec<Heading> = headings(html).collect();
    let page = headings.first().map(|heading| plain_text(heading.html)).unwrap_or_default();
    let ends = headings.iter().skip(1).map(|next| next.range.start).chain([html.len()]);
    let sections = headings.iter().zip(ends).map(|(heading, end)| Section {
        url: format!("{url}#{}", heading.id),
        page: page.clone(),
        heading: plain_text(heading.html),
        text: plain_text(&html[heading.range.end..end]),
    });
    sections.collect()
}

/// What a reader sees of `html`.
pub fn plain_text(html: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)<button.*?</button>|<[^>]*>").expect("a valid pattern"));
    let spaced = html.replace("</td>", " ").replace("</th>", " ").replace("<br>", " ");
    let mut text = TAG.replace_all(&spaced, "").into_owned();
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x27;", "'"), ("&#39;", "'"), ("&#x2f;", "/")];
    for (entity, character) in entities.into_iter().chain([("&amp;", "&")]) {
        text = text.replace(entity, character);
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
