//! Which passes each level runs, and in what order.

use crate::Level::{self, *};
use crate::{Pass, Settings, Stage};

/// A pass, and the levels that run it at this point.
type Row = (&'static str, &'static [Level]);

const ALL: &[Level] = &[O0, Og, O1, Os, O2, O3];
const FROM_OG: &[Level] = &[Og, O1, Os, O2, O3];

/// Cleans each function up, so that the inliner sees its true size.
const EARLY: &[Row] = &[("dce", FROM_OG)];

/// Inlines, and then makes use of what the callers know.
const ACROSS_CALLS: &[Row] = &[("constant-p", ALL)];

const LOOPS: &[Row] = &[];

/// Cleans up after the loop passes, and shapes the code for the machine.
const LATE: &[Row] = &[("dce", FROM_OG)];

/// The steps that [`optimize`](crate::optimize) takes with these settings.
pub fn pipeline(settings: &Settings) -> Vec<&'static Pass> {
    let phases: &[&[Row]] = match settings.stage {
        Stage::Whole => &[EARLY, ACROSS_CALLS, LOOPS, LATE],
        Stage::BeforeLink => &[EARLY],
        Stage::Link => &[ACROSS_CALLS, LOOPS, LATE],
    };
    let rows = phases.iter().copied().flatten().filter(|(_, levels)| levels.contains(&settings.level));
    let names: Vec<&str> = match &settings.passes {
        Some(names) => names.iter().map(|name| name.as_str()).collect(),
        None => rows.map(|&(name, _)| name).collect(),
    };
    let enabled = names.into_iter().filter(|&name| !settings.disabled.iter().any(|disabled| *disabled == name));
    enabled.map(|name| Pass::named(name).unwrap_or_else(|| panic!("there is no pass named `{name}`"))).collect()
}
