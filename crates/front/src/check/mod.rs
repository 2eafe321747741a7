//! The type checker: syntax tree in, typed tree out.
//!
//! It makes one pass in source order. Whatever is wrong is reported once and gets the type `Error`, which every rule
//! accepts in silence, so one mistake does not cause a page of others.

mod attribute;
mod builtin;
mod call;
mod computed_goto;
mod constant;
mod conversion;
mod data;
mod declaration;
mod declarator;
mod expression;
mod flow;
mod format;
mod function;
mod global;
mod initializer;
mod layout;
mod operator;
mod overflow;
mod statement;
mod tagged;
mod uninitialized;

use crate::limits::{self, with_stack};
use crate::literal::Text;
use crate::report::{Reporter, Span};
use crate::scopes::Scopes;
use crate::syntax::{Item, Tree};
use crate::typed::{Expr, ExprId, ExprKind, GlobalId, Local, LocalId, Unit};
use crate::types::{RecordId, Type, Types};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use optbook_base::{Place, Symbol};
use rustc_hash::FxHashMap;

/// The unit is of no use if an error was reported.
pub fn check(tree: &Tree, report: &mut Reporter<'_>) -> Unit {
    let mut checker = Checker {
        tree,
        report,
        unit: Unit::default(),
        spans: PrimaryMap::with_capacity(2 * tree.exprs.len()),
        names: Scopes::new(),
        tags: Scopes::new(),
        field_indexes: FxHashMap::default(),
        linked: FxHashMap::default(),
        histories: SecondaryMap::new(),
        strings: FxHashMap::default(),
        constant_locals: FxHashMap::default(),
        references: Vec::new(),
        pending_sizes: Vec::new(),
        body: function::Body::default(),
        va_list_record: Type::ERROR,
        unevaluated: 0,
        depth: 0,
        gave_up: false,
        numbered_globals: 0,
        initialized_bytes: 0,
        range_elements: 0,
    };
    checker.unit.exprs.reserve(2 * tree.exprs.len());
    checker.declare_va_list();
    for item in &tree.items {
        match item {
            Item::Declaration(declaration) => checker.declaration(declaration, &mut Vec::new()),
            Item::Function(function) => checker.function(function),
        }
    }
    checker.finish_globals();
    checker.unit
}

struct Checker<'a, 'r> {
    tree: &'a Tree,
    report: &'a mut Reporter<'r>,
    unit: Unit,
    /// The tokens of each expression in `unit`.
    spans: PrimaryMap<ExprId, Span>,
    names: Scopes<Entity>,
    tags: Scopes<Type>,
    /// The field that has a name, or the anonymous one that it lies in.
    field_indexes: FxHashMap<(RecordId, Symbol), usize>,
    /// The globals that have linkage, whether or not a declaration of theirs is in scope.
    linked: FxHashMap<Symbol, GlobalId>,
    histories: SecondaryMap<GlobalId, global::History>,
    strings: FxHashMap<Text, GlobalId>,
    /// The values of const locals, which gcc lets a static initializer use.
    constant_locals: FxHashMap<LocalId, ExprId>,
    /// The globals that evaluated expressions name.
    references: Vec<GlobalId>,
    /// Assignments to the sizes of variable-length arrays, waiting for the statement or expression that will run them.
    pending_sizes: Vec<ExprId>,
    body: function::Body,
    va_list_record: Type,
    /// How many operands that are never evaluated, such as that of `sizeof`, are open.
    unevaluated: u32,
    depth: u32,
    gave_up: bool,
    numbered_globals: u32,
    initialized_bytes: u64,
    range_elements: u64,
}

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Typedef(Type, Span),
    Enumerator(i64, Type, Span),
    /// Declared with the attribute `unavailable`, and perhaps a string that says why.
    Unavailable(Option<Span>),
    /// Reported already.
    Wrong,
}

impl Checker<'_, '_> {
    fn types(&self) -> &Types {
        &self.unit.types
    }

    fn spell(&self, ty: Type) -> String {
        self.types().spell(ty)
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.unit.exprs[expr].ty
    }

    fn kind(&self, expr: ExprId) -> &ExprKind {
        &self.unit.exprs[expr].kind
    }

    fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        if ty == Type::LONG_DOUBLE && !kind.is_lvalue() && self.unevaluated == 0 {
            return self.refuse_long_double(span);
        }
        self.spans.push(span);
        self.unit.exprs.push(Expr { kind, ty, place: self.report.place(span) })
    }

    fn refuse_long_double(&mut self, span: Span) -> ExprId {
        self.report.error(span, "`long double` arithmetic is not supported").help("use `double`");
        self.wrong(span)
    }

    fn int(&mut self, value: i64, ty: Type, span: Span) -> ExprId {
        self.add(ExprKind::Int(value), ty, span)
    }

    /// Stands for an expression whose error has been reported.
    fn wrong(&mut self, span: Span) -> ExprId {
        self.int(0, Type::ERROR, span)
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.report.error(span, message);
        self.wrong(span)
    }

    /// Reports that `operand` has a type that `message` goes on to name, unless it is wrong already.
    fn fail_on_type(&mut self, operand: ExprId, message: &str) -> ExprId {
        if self.ty(operand).is_error() {
            return operand;
        }
        self.fail(self.spans[operand], format!("{message} `{}`", self.spell(self.ty(operand))))
    }

    fn add_local(&mut self, name: Option<Symbol>, ty: Type, span: Span) -> LocalId {
        let (align, place, scope) = (self.variable_alignment(ty), self.report.place(span), self.body.scope);
        let local = self.unit.locals.push(Local { name, ty, align, place, scope, is_register: false });
        self.body.locals.push(local);
        local
    }

    /// The ABI aligns an array variable of 16 bytes or more to 16.
    fn variable_alignment(&self, ty: Type) -> u64 {
        let is_large_array = self.types().is_array(ty) && self.types().fixed_size(ty).is_none_or(|size| size >= 16);
        self.types().align(ty).max(if is_large_array { 16 } else { 1 })
    }

    fn local(&mut self, local: LocalId, span: Span) -> ExprId {
        self.add(ExprKind::Local(local), self.unit.locals[local].ty, span)
    }

    fn read(&mut self, local: LocalId, span: Span) -> ExprId {
        let variable = self.local(local, span);
        self.value(variable)
    }

    /// Keeps a value in a hidden local. Gives the local, and the assignment that must run before it is read.
    fn temporary(&mut self, value: ExprId) -> (LocalId, ExprId) {
        let (ty, span) = (self.ty(value), self.spans[value]);
        let local = self.add_local(None, ty, span);
        let target = self.local(local, span);
        (local, self.add(ExprKind::Assign { target, value }, ty, span))
    }

    /// Evaluates each of `steps`, and then `last` for its value.
    fn sequence(&mut self, steps: &[ExprId], last: ExprId) -> ExprId {
        let (ty, span) = (self.ty(last), self.spans[last]);
        steps.iter().rev().fold(last, |rest, &step| self.add(ExprKind::Comma(step, rest), ty, span))
    }

    fn open_scope(&mut self) {
        self.names.open();
        self.tags.open();
    }

    fn close_scope(&mut self) {
        self.names.close();
        self.tags.close();
    }

    fn place_of(&self, entity: Entity) -> Place {
        match entity {
            Entity::Local(local) => self.unit.locals[local].place,
            Entity::Global(global) => self.unit.globals[global].place,
            Entity::Typedef(_, span) | Entity::Enumerator(_, _, span) => self.report.place(span),
            Entity::Unavailable(_) | Entity::Wrong => Place::default(),
        }
    }

    /// Runs one step of the recursion, or gives `None` once a limit has been passed.
    fn deeper<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth > limits::CHAIN && !std::mem::replace(&mut self.gave_up, true) {
            self.report.error(span, format!("this chain is too long: the limit is {} links", limits::CHAIN));
        }
        if self.gave_up || self.report.is_full() {
            return None;
        }
        self.depth += 1;
        let result = with_stack(|| step(self));
        self.depth -= 1;
        Some(result)
    }

    /// Checks an operand that is not evaluated, unless `is_evaluated` says so once its type is known.
    fn unevaluated_unless(
        &mut self,
        operand: crate::syntax::ExprId,
        is_evaluated: impl FnOnce(&Types, Type) -> bool,
    ) -> ExprId {
        let (references, locals) = (self.references.len(), self.body.locals.len());
        self.unevaluated += 1;
        let operand = self.expr(operand);
        self.unevaluated -= 1;
        if !is_evaluated(self.types(), self.ty(operand)) {
            self.references.truncate(references);
            self.body.locals.truncate(locals);
        }
        operand
    }

    fn unevaluated(&mut self, operand: crate::syntax::ExprId) -> ExprId {
        self.unevaluated_unless(operand, |_, _| false)
    }
}
