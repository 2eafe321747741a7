//! Exact counts from one run of a program, and their use in compiling it again.
//!
//! Counts are kept by place in the source, so a profile of any build fits any other. Each file is known by a
//! fingerprint of its text, so a profile of other source is noticed.

pub mod apply;
mod order;

use optbook_base::{Cause, Diagnostic, InlineSiteId, OrderedMap, Origin, Place, Sources, Symbol};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::Xxh3Default;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    version: u32,
    files: Vec<File>,
    functions: Vec<Activity>,
    calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct File {
    name: Symbol,
    fingerprint: String,
    /// A line, a column, a length, and how often the code there ran.
    counts: Vec<(u32, u16, u16, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Activity {
    name: Symbol,
    /// How many instructions it executed.
    instructions: u64,
}

/// How often one function called another, or jumped to it in a tail call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub caller: Symbol,
    pub callee: Symbol,
    pub count: u64,
}

/// One machine instruction, and how often it ran.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub function: Symbol,
    pub origin: Origin,
    pub count: u64,
}

impl Profile {
    /// `samples` should cover the instructions that never ran too, since that is how cold code is recognized.
    pub fn record(
        sources: &Sources,
        samples: impl IntoIterator<Item = Sample>,
        calls: impl IntoIterator<Item = Call>,
    ) -> Profile {
        let mut executed: BTreeMap<Symbol, u64> = BTreeMap::new();
        // Several instructions serve one place, so it ran as often as the busiest. Each inlined copy counts apart.
        let mut copies: OrderedMap<(Symbol, Option<InlineSiteId>, Place), u64> = OrderedMap::default();
        for Sample { function, origin, count } in samples {
            *executed.entry(function).or_default() += count;
            // The allocator puts these wherever it likes.
            if origin.place.is_known()
                && !matches!(origin.cause, Cause::Spill | Cause::Reload | Cause::Rematerialize | Cause::Copy)
            {
                let runs = copies.entry((function, origin.inlined_at, origin.place)).or_default();
                *runs = count.max(*runs);
            }
        }
        let mut places: OrderedMap<Symbol, BTreeMap<Place, u64>> = OrderedMap::default();
        for ((_, _, place), count) in copies {
            *places.entry(place.file).or_default().entry(place).or_default() += count;
        }
        let file = |(name, text): (Symbol, &std::sync::Arc<str>)| {
            let counts = places
                .get(&name)
                .into_iter()
                .flatten()
                .map(|(place, &count)| (place.line, place.column, place.length, count));
            File { name, fingerprint: fingerprint(text), counts: counts.collect() }
        };
        let mut edges: BTreeMap<(Symbol, Symbol), u64> = BTreeMap::new();
        calls
            .into_iter()
            .filter(|call| call.count > 0)
            .for_each(|call| *edges.entry((call.caller, call.callee)).or_default() += call.count);
        Profile {
            version: VERSION,
            files: sources.iter().map(file).collect(),
            functions: executed
                .into_iter()
                .filter(|&(_, count)| count > 0)
                .map(|(name, instructions)| Activity { name, instructions })
                .collect(),
            calls: edges.into_iter().map(|((caller, callee), count)| Call { caller, callee, count }).collect(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a profile is plain data") + "\n"
    }

    /// Reads the text of the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Profile, Diagnostic> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let again = "record it again with `optbook run --profile-out`";
        let damaged = |error: serde_json::Error| {
            Diagnostic::general(format!("`{name}` is not a profile, or is damaged: {error}")).help(again)
        };
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            let message =
                format!("`{name}` is a profile of version {version}, and this compiler reads version {VERSION}");
            return Err(Diagnostic::general(message).help(again));
        }
        serde_json::from_str(text).map_err(damaged)
    }

    /// The profile for compiling `main`, which read `sources`, under the names that those files now have. If it is
    /// a profile of other source, the error is a warning that says so.
    pub fn fitted_to(&self, main: Symbol, sources: &Sources) -> Result<Profile, Diagnostic> {
        let mut files = Vec::new();
        for (name, text) in sources.iter() {
            let fingerprint = fingerprint(text);
            let namesake = self.files.iter().find(|file| file.name == name);
            match namesake.into_iter().chain(&self.files).find(|file| file.fingerprint == fingerprint) {
                Some(file) => files.push(File { name, ..file.clone() }),
                // `<command line>` and `<call>` are no source: a profile is meant for other flags and other calls.
                None if name == main || (namesake.is_some() && !name.as_str().starts_with('<')) => {
                    let message = format!(
                        "the profile was not applied to `{main}`: it was recorded from other source than this `{name}`"
                    );
                    return Err(Diagnostic::warning(Place::default(), message)
                        .help("record it again with `optbook run --profile-out`"));
                }
                None => {}
            }
        }
        Ok(Profile { version: self.version, files, functions: self.functions.clone(), calls: self.calls.clone() })
    }
}

/// Line endings are no part of it.
fn fingerprint(text: &str) -> String {
    let mut hash = Xxh3Default::new();
    text.lines().flat_map(|line| [line, "\n"]).for_each(|part| hash.update(part.as_bytes()));
    format!("{:016x}", hash.digest())
}
