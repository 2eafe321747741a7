//! Runs a loop at compile time, if all that it works with is constant.
//!
//! ```text
//! s = 0; for (i = 0; i < 10; i++) s += i    becomes    s = 45
//! ```
//!
//! Legal when the run ends without meeting an effect, a division by zero, or a branch on something unknown. A loop
//! that takes too many steps is left for run time.

use super::canonical::{Canonical, for_each_loop};
use crate::Context;
use optbook_base::message;
use optbook_ir::analysis::Facts;
use optbook_ir::{Block, Function, Inst, Op, Value, fold};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many instructions are run before giving up.
const MOST_STEPS: usize = 10_000;

enum Failure {
    NotConstant,
    TooLong,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    for_each_loop(function, cx, |function, cx, this| {
        let place = this.place(function);
        let mut known = FxHashMap::default();
        match interpret(function, this, cx.facts, &mut known) {
            Ok(edge) => {
                // A result that this run did not reach is not used beyond this exit.
                for result in this.results(function) {
                    let value = known.get(&result).copied().unwrap_or(Value::Undef(function[result].ty));
                    this.replace_after(function, result, value);
                }
                this.remove(function, edge);
                cx.remarks.done(function, place, "evaluated", || message!("ran this loop at compile time"));
            }
            Err(Failure::TooLong) => cx.remarks.refused(function, place, "too-long", || {
                message!("did not run this loop at compile time: it takes too many steps")
            }),
            Err(Failure::NotConstant) => {}
        }
    });
}

// ANCHOR: evaluate
/// Runs the loop, and returns the edge by which it leaves. `known` ends up with each instruction's last value.
fn interpret(
    function: &Function,
    this: Canonical,
    facts: Facts,
    known: &mut FxHashMap<Inst, Value>,
) -> Result<(Block, Block), Failure> {
    let (mut from, mut block, mut steps) = (this.preheader, this.header, 0);
    while this.contains(block) {
        // The phis of a block choose at the same moment.
        let choose = |phi: Inst| (phi, current(known, function.on_edge(phi.into(), from, block)));
        let chosen: SmallVec<[(Inst, Value); 8]> = function.phis(block).map(choose).collect();
        let phis = chosen.len();
        known.extend(chosen);
        for inst in function.insts(block).skip(phis) {
            let instruction = &function[inst];
            let operands: SmallVec<[Value; 3]> =
                instruction.operands.iter().map(|&value| current(known, value)).collect();
            let result = match (instruction.op, &operands[..]) {
                (Op::Jump, _) => {
                    (from, block) = (block, instruction.blocks[0]);
                    break;
                }
                (Op::Branch | Op::Switch, &[condition, ..]) => {
                    (from, block) = (block, instruction.target_for(condition).ok_or(Failure::NotConstant)?);
                    break;
                }
                (Op::Load(access), &[address]) if !access.volatile => facts.load(address, instruction.ty),
                (op, _) => fold::operation(op, instruction.ty, &operands),
            };
            known.insert(inst, result.ok_or(Failure::NotConstant)?);
            steps += 1;
        }
        steps += 1;
        if steps > MOST_STEPS {
            return Err(Failure::TooLong);
        }
    }
    Ok((from, block))
}
// ANCHOR_END: evaluate

fn current(known: &FxHashMap<Inst, Value>, value: Value) -> Value {
    value.inst().and_then(|inst| known.get(&inst).copied()).unwrap_or(value)
}
