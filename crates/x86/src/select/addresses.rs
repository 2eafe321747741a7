//! Addressing modes. One memory operand can add a base, an index times 1, 2, 4 or 8, and a constant:
//!
//! ```text
//! p = arr + i * 4; q = p + 8; load q    becomes    movl 8(%rdi,%rax,4), %eax
//! ```

use super::Selector;
use crate::Step;
use crate::mir::{Address, Base, Operand};
use crate::registers::Reg;
use iced_x86::Mnemonic;
use optbook_base::Symbol;
use optbook_ir::{BinaryOp, Inst, Op, Type, Value};

/// An address whose parts are still IR values.
#[derive(Clone, Copy)]
struct Parts {
    base: Value,
    index: Option<(Index, u8)>,
    displacement: i32,
}

#[derive(Clone, Copy)]
enum Index {
    Plain(Value),
    /// The index of this `PtrAdd`, times the part of its scale that an addressing mode cannot express.
    ScaledBy(Inst),
}

/// The largest of 1, 2, 4 and 8 that divides `scale`.
fn free_scale(scale: u32) -> u32 {
    1 << scale.trailing_zeros().min(3)
}

/// Far enough from the limits of a 32-bit displacement to leave room for a slot's offset or a symbol's address.
fn add_displacement(displacement: i32, more: i64) -> Option<i32> {
    i32::try_from(more.checked_add(displacement.into())?).ok().filter(|sum| sum.unsigned_abs() < 1 << 28)
}

impl Selector<'_, '_> {
    /// The addressing mode that does as much of the work of `pointer` as it can.
    pub fn address(&mut self, pointer: Value) -> Address {
        self.fold(Parts { base: pointer, index: None, displacement: 0 })
    }

    fn fold(&mut self, mut parts: Parts) -> Address {
        // ANCHOR: fold_address
        while let Some(inst) = parts.base.inst()
            && let Op::PtrAdd { scale } = self.ir[inst].op
            && self.is_worth_folding(inst, parts.index.is_some())
            && let Some(more) = self
                .add_index(parts, self.ir[inst].operands[1], scale)
                .or_else(|| self.add_odd_index(parts, inst, scale))
        {
            parts = Parts { base: self.ir[inst].operands[0], ..more };
        }
        // ANCHOR_END: fold_address
        let mut address = match parts.base {
            Value::Global(name, offset) if add_displacement(parts.displacement, offset.into()).is_some() => {
                Address::of(name).plus(offset)
            }
            Value::Inst(inst) if self.is_frame_address(inst) => {
                Address::at(self.facts[inst].slot.map_or(Base::None, Base::Slot))
            }
            base => match self.offset_from_global(base, parts) {
                Some((name, start, bytes)) => {
                    Address { base: Base::Reg(self.register(bytes)), ..Address::of(name).plus(start) }
                }
                None => Address::at(Base::Reg(self.register(base))),
            },
        };
        address.index = parts.index.map(|(index, scale)| (self.index_register(index), scale));
        if let (Base::None, Some((index, 1))) = (address.base, address.index) {
            (address.base, address.index) = (Base::Reg(index), None);
        }
        address.plus(parts.displacement)
    }

    /// Reads `base` as a global's address plus a number of bytes, which can then be the base register.
    fn offset_from_global(&self, base: Value, parts: Parts) -> Option<(Symbol, i32, Value)> {
        let sum = self
            .ir
            .definition(base)
            .filter(|sum| sum.op == Op::PtrAdd { scale: 1 } && self.runs(Step::FoldAddresses))?;
        let &[Value::Global(name, start), bytes] = &sum.operands[..] else { return None };
        let is_only_base =
            self.ir.users(base).take(16).all(|user| matches!(self.ir[user].op, Op::PtrAdd { .. } | Op::Load(_)));
        add_displacement(parts.displacement, start.into()).filter(|_| is_only_base).map(|_| (name, start, bytes))
    }

    fn index_register(&mut self, index: Index) -> Reg {
        match index {
            Index::Plain(value) => self.register(value),
            Index::ScaledBy(inst) => {
                let register = self.facts[inst].scaled_index.unwrap_or_else(|| self.new_register(Type::I64, None));
                *self.facts[inst].scaled_index.insert(register)
            }
        }
    }

    /// An element of 12 bytes is at `(base, 3 * index, 4)`, and all its members share the multiplication.
    fn add_odd_index(&self, parts: Parts, inst: Inst, scale: u32) -> Option<Parts> {
        let fits = parts.index.is_none() && !self.ir[inst].operands[1].is_constant() && scale != free_scale(scale);
        fits.then_some(Parts { index: Some((Index::ScaledBy(inst), free_scale(scale) as u8)), ..parts })
    }

    /// The parts with `index * scale` added, if an addressing mode can hold that.
    fn add_index(&self, mut parts: Parts, mut index: Value, scale: u32) -> Option<Parts> {
        let mut scale = i64::from(scale);
        if let Value::Int(_, number) = index {
            return Some(Parts {
                displacement: add_displacement(parts.displacement, number.checked_mul(scale)?)?,
                ..parts
            });
        }
        loop {
            if let Some(&[inner, Value::Int(_, count @ 0..=3)]) = self.absorbable(index, Op::Binary(BinaryOp::Shl))
                && scale << count <= 8
            {
                (index, scale) = (inner, scale << count);
            } else if let Some(&[inner, Value::Int(_, number)]) = self.absorbable(index, Op::Binary(BinaryOp::Add))
                && let Some(sum) =
                    number.checked_mul(scale).and_then(|bytes| add_displacement(parts.displacement, bytes))
            {
                (index, parts.displacement) = (inner, sum);
            } else {
                let fits = parts.index.is_none() && matches!(scale, 1 | 2 | 4 | 8);
                return fits.then_some(Parts { index: Some((Index::Plain(index), scale as u8)), ..parts });
            }
        }
    }

    /// Folding an address keeps its parts in registers for longer. That must not cost more than it saves.
    fn is_worth_folding(&self, inst: Inst, has_index: bool) -> bool {
        let (ir, operands) = (self.ir, &self.ir[inst].operands);
        let is_rooted = operands[0].is_constant() || operands[0].inst().is_some_and(|base| self.is_frame_address(base));
        let mut users = ir.users(inst).take(16);
        if operands[1].is_constant() {
            // A pointer that steps through a loop replaces its base, which should not have to outlive it.
            return is_rooted || self.options.allows(Step::FoldAddresses) && users.all(|user| ir[user].op != Op::Phi);
        }
        let is_address = |user: Inst| match ir[user].op {
            Op::Store(_) => ir[user].operands[0] != inst.into(),
            op => matches!(op, Op::Load(_) | Op::PtrAdd { .. }),
        };
        let home = ir.block_of(inst);
        let is_near = is_rooted || self.loops.innermost(home) == self.loops.innermost(self.block);
        let is_only_address =
            is_near && users.all(is_address) && (is_rooted || home == self.block || ir.uses(inst).len() <= 3);
        !has_index && self.runs(Step::FoldAddresses) && is_only_address
    }

    /// Works out an address that is needed as a value.
    pub fn address_value(&mut self, inst: Inst) {
        if let (Some(scaled), Op::PtrAdd { scale }) = (self.facts[inst].scaled_index, self.ir[inst].op) {
            self.multiply(Operand::Reg(scaled, 8), self.ir[inst].operands[1], (scale / free_scale(scale)).into());
            if self.facts[inst].register.is_none() {
                return;
            }
        }
        let (instruction, result) = (&self.ir[inst], self.result(inst));
        let scale = match instruction.op {
            Op::PtrAdd { scale } => scale,
            Op::Alloca { align, .. } => {
                let start = Address::at(self.facts[inst].slot.map_or(Base::None, Base::Slot));
                self.write(
                    Mnemonic::Lea,
                    &[result, Operand::Memory(start.plus(if align > 16 { align as i32 - 1 } else { 0 }), 0)],
                );
                if align > 16 {
                    self.update(Mnemonic::And, &[result, Operand::Immediate(-i64::from(align))]);
                }
                return;
            }
            _ => unreachable!("it is no address"),
        };
        let (base, index) = (instruction.operands[0], instruction.operands[1]);
        let start = Parts { base, index: None, displacement: 0 };
        let is_direct = index.is_constant() || self.runs(Step::FoldAddresses);
        let address = match self.add_index(start, index, scale).filter(|_| is_direct) {
            Some(parts) => self.fold(parts),
            None => {
                // The index is scaled apart, as far as the addressing mode cannot do it.
                let folded = if is_direct { free_scale(scale) } else { 1 };
                let mut offset = self.in_register(index);
                if let Some(scaled) = self.facts[inst].scaled_index {
                    offset = Operand::Reg(scaled, 8);
                } else if scale != folded {
                    offset = self.temporary(Type::I64);
                    self.multiply(offset, index, (scale / folded).into());
                }
                let mut address = self.address(base);
                if address.index.is_some() {
                    address = Address::at(Base::Reg(self.register(base)));
                }
                Address { index: offset.register().map(|offset| (offset, folded as u8)), ..address }
            }
        };
        // A plain addition is written as one. If its source must survive, it turns back into `lea` later.
        let (from, added) = match address {
            Address { base: Base::Reg(base), index: None, displacement, symbol: None } => {
                (base, Operand::Immediate(displacement.into()))
            }
            Address { base: Base::Reg(base), index: Some((index, 1)), displacement: 0, symbol: None } => {
                (base, Operand::Reg(index, 8))
            }
            _ => {
                self.write(Mnemonic::Lea, &[result, Operand::Memory(address, 0)]);
                return;
            }
        };
        self.copy(result, Operand::Reg(from, 8));
        self.update(Mnemonic::Add, &[result, added]);
    }
}
