//! A function's rows: each instruction with its text, place, counts and note.

use crate::code_map::{Annotated, CodeMap, PlacedFunction};
use crate::explain::{Narrator, Subject, encoding, operand_help};
use crate::report::{EncodingPart, Function, Row};
use crate::{parameters, reference};
use iced_x86::{FlowControl, Instruction, MemorySize, Mnemonic, OpKind, Register};
use optbook_asm::{Formatter, Reference, Syntax, Target};
use optbook_base::{Symbol, message};
use optbook_machine::Outcome;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub struct Lister<'a> {
    code: &'a CodeMap,
    outcome: Option<&'a Outcome>,
    formatters: [Formatter; 2],
    /// Labels are numbered afresh, so that the same code reads the same whatever else its file holds.
    labels_so_far: usize,
}

/// The instruction at `address` in AT&T syntax.
pub fn plain_text(code: &CodeMap, address: u64) -> String {
    Formatter::new(Syntax::Att).decoded(&code.decode(address).0, |address| code.symbol_text(address)).to_string()
}

impl<'a> Lister<'a> {
    pub fn new(code: &'a CodeMap, outcome: Option<&'a Outcome>) -> Self {
        Lister { code, outcome, formatters: [Syntax::Att, Syntax::Intel].map(Formatter::new), labels_so_far: 0 }
    }

    pub fn list(&mut self, placed: &PlacedFunction, function: &mut Function) {
        let decode = |address: u64| placed.addresses.contains(&address).then(|| self.code.decode(address).0);
        let next = |previous: &Instruction| decode(previous.ip() + previous.len().max(1) as u64);
        let instructions: Vec<Instruction> = std::iter::successors(decode(placed.addresses.start), next).collect();
        let labels = self.labels(placed, &instructions);
        let parameters = self
            .code
            .listed(placed)
            .map(|(listing, listed)| parameters::in_registers(&listed.function.variables, &listing.types));
        let mut narrator =
            Narrator::new(parameters.into_iter().flatten().map(|(register, _, variable)| (register, variable.name)));
        function.rows =
            instructions.iter().map(|instruction| self.row(placed, instruction, &labels, &mut narrator)).collect();
        function.has_frame = instructions
            .iter()
            .any(|instruction| instruction.mnemonic() == Mnemonic::Push || instruction.op0_register() == Register::RSP);
        super::flow::add_graph(function, &instructions, self.outcome.map_or(&[], |outcome| &outcome.edges));
    }

    /// The names of the places that the function jumps to, directly or through a table.
    fn labels(&mut self, placed: &PlacedFunction, instructions: &[Instruction]) -> BTreeMap<u64, String> {
        let start = placed.addresses.start;
        let listed = self.code.listed(placed).map_or(&[][..], |(_, listed)| &listed.labels);
        let mut written = FxHashMap::default();
        let jumps = instructions.iter().filter(|instruction| !instruction.is_call_near());
        let mut targets: Vec<u64> = jumps.map(Instruction::near_branch_target).collect();
        let has_table =
            instructions.iter().any(|instruction| instruction.flow_control() == FlowControl::IndirectBranch);
        for (offset, label) in listed {
            let address = start + u64::from(*offset);
            let follows_jump = instructions.iter().any(|before| before.next_ip() == address && leaves(before));
            targets.extend((has_table && follows_jump).then_some(address));
            if let Target::Symbol(name) = label
                && !name.starts_with(".L")
                && *offset != 0
            {
                written.insert(address, name.to_string());
            }
        }
        targets.retain(|target| placed.addresses.contains(target));
        targets.sort_unstable();
        targets.dedup();
        let name = |target| {
            self.labels_so_far += 1;
            (target, written.remove(&target).unwrap_or_else(|| format!(".L{}", self.labels_so_far)))
        };
        targets.into_iter().map(name).collect()
    }

    fn row(
        &mut self,
        placed: &PlacedFunction,
        instruction: &Instruction,
        labels: &BTreeMap<u64, String>,
        narrator: &mut Narrator,
    ) -> Row {
        let (code, address) = (self.code, instruction.ip());
        let (_, bytes, constants) = code.decode(address);
        let annotated = code.annotated(address);
        let origin = annotated.map(|annotated| annotated.instruction.annotation.origin).unwrap_or_default();
        let target = (instruction.op0_kind() == OpKind::NearBranch64).then(|| instruction.near_branch_target());
        let label = target.filter(|_| !instruction.is_call_near()).and_then(|target| labels.get(&target));
        let [att, intel] = self.formatters.each_mut().map(|formatter| match (annotated, label) {
            (_, Some(label)) => formatter.decoded(instruction, |_| Some(label.clone())).to_string(),
            (Some(Annotated { instruction: listed, .. }), _) => {
                let text = formatter.symbolic(instruction, listed.address.as_deref(), listed.immediate.as_deref());
                // Jump targets are numbered afresh, so the labels of constants and tables get a name of their own.
                let data = listed.address.as_deref().map(|reference| reference.target.to_string()).unwrap_or_default();
                match data.strip_prefix(".L").filter(|number| number.parse::<u32>().is_ok()) {
                    Some(number) => text.to_string().replace(&data, &format!(".LC{number}")),
                    None => text.to_string(),
                }
            }
            _ => formatter.decoded(instruction, |address| code.symbol_text(address)).to_string(),
        });
        let callee = target.filter(|_| label.is_none()).and_then(|target| callee(code, annotated, target));
        let name = |id| annotated?.variable(id).map(|variable| variable.name);
        let annotation = annotated.map(|annotated| annotated.instruction.annotation).unwrap_or_default();
        let note = narrator.note(&Subject {
            instruction,
            att: &att,
            cause: origin.cause,
            code: code.excerpt(origin.place),
            variables: annotation.operands.map(name),
            address: [annotation.base, annotation.index].map(name),
            constant: constant(code, instruction),
            is_jump_target: labels.contains_key(&address),
            callee,
        });
        let sites = self.outcome.map_or(&[][..], |outcome| &outcome.sites);
        Row {
            label: labels.get(&address).cloned(),
            address,
            bytes: bytes.into(),
            patched: self.patched(address, bytes),
            encoding: encoding(instruction, bytes, &constants),
            relocation: annotated.and_then(|annotated| relocation(annotated, address - placed.addresses.start)),
            mnemonic: reference::key(instruction),
            operands: operand_help(instruction, &att, &intel),
            att,
            intel,
            place: code.place(address),
            inlined: annotated.map(Annotated::inlined).unwrap_or_default(),
            made_by: origin.made_by,
            cause: origin.cause,
            counts: sites
                .binary_search_by_key(&address, |site| site.address)
                .map(|at| sites[at].counts)
                .unwrap_or_default(),
            note,
            callee,
        }
    }

    fn patched(&self, address: u64, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut after = bytes.to_vec();
        for patch in &self.outcome?.patches {
            for (at, &byte) in (patch.address..).zip(&patch.after) {
                after.get_mut(at.wrapping_sub(address) as usize).into_iter().for_each(|slot| *slot = byte);
            }
        }
        (after != bytes).then_some(after)
    }
}

fn constant(code: &CodeMap, instruction: &Instruction) -> Option<String> {
    let (address, size) = (instruction.ip_rel_memory_address(), instruction.memory_size());
    let is_number = instruction.is_ip_rel_memory_operand() && matches!(size, MemorySize::Float32 | MemorySize::Float64);
    let bytes =
        code.executable.bytes_from(address).filter(|_| is_number && code.executable.symbol_at(address).is_none())?;
    bytes.get(..size.size()).map(crate::value::real)
}

fn leaves(instruction: &Instruction) -> bool {
    use FlowControl::*;
    matches!(instruction.flow_control(), UnconditionalBranch | IndirectBranch | Return)
}

fn callee(code: &CodeMap, annotated: Option<Annotated>, target: u64) -> Option<Symbol> {
    match annotated.and_then(|annotated| annotated.instruction.address.as_deref()) {
        Some(Reference { target: Target::Symbol(name), .. }) => Some(*name),
        _ => code.function_at(target).map(|function| function.name),
    }
}

fn relocation(Annotated { function, instruction, .. }: Annotated, offset: u64) -> Option<EncodingPart> {
    let next = function.relocations.partition_point(|relocation| u64::from(relocation.offset) < offset);
    let relocation = function.relocations.get(next)?;
    let start = (u64::from(relocation.offset) - offset) as usize;
    let symbol = instruction.address.as_deref().or(instruction.immediate.as_deref())?;
    let meaning = message!(
        "filled in by the linker from the address of `{symbol}` ({kind})",
        symbol = symbol,
        kind = relocation.kind
    );
    (start < instruction.length.into())
        .then(|| EncodingPart { bytes: start..start + usize::from(relocation.size), meaning })
}
