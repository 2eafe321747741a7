//! A C session in which each input is compiled, run and counted, and variables keep their values.
//!
//! The session keeps the text of every declaration, and one machine. An input is compiled after all that text, and
//! linked at fresh addresses against the variables and the library code that already live in the machine.

mod declarations;
mod scan;

pub use scan::{is_complete, pieces};

use crate::harness::{self, Harness};
use crate::report::Stop;
use crate::{Failure, Program, Report, Wanted, trim};
use declarations::Declarations;
use optbook_base::{Diagnostic, OrderedMap, Place, Sources, Symbol};
use optbook_compiler::{Compiler, Files, Options, SourceFile};
use optbook_ir::{Linkage, Module};
use optbook_machine::Machine;

/// The function that an input's code stands in.
const INPUT: &str = "repl_input";
/// The name of the text around an input, which diagnostics never show.
const WRAPPER: &str = "<repl>";

pub struct Session {
    flags: Vec<String>,
    options: Options,
    budget: u64,
    declarations: Declarations,
    inputs_so_far: usize,
    live: Option<Live>,
    /// The last input's module before optimization, and the function in it that `inspect` shows.
    last: Option<(Module, Symbol, Sources)>,
}

/// What is in the machine.
struct Live {
    machine: Machine,
    /// The programs that hold the variables, which are known by the place of their definition.
    programs: Vec<Program>,
    variables: OrderedMap<Place, u64>,
    library: OrderedMap<Symbol, u64>,
    end: u64,
}

#[derive(Default)]
pub struct Reply {
    /// Warnings, ready for a terminal.
    pub messages: String,
    /// The run, unless the input only declared something.
    pub report: Option<Report>,
    /// The variables that the input defined, with their values.
    pub defined: Vec<(Symbol, String)>,
}

impl Session {
    pub fn new(flags: Vec<String>, budget: u64) -> Result<Session, Failure> {
        let (options, declarations) = (Options::default(), Declarations::default());
        let mut session =
            Session { flags: Vec::new(), options, budget, declarations, inputs_so_far: 0, live: None, last: None };
        session.set_flags(flags).map(|()| session)
    }

    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    pub fn set_flags(&mut self, flags: Vec<String>) -> Result<(), Failure> {
        self.options = Options { lto: false, gc_sections: false, ..Options::parse(&flags)? };
        self.options.optimizer.remarks = true;
        self.flags = flags;
        Ok(())
    }

    /// Acts on one of an input's [`pieces`]. If it fails or faults, the session is as it was before.
    pub fn enter(&mut self, text: &str) -> Result<Reply, Failure> {
        self.inputs_so_far += 1;
        let name = Symbol::from(&format!("<input {}>", self.inputs_so_far));
        let word = scan::first_word(text);
        let input = SourceFile { name, text: scan::bare(text).into() };
        let compile = |before: &str, after: &str| {
            self.compile(&self.declarations, &[wrapper(before), input.clone(), wrapper(after)])
        };
        if word == "#" {
            return self.declare(SourceFile { name, text: text.into() });
        } else if scan::starts_declaration(word) || !word.is_empty() && self.is_type_name(word) {
            let text = format!("{}\n;", input.text);
            return self.declare(SourceFile { name, text: text.into() });
        }
        let as_statement = || compile(&format!("void {INPUT}(void) {{"), ";}");
        let compiled = if scan::starts_statement(word) || input.text.is_empty() {
            as_statement()?
        } else {
            // A first compilation, with the text in one place only, gives clear diagnostics.
            let checked = as_statement()?;
            let head = format!("__typeof__(((void)0, {}\n)) {INPUT}(void) {{ return (", input.text);
            compile(&head, ");}").map_or(checked.clone(), |valued| Compiled { messages: checked.messages, ..valued })
        };
        let mut reply = self.execute(compiled, name)?;
        // An array's value is a pointer, but whoever types its name wants to see the elements.
        let named = self.variables().into_iter().find(|(variable, _)| *variable == input.text.trim());
        reply.report.iter_mut().zip(named).for_each(|(report, (_, value))| report.result = Some(value));
        Ok(reply)
    }

    fn is_type_name(&self, word: &str) -> bool {
        self.compile(&self.declarations, &[wrapper(&format!("extern {word} *{INPUT}(void);"))]).is_ok()
    }

    fn declare(&mut self, input: SourceFile) -> Result<Reply, Failure> {
        let name = input.name;
        let (declarations, compiled, code) = match self.add(input.clone()) {
            Ok((declarations, compiled)) => (declarations, compiled, String::new()),
            // At file scope, C takes only constant initializers. Others are taken out, and run as code.
            Err(failure) => {
                let (bare, initializers) = declarations::without_initializers(&input);
                let Some((declarations, compiled)) = self.add(bare.clone()).ok().filter(|_| !initializers.is_empty())
                else {
                    return Err(failure);
                };
                let code = declarations::assignments(&compiled.module, &bare, &initializers);
                (declarations, compiled, code)
            }
        };
        let body = SourceFile { name, text: code.as_str().into() };
        let mut whole =
            self.compile(&declarations, &[wrapper(&format!("void {INPUT}(void) {{")), body, wrapper("}")])?;
        whole.messages = compiled.messages;
        let function =
            whole.module.definitions().find(|function| function.place.file == name).map(|function| function.name);
        let mut reply = self.execute(whole, name)?;
        if reply.report.as_ref().is_some_and(|report| report.stop == Stop::Exit) {
            reply.messages += &declarations.notice;
            self.declarations = declarations;
            reply.report = reply.report.filter(|_| !code.is_empty());
            reply.defined = self.variables_where(|place| place.file == name);
        }
        self.last.iter_mut().zip(function).for_each(|((_, shown, _), function)| *shown = function);
        Ok(reply)
    }

    /// The declarations with one more, in place of any that it clashes with.
    fn add(&self, input: SourceFile) -> Result<(Declarations, Compiled), Failure> {
        self.declarations.with(input, &|declarations| self.compile(declarations, &[]))
    }

    fn compiler(&self) -> Compiler<'_> {
        Compiler::new(&self.options, Files { library: optbook_runtime::library(), in_memory: &[], host: true })
    }

    /// Compiles the declarations, then `code` and a harness that calls it.
    fn compile(&self, declarations: &Declarations, code: &[SourceFile]) -> Result<Compiled, Failure> {
        let mut texts = declarations.texts();
        texts.extend_from_slice(code);
        if code.len() > 1 {
            texts.push(SourceFile {
                name: harness::FILE.into(),
                text: Harness::new(&format!("{INPUT}()"))?.text().into(),
            });
        }
        let mut compiler = self.compiler();
        let module = compiler.translate_c(texts);
        let (mut diagnostics, sources) = (compiler.log.diagnostics, compiler.log.sources);
        let current = format!("<input {}>", self.inputs_so_far);
        diagnostics.retain(|diagnostic| diagnostic.is_error() || diagnostic.place.file == current);
        // An input that stops short is noticed in the text around it.
        for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.place.file == WRAPPER) {
            diagnostic.place = Place::default();
        }
        let failure = Failure { diagnostics, sources };
        match module {
            Ok(module) => Ok(Compiled { module, messages: failure.render(false), sources: failure.sources }),
            Err(_) => Err(failure),
        }
    }

    fn execute(
        &mut self,
        Compiled { mut module, messages, sources }: Compiled,
        input: Symbol,
    ) -> Result<Reply, Failure> {
        let shown = (module.clone(), INPUT.into(), sources.clone());
        let mut link = optbook_link::Options { entry: None, ..Default::default() };
        let mut fresh = Vec::new();
        for global in module.globals.values_mut().filter(|global| is_variable(global)) {
            // Every variable outlives this input, so the optimizer may assume nothing of it.
            (global.linkage, global.constant) = (Linkage::External, false);
            match self.live.as_ref().and_then(|live| live.variables.get(&global.place)) {
                Some(&address) => {
                    global.initializer = None;
                    link.predefined.push((global.name, address));
                }
                None if global.place.file == input && !global.name.contains('.') => fresh.push(global.name),
                None => {}
            }
        }
        trim::keep_reachable(&mut module, |name| name.starts_with(harness::PREFIX) || fresh.contains(&name));
        let defined =
            module.globals.values().filter(|global| is_variable(global)).map(|global| (global.name, global.place));
        let defined: Vec<(Symbol, Place)> = defined.collect();
        if let Some(live) = &self.live {
            let is_replaced = |name: &Symbol| {
                module.functions.get(name).is_some_and(|function| function.has_body())
                    || defined.iter().any(|(own, _)| own == name)
            };
            let library = live
                .library
                .iter()
                .filter(|(name, _)| !is_replaced(name) && !link.predefined.iter().any(|(own, _)| own == *name));
            link.predefined.extend(library.map(|(&name, &address)| (name, address)).collect::<Vec<_>>());
            link.base = live.end.next_multiple_of(optbook_machine::layout::PAGE);
        }
        let mut compiler = self.compiler();
        compiler.log.sources = sources;
        let part = compiler.part(module);
        let program = Program::from_parts(compiler, vec![part], link, Wanted::default())?;

        let live = match &mut self.live {
            Some(live) => {
                live.machine.load(program.executable()).map(|()| live).map_err(crate::program::machine_error)?
            }
            None => {
                let machine =
                    program.machine(&optbook_machine::Options { budget: self.budget, ..Default::default() })?;
                let (variables, library) = (OrderedMap::default(), OrderedMap::default());
                self.live.insert(Live { machine, programs: Vec::new(), variables, library, end: 0 })
            }
        };
        live.end = program.executable().end();
        live.library.extend(program.library_symbols());
        let before = live.machine.snapshot();
        let report = program.run_call(&mut live.machine, Wanted::default())?;
        if report.stop == Stop::Exit {
            let address = |(name, place): (Symbol, Place)| Some((place, program.executable().symbol(&name)?.address));
            live.variables.extend(defined.iter().copied().filter_map(address));
            live.programs.extend((!defined.is_empty()).then_some(program));
        } else {
            live.machine.restore(&before);
        }
        self.last = Some(shown);
        Ok(Reply { messages, report: Some(report), defined: Vec::new() })
    }

    /// Every variable, with its value.
    pub fn variables(&self) -> Vec<(Symbol, String)> {
        self.variables_where(|_| true)
    }

    fn variables_where(&self, wanted: impl Fn(Place) -> bool) -> Vec<(Symbol, String)> {
        let Some(live) = &self.live else { return Vec::new() };
        let variables = live.programs.iter().flat_map(Program::variables);
        let visible = variables.filter(|(global, ..)| {
            wanted(global.place) && global.name == global.symbol && !global.name.starts_with(harness::PREFIX)
        });
        // A later definition of a name hides an earlier one.
        let latest: OrderedMap<Symbol, _> = visible.map(|(global, address, ty)| (global.name, (address, ty))).collect();
        latest
            .into_iter()
            .map(|(name, (address, ty))| (name, crate::program::show(&live.machine, address, ty)))
            .collect()
    }

    /// The IR, listing and remarks of a function or of the last input, under the flags as they are now.
    pub fn inspect(&self, function: Option<&str>) -> Result<Report, Failure> {
        let nothing = || Diagnostic::general("there is nothing to show yet");
        let (mut module, name, sources) = match function {
            Some(name) => {
                self.compile(&self.declarations, &[]).map(|whole| (whole.module, name.into(), whole.sources))?
            }
            None => self.last.clone().ok_or_else(nothing)?,
        };
        let shown = module.functions.get_mut(&name).filter(|function| function.has_body());
        shown.ok_or_else(|| Diagnostic::general(format!("no function `{name}` is defined")))?.linkage =
            Linkage::External;
        for global in module.globals.values_mut().filter(|global| is_variable(global)) {
            (global.linkage, global.constant, global.initializer) = (Linkage::External, false, None);
        }
        trim::keep_reachable(&mut module, |root| root == name);
        let mut compiler = self.compiler();
        compiler.log.sources = sources;
        let (part, wanted) =
            (compiler.part(module), Wanted { listing: true, ir: true, remarks: true, ..Wanted::default() });
        let link = optbook_link::Options { entry: None, allow_undefined: true, ..Default::default() };
        let mut report = Program::from_parts(compiler, vec![part], link, wanted)?.describe(None, wanted);
        report.functions.retain(|function| function.name == name);
        Ok(report)
    }
}

#[derive(Clone)]
struct Compiled {
    module: Module,
    messages: String,
    sources: Sources,
}

fn wrapper(text: &str) -> SourceFile {
    SourceFile { name: WRAPPER.into(), text: text.into() }
}

/// Whether this is the definition of something that a program can change, or has a name for.
fn is_variable(global: &optbook_ir::Global) -> bool {
    let has_state = !global.constant || global.source.is_some() && !global.name.contains('.');
    global.initializer.is_some() && has_state && !global.name.starts_with(harness::PREFIX)
}
