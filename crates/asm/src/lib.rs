//! x86-64 assembly for optbook: text both ways, encoding, objects and DWARF.
