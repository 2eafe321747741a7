//! From addresses in an executable back to the functions, lines and variables of the source.

use crate::value::Typed;
use iced_x86::{ConstantOffsets, Decoder, DecoderOptions, Instruction};
use object::{Object, ObjectSection};
use optbook_asm::{GlobalVariable, ListedFunction, ListedInstruction, Listing};
use optbook_base::{Place, Sources, Symbol, VariableId};
use optbook_machine::Executable;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub struct CodeMap {
    pub executable: Executable,
    pub bytes: Arc<[u8]>,
    pub sources: Sources,
    pub listings: Vec<Arc<Listing>>,
    /// In order of address.
    pub functions: Vec<PlacedFunction>,
    pub globals: Vec<PlacedGlobal>,
    /// The executable's own line table, for code that we did not compile or assemble.
    debug_lines: OnceLock<Vec<(Range<u64>, Place)>>,
    line_starts: OnceLock<FxHashMap<Symbol, Vec<usize>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    Library,
    Harness,
}

#[derive(Clone)]
pub struct PlacedFunction {
    pub name: Symbol,
    pub addresses: Range<u64>,
    pub owner: Owner,
    /// Its listing, and its index there.
    pub listed: Option<(usize, usize)>,
}

pub struct PlacedGlobal {
    pub address: u64,
    /// Its listing, and its index there.
    pub listed: (usize, usize),
}

/// One instruction, with the tables that its annotation refers to.
#[derive(Clone, Copy)]
pub struct Annotated<'a> {
    pub listing: &'a Listing,
    pub function: &'a ListedFunction,
    pub instruction: &'a ListedInstruction,
}

/// A named C object or value.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: Symbol,
    pub ty: Option<Typed<'a>>,
}

impl<'a> Named<'a> {
    pub fn variable(listing: &'a Listing, function: &ListedFunction, id: VariableId) -> Option<Named<'a>> {
        let variable = function.function.variables.get(id)?;
        let ty = listing.types.get(variable.ty).map(|_| Typed { types: &listing.types, id: variable.ty });
        Some(Named { name: variable.name, ty })
    }
}

impl<'a> Annotated<'a> {
    pub fn variable(self, id: Option<VariableId>) -> Option<Named<'a>> {
        Named::variable(self.listing, self.function, id?)
    }

    /// The calls through which it was inlined, innermost first: the callee, and where the call stood.
    pub fn inlined(self) -> Vec<(Symbol, Place)> {
        let site = |id| self.function.function.inline_sites.get(id);
        let first = self.instruction.annotation.origin.inlined_at.and_then(site);
        std::iter::successors(first, |inner| inner.parent.and_then(site)).map(|site| (site.callee, site.call)).collect()
    }
}

impl CodeMap {
    /// A map that knows only the executable's symbols.
    pub fn new(bytes: Arc<[u8]>, executable: Executable, sources: Sources) -> CodeMap {
        let symbols = executable.symbols().iter().filter(|symbol| symbol.is_function && symbol.size > 0);
        let functions = symbols.map(|symbol| PlacedFunction {
            name: symbol.name.as_str().into(),
            addresses: symbol.address..symbol.address + symbol.size,
            owner: Owner::User,
            listed: None,
        });
        let mut functions: Vec<PlacedFunction> = functions.collect();
        functions.dedup_by_key(|function| function.addresses.start);
        let (debug_lines, line_starts) = (OnceLock::new(), OnceLock::new());
        CodeMap {
            executable,
            bytes,
            sources,
            listings: Vec::new(),
            functions,
            globals: Vec::new(),
            debug_lines,
            line_starts,
        }
    }

    pub fn function_index(&self, address: u64) -> Option<usize> {
        let index = self.functions.partition_point(|function| function.addresses.start <= address).checked_sub(1)?;
        self.functions[index].addresses.contains(&address).then_some(index)
    }

    pub fn function_at(&self, address: u64) -> Option<&PlacedFunction> {
        self.function_index(address).map(|index| &self.functions[index])
    }

    pub fn listed(&self, function: &PlacedFunction) -> Option<(&Listing, &ListedFunction)> {
        function.listed.map(|(listing, index)| (&*self.listings[listing], &self.listings[listing].functions[index]))
    }

    /// The instruction that holds `address`.
    pub fn annotated(&self, address: u64) -> Option<Annotated<'_>> {
        let placed = self.function_at(address)?;
        let ((listing, function), offset) = (self.listed(placed)?, (address - placed.addresses.start) as u32);
        let index = function.instructions.partition_point(|instruction| instruction.offset <= offset).checked_sub(1)?;
        Some(Annotated { listing, function, instruction: &function.instructions[index] })
    }

    /// The global variables that the user's C defines, with their addresses.
    pub fn variables(&self) -> impl Iterator<Item = (GlobalVariable, u64, Typed<'_>)> {
        self.globals.iter().map(|&PlacedGlobal { address, listed: (listing, index) }| {
            let (types, global) = (&self.listings[listing].types, self.listings[listing].globals[index]);
            (global, address, Typed { types, id: global.ty })
        })
    }

    pub fn decode(&self, address: u64) -> (Instruction, &[u8], ConstantOffsets) {
        let bytes = self.executable.bytes_from(address).unwrap_or_default();
        let mut decoder = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE);
        let instruction = decoder.decode();
        (instruction, &bytes[..instruction.len().min(bytes.len())], decoder.get_constant_offsets(&instruction))
    }

    /// `name` or `name+8`, for an address within a symbol.
    pub fn symbol_text(&self, address: u64) -> Option<String> {
        let symbol = self.executable.symbol_at(address)?;
        let offset = address - symbol.address;
        Some(if offset == 0 { symbol.name.clone() } else { format!("{}+{offset}", symbol.name) })
    }

    pub fn place(&self, address: u64) -> Option<Place> {
        if let Some(annotated) = self.annotated(address) {
            return Some(annotated.instruction.annotation.origin.place).filter(|place| place.is_known());
        }
        self.function_at(address).filter(|function| function.owner == Owner::User)?;
        let lines = self.debug_lines.get_or_init(|| debug_lines(&self.bytes).unwrap_or_default());
        let (range, place) = &lines[lines.partition_point(|(range, _)| range.start <= address).checked_sub(1)?];
        range.contains(&address).then_some(*place)
    }

    /// The whole line that `place` is on.
    pub fn line(&self, place: Place) -> Option<&str> {
        let starts = self.line_starts.get_or_init(|| {
            let starts = |text: &str| [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
            self.sources.iter().map(|(file, text)| (file, starts(text))).collect()
        });
        let start = *starts.get(&place.file)?.get((place.line as usize).checked_sub(1)?)?;
        self.sources.text(place.file)?[start..].lines().next()
    }

    /// The C at `place`, if it is short enough to quote in a note.
    pub fn excerpt(&self, place: Place) -> Option<&str> {
        let rest = self.line(place)?.get(usize::from(place.column).checked_sub(1)?..)?;
        let text = rest.get(..place.length.into())?.trim_end_matches(';');
        let is_c = place.file.ends_with(".c") || place.file.ends_with(".h");
        Some(text).filter(|text| is_c && (1..=40).contains(&text.chars().count()) && !text.contains('`'))
    }
}

fn debug_lines(executable: &[u8]) -> Option<Vec<(Range<u64>, Place)>> {
    let file = object::File::parse(executable).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, gimli::Error>(gimli::EndianSlice::new(data.unwrap_or_default(), gimli::LittleEndian))
    };
    let context = addr2line::Context::from_dwarf(gimli::Dwarf::load(section).ok()?).ok()?;
    let rows = context.find_location_range(0, u64::MAX).ok()?.filter_map(|(start, length, location)| {
        let place = Place::new(location.file?.into(), location.line?, location.column.unwrap_or(1) as usize, 0);
        Some((start..start.saturating_add(length), place))
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|(range, _)| range.start);
    Some(rows)
}
