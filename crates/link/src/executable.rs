//! Completes the ELF file: the headers that the loader reads, and the symbol and section tables for other tools.

use crate::layout::{Layout, Output, PAGE, segment_of};
use crate::object_file::Role;
use crate::{Map, SymbolKind};
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::pod::{bytes_of, bytes_of_slice};
use object::{LittleEndian as LE, U16, U32, U64};
use std::ops::Range;

pub fn finish(file: &mut Vec<u8>, layout: &Layout, map: &Map) {
    let outputs: Vec<_> = layout.outputs.iter().filter(|(_, output)| !output.addresses.is_empty()).collect();
    let mut names = Strings::new();
    let mut sections = vec![section_header(0, elf::SHT_NULL, 0..0, 0)];
    sections.extend(outputs.iter().map(|((role, name), output)| output_header(names.add(name), *role, name, output)));

    let loaded = outputs.iter().filter(|((role, _), _)| *role != Role::Debug);
    let starts: Vec<u64> = loaded.map(|(_, output)| output.addresses.start).collect();
    let (symbols, symbol_names) = symbol_table(map, &starts);
    let mut table = section_header(names.add(".symtab"), elf::SHT_SYMTAB, append(file, bytes_of_slice(&symbols)), 8);
    table.sh_link.set(LE, sections.len() as u32 + 1);
    table.sh_info.set(LE, symbols.partition_point(|symbol| symbol.st_bind() == elf::STB_LOCAL) as u32);
    table.sh_entsize.set(LE, size_of::<Sym64<LE>>() as u64);
    sections.push(table);
    sections.push(section_header(names.add(".strtab"), elf::SHT_STRTAB, append(file, &symbol_names.0), 1));
    sections.push(section_header(names.add(".shstrtab"), elf::SHT_STRTAB, append(file, &names.0), 1));
    let section_table = append(file, bytes_of_slice(&sections));

    let segments = segments(layout);
    let header = file_header(map.entry.unwrap_or(0), segments.len(), section_table.start, sections.len());
    let headers = [bytes_of(&header), bytes_of_slice(&segments)].concat();
    file[..headers.len()].copy_from_slice(&headers);
}

/// Returns where in the file the bytes went.
fn append(file: &mut Vec<u8>, bytes: &[u8]) -> Range<u64> {
    let start = file.len().next_multiple_of(8);
    file.resize(start, 0);
    file.extend_from_slice(bytes);
    start as u64..file.len() as u64
}

struct Strings(Vec<u8>);

impl Strings {
    fn new() -> Strings {
        Strings(vec![0])
    }

    fn add(&mut self, text: &str) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend(text.bytes().chain([0]));
        offset
    }
}

/// `starts` holds the addresses of the loaded sections, which are numbered from 1.
fn symbol_table(map: &Map, starts: &[u64]) -> (Vec<Sym64<LE>>, Strings) {
    let (mut symbols, mut names) = (vec![Sym64::default()], Strings::new());
    for (symbol, address) in map.symbols.iter().filter_map(|symbol| Some((symbol, symbol.address?))) {
        let binding = match (symbol.is_global, symbol.is_weak) {
            (false, _) => elf::STB_LOCAL,
            (true, false) => elf::STB_GLOBAL,
            (true, true) => elf::STB_WEAK,
        };
        let kind = match symbol.kind {
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Label => elf::STT_NOTYPE,
        };
        symbols.push(Sym64 {
            st_name: U32::new(LE, names.add(&symbol.name)),
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: Default::default(),
            st_shndx: U16::new(LE, elf::SymbolSection(starts.partition_point(|start| *start <= address).max(1) as u16)),
            st_value: U64::new(LE, address),
            st_size: U64::new(LE, symbol.size),
        });
    }
    symbols.sort_by_key(|symbol| symbol.st_bind() != elf::STB_LOCAL);
    (symbols, names)
}

fn section_header(name: u32, kind: elf::SectionType, in_file: Range<u64>, alignment: u64) -> SectionHeader64<LE> {
    SectionHeader64 {
        sh_name: U32::new(LE, name),
        sh_type: U32::new(LE, kind),
        sh_flags: U64::new(LE, Default::default()),
        sh_addr: U64::new(LE, 0),
        sh_offset: U64::new(LE, in_file.start),
        sh_size: U64::new(LE, in_file.end - in_file.start),
        sh_link: U32::new(LE, 0),
        sh_info: U32::new(LE, 0),
        sh_addralign: U64::new(LE, alignment),
        sh_entsize: U64::new(LE, 0),
    }
}

fn output_header(name_offset: u32, role: Role, name: &str, output: &Output) -> SectionHeader64<LE> {
    let kind = match (role, name) {
        (Role::Zeros, _) => elf::SHT_NOBITS,
        (_, ".init_array") => elf::SHT_INIT_ARRAY,
        (_, ".fini_array") => elf::SHT_FINI_ARRAY,
        _ => elf::SHT_PROGBITS,
    };
    let flags = match segment_of(role) {
        Role::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        Role::ReadOnly => elf::SHF_ALLOC,
        Role::Data => elf::SHF_ALLOC | elf::SHF_WRITE,
        _ => Default::default(),
    };
    let size = output.addresses.end - output.addresses.start;
    let mut header = section_header(name_offset, kind, output.offset..output.offset + size, output.alignment);
    header.sh_flags.set(LE, flags);
    header.sh_addr.set(LE, output.addresses.start);
    header
}

fn segments(layout: &Layout) -> Vec<ProgramHeader64<LE>> {
    let segment = |kind, flags, offset: u64, addresses: Range<u64>, file_end: u64| ProgramHeader64 {
        p_type: U32::new(LE, kind),
        p_flags: U32::new(LE, flags),
        p_offset: U64::new(LE, offset),
        p_vaddr: U64::new(LE, addresses.start),
        p_paddr: U64::new(LE, addresses.start),
        p_filesz: U64::new(LE, file_end - addresses.start),
        p_memsz: U64::new(LE, addresses.end - addresses.start),
        p_align: U64::new(LE, PAGE),
    };
    let base = layout.base;
    let mut segments = vec![segment(elf::PT_LOAD, elf::PF_R, 0, base..base + PAGE, base + PAGE)];
    for (role, flags) in
        [(Role::Code, elf::PF_R | elf::PF_X), (Role::ReadOnly, elf::PF_R), (Role::Data, elf::PF_R | elf::PF_W)]
    {
        let outputs =
            layout.outputs.iter().filter(|((own, _), output)| segment_of(*own) == role && !output.addresses.is_empty());
        let (Some((_, first)), Some((_, last))) = (outputs.clone().next(), outputs.clone().next_back()) else {
            continue;
        };
        let in_file = outputs.filter(|((own, _), _)| *own != Role::Zeros).map(|(_, output)| output.addresses.end);
        let file_end = in_file.max().unwrap_or(first.addresses.start);
        segments.push(segment(elf::PT_LOAD, flags, first.offset, first.addresses.start..last.addresses.end, file_end));
    }
    segments.push(segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0..0, 0));
    segments
}

fn file_header(entry: u64, segments: usize, section_table: u64, sections: usize) -> FileHeader64<LE> {
    FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_SYSV,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, elf::ET_EXEC),
        e_machine: U16::new(LE, elf::EM_X86_64),
        e_version: U32::new(LE, 1),
        e_entry: U64::new(LE, entry),
        e_phoff: U64::new(LE, size_of::<FileHeader64<LE>>() as u64),
        e_shoff: U64::new(LE, section_table),
        e_flags: U32::new(LE, Default::default()),
        e_ehsize: U16::new(LE, size_of::<FileHeader64<LE>>() as u16),
        e_phentsize: U16::new(LE, size_of::<ProgramHeader64<LE>>() as u16),
        e_phnum: U16::new(LE, segments as u16),
        e_shentsize: U16::new(LE, size_of::<SectionHeader64<LE>>() as u16),
        e_shnum: U16::new(LE, sections as u16),
        e_shstrndx: U16::new(LE, elf::SymbolSection(sections as u16 - 1)),
    }
}
