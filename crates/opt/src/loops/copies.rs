//! Copies of instructions and of whole iterations.

use super::canonical::Canonical;
use optbook_base::Cause;
use optbook_ir::{Block, CopyMap, Function, Inst, Position, Region, Value, fold};

/// Copies `inst` with its operands passed through `map`, unless they make it a constant. A copy of the loop's test
/// takes `cause`.
pub fn copy_folded(function: &mut Function, inst: Inst, map: &CopyMap, at: Position, cause: Option<Cause>) -> Value {
    let mut copy = function[inst].clone();
    copy.operands.iter_mut().for_each(|operand| *operand = map.value(*operand));
    if let (Some(cause), Cause::LoopTest) = (cause, copy.origin.cause) {
        copy.origin.cause = cause;
    }
    fold::operation(copy.op, copy.ty, &copy.operands).unwrap_or_else(|| function.insert_copy(at, copy).into())
}

/// A closed loop, from which copies can be made.
pub struct Template<'a> {
    this: Canonical<'a>,
    region: Region,
    exits: Vec<(Block, Block)>,
}

impl<'a> Template<'a> {
    pub fn new(function: &mut Function, this: Canonical<'a>) -> Template<'a> {
        this.close(function);
        let region = Region::capture(function, this.blocks().iter().copied());
        Template { this, region, exits: this.exit_edges(function).to_vec() }
    }

    /// Lays out a copy after `previous`. It leaves by the loop's exits. What `map` lists already is not copied.
    pub fn paste(&self, function: &mut Function, previous: Block, mut map: CopyMap) -> CopyMap {
        self.region.paste(function, previous, &mut map, |_| {});
        for &(from, exit) in &self.exits {
            function.copy_incoming(exit, from, map.block(from), |value| map.value(value));
        }
        map
    }

    /// The block after which the next copy belongs.
    pub fn last_block(&self, map: &CopyMap) -> Block {
        map.block(self.this.blocks()[self.this.blocks().len() - 1])
    }
}
