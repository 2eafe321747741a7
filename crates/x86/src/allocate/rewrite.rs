//! Puts the real registers into the code, and moves each value wherever it passes from one of its pieces to the next.

use super::assign::{Allocation, Piece};
use super::liveness::Numbering;
use super::ranges::Position;
use crate::mir::{self, BlockId, Exit, Function, Inst, Op, Operand, Role, SlotId};
use crate::registers::Reg;
use optbook_asm::SlotUse;
use optbook_base::{Cause, Origin};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
enum Location {
    Real(Reg),
    /// Where this virtual register is spilled.
    Home(Reg),
    /// A slot that breaks a cycle of moves.
    Scratch,
}

/// Where to, from where, and which virtual register's value.
type Move = (Location, Location, Reg);

struct Rewriter<'a> {
    allocation: &'a Allocation,
    /// By register: where each of its stretches starts and ends, and its location there.
    stretches: Vec<smallvec::SmallVec<[(Position, Position, Location); 1]>>,
    /// By register: whether it is stored after each write, so that its slot is always current.
    is_stored_early: Vec<bool>,
    slots: Vec<Option<SlotId>>,
    scratch: Option<SlotId>,
    within_blocks: BTreeMap<Position, Vec<Move>>,
    on_edges: BTreeMap<(BlockId, BlockId), Vec<Move>>,
}

pub fn rewrite(function: &mut Function, numbering: &Numbering, allocation: &Allocation) {
    let count = function.registers.len();
    let mut rewriter = Rewriter {
        allocation,
        stretches: vec![Default::default(); count],
        is_stored_early: vec![false; count],
        slots: vec![None; count],
        scratch: None,
        within_blocks: BTreeMap::new(),
        on_edges: BTreeMap::new(),
    };
    // What storing after every write would cost, and how many pieces there are.
    let mut totals = vec![(0.0, 0); count];
    for Piece { register, ranges, uses, real, .. } in &allocation.pieces {
        let location = real.map_or(Location::Home(*register), Location::Real);
        rewriter.stretches[register.index()].extend(ranges.0.iter().map(|range| (range.start, range.end, location)));
        totals[register.index()].0 +=
            uses.iter().filter(|each| each.role != Role::Read).map(|each| each.frequency).sum::<f32>();
        totals[register.index()].1 += 1;
    }
    let predecessors = function.predecessors();
    for (index, &(early_cost, _)) in totals.iter().enumerate().filter(|(_, (_, pieces))| *pieces > 1) {
        rewriter.stretches[index].sort_unstable_by_key(|&(start, ..)| start);
        let late_cost = rewriter.connect(Reg(index as u32), function, numbering, &predecessors);
        rewriter.is_stored_early[index] = early_cost < late_cost && allocation.remakes[index].is_none();
    }
    for block in function.order.clone() {
        rewriter.rewrite_block(function, block, numbering.spans[block].start);
    }
    let mut added: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
    for ((from, to), moves) in std::mem::take(&mut rewriter.on_edges) {
        let (mut code, origin) = (Vec::new(), function.blocks[from].origin);
        rewriter.emit_moves(function, moves, origin, &mut code);
        if function.blocks[from].exit == Exit::Jump {
            function.blocks[from].insts.extend(code);
        } else if predecessors[to].len() == 1 {
            function.blocks[to].insts.splice(0..0, code);
        } else if !code.is_empty() {
            let middle = function.split_edge(from, to);
            function.blocks[middle].insts = code;
            added.entry(from).or_default().push(middle);
        }
    }
    function.order = function
        .order
        .iter()
        .flat_map(|block| [*block].into_iter().chain(added.remove(block).unwrap_or_default()))
        .collect();
}

impl Rewriter<'_> {
    fn location(&self, register: Reg, position: Position) -> Location {
        match &self.stretches[register.index()][..] {
            [] => Location::Real(register),
            stretches => stretches[stretches.partition_point(|&(start, ..)| start <= position).saturating_sub(1)].2,
        }
    }

    /// Records the moves of one register, and returns how often they would store it.
    fn connect(
        &mut self,
        register: Reg,
        function: &Function,
        numbering: &Numbering,
        predecessors: &[impl AsRef<[BlockId]>],
    ) -> f32 {
        let (mut stores, mut previous_end) = (0.0, None);
        for (start, end, to) in self.stretches[register.index()].clone() {
            let cost = |frequency: f32| if to == Location::Home(register) { frequency.max(1e-6) } else { 0.0 };
            let block = numbering.block_at(start);
            if previous_end.replace(end) == Some(start) && start != numbering.spans[block].start {
                // A register that was borrowed for one read is given up in mid-instruction. What counts is where the
                // value was before that.
                let before = start & !1;
                let from = self.location(register, before - 1);
                if from != to {
                    self.within_blocks.entry(before).or_default().push((to, from, register));
                    stores += cost(function.blocks[block].frequency);
                }
            }
            let entered = numbering.starts[numbering.starts.partition_point(|&(at, _)| at < start)..].iter();
            for &(_, block) in entered.take_while(|&&(at, _)| at < end) {
                for &before in predecessors[block].as_ref() {
                    let from = self.location(register, numbering.spans[before].end - 1);
                    if from != to {
                        self.on_edges.entry((before, block)).or_default().push((to, from, register));
                        stores += cost(function.blocks[before].frequency.min(function.blocks[block].frequency));
                    }
                }
            }
        }
        stores
    }

    fn rewrite_block(&mut self, function: &mut Function, block: BlockId, start: Position) {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut code = Vec::with_capacity(insts.len());
        for (mut inst, position) in insts.into_iter().zip((start + 2..).step_by(2)) {
            let origin = inst.note.origin;
            if let Some(moves) = self.within_blocks.remove(&position) {
                self.emit_moves(function, moves, origin, &mut code);
            }
            if inst.as_copy().is_some_and(|(to, from)| to == from) {
                continue;
            }
            let at = |role: Role| position + u32::from(role == Role::Write);
            let written = inst.operands.first().and_then(Operand::register).filter(|_| inst.first != Role::Read);
            let mut is_needed = inst.op != Op::Undefined;
            for index in 0..inst.operands.len() {
                let Operand::Reg(register, size) = inst.operands[index] else { continue };
                let role = if index == 0 { inst.first } else { Role::Read };
                if self.location(register, at(role)) != Location::Home(register) {
                    continue;
                }
                match self.allocation.remakes[register.index()].as_deref() {
                    _ if !is_needed => {}
                    Some(_) if role == Role::Write => is_needed = false,
                    Some(remake) if inst.op == Op::Copy => {
                        is_needed = remake.op != Op::Undefined;
                        inst.op = remake.op;
                        inst.operands[1] = remake.operands[remake.operands.len() - 1];
                        inst.operands[0] = crate::select::resized(inst.operands[0], remake.operands[0].size());
                    }
                    Some(remake) => inst.operands[index] = crate::select::resized(remake.operands[1], size),
                    None => inst.operands[index] = Operand::slot(self.slot(function, register), size),
                }
            }
            if !is_needed {
                continue;
            }
            inst.map_registers(|register, role| {
                if let Location::Real(real) = self.location(register, at(role)) { real } else { register }
            });
            let target = inst.operands.first().and_then(Operand::register);
            if inst.as_copy().is_none_or(|(to, from)| to != from) {
                code.push(inst);
            }
            if let Some((register, real)) =
                written.zip(target).filter(|(register, _)| self.is_stored_early[register.index()])
            {
                code.extend(self.one_move(
                    function,
                    (Location::Home(register), Location::Real(real), register),
                    origin,
                ));
            }
        }
        function.blocks[block].insts = code;
    }

    fn emit_moves(&mut self, function: &mut Function, mut moves: Vec<Move>, origin: Origin, code: &mut Vec<Inst>) {
        let needs_no_store = |register: Reg| {
            self.is_stored_early[register.index()] || self.allocation.remakes[register.index()].is_some()
        };
        moves.retain(|&(to, _, register)| to != Location::Home(register) || !needs_no_store(register));
        let all = moves.clone();
        let set_aside = |blocked: Location| {
            (Location::Scratch, all.iter().find(|(_, from, _)| *from == blocked).map_or(Reg(0), |each| each.2))
        };
        for each in mir::sequence(moves, set_aside) {
            code.extend(self.one_move(function, each, origin));
        }
    }

    fn one_move(&mut self, function: &mut Function, (to, from, register): Move, origin: Origin) -> Option<Inst> {
        let info = function.registers[register.index()];
        if let (Location::Real(real), Location::Home(_), Some(remake)) =
            (to, from, &self.allocation.remakes[register.index()])
        {
            let mut inst = Inst::clone(remake);
            inst.map_registers(|_, _| real);
            inst.note.origin = origin.because(Cause::Rematerialize);
            return Some(inst).filter(|inst| inst.op != Op::Undefined);
        }
        let cause = match (to, from) {
            (Location::Home(_), _) => Cause::Spill,
            (_, Location::Home(_)) => Cause::Reload,
            _ => Cause::Copy,
        };
        let [to, from] = [to, from].map(|location| match location {
            Location::Real(real) => Operand::Reg(real, info.size),
            Location::Home(register) => Operand::slot(self.slot(function, register), info.size),
            Location::Scratch => Operand::slot(
                *self.scratch.get_or_insert_with(|| function.add_slot(16, 16, SlotUse::Spill(None))),
                info.size,
            ),
        });
        let mut inst = Inst::copy(to, from, origin.because(cause));
        inst.note.operands[..2].fill(info.variable);
        Some(inst)
    }

    fn slot(&mut self, function: &mut Function, register: Reg) -> SlotId {
        let info = function.registers[register.index()];
        *self.slots[register.index()]
            .get_or_insert_with(|| function.add_slot(info.size.into(), info.size.into(), SlotUse::Spill(info.variable)))
    }
}
