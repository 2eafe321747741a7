//! Expressions that name a place in memory, and the loads and stores that go there.

use super::Lowering;
use optbook_base::{Cause, Place, Symbol};
use optbook_front::typed::{Expr, ExprId, ExprKind};
use optbook_front::types::{Bits, Qualifiers, Size, Type as CType};
use optbook_ir::{Access, AliasClass, Flags, Intrinsic, Op, Type, Value};
use std::hash::BuildHasher;

#[derive(Clone, Copy)]
pub struct Object {
    pub address: Value,
    pub ty: CType,
    pub bits: Option<Bits>,
    pub align: u64,
    /// The struct member that it is, or is an element of. See [`Access::member`].
    pub member: u32,
    /// It is reached through a union, where reading another member's bytes is allowed.
    pub overlaid: bool,
}

impl Object {
    /// The part of type `ty` at `address`, which is some multiple of `step` bytes into this object.
    pub fn part(self, address: Value, ty: CType, step: u64) -> Object {
        let overlaid = self.overlaid || self.ty.qualifiers.contains(Qualifiers::MAY_ALIAS);
        Object { address, ty, overlaid, align: 1 << (self.align | step).trailing_zeros(), ..self }
    }
}

impl Lowering<'_, '_> {
    pub fn whole_object(&self, address: Value, ty: CType) -> Object {
        Object { address, ty, bits: None, align: self.types.align(ty), member: 0, overlaid: false }
    }

    pub fn object(&mut self, id: ExprId) -> Object {
        let Expr { ref kind, ty, place } = self.unit.exprs[id];
        let address = match *kind {
            ExprKind::Local(local) => match (self.slot_of(local), self.types.size(self.unit.locals[local].ty)) {
                (slot, Size::Fixed(_)) => slot,
                (slot, Size::Variable(_)) => self.at(place).load(Type::Ptr, slot, Access::plain(Type::Ptr)),
            },
            ExprKind::Global(global) => self.globals.address(global),
            ExprKind::Deref(pointer) => self.value(pointer),
            ExprKind::Index { pointer, index } => {
                return optbook_front::with_stack(|| self.element(pointer, index, ty, place));
            }
            ExprKind::Member { record, name, offset, bits } => {
                let whole = optbook_front::with_stack(|| self.object(record));
                let address = self.because(Cause::Address, place).offset(whole.address, offset as i64);
                let member = Object { bits, ..whole.part(address, ty, offset) };
                return match self.types.record(whole.ty) {
                    Some(record) if !record.is_union => {
                        Object { member: member_tag(record.name, name, offset), ..member }
                    }
                    _ => Object { overlaid: true, ..member },
                };
            }
            ExprKind::CompoundLiteral(local, ref initializer) => {
                self.initialize(local, initializer, place);
                self.slot_of(local)
            }
            _ => self.value(id),
        };
        self.whole_object(address, ty)
    }

    fn element(&mut self, pointer: ExprId, index: ExprId, ty: CType, place: Place) -> Object {
        let array = match self.unit.exprs[pointer].kind {
            ExprKind::AddressOf(array) if self.types.is_array(self.unit.exprs[array].ty) => self.object(array),
            _ => {
                let address = self.value(pointer);
                self.whole_object(address, ty)
            }
        };
        let index = self.index(index);
        let address = self.advance(array.address, index, ty, false, Cause::Address, place);
        let element = array.part(address, ty, self.types.fixed_size(ty).unwrap_or(self.types.align(ty)));
        // An array of characters often serves as raw storage for other types.
        if self.size_of(ty) == 1 { Object { member: 0, ..element } } else { element }
    }

    /// The object's value. For a struct, that is its address.
    pub fn load(&mut self, object: Object, place: Place) -> Value {
        match object.bits {
            Some(bits) => self.load_bits(object, bits, place),
            None if self.types.record(object.ty).is_some() => object.address,
            None if object.ty.is_void() => Value::Undef(Type::Void),
            None => {
                let (ty, access) = (self.ir_type(object.ty), self.access(object));
                self.at(place).load(ty, object.address, access)
            }
        }
    }

    /// Stores `value`, and gives the value that the object then has.
    pub fn store(&mut self, object: Object, value: Value, cause: Cause, place: Place) -> Value {
        if let Some(bits) = object.bits {
            return self.store_bits(object, bits, value, place);
        }
        if let Some(record) = self.types.record(object.ty) {
            let flags = if object.ty.is_volatile() { Flags::VOLATILE } else { Flags::NONE };
            self.copy_bytes(object.address, value, record.size, flags, cause, place);
            return object.address;
        }
        let access = self.access(object);
        self.because(cause, place).store(value, object.address, access);
        value
    }

    pub fn copy_bytes(&mut self, to: Value, from: Value, bytes: u64, flags: Flags, cause: Cause, place: Place) {
        if bytes != 0 && to != from {
            let operands = [to, from, Value::int(Type::I64, bytes as i64)];
            self.because(cause, place).emit_flagged(Op::Intrinsic(Intrinsic::Memcpy), flags, Type::Void, &operands);
        }
    }

    fn access(&self, object: Object) -> Access {
        let ty = self.ir_type(object.ty);
        let align = object.align.min(ty.bytes().into()) as u8;
        let access = Access { align, volatile: object.ty.is_volatile(), ..Access::plain(ty) };
        if object.overlaid || self.options.any_alias || object.ty.qualifiers.contains(Qualifiers::MAY_ALIAS) {
            return access;
        }
        let class = match ty {
            Type::I16 => AliasClass::Short,
            Type::I32 => AliasClass::Int,
            Type::I64 => AliasClass::Long,
            Type::Ptr => AliasClass::Pointer,
            Type::F32 => AliasClass::Float,
            Type::F64 => AliasClass::Double,
            _ => AliasClass::Any,
        };
        Access { class, member: object.member, ..access }
    }
}

/// Made from names, so that it is the same in every file. Two members with one tag are merely taken to overlap.
fn member_tag(record: Option<Symbol>, member: Option<Symbol>, offset: u64) -> u32 {
    let [record, member] = [record, member].map(|name| name.map_or("", |name| name.as_str()));
    rustc_hash::FxBuildHasher.hash_one((record, member, offset)) as u32
}
