//! What a link is given.

use optbook_base::Symbol;

/// An object or an archive.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What errors and the map call it.
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// Set for the bundled C library, whose unused sections are always dropped, and never reported.
    pub is_runtime: bool,
}

impl<'a> Input<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Input<'a> {
        Input { name, bytes, is_runtime: false }
    }

    pub fn runtime(name: &'a str, bytes: &'a [u8]) -> Input<'a> {
        Input { name, bytes, is_runtime: true }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Where the program starts: `_start` by default. With none, the result can be loaded but not started.
    pub entry: Option<Symbol>,
    /// Symbols, local ones too, to keep even if nothing refers to them.
    pub roots: Vec<Symbol>,
    pub gc_sections: bool,
    /// The sections that hold these symbols come first, in this order.
    pub order: Vec<Symbol>,
    /// The lowest address, a multiple of 4096. Code starts a page later.
    pub base: u64,
    /// Addresses from an earlier link. An object's definition overrides one; an archive's does not.
    pub predefined: Vec<(Symbol, u64)>,
    /// Gives undefined symbols the unmapped address `base - 4096` in place of an error, for code that is only listed.
    pub allow_undefined: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            entry: Some("_start".into()),
            roots: Vec::new(),
            gc_sections: false,
            order: Vec::new(),
            base: 0x40_0000,
            predefined: Vec::new(),
            allow_undefined: false,
        }
    }
}

impl Options {
    pub(crate) fn entry_and_roots(&self) -> impl Iterator<Item = &str> {
        self.entry.iter().chain(&self.roots).map(|name| -> &str { name })
    }
}
