//! Fills a laid-out section's gaps and references. What only the linker can know becomes a relocation.

use super::draft::{Drafts, Fixup, GapKind, Position, SHORT_JUMP};
use super::padding;
use super::relax::nearby;
use crate::relocation::{Base, Contents, Relocation, RelocationKind};
use crate::unit::is_temporary;
use crate::{Access, Binding, Reference, SectionId, SectionKind, Target, Unit, Value};
use iced_x86::ConditionCode;
use optbook_base::{Diagnostic, Place, Symbol};

const MAX_ALIAS_DEPTH: usize = 16;

pub struct Resolver<'a> {
    pub unit: &'a Unit,
    pub drafts: &'a Drafts,
}

/// An offset from something whose address the linker chooses, or a plain number.
#[derive(Clone, Copy)]
pub struct Located {
    pub base: Option<Base>,
    pub offset: i64,
}

impl Resolver<'_> {
    pub fn finish(&self, id: SectionId) -> Result<Contents, Diagnostic> {
        let draft = &self.drafts.sections[id];
        let mut contents = Contents::default();
        if self.unit.sections[id].kind == SectionKind::Zeros {
            return Ok(contents);
        }
        contents.bytes.reserve_exact(draft.size() as usize);
        let mut copied = 0;
        for (index, gap) in draft.gaps.iter().enumerate() {
            let bytes = &mut contents.bytes;
            bytes.extend_from_slice(&draft.bytes[copied..gap.at]);
            copied = gap.at;
            let end = bytes.len() + gap.size as usize;
            match gap.kind {
                GapKind::Zeros => bytes.resize(end, 0),
                GapKind::Padding { fill: Some(fill), .. } => bytes.resize(end, fill),
                GapKind::Padding { fill: None, .. } => padding::push(bytes, gap.size),
                GapKind::Jump { condition, target, place } => {
                    let is_short = gap.size == SHORT_JUMP;
                    push_jump_opcode(bytes, condition, is_short);
                    let field = bytes.len();
                    bytes.resize(end, 0);
                    if let Some(position) = nearby(self.unit, self.drafts, id, &target) {
                        let distance = (draft.offset(position) as i64 - end as i64).wrapping_add(target.addend);
                        store(&mut bytes[field..end], distance, true, place)?;
                    } else {
                        let at = Position { bytes: gap.at + gap.size as usize - 4, gaps: index };
                        let fixup = Fixup { at, kind: RelocationKind::Branch, reference: target.plus(-4), place };
                        self.apply(id, &fixup, &mut contents)?;
                    }
                }
            }
        }
        contents.bytes.extend_from_slice(&draft.bytes[copied..]);
        for fixup in &draft.fixups {
            self.apply(id, fixup, &mut contents)?;
        }
        contents.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(contents)
    }

    fn apply(&self, section: SectionId, fixup: &Fixup, contents: &mut Contents) -> Result<(), Diagnostic> {
        let Fixup { mut kind, reference, place, .. } = *fixup;
        let offset = self.drafts.sections[section].offset(fixup.at);
        let here = Some(Base::Section(section));
        let mut value = self.locate(reference.target, place, 0)?;
        let mut is_final = false;

        if let Some(minus) = reference.minus {
            let minus = self.locate(minus, place, 0)?;
            if minus.base.is_none() || minus.base == value.base {
                is_final = minus.base.is_some();
                value =
                    Located { base: value.base.filter(|_| !is_final), offset: value.offset.wrapping_sub(minus.offset) };
            } else if minus.base == here && !kind.is_relative() {
                // `a - b` is `a - here`, which a relocation can say, plus the known `here - b`.
                kind = RelocationKind::Relative(kind.size());
                value = self.by_name(reference, value);
                value.offset = value.offset.wrapping_add((offset as i64).wrapping_sub(minus.offset));
                is_final = true;
            } else {
                return Err(different_sections(place));
            }
        } else if kind.is_relative() && value.base == here && !self.is_exported(reference) {
            (value, is_final) = (Located { base: None, offset: value.offset.wrapping_sub(offset as i64) }, true);
        } else {
            value = self.by_name(reference, value);
        }

        let addend = value.offset.wrapping_add(reference.addend);
        let field = &mut contents.bytes[offset as usize..][..usize::from(kind.size())];
        match value.base {
            Some(base) => {
                field.fill(0);
                contents.relocations.push(Relocation { offset, kind, base, addend });
            }
            None if kind.is_relative() && !is_final => {
                return Err(Diagnostic::error(place, "this must be an address, not a number"));
            }
            None => {
                store(field, addend, !matches!(kind, RelocationKind::Absolute(_)), place)?;
            }
        }
        Ok(())
    }

    /// Whether the linker has a say in what the reference means.
    fn is_exported(&self, reference: Reference) -> bool {
        let Target::Symbol(name) = reference.target else { return false };
        reference.access == Access::Got
            || self.unit.symbols.get(&name).is_some_and(|info| info.binding != Binding::Local)
    }

    /// Prefers a symbol's own name to its section and offset: another file may override it, and maps read better.
    fn by_name(&self, reference: Reference, located: Located) -> Located {
        match (reference.target, located.base) {
            (Target::Symbol(name), Some(Base::Section(_)))
                if !is_temporary(name) || reference.access == Access::Got =>
            {
                Located { base: Some(Base::Symbol(name)), offset: 0 }
            }
            _ => located,
        }
    }

    pub fn evaluate(&self, value: Value, place: Place, depth: usize) -> Result<Located, Diagnostic> {
        let reference = match value {
            Value::Constant(offset) => return Ok(Located { base: None, offset }),
            Value::Reference(reference) => reference,
        };
        let Located { mut base, mut offset } = self.locate(reference.target, place, depth)?;
        if let Some(minus) = reference.minus {
            let minus = self.locate(minus, place, depth)?;
            if minus.base.is_some() && base.take() != minus.base {
                return Err(different_sections(place));
            }
            offset = offset.wrapping_sub(minus.offset);
        }
        Ok(Located { base, offset: offset.wrapping_add(reference.addend) })
    }

    pub fn locate(&self, target: Target, place: Place, depth: usize) -> Result<Located, Diagnostic> {
        if let Some((section, position)) = self.drafts.position(target) {
            let offset = self.drafts.sections[section].offset(position) as i64;
            return Ok(Located { base: Some(Base::Section(section)), offset });
        }
        let undefined = || Diagnostic::error(place, format!("the label `{target}` is not defined"));
        let Target::Symbol(name) = target else { return Err(undefined()) };
        match self.unit.symbols.get(&name).and_then(|info| info.alias) {
            Some(_) if depth == MAX_ALIAS_DEPTH => Err(circular(name, place)),
            Some(alias) => self.evaluate(alias, place, depth + 1),
            None if is_temporary(name) => Err(undefined()),
            None => Ok(Located { base: Some(Base::Symbol(name)), offset: 0 }),
        }
    }
}

fn circular(name: Symbol, place: Place) -> Diagnostic {
    Diagnostic::error(
        place,
        format!("`{name}` is defined by itself, or through more than {MAX_ALIAS_DEPTH} other names"),
    )
}

fn different_sections(place: Place) -> Diagnostic {
    Diagnostic::error(place, "cannot subtract addresses that are in different sections or not defined in this file")
}

fn push_jump_opcode(bytes: &mut Vec<u8>, condition: ConditionCode, is_short: bool) {
    // iced numbers the conditions as the opcodes do, after `None`.
    match ((condition as u8).checked_sub(1), is_short) {
        (None, true) => bytes.push(0xeb),
        (None, false) => bytes.push(0xe9),
        (Some(condition), true) => bytes.push(0x70 + condition),
        (Some(condition), false) => bytes.extend([0x0f, 0x80 + condition]),
    }
}

fn store(field: &mut [u8], value: i64, is_signed: bool, place: Place) -> Result<(), Diagnostic> {
    let bits = 8 * field.len();
    let limit = 1i128 << (bits - usize::from(is_signed));
    if !(-(1i128 << (bits - 1))..limit).contains(&value.into()) {
        return Err(Diagnostic::error(place, format!("the value {value} does not fit in {bits} bits")));
    }
    field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
    Ok(())
}
