//! Compiles the C library with our own compiler, and lists the headers, for `lib.rs` to embed.

use optbook_compiler::{Compiler, File, Files, Library, Options};
use optbook_link::Input;
use std::error::Error;
use std::path::Path;
use walkdir::WalkDir;

/// The library reads memory a word at a time, and its `memset` must not become a call to `memset`.
/// Each function has its own section, so that a program carries only those that it uses.
const FLAGS: [&str; 6] =
    ["-O2", "-Iinclude", "-fno-strict-aliasing", "-fno-builtin", "-ffunction-sections", "-fdata-sections"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = std::env::var("OUT_DIR")?;
    let headers = files_in("include")?.into_iter().map(|path| {
        let name = path.trim_start_matches("include/");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{path}\"))),\n")
    });
    std::fs::write(Path::new(&out).join("headers.rs"), format!("[{}]", headers.collect::<String>()))?;

    let options = Options::parse(&FLAGS)?;
    let mut compiler = Compiler::new(&options, Files { library: Library::default(), in_memory: &[], host: true });
    let mut members = Vec::new();
    for path in files_in("libc")?.into_iter().filter(|path| path.ends_with(".c") || path.ends_with(".s")) {
        let Ok(object) = compiler.translate(&File::read(&path)?).and_then(|part| compiler.finish(part)) else {
            panic!("cannot compile the C library:\n{}", compiler.log.render(&options, false));
        };
        members.push((
            Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned() + ".o",
            object.file.bytes,
        ));
    }
    let members: Vec<Input> = members.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
    std::fs::write(Path::new(&out).join("libc.a"), optbook_link::archive(&members)?)?;
    Ok(())
}

/// The paths under a folder, in an order and a spelling that are the same on every host.
fn files_in(folder: &str) -> Result<Vec<String>, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let files = entries
        .iter()
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "c" || end == "h" || end == "s"));
    Ok(files.map(|entry| entry.path().to_string_lossy().replace('\\', "/")).collect())
}
