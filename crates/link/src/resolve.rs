//! Decides which definition each global name means, taking members from archives as names call for them.
//!
//! Unlike GNU ld, we search every archive for every name, wherever it stands on the command line.

use crate::archive::{Archive, is_archive};
use crate::object_file::{Home, ObjectFile, Role, Section, Symbol};
use crate::{Input, Options};
use optbook_base::{Diagnostic, OrderedMap};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Program<'a> {
    pub files: Vec<ObjectFile<'a>>,
    globals: OrderedMap<&'a str, Option<SymbolId>>,
    /// For each symbol of each file: its index in `globals`, if it is global.
    global_indexes: Vec<Vec<Option<u32>>>,
    predefined: FxHashMap<&'static str, u64>,
    comdats: FxHashSet<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId {
    pub file: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId {
    pub file: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning<'a> {
    Symbol(SymbolId),
    Predefined(u64),
    /// No input defines it. The linker itself may, as it does `__start_NAME`.
    Missing(&'a str),
}

impl<'a> Program<'a> {
    pub fn resolve(inputs: &[Input<'a>], options: &Options) -> Result<Program<'a>, Vec<Diagnostic>> {
        let mut program = Program {
            predefined: options.predefined.iter().map(|(name, address)| (name.as_str(), *address)).collect(),
            ..Program::default()
        };
        let (mut archives, mut errors) = (Vec::new(), Vec::new());
        for (index, input) in inputs.iter().enumerate() {
            let read = if is_archive(input.bytes) {
                Archive::open(index, *input).map(|archive| archives.push(archive))
            } else {
                ObjectFile::read(index, input, None, input.bytes).map(|file| program.add(file, &mut errors))
            };
            errors.extend(read.err());
        }

        let mut taken = FxHashSet::default();
        let mut take = |program: &mut Program<'a>, name: &str| {
            let definer =
                archives.iter().enumerate().find_map(|(index, archive)| Some((index, archive.definer(name)?)));
            if let Some((archive, offset)) = definer.filter(|definer| program.is_wanted(name) && taken.insert(*definer))
            {
                let read = archives[archive].member(offset).map(|file| program.add(file, &mut errors));
                errors.extend(read.err());
            }
        };
        options.entry_and_roots().for_each(|name| take(&mut program, name));
        let mut next = 0;
        while let Some(file) = program.files.get(next) {
            let needed = file.symbols.iter().filter(|symbol| symbol.home == Home::Undefined && !symbol.is_weak);
            for name in needed.map(|symbol| symbol.name).collect::<Vec<_>>() {
                take(&mut program, name);
            }
            next += 1;
        }
        if errors.is_empty() { Ok(program) } else { Err(errors) }
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.definition(name).is_none() && !self.predefined.contains_key(name)
    }

    fn add(&mut self, mut file: ObjectFile<'a>, errors: &mut Vec<Diagnostic>) {
        for group in file.groups.iter().filter(|group| group.comdat.is_some_and(|name| !self.comdats.insert(name))) {
            group.sections.iter().for_each(|&section| file.sections[section].role = Role::Omitted);
        }
        let count = file.symbols.len();
        self.files.push(file);
        let file = self.files.len() - 1;
        let indexes = (0..count).map(|index| self.declare(SymbolId { file, index }, errors)).collect();
        self.global_indexes.push(indexes);
    }

    fn declare(&mut self, id: SymbolId, errors: &mut Vec<Diagnostic>) -> Option<u32> {
        let symbol = self.symbol(id);
        if !symbol.is_global {
            return None;
        }
        let name = symbol.name;
        let is_omitted = self.home(id).is_some_and(|section| self.section(section).role == Role::Omitted);
        let defines = symbol.home != Home::Undefined && !is_omitted;
        let entry = self.globals.entry(name);
        let (index, earlier) = (entry.index(), *entry.or_default());
        if defines {
            self.globals[index] = Some(earlier.map_or(id, |earlier| self.choose(earlier, id, errors)));
        }
        Some(index as u32)
    }

    /// A plain definition beats a common one, which beats a weak one. Of two common ones the larger wins.
    fn choose(&mut self, earlier: SymbolId, later: SymbolId, errors: &mut Vec<Diagnostic>) -> SymbolId {
        let strength =
            |symbol: &Symbol| (!symbol.is_weak, !symbol.is_common, if symbol.is_common { symbol.size } else { 0 });
        let (first, second) = (self.symbol(earlier), self.symbol(later));
        if [first, second].iter().all(|symbol| !symbol.is_weak && !symbol.is_common) {
            let (name, here, there) = (first.name, self.files[earlier.file].name(), self.files[later.file].name());
            let error = Diagnostic::general(format!("`{name}` is defined twice: in {here} and in {there}"));
            errors.push(error.help("make it `static`, or define it in one file and declare it `extern` in the others"));
        }
        let (winner, loser) = if strength(second) > strength(first) { (later, earlier) } else { (earlier, later) };
        if let Some(lost) = self.home(loser).filter(|_| self.symbol(loser).is_common) {
            let lost = &mut self.files[lost.file].sections[lost.index];
            lost.role = Role::Omitted;
            let alignment = lost.alignment;
            if let Some(won) = self.home(winner) {
                let won = &mut self.files[won.file].sections[won.index];
                won.alignment = won.alignment.max(alignment);
            }
        }
        winner
    }

    /// What a file means by one of its symbols.
    pub fn meaning(&self, file: usize, index: usize) -> Meaning<'a> {
        let id = SymbolId { file, index };
        match self.global_indexes[file][index].map(|global| self.globals[global as usize]) {
            Some(Some(definition)) => Meaning::Symbol(definition),
            None if self.symbol(id).home != Home::Undefined => Meaning::Symbol(id),
            _ => {
                let name = self.symbol(id).name;
                self.predefined.get(name).map_or(Meaning::Missing(name), |address| Meaning::Predefined(*address))
            }
        }
    }

    pub fn definition(&self, name: &str) -> Option<SymbolId> {
        *self.globals.get(name)?
    }

    /// The definitions, local or global, that have one of these names, each with the index of its name.
    pub fn named<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<(usize, SymbolId)> {
        let mut ranks = FxHashMap::default();
        for (rank, name) in names.enumerate() {
            ranks.entry(name).or_insert(rank);
        }
        let mut found: Vec<_> =
            self.definitions().filter_map(|id| Some((*ranks.get(self.symbol(id).name)?, id))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found
    }

    /// Every local symbol, and every global one that prevails.
    pub fn definitions(&self) -> impl Iterator<Item = SymbolId> {
        let all = self
            .files
            .iter()
            .enumerate()
            .flat_map(|(file, object)| (0..object.symbols.len()).map(move |index| SymbolId { file, index }));
        all.filter(|id| self.meaning(id.file, id.index) == Meaning::Symbol(*id))
    }

    pub fn sections(&self) -> impl Iterator<Item = (SectionId, &Section<'a>)> {
        self.files.iter().enumerate().flat_map(|(file, object)| {
            object.sections.iter().enumerate().map(move |(index, section)| (SectionId { file, index }, section))
        })
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol<'a> {
        &self.files[id.file].symbols[id.index]
    }

    pub fn section(&self, id: SectionId) -> &Section<'a> {
        &self.files[id.file].sections[id.index]
    }

    /// The section that a symbol is in.
    pub fn home(&self, id: SymbolId) -> Option<SectionId> {
        if let Home::Section(index) = self.symbol(id).home { Some(SectionId { file: id.file, index }) } else { None }
    }
}

/// A value for each section of each file.
pub struct BySection<T>(Vec<Vec<T>>);

impl<T: Clone + Default> BySection<T> {
    pub fn new(program: &Program) -> BySection<T> {
        BySection(program.files.iter().map(|file| vec![T::default(); file.sections.len()]).collect())
    }
}

impl<T> std::ops::Index<SectionId> for BySection<T> {
    type Output = T;

    fn index(&self, id: SectionId) -> &T {
        &self.0[id.file][id.index]
    }
}

impl<T> std::ops::IndexMut<SectionId> for BySection<T> {
    fn index_mut(&mut self, id: SectionId) -> &mut T {
        &mut self.0[id.file][id.index]
    }
}
