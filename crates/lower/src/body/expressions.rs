//! Expressions that have a value. A struct's value is its address.

use super::Lowering;
use optbook_base::{Cause, Place};
use optbook_front::typed::{BinaryOp as COp, Expr, ExprId, ExprKind, UnaryOp};
use optbook_front::types::{Size, Type as CType};
use optbook_ir::{Access, BinaryOp, CastOp, Flags, Intrinsic, Op, Type, Value};

impl Lowering<'_, '_> {
    pub fn value(&mut self, id: ExprId) -> Value {
        optbook_front::with_stack(|| self.value_on_this_stack(id))
    }

    fn value_on_this_stack(&mut self, id: ExprId) -> Value {
        let Expr { ref kind, ty, place } = self.unit.exprs[id];
        match *kind {
            ExprKind::Int(number) => Value::int(self.ir_type(ty), number),
            ExprKind::Float(number) => Value::float(self.ir_type(ty), number),
            ExprKind::Load(lvalue) => {
                let object = self.object(lvalue);
                self.load(object, place)
            }
            ExprKind::AddressOf(lvalue) => self.object(lvalue).address,
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::CompoundLiteral(..) => self.object(id).address,
            ExprKind::Convert(operand) => self.converted(operand, ty, Cause::Source, place),
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Compare(..) | ExprKind::And(..) | ExprKind::Or(..) => {
                let truth = self.truth(id, Cause::Source);
                self.at(place).resize(truth, Type::I32, false)
            }
            ExprKind::Unary(op, operand) => {
                let (value, result) = (self.value(operand), self.ir_type(ty));
                match op {
                    UnaryOp::Negate if result.is_float() => self.at(place).emit(Op::FNeg, result, &[value]),
                    UnaryOp::Negate => self.arithmetic(COp::Subtract, ty, Value::zero(result), value, place),
                    _ => self.at(place).binary_const(BinaryOp::Xor, value, -1),
                }
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.arithmetic(op, ty, left, right, place)
            }
            ExprKind::PointerOffset { pointer, index, element, subtract } => {
                let (pointer, index) = (self.value(pointer), self.index(index));
                self.advance(pointer, index, element, subtract, Cause::Source, place)
            }
            ExprKind::PointerDifference { left, right, element } => self.distance([left, right], element, place),
            ExprKind::Assign { target, value } => {
                let (value, object) = (self.value(value), self.object(target));
                self.store(object, value, Cause::Source, place)
            }
            ExprKind::Update { op, target, value, computation, yields_old } => {
                let (operand, object) = (self.value(value), self.object(target));
                let old = self.load(object, self.unit.exprs[target].place);
                let new = match self.types.pointee(computation) {
                    Some(element) => self.advance(old, operand, element, op == COp::Subtract, Cause::Source, place),
                    None => {
                        let widened = self.convert(old, object.ty, computation, Cause::Source, place);
                        let result = self.arithmetic(op, computation, widened, operand, place);
                        self.convert(result, computation, object.ty, Cause::Source, place)
                    }
                };
                let stored = self.store(object, new, Cause::Source, place);
                if yields_old { old } else { stored }
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, [then, otherwise], ty, place)
            }
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            ExprKind::Call { callee, ref arguments } => self.call(callee, arguments, None, ty, place),
            ExprKind::Statements { ref statements, value } => self.block(statements, value, place),
            ExprKind::Builtin(builtin, ref arguments) => self.builtin(builtin, arguments, ty, place),
            ExprKind::RuntimeConstant(global) => {
                let (global, result) = (self.globals.address(global), self.ir_type(ty));
                self.at(place).intrinsic(Intrinsic::RuntimeConstant, result, &[global])
            }
        }
    }

    fn arithmetic(&mut self, op: COp, ty: CType, left: Value, right: Value, place: Place) -> Value {
        use BinaryOp::*;
        let (signed, unsigned, float) = match op {
            COp::Add => (Add, Add, FAdd),
            COp::Subtract => (Sub, Sub, FSub),
            COp::Multiply => (Mul, Mul, FMul),
            COp::Divide => (SDiv, UDiv, FDiv),
            COp::Remainder => (SRem, URem, SRem),
            COp::BitAnd => (And, And, And),
            COp::BitOr => (Or, Or, Or),
            COp::BitXor => (Xor, Xor, Xor),
            COp::ShiftLeft => (Shl, Shl, Shl),
            COp::ShiftRight => (AShr, LShr, AShr),
        };
        let flag_if = |holds: bool, flag: Flags| if holds { flag } else { Flags::NONE };
        let (op, flags) = if self.types.is_float(ty) {
            (float, flag_if(self.options.fast_math, Flags::FAST))
        } else if self.types.is_signed(ty) {
            // Signed overflow is undefined (C17 6.5p5), so the optimizer may assume that there is none.
            (signed, flag_if(matches!(signed, Add | Sub | Mul) && !self.options.wrapping, Flags::NSW))
        } else {
            (unsigned, Flags::NONE)
        };
        self.at(place).binary_flagged(op, flags, left, right)
    }

    fn converted(&mut self, operand: ExprId, to: CType, cause: Cause, place: Place) -> Value {
        let value = self.value(operand);
        self.convert(value, self.unit.exprs[operand].ty, to, cause, place)
    }

    fn convert(&mut self, value: Value, from: CType, to: CType, cause: Cause, place: Place) -> Value {
        if to.is_bool() && !from.is_bool() {
            let truth = self.is_nonzero(value, from, cause, place);
            return self.because(cause, place).resize(truth, Type::I8, false);
        }
        let (from_signed, to_signed) = (self.types.is_signed(from), self.types.is_signed(to));
        let (from, to) = (self.ir_type(from), self.ir_type(to));
        let mut build = self.because(cause, place);
        match (from, to) {
            (_, Type::Void) => Value::Undef(Type::Void),
            _ if from == to => value,
            (Type::F32, Type::F64) => build.cast(CastOp::FpExt, value, to),
            (Type::F64, Type::F32) => build.cast(CastOp::FpTrunc, value, to),
            _ if from.is_float() => build.cast(if to_signed { CastOp::FpToSi } else { CastOp::FpToUi }, value, to),
            _ if to.is_float() => build.cast(if from_signed { CastOp::SiToFp } else { CastOp::UiToFp }, value, to),
            (Type::Ptr, _) => {
                let number = build.cast(CastOp::PtrToInt, value, Type::I64);
                build.resize(number, to, false)
            }
            (_, Type::Ptr) => {
                let number = build.resize(value, Type::I64, from_signed);
                build.cast(CastOp::IntToPtr, number, to)
            }
            _ => build.resize(value, to, from_signed),
        }
    }

    /// An index, whose widening to 64 bits is part of working out the address.
    pub fn index(&mut self, index: ExprId) -> Value {
        match self.unit.exprs[index] {
            Expr { kind: ExprKind::Convert(operand), ty, place } => self.converted(operand, ty, Cause::Address, place),
            _ => self.value(index),
        }
    }

    /// Moves `pointer` by `index` elements.
    pub fn advance(
        &mut self,
        pointer: Value,
        index: Value,
        element: CType,
        back: bool,
        why: Cause,
        place: Place,
    ) -> Value {
        let size = self.size_value(element, place);
        let flags = if self.options.wrapping { Flags::NONE } else { Flags::INBOUNDS };
        let mut build = self.because(why, place);
        let index = match index.signed() {
            _ if !back => index,
            Some(number) => Value::int(Type::I64, number.wrapping_neg()),
            None => build.binary(BinaryOp::Sub, Value::zero(Type::I64), index),
        };
        match (pointer, index.signed(), size.signed()) {
            (Value::Global(..), Some(index), Some(size)) => build.offset(pointer, index.wrapping_mul(size)),
            (_, _, Some(scale @ 1..=0x7fff_ffff)) => build.ptr_add(pointer, index, scale as u32, flags),
            _ => {
                let bytes = build.binary(BinaryOp::Mul, index, size);
                build.ptr_add(pointer, bytes, 1, flags)
            }
        }
    }

    fn distance(&mut self, pointers: [ExprId; 2], element: CType, place: Place) -> Value {
        let pointers = pointers.map(|pointer| self.value(pointer));
        let size = self.size_value(element, place);
        let mut build = self.at(place);
        let [left, right] = pointers.map(|pointer| build.cast(CastOp::PtrToInt, pointer, Type::I64));
        let bytes = build.binary(BinaryOp::Sub, left, right);
        match size.unsigned() {
            Some(0 | 1) => bytes,
            Some(size) if size.is_power_of_two() => {
                build.binary_flagged(BinaryOp::AShr, Flags::EXACT, bytes, Value::int(Type::I64, size.ilog2().into()))
            }
            _ => build.binary_flagged(BinaryOp::SDiv, Flags::EXACT, bytes, size),
        }
    }

    /// `sizeof(ty)`, which for a variable-length array is read from a hidden variable.
    pub fn size_value(&mut self, ty: CType, place: Place) -> Value {
        match self.types.size(ty) {
            Size::Fixed(bytes) => Value::int(Type::I64, bytes as i64),
            Size::Variable(local) => {
                let slot = self.slot_of(local);
                self.because(Cause::Address, place).load(Type::I64, slot, Access::plain(Type::I64))
            }
        }
    }
}
