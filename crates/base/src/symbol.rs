//! Interned strings.
//!
//! The table starts empty and grows. The `ustr` crate does the same job, but clears 8 MiB before its first string,
//! which takes longer than compiling a lesson's snippet.

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

/// An interned string: cheap to copy and compare, and ordered by its text. It lives as long as the process.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Entry);

struct Entry {
    text: &'static str,
    /// Of the text, not the address, so that it is the same in every run.
    hash: u64,
}

static EMPTY: Entry = Entry { text: "", hash: 0 };
static TABLE: Mutex<FxHashMap<&str, Symbol>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

impl Symbol {
    pub fn from(text: &str) -> Symbol {
        if text.is_empty() {
            return Symbol::default();
        }
        let mut table = TABLE.lock().unwrap_or_else(PoisonError::into_inner);
        table.get(text).copied().unwrap_or_else(|| {
            let entry = Box::leak(Box::new(Entry { text: text.to_owned().leak(), hash: FxBuildHasher.hash_one(text) }));
            *table.entry(entry.text).or_insert(Symbol(entry))
        })
    }

    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.0.text
    }
}

impl Default for Symbol {
    #[inline]
    fn default() -> Symbol {
        Symbol(&EMPTY)
    }
}

impl Deref for Symbol {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.text
    }
}

impl<T: ?Sized> AsRef<T> for Symbol
where
    str: AsRef<T>,
{
    fn as_ref(&self) -> &T {
        self.0.text.as_ref()
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl Ord for Symbol {
    #[inline]
    fn cmp(&self, other: &Symbol) -> Ordering {
        if self == other { Ordering::Equal } else { self.0.text.cmp(other.0.text) }
    }
}

impl PartialOrd for Symbol {
    #[inline]
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// Lets symbols be made from, and compared with, each kind of string.
macro_rules! like_strings {
    ($($string:ty),*) => {$(
        impl From<$string> for Symbol {
            fn from(text: $string) -> Symbol {
                Symbol::from(&text)
            }
        }

        impl PartialEq<$string> for Symbol {
            #[inline]
            fn eq(&self, other: &$string) -> bool {
                *self.0.text == other[..]
            }
        }

        impl PartialEq<Symbol> for $string {
            #[inline]
            fn eq(&self, other: &Symbol) -> bool {
                other == self
            }
        }
    )*};
}

like_strings!(&str, &&str, String, &String, Cow<'_, str>);

impl PartialEq<str> for Symbol {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.0.text == other
    }
}

impl PartialEq<Symbol> for str {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        self == other.0.text
    }
}

impl From<Symbol> for String {
    fn from(symbol: Symbol) -> String {
        symbol.0.text.to_owned()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.text)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.0.text, f)
    }
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.text)
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
        struct Interner;

        impl serde::de::Visitor<'_> for Interner {
            type Value = Symbol;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Symbol, E> {
                Ok(Symbol::from(text))
            }
        }

        deserializer.deserialize_str(Interner)
    }
}
