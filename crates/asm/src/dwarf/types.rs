//! The tree of debug entries, and the entries that describe C types.

use crate::relocation::string;
use cranelift_entity::SecondaryMap;
use gimli::write::{AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, UnitEntryId};
use gimli::{DwAt, DwAte, DwTag};
use optbook_base::{Member, Place, SourceType, SourceTypeId, SourceTypes, Symbol};
use rustc_hash::FxHashMap;

pub struct Entries<'a> {
    pub types: &'a SourceTypes,
    dwarf: DwarfUnit,
    files: FxHashMap<Symbol, FileId>,
    type_entries: SecondaryMap<SourceTypeId, Option<UnitEntryId>>,
    /// Types that have an entry but no attributes yet. A list, since a chain of types can be deeper than the stack.
    undescribed: Vec<(SourceTypeId, UnitEntryId)>,
}

impl<'a> Entries<'a> {
    pub fn new(dwarf: DwarfUnit, types: &'a SourceTypes) -> Entries<'a> {
        Entries {
            types,
            dwarf,
            files: FxHashMap::default(),
            type_entries: SecondaryMap::new(),
            undescribed: Vec::new(),
        }
    }

    pub fn finish(mut self) -> DwarfUnit {
        while let Some((ty, entry)) = self.undescribed.pop() {
            self.describe(ty, entry);
        }
        self.dwarf
    }

    pub fn root(&self) -> UnitEntryId {
        self.dwarf.unit.root()
    }

    pub fn line_program(&mut self) -> &mut LineProgram {
        &mut self.dwarf.unit.line_program
    }

    /// The line table's entry for the file of a known place.
    pub fn file(&mut self, place: Place) -> Option<FileId> {
        let program = &mut self.dwarf.unit.line_program;
        let add = || program.add_file(LineString::String(string(&place.file)), program.default_directory(), None);
        place.is_known().then(|| *self.files.entry(place.file).or_insert_with(add))
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag, name: Option<Symbol>, declared: Place) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if let Some(name) = name {
            self.set_text(entry, gimli::DW_AT_name, &name);
        }
        self.set_place(entry, [gimli::DW_AT_decl_file, gimli::DW_AT_decl_line], declared);
        entry
    }

    pub fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_text(&mut self, entry: UnitEntryId, attribute: DwAt, text: &str) {
        self.set(entry, attribute, AttributeValue::String(string(text)));
    }

    pub fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: impl Into<u64>) {
        self.set(entry, attribute, AttributeValue::Udata(number.into()));
    }

    pub fn set_place(&mut self, entry: UnitEntryId, [file_attribute, line_attribute]: [DwAt; 2], place: Place) {
        if let Some(file) = self.file(place) {
            self.set(entry, file_attribute, AttributeValue::FileIndex(Some(file)));
            self.set_number(entry, line_attribute, place.line);
        }
    }

    pub fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    pub fn set_type(&mut self, entry: UnitEntryId, ty: SourceTypeId) {
        let tag = match self.types.get(ty) {
            // DWARF says `void` by giving no type.
            None | Some(SourceType::Void) => return,
            Some(SourceType::Bool | SourceType::Integer { .. } | SourceType::Float { .. }) => gimli::DW_TAG_base_type,
            Some(SourceType::Pointer(_)) => gimli::DW_TAG_pointer_type,
            Some(SourceType::Array { .. }) => gimli::DW_TAG_array_type,
            Some(SourceType::Record { is_union: true, .. }) => gimli::DW_TAG_union_type,
            Some(SourceType::Record { .. }) => gimli::DW_TAG_structure_type,
            Some(SourceType::Enum { .. }) => gimli::DW_TAG_enumeration_type,
            Some(SourceType::Function { .. }) => gimli::DW_TAG_subroutine_type,
        };
        let root = self.root();
        let described = *self.type_entries[ty].get_or_insert_with(|| {
            let described = self.dwarf.unit.add(root, tag);
            self.undescribed.push((ty, described));
            described
        });
        self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(described));
    }

    fn describe(&mut self, ty: SourceTypeId, entry: UnitEntryId) {
        match self.types[ty] {
            SourceType::Void => {}
            SourceType::Bool => self.describe_base(entry, "_Bool", 1, gimli::DW_ATE_boolean),
            SourceType::Integer { name, size, signed } => {
                let encoding = match (size, signed) {
                    (1, true) => gimli::DW_ATE_signed_char,
                    (1, false) => gimli::DW_ATE_unsigned_char,
                    (_, true) => gimli::DW_ATE_signed,
                    (_, false) => gimli::DW_ATE_unsigned,
                };
                self.describe_base(entry, &name, size, encoding);
            }
            SourceType::Float { name, size } => self.describe_base(entry, &name, size, gimli::DW_ATE_float),
            SourceType::Pointer(pointee) => {
                self.set_number(entry, gimli::DW_AT_byte_size, 8u8);
                self.set_type(entry, pointee);
            }
            SourceType::Array { element, length } => {
                self.set_type(entry, element);
                let range = self.dwarf.unit.add(entry, gimli::DW_TAG_subrange_type);
                if let Some(length) = length {
                    self.set_number(range, gimli::DW_AT_count, length);
                }
            }
            SourceType::Record { name, size, ref members, .. } => {
                self.describe_tagged(entry, name, size);
                members.iter().for_each(|member| self.describe_member(entry, member));
            }
            SourceType::Enum { name, size, ref values } => {
                self.describe_tagged(entry, name, size.into());
                for &(name, value) in values {
                    let enumerator = self.add(entry, gimli::DW_TAG_enumerator, Some(name), Place::default());
                    self.set(enumerator, gimli::DW_AT_const_value, AttributeValue::Sdata(value));
                }
            }
            SourceType::Function { returns, ref parameters } => {
                self.set(entry, gimli::DW_AT_prototyped, AttributeValue::FlagPresent);
                self.set_type(entry, returns);
                for &ty in parameters {
                    let parameter = self.dwarf.unit.add(entry, gimli::DW_TAG_formal_parameter);
                    self.set_type(parameter, ty);
                }
            }
        }
    }

    fn describe_base(&mut self, entry: UnitEntryId, name: &str, size: u8, encoding: DwAte) {
        self.set_text(entry, gimli::DW_AT_name, name);
        self.set_number(entry, gimli::DW_AT_byte_size, size);
        self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding));
    }

    fn describe_tagged(&mut self, entry: UnitEntryId, name: Option<Symbol>, size: u64) {
        if let Some(name) = name {
            self.set_text(entry, gimli::DW_AT_name, &name);
        }
        self.set_number(entry, gimli::DW_AT_byte_size, size);
    }

    fn describe_member(&mut self, record: UnitEntryId, member: &Member) {
        let entry = self.add(record, gimli::DW_TAG_member, member.name, Place::default());
        self.set_type(entry, member.ty);
        match member.bits {
            Some((first, width)) => {
                self.set_number(entry, gimli::DW_AT_data_bit_offset, member.offset * 8 + u64::from(first));
                self.set_number(entry, gimli::DW_AT_bit_size, width);
            }
            None => self.set_number(entry, gimli::DW_AT_data_member_location, member.offset),
        }
    }
}
