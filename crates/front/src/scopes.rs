//! Names in nested scopes.

use optbook_base::Symbol;
use rustc_hash::FxHashMap;

/// One table holds what is visible now, so a lookup costs the same at any depth. A log undoes each scope.
pub struct Scopes<T> {
    visible: FxHashMap<Symbol, Binding<T>>,
    /// What each declaration in an open inner scope hid.
    hidden: Vec<(Symbol, Option<Binding<T>>)>,
    /// Where each open inner scope starts in `hidden`.
    starts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Binding<T> {
    meaning: T,
    depth: usize,
}

impl<T: Copy> Scopes<T> {
    pub fn new() -> Self {
        Scopes { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }

    /// Zero at file scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for (name, hidden) in self.hidden.drain(start..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(&name),
            };
        }
    }

    /// What the innermost scope declares.
    pub fn innermost(&self) -> Vec<(Symbol, T)> {
        let start = self.starts.last().copied().unwrap_or(0);
        self.hidden[start..].iter().map(|(name, _)| (*name, self.visible[name].meaning)).collect()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let hidden = self.visible.insert(name, Binding { meaning, depth: self.depth() });
        if self.depth() > 0 {
            self.hidden.push((name, hidden));
        }
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).map(|binding| binding.meaning)
    }

    /// The meaning of a name that the innermost scope declares.
    pub fn get_here(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).filter(|binding| binding.depth == self.depth()).map(|binding| binding.meaning)
    }

    /// Every visible name, in no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, T)> {
        self.visible.iter().map(|(name, binding)| (name.as_str(), binding.meaning))
    }
}
