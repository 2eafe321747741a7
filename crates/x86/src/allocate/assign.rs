//! Hands out real registers by priority.
//!
//! Long intervals choose first, since short ones fit into the gaps. An interval that finds no register free takes one
//! from intervals that are used less densely than itself, and they queue up again. If there are none, it is split.

use super::liveness::Numbering;
use super::ranges::{Position, Ranges};
use crate::mir::{Base, Function, Inst, Op, Operand, Role};
use crate::registers::{CALLEE_SAVED, RBP, REAL, Reg, RegSet};
use crate::{Options, Step};
use iced_x86::Mnemonic;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// No more intervals than this are evicted for the sake of one.
const MOST_EVICTED: usize = 12;

/// Part of a virtual register's life, all of which it spends in one place.
pub struct Piece {
    pub register: Reg,
    pub ranges: Ranges,
    pub uses: Vec<Use>,
    /// `None` is the stack.
    pub real: Option<Reg>,
    pub stage: Stage,
    weight: f32,
}

/// How a piece is split if it finds no register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    AtLoops,
    AroundCalls,
    IntoBlocks,
    Spill,
    /// It covers one instruction, which cannot do without a register.
    Never,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub position: Position,
    pub role: Role,
    pub frequency: f32,
    /// The other register of a copy, whose place is the best one to share.
    pub partner: Option<Reg>,
}

pub struct Allocation {
    pub pieces: Vec<Piece>,
    /// By register: its one definition, if repeating that is as cheap as a reload.
    pub remakes: Vec<Option<Box<Inst>>>,
}

pub struct Assigner<'a> {
    pub function: &'a Function,
    pub numbering: &'a Numbering,
    pub options: &'a Options,
    pub allocation: Allocation,
    /// The position and frequency of each call.
    pub calls: Vec<(Position, f32)>,
    /// The positions of each loop, in order of start, and the index of the loop around it.
    pub loop_spans: Vec<(std::ops::Range<Position>, Option<usize>)>,
    /// The instructions of which one operand is on the stack already.
    pub has_stack_operand: FxHashSet<Position>,
    queue: BinaryHeap<(u8, u32, Reverse<usize>)>,
    /// By real register: where the code itself needs it, and the pieces that have it, by start.
    fixed: Vec<Ranges>,
    taken: Vec<BTreeMap<Position, (Position, usize)>>,
    /// By register: the real one that its latest piece got.
    latest: Vec<Option<Reg>>,
    in_use: RegSet,
}

pub fn assign(function: &Function, numbering: &Numbering, mut live: Vec<Ranges>, options: &Options) -> Allocation {
    let virtuals = live.split_off(REAL);
    let mut assigner = Assigner {
        function,
        numbering,
        options,
        allocation: Allocation {
            pieces: Vec::with_capacity(virtuals.len()),
            remakes: vec![None; function.registers.len()],
        },
        calls: Vec::new(),
        loop_spans: numbering.loop_spans(function),
        has_stack_operand: FxHashSet::default(),
        queue: BinaryHeap::new(),
        fixed: live,
        taken: vec![BTreeMap::new(); REAL],
        latest: (0..function.registers.len() as u32)
            .map(|number| Some(Reg(number)).filter(|register| register.is_real()))
            .collect(),
        in_use: RegSet::default(),
    };
    let uses = assigner.collect_uses();
    let framed = assigner.framed_ranges();
    let first = if options.runs(Step::SplitRanges) { Stage::AtLoops } else { Stage::Spill };
    for ((ranges, uses), number) in virtuals.into_iter().zip(uses.into_iter().skip(REAL)).zip(REAL as u32..) {
        if ranges.is_empty() {
            continue;
        } else if !framed.is_empty() && assigner.calls_crossed(&ranges).next().is_some() {
            let (inside, outside) = ranges.cut(&framed.0);
            let inside = Ranges(inside.into_iter().flat_map(|part| part.0).collect());
            [inside, outside].into_iter().for_each(|part| assigner.add_part(Reg(number), part, &uses, Some(first)));
        } else {
            assigner.add(Reg(number), ranges, uses, Some(first));
        }
    }
    assigner.run();
    assigner.allocation
}

impl Assigner<'_> {
    fn run(&mut self) {
        // ANCHOR: assign
        while let Some((.., Reverse(piece))) = self.queue.pop() {
            if let Some(real) = self.free_register(piece) {
                self.give(piece, real);
            } else if let Some((real, victims)) = self.cheapest_eviction(piece) {
                victims.into_iter().for_each(|victim| self.evict(victim));
                self.give(piece, real);
            } else {
                self.split(piece);
            }
        }
        // ANCHOR_END: assign
    }

    fn collect_uses(&mut self) -> Vec<Vec<Use>> {
        let mut uses: Vec<Vec<Use>> = vec![Vec::new(); self.function.registers.len()];
        let mut is_written = vec![false; uses.len()];
        for &block in &self.function.order {
            let frequency = self.function.blocks[block].frequency.clamp(1e-6, 1e12);
            for (inst, position) in self.numbering.insts(self.function, block) {
                let copy = inst.as_copy();
                self.calls.extend((inst.op == Op::Call).then_some((position, frequency)));
                if copy.is_some_and(|(to, from)| to == from) {
                    continue;
                }
                inst.for_each_register(|register, role| {
                    if register.is_real() {
                        return;
                    } else if role != Role::Read {
                        let is_only = !std::mem::replace(&mut is_written[register.index()], true);
                        let remakes = is_only && is_cheap_to_repeat(inst) && self.options.runs(Step::Rematerialize);
                        self.allocation.remakes[register.index()] = remakes.then(|| Box::new(inst.clone()));
                    }
                    match uses[register.index()].last_mut().filter(|last| last.position == position) {
                        Some(same) => same.role = if same.role == role { role } else { Role::Update },
                        None => {
                            let partner = copy.map(|(to, from)| if to == register { from } else { to });
                            uses[register.index()].push(Use { position, role, frequency, partner });
                        }
                    }
                });
            }
        }
        uses
    }

    /// The code from the first call on, if some path returns without one. That path should need no saved register.
    fn framed_ranges(&self) -> Ranges {
        let (function, mut ranges) = (self.function, Ranges::default());
        if self.options.runs(Step::ShrinkWrap) && !self.calls.is_empty() && !function.has_frame_pointer {
            let framed =
                function.reachable_from(|block| function.blocks[block].insts.iter().any(|inst| inst.op == Op::Call));
            if function.order.iter().any(|&block| !framed[block] && function.blocks[block].successors.is_empty()) {
                function
                    .order
                    .iter()
                    .filter(|&&block| framed[block])
                    .for_each(|&block| ranges.push(self.numbering.spans[block].clone()));
            }
        }
        ranges
    }

    pub fn calls_crossed<'s>(&'s self, ranges: &'s Ranges) -> impl Iterator<Item = (Position, f32)> + 's {
        ranges.0.iter().flat_map(|range| {
            let from_start = &self.calls[self.calls.partition_point(|&(call, _)| call < range.start)..];
            from_start.iter().copied().take_while(|&(call, _)| call + 1 < range.end)
        })
    }

    /// Adds a piece with those of `uses` that fall within it.
    pub fn add_part(&mut self, register: Reg, ranges: Ranges, uses: &[Use], stage: Option<Stage>) {
        if !ranges.is_empty() {
            let near = &uses[uses.partition_point(|each| each.position + 1 < ranges.start())..];
            let near = near.iter().take_while(|each| each.position < ranges.end());
            let within = near
                .filter(|each| ranges.contains(each.position + u32::from(each.role == Role::Write)))
                .copied()
                .collect();
            self.add(register, ranges, within, stage);
        }
    }

    /// With no stage, the piece stays on the stack.
    pub fn add(&mut self, register: Reg, ranges: Ranges, uses: Vec<Use>, stage: Option<Stage>) {
        // What a spill would cost, over how long the piece keeps its register from others.
        let cost: f32 =
            uses.iter().map(|each| each.frequency * if each.role == Role::Update { 2.0 } else { 1.0 }).sum();
        let discount = if self.allocation.remakes[register.index()].is_some() { 0.5 } else { 1.0 };
        let weight =
            if stage == Some(Stage::Never) { f32::INFINITY } else { discount * cost / (ranges.length() + 50) as f32 };
        self.allocation.pieces.push(Piece {
            register,
            ranges,
            uses,
            real: None,
            stage: stage.unwrap_or(Stage::Spill),
            weight,
        });
        if stage.is_some() {
            self.enqueue(self.allocation.pieces.len() - 1);
        }
    }

    fn enqueue(&mut self, index: usize) {
        let Piece { ranges, uses, .. } = &self.allocation.pieces[index];
        let is_local = ranges.end() <= self.numbering.spans[self.numbering.block_at(ranges.start())].end;
        let (rank, size) = match () {
            () if uses.is_empty() => (0, ranges.length()),
            () if self.options.optimize && uses.iter().any(|each| each.partner.is_some_and(Reg::is_real)) => {
                (3, ranges.length())
            }
            // Within a block, first come, first served wastes no register.
            () if is_local => (1, u32::MAX - ranges.start()),
            () => (2, ranges.length()),
        };
        self.queue.push((rank, size, Reverse(index)));
    }

    /// The registers that the piece could have, the ones that would save a copy first.
    fn candidates(&self, piece: &Piece) -> impl Iterator<Item = Reg> + use<> {
        let mut hints: SmallVec<[(Reg, f32); 4]> = self.latest[piece.register.index()]
            .map(|real| (real, 0.5 * piece.uses.first().map_or(1.0, |first| first.frequency.min(1.0))))
            .into_iter()
            .collect();
        for each in piece.uses.iter().take(64) {
            let Some(real) = each.partner.and_then(|partner| self.latest[partner.index()]) else { continue };
            match hints.iter_mut().find(|(hint, _)| *hint == real) {
                Some((_, saving)) => *saving += each.frequency,
                None => hints.push((real, each.frequency)),
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (order, has_frame_pointer) =
            (self.function.registers[piece.register.index()].class.order(), self.function.has_frame_pointer);
        hints
            .into_iter()
            .map(|(real, _)| real)
            .chain(order.iter().copied())
            .filter(move |&real| real != RBP || !has_frame_pointer)
    }

    /// The pieces that have `real` somewhere within `ranges`.
    fn holders<'s>(&'s self, real: Reg, ranges: &'s Ranges) -> impl Iterator<Item = usize> + 's {
        ranges.0.iter().flat_map(move |range| {
            let before_end = self.taken[real.index()].range(..range.end).rev();
            before_end.take_while(|(_, (end, _))| *end > range.start).map(|(_, &(_, piece))| piece)
        })
    }

    /// Whether the code itself needs `real` while the piece lives, for more than a brief copy of the piece's own value.
    fn is_reserved(&self, real: Reg, piece: &Piece) -> bool {
        let fixed = &self.fixed[real.index()];
        let is_own_copy = |range: &std::ops::Range<Position>| {
            let copy =
                piece.uses.binary_search_by_key(&range.start, |each| each.position + 1).map(|index| piece.uses[index]);
            range.len() == 2 && copy.is_ok_and(|copy| copy.role == Role::Read && copy.partner == Some(real))
        };
        fixed.overlaps(&piece.ranges) && !piece.ranges.0.iter().all(|range| fixed.meeting(range).all(is_own_copy))
    }

    fn free_register(&self, index: usize) -> Option<Reg> {
        let piece = &self.allocation.pieces[index];
        let is_free =
            |real: &Reg| !self.is_reserved(*real, piece) && self.holders(*real, &piece.ranges).next().is_none();
        let real = self.candidates(piece).find(is_free)?;
        // The first use of a callee-saved register costs a push and a pop. Stepping aside for a rare call costs less.
        let is_dear = CALLEE_SAVED.contains(real) && !self.in_use.contains(real);
        let crossed = || self.calls_crossed(&piece.ranges).take(256).map(|(_, frequency)| frequency).sum::<f32>();
        let is_remade = self.allocation.remakes[piece.register.index()].is_some();
        let is_not_worth_it = || {
            piece.uses.is_empty()
                || piece.stage <= Stage::AroundCalls && (1e-9..if is_remade { 1.1 } else { 0.1 }).contains(&crossed())
        };
        (!is_dear || !is_not_worth_it()).then_some(real)
    }

    fn cheapest_eviction(&self, index: usize) -> Option<(Reg, Vec<usize>)> {
        let pieces = &self.allocation.pieces;
        let (mut best, mut limit) = (None, pieces[index].weight);
        'registers: for real in self.candidates(&pieces[index]).filter(|real| !self.is_reserved(*real, &pieces[index]))
        {
            let (mut victims, mut heaviest) = (Vec::new(), 0f32);
            for victim in self.holders(real, &pieces[index].ranges) {
                heaviest = heaviest.max(pieces[victim].weight);
                if heaviest >= limit || victims.len() > MOST_EVICTED {
                    continue 'registers;
                } else if !victims.contains(&victim) {
                    victims.push(victim);
                }
            }
            // One that is free was turned down for its cost.
            if victims.is_empty() {
                return None;
            }
            (best, limit) = (Some((real, victims)), heaviest);
        }
        best
    }

    fn give(&mut self, index: usize, real: Reg) {
        let piece = &mut self.allocation.pieces[index];
        (piece.real, self.latest[piece.register.index()]) = (Some(real), Some(real));
        self.taken[real.index()].extend(piece.ranges.0.iter().map(|range| (range.start, (range.end, index))));
        self.in_use.insert(real);
    }

    fn evict(&mut self, index: usize) {
        let piece = &mut self.allocation.pieces[index];
        if let Some(real) = piece.real.take() {
            piece.ranges.0.iter().for_each(|range| _ = self.taken[real.index()].remove(&range.start));
        }
        self.enqueue(index);
    }
}

/// Whether it makes a constant, a fixed address or a stack argument, from no register.
fn is_cheap_to_repeat(inst: &Inst) -> bool {
    let needs_no_register = match inst.operands.get(1) {
        Some(Operand::Memory(address, _)) => {
            address.registers().next().is_none() && address.base != Base::AboveOutgoing
        }
        Some(Operand::Reg(..)) => false,
        _ => true,
    };
    matches!(inst.op, Op::Copy | Op::Undefined | Op::X86(Mnemonic::Lea)) && needs_no_register
}
