//! Turns a unit into a relocatable ELF object, in four steps: draft each section's bytes, choose the sizes of
//! jumps and padding, fill in the references, and write the file.

mod draft;
mod elf;
mod list;
mod padding;
mod relax;
mod resolve;

use crate::relocation::Contents;
use crate::{Listing, SectionId, SectionKind, Unit, dwarf};
use cranelift_entity::PrimaryMap;
use optbook_base::Diagnostic;

/// The most bytes that an object's sections may hold, not counting zeroed ones such as `.bss`.
pub const MAX_OBJECT_SIZE: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct EncodeOptions<'a> {
    /// `-g`: describe lines, functions, types and variables in DWARF. Unwind tables are always written.
    pub debug: bool,
    /// The directory that relative file names start from, for the debugger. Empty means `.`.
    pub directory: &'a str,
    /// The name and contents of a section that no linker copies into the executable, such as the IR for `-flto`.
    pub extra_section: Option<(&'a str, &'a [u8])>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub bytes: Vec<u8>,
    pub listing: Listing,
}

pub fn encode(unit: &Unit, options: &EncodeOptions) -> Result<Object, Diagnostic> {
    let mut drafts = draft::draft(unit)?;
    relax::relax(unit, &mut drafts);
    let loaded = drafts.sections.iter().filter(|(id, _)| unit.sections[*id].kind != SectionKind::Zeros);
    if loaded.fold(0, |total: u64, (_, draft)| total.saturating_add(draft.size())) > MAX_OBJECT_SIZE {
        let limit = MAX_OBJECT_SIZE >> 20;
        return Err(Diagnostic::general(format!("{} has more than {limit} MiB of code and data", unit.source)));
    }

    let resolver = resolve::Resolver { unit, drafts: &drafts };
    let contents: PrimaryMap<SectionId, Contents> =
        unit.sections.keys().map(|id| resolver.finish(id)).collect::<Result<_, _>>()?;
    let (listing, frames) = list::list(unit, &drafts, &contents);

    let mut tables = dwarf::unwind_table(&frames)?;
    if options.debug {
        tables.extend(dwarf::debug_sections(unit, &listing, options.directory)?);
    }
    let bytes = elf::write(&resolver, &contents, &tables, options.extra_section)?;
    Ok(Object { bytes, listing })
}
