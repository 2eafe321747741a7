//! Sets of positions in a function's code.

use smallvec::SmallVec;
use std::ops::Range;

/// An instruction reads at an even position, and writes at the odd one after it.
pub type Position = u32;

/// Ranges in order, none touching the next.
#[derive(Clone, Debug, Default)]
pub struct Ranges(pub SmallVec<[Range<Position>; 2]>);

impl Ranges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn start(&self) -> Position {
        self.0[0].start
    }

    pub fn end(&self) -> Position {
        self.0[self.0.len() - 1].end
    }

    pub fn length(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    /// Adds a range that starts no earlier than any so far.
    pub fn push(&mut self, range: Range<Position>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => self.0.push(range),
        }
    }

    /// Puts ranges that were added in any order into shape.
    pub fn normalize(&mut self) {
        if self.0.len() > 1 {
            self.0.sort_unstable_by_key(|range| range.start);
            std::mem::take(&mut self.0).into_iter().for_each(|range| self.push(range));
        }
    }

    pub fn touches(&self, range: &Range<Position>) -> bool {
        self.0.get(self.0.partition_point(|own| own.end <= range.start)).is_some_and(|own| own.start < range.end)
    }

    /// Those of the ranges that overlap `range`.
    pub fn meeting(&self, range: &Range<Position>) -> impl Iterator<Item = &Range<Position>> {
        self.0[self.0.partition_point(|own| own.end <= range.start)..].iter().take_while(|own| own.start < range.end)
    }

    pub fn contains(&self, position: Position) -> bool {
        self.touches(&(position..position + 1))
    }

    pub fn overlaps(&self, other: &Ranges) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|range| many.touches(range))
    }

    /// Adds ranges that overlap none of these.
    pub fn absorb(&mut self, mut other: Ranges) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        for range in other.0 {
            let at = self.0.partition_point(|own| own.end < range.start);
            match self.0.get_mut(at).filter(|own| own.start <= range.end) {
                None => self.0.insert(at, range),
                Some(own) => *own = own.start.min(range.start)..own.end.max(range.end),
            }
            if self.0.get(at + 1).is_some_and(|next| next.start <= self.0[at].end) {
                self.0[at].end = self.0.remove(at + 1).end;
            }
        }
    }

    /// The part within each of `cuts`, which are in order and apart, and the part outside them all.
    pub fn cut(&self, cuts: &[Range<Position>]) -> (Vec<Ranges>, Ranges) {
        let (mut inside, mut outside) = (vec![Ranges::default(); cuts.len()], Ranges::default());
        for range in &self.0 {
            let mut from = range.start;
            let first = cuts.partition_point(|cut| cut.end <= range.start);
            for (cut, part) in
                cuts[first..].iter().zip(&mut inside[first..]).take_while(|(cut, _)| cut.start < range.end)
            {
                outside.push(from..cut.start);
                part.push(from.max(cut.start)..cut.end.min(range.end));
                from = cut.end;
            }
            outside.push(from..range.end);
        }
        (inside, outside)
    }
}
