//! A run's counts as a profile for the optimizer. They are exact, and need no instrumented build.

use crate::code_map::{CodeMap, Owner};
use crate::{Experiment, Wanted, harness};
use optbook_base::{Origin, Sources};
use optbook_machine::{Outcome, Streams};
use optbook_opt::{Call, Profile, Sample};
use std::cell::RefCell;
use std::io::Read;
use std::rc::Rc;

pub fn record(code: &CodeMap, outcome: &Outcome) -> String {
    let count_at = |address: u64| {
        outcome
            .sites
            .binary_search_by_key(&address, |site| site.address)
            .map_or(0, |at| outcome.sites[at].counts.instructions)
    };
    let mut samples = Vec::new();
    for placed in code.functions.iter().filter(|function| function.owner == Owner::User) {
        let sample = |origin, address| Sample { function: placed.name, origin, count: count_at(address) };
        match code.listed(placed) {
            Some((_, listed)) => samples.extend(
                listed
                    .instructions
                    .iter()
                    .filter(|each| !each.is_padding)
                    .map(|each| sample(each.annotation.origin, placed.addresses.start + u64::from(each.offset))),
            ),
            None => samples.extend(placed.addresses.clone().map(|address| sample(Origin::default(), address))),
        }
    }
    let calls = outcome.edges.iter().filter_map(|edge| {
        let (caller, callee) = (code.function_at(edge.from)?, code.function_at(edge.to)?);
        let is_call = edge.to == callee.addresses.start && caller.owner == Owner::User;
        is_call.then_some(Call { caller: caller.name, callee: callee.name, count: edge.count })
    });
    // A profile must fit whatever call is measured with it.
    let mut sources = Sources::default();
    code.sources
        .iter()
        .filter(|(file, _)| *file != harness::FILE)
        .for_each(|(file, text)| sources.add(file, text.clone()));
    Profile::record(&sources, samples, calls).to_json()
}

/// How many times more instructions unoptimized code may take.
const SLOWDOWN: u64 = 8;

/// Optimized code copies, merges and removes parts of the source, so their exact counts come from running the program
/// again at `-O0`. This keeps what the first run reads, for the second.
pub struct Replay(Rc<RefCell<Vec<u8>>>);

impl Replay {
    pub fn of(streams: &mut Streams) -> Replay {
        let kept = Rc::<RefCell<Vec<u8>>>::default();
        streams.input = streams.input.take().map(|input| Box::new(Tee(input, kept.clone())) as Box<dyn Read>);
        Replay(kept)
    }

    pub fn unoptimized(self, experiment: &Experiment) -> Experiment {
        let machine = optbook_machine::Options {
            budget: experiment.machine.budget.saturating_mul(SLOWDOWN),
            ..Default::default()
        };
        let mut plain =
            Experiment { machine, wanted: Wanted { profile: true, ..Wanted::default() }, ..experiment.clone() };
        plain.recipe.flags.push("-O0".into());
        plain.stdin.extend(self.0.take());
        plain
    }
}

struct Tee(Box<dyn Read>, Rc<RefCell<Vec<u8>>>);

impl Read for Tee {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.borrow_mut().extend(&buffer[..length]))
    }
}
