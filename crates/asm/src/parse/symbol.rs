//! Labels, and the directives that describe symbols.

use super::data::MAX_ALIGNMENT;
use super::{Parsed, Parser};
use crate::{Binding, Item, Reference, SectionKind, SymbolInfo, SymbolKind, Target, Value};
use optbook_base::{Diagnostic, Place, Symbol};

impl<'a> Parser<'a> {
    pub(super) fn define_label(&mut self, name: &'a str, place: Place) -> Parsed<()> {
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            let awaited = self.numbered.entry(name).or_default().forward.take();
            let label = awaited.map_or_else(|| self.new_label(), |(label, _)| label);
            self.numbered[name].backward = Some(label);
            self.push(Item::Label(label));
            return Ok(());
        }
        let name = name.into();
        self.note_definition(name, place)?;
        self.debug.pass_label(name);
        self.push(Item::Symbol(name));
        Ok(())
    }

    fn note_definition(&mut self, name: Symbol, place: Place) -> Parsed<()> {
        let Some(earlier) = self.definitions.insert(name, place) else { return Ok(()) };
        Err(Diagnostic::error(place, format!("`{name}` is defined twice"))
            .label(earlier, "the first definition is here"))
    }

    /// Reads the value in `name = value`. Only a name that stands for a number can be given another.
    pub(super) fn assign(&mut self, name: Symbol, place: Place) -> Parsed<()> {
        if name == "." {
            return Err(Diagnostic::error(place, "setting `.` is not supported; use `.space`"));
        }
        let value = self.expression()?;
        let was_number = match value {
            Value::Constant(number) => self.constants.insert(name, number).is_some(),
            Value::Reference(_) => false,
        };
        if !was_number {
            self.note_definition(name, place)?;
            let info = self.unit.symbol(name);
            (info.alias, info.place) = (Some(value), place);
        }
        Ok(())
    }

    /// Gives false if the directive is not about symbols.
    pub(super) fn symbol_directive(&mut self, directive: &str) -> Parsed<bool> {
        match directive {
            ".globl" | ".global" => self.describe_each(|info| {
                if info.binding == Binding::Local {
                    info.binding = Binding::Global;
                }
            })?,
            ".weak" => self.describe_each(|info| info.binding = Binding::Weak)?,
            ".hidden" | ".internal" => self.describe_each(|info| info.hidden = true)?,
            ".extern" | ".protected" => self.list(|parser| parser.scanner.name().map(drop))?,
            ".local" => self.list(|parser| parser.scanner.name().map(|name| _ = parser.declared_local.insert(name)))?,
            ".set" | ".equ" | ".equiv" | ".type" | ".size" | ".comm" | ".lcomm" => {
                let (start, name) = (self.scanner, self.scanner.name()?);
                let place = self.scanner.place_since(start);
                self.scanner.expect(",")?;
                match directive {
                    ".type" => self.unit.symbol(name).kind = self.symbol_kind()?,
                    ".size" => self.size(name, place)?,
                    ".comm" | ".lcomm" => self.common(name, directive == ".lcomm", place)?,
                    _ => self.assign(name, place)?,
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn describe_each(&mut self, describe: fn(&mut SymbolInfo)) -> Parsed<()> {
        self.list(|parser| {
            let (start, name) = (parser.scanner, parser.scanner.name()?);
            let info = parser.unit.symbol(name);
            info.place = parser.scanner.place_since(start);
            describe(info);
            Ok(())
        })
    }

    fn symbol_kind(&mut self) -> Parsed<SymbolKind> {
        let _ = self.scanner.eat("@") || self.scanner.eat("%");
        let start = self.scanner;
        match self.scanner.word() {
            "function" | "STT_FUNC" => Ok(SymbolKind::Function),
            "object" | "STT_OBJECT" => Ok(SymbolKind::Object),
            "notype" | "STT_NOTYPE" => Ok(SymbolKind::Unknown),
            other => Err(self.scanner.error_since(start, format!("the symbol type `{other}` is not supported"))),
        }
    }

    fn size(&mut self, name: Symbol, place: Place) -> Parsed<()> {
        let mut ahead = self.scanner;
        let starts_here = self.positions.get(&name.into()).map(|(section, _)| *section) == self.sections.current;
        if starts_here && ahead.word() == "." && ahead.eat("-") && ahead.name() == Ok(name) && ahead.at_statement_end()
        {
            self.scanner = ahead;
            self.push(Item::End(name));
            return Ok(());
        }
        // clang subtracts from a label that it has just defined.
        let size = self.expression()?;
        let here = match self.sections.current.and_then(|section| self.unit.sections[section].items.last()) {
            Some(&Item::Symbol(label)) => Some(Target::from(label)),
            _ => None,
        };
        if starts_here && here.is_some_and(|here| size == Value::Reference(Reference::from(here).minus(name))) {
            self.push(Item::End(name));
        } else {
            let info = self.unit.symbol(name);
            (info.size, info.place) = (Some(size), place);
        }
        Ok(())
    }

    /// A common symbol is left to the linker, unless it is local: then it goes in `.bss` at once.
    fn common(&mut self, name: Symbol, is_local: bool, place: Place) -> Parsed<()> {
        let size = self.number(0..=i32::MAX.into())?;
        let natural = 1 << size.clamp(1, if is_local { 8 } else { 16 }).ilog2();
        let alignment = (self.next_number(1..=MAX_ALIGNMENT)?.unwrap_or(natural) as u32).next_power_of_two();
        self.note_definition(name, place)?;
        let info = self.unit.symbol(name);
        (info.kind, info.size, info.place) = (SymbolKind::Object, Some(Value::Constant(size)), place);
        if is_local || self.declared_local.contains(&name) {
            let outer = self.sections.current.replace(self.unit.section(".bss", SectionKind::Zeros));
            [Item::align(alignment), Item::Symbol(name), Item::Zeros(size as u64)]
                .into_iter()
                .for_each(|item| self.push(item));
            self.sections.current = outer;
        } else {
            (info.binding, info.common) = (Binding::Global, Some(alignment));
        }
        Ok(())
    }
}
