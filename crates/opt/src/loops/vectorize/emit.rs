//! Builds the vector loop that a plan describes, with its guards in front and its horizontal reductions behind.

use super::memory::{Access, Check};
use super::plan::{Kind, Plan, Step};
use super::reduction::Reduction;
use crate::loops::induction::{Affine, Expander, Induction, Sum, TripCount};
use crate::loops::split::Split;
use optbook_base::{Cause, Origin};
use optbook_ir::{BinaryOp, Block, Flags, Function, Inst, Intrinsic, Op, Position, Predicate, Scalar, Type, Value};
use rustc_hash::FxHashMap;

struct Emitter<'a> {
    function: &'a mut Function,
    plan: &'a Plan<'a>,
    split: &'a Split<'a>,
    setup: Expander<'a>,
    /// The additions that advance each series. At the end of the body they need no second register.
    steps_last: Vec<Inst>,
}

pub fn emit(function: &mut Function, induction: &Induction, end: (&TripCount, Block), plan: &Plan, checks: &[Check]) {
    let this = induction.this;
    let results = this.results(function);
    let split = Split::begin(function, induction, end, plan.lanes, "vector");
    let mut before = Expander::at(Position::End(this.preheader), split.origin);
    let checks: Vec<Value> = checks.iter().map(|check| condition(function, check, split.count, &mut before)).collect();

    let setup = Expander::at(Position::End(split.setup), split.origin);
    let mut emitter = Emitter { function, plan, split: &split, setup, steps_last: Vec::new() };
    let mut vectors: Vec<Value> = Vec::new();
    for (index, step) in plan.steps.iter().enumerate() {
        let origin = plan.origin(emitter.function, index);
        vectors.push(emitter.step(step, origin, &vectors, induction));
    }
    emitter.steps_last.into_iter().for_each(|step| function.move_to(step, Position::End(split.body)));

    // What the scalar code after the vector loop needs.
    let mut after: FxHashMap<Value, Value> = FxHashMap::default();
    for &(reduction, partial, next) in &plan.reductions {
        vectors[partial].inst().into_iter().for_each(|phi| function.add_incoming(phi, split.body, vectors[next]));
        let start = this.initial(function, reduction.phi);
        after.insert(reduction.next, fold_lanes(function, &reduction, vectors[next], start, split.after));
    }
    for &(result, step) in &plan.last_values {
        let (ty, origin) = (function[result].ty, function[result].origin);
        let last = Op::ExtractLane(if plan.is_backward { 0 } else { plan.lanes - 1 });
        after
            .insert(result.into(), function.build(Position::End(split.after), origin).emit(last, ty, &[vectors[step]]));
    }
    let mut resumed: Vec<(Inst, Value)> = Vec::new();
    for phi in function.phis(this.header).collect::<Vec<_>>() {
        let reduced = after.get(&this.next(function, phi)).copied();
        resumed.extend(
            reduced.or_else(|| split.value_after(function, induction, phi.into(), 0)).map(|value| (phi, value)),
        );
    }
    for result in results {
        if !after.contains_key(&Value::Inst(result)) {
            after.extend(split.value_after(function, induction, result.into(), 1).map(|value| (result.into(), value)));
        }
    }
    split.finish(function, &checks, &resumed, &after);
}

fn condition(function: &mut Function, check: &Check, count: Value, before: &mut Expander) -> Value {
    let (distance, span) = match check {
        Check::Distance { distance, span } => (distance.clone(), Sum::number(*span)),
        Check::Apart(runs) => {
            let [(a, length_a), (b, length_b)] = runs.each_ref().map(|(start, stride)| {
                let to_lowest = Sum::of(count).plus(&Sum::number(-1)).times(*stride.min(&0));
                (start.plus(&to_lowest), Sum::of(count).times(stride.abs()))
            });
            (b.plus(&length_b).minus(&a), length_a.plus(&length_b))
        }
    };
    let [distance, span] = [distance, span].map(|sum| before.value(function, &sum.plus(&Sum::number(-1)), Type::I64));
    function.build(before.position, before.origin).compare(Predicate::Uge, distance, span)
}

// ANCHOR: fold_lanes
/// The horizontal reduction: the lanes' partial results, and the variable's value before the loop, become one.
fn fold_lanes(function: &mut Function, reduction: &Reduction, partial: Value, start: Value, block: Block) -> Value {
    let (ty, variable) = (function[reduction.phi].ty, function[reduction.phi].variable);
    let origin = function[reduction.next.inst().unwrap_or(reduction.phi)].origin.because(Cause::Reduction);
    let mut build = function.build(Position::End(block), origin);
    let mut result = build.intrinsic(reduction.fold, ty, &[partial]);
    if let Intrinsic::Reduce(op) = reduction.fold
        && start != neutral(op, ty)
    {
        result = build.binary(op, result, start);
    }
    variable.into_iter().for_each(|variable| function.bind(result, variable));
    result
}
// ANCHOR_END: fold_lanes

/// The value that `op` leaves its other operand alone with.
fn neutral(op: BinaryOp, ty: Type) -> Value {
    match op {
        BinaryOp::Mul => Value::int(ty, 1),
        BinaryOp::And => Value::int(ty, -1),
        BinaryOp::FAdd => Value::float(ty, -0.0),
        BinaryOp::FMul => Value::float(ty, 1.0),
        _ => Value::zero(ty),
    }
}

impl Emitter<'_> {
    fn vector_type(&self, lane: Type) -> Type {
        Type::Vector(lane.scalar().unwrap_or(Scalar::I64), self.plan.lanes)
    }

    fn step(&mut self, step: &Step, origin: Origin, vectors: &[Value], induction: &Induction) -> Value {
        let (ty, in_body) = (self.vector_type(step.lane), Position::End(self.split.body));
        self.setup.origin = origin;
        let (op, operands): (Op, Vec<Value>) = match &step.kind {
            Kind::Splat(value) => return self.splat(*value, step.lane),
            Kind::Series(evolution) => return self.series(evolution, step.lane, origin),
            Kind::Partial(reduction) => {
                let start = match reduction.fold {
                    Intrinsic::Reduce(op) => neutral(op, ty),
                    _ => self.splat(induction.this.initial(self.function, reduction.phi), step.lane),
                };
                return self.phi(ty, start, origin).into();
            }
            Kind::Load(access) => (self.function[access.inst].op, vec![self.address(access, origin)]),
            Kind::Store(access, value) => {
                (self.function[access.inst].op, vec![vectors[*value], self.address(access, origin)])
            }
            Kind::Operation(op, operands) => (*op, operands.iter().map(|&operand| vectors[operand]).collect()),
        };
        self.function.build(in_body, origin).emit(op, if op.has_effect() { Type::Void } else { ty }, &operands)
    }

    fn phi(&mut self, ty: Type, start: Value, origin: Origin) -> Inst {
        let phi = self.function.add_phi(self.split.body, ty, origin);
        self.function.add_incoming(phi, self.split.setup, start);
        phi
    }

    fn splat(&mut self, value: Value, lane: Type) -> Value {
        let scalar = self.setup.resize(self.function, value, lane, true);
        self.setup.emit(self.function, Op::Splat, self.vector_type(lane), &[scalar])
    }

    /// In a loop that goes backward, the last lane holds the first iteration.
    fn series(&mut self, evolution: &Affine, lane: Type, origin: Origin) -> Value {
        let (ty, lanes) = (self.vector_type(lane), self.plan.lanes);
        let mut offsets = Value::zero(ty);
        for index in 0..lanes {
            let iteration = if self.plan.is_backward { lanes - 1 - index } else { index };
            let offset = self.setup.value(self.function, &evolution.step.times(iteration.into()), lane);
            if offset != Value::zero(lane) {
                offsets = self.setup.emit(self.function, Op::InsertLane(index), ty, &[offsets, offset]);
            }
        }
        let [start, step] = [&evolution.start, &evolution.step.times(lanes.into())].map(|sum| {
            let scalar = self.setup.value(self.function, sum, lane);
            self.splat(scalar, lane)
        });
        let first = self.setup.binary(self.function, BinaryOp::Add, start, offsets);
        let phi = self.phi(ty, first, origin);
        let next = self.function.build(Position::End(self.split.body), origin).binary(BinaryOp::Add, phi.into(), step);
        self.function.add_incoming(phi, self.split.body, next);
        self.steps_last.extend(next.inst());
        phi.into()
    }

    /// The lowest address that `access` has in this group of iterations.
    fn address(&mut self, access: &Access, origin: Origin) -> Value {
        let to_lowest = access.stride.min(0) * i64::from(self.plan.lanes - 1);
        let start = self.setup.value(self.function, &access.start.plus(&Sum::number(to_lowest)), Type::Ptr);
        let mut build = self.function.build(Position::End(self.split.body), origin.because(Cause::Address));
        let mut index = self.split.done.into();
        if access.stride < 0 {
            index = build.binary(BinaryOp::Sub, Value::zero(Type::I64), index);
        }
        build.ptr_add(start, index, access.stride.unsigned_abs() as u32, Flags::INBOUNDS)
    }
}
