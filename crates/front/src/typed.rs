//! The typed tree: a checked translation unit in which nothing is left implicit.
//!
//! Every conversion, decay and load is a node, every name is resolved to an id, and integer constant expressions are
//! folded. A long chain such as `a + b + c + ...` or `else if` makes a deep tree, so a recursive walk must grow its
//! stack with [`crate::with_stack`].

pub use crate::operator::{BinaryOp, CompareOp};
pub use crate::types::LocalId;
use crate::types::{Bits, Type, Types, id};
use cranelift_entity::PrimaryMap;
use optbook_base::{Place, Scope, Symbol};

id!(ExprId);
id!(StmtId);
id!(GlobalId);
id!(
    /// A named label, a `case` or a `default`.
    LabelId
);

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub types: Types,
    /// In the order of their first declarations.
    pub globals: PrimaryMap<GlobalId, Global>,
    pub locals: PrimaryMap<LocalId, Local>,
    pub labels: PrimaryMap<LabelId, Label>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
}

/// A function, or an object with static storage.
#[derive(Clone, Debug)]
pub struct Global {
    /// The symbol, unique in the unit: an asm label, `count.0` for a static local, `.L.str.1` for a string.
    pub symbol: Symbol,
    /// The name in the source. Literals have none.
    pub name: Option<Symbol>,
    pub ty: Type,
    /// The definition's name, or else the first declaration's.
    pub place: Place,
    pub linkage: Linkage,
    pub attributes: Attributes,
    /// Whether an expression names it. Headers declare much that none does.
    pub is_referenced: bool,
    pub definition: Option<Definition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// An inline definition (C17 6.7.4): its body may be inlined but is never emitted, and another unit has the symbol.
    InlineOnly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The `inline` keyword.
    pub inline: bool,
    pub always_inline: bool,
    pub noinline: bool,
    /// `const`: the function reads and writes no memory.
    pub is_const: bool,
    pub pure: bool,
    pub cold: bool,
    pub hot: bool,
    pub noreturn: bool,
    pub malloc: bool,
    pub used: bool,
    pub weak: bool,
    /// For a function that runs before `main`, its priority: the lowest runs first.
    pub constructor: Option<u16>,
    /// For one that runs at `exit`: the lowest runs last.
    pub destructor: Option<u16>,
    pub section: Option<Symbol>,
    pub aligned: Option<u64>,
    /// `format(printf, ...)`: the positions, from 1, of the format and of the first argument that it describes.
    pub printf_format: Option<(u32, u32)>,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Function(Function),
    Data(Data),
}

/// The first contents of a global object.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// More than the type's size when a flexible array member is initialized.
    pub size: u64,
    pub align: u64,
    /// The leading bytes. The rest are zero, so this is empty for an object that is all zero.
    pub bytes: Vec<u8>,
    /// In order of offset. The bytes under them are zero, and may lie past the end of `bytes`.
    pub relocations: Vec<Relocation>,
    /// A string literal, or an object that is const and not volatile.
    pub is_read_only: bool,
    pub is_string: bool,
}

/// The eight bytes at `offset` hold the address of `target`, plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: GlobalId,
    pub addend: i64,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Each has the type in which it is passed, also in a K&R definition, whose signature lists none.
    pub parameters: Vec<LocalId>,
    /// Every local, parameters and hidden ones too, in order of declaration.
    pub locals: Vec<LocalId>,
    /// A block. Running off its end returns nothing, or 0 from `main`.
    pub body: StmtId,
    pub closing_brace: Place,
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// Hidden locals have none.
    pub name: Option<Symbol>,
    pub ty: Type,
    pub align: u64,
    pub place: Place,
    pub scope: Scope,
    pub is_register: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Option<Symbol>,
    /// How many variable-length arrays are alive here. A jump frees those declared after them, and enters none.
    pub live_arrays: u32,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// A simple statement's text, or a compound one's first token.
    pub place: Place,
}

/// A condition is any scalar value, and holds when it is not zero.
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Leaving it frees the variable-length arrays that it declares. The empty statement is an empty block.
    Block(Vec<StmtId>),
    /// Evaluates a value of any type, or `void`, and drops it.
    Expr(ExprId),
    /// A local's declaration. A variable-length array is allocated here; its size has been assigned already.
    Declare(LocalId, Option<Initializer>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    /// The first clause of a `for` stands before it, in a block around both.
    For {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    /// `value` is promoted. The cases are in source order, and do not overlap.
    Switch {
        value: ExprId,
        cases: Vec<Case>,
        default: Option<LabelId>,
        body: StmtId,
    },
    /// Marks a position. The labelled statement is the next in the block.
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    /// The value has the function's return type. A function that returns a value may still have a bare `return`.
    Return(Option<ExprId>),
    /// An `asm` statement with no instructions, which the optimizer must keep in place.
    Barrier {
        clobbers_memory: bool,
    },
}

/// `case low ... high:`, with the values extended as in [`ExprKind::Int`]. Most have `low == high`.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub label: LabelId,
}

/// The stores that initialize a local, in order. A scalar has exactly one part.
#[derive(Clone, Debug, Default)]
pub struct Initializer {
    /// Whether the parts leave gaps, so that the whole object must be cleared first.
    pub clear_first: bool,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub offset: u64,
    pub bits: Option<Bits>,
    pub value: PartValue,
}

#[derive(Clone, Debug)]
pub enum PartValue {
    /// A scalar or a whole record, which has the type of what it initializes.
    Expr(ExprId),
    /// From a string literal.
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Only an lvalue's type has qualifiers.
    pub ty: Type,
    /// Its text in the user's file. For an expression from a macro, that is where the macro was used.
    pub place: Place,
}

/// The first six kinds designate an object or a function, and are called lvalues here. An lvalue is only ever the
/// operand of `Load`, `AddressOf` or `Member`, or the target of an assignment. Every other operand is a value.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Local(LocalId),
    Global(GlobalId),
    Deref(ExprId),
    /// `pointer[index]`. The index is a `long` or an `unsigned long`, and the node's type is the element's.
    Index {
        pointer: ExprId,
        index: ExprId,
    },
    /// `record` is an lvalue, or a record value such as a call's result. `p->x` is a member of `Deref(p)`.
    /// A member of an anonymous struct or union takes one node per level.
    Member {
        record: ExprId,
        name: Option<Symbol>,
        offset: u64,
        bits: Option<Bits>,
    },
    /// Initializes the hidden local each time it is evaluated, and designates it.
    CompoundLiteral(LocalId, Box<Initializer>),

    /// An integer or a pointer, extended to 64 bits as its type's sign says.
    Int(i64),
    /// A `float` is already rounded to single precision.
    Float(f64),
    /// The value of a scalar or record lvalue.
    Load(ExprId),
    /// `&x`, and also the decay of an array or a function.
    AddressOf(ExprId),
    /// From one scalar type to another, or from anything to `void`. To `_Bool`, it compares with zero.
    Convert(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have the node's arithmetic type, the count of a shift too.
    Binary(BinaryOp, ExprId, ExprId),
    /// Both operands are pointers, or have the same arithmetic type. The result is an `int`.
    Compare(CompareOp, ExprId, ExprId),
    /// `&&` of two conditions. The result is an `int`.
    And(ExprId, ExprId),
    /// `||` of two conditions. The result is an `int`.
    Or(ExprId, ExprId),
    /// Moves `pointer` by `index` (a `long` or an `unsigned long`) objects of type `element`.
    PointerOffset {
        pointer: ExprId,
        index: ExprId,
        element: Type,
        subtract: bool,
    },
    /// How many objects of type `element` lie between two pointers, as a `long`.
    PointerDifference {
        left: ExprId,
        right: ExprId,
        element: Type,
    },
    /// `value` has the target's type, scalar or record. The result is what was stored, cut to a bit-field's width.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// `target op= value`, and also `++` and `--`, whose value is 1.
    ///
    /// The old value is converted to `computation`, which is `value`'s type too, and the result is converted back.
    /// If `computation` is a pointer type, `op` is `Add` or `Subtract`, and `value` is an index as in `PointerOffset`.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        computation: Type,
        yields_old: bool,
    },
    /// Both arms have the node's type, which may be `void` or a record.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    /// `callee` is a pointer to a function: `AddressOf(Global)` in a direct call. Each argument has the type in which
    /// it is passed. Without a prototype, they may not match the callee's definition.
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    /// `({ statements; value; })`, which is a block.
    Statements {
        statements: Vec<StmtId>,
        value: Option<ExprId>,
    },
    /// Builtins that are library functions, such as `__builtin_memcpy`, become plain calls instead.
    Builtin(Builtin, Vec<ExprId>),
    /// `__builtin_runtime_constant(global)`: a 4- or 8-byte value that is patched into the code when the program starts.
    RuntimeConstant(GlobalId),
}

impl ExprKind {
    pub fn is_lvalue(&self) -> bool {
        use ExprKind::*;
        matches!(self, Local(_) | Global(_) | Deref(_) | Index { .. } | Member { .. } | CompoundLiteral(..))
    }

    /// The value, if this is an integer or pointer constant.
    pub fn as_int(&self) -> Option<i64> {
        if let ExprKind::Int(value) = *self { Some(value) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// The operand has the node's type.
    Negate,
    /// The operand has the node's type.
    Complement,
    /// The operand is a condition, and the result an `int`.
    Not,
}

/// Each is shown with its arguments. A `list` is a pointer to the `va_list` record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(value)`, never evaluated and free of side effects: the `int` 1 if the optimizer finds it constant, else 0.
    ConstantP,
    /// `(value, expected)`, both `long`: the value. `expected` is an `Int` node.
    Expect,
    Unreachable,
    Trap,
    /// `(value)`, unsigned and of 4 or 8 bytes: an `int`. Undefined for zero.
    CountLeadingZeros,
    /// As `CountLeadingZeros`.
    CountTrailingZeros,
    /// `(value)`, unsigned and of 4 or 8 bytes: an `int`.
    PopCount,
    /// `(value)`, unsigned and of 2, 4 or 8 bytes: the same type.
    ByteSwap,
    /// `(a, b, &result)`: stores the wrapped result, and gives a `_Bool` that says whether it wrapped. The operation is
    /// `Add`, `Subtract` or `Multiply`, and all three have one integer type of 4 or 8 bytes.
    Overflow(BinaryOp),
    /// `(size)`: a pointer to stack memory, aligned to 16, that lasts until the function returns.
    Alloca,
    /// `(value)`, a `float` or a `double`: the same type.
    FloatAbs,
    /// As `FloatAbs`.
    SquareRoot,
    /// `(pointer)`.
    Prefetch,
    /// `(list)`.
    VaStart,
    /// `(list)`: the next argument, which has the node's type.
    VaArg,
    /// `(to list, from list)`.
    VaCopy,
}
