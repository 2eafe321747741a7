//! Instruction selection: from IR to machine instructions over virtual registers.
//!
//! It walks the function backward, so it meets every use of a value before the value itself. A use may absorb the
//! instruction that computes its operand: an address, a load, a comparison. If all uses do, no one asks for the value
//! in a register, and that instruction gets no code of its own.

mod addresses;
mod arithmetic;
mod calls;
mod casts;
mod conditions;
mod control;
mod extensions;
mod floats;
mod intrinsics;
mod memory;
mod operands;
mod switches;
mod vectors;

pub use arithmetic::times;
pub use operands::resized;

use crate::data::Pool;
use crate::mir::{self, BlockId, Operand, RegisterInfo, Role, SlotId};
use crate::registers::{Class, Reg};
use crate::{Options, Step};
use cranelift_entity::{EntityRef, SecondaryMap};
use iced_x86::Mnemonic;
use optbook_asm::SlotUse;
use optbook_base::{Origin, VariableId};
use optbook_ir::analysis::{Dominators, Frequencies, Loop, Loops};
use optbook_ir::{Block, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

struct Selector<'a, 'p> {
    ir: &'a Function,
    options: &'a Options,
    pool: &'a mut Pool<'p>,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    out: mir::Function,
    facts: SecondaryMap<Inst, Facts>,
    params: Vec<Option<Reg>>,
    /// Constants that are loaded once before a loop, and the code that does it, by block.
    hoisted: FxHashMap<(Operand, Type, Loop), Reg>,
    preludes: FxHashMap<Block, Vec<mir::Inst>>,
    /// The blocks that stand after an IR block: those on its edges, and the parts of its `switch`.
    followers: SecondaryMap<Block, Vec<BlockId>>,
    wide_phis: FxHashMap<Inst, FxHashMap<Block, Value>>,
    varargs: Option<calls::Varargs>,
    /// The instruction being selected, and its code so far.
    block: Block,
    origin: Origin,
    epoch: u32,
    code: Vec<mir::Inst>,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Set once a use has asked for the value in a register.
    register: Option<Reg>,
    /// For a `PtrAdd`: set once a use has asked for its index, partly scaled.
    scaled_index: Option<Reg>,
    slot: Option<SlotId>,
    position: u32,
    /// Changes at each block and each write to memory. A load can move to a user of its own epoch.
    epoch: u32,
    is_zero_extended: bool,
    /// For a load that is done with a sign extension: to how many bytes.
    sign_extended_to: u8,
}

pub fn select(ir: &Function, options: &Options, pool: &mut Pool) -> mir::Function {
    let dominators = &Dominators::compute(ir);
    let loops = &Loops::compute(ir, dominators);
    let frequencies = &Frequencies::compute(ir, loops);
    let mut selector = Selector {
        ir,
        options,
        pool,
        dominators,
        loops,
        frequencies,
        out: mir::Function::new(Origin::at(ir.place)),
        facts: SecondaryMap::with_capacity(ir.inst_capacity()),
        params: vec![None; ir.signature.params.len()],
        hoisted: FxHashMap::default(),
        preludes: FxHashMap::default(),
        followers: SecondaryMap::new(),
        wide_phis: FxHashMap::default(),
        varargs: None,
        block: ir.entry(),
        origin: Origin::default(),
        epoch: 0,
        code: Vec::new(),
    };
    selector.survey();
    loops.order().iter().rev().for_each(|&block| selector.block(block));
    selector.finish()
}

/// The width at which a value of this type is computed. Narrow integers use the low part of 32 bits.
fn width(ty: Type) -> u8 {
    if ty.is_vector() { 16 } else { ty.bytes().max(4) as u8 }
}

fn class(ty: Type) -> Class {
    if ty.is_float() || ty.is_vector() { Class::Vector } else { Class::General }
}

impl<'a> Selector<'a, '_> {
    fn survey(&mut self) {
        let ir = self.ir;
        self.out.blocks.resize_with(ir.block_capacity(), Default::default);
        let (mut position, mut epoch) = (0, 0);
        for &block in self.loops.order() {
            epoch += 1;
            for inst in ir.insts(block) {
                position += 1;
                let mut facts = Facts { position, epoch, ..Facts::default() };
                match ir[inst].op {
                    Op::Alloca { size, align } => {
                        // The stack is aligned to 16 bytes. For more, the slot has room to round its address up.
                        let (size, align) = if align > 16 { (size + align, 16) } else { (size, align) };
                        let variable = ir[inst].variable.filter(|_| ir[inst].op == Op::Alloca { size, align });
                        let align = if size >= 16 && self.options.optimize { 16 } else { align };
                        facts.slot = Some(self.out.add_slot(
                            size,
                            align,
                            variable.map_or(SlotUse::Temporary, SlotUse::Variable),
                        ));
                    }
                    Op::DynamicAlloca | Op::Intrinsic(optbook_ir::Intrinsic::StackRestore) => {
                        self.out.has_dynamic_stack = true
                    }
                    _ => {}
                }
                self.facts[inst] = facts;
                epoch += u32::from(ir[inst].op.has_effect());
            }
        }
        self.out.has_frame_pointer = self.out.has_dynamic_stack || !self.options.omit_frame_pointer;
        self.varargs = self.plan_varargs();
        if self.options.optimize {
            self.find_free_extensions();
        }
    }

    fn block(&mut self, block: Block) {
        let ir = self.ir;
        self.block = block;
        let mut backward = Vec::new();
        for inst in ir.insts_backward(block) {
            let instruction = &ir[inst];
            // Removing what nothing uses is the optimizer's job, and its saving to show.
            let is_dead_code =
                self.options.optimize && ir.uses(inst).is_empty() && !matches!(instruction.op, Op::Alloca { .. });
            if instruction.op.has_effect()
                || self.facts[inst].register.or(self.facts[inst].scaled_index).is_some()
                || is_dead_code
            {
                (self.origin, self.epoch) = (instruction.origin, self.facts[inst].epoch);
                self.instruction(inst);
                backward.extend(self.code.drain(..).rev());
            }
            if instruction.op.is_terminator() {
                backward.extend(self.preludes.remove(&block).into_iter().flatten().rev());
            }
        }
        if block == ir.entry() {
            self.receive_parameters();
            backward.extend(self.code.drain(..).rev());
        }
        backward.reverse();
        let out = &mut self.out.blocks[block.index()];
        (out.insts, out.frequency, out.is_cold) =
            (backward, self.frequencies.of(block), self.frequencies.is_cold(block));
    }

    fn instruction(&mut self, inst: Inst) {
        let instruction = &self.ir[inst];
        match instruction.op {
            _ if self.is_vector_work(inst) => self.vector_instruction(inst),
            Op::Phi | Op::Extract(_) => {}
            Op::Alloca { .. } | Op::PtrAdd { .. } => self.address_value(inst),
            Op::DynamicAlloca => self.dynamic_alloca(inst),
            Op::Load(_) => self.load(inst),
            Op::Store(_) => self.store(inst),
            Op::Call => self.call(inst),
            Op::Return => self.return_values(inst),
            Op::Jump | Op::Branch | Op::Unreachable => self.terminator(inst),
            Op::Switch => self.switch(inst),
            Op::Binary(op) if instruction.ty.is_float() => self.float_binary(inst, op),
            Op::Binary(op) => self.binary(inst, op),
            Op::FNeg => self.change_sign(inst, Mnemonic::Xorps),
            Op::Compare(_) | Op::FCompare(_) => self.truth_value(inst),
            Op::Select => self.choose(inst),
            Op::Cast(op) => self.cast(inst, op),
            Op::Intrinsic(intrinsic) => self.intrinsic(inst, intrinsic),
            Op::Splat | Op::ExtractLane(_) | Op::InsertLane(_) => unreachable!("vector code is selected apart"),
        }
    }

    fn finish(mut self) -> mir::Function {
        let last_of = |block: Block| self.followers[block].last().copied().unwrap_or(block.index());
        for &block in self.loops.order() {
            self.out.order.push(block.index());
            self.out.order.extend(&self.followers[block]);
        }
        for (block, rank) in self.ir.blocks().zip(0..) {
            [block.index()].iter().chain(&self.followers[block]).for_each(|&part| self.out.blocks[part].rank = rank);
        }
        let blocks = self.loops.inner_first().rev().map(|each| self.loops.blocks(each));
        self.out.loops = blocks.map(|blocks| (blocks[0].index(), last_of(blocks[blocks.len() - 1]))).collect();
        // A shared return is left over once each path has its own.
        let is_reached = self.out.reachable_from(|block| block == self.out.order[0]);
        for block in self.ir.blocks().map(Block::index).filter(|&block| !is_reached[block]) {
            self.out.blocks[block].insts.clear();
        }
        self.out.order.retain(|&block| is_reached[block] || block >= self.ir.block_capacity());
        // The allocator will merge registers, so each operand's variable is noted while it still has its own.
        let mir::Function { blocks, registers, slots, .. } = &mut self.out;
        for inst in blocks.iter_mut().flat_map(|block| &mut block.insts) {
            for (index, operand) in inst.operands.iter().enumerate().take(3) {
                match *operand {
                    Operand::Reg(register, _) => inst.note.operands[index] = registers[register.index()].variable,
                    Operand::Memory(address, size) => {
                        inst.note.index = address.index.and_then(|(index, _)| registers[index.index()].variable);
                        match address.base {
                            mir::Base::Reg(base) => inst.note.base = registers[base.index()].variable,
                            mir::Base::Slot(slot) => {
                                let mir::Slot { holds: SlotUse::Variable(variable), size: whole, .. } =
                                    slots[slot as usize]
                                else {
                                    continue;
                                };
                                let is_whole = address.index.is_none()
                                    && address.displacement == 0
                                    && (size == 0 || u32::from(size) == whole);
                                *if is_whole { &mut inst.note.operands[index] } else { &mut inst.note.base } =
                                    Some(variable);
                            }
                            _ => {}
                        }
                    }
                    _ => {}
                }
            }
        }
        self.out
    }

    fn runs(&self, step: Step) -> bool {
        self.options.runs(step)
    }

    fn new_register(&mut self, ty: Type, variable: Option<VariableId>) -> Reg {
        self.out.registers.push(RegisterInfo { class: class(ty), size: width(ty), variable });
        Reg(self.out.registers.len() as u32 - 1)
    }

    /// A fresh register, at the type's working width.
    fn temporary(&mut self, ty: Type) -> Operand {
        Operand::Reg(self.new_register(ty, None), width(ty))
    }

    /// The register for an instruction's value, at its working width.
    fn result(&mut self, inst: Inst) -> Operand {
        let instruction = &self.ir[inst];
        let variable = instruction.variable.filter(|_| !matches!(instruction.op, Op::Alloca { .. }));
        let register = self.facts[inst].register.unwrap_or_else(|| self.new_register(instruction.ty, variable));
        self.facts[inst].register = Some(register);
        Operand::Reg(register, width(instruction.ty))
    }

    fn push(&mut self, op: mir::Op, first: Role, operands: &[Operand]) -> &mut mir::Inst {
        self.code.push(mir::Inst::new(op, first, operands, self.origin));
        self.code.last_mut().expect("it was just pushed")
    }

    /// An instruction that overwrites its first operand.
    fn write(&mut self, mnemonic: Mnemonic, operands: &[Operand]) -> &mut mir::Inst {
        self.push(mir::Op::X86(mnemonic), Role::Write, operands)
    }

    /// An instruction that reads and writes its first operand.
    fn update(&mut self, mnemonic: Mnemonic, operands: &[Operand]) -> &mut mir::Inst {
        self.push(mir::Op::X86(mnemonic), Role::Update, operands)
    }

    /// An instruction that only reads its operands.
    fn read(&mut self, mnemonic: Mnemonic, operands: &[Operand]) -> &mut mir::Inst {
        self.push(mir::Op::X86(mnemonic), Role::Read, operands)
    }

    fn copy(&mut self, to: Operand, from: Operand) {
        self.push(mir::Op::Copy, Role::Write, &[to, from]);
    }

    fn type_of(&self, value: Value) -> Type {
        self.ir.type_of(value)
    }

    /// The operands of the instruction that computes `value`, if that is an `op` which its one user can absorb.
    fn absorbable(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        let inst = value.inst().filter(|&inst| self.ir[inst].op == op && self.options.optimize)?;
        (self.ir.uses(inst).len() == 1 && self.ir.block_of(inst) == self.block).then(|| &self.ir[inst].operands[..])
    }
}
