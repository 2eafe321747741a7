//! Reads a relocatable object, and checks every index in it so that later steps need not.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, Rela64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::read::{SectionIndex, SymbolIndex};
use optbook_base::Diagnostic;

type Header = FileHeader64<LE>;

const MAX_ALIGNMENT: u64 = 1 << 28;
const MAX_SIZE: u64 = 1 << 40;

pub struct ObjectFile<'a> {
    pub input: usize,
    pub input_name: &'a str,
    /// Its name within its archive.
    pub member: Option<&'a str>,
    pub is_runtime: bool,
    pub bytes: &'a [u8],
    /// Those of the file, and then one for each common symbol.
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    pub groups: Vec<Group<'a>>,
}

pub struct Section<'a> {
    pub name: &'a str,
    pub role: Role,
    pub data: &'a [u8],
    pub size: u64,
    pub alignment: u64,
    pub relocations: &'a [Rela64<LE>],
    /// Whether it is needed though nothing refers to it, as a table of constructors is.
    pub is_root: bool,
    pub group: Option<usize>,
}

/// In the order in which the executable holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Code,
    ReadOnly,
    Unwind,
    Data,
    Zeros,
    Debug,
    /// Not copied to the executable.
    Omitted,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub home: Home,
    pub value: u64,
    pub size: u64,
    pub kind: elf::SymbolType,
    pub is_global: bool,
    pub is_weak: bool,
    pub is_common: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Absolute,
    Section(usize),
}

/// Sections that are kept or dropped together. Of the COMDAT groups with one name, only the first is kept.
pub struct Group<'a> {
    pub comdat: Option<&'a str>,
    pub sections: Vec<usize>,
}

/// What is wrong with a file, as the end of a sentence that starts with its name.
struct Flaw(String);

impl From<object::Error> for Flaw {
    fn from(error: object::Error) -> Flaw {
        damaged(&error.to_string())
    }
}

fn damaged(how: &str) -> Flaw {
    Flaw(format!("is a damaged object file: {how}"))
}

/// The contents of an object's section of this name, if it is an object and has one.
pub fn section<'a>(object: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let sections = Header::parse(object).ok()?.sections(LE, object).ok()?;
    sections.section_by_name(LE, name.as_bytes())?.1.data(LE, object).ok()
}

impl Role {
    /// Whether it holds the program's own code or data, which `--gc-sections` can drop.
    pub fn is_program(self) -> bool {
        matches!(self, Role::Code | Role::ReadOnly | Role::Data | Role::Zeros)
    }
}

impl<'a> ObjectFile<'a> {
    pub fn read(
        index: usize,
        input: &crate::Input<'a>,
        member: Option<&'a str>,
        bytes: &'a [u8],
    ) -> Result<Self, Diagnostic> {
        let (sections, symbols, groups) = (Vec::new(), Vec::new(), Vec::new());
        let is_runtime = input.is_runtime;
        let mut file =
            ObjectFile { input: index, input_name: input.name, member, is_runtime, bytes, sections, symbols, groups };
        match file.read_contents() {
            Ok(()) => Ok(file),
            Err(Flaw(flaw)) => Err(Diagnostic::general(format!("{} {flaw}", file.name()))),
        }
    }

    pub fn name(&self) -> String {
        self.member.map_or_else(|| self.input_name.into(), |member| format!("{}({member})", self.input_name))
    }

    fn read_contents(&mut self) -> Result<(), Flaw> {
        if !self.bytes.starts_with(&elf::ELFMAG) {
            return Err(Flaw("is not an ELF object file or an archive".into()));
        }
        let header = Header::parse(self.bytes)?;
        if header.endian().is_err() || header.e_machine(LE) != elf::EM_X86_64 {
            return Err(Flaw("is for another processor than x86-64".into()));
        }
        if header.e_type(LE) != elf::ET_REL {
            return Err(Flaw("is an executable or a shared library; only objects and archives can be linked".into()));
        }
        let sections = header.sections(LE, self.bytes)?;
        let symbols = sections.symbols(LE, self.bytes, elf::SHT_SYMTAB)?;
        self.read_sections(&sections)?;
        self.read_symbols(&symbols)?;
        for header in sections.iter() {
            let info = header.sh_info(LE) as usize;
            if let Some((relocations, _)) = header.rela(LE, self.bytes)? {
                if relocations.iter().any(|relocation| relocation.r_sym(LE, false) as usize >= self.symbols.len()) {
                    return Err(damaged("a relocation names no symbol"));
                }
                self.sections.get_mut(info).ok_or_else(|| damaged("relocations name no section"))?.relocations =
                    relocations;
            } else if let Some((flags, members)) = header.group(LE, self.bytes)? {
                let signature = self.symbols.get(info).ok_or_else(|| damaged("a group has no name"))?;
                let members: Vec<usize> = members.iter().map(|member| member.get(LE) as usize).collect();
                for &member in &members {
                    let section = self.sections.get_mut(member).ok_or_else(|| damaged("a group names no section"))?;
                    section.group = Some(self.groups.len());
                }
                self.groups
                    .push(Group { comdat: (flags == elf::GRP_COMDAT).then_some(signature.name), sections: members });
            }
        }
        Ok(())
    }

    fn read_sections(&mut self, table: &SectionTable<'a, Header>) -> Result<(), Flaw> {
        // Debug sections refer to each other, so they are of use only all together.
        let is_compressed = table.iter().any(|header| header.sh_flags(LE).0 & elf::SHF_COMPRESSED.0 != 0);
        self.sections.reserve(table.len());
        for header in table.iter() {
            let name = text(table.section_name(LE, header)?)?;
            let has = |flag: elf::SectionFlags| header.sh_flags(LE).0 & flag.0 != 0;
            let role = match header.sh_type(LE) {
                _ if has(elf::SHF_TLS) => return Err(Flaw("uses thread-local storage, which is not supported".into())),
                elf::SHT_REL => return Err(damaged("its relocations have no addends")),
                _ if name.starts_with(".debug_") && !is_compressed => Role::Debug,
                _ if !has(elf::SHF_ALLOC) => Role::Omitted,
                elf::SHT_NOTE => Role::Omitted,
                elf::SHT_NOBITS => Role::Zeros,
                _ if name == ".eh_frame" => Role::Unwind,
                _ if has(elf::SHF_EXECINSTR) => Role::Code,
                _ if has(elf::SHF_WRITE) || is_function_table(name) => Role::Data,
                _ => Role::ReadOnly,
            };
            let data = header.data(LE, self.bytes)?;
            let size = if role == Role::Zeros { header.sh_size(LE) } else { data.len() as u64 };
            let is_root = has(elf::SHF_GNU_RETAIN) || is_function_table(name);
            let alignment = checked_alignment(header.sh_addralign(LE), size)?;
            self.sections.push(Section { name, role, data, size, alignment, relocations: &[], is_root, group: None });
        }
        Ok(())
    }

    fn read_symbols(&mut self, table: &SymbolTable<'a, Header>) -> Result<(), Flaw> {
        let section_count = self.sections.len();
        self.symbols.reserve(table.len());
        for (index, symbol) in table.iter().enumerate() {
            let mut name = text(table.symbol_name(LE, symbol)?)?;
            if name == "__gnu_lto_slim" {
                return Err(Flaw(
                    "holds only gcc's own form for link-time optimization; compile it without -flto".into(),
                ));
            }
            let (mut value, size, is_common) = (symbol.st_value(LE), symbol.st_size(LE), symbol.is_common(LE));
            let home = match table.symbol_section(LE, symbol, SymbolIndex(index))? {
                Some(SectionIndex(section)) if section < section_count => Home::Section(section),
                Some(_) => return Err(damaged("a symbol is in no section")),
                None if is_common => {
                    let alignment = checked_alignment(std::mem::take(&mut value), size)?;
                    let (name, role) = ("COMMON", Role::Zeros);
                    self.sections.push(Section {
                        name,
                        role,
                        data: &[],
                        size,
                        alignment,
                        relocations: &[],
                        is_root: false,
                        group: None,
                    });
                    Home::Section(self.sections.len() - 1)
                }
                None if symbol.st_shndx(LE) == elf::SHN_ABS || index == 0 => Home::Absolute,
                None => Home::Undefined,
            };
            if let (elf::STT_SECTION, Home::Section(section)) = (symbol.st_type(), home) {
                name = self.sections[section].name;
            }
            let (is_global, is_weak) = (symbol.st_bind() != elf::STB_LOCAL, symbol.is_weak());
            self.symbols.push(Symbol {
                name,
                home,
                value,
                size,
                kind: symbol.st_type(),
                is_global,
                is_weak,
                is_common,
            });
        }
        Ok(())
    }
}

fn is_function_table(name: &str) -> bool {
    [".preinit_array", ".init_array", ".fini_array"].iter().any(|prefix| name.starts_with(prefix))
}

fn checked_alignment(alignment: u64, size: u64) -> Result<u64, Flaw> {
    let is_sane = alignment.max(1).is_power_of_two() && alignment <= MAX_ALIGNMENT && size <= MAX_SIZE;
    is_sane.then_some(alignment.max(1)).ok_or_else(|| damaged("a section has an impossible size or alignment"))
}

fn text(name: &[u8]) -> Result<&str, Flaw> {
    str::from_utf8(name).map_err(|_| damaged("a name is not UTF-8"))
}
