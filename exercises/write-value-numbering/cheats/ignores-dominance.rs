// docs/ir.md describes the IR and its editor.
use optbook_ir::analysis::Dominators;
use optbook_ir::{Function, Inst};

pub fn run(function: &mut Function) {
    let dominators = Dominators::compute(function);
    let mut seen: Vec<Inst> = Vec::new();
    // In this order, a block comes after all that dominate it.
    for &block in dominators.order() {
        for inst in function.insts(block).collect::<Vec<_>>() {
            let this = &function[inst];
            let stands_in = |&&earlier: &&Inst| {
                let other = &function[earlier];
                let is_same = (other.op, other.ty, other.flags, &other.operands)
                    == (this.op, this.ty, this.flags, &this.operands);
                is_same && this.op.is_pure()
            };
            match seen.iter().find(stands_in) {
                Some(&earlier) => function.replace(inst, earlier.into()),
                None => seen.push(inst),
            }
        }
    }
}
