//! The inliner's cost model: how much longer the caller would get, and how much is allowed.

use crate::Level;
use crate::scalar::sccp::evaluate;
use cranelift_entity::EntitySet;
use optbook_ir::analysis::reverse_postorder;
use optbook_ir::{Block, CastOp, Function, Inlining, Inst, Instruction, Intrinsic, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// How often a call is expected to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Cold,
    Plain,
    InLoop,
    /// A profile shows it to be among the busiest.
    Hot,
}

// ANCHOR: inline_limit
/// By how many instructions the caller may grow.
pub fn limit(level: Level, inlining: Inlining, site: Site) -> i32 {
    let base = match level {
        _ if site == Site::Cold => 0,
        Level::O0 | Level::Og | Level::Os => 0,
        Level::O1 => 8,
        Level::O2 => 30,
        Level::O3 => 50,
    };
    let for_keyword = if inlining == Inlining::Hinted { 2 } else { 1 };
    let for_site = match site {
        Site::Cold | Site::Plain => 1,
        Site::InLoop => 2,
        Site::Hot => 8,
    };
    base * for_keyword * for_site
}
// ANCHOR_END: inline_limit

/// About how many machine instructions this becomes.
fn weight(instruction: &Instruction) -> i32 {
    match instruction.op {
        Op::Phi | Op::Jump | Op::Return | Op::Unreachable | Op::Alloca { .. } | Op::Extract(_) => 0,
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) | Op::Intrinsic(Intrinsic::IsConstant) => 0,
        Op::PtrAdd { scale: 1 | 2 | 4 | 8 } => 0,
        Op::Call | Op::Switch | Op::Intrinsic(_) => instruction.operands.len() as i32 + 1,
        _ => 1,
    }
}

pub fn size(function: &Function) -> i32 {
    function.all_insts().map(|inst| weight(&function[inst])).sum()
}

/// A function, measured once for all its calls.
pub struct Callee {
    order: Vec<Block>,
    pub size: i32,
    /// The bytes of its stack slots.
    pub frame: u64,
    /// It has a frame that cannot become part of another.
    pub needs_own_frame: bool,
}

impl Callee {
    pub fn measure(function: &Function) -> Callee {
        let needs_own_frame = function.all_insts().any(|inst| {
            matches!(function[inst].op, Op::DynamicAlloca | Op::Intrinsic(Intrinsic::VaStart))
                || returns_twice(&function[inst])
        });
        Callee { order: reverse_postorder(function), size: size(function), frame: frame(function), needs_own_frame }
    }

    // ANCHOR: inline_cost
    /// The callee's size as it would be in this call, less the call's own. Whatever the call's constant arguments
    /// decide is free, as are the blocks that they rule out, and accesses to the caller's local variables.
    /// Counting stops once it is past `enough`.
    pub fn growth(&self, function: &Function, caller: &Function, call: Inst, enough: i32) -> i32 {
        let arguments = || (0..).map(Value::Param).zip(caller[call].arguments().iter().copied());
        let is_slot =
            |value: Value| matches!(caller.definition(value), Some(Instruction { op: Op::Alloca { .. }, .. }));
        let mut constants: FxHashMap<Value, Value> =
            arguments().filter(|(_, argument)| argument.is_constant()).collect();
        let mut locals: FxHashSet<Value> =
            arguments().filter(|&(_, argument)| is_slot(argument)).map(|(param, _)| param).collect();
        let mut reached = EntitySet::with_capacity(function.block_capacity());
        reached.insert(function.entry());
        let mut growth = -weight(&caller[call]);
        for &block in &self.order {
            if !reached.contains(block) || growth > enough {
                continue;
            }
            for inst in function.insts(block) {
                let instruction = &function[inst];
                let known = |value: &Value| constants.get(value).copied().unwrap_or(*value);
                let operands: SmallVec<[Value; 4]> = instruction.operands.iter().map(known).collect();
                if let Some(target) = operands.first().and_then(|&tested| instruction.target_for(tested)) {
                    reached.insert(target);
                } else if let Some(constant) = predict(instruction, &operands) {
                    constants.insert(inst.into(), constant);
                } else if matches!(instruction.op, Op::PtrAdd { .. })
                    && locals.contains(&operands[0])
                    && operands[1].is_constant()
                {
                    locals.insert(inst.into());
                } else if !instruction.address().is_some_and(|address| locals.contains(&address)) {
                    growth += weight(instruction);
                    reached.extend(instruction.blocks.iter().copied().filter(|_| instruction.op != Op::Phi));
                }
            }
        }
        growth
    }
    // ANCHOR_END: inline_cost
}

/// A `__builtin_constant_p` that these operands do not prove will most likely be 0 in the end.
fn predict(instruction: &Instruction, operands: &[Value]) -> Option<Value> {
    let is_question = instruction.op == Op::Intrinsic(Intrinsic::IsConstant);
    operands
        .first()
        .filter(|first| first.is_constant())
        .and_then(|_| evaluate(instruction, operands, None))
        .or(is_question.then_some(Value::FALSE))
}

pub fn frame(function: &Function) -> u64 {
    let bytes = |inst: Inst| if let Op::Alloca { size, .. } = function[inst].op { size.into() } else { 0 };
    function.insts(function.entry()).map(bytes).sum()
}

/// After a `longjmp`, such a call returns again, into a frame that must still be there.
pub fn returns_twice(instruction: &Instruction) -> bool {
    instruction.callee().is_some_and(|name| matches!(name.as_str(), "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp"))
}
