//! The bytes that a static object starts with.

use super::Checker;
use super::constant::{Constant, Rules};
use super::declaration::Source;
use crate::limits::{self, with_stack};
use crate::syntax::Name;
use crate::typed::{Data, Definition, ExprId, ExprKind, GlobalId, Part, PartValue, Relocation};
use crate::types::{Bits, Type};

/// Why an initializer gives no bytes.
enum Refusal {
    NotConstant(ExprId),
    TooLarge,
}

impl Checker<'_, '_> {
    pub(super) fn define_zeroed(&mut self, global: GlobalId, name: Name) {
        let data = self.zeroed(global, self.unit.globals[global].ty, name);
        self.unit.globals[global].definition = Some(Definition::Data(data));
    }

    /// Gives a global its final type, and makes all-zero contents for it.
    fn zeroed(&mut self, global: GlobalId, ty: Type, name: Name) -> Data {
        let ty = self.object_type(ty, name);
        self.unit.globals[global].ty = ty;
        // Objects in a section of their own are often walked as one array, so they get no extra padding.
        let has_section = self.unit.globals[global].attributes.section.is_some();
        let align = if has_section { self.types().align(ty) } else { self.variable_alignment(ty) };
        let size = self.types().fixed_size(ty).unwrap_or(0);
        Data { size, align, is_read_only: ty.is_const() && !ty.is_volatile(), ..Data::default() }
    }

    pub(super) fn define_data(&mut self, global: GlobalId, source: Source, name: Name) {
        let locals = self.body.locals.len();
        let filled = self.initializer(self.unit.globals[global].ty, source, name.span);
        self.body.locals.truncate(locals);
        let mut data = self.zeroed(global, filled.ty, name);
        data.size = data.size.max(filled.end);
        let fits = data.size <= limits::OBJECT_BYTES;
        match if fits { self.write_parts(&mut data, &filled.initializer.parts, 0) } else { Err(Refusal::TooLarge) } {
            Ok(()) => {}
            Err(Refusal::NotConstant(value)) => {
                let help = "a global or static variable gets its value before the program starts";
                self.report.error(self.spans[value], "this initializer is not a constant").help(help);
            }
            Err(Refusal::TooLarge) => {
                let message =
                    format!("there is too much initialized data: the limit is {} MiB", limits::INITIALIZED_BYTES >> 20);
                self.report.error(name.span, message);
            }
        }
        self.initialized_bytes += data.bytes.len() as u64;
        for relocation in &data.relocations {
            self.unit.globals[relocation.target].is_referenced = true;
        }
        self.unit.globals[global].definition = Some(Definition::Data(data));
    }

    fn write_parts(&self, data: &mut Data, parts: &[Part], base: u64) -> Result<(), Refusal> {
        parts.iter().try_for_each(|part| match part.value {
            PartValue::Bytes(ref bytes) => self.write(data, base + part.offset, bytes),
            PartValue::Expr(value) => self.write_value(data, base + part.offset, part.bits, value),
        })
    }

    fn write_value(&self, data: &mut Data, offset: u64, bits: Option<Bits>, value: ExprId) -> Result<(), Refusal> {
        let ty = self.ty(value);
        let size = self.types().fixed_size(ty).unwrap_or(0) as usize;
        match (self.kind(value), self.evaluate(value, Rules::Initializer), bits) {
            _ if ty.is_error() => Ok(()),
            (_, Some(Constant::Int(value)), Some(bits)) => self.write_bits(data, offset, bits, value),
            (_, Some(Constant::Int(value)), None) => self.write(data, offset, &value.to_le_bytes()[..size.min(8)]),
            (_, Some(Constant::Float(value)), _) if size == 4 => {
                self.write(data, offset, &(value as f32).to_le_bytes())
            }
            (_, Some(Constant::Float(value)), _) => self.write(data, offset, &value.to_le_bytes()),
            (_, Some(Constant::Address(target, addend)), None) => {
                self.write(data, offset, &[0; 8])?;
                add_relocation(data, Relocation { offset, target, addend });
                Ok(())
            }
            (&ExprKind::Load(place), _, None) => {
                self.copy_object(data, offset, place).unwrap_or(Err(Refusal::NotConstant(value)))
            }
            _ => Err(Refusal::NotConstant(value)),
        }
    }

    /// gcc lets a compound literal or a const object stand for its own contents.
    fn copy_object(&self, data: &mut Data, offset: u64, place: ExprId) -> Option<Result<(), Refusal>> {
        if let ExprKind::CompoundLiteral(_, initializer) = self.kind(place) {
            return Some(with_stack(|| self.write_parts(data, &initializer.parts, offset)));
        }
        let (source, start) = self.constant_storage(place)?;
        let end = start + self.types().record(self.ty(place))?.size;
        let clamp = |offset: u64| (offset as usize).min(source.bytes.len());
        let written = self.write(data, offset, &source.bytes[clamp(start)..clamp(end)]);
        let inside = source.relocations.iter().filter(|relocation| (start..end).contains(&relocation.offset));
        inside.for_each(|relocation| {
            add_relocation(data, Relocation { offset: relocation.offset - start + offset, ..*relocation })
        });
        Some(written)
    }

    fn write_bits(&self, data: &mut Data, offset: u64, bits: Bits, value: i64) -> Result<(), Refusal> {
        let old = u128::from_le_bytes(std::array::from_fn(|index| {
            data.bytes.get(offset as usize + index).copied().unwrap_or(0)
        }));
        let mask = ((1u128 << bits.width) - 1) << bits.first;
        let new = old & !mask | (value as u128) << bits.first & mask;
        self.write_bytes(data, offset, &new.to_le_bytes()[..bits.bytes.into()])
    }

    /// Replaces whatever was there, an address too.
    fn write(&self, data: &mut Data, offset: u64, bytes: &[u8]) -> Result<(), Refusal> {
        let later = data.relocations.partition_point(|relocation| relocation.offset + 8 <= offset);
        let covered =
            data.relocations[later..].partition_point(|relocation| relocation.offset < offset + bytes.len() as u64);
        data.relocations.drain(later..later + covered);
        self.write_bytes(data, offset, bytes)
    }

    /// Zeros past the end of `data.bytes` are left implicit.
    fn write_bytes(&self, data: &mut Data, offset: u64, bytes: &[u8]) -> Result<(), Refusal> {
        let start = offset as usize;
        if let Some(last) = bytes.iter().rposition(|&byte| byte != 0).filter(|last| start + last >= data.bytes.len()) {
            if self.initialized_bytes + offset + last as u64 >= limits::INITIALIZED_BYTES {
                return Err(Refusal::TooLarge);
            }
            data.bytes.resize(start + last + 1, 0);
        }
        data.bytes.iter_mut().skip(start).zip(bytes).for_each(|(old, new)| *old = *new);
        Ok(())
    }
}

fn add_relocation(data: &mut Data, relocation: Relocation) {
    let index = data.relocations.partition_point(|earlier| earlier.offset < relocation.offset);
    data.relocations.insert(index, relocation);
}
