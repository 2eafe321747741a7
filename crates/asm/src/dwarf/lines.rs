//! The line table: which line of which file each instruction serves.

use super::types::Entries;
use crate::ListedFunction;
use crate::relocation::string;
use gimli::write::{Address, LineProgram, LineString};
use gimli::{Encoding, LineEncoding};
use optbook_base::{Cause, Symbol};

pub fn program(encoding: Encoding, directory: &str, source: Symbol) -> LineProgram {
    let text = |text: &str| LineString::String(string(text));
    LineProgram::new(encoding, LineEncoding::default(), text(directory), None, text(&source), None)
}

pub fn add_function(entries: &mut Entries, address: Address, function: &ListedFunction) {
    // A breakpoint on the function belongs where its parameters can be printed.
    let body = (function.instructions.iter())
        .find(|instruction| !matches!(instruction.annotation.origin.cause, Cause::Prologue | Cause::Parameter))
        .map_or(0, |instruction| instruction.offset);

    let mut last = None;
    for instruction in &function.instructions {
        let own =
            Some(instruction.annotation.origin.place).filter(|place| place.is_known() && instruction.offset >= body);
        let place = own.or(last).unwrap_or(function.function.place);
        let starts_body = instruction.offset == body;
        let Some(file) = entries.file(place).filter(|_| last != Some(place) || starts_body) else { continue };
        let program = entries.line_program();
        if last.is_none() {
            program.begin_sequence(Some(address));
        }
        let row = program.row();
        (row.address_offset, row.file) = (instruction.offset.into(), file);
        (row.line, row.column, row.prologue_end) = (place.line.into(), place.column.into(), starts_body);
        program.generate_row();
        last = Some(place);
    }
    if last.is_some() {
        entries.line_program().end_sequence(function.size.into());
    }
}
