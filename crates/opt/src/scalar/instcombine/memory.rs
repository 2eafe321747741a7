//! Rules for addresses, and for copies of a few bytes.

use super::{Combiner, GONE};
use crate::values::repack::repeated;
use crate::values::shape::Shape::*;
use optbook_ir::BinaryOp::*;
use optbook_ir::Value::{self, Int};
use optbook_ir::analysis::Object;
use optbook_ir::{Access, CastOp, Flags, Intrinsic, Op, Type};

impl Combiner<'_, '_> {
    /// Brings an address to the form `(base + index * scale) + constant`, which one x86 operand can hold.
    pub fn address(&mut self, base: Value, index: Value, scale: u32) -> Option<Value> {
        let bytes = |count: i64| Int(Type::I64, count.wrapping_mul(scale.into()));
        let (index, constant) = match (self.shape(base), self.shape(index)) {
            (_, Number(0)) => return Some(base),
            _ if scale == 0 => return Some(base),
            (_, Number(count)) if scale != 1 => return Some(self.ptr_add(base, bytes(count), 1, self.flags)),
            (PtrAdd(start, Int(_, first), 1), Number(second)) => {
                return Some(self.ptr_add(
                    start,
                    bytes(first.wrapping_add(second)),
                    1,
                    self.flags & self.flags_of(base),
                ));
            }
            (_, Binary(Shl, x, Int(_, count @ 1..=3))) if scale <= 8 >> count => {
                return Some(self.ptr_add(base, x, scale << count, self.flags));
            }
            (_, Binary(Add, x, Int(_, count))) => (x, count),
            (_, Cast(CastOp::SExt, sum)) if self.flags_of(sum).has(Flags::NSW) => match self.shape(sum) {
                Binary(Add, x, Int(_, count)) => (self.cast(CastOp::SExt, x, Type::I64), count),
                _ => return None,
            },
            _ => return None,
        };
        let element = self.ptr_add(base, index, scale, Flags::NONE);
        Some(self.ptr_add(element, bytes(constant), 1, Flags::NONE))
    }

    fn ptr_add(&mut self, base: Value, index: Value, scale: u32, flags: Flags) -> Value {
        self.emit(Op::PtrAdd { scale }, flags, Type::Ptr, &[base, index])
    }

    /// A `memcpy`, `memmove` or `memset` of one scalar's worth is a load and a store.
    pub fn block_operation(
        &mut self,
        which: Intrinsic,
        destination: Value,
        source: Value,
        length: Value,
    ) -> Option<Value> {
        if self.flags.has(Flags::VOLATILE) {
            return None;
        }
        if length.unsigned() == Some(0) || destination == source {
            return Some(GONE);
        }
        if which == Intrinsic::Memmove {
            let [to, from] = [destination, source].map(|pointer| Object::of(self.function, pointer));
            if !self.cx.aliases().may_be_same_object(self.function, to, from) {
                self.build().intrinsic(Intrinsic::Memcpy, Type::Void, &[destination, source, length]);
                return Some(GONE);
            }
        }
        let ty = Type::int(8 * length.unsigned().filter(|&bytes| bytes <= 8)? as u32)?;
        let access = Access { align: 1, ..Access::plain(ty) };
        let value =
            if which == Intrinsic::Memset { repeated(source, ty)? } else { self.build().load(ty, source, access) };
        self.build().store(value, destination, access);
        Some(GONE)
    }
}
