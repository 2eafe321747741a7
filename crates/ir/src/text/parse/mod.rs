//! Reads LLVM IR text: hand-written, printed by us, or emitted by clang for the C that we support.
//!
//! LLVM's structs, odd integer widths and many-index addresses are turned into the IR's simpler forms on the way in.

mod attributes;
mod body;
mod calls;
mod constants;
mod memory;
mod operations;
mod tokens;
mod types;

use crate::{Function, Global, Initializer, Linkage, Module, Signature, Type};
use optbook_base::{Diagnostic, SourceType, SourceTypeId, Symbol};
use rustc_hash::FxHashMap;
use tokens::{Kind, Parsed, Token, Tokens};
use types::TextType;

/// Reads and verifies a module. Each instruction's origin is its line in `file`.
pub fn parse(file: Symbol, text: &str) -> Result<Module, Diagnostic> {
    let mut parser = Parser {
        tokens: Tokens::split(file, text.trim_start_matches('\u{feff}'))?,
        module: Module { name: file, ..Module::default() },
        definitions: FxHashMap::default(),
        named_types: FxHashMap::default(),
        source_types: FxHashMap::default(),
        used: Vec::new(),
        library_calls: Vec::new(),
    };
    parser.find_definitions();
    while parser.tokens.peek().kind != Kind::End {
        parser.item()?;
    }
    let module = parser.finish();
    crate::verify(&module)?;
    Ok(module)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    module: Module,
    /// The token at which each named type, attribute group and metadata node starts. They may be used earlier.
    definitions: FxHashMap<(Kind, &'a str), usize>,
    named_types: FxHashMap<usize, TextType>,
    source_types: FxHashMap<SourceType, SourceTypeId>,
    /// The names listed in `@llvm.used`.
    used: Vec<Symbol>,
    /// The C library functions that stand in for intrinsics.
    library_calls: Vec<Function>,
}

impl<'a> Parser<'a> {
    fn find_definitions(&mut self) {
        for index in 0.. {
            let Token { kind, text, .. } = self.tokens.at(index);
            let start = match kind {
                Kind::End => break,
                _ if !self.tokens.at(index + 1).is("=") => continue,
                Kind::Local if self.tokens.at(index + 2).is("type") => index + 3,
                Kind::Hash | Kind::Metadata => index + 2,
                _ => continue,
            };
            self.definitions.insert((kind, text), start);
        }
    }

    fn item(&mut self) -> Parsed<()> {
        let token = self.tokens.peek();
        match (token.kind, token.text) {
            (Kind::Global, _) => self.global(),
            (Kind::Word, "define" | "declare") => self.function(),
            (Kind::Word, "module") => Err(Diagnostic::error(token.place, "`module asm` is not supported")),
            (Kind::Word, "target") if self.tokens.peek_second().is("triple") => {
                self.tokens.index += 3;
                match self.tokens.expect_kind(Kind::String, "a string")?.text {
                    triple if triple.starts_with("x86_64") && !triple.contains("windows") => Ok(()),
                    triple => self.tokens.fail(format!("`{triple}` is not supported: use --target=x86_64-linux-gnu")),
                }
            }
            (Kind::Local, _) if !self.tokens.at(self.tokens.index + 2).is("type") => {
                Err(Diagnostic::error(token.place, "an instruction must stand inside a `define`"))
            }
            (Kind::Local | Kind::Metadata, _) | (Kind::Word, "source_filename" | "target" | "attributes") => {
                self.tokens.take();
                self.tokens.skip_line();
                Ok(())
            }
            _ => self.tokens.expected("`define`, `declare` or a global such as `@x = global i32 0`"),
        }
    }

    fn global(&mut self) -> Parsed<()> {
        let token = self.tokens.take();
        self.tokens.expect("=")?;
        let (linkage, is_declaration) = self.linkage()?;
        let constant = self.tokens.eat("constant");
        if !constant {
            self.tokens.expect("global")?;
        }
        let ty = self.ty()?;
        let name = token.symbol();
        let (size, align, place) = (ty.size(), ty.align() as u32, token.place);
        let mut global = Global { name, linkage, size, align, constant, place, ..Global::default() };
        if !is_declaration {
            self.initialize(&ty, 0, global.initializer.insert(Initializer::default()))?;
        }
        if !name.starts_with('.') {
            global.source = Some((name, self.source_type(&ty)));
        }
        loop {
            if self.tokens.eat_option("align") {
                global.align = self.tokens.alignment()?;
            } else if self.tokens.eat_option("section") {
                global.section = Some(self.tokens.expect_kind(Kind::String, "a section's name")?.symbol());
            } else {
                break;
            }
        }
        self.attachments()?;
        match name.as_str() {
            "llvm.used" | "llvm.compiler.used" => {
                self.used.extend(global.initializer.iter().flat_map(|data| &data.relocations).map(|at| at.symbol));
            }
            name if name.starts_with("llvm.") => {
                return Err(Diagnostic::error(place, format!("`@{name}` is not supported")));
            }
            _ => {
                self.require_new(token)?;
                self.module.add_global(global);
            }
        }
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let has_body = self.tokens.take().is("define");
        let (linkage, _) = self.linkage()?;
        self.passing(Type::Void)?;
        let returns = self.result_type()?;
        let token = self.tokens.expect_kind(Kind::Global, "the function's name, such as `@main`")?;
        if !has_body && token.text.starts_with("llvm.") {
            self.tokens.skip_line();
            return Ok(());
        }
        self.require_new(token)?;
        let mut signature = Signature::new([], self.passed_as(&returns)?);
        let mut params = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.more_items(params.is_empty(), ")")? {
            if self.tokens.eat("...") {
                signature.variadic = Some(params.len() as u32);
                self.tokens.expect(")")?;
                break;
            }
            let (ty, param) = self.parameter()?;
            signature.params.push(param);
            params.push((ty, (self.tokens.peek().kind == Kind::Local).then(|| self.tokens.take())));
        }
        let mut function = Function::new(token.symbol(), signature);
        (function.linkage, function.place) = (linkage, token.place);
        function.attributes = self.function_attributes()?;
        if has_body {
            let parameters = params.iter().map(|(ty, _)| self.source_type(ty)).collect();
            let ty = SourceType::Function { returns: self.source_type(&returns), parameters };
            function.source = Some((function.name, self.module.types.push(ty)));
            function = body::Body::read(self, function, returns, params)?;
        }
        self.module.add_function(function);
        Ok(())
    }

    fn require_new(&self, name: Token) -> Parsed<()> {
        let function = self.module.functions.get(&name.symbol()).map(|function| function.place);
        match function.or(self.module.globals.get(&name.symbol()).map(|global| global.place)) {
            Some(earlier) => Err(Diagnostic::error(name.place, format!("`@{}` is declared twice", name.text))
                .label(earlier, "first here")),
            None => Ok(()),
        }
    }

    /// The words before `global` or a function's type: the linkage, and whether they make it a declaration.
    fn linkage(&mut self) -> Parsed<(Linkage, bool)> {
        let mut found = (Linkage::External, false);
        while self.tokens.peek().kind == Kind::Word {
            match self.tokens.peek().text {
                "external" => found = (Linkage::External, true),
                "extern_weak" => found = (Linkage::Weak, true),
                "private" | "internal" => found.0 = Linkage::Internal,
                "weak" | "linkonce" | "common" | "weak_odr" => found.0 = Linkage::Weak,
                "linkonce_odr" | "available_externally" => found.0 = Linkage::Inline,
                "appending" | "dso_local" | "dso_preemptable" | "default" | "hidden" | "protected" => {}
                "unnamed_addr" | "local_unnamed_addr" => {}
                word @ ("thread_local" | "alias" | "ifunc" | "addrspace" | "dllimport" | "dllexport") => {
                    self.tokens.take();
                    return self.tokens.unsupported(format!("`{word}`"));
                }
                _ => break,
            }
            self.tokens.take();
        }
        Ok(found)
    }

    fn finish(mut self) -> Module {
        for function in self.library_calls {
            self.module.functions.entry(function.name).or_insert(function);
        }
        for name in &self.used {
            self.module.functions.get_mut(name).into_iter().for_each(|function| function.attributes.used = true);
            self.module.globals.get_mut(name).into_iter().for_each(|global| global.used = true);
        }
        self.module
    }
}
