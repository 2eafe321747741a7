//! Runs a pipeline, one pass over the whole module at a time.

use crate::calls::globaldce::symbols_in;
use crate::context::Cache;
use crate::passes::Run;
use crate::{Context, Pass, Remarks, Settings, pipeline};
use optbook_base::{Remark, Symbol};
use optbook_ir::analysis::{Facts, Summaries};
use optbook_ir::{Function, Module};
use rustc_hash::FxHashMap;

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

/// Optimizes a module. `observer` sees it after each step, when it is always fit for the back end.
pub fn optimize(module: &mut Module, settings: &Settings, observer: &mut dyn FnMut(Step, &Module)) -> Vec<Remark> {
    let mut driver =
        Driver { settings, remarks: Remarks::new(settings.remarks), summaries: None, history: FxHashMap::default() };
    for (pass, number) in pipeline(settings).into_iter().take(settings.stop_after.unwrap_or(usize::MAX)).zip(1..) {
        let (name, said_before) = (Symbol::from(pass.name), driver.remarks.so_far().len());
        driver.remarks.pass = name;
        module.functions.values_mut().for_each(|function| function.current_pass = Some(name));
        let mut changed = number == 1 && remove_unreachable_blocks(module);
        changed |= match pass.run {
            Run::Function(run) => driver.run_on_functions(module, name, run),
            Run::Module(run) => driver.run_on_module(module, run),
            Run::Summarize => driver.summarize(module),
        };
        if settings.verify
            && let Err(fault) = optbook_ir::verify(module)
        {
            panic!("step {number}, `{name}`, broke the IR: {fault}");
        }
        observer(Step { number, pass, changed, remarks: &driver.remarks.so_far()[said_before..] }, module);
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
    fn run_on_functions(&mut self, module: &mut Module, pass: Symbol, run: fn(&mut Function, &mut Context)) -> bool {
        let summaries = self.summaries.get_or_insert_with(|| Summaries::declared(module, !self.settings.no_builtin));
        let facts = Facts { globals: &module.globals, summaries };
        let mut changed = false;
        for function in module.functions.values_mut().filter(|function| function.has_body()) {
            let History { cache, left_at } = self.history.entry(function.name).or_default();
            let before = function.revision();
            if left_at.get(&pass) != Some(&before) {
                run(function, &mut Context { settings: self.settings, facts, remarks: &mut self.remarks, cache });
                left_at.insert(pass, function.revision());
                changed |= function.revision() != before;
            }
        }
        changed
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
