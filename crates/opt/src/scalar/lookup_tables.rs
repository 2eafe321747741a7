//! Replaces a `switch` that only chooses constants by a load from a table.
//!
//! ```text
//! switch (m) { case 1: d = 31; break; case 2: d = 28; break; ... }    becomes    if (m - 1 < 12u) d = table[m - 1]
//! ```
//!
//! Legal when every case goes to the same block, and does nothing on the way but give its phis constants. A gap
//! between cases gets the default's constant. Adds a global for each table.

use crate::{Remarks, Settings};
use optbook_base::{Symbol, message};
use optbook_ir::{
    Access, BinaryOp, Block, Flags, Function, Global, Initializer, Inst, Instruction, Linkage, Module, Op, Position,
    Predicate, Relocation, Type, Value,
};
use rustc_hash::FxHashMap;

const FEWEST_CASES: usize = 4;
/// A table may have this many entries for each case.
const SPARSEST: u64 = 8;

struct Plan {
    join: Block,
    lowest: i64,
    /// For each phi of the join, its value for each number from the lowest case to the highest.
    columns: Vec<(Inst, Vec<Value>)>,
}

pub fn run(module: &mut Module, _: &Settings, remarks: &mut Remarks) -> bool {
    let mut changed = false;
    for function in module.functions.values_mut() {
        let switches: Vec<Block> =
            function.blocks().filter(|&block| function[function.terminator(block)].op == Op::Switch).collect();
        let before = function.revision();
        for block in switches {
            let Some(plan) = plan(function, block) else { continue };
            remarks.done(function, function[function.terminator(block)].origin.place, "lookup-table", || {
                message!("this `switch` only chooses constants, so it now looks them up by the value")
            });
            convert(function, block, plan, &mut module.globals);
        }
        if function.revision() != before {
            function.remove_unreachable_blocks();
            changed = true;
        }
    }
    changed
}

fn plan(function: &Function, block: Block) -> Option<Plan> {
    let switch = &function[function.terminator(block)];
    let numbers: Vec<i64> = switch.operands[1..].iter().filter_map(|case| case.signed()).collect();
    let (lowest, highest) = (*numbers.iter().min()?, *numbers.iter().max()?);
    let span = highest.abs_diff(lowest);
    if numbers.len() < FEWEST_CASES || span >= SPARSEST * numbers.len() as u64 {
        return None;
    }
    // Where a case ends up, and the block from which it gets there.
    let arrival = |target: Block| match function.first(target).map(|first| &function[first]) {
        Some(Instruction { op: Op::Jump, blocks, .. }) => (blocks[0], target),
        _ => (target, block),
    };
    let join = arrival(switch.blocks[1]).0;
    let column = |phi: Inst| {
        let inputs: FxHashMap<Block, Value> = function[phi].incoming().collect();
        let entry = |target: Block| Some(arrival(target)).filter(|&(to, _)| to == join).map(|(_, from)| inputs[&from]);
        let mut values = vec![entry(switch.blocks[0]); span as usize + 1];
        for (number, &target) in numbers.iter().zip(&switch.blocks[1..]) {
            values[number.abs_diff(lowest) as usize] = entry(target);
        }
        let values: Vec<Value> = values.into_iter().collect::<Option<_>>()?;
        let fits_a_table = function[phi].ty.scalar().is_some() && values.iter().all(|value| value.is_constant());
        (fits_a_table || values.iter().all(|&value| value == values[0])).then_some((phi, values))
    };
    let columns: Vec<_> = function.phis(join).map(column).collect::<Option<_>>()?;
    (!columns.is_empty()).then_some(Plan { join, lowest, columns })
}

fn convert(function: &mut Function, block: Block, plan: Plan, globals: &mut optbook_base::OrderedMap<Symbol, Global>) {
    let switch = &function[function.terminator(block)];
    let (tested, default, origin) = (switch.operands[0], switch.blocks[0], switch.origin);
    let lookup = function.add_block_after(block, "switch.lookup");
    function.set_heat(lookup, function.heat(block));
    // ANCHOR: lookup_table
    let mut build = function.build(Position::End(block), origin);
    let offset = build.binary_const(BinaryOp::Sub, tested, plan.lowest);
    let last = Value::int(build.function.type_of(tested), plan.columns[0].1.len() as i64 - 1);
    let is_listed = build.compare(Predicate::Ule, offset, last);
    for (phi, values) in &plan.columns {
        let ty = function[*phi].ty;
        let mut build = function.build(Position::End(lookup), origin);
        let value = if values.iter().all(|&value| value == values[0]) {
            values[0]
        } else if let Some(step) = common_step(values, ty) {
            let index = build.resize(offset, ty, false);
            let scaled = build.binary_const(BinaryOp::Mul, index, step);
            build.binary(BinaryOp::Add, scaled, values[0])
        } else {
            let name = Symbol::from(&format!("{}.table.{}", build.function.name, globals.len()));
            let stored = if ty == Type::I1 { Type::I8 } else { ty };
            globals.insert(name, Global { name, place: origin.place, ..table(values, stored) });
            let index = build.resize(offset, Type::I64, false);
            let address = build.ptr_add(Value::Global(name, 0), index, stored.bytes(), Flags::INBOUNDS);
            let entry = build.load(stored, address, Access::plain(stored));
            build.resize(entry, ty, false)
        };
        function.add_incoming(*phi, lookup, value);
    }
    // ANCHOR_END: lookup_table
    function.build(Position::End(lookup), origin).jump(plan.join);
    function.set_terminator(block, Instruction::terminator(Op::Branch, &[is_listed], &[lookup, default], origin));
}

/// The difference between neighbours, if it is always the same. Then a formula does the table's job.
fn common_step(values: &[Value], ty: Type) -> Option<i64> {
    let mut steps = values.windows(2).map(|pair| Some(pair[1].signed()?.wrapping_sub(pair[0].signed()?)));
    let first = steps.next()?.filter(|_| ty.is_int() && ty != Type::I1);
    first.filter(|_| steps.all(|step| step == first))
}

fn table(values: &[Value], ty: Type) -> Global {
    let mut contents = Initializer::default();
    for &value in values {
        let bits = match value {
            Value::Global(symbol, addend) => {
                contents.relocations.push(Relocation {
                    offset: contents.bytes.len() as u64,
                    symbol,
                    addend: addend.into(),
                });
                0
            }
            Value::Float(_, bits) => bits,
            _ => value.unsigned().unwrap_or(0),
        };
        contents.bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
    }
    let size = contents.bytes.len() as u64;
    Global {
        linkage: Linkage::Internal,
        size,
        align: ty.bytes(),
        constant: true,
        initializer: Some(contents),
        ..Global::default()
    }
}
