//! Describes C types for the debugger and the step player.

use optbook_base::{Member, SourceType, SourceTypeId, SourceTypes};
use optbook_front::types::{Field, IntKind, Length, Type, TypeKind, Types};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Describer {
    pub table: SourceTypes,
    known: FxHashMap<Type, SourceTypeId>,
}

impl Describer {
    pub fn describe(&mut self, types: &Types, ty: Type) -> SourceTypeId {
        let ty = ty.unqualified();
        if let Some(&id) = self.known.get(&ty) {
            return id;
        }
        // The id comes first, since a struct may point to itself.
        let id = self.table.push(SourceType::Void);
        self.known.insert(ty, id);
        self.table[id] = optbook_front::with_stack(|| self.description(types, ty));
        id
    }

    fn description(&mut self, types: &Types, ty: Type) -> SourceType {
        match types[ty] {
            TypeKind::Error | TypeKind::Void => SourceType::Void,
            TypeKind::Int(IntKind::Bool) => SourceType::Bool,
            TypeKind::Int(kind) => {
                SourceType::Integer { name: kind.name().into(), size: kind.size() as u8, signed: kind.is_signed() }
            }
            TypeKind::Float(kind) => SourceType::Float { name: kind.name().into(), size: kind.size() as u8 },
            TypeKind::Pointer(target) => SourceType::Pointer(self.describe(types, target)),
            TypeKind::Array(element, length) => SourceType::Array {
                element: self.describe(types, element),
                length: if let Length::Fixed(count) = length { Some(count) } else { None },
            },
            TypeKind::Function(id) => SourceType::Function {
                returns: self.describe(types, types[id].returns),
                parameters: types[id].parameters.iter().map(|&parameter| self.describe(types, parameter)).collect(),
            },
            TypeKind::Record(id) => {
                let record = &types.records[id];
                let members = record.fields.iter().map(|field| self.member(types, field)).collect();
                SourceType::Record { name: record.name, is_union: record.is_union, size: record.size, members }
            }
            TypeKind::Enum(id) => {
                let list = &types.enums[id];
                SourceType::Enum { name: list.name, size: list.underlying.size() as u8, values: list.values.clone() }
            }
        }
    }

    fn member(&mut self, types: &Types, field: &Field) -> Member {
        let bits = field.bits.map(|bits| (bits.first, bits.width));
        Member { name: field.name, ty: self.describe(types, field.ty), offset: field.offset, bits }
    }
}
