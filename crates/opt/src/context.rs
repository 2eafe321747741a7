//! What a pass over one function is handed.

use crate::{Remarks, Settings};
use optbook_ir::Function;
use optbook_ir::analysis::{Aliases, Dominators, Facts};
use std::any::Any;
use std::sync::Arc;

pub struct Context<'a> {
    pub settings: &'a Settings,
    pub facts: Facts<'a>,
    pub remarks: &'a mut Remarks,
    pub(crate) cache: &'a mut Cache,
}

/// Analyses of one function's CFG, kept from pass to pass until the CFG changes.
#[derive(Default)]
pub(crate) struct Cache {
    cfg_revision: u32,
    analyses: Vec<Arc<dyn Any + Send + Sync>>,
}

impl<'a> Context<'a> {
    pub fn dominators(&mut self, function: &Function) -> Arc<Dominators> {
        self.cached(function, |_| Dominators::compute(function))
    }

    pub fn aliases(&self) -> Aliases<'a> {
        Aliases::new(self.facts)
    }

    /// The analysis of type `T`, which must depend on nothing but the function's blocks and edges.
    pub fn cached<T: Any + Send + Sync>(
        &mut self,
        function: &Function,
        compute: impl FnOnce(&mut Self) -> T,
    ) -> Arc<T> {
        if std::mem::replace(&mut self.cache.cfg_revision, function.cfg_revision()) != function.cfg_revision() {
            self.cache.analyses.clear();
        }
        self.cache.analyses.iter().find_map(|analysis| analysis.clone().downcast().ok()).unwrap_or_else(|| {
            let analysis = Arc::new(compute(self));
            self.cache.analyses.push(analysis.clone());
            analysis
        })
    }
}
