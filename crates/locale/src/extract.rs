//! Finds the product's own words in its source code.

use crate::Original;
use regex::Regex;
use std::path::Path;
use walkdir::WalkDir;

/// The template of every `message!` in the Rust files under `crates`, and of every `t(...)` in the page templates.
/// Tests and comments are left out.
pub fn extract_product(crates: &Path) -> std::io::Result<Vec<Original>> {
    let pattern = |call: &str| Regex::new(&format!(r#"\b{call}\s*"((?:[^"\\]|\\(?s:.))*)""#)).expect("a valid pattern");
    let (in_rust, in_template) = (pattern(r"message!\s*[(\[{]"), pattern(r"t\("));
    let mut originals = Vec::new();
    let is_product =
        |name: &std::ffi::OsStr| !["tests", "benches", "node_modules", "target"].iter().any(|n| name == *n);
    for file in WalkDir::new(crates).sort_by_file_name().into_iter().filter_entry(|file| is_product(file.file_name())) {
        let path = file?.into_path();
        let call = match path.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => &in_rust,
            Some("html") => &in_template,
            _ => continue,
        };
        let text = std::fs::read_to_string(&path)?;
        let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let context = path.strip_prefix(crates).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        originals
            .extend(call.captures_iter(&code.join("\n")).map(|found| Original::new(unescape(&found[1]), &context)));
    }
    Ok(originals)
}

/// The value of a string literal's body.
fn unescape(literal: &str) -> String {
    let mut text = String::new();
    let mut rest = literal;
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let mut characters = after.chars();
        let escape = characters.next();
        rest = characters.as_str();
        match escape {
            Some('\n') => rest = rest.trim_start(),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('u') => {
                let (digits, tail) = rest.trim_start_matches('{').split_once('}').unwrap_or_default();
                text.extend(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
                rest = tail;
            }
            other => text.extend(other),
        }
    }
    text + rest
}
