//! Sorts accesses into stack, globals and heap.

use super::Touch;
use crate::Regions;
use crate::cpu::{Engine, RSP, Registers};
use crate::instruction::Decoded;
use crate::layout::{BUFFERS_START, HEAP_START, STACK_END, STACK_START, THREAD_PAGE};

/// Adds an instruction that has just run. `level` is the stack pointer where counting began.
pub(super) fn add(regions: &mut Regions, engine: &Engine, instruction: &Decoded, touches: &[Touch], level: u64) {
    let mut lowest = if instruction.results & (1 << RSP) != 0 { engine.get(RSP) } else { level };
    for touch in touches {
        let traffic = match touch.address {
            STACK_START.. => {
                lowest = lowest.min(touch.address);
                &mut regions.stack
            }
            HEAP_START..THREAD_PAGE | BUFFERS_START.. => &mut regions.heap,
            _ => &mut regions.globals,
        };
        traffic.reads += u64::from(touch.reads);
        traffic.writes += u64::from(touch.writes);
    }
    if (STACK_START..STACK_END).contains(&lowest) {
        regions.deepest_stack = regions.deepest_stack.max(level.saturating_sub(lowest));
    }
}
