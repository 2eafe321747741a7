//! A unit as assembly text, close to what `gcc -S` writes.

mod instruction;

pub use instruction::{Formatter, Syntax, Text};

use crate::{Binding, Cfi, Instruction, Item, Section, SectionKind, SymbolInfo, SymbolKind, Unit, Value};
use iced_x86::Register;
use instruction::Spelled;
use optbook_base::{OrderedSet, Place, Symbol};
use rustc_hash::FxHashSet;
use std::fmt::{self, Write};

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    pub syntax: Syntax,
    /// `-g`: give each instruction's source line in `.file` and `.loc` directives.
    pub lines: bool,
}

pub fn print(unit: &Unit, options: PrintOptions) -> String {
    let mut printer = Printer {
        unit,
        options,
        formatter: Formatter::new(options.syntax),
        text: String::new(),
        defined: FxHashSet::default(),
        files: OrderedSet::default(),
        last_place: Place::default(),
    };
    printer.unit().expect("a String accepts any text");
    printer.text
}

struct Printer<'a> {
    unit: &'a Unit,
    options: PrintOptions,
    formatter: Formatter,
    text: String,
    defined: FxHashSet<Symbol>,
    files: OrderedSet<Symbol>,
    last_place: Place,
}

impl Printer<'_> {
    fn unit(&mut self) -> fmt::Result {
        writeln!(self.text, "\t.file\t{}", Quoted(self.unit.source.as_bytes()))?;
        if self.options.syntax == Syntax::Intel {
            self.text += "\t.intel_syntax noprefix\n";
        }
        for section in self.unit.sections.values().filter(|section| !section.items.is_empty()) {
            self.section(section)?;
            section.items.iter().try_for_each(|item| self.item(item))?;
        }
        for (name, info) in &self.unit.symbols {
            if !self.defined.contains(name) {
                self.attributes(*name, info)?;
            }
        }
        writeln!(self.text, "\t.section\t.note.GNU-stack,\"\",@progbits")
    }

    fn section(&mut self, section: &Section) -> fmt::Result {
        let is_plain = section.group.is_none() && !section.retain;
        let (flags, kind) = match (section.name.as_str(), section.kind) {
            (name @ (".text" | ".data" | ".bss"), _) if is_plain => return writeln!(self.text, "\t{name}"),
            (".rodata", SectionKind::ReadOnly) if is_plain => return writeln!(self.text, "\t.section\t.rodata"),
            (_, SectionKind::Code) => ("ax", "progbits"),
            (_, SectionKind::ReadOnly) => ("a", "progbits"),
            (name, SectionKind::Data) if name.starts_with(".init_array") => ("aw", "init_array"),
            (name, SectionKind::Data) if name.starts_with(".fini_array") => ("aw", "fini_array"),
            (_, SectionKind::Data) => ("aw", "progbits"),
            (_, SectionKind::Zeros) => ("aw", "nobits"),
            (_, SectionKind::Note) => ("", "progbits"),
        };
        let retain = if section.retain { "R" } else { "" };
        write!(self.text, "\t.section\t{},\"{flags}{retain}", Spelled(&section.name))?;
        match section.group {
            Some(group) => writeln!(self.text, "G\",@{kind},{},comdat", Spelled(&group)),
            None => writeln!(self.text, "\",@{kind}"),
        }
    }

    fn attributes(&mut self, name: Symbol, info: &SymbolInfo) -> fmt::Result {
        let (text, name) = (&mut self.text, Spelled(&name));
        if info.hidden {
            writeln!(text, "\t.hidden\t{name}")?;
        }
        if let (Some(alignment), Some(size)) = (info.common, info.size) {
            return writeln!(text, "\t.comm\t{name},{size},{alignment}");
        }
        match info.binding {
            Binding::Local => {}
            Binding::Global => writeln!(text, "\t.globl\t{name}")?,
            Binding::Weak => writeln!(text, "\t.weak\t{name}")?,
        }
        match info.kind {
            SymbolKind::Unknown => {}
            SymbolKind::Function => writeln!(text, "\t.type\t{name}, @function")?,
            SymbolKind::Object => writeln!(text, "\t.type\t{name}, @object")?,
        }
        info.size.iter().try_for_each(|size| writeln!(text, "\t.size\t{name}, {size}"))?;
        info.alias.iter().try_for_each(|alias| writeln!(text, "\t.set\t{name}, {alias}"))
    }

    fn item(&mut self, item: &Item) -> fmt::Result {
        let text = &mut self.text;
        match item {
            Item::Label(label) => writeln!(text, "{label}:"),
            Item::Symbol(name) => {
                self.defined.insert(*name);
                self.last_place = Place::default();
                if let Some(info) = self.unit.symbols.get(name) {
                    self.attributes(*name, info)?;
                }
                writeln!(self.text, "{}:", Spelled(name))
            }
            Item::End(name) => writeln!(text, "\t.size\t{0}, .-{0}", Spelled(name)),
            Item::Align { bytes: 0 | 1, .. } | Item::Zeros(0) => Ok(()),
            Item::Align { bytes, max_skip, fill } => {
                let optional = |number: Option<u32>| number.map_or(String::new(), |number| number.to_string());
                let arguments = format!("{},{},{}", bytes.ilog2(), optional(fill.map(u32::from)), optional(*max_skip));
                writeln!(text, "\t.p2align {}", arguments.trim_end_matches(','))
            }
            Item::Bytes(bytes) => print_bytes(text, bytes),
            Item::Zeros(count) => writeln!(text, "\t.zero\t{count}"),
            Item::Address { size, reference, .. } => {
                writeln!(text, "\t{}\t{reference}", data_directive(usize::from(*size)))
            }
            Item::Instruction(instruction) => self.instruction(instruction),
            Item::Cfi(cfi) => print_cfi(text, *cfi, self.options.syntax),
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> fmt::Result {
        let place = instruction.annotation.origin.place;
        if self.options.lines && place.is_known() && place != self.last_place {
            let (index, is_new) = self.files.insert_full(place.file);
            if is_new {
                writeln!(self.text, "\t.file {} {}", index + 1, Quoted(place.file.as_bytes()))?;
            }
            writeln!(self.text, "\t.loc {} {} {}", index + 1, place.line, place.column)?;
            self.last_place = place;
        }
        let Text { mnemonic, operands } = self.formatter.symbolic(
            &instruction.machine,
            instruction.address.as_deref(),
            instruction.immediate.as_deref(),
        );
        writeln!(self.text, "\t{mnemonic}{}{}", if operands.is_empty() { "" } else { "\t" }, operands.join(", "))
    }
}

fn data_directive(size: usize) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".value",
        4 => ".long",
        _ => ".quad",
    }
}

/// Bytes have no type, so this guesses what reads best: a string, or else numbers.
fn print_bytes(text: &mut String, bytes: &[u8]) -> fmt::Result {
    let is_text = |string: &str| string.chars().all(|c| !c.is_control() || "\n\t\r".contains(c));
    if let Some((0, string)) = bytes.split_last()
        && str::from_utf8(string).is_ok_and(is_text)
    {
        return writeln!(text, "\t.string\t{}", Quoted(string));
    }
    let size = match bytes.len() {
        length @ (2 | 8) => length,
        length if length % 4 == 0 => 4,
        _ => 1,
    };
    for line in bytes.chunks(8 * size) {
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let signed = |number: u64| if size == 4 { i64::from(number as i32) } else { number as i64 };
        let numbers: Vec<String> = line.chunks(size).map(|bytes| signed(number(bytes)).to_string()).collect();
        writeln!(text, "\t{}\t{}", data_directive(size), numbers.join(", "))?;
    }
    Ok(())
}

fn print_cfi(text: &mut String, cfi: Cfi, syntax: Syntax) -> fmt::Result {
    let prefix = if syntax == Syntax::Att { "%" } else { "" };
    let name = |register: Register| format!("{prefix}{register:?}").to_lowercase();
    *text += "\t.cfi_";
    match cfi {
        Cfi::StartProc => writeln!(text, "startproc"),
        Cfi::EndProc => writeln!(text, "endproc"),
        Cfi::DefCfa(register, offset) => writeln!(text, "def_cfa {}, {offset}", name(register)),
        Cfi::DefCfaRegister(register) => writeln!(text, "def_cfa_register {}", name(register)),
        Cfi::DefCfaOffset(offset) => writeln!(text, "def_cfa_offset {offset}"),
        Cfi::Offset(register, offset) => writeln!(text, "offset {}, {offset}", name(register)),
        Cfi::Restore(register) => writeln!(text, "restore {}", name(register)),
        Cfi::Undefined(register) => writeln!(text, "undefined {}", name(register)),
        Cfi::RememberState => writeln!(text, "remember_state"),
        Cfi::RestoreState => writeln!(text, "restore_state"),
    }
}

struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' | b'\n' | b'\t' | b'\r' => write!(f, "{}", byte.escape_ascii())?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Constant(number) => number.fmt(f),
            Value::Reference(reference) => reference.fmt(f),
        }
    }
}
