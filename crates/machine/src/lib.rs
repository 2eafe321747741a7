//! Runs x86-64 programs under Unicorn and counts what they do.
