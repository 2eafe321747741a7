//! Inlining: replaces a call by a copy of the function that it calls.
//!
//! ```text
//! int square(int x) { return x * x; }  ...  square(a) + 1    becomes    a * a + 1
//! ```
//!
//! That saves the call, but matters more for what follows: the copy can be optimized for this caller's arguments.
//! Legal when the definition is the one that will run, and the call matches it. Callees are done before their
//! callers. [`inline_cost`](super::inline_cost) weighs each call; [`splice`](super::splice) does the copying.

use super::globaldce::symbols_in;
use super::inline_cost::{self, Callee, Site};
use super::references::References;
use super::splice::splice;
use crate::{Remarks, Settings};
use optbook_base::{Message, Symbol, message};
use optbook_ir::analysis::{CallGraph, Dominators, Frequencies, Loops};
use optbook_ir::{Function, Inlining, Inst, Linkage, Module};
use rustc_hash::FxHashSet;

/// A caller grows past this size only by callees that are hardly longer than their calls.
const LARGEST_CALLER: i32 = 2500;
const SMALLEST_THAT_COUNTS: i32 = 10;
/// No constant argument is expected to shrink a callee that is larger than this.
const LARGEST_CALLEE: i32 = 1000;
/// How many bytes of stack a caller may have after inlining, and how many it may gain if it is recursive.
const LARGEST_FRAME: u64 = 32 << 10;
const LARGEST_RECURSIVE_GAIN: u64 = 64;
/// A call is hot if it runs at least once for this many runs of the busiest block.
const HOT_SHARE: u64 = 100;

enum Verdict {
    Always,
    OnlyCall,
    Small { growth: i32, limit: i32 },
    TooLarge { growth: i32, limit: i32 },
    Forbidden,
    Replaceable,
    Recursive,
    Incompatible,
    CallerTooLarge,
}

struct Inliner<'a> {
    settings: &'a Settings,
    only_always: bool,
    graph: CallGraph,
    /// For each function, how many calls of it are left, and whether it can go with the last of them.
    calls_left: Vec<usize>,
    is_closed: Vec<bool>,
    callees: Vec<Option<Callee>>,
    busiest: u64,
}

/// The function that is being inlined into, as it will be.
struct Caller<'a> {
    index: usize,
    function: &'a Function,
    size: i32,
    frame: u64,
}

/// `always-inline`: inlines the functions that ask for it, at every level.
pub fn run_always(module: &mut Module, settings: &Settings, remarks: &mut Remarks) -> bool {
    let asks = |function: &Function| function.attributes.inlining == Inlining::Always;
    if !module.definitions().any(asks) || !inline_calls(module, settings, true, remarks) {
        return false;
    }
    // No other pass would remove them at -O0.
    let is_spare = |function: &Function| {
        asks(function) && !function.attributes.used && matches!(function.linkage, Linkage::Internal | Linkage::Inline)
    };
    let relocations =
        module.globals.values().flat_map(|global| &global.initializer).flat_map(|contents| &contents.relocations);
    let named: FxHashSet<Symbol> =
        module.definitions().flat_map(symbols_in).chain(relocations.map(|relocation| relocation.symbol)).collect();
    module.functions.retain(|name, function| !is_spare(function) || named.contains(name));
    true
}

pub fn run(module: &mut Module, settings: &Settings, remarks: &mut Remarks) -> bool {
    !settings.no_inline && inline_calls(module, settings, false, remarks)
}

fn inline_calls(module: &mut Module, settings: &Settings, only_always: bool, remarks: &mut Remarks) -> bool {
    let References { calls, is_closed } = References::compute(module);
    let counts =
        module.definitions().flat_map(|function| function.blocks().filter_map(|block| function.heat(block).count()));
    let mut inliner = Inliner {
        settings,
        only_always,
        graph: CallGraph::compute(module),
        calls_left: calls.iter().map(Vec::len).collect(),
        is_closed,
        callees: calls.iter().map(|_| None).collect(),
        busiest: counts.max().unwrap_or(0),
    };
    let mut changed = false;
    for caller in std::mem::take(&mut inliner.graph.bottom_up) {
        let chosen = inliner.choose(module, caller, remarks);
        // A function that is inlined into itself is copied as it was before.
        let original = chosen.iter().any(|&(_, callee)| callee == caller).then(|| module.functions[caller].clone());
        // Last first: each splice moves the rest of its block, and this way nothing moves twice.
        for (call, callee) in chosen.into_iter().rev() {
            if let Some(original) = original.as_ref().filter(|_| callee == caller) {
                splice(&mut module.functions[caller], call, original);
            } else if let Ok([(_, caller), (_, callee)]) = module.functions.get_disjoint_indices_mut([caller, callee]) {
                splice(caller, call, callee);
            }
            changed = true;
        }
        inliner.callees[caller] = None;
    }
    changed
}

impl Inliner<'_> {
    /// The calls to inline in one function, each with its callee.
    fn choose(&mut self, module: &Module, index: usize, remarks: &mut Remarks) -> Vec<(Inst, usize)> {
        let function = &module.functions[index];
        let is_candidate = |callee: &Function| {
            callee.has_body() && (!self.only_always || callee.attributes.inlining == Inlining::Always)
        };
        let callee_of =
            |call: Inst| module.functions.get_full(&function[call].callee()?).filter(|found| is_candidate(found.2));
        let calls: Vec<(Inst, usize)> =
            function.all_insts().filter_map(|call| Some((call, callee_of(call)?.0))).collect();
        if calls.is_empty() {
            return calls;
        }
        let loops = Loops::compute(function, &Dominators::compute(function));
        let frequencies = Frequencies::compute(function, &loops);
        let mut caller =
            Caller { index, function, size: inline_cost::size(function), frame: inline_cost::frame(function) };
        let mut chosen = Vec::new();
        for (call, callee) in calls {
            let block = function.block_of(call);
            let site = match function.heat(block).count() {
                Some(runs @ 2..) if runs >= self.busiest / HOT_SHARE => Site::Hot,
                _ if frequencies.is_cold(block) && !frequencies.is_cold(function.entry()) => Site::Cold,
                Some(0) => Site::Cold,
                _ if function.attributes.cold || module.functions[callee].attributes.cold => Site::Cold,
                _ if loops.depth(block) > 0 => Site::InLoop,
                _ => Site::Plain,
            };
            let verdict = self.judge(&mut caller, call, callee, &module.functions[callee], site);
            let (kind, place) = (verdict.kind(), function[call].origin.place);
            let words = || verdict.words(module.functions[callee].name);
            if matches!(verdict, Verdict::Always | Verdict::OnlyCall | Verdict::Small { .. }) {
                remarks.done(function, place, kind, words);
                self.count_copy(module, callee);
                chosen.push((call, callee));
            } else {
                remarks.refused(function, place, kind, words);
            }
        }
        chosen
    }

    // ANCHOR: inline
    fn judge(&mut self, caller: &mut Caller, call: Inst, index: usize, function: &Function, site: Site) -> Verdict {
        let inlining = function.attributes.inlining;
        // One copy of a small function inside itself saves every other level of its calls.
        let unrolls_itself = index == caller.index && self.settings.may_grow_code() && inlining != Inlining::Always;
        if inlining == Inlining::Never {
            return Verdict::Forbidden;
        } else if function.linkage == Linkage::Weak {
            return Verdict::Replaceable;
        } else if self.graph.component[index] == self.graph.component[caller.index] && !unrolls_itself {
            return Verdict::Recursive;
        }
        let callee = self.callees[index].get_or_insert_with(|| Callee::measure(function));
        if callee.needs_own_frame
            || !caller.function[call].signature.as_ref().is_some_and(|passed| passed.matches(&function.signature))
        {
            return Verdict::Incompatible;
        }
        let limit = inline_cost::limit(self.settings.level, inlining, site);
        // The function itself goes away with its last call, so the program does not grow at all.
        let is_last = self.is_closed[index] && self.calls_left[index] == 1 && site != Site::Cold && !unrolls_itself;
        let growth = match callee.size {
            size if is_last || inlining == Inlining::Always || size > LARGEST_CALLEE => size,
            // Only a remark needs to know by how much a call is over the limit.
            _ => callee.growth(function, caller.function, call, if self.settings.remarks { i32::MAX } else { limit }),
        };
        let most_stack = if self.graph.recursive[caller.index] {
            LARGEST_RECURSIVE_GAIN
        } else {
            LARGEST_FRAME.saturating_sub(caller.frame)
        };
        let verdict = match () {
            () if inlining == Inlining::Always => Verdict::Always,
            () if self.graph.recursive[index] && !(unrolls_itself && growth <= limit) => return Verdict::Recursive,
            () if callee.size > SMALLEST_THAT_COUNTS && caller.size + callee.size > LARGEST_CALLER
                || callee.frame > most_stack =>
            {
                return Verdict::CallerTooLarge;
            }
            () if is_last => Verdict::OnlyCall,
            () if growth <= limit => Verdict::Small { growth, limit },
            () => return Verdict::TooLarge { growth, limit },
        };
        caller.size += growth.max(callee.size / 4);
        caller.frame += callee.frame;
        verdict
    }
    // ANCHOR_END: inline

    /// One call of `callee` is gone. Unless it was the last, there is one more of each call in it.
    fn count_copy(&mut self, module: &Module, callee: usize) {
        self.calls_left[callee] = self.calls_left[callee].saturating_sub(1);
        if self.calls_left[callee] > 0 || !self.is_closed[callee] {
            let named = symbols_in(&module.functions[callee]).filter_map(|name| module.functions.get_index_of(&name));
            named.for_each(|index| self.calls_left[index] += 1);
        }
    }
}

impl Verdict {
    fn kind(&self) -> &'static str {
        match self {
            Verdict::Always | Verdict::OnlyCall | Verdict::Small { .. } => "inlined",
            Verdict::TooLarge { .. } => "too-large",
            Verdict::Forbidden => "noinline",
            Verdict::Replaceable => "weak",
            Verdict::Recursive => "recursive",
            Verdict::Incompatible => "incompatible",
            Verdict::CallerTooLarge => "caller-too-large",
        }
    }

    fn words(&self, callee: Symbol) -> Message {
        match *self {
            Verdict::Always => message!("inlined `{callee}`, which is marked `always_inline`", callee = callee),
            Verdict::OnlyCall => {
                message!("inlined `{callee}`: this is the only call of it that is left", callee = callee)
            }
            Verdict::Small { growth, limit } => {
                message!(
                    "inlined `{callee}`: its cost of {cost} is within the limit of {limit}",
                    callee = callee,
                    cost = growth.max(0),
                    limit = limit
                )
            }
            Verdict::TooLarge { growth, limit } => {
                message!(
                    "did not inline `{callee}`: its cost of {cost} is over the limit of {limit}",
                    callee = callee,
                    cost = growth,
                    limit = limit
                )
            }
            Verdict::Forbidden => message!("did not inline `{callee}`, which is marked `noinline`", callee = callee),
            Verdict::Replaceable => {
                message!("did not inline `{callee}`: it is weak, so another definition may replace it", callee = callee)
            }
            Verdict::Recursive => message!("did not inline `{callee}`: it is recursive", callee = callee),
            Verdict::Incompatible => {
                message!(
                    "did not inline `{callee}`: it needs a stack frame of its own, or the call does not match its parameters",
                    callee = callee
                )
            }
            Verdict::CallerTooLarge => message!(
                "did not inline `{callee}`: the caller's code or stack frame would get too large",
                callee = callee
            ),
        }
    }
}
