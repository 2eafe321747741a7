//! Recognizes a word that is put together byte by byte, as portable C does it.
//!
//! ```text
//! p[0] | p[1] << 8 | p[2] << 16 | p[3] << 24    becomes    one 32-bit load
//! ```
//!
//! With the bytes in the opposite order, it is a load and a byte swap; with those of one value, just the swap.

use super::Combiner;
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::*;
use optbook_ir::Value::{self, Int};
use optbook_ir::analysis::Location;
use optbook_ir::{Access, CastOp, Inst, Intrinsic, Op, Type};

/// Enough for eight bytes, each widened, masked, shifted and joined.
const DEPTH: u32 = 12;
/// How many instructions may lie between the first load and the word.
const FARTHEST: usize = 64;

/// For each byte of a value, from the lowest: the value and byte that it comes from, or `None` if it is zero.
type Bytes = [Option<(Value, u8)>; 8];

impl Combiner<'_, '_> {
    pub fn whole_word(&mut self) -> Option<Value> {
        let is_part_of_more = matches!(self.function.uses(self.inst), [only] if self.function[only.user].op == self.function[self.inst].op);
        if is_part_of_more || self.ty.bits() < 16 {
            return None;
        }
        let bytes = self.bytes(self.inst.into(), DEPTH);
        let parts: Vec<(Value, u8)> = bytes.iter().map_while(|&byte| byte).collect();
        let ty = Type::int(8 * parts.len() as u32)
            .filter(|ty| ty.bits() > 8 && bytes[parts.len()..].iter().all(Option::is_none))?;
        let is_reversal = parts.iter().rev().zip(0..).all(|(&part, index)| part == (parts[0].0, index));
        let (word, is_swapped) =
            if is_reversal { (self.build().resize(parts[0].0, ty, false), true) } else { self.load_word(&parts, ty)? };
        let word = if is_swapped { self.build().intrinsic(Intrinsic::Bswap, ty, &[word]) } else { word };
        let to = self.ty;
        Some(self.build().resize(word, to, false))
    }

    fn bytes(&self, value: Value, depth: u32) -> Bytes {
        let size = self.type_of(value).bytes() as usize;
        let each = |byte: &dyn Fn(usize) -> Option<(Value, u8)>| {
            std::array::from_fn(|index| if index < size { byte(index) } else { None })
        };
        let itself = each(&|index| Some((value, index as u8)));
        let of = |operand: Value| self.bytes(operand, depth - 1);
        let is_bytewise = |mask: i64| mask.to_le_bytes().iter().all(|&byte| byte == 0 || byte == 255);
        match if depth == DEPTH { self.shape(value) } else { self.sole_shape(value) } {
            _ if depth == 0 => itself,
            Binary(Or | Add, x, y) if !y.is_constant() => {
                let (a, b) = (of(x), of(y));
                if a.iter().zip(&b).any(|(a, b)| a.is_some() && b.is_some()) {
                    itself
                } else {
                    each(&|index| a[index].or(b[index]))
                }
            }
            Binary(op @ (Shl | LShr), x, Int(_, count @ 0..64)) if count % 8 == 0 => {
                let (inner, by) = (of(x), if op == Shl { -count / 8 } else { count / 8 } as isize);
                each(&|index| *inner.get(index.checked_add_signed(by)?)?)
            }
            Binary(And, x, Int(_, mask)) if is_bytewise(mask) => {
                let inner = of(x);
                each(&|index| inner[index].filter(|_| mask.to_le_bytes()[index] != 0))
            }
            Cast(CastOp::ZExt, x) if self.type_of(x) != Type::I1 => of(x),
            _ => itself,
        }
    }

    /// One load of all the parts, if they are loads of neighbouring bytes, and whether it has them in reverse.
    fn load_word(&mut self, parts: &[(Value, u8)], ty: Type) -> Option<(Value, bool)> {
        let function = &*self.function;
        let is_load = |&inst: &Inst| {
            matches!(function[inst].op, Op::Load(access) if !access.volatile) && function.uses(inst).len() == 1
        };
        let loads: Vec<Inst> = parts.iter().map(|(value, _)| value.inst().filter(is_load)).collect::<Option<_>>()?;
        let first = Location::of(function, loads[0])?;
        let position = |(&load, &(_, byte)): (&Inst, &(Value, u8))| {
            first.distance_to(&Location::of(function, load)?)?.checked_add(byte.into())
        };
        let positions: Vec<i64> = loads.iter().zip(parts).map(position).collect::<Option<_>>()?;
        let step =
            [1, -1].into_iter().find(|&step| positions.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step))?;
        let before =
            std::iter::successors(function.previous(self.inst), |&inst| function.previous(inst)).take(FARTHEST);
        let undisturbed: Vec<Inst> = before.take_while(|&inst| !function[inst].op.has_effect()).collect();
        if !loads.iter().all(|load| undisturbed.contains(load)) {
            return None;
        }
        let (start, lowest) = (function[loads[0]].operands[0], *positions.iter().min()?);
        let address = self.build().offset(start, lowest);
        Some((self.build().load(ty, address, Access { align: 1, ..Access::plain(ty) }), step < 0))
    }
}
