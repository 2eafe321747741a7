//! A run's counts as a profile for the optimizer. They are exact, and need no instrumented build.

use crate::code_map::{CodeMap, Owner};
use crate::harness;
use optbook_base::{Origin, Sources};
use optbook_machine::Outcome;
use optbook_opt::{Call, Profile, Sample};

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
