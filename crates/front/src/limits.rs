//! How much the parser and the type checker take on. Each limit is far above real use; `docs/c.md` lists them.

/// Brackets, blocks and prefix operators within one another.
pub const NESTING: u32 = 1_000;

/// Links in a chain such as `a + b + c` or `else if`.
pub const CHAIN: u32 = 50_000;

/// Pointers, arrays, functions and records within one another.
pub const TYPE_DEPTH: u32 = 256;

/// Parts in a type, once its typedefs are written out.
pub const TYPE_PARTS: u32 = 20_000;

/// Parameters of a function, or cases of a `_Generic`.
pub const LIST: usize = 4_096;

/// Bytes in all the string literals of a unit, counting each use of a macro.
pub const STRING_BYTES: usize = 128 << 20;

/// Bytes in one object. Code reaches globals and locals through 32-bit offsets.
pub const OBJECT_BYTES: u64 = i32::MAX as u64;

/// Bytes in an array type.
pub const ARRAY_BYTES: u64 = i64::MAX as u64;

/// Bytes in a record, or in what an initializer fills. It is small enough that a count of bits never overflows.
pub const LAYOUT_BYTES: u64 = 1 << 56;

/// Bytes of static data, in one unit, that are spelled out because they precede a byte that is not zero.
pub const INITIALIZED_BYTES: u64 = 256 << 20;

/// Elements that `[first ... last]` designators fill, in one unit.
pub const RANGE_ELEMENTS: u64 = 1 << 21;

pub const ALIGNMENT: u64 = 1 << 20;

/// Errors that one run shows.
pub const ERRORS: usize = 20;

/// Warnings that one run shows.
pub const WARNINGS: usize = 100;

/// Runs one step of a recursive walk over a tree, on a fresh stack if this one is nearly used up.
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
