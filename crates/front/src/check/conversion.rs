//! Conversions: from lvalues to values, the promotions, assignment and casts (C17 6.3).

use super::Checker;
use super::constant::{Constant, Rules};
use crate::report::Span;
use crate::syntax::{self, TypeName};
use crate::typed::{ExprId, ExprKind, Initializer, Part, PartValue};
use crate::types::{Qualifiers, Record, Type, TypeKind};

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Assignment,
    Initializer,
    /// Counted from 1.
    Argument(usize),
    Return,
}

impl Checker<'_, '_> {
    /// Checks an expression for its value.
    pub(super) fn operand(&mut self, expr: syntax::ExprId) -> ExprId {
        let expr = self.expr(expr);
        self.value(expr)
    }

    pub(super) fn condition(&mut self, expr: syntax::ExprId) -> ExprId {
        let value = self.operand(expr);
        if self.types().is_scalar(self.ty(value)) {
            return value;
        }
        self.fail_on_type(value, "a condition must be a number or a pointer, not")
    }

    /// The pointer type that an array or a function becomes.
    pub(super) fn decayed(&mut self, ty: Type) -> Option<Type> {
        match self.types()[ty] {
            TypeKind::Array(element, _) => Some(self.unit.types.pointer_to(element)),
            TypeKind::Function(_) => Some(self.unit.types.pointer_to(ty)),
            _ => None,
        }
    }

    /// Loads an lvalue, or lets an array or a function decay.
    pub(super) fn value(&mut self, expr: ExprId) -> ExprId {
        if !self.kind(expr).is_lvalue() {
            return expr;
        }
        let (ty, span) = (self.ty(expr), self.spans[expr]);
        if let Some(pointer) = self.decayed(ty) {
            return self.address_as(expr, pointer, span);
        }
        if ty.is_void() {
            let pointer = self.unit.types.pointer_to(ty);
            let address = self.address_as(expr, pointer, span);
            return self.convert(address, Type::VOID);
        }
        if !self.types().is_complete(ty) {
            return self.fail_on_type(expr, "cannot use a value of the incomplete type");
        }
        self.note_read(expr);
        self.add(ExprKind::Load(expr), ty.unqualified(), span)
    }

    pub(super) fn note_read(&mut self, place: ExprId) {
        if let (&ExprKind::Local(local), 0) = (self.kind(place), self.unevaluated) {
            self.body.unset.read(local, self.spans[place]);
        }
    }

    pub(super) fn note_write(&mut self, place: ExprId) {
        if let ExprKind::Local(local) = *self.kind(place) {
            self.body.unset.write(local);
        }
    }

    /// The address of an lvalue, as a pointer of type `ty`.
    pub(super) fn address_as(&mut self, place: ExprId, ty: Type, span: Span) -> ExprId {
        match *self.kind(place) {
            ExprKind::Deref(pointer) if self.ty(pointer) == ty => pointer,
            _ => self.add(ExprKind::AddressOf(place), ty, span),
        }
    }

    /// Converts a value, which the caller knows to be possible.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let (from, to) = (self.ty(value), to.unqualified());
        if from == to || from.is_error() {
            value
        } else {
            self.add_folded(ExprKind::Convert(value), to, self.spans[value])
        }
    }

    /// The width of the bit-field that an lvalue or a value comes straight from.
    fn bit_width(&self, mut expr: ExprId) -> Option<u8> {
        loop {
            expr = match *self.kind(expr) {
                ExprKind::Member { bits, .. } => return bits.map(|bits| bits.width),
                ExprKind::Load(inner) | ExprKind::Comma(_, inner) => inner,
                ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => target,
                _ => return None,
            };
        }
    }

    /// A bit-field is promoted by its width, whatever its declared type.
    pub(super) fn promoted_type(&self, expr: ExprId) -> Type {
        match self.bit_width(expr) {
            Some(..32) => Type::INT,
            Some(32) if self.types().is_signed(self.ty(expr)) => Type::INT,
            Some(32) => Type::UNSIGNED,
            _ => self.types().promoted(self.ty(expr)),
        }
    }

    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.promoted_type(value))
    }

    /// The type that the usual arithmetic conversions give two operands, if both are numbers.
    pub(super) fn common_type(&self, a: ExprId, b: ExprId) -> Option<Type> {
        let are_numbers = self.types().is_arithmetic(self.ty(a)) && self.types().is_arithmetic(self.ty(b));
        are_numbers.then(|| self.types().common(self.promoted_type(a), self.promoted_type(b)))
    }

    /// Whether a value is a null pointer constant: 0, or `(void *)0`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let ty = self.ty(value);
        self.kind(value).as_int() == Some(0)
            && (self.types().is_integer(ty) || self.types().pointee(ty) == Some(Type::VOID))
    }

    /// Converts as assignment does (C17 6.5.16.1). Like gcc 12, it only warns when pointers and integers are mixed up.
    pub(super) fn convert_as_assigned(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let (from, to, span) = (self.ty(value), to.unqualified(), self.spans[value]);
        if from == to && !to.is_void() || from.is_error() {
            return value;
        }
        let types = self.types();
        let doubt = match (types.pointee(from), types.pointee(to)) {
            _ if to.is_error() => return self.wrong(span),
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => None,
            (_, Some(_)) if self.is_null(value) => None,
            (Some(from), Some(to)) => self.pointer_doubt(from, to),
            (Some(_), None) if to.is_bool() => None,
            (Some(_), None) if types.is_integer(to) => Some("this makes an integer from a pointer"),
            (None, Some(_)) if types.is_integer(from) => Some("this makes a pointer from an integer"),
            _ => return self.fail(span, self.mismatch(from, to, purpose)),
        };
        if let Some(doubt) = doubt {
            self.report.warning(span, format!("{doubt}: {}", self.mismatch(from, to, purpose)));
        }
        self.convert(value, to)
    }

    /// What is questionable in converting a pointer to `from` into a pointer to `to`.
    fn pointer_doubt(&self, from: Type, to: Type) -> Option<&'static str> {
        let size = |ty| self.types().int_kind(ty).map(|kind| kind.size());
        let differ_in_sign = size(from).is_some() && size(from) == size(to);
        if !(from.is_void() || to.is_void() || differ_in_sign || self.types().compatible_unqualified(from, to)) {
            return Some("these pointers do not match");
        }
        let drops = |qualifier| from.qualifiers.contains(qualifier) && !to.qualifiers.contains(qualifier);
        (drops(Qualifiers::CONST) || drops(Qualifiers::VOLATILE)).then_some("this drops a qualifier")
    }

    fn mismatch(&self, from: Type, to: Type, purpose: Purpose) -> String {
        let what = match purpose {
            Purpose::Assignment => "the assigned value".into(),
            Purpose::Initializer => "the initializer".into(),
            Purpose::Argument(position) => format!("argument {position}"),
            Purpose::Return => "the returned value".into(),
        };
        format!("{what} is `{}`, but `{}` is expected", self.spell(from), self.spell(to))
    }

    pub(super) fn cast(&mut self, name: &TypeName, operand: syntax::ExprId, span: Span) -> ExprId {
        let sizes = self.pending_sizes.len();
        let to = self.type_name(name).unqualified();
        let operand = self.expr(operand);
        if to.is_void() {
            // `(void)x` is the way to say that `x` is unused on purpose.
            self.note_write(operand);
        }
        let value = self.value(operand);
        let from = self.ty(value);
        let types = self.types();
        let mixes = |a, b| types.is_float(a) && types.is_pointer(b);
        let is_scalar_cast = types.is_scalar(from) && types.is_scalar(to) && !mixes(from, to) && !mixes(to, from);
        let has_member = |record: &Record| {
            record.is_union && record.fields.iter().any(|it| it.bits.is_none() && it.ty.unqualified() == from)
        };
        let result = match self.kind(value) {
            _ if from.is_error() || to.is_error() => self.wrong(span),
            _ if from == to && self.bit_width(value).is_none() => value,
            _ if types.record(to).is_some_and(has_member) => self.union_holding(value, to, span),
            _ if !is_scalar_cast && !to.is_void() || !types.is_complete(to) && !to.is_void() => {
                self.fail(span, format!("cannot cast `{}` to `{}`", self.spell(from), self.spell(to)))
            }
            // The old way to write `offsetof`, `(size_t)&((T *)0)->member`, is a constant.
            ExprKind::AddressOf(_) if let Some(Constant::Int(address)) = self.evaluate(value, Rules::Integer) => {
                let address = self.int(address, from, span);
                self.convert(address, to)
            }
            _ => self.add_folded(ExprKind::Convert(value), to, span),
        };
        self.after_pending_sizes(sizes, result)
    }

    /// GNU C casts a value to a union that has a member of its type.
    fn union_holding(&mut self, value: ExprId, ty: Type, span: Span) -> ExprId {
        let parts = vec![Part { offset: 0, bits: None, value: PartValue::Expr(value) }];
        let (local, initializer) = (self.add_local(None, ty, span), Initializer { clear_first: true, parts });
        let literal = self.add(ExprKind::CompoundLiteral(local, Box::new(initializer)), ty, span);
        self.value(literal)
    }

    /// Makes an expression work out the pending sizes from `first` on, before `value`.
    pub(super) fn after_pending_sizes(&mut self, first: usize, value: ExprId) -> ExprId {
        let sizes = self.pending_sizes.split_off(first);
        self.sequence(&sizes, value)
    }
}
