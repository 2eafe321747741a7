//! How LLVM spells each operation. The printer and the parser read the same tables.

use crate::{AliasClass, BinaryOp, CastOp, Flags, FloatPredicate, Intrinsic, Op, Predicate};

pub(crate) trait Spelled: Copy + PartialEq + 'static {
    const TABLE: &[(Self, &str)];

    fn spelling(self) -> &'static str {
        Self::TABLE.iter().find(|entry| entry.0 == self).map_or("?", |entry| entry.1)
    }

    fn from_spelling(word: &str) -> Option<Self> {
        Self::TABLE.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
    }
}

macro_rules! spelled {
    ($ty:ident: $($variant:ident $word:literal),* $(,)?) => {
        impl Spelled for $ty {
            const TABLE: &[($ty, &str)] = &[$(($ty::$variant, $word)),*];
        }
    };
}

spelled!(BinaryOp: Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv", SRem "srem", URem "urem", And "and",
    Or "or", Xor "xor", Shl "shl", LShr "lshr", AShr "ashr", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv");
spelled!(Predicate: Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt",
    Uge "uge");
spelled!(FloatPredicate: Oeq "oeq", One "one", Olt "olt", Ole "ole", Ogt "ogt", Oge "oge", Ord "ord", Ueq "ueq",
    Une "une", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge", Uno "uno");
spelled!(CastOp: Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext", FpToSi "fptosi",
    FpToUi "fptoui", SiToFp "sitofp", UiToFp "uitofp", PtrToInt "ptrtoint", IntToPtr "inttoptr", Bitcast "bitcast");
spelled!(Flags: NUW "nuw", NSW "nsw", EXACT "exact", INBOUNDS "inbounds", FAST "fast");
spelled!(AliasClass: Any "omnipotent char", Short "short", Int "int", Long "long", Pointer "any pointer",
    Float "float", Double "double");

/// An intrinsic's name, between `llvm.` and its types.
impl Spelled for Intrinsic {
    const TABLE: &[(Intrinsic, &str)] = &[
        (Intrinsic::Memcpy, "memcpy"),
        (Intrinsic::Memmove, "memmove"),
        (Intrinsic::Memset, "memset"),
        (Intrinsic::Ctlz, "ctlz"),
        (Intrinsic::Cttz, "cttz"),
        (Intrinsic::Ctpop, "ctpop"),
        (Intrinsic::Bswap, "bswap"),
        (Intrinsic::RotateLeft, "fshl"),
        (Intrinsic::Overflows { op: BinaryOp::Add, signed: true }, "sadd.with.overflow"),
        (Intrinsic::Overflows { op: BinaryOp::Add, signed: false }, "uadd.with.overflow"),
        (Intrinsic::Overflows { op: BinaryOp::Sub, signed: true }, "ssub.with.overflow"),
        (Intrinsic::Overflows { op: BinaryOp::Sub, signed: false }, "usub.with.overflow"),
        (Intrinsic::Overflows { op: BinaryOp::Mul, signed: true }, "smul.with.overflow"),
        (Intrinsic::Overflows { op: BinaryOp::Mul, signed: false }, "umul.with.overflow"),
        (Intrinsic::Sqrt, "sqrt"),
        (Intrinsic::Fabs, "fabs"),
        (Intrinsic::Reduce(BinaryOp::Add), "vector.reduce.add"),
        (Intrinsic::Reduce(BinaryOp::Mul), "vector.reduce.mul"),
        (Intrinsic::Reduce(BinaryOp::And), "vector.reduce.and"),
        (Intrinsic::Reduce(BinaryOp::Or), "vector.reduce.or"),
        (Intrinsic::Reduce(BinaryOp::Xor), "vector.reduce.xor"),
        (Intrinsic::Reduce(BinaryOp::FAdd), "vector.reduce.fadd"),
        (Intrinsic::Reduce(BinaryOp::FMul), "vector.reduce.fmul"),
        (Intrinsic::ReduceExtreme(Predicate::Slt), "vector.reduce.smin"),
        (Intrinsic::ReduceExtreme(Predicate::Sgt), "vector.reduce.smax"),
        (Intrinsic::ReduceExtreme(Predicate::Ult), "vector.reduce.umin"),
        (Intrinsic::ReduceExtreme(Predicate::Ugt), "vector.reduce.umax"),
        (Intrinsic::IsConstant, "is.constant"),
        (Intrinsic::VaStart, "va_start"),
        (Intrinsic::StackSave, "stacksave"),
        (Intrinsic::StackRestore, "stackrestore"),
        (Intrinsic::Prefetch, "prefetch"),
        (Intrinsic::Trap, "trap"),
    ];
}

impl Op {
    /// The word that starts the instruction in IR text.
    pub fn mnemonic(self) -> &'static str {
        match self {
            Op::Binary(op) => op.spelling(),
            Op::Cast(op) => op.spelling(),
            Op::FNeg => "fneg",
            Op::Compare(_) => "icmp",
            Op::FCompare(_) => "fcmp",
            Op::Select => "select",
            Op::Phi => "phi",
            Op::Alloca { .. } | Op::DynamicAlloca => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::PtrAdd { .. } => "getelementptr",
            Op::Call | Op::Intrinsic(_) => "call",
            Op::Extract(_) => "extractvalue",
            Op::Splat => "shufflevector",
            Op::ExtractLane(_) => "extractelement",
            Op::InsertLane(_) => "insertelement",
            Op::Jump | Op::Branch => "br",
            Op::Switch => "switch",
            Op::Return => "ret",
            Op::Unreachable => "unreachable",
        }
    }
}
