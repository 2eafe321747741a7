//! optbook's SSA IR: its editor, LLVM text form, verifier and analyses.
