//! The interactive runner, which checks the answer on every save.
//!
//! It reads the one small file again and again, since file events do not reach WSL or network drives.

use crate::check::{Checker, Verdict};
use crate::course::read;
use crate::desk::Desk;
use crate::view::{self, BOLD, DIM};
use crate::words::say;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use optbook_base::message;
use std::io::Write;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(10);

/// Gives the terminal back as it was, however the runner ends.
struct RawMode;

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

pub fn watch(desk: &Desk, start: usize) -> anyhow::Result<()> {
    terminal::enable_raw_mode()?;
    let _restore = RawMode;
    let mut current = Some(start);
    while let Some(index) = current {
        current = work_on(desk, index)?;
    }
    Ok(())
}

/// Stays on one exercise, and returns the one to go to.
fn work_on(desk: &Desk, index: usize) -> anyhow::Result<Option<usize>> {
    let exercise = &desk.course.exercises[index];
    let checking = format!("{DIM}{}{DIM:#}\n", say(message!("Checking…")));
    show(&checking)?;
    let (checker, path) = (Checker::new(exercise, desk.seed)?, desk.answer(exercise)?);
    let task = view::task(desk.course, &checker, &path)?;
    let mut progress = desk.update(|progress| progress.current = Some(exercise.name.clone()))?;
    let mut checked = None;
    let mut verdict = Verdict::default();
    let (mut aside, mut is_stale) = (String::new(), true);
    loop {
        // While an editor swaps the file in, it is missing for a moment.
        if let Some(answer) = read(&path).ok().filter(|answer| checked.as_ref() != Some(answer)) {
            if answer.extension() == "rs" {
                show(&format!("{task}\n{checking}"))?;
            }
            verdict = checker.check(&answer);
            progress = desk.record(exercise, verdict.passed)?;
            (checked, is_stale) = (Some(answer), true);
        }
        if std::mem::take(&mut is_stale) {
            let hints = view::hints(desk.course, exercise, progress.hints.get(&exercise.name).copied().unwrap_or(0));
            let keys = say(message!("n: next   h: hint   l: list   s: solution   r: reset   q: quit"));
            let bar = view::progress(desk.course, &progress);
            show(&format!(
                "{task}\n{}{hints}{}\n{bar}{DIM}{keys}{DIM:#}\n",
                view::verdict(&verdict),
                std::mem::take(&mut aside)
            ))?;
        }
        let Some(key) = key(POLL)? else { continue };
        is_stale = true;
        match key {
            KeyCode::Char('q') => return Ok(None),
            KeyCode::Char('n') => match desk.next_open(&progress, index + 1) {
                Some(next) => return Ok(Some(next)),
                None => aside = format!("\n{BOLD}{}{BOLD:#}\n", say(message!("You have passed every exercise."))),
            },
            KeyCode::Char('h') => {
                progress = desk.update(|progress| *progress.hints.entry(exercise.name.clone()).or_default() += 1)?
            }
            KeyCode::Char('l') => {
                if let Some(chosen) = choose(&view::list(desk.course, &progress), index)? {
                    return Ok(Some(chosen));
                }
            }
            KeyCode::Char('s') => {
                let solution = checker.solution().and_then(|file| Ok(view::printable(file.text()?)));
                aside = format!("\n{}\n", solution.unwrap_or_else(|error| error.to_string()).trim_end());
            }
            KeyCode::Char('r') => aside = format!("\n{}\n", say(crate::student::reset(desk, exercise)?)),
            _ => {}
        }
    }
}

/// Lets the student pick a line.
fn choose(lines: &[String], mut chosen: usize) -> anyhow::Result<Option<usize>> {
    loop {
        let height = usize::from(terminal::size()?.1).saturating_sub(3).max(1);
        let top = chosen.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
        let line = |(index, line)| format!("{} {line}\n", if index == chosen { ">" } else { " " });
        let page: String = lines.iter().enumerate().skip(top).take(height).map(line).collect();
        show(&format!("{page}\n{DIM}{}{DIM:#}", say(message!("↑ ↓: move   Enter: open   q: back"))))?;
        chosen = match key(Duration::from_secs(3600))? {
            Some(KeyCode::Enter) => return Ok(Some(chosen)),
            Some(KeyCode::Esc | KeyCode::Char('q')) => return Ok(None),
            Some(KeyCode::Up | KeyCode::Char('k')) => chosen.saturating_sub(1),
            Some(KeyCode::Down | KeyCode::Char('j')) => chosen + 1,
            Some(KeyCode::PageUp) => chosen.saturating_sub(height),
            Some(KeyCode::PageDown) => chosen + height,
            _ => chosen,
        }
        .min(lines.len() - 1);
    }
}

/// The next key, if one comes in time. A resize counts as a key that does nothing, so that the screen is redrawn.
fn key(wait: Duration) -> anyhow::Result<Option<KeyCode>> {
    Ok(match event::poll(wait)?.then(event::read).transpose()? {
        Some(Event::Key(key)) if key.kind == KeyEventKind::Press => Some(match key.code {
            KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => KeyCode::Char('q'),
            KeyCode::Char(typed) => KeyCode::Char(latin(typed)),
            other => other,
        }),
        Some(Event::Resize(..)) => Some(KeyCode::Null),
        _ => None,
    })
}

/// The letter on the key, also while a Korean or Japanese input method is on.
fn latin(typed: char) -> char {
    let korean =
        "ㅜㅗㅣㄴㄱㅂㅓㅏ".chars().zip("nhlsrqjk".chars()).find(|&(jamo, _)| jamo == typed).map(|(_, letter)| letter);
    korean.or(crate::arithmetic::normalize(&typed.to_lowercase().to_string()).chars().next()).unwrap_or(typed)
}

fn show(text: &str) -> anyhow::Result<()> {
    crossterm::execute!(std::io::stdout(), Clear(ClearType::All), crossterm::cursor::MoveTo(0, 0))?;
    let mut out = anstream::stdout();
    out.write_all(view::fitted(text).replace('\n', "\r\n").as_bytes())?;
    Ok(out.flush()?)
}
