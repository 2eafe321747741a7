//! What an expression can ask of a run, and of the program at one of its passes.

use super::code::{self, COUNTS, figure};
use super::value::{Code, Outcome, RunAt, Value, no_member};
use crate::errors::unknown;
use optbook_base::{OrderedSet, Outcome as Verdict, Remark};
use optbook_lab::PASSES;
use optbook_lab::report::{LinkedSymbol, Pass};

const MEMBERS: [&str; 17] = [
    "result",
    "stdout",
    "exit_code",
    "version",
    "at(16)",
    "ir",
    "before(\"licm\")",
    "after(\"licm\")",
    "remark(\"licm\", \"hoisted\")",
    "done(\"licm\")",
    "refused(\"licm\")",
    "has(\"f\")",
    "kept(\"f\")",
    "dropped(\"f\")",
    "size(\"f\")",
    "kept_bytes",
    "dropped_bytes",
];

impl<'a> RunAt<'a> {
    pub fn member(self, name: &str, arguments: &[Value]) -> Outcome<Value<'a>> {
        let report = self.report;
        let remarks = |pass: &str, is_wanted: &dyn Fn(&Remark) -> bool| {
            self.own_compiler()?;
            // Otherwise a misspelt pass would make `not ...done("lcim")` true for ever.
            let names =
                || PASSES.iter().map(|pass| pass.name).chain(report.remarks.iter().map(|remark| remark.pass.as_str()));
            if !names().any(|name| name == pass) {
                return Err(unknown("pass", pass, names().collect::<OrderedSet<_>>()));
            }
            Outcome::Ok(Value::count(
                report.remarks.iter().filter(|remark| remark.pass == pass && is_wanted(remark)).count(),
            ))
        };
        let own_bytes = |kept: bool| {
            let symbols =
                report.link_map.iter().filter(|symbol| !symbol.is_library && symbol.address.is_some() == kept);
            Value::Number(symbols.map(|symbol| symbol.size).sum::<u64>() as f64)
        };
        Ok(match (name, arguments) {
            (_, []) if self.measured.block.runs && COUNTS.contains(&name) => {
                Value::Number(figure(&report.counts, name).unwrap_or(0) as f64)
            }
            ("result", []) => Value::Text(report.result.clone().ok_or("this run has no call with a value")?),
            ("stdout", []) => Value::Text(report.stdout.clone()),
            ("exit_code", []) => Value::Number(report.exit_code.into()),
            ("version", []) => Value::Text(version(&report.compiler).to_owned()),
            ("at", [Value::Number(n)]) => Value::Run(self.at(*n as u64)?),
            ("ir", []) => {
                self.own_compiler()?;
                Value::Text(self.measured.shown_ir(self.run, &report.ir.as_ref().ok_or("this run has no IR")?.after))
            }
            ("before" | "after", [Value::Text(pass), rest @ ..]) if rest.len() < 2 => {
                let index = self.pass_index(pass, rest.first().map_or(Ok(1.0), Value::number)? as usize)?;
                Value::Pass(self, &report.passes[index.saturating_sub(usize::from(name == "before"))])
            }
            ("remark", [Value::Text(pass), Value::Text(kind)]) => remarks(pass, &|remark| remark.kind == *kind)?,
            ("done", [Value::Text(pass)]) => remarks(pass, &|remark| remark.outcome == Verdict::Done)?,
            ("refused", [Value::Text(pass)]) => remarks(pass, &|remark| remark.outcome == Verdict::Refused)?,
            ("has", [Value::Text(name)]) => Value::Truth(report.function(name).is_some()),
            ("kept", [Value::Text(name)]) => Value::Truth(self.symbol(name)?.address.is_some()),
            ("dropped", [Value::Text(name)]) => Value::Truth(self.symbol(name)?.address.is_none()),
            ("size", [Value::Text(name)]) => Value::Number(self.symbol(name)?.size as f64),
            ("kept_bytes", []) => own_bytes(true),
            ("dropped_bytes", []) => own_bytes(false),
            _ => {
                let parts = self.measured.listed(&self.run.variant, report).into_iter().map(Code::whole).collect();
                let known = [&COUNTS[..], &MEMBERS, &code::MEMBERS].concat();
                Code { of: self, parts }.member(name, arguments)?.ok_or_else(|| no_member(name, &known))?
            }
        })
    }

    pub fn pass_member(self, pass: &Pass, name: &str, arguments: &[Value]) -> Outcome<Value<'a>> {
        let counts = &COUNTS[..4];
        match (name, arguments) {
            ("ir", []) => Ok(Value::Text(self.measured.shown_ir(self.run, &pass.ir))),
            ("bytes", []) => Ok(Value::Number(pass.code_size as f64)),
            (_, []) if counts.contains(&name) => Ok(Value::Number(figure(&pass.counts, name).unwrap_or(0) as f64)),
            _ => Err(no_member(name, &[counts, &["ir", "bytes"]].concat())),
        }
    }

    pub fn at(self, n: u64) -> Outcome<RunAt<'a>> {
        let found = self.run.by_size.iter().find(|(size, _)| *size == n);
        let (_, report) =
            found.ok_or_else(|| format!("{n} is not among the block's sizes, {:?}", self.measured.block.sizes))?;
        Ok(RunAt { report, ..self })
    }

    fn own_compiler(self) -> Outcome<()> {
        self.run
            .variant
            .peer
            .map_or(Ok(()), |peer| Err(format!("only {peer}'s assembly is recorded, not its IR or remarks")))
    }

    fn pass_index(self, name: &str, occurrence: usize) -> Outcome<usize> {
        self.own_compiler()?;
        let passes = &self.report.passes;
        let mut indices = (0..passes.len()).filter(|&index| passes[index].name == name);
        indices.nth(occurrence.saturating_sub(1)).ok_or_else(|| {
            let names: Vec<&str> = passes.iter().map(|pass| pass.name.as_str()).collect();
            format!("`{name}` does not change this code (that often); these do: {}", names.join(", "))
        })
    }

    fn symbol(self, name: &str) -> Outcome<&'a LinkedSymbol> {
        let map = &self.report.link_map;
        let own = map.iter().filter(|symbol| !symbol.is_library).map(|symbol| symbol.name.as_str());
        map.iter().find(|symbol| symbol.name == name).ok_or_else(|| unknown("symbol in the link map", name, own))
    }
}

/// The `12.2.0` of `gcc (Debian 12.2.0-14) 12.2.0`.
pub fn version(compiler: &str) -> &str {
    let is_version = |word: &&str| word.contains('.') && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    compiler.split(' ').find(is_version).unwrap_or(compiler)
}
