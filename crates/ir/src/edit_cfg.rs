//! The editor's operations on blocks and the edges between them.

use crate::function::BlockNode;
use crate::{Block, Function, Heat, Inst, Instruction, Op, Position, Value};
use optbook_base::Symbol;
use smallvec::SmallVec;

impl Function {
    /// Adds an empty block at the end of the layout.
    pub fn add_block(&mut self, name: impl Into<Symbol>) -> Block {
        let block = self.blocks.push(BlockNode { name: name.into(), ..BlockNode::default() });
        self.link_block(block, self.last_block);
        block
    }

    pub fn add_block_after(&mut self, previous: Block, name: impl Into<Symbol>) -> Block {
        let block = self.add_block(name);
        self.move_block_after(block, previous);
        block
    }

    pub fn move_block_after(&mut self, block: Block, previous: Block) {
        if block != previous {
            self.unlink_block(block);
            self.link_block(block, Some(previous));
        }
    }

    pub fn set_block_name(&mut self, block: Block, name: impl Into<Symbol>) {
        self.blocks[block].name = name.into();
    }

    pub fn set_heat(&mut self, block: Block, heat: Heat) {
        self.blocks[block].heat = heat;
    }

    /// Removes a block with its instructions, and its entries in its successors' phis.
    pub fn remove_block(&mut self, block: Block) {
        for successor in SmallVec::<[Block; 2]>::from_slice(self.successors(block)) {
            self.forget_predecessor(successor, block);
        }
        while let Some(inst) = self.first(block) {
            self.remove(inst);
        }
        self.unlink_block(block);
        self.blocks[block].removed = true;
    }

    /// Removes the blocks that the entry cannot reach, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut reached = vec![false; self.block_capacity()];
        let mut pending = vec![self.entry()];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.as_u32() as usize], true) {
                pending.extend(self.successors(block));
            }
        }
        let unreached: Vec<Block> = self.blocks().filter(|block| !reached[block.as_u32() as usize]).collect();
        unreached.iter().for_each(|&block| self.remove_block(block));
        !unreached.is_empty()
    }

    /// Gives a block another terminator. Successors that it loses forget it; the phis of those that it gains
    /// need [`Function::add_incoming`].
    pub fn set_terminator(&mut self, block: Block, terminator: Instruction) -> Inst {
        let old = self.terminator(block);
        let old_targets = self[old].blocks.clone();
        self.remove(old);
        let new = self.insert(Position::End(block), terminator);
        for target in old_targets {
            if self.predecessors(target).last() != Some(&block) {
                self.forget_predecessor(target, block);
            }
        }
        new
    }

    /// Makes `block` end in a plain jump to `target`, as [`Function::set_terminator`] does.
    pub fn set_jump(&mut self, block: Block, target: Block) {
        let origin = self[self.terminator(block)].origin;
        self.set_terminator(block, Instruction::terminator(Op::Jump, &[], &[target], origin));
    }

    /// Sends the edges from `block` to `old` to `new`. The phis of `old` forget `block`; those of `new` need
    /// [`Function::add_incoming`], unless `block` already led there.
    pub fn retarget(&mut self, block: Block, old: Block, new: Block) {
        if old != new {
            self.forget_predecessor(old, block);
            self.retarget_keeping_phis(block, old, new);
        }
    }

    /// Exchanges the two targets of a branch.
    pub fn swap_targets(&mut self, branch: Inst) {
        self.insts[branch].instruction.blocks.swap(0, 1);
        self.cfg_edits += 1;
    }

    /// Puts a new, empty block on the edge from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block, name: impl Into<Symbol>) -> Block {
        let middle = self.add_block_after(from, name);
        let origin = self[self.terminator(from)].origin;
        self.retarget_keeping_phis(from, to, middle);
        self.insert(Position::End(middle), Instruction::terminator(Op::Jump, &[], &[to], origin));
        self.rename_predecessor(to, from, middle);
        middle
    }

    /// Moves `first` and all after it to a new block, to which the old one then jumps.
    pub fn split_block(&mut self, first: Inst, name: impl Into<Symbol>) -> Block {
        let head = self.block_of(first);
        let tail = self.add_block_after(head, name);
        self.set_heat(tail, self.heat(head));
        self.move_rest(first, tail);
        self.insert(Position::End(head), Instruction::terminator(Op::Jump, &[], &[tail], self[first].origin));
        tail
    }

    /// Appends `block` to its only predecessor, which must lead nowhere else.
    pub fn merge_into_predecessor(&mut self, block: Block) {
        let predecessor = self.predecessors(block)[0];
        while let Some(phi) = self.first(block).filter(|&inst| self[inst].op == Op::Phi) {
            self.replace(phi, self[phi].operands[0]);
        }
        self.remove(self.terminator(predecessor));
        if let Some(first) = self.first(block) {
            self.move_rest(first, predecessor);
        }
        self.remove_block(block);
    }

    /// Makes the phis of `block` say `new` where they said `old`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        self.for_each_phi(block, |function, phi| {
            if let Some(from) = function.insts[phi].instruction.blocks.iter_mut().rfind(|from| **from == old) {
                *from = new;
            }
        });
    }

    /// Gives each phi of `block` an entry for `new`: its value for `like`, passed through `map`.
    pub fn copy_incoming(&mut self, block: Block, like: Block, new: Block, map: impl Fn(Value) -> Value) {
        self.for_each_phi(block, |function, phi| {
            if let Some(value) = function[phi].incoming_from(like) {
                function.add_incoming(phi, new, map(value));
            }
        });
    }

    fn forget_predecessor(&mut self, block: Block, predecessor: Block) {
        self.for_each_phi(block, |function, phi| {
            function.remove_incoming(phi, predecessor);
        });
    }

    fn for_each_phi(&mut self, block: Block, mut edit: impl FnMut(&mut Function, Inst)) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&inst| self[inst].op == Op::Phi) {
            next = self.next(phi);
            edit(self, phi);
        }
    }

    fn retarget_keeping_phis(&mut self, block: Block, old: Block, new: Block) {
        self.cfg_edits += 1;
        let terminator = self.terminator(block);
        let targets = &mut self.insts[terminator].instruction.blocks;
        let already_led_there = targets.contains(&new);
        targets.iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
        self.blocks[old].drop_predecessor(block);
        if !already_led_there {
            self.blocks[new].predecessors.push(block);
        }
    }

    fn move_rest(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first);
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next(inst);
            self.move_to(inst, Position::End(to));
        }
        for successor in SmallVec::<[Block; 2]>::from_slice(self.successors(to)) {
            self.rename_predecessor(successor, from, to);
        }
    }

    fn link_block(&mut self, block: Block, previous: Option<Block>) {
        self.cfg_edits += 1;
        let next = match previous {
            Some(previous) => self.blocks[previous].next.replace(block),
            None => self.first_block.replace(block),
        };
        match next {
            Some(next) => self.blocks[next].previous = Some(block),
            None => self.last_block = Some(block),
        }
        (self.blocks[block].previous, self.blocks[block].next) = (previous, next);
    }

    fn unlink_block(&mut self, block: Block) {
        self.cfg_edits += 1;
        let (previous, next) = (self.blocks[block].previous, self.blocks[block].next);
        match previous {
            Some(previous) => self.blocks[previous].next = next,
            None => self.first_block = next,
        }
        match next {
            Some(next) => self.blocks[next].previous = previous,
            None => self.last_block = previous,
        }
    }
}
