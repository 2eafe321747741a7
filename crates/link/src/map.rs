//! The link map: every symbol, where it went, and why it was kept.

use crate::Options;
use crate::collect::bounded;
use crate::layout::Layout;
use crate::resolve::{BySection, Meaning, Program, SectionId, SymbolId};
use object::LittleEndian as LE;
use object::elf::{self, Rela64};
use optbook_base::Symbol;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    /// By input. A weak definition that another overrides is not listed.
    pub symbols: Vec<MapSymbol>,
    /// What `--gc-sections` removed.
    pub removed: Vec<RemovedSection>,
    pub entry: Option<u64>,
    /// The first address past the program's code and data.
    pub end: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapSymbol {
    pub name: Symbol,
    /// The index of the input that defines it.
    pub input: usize,
    /// The object within that input, if the input is an archive.
    pub member: Option<Symbol>,
    pub section: Symbol,
    /// `None` if it was dropped.
    pub address: Option<u64>,
    pub size: u64,
    pub kind: SymbolKind,
    pub is_global: bool,
    pub is_weak: bool,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Object,
    /// A label in assembly that has no `.type`.
    Label,
}

/// Why a symbol is in the executable. The numbers are indexes into [`Map::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The entry point, a constructor, or a symbol that the link was told to keep.
    Root,
    UsedBy(usize),
    /// A linker keeps or drops only whole sections, and sees no references within one.
    SharesSectionWith(usize),
    /// Nothing needs it, and `--gc-sections` would drop it.
    Unused,
    Dropped,
}

/// Displays as GNU ld's `--print-gc-sections` does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemovedSection {
    pub file: String,
    pub name: String,
    pub size: u64,
}

impl fmt::Display for RemovedSection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "removing unused section '{}' in file '{}'", self.name, self.file)
    }
}

impl Map {
    /// The symbol of this name: the global one if there is one, or else the first local one.
    pub fn find(&self, name: &str) -> Option<&MapSymbol> {
        self.symbols.iter().filter(|symbol| symbol.name == name).min_by_key(|symbol| !symbol.is_global)
    }

    /// The symbol, then the one that kept it, and so on back to a root.
    pub fn chain<'a>(&'a self, symbol: &'a MapSymbol) -> impl Iterator<Item = &'a MapSymbol> {
        std::iter::successors(Some(symbol), |symbol| match symbol.reason {
            Reason::UsedBy(other) | Reason::SharesSectionWith(other) => self.symbols.get(other),
            _ => None,
        })
    }
}

pub fn map(program: &Program, kept: &BySection<bool>, layout: &Layout, options: &Options) -> Map {
    let mut tracer = Tracer {
        program,
        symbols: Vec::new(),
        ids: Vec::new(),
        residents: BySection::new(program),
        is_reached: BySection::new(program),
        bounded: FxHashMap::default(),
        symbol_queue: VecDeque::new(),
        section_queue: VecDeque::new(),
    };
    program.definitions().for_each(|id| tracer.list(id, layout));
    tracer.trace(options);

    let removed = (program.sections())
        .filter(|(id, section)| {
            section.role.is_program() && section.size > 0 && !kept[*id] && !program.files[id.file].is_runtime
        })
        .map(|(id, section)| RemovedSection {
            file: program.files[id.file].name(),
            name: section.name.into(),
            size: section.size,
        });
    let entry = options.entry.as_ref().and_then(|name| layout.symbol_address(program, program.definition(name)?));
    Map { symbols: tracer.symbols, removed: removed.collect(), entry, end: layout.end }
}

/// Walks out from the roots, breadth first so that chains are short. It follows references from symbol to symbol
/// for as long as it can, and only then turns to what came along in the same sections.
struct Tracer<'a> {
    program: &'a Program<'a>,
    symbols: Vec<MapSymbol>,
    ids: Vec<SymbolId>,
    /// The offsets and indexes of the symbols in each section.
    residents: BySection<Vec<(u64, usize)>>,
    is_reached: BySection<bool>,
    /// The sections that `__start_NAME` can reach.
    bounded: FxHashMap<&'a str, Vec<SectionId>>,
    symbol_queue: VecDeque<usize>,
    /// Sections, each with the reason for its symbols and the reason for what it refers to.
    section_queue: VecDeque<(SectionId, Reason, Reason)>,
}

impl Tracer<'_> {
    fn list(&mut self, id: SymbolId, layout: &Layout) {
        let (symbol, file) = (self.program.symbol(id), &self.program.files[id.file]);
        let Some(home) = self.program.home(id).filter(|home| self.program.section(*home).role.is_program()) else {
            return;
        };
        let kind = match symbol.kind {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT | elf::STT_COMMON => SymbolKind::Object,
            elf::STT_NOTYPE if !symbol.name.starts_with(".L") => SymbolKind::Label,
            _ => return,
        };
        let address = layout.symbol_address(self.program, id);
        self.residents[home].push((symbol.value, self.symbols.len()));
        self.ids.push(id);
        self.symbols.push(MapSymbol {
            name: symbol.name.into(),
            input: file.input,
            member: file.member.map(Symbol::from),
            section: self.program.section(home).name.into(),
            address,
            size: symbol.size,
            kind,
            is_global: symbol.is_global,
            is_weak: symbol.is_weak,
            reason: if address.is_some() { Reason::Unused } else { Reason::Dropped },
        });
    }

    fn trace(&mut self, options: &Options) {
        let program = self.program;
        for (id, section) in program.sections() {
            self.residents[id].sort_unstable();
            if !section.name.starts_with('.') {
                self.bounded.entry(section.name).or_default().push(id);
            }
        }
        for (_, id) in program.named(options.entry_and_roots()) {
            self.reach(id, 0, Reason::Root);
        }
        for (id, _) in program.sections().filter(|(_, section)| section.is_root) {
            self.reach_section(id, Reason::Root, Reason::Root);
        }
        loop {
            if let Some(index) = self.symbol_queue.pop_front() {
                self.follow_symbol(index);
            } else if let Some((id, for_residents, for_targets)) = self.section_queue.pop_front() {
                self.follow_section(id, for_residents, for_targets);
            } else {
                return;
            }
        }
    }

    fn follow_symbol(&mut self, index: usize) {
        let id = self.ids[index];
        let (symbol, Some(home)) = (self.program.symbol(id), self.program.home(id)) else { return };
        self.reach_section(home, Reason::SharesSectionWith(index), Reason::UsedBy(index));
        let relocations = self.program.section(home).relocations;
        let before = |offset: u64| relocations.partition_point(|relocation| relocation.r_offset.get(LE) < offset);
        let own = relocations.get(before(symbol.value)..before(symbol.value.saturating_add(symbol.size)));
        self.follow(id.file, own.unwrap_or_default(), Reason::UsedBy(index));
    }

    fn follow_section(&mut self, id: SectionId, for_residents: Reason, for_targets: Reason) {
        for resident in 0..self.residents[id].len() {
            self.explain(self.residents[id][resident].1, for_residents);
        }
        while let Some(index) = self.symbol_queue.pop_front() {
            self.follow_symbol(index);
        }
        self.follow(id.file, self.program.section(id).relocations, for_targets);
    }

    fn follow(&mut self, file: usize, relocations: &[Rela64<LE>], reason: Reason) {
        for relocation in relocations {
            match self.program.meaning(file, relocation.r_sym(LE, false) as usize) {
                Meaning::Symbol(id) => {
                    // A relative field counts from its end, four bytes on.
                    let is_relative = matches!(relocation.r_type(LE, false), elf::R_X86_64_PC32 | elf::R_X86_64_PLT32);
                    self.reach(id, relocation.r_addend.get(LE).wrapping_add(if is_relative { 4 } else { 0 }), reason);
                }
                Meaning::Missing(name) => {
                    for id in bounded(name).and_then(|name| self.bounded.remove(name)).unwrap_or_default() {
                        self.reach_section(id, reason, reason);
                    }
                }
                Meaning::Predefined(_) => {}
            }
        }
    }

    fn reach(&mut self, id: SymbolId, addend: i64, reason: Reason) {
        let (symbol, Some(home)) = (self.program.symbol(id), self.program.home(id)) else { return };
        // Assemblers refer to a local symbol by its section and offset.
        let offset = if symbol.kind == elf::STT_SECTION { addend.max(0) as u64 } else { symbol.value };
        let residents = &self.residents[home];
        let after = residents.partition_point(|(start, _)| *start <= offset);
        let by_name = self.ids.binary_search_by_key(&(id.file, id.index), |id| (id.file, id.index)).ok();
        let by_offset = after
            .checked_sub(1)
            .map(|last| residents[last])
            .filter(|&(start, index)| offset - start < self.symbols[index].size.max(1));
        match by_name.or(by_offset.map(|(_, index)| index)) {
            Some(index) => self.explain(index, reason),
            None => self.reach_section(home, reason, reason),
        }
    }

    fn explain(&mut self, index: usize, reason: Reason) {
        if self.symbols[index].reason == Reason::Unused {
            self.symbols[index].reason = reason;
            self.symbol_queue.push_back(index);
        }
    }

    fn reach_section(&mut self, id: SectionId, for_residents: Reason, for_targets: Reason) {
        if !std::mem::replace(&mut self.is_reached[id], true) {
            self.section_queue.push_back((id, for_residents, for_targets));
        }
    }
}
