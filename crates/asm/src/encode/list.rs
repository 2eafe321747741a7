//! Reads off, from the finished layout, where each instruction and each unwinding rule fell.

use super::draft::{Draft, Drafts};
use super::padding;
use crate::dwarf::Frame;
use crate::relocation::Contents;
use crate::{
    Annotation, Cfi, Function, Item, ListedFunction, ListedInstruction, ListedRelocation, Listing, SectionId,
    SectionKind, Target, Unit,
};
use cranelift_entity::PrimaryMap;
use optbook_base::Symbol;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub fn list(unit: &Unit, drafts: &Drafts, contents: &PrimaryMap<SectionId, Contents>) -> (Listing, Vec<Frame>) {
    let by_name: FxHashMap<Symbol, &Function> =
        unit.functions.iter().map(|function| (function.name, function)).collect();
    let (mut functions, mut frames) = (Vec::new(), Vec::new());
    for (id, section) in unit.sections.iter().filter(|(_, section)| section.kind == SectionKind::Code) {
        let draft = &drafts.sections[id];
        list_frames(id, &section.items, draft, &mut frames);
        for (function, items) in extents(&section.items, &by_name) {
            functions.push(list_function(unit, id, function, items, draft, &contents[id]));
        }
    }
    (Listing { source: unit.source, functions, globals: unit.globals.clone(), types: unit.types.clone() }, frames)
}

/// Each function of a section, with the indexes of its items.
fn extents<'a>(items: &[Item], by_name: &FxHashMap<Symbol, &'a Function>) -> Vec<(&'a Function, Range<usize>)> {
    let mut extents: Vec<(&Function, Range<usize>)> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let (Item::Symbol(name) | Item::End(name)) = item else { continue };
        let starts = by_name.get(name).filter(|_| matches!(item, Item::Symbol(_)));
        if let Some((open, range)) = extents.last_mut()
            && (starts.is_some() || open.name == *name)
        {
            range.end = range.end.min(index);
        }
        extents.extend(starts.map(|function| (*function, index..items.len())));
    }
    extents
}

fn list_function(
    unit: &Unit,
    section: SectionId,
    function: &Function,
    items: Range<usize>,
    draft: &Draft,
    contents: &Contents,
) -> ListedFunction {
    let start = draft.offset(draft.positions[items.start]);
    let offset_of = |item: usize| (draft.offset(draft.positions[item]) - start) as u32;
    let size = offset_of(items.end);
    let mut instructions: Vec<ListedInstruction> = Vec::with_capacity(items.len());
    let mut labels = Vec::new();
    for index in items.start + 1..items.end {
        let mut offset = offset_of(index);
        let length = offset_of(index + 1) - offset;
        match &unit.sections[section].items[index] {
            Item::Instruction(instruction) => instructions.push(ListedInstruction {
                offset,
                length: length as u8,
                is_padding: false,
                annotation: instruction.annotation,
                address: instruction.address.clone(),
                immediate: instruction.immediate.clone(),
            }),
            Item::Align { fill: None, .. } => {
                let origin = instructions.last().map(|last| last.annotation.origin).unwrap_or_default();
                let annotation = Annotation { origin, ..Annotation::default() };
                for length in padding::executed(length.into()) {
                    let (address, immediate) = (None, None);
                    instructions.push(ListedInstruction {
                        offset,
                        length,
                        is_padding: true,
                        annotation,
                        address,
                        immediate,
                    });
                    offset += u32::from(length);
                }
            }
            Item::Label(label) => labels.push((offset, Target::Label(*label))),
            Item::Symbol(name) => labels.push((offset, Target::Symbol(*name))),
            _ => {}
        }
    }

    let first = contents.relocations.partition_point(|relocation| relocation.offset < start);
    let relocations = (contents.relocations[first..].iter())
        .take_while(|relocation| relocation.offset < start + u64::from(size))
        .map(|relocation| {
            let offset = (relocation.offset - start) as u32;
            ListedRelocation { offset, size: relocation.kind.size(), kind: relocation.kind.elf().1 }
        })
        .collect();
    let binding = unit.symbols.get(&function.name).map(|info| info.binding).unwrap_or_default();
    ListedFunction { function: function.clone(), binding, section, start, size, instructions, labels, relocations }
}

fn list_frames(section: SectionId, items: &[Item], draft: &Draft, frames: &mut Vec<Frame>) {
    let mut open = None;
    for (item, position) in items.iter().zip(&draft.positions) {
        let Item::Cfi(cfi) = *item else { continue };
        let offset = draft.offset(*position);
        match (cfi, &mut open) {
            (Cfi::StartProc, _) => open = Some(Frame { section, start: offset, size: 0, rules: Vec::new() }),
            (Cfi::EndProc, _) => {
                frames.extend(open.take().map(|frame| Frame { size: (offset - frame.start) as u32, ..frame }))
            }
            (rule, Some(frame)) => frame.rules.push(((offset - frame.start) as u32, rule)),
            (_, None) => {}
        }
    }
}
