//! The cycle model: an out-of-order core, reduced to what limits it.
//!
//! An instruction issues in order, `width` to a cycle, once there is room in the window. It starts
//! when its inputs are ready, finishes after its latency, and retires in order.

use super::cache::{Level, Misses};
use super::{Execution, Touch};
use crate::Core;
use crate::cpu::RSP;
use crate::instruction::{Decoded, REGISTER_COUNT, members};
use iced_x86::Mnemonic as M;

const STORES: usize = 256;
const STREAMS: usize = 8;
const STREAM_LINE: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    /// Renaming does a move, in no time.
    Move,
    Simple,
    Multiply,
    Divide,
    FloatAdd,
    FloatMultiply,
    FloatDivide,
}

/// Times are cycles since the start of the run.
pub struct Pipeline {
    core: Core,
    issue: u64,
    issued_in_cycle: u32,
    retire: u64,
    ready: [u64; REGISTER_COUNT],
    divider_free: u64,
    window: Ring,
    misses: Ring,
    /// Recent stores by 4-byte word, with the cycle at which their data is ready.
    stores: Vec<(u64, u64)>,
    /// The lines that missed last. The prefetcher follows a run of neighbouring lines.
    streams: Ring,
}

/// The last few values of something.
struct Ring {
    values: Vec<u64>,
    oldest: usize,
}

impl Ring {
    fn new(length: usize) -> Ring {
        Ring { values: vec![0; length], oldest: 0 }
    }

    fn oldest(&self) -> u64 {
        self.values[self.oldest]
    }

    fn push(&mut self, value: u64) {
        self.values[self.oldest] = value;
        self.oldest = if self.oldest + 1 == self.values.len() { 0 } else { self.oldest + 1 };
    }
}

impl Pipeline {
    pub fn new(core: Core) -> Pipeline {
        Pipeline {
            core,
            issue: 0,
            issued_in_cycle: 0,
            retire: 0,
            ready: [0; REGISTER_COUNT],
            divider_free: 0,
            window: Ring::new(core.window as usize),
            misses: Ring::new(core.parallel_misses as usize),
            stores: vec![(0, 0); STORES],
            streams: Ring::new(STREAMS),
        }
    }

    /// Returns the cycles by which this instruction delays retirement.
    pub(super) fn run(
        &mut self,
        instruction: &Decoded,
        execution: &Execution,
        misses: &Misses,
        mispredicted: bool,
    ) -> u64 {
        let next_slot = self.issue + u64::from(self.issued_in_cycle == self.core.width);
        // Code is fetched ahead, so a miss costs only the trip to the last level.
        let fetch = if misses.fetch == Level::First { 0 } else { self.core.first_level_miss.into() };
        self.stall_until(next_slot.max(self.window.oldest()) + fetch);
        self.issued_in_cycle += 1;

        let mut start = self.when_ready(members(instruction.sources));
        for ((operand, touch), &level) in instruction.operands().iter().zip(execution.touches()).zip(&misses.data) {
            let address_ready = self.when_ready(operand.base.into_iter().chain(operand.index));
            start = start.max(self.access(touch, level, address_ready));
        }
        let unit = unit(instruction.iced.mnemonic());
        let latency = u64::from(self.latency(unit));
        if matches!(unit, Unit::Divide | Unit::FloatDivide) {
            // The divider is only partly pipelined.
            start = start.max(self.divider_free);
            self.divider_free = start + latency / 2;
        }
        let done = start + latency;

        // Pushes, pops, calls and returns move the stack pointer as they issue.
        let for_free = if instruction.iced.is_stack_instruction() { 1 << RSP } else { 0 };
        members(instruction.results & !for_free).for_each(|register| self.ready[usize::from(register)] = done);
        for touch in execution.touches().iter().filter(|touch| touch.writes) {
            self.stores[(touch.address / 4) as usize % STORES] = (touch.address / 4, done);
        }
        if mispredicted {
            self.stall_until(done + u64::from(self.core.misprediction));
        }
        let delay = done.max(self.issue + 1).saturating_sub(self.retire);
        self.retire += delay;
        self.window.push(self.retire);
        delay
    }

    fn stall_until(&mut self, cycle: u64) {
        if cycle > self.issue {
            (self.issue, self.issued_in_cycle) = (cycle, 0);
        }
    }

    fn when_ready(&self, registers: impl Iterator<Item = u8>) -> u64 {
        registers.fold(self.issue, |latest, register| latest.max(self.ready[usize::from(register)]))
    }

    /// When the instruction can go on after an access. A store waits only for room among the misses.
    fn access(&mut self, touch: &Touch, level: Level, address_ready: u64) -> u64 {
        let (mut start, mut penalty) = (address_ready, 0);
        if level != Level::First {
            let from_memory = !self.continues_stream(touch.address / STREAM_LINE) && level == Level::Memory;
            penalty = u64::from(if from_memory { self.core.last_level_miss } else { self.core.first_level_miss });
            start = start.max(self.misses.oldest());
            self.misses.push(start + penalty);
        }
        if !touch.reads {
            return start;
        }
        let (word, stored) = self.stores[(touch.address / 4) as usize % STORES];
        let forwarded = if word == touch.address / 4 { stored } else { 0 };
        (start + penalty).max(forwarded) + u64::from(self.core.load)
    }

    fn continues_stream(&mut self, line: u64) -> bool {
        let stream = self.streams.values.iter().position(|last| last.abs_diff(line) == 1);
        match stream {
            Some(stream) => self.streams.values[stream] = line,
            None => self.streams.push(line),
        }
        stream.is_some()
    }

    fn latency(&self, unit: Unit) -> u32 {
        match unit {
            Unit::Move => 0,
            Unit::Simple => 1,
            Unit::Multiply => self.core.multiply,
            Unit::Divide => self.core.divide,
            Unit::FloatAdd => self.core.float_add,
            Unit::FloatMultiply => self.core.float_multiply,
            Unit::FloatDivide => self.core.float_divide,
        }
    }
}

#[rustfmt::skip]
fn unit(mnemonic: M) -> Unit {
    match mnemonic {
        M::Mov | M::Movzx | M::Movaps | M::Movapd | M::Movups | M::Movupd | M::Movdqa | M::Movdqu | M::Movss | M::Movsd
        | M::Push | M::Pop | M::Nop => Unit::Move,
        M::Imul | M::Mul | M::Pmulld | M::Pmullw | M::Pmulhw | M::Pmulhuw | M::Pmuludq | M::Pmuldq | M::Pmaddwd
        | M::Psadbw | M::Popcnt | M::Bsf | M::Bsr | M::Tzcnt | M::Lzcnt | M::Crc32 => Unit::Multiply,
        M::Div | M::Idiv => Unit::Divide,
        M::Addss | M::Addsd | M::Addps | M::Addpd | M::Subss | M::Subsd | M::Subps | M::Subpd | M::Haddps | M::Haddpd
        | M::Minss | M::Minsd | M::Minps | M::Minpd | M::Maxss | M::Maxsd | M::Maxps | M::Maxpd
        | M::Comiss | M::Comisd | M::Ucomiss | M::Ucomisd | M::Roundss | M::Roundsd
        | M::Cvtsi2ss | M::Cvtsi2sd | M::Cvttss2si | M::Cvttsd2si | M::Cvtss2sd | M::Cvtsd2ss
        | M::Cvtdq2ps | M::Cvtdq2pd | M::Cvttps2dq | M::Cvttpd2dq | M::Cvtps2pd | M::Cvtpd2ps
        | M::Fadd | M::Faddp | M::Fsub | M::Fsubp | M::Fsubr | M::Fsubrp => Unit::FloatAdd,
        M::Mulss | M::Mulsd | M::Mulps | M::Mulpd | M::Fmul | M::Fmulp => Unit::FloatMultiply,
        M::Divss | M::Divsd | M::Divps | M::Divpd | M::Sqrtss | M::Sqrtsd | M::Sqrtps | M::Sqrtpd
        | M::Fdiv | M::Fdivp | M::Fdivr | M::Fdivrp | M::Fsqrt => Unit::FloatDivide,
        _ => Unit::Simple,
    }
}
