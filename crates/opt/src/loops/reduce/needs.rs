//! What a loop needs its induction variables for.

use crate::loops::canonical::block_of_use;
use crate::loops::induction::{Affine, Induction};
use optbook_base::{OrderedMap, OrderedSet, Origin};
use optbook_ir::{Function, Heat, Inst, Op, Type, Use, Value};

/// A loop with more different needs than this is left alone.
const MOST_NEEDS: usize = 48;
/// Addresses this close share a register, and differ in the displacement.
const NEAR: u64 = 1 << 24;

/// How often something runs, in iterations of the loop, where that is not once.
const SOMETIMES: f32 = 0.5;
const RARELY: f32 = 0.05;

pub struct Needs {
    pub list: Vec<Need>,
    /// The counter as the exit test needs it, if the test could be made on another variable.
    pub test: Option<Need>,
    /// The registers that the loop has left for induction variables and for what is added to them.
    pub spare_registers: i32,
}

pub struct Need {
    pub evolution: Affine,
    pub ty: Type,
    /// Whether loads and stores need it as their address, where scaling and adding are free.
    pub is_address: bool,
    pub weight: f32,
    pub origin: Origin,
    /// Each use, with the constant by which its value is greater.
    pub uses: Vec<(Use, i64)>,
}

pub fn collect(function: &Function, induction: &Induction) -> Option<Needs> {
    let this = induction.this;
    let own_insts = || this.blocks().iter().filter(|&&block| this.owns(block)).flat_map(|&block| function.insts(block));
    let evolution_of =
        |inst: Inst| Some((inst, induction.affine(function, inst.into()).filter(|found| !found.step.is_zero())?));
    let moving: OrderedMap<Inst, Affine> = own_insts().filter_map(evolution_of).collect();
    let test = induction.trip_count().map(|count| count.test);
    let test = test.filter(|&test| function.uses(test).len() == 1 && this.owns(function.block_of(test)));
    let mut needs = Needs { list: Vec::new(), test: None, spare_registers: 0 };
    for (&inst, evolution) in &moving {
        let (ty, origin) = (function[inst].ty, function[inst].origin);
        let evolution = Affine { start: evolution.start.wrapped(ty), step: evolution.step.wrapped(ty) };
        let need =
            |is_address, weight, uses| Need { evolution: evolution.clone(), ty, is_address, weight, origin, uses };
        let mut as_value = need(false, 0.0, Vec::new());
        for &used in function.uses(inst).iter().filter(|used| !moving.contains_key(&used.user)) {
            let (user, block) = (&function[used.user], block_of_use(function, used));
            let weight = match this.contains(block) {
                true if function.heat(block) == Heat::Unlikely => RARELY,
                true if this.always_passes(block) => 1.0,
                true => SOMETIMES,
                false => RARELY,
            };
            let is_address =
                matches!((user.op, used.operand), (Op::Load(_), 0) | (Op::Store(_), 1)) && this.owns(block);
            if user.op.is_pure() && function.uses(used.user).is_empty() {
                continue;
            } else if Some(used.user) == test {
                needs.test = Some(need(false, 1.0, vec![(used, 0)]));
            } else if is_address {
                add_address(&mut needs.list, need(true, weight, vec![(used, 0)]));
            } else {
                as_value.weight = as_value.weight.max(weight);
                as_value.uses.push((used, 0));
            }
        }
        needs.list.extend((!as_value.uses.is_empty()).then_some(as_value));
        if needs.list.len() > MOST_NEEDS {
            return None;
        }
    }

    // The rest of the loop holds its invariants and its other variables in registers, and wants a few to work in.
    let mut held = OrderedSet::default();
    let mut available = 12;
    for inst in own_insts().filter(|inst| !moving.contains_key(inst) && Some(*inst) != test) {
        let instruction = &function[inst];
        match instruction.op {
            Op::Call => available = 6,
            Op::Phi if function.block_of(inst) == this.header => {
                held.insert(Value::Inst(inst));
                continue;
            }
            _ => {}
        }
        held.extend(
            instruction.operands.iter().filter(|&&value| !value.is_constant() && this.is_invariant(function, value)),
        );
    }
    held.retain(|&value| function.type_of(value).is_int() || function.type_of(value) == Type::Ptr);
    needs.spare_registers = if this.is_innermost() { available } else { 4 } - held.len() as i32;
    (!moving.is_empty()).then_some(needs)
}

fn add_address(list: &mut Vec<Need>, new: Need) {
    for need in list.iter_mut().filter(|need| need.is_address && need.evolution.step == new.evolution.step) {
        let distance = new.evolution.start.minus(&need.evolution.start).as_number();
        if let Some(distance) = distance.filter(|distance| distance.unsigned_abs() < NEAR) {
            need.weight = need.weight.max(new.weight);
            need.uses.push((new.uses[0].0, distance));
            return;
        }
    }
    list.push(new);
}
