//! Jumps and branches, and the way out of SSA form: a phi becomes a copy on each edge into its block.

use super::{Selector, width};
use crate::mir::{self, BlockId, Exit, Operand};
use crate::registers::Reg;
use cranelift_entity::EntityRef;
use optbook_base::Cause;
use optbook_ir::{Block, Inst, Op, Value};

impl Selector<'_, '_> {
    pub fn terminator(&mut self, inst: Inst) {
        let (instruction, block) = (&self.ir[inst], self.block);
        let (exit, successors) = match (instruction.op, &instruction.blocks[..]) {
            (Op::Branch, &[yes, no]) if yes != no => {
                (Exit::Branch(self.test(instruction.operands[0])), vec![self.edge(yes), self.edge(no)])
            }
            (_, &[target, ..]) => {
                self.copy_for_phis(target);
                (Exit::Jump, vec![target.index()])
            }
            _ => (Exit::Own, Vec::new()),
        };
        let frequency = self.frequencies.of(block);
        let weights = self.frequencies.probabilities(block).iter().map(|chance| chance * frequency);
        let out = &mut self.out.blocks[block.index()];
        out.weights = if exit == Exit::Jump { [frequency][..].into() } else { weights.collect() };
        (out.exit, out.successors, out.origin) = (exit, successors.into(), self.origin);
    }

    /// Where to go for `target`: to a block of copies for its phis, if it has any.
    pub fn edge(&mut self, target: Block) -> BlockId {
        if self.ir.phis(target).next().is_none() {
            return target.index();
        }
        let before = std::mem::take(&mut self.code);
        self.copy_for_phis(target);
        let edge =
            self.out.add_jump_to(target.index(), self.frequencies.edge(self.ir, self.block, target), self.origin);
        self.out.blocks[edge].insts = std::mem::replace(&mut self.code, before);
        self.out.blocks[edge].is_cold = self.frequencies.is_cold(target) || self.frequencies.is_cold(self.block);
        self.followers[self.block].push(edge);
        edge
    }

    // ANCHOR: leave_ssa
    /// A block's phis all take their values at once, so the copies are ordered to overwrite nothing that is still needed.
    fn copy_for_phis(&mut self, target: Block) {
        let (mut copies, mut constants) = (Vec::new(), Vec::new());
        for phi in self.ir.phis(target) {
            let (result, ty) = (self.result(phi), self.ir[phi].ty);
            match self.ir[phi].incoming_from(self.block).unwrap_or(Value::Undef(ty)) {
                value if value.is_constant() => constants.push((result, value)),
                value => copies.extend(result.register().map(|to| (to, self.register(value), width(ty)))),
            }
        }
        let (origin, registers) = (self.origin.because(Cause::Copy), &mut self.out.registers);
        let spare = |blocked: Reg| {
            registers.push(registers[blocked.index()]);
            (Reg(registers.len() as u32 - 1), registers[blocked.index()].size)
        };
        for (to, from, size) in mir::sequence(copies, spare) {
            self.code.push(mir::Inst::copy(Operand::Reg(to, size), Operand::Reg(from, size), origin));
        }
        constants.into_iter().for_each(|(result, value)| self.move_into(result, value));
    }
    // ANCHOR_END: leave_ssa
}
