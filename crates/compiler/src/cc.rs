//! `optbook cc`: from files to files, as gcc does it.

use crate::options::Goal;
use crate::{BUNDLED_FOLDER, Compiler, Failed, File, Files, Library, Options, Part, VERSION};
use optbook_asm::{PrintOptions, Syntax};
use optbook_base::Diagnostic;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

/// A file to write, once nothing more can go wrong.
struct Output {
    path: String,
    bytes: Vec<u8>,
    is_executable: bool,
}

pub fn cc(words: &[String], library: Library, colour: bool) -> ExitCode {
    if words.iter().any(|word| word == "--version") {
        let _ = writeln!(std::io::stdout(), "{VERSION}");
        return ExitCode::SUCCESS;
    }
    let parsed = Options::parse(words);
    let mut options = parsed.clone().unwrap_or_default();
    let files = Files { library, in_memory: &[], host: true };
    let checked = parsed.and_then(|_| options.load_profile(files)).and_then(|()| check(&options));
    let mut compiler = Compiler::new(&options, files);
    let result = compiler.log.check(checked).and_then(|()| compile(&mut compiler));
    let result = result.and_then(|outputs| compiler.log.check(outputs.iter().try_for_each(write)));
    let _ = write!(std::io::stderr(), "{}", compiler.log.render(&options, colour));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn check(options: &Options) -> Result<(), Diagnostic> {
    let same_file =
        |a: &str, b: &str| std::fs::canonicalize(a).is_ok_and(|a| std::fs::canonicalize(b).is_ok_and(|b| a == b));
    let problem = match &options.output {
        _ if options.inputs.is_empty() => "no input files",
        _ if options.emit_llvm && options.goal != Goal::Assembly => "`-emit-llvm` writes IR as text, so it needs `-S`",
        Some(output) if options.inputs.iter().any(|input| same_file(input, output)) => {
            "the output would overwrite an input"
        }
        Some(output) if output.ends_with(".c") && options.goal > Goal::Checked && Path::new(output).exists() => {
            "the output would overwrite a C file"
        }
        Some(output) if output != "-" && options.goal != Goal::Executable && options.inputs.len() > 1 => {
            "`-o` names one file, but `-E`, `-S` and `-c` write one for each input"
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::general(problem))
}

fn compile(compiler: &mut Compiler) -> Result<Vec<Output>, Failed> {
    let options = compiler.options;
    let (mut outputs, mut objects, mut result) = (Vec::new(), Vec::new(), Ok(()));
    // An error in one file does not hide those in the next.
    for input in &options.inputs {
        let file = compiler.log.check(options.read_input(input));
        result = file
            .and_then(|file| match options.goal {
                Goal::Executable => {
                    let part = compiler.translate(&file)?;
                    compiler.finish(part).map(|object| objects.push(object))
                }
                _ => stop_early(compiler, &file).map(|written| outputs.extend(written)),
            })
            .and(result);
    }
    result?;
    if options.goal == Goal::Executable {
        let link = optbook_link::Options::default();
        let parts = compiler.prepare_link(objects.into_iter().map(Part::Object).collect(), &link)?;
        let objects = parts.into_iter().map(|part| compiler.finish(part)).collect::<Result<Vec<_>, _>>()?;
        let bytes = compiler.link(&objects, &link)?.executable;
        outputs.push(Output { path: options.output.clone().unwrap_or("a.out".into()), bytes, is_executable: true });
    }
    Ok(outputs)
}

/// The outputs of `-E`, `-S` or `-c` for one file.
fn stop_early(compiler: &mut Compiler, file: &File) -> Result<Vec<Output>, Failed> {
    let options = compiler.options;
    let earlier_sources = std::mem::take(&mut compiler.log.sources);
    let made = make(compiler, file);
    let read: Vec<_> = compiler.log.sources.iter().map(|(name, _)| name).collect();
    compiler.log.sources.extend(&earlier_sources);
    let Some((extension, bytes)) = made? else { return Ok(Vec::new()) };

    let stem = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy();
    let usual = if options.goal == Goal::Preprocessed { "-".into() } else { format!("{stem}.{extension}") };
    let path = options.output.clone().unwrap_or(usual);
    let mut outputs = Vec::new();
    if options.dependencies.wanted {
        let escape = |path: &str| path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
        let own = read.iter().filter(|name| !name.starts_with(BUNDLED_FOLDER) && !name.starts_with('<'));
        let needed: Vec<String> = own.map(|name| escape(name)).collect();
        let object = if options.goal == Goal::Preprocessed { format!("{stem}.o") } else { path.clone() };
        let mut rules =
            format!("{}: {}\n", options.dependencies.target.clone().unwrap_or(escape(&object)), needed.join(" "));
        rules.extend(
            needed.iter().skip(1).filter(|_| options.dependencies.phony_headers).map(|header| format!("{header}:\n")),
        );
        let beside = match options.dependencies.alone {
            true => path.clone(),
            false => Path::new(&object).with_extension("d").to_string_lossy().into(),
        };
        outputs.push(Output {
            path: options.dependencies.file.clone().unwrap_or(beside),
            bytes: rules.into(),
            is_executable: false,
        });
    }
    if !options.dependencies.alone {
        outputs.push(Output { path, bytes, is_executable: false });
    }
    Ok(outputs)
}

/// The usual extension and the contents of what the goal makes of a file.
fn make(compiler: &mut Compiler, file: &File) -> Result<Option<(&'static str, Vec<u8>)>, Failed> {
    let options = compiler.options;
    if options.goal == Goal::Preprocessed {
        let text = compiler.preprocess(file)?;
        let is_marker = |line: &str| line.starts_with("# ") && line.ends_with("\"\n");
        let lines =
            text.split_inclusive('\n').filter(|line| !options.no_line_markers || !is_marker(line) && *line != "\n");
        return Ok(Some(("i", lines.collect::<String>().into())));
    }
    Ok(match (options.goal, compiler.translate(file)?) {
        (Goal::Checked, _) => None,
        (Goal::Assembly, Part::Ir(mut module, stage)) => {
            compiler.optimize(&mut module, stage, None);
            let syntax = if options.intel_syntax { Syntax::Intel } else { Syntax::Att };
            Some(match options.emit_llvm {
                true => ("ll", optbook_ir::text::print(&module).into()),
                false => (
                    "s",
                    optbook_asm::print(&compiler.generate(&module)?, PrintOptions { syntax, lines: options.debug })
                        .into(),
                ),
            })
        }
        (Goal::Object, part) if !matches!(file.extension(), "o" | "a") => {
            Some(("o", compiler.finish(part)?.file.bytes.to_vec()))
        }
        _ => {
            return Err(compiler
                .log
                .fail([Diagnostic::general(format!("`{}` is past that stage already", file.name))]));
        }
    })
}

fn write(Output { path, bytes, is_executable }: &Output) -> Result<(), Diagnostic> {
    let written = if path == "-" {
        std::io::stdout()
            .write_all(bytes)
            .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
    } else {
        // A new file gets the right mode, and can replace a program that is running.
        if std::fs::symlink_metadata(path).is_ok_and(|old| old.is_file()) {
            let _ = std::fs::remove_file(path);
        }
        let mut open = std::fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut open, if *is_executable { 0o777 } else { 0o666 });
        open.write(true).create(true).truncate(true).open(path).and_then(|mut file| file.write_all(bytes))
    };
    written.map_err(|error| Diagnostic::general(format!("cannot write `{path}`: {error}")))
}
