//! Constants: operands, constant expressions, and the initializers of globals.

use super::Parser;
use super::tokens::{Kind, Parsed};
use super::types::TextType;
use crate::{Initializer, Relocation, Type, Value};

/// The leading bytes of an initializer, up to its last that is not zero, may be this many.
const LARGEST_INITIALIZER: u64 = 1 << 28;

impl Parser<'_> {
    /// A constant that fits in a register. An address comes back as [`Value::Global`] even if `ty` is `i64`.
    pub fn constant(&mut self, ty: &TextType) -> Parsed<Value> {
        let held = self.holder(ty)?;
        let token = self.tokens.peek();
        if !matches!(token.kind, Kind::Word | Kind::Global) {
            return self.tokens.expected(&format!("a value of type `{ty}`"));
        }
        self.tokens.take();
        self.tokens.enter()?;
        let value = match token.text {
            _ if token.kind == Kind::Global => (held == Type::Ptr).then(|| Value::Global(token.symbol(), 0)),
            "undef" | "poison" if *ty == TextType::Plain(held) => Some(Value::Undef(held)),
            "undef" | "poison" | "zeroinitializer" => Some(Value::zero(held)),
            "null" => (held == Type::Ptr).then_some(Value::NULL),
            "true" | "false" => (held == Type::I1).then(|| Value::bool(token.text == "true")),
            "getelementptr" if held == Type::Ptr => Some(self.constant_address()?),
            "splat" | "inttoptr" | "ptrtoint" | "bitcast" | "add" | "sub" => self.expression(token.text, held)?,
            "blockaddress" | "trunc" | "mul" | "xor" | "shl" => {
                return self.tokens.unsupported(format!("`{}` in a constant", token.text));
            }
            text if held.is_float() => real(text, held),
            text => ty.bits().and_then(|bits| integer(text, bits)).map(|number| Value::int(held, number)),
        };
        self.tokens.leave();
        value.map_or_else(|| self.tokens.fail(format!("`{}` is not a value of type `{ty}`", token.text)), Ok)
    }

    fn typed_constant(&mut self) -> Parsed<(TextType, Value)> {
        let ty = self.ty()?;
        let value = self.constant(&ty)?;
        Ok((ty, value))
    }

    fn expression(&mut self, word: &str, result: Type) -> Parsed<Option<Value>> {
        self.flags();
        self.tokens.expect("(")?;
        let (ty, first) = self.typed_constant()?;
        let second = if self.tokens.eat(",") { Some(self.typed_constant()?.1) } else { None };
        if self.tokens.eat("to") {
            self.ty()?;
        }
        self.tokens.expect(")")?;
        let is_word = matches!(result, Type::Ptr | Type::I64);
        let is_lane = result.is_vector() && ty == TextType::Plain(result.lane());
        Ok(match (word, first, second.and_then(Value::signed)) {
            ("splat", Value::Int(_, number), _) if is_lane => Some(Value::Int(result, number)),
            ("splat", Value::Float(_, bits), _) if is_lane => Some(Value::Float(result, bits)),
            ("inttoptr" | "ptrtoint" | "bitcast", Value::Global(..), _) if is_word => Some(first),
            ("inttoptr" | "ptrtoint", Value::Int(..), _) if is_word || result.is_int() => {
                first.unsigned().map(|number| Value::int(result, number.cast_signed()))
            }
            ("add", _, Some(number)) if is_word => displace(first, result, number),
            ("sub", _, Some(number)) if is_word => displace(first, result, number.wrapping_neg()),
            _ => return self.tokens.unsupported(format!("this constant `{word}`")),
        })
    }

    fn constant_address(&mut self) -> Parsed<Value> {
        self.flags();
        self.tokens.expect("(")?;
        let mut ty = TextType::Array(0, self.ty()?.into());
        self.tokens.expect(",")?;
        let (_, base) = self.typed_constant()?;
        let mut offset = 0i64;
        while self.tokens.more_items(false, ")")? {
            let Some(index) = self.typed_constant()?.1.signed() else {
                return self.tokens.fail("an index in a constant address must be an integer");
            };
            let (bytes, inner) = self.step_into(&ty, index)?;
            (offset, ty) = (offset.wrapping_add(bytes), inner);
        }
        displace(base, Type::Ptr, offset).map_or_else(|| self.tokens.unsupported("this constant address"), Ok)
    }

    /// The offset and type of an array's element or a struct's member.
    pub fn step_into(&self, ty: &TextType, index: i64) -> Parsed<(i64, TextType)> {
        match ty {
            TextType::Array(_, element) => Ok((index.wrapping_mul(element.size() as i64), (**element).clone())),
            TextType::Struct(layout) if (0..layout.members.len() as i64).contains(&index) => {
                let (offset, member) = &layout.members[index as usize];
                Ok((*offset as i64, member.clone()))
            }
            _ => self.tokens.fail(format!("`{ty}` has no member {index}")),
        }
    }

    /// Reads a constant of any type into `data`, at `offset`.
    pub fn initialize(&mut self, ty: &TextType, offset: u64, data: &mut Initializer) -> Parsed<()> {
        if ["zeroinitializer", "undef", "poison"].iter().any(|word| self.tokens.eat(word)) {
            return Ok(());
        }
        let bytes = match ty {
            TextType::Array(length, element) if element.size() == 1 && self.tokens.eat("c") => {
                let bytes = self.tokens.expect_kind(Kind::String, "a string")?.bytes();
                if bytes.len() as u64 != *length {
                    return self.tokens.fail(format!("this string has {} bytes, but its type is `{ty}`", bytes.len()));
                }
                bytes
            }
            TextType::Array(length, _) => return self.initialize_members(ty, *length, ("[", "]"), offset, data),
            TextType::Struct(layout) => {
                let packed = self.tokens.eat("<");
                self.initialize_members(ty, layout.members.len() as u64, ("{", "}"), offset, data)?;
                return if packed { self.tokens.expect(">") } else { Ok(()) };
            }
            TextType::Plain(Type::Vector(..)) => return self.tokens.unsupported("a vector in an initializer"),
            _ => {
                let bits = match self.constant(ty)? {
                    Value::Global(symbol, addend) => {
                        data.relocations.push(Relocation { offset, symbol, addend: addend.into() });
                        0
                    }
                    Value::Float(_, bits) => bits,
                    other => other.unsigned().unwrap_or(0),
                };
                bits.to_le_bytes()[..ty.size() as usize].to_vec()
            }
        };
        if offset > LARGEST_INITIALIZER {
            return self.tokens.unsupported("an initializer of more than 256 MiB");
        }
        data.bytes.resize(offset as usize, 0);
        data.bytes.extend(bytes);
        Ok(())
    }

    fn initialize_members(
        &mut self,
        ty: &TextType,
        count: u64,
        (open, close): (&str, &str),
        offset: u64,
        data: &mut Initializer,
    ) -> Parsed<()> {
        self.tokens.enter()?;
        self.tokens.expect(open)?;
        let mut found = 0;
        while self.tokens.more_items(found == 0, close)? {
            let written = self.ty()?;
            if found == count {
                return self.tokens.fail(format!("this is one value more than `{ty}` holds"));
            }
            let (inner_offset, member) = self.step_into(ty, found as i64)?;
            if written.size() != member.size() {
                return self.tokens.fail(format!("expected a value of type `{member}`, found `{written}`"));
            }
            self.initialize(&written, offset + inner_offset as u64, data)?;
            found += 1;
        }
        self.tokens.leave();
        if found < count { self.tokens.fail(format!("`{ty}` holds {count} values, not {found}")) } else { Ok(()) }
    }
}

fn displace(base: Value, ty: Type, bytes: i64) -> Option<Value> {
    match base {
        Value::Global(name, offset) => Some(Value::Global(name, bytes.checked_add(offset.into())?.try_into().ok()?)),
        Value::Int(_, number) => Some(Value::int(ty, number.wrapping_add(bytes))),
        _ => None,
    }
}

/// The low `bits` bits of a number that fits them, as signed or as unsigned.
fn integer(text: &str, bits: u32) -> Option<i64> {
    let number: i128 = text.parse().ok()?;
    (-(1 << (bits - 1))..1 << bits).contains(&number).then_some((number & ((1 << bits) - 1)) as i64)
}

fn real(text: &str, ty: Type) -> Option<Value> {
    let number = match text.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => text.parse().ok().filter(|_| text.ends_with(|last: char| last.is_ascii_digit() || last == '.'))?,
    };
    let bits = number.to_bits();
    Some(match ty {
        // Converting would quieten a signalling NaN.
        Type::F32 if number.is_nan() => Value::Float(ty, (bits >> 63 << 31) | (0xff << 23) | (bits >> 29 & 0x7f_ffff)),
        _ => Value::float(ty, number),
    })
}
