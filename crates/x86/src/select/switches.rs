//! A `switch` becomes a jump through a table where its cases lie close together, a test of one bit where many of them
//! share a few targets, and otherwise a binary search.

use super::control::Way;
use super::operands::resized;
use super::{Selector, width};
use crate::Step;
use crate::condition::Condition;
use crate::mir::{Address, Base, BlockId, Exit, Operand};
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
    frequency: f32,
}

fn total(cases: &[Case]) -> f32 {
    cases.iter().map(|case| case.frequency).sum()
}

#[derive(Clone, Copy)]
struct Switch {
    value: Operand,
    ty: Type,
    default: BlockId,
    /// False if the default can never be reached.
    needs_bounds: bool,
    /// Whether the value's register has only zeros above it.
    is_index: bool,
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
        let mut shares: FxHashMap<Block, f32> = FxHashMap::default();
        for (&target, chance) in instruction.blocks.iter().zip(self.frequencies.probabilities(block)) {
            *shares.entry(target).or_default() += chance * self.frequencies.of(block);
        }
        let mut edges: FxHashMap<Block, BlockId> = FxHashMap::default();
        let targets: Vec<BlockId> = instruction
            .blocks
            .iter()
            .map(|&target| *edges.entry(target).or_insert_with(|| self.edge(target, shares[&target])))
            .collect();
        let copies = self.followers[block].split_off(1);
        let number = |case: &Value| {
            if narrow == ty { case.signed() } else { case.unsigned().map(u64::cast_signed) }.unwrap_or(0)
        };
        let listed = instruction.operands[1..]
            .iter()
            .map(number)
            .zip(&targets[1..])
            .zip(&self.frequencies.probabilities(block)[1..])
            .filter(|((_, target), _)| **target != targets[0]);
        let frequency = self.frequencies.of(block);
        let mut cases: Vec<Case> = listed
            .map(|((number, &target), chance)| Case {
                low: number,
                high: number,
                target,
                frequency: chance * frequency,
            })
            .collect();
        cases.sort_by_key(|case| case.low);
        cases.dedup_by(|next, run| {
            let extends = run.target == next.target && run.high.checked_add(1) == Some(next.low);
            if extends {
                (run.high, run.frequency) = (next.high, run.frequency + next.frequency);
            }
            extends
        });
        let needs_bounds =
            self.ir.first(instruction.blocks[0]).is_none_or(|first| self.ir[first].op != optbook_ir::Op::Unreachable);
        let before = std::mem::take(&mut self.code);
        let is_index = narrow != Type::I32 || self.is_zero_extended(instruction.operands[0]);
        if let Some(register) = value.register().filter(|_| is_index) {
            self.out.registers[register.index()].size = 8;
        }
        self.search(first, &cases, Switch { value, ty, default: targets[0], needs_bounds, is_index });
        self.code = before;
        self.followers[block].extend(copies);
    }

    // ANCHOR: switch
    fn search(&mut self, part: BlockId, cases: &[Case], switch: Switch) {
        let frequency = self.out.blocks[part].frequency;
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else {
            return self.close(part, Exit::Jump, &[(switch.default, frequency)]);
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
            let missed = (frequency - total(cases)).max(0.0);
            let halves = [lower, upper].map(|half| total(half) + missed / 2.0).map(|share| (self.part(share), share));
            self.close(part, Exit::Branch(Condition::Less), &halves);
            self.search(halves[0].0, lower, switch);
            self.search(halves[1].0, upper, switch);
        } else {
            let mut cases = cases.to_vec();
            cases.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
            let last = cases.iter().fold(part, |part, case| self.test_case(part, case, switch));
            self.search(last, &[], switch);
        }
    }
    // ANCHOR_END: switch

    /// Returns the part to go on in if the value is another.
    fn test_case(&mut self, part: BlockId, case: &Case, switch: Switch) -> BlockId {
        let condition = if case.low == case.high {
            self.compare_with(switch.value, case.low, switch.ty);
            Condition::Equal
        } else {
            let distance = if case.low == 0 { switch.value } else { self.distance_from(case.low, switch) };
            self.compare_with(distance, case.high.wrapping_sub(case.low), switch.ty);
            Condition::BelowEqual
        };
        self.leave_if(part, condition, (case.target, case.frequency))
    }

    /// Ends `part` with a branch, and returns a new part for when it is not taken.
    fn leave_if(&mut self, part: BlockId, condition: Condition, way: Way) -> BlockId {
        let frequency = (self.out.blocks[part].frequency - way.1).max(0.0);
        let rest = self.part(frequency);
        self.close(part, Exit::Branch(condition), &[way, (rest, frequency)]);
        rest
    }

    fn jump_through_table(&mut self, part: BlockId, cases: &[Case], switch: Switch) {
        let (start, index, within) = self.bound(part, cases, if cases[0].low <= 3 { 0 } else { i64::MAX }, switch);
        let mut entries = vec![(switch.default, 0.0); (cases[cases.len() - 1].high - start) as usize + 1];
        cases.iter().for_each(|case| {
            entries[(case.low - start) as usize..=(case.high - start) as usize]
                .fill((case.target, case.frequency / (case.high - case.low + 1) as f32))
        });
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
            let frequency = cases.iter().filter(|case| case.target == target).map(|case| case.frequency).sum();
            part = self.leave_if(part, Condition::Below, (target, frequency));
        }
        self.search(part, &[], switch);
    }

    /// Sends values outside the cases to the default. Returns the value that index 0 stands for, which is `start` if
    /// no case is below that, the index, and the part to go on in.
    fn bound(&mut self, part: BlockId, cases: &[Case], start: i64, switch: Switch) -> (i64, Operand, BlockId) {
        let start = start.min(cases[0].low);
        let index = if start == 0 && switch.is_index {
            resized(switch.value, width(switch.ty))
        } else {
            self.distance_from(start, switch)
        };
        if !switch.needs_bounds {
            return (start, index, part);
        }
        self.compare_with(index, cases[cases.len() - 1].high - start, switch.ty);
        let missed = (self.out.blocks[part].frequency - total(cases)).max(0.0);
        (start, index, self.leave_if(part, Condition::Above, (switch.default, missed)))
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
}
