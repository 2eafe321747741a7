//! Sparse conditional constant propagation (Wegman and Zadeck).
//!
//! ```text
//! x = 4; if (x > 3) y = x * 2; else y = f(); return y    becomes    return 8
//! ```
//!
//! It starts from the hope that no block runs and no value varies, and gives up only what the code disproves. So it
//! finds constants and dead branches together, where each is the proof of the other. Removes edges and blocks.

use super::constant_p;
use crate::Context;
use cranelift_entity::{EntitySet, SecondaryMap};
use optbook_base::message;
use optbook_ir::analysis::Facts;
use optbook_ir::{Block, Function, Inst, Instruction, Intrinsic, Op, Type, Value, fold};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

// ANCHOR: lattice
/// What is known of a value. It only ever moves down this list, which is why the search ends.
#[derive(Clone, Copy, Default, PartialEq)]
enum Known {
    /// No code that runs has given it a value yet.
    #[default]
    Nothing,
    Constant(Value),
    Varies,
}

impl Known {
    fn meet(self, other: Known) -> Known {
        match (self, other) {
            (Known::Nothing, known) | (known, Known::Nothing) => known,
            (Known::Constant(Value::Undef(_)), known) | (known, Known::Constant(Value::Undef(_))) => known,
            _ if self == other => self,
            _ => Known::Varies,
        }
    }
}
// ANCHOR_END: lattice

struct Solver<'a> {
    function: &'a Function,
    facts: Facts<'a>,
    known: SecondaryMap<Inst, Known>,
    reached: EntitySet<Block>,
    taken: FxHashSet<(Block, Block)>,
    new_blocks: Vec<Block>,
    /// Instructions whose users have yet to hear what is now known of them.
    lowered: Vec<Inst>,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let known = solve(function, cx.facts);
    let constant = |inst: Inst| if let Known::Constant(value) = known[inst] { Some((inst, value)) } else { None };
    let constants: Vec<(Inst, Value)> = function.all_insts().filter_map(constant).collect();
    if cx.remarks.are_wanted() {
        for &(inst, value) in &constants {
            let ends_a_chain = function.users(inst).any(|user| constant(user).is_none());
            remark(function, inst, value, ends_a_chain, cx);
        }
    }
    constants.into_iter().for_each(|(inst, value)| function.replace(inst, value));
    let before = function.cfg_revision();
    for block in function.blocks().collect::<Vec<_>>() {
        fold_branch(function, block, cx);
    }
    if function.cfg_revision() != before {
        function.remove_unreachable_blocks();
    }
}

fn solve(function: &Function, facts: Facts) -> SecondaryMap<Inst, Known> {
    let mut solver = Solver {
        function,
        facts,
        known: SecondaryMap::with_capacity(function.inst_capacity()),
        reached: EntitySet::with_capacity(function.block_capacity()),
        taken: FxHashSet::default(),
        new_blocks: vec![function.entry()],
        lowered: Vec::new(),
    };
    // ANCHOR: sccp
    loop {
        if let Some(inst) = solver.lowered.pop() {
            for used in function.uses(inst) {
                let (user, block) = (&function[used.user], function.block_of(used.user));
                if user.op == Op::Phi && solver.taken.contains(&(user.blocks[used.operand as usize], block)) {
                    solver.lower(used.user, solver.known[inst]);
                } else if user.op != Op::Phi && solver.reached.contains(block) {
                    solver.visit(used.user);
                }
            }
        } else if let Some(block) = solver.new_blocks.pop() {
            if solver.reached.insert(block) {
                function.insts(block).for_each(|inst| solver.visit(inst));
            }
        } else {
            return solver.known;
        }
    }
    // ANCHOR_END: sccp
}

impl Solver<'_> {
    fn of(&self, value: Value) -> Known {
        match value {
            Value::Inst(inst) => self.known[inst],
            Value::Param(_) => Known::Varies,
            constant => Known::Constant(constant),
        }
    }

    fn lower(&mut self, inst: Inst, to: Known) {
        let met = self.known[inst].meet(to);
        if std::mem::replace(&mut self.known[inst], met) != met {
            self.lowered.push(inst);
        }
    }

    fn visit(&mut self, inst: Inst) {
        let function = self.function;
        let (instruction, block) = (&function[inst], function.block_of(inst));
        if instruction.op.is_terminator() {
            let decided = match instruction.operands.first().map(|&tested| self.of(tested)) {
                Some(Known::Nothing) => return,
                Some(Known::Constant(value)) => instruction.target_for(value),
                _ => None,
            };
            let targets = if decided.is_some() { decided.as_slice() } else { &instruction.blocks };
            targets.iter().for_each(|&target| self.take_edge(block, target));
        } else if instruction.op != Op::Phi && instruction.ty != Type::Void && self.known[inst] != Known::Varies {
            self.lower(inst, self.evaluate(instruction));
        }
    }

    /// A phi listens only to the edges that have been taken.
    fn take_edge(&mut self, from: Block, to: Block) {
        let function = self.function;
        if function.phis(to).next().is_none() || self.taken.insert((from, to)) {
            self.new_blocks.push(to);
            for phi in function.phis(to) {
                if self.known[phi] != Known::Varies {
                    self.lower(phi, self.of(function.on_edge(phi.into(), from, to)));
                }
            }
        }
    }

    fn evaluate(&self, instruction: &Instruction) -> Known {
        let mut operands = SmallVec::<[Value; 3]>::new();
        for &operand in &instruction.operands {
            match self.of(operand) {
                Known::Constant(Value::Int(_, truth)) if instruction.op == Op::Select => {
                    return self.of(instruction.operands[if truth != 0 { 1 } else { 2 }]);
                }
                Known::Constant(value) if instruction.op != Op::Select => operands.push(value),
                Known::Nothing => return Known::Nothing,
                _ => return Known::Varies,
            }
        }
        evaluate(instruction, &operands, Some(self.facts)).map_or(Known::Varies, Known::Constant)
    }
}

/// The result of an instruction that has these operands, if it is a constant.
pub fn evaluate(instruction: &Instruction, operands: &[Value], facts: Option<Facts>) -> Option<Value> {
    match instruction.op {
        Op::Load(access) if !access.volatile => facts?.load(operands[0], instruction.ty),
        Op::Intrinsic(Intrinsic::IsConstant) => constant_p::is_number(operands[0]).then_some(Value::TRUE),
        op => fold::operation(op, instruction.ty, operands),
    }
}

/// Turns a branch or switch on a constant into a jump. Blocks may become unreachable.
pub fn fold_branch(function: &mut Function, block: Block, cx: &mut Context) {
    let terminator = &function[function.terminator(block)];
    if let Some(target) = terminator.operands.first().and_then(|&tested| terminator.target_for(tested)) {
        cx.remarks.done(function, terminator.origin.place, "branch-decided", || {
            message!("this test always comes out the same way, so the branch is gone")
        });
        function.set_jump(block, target);
    }
}

/// Says that `inst` has turned out to be the constant `value`. Of a chain of unnamed steps, only the last is told.
pub fn remark(function: &Function, inst: Inst, value: Value, ends_a_chain: bool, cx: &mut Context) {
    let instruction = &function[inst];
    if instruction.op == Op::Intrinsic(Intrinsic::IsConstant) {
        return constant_p::remark(function, inst, true, cx);
    }
    let number = value.signed().map(|number| number.to_string()).or(value.real().map(|number| number.to_string()));
    let Some(number) = number.filter(|_| instruction.ty != Type::I1) else { return };
    let place = instruction.origin.place;
    if let Some(name) = instruction.variable.map(|variable| function.variables[variable].name) {
        cx.remarks.done(function, place, "folded", || {
            message!("`{name}` is always {value} here", name = name, value = number)
        });
    } else if ends_a_chain {
        cx.remarks.done(function, place, "folded", || {
            message!("worked this out at compile time: it is {value}", value = number)
        });
    }
}
