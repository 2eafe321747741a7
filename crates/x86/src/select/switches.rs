//! A `switch` becomes a jump through a table where its cases lie close together, a test of one bit where many of them
//! share a few targets, and otherwise a binary search.

use super::operands::resized;
use super::{Selector, width};
use crate::Step;
use crate::condition::Condition;
use crate::mir::{self, Address, Base, BlockId, Exit, Operand};
use cranelift_entity::EntityRef;
use iced_x86::Mnemonic::*;
use optbook_ir::{Block, Inst, Type, Value};
use rustc_hash::FxHashMap;

const FEWEST_CASES_IN_A_TABLE: usize = 5;
/// How many entries a table may have for each case.
const SPARSEST_TABLE: u64 = 10;

/// The values from `low` to `high` go to `target`.
#[derive(Clone, Copy)]
struct Case {
    low: i64,
    high: i64,
    target: BlockId,
}

#[derive(Clone, Copy)]
struct Switch {
    value: Operand,
    ty: Type,
    default: BlockId,
    /// False if the default can never be reached.
    needs_bounds: bool,
}

impl Selector<'_, '_> {
    pub fn switch(&mut self, inst: Inst) {
        let (instruction, block) = (&self.ir[inst], self.block);
        let narrow = self.type_of(instruction.operands[0]);
        let ty = if narrow == Type::I64 { narrow } else { Type::I32 };
        let value = if narrow == ty {
            self.in_register(instruction.operands[0])
        } else {
            self.extended(instruction.operands[0], ty, false)
        };
        let first = self.part(self.frequencies.of(block));
        let out = &mut self.out.blocks[block.index()];
        (out.exit, out.successors, out.weights, out.origin) =
            (Exit::Jump, [first][..].into(), [self.frequencies.of(block)][..].into(), self.origin);

        // The blocks of copies for phis come after the search, which leads to them.
        let mut edges: FxHashMap<Block, BlockId> = FxHashMap::default();
        let targets: Vec<BlockId> = instruction
            .blocks
            .iter()
            .map(|&target| *edges.entry(target).or_insert_with(|| self.edge(target)))
            .collect();
        let copies = self.followers[block].split_off(1);
        let number = |case: &Value| {
            if narrow == ty { case.signed() } else { case.unsigned().map(u64::cast_signed) }.unwrap_or(0)
        };
        let listed = instruction.operands[1..]
            .iter()
            .map(number)
            .zip(&targets[1..])
            .filter(|(_, target)| **target != targets[0]);
        let mut cases: Vec<Case> = listed.map(|(number, &target)| Case { low: number, high: number, target }).collect();
        cases.sort_by_key(|case| case.low);
        cases.dedup_by(|next, run| {
            let extends = run.target == next.target && run.high.checked_add(1) == Some(next.low);
            run.high = if extends { next.high } else { run.high };
            extends
        });
        let needs_bounds =
            self.ir.first(instruction.blocks[0]).is_none_or(|first| self.ir[first].op != optbook_ir::Op::Unreachable);
        let before = std::mem::take(&mut self.code);
        self.search(first, &cases, Switch { value, ty, default: targets[0], needs_bounds });
        self.code = before;
        self.followers[block].extend(copies);
    }

    // ANCHOR: switch
    fn search(&mut self, part: BlockId, cases: &[Case], switch: Switch) {
        let frequency = self.out.blocks[part].frequency;
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else {
            return self.close(part, Exit::Jump, &[switch.default]);
        };
        let span = last.high.abs_diff(first.low);
        let mut targets: Vec<BlockId> = cases.iter().map(|case| case.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let tables = self.options.allows(Step::JumpTables);
        if tables && self.options.optimize && span < 64 && targets.len() <= 3 && cases.len() > 2 * targets.len() {
            self.test_bits_of(part, cases, &targets, switch);
        } else if tables && cases.len() >= FEWEST_CASES_IN_A_TABLE && span < SPARSEST_TABLE * cases.len() as u64 {
            self.jump_through_table(part, cases, switch);
        } else if cases.len() > 3 {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            self.compare_with(switch.value, upper[0].low, switch.ty);
            let halves = [self.part(frequency / 2.0), self.part(frequency / 2.0)];
            self.close(part, Exit::Branch(Condition::Less), &halves);
            self.search(halves[0], lower, switch);
            self.search(halves[1], upper, switch);
        } else {
            let distance = if first.low == first.high { switch.value } else { self.distance_from(first.low, switch) };
            self.compare_with(
                distance,
                if first.low == first.high { first.low } else { first.high.wrapping_sub(first.low) },
                switch.ty,
            );
            let rest = self.part(frequency * cases.len() as f32 / (cases.len() + 1) as f32);
            self.close(
                part,
                Exit::Branch(if first.low == first.high { Condition::Equal } else { Condition::BelowEqual }),
                &[first.target, rest],
            );
            self.search(rest, &cases[1..], switch);
        }
    }
    // ANCHOR_END: switch

    fn jump_through_table(&mut self, part: BlockId, cases: &[Case], switch: Switch) {
        let (start, index, within) = self.bound(part, cases, if cases[0].low <= 3 { 0 } else { i64::MAX }, switch);
        let mut entries = vec![switch.default; (cases[cases.len() - 1].high - start) as usize + 1];
        cases
            .iter()
            .for_each(|case| entries[(case.low - start) as usize..=(case.high - start) as usize].fill(case.target));
        let table = self.pool.unit.new_label();
        self.out.tables.push((table, within));
        self.read(
            Jmp,
            &[Operand::Memory(Address { index: index.register().map(|index| (index, 8)), ..Address::of(table) }, 8)],
        );
        self.close(within, Exit::Own, &entries);
    }

    fn test_bits_of(&mut self, part: BlockId, cases: &[Case], targets: &[BlockId], switch: Switch) {
        let (start, index, mut part) =
            self.bound(part, cases, if cases[cases.len() - 1].high < 64 { 0 } else { i64::MAX }, switch);
        for &target in targets {
            let bits =
                cases.iter().filter(|case| case.target == target).flat_map(|case| case.low - start..=case.high - start);
            let mask = self.in_register(Value::int(Type::I64, bits.fold(0, |mask, bit| mask | 1 << bit)));
            self.read(Bt, &[mask, resized(index, 8)]);
            let rest = self.part(self.out.blocks[part].frequency / 2.0);
            self.close(std::mem::replace(&mut part, rest), Exit::Branch(Condition::Below), &[target, rest]);
        }
        self.close(part, Exit::Jump, &[switch.default]);
    }

    /// Sends values outside the cases to the default. Returns the value that index 0 stands for, which is `start` if
    /// no case is below that, the index, and the part to go on in.
    fn bound(&mut self, part: BlockId, cases: &[Case], start: i64, switch: Switch) -> (i64, Operand, BlockId) {
        let start = start.min(cases[0].low);
        let index = self.distance_from(start, switch);
        if !switch.needs_bounds {
            return (start, index, part);
        }
        self.compare_with(index, cases[cases.len() - 1].high - start, switch.ty);
        let within = self.part(self.out.blocks[part].frequency * 0.9);
        self.close(part, Exit::Branch(Condition::Above), &[switch.default, within]);
        (start, index, within)
    }

    /// `value - start`, with zeros above it, so that it can serve as an index.
    fn distance_from(&mut self, start: i64, Switch { value, ty, .. }: Switch) -> Operand {
        let distance = resized(self.temporary(Type::I64), width(ty));
        match (i32::try_from(start.wrapping_neg()), value.register()) {
            (Ok(0), _) => _ = self.write(Mov, &[distance, value]),
            (Ok(negated), Some(register)) => {
                _ = self.write(Lea, &[distance, Operand::Memory(Address::at(Base::Reg(register)).plus(negated), 0)])
            }
            _ => {
                let start = self.source(Value::int(ty, start));
                self.copy(distance, value);
                self.update(Sub, &[distance, start]);
            }
        }
        distance
    }

    fn compare_with(&mut self, value: Operand, number: i64, ty: Type) {
        let number = self.source(Value::int(ty, number));
        self.read(Cmp, &[value, number]);
    }

    fn part(&mut self, frequency: f32) -> BlockId {
        let is_cold = self.frequencies.is_cold(self.block);
        self.out.blocks.push(mir::Block { frequency, is_cold, origin: self.origin, ..Default::default() });
        self.followers[self.block].push(self.out.blocks.len() - 1);
        self.out.blocks.len() - 1
    }

    /// Gives a part the code so far, and its way out.
    fn close(&mut self, part: BlockId, exit: Exit, successors: &[BlockId]) {
        let share = self.out.blocks[part].frequency / successors.len() as f32;
        let weight = |&successor: &BlockId| if successor > part { self.out.blocks[successor].frequency } else { share };
        let weights = successors.iter().map(weight).collect();
        let block = &mut self.out.blocks[part];
        (block.insts, block.exit, block.successors, block.weights) =
            (std::mem::take(&mut self.code), exit, successors.into(), weights);
    }
}
