//! What becomes of an interval for which there is no register. Each way is finer, and dearer, than the one before.

use super::assign::{Assigner, Stage, Use};
use super::ranges::{Position, Ranges};
use crate::condition::Condition;
use crate::mir::{Inst, Op, Operand, Role};
use crate::registers::{Class, Reg};
use iced_x86::Mnemonic::*;
use std::ops::Range;

impl Assigner<'_> {
    pub fn split(&mut self, index: usize) {
        let piece = &mut self.allocation.pieces[index];
        assert!(piece.stage != Stage::Never, "one instruction needs more registers than there are");
        if piece.uses.is_empty() {
            return;
        }
        let (register, stage, ranges, uses) =
            (piece.register, piece.stage, std::mem::take(&mut piece.ranges), std::mem::take(&mut piece.uses));
        // Each way gives the stretches to cut out, their next stage, and that of the rest.
        let ways = [
            (Stage::AtLoops, Self::loops_within as fn(&Self, &Ranges, &[Use]) -> _, Stage::AtLoops, Stage::AroundCalls),
            (Stage::AroundCalls, Self::gaps_around_calls, Stage::Spill, Stage::IntoBlocks),
            (Stage::IntoBlocks, Self::clusters, Stage::Spill, Stage::Spill),
        ];
        for (way, find, inner, outer) in ways.into_iter().filter(|(way, ..)| *way >= stage) {
            let cuts = find(self, &ranges, &uses);
            if !cuts.is_empty() {
                let (inside, outside) = ranges.cut(&cuts);
                inside.into_iter().for_each(|part| self.add_part(register, part, &uses, Some(inner)));
                return match way {
                    Stage::IntoBlocks => {
                        let rest: Vec<Use> = uses
                            .into_iter()
                            .filter(|each| outside.touches(&(each.position..each.position + 2)))
                            .collect();
                        self.spill(register, outside, &rest)
                    }
                    _ => self.add_part(register, outside, &uses, Some(outer)),
                };
            }
        }
        self.spill(register, ranges, &uses);
    }

    /// The outermost loops that hold part of the interval, but not all. It may have a register in some, and not others.
    fn loops_within(&self, ranges: &Ranges, _: &[Use]) -> Vec<Range<Position>> {
        let spans = &self.loop_spans;
        let first = spans.partition_point(|(span, _)| span.start <= ranges.start());
        // Of the loops that start earlier, only those around the last one can reach this far.
        let around = std::iter::successors(first.checked_sub(1), |&inner| spans[inner].1).map(|index| &spans[index].0);
        let later = spans[first..].iter().map(|(span, _)| span).take_while(|span| span.start < ranges.end());
        let mut cuts: Vec<_> = around
            .filter(|span| span.end < ranges.end() && ranges.touches(span))
            .last()
            .into_iter()
            .chain(later.filter(|span| ranges.touches(span)))
            .cloned()
            .collect();
        cuts.dedup_by(|inner, outer| inner.start < outer.end);
        cuts
    }

    /// From the last use before each call to the first after it, if the calls are rarer than the uses. The rest can
    /// then have a register that calls destroy.
    fn gaps_around_calls(&self, ranges: &Ranges, uses: &[Use]) -> Vec<Range<Position>> {
        let (mut gaps, mut cost) = (Ranges::default(), 0.0);
        let limit: f32 = uses.iter().map(|each| each.frequency).sum();
        for (call, frequency) in self.calls_crossed(ranges) {
            if cost >= limit {
                break;
            } else if !gaps.is_empty() && call < gaps.end() {
                continue;
            }
            let (block, next) = (
                &self.numbering.spans[self.numbering.block_at(call)],
                uses.partition_point(|each| each.position <= call),
            );
            let start = uses[..next].last().map_or(0, |each| each.position + 2).clamp(block.start, call);
            cost += 2.0 * frequency;
            gaps.push(start..uses.get(next).map_or(block.end, |each| each.position.min(block.end)));
        }
        if cost < limit { gaps.0.into_vec() } else { Vec::new() }
    }

    /// The runs of two or more uses within a block, with no call between them.
    fn clusters(&self, _: &Ranges, uses: &[Use]) -> Vec<Range<Position>> {
        let stretch = |each: &Use| {
            (self.numbering.block_at(each.position), self.calls.partition_point(|&(call, _)| call < each.position))
        };
        let runs = uses.chunk_by(|a, b| stretch(a) == stretch(b)).filter(|run| run.len() > 1);
        runs.map(|run| run[0].position..run[run.len() - 1].position + 2).collect()
    }

    // ANCHOR: spill
    /// The value lives on the stack. An instruction that cannot take it from there borrows a register, just for itself.
    fn spill(&mut self, register: Reg, ranges: Ranges, uses: &[Use]) {
        let needs_register = |each: &&Use| !self.takes_stack_operand(register, each);
        let borrowers: Vec<Use> = uses.iter().filter(needs_register).copied().collect();
        let moment = |each: &Use| {
            each.position + u32::from(each.role == Role::Write)..each.position + 2 - u32::from(each.role == Role::Read)
        };
        let (borrowed, rest) = ranges.cut(&borrowers.iter().map(moment).collect::<Vec<_>>());
        borrowed
            .into_iter()
            .zip(borrowers)
            .for_each(|(part, each)| self.add(register, part, vec![each], Some(Stage::Never)));
        self.add(register, rest, Vec::new(), None);
    }
    // ANCHOR_END: spill

    /// Whether the instruction can work on the value where it is spilled. If so, it has used up its memory operand.
    fn takes_stack_operand(&mut self, register: Reg, each: &Use) -> bool {
        let (inst, info) =
            (self.numbering.inst_at(self.function, each.position), self.function.registers[register.index()]);
        let remake = self.allocation.remakes[register.index()].as_deref();
        if each.role == Role::Write && (remake.is_some() || inst.op == Op::Undefined) {
            return true;
        }
        let mut mentions = 0;
        inst.for_each_register(|other, _| mentions += usize::from(other == register));
        let Some(index) = inst.operands.iter().position(|operand| operand.register() == Some(register)) else {
            return false;
        };
        let size = inst.operands[index].size();
        let fits = match remake {
            // A copy can make the value afresh, right where it is wanted.
            Some(_) if inst.op == Op::Copy => true,
            Some(remake) => {
                remake.op == Op::Copy && remake.operands[1].is_memory() && size <= remake.operands[1].size()
            }
            None => {
                if each.role == Role::Read {
                    size <= info.size
                } else {
                    size == info.size
                }
            }
        };
        let is_free = mentions == 1 && !inst.operands.iter().any(Operand::is_memory);
        fits && is_free && has_memory_form(inst, index, info.class) && self.has_stack_operand.insert(each.position)
    }
}

fn has_memory_form(inst: &Inst, operand: usize, class: Class) -> bool {
    let Op::X86(mnemonic) = inst.op else {
        return match (inst.op, inst.operands.get(1)) {
            (Op::Copy, Some(&Operand::Immediate(number))) => class == Class::General && i32::try_from(number).is_ok(),
            (Op::Copy, Some(&Operand::Symbol(_, offset))) => offset >= 0,
            (op, _) => matches!(op, Op::Copy | Op::Call),
        };
    };
    match (mnemonic, operand) {
        (Add | Adc | Sub | Sbb | And | Or | Xor | Cmp, _) => true,
        (Neg | Not | Shl | Shr | Sar | Rol | Ror | Test | Div | Idiv | Mul, 0) => true,
        (Imul, _) => operand == inst.operands.len().min(2) - 1,
        (
            Mov | Movzx | Movsx | Movsxd | Bsf | Bsr | Cvtsi2ss | Cvtsi2sd | Cvttss2si | Cvttsd2si | Ucomiss | Ucomisd,
            1,
        ) => true,
        (Addss | Addsd | Subss | Subsd | Mulss | Mulsd | Divss | Divsd | Minss | Minsd | Maxss | Maxsd, 1) => true,
        (_, 1) => Condition::tested_by(mnemonic).is_some(),
        _ => false,
    }
}
