//! The registers and the stack at the start of a process or a call, as the System V ABI lays them out.

use crate::cpu::{Engine, Gpr, RAX, RCX, RDI, RDX, RSI, RSP, Registers};
use crate::layout::{PAGE, RETURN_ADDRESS, STACK_END, THREAD_PAGE};
use crate::memory::Memory;
use crate::{REGISTER_NAMES, Returned};

const INTEGER_ARGUMENTS: [Gpr; 6] = [RDI, RSI, RDX, RCX, 8, 9];
const FLOAT_ARGUMENTS: u8 = 8;
const CALLEE_SAVED: [Gpr; 6] = [3, 5, 12, 13, 14, 15];
const DIRECTION_FLAG: u64 = 1 << 10;

/// An argument, passed as the System V ABI says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// An `int` or anything narrower, extended to 32 bits. The upper half of its register holds junk.
    Int(u32),
    /// A `long` or a pointer.
    Long(u64),
    Float(f32),
    Double(f64),
}

/// A value that is no valid pointer, small number or zero, and differs for each register.
fn junk(register: u8) -> u64 {
    0xdead_beef_bad0_0bad ^ (u64::from(register) << 12)
}

/// What `%fs` points at: its own address, and at `0x28` the stack protector's canary.
pub fn thread_block() -> Vec<u8> {
    [THREAD_PAGE, 0, 0, 0, 0, 0x5afe_c0de_5afe_c000].map(u64::to_le_bytes).concat()
}

pub fn start_process(engine: &mut Engine, memory: &mut Memory, arguments: &[String]) {
    const AT_PAGESZ: u64 = 6;
    let mut top = STACK_END;
    let mut words = vec![arguments.len() as u64];
    for argument in arguments {
        top -= argument.len() as u64 + 1;
        // Arguments too long for the stack show as its overflow.
        let _ = memory.write(engine, top, &[argument.as_bytes(), &[0]].concat());
        words.push(top);
    }
    // The ends of `argv` and of an empty environment, then the auxiliary vector.
    words.extend([0, 0, AT_PAGESZ, PAGE, 0, 0]);
    // Rounding well down keeps cache misses the same whatever the program is called.
    lay_stack(engine, memory, (top - 8 * words.len() as u64) & !(PAGE / 2 - 1), &words);
}

pub fn start_call(engine: &mut Engine, memory: &mut Memory, arguments: &[Argument]) {
    let wide = |low: u64| u128::from(junk(RAX)) << 64 | u128::from(low);
    for register in 0..16 {
        engine.set(register, junk(register));
        engine.set_xmm(register, wide(junk(register)));
    }
    let half = |low: u32| junk(RAX) & !0xffff_ffff | u64::from(low);
    let (mut integers, mut floats, mut words) = (INTEGER_ARGUMENTS.into_iter(), 0, vec![RETURN_ADDRESS]);
    for argument in arguments {
        let (bits, is_float) = match *argument {
            Argument::Int(value) => (half(value), false),
            Argument::Long(value) => (value, false),
            Argument::Float(value) => (half(value.to_bits()), true),
            Argument::Double(value) => (value.to_bits(), true),
        };
        if is_float && floats < FLOAT_ARGUMENTS {
            engine.set_xmm(floats, wide(bits));
            floats += 1;
        } else if !is_float && let Some(register) = integers.next() {
            engine.set(register, bits);
        } else {
            words.push(bits);
        }
    }
    // A variadic function finds the number of vector arguments in `%al`.
    engine.set(RAX, junk(RAX) & !0xff | u64::from(floats));
    let first_argument = (STACK_END - 256 - 8 * words.len() as u64) & !15;
    lay_stack(engine, memory, first_argument - 8, &words);
}

fn lay_stack(engine: &mut Engine, memory: &mut Memory, stack_pointer: u64, words: &[u64]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let _ = memory.write(engine, stack_pointer, &bytes);
    engine.set(RSP, stack_pointer);
}

/// What a function returned, given the stack pointer at its entry.
pub fn returned(engine: &Engine, stack_pointer: u64) -> Returned {
    let expected =
        CALLEE_SAVED.map(|register| (register, junk(register))).into_iter().chain([(RSP, stack_pointer + 8)]);
    let changed = expected.filter(|&(register, value)| engine.get(register) != value);
    let mut clobbered: Vec<String> =
        changed.map(|(register, _)| REGISTER_NAMES[usize::from(register)].into()).collect();
    if engine.flags() & DIRECTION_FLAG != 0 {
        clobbered.push("DF".into());
    }
    let (xmm0, xmm1) = (engine.xmm(0) as u64, engine.xmm(1) as u64);
    Returned { rax: engine.get(RAX), rdx: engine.get(RDX), xmm0, xmm1, clobbered }
}
