//! Measures and checks optbook beside gcc and valgrind.

fn main() {}
