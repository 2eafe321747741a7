//! Reads `alloca`, `load`, `store` and `getelementptr`.

use super::body::{Body, Meaning};
use super::operations::{Outcome, one};
use super::tokens::Parsed;
use super::types::{LARGEST, TextType};
use crate::{Access, AliasClass, BinaryOp, Flags, Intrinsic, Op, Type, Value};

const POINTER: TextType = TextType::Plain(Type::Ptr);

impl Body<'_, '_> {
    pub fn alloca(&mut self) -> Parsed<Outcome> {
        let ty = self.parser.ty()?;
        let count =
            if self.parser.tokens.eat_operand_comma() { self.integer(false)? } else { Value::int(Type::I64, 1) };
        let align = self.alignment(&ty)?;
        let fixed_size = count.unsigned().map(|count| count.saturating_mul(ty.size()));
        if fixed_size.is_some_and(|size| size > LARGEST) {
            return self.parser.tokens.unsupported("a stack slot of 2 GiB or more");
        }
        // Outside the entry block it may run many times, and each run must give fresh space.
        if let Some(size) = fixed_size.filter(|_| self.block == self.function.entry()) {
            self.allocated =
                Some(if size == ty.size() { ty } else { TextType::Array(size / ty.size().max(1), ty.into()) });
            return one(POINTER, self.build().emit(Op::Alloca { size: size as u32, align }, Type::Ptr, &[]));
        }
        if align > 16 {
            return self.parser.tokens.unsupported("an `alloca` at run time with an alignment above 16");
        }
        let bytes = match fixed_size {
            Some(size) => Value::int(Type::I64, size as i64),
            None if ty.size() == 1 => count,
            None => self.build().binary_const(BinaryOp::Mul, count, ty.size() as i64),
        };
        one(POINTER, self.build().emit(Op::DynamicAlloca, Type::Ptr, &[bytes]))
    }

    pub fn load(&mut self) -> Parsed<Outcome> {
        let volatile = self.volatile()?;
        let ty = self.parser.ty()?;
        let (address, access, patched) = self.location(&ty, volatile)?;
        let meaning = match ty.halves() {
            Some([low, high]) => {
                Meaning::Pair(self.load_at(address, low, access)?, self.load_at(address, high, access)?)
            }
            None if patched => {
                let held = self.parser.holder(&ty)?;
                Meaning::One(self.build().intrinsic(Intrinsic::RuntimeConstant, held, &[address]))
            }
            None => Meaning::One(self.load_at(address, &(0, ty.clone()), access)?),
        };
        Ok(Some((ty, meaning)))
    }

    pub fn store(&mut self) -> Parsed<()> {
        let volatile = self.volatile()?;
        let ty = self.parser.ty()?;
        let meaning = self.meaning(&ty)?;
        let (address, access, _) = self.location(&ty, volatile)?;
        match (meaning, ty.halves()) {
            (Meaning::Pair(first, second), Some([low, high])) => {
                self.store_at(first, address, low, access)?;
                self.store_at(second, address, high, access)
            }
            (Meaning::One(value), _) => self.store_at(value, address, &(0, ty), access),
            _ => self.parser.tokens.unsupported(format!("storing `{ty}`")),
        }
    }

    /// One `PtrAdd` for each variable index, and one for the sum of the constant ones.
    pub fn address(&mut self, flags: Flags) -> Parsed<Outcome> {
        let flags = flags & Flags::INBOUNDS;
        let mut ty = TextType::Array(0, self.parser.ty()?.into());
        let (_, mut address) = self.next_operand()?;
        let (mut offset, mut indices) = (0i64, 0);
        while self.parser.tokens.eat_operand_comma() {
            let index = self.integer(true)?;
            indices += 1;
            let is_only = indices == 1
                && !(self.parser.tokens.peek().is(",") && self.parser.tokens.peek_second().text.starts_with('i'));
            ty = match (&ty, index.signed()) {
                (TextType::Array(_, element), number) if number.is_none() || is_only => {
                    address = self.displaced(address, std::mem::take(&mut offset), flags);
                    address = self.build().ptr_add(address, index, element.size() as u32, flags);
                    (**element).clone()
                }
                (_, Some(number)) => {
                    let (bytes, inner) = self.parser.step_into(&ty, number)?;
                    offset = offset.wrapping_add(bytes);
                    inner
                }
                _ => return self.parser.tokens.fail(format!("only an array can take a variable index, not `{ty}`")),
            };
        }
        if self.function.type_of(address) != Type::Ptr {
            return self.parser.tokens.fail("`getelementptr` starts from a `ptr`");
        }
        one(POINTER, self.displaced(address, offset, flags))
    }

    fn displaced(&mut self, address: Value, bytes: i64, flags: Flags) -> Value {
        if bytes == 0 { address } else { self.build().ptr_add(address, Value::int(Type::I64, bytes), 1, flags) }
    }

    /// An integer operand, extended to 64 bits.
    fn integer(&mut self, signed: bool) -> Parsed<Value> {
        let (ty, value) = self.typed_value()?;
        if ty.bits().is_none() {
            return self.parser.tokens.fail(format!("expected an integer, found a `{ty}`"));
        }
        let value = if signed { self.with_sign(value, &ty) } else { value };
        Ok(self.build().resize(value, Type::I64, signed))
    }

    fn volatile(&mut self) -> Parsed<bool> {
        if self.parser.tokens.eat("atomic") {
            return self.parser.tokens.unsupported("`atomic`");
        }
        Ok(self.parser.tokens.eat("volatile"))
    }

    fn alignment(&mut self, ty: &TextType) -> Parsed<u32> {
        if self.parser.tokens.eat_option("align") { self.parser.tokens.alignment() } else { Ok(ty.align() as u32) }
    }

    /// The address of a load or store with all that follows it, and whether it is marked `!patched`.
    fn location(&mut self, ty: &TextType, volatile: bool) -> Parsed<(Value, Access, bool)> {
        let (_, address) = self.next_operand()?;
        let align = self.alignment(ty)?.min(128) as u8;
        let attached = self.parser.attachments()?;
        let class = attached.class.unwrap_or(AliasClass::Any);
        Ok((address, Access { align, volatile, class, member: attached.member }, attached.patched))
    }

    fn load_at(&mut self, base: Value, (offset, ty): &(u64, TextType), access: Access) -> Parsed<Value> {
        let held = self.parser.holder(ty)?;
        let mut result = None;
        for (start, piece) in pieces(ty, held) {
            let mut builder = self.build();
            let address = builder.offset(base, (offset + start) as i64);
            let mut value = builder.load(piece, address, at_offset(access, offset + start));
            if piece != held {
                value = builder.resize(value, held, false);
            }
            if let Some(lower) = result {
                value = builder.binary_const(BinaryOp::Shl, value, 8 * start as i64);
                value = builder.binary(BinaryOp::Or, lower, value);
            }
            result = Some(value);
        }
        let value = result.unwrap_or(Value::Undef(held));
        Ok(if ty.bits().is_some_and(|bits| bits % 8 != 0) { self.wrap(value, ty) } else { value })
    }

    fn store_at(&mut self, value: Value, base: Value, (offset, ty): &(u64, TextType), access: Access) -> Parsed<()> {
        let held = self.parser.holder(ty)?;
        for (start, piece) in pieces(ty, held) {
            let mut builder = self.build();
            let address = builder.offset(base, (offset + start) as i64);
            let mut part = value;
            if start != 0 {
                part = builder.binary_const(BinaryOp::LShr, part, 8 * start as i64);
            }
            if piece != held {
                part = builder.resize(part, piece, false);
            }
            builder.store(part, address, at_offset(access, offset + start));
        }
        Ok(())
    }
}

/// The accesses that together touch just the bytes of `ty`: an `i24` takes an `i16` and an `i8`.
fn pieces(ty: &TextType, held: Type) -> Vec<(u64, Type)> {
    let TextType::Odd(bits) = *ty else { return vec![(0, held)] };
    let bytes = bits.div_ceil(8);
    let present = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter().filter(|piece| bytes & piece.bytes() != 0);
    present.map(|piece| (u64::from(bytes & !(2 * piece.bytes() - 1)), piece)).collect()
}

fn at_offset(access: Access, offset: u64) -> Access {
    Access { align: 1 << (offset | u64::from(access.align)).trailing_zeros(), ..access }
}
