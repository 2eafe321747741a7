//! A guest with its memory, which runs from its entry or takes calls.

use crate::abi::{self, Argument};
use crate::cpu::{self, Engine, RSP, Registers};
use crate::driver::Driver;
use crate::guest::{Guest, Run};
use crate::layout::THREAD_PAGE;
use crate::memory::{Memory, Saved};
use crate::observe::Observers;
use crate::streams::{Input, Streams};
use crate::{Error, Executable, Options, Outcome, Stop, tally};
use std::mem::take;
use unicorn_engine::Context;

/// It stays usable after any stop. It cannot move between threads; make one on each.
pub struct Machine {
    /// The processor at the start. Restoring it also clears what Unicorn remembers of earlier faults.
    fresh: Context,
    driver: Driver,
    entry: u64,
}

/// The guest's memory, its clock and its place in standard input, at one moment.
#[derive(Clone)]
pub struct Snapshot {
    memory: Saved,
    clock: u64,
    input_position: usize,
}

impl Machine {
    pub fn new(executable: &Executable, options: &Options) -> Result<Machine, Error> {
        options.check()?;
        let mut engine = cpu::start()?;
        let mut memory = Memory::new();
        memory.load(executable)?;
        memory.write(&mut engine, THREAD_PAGE, &abi::thread_block())?;
        let fresh = engine.context_init()?;
        let driver = Driver::new(engine, Guest::new(memory, options.clone()))?;
        Ok(Machine { fresh, driver, entry: executable.entry() })
    }

    /// Runs from the entry point. `arguments` begins with the program's name.
    pub fn run(&mut self, arguments: &[String]) -> Outcome {
        self.execute(self.entry, &|engine, memory| abi::start_process(engine, memory, arguments))
    }

    /// Calls a function on the memory as it is now, with junk in every register that holds no argument.
    /// Counts and models start afresh, and cover the whole call unless a measured function is set.
    pub fn call(&mut self, function: u64, arguments: &[Argument]) -> Outcome {
        self.execute(function, &|engine, memory| abi::start_call(engine, memory, arguments))
    }

    pub fn set_stdin(&mut self, bytes: &[u8]) {
        self.driver.guest.borrow_mut().system.input = Input::new(bytes.to_vec(), None);
    }

    pub fn connect(&mut self, streams: Streams) {
        let system = &mut self.driver.guest.borrow_mut().system;
        if streams.input.is_some() {
            system.input = Input::new(Vec::new(), streams.input);
        }
        system.outputs.echo = streams.echo;
    }

    pub fn set_budget(&mut self, budget: u64) {
        self.driver.guest.borrow_mut().options.budget = budget;
    }

    pub fn set_measure(&mut self, function: Option<u64>) {
        self.driver.guest.borrow_mut().options.measure = function;
    }

    /// Makes a buffer that holds `bytes` and ends as near to an unmapped page as `align` lets it.
    pub fn allocate(&mut self, bytes: &[u8], align: u64) -> Result<u64, Error> {
        let address = self.driver.guest.borrow_mut().memory.allocate(bytes.len() as u64, align)?;
        self.write(address, bytes)?;
        Ok(address)
    }

    pub fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Error> {
        let memory = &self.driver.guest.borrow().memory;
        if !memory.has(address, length as u64, false) {
            return Err(Error::Unmapped(address));
        }
        let mut bytes = vec![0; length];
        memory.read(&self.driver.engine, address, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes even to read-only memory and code.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        self.driver.guest.borrow_mut().memory.write(&mut self.driver.engine, address, bytes)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let guest = self.driver.guest.borrow();
        Snapshot {
            memory: guest.memory.save(&self.driver.engine),
            clock: guest.system.clock,
            input_position: guest.system.input.position,
        }
    }

    /// Puts memory back as it was, which also frees the buffers allocated since.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let mut guest = self.driver.guest.borrow_mut();
        guest.memory.restore(&mut self.driver.engine, &snapshot.memory);
        (guest.system.clock, guest.system.input.position) = (snapshot.clock, snapshot.input_position);
    }

    /// Adds another executable's segments, which must share no page with those already here.
    pub fn load(&mut self, executable: &Executable) -> Result<(), Error> {
        self.driver.guest.borrow_mut().memory.load(executable)
    }

    /// Which steps are worth keeping is known only at the end, so a long run is repeated to record them.
    fn execute(&mut self, address: u64, set_up: &dyn Fn(&mut Engine, &mut Memory)) -> Outcome {
        let options = self.driver.guest.borrow().options.clone();
        let before = options.steps.map(|_| self.snapshot());
        let (mut outcome, observers) = self.pass(address, set_up, Observers::new(&options));
        let Some(observers) = observers else { return outcome };
        outcome.regions = observers.regions();
        outcome.trace = match (observers.for_second_pass(), before) {
            (Some(recorder), Some(before)) => {
                self.restore(&before);
                let echo = self.driver.guest.borrow_mut().system.outputs.echo.take();
                let (_, observers) = self.pass(address, set_up, Some(recorder));
                self.driver.guest.borrow_mut().system.outputs.echo = echo;
                observers.and_then(|observers| observers.into_trace())
            }
            _ => observers.into_trace(),
        };
        outcome
    }

    fn pass(
        &mut self,
        address: u64,
        set_up: &dyn Fn(&mut Engine, &mut Memory),
        observers: Option<Box<Observers>>,
    ) -> (Outcome, Option<Box<Observers>>) {
        let Driver { engine, guest, .. } = &mut self.driver;
        // The context came from this engine, so it fits.
        let _ = engine.context_restore(&self.fresh);
        set_up(engine, &mut guest.borrow_mut().memory);
        let stack_pointer = engine.get(RSP);
        let run = Run::new(&guest.borrow().options, stack_pointer, observers);
        guest.borrow_mut().run = run;

        let mut stop = self.driver.run(address);

        let (engine, guest) = (&self.driver.engine, &mut *self.driver.guest.borrow_mut());
        if let Stop::Return(returned) = &mut stop {
            *returned = abi::returned(engine, stack_pointer);
        }
        let run = take(&mut guest.run);
        guest.system.clock += guest.options.budget - run.fuel;
        let (sites, edges) = tally::take(&mut guest.blocks, run.extras);
        let [stdout, stderr] = take(&mut guest.system.outputs.kept);
        let outcome = Outcome {
            stop,
            stdout,
            stderr,
            entries: run.entries,
            totals: sites.iter().map(|site| site.counts).sum(),
            sites,
            edges,
            patches: guest.memory.take_patches(engine),
            regions: None,
            trace: None,
        };
        (outcome, run.observers)
    }
}
