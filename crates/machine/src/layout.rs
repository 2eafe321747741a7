//! The guest's address space. It is the same in every run.

pub const PAGE: u64 = 4096;
/// The most memory that a guest can have: segments, stack, heap and buffers together.
pub const MEMORY_LIMIT: u64 = 1 << 30;
/// Segments must end below this, where the heap begins.
pub const HEAP_START: u64 = 0x1_0000_0000;
/// Where `Machine::allocate` puts buffers.
pub const BUFFERS_START: u64 = 0x7000_0000_0000;
pub const STACK_END: u64 = 0x7fff_ffff_f000;
pub const STACK_SIZE: u64 = 8 << 20;
pub const STACK_START: u64 = STACK_END - STACK_SIZE;
/// The page that `%fs` points at, which holds the stack protector's canary.
pub(crate) const THREAD_PAGE: u64 = 0x6000_0000_0000;
/// Where a function that `Machine::call` started returns to. Nothing is there, so the emulator stops.
pub(crate) const RETURN_ADDRESS: u64 = STACK_END;

pub(crate) fn page_of(address: u64) -> u64 {
    address & !(PAGE - 1)
}
