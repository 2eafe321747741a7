//! A translation unit, or after link-time merging a whole program.

use crate::Function;
use optbook_base::{OrderedMap, Place, SourceTypeId, SourceTypes, Symbol};
use serde::{Deserialize, Serialize};

/// Every name that code or data refers to is in `functions` or `globals`, if only as a declaration.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    /// The source file.
    pub name: Symbol,
    pub functions: OrderedMap<Symbol, Function>,
    pub globals: OrderedMap<Symbol, Global>,
    pub types: SourceTypes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    #[default]
    External,
    /// `static`: all its uses are in this module.
    Internal,
    /// A definition that another may replace, so nothing can be assumed of it; or a declaration that may be null.
    Weak,
    /// An `inline` definition: any other is equivalent, so it may be inlined, and dropped when unused.
    Inline,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Global {
    pub name: Symbol,
    pub linkage: Linkage,
    pub size: u64,
    pub align: u32,
    /// Never written, so it can go in read-only memory.
    pub constant: bool,
    /// `None` for a declaration.
    pub initializer: Option<Initializer>,
    pub section: Option<Symbol>,
    /// Kept as it is even if nothing here refers to it.
    pub used: bool,
    pub place: Place,
    /// Its name and type in C. String literals have none.
    pub source: Option<(Symbol, SourceTypeId)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Initializer {
    /// The leading bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
}

/// Eight bytes of an initializer that hold an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: Symbol,
    pub addend: i64,
}

impl Module {
    pub fn add_function(&mut self, function: Function) {
        self.functions.insert(function.name, function);
    }

    pub fn add_global(&mut self, global: Global) {
        self.globals.insert(global.name, global);
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values().filter(|function| function.has_body())
    }
}
