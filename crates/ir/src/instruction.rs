//! The instruction set. Operations mean what they mean in LLVM; each lists its operands in brackets.

use crate::{Block, Param, Signature, Type, Value};
use optbook_base::{Origin, Symbol, VariableId};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    /// The type of the result; `Void` if there is none.
    pub ty: Type,
    pub flags: Flags,
    pub operands: SmallVec<[Value; 2]>,
    /// A terminator's targets, or the predecessor that each of a phi's operands comes from.
    pub blocks: SmallVec<[Block; 2]>,
    pub origin: Origin,
    /// The C variable that the result holds, or for an `Alloca` the one that lives there. It is never a use.
    pub variable: Option<VariableId>,
    /// How a `Call` passes its arguments.
    pub signature: Option<Arc<Signature>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// `[left, right]`, both of the result's type, shift counts too.
    Binary(BinaryOp),
    /// `[value]`
    FNeg,
    /// `[left, right]`, integers or pointers.
    Compare(Predicate),
    /// `[left, right]`
    FCompare(FloatPredicate),
    /// `[value]`
    Cast(CastOp),
    /// `[condition, if true, if false]`
    Select,
    /// One operand for each distinct predecessor.
    Phi,
    /// A stack slot that lasts for the whole call. Only in the entry block.
    Alloca {
        size: u32,
        align: u32,
    },
    /// `[bytes: i64]`: fresh stack space each time it runs, aligned to 16 bytes.
    DynamicAlloca,
    /// `[address]`
    Load(Access),
    /// `[value, address]`
    Store(Access),
    /// `[base, index: i64]`: the address `base + index * scale`, LLVM's `getelementptr`.
    PtrAdd {
        scale: u32,
    },
    /// `[callee, arguments...]`
    Call,
    Intrinsic(Intrinsic),
    /// `[pair]`: half 0 or 1 of a call's result.
    Extract(u8),
    /// `[scalar]`: a vector with it in every lane.
    Splat,
    /// `[vector]`
    ExtractLane(u8),
    /// `[vector, scalar]`
    InsertLane(u8),
    /// Goes to its one target.
    Jump,
    /// `[condition]`, with the targets `[if true, if false]`.
    Branch,
    /// `[value, cases...]`, with the targets `[default, one per case...]`.
    Switch,
    /// `[]`, `[value]`, or `[first, second]` in a function that returns a pair.
    Return,
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Predicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// An ordered (`O`) comparison is false if either side is NaN; an unordered (`U`) one is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatPredicate {
    Oeq,
    One,
    Olt,
    Ole,
    Ogt,
    Oge,
    Ord,
    Ueq,
    Une,
    Ult,
    Ule,
    Ugt,
    Uge,
    Uno,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToSi,
    FpToUi,
    SiToFp,
    UiToFp,
    /// To `i64` only.
    PtrToInt,
    /// From `i64` only.
    IntToPtr,
    Bitcast,
}

/// Operations that LLVM writes as calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `[destination, source, bytes: i64]`; the two are the same or do not overlap.
    Memcpy,
    /// `[destination, source, bytes: i64]`
    Memmove,
    /// `[destination, byte: i8, bytes: i64]`
    Memset,
    /// `[value]`: leading zero bits, undefined for zero.
    Ctlz,
    /// `[value]`: trailing zero bits, undefined for zero.
    Cttz,
    /// `[value]`: one bits.
    Ctpop,
    /// `[value]`
    Bswap,
    /// `[value, count]`, the count taken modulo the width.
    RotateLeft,
    /// `[left, right]`: the upper half of the double-width product.
    MulHigh { signed: bool },
    /// `[left, right]`: an `i1` that says whether `Add`, `Sub` or `Mul` overflows.
    Overflows { op: BinaryOp, signed: bool },
    /// `[value]`
    Sqrt,
    /// `[value]`
    Fabs,
    /// `[vector]`: its lanes folded into one, in any order.
    Reduce(BinaryOp),
    /// `[vector]`: its least (`Slt`, `Ult`) or greatest (`Sgt`, `Ugt`) lane.
    ReduceExtreme(Predicate),
    /// `[value]`: an `i1`, `__builtin_constant_p` before it is decided. The back end takes it as false.
    IsConstant,
    /// `[global]`: the global's value, read from an immediate that the program patches.
    RuntimeConstant,
    /// `[va_list address]`
    VaStart,
    /// `[]`: the stack pointer.
    StackSave,
    /// `[saved]`: frees what `DynamicAlloca` took since.
    StackRestore,
    /// `[]`: no code, but it may read and write all escaped memory.
    Barrier,
    /// `[address]`
    Prefetch,
    /// `[]`: stops the program.
    Trap,
}

/// What C promises about an operation. Dropping a flag is always safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags(u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// No signed overflow.
    pub const NSW: Flags = Flags(1);
    /// No unsigned overflow.
    pub const NUW: Flags = Flags(2);
    /// A division or right shift that loses no bits.
    pub const EXACT: Flags = Flags(4);
    /// A `PtrAdd` that stays within its object.
    pub const INBOUNDS: Flags = Flags(8);
    /// Floating-point arithmetic that may be reordered (`-ffast-math`).
    pub const FAST: Flags = Flags(16);
    /// A call that may reuse the caller's frame, if it is still followed at once by the return of its result.
    pub const TAIL: Flags = Flags(32);
    /// A `Memcpy` or `Memset` of a volatile object.
    pub const VOLATILE: Flags = Flags(64);

    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 == flag.0
    }

    pub fn without(self, flag: Flags) -> Flags {
        Flags(self.0 & !flag.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Flags;
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

/// What is known about a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub align: u8,
    pub volatile: bool,
    pub class: AliasClass,
    /// Identifies the struct member that is accessed; zero if unknown. Two different members never overlap.
    pub member: u32,
}

/// Type-based aliasing (C17 6.5p7): accesses of two different classes never overlap, unless one is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AliasClass {
    Any,
    Short,
    Int,
    Long,
    Pointer,
    Float,
    Double,
}

impl Access {
    /// A naturally aligned access that may alias anything.
    pub fn plain(ty: Type) -> Access {
        Access { align: ty.lane().bytes() as u8, volatile: false, class: AliasClass::Any, member: 0 }
    }
}

impl Instruction {
    pub fn new(op: Op, ty: Type, operands: &[Value], origin: Origin) -> Instruction {
        let (operands, blocks) = (SmallVec::from_slice(operands), SmallVec::new());
        Instruction { op, ty, flags: Flags::NONE, operands, blocks, origin, variable: None, signature: None }
    }

    pub fn terminator(op: Op, operands: &[Value], targets: &[Block], origin: Origin) -> Instruction {
        Instruction { blocks: SmallVec::from_slice(targets), ..Instruction::new(op, Type::Void, operands, origin) }
    }

    /// The function that a direct call names.
    pub fn callee(&self) -> Option<Symbol> {
        match (self.op, self.operands.first()) {
            (Op::Call, Some(&Value::Global(name, 0))) => Some(name),
            _ => None,
        }
    }

    /// A call's arguments.
    pub fn arguments(&self) -> &[Value] {
        &self.operands[1..]
    }

    /// Whether a call copies a struct to the stack for its callee.
    pub fn passes_copies(&self) -> bool {
        self.signature.as_ref().is_some_and(|signature| signature.params.iter().any(Param::is_copied))
    }

    /// A phi's predecessors, each with its value.
    pub fn incoming(&self) -> impl Iterator<Item = (Block, Value)> + '_ {
        self.blocks.iter().copied().zip(self.operands.iter().copied())
    }

    /// A phi's value for one predecessor.
    pub fn incoming_from(&self, predecessor: Block) -> Option<Value> {
        self.blocks.iter().rposition(|&block| block == predecessor).map(|index| self.operands[index])
    }

    /// Where a branch or switch goes when its operand is this integer constant.
    pub fn target_for(&self, operand: Value) -> Option<Block> {
        match (self.op, operand) {
            (Op::Branch, Value::Int(_, truth)) => Some(self.blocks[usize::from(truth == 0)]),
            (Op::Switch, Value::Int(..)) => Some(
                self.blocks[self.operands[1..].iter().position(|&case| case == operand).map_or(0, |case| case + 1)],
            ),
            _ => None,
        }
    }

    /// Whether this accesses a volatile object.
    pub fn is_volatile(&self) -> bool {
        self.flags.has(Flags::VOLATILE) || matches!(self.op, Op::Load(access) | Op::Store(access) if access.volatile)
    }

    /// The address that a load or store accesses.
    pub fn address(&self) -> Option<Value> {
        match self.op {
            Op::Load(_) => Some(self.operands[0]),
            Op::Store(_) => Some(self.operands[1]),
            _ => None,
        }
    }
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable)
    }

    /// Whether it must run even if its result is unused. Calls count, whatever the callee does.
    pub fn has_effect(self) -> bool {
        use Intrinsic::*;
        match self {
            Op::Store(_) | Op::Call => true,
            Op::Load(access) => access.volatile,
            Op::Intrinsic(Memcpy | Memmove | Memset | VaStart | StackRestore | Barrier | Prefetch | Trap) => true,
            other => other.is_terminator(),
        }
    }

    /// Whether the result depends on the operands alone, and nothing else happens. A division may still trap.
    pub fn is_pure(self) -> bool {
        let depends_on_more = matches!(
            self,
            Op::Phi
                | Op::Load(_)
                | Op::Alloca { .. }
                | Op::DynamicAlloca
                | Op::Intrinsic(Intrinsic::StackSave | Intrinsic::RuntimeConstant)
        );
        !depends_on_more && !self.has_effect()
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    pub fn is_division(self) -> bool {
        use BinaryOp::*;
        matches!(self, SDiv | UDiv | SRem | URem)
    }
}

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Predicate {
        use Predicate::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge)
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not, for NaN too.
    pub fn inverse(self) -> FloatPredicate {
        use FloatPredicate::*;
        match self {
            Oeq => Une,
            One => Ueq,
            Olt => Uge,
            Ole => Ugt,
            Ogt => Ule,
            Oge => Ult,
            Ord => Uno,
            Ueq => One,
            Une => Oeq,
            Ult => Oge,
            Ule => Ogt,
            Ugt => Ole,
            Uge => Olt,
            Uno => Ord,
        }
    }
}
