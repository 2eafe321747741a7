//! Works out the vector operations that a loop's body becomes. The widest of them decides how many lanes there are.

use super::Refusal;
use super::flatten::{Choice, Joins};
use super::memory::Access;
use super::reduction::Reduction;
use super::widths::narrowest;
use crate::loops::canonical::Canonical;
use crate::loops::induction::{Affine, Induction};
use optbook_base::Origin;
use optbook_ir::{BinaryOp, CastOp, Function, Inst, Intrinsic, Op, Predicate, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A position in [`Plan::steps`].
pub type StepId = usize;

pub struct Step<'a> {
    pub kind: Kind<'a>,
    /// The type of one lane of its result.
    pub lane: Type,
    /// The scalar instruction that it stands for.
    pub source: Inst,
}

pub enum Kind<'a> {
    /// An invariant in every lane. An integer is first sign-extended or cut to the lane's width.
    Splat(Value),
    /// The values of an induction variable in successive iterations.
    Series(Box<Affine>),
    Partial(Reduction),
    Load(&'a Access),
    Store(&'a Access, StepId),
    Operation(Op, SmallVec<[StepId; 3]>),
}

pub struct Plan<'a> {
    pub steps: Vec<Step<'a>>,
    pub lanes: u8,
    pub is_backward: bool,
    /// Each reduction's `Partial` step and its next value.
    pub reductions: Vec<(Reduction, StepId, StepId)>,
    /// The other values that are used after the loop, unless they are induction variables.
    pub last_values: Vec<(Inst, StepId)>,
}

type Planned = Result<StepId, Refusal>;

struct Planner<'a, 'f> {
    function: &'f Function,
    induction: &'f Induction<'f>,
    joins: &'f Joins,
    steps: Vec<Step<'a>>,
    planned: FxHashMap<(Value, Type), StepId>,
    /// The instruction being planned.
    source: Inst,
}

pub fn make<'a>(
    function: &Function,
    induction: &Induction,
    accesses: &'a [Access],
    reductions: &[Reduction],
    joins: &Joins,
) -> Result<Plan<'a>, Refusal> {
    let source = function.terminator(induction.this.latch);
    let mut planner = Planner { function, induction, joins, steps: Vec::new(), planned: FxHashMap::default(), source };
    let partial = |reduction: &Reduction| planner.define(reduction.phi, Kind::Partial(*reduction));
    let partials = reductions.iter().map(partial).collect::<Result<Vec<_>, _>>()?;
    // Loads and stores keep their order. Arithmetic is planned when something asks for it.
    for access in accesses {
        if let Op::Store(_) = function[access.inst].op {
            planner.source = access.inst;
            let stored = planner.whole(function[access.inst].operands[0])?;
            planner.push(Kind::Store(access, stored), planner.steps[stored].lane);
        } else {
            planner.define(access.inst, Kind::Load(access))?;
        }
    }
    let with_next =
        |(&reduction, partial): (&Reduction, StepId)| Ok((reduction, partial, planner.whole(reduction.next)?));
    let reductions: Vec<_> = reductions.iter().zip(partials).map(with_next).collect::<Result<_, _>>()?;
    let mut last_values = Vec::new();
    for result in induction.this.results(function) {
        let is_induction = induction.affine(function, result.into()).is_some_and(|found| found.step.is_linear());
        if !is_induction && reductions.iter().all(|(reduction, ..)| reduction.next != result.into()) {
            last_values.push((result, planner.whole(result.into())?));
        }
    }
    let widest = planner.steps.iter().map(|step| step.lane.bytes()).max().ok_or(Refusal::NoGain)?;
    let is_backward = accesses.first().is_some_and(|first| first.stride < 0);
    Ok(Plan { steps: planner.steps, lanes: (16 / widest) as u8, is_backward, reductions, last_values })
}

impl Plan<'_> {
    /// Whether one vector iteration takes clearly fewer instructions than the scalar ones that it replaces.
    pub fn pays(&self, function: &Function, this: Canonical) -> bool {
        let instructions = |step: &Step| match (&step.kind, step.lane) {
            (Kind::Splat(_) | Kind::Partial(_), _) => 0,
            (Kind::Operation(Op::Binary(BinaryOp::Mul), _), Type::I8 | Type::I32) => 7,
            (Kind::Operation(Op::Binary(BinaryOp::Mul), _), Type::I64) => 11,
            (Kind::Operation(Op::Select, _), _) => 3,
            (Kind::Operation(Op::Cast(CastOp::SExt | CastOp::Trunc), _), _) => 2,
            _ => 1,
        };
        let vector = 3 + self.steps.iter().map(instructions).sum::<usize>();
        vector < usize::from(self.lanes) * this.size(function).saturating_sub(1)
    }

    pub fn origin(&self, function: &Function, step: StepId) -> Origin {
        function[self.steps[step].source].origin
    }
}

impl<'a> Planner<'a, '_> {
    fn push(&mut self, kind: Kind<'a>, lane: Type) -> StepId {
        self.steps.push(Step { kind, lane, source: self.source });
        self.steps.len() - 1
    }

    fn define(&mut self, inst: Inst, kind: Kind<'a>) -> Planned {
        self.source = inst;
        let lane = self.lane_for(inst.into())?;
        let step = self.push(kind, lane);
        self.planned.insert((inst.into(), lane), step);
        Ok(step)
    }

    fn lane_for(&self, value: Value) -> Result<Type, Refusal> {
        let ty = self.function.type_of(value);
        if ty.is_float() || (ty.is_int() && ty != Type::I1) { Ok(ty) } else { self.refuse() }
    }

    fn refuse<T>(&self) -> Result<T, Refusal> {
        Err(Refusal::Operation(self.source))
    }

    fn operation(&mut self, op: Op, lane: Type, operands: &[StepId]) -> StepId {
        self.push(Kind::Operation(op, SmallVec::from_slice(operands)), lane)
    }

    fn with_constant(&mut self, op: BinaryOp, left: StepId, number: i64) -> StepId {
        let lane = self.steps[left].lane;
        let right = self.push(Kind::Splat(Value::int(lane, number)), lane);
        self.operation(Op::Binary(op), lane, &[left, right])
    }

    fn resize(&mut self, step: StepId, lane: Type, signed: bool) -> StepId {
        let op = match self.steps[step].lane.bits().cmp(&lane.bits()) {
            std::cmp::Ordering::Equal => return step,
            std::cmp::Ordering::Greater => CastOp::Trunc,
            std::cmp::Ordering::Less if signed => CastOp::SExt,
            std::cmp::Ordering::Less => CastOp::ZExt,
        };
        self.operation(Op::Cast(op), lane, &[step])
    }

    fn whole(&mut self, value: Value) -> Planned {
        self.vector(value, self.lane_for(value)?)
    }

    /// A vector of `value`, or of as many of its low bits as `lane` has. An `i1` fills its lane with ones or zeros.
    fn vector(&mut self, value: Value, lane: Type) -> Planned {
        if let Some(&step) = self.planned.get(&(value, lane)) {
            return Ok(step);
        }
        let step = match value.inst().filter(|_| !self.induction.this.is_invariant(self.function, value)) {
            Some(inst) => {
                let user = std::mem::replace(&mut self.source, inst);
                let step = self.instruction(inst, lane)?;
                self.source = user;
                step
            }
            None => self.push(Kind::Splat(value), lane),
        };
        self.planned.insert((value, lane), step);
        Ok(step)
    }

    // ANCHOR: plan
    fn instruction(&mut self, inst: Inst, lane: Type) -> Planned {
        use BinaryOp::*;
        let (function, joins) = (self.function, self.joins);
        let instruction = &function[inst];
        if let Some(&whole) = self.planned.get(&(inst.into(), instruction.ty)) {
            return Ok(self.resize(whole, lane, true));
        }
        match (instruction.op, &instruction.operands[..]) {
            (Op::Phi, _) => match joins.get(&inst) {
                Some(choice) => self.choice(choice, lane),
                None => self.series(inst, lane),
            },
            // The low bits of these depend only on the low bits of their operands.
            (op @ Op::Binary(And | Or | Xor), &[a, b]) => self.lane_by_lane(op, lane, &[a, b]),
            (Op::Binary(_), _) if instruction.ty == Type::I1 => self.refuse(),
            (op @ Op::Binary(Add | Sub | Mul | FAdd | FSub | FMul | FDiv), &[a, b]) => {
                self.lane_by_lane(op, lane, &[a, b])
            }
            (op @ (Op::FNeg | Op::Intrinsic(Intrinsic::Sqrt | Intrinsic::Fabs)), &[a]) => {
                self.lane_by_lane(op, lane, &[a])
            }
            (Op::Binary(op @ (Shl | LShr | AShr)), &[value, count]) => self.shift(op, value, count, lane),
            (Op::Binary(SDiv), &[value, Value::Int(_, by @ 2..)]) if by.count_ones() == 1 => {
                self.halve(value, by.ilog2(), lane)
            }
            (Op::Intrinsic(Intrinsic::RotateLeft), &[value, Value::Int(ty, count)]) => {
                let (whole, bits) = (self.whole(value)?, i64::from(ty.bits()));
                let halves = [
                    self.with_constant(Shl, whole, count & (bits - 1)),
                    self.with_constant(LShr, whole, count.wrapping_neg() & (bits - 1)),
                ];
                let rotated = self.operation(Op::Binary(Or), ty, &halves);
                Ok(self.resize(rotated, lane, false))
            }
            (Op::Cast(op), &[value]) => self.cast(op, value, instruction.ty, lane),
            (Op::Select, &[condition, if_true, if_false]) => {
                let arms = [self.vector(if_true, lane)?, self.vector(if_false, lane)?];
                self.select(condition, arms)
            }
            (Op::Compare(_) | Op::FCompare(_), _) => {
                let (truth, width) = self.comparison(inst, lane.bits())?;
                let mask = self.operation(Op::Cast(CastOp::SExt), width, &[truth]);
                Ok(self.resize(mask, lane, true))
            }
            _ => self.refuse(),
        }
    }
    // ANCHOR_END: plan

    fn lane_by_lane(&mut self, op: Op, lane: Type, operands: &[Value]) -> Planned {
        let operands = operands.iter().map(|&operand| self.vector(operand, lane)).collect::<Result<_, _>>()?;
        Ok(self.push(Kind::Operation(op, operands), lane))
    }

    fn series(&mut self, phi: Inst, lane: Type) -> Planned {
        let Some(evolution) = self.induction.affine(self.function, phi.into()) else { return self.refuse() };
        Ok(self.push(Kind::Series(Box::new(evolution)), lane))
    }

    fn shift(&mut self, op: BinaryOp, value: Value, count: Value, lane: Type) -> Planned {
        let own = self.function.type_of(value);
        let (width, op) = match (op, count.unsigned().filter(|&count| count < own.bits().into())) {
            // SSE2 shifts all lanes by one count.
            _ if !self.induction.this.is_invariant(self.function, count) => return self.refuse(),
            (_, None) => (own, op),
            (BinaryOp::Shl, Some(by)) => (if by < lane.bits().into() { lane } else { own }, op),
            (_, Some(by)) => {
                let reaching =
                    Type::int((lane.bits() + by as u32).next_power_of_two()).filter(|ty| ty.bits() <= own.bits());
                let (exact, signed) = narrowest(self.function, &[value], op == BinaryOp::AShr, (by as u32 + 1).max(16));
                match reaching.filter(|ty| ty.bits() <= exact.bits()) {
                    Some(width) => (width, BinaryOp::LShr),
                    None => (exact, if signed { BinaryOp::AShr } else { BinaryOp::LShr }),
                }
            }
        };
        if op == BinaryOp::AShr && width == Type::I64 {
            return self.refuse();
        }
        let shifted = self.lane_by_lane(Op::Binary(op), width, &[value, count])?;
        Ok(self.resize(shifted, lane, op == BinaryOp::AShr))
    }

    /// Divides by `2^times`. A negative number is raised first, so that it is rounded toward zero.
    fn halve(&mut self, value: Value, times: u32, lane: Type) -> Planned {
        let (width, signed) = narrowest(self.function, &[value], true, (times + 2).max(16));
        if width == Type::I64 {
            return self.refuse();
        }
        let mut dividend = self.vector(value, width)?;
        if signed {
            let sign = self.with_constant(BinaryOp::AShr, dividend, (width.bits() - 1).into());
            let raise = self.with_constant(BinaryOp::LShr, sign, (width.bits() - times).into());
            dividend = self.operation(Op::Binary(BinaryOp::Add), width, &[dividend, raise]);
        }
        let quotient = self.with_constant(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, dividend, times.into());
        Ok(self.resize(quotient, lane, signed))
    }

    fn cast(&mut self, op: CastOp, value: Value, to: Type, lane: Type) -> Planned {
        let from = self.function.type_of(value);
        match op {
            _ if to == Type::I1 => self.refuse(),
            CastOp::SExt if from == Type::I1 => self.vector(value, lane),
            CastOp::ZExt if from == Type::I1 => {
                let mask = self.vector(value, lane)?;
                Ok(self.with_constant(BinaryOp::And, mask, 1))
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => {
                let step = self.vector(value, if lane.bits() < from.bits() { lane } else { from })?;
                Ok(self.resize(step, lane, op == CastOp::SExt))
            }
            // SSE2 converts only signed 32-bit integers.
            CastOp::SiToFp | CastOp::UiToFp if from != Type::I1 => {
                let (exact, signed) = narrowest(self.function, &[value], op == CastOp::SiToFp, 8);
                if exact.bits() + u32::from(!signed) > 32 {
                    return self.refuse();
                }
                let width = if from.bits() > 32 { Type::I32 } else { from };
                let narrow = self.vector(value, width)?;
                let integers = self.resize(narrow, Type::I32, op == CastOp::SiToFp);
                Ok(self.operation(Op::Cast(CastOp::SiToFp), lane, &[integers]))
            }
            CastOp::FpToSi | CastOp::FpToUi if to.bits() + u32::from(op == CastOp::FpToUi) <= 32 => {
                let reals = self.whole(value)?;
                let integers = self.operation(Op::Cast(CastOp::FpToSi), Type::I32, &[reals]);
                Ok(self.resize(integers, lane, true))
            }
            CastOp::FpExt | CastOp::FpTrunc | CastOp::Bitcast => {
                let source = self.whole(value)?;
                let converted = self.operation(Op::Cast(op), to, &[source]);
                Ok(self.resize(converted, lane, true))
            }
            _ => self.refuse(),
        }
    }

    /// A vector of `i1`, and the integer type as wide as what was compared: at least `least` bits, if possible.
    fn comparison(&mut self, inst: Inst, least: u32) -> Result<(StepId, Type), Refusal> {
        use Predicate::*;
        let (mut op, operands) = (self.function[inst].op, &self.function[inst].operands);
        let mut width = self.lane_for(operands[0])?;
        if let Op::Compare(predicate) = op {
            let reads_signed = predicate.is_signed() || matches!(predicate, Eq | Ne);
            let (exact, signed) = narrowest(self.function, operands, reads_signed, least.min(32));
            let pairs = [(Slt, Ult), (Sle, Ule), (Sgt, Ugt), (Sge, Uge)];
            let pair = pairs.into_iter().find(|pair| pair.0 == predicate || pair.1 == predicate);
            (width, op) = (exact, Op::Compare(pair.map_or(predicate, |pair| if signed { pair.0 } else { pair.1 })));
            if width == Type::I64 {
                return self.refuse();
            }
        }
        let compared = [self.vector(operands[0], width)?, self.vector(operands[1], width)?];
        Ok((self.operation(op, Type::I1, &compared), Type::int(width.bits()).unwrap_or(width)))
    }

    fn select(&mut self, condition: Value, arms: [StepId; 2]) -> Planned {
        let lane = self.steps[arms[0]].lane;
        let width = Type::int(lane.bits()).unwrap_or(lane);
        let mask = self.vector(condition, width)?;
        let truth = match &self.steps[mask].kind {
            Kind::Operation(Op::Cast(CastOp::SExt), operands) if self.steps[operands[0]].lane == Type::I1 => {
                operands[0]
            }
            _ => {
                let zero = self.push(Kind::Splat(Value::zero(width)), width);
                self.operation(Op::Compare(Predicate::Slt), Type::I1, &[mask, zero])
            }
        };
        Ok(self.operation(Op::Select, lane, &[truth, arms[0], arms[1]]))
    }

    fn choice(&mut self, choice: &Choice, lane: Type) -> Planned {
        match choice {
            Choice::Value(value) => self.vector(*value, lane),
            Choice::Branch(condition, arms) => {
                let arms = [self.choice(&arms[0], lane)?, self.choice(&arms[1], lane)?];
                self.select(*condition, arms)
            }
        }
    }
}
