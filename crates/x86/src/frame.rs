//! Lays out the stack frame, and decides where it is set up.
//!
//! From the top down, a frame holds the return address, the saved registers, the slots, and the arguments of calls.
//! Offsets count from the stack pointer before the call to this function, which is a multiple of 16.

use crate::mir::{Base, BlockId, Exit, Function, Inst, Op, Operand, Role};
use crate::registers::{CALLEE_SAVED, RBP, RSP, Reg, RegSet};
use crate::{Options, Step};
use optbook_base::Cause;

/// A function that calls nothing may use this many bytes below the stack pointer without moving it.
const RED_ZONE: u32 = 128;
const MOST_PROLOGUES: usize = 3;

pub struct Frame {
    /// In the order in which they are pushed. The frame pointer is first, if there is one.
    pub saved: Vec<Reg>,
    /// How far the stack pointer is lowered after the pushes.
    pub reserved: u32,
}

impl Frame {
    /// From the top of the frame to the stack pointer, once it is set up.
    pub fn size(&self) -> u32 {
        8 + 8 * self.saved.len() as u32 + self.reserved
    }
}

fn slots_of(inst: &Inst) -> impl Iterator<Item = usize> + '_ {
    inst.operands.iter().filter_map(|operand| match operand {
        Operand::Memory(address, _) => {
            if let Base::Slot(slot) = address.base {
                Some(slot as usize)
            } else {
                None
            }
        }
        _ => None,
    })
}

pub fn build(function: &mut Function, options: &Options) -> Frame {
    let (mut touched, mut calls) = (RegSet::default(), function.has_dynamic_stack);
    let mut is_used = vec![!options.optimize; function.slots.len()];
    let mut needs_frame = vec![false; function.blocks.len()];
    for &block in &function.order {
        for inst in &function.blocks[block].insts {
            let (reads, writes) = inst.effects();
            touched.0 |= reads.0 | writes.0;
            calls |= inst.op == Op::Call;
            slots_of(inst).for_each(|slot| is_used[slot] = true);
            needs_frame[block] |= inst.op == Op::Call
                || RegSet((reads.0 | writes.0) & (CALLEE_SAVED.0 | 1 << RSP.0)) != RegSet::default()
                || slots_of(inst).any(|slot| function.slots[slot].offset.is_none());
        }
    }
    let others = CALLEE_SAVED.iter().filter(|&register| touched.contains(register));
    let saved: Vec<Reg> = function.has_frame_pointer.then_some(RBP).into_iter().chain(others).collect();
    let pushed = 8 + 8 * saved.len() as u32;
    let mut depth = pushed;
    for (slot, _) in function.slots.iter_mut().zip(is_used).filter(|(slot, is_used)| *is_used && slot.offset.is_none())
    {
        depth = (depth + slot.size).next_multiple_of(slot.align.max(1));
        slot.offset = Some(-(depth as i32));
    }
    function.outgoing = function.outgoing.next_multiple_of(if function.has_dynamic_stack { 16 } else { 8 });
    let fits_red_zone = !calls && (depth == pushed || depth - pushed <= RED_ZONE && options.allows(Step::RedZone));
    let frame = Frame {
        saved,
        reserved: if fits_red_zone { 0 } else { (depth + function.outgoing).next_multiple_of(16) - pushed },
    };
    if frame.size() > 8 {
        needs_frame[function.order[0]] |= function.has_frame_pointer || !options.runs(Step::ShrinkWrap);
        wrap(function, &needs_frame);
    }
    frame
}

/// Sets the frame up only on the way into the blocks that need it, so that an early return can do without.
fn wrap(function: &mut Function, needs_frame: &[bool]) {
    let mut is_framed = function.reachable_from(|block| needs_frame[block]);
    let predecessors = function.predecessors();
    let entering = |to: BlockId| {
        predecessors[to]
            .iter()
            .filter(|&&from| is_framed[to] && !is_framed[from])
            .map(move |&from| (from, to))
            .collect::<Vec<_>>()
    };
    let mut ways_in: Vec<(BlockId, BlockId)> = function.order.iter().flat_map(|&to| entering(to)).collect();
    let returns_early =
        function.order.iter().any(|&block| !is_framed[block] && function.blocks[block].successors.is_empty());
    let pseudo = |op: Op, origin: optbook_base::Origin, cause| Inst::new(op, Role::Read, &[], origin.because(cause));
    let prologue = pseudo(Op::Prologue, function.origin, Cause::Prologue);
    if !returns_early || ways_in.len() > MOST_PROLOGUES {
        is_framed.fill(true);
        ways_in.clear();
    }
    for &block in &function.order {
        let code = &mut function.blocks[block];
        code.starts_framed = is_framed[block] && block != function.order[0];
        if let Some(last) =
            code.insts.last().filter(|last| is_framed[block] && matches!(last.op, Op::Return | Op::TailCall))
        {
            code.insts.insert(code.insts.len() - 1, pseudo(Op::Epilogue, last.note.origin, Cause::Epilogue));
        }
    }
    if is_framed[function.order[0]] {
        function.blocks[function.order[0]].insts.insert(0, prologue.clone());
    }
    for (from, to) in ways_in {
        let on_edge = if function.blocks[from].exit == Exit::Jump { from } else { function.split_edge(from, to) };
        function.blocks[on_edge].insts.push(prologue.clone());
        function.order.extend((on_edge != from).then_some(on_edge));
    }
}
