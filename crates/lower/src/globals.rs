//! The module's functions and data. Only what is needed gets in: headers declare much that no one uses.

use crate::Options;
use crate::abi::Convention;
use crate::source_types::Describer;
use cranelift_entity::EntitySet;
use optbook_base::{SourceType, SourceTypeId, Symbol};
use optbook_front::typed::{self, Definition, GlobalId, Unit};
use optbook_front::types::Type as CType;
use optbook_ir::{
    Attributes, Function, Global, Initializer, Inlining, Linkage, Module, Passing, Relocation, Signature, Value,
};
use rustc_hash::FxHashMap;

pub struct Globals<'a> {
    pub unit: &'a Unit,
    pub options: Options,
    pub module: Module,
    describer: Describer,
    needed: EntitySet<GlobalId>,
    pending: Vec<GlobalId>,
}

impl<'a> Globals<'a> {
    pub fn new(name: Symbol, unit: &'a Unit, options: Options) -> Self {
        let (module, describer) = (Module { name, ..Module::default() }, Describer::default());
        let mut globals = Globals { unit, options, module, describer, needed: EntitySet::new(), pending: Vec::new() };
        for (id, global) in unit.globals.iter().rev() {
            let only_on_demand = global.name.is_none()
                || global.linkage == typed::Linkage::InlineOnly
                || global.linkage == typed::Linkage::Internal && global.attributes.inline;
            if global.definition.is_some() && (global.attributes.used || !only_on_demand) {
                globals.address(id);
            }
        }
        globals
    }

    /// The address of a global, which from now on is needed.
    pub fn address(&mut self, id: GlobalId) -> Value {
        if self.needed.insert(id) {
            self.pending.push(id);
        }
        Value::Global(self.unit.globals[id].symbol, 0)
    }

    /// The address of a new read-only copy of `bytes`.
    pub fn constant(&mut self, bytes: Vec<u8>, align: u64) -> Value {
        let name = format!(".L.init.{}", self.module.globals.len()).into();
        self.module.add_global(Global {
            name,
            linkage: Linkage::Internal,
            size: bytes.len() as u64,
            align: align as u32,
            constant: true,
            initializer: Some(Initializer { bytes, relocations: Vec::new() }),
            ..Global::default()
        });
        Value::Global(name, 0)
    }

    pub fn describe(&mut self, ty: CType) -> SourceTypeId {
        self.describer.describe(&self.unit.types, ty)
    }

    /// A pointer to an array's first element, which is what the slot of a variable-length array holds.
    pub fn describe_decayed(&mut self, array: SourceTypeId) -> SourceTypeId {
        match self.describer.table[array] {
            SourceType::Array { element, .. } => self.describer.table.push(SourceType::Pointer(element)),
            _ => array,
        }
    }

    /// Adds needed data and declarations to the module, until it comes to a function that needs its body.
    pub fn next_definition(&mut self) -> Option<(Function, Convention, &'a typed::Function)> {
        let unit = self.unit;
        loop {
            let global = &unit.globals[self.pending.pop()?];
            let Some(signature) = unit.types.signature(global.ty).filter(|_| unit.types.is_function(global.ty)) else {
                self.add_data(global);
                continue;
            };
            let body = if let Some(Definition::Function(body)) = &global.definition { Some(body) } else { None };
            let parameters = match body {
                Some(body) => body.parameters.iter().map(|&local| unit.locals[local].ty).collect(),
                None => signature.parameters.clone(),
            };
            let open_ended = signature.is_variadic || body.is_none() && !signature.has_prototype;
            let fixed = open_ended.then_some(parameters.len());
            let convention = Convention::new(&unit.types, signature.returns, parameters.into_iter(), fixed);
            let function = self.declare(global, Signature::clone(&convention.signature));
            match body {
                Some(body) => {
                    self.list_in("init_array", global, global.attributes.constructor);
                    self.list_in("fini_array", global, global.attributes.destructor);
                    return Some((function, convention, body));
                }
                None => self.module.add_function(function),
            }
        }
    }

    /// Given a priority, puts a function in one of the tables that the library runs through around `main`.
    fn list_in(&mut self, table: &str, function: &typed::Global, priority: Option<u16>) {
        let Some(priority) = priority else { return };
        let relocations = vec![Relocation { offset: 0, symbol: function.symbol, addend: 0 }];
        self.module.add_global(Global {
            name: format!(".L.{table}.{}", function.symbol).into(),
            linkage: Linkage::Internal,
            size: 8,
            align: 8,
            section: Some(format!(".{table}.{priority:05}").into()),
            used: true,
            place: function.place,
            initializer: Some(Initializer { bytes: vec![0; 8], relocations }),
            ..Global::default()
        });
    }

    /// The module, with everything in the order of the source.
    pub fn finish(mut self) -> Module {
        let globals = &self.unit.globals;
        let rank: FxHashMap<Symbol, GlobalId> = self.needed.iter().map(|id| (globals[id].symbol, id)).collect();
        self.module.functions.sort_by_cached_key(|name, _| rank.get(name).copied());
        self.module.globals.sort_by_cached_key(|name, _| rank.get(name).copied());
        Module { types: self.describer.table, ..self.module }
    }

    fn declare(&mut self, global: &typed::Global, signature: Signature) -> Function {
        let attributes = global.attributes;
        let mut function = Function::new(global.symbol, signature);
        function.linkage = linkage(global);
        function.place = global.place;
        function.source = global.name.map(|name| (name, self.describe(global.ty)));
        // A function that returns a struct in memory writes there, whatever its attributes promise.
        let returns_in_memory =
            function.signature.params.first().is_some_and(|param| param.passing == Passing::StructReturn);
        let takes_memory =
            function.signature.params.iter().any(|param| matches!(param.passing, Passing::ByValue { .. }));
        function.attributes = Attributes {
            inlining: match attributes {
                typed::Attributes { noinline: true, .. } => Inlining::Never,
                typed::Attributes { always_inline: true, .. } => Inlining::Always,
                typed::Attributes { inline: true, .. } => Inlining::Hinted,
                _ => Inlining::Default,
            },
            reads_nothing: attributes.is_const && !returns_in_memory && !takes_memory,
            writes_nothing: (attributes.is_const || attributes.pure) && !returns_in_memory,
            noreturn: attributes.noreturn,
            cold: attributes.cold,
            used: attributes.used,
            section: attributes.section,
            align: attributes.aligned.map(|bytes| bytes as u32),
        };
        function
    }

    fn add_data(&mut self, global: &typed::Global) {
        let types = &self.unit.types;
        let mut data = Global {
            name: global.symbol,
            linkage: linkage(global),
            size: types.fixed_size(global.ty).unwrap_or(0),
            align: types.align(global.ty) as u32,
            section: global.attributes.section,
            used: global.attributes.used,
            place: global.place,
            source: global.name.map(|name| (name, self.describe(global.ty))),
            ..Global::default()
        };
        if let Some(Definition::Data(definition)) = &global.definition {
            let relocations = definition.relocations.iter().map(|&typed::Relocation { offset, target, addend }| {
                self.address(target);
                Relocation { offset, symbol: self.unit.globals[target].symbol, addend }
            });
            data.initializer =
                Some(Initializer { bytes: definition.bytes.clone(), relocations: relocations.collect() });
            (data.size, data.align, data.constant) =
                (definition.size, definition.align as u32, definition.is_read_only);
            // The ABI promises this alignment for arrays, and other compilers' vector code relies on it.
            if types.is_array(global.ty) && data.size >= 16 && !definition.is_string && data.section.is_none() {
                data.align = data.align.max(16);
            }
        }
        self.module.add_global(data);
    }
}

fn linkage(global: &typed::Global) -> Linkage {
    match global.linkage {
        typed::Linkage::Internal => Linkage::Internal,
        _ if global.attributes.weak => Linkage::Weak,
        typed::Linkage::InlineOnly if global.definition.is_some() => Linkage::Inline,
        _ => Linkage::External,
    }
}
