//! `.rept` and `.endr`, which read the lines between them again.

use super::scanner::Scanner;
use super::{Parsed, Parser};
use optbook_base::{Diagnostic, Place};

const MAX_REPEATED_TEXT: usize = 4 << 20;

#[derive(Default)]
pub struct Repeats<'a> {
    open: Vec<Repeat<'a>>,
    /// How many bytes have been read more than once.
    repeated: usize,
}

struct Repeat<'a> {
    place: Place,
    body: Scanner<'a>,
    remaining: i64,
}

impl Repeats<'_> {
    /// Makes this round the last, so that an error is reported once.
    pub fn stop(&mut self) {
        self.open.iter_mut().for_each(|repeat| repeat.remaining = 0);
    }

    pub fn unclosed(&self) -> Option<Diagnostic> {
        Some(Diagnostic::error(self.open.last()?.place, "this `.rept` has no `.endr`"))
    }
}

impl Parser<'_> {
    pub(super) fn begin_repeat(&mut self, place: Place) -> Parsed<()> {
        let count = self.number(0..=i64::MAX)?;
        self.repeats.open.push(Repeat { place, body: self.scanner, remaining: count - 1 });
        let mut depth = usize::from(count == 0);
        while depth > 0 && self.scanner.peek().is_some() {
            self.scanner.next_statement();
            while self.scanner.is_at_label() {
                self.scanner.word();
                self.scanner.eat(":");
            }
            match self.scanner.word() {
                ".rept" => depth += 1,
                ".endr" if depth == 1 => return self.end_repeat(place),
                ".endr" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn end_repeat(&mut self, place: Place) -> Parsed<()> {
        let repeat = self.repeats.open.pop().ok_or_else(|| Diagnostic::error(place, "this `.endr` has no `.rept`"))?;
        if repeat.remaining > 0 {
            self.repeats.repeated += repeat.body.rest().len() - self.scanner.rest().len();
            if self.repeats.repeated > MAX_REPEATED_TEXT {
                let message = format!("`.rept` makes too much text: the limit is {} MiB", MAX_REPEATED_TEXT >> 20);
                return Err(Diagnostic::error(repeat.place, message));
            }
            self.scanner = repeat.body;
            self.repeats.open.push(Repeat { remaining: repeat.remaining - 1, ..repeat });
        }
        Ok(())
    }
}
