//! Where the members of a record lie, by the System V ABI and gcc's rules for packing.

use crate::types::{Bits, Field, Type};
use optbook_base::{Place, Symbol};

/// A member that has no offset yet.
pub(super) struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub place: Place,
    pub size: u64,
    /// Its type's alignment.
    pub align: u64,
    /// What `aligned` or `_Alignas` asks for.
    pub aligned: Option<u64>,
    pub is_packed: bool,
    pub width: Option<u8>,
}

pub(super) struct Layout {
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u64,
}

/// `packing` is the cap that `#pragma pack` puts on alignments, and `aligned` the least for the whole record.
pub(super) fn lay_out(members: &[Member], is_union: bool, packing: Option<u64>, aligned: Option<u64>) -> Layout {
    let mut record_align = aligned.unwrap_or(1);
    let mut end = 0u64;
    let mut starts = Vec::with_capacity(members.len());
    for member in members {
        let capped = |align: u64| align.min(packing.unwrap_or(u64::MAX));
        let asked = member.aligned.unwrap_or(1);
        // Under `#pragma pack`, gcc lets even a packed bit-field's type align the record.
        let ignores_type = member.is_packed && !(member.width.is_some() && packing.is_some());
        let align = capped(if ignores_type { asked } else { asked.max(member.align) });
        let next = if is_union { 0 } else { end };
        let start = match member.width.map(u64::from) {
            None => next.next_multiple_of(8 * align),
            Some(0) => next.next_multiple_of(8 * member.align),
            Some(width) => {
                let next = member.aligned.map_or(next, |_| next.next_multiple_of(8 * capped(asked)));
                let straddles = next % (8 * member.align) + width > 8 * member.size;
                let moves = straddles && !member.is_packed && packing.is_none();
                if moves { next.next_multiple_of(8 * member.align) } else { next }
            }
        };
        // The cap keeps the sum from overflowing. The caller refuses a record that large.
        end = end.max(start + member.width.map_or(8 * member.size, u64::from)).min(1 << 62);
        if member.name.is_some() || member.width.is_none() {
            record_align = record_align.max(align);
        }
        starts.push((start, align));
    }
    let size = end.div_ceil(8).next_multiple_of(record_align);
    let fields =
        members.iter().zip(starts).filter(|(member, _)| member.width != Some(0)).map(|(member, (start, align))| {
            let (offset, bits) = member.width.map(|width| storage_unit(start, width, size)).unzip();
            Field {
                name: member.name,
                ty: member.ty,
                place: member.place,
                offset: offset.unwrap_or(start / 8),
                align,
                bits,
            }
        });
    Layout { fields: fields.collect(), size, align: record_align }
}

/// The smallest aligned unit that holds a bit-field and lies within the record, or else just the bytes that it touches.
fn storage_unit(start: u64, width: u8, record_size: u64) -> (u64, Bits) {
    let (first, end) = (start / 8, (start + u64::from(width)).div_ceil(8));
    let mut units = [1, 2, 4, 8].into_iter().map(|bytes| (first - first % bytes, bytes));
    let unit = units.find(|(offset, bytes)| (end..=record_size).contains(&(offset + bytes)));
    let (offset, bytes) = unit.unwrap_or((first, end - first));
    (offset, Bits { first: (start - 8 * offset) as u8, width, bytes: bytes as u8 })
}
