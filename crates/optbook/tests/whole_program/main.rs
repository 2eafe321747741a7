//! What needs the compiler, the linker and the library together: debugging, layout and run-time constants.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod debugging;
mod layout;
mod runtime_constants;

use std::process::{Command, Output};

struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let directory = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(directory.path().join(name), text).unwrap());
        Project(directory)
    }

    fn run(&self, command: &str) -> Output {
        let words = shlex::split(command).unwrap();
        let program = if words[0] == "optbook" { env!("CARGO_BIN_EXE_optbook") } else { &words[0] };
        Command::new(program).args(&words[1..]).current_dir(self.0.path()).output().expect(command)
    }

    /// The standard output of a command that must succeed.
    fn output(&self, command: &str) -> String {
        let Output { status, stdout, stderr } = self.run(command);
        let stdout = String::from_utf8(stdout).unwrap();
        assert!(status.success(), "{command}: {status}\n{stdout}{}", String::from_utf8_lossy(&stderr));
        stdout
    }
}
