//! Takes an address apart: which object it points into, and where in it.

use crate::{AliasClass, BinaryOp, CastOp, Flags, Function, Inst, Intrinsic, Op, Type, Value};
use optbook_base::Symbol;
use smallvec::SmallVec;

/// The bytes from `base + Σ index × scale + offset` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub object: Object,
    pub base: Value,
    /// Each is an index and its scale. An index narrower than 64 bits is sign-extended.
    pub indexes: [Option<(Value, i64)>; 2],
    pub offset: i64,
    /// In bytes. `None` stands for any part of the object, before the address too.
    pub size: Option<u32>,
    pub class: AliasClass,
    pub member: u32,
}

/// What a pointer was derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Slot(Inst),
    Global(Symbol),
    Param(u32),
    /// The result of a call.
    Returned(Inst),
    /// A pointer from memory or from an integer: it can only point at something whose address has escaped.
    Loaded,
    /// One of several objects.
    Any,
}

/// How many steps of address arithmetic, or how many phis, are followed.
const DEPTH: usize = 12;

impl Location {
    /// What a load reads, or what a store, `memcpy`, `memmove` or `memset` writes.
    pub fn of(function: &Function, inst: Inst) -> Option<Location> {
        let instruction = &function[inst];
        let operands = &instruction.operands;
        let (address, ty, access) = match instruction.op {
            Op::Load(access) => (operands[0], instruction.ty, access),
            Op::Store(access) => (operands[1], function.type_of(operands[0]), access),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
                return Some(Location::block(function, operands[0], operands[2]));
            }
            _ => return None,
        };
        Some(Location {
            class: access.class,
            member: access.member,
            ..Location::at(function, address, Some(ty.bytes()))
        })
    }

    /// The `length` bytes at `address`.
    pub fn block(function: &Function, address: Value, length: Value) -> Location {
        Location::at(function, address, length.unsigned().and_then(|bytes| bytes.try_into().ok()))
    }

    pub fn at(function: &Function, address: Value, size: Option<u32>) -> Location {
        let (mut base, mut indexes, mut offset) = (address, [None; 2], 0i64);
        for _ in 0..DEPTH {
            let Some(step) = function.definition(base) else { break };
            let Op::PtrAdd { scale } = step.op else { break };
            let (index, constant) = split_index(function, step.operands[1]);
            if let Some(index) = index {
                let Some(free) = indexes.iter_mut().find(|term| term.is_none()) else { break };
                *free = Some((index, i64::from(scale)));
            }
            offset = offset.wrapping_add(constant.wrapping_mul(scale.into()));
            base = step.operands[0];
        }
        if let Value::Global(name, within) = base {
            (base, offset) = (Value::Global(name, 0), offset.wrapping_add(within.into()));
        }
        Location { object: Object::of(function, base), base, indexes, offset, size, class: AliasClass::Any, member: 0 }
    }

    /// How many bytes after this location `other` starts, if that is a constant.
    pub fn distance_to(&self, other: &Location) -> Option<i64> {
        (self.base == other.base && self.indexes == other.indexes).then(|| other.offset.wrapping_sub(self.offset))
    }

    /// Whether every byte of `other` is certainly one of these.
    pub fn covers(&self, other: &Location) -> bool {
        let known = self.distance_to(other).zip(self.size.zip(other.size));
        known.is_some_and(|(start, (size, inner))| (0..=i64::from(size) - i64::from(inner)).contains(&start))
    }

    /// The values that the address is computed from.
    pub fn inputs(&self) -> impl Iterator<Item = Value> + use<> {
        std::iter::once(self.base).chain(self.indexes.into_iter().flatten().map(|(index, _)| index))
    }

    /// The same location in terms of other values, such as those that phis have on one edge.
    pub fn substitute(&self, function: &Function, map: impl Fn(Value) -> Value) -> Option<Location> {
        let mut result =
            Location { class: self.class, member: self.member, ..Location::at(function, map(self.base), self.size) };
        result.offset = result.offset.wrapping_add(self.offset);
        let inner = std::mem::take(&mut result.indexes);
        let mut free = result.indexes.iter_mut();
        for (index, scale) in self.indexes.into_iter().flatten() {
            let (index, constant) = split_index(function, map(index));
            result.offset = result.offset.wrapping_add(constant.wrapping_mul(scale));
            if let Some(index) = index {
                *free.next()? = Some((index, scale));
            }
        }
        for term in inner.into_iter().flatten() {
            *free.next()? = Some(term);
        }
        Some(result)
    }

    /// Whether the address is `base + offset` and no more.
    pub fn is_fixed(&self) -> bool {
        self.indexes[0].is_none()
    }
}

/// An index as a variable part plus a constant.
fn split_index(function: &Function, mut index: Value) -> (Option<Value>, i64) {
    let mut constant = 0i64;
    for _ in 0..DEPTH {
        if let Some(number) = index.signed() {
            return (None, constant.wrapping_add(number));
        }
        let Some(step) = function.definition(index) else { break };
        match (step.op, step.operands.get(1).and_then(|right| right.signed())) {
            (Op::Cast(CastOp::SExt), _) => {}
            (Op::Binary(BinaryOp::Add), Some(number)) if step.ty == Type::I64 || step.flags.has(Flags::NSW) => {
                constant = constant.wrapping_add(number)
            }
            _ => break,
        }
        index = step.operands[0];
    }
    (Some(index), constant)
}

impl Object {
    /// Follows a pointer back through arithmetic, phis and selects.
    pub fn of(function: &Function, pointer: Value) -> Object {
        let mut pending: SmallVec<[Value; 8]> = SmallVec::from_slice(&[pointer]);
        let mut choices: SmallVec<[Inst; DEPTH]> = SmallVec::new();
        let (mut found, mut steps) = (None::<Object>, 0);
        while let Some(value) = pending.pop() {
            steps += 1;
            let object = match value {
                _ if steps > 8 * DEPTH => return Object::Any,
                Value::Global(name, _) => Object::Global(name),
                Value::Param(index) => Object::Param(index),
                Value::Inst(inst) => match function[inst].op {
                    Op::Alloca { .. } | Op::DynamicAlloca => Object::Slot(inst),
                    Op::Call => Object::Returned(inst),
                    Op::PtrAdd { .. } => {
                        pending.push(function[inst].operands[0]);
                        continue;
                    }
                    Op::Phi | Op::Select => {
                        if !choices.contains(&inst) {
                            choices.push(inst);
                            pending.extend_from_slice(
                                &function[inst].operands[(function[inst].op == Op::Select).into()..],
                            );
                        }
                        continue;
                    }
                    _ => Object::Loaded,
                },
                // Null, or nothing at all: another choice is the one that is used.
                Value::NULL | Value::Undef(_) if !choices.is_empty() => continue,
                _ => Object::Loaded,
            };
            found = Some(match found {
                Some(other) if other != object && other.is_foreign(function) && object.is_foreign(function) => {
                    Object::Loaded
                }
                Some(other) if other != object => return Object::Any,
                _ => object,
            });
        }
        found.unwrap_or(Object::Loaded)
    }

    /// Whether all that is known of the pointer is that it came from elsewhere.
    fn is_foreign(self, function: &Function) -> bool {
        match self {
            Object::Param(index) => !function.signature.params[index as usize].is_exclusive(),
            other => matches!(other, Object::Loaded | Object::Returned(_)),
        }
    }
}
