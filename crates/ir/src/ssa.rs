//! Puts a value that has several definitions back into SSA form.
//!
//! A pass that copies a definition says in which blocks the copies stand, then asks which one reaches each use.
//! The updater supposes a phi at every join on the way back to the definitions, strikes out those that would
//! choose between one value and themselves (Aycock and Horspool), and adds the rest.

use crate::{Block, Function, Op, Type, Use, Value};
use optbook_base::{Origin, VariableId};
use rustc_hash::FxHashMap;

/// Give it every definition first, then ask. The CFG must not change in between.
pub struct SsaUpdater {
    ty: Type,
    origin: Origin,
    variable: Option<VariableId>,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Source>,
}

/// Where the value at some point comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Known(Value),
    /// The same as at the start of that block. For the block itself, this stands for a phi.
    StartOf(Block),
}

impl SsaUpdater {
    /// New phis get this type, origin and variable.
    pub fn new(ty: Type, origin: Origin, variable: Option<VariableId>) -> SsaUpdater {
        SsaUpdater { ty, origin, variable, at_end: FxHashMap::default(), at_start: FxHashMap::default() }
    }

    /// Says that `value` is the one in force at the end of `block`.
    pub fn define(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    pub fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_start(function, block))
    }

    /// The value on entry to `block`, before any definition in it. It is undefined along paths that have none.
    pub fn value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        let mut joins = self.suppose_phis(function, block);
        self.strike_out_trivial_phis(function, &mut joins);
        let phis: Vec<_> = joins.iter().map(|&join| function.add_phi(join, self.ty, self.origin)).collect();
        for (&join, &phi) in joins.iter().zip(&phis) {
            function.set_variable(phi, self.variable);
            self.at_start.insert(join, Source::Known(phi.into()));
        }
        for (&join, &phi) in joins.iter().zip(&phis) {
            for predecessor in function.predecessors(join).to_vec() {
                let source = self.source_at_end(predecessor);
                function.add_incoming(phi, predecessor, Self::known(source));
            }
        }
        Self::known(self.source_at_start(block))
    }

    /// Points a use at the value that reaches it. A use in a block with a definition counts as coming before
    /// that definition, unless the user is a phi.
    pub fn rewrite_use(&mut self, function: &mut Function, Use { user, operand }: Use) {
        let value = match function[user].op {
            Op::Phi => self.value_at_end(function, function[user].blocks[operand as usize]),
            _ => self.value_at_start(function, function.block_of(user)),
        };
        if function[user].operands[operand as usize] != value {
            function.set_operand(user, operand as usize, value);
        }
    }

    /// Walks back to the definitions, and returns the blocks passed, roughly the earliest first.
    fn suppose_phis(&mut self, function: &Function, block: Block) -> Vec<Block> {
        let (mut passed, mut pending) = (Vec::new(), vec![block]);
        while let Some(block) = pending.pop() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.at_start.entry(block) {
                entry.insert(Source::StartOf(block));
                passed.push(block);
                pending.extend(function.predecessors(block).iter().filter(|from| !self.at_end.contains_key(from)));
            }
        }
        passed.reverse();
        passed
    }

    fn strike_out_trivial_phis(&mut self, function: &Function, joins: &mut Vec<Block>) {
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, joins.len()) != joins.len() {
            joins.retain(|&join| {
                let sources = function.predecessors(join).iter().map(|&from| self.source_at_end(from));
                let mut others = sources.filter(|&source| source != Source::StartOf(join));
                let first = others.next();
                let needed = others.any(|source| Some(source) != first);
                if !needed {
                    self.at_start.insert(join, first.unwrap_or(Source::Known(Value::Undef(self.ty))));
                }
                needed
            });
        }
    }

    fn source_at_end(&mut self, block: Block) -> Source {
        self.at_end.get(&block).copied().map_or_else(|| self.source_at_start(block), Source::Known)
    }

    fn source_at_start(&mut self, block: Block) -> Source {
        let mut source = self.at_start[&block];
        while let Source::StartOf(earlier) = source
            && self.at_start[&earlier] != source
        {
            source = self.at_start[&earlier];
        }
        // Shorten the chain for the next question.
        let mut link = Source::StartOf(block);
        while let Source::StartOf(passed) = link
            && link != source
        {
            link = self.at_start.insert(passed, source).unwrap_or(source);
        }
        source
    }

    fn known(source: Source) -> Value {
        let Source::Known(value) = source else { unreachable!("every phi that was kept has been added") };
        value
    }
}
