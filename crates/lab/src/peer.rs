//! Runs another compiler, such as gcc or clang, as far as assembly. It sees our headers in place of the host's.

use crate::{Recipe, Recording};
use optbook_base::Diagnostic;
use std::path::{Component, Path};
use std::process::Command;

/// Plain position-dependent code, as ours is, with line numbers and no checks that a distribution may switch on.
const FLAGS: &[&str] =
    &["-fno-pie", "-fno-stack-protector", "-fcf-protection=none", "-U_FORTIFY_SOURCE", "-gdwarf-4", "-g1", "-nostdinc"];

/// Compiles `sources`, each the name and text of a C file. `entry` is what link-time optimization must keep.
pub fn record(
    command: &str,
    recipe: &Recipe,
    sources: &[(&str, String)],
    entry: &str,
) -> Result<Recording, Diagnostic> {
    let words = shlex::split(command).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| Diagnostic::general(format!("`{command}` is not a command")))?;
    let folder = tempfile::tempdir().map_err(file_error)?;
    let scratch = folder.path();
    let directory =
        if recipe.host_files { std::env::current_dir().map_err(file_error)? } else { scratch.join("files") };
    let start = || {
        let mut process = Command::new(&words[0]);
        process.args(&words[1..]).current_dir(&directory);
        process
    };
    for (name, text) in optbook_runtime::library().headers {
        write(&scratch.join("include"), name, text.as_bytes())?;
    }
    std::fs::create_dir(scratch.join("files")).map_err(file_error)?;
    for file in recipe.files.iter().filter(|_| !recipe.host_files) {
        write(&directory, &file.name, &file.bytes)?;
    }
    let version = output(start().arg("--version"), command)?.lines().next().unwrap_or_default().to_owned();

    let compile = |indices: &[usize], goal: &[&str]| {
        let mut process = start();
        process.args(FLAGS).arg("-isystem").arg(scratch.join("include"));
        process.args(recipe.flags.iter().filter(|flag| !flag.starts_with("-Wl,") && *flag != "-g")).args(goal);
        for &index in indices {
            let (name, text) = &sources[index];
            let copy = format!("{index}.c");
            write(
                scratch,
                &copy,
                format!("#line 1 \"{}\"\n{text}", name.replace('\\', "\\\\").replace('"', "\\\"")).as_bytes(),
            )?;
            process.arg("-iquote").arg(Path::new(".").join(name).with_file_name("")).arg(scratch.join(copy));
        }
        output(process.arg("-o").arg(scratch.join("out")), command).map(drop)
    };
    let read = |name: &str| {
        let text = std::fs::read_to_string(scratch.join(name)).map_err(file_error)?;
        Ok(essentials(&text, &[scratch, &directory]))
    };
    let all: Vec<usize> = (0..sources.len()).collect();
    let assembly = if recipe.flags.iter().any(|flag| flag.starts_with("-flto")) {
        // The code is made during a link, so we ask for one, and take the assembly that it leaves behind.
        let link = format!("-Wl,-e,{entry},--unresolved-symbols=ignore-all");
        let (keep, name) = if version.contains("clang") {
            (["-Wl,-plugin-opt=emit-asm", "-fuse-ld=bfd"], "out")
        } else {
            (["-save-temps", "-flto-partition=one"], "out.ltrans0.ltrans.s")
        };
        compile(&all, &["-nostdlib", "-static", &link, keep[0], keep[1]])?;
        vec![read(name)?]
    } else {
        all.iter().map(|&index| compile(&[index], &["-S"]).and_then(|()| read("out"))).collect::<Result<_, _>>()?
    };
    Ok(Recording { version, assembly })
}

/// The assembly without comments, unwind tables, debug sections and temporary paths. `.loc` lines stay.
fn essentials(assembly: &str, folders: &[&Path]) -> String {
    let mut kept = String::new();
    let mut in_debug_section = false;
    for line in assembly.lines() {
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or("#");
        if let ".section" | ".text" | ".data" | ".bss" = first {
            in_debug_section = words.next().is_some_and(|name| name.starts_with(".debug"));
        }
        let is_debug_label = [".LVL", ".LBB", ".LBE", ".LBI", ".LVU"]
            .iter()
            .any(|stem| first.strip_prefix(stem).is_some_and(|rest| rest.trim_end_matches(':').parse::<u32>().is_ok()));
        if in_debug_section
            || is_debug_label
            || first.starts_with('#')
            || first.starts_with(".cfi_")
            || first == ".ident"
        {
            continue;
        }
        let mut line = line.to_owned();
        for folder in folders.iter().rev().filter(|_| first == ".file").map(|folder| folder.display()) {
            line = line.replace(&format!("\"{folder}\" "), "").replace(&format!("\"{folder}/"), "\"");
        }
        if first == ".loc" {
            line = format!("\t.loc {}", words.take(3).collect::<Vec<_>>().join(" "));
        }
        kept += &line;
        kept.push('\n');
    }
    kept
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(Diagnostic::general(format!("the file name `{name}` leads outside the experiment")));
    }
    let path = folder.join(name);
    std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(path, bytes)).map_err(file_error)
}

fn output(process: &mut Command, command: &str) -> Result<String, Diagnostic> {
    let output = process.output().map_err(|error| Diagnostic::general(format!("cannot run `{command}`: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::general(format!("`{command}` failed:\n{}", complaint.trim_end())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn file_error(error: std::io::Error) -> Diagnostic {
    Diagnostic::general(format!("cannot use a temporary folder: {error}"))
}
