//! Unary, binary, conditional and assignment operators.

use super::Checker;
use super::constant::Rules;
use super::conversion::Purpose;
use crate::report::Span;
use crate::syntax::{self, Infix, Prefix};
use crate::typed::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Type, TypeKind};

impl Checker<'_, '_> {
    pub(super) fn prefix(&mut self, op: Prefix, operand: syntax::ExprId, span: Span) -> ExprId {
        let operand = match op {
            Prefix::AddressOf => self.expr(operand),
            Prefix::Not => self.condition(operand),
            _ => self.operand(operand),
        };
        let ty = self.ty(operand);
        match op {
            _ if ty.is_error() => operand,
            Prefix::AddressOf => self.address_of(operand, span),
            Prefix::Deref => self.deref(operand, span),
            Prefix::Not => self.add_folded(ExprKind::Unary(UnaryOp::Not, operand), Type::INT, span),
            Prefix::Complement if !self.types().is_integer(ty) => {
                self.fail_on_type(operand, "`~` needs an integer, not")
            }
            _ if !self.types().is_arithmetic(ty) => self.fail_on_type(operand, "a sign needs a number, not"),
            Prefix::Plus => self.promote(operand),
            Prefix::Minus => self.unary(UnaryOp::Negate, operand, span),
            Prefix::Complement => self.unary(UnaryOp::Complement, operand, span),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
        let operand = self.promote(operand);
        self.add_folded(ExprKind::Unary(op, operand), self.ty(operand), span)
    }

    pub(super) fn deref(&mut self, pointer: ExprId, span: Span) -> ExprId {
        match self.types().pointee(self.ty(pointer)) {
            Some(target) => self.add(ExprKind::Deref(pointer), target, span),
            None => self.fail_on_type(pointer, "`*` needs a pointer, not"),
        }
    }

    /// The record or variable that an lvalue is part of, without passing through a pointer.
    fn whole_object(&self, mut place: ExprId) -> &ExprKind {
        while let ExprKind::Member { record, .. } = *self.kind(place) {
            place = record;
        }
        self.kind(place)
    }

    pub(super) fn address_of(&mut self, place: ExprId, span: Span) -> ExprId {
        let what = match (self.kind(place), self.whole_object(place)) {
            _ if self.ty(place).is_error() => return place,
            (ExprKind::Member { bits: Some(_), .. }, _) => "a bit-field",
            (_, &ExprKind::Local(local)) if self.unit.locals[local].is_register => "a `register` variable",
            (_, whole) if !whole.is_lvalue() => "a value that is not stored anywhere",
            _ => {
                self.note_write(place);
                let pointer = self.unit.types.pointer_to(self.ty(place));
                let pointer = self.within_limits(pointer, span);
                return self.address_as(place, pointer, span);
            }
        };
        self.fail(span, format!("cannot take the address of {what}"))
    }

    pub(super) fn infix(&mut self, op: Infix, left: syntax::ExprId, right: syntax::ExprId, span: Span) -> ExprId {
        let (left, right) = match op {
            Infix::And | Infix::Or => (self.condition(left), self.in_branch(|checker| checker.condition(right))),
            _ => (self.operand(left), self.operand(right)),
        };
        match op {
            _ if self.ty(left).is_error() || self.ty(right).is_error() => self.wrong(span),
            Infix::Arithmetic(op) => self.binary(op, left, right, span),
            Infix::Compare(op) => self.compare(op, left, right, span),
            Infix::And => self.add_folded(ExprKind::And(left, right), Type::INT, span),
            Infix::Or => self.add_folded(ExprKind::Or(left, right), Type::INT, span),
            Infix::Comma => self.add(ExprKind::Comma(left, right), self.ty(right), span),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        if let Some(ty) = self.computation_type(op, left, right) {
            let (left, right) = (self.convert(left, ty), self.convert(right, ty));
            return self.add_folded(ExprKind::Binary(op, left, right), ty, span);
        }
        let types = self.types();
        let is_integer = |expr| types.is_integer(self.ty(expr));
        let (pointer, index, element) = match (op, types.pointee(self.ty(left)), types.pointee(self.ty(right))) {
            (BinaryOp::Add | BinaryOp::Subtract, Some(element), None) if is_integer(right) => (left, right, element),
            (BinaryOp::Add, None, Some(element)) if is_integer(left) => (right, left, element),
            (BinaryOp::Subtract, Some(element), Some(other)) if types.compatible_unqualified(element, other) => {
                if types.fixed_size(element) == Some(0) {
                    return self.fail(
                        span,
                        format!("cannot subtract pointers to `{}`, which has no size", self.spell(element)),
                    );
                }
                self.check_steppable(element, span);
                return self.add(ExprKind::PointerDifference { left, right, element }, Type::LONG, span);
            }
            _ => return self.wrong_operands(op.spelling(), left, right, span),
        };
        let index = self.index_into(element, index, span);
        let subtract = op == BinaryOp::Subtract;
        self.add(ExprKind::PointerOffset { pointer, index, element, subtract }, self.ty(pointer), span)
    }

    /// The type in which `op` works on two numbers, if it can.
    fn computation_type(&self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Type> {
        let common = self.common_type(left, right)?;
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide => Some(common),
            _ if self.types().is_float(common) => None,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Some(self.promoted_type(left)),
            _ => Some(common),
        }
    }

    /// Widens the integer by which a pointer to `element` moves.
    pub(super) fn index_into(&mut self, element: Type, index: ExprId, span: Span) -> ExprId {
        self.check_steppable(element, span);
        let is_signed = self.types().is_signed(self.promoted_type(index));
        self.convert(index, if is_signed { Type::LONG } else { Type::UNSIGNED_LONG })
    }

    /// GNU C lets pointers to `void` and to functions move, a byte at a time.
    fn check_steppable(&mut self, element: Type, span: Span) {
        if !self.types().is_complete(element) && !element.is_void() && !self.types().is_function(element) {
            self.report.error(span, format!("cannot move a pointer to the incomplete type `{}`", self.spell(element)));
        }
    }

    fn wrong_operands(&mut self, op: &str, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (left, right) = (self.ty(left), self.ty(right));
        if left.is_error() || right.is_error() {
            return self.wrong(span);
        }
        self.fail(span, format!("cannot apply `{op}` to `{}` and `{}`", self.spell(left), self.spell(right)))
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let Some(ty) = self.common_type(left, right).or_else(|| self.common_pointer(left, right, span)) else {
            return self.wrong_operands(op.spelling(), left, right, span);
        };
        let mut operand = |value| if self.types().is_pointer(self.ty(value)) { value } else { self.convert(value, ty) };
        let (left, right) = (operand(left), operand(right));
        self.add_folded(ExprKind::Compare(op, left, right), Type::INT, span)
    }

    /// The type in which a pointer meets another pointer or an integer (C17 6.5.15).
    fn common_pointer(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<Type> {
        let (a, b) = (self.ty(left), self.ty(right));
        let types = &self.unit.types;
        let (common, is_sound) = match (types.pointee(a), types.pointee(b)) {
            (Some(_), _) if self.is_null(right) => (a, true),
            (_, Some(_)) if self.is_null(left) => (b, true),
            (Some(_), None) if types.is_integer(b) => (a, false),
            (None, Some(_)) if types.is_integer(a) => (b, false),
            (Some(a), Some(b)) => {
                let types = &mut self.unit.types;
                let is_compatible = types.compatible_unqualified(a, b);
                let target = if is_compatible { types.composite(a, b) } else { Type::VOID };
                let target = types.qualified(target, a.qualifiers | b.qualifiers);
                (types.pointer_to(target), is_compatible || a.is_void() || b.is_void())
            }
            _ => return None,
        };
        if !is_sound {
            self.report.warning(span, format!("this mixes `{}` and `{}` without a cast", self.spell(a), self.spell(b)));
        }
        Some(common)
    }

    pub(super) fn conditional(
        &mut self,
        condition: syntax::ExprId,
        then: Option<syntax::ExprId>,
        otherwise: syntax::ExprId,
        span: Span,
    ) -> ExprId {
        let mut condition = self.condition(condition);
        let then = match then {
            Some(then) => self.in_branch(|checker| checker.operand(then)),
            None => {
                let value = self.promote(condition);
                let rules = if self.body.name.is_some() { Rules::Folding } else { Rules::Initializer };
                if let Some(truth) = self.evaluate(value, rules).and_then(|constant| self.truth(constant)) {
                    condition = self.int(truth.into(), Type::INT, span);
                    value
                } else {
                    // `a ?: b` evaluates `a` only once.
                    let local;
                    (local, condition) = self.temporary(value);
                    self.read(local, self.spans[value])
                }
            }
        };
        let otherwise = self.in_branch(|checker| checker.operand(otherwise));
        self.select(condition, then, otherwise, span)
    }

    pub(super) fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, span: Span) -> ExprId {
        let (a, b) = (self.ty(then), self.ty(otherwise));
        let ty = match self.common_type(then, otherwise).or_else(|| self.common_pointer(then, otherwise, span)) {
            _ if a.is_error() || b.is_error() || self.ty(condition).is_error() => return self.wrong(span),
            Some(ty) => ty,
            None if a == b => a,
            None if a.is_void() || b.is_void() => Type::VOID,
            None => return self.wrong_operands("?:", then, otherwise, span),
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        match self.evaluate(condition, Rules::Folding).and_then(|constant| self.truth(constant)) {
            Some(true) => then,
            Some(false) => otherwise,
            None => self.add(ExprKind::Conditional { condition, then, otherwise }, ty, span),
        }
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        if !self.is_assignable(target) {
            return self.wrong(span);
        }
        self.note_write(target);
        let ty = self.ty(target).unqualified();
        let value = self.convert_as_assigned(value, ty, Purpose::Assignment);
        self.add(ExprKind::Assign { target, value }, ty, span)
    }

    /// `target op= value`.
    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        if !self.is_assignable(target) {
            return self.wrong(span);
        }
        self.note_read(target);
        let ty = self.ty(target).unqualified();
        let moves = matches!(op, BinaryOp::Add | BinaryOp::Subtract) && self.types().is_integer(self.ty(value));
        let (value, computation) = match (self.computation_type(op, target, value), self.types().pointee(ty)) {
            (Some(computation), _) => (self.convert(value, computation), computation),
            (None, Some(element)) if moves => (self.index_into(element, value, span), ty),
            _ => return self.wrong_operands(op.spelling(), target, value, span),
        };
        self.add(ExprKind::Update { op, target, value, computation, yields_old }, ty, span)
    }

    /// Whether `target` is a modifiable lvalue (C17 6.3.2.1). Reports why if it is not.
    fn is_assignable(&mut self, target: ExprId) -> bool {
        let ty = self.ty(target);
        let problem = match self.types()[ty] {
            TypeKind::Error => return false,
            _ if !self.whole_object(target).is_lvalue() => "this is a value, not a place that can be changed",
            TypeKind::Array(..) => "an array cannot be changed as a whole; set its elements, or use `memcpy`",
            TypeKind::Function(_) => "a function cannot be changed",
            _ if !self.types().is_complete(ty) => "an object of an incomplete type cannot be changed",
            _ if ty.is_const() => "this is `const`, so it cannot be changed",
            TypeKind::Record(id) if self.types().records[id].has_const_member => {
                "this has a `const` member, so it cannot be changed as a whole"
            }
            _ => return true,
        };
        let declaration = match *self.whole_object(target) {
            ExprKind::Local(local) => self.unit.locals[local].place,
            ExprKind::Global(global) if self.unit.globals[global].name.is_some() => self.unit.globals[global].place,
            _ => Default::default(),
        };
        self.report.error(self.spans[target], problem).label(declaration, "it is declared here");
        false
    }
}
