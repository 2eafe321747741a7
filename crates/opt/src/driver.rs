//! Runs a pipeline. Each step is one pass over the whole module.

use crate::calls::globaldce::symbols_in;
use crate::context::Cache;
use crate::passes::Run;
use crate::{Context, Pass, Remarks, Settings, pipeline};
use optbook_base::{Remark, Symbol};
use optbook_ir::analysis::{Facts, Summaries};
use optbook_ir::{Function, Module};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// From this many instructions on, a module's functions are optimized side by side. The result is the same.
const WORTH_THREADS: usize = 8000;

/// With stacks as large as a main thread's.
static THREADS: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build().ok());

/// One pass of the pipeline, just run.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// From 1: with this as `Settings::stop_after`, the optimizer stops here.
    pub number: usize,
    pub pass: &'static Pass,
    pub changed: bool,
    /// What it said that no earlier step had.
    pub remarks: &'a [Remark],
}

/// Sees the module after a step, when it is always fit for the back end.
pub type Observer<'a> = &'a mut dyn FnMut(Step, &Module);

pub fn optimize(module: &mut Module, settings: &Settings, mut observer: Option<Observer>) -> Vec<Remark> {
    let mut driver =
        Driver { settings, remarks: Remarks::new(settings.remarks), summaries: None, history: FxHashMap::default() };
    let mut passes = pipeline(settings);
    passes.truncate(settings.stop_after.unwrap_or(usize::MAX));
    // If no one looks in between, a function goes through a whole row of passes while it is still in the cache.
    let is_watched = observer.is_some() || settings.verify || settings.remarks;
    let go_together =
        |a: &&Pass, b: &&Pass| !is_watched && matches!((a.run, b.run), (Run::Function(_), Run::Function(_)));
    let mut number = 0;
    for row in passes.chunk_by(go_together) {
        let (pass, name, said_before) = (row[0], Symbol::from(row[0].name), driver.remarks.so_far().len());
        driver.remarks.pass = name;
        module.functions.values_mut().for_each(|function| function.current_pass = Some(name));
        let mut changed = number == 0 && remove_unreachable_blocks(module);
        number += row.len();
        changed |= match pass.run {
            Run::Function(_) => driver.run_on_functions(module, row),
            Run::Module(run) => driver.run_on_module(module, run),
            Run::Summarize => driver.summarize(module),
        };
        if settings.verify
            && let Err(fault) = optbook_ir::verify(module)
        {
            panic!("step {number}, `{name}`, broke the IR: {fault}");
        }
        if let Some(observer) = &mut observer {
            observer(Step { number, pass, changed, remarks: &driver.remarks.so_far()[said_before..] }, module);
        }
    }
    module.functions.values_mut().for_each(|function| function.current_pass = None);
    driver.remarks.finish()
}

fn remove_unreachable_blocks(module: &mut Module) -> bool {
    let definitions = module.functions.values_mut().filter(|function| function.has_body());
    definitions.map(Function::remove_unreachable_blocks).filter(|&removed| removed).count() > 0
}

struct Driver<'a> {
    settings: &'a Settings,
    remarks: Remarks,
    /// A pass over one function keeps these true, if not as sharp as they could be. A pass over the module may not.
    summaries: Option<Summaries>,
    history: FxHashMap<Symbol, History>,
}

/// What is remembered about one function.
#[derive(Default)]
struct History {
    cache: Cache,
    /// The revision in which each pass left the function. If that is still its revision, the pass has nothing to do.
    left_at: FxHashMap<Symbol, u32>,
}

impl Driver<'_> {
    fn run_on_functions(&mut self, module: &mut Module, row: &[&Pass]) -> bool {
        let settings = self.settings;
        let summaries = self.summaries.get_or_insert_with(|| Summaries::declared(module, !settings.no_builtin));
        let facts = Facts { globals: &module.globals, summaries };
        let row: Vec<(Symbol, Run)> = row.iter().map(|pass| (pass.name.into(), pass.run)).collect();
        let definitions = module.functions.values_mut().filter(|function| function.has_body());
        let mut jobs: Vec<_> = definitions
            .map(|function| {
                (self.history.remove(&function.name).unwrap_or_default(), Remarks::new(settings.remarks), function)
            })
            .collect();
        let work = |(History { cache, left_at }, remarks, function): &mut (History, Remarks, &mut Function)| {
            let before = function.revision();
            for &(name, run) in &row {
                if let Run::Function(run) = run
                    && left_at.get(&name) != Some(&function.revision())
                {
                    (function.current_pass, remarks.pass) = (Some(name), name);
                    run(function, &mut Context { settings, facts, remarks, cache });
                    left_at.insert(name, function.revision());
                }
            }
            usize::from(function.revision() != before)
        };
        let size: usize = jobs.iter().map(|(.., function)| function.inst_capacity()).sum();
        // A caller's worker thread would take up more of the caller's jobs while it waited, until its stack ran out.
        let is_worker = rayon::current_thread_index().is_some();
        let changed: usize =
            match (jobs.len() > 1 && size >= WORTH_THREADS && !is_worker).then(|| THREADS.as_ref()).flatten() {
                Some(threads) => threads.install(|| jobs.par_iter_mut().with_max_len(4).map(work).sum()),
                None => jobs.iter_mut().map(work).sum(),
            };
        for (history, remarks, function) in jobs {
            self.history.insert(function.name, history);
            self.remarks.absorb(remarks);
        }
        changed > 0
    }

    fn run_on_module(&mut self, module: &mut Module, run: fn(&mut Module, &Settings, &mut Remarks) -> bool) -> bool {
        let changed = run(module, self.settings, &mut self.remarks);
        if changed {
            self.summaries = None;
            // A call of a function that never returns, once inlined, leaves nothing that leads past it.
            remove_unreachable_blocks(module);
        }
        changed
    }

    /// More is known now about other functions and globals, so whatever names one is worth another look.
    fn summarize(&mut self, module: &Module) -> bool {
        self.summaries = Some(Summaries::compute(module, !self.settings.no_builtin));
        for function in module.definitions().filter(|function| symbols_in(function).next().is_some()) {
            self.history.entry(function.name).or_default().left_at.clear();
        }
        false
    }
}
