//! The state behind Unicorn's hooks. A hook counts, or asks for a pause; `driver` does the rest.
//!
//! A panic in a hook would abort the process, so hooks record what is wrong and stop the engine.

use crate::blocks::{BlockId, Blocks, Link, NO_BLOCK, StackEffect};
use crate::cpu::{Engine, R11, RAX, RCX, RSP, Registers};
use crate::instruction::Flow;
use crate::layout::{STACK_SIZE, page_of};
use crate::memory::Memory;
use crate::observe::{Moment, Observers};
use crate::system::{Reply, System};
use crate::tally::Extras;
use crate::{Access, Fault, Options};
use rustc_hash::FxHashSet;
use unicorn_engine::{MemType, Prot, TlbEntry};

/// Why the engine stopped. The first three resume.
pub enum Pause {
    /// The emulator has to forget pages or code.
    Refresh,
    /// Only the part of the next block before this address may run.
    RunTo(u64),
    /// These instructions need a hook of their own before their block runs.
    Watch(Vec<u64>),
    Exit(u8),
    Limit,
    /// The instruction at `%rip` faulted.
    Fault(Fault),
    /// The instruction at `%rip` was refused a page.
    PageFault {
        page: u64,
        access: Access,
    },
    FetchFault {
        page: u64,
    },
    Exception(u32),
}

/// A store to code runs alone, so that nothing stale can run after it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Patching {
    #[default]
    No,
    Allowed,
    Running,
}

/// What starts afresh with each run or call.
#[derive(Default)]
pub struct Run {
    /// What is left of the budget.
    pub fuel: u64,
    pub block: BlockId,
    pub counting: bool,
    /// The stack pointer where counting began.
    pub level: u64,
    pub entries: u64,
    /// Return addresses. After a `longjmp` it has some too many.
    pub calls: Vec<u32>,
    /// The next block must not take the fast path.
    pub attention: bool,
    pub pause: Option<Pause>,
    pub patching: Patching,
    pub extras: Extras,
    pub observers: Option<Box<Observers>>,
    /// The instruction that the last instruction hook saw.
    cursor: usize,
    /// The flags before that instruction, where Unicorn may lose them.
    pub saved_flags: Option<(u64, u64)>,
}

pub struct Guest {
    pub run: Run,
    pub blocks: Blocks,
    pub memory: Memory,
    pub system: System,
    pub options: Options,
    watched: FxHashSet<u64>,
    page_lookups: u64,
}

impl Run {
    pub fn new(options: &Options, stack_pointer: u64, observers: Option<Box<Observers>>) -> Run {
        let counting = options.measure.is_none();
        Run { fuel: options.budget, block: NO_BLOCK, counting, level: stack_pointer, observers, ..Run::default() }
    }

    #[inline(always)]
    fn follow(&mut self, link: &mut Link) {
        link.count = link.count.wrapping_add(self.counting.into());
        self.fuel = self.fuel.wrapping_sub(link.instructions.into());
        self.block = link.to;
    }

    fn track_calls(&mut self, effect: StackEffect) {
        // Twice what the stack can hold, so half of these calls never returned.
        const MOST: usize = STACK_SIZE as usize / 4;
        if self.calls.len() >= MOST {
            self.calls.drain(..MOST / 2);
        }
        match effect {
            StackEffect::None => {}
            StackEffect::Call(return_address) => self.calls.push(return_address),
            StackEffect::Return => drop(self.calls.pop()),
        }
    }

    fn ask(&mut self, engine: &mut Engine, pause: Pause) {
        self.pause.get_or_insert(pause);
        self.attention = true;
        let _ = engine.emu_stop();
    }
}

impl Guest {
    pub fn new(memory: Memory, options: Options) -> Guest {
        let (run, blocks, system) = (Run::default(), Blocks::new(), System::default());
        Guest { run, blocks, memory, system, options, watched: FxHashSet::default(), page_lookups: 0 }
    }

    /// The fast path: counts the block that is about to run, unless there is more to do than that.
    /// It calls nothing, so that it need save no registers.
    #[inline(always)]
    pub fn count_block(&mut self, address: u64, size: u32) -> bool {
        let (run, Some(link)) = (&mut self.run, self.blocks.recent_link(address)) else { return false };
        if !link.joins(run.block, address, size)
            || link.needs_care
            || run.attention
            || run.fuel < link.instructions.into()
        {
            return false;
        }
        match link.effect {
            StackEffect::None => {}
            StackEffect::Call(_) if run.calls.len() == run.calls.capacity() => return false,
            StackEffect::Call(return_address) => run.calls.push(return_address),
            StackEffect::Return => drop(run.calls.pop()),
        }
        run.follow(link);
        true
    }

    /// Unicorn is about to run a block that the fast path did not count.
    pub fn on_block(&mut self, engine: &mut Engine, address: u64, size: u32) {
        if let Err(pause) = self.enter(engine, address, size) {
            self.run.ask(engine, pause);
        }
    }

    fn enter(&mut self, engine: &Engine, address: u64, size: u32) -> Result<(), Pause> {
        if self.run.attention && self.run.patching != Patching::Allowed {
            return Err(Pause::Refresh);
        }
        let (from, measure) = (self.run.block, self.options.measure);
        let link = self.blocks.link(from, address, size, |bytes| drop(self.memory.read(engine, address, bytes)));
        let to = self.blocks.links[link].to;
        self.watch_if_needed(engine, to)?;
        if measure.is_some() && self.run.counting && self.blocks.may_leave_function(from) {
            self.run.counting = engine.get(RSP) <= self.run.level;
        }
        let awaited = measure.filter(|_| !self.run.counting);

        // The block may have to stop short: at the end of the budget, a refused instruction, or the measured function.
        let code = self.blocks.code(to);
        let refused = code.last().is_some_and(|last| last.flow == Flow::Refused);
        let entry = awaited.and_then(|entry| code[1..].iter().position(|next| next.address() == entry));
        let allowed = entry.map_or(code.len() - usize::from(refused), |before| before + 1);
        let allowed = self.run.fuel.min(allowed as u64) as usize;
        let stop = match code.get(allowed) {
            None => None,
            Some(next) if allowed > 0 => return Err(Pause::RunTo(next.address())),
            Some(_) if self.run.fuel == 0 => Some(Pause::Limit),
            Some(first) => Some(Pause::Fault(crate::faults::refusal(first))),
        };

        self.run.follow(&mut self.blocks.links[link]);
        self.run.track_calls(self.blocks.links[link].effect);
        if awaited == Some(address) {
            (self.run.counting, self.run.level) = (true, engine.get(RSP));
            self.run.entries += 1;
            self.blocks.blocks[to as usize].entered += 1;
        }
        if self.run.patching == Patching::Allowed {
            self.run.patching = Patching::Running;
        }
        stop.map_or(Ok(()), Err)
    }

    /// Hands a block's alignment checks over to instruction hooks, when its entry cannot settle them.
    fn watch_if_needed(&mut self, engine: &Engine, id: BlockId) -> Result<(), Pause> {
        let block = &mut self.blocks.blocks[id as usize];
        if !block.wants_watching && block.alignment.iter().all(|remainder| remainder.is_zero(engine)) {
            return Ok(());
        }
        block.wants_watching = false;
        block.alignment.clear();
        if self.options.observes() {
            return Ok(());
        }
        let wanted = self.blocks.code(id).iter().filter(|one| one.needs_alignment || one.is_repeated_comparison());
        Err(Pause::Watch(wanted.map(|one| one.address()).filter(|&address| self.watched.insert(address)).collect()))
    }

    /// Takes back the count of the current block from `address` on, since that part did not run.
    pub fn rewind(&mut self, address: u64) -> Option<usize> {
        let first = self.blocks.find(self.run.block, address)?;
        for index in first..self.blocks.block(self.run.block).instructions.end {
            self.run.extras.at(index).unrun += u64::from(self.run.counting);
            self.run.fuel = self.run.fuel.wrapping_add(1);
        }
        self.run.block = NO_BLOCK;
        if let Some(observers) = &mut self.run.observers {
            observers.cancel(first);
        }
        Some(first)
    }

    /// Unicorn is about to run a watched instruction, or any instruction if there are observers.
    #[inline]
    pub fn on_instruction(&mut self, engine: &mut Engine, address: u64) {
        let Guest { run, blocks, memory, .. } = self;
        let next = run.cursor + 1;
        let follows =
            blocks.block(run.block).instructions.contains(&next) && blocks.instructions[next].address() == address;
        let Some(index) = (if follows { Some(next) } else { blocks.find(run.block, address) }) else { return };
        run.cursor = index;
        let instruction = &blocks.instructions[index];
        if let Some(observers) = &mut run.observers {
            observers.complete(&Moment { engine, memory, code: &blocks.instructions }, address, &mut run.extras);
        }
        if instruction.needs_alignment {
            let address = instruction.operands()[0].address(engine);
            if !address.is_multiple_of(16) {
                return run.ask(engine, Pause::Fault(Fault::Misaligned { instruction: instruction.text(), address }));
            }
        }
        let repeats = instruction.flow == Flow::Repeat;
        let idle = repeats && engine.get(RCX) == 0;
        if idle && run.counting && instruction.is_repeated_comparison() {
            run.extras.at(index).idle += 1;
        }
        run.saved_flags = (repeats || memory.has_had_writable_code).then(|| (address, engine.flags()));
        if let Some(observers) = &mut run.observers {
            let level = run.counting.then_some(run.level);
            observers.begin(&Moment { engine, memory, code: &blocks.instructions }, index, idle, level);
        }
    }

    /// Unicorn asks where a page is. Code is never writable and executable at once in its eyes,
    /// which keeps it from checking every store for changed code.
    pub fn on_page_lookup(&mut self, engine: &mut Engine, address: u64, kind: MemType) -> Option<TlbEntry> {
        let page = page_of(address);
        let found = self.memory.open(engine, page, self.run.patching != Patching::No).filter(|found| match kind {
            MemType::WRITE => found.rights.write,
            MemType::FETCH => found.rights.execute,
            _ => true,
        });
        let Some(found) = found else {
            let access = if kind == MemType::WRITE { Access::Write } else { Access::Read };
            let fault =
                if kind == MemType::FETCH { Pause::FetchFault { page } } else { Pause::PageFault { page, access } };
            self.run.pause.get_or_insert(fault);
            return None;
        };
        // A lookup in the middle of a hooked `rep` makes Unicorn misread the flags.
        if let Some((at, flags)) = self.run.saved_flags
            && kind != MemType::FETCH
            && self.blocks.instructions[self.run.cursor].flow == Flow::Repeat
            && engine.rip() == at
        {
            engine.set_flags(flags);
        }
        // Unicorn's table of pages grows only when it is flushed, and a large array overflows it.
        self.page_lookups += 1;
        if self.page_lookups >= 1024 && self.page_lookups.is_power_of_two() {
            (self.memory.stale_pages, self.run.attention) = (true, true);
        }
        let right = |granted: bool, right: Prot| if granted { right } else { Prot::NONE };
        let perms = Prot::READ | right(found.rights.write, Prot::WRITE) | right(found.rights.execute, Prot::EXEC);
        Some(TlbEntry { paddr: found.frame, perms })
    }

    pub fn on_system_call(&mut self, engine: &mut Engine) {
        let executed = self.options.budget - self.run.fuel;
        match self.system.serve(engine, &mut self.memory, &self.options, executed) {
            Reply::Value(value) => {
                engine.set(RAX, value as u64);
                engine.set(RCX, self.blocks.block(self.run.block).addresses.end);
                engine.set(R11, engine.flags());
                self.run.attention |= self.memory.stale_pages;
            }
            Reply::Exit(status) => self.run.ask(engine, Pause::Exit(status)),
            Reply::Fault(fault) => self.run.ask(engine, Pause::Fault(fault)),
        }
    }

    pub fn on_exception(&mut self, engine: &mut Engine, number: u32) {
        self.run.ask(engine, Pause::Exception(number));
    }
}
