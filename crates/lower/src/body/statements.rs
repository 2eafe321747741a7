//! Statements and control flow.

use super::{Exit, Lowering};
use optbook_base::{Cause, Place};
use optbook_front::typed::{Case, ExprId, ExprKind, LabelId, LocalId, StmtId, StmtKind};
use optbook_front::types::Size;
use optbook_ir::{Access, BinaryOp, Block, Intrinsic, Op, Predicate, Type, Value};

/// A `case low ... high` with more values than this becomes a comparison, not a list of cases.
const LONGEST_LISTED_RANGE: u64 = 64;

impl Lowering<'_, '_> {
    pub fn statement(&mut self, id: StmtId) {
        optbook_front::with_stack(|| self.statement_kind(&self.unit.stmts[id].kind, self.unit.stmts[id].place));
    }

    fn statement_kind(&mut self, kind: &StmtKind, place: Place) {
        match *kind {
            StmtKind::Block(ref statements) => _ = self.block(statements, None, place),
            StmtKind::Expr(expr) => _ = self.value(expr),
            StmtKind::Declare(local, ref initializer) => {
                self.allocate_if_variable_length(local, place);
                if let Some(initializer) = initializer {
                    self.initialize(local, initializer, place);
                }
            }
            StmtKind::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise, place),
            StmtKind::While { condition, body } => self.any_loop("while", Some(condition), None, body, place),
            StmtKind::For { condition, step, body } => self.any_loop("for", condition, step, body, place),
            StmtKind::DoWhile { body, condition } => self.any_loop("do", Some(condition), None, body, place),
            StmtKind::Switch { value, ref cases, default, body } => self.switch(value, cases, default, body, place),
            StmtKind::Label(label) => {
                let block = self.label(label);
                self.enter(block, place);
            }
            StmtKind::Goto(label) => {
                let exit =
                    Exit { target: self.label(label), live_arrays: self.unit.labels[label].live_arrays as usize };
                self.leave(exit, place);
            }
            StmtKind::Break => self.leave(self.breaks[self.breaks.len() - 1], place),
            StmtKind::Continue => self.leave(self.continues[self.continues.len() - 1], place),
            StmtKind::Return(Some(value)) => self.return_value(value, place),
            StmtKind::Return(None) => self.return_nothing(place),
            StmtKind::Barrier { .. } => _ = self.at(place).intrinsic(Intrinsic::Barrier, Type::Void, &[]),
        }
    }

    /// A block, or a statement expression with its value.
    pub fn block(&mut self, statements: &[StmtId], value: Option<ExprId>, place: Place) -> Value {
        let outer_arrays = self.live_arrays.len();
        statements.iter().for_each(|&statement| self.statement(statement));
        let value = value.map_or(Value::Undef(Type::Void), |value| self.lasting_value(value, place));
        self.free_arrays_from(outer_arrays, place);
        self.live_arrays.truncate(outer_arrays);
        value
    }

    /// A struct's value is its address, so it takes a copy to outlast later statements that change the original.
    fn lasting_value(&mut self, expr: ExprId, place: Place) -> Value {
        let (value, ty) = (self.value(expr), self.unit.exprs[expr].ty);
        if self.types.record(ty).is_none() {
            return value;
        }
        let copy = self.temporary(ty, place);
        self.store(self.whole_object(copy, ty), value, Cause::Source, place)
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>, place: Place) {
        let (then_block, end) = (self.function.add_block("if.then"), self.function.add_block("if.end"));
        let else_block = if otherwise.is_some() { self.function.add_block("if.else") } else { end };
        self.branch_on(condition, then_block, else_block, Cause::Source);
        self.enter(then_block, place);
        self.statement(then);
        if let Some(otherwise) = otherwise {
            self.jump(end, place);
            self.enter(else_block, place);
            self.statement(otherwise);
        }
        self.enter(end, place);
    }

    /// Every loop is laid out as body, step, test. Only a `do` loop starts at its body.
    fn any_loop(&mut self, keyword: &str, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId, place: Place) {
        let mut block = |part: &str| self.function.add_block([keyword, part].concat());
        let (start, test, end) = (block(".body"), block(".cond"), block(".end"));
        let next = if step.is_some() { block(".inc") } else { test };
        let condition = condition.filter(|&test| !matches!(self.unit.exprs[test].kind, ExprKind::Int(1..)));
        if condition.is_some() && keyword != "do" {
            self.because(Cause::LoopEntry, place).jump(test);
        }
        self.enter(start, place);
        self.breaks.push(self.exit_to(end));
        self.continues.push(self.exit_to(next));
        self.statement(body);
        self.breaks.pop();
        self.continues.pop();
        if let Some(step) = step {
            self.enter(next, place);
            self.value(step);
        }
        self.enter(test, place);
        match condition {
            Some(condition) => self.branch_on(condition, start, end, Cause::LoopTest),
            None => self.because(Cause::LoopTest, place).jump(start),
        }
        self.enter(end, place);
    }

    fn switch(&mut self, value: ExprId, cases: &[Case], default: Option<LabelId>, body: StmtId, place: Place) {
        let value = self.value(value);
        let ty = self.function.type_of(value);
        let end = self.function.add_block("switch.end");
        let (mut operands, mut targets) = (vec![value], vec![default.map_or(end, |label| self.label(label))]);
        for &Case { low, high, label } in cases {
            let (target, span) = (self.label(label), high.wrapping_sub(low));
            if span as u64 <= LONGEST_LISTED_RANGE {
                operands.extend((0..=span).map(|step| Value::int(ty, low.wrapping_add(step))));
                targets.resize(operands.len(), target);
            } else {
                let next = self.function.add_block("switch.next");
                let mut build = self.at(place);
                let distance = build.binary_const(BinaryOp::Sub, value, low);
                let within = build.compare(Predicate::Ule, distance, Value::int(ty, span));
                build.branch(within, target, next);
                self.enter(next, place);
            }
        }
        self.at(place).terminate(Op::Switch, &operands, &targets);
        self.breaks.push(self.exit_to(end));
        self.statement(body);
        self.breaks.pop();
        self.enter(end, place);
    }

    fn label(&mut self, label: LabelId) -> Block {
        let name = self.unit.labels[label].name;
        *self.labels.entry(label).or_insert_with(|| self.function.add_block(name.unwrap_or("switch.case".into())))
    }

    fn exit_to(&self, target: Block) -> Exit {
        Exit { target, live_arrays: self.live_arrays.len() }
    }

    fn leave(&mut self, exit: Exit, place: Place) {
        self.free_arrays_from(exit.live_arrays, place);
        self.jump(exit.target, place);
    }

    fn allocate_if_variable_length(&mut self, id: LocalId, place: Place) {
        let local = self.unit.locals[id];
        let Size::Variable(_) = self.types.size(local.ty) else { return };
        let (saved, slot) = (self.new_slot(8, 8, place).into(), self.slot_of(id));
        self.live_arrays.push(saved);
        let size = self.size_value(local.ty, place);
        let mut build = self.at(place);
        let stack = build.intrinsic(Intrinsic::StackSave, Type::Ptr, &[]);
        build.store(stack, saved, Access::plain(Type::Ptr));
        let address = if local.align <= 16 {
            build.emit(Op::DynamicAlloca, Type::Ptr, &[size])
        } else {
            let padded = build.binary_const(BinaryOp::Add, size, local.align as i64);
            let start = build.emit(Op::DynamicAlloca, Type::Ptr, &[padded]);
            super::varargs::align_up(&mut build, start, local.align as i64)
        };
        build.store(address, slot, Access::plain(Type::Ptr));
    }

    fn free_arrays_from(&mut self, first: usize, place: Place) {
        if let Some(&saved) = self.live_arrays.get(first).filter(|_| self.is_open()) {
            let mut build = self.at(place);
            let stack = build.load(Type::Ptr, saved, Access::plain(Type::Ptr));
            build.intrinsic(Intrinsic::StackRestore, Type::Void, &[stack]);
        }
    }
}
