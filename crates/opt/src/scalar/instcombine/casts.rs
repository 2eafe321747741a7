//! Rules for conversions. Most undo C's promotion of `char` and `short` to `int`, where it changes nothing.

use super::Combiner;
use crate::values::bits::{all_bits, is_non_negative};
use crate::values::shape::Shape::*;
use crate::values::shape::shape;
use optbook_ir::BinaryOp::*;
use optbook_ir::CastOp::{self, *};
use optbook_ir::Value::{self, Int};
use optbook_ir::{Op, Position, Type, fold};

/// How deep an expression may be and still be redone in a narrower type.
const DEPTH: u32 = 5;

impl Combiner<'_, '_> {
    pub fn simplify_cast(&mut self, op: CastOp, value: Value) -> Option<Value> {
        let (from, to) = (self.type_of(value), self.ty);
        Some(match (op, self.shape(value)) {
            _ if value == Value::Undef(from) => Value::zero(to),
            _ if from == to => value,
            (ZExt | SExt, Cast(ZExt, x)) => self.cast(ZExt, x, to),
            (SExt, Cast(SExt, x)) | (Trunc, Cast(Trunc, x)) => self.cast(op, x, to),
            (Trunc, Cast(extension @ (ZExt | SExt), x)) => self.build().resize(x, to, extension == SExt),
            (ZExt, Cast(Trunc, x)) if self.possible_bits(x) & !all_bits(from) == 0 => self.build().resize(x, to, false),
            // On x86-64, writing a 32-bit register clears the upper half, so this extension is the cheaper one.
            (SExt, _) if is_non_negative(self.function, value) => self.cast(ZExt, value, to),
            (IntToPtr, Cast(PtrToInt, x))
            | (PtrToInt, Cast(IntToPtr, x))
            | (Bitcast, Cast(Bitcast, x))
            | (FpTrunc, Cast(FpExt, x))
                if self.type_of(x) == to =>
            {
                x
            }
            (UiToFp, _) if is_non_negative(self.function, value) => self.cast(SiToFp, value, to),
            (SiToFp, Cast(SExt, x)) if self.type_of(x) == Type::I32 => self.cast(SiToFp, x, to),
            (ZExt, Other) if from == Type::I1 => return self.widen_truth_phi(value),
            (FpTrunc, _) => return self.narrow_float(value),
            (Trunc, Binary(..) | Select(..)) if to != Type::I1 && self.extensions_saved(value, DEPTH) > 0 => {
                self.narrowed(value, DEPTH)
            }
            (Trunc, Binary(..)) => {
                let simpler = self.only_for(value, all_bits(to))?;
                self.cast(Trunc, simpler, to)
            }
            _ => return self.fold_into_select(value, |arm| fold::cast(op, arm, to)),
        })
    }

    /// Where `a && b` is wanted as a number, each path can make that number itself.
    fn widen_truth_phi(&mut self, value: Value) -> Option<Value> {
        let narrow =
            value.inst().filter(|&phi| self.function[phi].op == Op::Phi && self.function.uses(phi).len() == 1)?;
        let (function, to) = (&mut *self.function, self.ty);
        let incoming: Vec<_> = function[narrow].incoming().collect();
        let is_fresh =
            |from, truth: Value| matches!(shape(function, truth), Compare(..)) && function.successors(from).len() == 1;
        if !incoming.iter().all(|&(from, truth)| truth.is_constant() || is_fresh(from, truth)) {
            return None;
        }
        let origin = function[narrow].origin;
        let wide = function.add_phi(function.block_of(narrow), to, origin);
        for (from, truth) in incoming {
            let number = function.build(Position::End(from), origin).resize(truth, to, false);
            function.add_incoming(wide, from, number);
        }
        Some(wide.into())
    }

    /// The operands from whose low bits alone the low bits of `value` can be computed, if that is so.
    fn narrowable_operands(&self, value: Value, depth: u32) -> Option<[Value; 2]> {
        match self.sole_shape(value) {
            _ if depth == 0 => None,
            Binary(Add | Sub | Mul | And | Or | Xor, x, y) | Select(_, x, y) => Some([x, y]),
            Binary(Shl, x, count @ Int(_, bits)) if (0..self.ty.bits().into()).contains(&bits) => Some([x, count]),
            Binary(LShr, x, count @ Int(_, bits))
                if (0..self.ty.bits().into()).contains(&bits) && self.possible_bits(x) & !all_bits(self.ty) == 0 =>
            {
                Some([x, count])
            }
            _ => None,
        }
    }

    /// How many conversions fewer there are if `value` is computed in the current, narrower type.
    fn extensions_saved(&self, value: Value, depth: u32) -> i32 {
        match (self.narrowable_operands(value, depth), self.shape(value)) {
            (Some(operands), _) => operands.into_iter().map(|operand| self.extensions_saved(operand, depth - 1)).sum(),
            (_, Cast(ZExt | SExt, x)) if self.type_of(x) == self.ty => 1,
            // A truncation costs nothing on the machine.
            _ => 0,
        }
    }

    fn narrowed(&mut self, value: Value, depth: u32) -> Value {
        let Some(operands) = self.narrowable_operands(value, depth) else { return self.cast(Trunc, value, self.ty) };
        let [x, y] = operands.map(|operand| self.narrowed(operand, depth - 1));
        match self.shape(value) {
            Select(condition, ..) => self.select(condition, x, y),
            Binary(op, ..) => self.binary(op, x, y),
            _ => unreachable!("nothing else has narrowable operands"),
        }
    }
}
