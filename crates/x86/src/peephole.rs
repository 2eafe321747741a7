//! Small improvements that show only once the registers are real.

use crate::condition::Condition;
use crate::mir::{Address, Base, Block, Exit, Function, Inst, Op, Operand, Role};
use crate::registers::{REAL, RSP, Reg, RegSet};
use crate::select::{resized, times};
use iced_x86::Mnemonic::{self, *};
use optbook_base::Cause;

pub fn improve(function: &mut Function) {
    for &block in &function.order {
        forward_copies(&mut function.blocks[block]);
        drop_overwritten_spills(&mut function.blocks[block]);
    }
    let live_out = live_out(function);
    for &block in &function.order {
        combine(&mut function.blocks[block], live_out[block]);
    }
}

/// After `mov a, b`, what reads `b` reads `a`. Then the copy may be dead.
fn forward_copies(block: &mut Block) {
    let mut copies: [Option<(Reg, u8)>; REAL] = [None; REAL];
    let mut sources = RegSet::default();
    for inst in &mut block.insts {
        // A shift's count and a tail call's target must stay where they are.
        if !matches!(inst.op, Op::X86(Shl | Shr | Sar | Rol | Ror) | Op::TailCall) {
            let widest = inst
                .operands
                .iter()
                .map(|operand| if operand.is_memory() { 8 } else { operand.size() })
                .max()
                .unwrap_or(0);
            let updated = inst.operands.first().and_then(Operand::register).filter(|_| inst.first == Role::Update);
            inst.map_registers(|register, role| match copies[register.index()] {
                Some((source, size)) if role == Role::Read && size >= widest && updated != Some(register) => source,
                _ => register,
            });
        }
        let writes = inst.effects().1;
        writes.iter().for_each(|register| copies[register.index()] = None);
        if writes.0 & sources.0 != 0 {
            copies.iter_mut().for_each(|copy| *copy = copy.filter(|(source, _)| !writes.contains(*source)));
        }
        if let Some((to, from)) = inst.as_copy().filter(|(to, from)| to != from) {
            copies[to.index()] = Some((from, inst.operands[0].size()));
            sources.insert(from);
        }
    }
}

/// A value that is stored after each write need only be stored after the last of them.
fn drop_overwritten_spills(block: &mut Block) {
    let mut unread: Vec<(Base, usize)> = Vec::new();
    let mut dead = Vec::new();
    for (index, inst) in block.insts.iter().enumerate() {
        let Some(&Operand::Memory(address, _)) = inst.operands.iter().find(|operand| operand.is_memory()) else {
            continue;
        };
        let earlier = unread.iter().position(|&(slot, _)| slot == address.base).map(|at| unread.remove(at).1);
        if inst.note.origin.cause == Cause::Spill && inst.op == Op::Copy {
            dead.extend(earlier);
            unread.push((address.base, index));
            unread.drain(..unread.len().saturating_sub(REAL));
        }
    }
    dead.sort_unstable();
    let mut indices = 0..;
    block.insts.retain(|_| indices.next().is_some_and(|index| dead.binary_search(&index).is_err()));
}

fn live_out(function: &Function) -> Vec<RegSet> {
    let summary = |block: &Block| {
        block
            .insts
            .iter()
            .rev()
            .map(Inst::effects)
            .fold((0, 0), |(needs, kills), (reads, writes)| (needs & !writes.0 | reads.0, kills | writes.0))
    };
    let summaries: Vec<(u32, u32)> = function.blocks.iter().map(summary).collect();
    let mut live = vec![RegSet(1 << RSP.0); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in function.order.iter().rev() {
            let needed = |&next: &usize| summaries[next].0 | live[next].0 & !summaries[next].1;
            let all = function.blocks[block].successors.iter().map(needed).fold(live[block].0, |all, each| all | each);
            changed |= std::mem::replace(&mut live[block].0, all) != all;
        }
    }
    live
}

/// Walks the block backward, knowing which registers are still needed, and what will be asked of the flags.
fn combine(block: &mut Block, mut live: RegSet) {
    let mut before = std::mem::take(&mut block.insts);
    let mut asked: Vec<Condition> = if let Exit::Branch(condition) = block.exit { vec![condition] } else { Vec::new() };
    while let Some(mut inst) = before.pop() {
        let is_idle_copy = inst.op == Op::Copy
            && inst.operands[0]
                .register()
                .is_some_and(|to| !live.contains(to) || inst.operands[1].register() == Some(to));
        if is_idle_copy || repeats_flags(&inst, &before, &asked) {
            continue;
        } else if let Some(better) = without_copy(&inst, &before, live) {
            before.truncate(before.len() - better.1);
            before.push(better.0);
            continue;
        } else if asked.is_empty() {
            if let Some(sum) =
                before.last().and_then(|last| as_lea(last, &inst).or_else(|| moved_sum(last, &inst, live)))
            {
                before.pop();
                inst = sum;
            } else if let (Op::Copy, &[to @ Operand::Reg(Reg(..16), _), Operand::Immediate(0)]) =
                (inst.op, &inst.operands[..])
            {
                inst.op = Op::Clear;
                inst.operands = [resized(to, 4)][..].into();
            }
        }
        let (reads, writes) = inst.effects();
        live.0 = live.0 & !writes.0 | reads.0;
        if sets_flags(&inst) {
            asked.clear();
        }
        asked.extend(match inst.op {
            Op::X86(Adc | Sbb) => Some(Condition::Below),
            Op::X86(mnemonic) => Condition::tested_by(mnemonic),
            _ => None,
        });
        block.insts.push(inst);
    }
    block.insts.reverse();
}

/// Whether it surely sets all the flags. A shift by zero leaves them alone, but no one relies on that.
fn sets_flags(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::Call
            | Op::Clear
            | Op::X86(Add | Adc | Sub | Sbb | And | Or | Xor | Neg | Cmp | Test | Bt | Ucomiss | Ucomisd | Imul | Mul)
    )
}

fn keeps_flags(inst: &Inst) -> bool {
    match inst.op {
        Op::X86(mnemonic) => {
            matches!(mnemonic, Mov | Movzx | Movsx | Movsxd | Lea | Not | Movss | Movsd | Movups | Movdqu)
                || Condition::tested_by(mnemonic).is_some()
        }
        op => op == Op::Copy,
    }
}

/// Whether a comparison only sets the flags as they are already.
fn repeats_flags(inst: &Inst, before: &[Inst], asked: &[Condition]) -> bool {
    if !matches!(inst.op, Op::X86(Test | Cmp)) || inst.operands.iter().any(Operand::is_memory) {
        return false;
    }
    let is_unrelated = |other: &&Inst| keeps_flags(other) && other.effects().1.0 & inst.effects().0.0 == 0;
    let Some(setter) = before.iter().rev().take(8).find(|other| !is_unrelated(other)) else { return false };
    let is_its_result = inst.op == Op::X86(Test)
        && inst.operands[0] == inst.operands[1]
        && setter.operands.first() == Some(&inst.operands[0]);
    let needs_only_sign_and_zero = asked
        .iter()
        .all(|each| matches!(each, Condition::Equal | Condition::NotEqual | Condition::Sign | Condition::NoSign));
    match setter.op {
        Op::X86(And | Or | Xor) => is_its_result,
        Op::X86(Add | Sub | Neg) => is_its_result && needs_only_sign_and_zero,
        Op::X86(Shl | Shr | Sar) => {
            is_its_result && needs_only_sign_and_zero && matches!(setter.operands[1], Operand::Immediate(1..))
        }
        op => op == inst.op && setter.operands == inst.operands,
    }
}

/// One instruction that does the work of `copy` and the last of `before`, and how many of those it replaces.
fn without_copy(copy: &Inst, before: &[Inst], live: RegSet) -> Option<(Inst, usize)> {
    let ((to, from), last) = (copy.as_copy()?, before.last()?);
    let made = last
        .operands
        .first()
        .filter(|made| made.register() == Some(from) && !live.contains(from) && made.size() >= 4)?;
    if copy.operands[0].size() < made.size().min(8) || last.reads.0 | last.writes.0 != 0 {
        return None;
    }
    let mut better = last.clone();
    better.operands[0] = Operand::Reg(to, made.size());
    if last.first == Role::Write {
        return Some((better, 1));
    }
    // `t = a; t += b; b = t` is `b += a`.
    let commutes = matches!(last.op, Op::X86(Add | And | Or | Xor | Imul | Addsd | Addss | Mulsd | Mulss))
        && last.first == Role::Update;
    if !commutes || last.operands.len() != 2 || last.operands[1].register() != Some(to) {
        return None;
    }
    let first = before[..before.len() - 1].last().and_then(Inst::as_copy).filter(|&(target, _)| target == from);
    better.operands[1] = Operand::Reg(first.map_or(from, |(_, source)| source), made.size());
    Some((better, 1 + usize::from(first.is_some())))
}

/// `a += b; t = a` is one `lea` too, if `a` is needed no more.
fn moved_sum(sum: &Inst, copy: &Inst, live: RegSet) -> Option<Inst> {
    let (to, from) = copy.as_copy().filter(|&(_, from)| !live.contains(from))?;
    let size = sum.operands.first().filter(|first| first.register() == Some(from))?.size();
    if sum.operands.get(1)?.register() == Some(to) || copy.operands[0].size() < size {
        return None;
    }
    let (mut moved, mut copy) = (sum.clone(), copy.clone());
    (moved.operands[0], copy.note.operands[1]) = (Operand::Reg(to, size), None);
    as_lea(&copy, &moved)
}

/// `t = a; t += b` is one `lea`, which leaves the flags alone.
fn as_lea(copy: &Inst, inst: &Inst) -> Option<Inst> {
    let (to, from) = copy.as_copy().filter(|&(to, _)| {
        inst.operands.first().is_some_and(|first| first.register() == Some(to) && first.size() >= 4)
    })?;
    let (Op::X86(mnemonic), base) = (inst.op, Address::at(Base::Reg(from))) else { return None };
    let address = match (mnemonic, *inst.operands.get(1)?) {
        (Add, Operand::Immediate(number)) => base.plus(number as i32),
        (Sub, Operand::Immediate(number)) => base.plus(i32::try_from(-number).ok()?),
        (Add, Operand::Reg(other, _)) => Address { index: Some((if other == to { from } else { other }, 1)), ..base },
        (Shl, Operand::Immediate(count @ 1..=3)) => times(from, 1 << count),
        _ => return None,
    };
    let mut sum = Inst::new(
        Op::X86(Mnemonic::Lea),
        Role::Write,
        &[inst.operands[0], Operand::Memory(address, 0)],
        inst.note.origin,
    );
    (sum.note.operands[0], sum.note.base) = (inst.note.operands[0], copy.note.operands[1]);
    sum.note.index = if mnemonic == Shl { sum.note.base } else { inst.note.operands[1] };
    (copy.operands[0].size() >= inst.operands[0].size()).then_some(sum)
}
