//! Records the chosen steps.
//!
//! A stretch starts with the memory that it will use. We learn that as it goes: a chunk is copied
//! just before it is first touched, when it still holds what it held at the start of the stretch.

use super::selection::Chosen;
use super::{Execution, Moment, Touch};
use crate::cpu::{RSP, Registers};
use crate::instruction::{FIRST_XMM, Flow};
use crate::{Bytes, FLAGS, Frame, Running, State, Step, Stretch, Trace, system};
use std::collections::BTreeMap;
use std::ops::Range;

const CHUNK: u64 = 32;
/// How much is copied on each side of an access, so that an array shows with its neighbours.
const MARGIN: u64 = 32;
/// What a leaf function may use below the stack pointer.
const RED_ZONE: u64 = 128;
/// How much is copied above the stack pointer.
const STACK_SHOWN: u64 = 512;
/// How many chunks that earlier stretches touched each later one starts with.
const MOST_REMEMBERED: usize = 32;
const MOST_FRAMES: usize = 64;

pub struct Recorder {
    /// In reverse, so that the next range is the last.
    chosen: Chosen,
    totals: Running,
    frames: Vec<Frame>,
    /// Whether the last instruction was counted.
    inside: bool,
    open: Option<Open>,
    trace: Trace,
    /// The number of the step after the last kept one.
    kept_until: u64,
    remembered: Vec<u64>,
}

/// The stretch being recorded.
struct Open {
    stretch: Stretch,
    /// The registers and flags after its last step.
    now: State,
    chunks: BTreeMap<u64, [u8; CHUNK as usize]>,
    reads: Vec<Bytes>,
    /// The step under way is a system call that may change memory, so the stretch ends with it.
    ends: bool,
}

impl Recorder {
    pub fn new(mut chosen: Chosen) -> Recorder {
        chosen.retain(|range| !range.is_empty());
        chosen.reverse();
        let (totals, frames, trace, remembered) = Default::default();
        Recorder { chosen, totals, frames, inside: false, open: None, trace, kept_until: 0, remembered }
    }

    #[inline]
    pub fn keeps_next(&self) -> bool {
        self.chosen.last().is_some_and(|range| range.start <= self.totals.instructions)
    }

    #[inline]
    pub(super) fn begin(&mut self, moment: &Moment, execution: &Execution) {
        let was_inside = std::mem::replace(&mut self.inside, execution.level.is_some());
        if let Some(stack_pointer) = execution.level.filter(|_| !was_inside) {
            self.frames = vec![Frame { function: moment.code[execution.index].address(), stack_pointer }];
        }
        if self.inside && self.keeps_next() {
            self.begin_step(moment, execution);
        } else if self.open.is_some() {
            self.close();
        }
    }

    fn begin_step(&mut self, moment: &Moment, execution: &Execution) {
        let mut open = self.open.take().unwrap_or_else(|| self.start_stretch(moment));
        for touch in execution.touches() {
            let end = touch.address.saturating_add(u64::from(touch.size) + MARGIN);
            open.learn(moment, touch.address.saturating_sub(MARGIN)..end);
            let chunk = touch.address / CHUNK * CHUNK;
            if self.remembered.len() < MOST_REMEMBERED && !self.remembered.contains(&chunk) {
                self.remembered.push(chunk);
            }
        }
        open.reads = contents(moment, execution.touches().iter().filter(|touch| touch.reads));
        open.ends = moment.code[execution.index].flow == Flow::SystemCall && system::changes_memory(moment.engine);
        self.open = Some(open);
    }

    /// A counted instruction has run, and led to `next`.
    #[inline]
    pub(super) fn complete(&mut self, moment: &Moment, execution: &Execution, next: u64) {
        self.totals.instructions += 1;
        for touch in execution.touches() {
            self.totals.reads += u64::from(touch.reads);
            self.totals.writes += u64::from(touch.writes);
        }
        let instruction = &moment.code[execution.index];
        let mut called = None;
        if instruction.results & (1 << RSP) != 0 {
            let stack_pointer = moment.engine.get(RSP);
            while self.frames.pop_if(|frame| frame.stack_pointer < stack_pointer).is_some() {}
            if matches!(instruction.flow, Flow::Call | Flow::IndirectCall) {
                called = Some(Frame { function: next, stack_pointer });
                self.frames.extend(called);
            }
        }
        if let Some(open) = &mut self.open {
            open.add_step(moment, execution, called, self.totals);
            self.kept_until = self.totals.instructions;
            self.chosen.pop_if(|range| range.end == self.kept_until);
            if open.ends {
                self.close();
            }
        }
    }

    pub fn into_trace(mut self) -> Trace {
        self.close();
        self.trace
    }

    fn start_stretch(&self, moment: &Moment) -> Open {
        let engine = moment.engine;
        let start = State {
            registers: std::array::from_fn(|register| engine.get(register as u8)),
            flags: flags(moment),
            xmm: std::array::from_fn(|register| engine.xmm(register as u8).to_le_bytes()),
            memory: Vec::new(),
            frames: self.frames[self.frames.len().saturating_sub(MOST_FRAMES)..].to_vec(),
            totals: self.totals,
        };
        let skipped = self.totals.instructions - self.kept_until;
        let (now, stretch) = (start.clone(), Stretch { skipped, start, steps: Vec::new() });
        let mut open = Open { stretch, now, chunks: BTreeMap::new(), reads: Vec::new(), ends: false };
        open.learn_stack(moment, &self.frames);
        for &chunk in &self.remembered {
            open.learn(moment, chunk..chunk.saturating_add(CHUNK));
        }
        open
    }

    fn close(&mut self) {
        let Some(Open { mut stretch, chunks, .. }) = self.open.take().filter(|open| !open.stretch.steps.is_empty())
        else {
            return;
        };
        for (address, bytes) in chunks {
            match stretch.start.memory.last_mut() {
                Some(last) if last.address + last.bytes.len() as u64 == address => last.bytes.extend(bytes),
                _ => stretch.start.memory.push(Bytes { address, bytes: bytes.to_vec() }),
            }
        }
        self.trace.stretches.push(stretch);
    }
}

impl Open {
    fn add_step(&mut self, moment: &Moment, execution: &Execution, called: Option<Frame>, totals: Running) {
        let (engine, instruction, now) = (moment.engine, &moment.code[execution.index], &self.now);
        let registers = (0..16).map(|register| (register, engine.get(register)));
        let vectors = (0..16).filter(|register| instruction.results & (1 << (FIRST_XMM + register)) != 0);
        let vectors = vectors.map(|register| (register, engine.xmm(register).to_le_bytes()));
        let step = Step {
            address: instruction.address(),
            registers: registers.filter(|&(register, value)| now.registers[usize::from(register)] != value).collect(),
            flags: Some(flags(moment)).filter(|&flags| flags != now.flags),
            xmm: vectors.filter(|&(register, value)| now.xmm[usize::from(register)] != value).collect(),
            reads: std::mem::take(&mut self.reads),
            writes: contents(moment, execution.touches().iter().filter(|touch| touch.writes)),
            called,
            totals,
        };
        let top = now.stack_pointer();
        self.now.apply(&step);
        let bottom = self.now.stack_pointer();
        if bottom < top {
            self.learn(moment, bottom.saturating_sub(RED_ZONE)..top.min(bottom.saturating_add(STACK_SHOWN)));
        }
        self.stretch.steps.push(step);
    }

    /// Learns the top of the stack, and the top of the innermost frame, where a large one keeps its scalars.
    fn learn_stack(&mut self, moment: &Moment, frames: &[Frame]) {
        let bottom = self.now.stack_pointer();
        let top = |frame: Option<&Frame>| frame.map_or(bottom, |frame| frame.stack_pointer).saturating_add(MARGIN);
        self.learn(
            moment,
            bottom.saturating_sub(RED_ZONE)..top(frames.first()).min(bottom.saturating_add(STACK_SHOWN)),
        );
        self.learn(moment, top(frames.last()).saturating_sub(RED_ZONE)..top(frames.last()));
    }

    fn learn(&mut self, moment: &Moment, range: Range<u64>) {
        for chunk in (range.start / CHUNK * CHUNK..range.end).step_by(CHUNK as usize) {
            let mut bytes = [0; CHUNK as usize];
            if !self.chunks.contains_key(&chunk) && moment.memory.read(moment.engine, chunk, &mut bytes).is_ok() {
                self.chunks.insert(chunk, bytes);
            }
        }
    }
}

fn flags(moment: &Moment) -> u32 {
    moment.engine.flags() as u32 & FLAGS.iter().map(|(_, bit)| bit).sum::<u32>()
}

fn contents<'a>(moment: &Moment, touches: impl Iterator<Item = &'a Touch>) -> Vec<Bytes> {
    let read = |touch: &Touch| {
        let mut bytes = vec![0; touch.size.into()];
        moment.memory.read(moment.engine, touch.address, &mut bytes).ok()?;
        Some(Bytes { address: touch.address, bytes })
    };
    touches.filter_map(read).collect()
}
