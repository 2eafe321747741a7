use optbook_ir::Function;

pub fn run(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        let _instruction = &function[inst];
    }
}
