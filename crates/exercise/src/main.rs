//! optbook's exercise runner and grader.

fn main() {}
