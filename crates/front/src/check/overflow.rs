//! `__builtin_add_overflow` and its family.
//!
//! They compute as if with unbounded integers, on operands of any three types. The typed tree has only the case in
//! which all three are the same, so the others are rewritten in terms of that.

use super::Checker;
use super::constant::Rules;
use super::tagged::fits;
use crate::report::Span;
use crate::syntax;
use crate::typed::{BinaryOp, Builtin, CompareOp, ExprId, LocalId, UnaryOp};
use crate::types::{IntKind, Type};

impl Checker<'_, '_> {
    /// `fixed` is the type of all three operands, where the builtin's name gives it.
    pub(super) fn overflow(
        &mut self,
        op: BinaryOp,
        fixed: Option<Type>,
        arguments: &[syntax::ExprId],
        span: Span,
    ) -> ExprId {
        let types = fixed.map(|ty| [ty, ty, self.unit.types.pointer_to(ty)]);
        let [a, b, pointer] = [0, 1, 2].map(|index| match types {
            Some(types) => self.argument(arguments, index, types[index]),
            None => self.operand(arguments[index]),
        });
        if let Some(operand) = [a, b].into_iter().find(|&operand| !self.types().is_integer(self.ty(operand))) {
            return self.fail_on_type(operand, "this needs an integer, not");
        }
        let target = self.types().pointee(self.ty(pointer)).filter(|target| !target.is_const() && !target.is_bool());
        let Some(kind) = target.and_then(|target| self.types().int_kind(target)) else {
            return self.fail_on_type(pointer, "the result needs a pointer to an integer that can be changed, not");
        };
        if kind.size() < 4 || !self.always_fits(a, kind) || !self.always_fits(b, kind) {
            return self.mixed_overflow(op, [a, b], pointer, Type::int(kind), span);
        }
        let (a, b) = (self.convert(a, Type::int(kind)), self.convert(b, Type::int(kind)));
        self.builtin_node(Builtin::Overflow(op), &[a, b, pointer], Type::BOOL, span)
    }

    fn always_fits(&self, value: ExprId, to: IntKind) -> bool {
        let widens = |from: IntKind| match (from.is_signed(), to.is_signed()) {
            (true, false) => false,
            (false, true) => from.size() < to.size(),
            _ => from.size() <= to.size(),
        };
        match self.integer_value(value, Rules::Folding) {
            Some(constant) => fits(constant, to),
            None => self.types().int_kind(self.ty(value)).is_some_and(widens),
        }
    }

    /// Works out the exact result as `high * 2^64 + low`. It fits if what is stored extends back to those two words.
    fn mixed_overflow(&mut self, op: BinaryOp, operands: [ExprId; 2], pointer: ExprId, ty: Type, span: Span) -> ExprId {
        let [(a, set_a), (b, set_b)] = operands.map(|operand| self.temporary(operand));
        let low = self.add_local(None, Type::UNSIGNED_LONG, span);
        let mut steps = vec![set_a, set_b];
        let (a_sign, b_sign) = (self.high_word(a, span), self.high_word(b, span));
        let (high, is_huge) = if op == BinaryOp::Multiply {
            let magnitudes = [a, b].map(|operand| self.magnitude(operand, span));
            let is_huge = self.word_operation(op, magnitudes, low, span);
            let (is_huge, set_huge) = self.temporary(is_huge);
            let words = [a, b].map(|operand| self.low_word(operand, span));
            let (target, product) = (self.local(low, span), self.binary(op, words[0], words[1], span));
            steps.extend([set_huge, self.assign(target, product, span)]);
            let sign = self.binary(BinaryOp::BitXor, a_sign, b_sign, span);
            let (is_nonzero, zero) = (self.read(low, span), self.int(0, Type::INT, span));
            (self.select(is_nonzero, sign, zero, span), Some(is_huge))
        } else {
            let words = [a, b].map(|operand| self.low_word(operand, span));
            let (carry, signs) = (self.word_operation(op, words, low, span), self.binary(op, a_sign, b_sign, span));
            (self.binary(op, signs, carry, span), None)
        };
        let (high, set_high) = self.temporary(high);
        let wrapped = self.read(low, span);
        let wrapped = self.convert(wrapped, ty);
        let (result, set_result) = self.temporary(wrapped);
        let (target, value) = (self.deref(pointer, span), self.read(result, span));
        steps.extend([set_high, set_result, self.assign(target, value, span)]);

        let words = [(low, self.low_word(result, span)), (high, self.high_word(result, span))];
        let [low_differs, high_differs] = words.map(|(exact, stored)| {
            let exact = self.read(exact, span);
            self.compare(CompareOp::NotEqual, exact, stored, span)
        });
        let mut overflows = self.binary(BinaryOp::BitOr, low_differs, high_differs, span);
        if let Some(is_huge) = is_huge {
            let is_huge = self.read(is_huge, span);
            overflows = self.binary(BinaryOp::BitOr, overflows, is_huge, span);
        }
        let overflows = self.convert(overflows, Type::BOOL);
        self.sequence(&steps, overflows)
    }

    /// The operation on two unsigned words: it stores the result, and gives the carry.
    fn word_operation(&mut self, op: BinaryOp, [a, b]: [ExprId; 2], result: LocalId, span: Span) -> ExprId {
        let result = self.local(result, span);
        let pointer = self.address_of(result, span);
        self.builtin_node(Builtin::Overflow(op), &[a, b, pointer], Type::BOOL, span)
    }

    fn low_word(&mut self, local: LocalId, span: Span) -> ExprId {
        let value = self.read(local, span);
        self.convert(value, Type::UNSIGNED_LONG)
    }

    /// -1 for a negative value, and otherwise 0.
    fn high_word(&mut self, local: LocalId, span: Span) -> ExprId {
        let (value, zero) = (self.read(local, span), self.int(0, Type::INT, span));
        let is_negative = self.compare(CompareOp::Less, value, zero, span);
        self.unary(UnaryOp::Negate, is_negative, span)
    }

    fn magnitude(&mut self, local: LocalId, span: Span) -> ExprId {
        let (is_negative, word) = (self.high_word(local, span), self.low_word(local, span));
        let (negated, word) = (self.unary(UnaryOp::Negate, word, span), self.low_word(local, span));
        self.select(is_negative, negated, word, span)
    }
}
