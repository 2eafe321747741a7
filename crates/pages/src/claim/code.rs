//! What an expression can ask of machine code.

use super::value::{Code, Outcome, Value};
use optbook_lab::report::{Counts, Function, Row};

pub const COUNTS: [&str; 11] = [
    "instructions",
    "reads",
    "writes",
    "accesses",
    "branches",
    "taken",
    "mispredictions",
    "data_misses",
    "instruction_misses",
    "last_level_misses",
    "cycles",
];

pub const MEMBERS: [&str; 13] = [
    "function(\"f\")",
    "loop",
    "line(4)",
    "length",
    "bytes",
    "iterations",
    "uses(\"imul\")",
    "count(\"imul\")",
    "executed(\"imul\")",
    "contains(\"text\")",
    "calls",
    "frame",
    "loops",
];

/// One of [`COUNTS`].
pub fn figure(counts: &Counts, name: &str) -> Option<u64> {
    Some(match name {
        "instructions" => counts.instructions,
        "reads" => counts.reads,
        "writes" => counts.writes,
        "accesses" => counts.reads + counts.writes,
        "branches" => counts.branches,
        "taken" => counts.taken,
        "mispredictions" => counts.mispredictions,
        "data_misses" => counts.data_misses,
        "instruction_misses" => counts.instruction_misses,
        "last_level_misses" => counts.last_level_misses,
        "cycles" => counts.cycles,
        _ => return None,
    })
}

impl<'a> Code<'a> {
    pub fn whole(function: &'a Function) -> (&'a Function, Vec<usize>) {
        (function, (0..function.rows.len()).collect())
    }

    fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.parts.iter().flat_map(|(function, rows)| rows.iter().map(|&row| &function.rows[row]))
    }

    /// `None` if code has no such member.
    pub fn member(&self, name: &str, arguments: &[Value]) -> Outcome<Option<Value<'a>>> {
        let sum = |figure: &dyn Fn(&Row) -> u64| Value::Number(self.rows().map(figure).sum::<u64>() as f64);
        let needs_a_run = COUNTS.contains(&name) || ["iterations", "executed"].contains(&name);
        if needs_a_run && !self.of.measured.block.runs {
            return Err(format!("`.{name}` needs a run, but the block has `run=no`"));
        }
        Ok(Some(match (name, arguments) {
            (_, []) if COUNTS.contains(&name) => sum(&|row| figure(&row.counts, name).unwrap_or(0)),
            ("function", [Value::Text(name)]) => {
                let function = self.of.report.function(name).ok_or_else(|| format!("`{name}` has no code here"))?;
                Value::Code(Code { of: self.of, parts: vec![Code::whole(function)] })
            }
            ("loop", []) => Value::Code(self.hottest_loop()?),
            ("line", [Value::Number(line)]) => Value::Code(self.line(*line as u32)),
            ("length", []) => Value::count(self.rows().count()),
            ("bytes", []) => sum(&|row| row.bytes.len() as u64),
            ("iterations", []) => Value::Number(self.rows().next().map_or(0, |row| row.counts.instructions) as f64),
            ("uses", [Value::Text(pattern)]) => Value::Truth(self.rows().any(|row| has_mnemonic(row, pattern))),
            ("count", [Value::Text(pattern)]) => sum(&|row| has_mnemonic(row, pattern).into()),
            ("executed", [Value::Text(pattern)]) => {
                sum(&|row| row.counts.instructions * u64::from(has_mnemonic(row, pattern)))
            }
            ("contains", [Value::Text(text)]) => {
                Value::Truth(self.rows().any(|row| row.att.replace(' ', "").contains(&text.replace(' ', ""))))
            }
            ("calls", []) => Value::Truth(self.rows().any(|row| has_mnemonic(row, "call"))),
            ("calls", [Value::Text(name)]) => {
                Value::Truth(self.rows().any(|row| row.callee.is_some_and(|to| to == *name)))
            }
            ("frame", []) => Value::Truth(self.parts.iter().any(|(function, _)| function.has_frame)),
            ("loops", []) => Value::count(self.parts.iter().map(|(function, rows)| loops(function, rows)).sum()),
            _ => return Ok(None),
        }))
    }

    fn hottest_loop(&self) -> Outcome<Code<'a>> {
        let cost = |function: &&Function| -> u64 {
            function.hottest_loop.iter().map(|&row| function.rows[row].counts.instructions).sum()
        };
        let with_loops = self.parts.iter().map(|part| part.0).filter(|function| !function.hottest_loop.is_empty());
        let function = with_loops.rev().max_by_key(cost).ok_or("this code has no loop that ran")?;
        Ok(Code { of: self.of, parts: vec![(function, function.hottest_loop.clone())] })
    }

    fn line(&self, line: u32) -> Code<'a> {
        let snippet = &self.of.measured.block.snippet;
        let is_on_line =
            |row: &Row| row.place.and_then(|place| snippet.shown_line(place)).is_some_and(|at| at.1 == line);
        let mut code = self.clone();
        for (function, rows) in &mut code.parts {
            rows.retain(|&row| is_on_line(&function.rows[row]));
        }
        code
    }
}

/// `pattern` is mnemonics joined by `|`. Each is AT&T's or Intel's, or a prefix with `*`.
fn has_mnemonic(row: &Row, pattern: &str) -> bool {
    let names = [&row.att, &row.intel].map(|text| text.split(' ').next().unwrap_or_default());
    pattern.split('|').any(|wanted| match wanted.strip_suffix('*') {
        Some(prefix) => names.iter().any(|name| name.starts_with(prefix)),
        None => names.contains(&wanted) || row.mnemonic == wanted,
    })
}

/// How many blocks among `rows` head a loop: a depth-first walk reaches them again while still inside them.
fn loops(function: &Function, rows: &[usize]) -> usize {
    let mut successors = vec![Vec::new(); function.blocks.len()];
    for edge in &function.edges {
        successors[edge.from].push(edge.to);
    }
    let mut is_seen = vec![false; function.blocks.len()];
    let (mut is_open, mut is_header) = (is_seen.clone(), is_seen.clone());
    let mut path: Vec<usize> = (0..function.blocks.len()).take(1).collect();
    while let Some(&block) = path.last() {
        (is_seen[block], is_open[block]) = (true, true);
        match successors[block].pop() {
            Some(next) if !is_seen[next] => path.push(next),
            Some(next) => is_header[next] |= is_open[next],
            None => {
                is_open[block] = false;
                path.pop();
            }
        }
    }
    function
        .blocks
        .iter()
        .zip(is_header)
        .filter(|(block, is_header)| *is_header && rows.contains(&block.rows.start))
        .count()
}
