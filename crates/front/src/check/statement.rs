//! Statements.

use super::Checker;
use super::constant::exact;
use super::conversion::Purpose;
use super::function::NamedLabel;
use super::tagged::fits;
use crate::report::Span;
use crate::syntax::{self, Block, Declaration, Name, Storage};
use crate::typed::{Case, ExprId, ExprKind, Label, LabelId, Stmt, StmtId, StmtKind};
use crate::types::{IntKind, Type};
use optbook_base::{Scope, Symbol};
use std::collections::BTreeMap;

/// A `switch` whose body is being checked.
pub(super) struct Switch {
    kind: IntKind,
    cases: Vec<Case>,
    /// The high end and the span of each case, by its low end.
    ranges: BTreeMap<i128, (i128, Span)>,
    default: Option<(LabelId, Span)>,
    span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.unit.stmts.push(Stmt { kind, place: self.report.place(span) })
    }

    pub(super) fn statements(&mut self, statements: &[syntax::StmtId], out: &mut Vec<StmtId>) {
        out.reserve(statements.len());
        for &stmt in statements {
            match &self.tree.stmts[stmt].kind {
                syntax::StmtKind::Declaration(declaration) => self.declaration(declaration, out),
                _ => out.push(self.statement(stmt)),
            }
        }
    }

    /// Runs `inside` in the scope of a block that covers `span`.
    fn in_block<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (first_line, last_line) = (self.report.place(span.start()).line, self.report.place(span.end()).line);
        let outer = (self.body.scope, self.body.block, self.body.sealed, self.body.live_arrays);
        (self.body.scope, self.body.block) = (Scope::Block { first_line, last_line }, span);
        self.open_scope();
        let result = inside(self);
        self.close_scope();
        (self.body.scope, self.body.block, self.body.sealed, self.body.live_arrays) = outer;
        result
    }

    /// Runs `inside` for code that a condition may skip.
    pub(super) fn in_branch<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.body.unset.enter_branch();
        let result = inside(self);
        self.body.unset.leave_branch();
        result
    }

    fn statement(&mut self, stmt: syntax::StmtId) -> StmtId {
        use syntax::StmtKind::*;
        let syntax::Stmt { kind, span } = &self.tree.stmts[stmt];
        let is_compound = matches!(kind, Block(_) | If(..) | While(..) | DoWhile(..) | For { .. } | Switch(..));
        let checked = self.deeper(*span, |checker| match is_compound {
            true => checker.in_block(*span, |checker| checker.statement_kind(kind, *span)),
            false => checker.statement_kind(kind, *span),
        });
        self.add_stmt(checked.unwrap_or(StmtKind::Block(Vec::new())), if is_compound { span.start() } else { *span })
    }

    fn statement_kind(&mut self, kind: &syntax::StmtKind, span: Span) -> StmtKind {
        use syntax::StmtKind as Syntax;
        match *kind {
            Syntax::Empty | Syntax::Declaration(_) => StmtKind::Block(Vec::new()),
            Syntax::Block(ref block) => {
                let mut statements = Vec::new();
                self.statements(&block.statements, &mut statements);
                StmtKind::Block(statements)
            }
            Syntax::Expr(expr) => StmtKind::Expr(self.operand(expr)),
            Syntax::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                self.in_branch(|checker| {
                    let (then, otherwise) = (checker.statement(then), otherwise.map(|stmt| checker.statement(stmt)));
                    StmtKind::If { condition, then, otherwise }
                })
            }
            Syntax::While(condition, body) => self.in_loop(|checker| StmtKind::While {
                condition: checker.condition(condition),
                body: checker.loop_body(body),
            }),
            Syntax::DoWhile(body, condition) => self.in_loop(|checker| StmtKind::DoWhile {
                body: checker.loop_body(body),
                condition: checker.condition(condition),
            }),
            Syntax::For { first, condition, step, body } => {
                let mut statements = self.for_clause(first);
                let kind = self.in_loop(|checker| StmtKind::For {
                    condition: condition.map(|condition| checker.condition(condition)),
                    body: checker.loop_body(body),
                    step: step.map(|step| checker.operand(step)),
                });
                statements.push(self.add_stmt(kind, span.start()));
                StmtKind::Block(statements)
            }
            Syntax::Switch(value, body) => self.switch(value, body, span),
            Syntax::Label(name) => StmtKind::Label(self.define_label(name)),
            Syntax::Case(low, high) => StmtKind::Label(self.case(Some((low, high)), span)),
            Syntax::Default => StmtKind::Label(self.case(None, span)),
            Syntax::Goto(name) => {
                self.body.gotos.push(name);
                StmtKind::Goto(self.named_label(name.text).id)
            }
            Syntax::ComputedGoto(address) => self.computed_goto(address, span),
            Syntax::Break => {
                if self.body.loops == 0 && self.body.switches.is_empty() {
                    self.report.error(span.start(), "this `break` is not inside a loop or a `switch`");
                }
                StmtKind::Break
            }
            Syntax::Continue => {
                if self.body.loops == 0 {
                    self.report.error(span.start(), "this `continue` is not inside a loop");
                }
                StmtKind::Continue
            }
            Syntax::Return(value) => self.return_statement(value, span),
            Syntax::Barrier { clobbers_memory } => StmtKind::Barrier { clobbers_memory },
        }
    }

    fn for_clause(&mut self, clause: syntax::StmtId) -> Vec<StmtId> {
        if let syntax::StmtKind::Declaration(declaration) = &self.tree.stmts[clause].kind
            && let Declaration::Names(specifiers, declarators) = &**declaration
        {
            let declares_function = declarators.iter().any(|(declarator, _)| {
                use syntax::Derivation::{Function, OldStyleFunction};
                matches!(declarator.derivations.last(), Some(Function { .. } | OldStyleFunction(_)))
            });
            let is_automatic = matches!(specifiers.storage, None | Some(Storage::Auto | Storage::Register));
            if declares_function || !is_automatic {
                self.report.error(specifiers.span, "a `for` can only declare ordinary local variables");
            }
        }
        let mut statements = Vec::new();
        self.statements(&[clause], &mut statements);
        statements
    }

    fn in_loop(&mut self, inside: impl FnOnce(&mut Self) -> StmtKind) -> StmtKind {
        if self.body.loops > 0 {
            return inside(self);
        }
        self.body.unset.enter_outermost_loop();
        let kind = inside(self);
        self.body.unset.leave_outermost_loop();
        kind
    }

    fn loop_body(&mut self, body: syntax::StmtId) -> StmtId {
        self.body.loops += 1;
        let body = self.statement(body);
        self.body.loops -= 1;
        body
    }

    fn switch(&mut self, value: syntax::ExprId, body: syntax::StmtId, span: Span) -> StmtKind {
        let value = self.operand(value);
        let value = self.promote(value);
        let kind = self.types().int_kind(self.ty(value)).unwrap_or_else(|| {
            self.fail_on_type(value, "a `switch` needs an integer, not");
            IntKind::Long
        });
        self.body.switches.push(Switch { kind, cases: Vec::new(), ranges: BTreeMap::new(), default: None, span });
        let body = self.in_branch(|checker| checker.statement(body));
        let (cases, default) =
            self.body.switches.pop().map(|switch| (switch.cases, switch.default)).unwrap_or_default();
        StmtKind::Switch { value, cases, default: default.map(|(label, _)| label), body }
    }

    /// A `case` with its range, or a `default`.
    fn case(&mut self, range: Option<(syntax::ExprId, Option<syntax::ExprId>)>, span: Span) -> LabelId {
        let label = self.unit.labels.push(Label { name: None, live_arrays: self.body.live_arrays });
        let values = range.map(|(low, high)| {
            let low = self.integer_constant(low, "a `case` value")?;
            Some((low, high.map_or(Some(low), |high| self.integer_constant(high, "a `case` value"))?))
        });
        let Some(switch) = self.body.switches.last_mut() else {
            self.report.error(span.start(), "this label is not inside a `switch`");
            return label;
        };
        let earlier = match values {
            None => switch.default.replace((label, span)).map(|(_, earlier)| earlier),
            Some(None) => None,
            Some(Some((low, high))) => {
                if switch.kind.size() < 8 && !fits(low, IntKind::Int) && !fits(low, IntKind::UnsignedInt) {
                    self.report.warning(span, format!("this value is cut to fit in `{}`", switch.kind.name()));
                }
                switch.add_case(low as i64, high as i64, label, span)
            }
        };
        let start = switch.span.start();
        if let Some(earlier) = earlier {
            let earlier = self.report.place(earlier);
            self.report.error(span, "the `switch` already has this case").label(earlier, "it is here");
        }
        if let Some(sealed) = self.body.sealed.filter(|sealed| !sealed.contains(start)) {
            self.report_sealed(span, sealed);
        }
        label
    }

    pub(super) fn named_label(&mut self, name: Symbol) -> &mut NamedLabel {
        self.body.labels.entry(name).or_insert_with(|| {
            let id = self.unit.labels.push(Label { name: Some(name), live_arrays: 0 });
            NamedLabel { id, definition: None, sealed: None }
        })
    }

    fn define_label(&mut self, name: Name) -> LabelId {
        let sealed = self.body.sealed;
        let label = self.named_label(name.text);
        label.sealed = sealed;
        let id = label.id;
        if let Some(earlier) = label.definition.replace(name.span) {
            let (message, earlier) =
                (format!("the label `{}` is defined twice", name.text), self.report.place(earlier));
            self.report.error(name.span, message).label(earlier, "the first definition is here");
        }
        self.unit.labels[id].live_arrays = self.body.live_arrays;
        self.body.unset.pass_label();
        id
    }

    fn return_statement(&mut self, value: Option<syntax::ExprId>, span: Span) -> StmtKind {
        let (returns, name) = (self.body.returns, self.body.name.unwrap_or_default());
        let Some(value) = value.map(|value| self.operand(value)) else {
            if !returns.is_void() && !returns.is_error() {
                self.report.warning(
                    span,
                    format!("this `return` has no value, but `{name}` returns `{}`", self.spell(returns)),
                );
            }
            return StmtKind::Return(None);
        };
        if !returns.is_void() {
            return StmtKind::Return(Some(self.convert_as_assigned(value, returns, Purpose::Return)));
        }
        if !self.ty(value).is_void() && !self.ty(value).is_error() {
            self.report.warning(self.spans[value], format!("`{name}` returns `void`, so this value is dropped"));
        }
        StmtKind::Block(vec![self.add_stmt(StmtKind::Expr(value), span), self.add_stmt(StmtKind::Return(None), span)])
    }

    /// `({ ... })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, block: &Block, span: Span) -> ExprId {
        if self.body.name.is_none() && self.unevaluated == 0 {
            return self.fail(span, "a statement expression can only stand inside a function");
        }
        let mut statements = Vec::new();
        self.in_block(block.span, |checker| {
            checker.body.sealed = Some(block.span);
            checker.statements(&block.statements, &mut statements);
        });
        let value = match (block.statements.last(), statements.last()) {
            (Some(&written), Some(&last)) => match (&self.tree.stmts[written].kind, &self.unit.stmts[last].kind) {
                (syntax::StmtKind::Expr(_), StmtKind::Expr(value)) => Some(*value),
                _ => None,
            },
            _ => None,
        };
        statements.truncate(statements.len() - usize::from(value.is_some()));
        self.add(ExprKind::Statements { statements, value }, value.map_or(Type::VOID, |value| self.ty(value)), span)
    }
}

impl Switch {
    /// Adds a case unless it is empty, or overlaps an earlier one, whose span is then the result.
    fn add_case(&mut self, low: i64, high: i64, label: LabelId, span: Span) -> Option<Span> {
        let case = Case { low: self.kind.wrap(low), high: self.kind.wrap(high), label };
        let (low, high) = (exact(case.low, self.kind), exact(case.high, self.kind));
        match self.ranges.range(..=high).next_back() {
            _ if low > high => {}
            Some((_, &(earlier_high, earlier))) if earlier_high >= low => return Some(earlier),
            _ => {
                self.ranges.insert(low, (high, span));
                self.cases.push(case);
            }
        }
        None
    }
}
