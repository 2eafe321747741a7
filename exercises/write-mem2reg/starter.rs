// docs/ir.md describes the IR and its editor.
use optbook_ir::{Function, Inst, Op, Type};

/// Whether the slot is only ever loaded and stored as an `int`, so that its address goes nowhere.
fn is_promotable(function: &Function, slot: Inst) -> bool {
    function.uses(slot).iter().all(|each| match function[each.user].op {
        Op::Load(_) => function[each.user].ty == Type::I32,
        Op::Store(_) => each.operand == 1 && function.type_of(function[each.user].operands[0]) == Type::I32,
        _ => false,
    })
}

fn promote(function: &mut Function, slot: Inst) {
    let _ = (function, slot);
}

pub fn run(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        if matches!(function[inst].op, Op::Alloca { .. }) && is_promotable(function, inst) {
            promote(function, inst);
        }
    }
}
