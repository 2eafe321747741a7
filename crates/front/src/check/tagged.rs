//! Structs, unions and enums.

use super::attribute::Applied;
use super::layout::{self, Member};
use super::{Checker, Entity};
use crate::limits;
use crate::report::Span;
use crate::syntax::{self, Declarator, Members, Name, TypeSpecifier};
use crate::types::{Enum, Field, IntKind, Length, Qualifiers, Record, RecordId, Type, TypeKind, Types};
use optbook_base::{Place, Scope, Symbol};
use smallvec::SmallVec;

/// The fields, by their indexes, that lead through anonymous members to a named one.
pub(super) type FieldPath = SmallVec<[(usize, Field); 2]>;

/// The names that `.` can reach in a record.
pub(super) fn field_names(types: &Types, record: &Record) -> Vec<(Symbol, Place)> {
    record.fields.iter().flat_map(|field| names_within(types, field)).collect()
}

fn names_within(types: &Types, field: &Field) -> SmallVec<[(Symbol, Place); 1]> {
    match (field.name, types.record(field.ty)) {
        (None, Some(inner)) => field_names(types, inner).into(),
        (name, _) => name.map(|name| (name, field.place)).into_iter().collect(),
    }
}

impl Checker<'_, '_> {
    /// `va_list` is an array of one record, as the ABI lays it out.
    pub(super) fn declare_va_list(&mut self) {
        let pointer = self.unit.types.pointer_to(Type::VOID);
        let fields = [
            ("gp_offset", Type::UNSIGNED, 0),
            ("fp_offset", Type::UNSIGNED, 4),
            ("overflow_arg_area", pointer, 8),
            ("reg_save_area", pointer, 16),
        ];
        let fields = fields.map(|(name, ty, offset)| {
            let (name, align) = (Some(name.into()), self.types().align(ty));
            Field { name, ty, place: Place::default(), offset, align, bits: None }
        });
        let incomplete = incomplete_record(Some("__va_list_tag".into()), Place::default(), false);
        let record = Record { is_complete: true, size: 24, align: 8, fields: fields.to_vec(), ..incomplete };
        let id = self.unit.types.records.push(record);
        self.index_fields(id, Span::default());
        self.va_list_record = self.unit.types.intern(TypeKind::Record(id));
        let list = self.unit.types.intern(TypeKind::Array(self.va_list_record, Length::Fixed(1)));
        self.names.declare("__builtin_va_list".into(), Entity::Typedef(list, Span::default()));
    }

    pub(super) fn find_field(&self, mut ty: Type, name: Symbol) -> Option<FieldPath> {
        let mut path = FieldPath::new();
        while path.last().is_none_or(|(_, field)| field.name.is_none()) {
            let TypeKind::Record(id) = self.types()[ty] else { return None };
            let index = *self.field_indexes.get(&(id, name))?;
            let field = self.types().records[id].fields[index];
            path.push((index, field));
            ty = field.ty;
        }
        Some(path)
    }

    /// Notes which field of a complete record each name leads to, and reports those that repeat.
    fn index_fields(&mut self, id: RecordId, span: Span) {
        let fields = &self.unit.types.records[id].fields;
        for (index, field) in fields.iter().enumerate() {
            for (name, place) in names_within(&self.unit.types, field) {
                if let Some(earlier) = self.field_indexes.insert((id, name), index) {
                    let message = format!("two members are called `{name}`");
                    self.report
                        .error(span, message)
                        .label(fields[earlier].place, "one is here")
                        .label(place, "and one here");
                }
            }
        }
    }

    /// The type that a tag names. `declares` says that an outer scope's tag does not count.
    fn tagged_type(
        &mut self,
        tag: Option<Name>,
        declares: bool,
        keyword: &str,
        create: impl FnOnce(&mut Types) -> TypeKind,
    ) -> Type {
        let found = tag.and_then(|tag| if declares { self.tags.get_here(tag.text) } else { self.tags.get(tag.text) });
        if let (Some(tag), Some(ty)) = (tag, found) {
            let kind =
                self.types().record(ty).map_or("enum", |record| if record.is_union { "union" } else { "struct" });
            if kind == keyword {
                return ty;
            }
            self.report.error(tag.span, format!("`{}` is already the tag of `{}`", tag.text, self.spell(ty)));
            return Type::ERROR;
        }
        let kind = create(&mut self.unit.types);
        let ty = self.unit.types.intern(kind);
        if let Some(tag) = tag {
            self.tags.declare(tag.text, ty);
            if self.body.scope == Scope::Parameter {
                let message = format!("`{keyword} {}` is first declared here, so only this function sees it", tag.text);
                self.report.warning(tag.span, message);
            }
        }
        ty
    }

    pub(super) fn record_type(&mut self, record: &syntax::Record, is_alone: bool) -> Type {
        let (name, place) = (record.tag.map(|tag| tag.text), self.report.place(record.span));
        let keyword = if record.is_union { "union" } else { "struct" };
        let ty = self.tagged_type(record.tag, is_alone || record.members.is_some(), keyword, |types| {
            TypeKind::Record(types.records.push(incomplete_record(name, place, record.is_union)))
        });
        let (TypeKind::Record(id), Some(members)) = (self.types()[ty], &record.members) else { return ty };
        let applied = self.apply(Applied::default(), &record.attributes);
        let members = self.deeper(record.span, |checker| checker.members(members, applied.packed)).unwrap_or_default();
        if self.types().is_complete(ty) {
            let (message, earlier) = (format!("`{}` is defined twice", self.spell(ty)), self.types().records[id].place);
            self.report.error(record.span, message).label(earlier, "the other definition is here");
            return ty;
        }
        self.complete_record(id, record, members, applied);
        if applied.may_alias { self.unit.types.qualified(ty, Qualifiers::MAY_ALIAS) } else { ty }
    }

    fn members(&mut self, list: &[Members], is_packed: bool) -> Vec<(Member, Span)> {
        let mut members = Vec::new();
        for item in list {
            let (specifiers, fields) = match item {
                Members::Fields(specifiers, fields) => (specifiers, fields),
                Members::StaticAssert(assertion) => {
                    self.static_assert(assertion);
                    continue;
                }
            };
            if specifiers.storage.is_some() || specifiers.is_inline {
                self.report.error(specifiers.span, "a member cannot have a storage class or `inline`");
            }
            let base = self.base_type(specifiers, false);
            let applied = self.apply(Applied { packed: is_packed, ..Applied::default() }, &specifiers.attributes);
            match &specifiers.ty {
                _ if !fields.is_empty() => {}
                TypeSpecifier::Record(record) if record.tag.is_none() => {
                    members.push((self.member(None, base, applied, specifiers.span), specifiers.span));
                }
                _ => drop(self.report.warning(specifiers.span, "this declares no member")),
            }
            members.extend(fields.iter().map(|(declarator, width)| self.field(base, applied, declarator, *width)));
        }
        members
    }

    fn field(
        &mut self,
        base: Type,
        applied: Applied,
        declarator: &Declarator,
        width: Option<syntax::ExprId>,
    ) -> (Member, Span) {
        let span = declarator.span;
        let mut ty = self.derive(base, &declarator.derivations, span);
        let applied = self.apply(applied, &declarator.attributes);
        self.check_alignas(ty, applied);
        let problem = match self.types()[ty] {
            TypeKind::Function(_) => Some("a member cannot be a function; make it a pointer to one".into()),
            _ if self.types().is_variably_modified(ty) => {
                Some("variable-length arrays in members are not supported".into())
            }
            TypeKind::Array(..) => None,
            _ if !self.types().is_complete(ty) => {
                Some(format!("this member has the incomplete type `{}`", self.spell(ty)))
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.report.error(span, problem);
            ty = Type::ERROR;
        }
        let width = width.and_then(|width| self.bit_field_width(ty, width, declarator));
        (Member { width, ..self.member(declarator.name.map(|name| name.text), ty, applied, span) }, span)
    }

    fn member(&self, name: Option<Symbol>, ty: Type, applied: Applied, span: Span) -> Member {
        let (size, align) =
            (self.types().fixed_size(ty).unwrap_or(0).min(limits::LAYOUT_BYTES + 1), self.types().align(ty));
        let place = self.report.place(span);
        Member { name, ty, place, size, align, aligned: applied.kept.aligned, is_packed: applied.packed, width: None }
    }

    fn bit_field_width(&mut self, ty: Type, width: syntax::ExprId, declarator: &Declarator) -> Option<u8> {
        let bits = self.integer_constant(width, "a bit-field's width").filter(|_| !ty.is_error())?;
        let Some(kind) = self.types().int_kind(ty) else {
            self.report.error(declarator.span, format!("a bit-field must be an integer, not `{}`", self.spell(ty)));
            return None;
        };
        let (least, most) = (i128::from(declarator.name.is_some()), if ty.is_bool() { 1 } else { 8 * kind.size() });
        if !(least..=most.into()).contains(&bits) {
            self.report.error(self.tree.exprs[width].span, format!("this bit-field's width must be {least} to {most}"));
            return None;
        }
        Some(bits as u8)
    }

    fn complete_record(
        &mut self,
        id: RecordId,
        record: &syntax::Record,
        members: Vec<(Member, Span)>,
        applied: Applied,
    ) {
        self.check_flexible_arrays(&members, record.is_union);
        let mut members: Vec<_> = members.into_iter().map(|(member, _)| member).collect();
        let types = self.types();
        let inner = |member: &Member| types.record(types.innermost_element(member.ty));
        let has_const_member =
            members.iter().any(|member| member.ty.is_const() || inner(member).is_some_and(|it| it.has_const_member));
        let depths = members.iter().filter_map(|member| Some(inner(member)?.depth + types.complexity(member.ty).0));
        let mut depth = 1 + depths.max().unwrap_or(0);
        if depth > limits::TYPE_DEPTH {
            self.report
                .error(record.span, format!("records nest too deeply: the limit is {} levels", limits::TYPE_DEPTH));
            (members, depth) = (Vec::new(), 1);
        }
        let layout::Layout { fields, size, align } =
            layout::lay_out(&members, record.is_union, record.packing, applied.kept.aligned);
        if size > limits::LAYOUT_BYTES {
            self.report.error(record.span, "this type is too large");
        }
        let (place, size) = (self.report.place(record.span), size.min(limits::LAYOUT_BYTES));
        let complete = &mut self.unit.types.records[id];
        *complete = Record { place, is_complete: true, size, align, fields, has_const_member, depth, ..*complete };
        self.index_fields(id, record.span);
    }

    fn check_flexible_arrays(&mut self, members: &[(Member, Span)], is_union: bool) {
        for (index, (member, span)) in members.iter().enumerate() {
            let is_flexible = matches!(self.types()[member.ty], TypeKind::Array(_, Length::Unknown));
            if is_flexible && (is_union || index == 0 || index + 1 < members.len()) {
                self.report
                    .error(*span, "an array without a length must be the last member of a struct that has others");
            }
        }
    }

    pub(super) fn enum_type(&mut self, enumeration: &syntax::Enum) -> Type {
        let name = enumeration.tag.map(|tag| tag.text);
        let ty = self.tagged_type(enumeration.tag, enumeration.enumerators.is_some(), "enum", |types| {
            let incomplete = Enum { name, is_complete: false, underlying: IntKind::UnsignedInt, values: Vec::new() };
            TypeKind::Enum(types.enums.push(incomplete))
        });
        let TypeKind::Enum(id) = self.types()[ty] else { return ty };
        let fixed = enumeration.underlying.as_ref().and_then(|specifiers| {
            let underlying = self.base_type(specifiers, false);
            let kind = self.types().int_kind(underlying).filter(|&kind| kind != IntKind::Bool);
            if kind.is_none() && !underlying.is_error() {
                self.report.error(specifiers.span, "an enum must be based on an integer type other than `bool`");
            }
            kind
        });
        if let Some(kind) = fixed {
            (self.unit.types.enums[id].underlying, self.unit.types.enums[id].is_complete) = (kind, true);
        }
        let Some(enumerators) = &enumeration.enumerators else { return ty };
        let values = self.enumerators(enumerators, fixed);
        if !self.types().enums[id].values.is_empty() {
            self.report.error(enumeration.span, format!("`{}` is defined twice", self.spell(ty)));
        }
        let is_packed = self.apply(Applied::default(), &enumeration.attributes).packed;
        let holds_all = |kind: &IntKind| values.iter().all(|&value| fits(value, *kind));
        let candidates = &UNDERLYING[if is_packed { 0 } else { 4 }..];
        let underlying = fixed.or_else(|| candidates.iter().copied().find(holds_all)).unwrap_or(IntKind::Long);
        for ((name, _), &value) in enumerators.iter().zip(&values) {
            if !fits(value, IntKind::Int) {
                self.names.declare(name.text, Entity::Enumerator(value as i64, Type::int(underlying), name.span));
            }
        }
        let values = enumerators.iter().zip(values).map(|((name, _), value)| (name.text, value as i64)).collect();
        self.unit.types.enums[id] = Enum { name, is_complete: true, underlying, values };
        ty
    }

    /// Declares each enumerator, and gives their values.
    fn enumerators(&mut self, list: &[(Name, Option<syntax::ExprId>)], fixed: Option<IntKind>) -> Vec<i128> {
        let (mut next, mut kind) = (0, fixed.unwrap_or(IntKind::Int));
        let values = list.iter().map(|&(name, given)| {
            let given = given.and_then(|given| self.integer_constant(given, "an enumerator's value"));
            let value = given.unwrap_or(next);
            if given.is_some() && fixed.is_none() {
                let kinds = [IntKind::Int, IntKind::UnsignedInt, IntKind::Long];
                kind = kinds.into_iter().find(|&kind| fits(value, kind)).unwrap_or(IntKind::UnsignedLong);
            }
            if !fits(value, kind) {
                self.report.error(name.span, format!("the value of `{}` does not fit in `{}`", name.text, kind.name()));
            }
            self.declare(name, Entity::Enumerator(kind.wrap(value as i64), Type::int(kind), name.span));
            next = value + 1;
            value
        });
        values.collect()
    }
}

/// An enum has the first of these that holds all its values. Only a packed one is smaller than an `int`.
const UNDERLYING: [IntKind; 8] = {
    use IntKind::*;
    [UnsignedChar, SignedChar, UnsignedShort, Short, UnsignedInt, Int, UnsignedLong, Long]
};

pub(super) fn fits(value: i128, kind: IntKind) -> bool {
    super::constant::exact(kind.wrap(value as i64), kind) == value
}

fn incomplete_record(name: Option<Symbol>, place: Place, is_union: bool) -> Record {
    let fields = Vec::new();
    Record { name, place, is_union, is_complete: false, size: 0, align: 1, fields, has_const_member: false, depth: 1 }
}
