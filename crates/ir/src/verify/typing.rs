//! The types that each operation takes and gives.

use crate::{BinaryOp, CastOp, Function, Instruction, Intrinsic, Op, Passing, Scalar, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

type Types = SmallVec<[Type; 4]>;

pub fn check(function: &Function, instruction: &Instruction) -> Result<(), String> {
    let word = instruction.op.mnemonic();
    for &operand in &instruction.operands {
        let well_formed = match operand {
            Value::Param(index) => (index as usize) < function.signature.params.len(),
            Value::Int(ty, number) => is_int_or_pointer(ty.lane()) && Value::int(ty, number) == operand,
            Value::Float(ty, _) => ty.lane().is_float(),
            _ => function.type_of(operand) != Type::Void,
        };
        if !well_formed || (matches!(function.type_of(operand), Type::Pair(..)) && word != "extractvalue") {
            return Err(format!("`{word}` has a malformed operand, {operand:?}"));
        }
    }
    let given: Types = instruction.operands.iter().map(|&operand| function.type_of(operand)).collect();
    let (wanted, result) = signature(function, instruction, &given)?;
    let list = |types: &Types| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    if given != wanted {
        return Err(format!("this `{word}` needs operands of the types ({}), not ({})", list(&wanted), list(&given)));
    }
    if instruction.ty != result {
        return Err(format!("this `{word}` gives `{result}`, not `{}`", instruction.ty));
    }
    if !has_vector_form(function, instruction, &given) {
        return Err(format!("this `{word}` is not supported on vectors: SSE2 has no instruction for it"));
    }
    let targets = match instruction.op {
        Op::Phi | Op::Switch => given.len(),
        Op::Jump => 1,
        Op::Branch => 2,
        _ => 0,
    };
    if instruction.blocks.len() != targets {
        return Err(format!("this `{word}` names {} blocks, not {targets}", instruction.blocks.len()));
    }
    Ok(())
}

/// The operand types and the result type that the instruction should have.
fn signature(function: &Function, instruction: &Instruction, given: &[Type]) -> Result<(Types, Type), String> {
    let (ty, first) = (instruction.ty, given.first().copied().unwrap_or(Type::Void));
    let word = instruction.op.mnemonic();
    let require = |holds: bool, what: &str, found: Type| match holds {
        true => Ok(()),
        false => Err(format!("`{word}` works on {what}, not on `{found}`")),
    };
    Ok(match instruction.op {
        Op::Binary(BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv) => {
            require(ty.lane().is_float(), "floating-point numbers", ty)?;
            (smallvec![ty, ty], ty)
        }
        Op::Binary(_) => {
            require(ty.lane().is_int(), "integers", ty)?;
            (smallvec![ty, ty], ty)
        }
        Op::FNeg => {
            require(ty.lane().is_float(), "floating-point numbers", ty)?;
            (smallvec![ty], ty)
        }
        Op::Compare(_) => {
            require(is_int_or_pointer(first.lane()), "integers and pointers", first)?;
            (smallvec![first, first], truth_for(first))
        }
        Op::FCompare(_) => {
            require(first.lane().is_float(), "floating-point numbers", first)?;
            (smallvec![first, first], truth_for(first))
        }
        Op::Cast(op) if can_cast(op, first, ty) => (smallvec![first], ty),
        Op::Cast(_) => return Err(format!("`{word}` cannot turn `{first}` into `{ty}`")),
        Op::Select => (smallvec![if first.is_vector() { truth_for(ty) } else { Type::I1 }, ty, ty], ty),
        Op::Phi => (smallvec![ty; given.len()], ty),
        Op::Alloca { align, .. } if align.is_power_of_two() => (smallvec![], Type::Ptr),
        Op::Alloca { .. } => return Err("an alignment must be a power of two".into()),
        Op::DynamicAlloca => (smallvec![Type::I64], Type::Ptr),
        Op::Load(_) => {
            require(ty.lane().scalar().is_some(), "numbers, pointers and vectors", ty)?;
            (smallvec![Type::Ptr], ty)
        }
        Op::Store(_) => (smallvec![first, Type::Ptr], Type::Void),
        Op::PtrAdd { .. } => (smallvec![Type::Ptr, Type::I64], Type::Ptr),
        Op::Call => {
            let signature = instruction.signature.as_ref().ok_or("this call has no signature")?;
            let passed = signature.params.iter().map(|param| match param.passing {
                Passing::ByValue { .. } | Passing::StructReturn => Type::Ptr,
                Passing::Direct | Passing::Extended(_) => param.ty,
            });
            (std::iter::once(Type::Ptr).chain(passed).collect(), signature.returns)
        }
        Op::Intrinsic(intrinsic) => intrinsic_signature(intrinsic, instruction, first)?,
        Op::Extract(half) => match first {
            Type::Pair(low, high) if half < 2 => (smallvec![first], [low, high][usize::from(half)].into()),
            _ => return Err(format!("`{first}` has no member {half}")),
        },
        Op::Splat => {
            require(ty.is_vector(), "vectors", ty)?;
            (smallvec![ty.lane()], ty)
        }
        Op::ExtractLane(lane) | Op::InsertLane(lane) if !matches!(first, Type::Vector(_, lanes) if lane < lanes) => {
            return Err(format!("`{first}` has no lane {lane}"));
        }
        Op::ExtractLane(_) => (smallvec![first], first.lane()),
        Op::InsertLane(_) => (smallvec![first, first.lane()], first),
        Op::Jump | Op::Unreachable => (smallvec![], Type::Void),
        Op::Branch => (smallvec![Type::I1], Type::Void),
        Op::Switch => {
            require(first.is_int(), "integers", first)?;
            let mut seen = FxHashSet::default();
            for case in &instruction.operands[1..] {
                let number = case.signed().ok_or("each case of a `switch` must be a constant")?;
                if !seen.insert(number) {
                    return Err(format!("this `switch` has two cases for {number}"));
                }
            }
            (smallvec![first; given.len()], Type::Void)
        }
        Op::Return => match function.signature.returns {
            Type::Void => (smallvec![], Type::Void),
            Type::Pair(low, high) => (smallvec![low.into(), high.into()], Type::Void),
            returns => (smallvec![returns], Type::Void),
        },
    })
}

fn intrinsic_signature(intrinsic: Intrinsic, instruction: &Instruction, first: Type) -> Result<(Types, Type), String> {
    use Intrinsic::*;
    let whole_bytes = first.is_int() && first != Type::I1;
    let is_float_op = |op| matches!(op, BinaryOp::FAdd | BinaryOp::FMul);
    Ok(match intrinsic {
        Memcpy | Memmove => (smallvec![Type::Ptr, Type::Ptr, Type::I64], Type::Void),
        Memset => (smallvec![Type::Ptr, Type::I8, Type::I64], Type::Void),
        Ctlz | Cttz | Ctpop if whole_bytes => (smallvec![first], first),
        Bswap if whole_bytes && first != Type::I8 => (smallvec![first], first),
        RotateLeft | MulHigh { .. } if whole_bytes => (smallvec![first, first], first),
        Overflows { .. } if whole_bytes => (smallvec![first, first], Type::I1),
        Sqrt | Fabs if first.lane().is_float() => (smallvec![first], first),
        Reduce(op) if first.is_vector() && is_float_op(op) == first.lane().is_float() => {
            (smallvec![first], first.lane())
        }
        ReduceExtreme(_) if first.is_vector() && first.lane().is_int() => (smallvec![first], first.lane()),
        IsConstant => (smallvec![first], Type::I1),
        RuntimeConstant if matches!(instruction.operands[..], [Value::Global(..)]) => {
            (smallvec![Type::Ptr], instruction.ty)
        }
        VaStart | StackRestore | Prefetch => (smallvec![Type::Ptr], Type::Void),
        StackSave => (smallvec![], Type::Ptr),
        Barrier | Trap => (smallvec![], Type::Void),
        _ => return Err(format!("this intrinsic does not work on `{first}`")),
    })
}

/// Whether the back end can do the instruction, if it is on vectors.
fn has_vector_form(function: &Function, instruction: &Instruction, given: &[Type]) -> bool {
    use BinaryOp::*;
    let (ty, first) = (instruction.ty, given.first().copied().unwrap_or(Type::Void));
    let on_truths = ty.lane() == Type::I1 || first.lane() == Type::I1;
    match instruction.op {
        _ if !ty.is_vector() && !first.is_vector() => true,
        Op::Phi | Op::Select | Op::Binary(And | Or | Xor) | Op::Cast(CastOp::SExt | CastOp::ZExt) => true,
        Op::Compare(_) | Op::FCompare(_) => first.lane() != Type::I1,
        _ if on_truths => false,
        Op::Binary(Shl | LShr | AShr) => {
            function.definition(instruction.operands[1]).is_none_or(|count| count.op == Op::Splat)
        }
        Op::Binary(op) => !op.is_division(),
        Op::Cast(CastOp::SiToFp | CastOp::FpToSi) => [ty.lane(), first.lane()].contains(&Type::I32),
        Op::Cast(op) => !matches!(op, CastOp::UiToFp | CastOp::FpToUi),
        op => op != Op::Intrinsic(Intrinsic::IsConstant),
    }
}

fn is_int_or_pointer(ty: Type) -> bool {
    ty.is_int() || ty == Type::Ptr
}

/// The type of a comparison of two `compared`.
fn truth_for(compared: Type) -> Type {
    match compared {
        Type::Vector(_, lanes) => Type::Vector(Scalar::I1, lanes),
        _ => Type::I1,
    }
}

fn can_cast(op: CastOp, from: Type, to: Type) -> bool {
    let same_shape = truth_for(from) == truth_for(to);
    let (source, target) = (from.lane(), to.lane());
    match op {
        CastOp::Bitcast => from.bits() == to.bits() && (source == Type::Ptr) == (target == Type::Ptr),
        _ if !same_shape => false,
        CastOp::Trunc => source.is_int() && target.is_int() && source.bits() > target.bits(),
        CastOp::ZExt | CastOp::SExt => source.is_int() && target.is_int() && source.bits() < target.bits(),
        CastOp::FpTrunc => (source, target) == (Type::F64, Type::F32),
        CastOp::FpExt => (source, target) == (Type::F32, Type::F64),
        CastOp::FpToSi | CastOp::FpToUi => source.is_float() && target.is_int(),
        CastOp::SiToFp | CastOp::UiToFp => source.is_int() && target.is_float(),
        CastOp::PtrToInt => (source, target) == (Type::Ptr, Type::I64),
        CastOp::IntToPtr => (source, target) == (Type::I64, Type::Ptr),
    }
}
