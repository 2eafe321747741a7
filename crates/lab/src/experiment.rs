//! What to build, what to run, and what to find out.

use optbook_compiler::File;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Experiment {
    pub recipe: Recipe,
    pub entry: Entry,
    /// The program's arguments, after its name.
    pub arguments: Vec<String>,
    pub stdin: Vec<u8>,
    /// Run once, and build again with that run's profile.
    pub profile_first: bool,
    /// The budget, the steps to keep and the models to run. `measure` is set from `entry`.
    pub machine: optbook_machine::Options,
    pub wanted: Wanted,
}

/// How to build a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    /// `.c`, `.ll`, `.s`, `.o` and `.a` files, and headers for them to include; or one executable.
    pub files: Vec<File>,
    /// As `optbook cc` takes them. `-fpasses=mem2reg,dce` runs just those passes.
    pub flags: Vec<String>,
    pub toolchain: Toolchain,
    /// Whether `#include` and `-fprofile-use` may read the host's files. Code from a stranger must not.
    pub host_files: bool,
}

/// Who compiles the C. Assembling, linking and the C library are always ours.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Toolchain {
    #[default]
    Optbook,
    /// A gcc-like command of the host.
    Command(String),
    /// What such a command once wrote. Nothing of the host runs.
    Recorded(Recording),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    /// The first line of the compiler's `--version`.
    pub version: String,
    /// One text for each C file, in order; under `-flto`, one for them all.
    pub assembly: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    /// Run `main`, and count everything.
    #[default]
    Main,
    /// Run `main`, and count only while this function or its callees run.
    Measure(String),
    /// Evaluate this C call in place of `main`, and count only inside its callee. The call stands at the end of the
    /// C file that defines the callee or, for a callee in assembly or IR, of one that declares it.
    Call(String),
    /// Build without `main`, for a caller that will call these functions itself.
    Functions(Vec<String>),
    /// Build, and run nothing. There need be no `main`, nor a definition of every name.
    Nothing,
}

/// The parts of a report that cost time, and are left empty unless asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    /// Each function's rows, blocks and edges. Steps bring these with them.
    pub listing: bool,
    /// Listings of the library functions that ran, too.
    pub library_listing: bool,
    pub remarks: bool,
    pub ir: bool,
    /// The IR after each pass, and what the run costs if the optimizer stops there.
    pub passes: bool,
    pub link_map: bool,
    pub profile: bool,
}

impl Experiment {
    /// The shell command that gives the same counts, once the files are saved under their names.
    pub fn command_line(&self) -> String {
        let Recipe { files, flags, toolchain, .. } = &self.recipe;
        let verb: &[&str] = if self.entry == Entry::Nothing { &["optbook", "cc", "-S"] } else { &["optbook", "run"] };
        let mut words = verb.to_vec();
        if let Toolchain::Command(command) = toolchain {
            words.extend(["--compiler", command]);
        }
        words.extend(flags.iter().map(String::as_str));
        words.extend(files.iter().map(|file| file.name.as_str()).filter(|name| !name.ends_with(".h")));
        match &self.entry {
            Entry::Measure(function) => words.extend(["--measure", function]),
            Entry::Call(call) => words.extend(["--call", call]),
            Entry::Main | Entry::Functions(_) | Entry::Nothing => {}
        }
        let models = [
            (self.machine.caches.is_some(), "--caches"),
            (self.machine.predictor.is_some(), "--branches"),
            (self.machine.cycles.is_some(), "--cycles"),
        ];
        words.extend(models.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag)));
        let quote =
            |word: &str| match word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=,./".contains(&byte)) {
                true if !word.is_empty() => word.to_owned(),
                _ => shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into),
            };
        let mut line = words.into_iter().map(quote).collect::<Vec<_>>().join(" ");
        if !self.stdin.is_empty() {
            line = format!("printf %s {} | {line}", quote(&String::from_utf8_lossy(&self.stdin)));
        }
        if self.profile_first {
            line = format!("{line} --profile-out run.profile && {line} -fprofile-use=run.profile");
        }
        line
    }
}
