//! Conversions between integers, pointers and floating-point numbers.

use super::floats::by_precision;
use super::operands::resized;
use super::{Selector, class};
use crate::mir::Operand;
use iced_x86::Mnemonic::*;
use optbook_ir::{CastOp, Inst, Type, Value};

impl Selector<'_, '_> {
    pub fn cast(&mut self, inst: Inst, op: CastOp) {
        let (result, value, to) = (self.result(inst), self.ir[inst].operands[0], self.ir[inst].ty);
        let from = self.type_of(value);
        match op {
            CastOp::ZExt if from == Type::I1 && self.is_comparison(value) => self.set_from_flags(result, value, true),
            CastOp::ZExt | CastOp::SExt => self.extend_into(result, value, op == CastOp::SExt),
            CastOp::Bitcast if class(from) != class(to) => {
                let source = self.in_register(value);
                self.write(if from.bytes() == 8 { Movq } else { Movd }, &[result, source]);
            }
            CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast => {
                self.move_into(result, value.signed().map_or(value, |number| Value::int(to, number)));
                if to == Type::I1 {
                    self.update(And, &[result, Operand::Immediate(1)]);
                }
            }
            // These keep the rest of their destination, so writing to the source's register spares a false dependency.
            CastOp::FpExt | CastOp::FpTrunc => {
                self.move_into(resized(result, from.bytes() as u8), value);
                self.out.registers[result.register().map_or(0, |register| register.index())].size = 8;
                self.update(by_precision(from, Cvtss2sd, Cvtsd2ss), &[result, resized(result, from.bytes() as u8)]);
            }
            CastOp::FpToUi if to == Type::I64 => self.float_to_unsigned(result, value),
            CastOp::FpToSi | CastOp::FpToUi => {
                let (source, size) = (self.exact(value), if op == CastOp::FpToUi { 8 } else { result.size() });
                self.write(by_precision(from, Cvttss2si, Cvttsd2si), &[resized(result, size), source]);
            }
            CastOp::UiToFp if from == Type::I64 => self.unsigned_to_float(result, value, to),
            CastOp::SiToFp | CastOp::UiToFp => {
                let source = match (op, from) {
                    (CastOp::SiToFp, Type::I32 | Type::I64) => self.exact(value),
                    (CastOp::UiToFp, Type::I32) => self.extended(value, Type::I64, false),
                    _ => self.extended(value, Type::I32, op == CastOp::SiToFp),
                };
                self.signed_to_float(result, source, to);
            }
        }
    }

    fn signed_to_float(&mut self, result: Operand, source: Operand, to: Type) {
        self.copy(result, Operand::Immediate(0));
        self.update(by_precision(to, Cvtsi2ss, Cvtsi2sd), &[result, source]);
    }

    /// The processor converts only signed numbers. One of 2^63 or more is halved, keeping its last bit so that it
    /// rounds the same way, and the result is doubled.
    fn unsigned_to_float(&mut self, result: Operand, value: Value, to: Type) {
        let [number, half, last_bit, scale] = [(); 4].map(|()| self.temporary(Type::I64));
        self.move_into(number, value);
        self.copy(half, number);
        self.update(Shr, &[half, Operand::Immediate(1)]);
        self.copy(last_bit, number);
        self.update(And, &[last_bit, Operand::Immediate(1)]);
        self.update(Or, &[half, last_bit]);
        self.read(Test, &[number, number]);
        self.update(Cmovns, &[half, number]);
        self.signed_to_float(result, half, to);
        self.copy(scale, number);
        self.update(Shr, &[scale, Operand::Immediate(63)]);
        self.update(Add, &[scale, Operand::Immediate(1)]);
        let factor = self.temporary(to);
        self.signed_to_float(factor, scale, to);
        self.update(by_precision(to, Mulss, Mulsd), &[result, factor]);
    }

    /// A number of 2^63 or more converts to just the sign bit. That then selects the conversion of the excess.
    fn float_to_unsigned(&mut self, result: Operand, value: Value) {
        let from = self.type_of(value);
        let (convert, reduced) = (by_precision(from, Cvttss2si, Cvttsd2si), self.temporary(from));
        let (excess, is_large, limit) =
            (self.temporary(Type::I64), self.temporary(Type::I64), self.pooled(Value::float(from, 2f64.powi(63))));
        self.move_into(reduced, value);
        self.write(convert, &[result, reduced]);
        self.update(by_precision(from, Subss, Subsd), &[reduced, limit]);
        self.write(convert, &[excess, reduced]);
        self.copy(is_large, result);
        self.update(Sar, &[is_large, Operand::Immediate(63)]);
        self.update(And, &[excess, is_large]);
        self.update(Or, &[result, excess]);
    }
}
