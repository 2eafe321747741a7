//! Copies the sections into the file, and fills in the addresses that they refer to.

use crate::Options;
use crate::layout::{Layout, PAGE, uses_got};
use crate::object_file::{Home, Role};
use crate::resolve::{Meaning, Program, SectionId, SymbolId};
use object::LittleEndian as LE;
use object::elf::{self, Rela64};
use optbook_base::{Diagnostic, OrderedMap, OrderedSet};

const MAX_ERRORS: usize = 20;
const MAX_USERS_NAMED: usize = 3;

const INT3: u8 = 0xcc;
const MOV: u8 = 0x8b;
const LEA: u8 = 0x8d;

struct Relocator<'a> {
    program: &'a Program<'a>,
    layout: &'a Layout<'a>,
    options: &'a Options,
    /// The files that use each undefined symbol.
    undefined: OrderedMap<&'a str, OrderedSet<usize>>,
}

/// The file up to the end of its last section, with room for the headers.
pub fn image(program: &Program, layout: &Layout, options: &Options) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut image = vec![0; layout.file_size as usize];
    let mut relocator = Relocator { program, layout, options, undefined: OrderedMap::default() };
    let mut errors = Vec::new();
    for (&(role, _), output) in layout.outputs.iter().filter(|((role, _), _)| *role != Role::Zeros) {
        let bytes = &mut image[output.offset as usize..][..(output.addresses.end - output.addresses.start) as usize];
        if role == Role::Code {
            bytes.fill(INT3);
        }
        for (id, (_, address)) in output.members.iter().filter_map(|id| Some((*id, layout.placed[*id]?))) {
            let copied = relocator.copy(id, address, &mut bytes[(address - output.addresses.start) as usize..]);
            errors.extend(
                copied.err().map(|flaw| Diagnostic::general(format!("{}: {flaw}", program.files[id.file].name()))),
            );
        }
    }
    let got = (layout.got_address() - layout.base) as usize;
    for (slot, meaning) in image[got..].chunks_mut(8).zip(&layout.got) {
        slot.copy_from_slice(&layout.address(program, *meaning).unwrap_or(0).to_le_bytes());
    }

    errors.extend(relocator.undefined.iter().take(MAX_ERRORS).map(|(name, users)| undefined(program, name, users)));
    if let Some(entry) = options.entry.as_ref().filter(|entry| program.definition(entry).is_none()) {
        errors.push(Diagnostic::general(format!("the entry point `{entry}` is not defined as a global symbol")));
    }
    if errors.is_empty() { Ok(image) } else { Err(errors) }
}

fn undefined(program: &Program, name: &str, users: &OrderedSet<usize>) -> Diagnostic {
    let mut named: Vec<String> = users.iter().take(MAX_USERS_NAMED).map(|file| program.files[*file].name()).collect();
    if users.len() > MAX_USERS_NAMED {
        named.push(format!("and {} more", users.len() - MAX_USERS_NAMED));
    }
    let error = Diagnostic::general(format!("undefined reference to `{name}`, used in {}", named.join(", ")));
    let is_private =
        |symbol: &crate::object_file::Symbol| symbol.name == name && matches!(symbol.home, Home::Section(_));
    match program.files.iter().find(|file| !file.is_runtime && file.symbols.iter().any(is_private)) {
        Some(file) => error.help(format!("{} defines it, but as `static` or without `.globl`", file.name())),
        None if name == "main" => error.help("a program needs a `main` function; `-c` compiles without linking"),
        None => error,
    }
}

impl Relocator<'_> {
    fn copy(&mut self, id: SectionId, address: u64, bytes: &mut [u8]) -> Result<(), String> {
        let section = self.program.section(id);
        let trimmed = self.layout.trimmed.get(&id);
        let data = trimmed.map_or(section.data, |trimmed| &trimmed.bytes);
        let bytes = &mut bytes[..data.len()];
        bytes.copy_from_slice(data);
        for relocation in section.relocations {
            let offset = relocation.r_offset.get(LE) as usize;
            if let Some(offset) = trimmed.map_or(Some(offset), |trimmed| trimmed.moved(offset)) {
                self.apply(id, relocation, bytes, offset, address.wrapping_add(offset as u64))?;
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        id: SectionId,
        relocation: &Rela64<LE>,
        bytes: &mut [u8],
        offset: usize,
        here: u64,
    ) -> Result<(), String> {
        let (program, layout, section) = (self.program, self.layout, self.program.section(id));
        let used = SymbolId { file: id.file, index: relocation.r_sym(LE, false) as usize };
        let (symbol, meaning) = (program.symbol(used), program.meaning(used.file, used.index));
        let kind = relocation.r_type(LE, false);
        if kind == elf::R_X86_64_NONE {
            return Ok(());
        }
        let unsupported =
            || format!("the reference to `{}` needs relocation type {}, which is not supported", symbol.name, kind.0);
        let field = Field::of(kind).ok_or_else(unsupported)?;
        let range = offset..offset.saturating_add(field.size);
        if range.end > bytes.len() {
            return Err(format!("the file is damaged: a relocation is outside the section `{}`", section.name));
        }

        let mut target = match (layout.address(program, meaning), meaning) {
            (Some(address), _) => address,
            (None, _) if section.role == Role::Debug => {
                bytes[range].copy_from_slice(&tombstone(section.name).to_le_bytes()[..field.size]);
                return Ok(());
            }
            // A weak function may be absent, so a call to it must not be out of reach.
            (None, Meaning::Missing(_)) if symbol.is_weak && kind == elf::R_X86_64_PLT32 => {
                layout.base.wrapping_sub(PAGE)
            }
            (None, Meaning::Missing(_)) if symbol.is_weak => 0,
            (None, _) if section.role == Role::Unwind || self.options.allow_undefined => layout.base.wrapping_sub(PAGE),
            (None, _) => {
                self.undefined.entry(symbol.name).or_default().insert(id.file);
                return Ok(());
            }
        };
        if uses_got(relocation) {
            // In a static executable the address is known, so there is no need to load it.
            let is_near = matches!(meaning, Meaning::Symbol(id) if program.home(id).is_some());
            if is_near && kind != elf::R_X86_64_GOTPCREL && offset >= 2 && bytes[offset - 2] == MOV {
                bytes[offset - 2] = LEA;
            } else {
                target = layout.got_address() + 8 * layout.got.get_index_of(&meaning).unwrap_or_default() as u64;
            }
        }
        let value = target.wrapping_add_signed(relocation.r_addend.get(LE)).wrapping_sub(if field.is_relative {
            here
        } else {
            0
        });
        if !field.holds(value as i64) {
            return Err(format!("the address of `{}` does not fit in {} bits", symbol.name, 8 * field.size));
        }
        bytes[range].copy_from_slice(&value.to_le_bytes()[..field.size]);
        Ok(())
    }
}

/// What debug information says for the address of dropped code. In the two kinds of list 0 and -1 have meanings.
fn tombstone(section: &str) -> i64 {
    match section {
        ".debug_ranges" | ".debug_loc" => 1,
        ".debug_info" | ".debug_line" => -1,
        _ => 0,
    }
}

struct Field {
    size: usize,
    is_relative: bool,
    is_signed: bool,
}

impl Field {
    fn of(kind: elf::RelocationType) -> Option<Field> {
        let (size, is_relative) = match kind {
            elf::R_X86_64_8 => (1, false),
            elf::R_X86_64_16 => (2, false),
            elf::R_X86_64_32 | elf::R_X86_64_32S => (4, false),
            elf::R_X86_64_64 => (8, false),
            elf::R_X86_64_PC8 => (1, true),
            elf::R_X86_64_PC16 => (2, true),
            elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 => (4, true),
            elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => (4, true),
            elf::R_X86_64_PC64 => (8, true),
            _ => return None,
        };
        Some(Field { size, is_relative, is_signed: is_relative || kind == elf::R_X86_64_32S })
    }

    fn holds(&self, value: i64) -> bool {
        let bits = 8 * self.size;
        bits == 64 || if self.is_signed { matches!(value >> (bits - 1), 0 | -1) } else { value >> bits == 0 }
    }
}
