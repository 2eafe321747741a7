//! Writes finished sections, their symbols and their relocations as an ELF object.

use super::resolve::Resolver;
use crate::dwarf::Table;
use crate::relocation::{Base, Contents, string};
use crate::unit::is_temporary;
use crate::{Binding, Section, SectionId, SectionKind, SymbolInfo, SymbolKind};
use cranelift_entity::PrimaryMap;
use object::write::{self, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SymbolScope, elf};
use optbook_base::{Diagnostic, OrderedMap, Symbol};
use rustc_hash::FxHashMap;

struct Writer<'a> {
    resolver: &'a Resolver<'a>,
    file: write::Object<'a>,
    sections: FxHashMap<Base, write::SectionId>,
    symbols: FxHashMap<Symbol, write::SymbolId>,
}

pub fn write(
    resolver: &Resolver,
    contents: &PrimaryMap<SectionId, Contents>,
    tables: &[Table],
    extra_section: Option<(&str, &[u8])>,
) -> Result<Vec<u8>, Diagnostic> {
    let unit = resolver.unit;
    let file = write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let mut writer = Writer { resolver, file, sections: FxHashMap::default(), symbols: FxHashMap::default() };
    writer.file.add_file_symbol(string(unit.source.rsplit(['/', '\\']).next().unwrap_or_default()));

    let mut groups: OrderedMap<Symbol, Vec<write::SectionId>> = OrderedMap::default();
    for (id, section) in &unit.sections {
        let written = writer.add_unit_section(id, section, &contents[id]);
        if let Some(group) = section.group {
            groups.entry(group).or_default().push(written);
        }
    }
    for table in tables {
        let (flags, alignment) = if table.name == ".eh_frame" { (elf::SHF_ALLOC, 8) } else { (Default::default(), 1) };
        let written = writer.add_section(table.name, flags, &table.contents.bytes, alignment);
        writer.sections.insert(Base::Table(table.name), written);
    }
    if let Some((name, bytes)) = extra_section {
        writer.add_section(name, elf::SHF_EXCLUDE, bytes, 1);
    }
    // Without this section, GNU ld makes the stack executable.
    writer.add_section(".note.GNU-stack", Default::default(), &[], 1);

    let declared = unit
        .symbols
        .iter()
        .filter(|(_, info)| info.binding == Binding::Global || info.alias.is_some() || info.common.is_some());
    for name in resolver.drafts.symbols.keys().chain(declared.map(|(name, _)| name)) {
        if !is_temporary(*name) {
            writer.symbol(*name)?;
        }
    }
    for (name, sections) in groups {
        let symbol = writer.symbol(name)?;
        writer.file.add_comdat(write::Comdat { kind: object::ComdatKind::Any, symbol, sections });
    }
    let tables = tables.iter().map(|table| (Base::Table(table.name), &table.contents));
    for (section, contents) in contents.iter().map(|(id, contents)| (Base::Section(id), contents)).chain(tables) {
        writer.add_relocations(section, contents)?;
    }
    writer.file.write().map_err(unwritable)
}

fn unwritable(error: write::Error) -> Diagnostic {
    Diagnostic::general(format!("cannot write the object: {error}"))
}

impl<'a> Writer<'a> {
    fn add_section(
        &mut self,
        name: &str,
        sh_flags: elf::SectionFlags,
        bytes: &'a [u8],
        alignment: u64,
    ) -> write::SectionId {
        let id = self.file.add_section(Vec::new(), string(name), object::SectionKind::Other);
        let sh_type = match name.get(..11) {
            Some(".init_array") => elf::SHT_INIT_ARRAY,
            Some(".fini_array") => elf::SHT_FINI_ARRAY,
            _ => elf::SHT_PROGBITS,
        };
        self.file.section_mut(id).flags = object::SectionFlags::Elf { sh_type, sh_flags };
        self.file.set_section_data(id, bytes, alignment);
        id
    }

    fn add_unit_section(&mut self, id: SectionId, section: &Section, contents: &'a Contents) -> write::SectionId {
        let draft = &self.resolver.drafts.sections[id];
        let mut sh_flags = match section.kind {
            SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            SectionKind::ReadOnly => elf::SHF_ALLOC,
            SectionKind::Data | SectionKind::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
            SectionKind::Note => Default::default(),
        };
        if section.retain {
            sh_flags |= elf::SHF_GNU_RETAIN;
            // GNU ld honours the flag only in a file that says it uses GNU's extensions.
            self.file.flags =
                object::FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: Default::default() };
        }
        if section.group.is_some() {
            sh_flags |= elf::SHF_GROUP;
        }
        let written = if section.kind == SectionKind::Zeros {
            let written =
                self.file.add_section(Vec::new(), string(&section.name), object::SectionKind::UninitializedData);
            self.file.section_mut(written).flags = object::SectionFlags::Elf { sh_type: elf::SHT_NOBITS, sh_flags };
            self.file.append_section_bss(written, draft.size(), draft.alignment.into());
            written
        } else {
            self.add_section(&section.name, sh_flags, &contents.bytes, draft.alignment.into())
        };
        self.sections.insert(Base::Section(id), written);
        written
    }

    /// The symbol's entry in the table, which is added on first use.
    fn symbol(&mut self, name: Symbol) -> Result<write::SymbolId, Diagnostic> {
        if let Some(id) = self.symbols.get(&name) {
            return Ok(*id);
        }
        let info = self.resolver.unit.symbols.get(&name).copied().unwrap_or_default();
        let located = self.resolver.locate(name.into(), info.place, 0)?;
        let (section, value) = match (info.common, located.base) {
            (Some(alignment), _) => (SymbolSection::Common, alignment.into()),
            (None, None) => (SymbolSection::Absolute, located.offset as u64),
            (None, Some(Base::Symbol(_))) => (SymbolSection::Undefined, 0),
            (None, Some(base)) => (SymbolSection::Section(self.sections[&base]), located.offset as u64),
        };
        let is_external = matches!(section, SymbolSection::Undefined | SymbolSection::Common);
        let (binding, scope) = match info.binding {
            Binding::Local if !is_external => (elf::STB_LOCAL, SymbolScope::Compilation),
            Binding::Weak => (elf::STB_WEAK, SymbolScope::Dynamic),
            _ => (elf::STB_GLOBAL, SymbolScope::Dynamic),
        };
        let kind = match info.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
        };
        let visibility = if info.hidden { elf::STV_HIDDEN } else { elf::STV_DEFAULT };
        let st_other = elf::SymbolOther::default().with_visibility(visibility);
        let id = self.file.add_symbol(write::Symbol {
            name: string(&name),
            value,
            size: self.size(name, &info)?,
            kind: object::SymbolKind::Label,
            scope,
            weak: info.binding == Binding::Weak,
            section,
            flags: object::SymbolFlags::Elf { st_info: elf::SymbolInfo::new(binding, kind), st_other },
        });
        self.symbols.insert(name, id);
        Ok(id)
    }

    fn size(&self, name: Symbol, info: &SymbolInfo) -> Result<u64, Diagnostic> {
        let drafts = self.resolver.drafts;
        if let Some(definition) = drafts.symbols.get(&name)
            && let Some(end) = definition.end
        {
            let draft = &drafts.sections[definition.section];
            return Ok(draft.offset(end) - draft.offset(definition.start));
        }
        let Some(size) = info.size else { return Ok(0) };
        let size = self.resolver.evaluate(size, info.place, 0)?;
        let bytes = u64::try_from(size.offset).ok().filter(|_| size.base.is_none());
        bytes.ok_or_else(|| Diagnostic::error(info.place, format!("the size of `{name}` is not a number of bytes")))
    }

    fn add_relocations(&mut self, section: Base, contents: &Contents) -> Result<(), Diagnostic> {
        let section = self.sections[&section];
        for relocation in &contents.relocations {
            let symbol = match relocation.base {
                Base::Symbol(name) => self.symbol(name)?,
                base => self.file.section_symbol(self.sections[&base]),
            };
            let flags = object::RelocationFlags::Elf { r_type: relocation.kind.elf().0 };
            let relocation = write::Relocation { offset: relocation.offset, symbol, addend: relocation.addend, flags };
            self.file.add_relocation(section, relocation).map_err(unwritable)?;
        }
        Ok(())
    }
}
