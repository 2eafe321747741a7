//! Names for a function's values and blocks, in IR text and in the verifier's errors.
//!
//! A value is called after its C variable (`%i.addr`, `%i.1`) or else after its operation and id (`%add7`).
//! Removed instructions and blocks keep their turn in the numbering, so a pass renames little that it did not touch.

use crate::spelling::Spelled;
use crate::{BinaryOp, Block, CastOp, Function, Inst, Intrinsic, Op, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

#[derive(Default)]
pub(crate) struct Names {
    params: Vec<String>,
    insts: SecondaryMap<Inst, String>,
    blocks: SecondaryMap<Block, String>,
    taken: FxHashSet<String>,
    last_number: FxHashMap<String, u32>,
}

impl Names {
    pub fn new(function: &Function) -> Names {
        let mut names = Names::default();
        names.taken.extend(function.written_names.values().map(|name| name.to_string()));
        let written = |value: Value| function.written_names.get(&value).map(|name| name.to_string());
        let variable = |value: Value| function.variables.get(function.variable_of(value)?).map(|found| found.name);
        for index in 0..function.signature.params.len() as u32 {
            let param = Value::Param(index);
            let stem = variable(param).map_or_else(|| format!("arg{index}"), |name| name.to_string());
            let name = written(param).unwrap_or_else(|| names.fresh(stem));
            names.params.push(name);
        }
        for (block, node) in &function.blocks {
            let stem = if node.name.is_empty() { "block" } else { node.name.as_str() };
            let name = if names.taken.insert(stem.into()) { stem.into() } else { names.numbered(stem.into()) };
            names.blocks[block] = name;
        }
        for inst in function.insts.keys().filter(|&inst| function[inst].ty != Type::Void) {
            let name = written(inst.into()).unwrap_or_else(|| match (variable(inst.into()), function[inst].op) {
                (Some(name), Op::Alloca { .. }) => names.fresh(format!("{name}.addr")),
                (Some(name), _) => names.numbered(format!("{name}.")),
                (None, op) => names.fresh(format!("{}{}", stem(op), inst.as_u32())),
            });
            names.insts[inst] = name;
        }
        names
    }

    /// The name of a parameter or of an instruction's result, without its `%`.
    pub fn local(&self, value: Value) -> &str {
        match value {
            Value::Inst(inst) => &self.insts[inst],
            Value::Param(index) => self.params.get(index as usize).map_or("?", String::as_str),
            _ => "?",
        }
    }

    pub fn block(&self, block: Block) -> &str {
        &self.blocks[block]
    }

    /// `wanted` if it is free, and otherwise that with a number.
    pub fn fresh(&mut self, wanted: String) -> String {
        if self.taken.insert(wanted.clone()) { wanted } else { self.numbered(wanted + ".") }
    }

    fn numbered(&mut self, stem: String) -> String {
        let number = self.last_number.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = format!("{stem}{number}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// What clang would call the result, where it has a name for it.
fn stem(op: Op) -> &'static str {
    match op {
        Op::Binary(BinaryOp::FAdd) => "add",
        Op::Binary(BinaryOp::FSub) => "sub",
        Op::Binary(BinaryOp::FMul) => "mul",
        Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::FDiv) => "div",
        Op::Binary(BinaryOp::SRem | BinaryOp::URem) => "rem",
        Op::Binary(BinaryOp::LShr | BinaryOp::AShr) => "shr",
        Op::Compare(_) | Op::FCompare(_) => "cmp",
        Op::Cast(CastOp::Bitcast) => "bits",
        Op::Cast(_) => "conv",
        Op::Select => "cond",
        Op::Alloca { .. } | Op::DynamicAlloca => "tmp",
        Op::PtrAdd { .. } => "addr",
        Op::Extract(_) => "half",
        Op::Splat => "splat",
        Op::ExtractLane(_) => "lane",
        Op::InsertLane(_) => "lanes",
        Op::Intrinsic(Intrinsic::MulHigh { .. }) => "high",
        Op::Intrinsic(Intrinsic::Overflows { .. }) => "overflow",
        Op::Intrinsic(Intrinsic::Reduce(_) | Intrinsic::ReduceExtreme(_)) => "reduce",
        Op::Intrinsic(Intrinsic::RuntimeConstant) => "patched",
        Op::Intrinsic(intrinsic) => intrinsic.spelling(),
        other => other.mnemonic(),
    }
}

/// A name as it stands after `%` or `@`: in quotes unless it is plain.
pub(crate) fn identifier(name: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte);
    if name.bytes().all(plain) && name.starts_with(|first: char| !first.is_ascii_digit() && first != '-') {
        return name.into();
    }
    // Names in other scripts stay readable.
    let escape = |c: char| if c.is_ascii() { escaped(&[c as u8]) } else { c.into() };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// Bytes as they stand between quotes.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text
}
