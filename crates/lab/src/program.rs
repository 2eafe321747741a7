//! A program that is built once, and can then be run or called any number of times.

use crate::code_map::{CodeMap, Owner};
use crate::harness::{self, Harness};
use crate::image::Image;
use crate::report::{Ir, Pass, Stop};
use crate::translate::{self, Inputs};
use crate::value::{self, Typed};
use crate::{
    Entry, Experiment, Failure, Recipe, Recording, Report, Toolchain, Wanted, describe, measure, stages, trim,
};
use optbook_asm::GlobalVariable;
use optbook_base::{Diagnostic, Place, SourceType, Symbol};
use optbook_compiler::{Compiler, Failed, Files, Log, Options, Part};
use optbook_machine::{Executable, Machine, Outcome, Streams};

pub struct Program {
    image: Image,
    log: Log,
    options: Options,
    compiler: String,
    ir: Option<Ir>,
    /// Each pass that changed the code, with the program as it would be if the optimizer stopped there.
    stages: Vec<(Pass, Image)>,
}

pub(crate) fn machine_error(error: optbook_machine::Error) -> Diagnostic {
    Diagnostic::general(error.to_string())
}

/// Sets a compiler up for the recipe, reads its files, and hands both to `then`.
fn with_inputs<T>(
    recipe: &Recipe,
    entry: &Entry,
    remarks: bool,
    then: impl FnOnce(Compiler, Inputs) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let files = Files { library: optbook_runtime::library(), in_memory: &recipe.files, host: recipe.host_files };
    let mut options = translate::options(recipe)?;
    if let Some(word) = options.inputs.iter().find(|word| !word.starts_with("-l")) {
        return Err(Diagnostic::general(format!("`{word}` is not a flag")).into());
    }
    options.load_profile(files)?;
    options.optimizer.remarks |= remarks;
    let harness = if let Entry::Call(call) = entry { Some(Harness::new(call)?) } else { None };
    let mut compiler = Compiler::new(&options, files);
    let result = match Inputs::read(&mut compiler, recipe, harness.as_ref()) {
        Ok(inputs) => then(compiler, inputs),
        Err(Failed) => Err(compiler.log.into()),
    };
    result.map_err(|mut failure| {
        harness.iter().for_each(|harness| harness.tidy(&mut failure.diagnostics, &mut failure.sources));
        failure
    })
}

/// Runs a gcc-like `command` on the experiment's C files, and keeps its assembly for [`Toolchain::Recorded`].
pub fn record(command: &str, experiment: &Experiment) -> Result<Recording, Failure> {
    let recipe = Recipe { toolchain: Toolchain::Command(command.into()), ..experiment.recipe.clone() };
    with_inputs(&recipe, &experiment.entry, false, |_, inputs| {
        Ok(inputs.record(command, &recipe, &experiment.entry)?)
    })
}

impl Program {
    pub fn build(recipe: &Recipe, entry: &Entry, wanted: Wanted) -> Result<Program, Failure> {
        if let [file] = &recipe.files[..]
            && file.bytes.starts_with(b"\x7fELF")
            && file.extension() != "o"
        {
            if let Entry::Call(_) = entry {
                return Err(Diagnostic::general("a call needs the source, and this is an executable")
                    .help("try `--measure`")
                    .into());
            }
            let (image, log, options) = (Image::of_executable(file)?, Log::default(), Options::default());
            return Ok(Program { image, log, options, compiler: String::new(), ir: None, stages: Vec::new() });
        }
        let mut program = with_inputs(recipe, entry, wanted.remarks || wanted.passes, |mut compiler, inputs| {
            let recording = match &recipe.toolchain {
                Toolchain::Optbook => None,
                Toolchain::Command(command) => Some(inputs.record(command, recipe, entry)?),
                Toolchain::Recorded(recording) => Some(recording.clone()),
            };
            let Ok(parts) = inputs.into_parts(&mut compiler, recording.as_ref()) else {
                return Err(compiler.log.into());
            };
            let link = match entry {
                Entry::Main | Entry::Measure(_) => optbook_link::Options::default(),
                Entry::Call(_) => optbook_link::Options { entry: Some(harness::START.into()), ..Default::default() },
                Entry::Functions(names) => optbook_link::Options {
                    entry: None,
                    roots: names.iter().map(|name| name.as_str().into()).collect(),
                    ..Default::default()
                },
                Entry::Nothing => optbook_link::Options { entry: None, allow_undefined: true, ..Default::default() },
            };
            let program = Program::from_parts(compiler, parts, link, wanted)?;
            Ok(Program {
                compiler: recording.map_or(program.compiler.clone(), |recording| recording.version),
                ..program
            })
        })?;
        if let Entry::Call(call) = entry {
            Harness::new(call)?.tidy(&mut program.log.diagnostics, &mut program.log.sources);
        }
        Ok(program)
    }

    pub(crate) fn from_parts(
        mut compiler: Compiler,
        parts: Vec<Part>,
        link: optbook_link::Options,
        wanted: Wanted,
    ) -> Result<Program, Failure> {
        let modules = |parts: &[Part]| trim::shown_ir(parts.iter().filter_map(Part::module));
        let before = wanted.ir.then(|| modules(&parts));
        let finish = |compiler: &mut Compiler| {
            let mut parts = compiler.prepare_link(parts, &link)?;
            let stages = stages::optimize(compiler, &mut parts, wanted.passes.then_some(&link))?;
            let ir = before.map(|before| Ir { before, after: modules(&parts) });
            Ok::<_, Failed>((Image::link(compiler, &parts, &link)?, ir, stages))
        };
        let Ok((image, ir, stages)) = finish(&mut compiler) else { return Err(compiler.log.into()) };
        let mut log = compiler.log;
        log.remarks.retain(harness::is_not_about_it);
        Ok(Program {
            image,
            log,
            options: compiler.options.clone(),
            compiler: optbook_compiler::VERSION.into(),
            ir,
            stages,
        })
    }

    /// What the compiler had to say, ready for standard error.
    pub fn messages(&self, colour: bool) -> String {
        self.log.render(&self.options, colour)
    }

    pub fn source_line(&self, place: Place) -> Option<&str> {
        self.image.code.line(place)
    }

    pub fn executable(&self) -> &Executable {
        &self.image.code.executable
    }

    /// The executable file.
    pub fn bytes(&self) -> &[u8] {
        &self.image.code.bytes
    }

    /// A fresh machine with the program loaded, on which to [`Machine::call`] its functions.
    pub fn machine(&self, options: &optbook_machine::Options) -> Result<Machine, Diagnostic> {
        Machine::new(self.executable(), options).map_err(machine_error)
    }

    /// The address of the function of that name. If it has no code, the error says why.
    pub fn function(&self, name: &str) -> Result<u64, Diagnostic> {
        measure::find(&self.image.code, name)
    }

    /// Runs the experiment, whose recipe and entry must be those that the program was built from.
    pub fn run(&self, experiment: &Experiment, mut streams: Streams) -> Result<Report, Failure> {
        if matches!(experiment.entry, Entry::Functions(_) | Entry::Nothing) {
            return Ok(self.describe(None, experiment.wanted));
        }
        let is_optimized =
            experiment.recipe.toolchain == Toolchain::Optbook && self.options.optimizer.level != optbook_opt::Level::O0;
        let replay = (experiment.wanted.profile && is_optimized).then(|| crate::profile::Replay::of(&mut streams));
        let (machine, outcome) = execute(&self.image.code, experiment, &experiment.machine, streams)?;
        let mut report = self.describe(Some(&outcome), experiment.wanted);
        if let Some(plain) = replay.map(|replay| replay.unoptimized(experiment)) {
            // Some programs link only when optimized. Their counts are then the best there are.
            let exact = Program::build(&plain.recipe, &plain.entry, plain.wanted)
                .and_then(|program| program.run(&plain, Streams::default()));
            report.profile =
                exact.ok().filter(|exact| exact.stop == report.stop).map_or(report.profile, |exact| exact.profile);
        }
        report.result =
            result(&self.image.code, &machine).filter(|_| matches!(outcome.stop, optbook_machine::Stop::Return(_)));
        if let Entry::Measure(function) = &experiment.entry {
            report.warnings.extend(measure::check(
                &self.image.code,
                function,
                outcome.entries > 0 || report.stop != Stop::Exit,
            )?);
        }
        let counting = optbook_machine::Options { steps: None, regions: false, ..experiment.machine.clone() };
        for (pass, (_, image)) in report.passes.iter_mut().zip(&self.stages) {
            pass.counts = execute(&image.code, experiment, &counting, Streams::default())?.1.totals;
        }
        Ok(report)
    }

    /// Makes the harness's call on a machine that has this program loaded.
    pub(crate) fn run_call(&self, machine: &mut Machine, wanted: Wanted) -> Result<Report, Failure> {
        let outcome = call(&self.image.code, machine)?;
        let has_returned = matches!(outcome.stop, optbook_machine::Stop::Return(_));
        Ok(Report {
            result: result(&self.image.code, machine).filter(|_| has_returned),
            ..self.describe(Some(&outcome), wanted)
        })
    }

    /// The report on one run or call, or with none, on the code alone.
    pub fn describe(&self, outcome: Option<&Outcome>, wanted: Wanted) -> Report {
        let code = &self.image.code;
        Report {
            compiler: self.compiler.clone(),
            code_size: self.image.code_size(),
            data_size: self.image.data_size(),
            warnings: self.log.diagnostics.clone(),
            remarks: if wanted.remarks || self.options.show_remarks != (false, false) {
                self.log.remarks.clone()
            } else {
                Vec::new()
            },
            ir: self.ir.clone(),
            passes: self.stages.iter().map(|(pass, _)| pass.clone()).collect(),
            link_map: if wanted.link_map { self.image.link_map() } else { Vec::new() },
            profile: outcome.filter(|_| wanted.profile).map(|outcome| crate::profile::record(code, outcome)),
            ..describe::report(code, outcome, wanted)
        }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (GlobalVariable, u64, Typed<'_>)> {
        self.image.code.variables()
    }

    pub(crate) fn library_symbols(&self) -> impl Iterator<Item = (Symbol, u64)> {
        self.image.library_symbols()
    }
}

fn execute(
    code: &CodeMap,
    experiment: &Experiment,
    options: &optbook_machine::Options,
    streams: Streams,
) -> Result<(Machine, Outcome), Diagnostic> {
    let mut machine = Machine::new(&code.executable, options).map_err(machine_error)?;
    machine.set_stdin(&experiment.stdin);
    machine.connect(streams);
    if let Entry::Measure(function) = &experiment.entry {
        machine.set_measure(Some(measure::find(code, function)?));
    }
    let outcome = match experiment.entry {
        Entry::Call(_) => call(code, &mut machine)?,
        _ => machine.run(&[&["program".into()], &experiment.arguments[..]].concat()),
    };
    Ok((machine, outcome))
}

fn call(code: &CodeMap, machine: &mut Machine) -> Result<Outcome, Diagnostic> {
    let address = |name: &str| code.executable.symbol(name).map(|symbol| symbol.address);
    let lost = || Diagnostic::general("the code that makes the call is not in the executable");
    let callee = machine.read(address(harness::CALLEE).ok_or_else(lost)?, 8).map_err(machine_error)?;
    machine.set_measure(Some(value::unsigned(&callee)));
    let outcome = machine.call(address(harness::START).ok_or_else(lost)?, &[]);
    if outcome.entries == 0 && outcome.stop.backtrace().is_none() {
        let name = code
            .function_at(value::unsigned(&callee))
            .filter(|function| function.owner != Owner::Harness)
            .map(|function| function.name);
        return Err(Diagnostic::general(format!("the expression never called `{}`", name.unwrap_or_default())));
    }
    Ok(outcome)
}

/// The value that the harness's call left behind.
fn result(code: &CodeMap, machine: &Machine) -> Option<String> {
    let (_, address, ty) = code.variables().find(|(global, ..)| global.name == harness::RESULT)?;
    let is_nothing =
        matches!(ty.kind(), SourceType::Record { name: Some(name), .. } if name.starts_with(harness::PREFIX));
    (!is_nothing).then(|| show(machine, address, ty))
}

/// The value of type `ty` at `address`. A `char *` shows its string.
pub(crate) fn show(machine: &Machine, address: u64, ty: Typed) -> String {
    const MOST_BYTES: u64 = 1 << 16;
    let bytes = machine.read(address, ty.size().min(MOST_BYTES) as usize).unwrap_or_default();
    let byte_at = |address| machine.read(address, 1).ok().map(|bytes| bytes[0]);
    ty.show(&bytes, &|address, target| value::string(address, byte_at).filter(|_| target.is_plain_char()))
}
