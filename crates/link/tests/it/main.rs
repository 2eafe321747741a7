//! Links what gcc and clang compile, runs it on the real processor, and compares with GNU ld.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod collection;
mod errors;
mod programs;

use optbook_link::{Input, Linked, Options};
use std::path::Path;
use std::process::Command;

/// Runs the constructors, and exits with what `main` returns.
const START: &str = r#"
int main(void);
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
__attribute__((force_align_arg_pointer)) void _start(void) {
    for (long i = 0; i < __init_array_end - __init_array_start; i++) __init_array_start[i]();
    __asm__ volatile("syscall" : : "a"(60), "D"(main()));
}"#;

/// A file's name and contents.
type File = (String, Vec<u8>);

/// Standard output and then standard error of a command that must succeed.
fn tool(directory: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(directory).output().expect(command);
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command}: {text}");
    text
}

/// Compiles the sources to `0.o`, `1.o` and so on.
fn compile(compiler: &str, sources: &[&str]) -> Vec<File> {
    let directory = tempfile::tempdir().unwrap();
    let compile_one = |(index, source)| {
        std::fs::write(directory.path().join(format!("{index}.c")), source).unwrap();
        tool(directory.path(), &format!("{compiler} -w -c {index}.c"));
        (format!("{index}.o"), std::fs::read(directory.path().join(format!("{index}.o"))).unwrap())
    };
    sources.iter().enumerate().map(compile_one).collect()
}

fn inputs(files: &[File]) -> Vec<Input<'_>> {
    files.iter().map(|(name, bytes)| Input::new(name, bytes)).collect()
}

fn link(files: &[File], options: &Options) -> Linked {
    optbook_link::link(&inputs(files), options).unwrap()
}

fn collecting() -> Options {
    Options { gc_sections: true, ..Options::default() }
}

fn directory_with(files: &[File]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(directory.path().join(name), bytes).unwrap());
    directory
}

fn exit_status(linked: &Linked) -> Option<i32> {
    let directory = directory_with(&[("bytes".into(), linked.executable.clone())]);
    // Another thread's child may hold open a file that we wrote, and Linux refuses to run such a file.
    tool(directory.path(), "install bytes program");
    Command::new(directory.path().join("program")).status().unwrap().code()
}
