//! The syntax tree: what the parser read, with no name resolved and no type worked out.

use crate::known::AttributeKind;
use crate::operator::{BinaryOp, CompareOp};
use crate::report::Span;
use crate::types::{Qualifiers, Type, id};
use cranelift_entity::PrimaryMap;
use optbook_base::Symbol;
use rustc_hash::FxHashSet;

id!(ExprId);
id!(StmtId);

/// Expressions and statements lie in arenas, so that dropping a long chain of them takes no stack.
#[derive(Default)]
pub struct Tree {
    pub items: Vec<Item>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    /// The names in text that was skipped after a syntax error, where their declarations may have been.
    pub skipped_names: FxHashSet<Symbol>,
}

#[derive(Clone, Copy)]
pub struct Name {
    pub text: Symbol,
    pub span: Span,
}

pub enum Item {
    Declaration(Declaration),
    Function(Box<Function>),
}

pub struct Function {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    /// In a K&R definition, the declarations between `)` and `{`.
    pub old_style_parameters: Vec<Declaration>,
    pub body: Block,
}

pub enum Declaration {
    Names(Specifiers, Vec<(Declarator, Option<Initializer>)>),
    StaticAssert(StaticAssert),
}

pub struct StaticAssert {
    pub condition: ExprId,
    /// Its string tokens.
    pub message: Option<Span>,
}

pub struct Specifiers {
    pub storage: Option<Storage>,
    pub qualifiers: Qualifiers,
    pub is_inline: bool,
    /// `_Alignas` and `_Noreturn` are among them.
    pub attributes: Vec<Attribute>,
    pub ty: TypeSpecifier,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

pub enum TypeSpecifier {
    /// No type was written, which once meant `int`.
    Missing,
    Basic(Type),
    Named(Name),
    Record(Box<Record>),
    Enum(Box<Enum>),
    Typeof {
        operand: Operand,
        keeps_qualifiers: bool,
    },
    /// `__auto_type`.
    Inferred,
}

pub struct Attribute {
    pub kind: AttributeKind,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    pub members: Option<Vec<Members>>,
    pub attributes: Vec<Attribute>,
    /// The `#pragma pack` in force.
    pub packing: Option<u64>,
    pub span: Span,
}

pub enum Members {
    /// Each declarator with its bit-field width.
    Fields(Specifiers, Vec<(Declarator, Option<ExprId>)>),
    StaticAssert(StaticAssert),
}

pub struct Enum {
    pub tag: Option<Name>,
    pub underlying: Option<Specifiers>,
    pub enumerators: Option<Vec<(Name, Option<ExprId>)>>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

pub struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the specifiers' type: `*a[3]` is a pointer, then an array.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Attribute>,
    /// Its string tokens.
    pub asm_label: Option<Span>,
    pub span: Span,
}

pub enum Derivation {
    Pointer(Qualifiers),
    /// `parameter_qualifiers` is set when `static` or a qualifier stands within the brackets.
    Array {
        length: ArrayLength,
        parameter_qualifiers: Option<Qualifiers>,
    },
    Function {
        parameters: Vec<TypeName>,
        is_variadic: bool,
    },
    /// `f()` or `f(a, b)`.
    OldStyleFunction(Vec<Name>),
}

#[derive(Clone, Copy)]
pub enum ArrayLength {
    Missing,
    Star,
    Given(ExprId),
}

/// A type name, or the declaration of a parameter.
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

/// What `sizeof`, `_Alignof` and `typeof` take.
pub enum Operand {
    Type(Box<TypeName>),
    Expr(ExprId),
}

pub enum Initializer {
    Expr(ExprId),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

pub enum Designator {
    Member(Name),
    /// `[first]` or `[first ... last]`.
    Index(ExprId, Option<ExprId>),
}

pub struct Block {
    pub statements: Vec<StmtId>,
    pub span: Span,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Empty,
    Block(Block),
    Declaration(Box<Declaration>),
    Expr(ExprId),
    If(ExprId, StmtId, Option<StmtId>),
    While(ExprId, StmtId),
    DoWhile(StmtId, ExprId),
    For {
        first: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Switch(ExprId, StmtId),
    /// The three kinds of label stand by themselves in a block, before what they label.
    Label(Name),
    Case(ExprId, Option<ExprId>),
    Default,
    Goto(Name),
    ComputedGoto(ExprId),
    Break,
    Continue,
    Return(Option<ExprId>),
    Barrier {
        clobbers_memory: bool,
    },
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Name(Symbol),
    Number(Symbol),
    Character(Symbol),
    /// The expression's span is its adjacent string tokens.
    String,
    Prefix(Prefix, ExprId),
    /// `&&label`.
    LabelAddress(Name),
    /// `++` adds and `--` subtracts.
    Step {
        op: BinaryOp,
        target: ExprId,
        is_postfix: bool,
    },
    Infix(Infix, ExprId, ExprId),
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// The middle operand is missing in `a ?: b`.
    Conditional(ExprId, Option<ExprId>, ExprId),
    Cast(Box<TypeName>, ExprId),
    Call(ExprId, Vec<ExprId>),
    Index(ExprId, ExprId),
    Member {
        record: ExprId,
        name: Name,
        is_arrow: bool,
    },
    Sizeof(Operand),
    Alignof(Operand),
    CompoundLiteral(Box<(TypeName, Initializer)>),
    /// An association without a type is the default.
    Generic(ExprId, Vec<(Option<TypeName>, ExprId)>),
    Statements(Block),
    VaArg(ExprId, Box<TypeName>),
    Offsetof(Box<TypeName>, Vec<Designator>),
    TypesCompatible(Box<[TypeName; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Complement,
    Not,
    AddressOf,
    Deref,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Infix {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    And,
    Or,
    Comma,
}
