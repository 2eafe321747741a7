//! Finds the bytes that would crash Unicorn as it translates them, before any hook could refuse them:
//! a `lock` prefix on a bit test of a register. No assembler writes that, but a wild jump can find it.
//!
//! The driver makes each such place an exit, where Unicorn stops translating.

use crate::cpu::Engine;
use crate::memory::Memory;
use std::collections::BTreeSet;
use std::ops::Range;

const LOCK: u8 = 0xf0;
const LONGEST_INSTRUCTION: u64 = 15;

/// Brings `hazards` up to date after the code in `changed` has been loaded or overwritten.
pub fn update(hazards: &mut BTreeSet<u64>, engine: &Engine, memory: &Memory, changed: Range<u64>) {
    let start = (changed.start - LONGEST_INSTRUCTION..changed.start).find(|&at| memory.has(at, 1, false));
    let start = start.unwrap_or(changed.start);
    let mut bytes = vec![0; (changed.end + LONGEST_INSTRUCTION - start) as usize];
    let _ = memory.read(engine, start, &mut bytes);
    hazards.retain(|at| !(start..changed.end).contains(at));
    for escape in memchr::memchr_iter(0x0f, &bytes) {
        if let [0xa3 | 0xab | 0xb3 | 0xba | 0xbb, 0xc0..=0xff, ..] = bytes[escape + 1..] {
            let prefixes = (0..escape).rev().take(LONGEST_INSTRUCTION as usize).take_while(|&at| is_prefix(bytes[at]));
            hazards.extend(prefixes.skip_while(|&at| bytes[at] != LOCK).map(|at| start + at as u64));
        }
    }
}

fn is_prefix(byte: u8) -> bool {
    matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67 | LOCK | 0xf2 | 0xf3)
}
