//! GNU's `&&label` and `goto *address`, rewritten into a `switch`.
//!
//! A label's address is a small number. A function's first computed `goto` switches on it, and the others jump there.

use super::Checker;
use super::conversion::Purpose;
use crate::report::Span;
use crate::syntax::{self, Name};
use crate::typed::{Case, ExprId, ExprKind, Label, LabelId, LocalId, StmtId, StmtKind};
use crate::types::{Qualifiers, Type};
use optbook_base::OrderedMap;

#[derive(Default)]
pub(super) struct ComputedGotos {
    /// The labels whose address is taken. Each one's address is its position here, from 1.
    targets: OrderedMap<LabelId, ()>,
    dispatch: Option<Dispatch>,
}

#[derive(Clone, Copy)]
struct Dispatch {
    address: LocalId,
    label: LabelId,
    /// Stands in for the `switch`, whose cases are known only at the end of the function.
    switch: StmtId,
    span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn label_address(&mut self, name: Name, span: Span) -> ExprId {
        if self.body.name.is_none() {
            return self.fail(span, "a label's address can only be taken inside its function");
        }
        self.body.gotos.push(name);
        let label = self.named_label(name.text).id;
        let (position, _) = self.body.computed_gotos.targets.insert_full(label, ());
        let (number, pointer) =
            (self.int(position as i64 + 1, Type::LONG, span), self.unit.types.pointer_to(Type::VOID));
        self.convert(number, pointer)
    }

    pub(super) fn computed_goto(&mut self, address: syntax::ExprId, span: Span) -> StmtKind {
        let target = self.unit.types.qualified(Type::VOID, Qualifiers::CONST);
        let (address, pointer) = (self.operand(address), self.unit.types.pointer_to(target));
        let address = self.convert_as_assigned(address, pointer, Purpose::Assignment);
        let value = self.convert(address, Type::LONG);
        let is_first = self.body.computed_gotos.dispatch.is_none();
        let dispatch = self.body.computed_gotos.dispatch.unwrap_or_else(|| {
            // As in gcc, the jump frees no variable-length array.
            let label = self.unit.labels.push(Label { name: Some("dispatch".into()), live_arrays: u32::MAX });
            let (address, switch) =
                (self.add_local(None, Type::LONG, span), self.add_stmt(StmtKind::Goto(label), span));
            Dispatch { address, label, switch, span }
        });
        self.body.computed_gotos.dispatch = Some(dispatch);
        let target = self.local(dispatch.address, span);
        let assignment = self.add(ExprKind::Assign { target, value }, Type::LONG, span);
        let mut statements = vec![self.add_stmt(StmtKind::Expr(assignment), span)];
        match is_first {
            true => statements.extend([self.add_stmt(StmtKind::Label(dispatch.label), span), dispatch.switch]),
            false => statements.push(self.add_stmt(StmtKind::Goto(dispatch.label), span)),
        }
        StmtKind::Block(statements)
    }

    pub(super) fn finish_computed_gotos(&mut self) {
        let ComputedGotos { targets, dispatch } = std::mem::take(&mut self.body.computed_gotos);
        let Some(Dispatch { address, switch, span, .. }) = dispatch else { return };
        let Some(&first) = targets.keys().next() else {
            self.report.error(span, "this `goto` has nowhere to go: the function takes no label's address with `&&`");
            return;
        };
        let cases = (1..).zip(targets.keys()).map(|(number, &label)| Case { low: number, high: number, label });
        let (value, body) = (self.read(address, span), self.add_stmt(StmtKind::Block(Vec::new()), span));
        self.unit.stmts[switch].kind = StmtKind::Switch { value, cases: cases.collect(), default: Some(first), body };
    }
}
