//! Initializers (C17 6.7.9): nested, elided and designated lists become one flat list of stores.

use super::Checker;
use super::constant::Rules;
use super::conversion::Purpose;
use super::declaration::Source;
use crate::limits::{self, with_stack};
use crate::report::Span;
use crate::syntax::{self, Designator};
use crate::typed::{ExprId, Initializer, Part, PartValue};
use crate::types::{Bits, Field, Length, Type, TypeKind};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) struct Filled {
    /// An array that had no length has one now.
    pub ty: Type,
    pub initializer: Initializer,
    /// The offset past the last byte that is stored.
    pub end: u64,
}

/// An object, or a piece of one.
#[derive(Clone, Copy)]
struct Slot {
    ty: Type,
    offset: u64,
    bits: Option<Bits>,
}

/// An aggregate that a list is filling, and which of its elements or fields is next.
#[derive(Clone, Copy)]
struct Cursor {
    aggregate: Slot,
    index: u64,
}

/// The elements that `[first ... last]` fills besides the last one.
struct Repeat {
    last: Slot,
    copies: u64,
}

/// The stores so far, by their first bit and then longest first, so a later one can replace those that it covers.
#[derive(Default)]
struct Stores {
    parts: BTreeMap<(u64, Reverse<u64>), Part>,
    /// The bit past all that was ever stored.
    end: u64,
    /// The member in use of each union, by the union's offset and type.
    members: FxHashMap<(u64, Type), u64>,
    /// Assignments to hidden locals, which must run before any store.
    setup: Vec<ExprId>,
}

impl Stores {
    /// The keys of the stores that lie within `length` bits from `start`.
    fn within(&self, start: u64, length: u64) -> Vec<(u64, Reverse<u64>)> {
        let keys = self.parts.range((start, Reverse(length))..).map(|(key, _)| *key);
        keys.take_while(|(first, _)| *first < start + length).collect()
    }

    fn clear(&mut self, start: u64, length: u64) {
        if start < self.end {
            for key in self.within(start, length) {
                self.parts.remove(&key);
            }
        }
    }

    fn insert(&mut self, part: Part, length: u64) {
        let start = 8 * part.offset + part.bits.map_or(0, |bits| bits.first.into());
        self.clear(start, length);
        self.end = self.end.max(start + length);
        self.parts.insert((start, Reverse(length)), part);
    }
}

impl Checker<'_, '_> {
    pub(super) fn source_span(&self, source: Source) -> Span {
        match source {
            Source::Written(syntax::Initializer::Expr(expr)) => self.tree.exprs[*expr].span,
            Source::Written(syntax::Initializer::List(_, span)) => *span,
            Source::Checked(value) => self.spans[value],
        }
    }

    pub(super) fn initializer(&mut self, mut ty: Type, source: Source, span: Span) -> Filled {
        match self.types()[ty] {
            TypeKind::Array(element, _)
                if self.types().fixed_size(ty).and(self.types().fixed_size(element)).is_none() =>
            {
                self.report
                    .error(span, "a variable-length array cannot have an initializer")
                    .help("use a loop or `memset`");
                ty = Type::ERROR;
            }
            TypeKind::Array(..) => {}
            _ if !self.types().is_complete(ty) => {
                self.report
                    .error(span, format!("cannot initialize an object of the incomplete type `{}`", self.spell(ty)));
                ty = Type::ERROR;
            }
            _ => {}
        }
        let whole = Slot { ty, offset: 0, bits: None };
        if let Source::Written(&syntax::Initializer::Expr(expr)) = source
            && !self.types().is_array(ty)
        {
            let value = self.operand(expr);
            return self.single_value(ty, value);
        }
        let mut stores = Stores::default();
        let count = match source {
            Source::Written(written) => self.fill(whole, written, &mut stores),
            Source::Checked(value) => return self.single_value(ty, value),
        };
        if let TypeKind::Array(element, Length::Unknown) = self.types()[ty] {
            ty = self.unit.types.intern(TypeKind::Array(element, Length::Fixed(count)));
        }
        let mut values = stores.parts.values_mut().map(|part| &mut part.value);
        if let Some(PartValue::Expr(first)) = values.find(|value| matches!(value, PartValue::Expr(_))) {
            *first = self.sequence(&stores.setup, *first);
        }
        let (mut covered, mut end) = (0, 0);
        for (&(start, Reverse(length)), part) in &stores.parts {
            covered += if start >= end && part.bits.is_none() { length } else { 0 };
            end = end.max(start + length);
        }
        let clear_first = covered < 8 * self.meaningful_bytes(ty);
        let initializer = Initializer { clear_first, parts: stores.parts.into_values().collect() };
        Filled { ty, initializer, end: end.div_ceil(8) }
    }

    fn single_value(&mut self, ty: Type, value: ExprId) -> Filled {
        let value = PartValue::Expr(self.convert_as_assigned(value, ty, Purpose::Initializer));
        let initializer = Initializer { clear_first: false, parts: vec![Part { offset: 0, bits: None, value }] };
        Filled { ty, initializer, end: self.bytes_of(ty) }
    }

    fn bytes_of(&self, ty: Type) -> u64 {
        self.types().fixed_size(ty).unwrap_or(0).min(limits::LAYOUT_BYTES)
    }

    /// The size of `ty` without the padding of a small, flat struct, which a full initializer need not clear.
    fn meaningful_bytes(&self, ty: Type) -> u64 {
        const MOST_FIELDS: usize = 16;
        let is_plain = |field: &Field| field.bits.is_none() && self.types().is_scalar(field.ty);
        match self.types().record(ty).filter(|record| !record.is_union && record.fields.len() <= MOST_FIELDS) {
            Some(record) if record.fields.iter().all(is_plain) => {
                record.fields.iter().map(|it| self.bytes_of(it.ty)).sum()
            }
            _ => self.bytes_of(ty),
        }
    }

    /// Initializes all of `slot`. For an array, gives how many elements that takes.
    fn fill(&mut self, slot: Slot, initializer: &syntax::Initializer, stores: &mut Stores) -> u64 {
        let (items, span) = match *initializer {
            syntax::Initializer::List(ref items, span) => (items, span),
            syntax::Initializer::Expr(expr) => {
                if let Some(string) = self.string_span(expr).filter(|_| self.is_text_array(slot.ty)) {
                    return self.store_string(slot, string, stores);
                }
                let value = self.operand(expr);
                if self.types().is_array(slot.ty) && !self.ty(value).is_error() {
                    self.report.error(self.spans[value], "an array needs a list in braces as its initializer");
                } else {
                    self.store(slot, value, stores);
                }
                return 1;
            }
        };
        let is_string = |item: &syntax::Initializer| matches!(*item, syntax::Initializer::Expr(it) if self.string_span(it).is_some());
        let is_aggregate = matches!(self.types()[slot.ty], TypeKind::Array(..) | TypeKind::Record(_));
        match &items[..] {
            _ if slot.ty.is_error() => 0,
            [(designators, first), others @ ..]
                if !is_aggregate || designators.is_empty() && is_string(first) && self.is_text_array(slot.ty) =>
            {
                if !designators.is_empty() {
                    self.report.error(span, format!("`{}` has no elements or members to name", self.spell(slot.ty)));
                }
                if let Some((_, extra)) = others.first() {
                    self.warn_about_excess(extra, slot.ty);
                }
                with_stack(|| self.fill(slot, first, stores))
            }
            [] if !is_aggregate => {
                let zero = self.int(0, Type::INT, span);
                self.store(slot, zero, stores);
                1
            }
            _ => with_stack(|| self.fill_aggregate(slot, items, stores)),
        }
    }

    fn fill_aggregate(
        &mut self,
        slot: Slot,
        items: &[(Vec<Designator>, syntax::Initializer)],
        stores: &mut Stores,
    ) -> u64 {
        stores.clear(8 * slot.offset, 8 * self.bytes_of(slot.ty));
        let mut path = vec![Cursor { aggregate: slot, index: 0 }];
        let mut count = 0;
        for (designators, item) in items {
            let mut repeats = Vec::new();
            if !designators.is_empty() && self.designate(&mut path, designators, &mut repeats, stores).is_none() {
                break;
            }
            if self.place_item(&mut path, item, stores).is_none() {
                self.warn_about_excess(item, slot.ty);
                continue;
            }
            for repeat in repeats.iter().rev() {
                self.repeat(repeat, stores, self.source_span(Source::Written(item)));
            }
            count = count.max(path[0].index + 1);
            self.step(&mut path);
        }
        count
    }

    /// Puts one item of a list at the cursor. An expression goes down into aggregates whose braces were left out.
    fn place_item(&mut self, path: &mut Vec<Cursor>, item: &syntax::Initializer, stores: &mut Stores) -> Option<()> {
        let mut value = None;
        loop {
            let slot = self.next_slot(path, stores)?;
            let is_aggregate = matches!(self.types()[slot.ty], TypeKind::Array(..) | TypeKind::Record(_));
            match *item {
                syntax::Initializer::Expr(expr) if self.string_span(expr).is_none() => {
                    let value = *value.get_or_insert_with(|| self.operand(expr));
                    if !is_aggregate || self.types().compatible_unqualified(self.ty(value), slot.ty) {
                        self.store(slot, value, stores);
                        return Some(());
                    }
                }
                syntax::Initializer::Expr(_) if is_aggregate && !self.is_text_array(slot.ty) => {}
                _ => {
                    self.fill(slot, item, stores);
                    return Some(());
                }
            }
            let inner = Cursor { aggregate: slot, index: 0 };
            if self.slot_at(inner).is_none() {
                // As in gcc, an aggregate with nothing in it uses up the item.
                self.warn_about_excess(item, slot.ty);
                return Some(());
            }
            path.push(inner);
        }
    }

    /// The slot at the cursor, after leaving any inner aggregates that are full.
    fn next_slot(&self, path: &mut Vec<Cursor>, stores: &mut Stores) -> Option<Slot> {
        loop {
            let cursor = path.last_mut()?;
            let fields = self.types().record(cursor.aggregate.ty).map_or(&[][..], |record| &record.fields);
            while fields.get(cursor.index as usize).is_some_and(|field| field.name.is_none() && field.bits.is_some()) {
                cursor.index += 1;
            }
            if let Some(slot) = self.enter(*cursor, stores) {
                return Some(slot);
            }
            if path.len() == 1 {
                return None;
            }
            path.pop();
            self.step(path);
        }
    }

    fn slot_at(&self, Cursor { aggregate, index }: Cursor) -> Option<Slot> {
        let (ty, offset, bits) = match self.types()[aggregate.ty] {
            TypeKind::Array(_, Length::Fixed(length)) if index >= length => return None,
            TypeKind::Array(element, _) => (element, index.saturating_mul(self.bytes_of(element)), None),
            _ => self.types().record(aggregate.ty)?.fields.get(index as usize).map(|it| (it.ty, it.offset, it.bits))?,
        };
        let offset = aggregate.offset.saturating_add(offset);
        (offset <= limits::LAYOUT_BYTES).then_some(Slot { ty, offset, bits })
    }

    /// The slot at the cursor. Turning to another member of a union forgets what the union held.
    fn enter(&self, cursor: Cursor, stores: &mut Stores) -> Option<Slot> {
        let (slot, Slot { ty, offset, .. }) = (self.slot_at(cursor)?, cursor.aggregate);
        if self.is_union(ty) && stores.members.insert((offset, ty), cursor.index).is_some_and(|old| old != cursor.index)
        {
            stores.clear(8 * offset, 8 * self.bytes_of(ty));
        }
        Some(slot)
    }

    fn is_union(&self, ty: Type) -> bool {
        self.types().record(ty).is_some_and(|record| record.is_union)
    }

    /// Moves past the slot at the cursor. A union has room for only one.
    fn step(&self, path: &mut [Cursor]) {
        if let Some(cursor) = path.last_mut() {
            cursor.index = if self.is_union(cursor.aggregate.ty) { u32::MAX.into() } else { cursor.index + 1 };
        }
    }

    /// Moves the cursor to the slot that some designators name.
    fn designate(
        &mut self,
        path: &mut Vec<Cursor>,
        designators: &[Designator],
        repeats: &mut Vec<Repeat>,
        stores: &mut Stores,
    ) -> Option<()> {
        let mut slot = path[0].aggregate;
        path.clear();
        for designator in designators {
            let (indexes, copies) = match *designator {
                Designator::Member(name) => {
                    (self.field_path(slot.ty, name)?.iter().map(|(index, _)| *index as u64).collect(), 0)
                }
                Designator::Index(first, last) => {
                    let start = self.designated_index(slot, first)?;
                    let end = last.map_or(Some(start), |last| self.designated_index(slot, last))?;
                    if end < start {
                        self.report.error(self.tree.exprs[first].span, "this range is empty");
                    }
                    (vec![end], end.checked_sub(start)?)
                }
            };
            for index in indexes {
                let cursor = Cursor { aggregate: slot, index };
                path.push(cursor);
                slot = self.enter(cursor, stores)?;
            }
            repeats.extend((copies > 0).then_some(Repeat { last: slot, copies }));
        }
        Some(())
    }

    fn designated_index(&mut self, array: Slot, index: syntax::ExprId) -> Option<u64> {
        let (span, value) = (self.tree.exprs[index].span, self.integer_constant(index, "this index")?);
        let is_inside =
            |&index: &u64| index <= limits::LAYOUT_BYTES && self.slot_at(Cursor { aggregate: array, index }).is_some();
        let index = u64::try_from(value).ok().filter(|index| self.types().is_array(array.ty) && is_inside(index));
        if index.is_none() && !array.ty.is_error() {
            self.report.error(span, format!("`{}` has no element {value}", self.spell(array.ty)));
        }
        index
    }

    /// Copies the last element of a range to the others. A value that is not constant is worked out only once.
    fn repeat(&mut self, &Repeat { last, copies }: &Repeat, stores: &mut Stores, span: Span) {
        let size = self.bytes_of(last.ty);
        let keys = stores.within(8 * last.offset, 8 * size);
        let words = keys.iter().map(|(_, Reverse(bits))| bits.div_ceil(64).clamp(1, limits::RANGE_ELEMENTS)).sum();
        self.range_elements = self.range_elements.saturating_add(copies.saturating_mul(words));
        if self.range_elements > limits::RANGE_ELEMENTS {
            self.report.error(span, format!("ranges fill too many elements: the limit is {}", limits::RANGE_ELEMENTS));
            return;
        }
        stores.clear(8 * (last.offset - copies * size), 8 * copies * size);
        for key @ (_, Reverse(length)) in keys {
            let Some(mut part) = stores.parts.remove(&key) else { continue };
            if let PartValue::Expr(value) = part.value
                && self.body.name.is_some()
                && self.evaluate(value, Rules::Initializer).is_none()
                && (self.types().is_scalar(self.ty(value)) || self.has_side_effects(value))
            {
                let (local, assignment) = self.temporary(value);
                stores.setup.push(assignment);
                part.value = PartValue::Expr(self.read(local, span));
            }
            for back in (0..=copies).rev() {
                stores.insert(Part { offset: part.offset - back * size, ..part.clone() }, length);
            }
        }
    }

    fn store(&mut self, slot: Slot, value: ExprId, stores: &mut Stores) {
        // `{0}` is the way to zero anything, a `long double` included.
        if slot.ty.unqualified() == Type::LONG_DOUBLE && self.integer_value(value, Rules::Folding) == Some(0) {
            return;
        }
        let value = self.convert_as_assigned(value, slot.ty, Purpose::Initializer);
        let length = slot.bits.map_or(8 * self.bytes_of(slot.ty), |bits| bits.width.into());
        stores.insert(Part { offset: slot.offset, bits: slot.bits, value: PartValue::Expr(value) }, length);
    }

    /// Whether a string literal is taken as the whole initializer of `ty`.
    fn is_text_array(&self, ty: Type) -> bool {
        matches!(self.types()[ty], TypeKind::Array(element, _) if self.types().is_integer(element))
    }

    /// Gives the number of elements in the string.
    fn store_string(&mut self, slot: Slot, string: Span, stores: &mut Stores) -> u64 {
        let (Some(mut text), TypeKind::Array(element, length)) = (self.report.string(string), self.types()[slot.ty])
        else {
            return 1;
        };
        let unit = text.element.size();
        let count = text.bytes.len() as u64 / unit;
        let is_narrow = unit == 1 && self.bytes_of(element) == 1 && !element.is_bool();
        if !is_narrow && !self.types().compatible_unqualified(element, Type::int(text.element)) {
            let message =
                format!("a string of `{}` cannot fill an array of `{}`", text.element.name(), self.spell(element));
            self.report.error(string, message);
            return 1;
        }
        if let Length::Fixed(length) = length {
            if count - 1 > length {
                self.report.warning(string, format!("this string is too long for `{}`", self.spell(slot.ty)));
            }
            text.bytes.truncate((length * unit) as usize);
            stores.clear(8 * slot.offset, 8 * length * unit);
        }
        let bits = 8 * text.bytes.len() as u64;
        stores.insert(Part { offset: slot.offset, bits: None, value: PartValue::Bytes(text.bytes) }, bits);
        count
    }

    fn warn_about_excess(&mut self, item: &syntax::Initializer, ty: Type) {
        let span = self.source_span(Source::Written(item));
        self.report.warning(span, format!("`{}` has no room for this value, so it is dropped", self.spell(ty)));
    }
}
