//! Calls of `__builtin_` functions. Those that simpler operations can express are rewritten into them here.

use super::Checker;
use super::constant::Rules;
use super::conversion::Purpose;
use crate::known::{self, BitQuery, BuiltinName, FloatClass};
use crate::report::Span;
use crate::syntax::{self, Name, TypeName};
use crate::typed::{BinaryOp, Builtin, CompareOp, ExprId, ExprKind};
use crate::types::{Qualifiers, Type};
use std::ops::RangeInclusive;

impl Checker<'_, '_> {
    /// Gives `None` if `name` is no builtin, or is one that calls the library.
    pub(super) fn builtin_call(&mut self, name: Name, arguments: &[syntax::ExprId], span: Span) -> Option<ExprId> {
        if let ("__builtin_strlen", &[argument]) = (name.text.as_str(), arguments)
            && let Some(string) = self.string_span(argument)
        {
            let length = self.report.string(string).map_or(0, |text| text.until_zero().len());
            return Some(self.int(length as i64, Type::UNSIGNED_LONG, span));
        }
        let builtin = known::builtin(&name.text)?;
        if !argument_counts(builtin).contains(&arguments.len()) {
            return Some(self.fail(span, format!("`{}` is given the wrong number of arguments", name.text)));
        }
        Some(self.builtin(builtin, arguments, span))
    }

    fn builtin(&mut self, builtin: BuiltinName, arguments: &[syntax::ExprId], span: Span) -> ExprId {
        use BuiltinName::*;
        match builtin {
            Alloca => {
                let (size, pointer) =
                    (self.argument(arguments, 0, Type::UNSIGNED_LONG), self.unit.types.pointer_to(Type::VOID));
                self.builtin_node(Builtin::Alloca, &[size], pointer, span)
            }
            AssumeAligned => {
                let (address, pointer) = (self.address_argument(arguments), self.unit.types.pointer_to(Type::VOID));
                self.convert(address, pointer)
            }
            Bits(query, ty) => {
                let value = self.argument(arguments, 0, ty);
                self.bit_query(query, value, span)
            }
            ChooseExpr => {
                let takes_first = self.integer_constant(arguments[0], "this condition") != Some(0);
                self.unevaluated(arguments[1 + usize::from(takes_first)]);
                self.expr(arguments[2 - usize::from(takes_first)])
            }
            Classify(class) => self.classify(class, arguments[0], span),
            ConstantP => self.constant_p(arguments[0], span),
            Expect => {
                let (value, expected) =
                    (self.argument(arguments, 0, Type::LONG), self.argument(arguments, 1, Type::LONG));
                match self.kind(expected) {
                    ExprKind::Int(_) => self.builtin_node(Builtin::Expect, &[value, expected], Type::LONG, span),
                    _ => self.sequence(&[expected], value),
                }
            }
            FloatAbs(ty) | SquareRoot(ty) => {
                let value = self.argument(arguments, 0, ty);
                self.builtin_node(
                    if builtin == FloatAbs(ty) { Builtin::FloatAbs } else { Builtin::SquareRoot },
                    &[value],
                    ty,
                    span,
                )
            }
            Infinity(ty) => self.add(ExprKind::Float(f64::INFINITY), ty, span),
            Nan(ty) => self.add(ExprKind::Float(f64::NAN), ty, span),
            ObjectSize => {
                // "Unknown" is always a right answer. It is the largest size, or the smallest, as the mode asks.
                self.unevaluated(arguments[0]);
                let wants_least = self.integer_constant(arguments[1], "the mode") >= Some(2);
                self.int(if wants_least { 0 } else { -1 }, Type::UNSIGNED_LONG, span)
            }
            Overflow(op, ty) => self.overflow(op, ty, arguments, span),
            Prefetch => {
                let address = self.address_argument(arguments);
                self.builtin_node(Builtin::Prefetch, &[address], Type::VOID, span)
            }
            RuntimeConstant => self.runtime_constant(arguments[0], span),
            Trap => self.builtin_node(Builtin::Trap, &[], Type::VOID, span),
            Unreachable => self.builtin_node(Builtin::Unreachable, &[], Type::VOID, span),
            VaCopy => {
                let lists = [self.va_list(arguments[0]), self.va_list(arguments[1])];
                self.builtin_node(Builtin::VaCopy, &lists, Type::VOID, span)
            }
            VaEnd => {
                let list = self.va_list(arguments[0]);
                let nothing = if self.has_side_effects(list) { list } else { self.int(0, Type::INT, span) };
                self.convert(nothing, Type::VOID)
            }
            VaStart if !self.body.is_variadic => {
                self.fail(span, "`va_start` needs a function whose parameters end in `...`")
            }
            VaStart => {
                let list = self.va_list(arguments[0]);
                if let Some(&last_parameter) = arguments.get(1) {
                    self.unevaluated(last_parameter);
                }
                self.builtin_node(Builtin::VaStart, &[list], Type::VOID, span)
            }
        }
    }

    pub(super) fn builtin_node(&mut self, builtin: Builtin, arguments: &[ExprId], ty: Type, span: Span) -> ExprId {
        if arguments.iter().any(|&argument| self.ty(argument).is_error()) {
            return self.wrong(span);
        }
        self.add_folded(ExprKind::Builtin(builtin, arguments.to_vec()), ty, span)
    }

    pub(super) fn argument(&mut self, arguments: &[syntax::ExprId], index: usize, ty: Type) -> ExprId {
        let value = self.operand(arguments[index]);
        self.convert_as_assigned(value, ty, Purpose::Argument(index + 1))
    }

    /// The first argument, which is any pointer. The others are hints that we have no use for.
    fn address_argument(&mut self, arguments: &[syntax::ExprId]) -> ExprId {
        let target = self.unit.types.qualified(Type::VOID, Qualifiers::CONST | Qualifiers::VOLATILE);
        let pointer = self.unit.types.pointer_to(target);
        let address = self.argument(arguments, 0, pointer);
        let mut hints: Vec<_> = arguments[1..].iter().map(|&hint| self.operand(hint)).collect();
        hints.retain(|&hint| self.has_side_effects(hint));
        self.sequence(&hints, address)
    }

    /// Builds an expression that uses `value` more than once. `build` gets a function that gives it each time.
    fn reusing(
        &mut self,
        value: ExprId,
        build: impl FnOnce(&mut Self, &dyn Fn(&mut Self) -> ExprId) -> ExprId,
    ) -> ExprId {
        if self.evaluate(value, Rules::Folding).is_some() {
            return build(self, &|_| value);
        }
        let (local, assignment) = self.temporary(value);
        let span = self.spans[value];
        let result = build(self, &|checker| checker.read(local, span));
        self.sequence(&[assignment], result)
    }

    pub(super) fn with_int(&mut self, op: BinaryOp, left: ExprId, right: i64, span: Span) -> ExprId {
        let right = self.int(right, Type::INT, span);
        self.binary(op, left, right, span)
    }

    fn bit_query(&mut self, query: BitQuery, value: ExprId, span: Span) -> ExprId {
        let ty = self.ty(value);
        match query {
            BitQuery::ByteSwap => self.builtin_node(Builtin::ByteSwap, &[value], ty, span),
            BitQuery::LeadingZeros => self.builtin_node(Builtin::CountLeadingZeros, &[value], Type::INT, span),
            BitQuery::TrailingZeros => self.builtin_node(Builtin::CountTrailingZeros, &[value], Type::INT, span),
            BitQuery::PopCount => self.builtin_node(Builtin::PopCount, &[value], Type::INT, span),
            BitQuery::Parity => {
                let count = self.bit_query(BitQuery::PopCount, value, span);
                self.with_int(BinaryOp::BitAnd, count, 1, span)
            }
            // x ? ctz(x) + 1 : 0
            BitQuery::FirstSet => self.reusing(value, |checker, x| {
                let (condition, x, zero) = (x(checker), x(checker), checker.int(0, Type::INT, span));
                let zeros = checker.bit_query(BitQuery::TrailingZeros, x, span);
                let position = checker.with_int(BinaryOp::Add, zeros, 1, span);
                checker.select(condition, position, zero, span)
            }),
            // clz((x ^ x << 1) | 1): the first set bit is where a bit first differs from the next.
            BitQuery::LeadingSignBits => self.reusing(value, |checker, x| {
                let (first, second) = (x(checker), x(checker));
                let shifted = checker.with_int(BinaryOp::ShiftLeft, second, 1, span);
                let changes = checker.binary(BinaryOp::BitXor, first, shifted, span);
                let changes = checker.with_int(BinaryOp::BitOr, changes, 1, span);
                checker.bit_query(BitQuery::LeadingZeros, changes, span)
            }),
        }
    }

    fn classify(&mut self, class: FloatClass, argument: syntax::ExprId, span: Span) -> ExprId {
        let value = self.operand(argument);
        let ty = self.ty(value);
        if !self.types().is_float(ty) {
            return self.fail_on_type(value, "this needs a floating-point number, not");
        }
        match class {
            FloatClass::Nan => self.reusing(value, |checker, x| {
                let (first, second) = (x(checker), x(checker));
                checker.compare(CompareOp::NotEqual, first, second, span)
            }),
            FloatClass::Finite | FloatClass::Infinite => {
                let magnitude = self.builtin_node(Builtin::FloatAbs, &[value], ty, span);
                let infinity = self.add(ExprKind::Float(f64::INFINITY), ty, span);
                let op = if class == FloatClass::Finite { CompareOp::Less } else { CompareOp::Equal };
                self.compare(op, magnitude, infinity, span)
            }
            // The sign bit of a float is that of the integer with the same bytes.
            FloatClass::Negative => {
                let (local, assignment) = self.temporary(value);
                let integer = self
                    .unit
                    .types
                    .qualified(if ty == Type::FLOAT { Type::INT } else { Type::LONG }, Qualifiers::MAY_ALIAS);
                let (variable, pointer) = (self.local(local, span), self.unit.types.pointer_to(integer));
                let address = self.address_as(variable, pointer, span);
                let bits = self.deref(address, span);
                let (bits, zero) = (self.value(bits), self.int(0, Type::INT, span));
                let is_negative = self.compare(CompareOp::Less, bits, zero, span);
                self.sequence(&[assignment], is_negative)
            }
        }
    }

    fn constant_p(&mut self, argument: syntax::ExprId, span: Span) -> ExprId {
        self.unevaluated += 1;
        let value = self.operand(argument);
        self.unevaluated -= 1;
        let ty = self.ty(value);
        if self.evaluate(value, Rules::Folding).is_some() || self.string_span(argument).is_some() {
            self.int(1, Type::INT, span)
        } else if !self.types().is_arithmetic(ty) || ty == Type::LONG_DOUBLE || self.has_side_effects(value) {
            self.int(0, Type::INT, span)
        } else {
            self.builtin_node(Builtin::ConstantP, &[value], Type::INT, span)
        }
    }

    fn runtime_constant(&mut self, argument: syntax::ExprId, span: Span) -> ExprId {
        let variable = self.expr(argument);
        let ty = self.ty(variable).unqualified();
        let suits = self.types().is_pointer(ty) || self.types().int_kind(ty).is_some_and(|kind| kind.size() >= 4);
        match *self.kind(variable) {
            ExprKind::Global(global) if suits => self.add(ExprKind::RuntimeConstant(global), ty, span),
            _ if ty.is_error() => variable,
            _ => self
                .fail(self.spans[variable], "a run-time constant must be a global pointer, or integer of 4 or 8 bytes"),
        }
    }

    fn va_list(&mut self, argument: syntax::ExprId) -> ExprId {
        let list = self.operand(argument);
        if self.types().pointee(self.ty(list)).map(Type::unqualified) == Some(self.va_list_record) {
            return list;
        }
        self.fail_on_type(list, "a `va_list` is expected, not")
    }

    pub(super) fn va_arg(&mut self, list: syntax::ExprId, name: &TypeName, span: Span) -> ExprId {
        let sizes = self.pending_sizes.len();
        let (list, ty) = (self.va_list(list), self.type_name(name).unqualified());
        if self.types().is_array(ty) {
            return self.fail(span, "an array is passed as a pointer, so ask for that");
        }
        let ty = self.passed_type(ty, span);
        let passed = self.types().promoted_argument(ty);
        if !self.types().compatible(ty, passed) {
            let message =
                format!("`{}` is passed through `...` as `{}`, so ask for that", self.spell(ty), self.spell(passed));
            self.report.warning(name.specifiers.span, message);
        }
        let argument = self.builtin_node(Builtin::VaArg, &[list], passed, span);
        let argument = self.convert(argument, ty);
        self.after_pending_sizes(sizes, argument)
    }
}

fn argument_counts(builtin: BuiltinName) -> RangeInclusive<usize> {
    use BuiltinName::*;
    match builtin {
        Infinity(_) | Trap | Unreachable => 0..=0,
        Alloca | Bits(..) | Classify(_) | ConstantP | FloatAbs(_) | Nan(_) | RuntimeConstant | SquareRoot(_)
        | VaEnd => 1..=1,
        VaStart => 1..=2,
        Prefetch => 1..=3,
        ObjectSize | VaCopy => 2..=2,
        AssumeAligned | Expect => 2..=3,
        ChooseExpr | Overflow(..) => 3..=3,
    }
}
