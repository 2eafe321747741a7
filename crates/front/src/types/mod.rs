//! C types, with their sizes and alignments under the System V x86-64 ABI.

mod relations;
mod spelling;

use cranelift_entity::PrimaryMap;
use optbook_base::{OrderedSet, Place, Symbol};
use std::ops::{BitOr, Index};

/// Declares a typed 32-bit index into one of the front end's arenas.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    };
}
pub(crate) use id;

id!(RecordId);
id!(EnumId);
id!(
    /// A variable in a stack frame. Types name one to hold the size of a variable-length array.
    LocalId
);

/// An entry in the table of function signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignatureId(u32);

/// A qualified type. Types are interned, so `==` means "spelled the same, typedefs aside".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    index: u32,
    /// An array has the qualifiers of its elements.
    pub qualifiers: Qualifiers,
    /// The logarithm of the alignment that an `aligned` attribute on a typedef asks for.
    alignment: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers(0);
    pub const CONST: Qualifiers = Qualifiers(1);
    pub const VOLATILE: Qualifiers = Qualifiers(2);
    pub const RESTRICT: Qualifiers = Qualifiers(4);
    /// The `may_alias` attribute: accesses are exempt from type-based aliasing.
    pub const MAY_ALIAS: Qualifiers = Qualifiers(8);

    pub fn contains(self, other: Qualifiers) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Qualifiers {
    type Output = Qualifiers;

    fn bitor(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of whatever was already reported as wrong. A finished unit never has it.
    Error,
    Void,
    Int(IntKind),
    Float(FloatKind),
    Pointer(Type),
    Array(Type, Length),
    Function(SignatureId),
    /// A struct or a union.
    Record(RecordId),
    Enum(EnumId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

impl IntKind {
    const ALL: [IntKind; 12] = {
        use IntKind::*;
        [
            Bool,
            Char,
            SignedChar,
            UnsignedChar,
            Short,
            UnsignedShort,
            Int,
            UnsignedInt,
            Long,
            UnsignedLong,
            LongLong,
            UnsignedLongLong,
        ]
    };

    pub fn size(self) -> u64 {
        use IntKind::*;
        match self {
            Bool | Char | SignedChar | UnsignedChar => 1,
            Short | UnsignedShort => 2,
            Int | UnsignedInt => 4,
            Long | UnsignedLong | LongLong | UnsignedLongLong => 8,
        }
    }

    pub fn is_signed(self) -> bool {
        use IntKind::*;
        matches!(self, Char | SignedChar | Short | Int | Long | LongLong)
    }

    pub fn name(self) -> &'static str {
        use IntKind::*;
        match self {
            Bool => "_Bool",
            Char => "char",
            SignedChar => "signed char",
            UnsignedChar => "unsigned char",
            Short => "short",
            UnsignedShort => "unsigned short",
            Int => "int",
            UnsignedInt => "unsigned int",
            Long => "long",
            UnsignedLong => "unsigned long",
            LongLong => "long long",
            UnsignedLongLong => "unsigned long long",
        }
    }

    /// `value` converted to this type, then extended to 64 bits as the type's sign says.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - 8 * self.size();
        match self {
            IntKind::Bool => i64::from(value != 0),
            _ if self.is_signed() => value << unused >> unused,
            _ => ((value as u64) << unused >> unused) as i64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    Float,
    Double,
    /// It can be declared and measured, but no value has this type.
    LongDouble,
}

impl FloatKind {
    pub fn size(self) -> u64 {
        4 << self as u32
    }

    pub fn name(self) -> &'static str {
        ["float", "double", "long double"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A constant number of elements, each of a constant size.
    Fixed(u64),
    /// `[]`.
    Unknown,
    /// The hidden `unsigned long` local holds the whole array's size in bytes. Ordinary assignments set it.
    Variable(LocalId),
}

/// How many bytes an object takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(u64),
    /// The value of this local.
    Variable(LocalId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub returns: Type,
    /// Unqualified, with arrays and functions adjusted to pointers.
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
    /// False for `int f()`, which says nothing of its parameters.
    pub has_prototype: bool,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Option<Symbol>,
    pub place: Place,
    pub is_union: bool,
    pub is_complete: bool,
    pub size: u64,
    pub align: u64,
    /// Anonymous members and unnamed bit-fields are here too, except those of width zero.
    pub fields: Vec<Field>,
    /// Whether a member is const, at any depth. Such a record cannot be assigned.
    pub has_const_member: bool,
    /// How many records and arrays lie within one another in it.
    pub depth: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub place: Place,
    pub offset: u64,
    pub align: u64,
    pub bits: Option<Bits>,
}

/// Where a bit-field lies within the bytes that start at its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub first: u8,
    pub width: u8,
    /// How many bytes to read and write back. It is 1, 2, 4 or 8, except in packed records: there it is 1 to 9.
    pub bytes: u8,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Option<Symbol>,
    pub is_complete: bool,
    pub underlying: IntKind,
    pub values: Vec<(Symbol, i64)>,
}

impl Type {
    pub const ERROR: Type = Type::at(0);
    pub const VOID: Type = Type::at(1);
    pub const BOOL: Type = Type::int(IntKind::Bool);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UNSIGNED: Type = Type::int(IntKind::UnsignedInt);
    pub const LONG: Type = Type::int(IntKind::Long);
    pub const UNSIGNED_LONG: Type = Type::int(IntKind::UnsignedLong);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);
    pub const LONG_DOUBLE: Type = Type::float(FloatKind::LongDouble);

    const fn at(index: u32) -> Type {
        Type { index, qualifiers: Qualifiers::NONE, alignment: None }
    }

    pub const fn int(kind: IntKind) -> Type {
        Type::at(2 + kind as u32)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::at(2 + IntKind::ALL.len() as u32 + kind as u32)
    }

    pub fn unqualified(self) -> Type {
        Type::at(self.index)
    }

    pub fn is_const(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE)
    }

    pub fn is_restrict(self) -> bool {
        self.qualifiers.contains(Qualifiers::RESTRICT)
    }

    pub fn is_void(self) -> bool {
        self.index == Type::VOID.index
    }

    pub fn is_bool(self) -> bool {
        self.index == Type::BOOL.index
    }

    pub fn is_error(self) -> bool {
        self.index == Type::ERROR.index
    }

    pub fn aligned(self, bytes: u64) -> Type {
        Type { alignment: Some(bytes.ilog2() as u8), ..self }
    }
}

/// Every type of one translation unit. `types[ty]` is a type's kind.
#[derive(Clone, Debug)]
pub struct Types {
    kinds: OrderedSet<TypeKind>,
    /// One for each of `kinds`.
    shapes: Vec<relations::Shape>,
    signatures: OrderedSet<Signature>,
    pub records: PrimaryMap<RecordId, Record>,
    pub enums: PrimaryMap<EnumId, Enum>,
}

impl Default for Types {
    fn default() -> Types {
        let floats = [FloatKind::Float, FloatKind::Double, FloatKind::LongDouble].map(TypeKind::Float);
        let kinds = [TypeKind::Error, TypeKind::Void].into_iter().chain(IntKind::ALL.map(TypeKind::Int)).chain(floats);
        let kinds: OrderedSet<_> = kinds.collect();
        Types {
            shapes: vec![relations::Shape::default(); kinds.len()],
            kinds,
            signatures: OrderedSet::default(),
            records: PrimaryMap::new(),
            enums: PrimaryMap::new(),
        }
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index as usize]
    }
}

impl Index<SignatureId> for Types {
    type Output = Signature;

    fn index(&self, id: SignatureId) -> &Signature {
        &self.signatures[id.0 as usize]
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let (index, is_new) = self.kinds.insert_full(kind);
        if is_new {
            self.shapes.push(self.shape_of(kind));
        }
        let ty = Type::at(index as u32);
        match kind {
            TypeKind::Array(element, _) => Type { qualifiers: element.qualifiers, ..ty },
            _ => ty,
        }
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        if target.is_error() { target } else { self.intern(TypeKind::Pointer(target)) }
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let id = SignatureId(self.signatures.insert_full(signature).0 as u32);
        self.intern(TypeKind::Function(id))
    }

    /// `ty` with more qualifiers. Those of an array go to its elements (C17 6.7.3).
    pub fn qualified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self[ty] {
            _ if ty.qualifiers.contains(qualifiers) => ty,
            TypeKind::Array(element, length) => {
                let element = self.qualified(element, qualifiers);
                Type { alignment: ty.alignment, ..self.intern(TypeKind::Array(element, length)) }
            }
            TypeKind::Function(_) => ty,
            _ => Type { qualifiers: ty.qualifiers | qualifiers, ..ty },
        }
    }

    /// The integer type that represents `ty`, if it is an integer or an enum.
    pub fn int_kind(&self, ty: Type) -> Option<IntKind> {
        match self[ty] {
            TypeKind::Int(kind) => Some(kind),
            TypeKind::Enum(id) => Some(self.enums[id].underlying),
            _ => None,
        }
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Int(_) | TypeKind::Enum(_))
    }

    /// Whether `ty` is a signed integer type.
    pub fn is_signed(&self, ty: Type) -> bool {
        self.int_kind(ty).is_some_and(IntKind::is_signed)
    }

    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Float(_))
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_float(ty)
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        self.pointee(ty).is_some()
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Array(..))
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Function(_))
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(target) = self[ty] { Some(target) } else { None }
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let TypeKind::Record(id) = self[ty] { Some(&self.records[id]) } else { None }
    }

    /// The signature of a function, or of a pointer to one.
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        if let TypeKind::Function(id) = self[self.pointee(ty).unwrap_or(ty)] { Some(&self[id]) } else { None }
    }

    /// Whether objects of this type have a known size.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self[ty] {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, Length::Unknown) => false,
            TypeKind::Record(id) => self.records[id].is_complete,
            TypeKind::Enum(id) => self.enums[id].is_complete,
            _ => true,
        }
    }

    /// As in GNU C, `void` and functions have size 1. Other incomplete types have size 0.
    pub fn size(&self, ty: Type) -> Size {
        Size::Fixed(match self[ty] {
            TypeKind::Array(_, Length::Variable(local)) => return Size::Variable(local),
            TypeKind::Array(element, Length::Fixed(count)) => count * self.fixed_size(element).unwrap_or(0),
            TypeKind::Array(_, Length::Unknown) => 0,
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => 1,
            TypeKind::Int(kind) => kind.size(),
            TypeKind::Float(kind) => kind.size(),
            TypeKind::Pointer(_) => 8,
            TypeKind::Record(id) => self.records[id].size,
            TypeKind::Enum(id) => self.enums[id].underlying.size(),
        })
    }

    /// The size of anything but a variable-length array.
    pub fn fixed_size(&self, ty: Type) -> Option<u64> {
        if let Size::Fixed(size) = self.size(ty) { Some(size) } else { None }
    }

    pub fn align(&self, ty: Type) -> u64 {
        match (ty.alignment, self[ty]) {
            (Some(logarithm), _) => 1 << logarithm,
            (None, TypeKind::Array(element, _)) => self.align(element),
            (None, TypeKind::Record(id)) => self.records[id].align,
            (None, _) => self.fixed_size(ty).unwrap_or(1),
        }
    }
}
