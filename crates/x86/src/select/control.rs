//! Jumps and branches, and the way out of SSA form: a phi becomes a copy on each edge into its block.

use super::{Selector, width};
use crate::Step;
use crate::mir::{self, BlockId, Exit, Operand};
use crate::registers::Reg;
use cranelift_entity::EntityRef;
use optbook_base::Cause;
use optbook_ir::{BinaryOp, Block, Inst, Op, Value};

/// How many `&&` and `||` deep a condition is taken apart into branches.
const DEEPEST_CONDITION: u32 = 8;

/// A successor, and how often it is taken.
pub type Way = (BlockId, f32);

impl Selector<'_, '_> {
    pub fn terminator(&mut self, inst: Inst) {
        let (instruction, block) = (&self.ir[inst], self.block);
        let frequency = self.frequencies.of(block);
        match (instruction.op, &instruction.blocks[..]) {
            (Op::Branch, &[yes, no]) if yes != no => {
                let chances = self.frequencies.probabilities(block);
                let ways = [(yes, chances[0] * frequency), (no, chances[1] * frequency)]
                    .map(|(to, share)| (self.edge(to, share), share));
                let edges = std::mem::take(&mut self.followers[block]);
                self.branch(block.index(), instruction.operands[0], ways, 0);
                self.followers[block].extend(edges);
            }
            (_, &[target, ..]) => self.go_to(block.index(), target, frequency),
            _ => self.close(block.index(), Exit::Own, &[]),
        }
        self.code = std::mem::take(&mut self.out.blocks[block.index()].insts);
    }

    /// A new block for part of the current block's way out.
    pub fn part(&mut self, frequency: f32) -> BlockId {
        let is_cold = self.frequencies.is_cold(self.block);
        self.out.blocks.push(mir::Block { frequency, is_cold, origin: self.origin, ..Default::default() });
        self.followers[self.block].push(self.out.blocks.len() - 1);
        self.out.blocks.len() - 1
    }

    /// Gives a block the code so far, and its ways out.
    pub fn close(&mut self, part: BlockId, exit: Exit, ways: &[Way]) {
        let block = &mut self.out.blocks[part];
        (block.insts, block.exit, block.origin) = (std::mem::take(&mut self.code), exit, self.origin);
        (block.successors, block.weights) = ways.iter().copied().unzip();
    }

    /// `a && b` takes two branches, which is less work than making both answers and combining them.
    fn branch(&mut self, part: BlockId, truth: Value, [yes, no]: [Way; 2], depth: u32) {
        let logic = |op| self.absorbable(truth, op).filter(|_| depth < DEEPEST_CONDITION);
        let (first, second, is_and) = match [BinaryOp::And, BinaryOp::Or, BinaryOp::Xor]
            .map(Op::Binary)
            .into_iter()
            .chain([Op::Select])
            .find_map(|op| Some((op, logic(op)?)))
        {
            Some((Op::Binary(BinaryOp::And), &[a, b]) | (Op::Select, &[a, b, Value::FALSE])) => (a, b, true),
            Some((Op::Binary(BinaryOp::Or), &[a, b]) | (Op::Select, &[a, Value::TRUE, b])) => (a, b, false),
            Some((Op::Binary(BinaryOp::Xor), &[inverse, Value::TRUE])) => {
                return self.branch(part, inverse, [no, yes], depth + 1);
            }
            _ => {
                let condition = self.test(truth);
                return self.close(part, Exit::Branch(condition), &[yes, no]);
            }
        };
        let (decided, other) = if is_and { (no, yes) } else { (yes, no) };
        let decided = (decided.0, decided.1 / 2.0);
        let ordered = |onward: Way| if is_and { [onward, decided] } else { [decided, onward] };
        let rest = (self.part(decided.1 + other.1), decided.1 + other.1);
        self.branch(part, first, ordered(rest), depth + 1);
        self.branch(rest.0, second, ordered(other), depth + 1);
    }

    /// Ends `part` by going to `target`. If that only returns, each path returns by itself, and so can have or skip
    /// an epilogue.
    fn go_to(&mut self, part: BlockId, target: Block, frequency: f32) {
        if let Some(exit) = self.lone_return(target) {
            self.origin = self.ir[exit].origin;
            self.return_values(exit);
            return self.close(part, Exit::Own, &[]);
        }
        self.copy_for_phis(target);
        self.close(part, Exit::Jump, &[(target.index(), frequency)]);
    }

    fn lone_return(&self, block: Block) -> Option<Inst> {
        let is_shared = self.runs(Step::ShrinkWrap) && !self.options.for_size && self.ir.predecessors(block).len() > 1;
        self.ir.first(block).filter(|&first| is_shared && self.ir[first].op == Op::Return)
    }

    /// Where to go for `target`: to a block of copies for its phis, if it has any.
    pub fn edge(&mut self, target: Block, frequency: f32) -> BlockId {
        if self.ir.phis(target).next().is_none() && self.lone_return(target).is_none() {
            return target.index();
        }
        let before = (std::mem::take(&mut self.code), self.origin);

        let edge = self.part(frequency);
        self.out.blocks[edge].is_cold |= self.frequencies.is_cold(target);
        self.go_to(edge, target, frequency);
        (self.code, self.origin) = before;
        edge
    }

    /// A phi's value on the way from the current block. One with many inputs is indexed, to be searched only once.
    fn incoming_value(&mut self, phi: Inst) -> Option<Value> {
        let phi_inputs = &self.ir[phi];
        if phi_inputs.operands.len() < 32 {
            return phi_inputs.incoming_from(self.block);
        }
        self.wide_phis.entry(phi).or_insert_with(|| phi_inputs.incoming().collect()).get(&self.block).copied()
    }

    // ANCHOR: leave_ssa
    /// A block's phis all take their values at once, so the copies are ordered to overwrite nothing that is still needed.
    fn copy_for_phis(&mut self, target: Block) {
        let (mut copies, mut constants) = (Vec::new(), Vec::new());
        for phi in self.ir.phis(target) {
            let (result, ty) = (self.result(phi), self.ir[phi].ty);
            match self.incoming_value(phi).unwrap_or(Value::Undef(ty)) {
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
