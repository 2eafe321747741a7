//! The student's commands that do one thing and end.

use crate::check::Checker;
use crate::course::{Exercise, read};
use crate::desk::Desk;
use crate::view;
use optbook_base::{Message, message};
use std::io::Write;

/// Shows the task and the verdict, and returns whether the answer passes.
pub fn check(desk: &Desk, exercise: &Exercise) -> anyhow::Result<bool> {
    let (checker, path) = (Checker::new(exercise, desk.seed)?, desk.answer(exercise)?);
    let verdict = checker.check(&read(&path)?);
    let progress = desk.record(exercise, verdict.passed)?;
    let task = view::task(desk.course, &checker, &path)?;
    let text = format!("{task}\n{}\n{}", view::verdict(&verdict), view::progress(desk.course, &progress));
    // The exit status tells the verdict, even if no one reads it.
    let _ = write!(anstream::stdout(), "{}", view::fitted(&text));
    Ok(verdict.passed)
}

pub fn list(desk: &Desk, json: bool) -> anyhow::Result<()> {
    let (course, progress) = (desk.course, desk.progress()?);
    let describe = |exercise: &Exercise| {
        serde_json::json!({
            "name": exercise.name,
            "title": course.text(&exercise.manifest.title),
            "kind": exercise.manifest.kind,
            "lesson": exercise.manifest.lesson,
            "file": desk.folder.join(exercise.answer_name()),
            "passed": progress.passed.contains(&exercise.name),
        })
    };
    let text = match json {
        true => format!("{:#}\n", course.exercises.iter().map(describe).collect::<serde_json::Value>()),
        false => format!("{}\n\n{}", view::list(course, &progress).join("\n"), view::progress(course, &progress)),
    };
    Ok(write!(anstream::stdout(), "{text}")?)
}

/// Shows one more hint than before.
pub fn hint(desk: &Desk, exercise: &Exercise) -> anyhow::Result<()> {
    let progress = desk.update(|progress| *progress.hints.entry(exercise.name.clone()).or_default() += 1)?;
    let hints = view::hints(desk.course, exercise, progress.hints[&exercise.name]);
    Ok(write!(anstream::stdout(), "{}", view::fitted(&hints))?)
}

pub fn solution(desk: &Desk, exercise: &Exercise) -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(&Checker::new(exercise, desk.seed)?.solution()?.bytes)?)
}

pub fn reset(desk: &Desk, exercise: &Exercise) -> anyhow::Result<Message> {
    Ok(message!("The exercise starts again. Your answer is kept as `{file}`.", file = desk.reset(exercise)?.display()))
}
