//! A static ELF executable, parsed once and shared between machines.

use crate::Error;
use crate::layout::{HEAP_START, PAGE};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind, elf};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Executable {
    entry: u64,
    segments: Arc<[Segment]>,
    symbols: Arc<[ElfSymbol]>,
}

#[derive(Debug)]
pub(crate) struct Segment {
    pub address: u64,
    /// In memory, where zeros follow the bytes.
    pub size: u64,
    pub bytes: Vec<u8>,
    pub writable: bool,
    pub executable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElfSymbol {
    pub name: String,
    pub address: u64,
    /// A label in assembly that states no size reaches to the next symbol.
    pub size: u64,
    pub is_function: bool,
    pub is_global: bool,
}

impl Executable {
    pub fn load(bytes: &[u8]) -> Result<Executable, Error> {
        let refuse = |why: &str| Error::Executable(why.to_owned());
        let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(|_| refuse("it is not a whole 64-bit ELF file"))?;
        let endian = LittleEndian;
        if file.elf_header().e_machine(endian) != elf::EM_X86_64 {
            return Err(refuse("it is not for x86-64"));
        }
        let headers = file.elf_program_headers();
        if file.elf_header().e_type(endian) != elf::ET_EXEC
            || headers.iter().any(|h| h.p_type(endian) == elf::PT_INTERP)
        {
            return Err(refuse("it is not statically linked at a fixed address (link with -static -no-pie)"));
        }
        let mut segments = Vec::new();
        for header in headers.iter().filter(|h| h.p_type(endian) == elf::PT_LOAD && h.p_memsz(endian) > 0) {
            let (address, size, flags) = (header.p_vaddr(endian), header.p_memsz(endian), header.p_flags(endian));
            let data = header.data(endian, bytes).ok().filter(|data| data.len() as u64 <= size);
            let bytes = data.ok_or_else(|| refuse("a segment is cut short"))?.to_vec();
            if address < PAGE || address.saturating_add(size) > HEAP_START {
                return Err(refuse("a segment lies outside the first 4 GiB of addresses"));
            }
            let (writable, executable) = (flags.contains(elf::PF_W), flags.contains(elf::PF_X));
            segments.push(Segment { address, size, bytes, writable, executable });
        }
        let symbols = symbols(&file, &segments).into();
        Ok(Executable { entry: file.entry(), segments: segments.into(), symbols })
    }

    pub fn entry(&self) -> u64 {
        self.entry
    }

    /// In order of address.
    pub fn symbols(&self) -> &[ElfSymbol] {
        &self.symbols
    }

    /// The symbol of this name, a global one for choice.
    pub fn symbol(&self, name: &str) -> Option<&ElfSymbol> {
        self.symbols.iter().filter(|symbol| symbol.name == name).min_by_key(|symbol| !symbol.is_global)
    }

    /// The function or object that holds `address`.
    pub fn symbol_at(&self, address: u64) -> Option<&ElfSymbol> {
        let symbol = self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last()?;
        (address - symbol.address < symbol.size).then_some(symbol)
    }

    /// The file's bytes from `address` to the end of their segment.
    pub fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        let rest = self.segments.iter().filter_map(|s| s.bytes.get(address.checked_sub(s.address)? as usize..));
        rest.into_iter().find(|bytes| !bytes.is_empty())
    }

    /// The first address above every segment.
    pub fn end(&self) -> u64 {
        self.segments.iter().map(|segment| segment.address + segment.size).max().unwrap_or(0)
    }

    /// Whether both are clones of one loaded file.
    pub(crate) fn is(&self, other: &Executable) -> bool {
        Arc::ptr_eq(&self.segments, &other.segments)
    }

    pub(crate) fn segments(&self) -> &[Segment] {
        &self.segments
    }
}

fn symbols(file: &ElfFile64<LittleEndian>, segments: &[Segment]) -> Vec<ElfSymbol> {
    let segment_at = |address: u64| segments.iter().find(|s| address.wrapping_sub(s.address) < s.size);
    let mut symbols: Vec<ElfSymbol> = Vec::new();
    for symbol in file.symbols().filter(|symbol| symbol.section_index().is_some()) {
        let (Ok(name), Some(segment)) = (symbol.name(), segment_at(symbol.address())) else { continue };
        if !name.is_empty() && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File | SymbolKind::Tls) {
            symbols.push(ElfSymbol {
                name: name.to_owned(),
                address: symbol.address(),
                size: symbol.size().min(segment.size),
                is_function: segment.executable && symbol.kind() != SymbolKind::Data,
                is_global: symbol.is_global(),
            });
        }
    }
    // A local label inside a function is not a function of its own.
    symbols.sort_by_key(|symbol| (symbol.address, symbol.size == 0, !symbol.is_global));
    let (mut covered_until, mut in_global_label) = (0, false);
    symbols.retain(|symbol| {
        if symbol.size == 0 && !symbol.is_global {
            return symbol.address >= covered_until && !(in_global_label && symbol.is_function);
        }
        covered_until = covered_until.max(symbol.address + symbol.size);
        in_global_label = symbol.size == 0 && symbol.is_function;
        true
    });
    // Among symbols at one address, `symbol_at` takes the last.
    symbols.sort_by_key(|symbol| (symbol.address, symbol.size > 0, symbol.is_global));
    for index in 0..symbols.len() {
        let address = symbols[index].address;
        if symbols[index].size == 0 {
            let end = segment_at(address).map_or(address, |segment| segment.address + segment.size);
            let next = symbols[index..].iter().map(|symbol| symbol.address).find(|&next| next > address);
            symbols[index].size = next.map_or(end, |next| next.min(end)) - address;
        }
    }
    symbols
}
