//! Gives another compiler's assembly the names and types that our front end finds in the same C.
//!
//! Parameters are followed from their registers. In unoptimized code a slot is a parameter's if that is stored there,
//! and a variable's if the store stands at the variable's declaration.

use crate::explain::is_move;
use crate::value::Typed;
use crate::{harness, parameters};
use iced_x86::{FlowControl, InstructionInfoFactory, OpAccess, OpKind, Register};
use optbook_asm::{FrameSlot, Function, GlobalVariable, Instruction, Item, SlotUse, Unit};
use optbook_base::{OrderedMap, Place, SourceTypes, Symbol, VariableId};
use optbook_ir::{Global, Module};

pub fn adopt(unit: &mut Unit, module: &Module) {
    // A unit has one table of types. Among merged files, the one with the harness has first claim to it.
    if !unit.types.is_empty() && !module.globals.contains_key(&Symbol::from(harness::RESULT)) {
        return;
    }
    unit.types = module.types.clone();
    let describe = |global: &Global| {
        let (name, ty) = global.source.filter(|_| global.initializer.is_some())?;
        Some(GlobalVariable { symbol: global.name, name, ty, place: global.place })
    };
    unit.globals = module.globals.values().filter_map(describe).collect();
    for function in &mut unit.functions {
        let ours = module.functions.get(&function.name).filter(|ours| ours.has_body());
        function.variables = ours.map(|ours| ours.variables.clone()).unwrap_or_default();
        function.place = ours.map_or(function.place, |ours| ours.place);
        function.frame.clear();
    }
    let mut functions: OrderedMap<Symbol, &mut Function> =
        unit.functions.iter_mut().map(|function| (function.name, function)).collect();
    for items in
        unit.sections.values_mut().flat_map(|section| section.items.chunk_by_mut(|_, next| !starts_function(next)))
    {
        if let Item::Symbol(name) = items[0]
            && let Some(function) = functions.get_mut(&name)
        {
            let code =
                items.iter_mut().filter_map(|item| if let Item::Instruction(each) = item { Some(each) } else { None });
            name_slots(code.collect(), function, &unit.types);
        }
    }
}

fn starts_function(item: &Item) -> bool {
    matches!(item, Item::Symbol(name) if !name.starts_with(".L"))
}

fn name_slots(mut code: Vec<&mut Instruction>, function: &mut Function, types: &SourceTypes) {
    let mut held: OrderedMap<Register, VariableId> =
        parameters::in_registers(&function.variables, types).map(|(register, id, _)| (register, id)).collect();
    let has_frame_pointer = code
        .iter()
        .take(3)
        .any(|each| (each.machine.op0_register(), each.machine.op1_register()) == (Register::RBP, Register::RSP));
    let slot_of = |machine: &iced_x86::Instruction| {
        let is_slot =
            has_frame_pointer && machine.memory_base() == Register::RBP && machine.memory_index() == Register::None;
        is_slot.then(|| machine.memory_displacement64() as i64)
    };
    let mut slots: OrderedMap<i64, Option<VariableId>> = OrderedMap::default();
    let mut factory = InstructionInfoFactory::new();
    for Instruction { machine, annotation, .. } in code.iter().map(|each| &**each) {
        let is_declared_here =
            |place: Place| (place.line, place.column) == (annotation.origin.place.line, annotation.origin.place.column);
        if let Some(slot) = slot_of(machine).filter(|_| is_move(machine) && machine.op0_kind() == OpKind::Memory) {
            let declared =
                function.variables.iter().find(|(_, variable)| is_declared_here(variable.place)).map(|(id, _)| id);
            let is_sized = |id: &VariableId| {
                Typed { types, id: function.variables[*id].ty }.size() == machine.memory_size().size() as u64
            };
            if let Some(id) = held.swap_remove(&machine.op1_register().full_register()).or(declared).filter(is_sized) {
                // A slot that two variables share gets no name.
                slots.entry(slot).and_modify(|other| *other = other.filter(|&other| other == id)).or_insert(Some(id));
            }
        }
        let written = factory
            .info(machine)
            .used_registers()
            .iter()
            .filter(|used| !matches!(used.access(), OpAccess::Read | OpAccess::CondRead));
        written.for_each(|used| _ = held.swap_remove(&used.register().full_register()));
        held.retain(|_, _| machine.flow_control() == FlowControl::Next);
    }
    for Instruction { machine, annotation, .. } in code.iter_mut().map(|each| &mut **each) {
        let operand = machine.op_kinds().take(3).position(|kind| kind == OpKind::Memory);
        if let Some((operand, slot)) = operand.zip(slot_of(machine)) {
            annotation.operands[operand] = slots.get(&slot).copied().flatten();
        }
    }
    // `%rbp` points below the return address and the saved `%rbp`.
    let slot = |(offset, id): (i64, Option<VariableId>)| {
        Some(FrameSlot {
            offset: offset - 16,
            size: Typed { types, id: function.variables[id?].ty }.size(),
            holds: SlotUse::Variable(id?),
        })
    };
    function.frame = slots.into_iter().filter_map(slot).collect();
}
