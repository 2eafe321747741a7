//! The loads and stores of a loop, and whether they may be done for several iterations at once.
//!
//! A vector loop does its first access for all lanes, then its second, and so on. That changes the order of two
//! accesses only when the later one touches what the earlier one will touch in one of the next few iterations.

use super::Refusal;
use crate::loops::induction::{Induction, Sum};
use optbook_ir::analysis::{Aliases, Location};
use optbook_ir::{Function, Inst, Op};

const MOST_CHECKS: usize = 10;

pub struct Access {
    pub inst: Inst,
    /// Its address in the first iteration.
    pub start: Sum,
    /// The size of its element, negated in a loop that goes backward.
    pub stride: i64,
}

/// What must hold at run time for the vector loop to be right.
#[derive(PartialEq)]
pub enum Check {
    /// `distance` must not be from 1 to `span - 1`.
    Distance { distance: Sum, span: i64 },
    /// Two runs of elements of different sizes, each a start and a stride, must have no byte in common.
    Apart([(Sum, i64); 2]),
}

/// The loop's accesses in order. Each must move from one element to the next, and all in one direction.
pub fn accesses(function: &Function, induction: &Induction) -> Result<Vec<Access>, Refusal> {
    let mut found: Vec<Access> = Vec::new();
    for inst in induction.this.insts(function) {
        let instruction = &function[inst];
        let (address, ty) = match instruction.op {
            Op::Load(access) if !access.volatile => (instruction.operands[0], instruction.ty),
            Op::Store(access) if !access.volatile => {
                (instruction.operands[1], function.type_of(instruction.operands[0]))
            }
            op if op.is_pure() || op.is_terminator() || op == Op::Phi => continue,
            _ => return Err(Refusal::Operation(inst)),
        };
        let address = induction.affine(function, address).ok_or(Refusal::Stride(inst))?;
        let is_next_element = |stride: &i64| {
            stride.unsigned_abs() == u64::from(ty.bytes())
                && found.first().is_none_or(|first| first.stride.signum() == stride.signum())
        };
        let refusal = if address.step.is_zero() { Refusal::Dependence(inst) } else { Refusal::Stride(inst) };
        let stride = address.step.as_number().filter(is_next_element).ok_or(refusal)?;
        found.push(Access { inst, start: address.start, stride });
    }
    Ok(found)
}

// ANCHOR: overlap_checks
pub fn overlap_checks(
    function: &Function,
    accesses: &[Access],
    lanes: u8,
    aliases: &Aliases,
) -> Result<Vec<Check>, Refusal> {
    let mut checks = Vec::new();
    for (index, later) in accesses.iter().enumerate() {
        for earlier in accesses[..index].iter().filter(|earlier| may_conflict(function, earlier, later, aliases)) {
            let distance = later.start.minus(&earlier.start).times(later.stride.signum());
            let span = later.stride.abs() * i64::from(lanes);
            let check = match distance.as_number() {
                _ if earlier.stride != later.stride => {
                    Check::Apart([earlier, later].map(|access| (access.start.clone(), access.stride)))
                }
                Some(bytes) if (1..span).contains(&bytes) => return Err(Refusal::Dependence(later.inst)),
                Some(_) => continue,
                None => Check::Distance { distance, span },
            };
            if !checks.contains(&check) {
                checks.push(check);
            }
            if checks.len() > MOST_CHECKS {
                return Err(Refusal::NoGain);
            }
        }
    }
    Ok(checks)
}
// ANCHOR_END: overlap_checks

fn may_conflict(function: &Function, a: &Access, b: &Access, aliases: &Aliases) -> bool {
    let locations = Location::of(function, a.inst).zip(Location::of(function, b.inst));
    (function[a.inst].op.has_effect() || function[b.inst].op.has_effect())
        && locations.is_none_or(|(a, b)| aliases.may_ever_overlap(function, &a, &b))
}
