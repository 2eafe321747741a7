//! Gives each path its own `return`.
//!
//! ```text
//! a: jump done    b: jump done    done: return phi(x, y)    becomes    a: return x    b: return y
//! ```
//!
//! The other passes work with a single return, since that turns `if (c) return x; return y;` into a plain choice
//! between two values. On the machine, though, the jump to it is wasted. Removes edges and blocks.

use crate::Context;
use optbook_ir::{Block, Function, Inst, Instruction, Op, Position, Value};
use smallvec::SmallVec;

pub fn run(function: &mut Function, _: &mut Context) {
    for exit in function.blocks().filter(|&block| only_returns(function, block)).collect::<Vec<_>>() {
        // ANCHOR: split_returns
        for predecessor in function.predecessors(exit).to_vec().into_iter().rev() {
            let is_jump = function[function.terminator(predecessor)].op == Op::Jump;
            if is_jump {
                return_early(function, predecessor, exit);
            } else if function.phis(exit).next().is_some() {
                let edge = function.split_edge(predecessor, exit, "return");
                return_early(function, edge, exit);
            }
        }
        // ANCHOR_END: split_returns
        if function.predecessors(exit).is_empty() && exit != function.entry() {
            function.remove_block(exit);
        }
    }
}

/// Whether the block holds nothing but phis and a return.
pub fn only_returns(function: &Function, block: Block) -> bool {
    let last = function.terminator(block);
    function[last].op == Op::Return && function.previous(last).is_none_or(|inst| function[inst].op == Op::Phi)
}

/// Replaces the jump from `block` to `exit` by the return that stands there.
fn return_early(function: &mut Function, block: Block, exit: Block) {
    let values = returned_via(function, block, exit);
    let origin = function[function.terminator(block)].origin;
    function.set_terminator(block, Instruction::terminator(Op::Return, &values, &[], origin));
}

pub fn returned_via(function: &Function, block: Block, exit: Block) -> SmallVec<[Value; 2]> {
    function[function.terminator(exit)].operands.iter().map(|&value| function.on_edge(value, block, exit)).collect()
}

/// Makes every return jump to one new block, which does the returning.
pub fn merge(function: &mut Function) {
    let terminators = function.blocks().map(|block| function.terminator(block));
    let returns: Vec<Inst> = terminators.filter(|&inst| function[inst].op == Op::Return).collect();
    let [_, .., last] = returns[..] else { return };
    let (exit, mut merged) = (function.add_block("return"), function[last].clone());
    for (index, value) in merged.operands.iter_mut().enumerate() {
        let phi = function.add_phi(exit, function.type_of(*value), merged.origin);
        returns
            .iter()
            .for_each(|&inst| function.add_incoming(phi, function.block_of(inst), function[inst].operands[index]));
        *value = phi.into();
    }
    function.insert_copy(Position::End(exit), merged);
    if function.has_counts() {
        let runs = returns.iter().filter_map(|&inst| function.heat(function.block_of(inst)).count()).sum();
        function.set_heat(exit, optbook_ir::Heat::Counted(runs));
    }
    returns.into_iter().for_each(|inst| function.set_jump(function.block_of(inst), exit));
}
