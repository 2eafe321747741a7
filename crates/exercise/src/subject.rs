//! A program under test: built once, then called on many inputs, each time on the same fresh memory.

use crate::inputs::{Argument, Input};
use crate::manifest::Manifest;
use crate::signature::{Number, Shape, Signature};
use crate::words::say;
use anyhow::ensure;
use optbook_base::message;
use optbook_lab::machine::{self, Machine, Outcome, Snapshot, Stop};
use optbook_lab::{Entry, Program, Recipe, Wanted};
use serde::{Deserialize, Serialize};

const MOST_OUTPUT: usize = 1 << 16;
/// The budget of a solution, and of a set-up function.
pub const AMPLE: u64 = 200_000_000;

pub struct Subject<'a> {
    manifest: &'a Manifest,
    pub program: Program,
    function: u64,
}

pub struct Runner<'a> {
    subject: &'a Subject<'a>,
    machine: Machine,
    fresh: Snapshot,
    /// Arrays start on a cache line when cost is measured. Otherwise they end at a page that is not there.
    alignment: u64,
}

/// All that a caller can see of one call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Behaviour {
    pub result: Option<String>,
    /// The arrays that it changed, by parameter.
    pub changed: Vec<(usize, Vec<u64>)>,
    pub output: String,
}

impl<'a> Subject<'a> {
    pub fn build(manifest: &'a Manifest, recipe: &Recipe, wanted: Wanted) -> anyhow::Result<Subject<'a>> {
        let kept = [&manifest.signature.name].into_iter().chain(&manifest.setup).cloned().collect();
        let program = Program::build(recipe, &Entry::Functions(kept), wanted)?;
        Ok(Subject { manifest, function: program.function(&manifest.signature.name)?, program })
    }

    /// `measuring` holds the models, for a run whose cost matters.
    pub fn runner(&self, measuring: Option<machine::Options>) -> anyhow::Result<Runner<'_>> {
        let alignment = if measuring.is_some() { 64 } else { 1 };
        let options = machine::Options { budget: AMPLE, max_output: MOST_OUTPUT, ..measuring.unwrap_or_default() };
        let mut machine = self.program.machine(&options)?;
        if let Some(setup) = &self.manifest.setup {
            let outcome = machine.call(self.program.function(setup)?, &[]);
            ensure!(matches!(outcome.stop, Stop::Return(_)), "{}", self.trouble(&outcome));
        }
        Ok(Runner { subject: self, fresh: machine.snapshot(), machine, alignment })
    }

    /// Why a call did not return, and where.
    pub fn trouble(&self, outcome: &Outcome) -> String {
        let Some(trouble) = self.program.describe(Some(outcome), Wanted::default()).trouble else {
            return say(message!("The program exited before the function returned."));
        };
        let place = trouble.stack.iter().find_map(|caller| Some((caller.place?, caller.source.as_ref()?)));
        say(trouble.message)
            + &place.map(|(place, source)| format!("\n  {}:{}  {source}", place.file, place.line)).unwrap_or_default()
    }
}

impl Runner<'_> {
    /// The behaviour is `None` if the function did not return.
    pub fn call(&mut self, input: &Input, budget: u64) -> anyhow::Result<(Option<Behaviour>, Outcome)> {
        let Signature { parameters, returns, .. } = &self.subject.manifest.signature;
        self.machine.restore(&self.fresh);
        self.machine.set_budget(budget);
        let mut addresses = vec![0; input.len()];
        for (index, argument) in input.iter().enumerate() {
            if let Argument::Array(values) = argument {
                let number = parameters[index].1.number;
                addresses[index] =
                    self.machine.allocate(&to_bytes(values, number), self.alignment.max(number.bytes() as u64))?;
            }
        }
        let pass = |(index, argument): (usize, &Argument)| match (argument, parameters[index].1.number) {
            (&Argument::Number(bits), Number::Float) => machine::Argument::Float(f32::from_bits(bits as u32)),
            (&Argument::Number(bits), Number::Double) => machine::Argument::Double(f64::from_bits(bits)),
            (&Argument::Number(bits), number) if number.bytes() == 8 => machine::Argument::Long(bits),
            (&Argument::Number(bits), number) => machine::Argument::Int(number.integer(bits) as u32),
            (Argument::Array(_), _) => machine::Argument::Long(addresses[index]),
            (&Argument::Into { parameter, element }, _) => machine::Argument::Long(
                addresses[parameter] + (element * parameters[parameter].1.number.bytes()) as u64,
            ),
        };
        let outcome = self.machine.call(self.subject.function, &input.iter().enumerate().map(pass).collect::<Vec<_>>());
        let Stop::Return(returned) = &outcome.stop else { return Ok((None, outcome)) };

        let mut behaviour =
            Behaviour { output: String::from_utf8_lossy(&outcome.stdout.bytes).into(), ..Behaviour::default() };
        behaviour.result = returns.map(|Shape { number, is_pointer }| match number {
            _ if is_pointer => {
                if returned.rax == 0 {
                    "NULL".into()
                } else {
                    "?".into()
                }
            }
            Number::Integer { .. } => number.show(returned.rax),
            _ => number.show(returned.xmm0),
        });
        for (index, argument) in input.iter().enumerate() {
            let (Argument::Array(values), (name, Shape { number, .. })) = (argument, &parameters[index]) else {
                continue;
            };
            let bytes = self.machine.read(addresses[index], values.len() * number.bytes())?;
            let offset = returned.rax.wrapping_sub(addresses[index]);
            if returns.is_some_and(|shape| shape.is_pointer) && offset <= bytes.len() as u64 {
                behaviour.result = Some(format!("&{name}[{}]", offset as usize / number.bytes()));
            }
            if bytes != to_bytes(values, *number) {
                let value = |element: &[u8]| element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                behaviour.changed.push((index, bytes.chunks(number.bytes()).map(value).collect()));
            }
        }
        Ok((Some(behaviour), outcome))
    }
}

fn to_bytes(values: &[u64], number: Number) -> Vec<u8> {
    values.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(number.bytes())).collect()
}

impl Behaviour {
    /// The parts in which it differs from `other`.
    pub fn show_against(&self, other: &Behaviour, signature: &Signature, input: &Input) -> String {
        let mut parts: Vec<String> = self.result.iter().filter(|_| self.result != other.result).cloned().collect();
        for (index, (argument, (name, shape))) in input.iter().zip(&signature.parameters).enumerate() {
            let Argument::Array(before) = argument else { continue };
            let [own, others] = [self, other]
                .map(|side| side.changed.iter().find(|(at, _)| *at == index).map_or(before, |(_, after)| after));
            let differs = |at: &usize| shape.number.show(own[*at]) != shape.number.show(others[*at]);
            match (0..own.len()).find(differs) {
                Some(at @ 16..) => parts.push(format!("{name}[{at}] = {}", shape.number.show(own[at]))),
                Some(_) => parts.push(format!("{name} = {}", shape.number.show_all(own))),
                None => {}
            }
        }
        if self.output != other.output {
            parts.push(format!("stdout = {:?}", self.output.chars().take(200).collect::<String>()));
        }
        parts.join(", ")
    }
}
