//! Takes variables out of their stack slots and puts them into SSA form.
//!
//! ```text
//! if (c) store 1, x; else store 2, x;    becomes    if (c) ; else ;
//! return load x                                     return phi(1, 2)
//! ```
//!
//! Legal when the slot is only ever loaded and stored whole: its address goes nowhere, so every access is in plain
//! sight. This is the algorithm of Cytron and others: put a phi wherever two stores can meet, then walk down the
//! dominator tree, replacing each load by the latest value stored. Keeps the CFG.

use crate::Context;
use cranelift_entity::{EntitySet, SecondaryMap};
use optbook_base::message;
use optbook_ir::analysis::Dominators;
use optbook_ir::{Block, Function, Inst, Op, Type, Use, Value};
use smallvec::SmallVec;

/// A slot that can be promoted, and the type of what it holds.
pub type Slot = (Inst, Type);

/// For each block, its new phis, each with the number of its slot.
type Phis = SecondaryMap<Block, SmallVec<[(usize, Inst); 2]>>;

pub fn run(function: &mut Function, cx: &mut Context) {
    // Promoting `p` in `p = &x` can leave `x` with nothing but loads and stores, so go round again.
    loop {
        let promotable: Vec<Slot> =
            slots(function).filter_map(|slot| Some((slot, held_type(function, slot)?))).collect();
        if promotable.is_empty() {
            break;
        }
        promotable.iter().for_each(|&(slot, _)| remark(function, slot, true, cx));
        promote(function, &promotable, &cx.dominators(function));
    }
    if cx.remarks.are_wanted() {
        slots(function).for_each(|slot| remark(function, slot, false, cx));
    }
}

pub fn slots(function: &Function) -> impl Iterator<Item = Inst> + '_ {
    function.insts(function.entry()).filter(|&inst| matches!(function[inst].op, Op::Alloca { .. }))
}

// ANCHOR: promotable
/// The one type with which the slot is loaded and stored, if nothing else is done with it.
fn held_type(function: &Function, slot: Inst) -> Option<Type> {
    let mut types = function.uses(slot).iter().map(|&Use { user, operand }| match function[user].op {
        Op::Load(access) if !access.volatile => Some(function[user].ty),
        Op::Store(access) if !access.volatile && operand == 1 => Some(function.type_of(function[user].operands[0])),
        _ => None,
    });
    let first = types.next().unwrap_or(Some(Type::I8));
    first.filter(|_| types.all(|ty| ty == first))
}
// ANCHOR_END: promotable

pub fn promote(function: &mut Function, slots: &[Slot], dominators: &Dominators) {
    let mut numbers = SecondaryMap::with_capacity(function.inst_capacity());
    slots.iter().enumerate().for_each(|(number, &(slot, _))| numbers[slot] = Some(number as u32));
    let phis = place_phis(function, slots, &numbers, dominators);
    rename(function, slots, &numbers, &phis, dominators);
    slots.iter().for_each(|&(slot, _)| function.remove(slot));
    remove_idle_phis(function, phis.values().flatten().map(|&(_, phi)| phi).collect());
}

/// The number of the promoted slot that `inst` loads or stores.
fn accessed_slot(function: &Function, inst: Inst, numbers: &SecondaryMap<Inst, Option<u32>>) -> Option<usize> {
    numbers[function[inst].address()?.inst()?].map(|number| number as usize)
}

/// A block's frontier is where its dominance ends: the joins that it leads to, but is not the only way to.
fn dominance_frontiers(function: &Function, dominators: &Dominators) -> SecondaryMap<Block, SmallVec<[Block; 2]>> {
    let mut frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>> =
        SecondaryMap::with_capacity(function.block_capacity());
    for join in function.blocks().filter(|&block| function.predecessors(block).len() > 1) {
        for &predecessor in function.predecessors(join) {
            let mut runner = Some(predecessor);
            while let Some(block) =
                runner.filter(|&block| runner != dominators.parent(join) && frontiers[block].last() != Some(&join))
            {
                frontiers[block].push(join);
                runner = dominators.parent(block);
            }
        }
    }
    frontiers
}

fn place_phis(
    function: &mut Function,
    slots: &[Slot],
    numbers: &SecondaryMap<Inst, Option<u32>>,
    dominators: &Dominators,
) -> Phis {
    // A slot that each block stores before it loads carries nothing between blocks, and needs no phi.
    let mut stored_in: Vec<SmallVec<[Block; 4]>> = vec![SmallVec::new(); slots.len()];
    let mut crosses_blocks = vec![false; slots.len()];
    for block in function.blocks() {
        for inst in function.insts(block) {
            match accessed_slot(function, inst, numbers).filter(|&number| stored_in[number].last() != Some(&block)) {
                Some(number) if matches!(function[inst].op, Op::Store(_)) => stored_in[number].push(block),
                Some(number) => crosses_blocks[number] = true,
                None => {}
            }
        }
    }
    let frontiers = dominance_frontiers(function, dominators);
    let mut phis = Phis::new();
    for (number, &(slot, ty)) in slots.iter().enumerate().rev().filter(|&(number, _)| crosses_blocks[number]) {
        // ANCHOR: place_phis
        // A phi defines the variable anew, so its block needs phis on its own frontier in turn.
        let defining = &mut stored_in[number];
        while let Some(block) = defining.pop() {
            for &join in &frontiers[block] {
                if phis[join].last().is_none_or(|&(last, _)| last != number) {
                    let phi = function.add_phi(join, ty, function[slot].origin);
                    function.set_variable(phi, function[slot].variable);
                    phis[join].push((number, phi));
                    defining.push(join);
                }
            }
        }
        // ANCHOR_END: place_phis
    }
    phis
}

fn rename(
    function: &mut Function,
    slots: &[Slot],
    numbers: &SecondaryMap<Inst, Option<u32>>,
    phis: &Phis,
    dominators: &Dominators,
) {
    let mut current: Vec<Value> = slots.iter().map(|&(_, ty)| Value::Undef(ty)).collect();
    // What each block overwrote in `current`, to be put back once the walk has left the blocks that it dominates.
    let mut overwritten: Vec<(Block, usize, Value)> = Vec::new();
    let mut filled_by = SecondaryMap::<Block, Option<Block>>::new();
    for block in dominators.preorder() {
        while let Some((_, number, old)) = overwritten.pop_if(|&mut (by, ..)| !dominators.dominates(by, block)) {
            current[number] = old;
        }
        // ANCHOR: rename
        for &(number, phi) in &phis[block] {
            overwritten.push((block, number, std::mem::replace(&mut current[number], phi.into())));
        }
        let mut next = function.first(block);
        while let Some(inst) = next {
            next = function.next(inst);
            let Some(number) = accessed_slot(function, inst, numbers) else { continue };
            if let Op::Store(_) = function[inst].op {
                let value = function[inst].operands[0];
                if let Some(variable) = function[slots[number].0].variable {
                    function.bind(value, variable);
                }
                overwritten.push((block, number, std::mem::replace(&mut current[number], value)));
                function.remove(inst);
            } else {
                function.replace(inst, current[number]);
            }
        }
        // ANCHOR_END: rename
        for index in 0..function.successors(block).len() {
            let successor = function.successors(block)[index];
            if filled_by[successor].replace(block) != Some(block) {
                phis[successor].iter().for_each(|&(number, phi)| function.add_incoming(phi, block, current[number]));
            }
        }
    }
}

/// Removes the new phis that no load needed, and those that have only one value to choose.
fn remove_idle_phis(function: &mut Function, phis: Vec<Inst>) {
    let mut idle = EntitySet::with_capacity(function.inst_capacity());
    idle.extend(phis.iter().copied());
    let mut needed: Vec<Inst> =
        phis.iter().copied().filter(|&phi| function.users(phi).any(|user| !idle.contains(user))).collect();
    while let Some(phi) = needed.pop() {
        if idle.contains(phi) {
            idle.remove(phi);
            needed.extend(function[phi].operands.iter().filter_map(|input| input.inst()));
        }
    }
    phis.iter().filter(|&&phi| idle.contains(phi)).for_each(|&phi| function.remove(phi));
    for phi in phis.into_iter().filter(|&phi| !idle.contains(phi)) {
        if let Some(value) = function.sole_input(phi) {
            function.replace(phi, value);
        }
    }
}

fn remark(function: &Function, slot: Inst, promoted: bool, cx: &mut Context) {
    let Some(variable) = function[slot].variable.map(|variable| function.variables[variable]) else { return };
    let (name, place) = (variable.name, variable.place);
    let is_passed_on = |&Use { user, operand }: &Use| match function[user].op {
        Op::Store(_) => operand == 0,
        op => matches!(op, Op::Call | Op::Phi | Op::Select | Op::Cast(_) | Op::Return),
    };
    if promoted {
        cx.remarks.done(function, place, "promoted", || message!("`{name}` no longer needs a stack slot", name = name));
    } else if function.users(slot).any(|user| function[user].is_volatile()) {
        cx.remarks
            .refused(function, place, "volatile", || message!("`{name}` stays in memory: it is volatile", name = name));
    } else if function.uses(slot).iter().any(is_passed_on) {
        cx.remarks.refused(function, place, "address-escapes", || {
            message!("`{name}` stays in memory: its address is passed on", name = name)
        });
    }
}
