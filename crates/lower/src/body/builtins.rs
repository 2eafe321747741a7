//! The `__builtin_` functions that are not library calls.

use super::Lowering;
use super::varargs::LIST_BYTES;
use optbook_base::{Cause, Place};
use optbook_front::typed::{BinaryOp as COp, Builtin, ExprId};
use optbook_front::types::Type as CType;
use optbook_ir::{Access, BinaryOp, Flags, Intrinsic, Op, Type, Value};

impl Lowering<'_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], ty: CType, place: Place) -> Value {
        let result = self.ir_type(ty);
        let first_type = arguments.first().map_or(CType::VOID, |&first| self.unit.exprs[first].ty);
        // The front end has answered for constant expressions. Only the optimizer can prove anything else constant.
        if builtin == Builtin::ConstantP && !(self.options.optimize && self.types.is_scalar(first_type)) {
            return Value::zero(result);
        }
        let values: Vec<Value> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let (intrinsic, natural_type) = match builtin {
            Builtin::ConstantP => (Intrinsic::IsConstant, Type::I1),
            Builtin::CountLeadingZeros => (Intrinsic::Ctlz, self.ir_type(first_type)),
            Builtin::CountTrailingZeros => (Intrinsic::Cttz, self.ir_type(first_type)),
            Builtin::PopCount => (Intrinsic::Ctpop, self.ir_type(first_type)),
            Builtin::ByteSwap => (Intrinsic::Bswap, result),
            Builtin::FloatAbs => (Intrinsic::Fabs, result),
            Builtin::SquareRoot => (Intrinsic::Sqrt, result),
            Builtin::Prefetch => (Intrinsic::Prefetch, result),
            Builtin::VaStart => (Intrinsic::VaStart, result),
            Builtin::Expect => return values[0],
            Builtin::Alloca => return self.at(place).emit(Op::DynamicAlloca, Type::Ptr, &values),
            Builtin::Overflow(op) => return self.checked(op, &values, self.types.is_signed(first_type), place),
            Builtin::VaArg => {
                let address = self.next_argument(values[0], ty, place);
                return self.load(super::objects::Object { overlaid: true, ..self.whole_object(address, ty) }, place);
            }
            Builtin::VaCopy => {
                self.copy_bytes(values[0], values[1], LIST_BYTES, Flags::NONE, Cause::Source, place);
                return Value::Undef(Type::Void);
            }
            Builtin::Trap | Builtin::Unreachable => {
                let mut build = self.at(place);
                if builtin == Builtin::Trap {
                    build.intrinsic(Intrinsic::Trap, Type::Void, &[]);
                }
                build.terminate(Op::Unreachable, &[], &[]);
                return Value::Undef(Type::Void);
            }
        };
        let mut build = self.at(place);
        let value = build.intrinsic(intrinsic, natural_type, &values);
        build.resize(value, result, false)
    }

    /// `__builtin_add_overflow(left, right, address)` and its kin.
    fn checked(&mut self, op: COp, values: &[Value], signed: bool, place: Place) -> Value {
        let op = match op {
            COp::Add => BinaryOp::Add,
            COp::Subtract => BinaryOp::Sub,
            _ => BinaryOp::Mul,
        };
        let mut build = self.at(place);
        let wrapped = build.binary(op, values[0], values[1]);
        build.store(wrapped, values[2], Access::plain(build.function.type_of(wrapped)));
        let overflowed = build.intrinsic(Intrinsic::Overflows { op, signed }, Type::I1, &values[..2]);
        build.resize(overflowed, Type::I8, false)
    }
}
