//! Machine code, row by row, with the help that each part of an instruction offers.

use super::Speech;
use crate::measure::{Measured, Run};
use minijinja::Value;
use minijinja::value::Serde;
use optbook_base::{Message, OrderedSet};
use optbook_lab::reference;
use optbook_lab::report::{Function, Row};
use serde::Serialize;

/// A figure's help texts, each stored once. Tokens refer to them by index.
pub struct Helps<'a> {
    speech: &'a Speech<'a>,
    texts: OrderedSet<String>,
}

impl<'a> Helps<'a> {
    pub fn new(speech: &'a Speech<'a>) -> Helps<'a> {
        Helps { speech, texts: OrderedSet::default() }
    }

    fn add(&mut self, message: &Message) -> usize {
        self.texts.insert_full(self.speech.product.say(message)).0
    }

    pub fn finish(self) -> Vec<String> {
        self.texts.into_iter().collect()
    }
}

#[derive(Serialize)]
struct FunctionView<'a> {
    name: &'a str,
    rows: Vec<RowView<'a>>,
}

#[derive(Serialize)]
struct RowView<'a> {
    label: Option<&'a str>,
    address: String,
    /// The file's index and the line's number.
    line: Option<(usize, u32)>,
    count: u64,
    reads: u64,
    writes: u64,
    /// Data misses, instruction misses, mispredictions and cycles.
    models: [u64; 4],
    /// Its count as a percentage of the listing's highest.
    heat: u64,
    is_in_loop: bool,
    att: Vec<Token<'a>>,
    intel: Vec<Token<'a>>,
    bytes: Vec<ByteGroup>,
    relocation: Option<String>,
    note: String,
}

/// Text, its class in the style sheet, and the index of its help.
type Token<'a> = (&'a str, &'static str, Option<usize>);

#[derive(Serialize)]
struct ByteGroup {
    hex: String,
    /// What the program changed the bytes to, if it did.
    patched: Option<String>,
    is_relocated: bool,
    help: Option<usize>,
}

pub fn functions(measured: &Measured, run: &Run, helps: &mut Helps) -> Value {
    let mut functions = measured.listed(&run.variant, &run.report);
    // The player must be able to point at every step, also in functions that the block does not ask for.
    for step in run.report.steps.iter().flat_map(|steps| &steps.steps) {
        let visited = run.report.row(step.address).map(|(function, _)| function);
        functions.extend(visited.filter(|visited| !functions.iter().any(|listed| listed.address == visited.address)));
    }
    let rows = functions.iter().flat_map(|function| &function.rows);
    let hottest = rows.map(|row| row.counts.instructions).max().unwrap_or(0).max(1);
    let mut view = |function: &Function| {
        let rows = (0..function.rows.len()).map(|index| row(measured, function, index, hottest, helps)).collect();
        Value::from(Serde(FunctionView { name: function.name.as_str(), rows }))
    };
    functions.into_iter().map(&mut view).collect()
}

/// In characters, for the style sheet to judge whether the notes fit beside the instructions.
pub fn longest_instruction(measured: &Measured) -> Value {
    let functions = || measured.runs.iter().flat_map(|run| measured.listed(&run.variant, &run.report));
    let longest =
        |length: fn(&Row) -> usize| functions().flat_map(|function| &function.rows).map(length).max().unwrap_or(0);
    minijinja::context! { att => longest(|row| row.att.len()), intel => longest(|row| row.intel.len()) }
}

fn row<'a>(measured: &Measured, function: &'a Function, index: usize, hottest: u64, helps: &mut Helps) -> RowView<'a> {
    let row = &function.rows[index];
    let counts = &row.counts;
    let mnemonic = reference::summary(&row.mnemonic).map(|summary| helps.add(&summary));
    let operands: Vec<_> = row.operands.iter().map(|operand| (operand, helps.add(&operand.meaning))).collect();
    RowView {
        label: row.label.as_deref(),
        address: format!("{:x}", row.address),
        line: row.place.and_then(|place| measured.block.snippet.shown_line(place)),
        count: counts.instructions,
        reads: counts.reads,
        writes: counts.writes,
        models: [counts.data_misses, counts.instruction_misses, counts.mispredictions, counts.cycles],
        heat: (counts.instructions * 100).div_ceil(hottest),
        is_in_loop: function.hottest_loop.contains(&index),
        att: tokens(
            &row.att,
            mnemonic,
            operands.iter().map(|(operand, help)| (&*operand.att, class(&operand.att), *help)),
        ),
        intel: tokens(
            &row.intel,
            mnemonic,
            operands.iter().rev().map(|(operand, help)| (&*operand.intel, class(&operand.att), *help)),
        ),
        bytes: byte_groups(row, helps),
        relocation: row.relocation.as_ref().map(|part| helps.speech.product.say(&part.meaning)),
        note: helps.speech.product.say(&row.note),
    }
}

fn class(att_operand: &str) -> &'static str {
    match att_operand.as_bytes().first() {
        _ if att_operand.contains('(') => "ob-m",
        Some(b'%') => "ob-v",
        Some(b'$') => "ob-n",
        _ => "ob-p",
    }
}

/// Cuts an instruction into its mnemonic, its operands and the text between them.
fn tokens<'a>(
    text: &'a str,
    mnemonic: Option<usize>,
    operands: impl Iterator<Item = (&'a str, &'static str, usize)>,
) -> Vec<Token<'a>> {
    let (name, mut rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
    let mut tokens = vec![(name, "ob-o", mnemonic)];
    for (operand, class, help) in operands.filter(|(operand, ..)| !operand.is_empty()) {
        if let Some((before, after)) = rest.split_once(operand) {
            tokens.extend([(before, "", None), (operand, class, Some(help))]);
            rest = after;
        }
    }
    tokens.push((rest, "", None));
    tokens
}

fn byte_groups(row: &Row, helps: &mut Helps) -> Vec<ByteGroup> {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
    let mut groups = Vec::new();
    let mut start = 0;
    while start < row.bytes.len() {
        let part = row.encoding.iter().find(|part| part.bytes.contains(&start));
        let range = start..part.map_or(start + 1, |part| part.bytes.end.min(row.bytes.len()));
        let bytes = &row.bytes[range.clone()];
        groups.push(ByteGroup {
            hex: hex(bytes),
            patched: row.patched.as_ref().and_then(|new| new.get(range.clone())).filter(|new| *new != bytes).map(hex),
            is_relocated: row.relocation.as_ref().is_some_and(|part| part.bytes.contains(&start)),
            help: part.map(|part| helps.add(&part.meaning)),
        });
        start = range.end;
    }
    groups
}
