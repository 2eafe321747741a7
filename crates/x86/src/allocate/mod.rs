//! Register allocation: gives every virtual register a real one, or a stack slot, wherever it is live.
//!
//! 1. `liveness` finds the stretches of code in which each register holds a value that is still needed.
//! 2. `coalesce` merges registers that a copy joins, if they are never live at once. The copy then vanishes.
//! 3. `assign` hands out real registers. Where there are too few, `split` cuts an interval into pieces, so that its
//!    busy parts can keep a register while the rest waits on the stack.
//! 4. `rewrite` puts the real registers in, and adds the moves between the pieces.
//! 5. `check`, on request, proves that every instruction still reads the values that it should.

mod assign;
mod check;
mod coalesce;
mod liveness;
mod ranges;
mod rewrite;
mod split;

use crate::mir::Function;
use crate::{Options, Step};

pub fn allocate(function: &mut Function, options: &Options) -> Result<(), String> {
    let numbering = liveness::Numbering::new(function);
    let mut live = liveness::live_ranges(function, &numbering);
    let before = options.check.then(|| (function.clone(), live.clone()));
    if options.allows(Step::Coalesce) {
        coalesce::coalesce(function, &mut live);
    }
    let allocation = assign::assign(function, &numbering, live, options);
    rewrite::rewrite(function, &numbering, &allocation);
    before.map_or(Ok(()), |(old, live)| check::check(&old, function, &live, &numbering))
}
