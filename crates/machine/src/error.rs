//! What can go wrong outside the guest. What goes wrong inside it is a [`crate::Stop`].

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("this is not an executable that the machine can run: {0}")]
    Executable(String),
    #[error("the program needs more than the machine's {} MiB of memory", crate::layout::MEMORY_LIMIT >> 20)]
    OutOfMemory,
    #[error("the program has no memory at {0:#x}")]
    Unmapped(u64),
    #[error("the model's parameters are out of range: {0}")]
    Parameters(&'static str),
    #[error("the emulator could not start: {0}")]
    Emulator(String),
}
