//! Leaves the records of dropped functions out of an `.eh_frame` section.
//!
//! The section is a list of records, each a length and then a word that is zero in a common record (CIE). In a
//! function's record (FDE) that word is the distance back to its common record, and the function's address follows.

use crate::resolve::{BySection, Program, SectionId, SymbolId};
use object::LittleEndian as LE;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// What remains of one section.
#[derive(Default)]
pub struct Trimmed {
    pub bytes: Vec<u8>,
    /// Each remaining record's old extent and new start.
    records: Vec<(Range<usize>, usize)>,
}

impl Trimmed {
    /// `None` if the section is damaged.
    pub fn new(program: &Program, kept: &BySection<bool>, id: SectionId) -> Option<Trimmed> {
        let section = program.section(id);
        let live_addresses: FxHashSet<u64> = (section.relocations.iter())
            .filter(|relocation| {
                let function = SymbolId { file: id.file, index: relocation.r_sym(LE, false) as usize };
                program.home(function).is_some_and(|home| kept[home])
            })
            .map(|relocation| relocation.r_offset.get(LE))
            .collect();

        let word = |at: usize| Some(u32::from_le_bytes(*section.data.get(at..)?.first_chunk()?) as usize);
        let (mut trimmed, mut start) = (Trimmed::default(), 0);
        while let Some(length) = word(start).filter(|length| *length >= 4) {
            let (record, back) = (start..start + 4 + length, word(start + 4)?);
            if back == 0 || live_addresses.contains(&(start as u64 + 8)) {
                let new_start = trimmed.bytes.len();
                trimmed.bytes.extend(section.data.get(record.clone())?);
                if back != 0 {
                    let common = trimmed.moved((start + 4).checked_sub(back)?)?;
                    trimmed.bytes[new_start + 4..][..4]
                        .copy_from_slice(&((new_start + 4 - common) as u32).to_le_bytes());
                }
                trimmed.records.push((record.clone(), new_start));
            }
            start = record.end;
        }
        Some(trimmed)
    }

    /// Where the byte at an old offset went, if it remains.
    pub fn moved(&self, offset: usize) -> Option<usize> {
        let (old, new_start) = self.records.get(self.records.partition_point(|(old, _)| old.end <= offset))?;
        Some(new_start + offset.checked_sub(old.start)?)
    }
}
