// docs/ir.md describes the IR and its editor.
use optbook_ir::analysis::Dominators;
use optbook_ir::{Function, Inst};

pub fn run(function: &mut Function) {
    let dominators = Dominators::compute(function);
    let mut seen: Vec<Inst> = Vec::new();
    // In this order, a block comes after all that dominate it.
    for &block in dominators.order() {
        for inst in function.insts(block).collect::<Vec<_>>() {
            // Look in `seen` for an instruction that can stand in for this one.
            seen.push(inst);
        }
    }
}
