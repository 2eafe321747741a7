//! A linked executable, joined with what the compiler and the linker know of it.

use crate::code_map::{CodeMap, Owner, PlacedGlobal};
use crate::harness;
use crate::report::LinkedSymbol;
use optbook_base::{Diagnostic, Sources, Symbol};
use optbook_compiler::{Compiler, Failed, File, LIBRARY_NAME, Part};
use optbook_link::{Map, MapSymbol, SymbolKind};
use optbook_machine::Executable;
use rustc_hash::FxHashMap;

pub struct Image {
    pub code: CodeMap,
    map: Map,
    /// The names of the linker's inputs, without the library, which comes after them.
    inputs: Vec<String>,
}

fn load(bytes: &[u8], sources: Sources) -> Result<CodeMap, Diagnostic> {
    let executable = Executable::load(bytes).map_err(|error| Diagnostic::general(error.to_string()))?;
    Ok(CodeMap::new(bytes.into(), executable, sources))
}

impl Image {
    pub fn of_executable(file: &File) -> Result<Image, Diagnostic> {
        Ok(Image { code: load(&file.bytes, Sources::default())?, map: Map::default(), inputs: Vec::new() })
    }

    /// Compiles the parts that are IR as they stand, and links.
    pub fn link(compiler: &mut Compiler, parts: &[Part], options: &optbook_link::Options) -> Result<Image, Failed> {
        let object = |part: &Part| match part {
            Part::Ir(module, stage) => compiler.object(module, *stage),
            Part::Object(object) => Ok(object.clone()),
        };
        let objects = parts.iter().map(object).collect::<Result<Vec<_>, _>>()?;
        let linked = compiler.link(&objects, options)?;
        let code = compiler.log.check(load(&linked.executable, compiler.log.sources.clone()))?;
        let mut image =
            Image { code, map: linked.map, inputs: objects.iter().map(|object| object.file.name.clone()).collect() };

        let mut addresses = FxHashMap::default();
        for symbol in &image.map.symbols {
            let Some(address) = symbol.address else { continue };
            addresses.insert((symbol.input, symbol.name), address);
            if let Some(index) = image.code.function_index(address) {
                image.code.functions[index].owner = image.owner(symbol);
            }
        }
        let code = &mut image.code;
        for (input, listing) in
            objects.into_iter().enumerate().filter_map(|(input, object)| Some((input, object.listing?)))
        {
            let address = |name: Symbol| addresses.get(&(input, name)).copied();
            for (index, listed) in listing.functions.iter().enumerate() {
                let start = address(listed.function.name);
                if let Some(at) = start
                    .and_then(|start| code.function_index(start))
                    .filter(|&at| Some(code.functions[at].addresses.start) == start)
                {
                    code.functions[at].listed = Some((code.listings.len(), index));
                }
            }
            let place = |(index, global): (usize, &optbook_asm::GlobalVariable)| {
                Some(PlacedGlobal { address: address(global.symbol)?, listed: (code.listings.len(), index) })
            };
            code.globals.extend(listing.globals.iter().enumerate().filter_map(place));
            code.listings.push(listing);
        }
        Ok(image)
    }

    fn owner(&self, symbol: &MapSymbol) -> Owner {
        match () {
            () if symbol.name.starts_with(harness::PREFIX) => Owner::Harness,
            () if symbol.input >= self.inputs.len() => Owner::Library,
            () => Owner::User,
        }
    }

    pub fn code_size(&self) -> u64 {
        let own = self.code.functions.iter().filter(|function| function.owner == Owner::User);
        own.map(|function| function.addresses.end - function.addresses.start).sum()
    }

    pub fn data_size(&self) -> u64 {
        let kept =
            self.map.symbols.iter().filter(|symbol| symbol.address.is_some() && symbol.kind == SymbolKind::Object);
        kept.filter(|symbol| self.owner(symbol) == Owner::User).map(|symbol| symbol.size).sum()
    }

    /// The library's global symbols that are in the executable, with their addresses.
    pub fn library_symbols(&self) -> impl Iterator<Item = (Symbol, u64)> {
        let symbols = self.map.symbols.iter().filter(|symbol| symbol.is_global && self.owner(symbol) == Owner::Library);
        symbols.filter_map(|symbol| Some((symbol.name, symbol.address?)))
    }

    /// The user's symbols, and those of the library that were kept.
    pub fn link_map(&self) -> Vec<LinkedSymbol> {
        let describe = |symbol: &MapSymbol| {
            let owner = self.owner(symbol);
            let chain = self.map.chain(symbol).skip(1).filter(|keeper| self.owner(keeper) != Owner::Harness);
            let mut kept_by: Vec<Symbol> = chain.map(|keeper| keeper.name).collect();
            kept_by.reverse();
            (owner == Owner::User || owner == Owner::Library && symbol.address.is_some()).then(|| LinkedSymbol {
                name: symbol.name,
                file: self.inputs.get(symbol.input).map_or(LIBRARY_NAME, String::as_str).into(),
                section: symbol.section.to_string(),
                is_function: symbol.kind != SymbolKind::Object,
                is_library: owner == Owner::Library,
                address: symbol.address,
                size: symbol.size,
                kept_by,
            })
        };
        self.map.symbols.iter().filter_map(describe).collect()
    }
}
