use optbook_ir::{BinaryOp, Function, Op, Value};

pub fn run(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        if let (Op::Binary(BinaryOp::Add), &[x, Value::Int(_, _)]) = (function[inst].op, &function[inst].operands[..]) {
            function.replace(inst, x);
        }
    }
}
