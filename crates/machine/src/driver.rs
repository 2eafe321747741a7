//! Starts the engine, and deals with each pause until the run is over.

use crate::block_hook::BlockHook;
use crate::blocks::Blocks;
use crate::cpu::{Engine, Registers};
use crate::guest::{Guest, Patching, Pause};
use crate::instruction::{Decoded, Flow};
use crate::layout::{PAGE, RETURN_ADDRESS, page_of};
use crate::observe::Moment;
use crate::{Access, Error, Fault, Returned, Stop, faults, hazards};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use unicorn_engine::X86Insn;

/// Each store to code costs a new translation, which the budget does not pay for.
const MOST_CODE_STORES: u64 = 20_000;

const INVALID_OPCODE: u32 = 6;

/// Unicorn takes a range that ends before it begins for all addresses.
const EVERYWHERE: (u64, u64) = (1, 0);

/// The engine's hooks borrow `guest`, so nothing here holds it while the engine may call them.
pub struct Driver {
    pub engine: Engine<'static>,
    pub guest: Rc<RefCell<Guest>>,
    hazards: BTreeSet<u64>,
    _block_hook: Rc<BlockHook>,
}

impl Driver {
    /// Hooks come first: code that is already translated would ignore them.
    pub fn new(engine: Engine<'static>, guest: Guest) -> Result<Driver, Error> {
        let observes = guest.options.observes();
        let guest = Rc::new(RefCell::new(guest));
        let mut driver =
            Driver { _block_hook: BlockHook::install(&engine, &guest)?, engine, guest, hazards: BTreeSet::new() };
        let (engine, (begin, end)) = (&mut driver.engine, EVERYWHERE);
        let guest = driver.guest.clone();
        engine.add_tlb_hook(begin, end, move |engine, at, kind| guest.borrow_mut().on_page_lookup(engine, at, kind))?;
        let guest = driver.guest.clone();
        engine
            .add_insn_sys_hook(X86Insn::SYSCALL, begin, end, move |engine| guest.borrow_mut().on_system_call(engine))?;
        let guest = driver.guest.clone();
        engine.add_intr_hook(move |engine, number| guest.borrow_mut().on_exception(engine, number))?;
        if observes {
            driver.hook_instructions(EVERYWHERE)?;
        }
        Ok(driver)
    }

    /// Runs from `address` to a stop. The caller fills in what a function returned.
    pub fn run(&mut self, mut address: u64) -> Stop {
        if self.guest.borrow().memory.stale_code {
            self.guest.borrow_mut().blocks = Blocks::new();
        }
        {
            let guest = &mut *self.guest.borrow_mut();
            guest.blocks.set_measured(guest.options.measure);
        }
        let (mut until, mut code_stores) = (None, 0);
        let mut patching = None;
        let pause = loop {
            self.refresh();
            let pause = self.resume(address, until.take(), patching.take());
            address = self.engine.rip();
            match pause {
                Pause::Refresh => {}
                Pause::RunTo(end) => until = Some(end),
                Pause::Watch(instructions) => {
                    for &at in &instructions {
                        // Adding a hook fails only when the host is out of memory.
                        let _ = self.hook_instructions((at, at));
                        self.forget_translations(at..at + 1);
                    }
                }
                Pause::PageFault { page, access: Access::Write } if self.is_writable(page) => {
                    code_stores += 1;
                    if code_stores > MOST_CODE_STORES {
                        break Pause::Fault(Fault::TooManyPatches { most: MOST_CODE_STORES });
                    }
                    let Some(store) = self.take_back(address) else { break pause };
                    (until, patching) = ((store.flow == Flow::Next).then(|| store.end()), Some(page));
                }
                _ => break pause,
            }
        };
        self.conclude(pause)
    }

    /// Runs the engine once, at most up to `until` in the first block. A store to the page `patching` is let through.
    fn resume(&mut self, address: u64, until: Option<u64>, patching: Option<u64>) -> Pause {
        if until.is_some() {
            self.forget_translations(address..address + 1);
        }
        let before = patching.map(|page| {
            let guest = &mut *self.guest.borrow_mut();
            (guest.run.patching, guest.run.attention) = (Patching::Allowed, true);
            // A store can reach over the end of its page.
            [page, page + PAGE].map(|page| (page, guest.memory.page_bytes(&self.engine, page)))
        });
        let exits: Vec<u64> = self.hazards.iter().copied().chain(until).collect();
        // The hooks record more about a failure than its error code says.
        let _ = self.engine.ctl_set_exits(&exits).and_then(|()| self.engine.emu_start(address, 0, 0, 0));
        let pause = self.guest.borrow_mut().run.pause.take();
        let rip = self.engine.rip();
        for &exit in exits.iter().filter(|&&exit| exit == rip || Some(exit) == until) {
            self.forget_translations(exit - 1..exit + 1);
        }
        for (page, before) in before.into_iter().flatten() {
            self.forget_changed_code(page, &before[..]);
        }
        match pause {
            // On its way out Unicorn looks up the byte before each exit, which may not be code.
            None | Some(Pause::FetchFault { .. }) if self.hazards.contains(&rip) => {
                Pause::Fault(Fault::Refused { instruction: "lock bt".into() })
            }
            None | Some(Pause::FetchFault { .. }) if until == Some(rip) => Pause::Refresh,
            // Unicorn did not know the instruction.
            None => Pause::Exception(INVALID_OPCODE),
            Some(pause) => pause,
        }
    }

    fn conclude(&mut self, pause: Pause) -> Stop {
        let (engine, guest) = (&self.engine, &mut *self.guest.borrow_mut());
        let rip = engine.rip();
        let last = guest.blocks.last(guest.run.block).copied();
        // A system call leaves `%rip` after itself, even if it is refused.
        let refused_call = matches!(pause, Pause::Fault(Fault::SystemCall { .. } | Fault::Abort))
            && last.is_some_and(|last| last.flow == Flow::SystemCall);
        let completed = matches!(pause, Pause::Exit(_) | Pause::FetchFault { .. });
        let address = last.filter(|_| completed || refused_call).map_or(rip, |last| last.address());
        let faulting = if completed { None } else { guest.rewind(address) };
        let Guest { run, memory, blocks, options, .. } = guest;
        if let Some(observers) = &mut run.observers {
            observers.complete(&Moment { engine, memory, code: &blocks.instructions }, rip, &mut run.extras);
        }
        let live_calls = || faults::backtrace(address, &faults::live_calls(engine, memory, &run.calls));
        let fault = match (pause, faulting.map(|index| &blocks.instructions[index])) {
            (Pause::Exit(status), _) => return Stop::Exit(status),
            (Pause::Limit, _) => return Stop::Limit { budget: options.budget, at: live_calls() },
            (Pause::FetchFault { .. }, _) if rip == RETURN_ADDRESS => return Stop::Return(Returned::default()),
            // The stack itself may be what was overwritten, so it cannot vouch for the calls.
            (Pause::FetchFault { page }, _) => {
                let fault = Fault::WildJump { target: if page_of(rip) == page { rip } else { page } };
                return Stop::Fault { fault, at: faults::backtrace(address, &run.calls) };
            }
            (Pause::Fault(fault), _) => fault,
            (Pause::PageFault { page, access }, Some(at)) => faults::page_fault(engine, memory, at, page, access),
            (Pause::Exception(number), Some(at)) => faults::exception(engine, memory, at, number),
            _ => Fault::WildJump { target: rip },
        };
        Stop::Fault { fault, at: live_calls() }
    }

    /// Undoes the count of an instruction that could not finish, so that it can run again.
    fn take_back(&mut self, address: u64) -> Option<Decoded> {
        let guest = &mut *self.guest.borrow_mut();
        if let Some((_, flags)) = guest.run.saved_flags.filter(|&(at, _)| at == address) {
            self.engine.set_flags(flags);
        }
        guest.rewind(address).map(|index| guest.blocks.instructions[index])
    }

    fn is_writable(&self, page: u64) -> bool {
        self.guest.borrow().memory.rights(page).is_some_and(|rights| rights.write)
    }

    fn hook_instructions(&mut self, (first, last): (u64, u64)) -> Result<(), Error> {
        let guest = self.guest.clone();
        self.engine.add_code_hook(first, last, move |engine, at, _| guest.borrow_mut().on_instruction(engine, at))?;
        Ok(())
    }

    fn refresh(&mut self) {
        let guest = &mut *self.guest.borrow_mut();
        if std::mem::take(&mut guest.memory.stale_code) {
            guest.blocks.retire(0..u64::MAX);
            let _ = self.engine.ctl_flush_tb();
            self.hazards.clear();
            guest.memory.new_code = guest.memory.all_code();
        }
        for code in std::mem::take(&mut guest.memory.new_code) {
            hazards::update(&mut self.hazards, &self.engine, &guest.memory, code);
        }
        if std::mem::take(&mut guest.memory.stale_pages) {
            let _ = self.engine.ctl_flush_tlb();
        }
        (guest.run.attention, guest.run.patching) = (false, Patching::No);
    }

    fn forget_changed_code(&mut self, page: u64, before: &[u8]) {
        let after = self.guest.borrow().memory.page_bytes(&self.engine, page);
        let mut changed = (page..).zip(before.iter().zip(after.iter())).filter(|(_, (a, b))| a != b).map(|(at, _)| at);
        if let Some(first) = changed.next() {
            let changed = first..changed.last().unwrap_or(first) + 1;
            self.guest.borrow_mut().blocks.retire(changed.clone());
            self.guest.borrow_mut().memory.new_code.push(changed.clone());
            self.forget_translations(changed);
        }
        self.guest.borrow_mut().memory.stale_pages = true;
    }

    /// Unicorn finds translations through the page table, so this goes page by page.
    fn forget_translations(&mut self, range: Range<u64>) {
        for page in (page_of(range.start)..range.end).step_by(PAGE as usize) {
            if self.guest.borrow().memory.rights(page).is_some_and(|rights| rights.execute) {
                let _ = self.engine.ctl_remove_cache(range.start.max(page), range.end.min(page + PAGE));
            }
        }
    }
}
