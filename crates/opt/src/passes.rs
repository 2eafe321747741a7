//! The table of passes.

use crate::{Context, Remarks, Settings, calls, loops, profile, scalar};
use optbook_base::{Message, message};
use optbook_ir::{Function, Module};

pub struct Pass {
    /// As in `-fno-NAME` and `--passes`.
    pub name: &'static str,
    pub description: fn() -> Message,
    pub(crate) run: Run,
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    /// Runs on each function in turn. It may assume that every block is reachable, and must leave it so.
    Function(fn(&mut Function, &mut Context)),
    /// Returns whether it changed anything.
    Module(fn(&mut Module, &Settings, &mut Remarks) -> bool),
    /// Renews the facts that passes are given. Before that, and after a change to the module, they only get what
    /// declarations say.
    Summarize,
}

pub static PASSES: &[Pass] = &[
    Pass::function("mem2reg", scalar::mem2reg::run, || {
        message!("Takes variables out of their stack slots and puts them into SSA form.")
    }),
    Pass::function("sroa", scalar::sroa::run, || message!("Splits a local struct or array into separate variables.")),
    Pass::function("sccp", scalar::sccp::run, || {
        message!("Works out constants at compile time, and the branches that they decide.")
    }),
    Pass::function("instcombine", scalar::instcombine::run, || {
        message!("Simplifies arithmetic by the rules of algebra.")
    }),
    Pass::function("simplifycfg", scalar::simplifycfg::run, || {
        message!("Joins blocks, and removes needless jumps and tests.")
    }),
    Pass::function("gvn", scalar::gvn::run, || message!("Reuses values that have already been computed or loaded.")),
    Pass::function("dce", scalar::dce::run, || message!("Removes code whose result is never used.")),
    Pass::function("dse", scalar::dse::run, || message!("Removes stores that nothing reads.")),
    Pass::function("correlated-propagation", scalar::correlated::run, || {
        message!("Uses what earlier tests have shown about a value.")
    }),
    Pass::function("jump-threading", scalar::jump_threading::run, || {
        message!("Skips a test on the paths where its outcome is known.")
    }),
    Pass::function("if-convert", scalar::if_convert::run, || {
        message!("Replaces a short branch by a choice between two values.")
    }),
    Pass::function("sink", scalar::sink::run, || message!("Moves a computation down to the path that needs it.")),
    Pass::function("div-by-const", scalar::divide::run, || {
        message!("Replaces division by a constant with multiplication and shifts.")
    }),
    Pass::function("if-to-switch", scalar::if_to_switch::run, || {
        message!("Turns a chain of tests of one value into a `switch`.")
    }),
    Pass::module("switch-to-lookup", scalar::lookup_tables::run, || {
        message!("Replaces a `switch` that only chooses constants by a table.")
    }),
    Pass::function("constant-p", scalar::constant_p::run, || {
        message!("Decides each `__builtin_constant_p` that is still open.")
    }),
    Pass::function("split-returns", scalar::returns::run, || message!("Gives each path its own `return`.")),
    // Across calls.
    Pass::module("always-inline", calls::inline::run_always, || {
        message!("Inlines the functions that are marked `always_inline`.")
    }),
    Pass::module("inline", calls::inline::run, || message!("Replaces a call by a copy of the function that it calls.")),
    Pass::module("ipsccp", calls::arguments::propagate_constants, || {
        message!("Carries constant arguments and results across calls.")
    }),
    Pass::module("deadargelim", calls::arguments::remove_dead, || {
        message!("Removes parameters and results that are never used.")
    }),
    Pass::module("globalopt", calls::globalopt::run, || {
        message!("Finds the `static` variables that are never written, or never read.")
    }),
    Pass::module("globaldce", calls::globaldce::run, || {
        message!("Removes the functions and globals that nothing refers to.")
    }),
    Pass::function("tailcallelim", calls::tail::eliminate_recursion, || message!("Turns tail recursion into a loop.")),
    Pass::function("sibling-calls", calls::tail::mark_calls, || {
        message!("Lets the last call of a function be a jump.")
    }),
    Pass::module("profile", profile::apply::run, || message!("Marks each block with how often it ran in the profile.")),
    Pass {
        name: "function-attrs",
        run: Run::Summarize,
        description: || message!("Works out what memory each function can read and write, for later passes to use."),
    },
    // Loops.
    Pass::function("loop-simplify", loops::canonical::run, || {
        message!("Gives each loop one way in, one way back, and exits of its own.")
    }),
    Pass::function("loop-rotate", loops::rotate::run, || {
        message!("Moves a loop's test to the bottom, behind a guard.")
    }),
    Pass::function("licm", loops::licm::run, || message!("Moves what is the same in every iteration out of the loop.")),
    Pass::function("loop-evaluate", loops::evaluate::run, || message!("Runs a loop over constants at compile time.")),
    Pass::function("loop-idiom", loops::idiom::run, || {
        message!("Replaces a loop that fills or copies an array by a library call.")
    }),
    Pass::function("loop-deletion", loops::delete::run, || {
        message!("Replaces a loop that only counts by its final values.")
    }),
    Pass::function("loop-unswitch", loops::unswitch::run, || {
        message!("Makes a copy of a loop for each outcome of a test that never changes.")
    }),
    Pass::function("vectorize", loops::vectorize::run, || {
        message!("Does several iterations at once, in the lanes of a vector register.")
    }),
    Pass::function("loop-unroll", loops::unroll::run, || {
        message!("Replaces a loop with few iterations by copies of its body.")
    }),
    Pass::function("partial-unroll", loops::partial_unroll::run, || {
        message!("Does several iterations of a short loop for each test.")
    }),
    Pass::function("indvars", loops::widen::run, || message!("Widens a loop's counter to 64 bits.")),
    Pass::function("loop-reduce", loops::reduce::run, || {
        message!("Chooses the counters and pointers with which a loop does the least arithmetic.")
    }),
];

impl Pass {
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    const fn function(name: &'static str, run: fn(&mut Function, &mut Context), description: fn() -> Message) -> Pass {
        Pass { name, description, run: Run::Function(run) }
    }

    const fn module(
        name: &'static str,
        run: fn(&mut Module, &Settings, &mut Remarks) -> bool,
        description: fn() -> Message,
    ) -> Pass {
        Pass { name, description, run: Run::Module(run) }
    }
}
