//! Whether control can run off the end of a statement, for the warning about a missing `return`.

use crate::limits::with_stack;
use crate::typed::{Builtin, ExprId, ExprKind, StmtId, StmtKind, Unit};

pub(super) fn can_finish(unit: &Unit, body: StmtId) -> bool {
    Flow { unit, breaks: false, continues: false }.passes(body, true)
}

struct Flow<'a> {
    unit: &'a Unit,
    /// Whether a `break` that can be reached leaves the innermost loop or `switch`.
    breaks: bool,
    continues: bool,
}

impl Flow<'_> {
    /// Whether the point after `stmt` can be reached, given whether the point before it can. Every label can.
    fn passes(&mut self, stmt: StmtId, reached: bool) -> bool {
        with_stack(|| match &self.unit.stmts[stmt].kind {
            StmtKind::Block(statements) => statements.iter().fold(reached, |reached, &next| self.passes(next, reached)),
            StmtKind::Expr(expr) => reached && self.returns(*expr),
            StmtKind::Declare(..) | StmtKind::Barrier { .. } => reached,
            StmtKind::If { condition, then, otherwise } => {
                let known = self.truth(Some(*condition));
                let (takes_then, takes_else) = (reached && known != Some(false), reached && known != Some(true));
                self.passes(*then, takes_then) | otherwise.map_or(takes_else, |stmt| self.passes(stmt, takes_else))
            }
            StmtKind::While { condition, body } => self.loop_passes(Some(*condition), *body, reached, reached),
            StmtKind::For { condition, body, .. } => self.loop_passes(*condition, *body, reached, reached),
            StmtKind::DoWhile { body, condition } => self.loop_passes(Some(*condition), *body, reached, false),
            StmtKind::Switch { default, body, .. } => {
                let outer = std::mem::take(&mut self.breaks);
                self.passes(*body, false) | std::mem::replace(&mut self.breaks, outer) | (reached && default.is_none())
            }
            StmtKind::Label(_) => true,
            StmtKind::Break => {
                self.breaks |= reached;
                false
            }
            StmtKind::Continue => {
                self.continues |= reached;
                false
            }
            StmtKind::Goto(_) | StmtKind::Return(_) => false,
        })
    }

    fn loop_passes(&mut self, condition: Option<ExprId>, body: StmtId, reached: bool, tests_first: bool) -> bool {
        let mut inner = Flow { unit: self.unit, breaks: false, continues: false };
        let reaches_test = inner.passes(body, reached) || inner.continues || tests_first;
        inner.breaks || reaches_test && self.truth(condition) != Some(true)
    }

    fn truth(&self, condition: Option<ExprId>) -> Option<bool> {
        condition.map_or(Some(true), |condition| self.unit.exprs[condition].kind.as_int().map(|value| value != 0))
    }

    /// Whether evaluating `expr` can come back, as a call of `exit` cannot.
    fn returns(&mut self, expr: ExprId) -> bool {
        let unit = self.unit;
        with_stack(|| match &unit.exprs[expr].kind {
            ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap, _) => false,
            ExprKind::Call { callee, .. } => {
                super::call::direct_callee(unit, *callee).is_none_or(|global| !unit.globals[global].attributes.noreturn)
            }
            ExprKind::Convert(inner) => self.returns(*inner),
            ExprKind::Comma(first, second) => self.returns(*first) && self.returns(*second),
            ExprKind::Conditional { then, otherwise, .. } => self.returns(*then) || self.returns(*otherwise),
            ExprKind::Statements { statements, value } => {
                statements.iter().fold(true, |reached, &next| self.passes(next, reached))
                    && value.is_none_or(|value| self.returns(value))
            }
            _ => true,
        })
    }
}
