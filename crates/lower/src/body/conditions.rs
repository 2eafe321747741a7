//! Expressions whose truth matters. `&&`, `||` and `!` become branches, so no 0 or 1 is computed just to be tested.

use super::Lowering;
use optbook_base::{Cause, Place};
use optbook_front::typed::{Builtin, CompareOp, ExprId, ExprKind, UnaryOp};
use optbook_front::types::Type as CType;
use optbook_ir::{Block, FloatPredicate, Heat, Op, Predicate, Type, Value};

impl Lowering<'_, '_> {
    /// Ends the current block by going to `yes` if the condition holds, else to `no`.
    pub fn branch_on(&mut self, condition: ExprId, yes: Block, no: Block, cause: Cause) {
        let expr = &self.unit.exprs[condition];
        optbook_front::with_stack(|| match expr.kind {
            ExprKind::Int(number) => self.because(cause, expr.place).jump(if number != 0 { yes } else { no }),
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch_on(operand, no, yes, cause),
            ExprKind::Convert(operand) if self.keeps_truth(operand, expr.ty) => self.branch_on(operand, yes, no, cause),
            ExprKind::And(left, right) => {
                let next = self.function.add_block("and.rhs");
                self.branch_on(left, next, no, cause);
                self.enter(next, expr.place);
                self.branch_on(right, yes, no, cause);
            }
            ExprKind::Or(left, right) => {
                let next = self.function.add_block("or.rhs");
                self.branch_on(left, yes, next, cause);
                self.enter(next, expr.place);
                self.branch_on(right, yes, no, cause);
            }
            ExprKind::Builtin(Builtin::Expect, ref arguments) if self.options.optimize => {
                // The edge that is not expected gets a block of its own, to carry the hint.
                let unlikely = self.function.add_block("unlikely");
                self.function.set_heat(unlikely, Heat::Unlikely);
                let expects_false = matches!(self.unit.exprs[arguments[1]].kind, ExprKind::Int(0));
                let (on_true, on_false, rare) = if expects_false { (unlikely, no, yes) } else { (yes, unlikely, no) };
                self.branch_on(arguments[0], on_true, on_false, cause);
                self.enter(unlikely, expr.place);
                self.jump(rare, expr.place);
            }
            ExprKind::Builtin(Builtin::Expect, ref arguments) => self.branch_on(arguments[0], yes, no, cause),
            _ => {
                let truth = self.truth(condition, cause);
                self.because(cause, expr.place).branch(truth, yes, no);
            }
        });
    }

    /// Whether converting `operand` to `to` leaves zero as zero, and anything else as something else.
    fn keeps_truth(&self, operand: ExprId, to: CType) -> bool {
        let from = self.unit.exprs[operand].ty;
        let widens = self.types.is_integer(from) && self.size_of(to) >= self.size_of(from);
        to.is_bool() || widens && self.types.is_scalar(to)
    }

    /// The condition as an `i1`.
    pub fn truth(&mut self, condition: ExprId, cause: Cause) -> Value {
        let expr = &self.unit.exprs[condition];
        match expr.kind {
            ExprKind::Compare(op, left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                self.compare(op, self.unit.exprs[left].ty, [a, b], cause, expr.place)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let value = self.value(operand);
                let zero = Value::zero(self.function.type_of(value));
                self.compare(CompareOp::Equal, self.unit.exprs[operand].ty, [value, zero], cause, expr.place)
            }
            ExprKind::And(left, right) => self.short_circuit(left, right, false, expr.place),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true, expr.place),
            _ => {
                let value = self.value(condition);
                self.is_nonzero(value, expr.ty, cause, expr.place)
            }
        }
    }

    pub fn is_nonzero(&mut self, value: Value, ty: CType, cause: Cause, place: Place) -> Value {
        self.compare(CompareOp::NotEqual, ty, [value, Value::zero(self.ir_type(ty))], cause, place)
    }

    /// `left && right` or `left || right`: if `left` is `decisive`, so is the result, and `right` is skipped.
    fn short_circuit(&mut self, left: ExprId, right: ExprId, decisive: bool, place: Place) -> Value {
        let [rest, end] = if decisive { ["or.rhs", "or.end"] } else { ["and.rhs", "and.end"] };
        let (rest, end) = (self.function.add_block(rest), self.function.add_block(end));
        let (yes, no) = if decisive { (end, rest) } else { (rest, end) };
        self.branch_on(left, yes, no, Cause::Source);
        let mut arms: Vec<_> =
            self.function.predecessors(end).iter().map(|&from| (from, Value::bool(decisive))).collect();
        self.enter(rest, place);
        let truth = optbook_front::with_stack(|| self.truth(right, Cause::Source));
        arms.push((self.block, truth));
        self.join(end, Type::I1, &arms, place)
    }

    fn compare(&mut self, op: CompareOp, ty: CType, operands: [Value; 2], cause: Cause, place: Place) -> Value {
        let (signed, unsigned, float) = match op {
            CompareOp::Equal => (Predicate::Eq, Predicate::Eq, FloatPredicate::Oeq),
            CompareOp::NotEqual => (Predicate::Ne, Predicate::Ne, FloatPredicate::Une),
            CompareOp::Less => (Predicate::Slt, Predicate::Ult, FloatPredicate::Olt),
            CompareOp::LessEqual => (Predicate::Sle, Predicate::Ule, FloatPredicate::Ole),
            CompareOp::Greater => (Predicate::Sgt, Predicate::Ugt, FloatPredicate::Ogt),
            CompareOp::GreaterEqual => (Predicate::Sge, Predicate::Uge, FloatPredicate::Oge),
        };
        let op = match () {
            () if self.types.is_float(ty) => Op::FCompare(float),
            () if self.types.is_signed(ty) => Op::Compare(signed),
            () => Op::Compare(unsigned),
        };
        self.because(cause, place).emit(op, Type::I1, &operands)
    }

    /// `condition ? then : otherwise`.
    pub fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: CType, place: Place) -> Value {
        let [then, otherwise, end] = ["cond.true", "cond.false", "cond.end"].map(|name| self.function.add_block(name));
        // Each arm copies a struct to one place, since a choice between addresses would pin both to memory.
        let copy = self.types.record(ty).map(|_| self.temporary(ty, place));
        self.branch_on(condition, then, otherwise, Cause::Source);
        let results = [(then, arms[0]), (otherwise, arms[1])].map(|(block, arm)| {
            self.enter(block, place);
            let value = self.value(arm);
            if let Some(copy) = copy {
                self.store(self.whole_object(copy, ty), value, Cause::Source, place);
            }
            self.jump(end, place);
            (self.block, value)
        });
        if ty.is_void() || copy.is_some() {
            self.enter(end, place);
            return copy.unwrap_or(Value::Undef(Type::Void));
        }
        self.join(end, self.ir_type(ty), &results, place)
    }
}
