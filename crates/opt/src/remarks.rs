//! Collects what the passes say they did, and what they refused to do.

use optbook_base::{Message, Outcome, Place, Remark, Symbol};
use optbook_ir::Function;
use rustc_hash::FxHashSet;

/// A message is built only if remarks were asked for.
pub struct Remarks {
    wanted: bool,
    pub(crate) pass: Symbol,
    list: Vec<Remark>,
    listed: FxHashSet<Remark>,
}

impl Remarks {
    pub(crate) fn new(wanted: bool) -> Remarks {
        Remarks { wanted, pass: Symbol::default(), list: Vec::new(), listed: FxHashSet::default() }
    }

    pub fn are_wanted(&self) -> bool {
        self.wanted
    }

    pub fn done(&mut self, function: &Function, place: Place, kind: &str, message: impl FnOnce() -> Message) {
        self.add(Outcome::Done, function.name, place, kind, message);
    }

    pub fn refused(&mut self, function: &Function, place: Place, kind: &str, message: impl FnOnce() -> Message) {
        self.add(Outcome::Refused, function.name, place, kind, message);
    }

    pub(crate) fn add(
        &mut self,
        outcome: Outcome,
        function: Symbol,
        place: Place,
        kind: &str,
        message: impl FnOnce() -> Message,
    ) {
        if self.wanted {
            self.push(Remark { pass: self.pass, outcome, kind: kind.into(), function, place, message: message() });
        }
    }

    pub(crate) fn absorb(&mut self, other: Remarks) {
        other.list.into_iter().for_each(|remark| self.push(remark));
    }

    fn push(&mut self, remark: Remark) {
        if self.listed.insert(remark.clone()) {
            self.list.push(remark);
        }
    }

    pub(crate) fn so_far(&self) -> &[Remark] {
        &self.list
    }

    /// The remarks in the order in which they were made. Of several runs of a pass, the last word on a place stands
    /// in for earlier refusals.
    pub(crate) fn finish(self) -> Vec<Remark> {
        let mut settled = FxHashSet::default();
        let mut is_last_word = |remark: &Remark| settled.insert((remark.pass, remark.function, remark.place));
        let stands =
            |remark: &Remark| is_last_word(remark) || remark.outcome == Outcome::Done || !remark.place.is_known();
        let mut list: Vec<Remark> = self.list.into_iter().rev().filter(stands).collect();
        list.reverse();
        list
    }
}
