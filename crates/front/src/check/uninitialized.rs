//! Finds reads of a variable that nothing can have set.
//!
//! The checker reports reads and writes in source order. A read with no write before it is early, unless a loop or a
//! label lets a later write come first, as in `for (...) { if (i > 0) use(last); last = a[i]; }`.

use crate::report::Span;
use crate::typed::LocalId;
use optbook_base::OrderedMap;

#[derive(Default)]
pub(super) struct Unset {
    variables: OrderedMap<LocalId, State>,
    /// How many branches are open.
    branches: u32,
    /// For the outermost open loop, how many branches were open when it began.
    loop_branches: Option<u32>,
    /// Counts the outermost loops, to tell one from the next.
    loop_number: u32,
    has_label: bool,
}

#[derive(Clone, Copy)]
enum State {
    Declared,
    Set,
    ReadEarly(Span),
    /// Read under a condition in the loop with this number, or after a label.
    ReadInCycle(Span, u32),
}

impl Unset {
    pub(super) fn declare(&mut self, local: LocalId) {
        self.variables.insert(local, State::Declared);
    }

    pub(super) fn read(&mut self, local: LocalId, span: Span) {
        if let Some(state @ State::Declared) = self.variables.get_mut(&local) {
            let may_repeat = self.has_label || self.loop_branches.is_some_and(|outer| self.branches > outer);
            *state = if may_repeat { State::ReadInCycle(span, self.loop_number) } else { State::ReadEarly(span) };
        }
    }

    /// Notes an assignment, or that the variable's address was taken.
    pub(super) fn write(&mut self, local: LocalId) {
        let Some(state) = self.variables.get_mut(&local) else { return };
        let in_loop = |number| self.loop_branches.is_some() && number == self.loop_number;
        match *state {
            State::Declared => *state = State::Set,
            State::ReadInCycle(_, number) if self.has_label || in_loop(number) => *state = State::Set,
            _ => {}
        }
    }

    pub(super) fn pass_label(&mut self) {
        self.has_label = true;
    }

    pub(super) fn enter_branch(&mut self) {
        self.branches += 1;
    }

    pub(super) fn leave_branch(&mut self) {
        self.branches -= 1;
    }

    pub(super) fn enter_outermost_loop(&mut self) {
        self.loop_number += 1;
        self.loop_branches = Some(self.branches);
    }

    pub(super) fn leave_outermost_loop(&mut self) {
        self.loop_branches = None;
    }

    /// The first early read of each variable.
    pub(super) fn early_reads(self) -> impl Iterator<Item = (LocalId, Span)> {
        self.variables.into_iter().filter_map(|(local, state)| match state {
            State::ReadEarly(span) | State::ReadInCycle(span, _) => Some((local, span)),
            State::Declared | State::Set => None,
        })
    }
}
