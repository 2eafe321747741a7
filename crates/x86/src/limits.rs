//! Refuses the functions whose frames we cannot lay out.

use optbook_base::Diagnostic;
use optbook_ir::{Function, Op, Param, Passing};

/// The most stack that a function's variables and arguments may take. Every offset then fits in 32 bits.
const LARGEST_FRAME: u64 = 1 << 30;

pub fn check(function: &Function) -> Result<(), Diagnostic> {
    let (mut bytes, mut outgoing) = (passed_by_value(&function.signature.params), 0);
    for instruction in function.all_insts().map(|inst| &function[inst]) {
        if let Op::Alloca { size, align } = instruction.op {
            bytes += u64::from(size) + u64::from(align);
        }
        let Some(signature) = &instruction.signature else { continue };
        outgoing = passed_by_value(&signature.params).max(outgoing);
        // `va_arg` rounds its pointer up, and we align the stack to only 16 bytes.
        let mut unnamed = signature.params.iter().skip(signature.variadic.map_or(usize::MAX, |named| named as usize));
        if unnamed.any(|param| matches!(param.passing, Passing::ByValue { align: 17.., .. })) {
            let text = "passing a struct aligned to more than 16 bytes through `...` is not supported";
            return Err(Diagnostic::error(instruction.origin.place, text).help("pass a pointer to it"));
        }
    }
    if bytes + outgoing > LARGEST_FRAME {
        let text = format!("`{}` needs more than {} GiB of stack", function.name, LARGEST_FRAME >> 30);
        return Err(Diagnostic::error(function.place, text).help("make large arrays `static`, or use `malloc`"));
    }
    Ok(())
}

fn passed_by_value(params: &[Param]) -> u64 {
    let bytes = |param: &Param| match param.passing {
        Passing::ByValue { size, align } => u64::from(size) + u64::from(align),
        _ => 0,
    };
    params.iter().map(bytes).sum()
}
