//! The command line, in gcc's spelling.

use crate::{File, Files};
use optbook_base::{Diagnostic, Symbol};
use optbook_front::preprocess::{self, MacroFlag};
use optbook_opt::{Level, PASSES, Pass, Profile, Settings};
use optbook_x86::Step;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files, and `-lNAME` libraries, in order.
    pub inputs: Vec<String>,
    pub output: Option<String>,
    pub goal: Goal,
    /// `-x`: the extension that every input is taken to have.
    pub language: Option<&'static str>,
    /// `-P`: `-E` writes no line markers.
    pub no_line_markers: bool,
    pub emit_llvm: bool,
    pub intel_syntax: bool,
    pub debug: bool,
    pub warnings: Warnings,
    pub preprocessor: preprocess::Options,
    /// `-include`: headers read before each C file.
    pub forced_includes: Vec<String>,
    pub dependencies: Dependencies,
    pub lowering: optbook_lower::Options,
    pub optimizer: Settings,
    pub back_end: optbook_x86::Options,
    /// Which remarks `-fopt-info` prints: those of what was done, and those of what was refused.
    pub show_remarks: (bool, bool),
    pub profile: Option<String>,
    /// Whether any `-O` was given.
    pub names_level: bool,
    pub lto: bool,
    pub gc_sections: bool,
    pub print_gc_sections: bool,
    pub no_library: bool,
    pub library_directories: Vec<String>,
}

/// Where to stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Preprocessed,
    Checked,
    Assembly,
    Object,
    #[default]
    Executable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    #[default]
    Shown,
    Hidden,
    Fatal,
}

/// The `-MD` family, with which make learns what a file includes.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    pub wanted: bool,
    /// `-M` or `-MM`: the rule is the only output.
    pub alone: bool,
    pub file: Option<String>,
    pub target: Option<String>,
    pub phony_headers: bool,
}

/// Flags that Makefiles pass, and that cannot change what a static x86-64 program does.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "-ansi", "-pedantic", "-pedantic-errors", "-pipe", "-static", "-s", "-pie", "-no-pie", "-m64", "-msse", "-msse2",
    "-fpic", "-fPIC", "-fpie", "-fPIE", "-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE", "-fno-plt", "-fno-common",
    "-fsigned-char", "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fno-ident",
    "-fno-exceptions", "-fno-math-errno", "-fverbose-asm", "-fbuiltin", "-funroll-loops", "-finline-functions",
    "-ftree-vectorize", "-lm", "-lc", "-lgcc", "-lrt", "-ldl", "-lpthread", "-pthread", "-rdynamic", "-static-libgcc",
    "-fno-stack-clash-protection", "-fno-semantic-interposition", "-fno-tree-slp-vectorize", "-fno-trapping-math",
];

#[rustfmt::skip]
const HARMLESS_PREFIXES: &[&str] = &[
    "-std=", "-march=", "-mtune=", "-fdiagnostics-", "-fcf-protection", "-fvisibility=", "-fstack-protector",
    "-fmessage-length=", "-fmax-errors=", "-ffp-contract=", "-falign-", "-fno-diagnostics-", "-fno-align-",
];

/// gcc's names for switching off what our passes do.
const GCC_PASS_NAMES: &[(&str, &str)] = &[
    ("tree-vectorize", "vectorize"),
    ("tree-loop-vectorize", "vectorize"),
    ("unroll-loops", "loop-unroll"),
    ("unroll-loops", "partial-unroll"),
    ("unswitch-loops", "loop-unswitch"),
    ("optimize-sibling-calls", "sibling-calls"),
    ("optimize-sibling-calls", "tailcallelim"),
    ("if-conversion", "if-convert"),
    ("move-loop-invariants", "licm"),
    ("ivopts", "loop-reduce"),
    ("tree-loop-distribute-patterns", "loop-idiom"),
    ("inline-functions", "inline"),
];

/// Flags whose value is joined to them, or is the next word.
const VALUED: &[&str] =
    &["-include", "-Xlinker", "-isystem", "-iquote", "-MF", "-MT", "-o", "-I", "-D", "-U", "-L", "-l", "-x"];

impl Options {
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Options, Diagnostic> {
        let mut options = Options::default();
        let mut omit_frame_pointer = None;
        let mut words = words.iter().map(AsRef::as_ref);
        while let Some(word) = words.next() {
            if HARMLESS.contains(&word) || HARMLESS_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
                continue;
            }
            if let Some(flag) = VALUED.iter().find(|flag| word.starts_with(**flag)) {
                let value = if word == *flag { words.next() } else { Some(&word[flag.len()..]) };
                options.valued(flag, value.ok_or_else(|| Diagnostic::general(format!("`{flag}` needs a value")))?)?;
            } else if let "-fomit-frame-pointer" | "-fno-omit-frame-pointer" = word {
                omit_frame_pointer = Some(word == "-fomit-frame-pointer");
            } else if word == "-" || !word.starts_with('-') {
                options.inputs.push(word.into());
            } else {
                options.flag(word)?;
            }
        }
        let optimize = options.optimizer.level != Level::O0 || options.optimizer.passes.is_some();
        options.preprocessor.optimize = optimize;
        options.lowering.optimize = optimize;
        options.back_end.optimize = optimize;
        options.back_end.for_size = options.optimizer.level == Level::Os;
        options.back_end.omit_frame_pointer = omit_frame_pointer.unwrap_or(optimize);
        Ok(options)
    }

    /// Reads the file that `-fprofile-use` names.
    pub fn load_profile(&mut self, files: Files) -> Result<(), Diagnostic> {
        let Some(path) = &self.profile else { return Ok(()) };
        let file = files.find(path)?.ok_or_else(|| Diagnostic::general(format!("there is no profile `{path}`")))?;
        self.optimizer.profile = Some(Profile::parse(path, file.text()?)?.into());
        Ok(())
    }

    /// Reads one of the `inputs`.
    pub fn read_input(&self, input: &str) -> Result<File, Diagnostic> {
        let Some(name) = input.strip_prefix("-l") else { return File::read(input) };
        let mut paths = self.library_directories.iter().map(|directory| format!("{directory}/lib{name}.a"));
        let path = paths.find(|path| std::path::Path::new(path).exists());
        File::read(&path.ok_or_else(|| Diagnostic::general(format!("no `-L` folder holds `lib{name}.a`")))?)
    }

    /// Whether `flag`, as a word by itself, takes the next word as its value.
    pub fn takes_value(flag: &str) -> bool {
        VALUED.contains(&flag)
    }

    fn valued(&mut self, flag: &str, value: &str) -> Result<(), Diagnostic> {
        let value = value.to_owned();
        match flag {
            "-o" => self.output = Some(value),
            "-D" => self.preprocessor.macros.push(MacroFlag::Define(value)),
            "-U" => self.preprocessor.macros.push(MacroFlag::Undefine(value)),
            "-L" => self.library_directories.push(value),
            "-l" => self.inputs.push(format!("-l{value}")),
            "-include" => self.forced_includes.push(value),
            "-Xlinker" => self.linker_flag(&value)?,
            "-MF" => self.dependencies.file = Some(value),
            "-MT" => self.dependencies.target = Some(value),
            "-x" => {
                self.language = Some(match value.as_str() {
                    "c" => "c",
                    "ir" => "ll",
                    "assembler" => "s",
                    _ => return Err(Diagnostic::general(format!("`-x` takes c, ir or assembler, not `{value}`"))),
                })
            }
            _ => self.preprocessor.include_directories.push(value),
        }
        Ok(())
    }

    fn flag(&mut self, flag: &str) -> Result<(), Diagnostic> {
        self.names_level |= flag.starts_with("-O");
        match flag {
            "-E" => self.goal = Goal::Preprocessed,
            "-fsyntax-only" => self.goal = self.goal.min(Goal::Checked),
            "-S" => self.goal = self.goal.min(Goal::Assembly),
            "-c" => self.goal = self.goal.min(Goal::Object),
            "-O0" => self.optimizer.level = Level::O0,
            "-Og" => self.optimizer.level = Level::Og,
            "-O" | "-O1" => self.optimizer.level = Level::O1,
            "-O2" => self.optimizer.level = Level::O2,
            "-O3" | "-O4" => self.optimizer.level = Level::O3,
            "-Os" | "-Oz" => self.optimizer.level = Level::Os,
            "-Ofast" => return self.flag("-O3").and(self.flag("-ffast-math")),
            "-g" | "-g0" | "-g1" | "-g2" | "-g3" => self.debug = flag != "-g0",
            _ if flag.starts_with("-ggdb") || flag.starts_with("-gdwarf") => self.debug = true,
            "-M" | "-MM" => {
                (self.goal, self.dependencies.wanted, self.dependencies.alone) = (Goal::Preprocessed, true, true)
            }
            "-P" => self.no_line_markers = true,
            "-emit-llvm" => self.emit_llvm = true,
            "-masm=intel" | "-masm=att" => self.intel_syntax = flag == "-masm=intel",
            "-w" => self.warnings = Warnings::Hidden,
            "-Werror" if self.warnings != Warnings::Hidden => self.warnings = Warnings::Fatal,
            "-MD" | "-MMD" => self.dependencies.wanted = true,
            "-MP" => self.dependencies.phony_headers = true,
            "-nostdlib" => self.no_library = true,
            "-fwrapv" | "-fno-strict-overflow" | "-fno-wrapv" => self.lowering.wrapping = flag != "-fno-wrapv",
            "-fstrict-aliasing" | "-fno-strict-aliasing" => self.lowering.any_alias = flag != "-fstrict-aliasing",
            "-ffast-math" | "-fno-fast-math" => {
                self.lowering.fast_math = flag == "-ffast-math";
                self.optimizer.fast_math = self.lowering.fast_math;
            }
            "-fno-inline" => self.optimizer.no_inline = true,
            "-fno-builtin" | "-ffreestanding" => self.optimizer.no_builtin = true,
            "-ffunction-sections" => self.back_end.function_sections = true,
            "-fdata-sections" => self.back_end.data_sections = true,
            "-flto" | "-flto=auto" | "-fno-lto" => self.lto = flag != "-fno-lto",
            "-fverify" => (self.optimizer.verify, self.back_end.check) = (true, true),
            "-fopt-info" | "-fopt-info-all" => self.show_remarks = (true, true),
            "-fopt-info-optimized" => self.show_remarks.0 = true,
            "-fopt-info-missed" => self.show_remarks.1 = true,
            _ => return self.flag_with_argument(flag),
        }
        self.optimizer.remarks = self.show_remarks != (false, false);
        Ok(())
    }

    fn flag_with_argument(&mut self, flag: &str) -> Result<(), Diagnostic> {
        if let Some(list) = flag.strip_prefix("-Wl,") {
            return list.split(',').try_for_each(|word| self.linker_flag(word));
        } else if let Some(path) = flag.strip_prefix("-fprofile-use=") {
            self.profile = Some(path.into());
        } else if let Some(list) = flag.strip_prefix("-fpasses=") {
            let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
            self.optimizer.passes = Some(names.map(pass_named).collect::<Result<_, _>>()?);
        } else if let Some(count) = flag.strip_prefix("-fstop-after=").and_then(|count| count.parse().ok()) {
            self.optimizer.stop_after = Some(count);
        } else if flag.starts_with("-fno-builtin-") {
            self.optimizer.no_builtin = true;
        } else if let Some(name) = flag.strip_prefix("-fno-") {
            let ours: Vec<Symbol> =
                GCC_PASS_NAMES.iter().filter(|(gcc, _)| *gcc == name).map(|&(_, ours)| ours.into()).collect();
            match Step::named(name) {
                Some(step) => self.back_end.disabled.push(step),
                None if !ours.is_empty() => self.optimizer.disabled.extend(ours),
                None => self.optimizer.disabled.push(pass_named(name)?),
            }
        } else if !flag.starts_with("-W") {
            return Err(
                Diagnostic::general(format!("the flag `{flag}` is not supported")).help("see `optbook cc --help`")
            );
        }
        Ok(())
    }

    fn linker_flag(&mut self, flag: &str) -> Result<(), Diagnostic> {
        // GNU ld takes one dash or two.
        match flag.trim_start_matches('-') {
            "gc-sections" => self.gc_sections = true,
            "no-gc-sections" => self.gc_sections = false,
            "print-gc-sections" => self.print_gc_sections = true,
            "as-needed" | "no-as-needed" | "start-group" | "end-group" | "O1" | "O2" | "s" | "z" | "relro" | "now"
            | "noexecstack" => {}
            _ => return Err(Diagnostic::general(format!("the linker flag `{flag}` is not supported"))),
        }
        Ok(())
    }
}

fn pass_named(name: &str) -> Result<Symbol, Diagnostic> {
    Pass::named(name).map(|pass| pass.name.into()).ok_or_else(|| {
        let names: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
        Diagnostic::general(format!("there is no pass called `{name}`"))
            .help(format!("the passes are {}", names.join(", ")))
    })
}
