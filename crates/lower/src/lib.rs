//! Lowers optbook's typed C tree to IR, by the System V ABI.
