//! Learn what an optimizing compiler does, by measuring it.

fn main() {}
