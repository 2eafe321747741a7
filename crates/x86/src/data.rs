//! Everything in an object but its code: globals, constants and the attributes of symbols.

use crate::Options;
use optbook_asm::{Binding, GlobalVariable, Item, Label, Reference, SectionKind, SymbolKind, Unit};
use optbook_base::{OrderedMap, Place, Symbol};
use optbook_ir::{Global, Initializer, Linkage, Module};

/// The floating-point and vector constants that the code reads, each once.
pub struct Pool<'a> {
    pub unit: &'a mut Unit,
    constants: OrderedMap<Vec<u8>, Label>,
}

impl<'a> Pool<'a> {
    pub fn new(unit: &'a mut Unit) -> Self {
        Pool { unit, constants: OrderedMap::default() }
    }

    pub fn constant(&mut self, bytes: Vec<u8>) -> Label {
        *self.constants.entry(bytes).or_insert_with(|| self.unit.new_label())
    }

    pub fn finish(self) {
        for (bytes, label) in self.constants {
            let section = self.unit.section(".rodata.constants", SectionKind::ReadOnly);
            self.unit.sections[section].items.extend([
                Item::align(bytes.len() as u32),
                Item::Label(label),
                Item::Bytes(bytes),
            ]);
        }
    }
}

pub fn declare(unit: &mut Unit, name: Symbol, linkage: Linkage, kind: SymbolKind, place: Place) {
    let symbol = unit.symbol(name);
    (symbol.kind, symbol.place) = (kind, place);
    symbol.binding = match linkage {
        Linkage::External => Binding::Global,
        Linkage::Internal => Binding::Local,
        Linkage::Weak | Linkage::Inline => Binding::Weak,
    };
}

pub fn add_globals(unit: &mut Unit, module: &Module, options: &Options) {
    unit.types = module.types.clone();
    for function in
        module.functions.values().filter(|function| !function.has_body() && function.linkage == Linkage::Weak)
    {
        declare(unit, function.name, Linkage::Weak, SymbolKind::Unknown, function.place);
    }
    for global in module.globals.values() {
        match &global.initializer {
            Some(initializer) => define(unit, global, initializer, options),
            None if global.linkage == Linkage::Weak => {
                declare(unit, global.name, Linkage::Weak, SymbolKind::Unknown, global.place)
            }
            None => {}
        }
    }
}

fn define(unit: &mut Unit, global: &Global, initializer: &Initializer, options: &Options) {
    let is_zero = initializer.relocations.is_empty() && initializer.bytes.iter().all(|&byte| byte == 0);
    let (usual, kind) = match global.section {
        Some(name) if name.starts_with(".bss") && is_zero => (".bss", SectionKind::Zeros),
        Some(name) if !name.starts_with(".rodata") => (".data", SectionKind::Data),
        _ if global.constant => (".rodata", SectionKind::ReadOnly),
        None if is_zero => (".bss", SectionKind::Zeros),
        _ => (".data", SectionKind::Data),
    };
    let own = || format!("{usual}.{}", global.name.trim_start_matches(".L.")).into();
    let section =
        unit.section(global.section.unwrap_or_else(|| if options.data_sections { own() } else { usual.into() }), kind);
    let items = &mut unit.sections[section].items;
    items.extend((global.align > 1).then(|| Item::align(global.align)));
    items.push(Item::Symbol(global.name));
    let mut done = 0;
    for relocation in initializer.relocations.iter().map(Some).chain([None]) {
        let end = relocation.map_or(global.size, |relocation| relocation.offset);
        let known = initializer
            .bytes
            .get(done as usize..initializer.bytes.len().min(end as usize))
            .filter(|_| !is_zero)
            .unwrap_or_default();
        items.extend((!known.is_empty()).then(|| Item::Bytes(known.into())));
        items.extend(Some(end.saturating_sub(done + known.len() as u64)).filter(|&zeros| zeros > 0).map(Item::Zeros));
        items.extend(
            relocation.map(|relocation| Item::address(8, Reference::from(relocation.symbol).plus(relocation.addend))),
        );
        done = end + 8;
    }
    if !global.name.starts_with(".L") {
        items.push(Item::End(global.name));
        declare(unit, global.name, global.linkage, SymbolKind::Object, global.place);
    }
    unit.globals.extend(global.source.map(|(name, ty)| GlobalVariable {
        symbol: global.name,
        name,
        ty,
        place: global.place,
    }));
}
