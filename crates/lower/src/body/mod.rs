//! Lowers one function's body. This file holds the state; its submodules each lower one kind of construct.

mod bit_fields;
mod builtins;
mod calls;
mod conditions;
mod expressions;
mod initializers;
mod objects;
mod statements;
mod varargs;

use crate::Options;
use crate::abi::{Convention, Route, ir_type};
use crate::globals::Globals;
use optbook_base::{Cause, Diagnostic, Origin, Place, Variable};
use optbook_front::typed::{self, LabelId, LocalId, Unit};
use optbook_front::types::{Type as CType, Types};
use optbook_ir::{Block, Builder, Function, Inst, Instruction, Op, Position, Type, Value};
use rustc_hash::FxHashMap;

/// The most stack that one function's variables may take, far above the 8 MiB that a program has.
const FRAME_LIMIT: u64 = 1 << 30;

struct Lowering<'a, 'u> {
    globals: &'a mut Globals<'u>,
    unit: &'u Unit,
    types: &'u Types,
    options: Options,
    function: &'a mut Function,
    result: &'a Route,
    block: Block,
    last_slot: Option<Inst>,
    frame_bytes: u64,
    /// Each local's address; for a variable-length array, that of a slot which holds its address.
    locals: FxHashMap<LocalId, Value>,
    labels: FxHashMap<LabelId, Block>,
    breaks: Vec<Exit>,
    continues: Vec<Exit>,
    /// For each live variable-length array, the slot that holds the stack pointer from before it.
    live_arrays: Vec<Value>,
}

/// Where a `break` or `continue` goes.
#[derive(Clone, Copy)]
struct Exit {
    target: Block,
    live_arrays: usize,
}

pub fn lower(
    globals: &mut Globals,
    function: &mut Function,
    convention: &Convention,
    definition: &typed::Function,
) -> Result<(), Diagnostic> {
    let (unit, options) = (globals.unit, globals.options);
    let mut lowering = Lowering {
        globals,
        unit,
        types: &unit.types,
        options,
        block: function.add_block("entry"),
        function,
        result: &convention.result,
        last_slot: None,
        frame_bytes: 0,
        locals: FxHashMap::default(),
        labels: FxHashMap::default(),
        breaks: Vec::new(),
        continues: Vec::new(),
        live_arrays: Vec::new(),
    };
    lowering.receive_parameters(&definition.parameters, &convention.arguments);
    // Slots in the order of declaration make the frame easy to read.
    for &local in definition.locals.iter().filter(|&&local| unit.locals[local].name.is_some()) {
        lowering.slot_of(local);
    }
    lowering.statement(definition.body);
    if lowering.is_open() {
        lowering.return_nothing(definition.closing_brace);
    }
    if lowering.frame_bytes > FRAME_LIMIT {
        let message = format!("the variables of `{}` take more than 1 GiB of stack", function.name);
        return Err(Diagnostic::error(function.place, message).help("make the largest `static`, or use `malloc`"));
    }
    function.remove_unreachable_blocks();
    Ok(())
}

impl Lowering<'_, '_> {
    /// A builder for the code of the C at `place`.
    fn at(&mut self, place: Place) -> Builder<'_> {
        self.because(Cause::Source, place)
    }

    fn because(&mut self, cause: Cause, place: Place) -> Builder<'_> {
        // Code after a `return` or `goto` is lowered all the same, since it may hold a label.
        if !self.is_open() {
            self.block = self.function.add_block_after(self.block, "unreachable");
        }
        self.function.build(Position::End(self.block), Origin::at(place).because(cause))
    }

    fn is_open(&self) -> bool {
        !self.function.is_terminated(self.block)
    }

    /// Goes on in `block`, which is laid out next. The code so far falls into it, unless it has left already.
    fn enter(&mut self, block: Block, place: Place) {
        self.jump(block, place);
        self.function.move_block_after(block, self.block);
        self.block = block;
    }

    fn jump(&mut self, target: Block, place: Place) {
        if self.is_open() {
            self.at(place).jump(target);
        }
    }

    /// Goes on in `block` with the value that came from whichever of `arms` led there.
    fn join(&mut self, block: Block, ty: Type, arms: &[(Block, Value)], place: Place) -> Value {
        self.enter(block, place);
        let phi = self.function.add_phi(block, ty, Origin::at(place));
        for &(from, value) in arms {
            if self.function.predecessors(block).contains(&from) {
                self.function.add_incoming(phi, from, value);
            }
        }
        phi.into()
    }

    fn ir_type(&self, ty: CType) -> Type {
        ir_type(self.types, ty)
    }

    fn size_of(&self, ty: CType) -> u64 {
        self.types.fixed_size(ty).unwrap_or(0)
    }

    fn new_slot(&mut self, size: u64, align: u64, place: Place) -> Inst {
        self.frame_bytes = self.frame_bytes.saturating_add(size);
        let position = self.last_slot.map_or(Position::Start(self.function.entry()), Position::After);
        let op = Op::Alloca { size: size as u32, align: align as u32 };
        *self.last_slot.insert(self.function.insert(position, Instruction::new(op, Type::Ptr, &[], Origin::at(place))))
    }

    fn temporary(&mut self, ty: CType, place: Place) -> Value {
        self.new_slot(self.size_of(ty), self.types.align(ty), place).into()
    }

    fn slot_of(&mut self, id: LocalId) -> Value {
        if let Some(&address) = self.locals.get(&id) {
            return address;
        }
        let local = self.unit.locals[id];
        let size = self.types.fixed_size(local.ty);
        let slot = self.new_slot(size.unwrap_or(8), if size.is_some() { local.align } else { 8 }, local.place);
        if let Some(name) = local.name {
            let mut ty = self.globals.describe(local.ty);
            if size.is_none() {
                ty = self.globals.describe_decayed(ty);
            }
            let variable = Variable { name, ty, place: local.place, scope: local.scope, inlined_at: None };
            let variable = self.function.variables.push(variable);
            self.function.set_variable(slot, Some(variable));
        }
        self.locals.insert(id, slot.into());
        slot.into()
    }
}
