// docs/ir.md describes the IR and its editor.
use optbook_ir::{Function, Inst};

fn is_dead(function: &Function, inst: Inst) -> bool {
    let _ = (function, inst);
    false
}

pub fn run(function: &mut Function) {
    let dead: Vec<Inst> = function.all_insts().filter(|&inst| is_dead(function, inst)).collect();
    for inst in dead {
        function.remove(inst);
    }
}
