//! Unwind tables and debug information, written through gimli. They describe finished code and never change it.

mod lines;
mod scopes;
mod table;
mod types;
mod unwind;

pub use table::Table;
pub use unwind::{Frame, register_by_number, unwind_table};

use crate::relocation::Base;
use crate::{Binding, Listing, Unit};
use gimli::write::{AttributeValue, DwarfUnit, Expression, Sections};
use gimli::{Encoding, Format};
use optbook_base::Diagnostic;
use table::{Bases, TableWriter};
use types::Entries;

/// In version 4 a linker can blank the ranges of dropped code in a way that every reader skips.
const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

pub fn debug_sections(unit: &Unit, listing: &Listing, directory: &str) -> Result<Vec<Table>, Diagnostic> {
    let directory = if directory.is_empty() { "." } else { directory };
    let mut dwarf = DwarfUnit::new(ENCODING);
    dwarf.unit.line_program = lines::program(ENCODING, directory, unit.source);
    let mut entries = Entries::new(dwarf, &unit.types);
    let mut bases = Bases::default();

    let root = entries.root();
    entries.set_text(root, gimli::DW_AT_producer, concat!("optbook ", env!("CARGO_PKG_VERSION")));
    let language = if unit.types.is_empty() { gimli::DW_LANG_Mips_Assembler } else { gimli::DW_LANG_C11 };
    entries.set(root, gimli::DW_AT_language, AttributeValue::Language(language));
    entries.set_text(root, gimli::DW_AT_name, &unit.source);
    entries.set_text(root, gimli::DW_AT_comp_dir, directory);

    for global in &unit.globals {
        let entry = entries.add(root, gimli::DW_TAG_variable, Some(global.name), global.place);
        entries.set_type(entry, global.ty);
        if unit.symbols.get(&global.symbol).is_some_and(|info| info.binding != Binding::Local) {
            entries.set(entry, gimli::DW_AT_external, AttributeValue::FlagPresent);
        }
        let mut location = Expression::new();
        location.op_addr(bases.address(Base::Symbol(global.symbol), 0));
        entries.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
    }
    scopes::add_functions(&mut entries, &mut bases, &listing.functions);
    for function in &listing.functions {
        lines::add_function(&mut entries, bases.address(Base::Section(function.section), function.start), function);
    }

    let mut sections = Sections::new(TableWriter::default());
    entries.finish().write(&mut sections).map_err(table::unwritable)?;
    let mut tables = Vec::new();
    sections.for_each_mut(|id, writer| {
        tables.extend(std::mem::take(writer).finish(id, &bases));
        Ok::<_, Diagnostic>(())
    })?;
    Ok(tables)
}
