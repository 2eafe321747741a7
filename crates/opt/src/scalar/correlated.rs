//! Correlated value propagation: uses what the tests on the way to a block have shown.
//!
//! ```text
//! if (x > 10) { if (x > 5) f(x / 4) }    becomes    if (x > 10) { f(x >> 2) }
//! ```
//!
//! Walking down the dominator tree, it keeps the range of each integer, and narrows it on entering a block that only
//! one side of a branch leads to. Ranges decide comparisons, and show that a signed value is not negative. Removes
//! edges and blocks.

use super::sccp::fold_branch;
use crate::Context;
use crate::values::conditions::Orders;
use crate::values::ranges::Range;
use crate::values::shape::{Shape, shape};
use cranelift_entity::SecondaryMap;
use optbook_ir::analysis::Dominators;
use optbook_ir::{BinaryOp, Block, CastOp, Flags, Function, Inst, Op, Position, Predicate, Type, Value};
use rustc_hash::FxHashMap;

/// What holds in the current block.
#[derive(Default)]
struct Knowledge {
    insts: SecondaryMap<Inst, Option<Range>>,
    params: FxHashMap<u32, Range>,
    /// For two values, the lesser first: the orders in which they can stand.
    orders: FxHashMap<(Value, Value), Orders>,
    /// What was known before each block's test, to be put back on leaving the blocks that it dominates.
    earlier: Vec<(Block, Fact)>,
    /// The switches that have a case for every number that their value can be.
    exhaustive: Vec<Inst>,
}

enum Fact {
    Range(Value, Range),
    Orders((Value, Value), Orders),
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let dominators = cx.dominators(function);
    let mut known = Knowledge::default();
    // ANCHOR: correlated
    for block in dominators.preorder() {
        while let Some((_, fact)) = known.earlier.pop_if(|&mut (from, _)| !dominators.dominates(from, block)) {
            known.set(fact);
        }
        if let &[predecessor] = function.predecessors(block)
            && let Some((condition, truth)) = edge_condition(function, predecessor, block)
        {
            known.learn(function, block, condition, truth);
        }
        let mut next = function.first(block);
        while let Some(inst) = next {
            next = function.next(inst);
            known.visit(function, inst, &dominators);
        }
    }
    // ANCHOR_END: correlated
    let before = function.cfg_revision();
    known.exhaustive.into_iter().for_each(|switch| drop_default(function, switch));
    dominators.order().iter().for_each(|&block| fold_branch(function, block, cx));
    if function.cfg_revision() != before {
        function.remove_unreachable_blocks();
    }
}

/// Marks the default of a switch as never taken, which saves the test of its bounds.
fn drop_default(function: &mut Function, switch: Inst) {
    let (block, mut exhaustive) = (function.block_of(switch), function[switch].clone());
    if function.first(exhaustive.blocks[0]).is_some_and(|first| function[first].op != Op::Unreachable) {
        exhaustive.blocks[0] = function.add_block_after(block, "switch.never");
        function.build(Position::End(exhaustive.blocks[0]), exhaustive.origin).terminate(Op::Unreachable, &[], &[]);
        function.set_terminator(block, exhaustive);
    }
}

/// The condition that takes `from` to `to`, and its value when it does.
pub fn edge_condition(function: &Function, from: Block, to: Block) -> Option<(Value, bool)> {
    let branch = &function[function.terminator(from)];
    (branch.op == Op::Branch && branch.blocks[0] != branch.blocks[1])
        .then(|| (branch.operands[0], branch.blocks[0] == to))
}

fn sorted(predicate: Predicate, left: Value, right: Value) -> (Predicate, (Value, Value)) {
    if left <= right { (predicate, (left, right)) } else { (predicate.swapped(), (right, left)) }
}

impl Knowledge {
    fn range(&self, function: &Function, value: Value) -> Range {
        let known = match value {
            Value::Int(_, number) => Some(Range::exactly(number)),
            Value::Inst(inst) => self.insts[inst],
            Value::Param(index) => self.params.get(&index).copied(),
            _ => None,
        };
        known.unwrap_or_else(|| Range::full(function.type_of(value)))
    }

    fn set(&mut self, fact: Fact) {
        match fact {
            Fact::Range(Value::Inst(inst), range) => self.insts[inst] = Some(range),
            Fact::Range(Value::Param(index), range) => _ = self.params.insert(index, range),
            Fact::Range(..) => {}
            Fact::Orders(pair, Orders::ANY) => _ = self.orders.remove(&pair),
            Fact::Orders(pair, orders) => _ = self.orders.insert(pair, orders),
        }
    }

    fn learn(&mut self, function: &Function, block: Block, condition: Value, truth: bool) {
        let mut pending = smallvec::SmallVec::<[Value; 4]>::from_slice(&[condition]);
        while let Some(condition) = pending.pop() {
            self.narrow(function, block, condition, Range::exactly(truth.into()));
            match shape(function, condition) {
                Shape::Binary(op, a, b) if op == if truth { BinaryOp::And } else { BinaryOp::Or } => {
                    pending.extend([a, b].into_iter().filter(|&part| self.range(function, part).single().is_none()));
                }
                Shape::Compare(predicate, left, right) => {
                    let predicate = if truth { predicate } else { predicate.inverse() };
                    let (in_order, pair) = sorted(predicate, left, right);
                    let before = self.orders.get(&pair).copied().unwrap_or(Orders::ANY);
                    self.earlier.push((block, Fact::Orders(pair, before)));
                    self.set(Fact::Orders(pair, before.and(Orders::of(in_order))));
                    if is_ordinary_integer(function.type_of(left)) {
                        let (a, b) = (self.range(function, left), self.range(function, right));
                        self.narrow(function, block, left, a.given(predicate, b));
                        self.narrow(function, block, right, b.given(predicate.swapped(), a));
                    }
                }
                _ => {}
            }
        }
    }

    /// Records a range for `value`, and for the `x` of `value = x + constant`.
    fn narrow(&mut self, function: &Function, block: Block, value: Value, range: Range) {
        let mut record = |value: Value, range: Range| {
            let before = self.range(function, value);
            self.earlier.push((block, Fact::Range(value, before)));
            self.set(Fact::Range(value, before.intersect(range)));
        };
        record(value, range);
        if let Shape::Binary(BinaryOp::Add, x, Value::Int(ty, added)) = shape(function, value)
            && let Some(range) = fitting(range.apply(BinaryOp::Sub, Range::exactly(added), ty), ty)
        {
            record(x, range);
        }
    }

    fn visit(&mut self, function: &mut Function, inst: Inst, dominators: &Dominators) {
        if function[inst].op != Op::Phi {
            for index in 0..function[inst].operands.len() {
                let operand = function[inst].operands[index];
                if !operand.is_constant()
                    && let Some(number) = self.range(function, operand).single()
                {
                    function.set_operand(inst, index, Value::Int(function.type_of(operand), number));
                }
            }
        }
        if let (Op::Switch, [tested, cases @ ..]) = (function[inst].op, &function[inst].operands[..]) {
            let range = self.range(function, *tested);
            let possible =
                cases.iter().filter_map(|case| case.signed()).filter(|&case| Range::exactly(case).is_within(range));
            self.exhaustive.extend((possible.count() as u64 > range.high.abs_diff(range.low)).then_some(inst));
        } else if function[inst].ty.is_int() {
            self.insts[inst] = self.compute(function, inst, dominators);
            self.simplify(function, inst);
        }
    }

    fn compute(&self, function: &Function, inst: Inst, dominators: &Dominators) -> Option<Range> {
        let instruction = &function[inst];
        let (ty, operands) = (instruction.ty, &instruction.operands);
        let operand = |index: usize| self.range(function, operands[index]);
        match instruction.op {
            Op::Compare(predicate) => {
                let (in_order, pair) = sorted(predicate, operands[0], operands[1]);
                let by_order = self.orders.get(&pair).and_then(|orders| orders.decide(in_order));
                let by_range = || {
                    operand(0)
                        .decide(predicate, operand(1))
                        .filter(|_| is_ordinary_integer(function.type_of(operands[0])))
                };
                by_order.or_else(by_range).map(|truth| Range::exactly(truth.into()))
            }
            Op::Binary(op) if ty != Type::I1 => {
                let (low, high) = operand(0).apply(op, operand(1), ty)?;
                let full = Range::full(ty);
                // What would overflow is promised not to happen.
                let promised = (low.max(full.low.into()), high.min(full.high.into()));
                fitting(Some(if instruction.flags.has(Flags::NSW) { promised } else { (low, high) }), ty)
            }
            Op::Cast(CastOp::ZExt) if !operand(0).is_non_negative() => {
                Some(Range { low: 0, high: (1 << function.type_of(operands[0]).bits()) - 1 })
            }
            Op::Cast(CastOp::SExt) if function.type_of(operands[0]) == Type::I1 => Some(Range { low: -1, high: 0 }),
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
                Some(operand(0)).filter(|range| range.is_within(Range::full(ty)))
            }
            Op::Select => Some(self.given(function, operands[1], operands[0], true).union(self.given(
                function,
                operands[2],
                operands[0],
                false,
            ))),
            Op::Phi => self.of_phi(function, inst, dominators),
            _ => None,
        }
    }

    /// The range of `value` when `condition` is `truth`.
    fn given(&self, function: &Function, value: Value, condition: Value, truth: bool) -> Range {
        let range = self.range(function, value);
        let Shape::Compare(predicate, left, right) = shape(function, condition) else { return range };
        let predicate = if truth { predicate } else { predicate.inverse() };
        match value {
            _ if !is_ordinary_integer(function.type_of(value)) => range,
            _ if value == left => range.given(predicate, self.range(function, right)),
            _ if value == right => range.given(predicate.swapped(), self.range(function, left)),
            _ => range,
        }
    }

    /// A value that comes round a loop has not been seen yet. But a counter that only rises never falls below its start.
    fn of_phi(&self, function: &Function, phi: Inst, dominators: &Dominators) -> Option<Range> {
        let block = function.block_of(phi);
        let mut union = Range::EMPTY;
        for (predecessor, input) in function[phi].incoming().filter(|&(from, _)| dominators.is_reachable(from)) {
            let mut range = match edge_condition(function, predecessor, block) {
                Some((condition, truth)) => self.given(function, input, condition, truth),
                None => self.range(function, input),
            };
            if let Shape::Binary(BinaryOp::Add, counter, Value::Int(_, step)) = shape(function, input)
                && counter == phi.into()
                && function.definition(input)?.flags.has(Flags::NSW)
            {
                if step > 0 { range.low = Range::EMPTY.low } else { range.high = Range::EMPTY.high }
            }
            union = union.union(range);
        }
        (union.low <= union.high).then_some(union)
    }

    fn simplify(&mut self, function: &mut Function, inst: Inst) {
        use BinaryOp::*;
        let (ty, flags) = (function[inst].ty, function[inst].flags);
        let range = |value: Value| self.range(function, value);
        if let Some(number) = range(inst.into()).single() {
            return function.replace(inst, Value::Int(ty, number));
        }
        match shape(function, inst.into()) {
            Shape::Binary(SRem | URem, x, y) if range(x).is_non_negative() && range(x).high < range(y).low => {
                function.replace(inst, x)
            }
            Shape::Binary(op @ (SDiv | SRem), x, y) if range(x).is_non_negative() && range(y).is_non_negative() => {
                function.set_op(inst, Op::Binary(if op == SDiv { UDiv } else { URem }));
            }
            Shape::Binary(And, x, Value::Int(_, mask @ 1..))
                if mask & mask.wrapping_add(1) == 0 && range(x).is_within(Range { low: 0, high: mask }) =>
            {
                function.replace(inst, x);
            }
            Shape::Binary(Add, x, y)
                if !flags.has(Flags::NSW) && fitting(range(x).apply(Add, range(y), ty), ty).is_some() =>
            {
                let unsigned_too = range(x).is_non_negative() && range(y).is_non_negative();
                function.set_flags(inst, flags | Flags::NSW | if unsigned_too { Flags::NUW } else { Flags::NONE });
            }
            Shape::Cast(op @ (CastOp::ZExt | CastOp::SExt), narrow) if function.type_of(narrow) != Type::I1 => {
                match shape(function, narrow) {
                    Shape::Cast(CastOp::Trunc, wide)
                        if function.type_of(wide) == ty
                            && range(wide).is_within(Range::full(function.type_of(narrow)))
                            && (op == CastOp::SExt || range(wide).is_non_negative()) =>
                    {
                        function.replace(inst, wide)
                    }
                    // The loop passes look for sign extensions of sums, so those stay as they are.
                    Shape::Binary(Add | Sub | Mul | Shl, ..) | Shape::Other => {}
                    _ if op == CastOp::SExt && range(narrow).is_non_negative() => {
                        function.set_op(inst, Op::Cast(CastOp::ZExt))
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn is_ordinary_integer(ty: Type) -> bool {
    ty.is_int() && ty != Type::I1
}

/// Exact bounds as a range, unless they are beyond the type, so that the result may have wrapped around.
fn fitting(bounds: Option<(i128, i128)>, ty: Type) -> Option<Range> {
    let (low, high) = bounds.filter(|(low, high)| low <= high && ty != Type::I1)?;
    Some(Range { low: low.try_into().ok()?, high: high.try_into().ok()? })
        .filter(|range| range.is_within(Range::full(ty)))
}
