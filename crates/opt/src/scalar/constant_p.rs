//! Decides `__builtin_constant_p`.

use crate::{Remarks, Settings};
use optbook_ir::{Intrinsic, Module, Op, Value};

pub fn run(module: &mut Module, _: &Settings, _: &mut Remarks) -> bool {
    let mut changed = false;
    for function in module.functions.values_mut() {
        let open: Vec<_> =
            function.all_insts().filter(|&inst| function[inst].op == Op::Intrinsic(Intrinsic::IsConstant)).collect();
        changed |= !open.is_empty();
        open.into_iter().for_each(|inst| function.replace(inst, Value::FALSE));
    }
    changed
}
