//! optbook's C headers and C library.
