//! A guest with its memory, which runs from its entry or takes calls.

use crate::{Error, Executable, Options, Outcome};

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

/// It stays usable after any stop. It cannot move between threads; make one on each.
pub struct Machine {
    options: Options,
}

/// The guest's memory at one moment.
#[derive(Clone)]
pub struct Snapshot {}

impl Machine {
    pub fn new(executable: &Executable, options: &Options) -> Result<Machine, Error> {
        let _ =
            (executable.segments().iter().map(|s| (s.writable, s.executable)), Machine { options: options.clone() });
        Err(Error::Emulator("it is not connected".into()))
    }

    /// Runs from the entry point. `arguments` begins with the program's name.
    pub fn run(&mut self, _arguments: &[String]) -> Outcome {
        unreachable!()
    }

    /// Calls a function on the memory as it is now, with junk in every register that holds no argument.
    /// Counts and models start afresh, and cover the whole call unless a measured function is set.
    pub fn call(&mut self, _function: u64, _arguments: &[Argument]) -> Outcome {
        unreachable!()
    }

    pub fn set_stdin(&mut self, _bytes: &[u8]) {}

    pub fn set_budget(&mut self, budget: u64) {
        self.options.budget = budget;
    }

    pub fn set_measure(&mut self, function: Option<u64>) {
        self.options.measure = function;
    }

    /// Makes a buffer that holds `bytes` and ends as near to an unmapped page as `align` lets it.
    pub fn allocate(&mut self, _bytes: &[u8], _align: u64) -> Result<u64, Error> {
        unreachable!()
    }

    pub fn read(&self, _address: u64, _length: usize) -> Result<Vec<u8>, Error> {
        unreachable!()
    }

    /// Writes even to read-only memory and code.
    pub fn write(&mut self, _address: u64, _bytes: &[u8]) -> Result<(), Error> {
        unreachable!()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot {}
    }

    /// Puts memory back as it was, which also frees the buffers allocated since.
    pub fn restore(&mut self, _snapshot: &Snapshot) {}

    /// Adds another executable's segments, which must share no page with those already here.
    pub fn load(&mut self, _executable: &Executable) -> Result<(), Error> {
        unreachable!()
    }
}
