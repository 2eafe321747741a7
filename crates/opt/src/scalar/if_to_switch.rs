//! Turns a chain of tests of one value against constants into a `switch`.
//!
//! ```text
//! if (c == ' ' || c == '\t' || c == '\n')    becomes    switch (c) { case ' ': case '\t': case '\n': ... }
//! ```
//!
//! The back end can then jump through a table or test one bit, in place of trying each in turn. Legal when nothing
//! happens between the tests. Adds and removes blocks.

use crate::Context;
use crate::values::conditions::Interval;
use cranelift_entity::EntitySet;
use optbook_base::{OrderedMap, message};
use optbook_ir::analysis::reverse_postorder;
use optbook_ir::{Block, Function, Heat, Inst, Instruction, Op, Value};

/// A test of a longer range is better left as it is.
const LONGEST_RANGE: usize = 32;
/// How many tests make a table worthwhile, and how many entries it may have for each.
const FEWEST_FOR_TABLE: usize = 6;
const SPARSEST_TABLE: u64 = 8;
/// How many tests with one target make a test of one bit worthwhile.
const FEWEST_FOR_BITS: usize = 3;

/// A block that goes to `target` if `value` is one of `numbers`, and else on to `next`.
struct Link {
    block: Block,
    value: Value,
    numbers: Vec<Value>,
    target: Block,
    next: Block,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let (mut chained, before) = (EntitySet::new(), function.cfg_revision());
    for block in reverse_postorder(function) {
        if chained.contains(block) {
            continue;
        }
        let follow = |last: &Link| {
            link(function, last.next).filter(|next| next.value == last.value && only_tests(function, next.block))
        };
        let chain: Vec<Link> = std::iter::successors(link(function, block), follow).collect();
        chained.extend(chain.iter().map(|link| link.block));
        if is_worthwhile(&chain) {
            let place = function[function.terminator(block)].origin.place;
            cx.remarks.done(function, place, "switch", || message!("joined these tests of one value into a `switch`"));
            convert(function, &chain);
        }
    }
    if function.cfg_revision() != before {
        function.remove_unreachable_blocks();
    }
}

fn link(function: &Function, block: Block) -> Option<Link> {
    let branch = Some(&function[function.terminator(block)])
        .filter(|branch| branch.op == Op::Branch && branch.blocks[0] != branch.blocks[1])?;
    [0, 1].into_iter().find_map(|side| {
        let test = Interval::of(function, branch.operands[0], side == 0)
            .filter(|test| function.type_of(test.value).is_int())?;
        let (target, next) = (branch.blocks[side], branch.blocks[1 - side]);
        Some(Link { block, value: test.value, numbers: test.numbers(LONGEST_RANGE)?, target, next })
    })
}

/// Whether a block has one predecessor, and computes nothing but the condition of its own branch.
pub fn only_tests(function: &Function, block: Block) -> bool {
    let serves_the_test = |inst: Inst| {
        let is_used_here = || function.users(inst).all(|user| function.block_of(user) == block);
        function[inst].op == Op::Branch || function[inst].op.is_pure() && is_used_here()
    };
    function.predecessors(block).len() == 1
        && function.heat(block) != Heat::Unlikely
        && function.insts(block).all(serves_the_test)
}

fn is_worthwhile(chain: &[Link]) -> bool {
    let numbers = || chain.iter().flat_map(|link| &link.numbers).filter_map(|number| number.signed());
    let span = numbers().max().zip(numbers().min()).map_or(0, |(high, low)| high.abs_diff(low));
    let suits_bits =
        chain.len() >= FEWEST_FOR_BITS && span < 64 && chain.iter().all(|link| link.target == chain[0].target);
    suits_bits || chain.len() >= FEWEST_FOR_TABLE && span < SPARSEST_TABLE * chain.len() as u64
}

// ANCHOR: if_to_switch
fn convert(function: &mut Function, chain: &[Link]) {
    let (head, last) = (chain[0].block, &chain[chain.len() - 1]);
    // A phi must still be able to tell which test led to it, so such an edge gets a block of its own.
    let mut way_to = |from: Block, to: Block| {
        if function.phis(to).next().is_some() { function.split_edge(from, to, "switch.case") } else { to }
    };
    let mut cases: OrderedMap<Value, Block> = OrderedMap::default();
    for link in chain {
        let target = way_to(link.block, link.target);
        // If two tests take a number, the first has it.
        link.numbers.iter().for_each(|&number| _ = cases.entry(number).or_insert(target));
    }
    let default = way_to(last.block, last.next);
    let (operands, targets): (Vec<Value>, Vec<Block>) = [(last.value, default)].into_iter().chain(cases).unzip();
    let origin = function[function.terminator(head)].origin;
    function.set_terminator(head, Instruction::terminator(Op::Switch, &operands, &targets, origin));
}
// ANCHOR_END: if_to_switch
