//! What a function can do to memory, worked out once so that its callers need not assume the worst.

use super::location::{Location, Object};
use super::{CallGraph, cycle_entries, library};
use crate::{
    AliasClass, Flags, Function, Global, Inst, Instruction, Intrinsic, Linkage, Module, Op, Passing, Type, Use, Value,
    fold,
};
use optbook_base::{OrderedMap, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is known of the module around a function.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub globals: &'a OrderedMap<Symbol, Global>,
    pub summaries: &'a Summaries,
}

#[derive(Default)]
pub struct Summaries {
    functions: FxHashMap<Symbol, Summary>,
    /// Static globals that are only ever reached by name.
    private: FxHashSet<Symbol>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub(super) reads: Reach,
    pub(super) writes: Reach,
    /// A bit for each parameter whose value may outlive the call.
    pub(super) captures: u32,
    /// It may do input or output, touch something volatile, or never come back.
    pub has_side_effects: bool,
    /// Its only side effect is that it has a loop, which might not end.
    pub(super) only_loops: bool,
    /// Its result points at a new object, as that of `malloc` does.
    pub allocates: bool,
    pub never_returns: bool,
    /// It is the C library's function of that name.
    pub is_library: bool,
    /// A weak declaration, whose address is null if nothing defines it.
    pub(super) may_be_absent: bool,
}

/// Some memory. The sets of alias classes have one bit per class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reach {
    /// A bit for each parameter that is dereferenced. The last bit stands for all further ones.
    pub params: u32,
    pub param_classes: u8,
    /// The classes that are accessed through any other pointer.
    pub loaded_classes: u8,
    /// A bit for each global that is named. Several may share one.
    pub globals: u128,
}

impl Reach {
    pub const NOTHING: Reach = Reach { params: 0, param_classes: 0, loaded_classes: 0, globals: 0 };
    pub const EVERYTHING: Reach = Reach { params: !0, param_classes: !0, loaded_classes: !0, globals: !0 };

    pub fn has_param(self, index: usize) -> bool {
        self.params & param_bit(index) != 0
    }

    pub fn includes(classes: u8, class: AliasClass) -> bool {
        classes & class_bits(class) != 0
    }

    fn add(&mut self, function: &Function, object: Object, classes: u8, facts: Facts) {
        match object {
            Object::Slot(_) => {}
            Object::Global(_) if facts.is_constant(object) => {}
            Object::Global(name) => self.globals |= facts.global_bit(name),
            Object::Param(index) => {
                if !function.signature.params[index as usize].is_copied() {
                    self.params |= param_bit(index as usize);
                    self.param_classes |= classes;
                }
            }
            Object::Returned(_) | Object::Loaded => self.loaded_classes |= classes,
            Object::Any => {
                (self.params, self.globals) = (!0, !0);
                self.param_classes |= classes;
                self.loaded_classes |= classes;
            }
        }
    }

    /// Adds what a callee reaches, in the caller's terms.
    fn add_call(&mut self, function: &Function, call: &Instruction, callee: Reach, facts: Facts) {
        self.globals |= callee.globals;
        self.loaded_classes |= callee.loaded_classes;
        for (index, &argument) in call.arguments().iter().enumerate() {
            if callee.has_param(index) && function.type_of(argument) == Type::Ptr {
                self.add(function, Object::of(function, argument), callee.param_classes, facts);
            }
        }
    }
}

fn param_bit(index: usize) -> u32 {
    1 << index.min(31)
}

fn class_bits(class: AliasClass) -> u8 {
    if class == AliasClass::Any { !0 } else { 1 << class as u8 }
}

impl Summary {
    pub(super) const UNKNOWN: Summary = Summary {
        reads: Reach::EVERYTHING,
        writes: Reach::EVERYTHING,
        captures: !0,
        has_side_effects: true,
        only_loops: false,
        allocates: false,
        never_returns: false,
        is_library: false,
        may_be_absent: false,
    };

    pub fn reads_memory(&self) -> bool {
        self.reads != Reach::NOTHING
    }

    pub fn writes_memory(&self) -> bool {
        self.writes != Reach::NOTHING
    }

    /// Whether it neither writes through an argument nor keeps it.
    pub fn only_reads(&self, argument: usize) -> bool {
        !self.writes.has_param(argument) && self.captures & param_bit(argument) == 0
    }

    /// Whether a second call, with the same arguments and memory, can only give the first one's result again.
    pub fn is_repeatable(&self) -> bool {
        !self.writes_memory() && (self.only_loops || !self.has_side_effects)
    }

    /// Whether the call does nothing but work out its result.
    pub fn is_removable(&self) -> bool {
        !self.writes_memory() && !self.has_side_effects
    }
}

impl<'a> Facts<'a> {
    /// What a call instruction can do.
    pub fn summary(&self, call: &Instruction) -> &'a Summary {
        call.callee().and_then(|name| self.summaries.functions.get(&name)).unwrap_or(&Summary::UNKNOWN)
    }

    /// Whether an instruction must run even if its result is unused.
    pub fn has_effect(&self, instruction: &Instruction) -> bool {
        if instruction.op == Op::Call { !self.summary(instruction).is_removable() } else { instruction.op.has_effect() }
    }

    /// What a load from `address` gives, if that lies in a global that is never written.
    pub fn load(&self, address: Value, ty: Type) -> Option<Value> {
        let Value::Global(name, offset) = address else { return None };
        fold::load(self.globals.get(&name)?, offset.into(), ty)
    }

    /// Whether the symbol is a static global whose address is never stored or passed on.
    pub fn is_private(&self, name: Symbol) -> bool {
        self.summaries.private.contains(&name)
    }

    /// Whether the symbol is weak, so that its address may be null.
    pub fn may_be_absent(&self, name: Symbol) -> bool {
        match self.globals.get(&name) {
            Some(global) => global.linkage == Linkage::Weak,
            None => self.summaries.functions.get(&name).is_none_or(|summary| summary.may_be_absent),
        }
    }

    pub fn is_constant(&self, object: Object) -> bool {
        matches!(object, Object::Global(name) if self.globals.get(&name).is_some_and(|global| global.constant))
    }

    pub(super) fn size_of(&self, name: Symbol) -> u64 {
        self.globals.get(&name).filter(|global| global.linkage != Linkage::Weak).map_or(0, |global| global.size)
    }

    pub(super) fn global_bit(&self, name: Symbol) -> u128 {
        self.globals.get_index_of(&name).map_or(!0, |index| 1 << (index % 128))
    }
}

impl Summaries {
    /// What the declarations say. With `builtins`, an undefined function with the name of one in the C library is
    /// taken to be that one.
    pub fn declared(module: &Module, builtins: bool) -> Summaries {
        let mut summaries = Summaries::default();
        for function in module.functions.values() {
            let known = if builtins && !function.has_body() { library::summary(function) } else { None };
            summaries.functions.insert(function.name, as_declared(function, known.unwrap_or(Summary::UNKNOWN)));
        }
        summaries
    }

    /// What the declarations say, and what the bodies show.
    pub fn compute(module: &Module, builtins: bool) -> Summaries {
        let mut summaries = Summaries { private: private_globals(module), ..Summaries::declared(module, builtins) };
        for index in CallGraph::compute(module).bottom_up {
            let function = &module.functions[index];
            if function.linkage != Linkage::Weak {
                let summary = summarize(function, Facts { globals: &module.globals, summaries: &summaries });
                summaries.functions.insert(function.name, as_declared(function, summary));
            }
        }
        summaries
    }
}

/// Adds what the function's attributes promise.
fn as_declared(function: &Function, mut summary: Summary) -> Summary {
    let attributes = function.attributes;
    if attributes.writes_nothing || attributes.reads_nothing {
        (summary.writes, summary.has_side_effects, summary.only_loops) = (Reach::NOTHING, false, false);
    }
    if attributes.reads_nothing {
        summary.reads = Reach::NOTHING;
    }
    if function.signature.params.first().is_some_and(|first| first.passing == Passing::StructReturn) {
        summary.writes.params |= 1;
        summary.writes.param_classes = !0;
    }
    summary.never_returns |= attributes.noreturn;
    summary.has_side_effects |= summary.never_returns;
    summary.may_be_absent = function.linkage == Linkage::Weak;
    summary
}

fn summarize(function: &Function, facts: Facts) -> Summary {
    use Intrinsic::*;
    let mut summary = Summary { never_returns: true, ..Summary::default() };
    let mut loops = !cycle_entries(function).is_empty();
    let object = |pointer: Value| Object::of(function, pointer);
    for inst in function.all_insts() {
        let instruction = &function[inst];
        let operands = &instruction.operands;
        summary.has_side_effects |= instruction.flags.has(Flags::VOLATILE);
        match instruction.op {
            Op::Load(access) => {
                summary.reads.add(function, object(operands[0]), class_bits(access.class), facts);
                summary.has_side_effects |= access.volatile;
            }
            Op::Store(access) => {
                summary.writes.add(function, object(operands[1]), class_bits(access.class), facts);
                summary.has_side_effects |= access.volatile;
            }
            Op::Intrinsic(Memcpy | Memmove) => {
                summary.writes.add(function, object(operands[0]), !0, facts);
                summary.reads.add(function, object(operands[1]), !0, facts);
            }
            Op::Intrinsic(Memset) => summary.writes.add(function, object(operands[0]), !0, facts),
            Op::Intrinsic(VaStart | Barrier | RuntimeConstant) => return Summary::UNKNOWN,
            Op::Intrinsic(Trap) | Op::Unreachable => summary.has_side_effects = true,
            Op::Call => {
                let callee = facts.summary(instruction);
                summary.reads.add_call(function, instruction, callee.reads, facts);
                summary.writes.add_call(function, instruction, callee.writes, facts);
                summary.has_side_effects |= callee.has_side_effects && !callee.only_loops;
                loops |= callee.only_loops;
                let params = instruction.signature.iter().flat_map(|signature| &signature.params);
                for (param, &argument) in params.zip(instruction.arguments()) {
                    if let Passing::ByValue { size, .. } = param.passing {
                        summary.reads.add(function, Location::at(function, argument, Some(size)).object, !0, facts);
                    }
                }
            }
            Op::Return => summary.never_returns = false,
            _ => {}
        }
    }
    summary.only_loops = loops && !summary.has_side_effects;
    summary.has_side_effects |= loops;
    for (index, param) in function.signature.params.iter().enumerate() {
        if param.ty != Type::Ptr || escapes(function, Value::Param(index as u32), facts) {
            summary.captures |= param_bit(index);
        }
    }
    summary
}

/// Whether a copy of the pointer `root` can end up where it cannot be followed: in memory, in an integer, or with
/// a function that keeps it.
pub(super) fn escapes(function: &Function, root: Value, facts: Facts) -> bool {
    let lends = |call: &Instruction, index: usize| {
        let copied = |signature: &crate::Signature| signature.params[index].is_copied();
        facts.summary(call).captures & param_bit(index) == 0 || call.signature.as_deref().is_some_and(copied)
    };
    let mut choices = FxHashSet::default();
    // A choice between a call's result and another pointer is taken for any pointer from elsewhere.
    let loses_track = |&choice: &Inst| Object::of(function, choice.into()) == Object::Loaded;
    any_escapes(function, function.uses(root).to_vec(), &mut choices, lends) || choices.iter().any(loses_track)
}

/// `lends` says whether a call is done with an argument when it returns.
fn any_escapes(
    function: &Function,
    mut uses: Vec<Use>,
    followed: &mut FxHashSet<Inst>,
    lends: impl Fn(&Instruction, usize) -> bool,
) -> bool {
    use Intrinsic::*;
    while let Some(Use { user, operand }) = uses.pop() {
        match function[user].op {
            Op::Load(_) | Op::Compare(_) | Op::Intrinsic(Memcpy | Memmove | Memset | Prefetch | IsConstant) => {}
            Op::Store(_) if operand == 1 => {}
            Op::PtrAdd { .. } => uses.extend(function.uses(user)),
            Op::Phi | Op::Select if followed.insert(user) => uses.extend(function.uses(user)),
            Op::Phi | Op::Select => {}
            Op::Call if operand > 0 && lends(&function[user], operand as usize - 1) => {}
            _ => return true,
        }
    }
    false
}

fn private_globals(module: &Module) -> FxHashSet<Symbol> {
    let hidden = |global: &&Global| global.linkage == Linkage::Internal && !global.used && global.section.is_none();
    let mut private: FxHashSet<Symbol> = module.globals.values().filter(hidden).map(|global| global.name).collect();
    for initializer in module.globals.values().filter_map(|global| global.initializer.as_ref()) {
        for relocation in &initializer.relocations {
            private.remove(&relocation.symbol);
        }
    }
    for function in module.definitions() {
        for user in function.all_insts() {
            for (&value, operand) in function[user].operands.iter().zip(0..) {
                if let Value::Global(name, _) = value
                    && private.contains(&name)
                    && any_escapes(function, vec![Use { user, operand }], &mut FxHashSet::default(), |_, _| false)
                {
                    private.remove(&name);
                }
            }
        }
    }
    private
}
