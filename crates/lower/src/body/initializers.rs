//! The first contents of local variables.

use super::Lowering;
use super::objects::Object;
use optbook_base::{Cause, Place};
use optbook_front::typed::{ExprKind, Initializer, LocalId, Part, PartValue};
use optbook_ir::{Flags, Intrinsic, Type, Value};

/// With more constant parts than this, copying a ready-made image is shorter than storing each.
const MOST_SEPARATE_STORES: usize = 16;

impl Lowering<'_, '_> {
    pub fn initialize(&mut self, id: LocalId, initializer: &Initializer, place: Place) {
        let local = self.unit.locals[id];
        let slot = self.slot_of(id);
        let whole = Object { align: local.align, ..self.whole_object(slot, local.ty) };
        if initializer.clear_first {
            let operands = [slot, Value::zero(Type::I8), Value::int(Type::I64, self.size_of(local.ty) as i64)];
            self.at(place).intrinsic(Intrinsic::Memset, Type::Void, &operands);
        }
        if initializer.parts.len() > MOST_SEPARATE_STORES
            && let Some(image) = self.image(&initializer.parts)
        {
            return self.copy_constant(slot, image, local.align, place);
        }
        for part in &initializer.parts {
            let address = self.because(Cause::Address, place).offset(slot, part.offset as i64);
            let expr = match part.value {
                PartValue::Expr(expr) => expr,
                PartValue::Bytes(ref bytes) => {
                    self.copy_constant(address, bytes.clone(), 1, place);
                    continue;
                }
            };
            let mut ty = self.unit.exprs[expr].ty;
            let value = match self.unit.exprs[expr].kind {
                // A function that returns a struct in memory can build it in its new home.
                ExprKind::Call { callee, ref arguments } => {
                    self.call(callee, arguments, Some(address), ty, self.unit.exprs[expr].place)
                }
                _ => self.value(expr),
            };
            ty.qualifiers = ty.qualifiers | local.ty.qualifiers;
            // A part does not say whether it lies in a union, so it is taken to.
            let overlaid = !self.types.is_scalar(local.ty);
            let object = Object { bits: part.bits, overlaid, ..whole.part(address, ty, part.offset) };
            self.store(object, value, Cause::Source, place);
        }
    }

    fn copy_constant(&mut self, to: Value, bytes: Vec<u8>, align: u64, place: Place) {
        let size = bytes.len() as u64;
        let from = self.globals.constant(bytes, align);
        self.copy_bytes(to, from, size, Flags::NONE, Cause::Source, place);
    }

    /// The bytes up to the end of the last part, if all parts are plain numbers that lie close together.
    fn image(&self, parts: &[Part]) -> Option<Vec<u8>> {
        let mut image = Vec::new();
        for part in parts {
            let (PartValue::Expr(expr), None) = (&part.value, part.bits) else { return None };
            let ty = self.ir_type(self.unit.exprs[*expr].ty);
            let number = match self.unit.exprs[*expr].kind {
                ExprKind::Int(number) => number as u64,
                ExprKind::Float(number) if ty == Type::F32 => (number as f32).to_bits().into(),
                ExprKind::Float(number) => number.to_bits(),
                _ => return None,
            };
            let (start, size) = (part.offset as usize, ty.bytes() as usize);
            if start > 16 * parts.len() {
                return None;
            }
            image.resize(image.len().max(start + size), 0);
            image[start..start + size].copy_from_slice(&number.to_le_bytes()[..size]);
        }
        Some(image)
    }
}
