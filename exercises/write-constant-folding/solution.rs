// docs/ir.md describes the IR and its editor.
use optbook_ir::{BinaryOp, Function, Op, Value};

pub fn run(function: &mut Function) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        let instruction = &function[inst];
        let (Op::Binary(op), &[Value::Int(ty, a), Value::Int(_, b)]) = (instruction.op, &instruction.operands[..])
        else {
            continue;
        };
        let result = match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            _ => continue,
        };
        function.replace(inst, Value::int(ty, result));
    }
}
