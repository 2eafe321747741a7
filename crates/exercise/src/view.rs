//! The texts that a student sees. Styles vanish in a pipe and under `NO_COLOR`.

use crate::check::{Checker, Verdict};
use crate::course::{Course, Exercise};
use crate::desk::Progress;
use crate::words::say;
use anstyle::{AnsiColor, Style};
use optbook_base::message;
use std::io::IsTerminal;
use std::path::Path;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The text without control characters, with which a program's output or source could take over the terminal.
pub fn printable(text: &str) -> String {
    text.replace('\t', "    ").chars().filter(|&character| character == '\n' || !character.is_control()).collect()
}

/// The text with its lines broken between words, where a terminal would break them inside one.
pub fn fitted(text: &str) -> String {
    match crossterm::terminal::size() {
        Ok((columns @ 1.., _)) if std::io::stdout().is_terminal() => textwrap::fill(text, usize::from(columns)),
        _ => text.into(),
    }
}

fn indented(text: &str) -> String {
    printable(text).trim_end().lines().map(|line| format!("  {line}\n")).collect()
}

/// The given code comes first, so that on a short screen it is what scrolls away.
pub fn task(course: &Course, checker: &Checker, answer: &Path) -> anyhow::Result<String> {
    let exercise = checker.exercise;
    let mut text = String::new();
    for (title, body) in checker.materials()? {
        text += &format!("{DIM}{title}{DIM:#}\n{}\n", indented(&body));
    }
    let number = course.find(&exercise.name)? + 1;
    text += &format!(
        "{BOLD}{number}. {}{BOLD:#}  {DIM}{}{DIM:#}\n\n",
        course.text(&exercise.manifest.title),
        exercise.name
    );
    text += &format!("{}\n\n", course.text(&exercise.manifest.task));
    if let Some(lesson) = course.lesson(exercise) {
        text += &format!("{}\n", say(message!("Lesson: {path}", path = lesson)));
    }
    Ok(text + &say(message!("Edit: {path}", path = format!("{BOLD}{}{BOLD:#}", answer.display()))) + "\n")
}

pub fn verdict(verdict: &Verdict) -> String {
    let (style, word) = if verdict.passed { (GOOD, message!("Passed.")) } else { (BAD, message!("Not yet.")) };
    format!("{style}{}{style:#}\n{}", say(word), indented(&verdict.explanation))
}

/// The first `count` hints.
pub fn hints(course: &Course, exercise: &Exercise, count: usize) -> String {
    let hints = &exercise.manifest.hints;
    let hint = |(english, number): (&String, usize)| {
        let heading = say(message!("Hint {number} of {count}:", number = number, count = hints.len()));
        format!("{BOLD}{heading}{BOLD:#} {}\n", course.text(english))
    };
    match hints.len() {
        0 if count > 0 => say(message!("This exercise has no hints.")) + "\n",
        _ => hints.iter().zip(1..).take(count).map(hint).collect(),
    }
}

pub fn progress(course: &Course, progress: &Progress) -> String {
    const WIDTH: usize = 30;
    let count = course.exercises.len();
    let passed = course.exercises.iter().filter(|exercise| progress.passed.contains(&exercise.name)).count();
    let filled = (WIDTH * passed).div_ceil(count);
    let words = say(message!("{passed} of {count} passed", passed = passed, count = count));
    format!("[{}{}] {words}\n", "#".repeat(filled), "-".repeat(WIDTH - filled))
}

/// One line for each exercise.
pub fn list(course: &Course, progress: &Progress) -> Vec<String> {
    let width = course.exercises.iter().map(|exercise| exercise.name.len()).max().unwrap_or(0);
    let line = |(exercise, number): (&Exercise, usize)| {
        let mark = if progress.passed.contains(&exercise.name) { "✓" } else { " " };
        format!("{GOOD}{mark}{GOOD:#} {number:>3}  {:width$}  {}", exercise.name, course.text(&exercise.manifest.title))
    };
    course.exercises.iter().zip(1..).map(line).collect()
}
