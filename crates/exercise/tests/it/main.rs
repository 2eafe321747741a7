mod grading;
mod progress;
mod runner;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A course of scaffolds in a temporary folder.
struct Class {
    root: tempfile::TempDir,
}

impl Class {
    /// Each exercise is named after its kind.
    fn with(kinds: &[&str]) -> Class {
        let class = Class { root: tempfile::Builder::new().prefix("수업 ক্লাস").tempdir().unwrap() };
        std::fs::create_dir(class.path("exercises")).unwrap();
        kinds.iter().for_each(|kind| _ = class.expect(0, &["new", kind, "--kind", kind]));
        class
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn expect(&self, status: i32, arguments: &[&str]) -> String {
        expect_in(self.root.path(), status, arguments)
    }
}

fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_exercise"));
    command.current_dir(folder).env_remove("LANGUAGE").env("LC_ALL", "C").stdin(Stdio::null());
    command
}

fn expect_in(folder: &Path, status: i32, arguments: &[&str]) -> String {
    let output = command(folder).args(arguments).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments:?}\n{text}");
    text
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
