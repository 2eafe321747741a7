//! The alias oracle: can two accesses touch the same byte, and can a call touch it?
//!
//! It says no when the offsets from one base differ, when the pointers come from two distinct objects, when one
//! is an object whose address nobody else has (a slot that never escapes, a `restrict` parameter), or when C's type
//! rules keep the two apart. One SSA value is taken to be one address, so a question must not span two iterations
//! of a loop that changes it; [`Aliases::may_ever_overlap`] is for that.

use super::location::{Location, Object};
use super::summary::{Facts, Reach, escapes};
use crate::{AliasClass, Flags, Function, Inst, Intrinsic, Op, Passing, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    No,
    Maybe,
    /// The very same bytes.
    Exact,
}

/// Cheap to make. It stays right across edits that let no further address escape.
pub struct Aliases<'a> {
    facts: Facts<'a>,
    escaped: RefCell<FxHashMap<Value, bool>>,
}

impl<'a> Aliases<'a> {
    pub fn new(facts: Facts<'a>) -> Aliases<'a> {
        Aliases { facts, escaped: RefCell::default() }
    }

    // ANCHOR: overlap
    pub fn overlap(&self, function: &Function, a: &Location, b: &Location) -> Overlap {
        if let (Some(distance), Some(size_a), Some(size_b)) = (a.distance_to(b), a.size, b.size) {
            return match distance {
                0 if size_a == size_b => Overlap::Exact,
                _ if distance >= size_a.into() || distance <= -i64::from(size_b) => Overlap::No,
                _ => Overlap::Maybe,
            };
        }
        if self.may_ever_overlap(function, a, b) { Overlap::Maybe } else { Overlap::No }
    }

    /// Whether the two can meet at all, whatever their offsets are.
    pub fn may_ever_overlap(&self, function: &Function, a: &Location, b: &Location) -> bool {
        let types_differ = a.class != b.class && a.class != AliasClass::Any && b.class != AliasClass::Any;
        let members_differ = a.member != b.member && a.member != 0 && b.member != 0;
        !types_differ && !members_differ && self.may_be_same_object(function, a.object, b.object)
    }
    // ANCHOR_END: overlap

    pub fn may_be_same_object(&self, function: &Function, a: Object, b: Object) -> bool {
        if a == b || a == Object::Any || b == Object::Any {
            return true;
        }
        match (self.is_distinct(function, a), self.is_distinct(function, b)) {
            (true, true) => false,
            (true, false) => self.may_point_at(function, b, a),
            (false, true) => self.may_point_at(function, a, b),
            (false, false) => true,
        }
    }

    /// Whether a pointer of unknown target can lead to a distinct object.
    fn may_point_at(&self, function: &Function, pointer: Object, object: Object) -> bool {
        // The caller chose the parameters before any of this call's own objects existed.
        let too_early = matches!(pointer, Object::Param(_)) && !matches!(object, Object::Global(_));
        !too_early && self.is_shared(function, object)
    }

    /// Whether this is known to be a different object from every other of which that is known.
    fn is_distinct(&self, function: &Function, object: Object) -> bool {
        match object {
            Object::Slot(_) | Object::Global(_) => true,
            Object::Param(index) => function.signature.params[index as usize].is_exclusive(),
            Object::Returned(call) => self.facts.summary(&function[call]).allocates,
            Object::Loaded | Object::Any => false,
        }
    }

    /// Whether a pointer that was not derived from the object here can reach it.
    pub fn is_shared(&self, function: &Function, object: Object) -> bool {
        let root = match object {
            Object::Global(name) => return !self.facts.is_private(name),
            Object::Slot(inst) | Object::Returned(inst) if self.is_distinct(function, object) => Value::Inst(inst),
            Object::Param(index) if self.is_distinct(function, object) => Value::Param(index),
            _ => return true,
        };
        *self.escaped.borrow_mut().entry(root).or_insert_with(|| escapes(function, root, self.facts))
    }

    /// Whether `inst` may change a byte of `location`.
    pub fn may_write(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        use Intrinsic::*;
        let instruction = &function[inst];
        let writes = match instruction.op {
            Op::Store(_) | Op::Intrinsic(Memcpy | Memmove | Memset) => {
                Location::of(function, inst).is_some_and(|written| self.meets(function, &written, location))
            }
            Op::Call => self.call_reaches(function, inst, self.facts.summary(instruction).writes, location),
            Op::Intrinsic(VaStart) => {
                self.meets(function, &Location::at(function, instruction.operands[0], None), location)
            }
            Op::Intrinsic(Barrier) => self.is_visible_elsewhere(function, location),
            Op::Intrinsic(StackRestore) => match location.object {
                Object::Slot(slot) => function[slot].op == Op::DynamicAlloca,
                Object::Global(_) | Object::Param(_) => false,
                _ => true,
            },
            _ => false,
        };
        writes && !self.facts.is_constant(location.object)
    }

    /// Whether `inst` may read a byte of `location`. A return does not count.
    pub fn may_read(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        let instruction = &function[inst];
        let operands = &instruction.operands;
        match instruction.op {
            Op::Load(_) => Location::of(function, inst).is_some_and(|read| self.meets(function, &read, location)),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove) => {
                self.meets(function, &Location::block(function, operands[1], operands[2]), location)
            }
            Op::Call => {
                let params = instruction.signature.iter().flat_map(|signature| &signature.params);
                let mut copied =
                    params.zip(instruction.arguments()).filter_map(|(param, &argument)| match param.passing {
                        Passing::ByValue { size, .. } => Some(Location::at(function, argument, Some(size))),
                        _ => None,
                    });
                copied.any(|source| self.meets(function, &source, location))
                    || self.call_reaches(function, inst, self.facts.summary(instruction).reads, location)
            }
            Op::Intrinsic(Intrinsic::Barrier | Intrinsic::RuntimeConstant) => {
                self.is_visible_elsewhere(function, location)
            }
            _ => false,
        }
    }

    /// Whether the bytes exist whenever the function runs, so that a load of them cannot fault.
    pub fn is_dereferenceable(&self, function: &Function, location: &Location) -> bool {
        let extent = match location.base {
            Value::Inst(slot) => match function[slot].op {
                Op::Alloca { size, .. } => size.into(),
                _ => 0,
            },
            Value::Param(index) => match function.signature.params[index as usize].passing {
                Passing::ByValue { size, .. } => size.into(),
                _ => 0,
            },
            Value::Global(name, _) => self.facts.size_of(name),
            _ => 0,
        };
        let end = u64::try_from(location.offset).ok().zip(location.size).map(|(start, size)| start + u64::from(size));
        location.is_fixed() && end.is_some_and(|end| end <= extent)
    }

    /// Whether `inst` may run where it did not before: it has no effect and cannot trap.
    pub fn can_speculate(&self, function: &Function, inst: Inst) -> bool {
        let instruction = &function[inst];
        match instruction.op {
            Op::Binary(op) if op.is_division() => {
                instruction.operands[1].signed().is_some_and(|by| by != 0 && by != -1)
            }
            Op::Load(access) => {
                !access.volatile
                    && Location::of(function, inst).is_some_and(|read| self.is_dereferenceable(function, &read))
            }
            op => op.is_pure() && !instruction.flags.has(Flags::VOLATILE),
        }
    }

    fn meets(&self, function: &Function, a: &Location, b: &Location) -> bool {
        self.overlap(function, a, b) != Overlap::No
    }

    fn is_visible_elsewhere(&self, function: &Function, location: &Location) -> bool {
        matches!(location.object, Object::Global(_)) || self.is_shared(function, location.object)
    }

    fn call_reaches(&self, function: &Function, call: Inst, reach: Reach, location: &Location) -> bool {
        let object = location.object;
        let by_name = match object {
            Object::Global(name) => reach.globals & self.facts.global_bit(name) != 0,
            _ => reach.globals != 0 && !self.is_distinct(function, object),
        };
        let through_argument = |(index, &argument): (usize, &Value)| {
            reach.has_param(index)
                && function.type_of(argument) == crate::Type::Ptr
                && self.may_be_same_object(function, Object::of(function, argument), object)
        };
        by_name
            || (Reach::includes(reach.loaded_classes, location.class) && self.is_shared(function, object))
            || (Reach::includes(reach.param_classes, location.class)
                && function[call].arguments().iter().enumerate().any(through_argument))
    }
}
