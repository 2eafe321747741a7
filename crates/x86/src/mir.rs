//! The machine IR: x86-64 instructions, over virtual registers and stack slots that have no address yet.
//!
//! It is not in SSA form. `a + b` is a copy of `a` and then an `add` to the copy, and a phi is a copy on each edge.
//! Bits of a register above its value's width are junk.

use crate::condition::Condition;
use crate::registers::{Class, REAL, Reg, RegSet};
use iced_x86::Mnemonic;
use optbook_asm::{Annotation, Reference, SlotUse, Target};
use optbook_base::{Origin, VariableId};
use smallvec::SmallVec;

pub type BlockId = usize;
pub type SlotId = u32;

#[derive(Clone, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    /// The blocks in use, the entry first. Until layout, each loop's blocks stand together.
    pub order: Vec<BlockId>,
    /// By register number, the real ones included.
    pub registers: Vec<RegisterInfo>,
    pub slots: Vec<Slot>,
    /// The first and last block of each loop, outer loops first.
    pub loops: Vec<(BlockId, BlockId)>,
    /// Each jump table's label, and the block that jumps through it. Its entries are that block's successors.
    pub tables: Vec<(optbook_asm::Label, BlockId)>,
    /// The most bytes of arguments that a call passes on the stack.
    pub outgoing: u32,
    pub has_frame_pointer: bool,
    pub has_dynamic_stack: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub struct RegisterInfo {
    pub class: Class,
    /// How many bytes of it must be kept.
    pub size: u8,
    pub variable: Option<VariableId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub holds: SlotUse,
    /// From the stack pointer before the call to this function. Only an incoming argument has it from the start.
    pub offset: Option<i32>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub successors: SmallVec<[BlockId; 2]>,
    /// How often the edge to each successor is taken, when the function is entered once.
    pub weights: SmallVec<[f32; 2]>,
    pub frequency: f32,
    pub is_cold: bool,
    /// Whether the stack frame is set up when it starts.
    pub starts_framed: bool,
    /// Its place in the order of the source.
    pub rank: u32,
    /// Of its jump.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Jump,
    /// To the first successor if the condition holds, and else to the second.
    Branch(Condition),
    /// The last instruction leaves the block by itself, or the end is never reached.
    #[default]
    Own,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// What it does with its first operand. It only reads the others.
    pub first: Role,
    /// The destination first.
    pub operands: SmallVec<[Operand; 2]>,
    /// The real registers that it reads and writes without naming them.
    pub reads: RegSet,
    pub writes: RegSet,
    pub note: Annotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    X86(Mnemonic),
    /// A move that the allocator may do away with.
    Copy,
    /// Gives its register some value, with no code.
    Undefined,
    /// `xor` of a register with itself, which changes the flags.
    Clear,
    /// The code that sets the frame up, and that takes it down.
    Prologue,
    Epilogue,
    Call,
    TailCall,
    Return,
    /// `[register, address of the variable]`
    RuntimeConstant,
    /// `rep movsq`.
    CopyWords,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Update,
}

/// Registers and memory carry their width in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg, u8),
    Memory(Address, u8),
    Immediate(i64),
    /// An address as an immediate, or the target of a call.
    Symbol(Target, i32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<(Reg, u8)>,
    pub displacement: i32,
    pub symbol: Option<Target>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Base {
    #[default]
    None,
    Reg(Reg),
    Slot(SlotId),
    /// The stack pointer, plus the room for outgoing arguments.
    AboveOutgoing,
}

impl Address {
    pub fn at(base: Base) -> Address {
        Address { base, ..Address::default() }
    }

    pub fn of(symbol: impl Into<Target>) -> Address {
        Address { symbol: Some(symbol.into()), ..Address::default() }
    }

    pub fn plus(self, bytes: i32) -> Address {
        Address { displacement: self.displacement.wrapping_add(bytes), ..self }
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> + use<> {
        let base = if let Base::Reg(base) = self.base { Some(base) } else { None };
        base.into_iter().chain(self.index.map(|(index, _)| index))
    }
}

impl Operand {
    pub fn register(&self) -> Option<Reg> {
        if let Operand::Reg(register, _) = self { Some(*register) } else { None }
    }

    pub fn is_memory(&self) -> bool {
        matches!(self, Operand::Memory(..))
    }

    pub fn size(&self) -> u8 {
        if let Operand::Reg(_, size) | Operand::Memory(_, size) = self { *size } else { 0 }
    }

    pub fn slot(slot: SlotId, size: u8) -> Operand {
        Operand::Memory(Address::at(Base::Slot(slot)), size)
    }

    pub fn reference(target: Target, offset: i32) -> Reference {
        Reference::from(target).plus(offset.into())
    }
}

impl Inst {
    pub fn new(op: Op, first: Role, operands: &[Operand], origin: Origin) -> Inst {
        let (reads, writes, note) =
            (RegSet::default(), RegSet::default(), Annotation { origin, ..Annotation::default() });
        Inst { op, first, operands: SmallVec::from_slice(operands), reads, writes, note }
    }

    /// A move between any two places of one class, or of a constant.
    pub fn copy(to: Operand, from: Operand, origin: Origin) -> Inst {
        Inst::new(Op::Copy, Role::Write, &[to, from], origin)
    }

    /// The destination and source of a copy between registers.
    pub fn as_copy(&self) -> Option<(Reg, Reg)> {
        if self.op == Op::Copy { self.operands[0].register().zip(self.operands[1].register()) } else { None }
    }

    /// Visits the registers that it names, with what it does to each.
    #[inline]
    pub fn for_each_register(&self, mut visit: impl FnMut(Reg, Role)) {
        for (index, operand) in self.operands.iter().enumerate() {
            match operand {
                Operand::Reg(register, _) => visit(*register, if index == 0 { self.first } else { Role::Read }),
                Operand::Memory(address, _) => address.registers().for_each(|register| visit(register, Role::Read)),
                _ => {}
            }
        }
    }

    pub fn map_registers(&mut self, mut map: impl FnMut(Reg, Role) -> Reg) {
        for (index, operand) in self.operands.iter_mut().enumerate() {
            match operand {
                Operand::Reg(register, _) => {
                    *register = map(*register, if index == 0 { self.first } else { Role::Read })
                }
                Operand::Memory(address, _) => {
                    if let Base::Reg(base) = &mut address.base {
                        *base = map(*base, Role::Read);
                    }
                    address.index = address.index.map(|(index, scale)| (map(index, Role::Read), scale));
                }
                _ => {}
            }
        }
    }

    /// After allocation: every register that it reads, and every one that it writes.
    pub fn effects(&self) -> (RegSet, RegSet) {
        let (mut reads, mut writes) = (self.reads, self.writes);
        self.for_each_register(|register, role| {
            reads.0 |= u32::from(role != Role::Write) << register.0;
            writes.0 |= u32::from(role != Role::Read) << register.0;
        });
        (reads, writes)
    }
}

impl Function {
    pub fn new(origin: Origin) -> Function {
        let real = |number| RegisterInfo {
            class: if number < 16 { Class::General } else { Class::Vector },
            size: 8,
            variable: None,
        };
        Function { registers: (0..REAL).map(real).collect(), origin, ..Function::default() }
    }

    pub fn add_slot(&mut self, size: u32, align: u32, holds: SlotUse) -> SlotId {
        self.slots.push(Slot { size, align, holds, offset: None });
        self.slots.len() as SlotId - 1
    }

    /// A new block that jumps to `target`. It is not in the order yet.
    pub fn add_jump_to(&mut self, target: BlockId, frequency: f32, origin: Origin) -> BlockId {
        let (successors, weights, is_cold) = ([target][..].into(), [frequency][..].into(), self.blocks[target].is_cold);
        self.blocks.push(Block {
            insts: Vec::new(),
            exit: Exit::Jump,
            successors,
            weights,
            frequency,
            is_cold,
            origin,
            ..Block::default()
        });
        self.blocks.len() - 1
    }

    /// Puts a new block on the edges from `from` to `to`. It is not in the order yet.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let block = &self.blocks[from];
        let weight = block
            .successors
            .iter()
            .zip(&block.weights)
            .filter(|(each, _)| **each == to)
            .map(|(_, weight)| weight)
            .sum();
        let middle = self.add_jump_to(to, weight, block.origin);
        self.blocks[middle].rank = self.blocks[from].rank;
        self.blocks[middle].is_cold |= self.blocks[from].is_cold;
        self.blocks[from].successors.iter_mut().filter(|each| **each == to).for_each(|each| *each = middle);
        middle
    }

    /// By block, each predecessor once.
    pub fn predecessors(&self) -> Vec<SmallVec<[BlockId; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for &block in &self.order {
            for &successor in &self.blocks[block].successors {
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }
        predecessors
    }

    /// Marks the blocks for which `is_start` holds, and all that they lead to.
    pub fn reachable_from(&self, is_start: impl Fn(BlockId) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.blocks.len()];
        let mut pending: Vec<BlockId> = self.order.iter().copied().filter(|&block| is_start(block)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(&self.blocks[block].successors);
            }
        }
        reached
    }
}

/// Orders moves that should all happen at once, given as (to, from), so that none overwrites what another still needs.
/// Where they form a cycle, `set_aside` names a spare place for the given one's value, and that move's tag.
pub fn sequence<T: Copy + PartialEq, Tag: Copy>(
    mut moves: Vec<(T, T, Tag)>,
    mut set_aside: impl FnMut(T) -> (T, Tag),
) -> Vec<(T, T, Tag)> {
    moves.retain(|(to, from, _)| to != from);
    let mut ordered = Vec::with_capacity(moves.len());
    while !moves.is_empty() {
        match moves.iter().position(|(to, ..)| moves.iter().all(|(_, from, _)| from != to)) {
            Some(ready) => ordered.push(moves.remove(ready)),
            None => {
                let blocked = moves[0].0;
                let (spare, tag) = set_aside(blocked);
                ordered.push((spare, blocked, tag));
                moves.iter_mut().filter(|(_, from, _)| *from == blocked).for_each(|(_, from, _)| *from = spare);
            }
        }
    }
    ordered
}
