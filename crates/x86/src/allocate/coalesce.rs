//! Merges two registers that a copy joins, if they are never live at once. The busiest copies go first, since one
//! merge can rule out another.
//!
//! ```text
//! t = total; t += x; total = t    becomes    total += x
//! ```

use super::ranges::Ranges;
use crate::mir::Function;
use crate::registers::Reg;

pub fn coalesce(function: &mut Function, live: &mut [Ranges]) {
    let mut copies = Vec::new();
    for block in function.order.iter().map(|&block| &function.blocks[block]) {
        // A copy that is alone in its block costs a jump as well.
        let weight = block.frequency * if block.insts.iter().all(|inst| inst.as_copy().is_some()) { 2.0 } else { 1.0 };
        let virtual_copies =
            block.insts.iter().filter_map(|inst| inst.as_copy()).filter(|(to, from)| !to.is_real() && !from.is_real());
        copies.extend(virtual_copies.map(|(to, from)| (weight, to, from)));
    }
    copies.sort_by(|a, b| b.0.total_cmp(&a.0));

    // ANCHOR: coalesce
    let mut merged_into: Vec<Reg> = (0..live.len() as u32).map(Reg).collect();
    for (_, to, from) in copies {
        let (to, from) = (leader(&mut merged_into, to).index(), leader(&mut merged_into, from).index());
        if to != from && !live[to].overlaps(&live[from]) {
            let ranges = std::mem::take(&mut live[from]);
            live[to].absorb(ranges);
            merged_into[from] = Reg(to as u32);
            function.registers[to].size = function.registers[to].size.max(function.registers[from].size);
            function.registers[to].variable = function.registers[to].variable.or(function.registers[from].variable);
        }
    }
    // ANCHOR_END: coalesce
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        inst.map_registers(|register, _| leader(&mut merged_into, register));
    }
}

fn leader(merged_into: &mut [Reg], mut register: Reg) -> Reg {
    while merged_into[register.index()] != register {
        merged_into[register.index()] = merged_into[merged_into[register.index()].index()];
        register = merged_into[register.index()];
    }
    register
}
