//! LLVM's types, which are richer than ours, with their x86-64 layout.

use super::Parser;
use super::tokens::{Kind, Parsed};
use crate::{Scalar, Type};
use optbook_base::{SourceType, SourceTypeId};
use std::fmt;
use std::rc::Rc;

/// No object may be larger.
pub const LARGEST: u64 = i32::MAX as u64;

#[derive(Clone, Debug, PartialEq)]
pub enum TextType {
    Plain(Type),
    /// An integer of a width that the IR lacks. Its value is kept zero-extended in the next wider type.
    Odd(u32),
    Array(u64, Rc<TextType>),
    Struct(Rc<Layout>),
}

#[derive(Debug, PartialEq)]
pub struct Layout {
    /// Each member's offset and type.
    pub members: Vec<(u64, TextType)>,
    size: u64,
    align: u64,
}

impl TextType {
    pub fn size(&self) -> u64 {
        match self {
            TextType::Plain(ty) => ty.bytes().into(),
            TextType::Odd(_) => self.align(),
            TextType::Array(length, element) => length.saturating_mul(element.size()),
            TextType::Struct(layout) => layout.size,
        }
    }

    pub fn align(&self) -> u64 {
        match self {
            TextType::Plain(ty) => ty.bytes().max(1).into(),
            TextType::Odd(bits) => bits.div_ceil(8).next_power_of_two().min(16).into(),
            TextType::Array(_, element) => element.align(),
            TextType::Struct(layout) => layout.align,
        }
    }

    /// The IR type that holds a value of this one, if one can.
    pub fn held_in(&self) -> Option<Type> {
        match *self {
            TextType::Plain(ty) => Some(ty),
            TextType::Odd(bits) => Type::int(bits.next_power_of_two().max(8)),
            _ => None,
        }
    }

    /// The width of an integer.
    pub fn bits(&self) -> Option<u32> {
        match *self {
            TextType::Plain(ty) => ty.is_int().then(|| ty.bits()),
            TextType::Odd(bits) => Some(bits),
            _ => None,
        }
    }

    /// The members of a struct that two registers can hold.
    pub fn halves(&self) -> Option<&[(u64, TextType); 2]> {
        let TextType::Struct(layout) = self else { return None };
        let halves: &[_; 2] = layout.members[..].try_into().ok()?;
        halves.iter().all(|half| half.1.held_in().is_some()).then_some(halves)
    }
}

impl fmt::Display for TextType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self, self.halves()) {
            (TextType::Plain(ty), _) => write!(f, "{ty}"),
            (TextType::Odd(bits), _) => write!(f, "i{bits}"),
            (TextType::Array(length, element), _) => write!(f, "[{length} x {element}]"),
            (_, Some([low, high])) => write!(f, "{{ {}, {} }}", low.1, high.1),
            (_, None) => f.write_str("{ ... }"),
        }
    }
}

impl Parser<'_> {
    pub fn at_type(&self) -> bool {
        let token = self.tokens.peek();
        let is_int = token.text.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        let words = ["void", "ptr", "float", "double", "[", "{", "<", "half", "x86_fp80", "fp128", "metadata"];
        token.kind == Kind::Local || (token.kind == Kind::Word && (is_int || words.contains(&token.text)))
    }

    /// A type, which may be `void`.
    pub fn result_type(&mut self) -> Parsed<TextType> {
        if self.tokens.eat("void") { Ok(TextType::Plain(Type::Void)) } else { self.ty() }
    }

    pub fn ty(&mut self) -> Parsed<TextType> {
        if !self.at_type() {
            return self.tokens.expected("a type");
        }
        self.tokens.enter()?;
        let token = self.tokens.take();
        let ty = match token.text {
            _ if token.kind == Kind::Local => self.named_type(token.text)?,
            "void" => return self.tokens.fail("only a function's result can be `void`"),
            "ptr" => TextType::Plain(Type::Ptr),
            "float" => TextType::Plain(Type::F32),
            "double" => TextType::Plain(Type::F64),
            "{" => self.members(false)?,
            "<" if self.tokens.eat("{") => self.members(true)?,
            "<" => self.vector()?,
            "[" => {
                let (length, element) = self.sequence("]")?;
                TextType::Array(length, Rc::new(element))
            }
            word => match word.strip_prefix('i').and_then(|bits| bits.parse().ok()) {
                Some(bits @ 1..=128) => Type::int(bits).map_or(TextType::Odd(bits), TextType::Plain),
                _ => return self.tokens.unsupported(format!("the type `{word}`")),
            },
        };
        self.tokens.leave();
        if self.tokens.eat("*") {
            return self.tokens.fail("pointers have no element type since LLVM 15: write `ptr`");
        }
        if self.tokens.eat("addrspace") {
            return self.tokens.unsupported("`addrspace`");
        }
        if ty.size() > LARGEST {
            return self.tokens.unsupported("a type of 2 GiB or more");
        }
        Ok(ty)
    }

    /// The IR type that holds a value of `ty`.
    pub fn holder(&self, ty: &TextType) -> Parsed<Type> {
        ty.held_in().map_or_else(|| self.tokens.unsupported(format!("here, a value of type `{ty}`")), Ok)
    }

    /// The IR type in which `ty` is passed or returned. Two packed floats travel as one `double`.
    pub fn passed_as(&self, ty: &TextType) -> Parsed<Type> {
        let one = |ty: &TextType| match self.holder(ty)? {
            Type::Vector(Scalar::F32, 2) => Ok(Type::F64),
            Type::Vector(..) => self.tokens.unsupported(format!("passing or returning `{ty}`")),
            scalar => Ok(scalar),
        };
        let Some([low, high]) = ty.halves() else { return one(ty) };
        let pair = one(&low.1)?.scalar().zip(one(&high.1)?.scalar());
        pair.map_or_else(|| self.tokens.unsupported(format!("returning `{ty}`")), |(a, b)| Ok(Type::Pair(a, b)))
    }

    /// The nearest C type, for showing variables. Structs and vectors are shown as bytes.
    pub fn source_type(&mut self, ty: &TextType) -> SourceTypeId {
        let integer = |size: u64| {
            let name = ["char", "short", "int", "long"][size.ilog2() as usize];
            SourceType::Integer { name: name.into(), size: size as u8, signed: true }
        };
        let source = match (ty, ty.held_in()) {
            (_, Some(Type::I1)) => SourceType::Bool,
            (_, Some(Type::Void)) => SourceType::Void,
            (_, Some(Type::Ptr)) => SourceType::Pointer(self.source_type(&TextType::Plain(Type::Void))),
            (_, Some(Type::F32)) => SourceType::Float { name: "float".into(), size: 4 },
            (_, Some(Type::F64)) => SourceType::Float { name: "double".into(), size: 8 },
            (_, Some(int)) if int.is_int() => integer(ty.size()),
            (TextType::Array(length, element), _) => {
                SourceType::Array { element: self.source_type(element), length: Some(*length) }
            }
            _ => SourceType::Record { name: None, is_union: false, size: ty.size(), members: Vec::new() },
        };
        *self.source_types.entry(source).or_insert_with_key(|source| self.module.types.push(source.clone()))
    }

    fn named_type(&mut self, name: &str) -> Parsed<TextType> {
        let Some(&start) = self.definitions.get(&(Kind::Local, name)) else {
            return self.tokens.fail(format!("expected a type, found `%{name}`"));
        };
        if let Some(ty) = self.named_types.get(&start) {
            return Ok(ty.clone());
        }
        let resume = std::mem::replace(&mut self.tokens.index, start);
        let ty =
            if self.tokens.eat("opaque") { TextType::Array(0, TextType::Plain(Type::I8).into()) } else { self.ty()? };
        if matches!(ty, TextType::Array(1.., _)) {
            return self.tokens.unsupported("a name for an array type");
        }
        self.tokens.index = resume;
        self.named_types.insert(start, ty.clone());
        Ok(ty)
    }

    fn sequence(&mut self, close: &str) -> Parsed<(u64, TextType)> {
        let length = self.tokens.number()?;
        self.tokens.expect("x")?;
        let element = self.ty()?;
        self.tokens.expect(close)?;
        Ok((length, element))
    }

    fn vector(&mut self) -> Parsed<TextType> {
        let (lanes, element) = self.sequence(">")?;
        let vector = match (&element, lanes) {
            (TextType::Plain(lane), 2 | 4 | 8 | 16) if *lane != Type::Ptr => lane.scalar(),
            _ => None,
        };
        match vector.map(|lane| Type::Vector(lane, lanes as u8)).filter(|ty| ty.bits() <= 128) {
            Some(ty) => Ok(TextType::Plain(ty)),
            None => self.tokens.unsupported(format!("the vector `<{lanes} x {element}>`")),
        }
    }

    fn members(&mut self, packed: bool) -> Parsed<TextType> {
        let mut layout = Layout { members: Vec::new(), size: 0, align: 1 };
        while self.tokens.more_items(layout.members.is_empty(), "}")? {
            let member = self.ty()?;
            let align = if packed { 1 } else { member.align() };
            let offset = layout.size.next_multiple_of(align);
            (layout.size, layout.align) = (offset + member.size(), layout.align.max(align));
            layout.members.push((offset, member));
        }
        if packed {
            self.tokens.expect(">")?;
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        Ok(TextType::Struct(Rc::new(layout)))
    }
}
