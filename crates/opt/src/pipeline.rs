//! Which passes each level runs, and in what order.

use crate::Level::{self, *};
use crate::{Pass, Settings, Stage};

/// A pass, and the levels that run it at this point.
type Row = (&'static str, &'static [Level]);

const ALL: &[Level] = &[O0, Og, O1, Os, O2, O3];
const FROM_OG: &[Level] = &[Og, O1, Os, O2, O3];
const FROM_O1: &[Level] = &[O1, Os, O2, O3];
const FROM_OS: &[Level] = &[Os, O2, O3];
const ONLY_O3: &[Level] = &[O3];

// ANCHOR: early
/// Cleans each function up, so that the inliner sees its true size.
const EARLY: &[Row] = &[
    ("profile", FROM_OG),
    ("globaldce", FROM_OG),
    ("mem2reg", FROM_OG),
    ("sroa", FROM_OG),
    ("sccp", FROM_OG),
    ("instcombine", FROM_OG),
    ("simplifycfg", FROM_OG),
    ("gvn", FROM_OG),
    ("tailcallelim", FROM_OS),
    ("always-inline", ALL),
];
// ANCHOR_END: early

/// Starts on the merged program.
const LINK: &[Row] = &[("globaldce", FROM_OG), ("always-inline", ALL)];

/// Inlines, and then makes use of what the callers know.
const ACROSS_CALLS: &[Row] = &[
    ("globalopt", FROM_OG),
    ("inline", FROM_O1),
    ("globaldce", FROM_OG),
    ("function-attrs", FROM_OG),
    ("mem2reg", FROM_OG),
    ("sroa", FROM_OG),
    ("sccp", FROM_OG),
    ("simplifycfg", FROM_OG),
    ("gvn", FROM_OG),
    ("instcombine", FROM_OG),
    // The calls that are left may have constant arguments by now, and their callees be smaller.
    ("ipsccp", FROM_OS),
    ("deadargelim", FROM_OS),
    ("globalopt", FROM_OS),
    ("inline", FROM_OS),
    ("if-to-switch", FROM_OS),
    ("switch-to-lookup", FROM_OS),
    ("globaldce", FROM_OS),
    ("function-attrs", FROM_OS),
    ("sroa", FROM_OS),
    ("sccp", FROM_OS),
    ("correlated-propagation", FROM_OG),
    ("constant-p", ALL),
    ("simplifycfg", FROM_OG),
    ("jump-threading", FROM_OG),
    ("gvn", FROM_OS),
    ("instcombine", FROM_OG),
    ("dse", FROM_OG),
    ("dce", FROM_OG),
    ("simplifycfg", FROM_OG),
    ("if-convert", FROM_OG),
];

/// Takes work out of loops, and then removes, vectorizes or unrolls them.
const LOOPS: &[Row] = &[
    ("loop-rotate", FROM_OG),
    ("instcombine", FROM_O1),
    ("simplifycfg", FROM_O1),
    ("loop-simplify", FROM_OG),
    ("licm", FROM_OG),
    ("loop-evaluate", FROM_O1),
    ("loop-unswitch", ONLY_O3),
    ("instcombine", ONLY_O3),
    ("simplifycfg", ONLY_O3),
    ("loop-idiom", FROM_OS),
    ("loop-deletion", FROM_O1),
    ("vectorize", ONLY_O3),
    ("loop-unroll", FROM_O1),
    ("partial-unroll", ONLY_O3),
];

/// Cleans up after the loop passes, and shapes the code for the machine.
const LATE: &[Row] = &[
    ("sroa", FROM_OS),
    ("instcombine", FROM_OG),
    ("simplifycfg", FROM_OG),
    ("gvn", FROM_OS),
    ("correlated-propagation", FROM_OS),
    ("dse", FROM_OS),
    ("div-by-const", FROM_OG),
    ("dce", FROM_O1),
    ("indvars", FROM_O1),
    ("loop-reduce", FROM_O1),
    ("dce", FROM_OG),
    ("sink", FROM_OG),
    ("simplifycfg", FROM_OG),
    ("split-returns", FROM_OG),
    ("sibling-calls", FROM_OS),
    ("globaldce", FROM_OG),
];

/// The steps that [`optimize`](crate::optimize) takes with these settings.
pub fn pipeline(settings: &Settings) -> Vec<&'static Pass> {
    let phases: &[&[Row]] = match settings.stage {
        Stage::Whole => &[EARLY, ACROSS_CALLS, LOOPS, LATE],
        Stage::BeforeLink => &[EARLY],
        Stage::Link => &[LINK, ACROSS_CALLS, LOOPS, LATE],
    };
    let rows = phases.iter().copied().flatten().filter(|(_, levels)| levels.contains(&settings.level));
    let rows = rows.filter(|&&(name, _)| name != "profile" || settings.profile.is_some());
    let names: Vec<&str> = match &settings.passes {
        Some(names) => names.iter().map(|name| name.as_str()).collect(),
        None => rows.map(|&(name, _)| name).collect(),
    };
    let enabled = names.into_iter().filter(|&name| !settings.disabled.iter().any(|disabled| *disabled == name));
    enabled.map(|name| Pass::named(name).unwrap_or_else(|| panic!("there is no pass named `{name}`"))).collect()
}
