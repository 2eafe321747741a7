//! Copies blocks, within a function (unrolling, unswitching) or into another (inlining).

use crate::{Block, Function, Heat, Inst, Instruction, Position, Value};
use optbook_base::Symbol;
use rustc_hash::FxHashMap;

/// Some blocks as they were at one moment, ready to be pasted any number of times.
pub struct Region {
    blocks: Vec<(Block, Symbol, Heat)>,
    insts: Vec<(Inst, Block, Instruction)>,
}

/// What each original stands for in a copy. Whatever is not listed stands for itself.
#[derive(Default)]
pub struct CopyMap {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl CopyMap {
    pub fn value(&self, original: Value) -> Value {
        if original.is_constant() { original } else { self.values.get(&original).copied().unwrap_or(original) }
    }

    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }
}

impl Region {
    pub fn capture(function: &Function, blocks: impl IntoIterator<Item = Block>) -> Region {
        let mut region = Region { blocks: Vec::new(), insts: Vec::new() };
        for block in blocks {
            region.blocks.push((block, function.block_name(block), function.heat(block)));
            region.insts.extend(function.insts(block).map(|inst| (inst, block, function[inst].clone())));
        }
        region
    }

    /// Lays a copy out after the block `previous`, and records it in `map`. An instruction that `map` already
    /// lists is left out. `adjust` sees each copy before it is added. Edges that leave the region keep their
    /// targets, whose phis then need entries.
    pub fn paste(
        &self,
        function: &mut Function,
        mut previous: Block,
        map: &mut CopyMap,
        mut adjust: impl FnMut(&mut Instruction),
    ) {
        for &(block, name, heat) in &self.blocks {
            previous = function.add_block_after(previous, name);
            function.set_heat(previous, heat);
            map.blocks.insert(block, previous);
        }
        // Operands may refer forward, so they are filled in once every copy has its id.
        let mut copies = Vec::with_capacity(self.insts.len());
        for (inst, block, original) in &self.insts {
            if map.values.contains_key(&Value::Inst(*inst)) {
                continue;
            }
            let mut copy = original.clone();
            copy.operands.fill(Value::NULL);
            copy.blocks.iter_mut().for_each(|target| *target = map.block(*target));
            adjust(&mut copy);
            let copy = function.insert_copy(Position::End(map.block(*block)), copy);
            map.values.insert(Value::Inst(*inst), copy.into());
            copies.push((copy, original));
        }
        for (copy, original) in copies {
            for (index, &operand) in original.operands.iter().enumerate() {
                function.set_operand(copy, index, map.value(operand));
            }
        }
    }
}
