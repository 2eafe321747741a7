//! `va_arg` (System V ABI section 3.5.7).
//!
//! A function with `...` saves its argument registers in an area of its frame. A `va_list` holds how far the general
//! and the vector part of that area are used up, and where the next argument on the stack lies.

use super::Lowering;
use crate::abi::{INTEGER_REGISTERS, Route, VECTOR_REGISTERS};
use optbook_base::{Cause, Place};
use optbook_front::types::Type as CType;
use optbook_ir::{Access, BinaryOp, Builder, CastOp, Flags, Predicate, Type, Value};

pub const LIST_BYTES: u64 = 24;
const STACK_FIELD: i64 = 8;
const SAVE_AREA_FIELD: i64 = 16;

/// One part of the area of saved registers.
#[derive(Clone, Copy)]
struct Bank {
    /// The field of the list that holds the offset of its next register.
    field: i64,
    register_bytes: i64,
    end: i64,
}

const GENERAL: Bank = Bank { field: 0, register_bytes: 8, end: 8 * INTEGER_REGISTERS as i64 };
const VECTOR: Bank = Bank { field: 4, register_bytes: 16, end: GENERAL.end + 16 * VECTOR_REGISTERS as i64 };

fn read(build: &mut Builder, list: Value, field: i64, ty: Type) -> Value {
    let address = build.offset(list, field);
    build.load(ty, address, Access::plain(ty))
}

fn write(build: &mut Builder, list: Value, field: i64, value: Value) {
    let address = build.offset(list, field);
    build.store(value, address, Access::plain(build.function.type_of(value)));
}

/// Uses up the next saved register for a value of type `ty`, and gives its address.
fn take_register(build: &mut Builder, list: Value, ty: Type) -> Value {
    let bank = if ty.is_float() { VECTOR } else { GENERAL };
    let (area, used) = (read(build, list, SAVE_AREA_FIELD, Type::Ptr), read(build, list, bank.field, Type::I32));
    let next = build.binary_const(BinaryOp::Add, used, bank.register_bytes);
    write(build, list, bank.field, next);
    let offset = build.resize(used, Type::I64, false);
    build.ptr_add(area, offset, 1, Flags::INBOUNDS)
}

impl Lowering<'_, '_> {
    /// Steps `list` past its next argument, and gives that argument's address.
    pub fn next_argument(&mut self, list: Value, ty: CType, place: Place) -> Value {
        let route = Route::of(self.types, ty);
        if matches!(route, Route::Memory) {
            return self.take_from_stack(list, ty, place);
        }
        let (stack, end) = (self.function.add_block("va.stack"), self.function.add_block("va.end"));
        let (general, vector) = route.registers();
        for (bank, needed) in [(GENERAL, general), (VECTOR, vector)].into_iter().filter(|&(_, needed)| needed > 0) {
            let next = self.function.add_block("va.registers");
            let build = &mut self.at(place);
            let used = read(build, list, bank.field, Type::I32);
            let most = Value::int(Type::I32, bank.end - needed as i64 * bank.register_bytes);
            let fits = build.compare(Predicate::Ule, used, most);
            build.branch(fits, next, stack);
            self.enter(next, place);
        }
        let in_registers = match &route {
            Route::Pieces(pieces) => {
                let build = &mut self.at(place);
                let load = |&(_, piece): &(i64, Type)| {
                    let address = take_register(build, list, piece);
                    build.load(piece, address, Access::plain(piece))
                };
                let values: Vec<Value> = pieces.iter().map(load).collect();
                let copy = self.temporary(ty, place);
                self.store_pieces(copy, ty, pieces, &values, Cause::Source, place);
                copy
            }
            _ => {
                let scalar = self.ir_type(ty);
                take_register(&mut self.at(place), list, scalar)
            }
        };
        self.jump(end, place);
        let first_arm = (self.block, in_registers);
        self.enter(stack, place);
        let on_stack = self.take_from_stack(list, ty, place);
        self.join(end, Type::Ptr, &[first_arm, (self.block, on_stack)], place)
    }

    fn take_from_stack(&mut self, list: Value, ty: CType, place: Place) -> Value {
        let (size, align) = (self.size_of(ty), self.types.align(ty.unqualified()) as i64);
        let build = &mut self.at(place);
        let mut address = read(build, list, STACK_FIELD, Type::Ptr);
        if align > 8 {
            address = align_up(build, address, align);
        }
        let next = build.offset(address, size.next_multiple_of(8) as i64);
        write(build, list, STACK_FIELD, next);
        address
    }
}

/// The first multiple of `align` from `address` on.
pub fn align_up(build: &mut Builder, address: Value, align: i64) -> Value {
    let number = build.cast(CastOp::PtrToInt, address, Type::I64);
    let negated = build.binary(BinaryOp::Sub, Value::zero(Type::I64), number);
    let gap = build.binary_const(BinaryOp::And, negated, align - 1);
    build.ptr_add(address, gap, 1, Flags::INBOUNDS)
}
