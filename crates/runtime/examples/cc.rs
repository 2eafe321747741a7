//! `optbook cc` alone. Without the emulator and the book tools, it rebuilds in seconds while you work on a pass.

fn main() -> std::process::ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    optbook_compiler::cc(&words, optbook_runtime::library(), false)
}
