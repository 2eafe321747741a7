//! Works out what a fault means, and the calls that led to it.

use crate::cpu::{Engine, RSP, Registers};
use crate::instruction::{Decoded, general};
use crate::layout::{PAGE, STACK_END, STACK_START, page_of};
use crate::memory::Memory;
use crate::{Access, Backtrace, Fault};
use iced_x86::{Mnemonic, Register};
use rustc_hash::FxHashMap;

/// An address below this is taken for a null pointer plus an offset.
const NULL_REACH: u64 = 64 << 10;
const MOST_CALLERS: usize = 64;
const DIVIDE_ERROR: u32 = 0;

pub fn refusal(instruction: &Decoded) -> Fault {
    match instruction.iced.mnemonic() {
        Mnemonic::Ud2 => Fault::Abort,
        _ => Fault::Refused { instruction: instruction.text() },
    }
}

pub fn page_fault(engine: &Engine, memory: &Memory, instruction: &Decoded, page: u64, access: Access) -> Fault {
    // Unicorn names only the page.
    let starts = instruction.operands().iter().map(|operand| operand.address(engine));
    let address = starts.into_iter().find(|&start| page_of(start) == page).unwrap_or(page);
    let below_stack = STACK_START.wrapping_sub(address) < 1 << 40;
    if memory.rights(address).is_some() {
        Fault::ReadOnly { address }
    } else if address < NULL_REACH {
        Fault::NullPointer { access, address }
    } else if below_stack && address + PAGE >= engine.get(RSP) {
        Fault::StackOverflow
    } else if let Some(buffer) = memory.buffer_near(address) {
        Fault::Overrun { access, address, buffer: buffer.start, size: buffer.end - buffer.start }
    } else {
        Fault::WildPointer { access, address }
    }
}

pub fn exception(engine: &Engine, memory: &Memory, instruction: &Decoded, number: u32) -> Fault {
    if number != DIVIDE_ERROR {
        return refusal(instruction);
    }
    let register = instruction.iced.op0_register();
    let mut bytes = [0; 8];
    let divisor = match (general(register), instruction.operands()) {
        (Some(number), _) => {
            bytes = engine.get(number).to_le_bytes();
            let start = usize::from(matches!(register, Register::AH | Register::BH | Register::CH | Register::DH));
            &bytes[start..start + register.size()]
        }
        (None, [operand]) => {
            let bytes = &mut bytes[..usize::from(operand.size)];
            let _ = memory.read(engine, operand.address(engine), bytes);
            bytes
        }
        _ => return refusal(instruction),
    };
    if divisor.iter().all(|&byte| byte == 0) { Fault::DivisionByZero } else { Fault::DivisionOverflow }
}

/// The calls whose return addresses are still on the stack. That leaves out those that a `longjmp` left.
pub fn live_calls(engine: &Engine, memory: &Memory, calls: &[u32]) -> Vec<u32> {
    let bottom = engine.get(RSP).clamp(STACK_START, STACK_END) & !7;
    let mut stack = vec![0; (STACK_END - bottom) as usize];
    let _ = memory.read(engine, bottom, &mut stack);
    let mut copies: FxHashMap<u64, usize> = calls.iter().map(|&call| (call.into(), 0)).collect();
    for word in stack.as_chunks().0 {
        copies.entry(u64::from_le_bytes(*word)).and_modify(|count| *count += 1);
    }
    let mut live = calls.to_vec();
    live.retain(|&call| copies.get_mut(&call.into()).filter(|count| **count > 0).map(|count| *count -= 1).is_some());
    live
}

pub fn backtrace(address: u64, calls: &[u32]) -> Backtrace {
    let callers = calls.iter().rev().take(MOST_CALLERS).map(|&call| call.into()).collect();
    Backtrace { address, callers, omitted: calls.len().saturating_sub(MOST_CALLERS) as u64 }
}
