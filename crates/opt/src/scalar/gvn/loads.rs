//! Removes a load whose value is already at hand.
//!
//! ```text
//! *p = v; *q = w; return *p    becomes    *p = v; *q = w; return v    (if `q` cannot point at `*p`)
//! ```
//!
//! It searches backward from the load for a store or load of the same bytes, and gives up at anything that may write
//! them. Where paths differ in what they find, a phi joins the values. Where just one path finds nothing, the load
//! moves onto that path.

use crate::Context;
use crate::values::repack::{extract, repeated};
use cranelift_entity::SecondaryMap;
use optbook_base::message;
use optbook_ir::analysis::{Aliases, Facts, Location, Overlap};
use optbook_ir::{Block, Function, Inst, Intrinsic, Op, Position, SsaUpdater, Type, Value, fold};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How much searching one load is worth. This keeps the pass linear in the size of the function.
const BUDGET: u32 = 600;
/// What a question to the alias oracle, or a step to another block, takes from the budget. Any instruction takes 1.
const QUESTION: u32 = 6;

pub struct Loads<'a> {
    facts: Facts<'a>,
    aliases: Aliases<'a>,
    /// The locations of the accesses so far, and where each instruction's is among them.
    locations: Vec<Location>,
    location_of: SecondaryMap<Inst, Option<u32>>,
    /// Which bytes of each neighbourhood they touched. A load of any other has nothing to find.
    touched: FxHashMap<Neighbourhood, u8>,
    budget: u32,
}

/// An address with its offset rounded down to 8 bytes, or with no offset for the target of a `memset` or `memcpy`.
type Neighbourhood = (Value, Option<(Value, i64)>, Option<i64>);

/// Where the bytes of a load can be had.
#[derive(Clone, Copy)]
struct Source {
    inst: Inst,
    value: Value,
    /// How far into `value` they start.
    offset: u32,
}

/// Why a search failed: the instruction that may have changed the bytes, if one did.
type Obstacle = Option<Inst>;

impl<'a> Loads<'a> {
    pub fn new(cx: &Context<'a>) -> Loads<'a> {
        Loads {
            facts: cx.facts,
            aliases: cx.aliases(),
            locations: Vec::new(),
            location_of: SecondaryMap::new(),
            touched: FxHashMap::default(),
            budget: 0,
        }
    }

    /// Takes each instruction in turn, after all that dominate it.
    pub fn visit(&mut self, function: &mut Function, inst: Inst, cx: &mut Context) {
        let Some(location) = Location::of(function, inst).filter(|_| !function[inst].is_volatile()) else { return };
        self.location_of[inst] = Some(self.locations.len() as u32);
        self.locations.push(location);
        let around = (location.base, location.indexes[0], Some(location.offset >> 3));
        let whole = (around.0, around.1, None);
        let bytes = (((1u32 << location.size.unwrap_or(8).min(8)) - 1) << (location.offset & 7)) as u8;
        let touched = self.touched.entry(if function[inst].address().is_some() { around } else { whole }).or_default();
        let is_new = std::mem::replace(touched, *touched | bytes) & bytes != bytes;
        self.budget = BUDGET;
        match function[inst].op {
            Op::Load(_) if !is_new || self.touched.contains_key(&whole) || has_phi_input(function, inst, &location) => {
                self.eliminate(function, inst, &location, !is_new, cx);
            }
            Op::Store(_) if !is_new && self.stores_what_is_there(function, inst, &location) => function.remove(inst),
            _ => {}
        }
    }

    fn stores_what_is_there(&mut self, function: &Function, store: Inst, location: &Location) -> bool {
        let value = function[store].operands[0];
        matches!(function.definition(value).map(|load| load.op), Some(Op::Load(_)))
            && matches!(self.scan(function, function.previous(store), location, function.type_of(value)), Ok(Some(source)) if source.value == value)
    }

    fn eliminate(
        &mut self,
        function: &mut Function,
        load: Inst,
        location: &Location,
        is_repeat: bool,
        cx: &mut Context,
    ) {
        let place = function[load].origin.place;
        match self.find_value(function, load, location) {
            Ok(value) => {
                cx.remarks.done(function, place, "load-removed", || {
                    message!("removed this load: its value is already known")
                });
                function.replace(load, value);
            }
            Err(Some(writer)) if is_repeat => {
                let line = function[writer].origin.place.line;
                cx.remarks.refused(function, place, "may-alias", || match function[writer].op {
                    Op::Call => message!("this load stays: the call on line {line} may change its value", line = line),
                    _ => message!("this load stays: the store on line {line} may change its value", line = line),
                });
            }
            Err(_) => {}
        }
    }

    fn find_value(&mut self, function: &mut Function, load: Inst, location: &Location) -> Result<Value, Obstacle> {
        let (ty, origin) = (function[load].ty, function[load].origin);
        let (mut join, mut from) = (function.block_of(load), function.previous(load));
        loop {
            if let Some(source) = self.scan(function, from, location, ty)? {
                return Ok(materialize(function, source, load));
            }
            let &[predecessor] = function.predecessors(join) else { break };
            if location.inputs().any(|input| is_defined_in(function, input, join)) {
                return Err(None);
            }
            (join, from) = (predecessor, Some(function.terminator(predecessor)));
        }
        let predecessors = function.predecessors(join).to_vec();
        let sources = match self.search(function, &predecessors, join, location, ty) {
            Ok(sources) => sources,
            Err(None) if self.budget < QUESTION => return Err(None),
            Err(obstacle) => self.move_to_one_path(function, load, join, location).ok_or(obstacle)?,
        };
        let mut others = sources.iter().filter(|(_, source)| source.inst != load);
        if let (Some(&(_, only)), None) = (others.next(), others.next())
            && !location.inputs().any(|input| is_defined_in(function, input, join))
        {
            return Ok(materialize(function, only, load));
        }
        let mut ssa = SsaUpdater::new(ty, origin, None);
        sources.into_iter().for_each(|(block, source)| ssa.define(block, materialize(function, source, load)));
        Ok(ssa.value_at_start(function, join))
    }

    // ANCHOR: load_search
    /// Looks back from `from` to the start of its block. `Ok(None)` means that nothing there touches the bytes.
    fn scan(
        &mut self,
        function: &Function,
        from: Option<Inst>,
        location: &Location,
        ty: Type,
    ) -> Result<Option<Source>, Obstacle> {
        for inst in std::iter::successors(from, |&inst| function.previous(inst)) {
            let op = function[inst].op;
            let accesses_memory = matches!(op, Op::Load(_)) || op.has_effect() && !op.is_terminator();
            self.budget = self.budget.checked_sub(if accesses_memory { QUESTION } else { 1 }).ok_or(None)?;
            if !accesses_memory {
                continue;
            }
            let fresh = if self.location_of[inst].is_none() { Location::of(function, inst) } else { None };
            let accessed = self.location_of[inst].map(|index| &self.locations[index as usize]).or(fresh.as_ref());
            if let Some(source) = accessed.and_then(|accessed| self.source(function, inst, accessed, location, ty)) {
                return Ok(Some(source));
            }
            let may_write = match (op, accessed) {
                (Op::Store(_), Some(written)) => self.aliases.overlap(function, written, location) != Overlap::No,
                (Op::Load(_), _) => false,
                _ => self.aliases.may_write(function, inst, location),
            };
            if may_write {
                return Err(Some(inst));
            }
        }
        Ok(None)
    }
    // ANCHOR_END: load_search

    /// What `inst` leaves in, or finds in, the bytes that are `wanted`.
    fn source(
        &self,
        function: &Function,
        inst: Inst,
        accessed: &Location,
        wanted: &Location,
        ty: Type,
    ) -> Option<Source> {
        let instruction = &function[inst];
        if !accessed.covers(wanted) || instruction.is_volatile() {
            return None;
        }
        let offset = accessed.distance_to(wanted)?;
        let (value, offset) = match instruction.op {
            Op::Load(_) => (inst.into(), offset),
            Op::Store(_) => (instruction.operands[0], offset),
            Op::Intrinsic(Intrinsic::Memset) => (repeated(instruction.operands[1], ty)?, 0),
            _ => (self.facts.load(fold::offset(instruction.operands[1], offset)?, ty)?, 0),
        };
        let found = function.type_of(value);
        // Between integer and floating-point registers, a move costs as much as the load.
        let converts = found.scalar().is_some()
            && ty.scalar().is_some()
            && (found.bytes() == ty.bytes() || !ty.is_float() || value.is_constant());
        (found == ty || converts).then_some(Source { inst, value, offset: offset as u32 })
    }

    /// The source of the bytes on every path that reaches `join` through these of its predecessors.
    fn search(
        &mut self,
        function: &Function,
        predecessors: &[Block],
        join: Block,
        location: &Location,
        ty: Type,
    ) -> Result<Vec<(Block, Source)>, Obstacle> {
        let is_computed_in = |location: &Location, block: Block, phis_too: bool| {
            location
                .inputs()
                .any(|input| is_defined_in(function, input, block) && (phis_too || !is_phi(function, input)))
        };
        if predecessors.is_empty()
            || predecessors.len() as u32 > BUDGET / QUESTION
            || is_computed_in(location, join, false)
        {
            return Err(None);
        }
        let on_edge = |&from: &Block| location.substitute(function, |input| function.on_edge(input, from, join));
        let locations: Vec<Location> = predecessors.iter().map(on_edge).collect::<Option<_>>().ok_or(None)?;
        let mut pending: Vec<(Block, &Location)> = predecessors.iter().copied().zip(&locations).collect();
        let (mut sources, mut sought_in) = (Vec::new(), SmallVec::<[(Block, &Location); 32]>::new());
        while let Some((block, sought)) = pending.pop() {
            match sought_in.iter().rfind(|&&(visited, _)| visited == block) {
                Some(&(_, before)) if before == sought => continue,
                Some(_) => return Err(None),
                None => sought_in.push((block, sought)),
            }
            self.budget = self.budget.checked_sub(QUESTION).ok_or(None)?;
            match self.scan(function, Some(function.terminator(block)), sought, ty)? {
                Some(source) => sources.push((block, source)),
                None if block == join || block == function.entry() || is_computed_in(sought, block, true) => {
                    return Err(None);
                }
                None => pending.extend(function.predecessors(block).iter().map(|&from| (from, sought))),
            }
        }
        Ok(sources)
    }

    /// If one of two predecessors has the value, copies the load to the other, and returns all the sources then.
    fn move_to_one_path(
        &mut self,
        function: &mut Function,
        load: Inst,
        join: Block,
        location: &Location,
    ) -> Option<Vec<(Block, Source)>> {
        let &[first, second] = function.predecessors(join) else { return None };
        let address = function[load].operands[0];
        let is_sure_to_run = |function: &Function| {
            let before = std::iter::successors(function.previous(load), |&inst| function.previous(inst));
            function.block_of(load) == join
                && before.into_iter().all(|inst| function[inst].op != Op::Call && !function[inst].is_volatile())
        };
        if is_defined_in(function, address, join) || !is_sure_to_run(function) {
            return None;
        }
        [(first, second), (second, first)].into_iter().find_map(|(has, lacks)| {
            self.budget = if function.successors(lacks).len() == 1 { BUDGET / 2 } else { return None };
            let mut sources = self.search(function, &[has], join, location, function[load].ty).ok()?;
            // A load that only has itself to learn from is invariant in a loop, and so `licm`'s to move.
            if sources.iter().any(|&(block, source)| source.inst == load || block == lacks) {
                return None;
            }
            let copy = function.insert_copy(Position::End(lacks), function[load].clone());
            sources.push((lacks, Source { inst: copy, value: copy.into(), offset: 0 }));
            Some(sources)
        })
    }
}

/// The value of `load`, cut out of its source.
fn materialize(function: &mut Function, source: Source, load: Inst) -> Value {
    let (ty, origin) = (function[load].ty, function[load].origin);
    extract(&mut function.build(Position::After(source.inst), origin), source.value, source.offset, ty)
}

fn is_defined_in(function: &Function, value: Value, block: Block) -> bool {
    value.inst().is_some_and(|inst| function.is_removed(inst) || function.block_of(inst) == block)
}

fn is_phi(function: &Function, value: Value) -> bool {
    function.definition(value).is_some_and(|instruction| instruction.op == Op::Phi)
}

/// Whether the address depends on a phi just before the load, and so may have been accessed under another name.
fn has_phi_input(function: &Function, load: Inst, location: &Location) -> bool {
    let block = function.block_of(load);
    let before = if let &[predecessor] = function.predecessors(block) { predecessor } else { block };
    let is_near = |input: Value| is_defined_in(function, input, block) || is_defined_in(function, input, before);
    location.inputs().any(|input| is_phi(function, input) && is_near(input))
}
