//! Gathers the inputs' sections into the executable's, and gives each an address.
//!
//! The first page holds the headers. Code, read-only data and writable data each start on a page of their own, so
//! that each can have its own permissions. Whatever is loaded stands at `address - base` in the file.

use crate::Options;
use crate::collect::bounded;
use crate::object_file::{Home, Role};
use crate::resolve::{BySection, Meaning, Program, SectionId, SymbolId};
use crate::unwind::Trimmed;
use object::LittleEndian as LE;
use object::elf::{self, Rela64};
use optbook_base::{Diagnostic, OrderedMap, OrderedSet};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub const PAGE: u64 = 4096;
const MAX_FILE_SIZE: u64 = 512 << 20;
const MAX_ADDRESS: u64 = 1 << 46;

pub struct Layout<'a> {
    pub base: u64,
    pub outputs: OrderedMap<(Role, &'a str), Output>,
    /// For each kept section, the index of its output and its address. A debug section's address is its offset there.
    pub placed: BySection<Option<(usize, u64)>>,
    pub trimmed: FxHashMap<SectionId, Trimmed>,
    /// The global offset table: the addresses that code loads from memory.
    pub got: OrderedSet<Meaning<'a>>,
    pub file_size: u64,
    /// The first address past everything.
    pub end: u64,
}

#[derive(Default)]
pub struct Output {
    pub members: Vec<SectionId>,
    pub addresses: Range<u64>,
    pub offset: u64,
    pub alignment: u64,
}

const GOT: (Role, &str) = (Role::Data, ".got");

pub fn lay_out<'a>(program: &Program<'a>, kept: &BySection<bool>, options: &Options) -> Result<Layout<'a>, Diagnostic> {
    let mut layout = Layout {
        base: options.base,
        outputs: gather(program, kept, options),
        placed: BySection::new(program),
        trimmed: FxHashMap::default(),
        got: OrderedSet::default(),
        file_size: 0,
        end: options.base + PAGE,
    };
    for (id, section) in program.sections().filter(|(id, _)| kept[*id]) {
        if section.role == Role::Unwind {
            let damaged =
                || Diagnostic::general(format!("{} has a damaged unwind table", program.files[id.file].name()));
            layout.trimmed.insert(id, Trimmed::new(program, kept, id).ok_or_else(damaged)?);
        }
        let loads = section.relocations.iter().filter(|relocation| uses_got(relocation));
        layout.got.extend(loads.map(|relocation| program.meaning(id.file, relocation.r_sym(LE, false) as usize)));
    }
    (0..layout.outputs.len()).for_each(|index| layout.place(program, index));
    if layout.file_size > MAX_FILE_SIZE || layout.end > MAX_ADDRESS {
        return Err(Diagnostic::general(format!("the executable would be larger than {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(layout)
}

pub fn uses_got(relocation: &Rela64<LE>) -> bool {
    matches!(
        relocation.r_type(LE, false),
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX
    )
}

fn gather<'a>(program: &Program<'a>, kept: &BySection<bool>, options: &Options) -> OrderedMap<(Role, &'a str), Output> {
    let mut outputs: OrderedMap<(Role, &str), Output> = OrderedMap::default();
    outputs.entry((Role::Code, ".text")).or_default();
    for (id, section) in program.sections().filter(|(id, _)| kept[*id]) {
        outputs.entry((section.role, output_name(section.name))).or_default().members.push(id);
    }
    outputs.entry(GOT).or_default();
    outputs.sort_by_key(|(role, _), _| *role);

    let mut ranks = BySection::<Option<usize>>::new(program);
    for (rank, symbol) in program.named(options.order.iter().map(|name| name.as_str())) {
        if let Some(home) = program.home(symbol) {
            ranks[home].get_or_insert(rank);
        }
    }
    for output in outputs.values_mut() {
        output.members.sort_by_cached_key(|id| (priority(program.section(*id).name), ranks[*id].unwrap_or(usize::MAX)));
    }
    outputs
}

fn output_name(input: &str) -> &str {
    let is_part_of =
        |whole: &&str| input.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    match input {
        "COMMON" => ".bss",
        ".preinit_array" => ".init_array",
        _ => [".text", ".rodata", ".data", ".bss", ".init_array", ".fini_array"]
            .into_iter()
            .find(is_part_of)
            .unwrap_or(input),
    }
}

/// Constructors with a priority, as in `.init_array.00101`, come before those without. Cold code comes last.
fn priority(name: &str) -> u32 {
    let number = name.strip_prefix(".init_array.").or_else(|| name.strip_prefix(".fini_array."));
    match number.and_then(|number| number.parse().ok()) {
        Some(priority) => priority,
        None if name == ".preinit_array" => 0,
        None => u32::MAX - u32::from(!name.starts_with(".text.unlikely")),
    }
}

/// The sections that share a segment, and so their permissions.
pub fn segment_of(role: Role) -> Role {
    match role {
        Role::Unwind => Role::ReadOnly,
        Role::Zeros => Role::Data,
        _ => role,
    }
}

impl Layout<'_> {
    fn place(&mut self, program: &Program, index: usize) {
        let previous = index.checked_sub(1).and_then(|index| self.outputs.get_index(index)).map(|((role, _), _)| *role);
        let Some((&(role, name), output)) = self.outputs.get_index_mut(index) else { return };
        let is_got = (role, name) == GOT;
        let alignments = output.members.iter().map(|id| program.section(*id).alignment);
        output.alignment = alignments.fold(if is_got { 8 } else { 1 }, u64::max);

        let boundary = if previous.map(segment_of) == Some(segment_of(role)) { 1 } else { PAGE };
        let start = if role == Role::Debug { 0 } else { self.end.next_multiple_of(output.alignment.max(boundary)) };
        // The table always has a spare slot: valgrind reads symbols only from files that have writable data.
        let mut address = start + if is_got { 8 * (self.got.len() as u64 + 1) } else { 0 };
        for &id in &output.members {
            let section = program.section(id);
            // Padding between unwind records would read as the end of the table.
            let (size, alignment) = self
                .trimmed
                .get(&id)
                .map_or((section.size, section.alignment), |trimmed| (trimmed.bytes.len() as u64, 1));
            address = address.next_multiple_of(alignment);
            self.placed[id] = Some((index, address));
            address = (address + size).min(2 * MAX_ADDRESS);
        }
        output.addresses = start..address;
        output.offset = if role == Role::Debug { self.file_size } else { start - self.base };
        if role != Role::Zeros {
            self.file_size = output.offset + (address - start);
        }
        if role != Role::Debug {
            self.end = address;
        }
    }

    pub fn got_address(&self) -> u64 {
        self.outputs[&GOT].addresses.start
    }

    /// `None` if the symbol is undefined or was dropped.
    pub fn address(&self, program: &Program, meaning: Meaning) -> Option<u64> {
        match meaning {
            Meaning::Symbol(id) => self.symbol_address(program, id),
            Meaning::Predefined(address) => Some(address),
            Meaning::Missing(name) => self.provided(name),
        }
    }

    pub fn symbol_address(&self, program: &Program, id: SymbolId) -> Option<u64> {
        let symbol = program.symbol(id);
        match symbol.home {
            Home::Section(index) => Some(self.placed[SectionId { file: id.file, index }]?.1.wrapping_add(symbol.value)),
            Home::Absolute => Some(symbol.value),
            Home::Undefined => None,
        }
    }

    /// The symbols that the linker defines for a program that asks for them.
    fn provided(&self, symbol: &str) -> Option<u64> {
        let extent = |name: &str| {
            let roles = [Role::Code, Role::ReadOnly, Role::Data, Role::Zeros];
            roles.iter().find_map(|role| Some(self.outputs.get(&(*role, name))?.addresses.clone()))
        };
        let table = |name: &str| extent(name).unwrap_or(self.got_address()..self.got_address());
        Some(match symbol {
            "__init_array_start" => table(".init_array").start,
            "__init_array_end" => table(".init_array").end,
            "__fini_array_start" => table(".fini_array").start,
            "__fini_array_end" => table(".fini_array").end,
            "_GLOBAL_OFFSET_TABLE_" => self.got_address(),
            "__executable_start" => self.base,
            "etext" | "_etext" => table(".text").end,
            "edata" | "_edata" | "__bss_start" => self.outputs[&GOT].addresses.end,
            "end" | "_end" => self.end,
            _ if symbol.starts_with("__start_") => extent(bounded(symbol)?)?.start,
            _ => extent(bounded(symbol)?)?.end,
        })
    }
}
