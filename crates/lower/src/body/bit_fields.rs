//! Bit-fields, read and written with shifts and masks.

use super::Lowering;
use super::objects::Object;
use optbook_base::Place;
use optbook_front::types::Bits;
use optbook_ir::{Access, BinaryOp, Builder, Type, Value};

/// One load's worth of a bit-field. Only a field of a packed struct can have more than one.
struct Chunk {
    offset: i64,
    ty: Type,
    /// The field's bits start this far into the chunk...
    in_chunk: u32,
    /// ...and are these bits of the field's value.
    in_field: u32,
    width: u32,
}

fn chunks(bits: Bits) -> impl Iterator<Item = Chunk> {
    let (first, end) = (u32::from(bits.first), u32::from(bits.first) + u32::from(bits.width));
    let mut next = 0;
    let sizes = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter();
    sizes.filter(move |ty| u32::from(bits.bytes) & ty.bytes() != 0).filter_map(move |ty| {
        let start = next;
        next += ty.bits();
        let (low, high) = (first.max(start), end.min(next));
        let offset = (start / 8).into();
        (low < high).then(|| Chunk { offset, ty, in_chunk: low - start, in_field: low - first, width: high - low })
    })
}

fn ones(width: u32) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

fn shift(build: &mut Builder, op: BinaryOp, value: Value, count: u32) -> Value {
    if count == 0 { value } else { build.binary_const(op, value, count.into()) }
}

/// Extends the low `width` bits of `value` over the rest of it.
fn extend(build: &mut Builder, value: Value, width: u32, signed: bool) -> Value {
    if !signed {
        return build.binary_const(BinaryOp::And, value, ones(width));
    }
    let unused = build.function.type_of(value).bits() - width;
    let raised = shift(build, BinaryOp::Shl, value, unused);
    shift(build, BinaryOp::AShr, raised, unused)
}

fn working_type(bits: Bits) -> Type {
    if bits.bytes > 4 { Type::I64 } else { Type::I32 }
}

fn access(object: Object, chunk: &Chunk) -> Access {
    let align = (object.align | chunk.offset as u64 | u64::from(chunk.ty.bytes())).trailing_zeros();
    Access { align: 1 << align, volatile: object.ty.is_volatile(), ..Access::plain(chunk.ty) }
}

impl Lowering<'_, '_> {
    pub fn load_bits(&mut self, object: Object, bits: Bits, place: Place) -> Value {
        let (ty, signed) = (self.ir_type(object.ty), self.types.is_signed(object.ty));
        let build = &mut self.at(place);
        let mut field = None;
        for chunk in chunks(bits) {
            let address = build.offset(object.address, chunk.offset);
            let loaded = build.load(chunk.ty, address, access(object, &chunk));
            let widened = build.resize(loaded, working_type(bits), false);
            let lowered = shift(build, BinaryOp::LShr, widened, chunk.in_chunk);
            let part = shift(build, BinaryOp::Shl, lowered, chunk.in_field);
            field = Some(field.map_or(part, |field| build.binary(BinaryOp::Or, field, part)));
        }
        let Some(field) = field else { return Value::zero(ty) };
        let extended = extend(build, field, bits.width.into(), signed);
        build.resize(extended, ty, signed)
    }

    /// Gives the value that the field then has.
    pub fn store_bits(&mut self, object: Object, bits: Bits, value: Value, place: Place) -> Value {
        let signed = self.types.is_signed(object.ty);
        let build = &mut self.at(place);
        let field = build.resize(value, working_type(bits), false);
        for chunk in chunks(bits) {
            let address = build.offset(object.address, chunk.offset);
            let lowered = shift(build, BinaryOp::LShr, field, chunk.in_field);
            let cut = build.binary_const(BinaryOp::And, lowered, ones(chunk.width));
            let resized = build.resize(cut, chunk.ty, false);
            let new = shift(build, BinaryOp::Shl, resized, chunk.in_chunk);
            let old = build.load(chunk.ty, address, access(object, &chunk));
            let others = build.binary_const(BinaryOp::And, old, !(ones(chunk.width) << chunk.in_chunk));
            let merged = build.binary(BinaryOp::Or, others, new);
            build.store(merged, address, access(object, &chunk));
        }
        extend(build, value, bits.width.into(), signed)
    }
}
