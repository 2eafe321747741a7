//! The options that describe an experiment, shared by `run`, `trace` and `compare`.

use anyhow::Context;
use optbook_lab::machine::{Caches, Geometry};
use optbook_lab::{Entry, Experiment, Failure, Recipe, Toolchain};
use std::ffi::OsString;

/// The subcommands that take the compiler's flags among their own options.
const COMPILING: [&str; 5] = ["run", "trace", "compare", "opt", "repl"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// C, IR, assembly, objects and archives, among the flags of `optbook cc`; or one executable
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Evaluate this C call in place of `main`, and count only inside its callee
    #[arg(long, value_name = "EXPRESSION", conflicts_with = "measure")]
    call: Option<String>,
    /// Run `main`, and count only while this function or its callees run
    #[arg(long, value_name = "FUNCTION")]
    measure: Option<String>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N", default_value_t = optbook_lab::machine::Options::default().budget)]
    max_instructions: u64,
    /// Split accesses into stack, globals and heap, and find the deepest stack
    #[arg(long)]
    regions: bool,
    /// Count misses in a model of the caches
    #[arg(long, help_heading = "Models")]
    caches: bool,
    /// The data cache, in bytes, in place of the default 32768,8,64
    #[arg(long, value_name = "SIZE,WAYS,LINE", value_parser = geometry, help_heading = "Models")]
    data_cache: Option<Geometry>,
    /// The instruction cache, likewise
    #[arg(long, value_name = "SIZE,WAYS,LINE", value_parser = geometry, help_heading = "Models")]
    instruction_cache: Option<Geometry>,
    /// The last-level cache, likewise
    #[arg(long, value_name = "SIZE,WAYS,LINE", value_parser = geometry, help_heading = "Models")]
    last_level_cache: Option<Geometry>,
    /// Count mispredictions in a model of a branch predictor
    #[arg(long, help_heading = "Models")]
    branches: bool,
    /// Estimate cycles with a model of a core, its caches and its predictor
    #[arg(long, help_heading = "Models")]
    cycles: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

impl Args {
    pub fn experiment(self, flags: Vec<String>, compiler: Option<String>) -> Result<Experiment, Failure> {
        // `-lNAME` stands among the flags. Another compiler's flags need not be ours, so errors are left to the build.
        let options = optbook_compiler::Options::parse(&flags).unwrap_or_default();
        let inputs = self.files.iter().chain(&options.inputs);
        let files = inputs.map(|input| options.read_input(input)).collect::<Result<_, _>>()?;
        let toolchain = compiler.filter(|command| command != "optbook").map_or(Toolchain::Optbook, Toolchain::Command);
        let usual = Caches::default();
        let caches = Caches {
            instructions: self.instruction_cache.unwrap_or(usual.instructions),
            data: self.data_cache.unwrap_or(usual.data),
            last_level: self.last_level_cache.unwrap_or(usual.last_level),
        };
        let has_geometry = self.data_cache.or(self.instruction_cache).or(self.last_level_cache).is_some();
        Ok(Experiment {
            recipe: Recipe { files, flags, toolchain, host_files: true },
            entry: self.call.map(Entry::Call).or(self.measure.map(Entry::Measure)).unwrap_or_default(),
            arguments: self.arguments,
            machine: optbook_lab::machine::Options {
                budget: self.max_instructions,
                regions: self.regions,
                caches: (self.caches || self.cycles || has_geometry).then_some(caches),
                predictor: (self.branches || self.cycles).then(Default::default),
                cycles: self.cycles.then(Default::default),
                ..Default::default()
            },
            ..Experiment::default()
        })
    }
}

fn geometry(text: &str) -> anyhow::Result<Geometry> {
    let numbers: Vec<u32> = text.split(',').map(|number| number.trim().parse()).collect::<Result<_, _>>()?;
    let [size, ways, line] = numbers.try_into().ok().context("give three numbers, such as 32768,8,64")?;
    Ok(Geometry { size, ways, line })
}

/// Parts the command line into the words for clap and the compiler's flags, whose gcc spelling clap cannot read.
pub fn take_compiler_flags(cli: &clap::Command, words: Vec<OsString>) -> (Vec<OsString>, Vec<String>) {
    let name = words.get(1).and_then(|name| name.to_str()).filter(|name| COMPILING.contains(name));
    let Some(command) = name.and_then(|name| cli.find_subcommand(name)) else { return (words, Vec::new()) };
    let takes_value = |option: &str| {
        command.get_arguments().any(|known| known.get_long() == Some(option) && known.get_action().takes_values())
    };
    let (mut kept, mut flags) = (Vec::new(), Vec::new());
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        match word.to_str().unwrap_or_default() {
            "--" => kept.extend([word].into_iter().chain(words.by_ref())),
            option if option.strip_prefix("--").is_some_and(takes_value) => {
                kept.extend([word].into_iter().chain(words.next()))
            }
            flag if flag.starts_with('-') && !flag.starts_with("--") && !matches!(flag, "-" | "-h") => {
                let value = if optbook_compiler::Options::takes_value(flag) { words.next() } else { None };
                flags.extend([word].iter().chain(&value).map(|word| word.to_string_lossy().into_owned()));
            }
            _ => kept.push(word),
        }
    }
    (kept, flags)
}
