//! What the tests on the way to a loop have shown.

use super::{Induction, Reading, Sum};
use crate::values::conditions::implied;
use crate::values::shape::{Shape, shape};
use optbook_ir::{BinaryOp, CastOp, Function, Op, Predicate, Value, fold};
use smallvec::SmallVec;

/// How many blocks back tests are looked for.
const FARTHEST: usize = 24;

/// Conditions, each with its outcome, that hold whenever the loop is entered.
pub struct Guards(SmallVec<[(Value, bool); 8]>);

impl Guards {
    pub fn of(function: &Function, induction: &Induction) -> Guards {
        let this = induction.this;
        let (mut guards, mut block) = (Guards(SmallVec::new()), this.preheader);
        for _ in 0..FARTHEST {
            let &[from] = function.predecessors(block) else {
                // An earlier loop may have been copied since the dominators were found, so it is stepped over.
                let mut above = this.dominators.parent(block);
                while let Some(other) = above.and_then(|at| this.loops.innermost(at)) {
                    if this.loops.contains(other, this.header) {
                        break;
                    }
                    above = this.dominators.parent(this.loops.header(other));
                }
                let Some(above) = above.filter(|&above| !function.is_block_removed(above)) else { break };
                block = above;
                continue;
            };
            let branch = &function[function.terminator(from)];
            if branch.op == Op::Branch && branch.blocks[0] != branch.blocks[1] {
                guards.add(function, branch.operands[0], branch.blocks[0] == block);
            }
            block = from;
        }
        guards
    }

    fn add(&mut self, function: &Function, condition: Value, truth: bool) {
        match (shape(function, condition), truth) {
            (Shape::Binary(BinaryOp::And, a, b), true) | (Shape::Binary(BinaryOp::Or, a, b), false) => {
                self.0.extend([(a, truth), (b, truth)]);
            }
            _ => self.0.push((condition, truth)),
        }
    }

    /// The values that the tests compare.
    pub fn operands<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Value> + 'a {
        self.comparisons(function).flat_map(|(_, left, right)| [left, right])
    }

    fn comparisons<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = (Predicate, Value, Value)> + 'a {
        self.0.iter().filter_map(|&(condition, truth)| match shape(function, condition) {
            Shape::Compare(predicate, a, b) => Some((if truth { predicate } else { predicate.inverse() }, a, b)),
            _ => None,
        })
    }

    /// Whether `left predicate right` is sure to hold.
    pub fn prove(&self, function: &Function, induction: &Induction, test: (Predicate, Value, Value)) -> bool {
        let (predicate, left, right) = test;
        if let Some(truth) = fold::compare(predicate, left, right) {
            return truth;
        }
        let test = if matches!(left, Value::Int(..)) { (predicate.swapped(), right, left) } else { test };
        if self.0.iter().any(|&(known, truth)| implied(function, known, truth, test) == Some(true)) {
            return true;
        }
        // Sign extension keeps both orders, so a test of the narrow value will do.
        if let (predicate, wide, Value::Int(_, number)) = test
            && let Shape::Cast(CastOp::SExt, narrow) = shape(function, wide)
            && let limit = Value::int(function.type_of(narrow), number)
            && limit.signed() == Some(number)
        {
            return self.prove(function, induction, (predicate, narrow, limit));
        }
        // `n > 1` shows that `n - 1 > 0`.
        let Some(wanted) = margin(function, induction, test) else { return false };
        let alike = self.comparisons(function).filter(|known| known.0.is_signed() == predicate.is_signed());
        let margins = alike.filter_map(|known| margin(function, induction, known));
        margins.chain([Sum::default()]).any(|known| wanted.minus(&known).as_number().is_some_and(|spare| spare >= 0))
    }
}

/// A number that is not negative exactly when an ordering of two narrow values holds.
fn margin(
    function: &Function,
    induction: &Induction,
    (predicate, left, right): (Predicate, Value, Value),
) -> Option<Sum> {
    use Predicate::*;
    let (low, high, gap) = match predicate {
        _ if function.type_of(left).bits() == 64 => return None,
        Eq | Ne => return None,
        Slt | Ult => (left, right, 1),
        Sle | Ule => (left, right, 0),
        Sgt | Ugt => (right, left, 1),
        Sge | Uge => (right, left, 0),
    };
    let reading = if predicate.is_signed() { Reading::Signed } else { Reading::Unsigned };
    let number = |value| Some(induction.read(function, value, reading)?.start);
    Some(number(high)?.minus(&number(low)?).minus(&Sum::number(gap)))
}
