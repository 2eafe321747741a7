//! Chooses the steps of a long run that are worth keeping.
//!
//! It needs no picture of the loops. An instruction is news the first few times that it runs, which
//! keeps the first iterations of every loop and recursion. What comes just before news is the way out of one.

use crate::StepLimits;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Ranges of step numbers, in order.
pub type Chosen = Vec<Range<u64>>;

pub struct Selection {
    limits: StepLimits,
    steps: u64,
    chosen: Chosen,
    kept: u64,
    runs: FxHashMap<u64, u32>,
    /// By decoded instruction, to spare most steps the hash map.
    is_old: Vec<bool>,
}

impl Selection {
    pub fn new(limits: StepLimits) -> Selection {
        Selection { limits, steps: 0, chosen: Vec::new(), kept: 0, runs: FxHashMap::default(), is_old: Vec::new() }
    }

    /// All the steps of a short run.
    pub fn whole(limits: StepLimits) -> Chosen {
        std::iter::once(0..limits.whole.min(limits.most) as u64).collect()
    }

    #[inline]
    pub fn see(&mut self, index: usize, address: u64) {
        self.steps += 1;
        if self.is_old.get(index) == Some(&true) {
            return;
        }
        let runs = self.runs.entry(address).or_default();
        *runs += 1;
        if *runs > self.limits.iterations {
            self.is_old.resize(self.is_old.len().max(index + 1), false);
            self.is_old[index] = true;
            return;
        }
        let wanted = self.way_out(&self.chosen, self.limits.way_out + 1);
        // The end of the run always has room.
        if self.kept + (wanted.end - wanted.start) + self.limits.way_out as u64 <= self.limits.most as u64 {
            self.kept += wanted.end - wanted.start;
            extend(&mut self.chosen, wanted);
        }
    }

    /// The steps to keep, unless the run was short enough to keep whole.
    pub fn of_long_run(&self) -> Option<Chosen> {
        (self.steps > self.limits.whole.min(self.limits.most) as u64).then(|| {
            let mut chosen = self.chosen.clone();
            let end = self.way_out(&chosen, self.limits.way_out.min(self.limits.most));
            extend(&mut chosen, end);
            chosen
        })
    }

    /// Those of the last `length` steps that are not chosen yet.
    fn way_out(&self, chosen: &Chosen, length: usize) -> Range<u64> {
        self.steps.saturating_sub(length as u64).max(chosen.last().map_or(0, |last| last.end))..self.steps
    }
}

fn extend(chosen: &mut Chosen, steps: Range<u64>) {
    match chosen.last_mut() {
        Some(last) if last.end == steps.start => last.end = steps.end,
        _ if steps.is_empty() => {}
        _ => chosen.push(steps),
    }
}
