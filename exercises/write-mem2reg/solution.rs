// docs/ir.md describes the IR and its editor.
use optbook_ir::{Function, Inst, Op, Type, Value};
use std::collections::BTreeMap;

/// Whether the slot is only ever loaded and stored as an `int`, so that its address goes nowhere.
fn is_promotable(function: &Function, slot: Inst) -> bool {
    function.uses(slot).iter().all(|each| match function[each.user].op {
        Op::Load(_) => function[each.user].ty == Type::I32,
        Op::Store(_) => each.operand == 1 && function.type_of(function[each.user].operands[0]) == Type::I32,
        _ => false,
    })
}

fn promote(function: &mut Function, slot: Inst) {
    let origin = function[slot].origin;
    let (mut phis, mut loads, mut at_end) = (Vec::new(), Vec::new(), BTreeMap::new());
    for block in function.blocks().collect::<Vec<_>>() {
        let mut current = Value::Undef(Type::I32);
        if block != function.entry() {
            let phi = function.add_phi(block, Type::I32, origin);
            phis.push((block, phi));
            current = phi.into();
        }
        let accesses = function.insts(block).filter(|&inst| function[inst].address() == Some(slot.into()));
        for inst in accesses.collect::<Vec<_>>() {
            if let Op::Store(_) = function[inst].op {
                current = function[inst].operands[0];
                function.remove(inst);
            } else {
                loads.push((inst, current));
            }
        }
        at_end.insert(block, current);
    }
    for (block, phi) in phis {
        for predecessor in function.predecessors(block).to_vec() {
            function.add_incoming(phi, predecessor, at_end[&predecessor]);
        }
    }
    // Latest first: a load's value may be an earlier load, which is then replaced in its turn.
    for (load, value) in loads.into_iter().rev() {
        function.replace(load, value);
    }
    function.remove(slot);
}

pub fn run(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        if matches!(function[inst].op, Op::Alloca { .. }) && is_promotable(function, inst) {
            promote(function, inst);
        }
    }
}
