//! The guest's standard streams.

use crate::Output;
use std::io::{BufRead, BufReader, Read, Write};

/// Live ends for the guest's streams.
#[derive(Default)]
pub struct Streams {
    /// Left alone until the guest reads.
    pub input: Option<Box<dyn Read>>,
    /// Standard output and error also go here, as they are written and within the same bound.
    pub echo: Option<[Box<dyn Write>; 2]>,
}

#[derive(Default)]
pub struct Input {
    /// All that has arrived, so that a run can be repeated.
    arrived: Vec<u8>,
    source: Option<BufReader<Box<dyn Read>>>,
    pub position: usize,
}

impl Input {
    pub fn new(bytes: Vec<u8>, source: Option<Box<dyn Read>>) -> Input {
        Input { arrived: bytes, source: source.map(BufReader::new), position: 0 }
    }

    /// Up to `most` bytes, but no more than a line, as a terminal gives them. Counts then never
    /// depend on how a pipe happens to deliver the input.
    pub fn peek(&mut self, most: u64) -> &[u8] {
        let waiting = self.arrived.get(self.position..).unwrap_or_default();
        let missing = most.saturating_sub(waiting.len() as u64);
        if let Some(source) = self.source.as_mut().filter(|_| missing > 0 && !waiting.contains(&b'\n')) {
            // An error ends the input, as it would for a C program.
            if source.take(missing).read_until(b'\n', &mut self.arrived).unwrap_or(0) == 0 {
                self.source = None;
            }
        }
        let waiting = self.arrived.get(self.position..).unwrap_or_default();
        let wanted = &waiting[..most.min(waiting.len() as u64) as usize];
        wanted.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Outputs {
    pub kept: [Output; 2],
    pub echo: Option<[Box<dyn Write>; 2]>,
}

impl Outputs {
    /// Adds `bytes` to standard output (0) or error (1), and notes how many more did not fit.
    pub fn add(&mut self, stream: usize, bytes: &[u8], dropped: u64) {
        self.kept[stream].bytes.extend(bytes);
        self.kept[stream].dropped += dropped;
        if let Some(echo) = self.echo.as_mut().filter(|_| !bytes.is_empty()) {
            // A reader that has gone away must not change what is counted.
            let _ = echo[stream].write_all(bytes).and_then(|()| echo[stream].flush());
        }
    }
}
