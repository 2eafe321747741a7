//! A chapter's text with its includes expanded, and the file and line that each of its lines came from.
//!
//! mdBook's own `{{#include}}` would lose those lines, and lets a missing file or anchor pass.

use crate::errors::{Errors, read};
use optbook_base::{Place, Symbol};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const MAX_INCLUDE_DEPTH: usize = 10;
const MAX_BYTES: usize = 16 << 20;

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\?\{\{\s*#include\s+([^}]+?)\s*\}\}").expect("a valid pattern"));
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"ANCHOR(_END)?:\s*([\w-]+)").expect("a valid pattern"));

#[derive(Default)]
pub struct Source {
    pub text: String,
    /// Every file that was included.
    pub included: Vec<PathBuf>,
    /// Each line's offset in `text`, its file and its number there.
    lines: Vec<(usize, Symbol, u32)>,
}

impl Source {
    pub fn expand(path: &Path, text: &str, errors: &mut Errors) -> Source {
        let mut source = Source::default();
        source.append(path, (1..).zip(text.lines()).collect(), "", 0, errors);
        source.text.push('\n');
        source
    }

    /// The place of `length` bytes at `offset`.
    pub fn place(&self, offset: usize, length: usize) -> Place {
        let index = self.lines.partition_point(|&(start, ..)| start <= offset).saturating_sub(1);
        let line = self.lines.get(index);
        line.map(|&(start, file, number)| Place::new(file, number, offset - start + 1, length)).unwrap_or_default()
    }

    /// Adds `lines`, the first to the current line. The others start with `margin`, to stay in their list or quote.
    fn append(&mut self, path: &Path, lines: Vec<(u32, &str)>, margin: &str, depth: usize, errors: &mut Errors) {
        let file = Symbol::from(&path.to_string_lossy());
        for (index, (number, line)) in lines.into_iter().enumerate() {
            if index > 0 {
                self.text.push('\n');
                self.text += margin;
            }
            self.lines.push((self.text.len(), file, number));
            let mut done = 0;
            for found in INCLUDE.captures_iter(line).filter(|found| !found[0].starts_with('\\')) {
                let range = found.get_match().range();
                self.text += &line[done..range.start];
                done = range.end;
                let indentation = line.len() - line.trim_start_matches([' ', '\t', '>']).len();
                let margin = format!("{margin}{}", &line[..indentation]);
                if let Err(message) = self.include(path, &found[1], &margin, depth + 1, errors) {
                    errors.add(Place::new(file, number, range.start + 1, range.len()), message);
                }
            }
            self.text += &line[done..];
        }
    }

    fn include(
        &mut self,
        from: &Path,
        what: &str,
        margin: &str,
        depth: usize,
        errors: &mut Errors,
    ) -> Result<(), String> {
        if depth > MAX_INCLUDE_DEPTH || self.text.len() > MAX_BYTES || errors.0.len() > 100 {
            return Err("these includes nest too deeply or grow too large; does a file include itself?".into());
        }
        let (name, part) = what.split_once(':').unwrap_or((what, ""));
        let path = from.parent().unwrap_or(Path::new("")).join(name);
        self.included.push(path.clone());
        let text = read(&path).map_err(|error| error.message)?;
        let lines = select(&text, part).ok_or_else(|| format!("{name} has no anchor or lines `{part}`"))?;
        self.append(&path, dedent(lines), margin, depth, errors);
        Ok(())
    }
}

/// The numbered lines that `part` names: an anchor, `3`, `3:9`, `3:`, `:9`, or all.
fn select<'a>(text: &'a str, part: &str) -> Option<Vec<(u32, &'a str)>> {
    let lines = (1..).zip(text.lines());
    let (first, last) = part.split_once(':').unwrap_or((part, part));
    let bound = |text: &str, default: u32| if text.is_empty() { Some(default) } else { text.parse().ok() };
    if let (Some(first), Some(last)) = (bound(first, 1), bound(last, u32::MAX)) {
        let chosen: Vec<_> = lines.filter(|(number, _)| (first..=last).contains(number)).collect();
        return (part.is_empty() || !chosen.is_empty()).then_some(chosen);
    }
    let marks =
        |line: &str, end: bool| ANCHOR.captures(line).is_some_and(|c| c.get(1).is_some() == end && &c[2] == part);
    let mut lines = lines.skip_while(|(_, line)| !marks(line, false));
    lines.next()?;
    Some(lines.take_while(|(_, line)| !marks(line, true)).filter(|(_, line)| !ANCHOR.is_match(line)).collect())
}

fn dedent(lines: Vec<(u32, &str)>) -> Vec<(u32, &str)> {
    let written = lines.iter().map(|(_, line)| line).filter(|line| !line.trim().is_empty());
    let common = written.map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    lines.into_iter().map(|(number, line)| (number, line.get(common..).unwrap_or(""))).collect()
}
