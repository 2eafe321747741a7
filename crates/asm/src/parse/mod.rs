//! AT&T assembly text to a [`Unit`]: what gcc and clang write for C, and what people write by hand.

mod data;
mod debug;
mod expression;
mod instruction;
mod mnemonic;
mod operand;
mod repeat;
mod scanner;
mod section;
mod symbol;

use crate::unit::is_temporary;
use crate::{Binding, Function, Item, Label, SectionId, SectionKind, SymbolKind, Target, Unit};
use cranelift_entity::SecondaryMap;
use optbook_base::{Diagnostic, OrderedMap, Place, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use scanner::{Parsed, Scanner};

const MAX_ERRORS: usize = 20;

/// Directives that mean the same in any section, and so count even in one that we drop.
const OUTSIDE_SECTIONS: [&str; 11] =
    [".file", ".globl", ".global", ".weak", ".hidden", ".local", ".comm", ".lcomm", ".set", ".type", ".size"];

/// An instruction's origin is its own line, or with `follow_loc` the line of C that the last `.loc` names.
///
/// Debug sections are dropped, since the encoder writes its own from the origins.
pub fn parse(file: Symbol, text: &str, follow_loc: bool) -> Result<Unit, Vec<Diagnostic>> {
    let mut unit = Unit::new(file);
    let text_section = unit.section(".text", SectionKind::Code);
    let mut parser = Parser {
        scanner: Scanner::new(file, text),
        unit,
        sections: section::Current::new(text_section),
        ends: SecondaryMap::new(),
        positions: FxHashMap::default(),
        definitions: OrderedMap::default(),
        constants: FxHashMap::default(),
        numbered: OrderedMap::default(),
        declared_local: FxHashSet::default(),
        called: FxHashSet::default(),
        prefix: None,
        debug: debug::State::new(follow_loc),
        filled_bytes: 0,
        repeats: repeat::Repeats::default(),
        spelled_labels: spelled_labels(text),
    };
    let mut errors = Vec::new();
    while parser.scanner.peek().is_some() && errors.len() < MAX_ERRORS {
        if let Err(error) = parser.statement() {
            errors.push(error);
            parser.repeats.stop();
        }
        parser.scanner.next_statement();
    }
    if errors.is_empty() {
        errors.extend(parser.unfinished().take(MAX_ERRORS));
    }
    if errors.is_empty() { Ok(parser.finish()) } else { Err(errors) }
}

/// The numbers in the text's own names of the form `.L7`, which is also how a [`Label`] prints.
fn spelled_labels(text: &str) -> FxHashSet<u32> {
    let digits = |after: &str| after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    text.split(".L").skip(1).filter_map(digits).collect()
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    unit: Unit,
    sections: section::Current,
    /// Where each section ends so far.
    ends: SecondaryMap<SectionId, Position>,
    positions: FxHashMap<Target, (SectionId, Position)>,
    /// Where the text defines each named label.
    definitions: OrderedMap<Symbol, Place>,
    /// The names that `.set` has given a number.
    constants: FxHashMap<Symbol, i64>,
    numbered: OrderedMap<&'a str, Numbered>,
    declared_local: FxHashSet<Symbol>,
    called: FxHashSet<Target>,
    /// A prefix such as `rep` that waits for its instruction.
    prefix: Option<(instruction::Prefix, Place)>,
    debug: debug::State,
    /// How many bytes `.fill` and `.space` have spelled out.
    filled_bytes: u64,
    repeats: repeat::Repeats<'a>,
    spelled_labels: FxHashSet<u32>,
}

/// A point in a section. Two points of one run have only data between them, so their distance is known at once.
#[derive(Clone, Copy, Default)]
struct Position {
    run: usize,
    offset: u64,
}

/// What `1b` and `1f` mean now.
#[derive(Clone, Copy, Default)]
struct Numbered {
    backward: Option<Label>,
    /// With the place of its first use.
    forward: Option<(Label, Place)>,
}

impl Parser<'_> {
    /// Reads any labels, and then any directive or instruction.
    fn statement(&mut self) -> Parsed<()> {
        while !self.scanner.at_statement_end() {
            let start = self.scanner;
            let word = if start.peek() == Some('"') { self.scanner.name()?.as_str() } else { self.scanner.word() };
            let place = self.scanner.place_since(start);
            if word.is_empty() {
                return self.scanner.expected("a label, a directive or an instruction");
            } else if self.scanner.eat(":") {
                self.define_label(word, place)?;
                continue;
            } else if self.section_directive(word)? {
            } else if self.sections.is_dropped() && !OUTSIDE_SECTIONS.contains(&word) {
                self.scanner.skip_statement();
            } else if self.scanner.eat("=") {
                self.assign(word.into(), place)?;
            } else if word.starts_with('.') {
                self.directive(word, place)?;
            } else if let Some(prefix) = instruction::Prefix::named(word) {
                self.prefix = Some((prefix, place));
                continue;
            } else {
                self.instruction(word, start)?;
            }
            if !self.scanner.at_statement_end() {
                return self.scanner.expected("the end of the line");
            }
        }
        Ok(())
    }

    fn directive(&mut self, name: &str, place: Place) -> Parsed<()> {
        if self.data_directive(name)? || self.symbol_directive(name)? || self.debug_directive(name)? {
            return Ok(());
        }
        Err(Diagnostic::error(
            place,
            match name {
                ".ident" | ".addrsig" | ".addrsig_sym" | ".att_syntax" | ".code64" => {
                    self.scanner.skip_statement();
                    return Ok(());
                }
                ".end" => {
                    self.scanner.take(self.scanner.rest().len());
                    return Ok(());
                }
                ".rept" => return self.begin_repeat(place),
                ".endr" => return self.end_repeat(place),
                ".intel_syntax" => "`.intel_syntax` is not supported; write AT&T syntax".into(),
                _ => format!("the directive `{name}` is not supported"),
            },
        ))
    }

    fn new_label(&mut self) -> Label {
        loop {
            let label = self.unit.new_label();
            if !self.spelled_labels.contains(&label.as_u32()) {
                return label;
            }
        }
    }

    /// Adds an item to the current section.
    fn push(&mut self, item: impl Into<Item>) {
        let Some(section) = self.sections.current else { return };
        let (item, end) = (item.into(), &mut self.ends[section]);
        match item {
            Item::Label(label) => _ = self.positions.insert(label.into(), (section, *end)),
            Item::Symbol(name) => _ = self.positions.insert(name.into(), (section, *end)),
            Item::Bytes(ref bytes) => end.offset = end.offset.wrapping_add(bytes.len() as u64),
            Item::Zeros(count) => end.offset = end.offset.wrapping_add(count),
            Item::Address { size, .. } => end.offset = end.offset.wrapping_add(size.into()),
            Item::Align { .. } | Item::Instruction(_) => end.run += 1,
            Item::End(_) | Item::Cfi(_) => {}
        }
        self.unit.push(section, item);
    }

    /// Reads items with commas between them, if there are any.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let mut more = !self.scanner.at_statement_end();
        while more {
            item(self)?;
            more = self.scanner.eat(",");
        }
        Ok(())
    }

    /// What the text promised and never gave.
    fn unfinished(&self) -> impl Iterator<Item = Diagnostic> {
        let labels = self.numbered.iter().filter_map(|(number, label)| {
            Some(Diagnostic::error(label.forward?.1, format!("there is no label `{number}:` after this")))
        });
        labels
            .chain(self.repeats.unclosed())
            .chain(self.prefix.map(|(_, place)| Diagnostic::error(place, "this prefix has no instruction")))
    }

    /// Hand-written code seldom has `.type`, so a label in code that is global or called starts a function too.
    fn finish(mut self) -> Unit {
        for (&name, &place) in self.definitions.iter().filter(|(name, _)| !is_temporary(**name)) {
            let info = self.unit.symbols.get(&name).copied().unwrap_or_default();
            let section = self.positions.get(&name.into()).map(|(section, _)| &self.unit.sections[*section]);
            let is_entered = info.binding != Binding::Local || self.called.contains(&name.into());
            let is_function = info.kind == SymbolKind::Function || info.kind == SymbolKind::Unknown && is_entered;
            if is_function && section.is_some_and(|section| section.kind == SectionKind::Code) {
                self.unit.symbol(name).kind = SymbolKind::Function;
                let place = self.debug.first_line_of(name).unwrap_or(place);
                self.unit.functions.push(Function { name, place, ..Function::default() });
            }
        }
        self.unit
    }
}
