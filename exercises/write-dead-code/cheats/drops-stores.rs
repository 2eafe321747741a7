use optbook_ir::{Function, Inst};

fn is_dead(function: &Function, inst: Inst) -> bool {
    function.uses(inst).is_empty() && !function[inst].op.is_terminator()
}

pub fn run(function: &mut Function) {
    loop {
        let dead: Vec<Inst> = function.all_insts().filter(|&inst| is_dead(function, inst)).collect();
        if dead.is_empty() {
            return;
        }
        dead.into_iter().for_each(|inst| function.remove(inst));
    }
}
