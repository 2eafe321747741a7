//! Turns what the machine saw, which is all addresses, into a report about the program.

mod arrays;
mod flow;
mod listing;
mod registers;
mod stack;
mod steps;

use crate::Wanted;
use crate::code_map::{CodeMap, Owner};
use crate::report::{Caller, Counts, Function, Line, Report, Stop, Trouble};
use optbook_base::{Place, Symbol};
use optbook_machine::{Backtrace, Fault, Outcome};
use std::collections::BTreeMap;

/// The exit statuses that a shell shows after SIGILL, SIGABRT, SIGFPE, SIGSEGV and SIGXCPU.
const ILLEGAL: u8 = 132;
const ABORTED: u8 = 134;
const ARITHMETIC: u8 = 136;
const SEGMENTATION: u8 = 139;
const OUT_OF_TIME: u8 = 152;

/// The parts of a report that follow from the executable and from one run of it, if there was one.
pub fn report(code: &CodeMap, outcome: Option<&Outcome>, wanted: Wanted) -> Report {
    let mut report = Report { functions: functions(code, outcome, wanted), ..Report::default() };
    let Some(outcome) = outcome else { return report };
    (report.stop, report.exit_code) = match &outcome.stop {
        optbook_machine::Stop::Exit(status) => (Stop::Exit, *status),
        optbook_machine::Stop::Return(_) => (Stop::Exit, 0),
        optbook_machine::Stop::Limit { .. } => (Stop::Limit, OUT_OF_TIME),
        optbook_machine::Stop::Fault { fault, .. } => match fault {
            Fault::Abort => (Stop::Fault, ABORTED),
            Fault::DivisionByZero | Fault::DivisionOverflow => (Stop::Fault, ARITHMETIC),
            Fault::Refused { .. } | Fault::SystemCall { .. } => (Stop::Fault, ILLEGAL),
            _ => (Stop::Fault, SEGMENTATION),
        },
    };
    report.stdout = String::from_utf8_lossy(&outcome.stdout.bytes).into();
    report.stderr = String::from_utf8_lossy(&outcome.stderr.bytes).into();
    report.output_dropped = outcome.stdout.dropped + outcome.stderr.dropped;
    report.counts = outcome.totals;
    report.regions = outcome.regions;
    report.lines = lines(code, outcome);
    report.trouble = outcome.stop.message().zip(outcome.stop.backtrace()).map(|(message, at)| Trouble {
        message,
        instruction: code.function_at(at.address).map(|_| listing::plain_text(code, at.address)),
        stack: callers(code, at),
        omitted: at.omitted,
    });
    report.steps = outcome.trace.as_ref().map(|trace| steps::steps(code, trace, outcome.totals.instructions));
    report
}

fn functions(code: &CodeMap, outcome: Option<&Outcome>, wanted: Wanted) -> Vec<Function> {
    let mut counts = vec![Counts::default(); code.functions.len()];
    for site in outcome.iter().flat_map(|outcome| &outcome.sites) {
        if let Some(index) = code.function_index(site.address) {
            counts[index] += site.counts;
        }
    }
    let has_steps = outcome.is_some_and(|outcome| outcome.trace.is_some());
    let mut lister = None;
    let mut functions = Vec::new();
    for (placed, counts) in code.functions.iter().zip(counts) {
        let is_library = placed.owner == Owner::Library;
        if placed.owner == Owner::Harness || is_library && counts.instructions == 0 {
            continue;
        }
        let (address, size) = (placed.addresses.start, placed.addresses.end - placed.addresses.start);
        let defined = code.listed(placed).map(|(_, listed)| listed.function.place).filter(|place| place.is_known());
        let place = defined.or_else(|| code.place(address));
        let mut function =
            Function { name: placed.name, place, is_library, address, size, counts, ..Function::default() };
        if has_steps || if is_library { wanted.library_listing } else { wanted.listing } {
            lister.get_or_insert_with(|| listing::Lister::new(code, outcome)).list(placed, &mut function);
        }
        functions.push(function);
    }
    functions.sort_by_key(|function| function.is_library);
    functions
}

fn lines(code: &CodeMap, outcome: &Outcome) -> Vec<Line> {
    let mut lines: BTreeMap<(Symbol, u32), Counts> = BTreeMap::new();
    for site in &outcome.sites {
        if let Some(place) = code.place(site.address) {
            *lines.entry((place.file, place.line)).or_default() += site.counts;
        }
    }
    let line = |((file, line), counts)| {
        let source = code.line(Place::new(file, line, 1, 0)).unwrap_or_default().into();
        Line { file, line, source, counts }
    };
    lines.into_iter().map(line).collect()
}

fn callers(code: &CodeMap, backtrace: &Backtrace) -> Vec<Caller> {
    let mut stack = Vec::new();
    // A return address is the instruction after the call.
    for address in [backtrace.address].into_iter().chain(backtrace.callers.iter().map(|after| after.wrapping_sub(1))) {
        let Some(function) = code.function_at(address).filter(|function| function.owner != Owner::Harness) else {
            continue;
        };
        let mut push = |name, place: Option<Place>| {
            let source = place.and_then(|place| code.line(place)).map(|line| line.trim().into());
            stack.push(Caller { function: name, place, source, is_library: function.owner == Owner::Library });
        };
        let mut place = code.place(address);
        for (callee, call) in code.annotated(address).map(|annotated| annotated.inlined()).unwrap_or_default() {
            push(callee, place.replace(call));
        }
        push(function.name, place);
    }
    stack
}
