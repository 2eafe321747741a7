//! Chooses the size of every jump and every stretch of padding.
//!
//! A jump takes two bytes if its target is within 128 bytes, and otherwise five or six. Growing one jump can push
//! another's target out of reach, so all start short, and we sweep until none grows.

use super::draft::{Draft, Drafts, GapKind, Position, SHORT_JUMP};
use crate::{Binding, Reference, SectionId, Target, Unit};
use iced_x86::ConditionCode;

/// Most code settles in a handful of sweeps, and a long chain of tests in dozens. Past this many all jumps become
/// long, which keeps the time linear.
const MAX_SWEEPS: usize = 256;

pub fn relax(unit: &Unit, drafts: &mut Drafts) {
    for id in unit.sections.keys() {
        let targets: Vec<Option<Position>> = (drafts.sections[id].gaps.iter())
            .map(|gap| match &gap.kind {
                GapKind::Jump { target, .. } => nearby(unit, drafts, id, target),
                _ => None,
            })
            .collect();
        relax_section(&mut drafts.sections[id], &targets);
    }
}

/// The position of a jump's target, if its distance is certain before linking.
pub fn nearby(unit: &Unit, drafts: &Drafts, section: SectionId, reference: &Reference) -> Option<Position> {
    let is_weak = |name| unit.symbols.get(&name).is_some_and(|info| info.binding == Binding::Weak);
    if reference.minus.is_some() || matches!(reference.target, Target::Symbol(name) if is_weak(name)) {
        return None;
    }
    drafts.position(reference.target).filter(|(home, _)| *home == section).map(|(_, position)| position)
}

fn relax_section(draft: &mut Draft, targets: &[Option<Position>]) {
    let mut paddings_before = vec![0];
    for (index, gap) in draft.gaps.iter().enumerate() {
        paddings_before.push(paddings_before[index] + usize::from(matches!(gap.kind, GapKind::Padding { .. })));
    }
    sweep(draft, |_, jump| targets[jump.gap].is_none());
    for _ in 0..MAX_SWEEPS {
        let out_of_reach = |draft: &Draft, jump: Jump| {
            let Some(target) = targets[jump.gap] else { return true };
            let mut address = draft.offset(target) as i64;
            if target.gaps > jump.gap {
                // The sweep has yet to move this target. Padding on the way may absorb the move.
                if jump.moved < 0 || paddings_before[target.gaps] == paddings_before[jump.gap] {
                    address = address.wrapping_add(jump.moved);
                } else if address < jump.offset as i64 {
                    return false;
                }
            }
            let end = jump.offset.wrapping_add(SHORT_JUMP) as i64;
            i8::try_from(address.wrapping_add(jump.addend).wrapping_sub(end)).is_err()
        };
        if !sweep(draft, out_of_reach) {
            return;
        }
    }
    sweep(draft, |_, _| true);
}

/// A jump that is still short, as a sweep reaches it.
struct Jump {
    gap: usize,
    offset: u64,
    addend: i64,
    /// How far this sweep has moved it.
    moved: i64,
}

/// Works out the offsets from the top, lengthening the jumps that must grow. Returns whether anything moved.
fn sweep(draft: &mut Draft, must_grow: impl Fn(&Draft, Jump) -> bool) -> bool {
    let (mut shift, mut moved, mut changed) = (0u64, 0, false);
    for index in 0..draft.gaps.len() {
        let gap = &draft.gaps[index];
        let offset = shift.saturating_add(gap.at as u64);
        let size = match gap.kind {
            GapKind::Jump { condition, target, .. }
                if gap.size == SHORT_JUMP
                    && must_grow(draft, Jump { gap: index, offset, addend: target.addend, moved }) =>
            {
                if condition == ConditionCode::None { 5 } else { 6 }
            }
            GapKind::Padding { alignment, max_skip, .. } => {
                let size = offset.wrapping_neg() % u64::from(alignment);
                if max_skip.is_some_and(|most| size > u64::from(most)) { 0 } else { size }
            }
            _ => gap.size,
        };
        let gap = &mut draft.gaps[index];
        shift = shift.saturating_add(size);
        moved = shift.wrapping_sub(gap.shift) as i64;
        changed |= size != gap.size;
        (gap.size, gap.shift) = (size, shift);
    }
    changed
}
