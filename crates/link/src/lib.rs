//! optbook's static ELF linker.
