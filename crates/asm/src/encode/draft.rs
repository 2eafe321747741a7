//! The first pass: encodes everything whose size is certain, and leaves gaps for the rest.

use crate::relocation::RelocationKind;
use crate::{Access, Instruction, Item, Label, Reference, Section, SectionId, SectionKind, Target, Unit};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use iced_x86::{Code, ConditionCode, Encoder, OpKind, Register};
use optbook_base::{Diagnostic, OrderedMap, Place, Symbol};

pub struct Drafts {
    pub sections: PrimaryMap<SectionId, Draft>,
    pub labels: SecondaryMap<Label, Option<(SectionId, Position)>>,
    pub symbols: OrderedMap<Symbol, Definition>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub section: SectionId,
    pub start: Position,
    pub end: Option<Position>,
}

#[derive(Default)]
pub struct Draft {
    /// The section without its gaps.
    pub bytes: Vec<u8>,
    pub gaps: Vec<Gap>,
    pub fixups: Vec<Fixup>,
    /// Where each item starts, and then where the section ends.
    pub positions: Vec<Position>,
    pub alignment: u32,
}

/// A point in a section that stays valid while the gaps before it change size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub bytes: usize,
    pub gaps: usize,
}

pub struct Gap {
    /// Where it stands in [`Draft::bytes`].
    pub at: usize,
    pub kind: GapKind,
    pub size: u64,
    /// The total size of the gaps up to and including this one.
    pub shift: u64,
}

pub enum GapKind {
    Jump { condition: ConditionCode, target: Reference, place: Place },
    Padding { alignment: u32, max_skip: Option<u32>, fill: Option<u8> },
    Zeros,
}

/// Bytes that await the value of a reference.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub at: Position,
    pub kind: RelocationKind,
    pub reference: Reference,
    pub place: Place,
}

pub const SHORT_JUMP: u64 = 2;

impl Drafts {
    pub fn position(&self, target: Target) -> Option<(SectionId, Position)> {
        match target {
            Target::Label(label) => self.labels[label],
            Target::Symbol(name) => self.symbols.get(&name).map(|definition| (definition.section, definition.start)),
        }
    }
}

impl Draft {
    pub fn offset(&self, position: Position) -> u64 {
        (position.bytes as u64).saturating_add(position.gaps.checked_sub(1).map_or(0, |last| self.gaps[last].shift))
    }

    pub fn size(&self) -> u64 {
        self.offset(self.end())
    }

    fn end(&self) -> Position {
        Position { bytes: self.bytes.len(), gaps: self.gaps.len() }
    }

    fn gap(&mut self, kind: GapKind, size: u64) {
        self.gaps.push(Gap { at: self.bytes.len(), kind, size, shift: 0 });
    }
}

pub fn draft(unit: &Unit) -> Result<Drafts, Diagnostic> {
    let labels = SecondaryMap::with_capacity(unit.label_count());
    let mut drafts = Drafts { sections: PrimaryMap::new(), labels, symbols: OrderedMap::default() };
    let mut encoder = Encoder::new(64);
    for (id, section) in &unit.sections {
        let draft = draft_section(id, section, &mut drafts, &mut encoder)?;
        drafts.sections.push(draft);
    }
    Ok(drafts)
}

fn draft_section(
    id: SectionId,
    section: &Section,
    drafts: &mut Drafts,
    encoder: &mut Encoder,
) -> Result<Draft, Diagnostic> {
    let mut draft = Draft { alignment: 1, positions: Vec::with_capacity(section.items.len() + 1), ..Draft::default() };
    for item in &section.items {
        let here = draft.end();
        draft.positions.push(here);
        match *item {
            Item::Label(label) => drafts.labels[label] = Some((id, here)),
            Item::Symbol(name) => {
                if drafts.symbols.insert(name, Definition { section: id, start: here, end: None }).is_some() {
                    return Err(Diagnostic::general(format!("the symbol `{name}` is defined twice")));
                }
            }
            Item::End(name) => {
                if let Some(definition) = drafts.symbols.get_mut(&name).filter(|definition| definition.section == id) {
                    definition.end = Some(here);
                }
            }
            Item::Align { bytes, max_skip, fill } => {
                draft.alignment = draft.alignment.max(bytes);
                let fill = fill.or((section.kind != SectionKind::Code).then_some(0));
                draft.gap(GapKind::Padding { alignment: bytes.max(1), max_skip, fill }, 0);
            }
            Item::Bytes(ref bytes) => draft.bytes.extend_from_slice(bytes),
            Item::Zeros(count) => draft.gap(GapKind::Zeros, count),
            Item::Address { size, reference, place } => {
                let kind =
                    if reference.access == Access::Got { RelocationKind::Got } else { RelocationKind::Absolute(size) };
                draft.fixups.push(Fixup { at: here, kind, reference, place });
                draft.bytes.resize(here.bytes + usize::from(kind.size()), 0);
            }
            Item::Instruction(ref instruction) => draft_instruction(instruction, &mut draft, encoder)?,
            Item::Cfi(_) => {}
        }
    }
    draft.positions.push(draft.end());
    if section.kind == SectionKind::Zeros && (draft.bytes.iter().any(|&byte| byte != 0) || !draft.fixups.is_empty()) {
        return Err(Diagnostic::general(format!("the section `{}` can hold only zeros", section.name)));
    }
    Ok(draft)
}

fn draft_instruction(instruction: &Instruction, draft: &mut Draft, encoder: &mut Encoder) -> Result<(), Diagnostic> {
    let machine = &instruction.machine;
    let place = instruction.annotation.origin.place;
    let is_branch = machine.op0_kind() == OpKind::NearBranch64;
    if let Some(target) = instruction.address.as_deref()
        && is_branch
        && (machine.is_jmp_short_or_near() || machine.is_jcc_short_or_near())
    {
        draft.gap(GapKind::Jump { condition: machine.condition_code(), target: *target, place }, SHORT_JUMP);
        return Ok(());
    }

    let start = draft.end();
    encoder.set_buffer(std::mem::take(&mut draft.bytes));
    let encoded = encoder.encode(machine, 0);
    draft.bytes = encoder.take_buffer();
    let length = encoded.map_err(|error| Diagnostic::error(place, format!("x86-64 cannot encode this: {error}")))?;

    let is_rip_relative = machine.memory_base() == Register::RIP;
    if instruction.address.is_none() && instruction.immediate.is_none() && !is_rip_relative {
        return Ok(());
    }
    let fields = encoder.get_constant_offsets();
    if is_rip_relative {
        // iced takes the displacement for the address that it leads to.
        let field = start.bytes + fields.displacement_offset();
        draft.bytes[field..field + 4].copy_from_slice(&machine.memory_displacement32().to_le_bytes());
    }
    let mut fix = |field: usize, kind: RelocationKind, reference: Reference| {
        // The processor counts from the end of the instruction, and a relocation from its own field.
        let reference = if kind.is_relative() { reference.plus(field as i64 - length as i64) } else { reference };
        draft.fixups.push(Fixup { at: Position { bytes: start.bytes + field, ..start }, kind, reference, place });
    };
    if let Some(&reference) = instruction.address.as_deref() {
        if is_branch {
            let (size, kind) =
                if machine.is_call_near() { (4, RelocationKind::Branch) } else { (1, RelocationKind::Relative(1)) };
            fix(length - size, kind, reference);
        } else {
            fix(fields.displacement_offset(), displacement_kind(machine, reference), reference);
        }
    }
    if let Some(&reference) = instruction.immediate.as_deref() {
        let is_signed = machine.op_kinds().any(|kind| kind == OpKind::Immediate32to64);
        let kind = if is_signed {
            RelocationKind::AbsoluteSigned
        } else {
            RelocationKind::Absolute(fields.immediate_size() as u8)
        };
        fix(fields.immediate_offset(), kind, reference);
    }
    Ok(())
}

fn displacement_kind(machine: &iced_x86::Instruction, reference: Reference) -> RelocationKind {
    match (reference.access, machine.memory_base()) {
        (Access::Got, _) if machine.code() == Code::Mov_r64_rm64 => RelocationKind::GotLoad,
        (Access::Got, _) => RelocationKind::Got,
        (Access::Direct, Register::RIP) => RelocationKind::Relative(4),
        _ if machine.memory_displ_size() == 4 || machine.code() == Code::Lea_r32_m => RelocationKind::Absolute(4),
        _ => RelocationKind::AbsoluteSigned,
    }
}
