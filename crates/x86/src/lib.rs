//! optbook's x86-64 back end: selection, register allocation and frames.
