//! Turns C into IR, and runs passes and LLVM's tools on it.

use optbook_base::{Diagnostic, Remark, Symbol};
use optbook_front::preprocess::{self, Includes, SourceFile};
use optbook_ir::Module;
use optbook_opt::{Level, Settings, optimize};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

struct Headers;

impl Includes for Headers {
    fn file(&self, path: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        Ok(std::fs::read_to_string(path).ok().map(Arc::from))
    }

    fn bundled(&self, name: &str) -> Option<Arc<str>> {
        std::fs::read_to_string(in_crate("../runtime/include").join(name)).ok().map(Arc::from)
    }
}

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The C and IR files in a folder, in order of name.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(in_crate(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "c" || end == "ll")).collect();
    paths.sort();
    paths
}

/// The IR of a C or `.ll` file's text.
pub fn translate(name: &str, text: &str) -> Module {
    let name = Symbol::from(name);
    if name.ends_with(".ll") {
        return optbook_ir::text::parse(name, text).unwrap();
    }
    let preprocessed = preprocess::preprocess(&[SourceFile { name, text: text.into() }], &Default::default(), &Headers);
    let analysis = optbook_front::analyze(&preprocessed);
    let unit = analysis.unit.unwrap_or_else(|| panic!("{:?}", analysis.diagnostics));
    optbook_lower::lower(name, &unit, optbook_lower::Options { optimize: true, ..Default::default() }).unwrap()
}

pub fn at(level: Level) -> Settings {
    Settings { verify: true, remarks: true, ..Settings::at(level) }
}

pub fn passes(names: &str) -> Settings {
    Settings { passes: Some(names.split_whitespace().map(Symbol::from).collect()), ..at(Level::O2) }
}

pub fn run(module: &mut Module, settings: &Settings) -> Vec<Remark> {
    optimize(module, settings, None)
}

/// The functions that `name` calls directly.
pub fn callees(module: &Module, name: &str) -> Vec<String> {
    let function = &module.functions[&Symbol::from(name)];
    function.all_insts().filter_map(|inst| function[inst].callee()).map(|callee| callee.to_string()).collect()
}

/// Runs one of LLVM's tools on IR text.
pub fn llvm(tool: &str, arguments: &[&str], text: &str) -> Output {
    let file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    std::fs::write(file.path(), text).unwrap();
    let output = Command::new(tool).args(arguments).arg(file.path()).output();
    output.unwrap_or_else(|error| panic!("cannot run {tool}, which `./x test` installs: {error}"))
}

pub fn assert_llvm_accepts(text: &str, what: &str) {
    let output = llvm("llvm-as-19", &["-disable-output"], text);
    assert!(output.status.success(), "{what}: {}", String::from_utf8_lossy(&output.stderr));
}
