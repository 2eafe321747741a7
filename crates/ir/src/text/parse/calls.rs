//! Reads calls. An intrinsic becomes an operation of the IR, a few instructions, or a call to the C library.

use super::body::{Body, Meaning};
use super::operations::{Outcome, one};
use super::tokens::{Kind, Parsed, Token};
use super::types::TextType;
use crate::spelling::Spelled;
use crate::{BinaryOp, Flags, FloatPredicate, Function, Intrinsic, Op, Predicate, Signature, Type, Value};
use optbook_base::Diagnostic;
use std::sync::Arc;

/// Intrinsics that only inform LLVM's optimizer or debugger.
const SKIPPED: &[&str] = &["lifetime.", "dbg.", "va_end", "assume", "donothing", "experimental.noalias."];

const IN_LIBRARY: &[&str] = &[
    "floor", "ceil", "trunc", "round", "rint", "copysign", "sin", "cos", "exp", "exp2", "log", "log2", "log10", "pow",
];

impl Body<'_, '_> {
    pub fn call(&mut self, flags: Flags) -> Parsed<Outcome> {
        self.parser.flags();
        self.parser.passing(Type::Void)?;
        let returns = self.parser.result_type()?;
        let variadic = self.fixed_parameters()?;
        let name = self.parser.tokens.peek();
        if self.parser.tokens.eat("asm") {
            return self.barrier().map(|()| None);
        }
        if let Some(intrinsic) = name.text.strip_prefix("llvm.").filter(|_| name.kind == Kind::Global) {
            self.parser.tokens.take();
            let outcome = self.intrinsic(name, intrinsic, returns)?;
            self.skip_attributes();
            return Ok(outcome);
        }
        let callee = self.value(&TextType::Plain(Type::Ptr))?;
        let mut signature = Signature { params: Vec::new(), returns: self.parser.passed_as(&returns)?, variadic };
        let mut arguments = Vec::new();
        self.parser.tokens.expect("(")?;
        while self.parser.tokens.more_items(arguments.is_empty(), ")")? {
            let (ty, param) = self.parser.parameter()?;
            let value = self.value(&ty)?;
            signature.params.push(param);
            arguments.push(self.sent(value));
        }
        if variadic.is_some_and(|fixed| fixed as usize > arguments.len()) {
            return self.parser.tokens.fail("this call has fewer arguments than its type has parameters");
        }
        self.skip_attributes();
        let result = self.build().call(callee, &arguments, Arc::new(signature));
        result.inst().into_iter().for_each(|call| self.function.set_flags(call, flags));
        let meaning = match (returns.halves(), self.function.type_of(result)) {
            (_, Type::Void) => return Ok(None),
            (Some([low, high]), Type::Pair(first, second)) => {
                let [first, second] = [(0, first), (1, second)].map(|(index, ty)| {
                    let half = self.build().emit(Op::Extract(index), ty.into(), &[result]);
                    self.if_used(half)
                });
                Meaning::Pair(self.received(first, &low.1)?, self.received(second, &high.1)?)
            }
            _ => Meaning::One(self.received(result, &returns)?),
        };
        Ok(Some((returns, meaning)))
    }

    /// The number of parameters before the `...` of a function type, if one stands here and has it.
    fn fixed_parameters(&mut self) -> Parsed<Option<u32>> {
        let mut fixed = 0;
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.more_items(fixed == 0, ")")? {
                if self.parser.tokens.eat("...") {
                    return self.parser.tokens.expect(")").map(|()| Some(fixed));
                }
                self.parser.ty()?;
                fixed += 1;
            }
        }
        Ok(None)
    }

    fn skip_attributes(&mut self) {
        let tokens = &mut self.parser.tokens;
        let is_attribute = |token: Token| token.kind == Kind::Hash || token.is("nounwind") || token.is("noreturn");
        while tokens.line_continues() && is_attribute(tokens.peek()) {
            tokens.take();
        }
    }

    fn barrier(&mut self) -> Parsed<()> {
        let tokens = &mut self.parser.tokens;
        tokens.eat("sideeffect");
        let is_empty = tokens.take().text.is_empty() && tokens.eat(",") && tokens.take().kind == Kind::String;
        if !(is_empty && tokens.eat("(") && tokens.eat(")")) {
            return tokens.unsupported("inline assembly, other than an empty barrier,");
        }
        self.skip_attributes();
        self.build().intrinsic(Intrinsic::Barrier, Type::Void, &[]);
        Ok(())
    }

    fn intrinsic(&mut self, token: Token, name: &str, returns: TextType) -> Parsed<Outcome> {
        if SKIPPED.iter().any(|prefix| name.starts_with(prefix)) {
            self.parser.tokens.skip_group();
            return Ok(None);
        }
        let refusal = || Diagnostic::error(token.place, format!("`@{}` is not supported in this form", token.text));
        let mut arguments = Vec::new();
        self.parser.tokens.expect("(")?;
        while self.parser.tokens.more_items(arguments.is_empty(), ")")? {
            let ty @ TextType::Plain(held) = self.parser.ty()? else { return Err(refusal()) };
            self.parser.passing(held)?;
            arguments.push(self.value(&ty)?);
        }
        let is_type =
            |part: &&str| part.starts_with(['i', 'f', 'p', 'v']) && part.ends_with(|c: char| c.is_ascii_digit());
        let stem = name.split('.').filter(|part| !is_type(part) && *part != "inline").collect::<Vec<_>>().join(".");
        let known = Intrinsic::from_spelling(&stem);
        if let (Some(overflows @ Intrinsic::Overflows { op, .. }), &[left, right], Some([low, high])) =
            (known, &arguments[..], returns.halves())
            && (low.1 == TextType::Plain(self.function.type_of(left)) && high.1 == TextType::Plain(Type::I1))
        {
            let wrapped = self.build().binary(op, left, right);
            let overflowed = self.build().intrinsic(overflows, Type::I1, &arguments);
            return Ok(Some((returns, Meaning::Pair(self.if_used(wrapped), self.if_used(overflowed)))));
        }
        let TextType::Plain(ty) = returns else { return Err(refusal()) };
        let value = match known {
            Some(intrinsic) => self.own_intrinsic(intrinsic, ty, &arguments),
            None => self.expand(&stem, ty, &arguments),
        };
        match value.filter(|&value| self.function.type_of(value) == ty).ok_or_else(refusal)? {
            _ if ty == Type::Void => Ok(None),
            value => one(returns, value),
        }
    }

    fn own_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let mut builder = self.build();
        Some(match (intrinsic, arguments) {
            (Memcpy | Memmove | Memset, &[to, from, size, volatile]) if builder.function.type_of(size).is_int() => {
                let flags = if volatile == Value::FALSE { Flags::NONE } else { Flags::VOLATILE };
                let size = builder.resize(size, Type::I64, false);
                builder.emit_flagged(Op::Intrinsic(intrinsic), flags, ty, &[to, from, size])
            }
            (Ctlz | Cttz, &[value, Value::TRUE]) | (Prefetch, &[value, ..]) => {
                builder.intrinsic(intrinsic, ty, &[value])
            }
            (Ctlz | Cttz, &[value, _]) if ty.is_int() => {
                let count = builder.intrinsic(intrinsic, ty, &[value]);
                let is_zero = builder.compare(Predicate::Eq, value, Value::zero(ty));
                builder.select(is_zero, Value::int(ty, ty.bits().into()), count)
            }
            (RotateLeft, &[high, low, count]) => {
                (high == low).then(|| builder.intrinsic(intrinsic, ty, &[high, count]))?
            }
            (Reduce(op), &[start, vector]) if builder.function.type_of(start).is_float() => {
                // Without `reassoc` the lanes must be taken in order, which is no reduction of ours.
                let neutral = Value::float(ty, if op == BinaryOp::FAdd { -0.0 } else { 1.0 });
                (start == neutral).then(|| builder.intrinsic(intrinsic, ty, &[vector]))?
            }
            _ => builder.intrinsic(intrinsic, ty, arguments),
        })
    }

    fn expand(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Option<Value> {
        let mut builder = self.build();
        Some(match (name, arguments) {
            ("expect", &[value, _]) => value,
            ("fmuladd", &[left, right, addend]) => {
                let product = builder.binary(BinaryOp::FMul, left, right);
                builder.binary(BinaryOp::FAdd, product, addend)
            }
            ("va_copy", &[to, from]) => {
                builder.intrinsic(Intrinsic::Memcpy, ty, &[to, from, Value::int(Type::I64, 24)])
            }
            ("fshr", &[high, low, count]) if high == low && ty.is_int() => {
                let back = builder.binary(BinaryOp::Sub, Value::zero(ty), count);
                builder.intrinsic(Intrinsic::RotateLeft, ty, &[high, back])
            }
            ("abs", &[value, _]) if ty.is_int() => {
                let negated = builder.binary(BinaryOp::Sub, Value::zero(ty), value);
                let is_negative = builder.compare(Predicate::Slt, value, Value::zero(ty));
                builder.select(is_negative, negated, value)
            }
            ("smin" | "smax" | "umin" | "umax", &[left, right]) if ty.is_int() => {
                let predicate = Predicate::from_spelling(&name.replace("min", "lt").replace("max", "gt"))?;
                let keep_left = builder.compare(predicate, left, right);
                builder.select(keep_left, left, right)
            }
            ("is.fpclass", &[value, classes]) => self.classify(value, classes.unsigned()?)?,
            _ if ty.is_float() && (IN_LIBRARY.contains(&name) || name == "minnum" || name == "maxnum") => {
                let name =
                    name.replace("minnum", "fmin").replace("maxnum", "fmax") + if ty == Type::F32 { "f" } else { "" };
                let callee = Function::new(name.into(), Signature::new(vec![ty; arguments.len()], ty));
                let result = builder.call(Value::Global(callee.name, 0), arguments, Arc::new(callee.signature.clone()));
                self.parser.library_calls.push(callee);
                result
            }
            _ => return None,
        })
    }

    /// The tests behind `isnan`, `isinf`, `isfinite` and `isnormal`, by LLVM's mask of classes.
    fn classify(&mut self, value: Value, classes: u64) -> Option<Value> {
        let ty = Some(self.function.type_of(value)).filter(|ty| ty.is_float())?;
        let mut builder = self.build();
        let magnitude = builder.intrinsic(Intrinsic::Fabs, ty, &[value]);
        let mut test =
            |predicate, bound| builder.emit(Op::FCompare(predicate), Type::I1, &[magnitude, Value::float(ty, bound)]);
        Some(match classes {
            0x003 => test(FloatPredicate::Uno, 0.0),
            0x204 => test(FloatPredicate::Oeq, f64::INFINITY),
            0x1f8 => test(FloatPredicate::Olt, f64::INFINITY),
            0x108 => {
                let least = if ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
                let (finite, large) = (test(FloatPredicate::Olt, f64::INFINITY), test(FloatPredicate::Oge, least));
                builder.binary(BinaryOp::And, finite, large)
            }
            _ => return None,
        })
    }
}
