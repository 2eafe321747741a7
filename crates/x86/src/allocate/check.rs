//! Proves an allocation right, by running the code from before it and the code from after it side by side.
//!
//! The two differ only in their moves. For each old register the checker knows the new places that hold its value,
//! and every other instruction must find its inputs in such places. Where paths join, only what holds on all of
//! them is kept.

use super::liveness::Numbering;
use super::ranges::Ranges;
use crate::mir::{Base, BlockId, Function, Inst, Op, Operand, Role};
use crate::registers::{REAL, RSP, Reg};
use iced_x86::Mnemonic;
use smallvec::{SmallVec, smallvec};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    /// A register, a slot, or a constant, without its width.
    At(Operand),
    /// The constant that `lea` makes of this operand.
    AddressOf(Operand),
    /// An undefined value is wherever it is looked for.
    Anywhere,
}

type Places = SmallVec<[Place; 2]>;

#[derive(Clone, PartialEq)]
struct State(BTreeMap<Reg, Places>);

/// `live` and `numbering` describe `old`. They serve only to forget facts, which can never hide a fault.
pub fn check(old: &Function, new: &Function, live: &[Ranges], numbering: &Numbering) -> Result<(), String> {
    let mut states: Vec<Option<State>> = vec![None; old.blocks.len()];
    let reals = (0..REAL as u32).map(|number| (Reg(number), smallvec![in_register(Reg(number))]));
    states[old.order[0]] = Some(State(reals.collect()));
    let mut pending: BTreeSet<(u32, BlockId)> = BTreeSet::from([(0, old.order[0])]);
    while let Some((_, block)) = pending.pop_first() {
        let Some(mut state) = states[block].clone() else { continue };
        state.run(&old.blocks[block].insts, &new.blocks[block].insts)?;
        for (&target, &by_way_of) in old.blocks[block].successors.iter().zip(&new.blocks[block].successors) {
            let (mut arriving, start) = (state.clone(), numbering.spans[target].start);
            if by_way_of != target {
                arriving.run(&[], &new.blocks[by_way_of].insts)?;
            }
            arriving.0.retain(|register, _| live[register.index()].contains(start));
            let met = states[target].as_ref().map_or_else(|| arriving.clone(), |known| known.meet(&arriving));
            if states[target].as_ref() != Some(&met) {
                states[target] = Some(met);
                pending.insert((start, target));
            }
        }
    }
    Ok(())
}

fn in_register(register: Reg) -> Place {
    Place::At(Operand::Reg(register, 0))
}

fn place(operand: Operand) -> Place {
    Place::At(crate::select::resized(operand, 0))
}

/// If the instruction only moves a value, or makes one that the allocator may make again: where from.
fn source(inst: &Inst) -> Option<Place> {
    match (inst.op, inst.operands.get(1)) {
        (Op::Undefined, _) => Some(Place::Anywhere),
        (Op::Copy, Some(&from)) => Some(place(from)),
        (Op::X86(Mnemonic::Lea), Some(&from @ Operand::Memory(address, _))) => {
            let is_fixed = address.registers().next().is_none() && address.base != Base::AboveOutgoing;
            is_fixed.then_some(Place::AddressOf(from))
        }
        _ => None,
    }
}

impl State {
    fn run(&mut self, old: &[Inst], new: &[Inst]) -> Result<(), String> {
        let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
        loop {
            while let Some(inst) = old.next_if(|inst| source(inst).is_some()) {
                let places = match source(inst) {
                    Some(Place::At(Operand::Reg(from, _))) => self.0.get(&from).cloned().unwrap_or_default(),
                    constant => constant.into_iter().collect(),
                };
                self.0.extend(inst.operands[0].register().map(|to| (to, places)));
            }
            while let Some(inst) = new.next_if(|inst| source(inst).is_some()) {
                self.overwrite(place(inst.operands[0]), source(inst));
            }
            match (old.next(), new.next()) {
                (None, None) => return Ok(()),
                (Some(old), Some(new)) if old.op == new.op => self.step(old, new)?,
                (old, new) => return Err(format!("{old:?} became {new:?}")),
            }
        }
    }

    fn overwrite(&mut self, to: Place, from: Option<Place>) {
        for places in self.0.values_mut() {
            let is_copied = from.is_some_and(|from| places.contains(&from));
            places.retain(|place| *place != to);
            places.extend(is_copied.then_some(to));
        }
    }

    fn step(&mut self, old: &Inst, new: &Inst) -> Result<(), String> {
        let mut reads: SmallVec<[(Reg, Place); 4]> = old.reads.iter().map(|real| (real, in_register(real))).collect();
        let mut writes: Vec<(Reg, Place)> = old.writes.iter().map(|real| (real, in_register(real))).collect();
        for (index, (&before, &after)) in old.operands.iter().zip(&new.operands).enumerate() {
            let role = if index == 0 { old.first } else { Role::Read };
            match (before, after) {
                (Operand::Reg(register, _), _) => {
                    reads.extend((role != Role::Write).then_some((register, place(after))));
                    writes.extend((role != Role::Read).then_some((register, place(after))));
                }
                (Operand::Memory(before, _), Operand::Memory(after, _)) => {
                    reads.extend(before.registers().zip(after.registers().map(in_register)));
                }
                _ => {}
            }
        }
        for (register, place) in reads.into_iter().filter(|&(register, _)| register != RSP) {
            if !self.0.get(&register).is_some_and(|places| holds(places, place)) {
                let at = old.note.origin.place;
                return Err(format!("{:?} for {at} does not find {register:?} in {place:?}", old.op));
            }
        }
        for (register, place) in writes {
            self.overwrite(place, None);
            self.0.insert(register, smallvec![place]);
        }
        self.0.retain(|_, places| !places.is_empty());
        Ok(())
    }

    fn meet(&self, other: &State) -> State {
        let common = |(register, own): (&Reg, &Places)| {
            let theirs = other.0.get(register)?;
            let is_open = own.contains(&Place::Anywhere) && !theirs.contains(&Place::Anywhere);
            let shared = || own.iter().copied().filter(|&place| holds(theirs, place)).collect();
            Some((*register, if is_open { theirs.clone() } else { shared() }))
        };
        State(self.0.iter().filter_map(common).collect())
    }
}

fn holds(places: &Places, place: Place) -> bool {
    places.contains(&place) || places.contains(&Place::Anywhere)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::allocate::liveness::live_ranges;
    use crate::mir::Block;
    use crate::registers::{CALLER_SAVED, RAX, RBX, RDI, RegSet};
    use optbook_base::Origin;

    /// Keeps its argument in `keeper` during a call, and returns it.
    fn across_a_call(keeper: Reg) -> Function {
        let origin = Origin::default();
        let copy = |to, from| Inst::copy(Operand::Reg(to, 8), Operand::Reg(from, 8), origin);
        let call = Inst { writes: CALLER_SAVED, ..Inst::new(Op::Call, Role::Read, &[], origin) };
        let exit = Inst { reads: RegSet::of(&[RAX]), ..Inst::new(Op::Return, Role::Read, &[], origin) };
        let mut function = Function::new(origin);
        function.registers.push(function.registers[0]);
        function
            .blocks
            .push(Block { insts: vec![copy(keeper, RDI), call, copy(RAX, keeper), exit], ..Block::default() });
        function.order.push(0);
        function
    }

    #[test]
    fn a_value_survives_a_call_only_in_a_saved_register() {
        let old = across_a_call(Reg(REAL as u32));
        let numbering = Numbering::new(&old);
        let accepts = |real| check(&old, &across_a_call(real), &live_ranges(&old, &numbering), &numbering).is_ok();
        assert!(accepts(RBX));
        assert!(!accepts(RDI));
    }
}
