//! Builds a program with our compiler or with gcc, and runs it.

use optbook_compiler::{Compiler, File, Files, Options};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn tool(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

pub fn link(input: &File, flags: &[&str]) -> Vec<u8> {
    let options = Options::parse(flags).unwrap();
    let mut compiler =
        Compiler::new(&options, Files { library: optbook_runtime::library(), in_memory: &[], host: true });
    let object = compiler.translate(input).and_then(|part| compiler.finish(part));
    let linked = object.and_then(|object| compiler.link(&[object], &Default::default()));
    linked.unwrap_or_else(|_| panic!("{}", compiler.log.render(&options, false))).executable
}

fn run(program: &Path, input: Stdio) -> Output {
    Command::new("timeout").arg("20").arg(program).env("TZ", "UTC").stdin(input).output().unwrap()
}

pub fn run_executable(executable: &[u8], input: Stdio) -> Output {
    let (mut plain, folder) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
    plain.write_all(executable).unwrap();
    // Linux will not run a file that is open for writing, as one of ours can be in another test's child.
    tool(Command::new("install").arg(plain.path()).arg(folder.path().join("program")));
    run(&folder.path().join("program"), input)
}

pub fn run_with_gcc(source: &str, input: Stdio) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    tool(Command::new("gcc").args(["-std=gnu17", "-w", "-fno-builtin", source, "-lm", "-o"]).arg(&program));
    run(&program, input)
}
