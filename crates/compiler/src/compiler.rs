//! The stages that one file goes through.

use crate::options::Warnings;
use crate::{Failed, File, Files, Log, Options, SourceFile, lto};
use optbook_asm::{EncodeOptions, Listing, Unit};
use optbook_base::{Diagnostic, Severity, Symbol};
use optbook_front::preprocess::{self, Preprocessed};
use optbook_ir::Module;
use optbook_opt::{Level, Observer, Settings, Stage};
use std::sync::Arc;

pub struct Compiler<'a> {
    pub options: &'a Options,
    pub files: Files<'a>,
    pub log: Log,
    /// False once the profile has turned out to be of other source.
    pub(crate) profile_fits: bool,
    /// The level of link-time optimization: the command line's, or if it names none, that of the objects.
    pub(crate) link_level: Level,
}

/// One input of the linker, or what will become one.
#[derive(Clone, Debug)]
pub enum Part {
    /// IR, and the stage of optimization that is still ahead of it.
    Ir(Box<Module>, Stage),
    Object(Object),
}

/// An object or an archive.
#[derive(Clone, Debug)]
pub struct Object {
    pub file: File,
    /// Only for an object that was made in this compilation.
    pub listing: Option<Arc<Listing>>,
}

impl Part {
    pub fn module(&self) -> Option<&Module> {
        if let Part::Ir(module, _) = self { Some(module) } else { None }
    }
}

impl<'a> Compiler<'a> {
    pub fn new(options: &'a Options, files: Files<'a>) -> Self {
        Compiler { options, files, log: Log::default(), profile_fits: true, link_level: options.optimizer.level }
    }

    /// A compiler in the same state, whose log starts empty.
    pub fn fork(&self) -> Self {
        Compiler { log: Log::default(), ..*self }
    }

    /// Takes a file of any kind as far as it goes without optimizing.
    pub fn translate(&mut self, file: &File) -> Result<Part, Failed> {
        let module = match self.options.language.unwrap_or(file.extension()) {
            "c" | "i" => {
                let text = self.source(file)?;
                self.translate_c(vec![text])?
            }
            "ll" => {
                let SourceFile { name, text } = self.source(file)?;
                self.log.check(optbook_ir::text::parse(name, &text))?
            }
            "s" => {
                let source = self.source(file)?;
                let unit = self.assemble(&source, false)?;
                return self.encode(&unit, None).map(Part::Object);
            }
            "o" | "a" => return Ok(Part::Object(Object { file: file.clone(), listing: None })),
            _ => {
                let error = Diagnostic::general(format!("cannot tell what kind of file `{}` is", file.name));
                return Err(self.log.fail([error.help("its name must end in .c, .ll, .s, .o or .a")]));
            }
        };
        Ok(self.part(module))
    }

    pub fn part(&self, module: Module) -> Part {
        Part::Ir(Box::new(module), if self.options.lto { Stage::BeforeLink } else { Stage::Whole })
    }

    /// A file's text, which is kept for quoting.
    pub fn source(&mut self, file: &File) -> Result<SourceFile, Failed> {
        let text = optbook_base::unix_lines(self.log.check(file.text())?);
        let source = SourceFile { name: file.name.as_str().into(), text: text.into() };
        self.log.sources.add(source.name, source.text.clone());
        Ok(source)
    }

    /// Turns C into IR. The first text is the main file; any others are appended to it.
    pub fn translate_c(&mut self, texts: Vec<SourceFile>) -> Result<Module, Failed> {
        let name = texts[0].name;
        let preprocessed =
            preprocess::preprocess(&self.with_forced_includes(texts), &self.options.preprocessor, &self.files);
        let analysis = optbook_front::analyze(&preprocessed);
        self.record(&preprocessed, analysis.diagnostics)?;
        self.log.check(optbook_lower::lower(name, &analysis.unit.ok_or(Failed)?, self.options.lowering))
    }

    /// What `-E` prints.
    pub fn preprocess(&mut self, file: &File) -> Result<String, Failed> {
        let source = self.source(file)?;
        let texts = self.with_forced_includes(vec![source]);
        let (text, preprocessed) = preprocess::preprocess_to_text(&texts, &self.options.preprocessor, &self.files);
        self.record(&preprocessed, preprocessed.diagnostics.clone()).map(|()| text)
    }

    fn with_forced_includes(&self, mut texts: Vec<SourceFile>) -> Vec<SourceFile> {
        let lines: String = self.options.forced_includes.iter().map(|path| format!("#include \"{path}\"\n")).collect();
        if !lines.is_empty() {
            texts.insert(0, SourceFile { name: "<command line>".into(), text: lines.into() });
        }
        texts
    }

    fn record(&mut self, preprocessed: &Preprocessed, mut diagnostics: Vec<Diagnostic>) -> Result<(), Failed> {
        self.log.sources.extend(&preprocessed.sources);
        match self.options.warnings {
            Warnings::Shown => {}
            Warnings::Hidden => diagnostics.retain(Diagnostic::is_error),
            Warnings::Fatal => diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error),
        }
        let has_error = diagnostics.iter().any(Diagnostic::is_error);
        self.log.diagnostics.extend(diagnostics);
        if has_error { Err(Failed) } else { Ok(()) }
    }

    /// `follow_loc` takes origins from the text's `.loc` directives, for assembly that a compiler wrote.
    pub fn assemble(&mut self, source: &SourceFile, follow_loc: bool) -> Result<Unit, Failed> {
        optbook_asm::parse(source.name, &source.text, follow_loc).map_err(|errors| self.log.fail(errors))
    }

    /// `observer` sees the module after each pass.
    pub fn optimize(&mut self, module: &mut Module, stage: Stage, observer: Option<Observer>) {
        let mut settings = Settings { stage, ..self.options.optimizer.clone() };
        // By link time, each file's counts are in its IR.
        if let Some(profile) = settings.profile.take().filter(|_| stage != Stage::Link) {
            match profile.fitted_to(module.name, &self.log.sources) {
                Ok(fitted) => settings.profile = Some(fitted.into()),
                Err(warning) => {
                    self.log.diagnostics.push(warning);
                    self.profile_fits = false;
                }
            }
        }
        if stage == Stage::Link {
            settings.level = self.link_level;
        }
        self.log.remarks.extend(optbook_opt::optimize(module, &settings, observer));
    }

    pub fn generate(&mut self, module: &Module) -> Result<Unit, Failed> {
        let mut options = self.options.back_end.clone();
        // The linker can order only functions that have sections of their own.
        options.function_sections |= self.options.optimizer.profile.is_some() && self.profile_fits;
        if self.link_level != self.options.optimizer.level {
            (options.optimize, options.omit_frame_pointer, options.for_size) =
                (true, true, self.link_level == Level::Os);
        }
        self.log.check(optbook_x86::generate(module, &options))
    }

    /// Compiles IR as it stands. Before a link-time stage, the object carries the IR too.
    pub fn object(&mut self, module: &Module, stage: Stage) -> Result<Object, Failed> {
        let unit = self.generate(module)?;
        let ir = (stage == Stage::BeforeLink).then(|| lto::pack(module, self.options.optimizer.level));
        self.encode(&unit, ir.as_deref())
    }

    /// Optimizes and compiles a part, unless it is an object already.
    pub fn finish(&mut self, part: Part) -> Result<Object, Failed> {
        match part {
            Part::Object(object) => Ok(object),
            Part::Ir(mut module, stage) => {
                self.optimize(&mut module, stage, None);
                self.object(&module, stage)
            }
        }
    }

    /// `ir` goes in the section for link-time optimization.
    pub fn encode(&mut self, unit: &Unit, ir: Option<&[u8]>) -> Result<Object, Failed> {
        let directory = (self.options.debug && self.files.host).then(std::env::current_dir).and_then(Result::ok);
        let options = EncodeOptions {
            debug: self.options.debug,
            directory: directory.as_ref().and_then(|directory| directory.to_str()).unwrap_or_default(),
            extra_section: ir.map(|ir| (lto::SECTION, ir)),
        };
        let object = self.log.check(optbook_asm::encode(unit, &options))?;
        let name: Symbol = object.listing.source;
        Ok(Object { file: File::new(name.as_str(), object.bytes), listing: Some(Arc::new(object.listing)) })
    }
}
