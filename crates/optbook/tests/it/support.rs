//! A folder of files, and commands run in it.

use serde_json::Value;
use std::io::Write;
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const SUM: &str = "int sum_array(int *arr, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += arr[i];
    return total;
}
";

pub const SMALL_CALL: &str = "--call 'sum_array((int[]){3, 1, 4}, 3)'";

pub struct Folder(pub TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Folder(folder)
}

/// Instructions, reads and writes.
pub fn counts(report: &Value) -> [u64; 3] {
    ["instructions", "reads", "writes"].map(|key| report["counts"][key].as_u64().unwrap())
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

impl Folder {
    pub fn command(&self, program: &str, words: &str, stdin: &str) -> Ran {
        let mut command = Command::new(program);
        command.args(shlex::split(words).unwrap()).current_dir(&self.0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command may end without reading its input.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn feed(&self, words: &str, stdin: &str) -> Ran {
        self.command(env!("CARGO_BIN_EXE_optbook"), words, stdin)
    }

    /// The standard output of an `optbook` command that must succeed.
    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        let ran = self.feed(words, "");
        assert_eq!(ran.status, Some(0), "{words}: {}", ran.stderr);
        ran.stdout
    }

    /// The standard error of one that must be refused.
    #[track_caller]
    pub fn error(&self, words: &str) -> String {
        let ran = self.feed(words, "");
        assert_eq!(ran.status, Some(1), "{words}: {ran:?}");
        ran.stderr
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        let ran = self.feed(&format!("{words} --json"), "");
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{words}: {ran:?}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}
