//! The editor's operations on instructions. Each keeps the lists of uses and of predecessors right.

use crate::function::InstNode;
use crate::{Block, Flags, Function, Inst, Instruction, Op, Signature, Type, Use, Value};
use optbook_base::{Origin, VariableId};
use smallvec::SmallVec;
use std::sync::Arc;

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    After(Inst),
    /// Before everything in the block: the place for a phi.
    Start(Block),
    AfterPhis(Block),
    /// At the end of the block, but before its terminator if it has one.
    End(Block),
}

impl Function {
    /// Adds a new instruction, made by the current pass.
    pub fn insert(&mut self, position: Position, mut instruction: Instruction) -> Inst {
        instruction.origin.made_by = self.current_pass;
        self.insert_copy(position, instruction)
    }

    /// Adds an instruction and keeps its origin as it is.
    pub fn insert_copy(&mut self, position: Position, instruction: Instruction) -> Inst {
        let (uses, use_slots) = (SmallVec::new(), SmallVec::new());
        let inst = self.insts.push(InstNode { instruction, block: None, previous: None, next: None, uses, use_slots });
        self.attach_operands(inst);
        self.link(inst, position);
        inst
    }

    /// Takes an instruction out. Whatever still uses it must go or change before the pass ends.
    pub fn remove(&mut self, inst: Inst) {
        self.detach_operands(inst);
        self.unlink(inst);
    }

    /// Removes the instruction behind `value` if it only computes what nothing uses, and then its operands likewise.
    pub fn remove_if_unused(&mut self, value: Value) {
        let mut pending: SmallVec<[Value; 4]> = SmallVec::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            let is_idle =
                |&inst: &Inst| !self.is_removed(inst) && self.uses(inst).is_empty() && self[inst].op.is_pure();
            if let Some(inst) = value.inst().filter(is_idle) {
                self.remove(inst);
                pending.extend_from_slice(&self[inst].operands);
            }
        }
    }

    pub fn move_to(&mut self, inst: Inst, position: Position) {
        if !matches!(position, Position::Before(at) | Position::After(at) if at == inst) {
            self.unlink(inst);
            self.link(inst, position);
        }
    }

    /// Makes every user of `inst` use `value`, and removes `inst`.
    pub fn replace(&mut self, inst: Inst, value: Value) {
        self.replace_uses(inst.into(), value);
        self.remove(inst);
    }

    /// Makes every user of `old` use `new`. The C variable that `old` held passes to `new`, if that has none.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        let old_is_slot = matches!(self.definition(old), Some(Instruction { op: Op::Alloca { .. }, .. }));
        if let Some(variable) = self.variable_of(old).filter(|_| !old_is_slot) {
            self.bind(new, variable);
        }
        while let Some(&Use { user, operand }) = self.uses(old).last() {
            self.set_operand(user, operand as usize, new);
        }
    }

    /// Records that `value` holds a C variable, unless it already holds one.
    pub fn bind(&mut self, value: Value, variable: VariableId) {
        let binding = match value {
            // On a slot, the binding would say that the variable lives there.
            Value::Inst(inst) if matches!(self[inst].op, Op::Alloca { .. }) => return,
            Value::Inst(inst) => &mut self.insts[inst].instruction.variable,
            Value::Param(index) => &mut self.param_variables[index as usize],
            _ => return,
        };
        binding.get_or_insert(variable);
    }

    pub fn set_variable(&mut self, inst: Inst, variable: Option<VariableId>) {
        self.insts[inst].instruction.variable = variable;
    }

    pub fn set_operand(&mut self, inst: Inst, operand: usize, value: Value) {
        self.detach_operand(inst, operand);
        self.insts[inst].instruction.operands[operand] = value;
        self.insts[inst].use_slots[operand] = self.attach_operand(inst, operand);
    }

    /// Turns an instruction that is no terminator into another with the same result. Its flags are dropped.
    pub fn rewrite(&mut self, inst: Inst, op: Op, operands: &[Value]) {
        self.detach_operands(inst);
        let instruction = &mut self.insts[inst].instruction;
        (instruction.op, instruction.flags) = (op, Flags::NONE);
        instruction.operands = SmallVec::from_slice(operands);
        instruction.origin.made_by = self.current_pass;
        self.attach_operands(inst);
    }

    /// Changes the operation and keeps the operands.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.insts[inst].instruction.op = op;
        self.edits += 1;
    }

    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.insts[inst].instruction.ty = ty;
        self.edits += 1;
    }

    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.edits += u32::from(std::mem::replace(&mut self.insts[inst].instruction.flags, flags) != flags);
    }

    pub fn set_origin(&mut self, inst: Inst, origin: Origin) {
        self.insts[inst].instruction.origin = origin;
    }

    /// Gives a phi its value for one more predecessor.
    pub fn add_incoming(&mut self, phi: Inst, predecessor: Block, value: Value) {
        let instruction = &mut self.insts[phi].instruction;
        instruction.blocks.push(predecessor);
        instruction.operands.push(value);
        let slot = self.attach_operand(phi, self[phi].operands.len() - 1);
        self.insts[phi].use_slots.push(slot);
    }

    /// Takes away a phi's value for `predecessor` and returns it. The phi's last entry moves into the gap.
    pub fn remove_incoming(&mut self, phi: Inst, predecessor: Block) -> Option<Value> {
        let index = self[phi].blocks.iter().rposition(|&block| block == predecessor)?;
        let (value, last) = (self[phi].operands[index], self[phi].operands.len() - 1);
        self.set_operand(phi, index, self[phi].operands[last]);
        self.detach_operand(phi, last);
        let node = &mut self.insts[phi];
        node.instruction.blocks.swap_remove(index);
        node.instruction.operands.pop();
        node.use_slots.pop();
        Some(value)
    }

    /// Changes what a call passes, and how.
    pub fn set_arguments(&mut self, call: Inst, arguments: &[Value], signature: Arc<Signature>) {
        self.detach_operands(call);
        let instruction = &mut self.insts[call].instruction;
        instruction.operands.truncate(1);
        instruction.operands.extend_from_slice(arguments);
        (instruction.ty, instruction.signature) = (signature.returns, Some(signature));
        self.attach_operands(call);
    }

    /// Drops the parameters for which `keep` is false. They must be unused, and the callers must change too.
    pub fn retain_params(&mut self, keep: impl Fn(usize) -> bool) {
        let kept: Vec<usize> = (0..self.signature.params.len()).filter(|&index| keep(index)).collect();
        for (new, &old) in kept.iter().enumerate().filter(|&(new, &old)| new != old) {
            self.replace_uses(Value::Param(old as u32), Value::Param(new as u32));
            self.signature.params[new] = self.signature.params[old];
            self.param_variables[new] = self.param_variables[old];
        }
        self.written_names.retain(|value, _| !matches!(value, Value::Param(_)));
        self.signature.params.truncate(kept.len());
        self.param_variables.truncate(kept.len());
        self.param_uses.truncate(kept.len());
        self.edits += 1;
    }

    fn uses_mut(&mut self, value: Value) -> Option<&mut SmallVec<[Use; 2]>> {
        match value {
            Value::Inst(inst) => Some(&mut self.insts[inst].uses),
            Value::Param(index) => Some(&mut self.param_uses[index as usize]),
            _ => None,
        }
    }

    fn attach_operands(&mut self, inst: Inst) {
        let slots = (0..self[inst].operands.len()).map(|operand| self.attach_operand(inst, operand)).collect();
        self.insts[inst].use_slots = slots;
    }

    fn attach_operand(&mut self, user: Inst, operand: usize) -> u32 {
        self.edits += 1;
        let Some(uses) = self.uses_mut(self[user].operands[operand]) else { return 0 };
        uses.push(Use { user, operand: operand as u32 });
        uses.len() as u32 - 1
    }

    fn detach_operands(&mut self, inst: Inst) {
        for operand in 0..self[inst].operands.len() {
            self.detach_operand(inst, operand);
        }
    }

    fn detach_operand(&mut self, user: Inst, operand: usize) {
        let slot = self.insts[user].use_slots[operand];
        let Some(uses) = self.uses_mut(self[user].operands[operand]) else { return };
        uses.swap_remove(slot as usize);
        if let Some(&moved) = uses.get(slot as usize) {
            self.insts[moved.user].use_slots[moved.operand as usize] = slot;
        }
    }

    /// The block of a position, and the instruction that follows it.
    pub(crate) fn resolve(&self, position: Position) -> (Block, Option<Inst>) {
        match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::After(previous) => (self.block_of(previous), self.next(previous)),
            Position::Start(block) => (block, self.first(block)),
            Position::AfterPhis(block) => (block, self.insts(block).find(|&inst| self[inst].op != Op::Phi)),
            Position::End(block) => (block, self.is_terminated(block).then(|| self.terminator(block))),
        }
    }

    fn link(&mut self, inst: Inst, position: Position) {
        let (block, next) = self.resolve(position);
        let previous = match next {
            Some(next) => self.insts[next].previous.replace(inst),
            None => self.blocks[block].last.replace(inst),
        };
        match previous {
            Some(previous) => self.insts[previous].next = Some(inst),
            None => self.blocks[block].first = Some(inst),
        }
        let node = &mut self.insts[inst];
        (node.block, node.previous, node.next) = (Some(block), previous, next);
        self.edits += 1;
        if node.instruction.op.is_terminator() {
            self.cfg_edits += 1;
            for &target in &node.instruction.blocks {
                // A repeated target got `block` as its latest predecessor a moment ago.
                let predecessors = &mut self.blocks[target].predecessors;
                if predecessors.last() != Some(&block) {
                    predecessors.push(block);
                }
            }
        }
    }

    fn unlink(&mut self, inst: Inst) {
        let block = self.block_of(inst);
        let node = &mut self.insts[inst];
        let (previous, next) = (node.previous, node.next);
        node.block = None;
        self.edits += 1;
        if node.instruction.op.is_terminator() {
            self.cfg_edits += 1;
            for &target in &node.instruction.blocks {
                self.blocks[target].drop_predecessor(block);
            }
        }
        match previous {
            Some(previous) => self.insts[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.insts[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }
}
