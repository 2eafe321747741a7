//! Places in source files.

use crate::Symbol;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A stretch of one source line. It names its file itself, so it stays valid across link-time merging.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: Symbol,
    /// From 1. Zero means that the place is unknown.
    pub line: u32,
    /// In bytes, from 1.
    pub column: u16,
    /// In bytes. It may reach past the end of the line.
    pub length: u16,
}

impl Place {
    pub fn new(file: Symbol, line: u32, column: usize, length: usize) -> Place {
        let saturate = |n: usize| u16::try_from(n).unwrap_or(u16::MAX);
        Place { file, line, column: saturate(column), length: saturate(length) }
    }

    pub fn is_known(self) -> bool {
        self.line != 0
    }

    /// The stretch from the start of `self` to the end of `last`, or to the end of the line if `last` is on another.
    pub fn to(self, last: Place) -> Place {
        if (self.file, self.line) != (last.file, last.line) {
            return Place { length: u16::MAX, ..self };
        }
        let end = last.column.saturating_add(last.length);
        Place { length: end.saturating_sub(self.column).max(self.length), ..self }
    }

    /// The empty stretch just after this one.
    pub fn end(self) -> Place {
        Place { column: self.column.saturating_add(self.length), length: 0, ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
