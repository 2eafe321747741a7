//! Takes a recipe's files through the front end, or through another compiler, with the harness in the right one.

use crate::adopt::adopt;
use crate::harness::{self, Harness};
use crate::{Entry, Recipe, Recording, Toolchain, peer};
use optbook_base::{Diagnostic, Symbol};
use optbook_compiler::{Compiler, Failed, File, Options, Part, SourceFile};
use optbook_ir::Linkage;

/// The flags that are ours to act on. Another compiler gets the rest.
pub fn options(recipe: &Recipe) -> Result<Options, Diagnostic> {
    if recipe.toolchain == Toolchain::Optbook {
        return Options::parse(&recipe.flags);
    }
    let is_ours =
        |flag: &String| ["-Wl,", "-D", "-U", "-I"].iter().any(|stem| flag.starts_with(stem)) || flag == "-nostdlib";
    let after_valued = |index: usize| index > 0 && ["-D", "-U", "-I"].contains(&recipe.flags[index - 1].as_str());
    let ours = recipe.flags.iter().enumerate().filter(|&(index, flag)| is_ours(flag) || after_valued(index));
    Options::parse(&ours.map(|(_, flag)| flag.as_str()).chain(["-w"]).collect::<Vec<_>>())
}

/// One translation unit of C, as the texts that it is made of.
type Unit = Vec<SourceFile>;

/// The files of a recipe that are not C, translated, and the C files, with the harness appended to one.
pub struct Inputs {
    /// Each with its position among the recipe's files.
    others: Vec<(usize, Part)>,
    units: Vec<(usize, Unit)>,
}

impl Inputs {
    pub fn read(compiler: &mut Compiler, recipe: &Recipe, harness: Option<&Harness>) -> Result<Inputs, Failed> {
        let mut inputs = Inputs { others: Vec::new(), units: Vec::new() };
        for (position, file) in recipe.files.iter().enumerate() {
            match compiler.options.language.unwrap_or(file.extension()) {
                "h" | "profile" => {}
                "c" => inputs.units.push((position, vec![compiler.source(file)?])),
                _ => inputs.others.push((position, compiler.translate(file)?)),
            }
        }
        if let Some(harness) = harness {
            let added = inputs.add_harness(compiler, recipe, harness);
            compiler.log.check(added)?;
        }
        Ok(inputs)
    }

    fn add_harness(&mut self, compiler: &Compiler, recipe: &Recipe, harness: &Harness) -> Result<(), Diagnostic> {
        let callee = Symbol::from(harness.callee.as_str());
        let text = |name: &str, text: String| SourceFile { name: name.into(), text: text.into() };
        let mut signature = None;
        for (_, part) in &mut self.others {
            if let Part::Ir(module, _) = part
                && let Some(function) = module.functions.get_mut(&callee).filter(|function| function.has_body())
            {
                function.linkage = Linkage::External;
                signature = Some(function.signature.clone());
            }
        }
        let mentions = |text: &str| text.split(|c| !harness::is_word_character(c)).any(|word| word == callee);
        let chosen = match self.units.len() {
            1 if self.others.is_empty() => Some(0),
            _ => (self.defining_unit(compiler, callee)?)
                .or_else(|| self.units.iter().position(|(_, unit)| mentions(&unit[0].text)))
                .or((self.others.is_empty() && !self.units.is_empty()).then_some(0)),
        };
        let index = chosen.unwrap_or_else(|| {
            let declares = |file: &&File| file.extension() == "h" && file.text().is_ok_and(mentions);
            let declaration = match recipe.files.iter().find(declares) {
                Some(header) => format!("#include \"{}\"\n", header.name),
                None => harness.declaration(signature.as_ref()),
            };
            self.units.push((recipe.files.len(), vec![text("<declaration>", declaration)]));
            self.units.len() - 1
        });
        self.units[index].1.push(text(harness::FILE, harness.text()));
        Ok(())
    }

    /// The C file whose function of that name is meant: the one that exports it, or else the only one that has it.
    fn defining_unit(&self, compiler: &Compiler, callee: Symbol) -> Result<Option<usize>, Diagnostic> {
        let definition = |(index, (_, unit)): (usize, &(usize, Unit))| {
            let module = compiler.fork().translate_c(unit.clone()).ok()?;
            let function =
                module.definitions().find(|function| function.source.is_some_and(|(name, _)| name == callee))?;
            Some((function.linkage == Linkage::Internal, index, function.place))
        };
        let mut definitions: Vec<_> = self.units.iter().enumerate().filter_map(definition).collect();
        definitions.sort();
        match definitions[..] {
            // A `static` function in a header is the same one in every file.
            [(true, _, first), .., (_, _, other)] if first != other => {
                let message =
                    format!("two files have a `static` function `{callee}`, so it is not clear which to call");
                Err(Diagnostic::error(first, message).label(other, "the other is here"))
            }
            _ => Ok(definitions.first().map(|&(_, index, _)| index)),
        }
    }

    /// Runs a gcc-like command on the C.
    pub fn record(&self, command: &str, recipe: &Recipe, entry: &Entry) -> Result<Recording, Diagnostic> {
        let join = |unit: &Unit| {
            let appended = unit[1..].iter().map(|source| format!("\n#line 1 \"{}\"\n{}", source.name, source.text));
            (unit[0].name.as_str(), [unit[0].text.to_string()].into_iter().chain(appended).collect::<String>())
        };
        let sources: Vec<(&str, String)> = self.units.iter().map(|(_, unit)| join(unit)).collect();
        peer::record(command, recipe, &sources, if matches!(entry, Entry::Call(_)) { harness::START } else { "main" })
    }

    /// The parts to link, in the order of the recipe's files. With a recording, that stands in for the C.
    pub fn into_parts(self, compiler: &mut Compiler, recording: Option<&Recording>) -> Result<Vec<Part>, Failed> {
        let Inputs { others: mut parts, units } = self;
        let Some(recording) = recording else {
            let modules: Vec<_> =
                units.into_iter().map(|(position, unit)| (position, compiler.translate_c(unit))).collect();
            for (position, module) in modules {
                parts.push((position, compiler.part(module?)));
            }
            parts.sort_by_key(|(position, _)| *position);
            return Ok(parts.into_iter().map(|(_, part)| part).collect());
        };
        let is_merged = recording.assembly.len() != units.len();
        for (index, assembly) in recording.assembly.iter().enumerate() {
            let (position, name) =
                units.get(index).map_or((0, Symbol::default()), |(position, unit)| (*position, unit[0].name));
            let source = SourceFile { name: format!("{name}.s").into(), text: assembly.as_str().into() };
            compiler.log.sources.add(source.name, source.text.clone());
            let mut assembled = compiler.assemble(&source, true)?;
            for (_, unit) in
                units.iter().enumerate().filter(|(other, _)| is_merged || *other == index).map(|(_, unit)| unit)
            {
                // Another compiler may take C that we refuse. Then its code just goes without types.
                let mut ours = Compiler::new(compiler.options, compiler.files);
                ours.translate_c(unit.clone()).iter().for_each(|module| adopt(&mut assembled, module));
                compiler.log.sources.extend(&ours.log.sources);
            }
            assembled.source = name;
            parts.push((position, Part::Object(compiler.encode(&assembled, None)?)));
        }
        parts.sort_by_key(|(position, _)| *position);
        Ok(parts.into_iter().map(|(_, part)| part).collect())
    }
}
