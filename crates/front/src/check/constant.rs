//! Constant expressions.
//!
//! Operations on literals are folded as their nodes are built, so most constants are a single node by the time one is
//! required. The rest, such as addresses, are worked out here on demand.

use super::Checker;
use crate::limits::with_stack;
use crate::report::Span;
use crate::syntax;
use crate::typed::{BinaryOp, Builtin, CompareOp, Data, Definition, ExprId, ExprKind, GlobalId, UnaryOp};
use crate::types::{IntKind, Type};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constant {
    Int(i64),
    Float(f64),
    /// A global's address, plus some bytes.
    Address(GlobalId, i64),
}

/// What counts as constant. Each allows more than the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rules {
    /// One operation on literals.
    Folding,
    /// Where an integer constant is required.
    Integer,
    /// A static initializer, in which gcc also lets const objects be read.
    Initializer,
}

/// The number that a value of an integer type stands for.
pub(super) fn exact(value: i64, kind: IntKind) -> i128 {
    if kind.is_signed() { value.into() } else { (value as u64).into() }
}

impl Checker<'_, '_> {
    /// Adds an operation, or its result if its operands are literals.
    pub(super) fn add_folded(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let kind = match self.evaluate_kind(&kind, ty, Rules::Folding) {
            Some(Constant::Int(value)) => ExprKind::Int(value),
            // The sign of the NaN that `0.0 / 0.0` gives is the processor's to choose.
            Some(Constant::Float(value)) if !(value.is_nan() && matches!(kind, ExprKind::Binary(..))) => {
                ExprKind::Float(value)
            }
            _ => kind,
        };
        self.add(kind, ty, span)
    }

    /// Checks an expression that must be an integer constant, because it is `what`.
    pub(super) fn integer_constant(&mut self, expr: syntax::ExprId, what: &str) -> Option<i128> {
        let expr = self.operand(expr);
        let value = self.integer_value(expr, Rules::Integer);
        if value.is_none() && !self.ty(expr).is_error() {
            self.report.error(self.spans[expr], format!("{what} must be an integer constant"));
        }
        value
    }

    pub(super) fn integer_value(&self, expr: ExprId, rules: Rules) -> Option<i128> {
        let kind = self.types().int_kind(self.ty(expr))?;
        if let Constant::Int(value) = self.evaluate(expr, rules)? { Some(exact(value, kind)) } else { None }
    }

    pub(super) fn evaluate(&self, expr: ExprId, rules: Rules) -> Option<Constant> {
        match *self.kind(expr) {
            ExprKind::Int(value) => Some(Constant::Int(value)),
            ExprKind::Float(value) => Some(Constant::Float(value)),
            _ if rules == Rules::Folding => None,
            ref kind => with_stack(|| self.evaluate_kind(kind, self.ty(expr), rules)),
        }
    }

    fn evaluate_kind(&self, kind: &ExprKind, ty: Type, rules: Rules) -> Option<Constant> {
        use Constant::{Address, Float, Int};
        let value = |expr| self.evaluate(expr, rules);
        let truth = |expr| self.truth(value(expr)?);
        match *kind {
            ExprKind::Load(place) if rules == Rules::Initializer => self.read_constant(place, ty),
            ExprKind::AddressOf(place) => self.address(place, rules),
            ExprKind::Convert(operand) => self.converted(value(operand)?, self.ty(operand), ty),
            ExprKind::Unary(UnaryOp::Not, operand) => Some(Int((!truth(operand)?).into())),
            ExprKind::Unary(op, operand) => match (op, value(operand)?) {
                (UnaryOp::Negate, Float(value)) => Some(Float(-value)),
                (UnaryOp::Negate, Int(value)) => Some(Int(self.types().int_kind(ty)?.wrap(value.wrapping_neg()))),
                (_, Int(value)) => Some(Int(self.types().int_kind(ty)?.wrap(!value))),
                _ => None,
            },
            ExprKind::Binary(op, left, right) => match (op, value(left)?, value(right)?) {
                (_, Int(a), Int(b)) => integer_operation(op, a, b, self.types().int_kind(ty)?).map(Int),
                (_, Float(a), Float(b)) => Some(rounded(float_operation(op, a, b)?, ty)),
                (BinaryOp::Add, base, Int(bytes)) | (BinaryOp::Add, Int(bytes), base) => moved(base, bytes),
                (BinaryOp::Subtract, base, Int(bytes)) => moved(base, bytes.wrapping_neg()),
                (BinaryOp::Subtract, a, b) => distance(a, b).map(Int),
                _ => None,
            },
            ExprKind::Compare(op, left, right) => {
                let kind = self.types().int_kind(self.ty(left)).unwrap_or(IntKind::UnsignedLong);
                let ordering = match (value(left)?, value(right)?) {
                    (Int(a), Int(b)) => Some(exact(a, kind).cmp(&exact(b, kind))),
                    (Float(a), Float(b)) => a.partial_cmp(&b),
                    (address @ Address(..), Int(0)) => Some(self.truth(address)?.cmp(&false)),
                    (a, b) => Some(distance(a, b)?.cmp(&0)),
                };
                Some(Int(holds(op, ordering).into()))
            }
            ExprKind::And(left, right) => Some(Int((truth(left)? && truth(right)?).into())),
            ExprKind::Or(left, right) => Some(Int((truth(left)? || truth(right)?).into())),
            ExprKind::PointerOffset { pointer, index, element, subtract } => {
                let bytes = self.scaled(index, element, rules)?;
                moved(value(pointer)?, if subtract { bytes.wrapping_neg() } else { bytes })
            }
            ExprKind::PointerDifference { left, right, element } => {
                distance(value(left)?, value(right)?)?.checked_div(self.types().fixed_size(element)? as i64).map(Int)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                value(if truth(condition)? { then } else { otherwise })
            }
            ExprKind::Builtin(Builtin::ConstantP, _) if rules != Rules::Folding => Some(Int(0)),
            ExprKind::Builtin(builtin, ref arguments) => {
                let first = *arguments.first()?;
                builtin_value(builtin, value(first)?, self.types().fixed_size(self.ty(first))?, ty)
            }
            _ => None,
        }
    }

    pub(super) fn truth(&self, constant: Constant) -> Option<bool> {
        match constant {
            Constant::Int(value) => Some(value != 0),
            Constant::Float(value) => Some(value != 0.0),
            Constant::Address(global, _) => (!self.unit.globals[global].attributes.weak).then_some(true),
        }
    }

    fn converted(&self, constant: Constant, from: Type, to: Type) -> Option<Constant> {
        let integer = |ty| self.types().int_kind(ty).or(self.types().is_pointer(ty).then_some(IntKind::UnsignedLong));
        match (constant, integer(to)) {
            (_, Some(IntKind::Bool)) => Some(Constant::Int(self.truth(constant)?.into())),
            (Constant::Int(value), Some(kind)) => Some(Constant::Int(kind.wrap(value))),
            (Constant::Address(..), Some(kind)) if kind.size() == 8 => Some(constant),
            (Constant::Float(value), Some(kind)) => {
                // A value out of range is undefined. gcc takes the nearest that fits.
                let bits = 8 * kind.size() - u64::from(kind.is_signed());
                let least = if kind.is_signed() { -1 << bits } else { 0 };
                Some(Constant::Int((value as i128).clamp(least, (1 << bits) - 1) as i64))
            }
            (Constant::Int(value), None) if self.types().is_float(to) => {
                let value = exact(value, integer(from)?);
                Some(Constant::Float(if to == Type::FLOAT { (value as f32).into() } else { value as f64 }))
            }
            (Constant::Float(value), None) if self.types().is_float(to) => Some(rounded(value, to)),
            _ => None,
        }
    }

    fn scaled(&self, index: ExprId, element: Type, rules: Rules) -> Option<i64> {
        Some((self.integer_value(index, rules)? as i64).wrapping_mul(self.types().fixed_size(element)? as i64))
    }

    fn address(&self, place: ExprId, rules: Rules) -> Option<Constant> {
        with_stack(|| match *self.kind(place) {
            ExprKind::Global(global) => Some(Constant::Address(global, 0)),
            ExprKind::Deref(pointer) => self.evaluate(pointer, rules),
            ExprKind::Index { pointer, index } => {
                moved(self.evaluate(pointer, rules)?, self.scaled(index, self.ty(place), rules)?)
            }
            ExprKind::Member { record, offset, bits: None, .. } => moved(self.address(record, rules)?, offset as i64),
            _ => None,
        })
    }

    /// The contents of the global that `place` lies in, and where in them, if they never change.
    pub(super) fn constant_storage(&self, place: ExprId) -> Option<(&Data, u64)> {
        let Constant::Address(global, offset) = self.address(place, Rules::Initializer)? else { return None };
        let global = &self.unit.globals[global];
        let Some(Definition::Data(data)) = &global.definition else { return None };
        let offset = u64::try_from(offset).ok()?;
        let is_inside = offset + self.types().fixed_size(self.ty(place))? <= data.size;
        (is_inside && (data.is_read_only || global.name.is_none()) && !global.attributes.weak).then_some((data, offset))
    }

    fn read_constant(&self, place: ExprId, ty: Type) -> Option<Constant> {
        if let ExprKind::Local(local) = self.kind(place) {
            return self.evaluate(*self.constant_locals.get(local)?, Rules::Folding);
        }
        let (data, offset) = self.constant_storage(place).filter(|_| self.types().is_scalar(ty))?;
        let size = self.types().fixed_size(ty)?;
        if let Some(relocation) = data.relocations.iter().find(|it| it.offset < offset + size && offset < it.offset + 8)
        {
            return ((relocation.offset, size) == (offset, 8))
                .then_some(Constant::Address(relocation.target, relocation.addend));
        }
        let byte = |index| u64::from(data.bytes.get((offset + index) as usize).copied().unwrap_or(0));
        let bits = (0..size.min(8)).fold(0, |bits, index| bits | byte(index) << (8 * index));
        Some(match ty {
            Type::FLOAT => Constant::Float(f32::from_bits(bits as u32).into()),
            Type::DOUBLE => Constant::Float(f64::from_bits(bits)),
            _ => Constant::Int(self.types().int_kind(ty).map_or(bits as i64, |kind| kind.wrap(bits as i64))),
        })
    }

    /// Whether evaluating `expr` may do more than give a value.
    pub(super) fn has_side_effects(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match *self.kind(expr) {
                Local(_) | Global(_) | Int(_) | Float(_) | RuntimeConstant(_) => {}
                Load(place) if self.ty(place).is_volatile() => return true,
                Deref(a) | Load(a) | AddressOf(a) | Convert(a) | Unary(_, a) | Member { record: a, .. } => {
                    pending.push(a)
                }
                Binary(_, a, b) | Compare(_, a, b) | And(a, b) | Or(a, b) | Comma(a, b) => pending.extend([a, b]),
                Index { pointer, index } | PointerOffset { pointer, index, .. } => pending.extend([pointer, index]),
                PointerDifference { left, right, .. } => pending.extend([left, right]),
                Conditional { condition, then, otherwise } => pending.extend([condition, then, otherwise]),
                Builtin(builtin, ref arguments) if is_pure(builtin) => pending.extend(arguments),
                Builtin(..) | CompoundLiteral(..) | Assign { .. } | Update { .. } | Call { .. } | Statements { .. } => {
                    return true;
                }
            }
        }
        false
    }
}

fn is_pure(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        ConstantP | Expect | CountLeadingZeros | CountTrailingZeros | PopCount | ByteSwap | FloatAbs | SquareRoot
    )
}

fn moved(base: Constant, bytes: i64) -> Option<Constant> {
    match base {
        Constant::Int(address) => Some(Constant::Int(address.wrapping_add(bytes))),
        Constant::Address(global, offset) => Some(Constant::Address(global, offset.wrapping_add(bytes))),
        Constant::Float(_) => None,
    }
}

fn distance(a: Constant, b: Constant) -> Option<i64> {
    match (a, b) {
        (Constant::Int(a), Constant::Int(b)) => Some(a.wrapping_sub(b)),
        (Constant::Address(first, a), Constant::Address(second, b)) if first == second => Some(a.wrapping_sub(b)),
        _ => None,
    }
}

fn rounded(value: f64, ty: Type) -> Constant {
    Constant::Float(if ty == Type::FLOAT { (value as f32).into() } else { value })
}

fn integer_operation(op: BinaryOp, a: i64, b: i64, kind: IntKind) -> Option<i64> {
    let (a, b) = (exact(a, kind), exact(b, kind));
    let count = || u32::try_from(b.min(64)).ok();
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::ShiftLeft => a << count()?,
        BinaryOp::ShiftRight => a >> count()?,
    };
    Some(kind.wrap(result as i64))
}

fn float_operation(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => return None,
    };
    // Hosts differ in the NaN that they give.
    Some(if result.is_nan() { f64::NAN } else { result })
}

fn holds(op: CompareOp, ordering: Option<Ordering>) -> bool {
    ordering.map_or(op == CompareOp::NotEqual, |ordering| match op {
        CompareOp::Equal => ordering.is_eq(),
        CompareOp::NotEqual => ordering.is_ne(),
        CompareOp::Less => ordering.is_lt(),
        CompareOp::LessEqual => ordering.is_le(),
        CompareOp::Greater => ordering.is_gt(),
        CompareOp::GreaterEqual => ordering.is_ge(),
    })
}

/// The value of a builtin whose first argument, of `size` bytes, is constant.
fn builtin_value(builtin: Builtin, argument: Constant, size: u64, ty: Type) -> Option<Constant> {
    use Constant::{Float, Int};
    let unused = 64 - 8 * size.min(8) as u32;
    Some(match (builtin, argument) {
        (Builtin::Expect, _) => argument,
        (Builtin::CountLeadingZeros, Int(value)) => Int(i64::from(value.leading_zeros()) - i64::from(unused)),
        (Builtin::CountTrailingZeros, Int(value)) => Int(value.trailing_zeros().min(64 - unused).into()),
        (Builtin::PopCount, Int(value)) => Int(value.count_ones().into()),
        (Builtin::ByteSwap, Int(value)) => Int(((value as u64).swap_bytes() >> unused) as i64),
        (Builtin::FloatAbs, Float(value)) => Float(value.abs()),
        (Builtin::SquareRoot, Float(value)) if value >= 0.0 => rounded(value.sqrt(), ty),
        _ => return None,
    })
}
