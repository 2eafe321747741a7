//! optbook's compiler driver: gcc-style options, from sources to executables in memory.
