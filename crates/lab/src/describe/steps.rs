//! Replays recorded steps, and describes the machine after each.

use super::arrays::Arrays;
use super::registers::Registers;
use super::stack::Stack;
use crate::code_map::CodeMap;
use crate::report::{MemoryAccess, State, Step, Steps};
use crate::value;
use optbook_machine::{Bytes, FLAGS, Trace};

struct Player<'a> {
    code: &'a CodeMap,
    registers: Registers<'a>,
    stack: Stack<'a>,
    arrays: Arrays<'a>,
}

pub fn steps(code: &CodeMap, trace: &Trace, executed: u64) -> Steps {
    let mut player = Player {
        code,
        registers: Registers::new(code, trace),
        stack: Stack::new(code),
        arrays: Arrays::find(code, trace),
    };
    let mut steps = Steps::default();
    for (index, stretch) in trace.stretches.iter().enumerate() {
        let mut state = stretch.start.clone();
        player.registers.start(stretch);
        player.stack.start(stretch);
        if index == 0 {
            steps.start = player.describe(&state, &optbook_machine::Step::default());
        }
        let mut skipped = stretch.skipped;
        for step in &stretch.steps {
            // What a `ret` or `pop` reads has a name only until the step is over.
            let mut accesses: Vec<_> = step.reads.iter().map(|read| player.access(&state, read, false)).collect();
            state.apply(step);
            player.registers.follow(step.address);
            player.stack.follow(&state, step);
            accesses.extend(step.writes.iter().map(|write| player.access(&state, write, true)));
            let (address, skipped) = (step.address, std::mem::take(&mut skipped));
            steps.steps.push(Step {
                address,
                skipped,
                accesses,
                totals: step.totals,
                state: player.describe(&state, step),
            });
        }
    }
    steps.left_out = executed.saturating_sub(steps.steps.len() as u64);
    steps
}

impl Player<'_> {
    fn describe(&self, state: &optbook_machine::State, step: &optbook_machine::Step) -> State {
        let pointer = |address| self.pointer_text(address);
        State {
            registers: self.registers.general(state, step, &pointer),
            flags: FLAGS.iter().filter(|(_, bit)| state.flags & bit != 0).map(|&(name, _)| name.into()).collect(),
            flags_changed: step.flags.is_some(),
            vectors: self.registers.vectors(state, step),
            stack: self.stack.slots(state, step, &pointer),
            arrays: self.arrays.show(state, step),
        }
    }

    fn pointer_text(&self, address: u64) -> Option<String> {
        self.arrays.pointer_text(address).or_else(|| self.code.symbol_text(address))
    }

    fn access(&self, state: &optbook_machine::State, Bytes { address, bytes }: &Bytes, is_write: bool) -> MemoryAccess {
        let (name, ty) = self.stack.name(state, *address).or_else(|| self.arrays.name(*address)).unzip();
        let pointer = |address| self.pointer_text(address);
        let value = match ty.flatten() {
            Some(ty) if ty.size() == bytes.len() as u64 => ty.show(bytes, &|address, _| pointer(address)),
            Some(ty) if bytes.len() == 16 && (1..16).contains(&ty.size()) => {
                let lanes: Vec<String> =
                    bytes.chunks(ty.size() as usize).map(|lane| ty.show(lane, &|_, _| None)).collect();
                format!("{{{}}}", lanes.join(", "))
            }
            _ => value::untyped(bytes, &pointer),
        };
        MemoryAccess { address: *address, size: bytes.len() as u64, is_write, value, name }
    }
}
