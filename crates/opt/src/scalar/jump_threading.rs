//! Jump threading: a path on which a test's outcome is already known goes straight to where the test would send it.
//!
//! ```text
//! if (c) found = 1; else found = 0;    becomes    if (c) yes(); else no();
//! if (found) yes(); else no();
//! ```
//!
//! The path gets its own copy of the block that holds the test, so that block must be short. A loop's header is left
//! alone, since a path past it would be a second way into the loop. Adds and removes blocks.

use super::correlated::edge_condition;
use crate::Context;
use crate::values::conditions::implied;
use optbook_base::{OrderedMap, message};
use optbook_ir::analysis::cycle_entries;
use optbook_ir::{
    Block, CopyMap, Function, Heat, Inst, Intrinsic, Op, Position, Predicate, SsaUpdater, Use, Value, fold,
};
use smallvec::SmallVec;

/// The most instructions to copy for one path, when code may grow and when not.
const MOST_COPIED: usize = 8;
const MOST_COPIED_FOR_SIZE: usize = 2;
/// How many blocks back to look for a test that settles this one.
const LOOK_BACK: usize = 4;

pub fn run(function: &mut Function, cx: &mut Context) {
    let headers = cycle_entries(function);
    let limit = if cx.settings.may_grow_code() { MOST_COPIED } else { MOST_COPIED_FOR_SIZE };
    let before = function.cfg_revision();
    let mut pending: Vec<Block> = function.blocks().collect();
    pending.reverse();
    // One copy can make room for the next, so their number needs a limit.
    let mut copies_left = pending.len() / 2 + 16;
    // ANCHOR: jump_threading
    while let Some(block) = pending.pop() {
        if headers.contains(block) || copies_left == 0 || !is_short_test(function, block, limit) {
            continue;
        }
        let mut paths: OrderedMap<Block, Vec<Block>> = OrderedMap::default();
        for &predecessor in function.predecessors(block) {
            if let Some(target) = destination(function, predecessor, block, cx) {
                paths.entry(target).or_default().push(predecessor);
            }
        }
        if paths.is_empty() {
            continue;
        }
        let copies: Vec<_> = paths.iter().map(|(&target, from)| copy_for(function, block, from, target)).collect();
        repair_uses(function, block, &copies);
        // ANCHOR_END: jump_threading
        let tested = function[function.terminator(block)].operands[0];
        copies.iter().for_each(|(_, map)| function.remove_if_unused(map.value(tested)));
        cx.remarks.done(function, function[function.terminator(block)].origin.place, "threaded", || {
            message!("paths on which the outcome of this test is known now skip it")
        });
        copies_left = copies_left.saturating_sub(copies.len());
        pending.extend(paths.keys());
        if function.predecessors(block).is_empty() {
            function.remove_block(block);
        }
    }
    if function.cfg_revision() != before {
        function.remove_unreachable_blocks();
    }
}

fn is_short_test(function: &Function, block: Block, limit: usize) -> bool {
    let body = || function.insts(block).map(|inst| function[inst].op).filter(|&op| op != Op::Phi);
    function.predecessors(block).len() > 1
        && matches!(function[function.terminator(block)].op, Op::Branch | Op::Switch)
        && body().nth(limit + 1).is_none()
        // A copy could be told that a value is constant, when it is so only on that path.
        && body().all(|op| op != Op::Intrinsic(Intrinsic::IsConstant))
        && function.insts(block).all(|inst| !matches!(function[inst].ty, optbook_ir::Type::Pair(..)))
}

/// Where `block` goes when it is entered from `predecessor`, if that is known.
fn destination(function: &Function, predecessor: Block, block: Block, cx: &Context) -> Option<Block> {
    let terminator = &function[function.terminator(block)];
    let value = Path { function, predecessor, block, cx }.evaluate(terminator.operands[0], LOOK_BACK)?;
    terminator.target_for(value).filter(|&target| target != block)
}

struct Path<'a> {
    function: &'a Function,
    predecessor: Block,
    block: Block,
    cx: &'a Context<'a>,
}

impl Path<'_> {
    /// A constant, or a value from before the block, that equals `value` on this path.
    fn evaluate(&self, value: Value, depth: usize) -> Option<Value> {
        let function = self.function;
        let computed_here = |&inst: &Inst| {
            function[inst].op != Op::Phi && !function.is_removed(inst) && function.block_of(inst) == self.block
        };
        let Some(inst) = value.inst().filter(computed_here) else {
            let outer = function.on_edge(value, self.predecessor, self.block);
            let truth = self.tests().find(|&(condition, _)| condition == outer).map(|(_, truth)| truth);
            let truth =
                truth.or_else(|| match function.definition(outer).map(|test| (test.op, &test.operands[..]))? {
                    (Op::Compare(predicate), &[left, right]) if !function[outer.inst()?].ty.is_vector() => {
                        self.decide(predicate, left, right)
                    }
                    _ => None,
                });
            return Some(truth.map_or(outer, Value::bool));
        };
        let instruction = Some(&function[inst]).filter(|instruction| instruction.op.is_pure() && depth > 0)?;
        let operands: SmallVec<[Value; 3]> =
            instruction.operands.iter().map(|&operand| self.evaluate(operand, depth - 1)).collect::<Option<_>>()?;
        fold::operation(instruction.op, instruction.ty, &operands).or_else(|| match instruction.op {
            Op::Compare(predicate) => self.decide(predicate, operands[0], operands[1]).map(Value::bool),
            _ => None,
        })
    }

    fn decide(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        match (predicate, left, right) {
            (Predicate::Eq | Predicate::Ne, Value::Global(name, _), Value::NULL)
                if !self.cx.facts.may_be_absent(name) =>
            {
                Some(predicate == Predicate::Ne)
            }
            _ => self
                .tests()
                .find_map(|(condition, truth)| implied(self.function, condition, truth, (predicate, left, right))),
        }
    }

    /// The latest tests on the path, each with its outcome.
    fn tests(&self) -> impl Iterator<Item = (Value, bool)> {
        let earlier = |&(from, _): &(Block, Block)| match self.function.predecessors(from) {
            &[before] => Some((before, from)),
            _ => None,
        };
        let edges = std::iter::successors(Some((self.predecessor, self.block)), earlier).take(LOOK_BACK);
        edges.filter_map(|(from, to)| edge_condition(self.function, from, to))
    }
}

/// Gives these predecessors a copy of `block` that ends in a jump to `target`.
fn copy_for(function: &mut Function, block: Block, predecessors: &[Block], target: Block) -> (Block, CopyMap) {
    let copy = function.add_block_after(predecessors[predecessors.len() - 1], function.block_name(block));
    let mut map = CopyMap::default();
    for inst in function.insts(block).collect::<Vec<_>>() {
        let mut instruction = function[inst].clone();
        if instruction.op == Op::Phi {
            (instruction.blocks, instruction.operands) =
                predecessors.iter().map(|&from| (from, function.on_edge(inst.into(), from, block))).unzip();
        } else if instruction.op.is_terminator() {
            function.build(Position::End(copy), instruction.origin).jump(target);
            break;
        } else {
            instruction.operands.iter_mut().for_each(|operand| *operand = map.value(*operand));
        }
        let value = match instruction.op {
            Op::Phi if instruction.operands.iter().all(|&input| input == instruction.operands[0]) => {
                Some(instruction.operands[0])
            }
            op => fold::operation(op, instruction.ty, &instruction.operands),
        };
        map.values.insert(
            inst.into(),
            value.unwrap_or_else(|| function.insert_copy(Position::End(copy), instruction).into()),
        );
    }
    function.copy_incoming(target, block, copy, |value| map.value(value));
    predecessors.iter().for_each(|&from| function.retarget(from, block, copy));
    if let Some(runs) = function.heat(block).count() {
        let arriving: u64 = predecessors.iter().map(|&from| function.heat(from).count().unwrap_or(runs)).sum();
        let taken = arriving.min(runs).min(function.heat(target).count().unwrap_or(runs));
        function.set_heat(copy, Heat::Counted(taken));
    } else {
        function.set_heat(copy, function.heat(block));
    }
    (copy, map)
}

/// The block's values now have several definitions. Each use further on gets the one that reaches it.
fn repair_uses(function: &mut Function, block: Block, copies: &[(Block, CopyMap)]) {
    for inst in function.insts(block).collect::<Vec<_>>() {
        let is_outside = |&Use { user, operand }: &Use| match function[user].op {
            Op::Phi => function[user].blocks[operand as usize] != block,
            _ => function.block_of(user) != block,
        };
        let outside: Vec<Use> = function.uses(inst).iter().copied().filter(is_outside).collect();
        if !outside.is_empty() {
            let mut ssa = SsaUpdater::new(function[inst].ty, function[inst].origin, function[inst].variable);
            ssa.define(block, inst.into());
            copies.iter().for_each(|(copy, map)| ssa.define(*copy, map.value(inst.into())));
            outside.into_iter().for_each(|used| ssa.rewrite_use(function, used));
        }
    }
}
