//! Moves values into and out of lanes, and changes the lanes' type.

use super::{Selector, by_precision, by_size, resized};
use crate::mir::Operand::{self, Immediate};
use iced_x86::Mnemonic::{self, *};
use optbook_ir::{CastOp, Inst, Op, Type, Value};

const INTERLEAVE: [Mnemonic; 4] = [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq];

impl Selector<'_, '_> {
    /// A vector with the scalar in its lowest lane.
    fn in_lowest_lane(&mut self, scalar: Value) -> Operand {
        let source = self.in_register(scalar);
        match self.type_of(scalar) {
            Type::F32 | Type::F64 => self.fresh(Movaps, &[resized(source, 16)]),
            ty => self.fresh(if ty.bytes() == 8 { Movq } else { Movd }, &[source]),
        }
    }

    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Operand {
        let (mut vector, mut filled) = (self.in_lowest_lane(scalar), ty.lane().bytes());
        while filled < 4 {
            vector = self.with_itself(by_size(filled, INTERLEAVE), vector);
            filled *= 2;
        }
        self.shuffle(vector, if filled == 4 { 0x00 } else { 0x44 })
    }

    pub(super) fn insert_lane(&mut self, inst: Inst, lane: u8) -> Operand {
        let instruction = &self.ir[inst];
        let bytes = instruction.ty.lane().bytes() as usize;
        if let Some(contents) = self.constant_lanes(inst.into()) {
            return self.pooled_bytes(contents);
        }
        let mut mask = vec![0; 16];
        mask[bytes * usize::from(lane)..][..bytes].fill(0xff);
        let (mask, vector) = (self.pooled_bytes(mask), self.in_register(instruction.operands[0]));
        let everywhere = self.splat(instruction.operands[1], instruction.ty);
        let difference = self.combine(Pxor, everywhere, vector);
        let difference = self.combine(Pand, difference, mask);
        self.combine(Pxor, difference, vector)
    }

    /// The bytes of a vector that is put together from constants.
    fn constant_lanes(&self, mut vector: Value) -> Option<Vec<u8>> {
        let bytes = self.type_of(vector).lane().bytes() as usize;
        let bits = |value: Value| match value {
            Value::Int(_, number) => Some(number.cast_unsigned()),
            Value::Float(_, bits) => Some(bits),
            _ => matches!(value, Value::Undef(_)).then_some(0),
        };
        let mut lanes: Vec<Option<u64>> = vec![None; 16 / bytes];
        for _ in 0..lanes.len() {
            let Some((Op::InsertLane(lane), operands)) =
                self.ir.definition(vector).map(|found| (found.op, &found.operands))
            else {
                break;
            };
            lanes[usize::from(lane)].get_or_insert(bits(operands[1])?);
            vector = operands[0];
        }
        let rest = bits(vector)?;
        Some(lanes.into_iter().flat_map(|lane| lane.unwrap_or(rest).to_le_bytes().into_iter().take(bytes)).collect())
    }

    /// A vector whose low lanes are those that start `offset` bytes into `vector`.
    pub(super) fn lanes_from(&mut self, vector: Operand, offset: u32) -> Operand {
        match offset {
            0 => vector,
            4 => self.shuffle(vector, 0x55),
            8 => self.shuffle(vector, 0x4e),
            _ => self.combine(Psrldq, vector, Immediate(offset.into())),
        }
    }

    pub(super) fn lane_of(&mut self, vector: Operand, lane: u32, ty: Type) -> Operand {
        let lowest = self.lanes_from(vector, lane * ty.bytes());
        if ty.is_float() {
            return lowest;
        }
        let scalar = self.temporary(ty);
        self.write(if ty.bytes() == 8 { Movq } else { Movd }, &[scalar, lowest]);
        scalar
    }

    pub(super) fn convert(&mut self, op: CastOp, value: Value, to: Type) -> Operand {
        let from = self.type_of(value);
        if from.lane() == Type::I1 {
            let mask = self.mask(value, to.lane().bytes());
            let kept = (op == CastOp::ZExt).then(|| self.repeated(1, to.lane().bytes()));
            return kept.map_or(mask, |one| self.combine(Pand, mask, one));
        }
        let vector = if from.is_vector() { self.in_register(value) } else { self.in_lowest_lane(value) };
        let mnemonic = match op {
            CastOp::Bitcast if to.is_vector() => return vector,
            CastOp::Bitcast => return self.lane_of(vector, 0, to),
            CastOp::Trunc => return self.narrow(vector, from.lane().bytes(), to.lane().bytes()),
            CastOp::ZExt | CastOp::SExt => {
                return self.widen(vector, from.lane().bytes(), to.lane().bytes(), op == CastOp::SExt);
            }
            CastOp::FpExt => Cvtps2pd,
            CastOp::FpTrunc => Cvtpd2ps,
            CastOp::SiToFp => by_precision(to, Cvtdq2ps, Cvtdq2pd),
            CastOp::FpToSi => by_precision(from, Cvttps2dq, Cvttpd2dq),
            other => unreachable!("the verifier refuses {other:?} of vectors"),
        };
        self.fresh(mnemonic, &[vector])
    }

    /// Interleaves each lane with its new upper half.
    pub(super) fn widen(&mut self, mut vector: Operand, from: u32, to: u32, signed: bool) -> Operand {
        let mut bytes = from;
        // Up to 32 bits, a signed lane is copied into the top of its new place and shifted back down.
        if signed && from < 4 {
            while bytes < to.min(4) {
                vector = self.with_itself(by_size(bytes, INTERLEAVE), vector);
                bytes *= 2;
            }
            vector =
                self.combine(if bytes == 2 { Psraw } else { Psrad }, vector, Immediate((8 * (bytes - from)).into()));
        }
        while bytes < to {
            let upper = if signed { self.combine(Psrad, vector, Immediate(31)) } else { self.repeated(0, 1) };
            vector = self.combine(by_size(bytes, INTERLEAVE), vector, upper);
            bytes *= 2;
        }
        vector
    }

    /// The packing instructions saturate, so each lane is first brought into their range.
    fn narrow(&mut self, mut vector: Operand, from: u32, to: u32) -> Operand {
        let bytes = from.min(4);
        if from == 8 {
            vector = self.shuffle(vector, 0x08);
        }
        if to == 1 {
            let low_byte = self.repeated(0xff, bytes);
            vector = self.combine(Pand, vector, low_byte);
            for _ in 0..bytes / 2 {
                vector = self.with_itself(Packuswb, vector);
            }
        } else if to == 2 {
            let raised = self.combine(Pslld, vector, Immediate(16));
            let signed = self.combine(Psrad, raised, Immediate(16));
            vector = self.with_itself(Packssdw, signed);
        }
        vector
    }
}
