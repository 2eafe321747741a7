//! Random integer code gives the same results before and after the passes that rewrite arithmetic.

use crate::support::{passes, run};
use fastrand::Rng;
use optbook_base::Origin;
use optbook_ir::BinaryOp::*;
use optbook_ir::Predicate::*;
use optbook_ir::text::print_function;
use optbook_ir::{Builder, CastOp, Flags, Function, Intrinsic, Module, Op, Position, Signature, Type, Value, fold};

const TYPES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// Runs a function that has no memory and no calls. `None` means that it did something undefined. A function that
/// may compute values that it does not use is run `leniently`, as the machine would.
fn interpret(function: &Function, arguments: &[Value], leniently: bool) -> Option<Value> {
    let mut results = vec![Value::NULL; function.inst_capacity()];
    let (mut previous, mut block) = (function.entry(), function.entry());
    loop {
        let current = block;
        for inst in function.insts(current) {
            let of = |value: Value| match value {
                Value::Inst(inst) => results[inst.as_u32() as usize],
                Value::Param(index) => arguments[index as usize],
                constant => constant,
            };
            let instruction = &function[inst];
            let operands: Vec<Value> = instruction.operands.iter().map(|&operand| of(operand)).collect();
            match instruction.op {
                Op::Return => return Some(operands[0]),
                Op::Jump => (previous, block) = (current, instruction.blocks[0]),
                Op::Branch | Op::Switch => (previous, block) = (current, instruction.target_for(operands[0])?),
                Op::Phi => results[inst.as_u32() as usize] = of(instruction.incoming_from(previous)?),
                Op::Binary(Shl | LShr | AShr)
                    if !leniently && operands[1].unsigned()? >= instruction.ty.bits().into() =>
                {
                    return None;
                }
                Op::Binary(op @ (Add | Sub | Mul))
                    if !leniently && instruction.flags.has(Flags::NSW) && overflows(op, &operands) =>
                {
                    return None;
                }
                op => results[inst.as_u32() as usize] = fold::operation(op, instruction.ty, &operands)?,
            }
        }
    }
}

fn overflows(op: optbook_ir::BinaryOp, operands: &[Value]) -> bool {
    fold::operation(Op::Intrinsic(Intrinsic::Overflows { op, signed: true }), Type::I1, operands) == Some(Value::TRUE)
}

/// Mostly the numbers at which rules go wrong.
fn number(rng: &mut Rng, ty: Type) -> Value {
    let number = match rng.u8(..8) {
        0..3 => rng.i64(-2..4),
        3 => rng.i64(0..ty.bits().into()),
        4 => (1i64 << rng.u32(..ty.bits())).wrapping_add(rng.i64(-1..=1)),
        5 => (1i64 << (ty.bits() >> rng.u32(..4)).saturating_sub(rng.u32(..2)).min(63)).wrapping_sub(rng.i64(0..2)),
        6 => rng.i64(-20..20),
        _ => rng.i64(..) >> rng.u32(..64),
    };
    Value::int(ty, number)
}

struct Generator {
    rng: Rng,
    /// The values in scope. Using them again is what makes patterns such as `(x + y) - y`.
    values: Vec<Value>,
}

impl Generator {
    fn value(&mut self, build: &mut Builder, ty: Type, depth: u32) -> Value {
        let known: Vec<Value> =
            self.values.iter().copied().filter(|&value| build.function.type_of(value) == ty).collect();
        if let Some(known) = self.rng.choice(known).filter(|_| depth == 0 || self.rng.u8(..5) == 0) {
            return known;
        }
        let depth = depth.saturating_sub(1);
        let other = if self.rng.u8(..4) == 0 { Type::I1 } else { TYPES[self.rng.usize(..4)] };
        let value = match self.rng.u8(..12) {
            0..9 if ty == Type::I1 => {
                let compared = if other == Type::I1 { Type::I32 } else { other };
                let (left, right) = (self.value(build, compared, depth), self.operand(build, compared, depth));
                build.compare([Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge][self.rng.usize(..10)], left, right)
            }
            0..7 | 9.. if ty == Type::I1 || self.rng.u8(..4) > 0 => self.binary(build, ty, depth),
            7 | 8 | 0..3 if other != ty => {
                let operand = self.value(build, other, depth);
                let widen = if self.rng.bool() { CastOp::SExt } else { CastOp::ZExt };
                build.cast(if other.bits() > ty.bits() { CastOp::Trunc } else { widen }, operand, ty)
            }
            _ => self.choice(build, ty, depth),
        };
        self.values.push(value);
        value
    }

    fn operand(&mut self, build: &mut Builder, ty: Type, depth: u32) -> Value {
        if self.rng.u8(..5) < 3 { number(&mut self.rng, ty) } else { self.value(build, ty, depth) }
    }

    fn binary(&mut self, build: &mut Builder, ty: Type, depth: u32) -> Value {
        let ops = [And, Or, Xor, And, Add, Add, Sub, Sub, Mul, Shl, Shl, LShr, AShr, SDiv, UDiv, SRem, URem];
        let op = ops[self.rng.usize(..if ty == Type::I1 { 3 } else { ops.len() })];
        let mut operands = [self.value(build, ty, depth), self.operand(build, ty, depth)];
        if self.rng.u8(..6) == 0 {
            operands.reverse();
        }
        let flags = if matches!(op, Add | Sub | Mul) && self.rng.bool() { Flags::NSW } else { Flags::NONE };
        build.binary_flagged(op, flags, operands[0], operands[1])
    }

    /// A `select`, or a branch and a phi.
    fn choice(&mut self, build: &mut Builder, ty: Type, depth: u32) -> Value {
        let condition = self.value(build, Type::I1, depth);
        if self.rng.bool() {
            let (if_true, if_false) = (self.operand(build, ty, depth), self.operand(build, ty, depth));
            return build.select(condition, if_true, if_false);
        }
        let [if_true, if_false, join] = ["then", "else", "join"].map(|name| build.function.add_block(name));
        build.branch(condition, if_true, if_false);
        let (phi, in_scope) = (build.function.add_phi(join, ty, Origin::default()), self.values.len());
        for arm in [if_true, if_false] {
            build.position = Position::End(arm);
            let value = self.operand(build, ty, depth);
            build.jump(join);
            let last = *build.function.predecessors(join).last().unwrap();
            build.function.add_incoming(phi, last, value);
            self.values.truncate(in_scope);
        }
        build.position = Position::End(join);
        phi.into()
    }
}

fn function(returns: Type, body: impl FnOnce(&mut Builder) -> Value) -> Function {
    let mut function = Function::new("f".into(), Signature::new(TYPES, returns));
    let entry = function.add_block("entry");
    let mut build = function.build(Position::End(entry), Origin::default());
    let result = body(&mut build);
    build.terminate(Op::Return, &[result], &[]);
    function
}

fn check(original: &Function, names: &str, rng: &mut Rng) {
    let mut module = Module::default();
    module.add_function(original.clone());
    run(&mut module, &passes(names));
    for _ in 0..24 {
        let arguments = TYPES.map(|ty| number(rng, ty));
        if let Some(expected) = interpret(original, &arguments, false) {
            let found = interpret(&module.functions[0], &arguments, true);
            assert!(
                found == Some(expected),
                "{arguments:?} gave {found:?}, not {expected:?}\n{}{}",
                print_function(original),
                print_function(&module.functions[0])
            );
        }
    }
}

#[test]
fn random_expressions_keep_their_values() {
    let rounds = std::env::var("OPTBOOK_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut generator = Generator { rng: Rng::with_seed(seed), values: (0..4).map(Value::Param).collect() };
        let ty = TYPES[seed as usize % 4];
        let original = function(ty, |build| generator.value(build, ty, 2 + seed as u32 / 4 % 5));
        let names = "instcombine gvn correlated-propagation simplifycfg jump-threading sccp if-convert instcombine correlated-propagation div-by-const";
        check(&original, names, &mut generator.rng);
    }
}

#[test]
fn division_by_any_constant_is_exact() {
    let mut rng = Rng::with_seed(1);
    for round in 0..8000 {
        let (index, op) = (round % 4, [SDiv, UDiv, SRem, URem][round / 4 % 4]);
        let divisor = if round < 4000 {
            Value::int(TYPES[index], round as i64 / 16 - 100)
        } else {
            number(&mut rng, TYPES[index])
        };
        check(
            &function(TYPES[index], |build| build.binary(op, Value::Param(index as u32), divisor)),
            "div-by-const",
            &mut rng,
        );
    }
}
