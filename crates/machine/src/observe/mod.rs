//! Everything that looks at each instruction and its addresses: regions, models and steps.
//!
//! An instruction is noted before it runs, while the registers still give its addresses. It is
//! handed on when the next one begins, since only then is it known that it did not fault, and where it led.

mod cache;
mod pipeline;
mod predictor;
mod recorder;
mod regions;
mod selection;

use crate::cpu::Engine;
use crate::instruction::Decoded;
use crate::memory::Memory;
use crate::tally::Extras;
use crate::{Options, Regions, Trace};
use cache::Hierarchy;
use pipeline::Pipeline;
use predictor::BranchPredictor;
use recorder::Recorder;
use selection::Selection;

/// The guest between two instructions.
pub struct Moment<'a, 'engine> {
    pub engine: &'a Engine<'engine>,
    pub memory: &'a Memory,
    pub code: &'a [Decoded],
}

#[derive(Clone, Copy, Default)]
struct Touch {
    address: u64,
    size: u8,
    reads: bool,
    writes: bool,
}

#[derive(Clone, Copy, Default)]
struct Execution {
    /// Of the decoded instruction.
    index: usize,
    touches: [Touch; 2],
    touch_count: usize,
    /// If it is counted, the stack pointer where counting began.
    level: Option<u64>,
}

impl Execution {
    fn touches(&self) -> &[Touch] {
        &self.touches[..self.touch_count]
    }
}

#[derive(Default)]
pub struct Observers {
    pending: Option<Execution>,
    regions: Option<Regions>,
    caches: Option<Hierarchy>,
    predictor: Option<BranchPredictor>,
    pipeline: Option<Pipeline>,
    selection: Option<Selection>,
    recorder: Option<Recorder>,
}

impl Observers {
    pub fn new(options: &Options) -> Option<Box<Observers>> {
        let caches = options.caches.or(options.cycles.map(|_| Default::default()));
        let predictor = options.predictor.or(options.cycles.map(|_| Default::default()));
        options.observes().then(|| {
            Box::new(Observers {
                pending: None,
                regions: options.regions.then(Regions::default),
                caches: caches.map(Hierarchy::new),
                predictor: predictor.map(BranchPredictor::new),
                pipeline: options.cycles.map(Pipeline::new),
                selection: options.steps.map(Selection::new),
                recorder: options.steps.map(|limits| Recorder::new(Selection::whole(limits))),
            })
        })
    }

    /// An instruction is about to run. It is `idle` if it is a `rep` with nothing left to do.
    #[inline]
    pub fn begin(&mut self, moment: &Moment, index: usize, idle: bool, level: Option<u64>) {
        let mut execution = Execution { index, level, ..Execution::default() };
        let recording = self.recorder.as_ref().is_some_and(Recorder::keeps_next);
        let wants_addresses = self.caches.is_some() || self.regions.is_some() || recording;
        for operand in moment.code[index].operands().iter().filter(|_| !idle) {
            let address = if wants_addresses { operand.address(moment.engine) } else { 0 };
            let (size, reads, writes) = (operand.size, operand.reads, operand.writes);
            execution.touches[execution.touch_count] = Touch { address, size, reads, writes };
            execution.touch_count += 1;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.begin(moment, &execution);
        }
        self.pending = Some(execution);
    }

    /// The instruction with this index did not run, though it may have begun.
    pub fn cancel(&mut self, index: usize) {
        self.pending.take_if(|execution| execution.index == index);
    }

    /// The instruction that began last is over, and led to `next`. Models learn from all
    /// instructions, as hardware would, but only counted ones are charged.
    #[inline]
    pub fn complete(&mut self, moment: &Moment, next: u64, extras: &mut Extras) {
        let Some(execution) = self.pending.take() else { return };
        let instruction = &moment.code[execution.index];
        let misses =
            self.caches.as_mut().map(|caches| caches.run(instruction, execution.touches())).unwrap_or_default();
        let mispredicted = self.predictor.as_mut().is_some_and(|predictor| predictor.mispredicts(instruction, next));
        let cycles = self.pipeline.as_mut().map_or(0, |core| core.run(instruction, &execution, &misses, mispredicted));
        let Some(level) = execution.level else { return };
        if cycles > 0 || mispredicted || misses.any() {
            let counts = &mut extras.at(execution.index).counts;
            misses.add_to(counts);
            counts.mispredictions += u64::from(mispredicted);
            counts.cycles += cycles;
        }
        if let Some(totals) = &mut self.regions {
            regions::add(totals, moment.engine, instruction, execution.touches(), level);
        }
        if let Some(selection) = &mut self.selection {
            selection.see(execution.index, instruction.address());
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.complete(moment, &execution, next);
        }
    }

    pub fn regions(&self) -> Option<Regions> {
        self.regions
    }

    /// If the run was too long to keep whole, observers that record the chosen steps when it is repeated.
    pub fn for_second_pass(&self) -> Option<Box<Observers>> {
        let chosen = self.selection.as_ref()?.of_long_run()?;
        Some(Box::new(Observers { recorder: Some(Recorder::new(chosen)), ..Observers::default() }))
    }

    pub fn into_trace(self) -> Option<Trace> {
        self.recorder.map(Recorder::into_trace)
    }
}
