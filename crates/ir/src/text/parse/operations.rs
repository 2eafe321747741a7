//! Reads instructions that compute or branch.

use super::body::{Body, Meaning};
use super::tokens::{Kind, Parsed};
use super::types::TextType;
use crate::spelling::Spelled;
use crate::{BinaryOp, Block, CastOp, Flags, FloatPredicate, Intrinsic, Op, Predicate, Scalar, Type, Value};
use rustc_hash::FxHashMap;

/// An instruction's result, if it has one.
pub type Outcome = Option<(TextType, Meaning)>;

pub fn one(ty: TextType, value: Value) -> Parsed<Outcome> {
    Ok(Some((ty, Meaning::One(value))))
}

#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "invoke", "callbr", "indirectbr", "resume", "landingpad", "catchswitch", "catchret", "catchpad", "cleanupret",
    "cleanuppad", "frem", "fence", "cmpxchg", "atomicrmw", "addrspacecast", "va_arg", "musttail",
];

impl Body<'_, '_> {
    pub fn operation(&mut self) -> Parsed<Outcome> {
        let word = self.parser.tokens.expect_kind(Kind::Word, "an instruction or `}`")?.text;
        let flags = self.parser.flags();
        if let Some(op) = BinaryOp::from_spelling(word) {
            return self.binary(op, flags);
        }
        if let Some(op) = CastOp::from_spelling(word) {
            return self.cast(op);
        }
        match word {
            "alloca" => self.alloca(),
            "load" => self.load(),
            "store" => self.store().map(|()| None),
            "getelementptr" => self.address(flags),
            "call" => self.call(Flags::NONE),
            "tail" | "notail" => {
                self.parser.tokens.expect("call")?;
                self.call(if word == "tail" { Flags::TAIL } else { Flags::NONE })
            }
            "icmp" | "fcmp" => self.compare(word, flags),
            "fneg" => {
                let (ty, value) = self.typed_value()?;
                let held = self.function.type_of(value);
                one(ty, self.build().emit_flagged(Op::FNeg, flags, held, &[value]))
            }
            "freeze" => match self.typed_value()? {
                (ty, Value::Undef(held)) => one(ty, Value::zero(held)),
                (ty, value) => one(ty, value),
            },
            "select" => {
                let (_, condition) = self.typed_value()?;
                let ((ty, if_true), (_, if_false)) = (self.next_operand()?, self.next_operand()?);
                one(ty, self.build().select(condition, if_true, if_false))
            }
            "phi" => self.phi(),
            "extractvalue" | "insertvalue" => self.pair_member(word == "insertvalue"),
            "extractelement" | "insertelement" => self.lane(word == "insertelement"),
            "shufflevector" => self.splat(),
            "br" | "switch" | "ret" | "unreachable" => self.terminator(word).map(|()| None),
            _ if UNSUPPORTED.contains(&word) => self.parser.tokens.unsupported(format!("`{word}`")),
            _ => self.parser.tokens.fail(format!("there is no instruction `{word}`")),
        }
    }

    pub fn next_operand(&mut self) -> Parsed<(TextType, Value)> {
        self.parser.tokens.expect(",")?;
        self.typed_value()
    }

    /// Clears the bits above an odd width.
    pub fn wrap(&mut self, value: Value, ty: &TextType) -> Value {
        match *ty {
            TextType::Odd(bits) => self.build().binary_const(BinaryOp::And, value, i64::MAX >> (63 - bits)),
            _ => value,
        }
    }

    /// Fills the bits above an odd width with its sign.
    pub fn with_sign(&mut self, value: Value, ty: &TextType) -> Value {
        let TextType::Odd(bits) = *ty else { return value };
        let spare = i64::from(self.function.type_of(value).bits() - bits);
        let raised = self.build().binary_const(BinaryOp::Shl, value, spare);
        self.build().binary_const(BinaryOp::AShr, raised, spare)
    }

    fn two_operands(&mut self, ty: &TextType, signed: bool) -> Parsed<[Value; 2]> {
        let left = self.value(ty)?;
        self.parser.tokens.expect(",")?;
        let right = self.value(ty)?;
        Ok([left, right].map(|value| if signed { self.with_sign(value, ty) } else { value }))
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags) -> Parsed<Outcome> {
        let ty = self.parser.ty()?;
        if ty == TextType::Odd(128) {
            return self.wide_step(op).map(|meaning| Some((ty, meaning)));
        }
        let [left, right] = self.two_operands(&ty, matches!(op, BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr))?;
        let flags = if matches!(ty, TextType::Odd(_)) { Flags::NONE } else { flags };
        let result = self.build().binary_flagged(op, flags, left, right);
        let result = self.wrap(result, &ty);
        one(ty, result)
    }

    fn wide_step(&mut self, op: BinaryOp) -> Parsed<Meaning> {
        let left = self.meaning(&TextType::Odd(128))?;
        self.parser.tokens.expect(",")?;
        match (op, left) {
            (BinaryOp::LShr, Meaning::Product { factors, signed, shifted: false }) if self.parser.tokens.eat("64") => {
                return Ok(Meaning::Product { factors, signed, shifted: true });
            }
            (BinaryOp::Mul, Meaning::Extended { value, signed }) => {
                if let Meaning::Extended { value: other, signed: also } = self.meaning(&TextType::Odd(128))?
                    && signed == also
                {
                    return Ok(Meaning::Product { factors: [value, other], signed, shifted: false });
                }
            }
            _ => {}
        }
        self.parser.tokens.unsupported("`i128`, except for the upper half of a product,")
    }

    fn cast(&mut self, op: CastOp) -> Parsed<Outcome> {
        let from = self.parser.ty()?;
        let meaning = self.meaning(&from)?;
        self.parser.tokens.expect("to")?;
        let to = self.parser.ty()?;
        let signed = matches!(op, CastOp::SExt | CastOp::SiToFp);
        let value = match (op, meaning, from.bits(), to.bits()) {
            (CastOp::SExt | CastOp::ZExt, Meaning::One(value), Some(64), Some(128)) => {
                return Ok(Some((to, Meaning::Extended { value, signed })));
            }
            (CastOp::Trunc, Meaning::Product { factors, signed, shifted: true }, _, Some(64)) => {
                return one(to, self.build().intrinsic(Intrinsic::MulHigh { signed }, Type::I64, &factors));
            }
            (_, Meaning::One(value), ..) if signed => self.with_sign(value, &from),
            (_, Meaning::One(value), ..) => value,
            _ => return self.parser.tokens.unsupported(format!("this conversion of `{from}`")),
        };
        let held = self.parser.holder(&to)?;
        let is_odd = matches!(from, TextType::Odd(_)) || matches!(to, TextType::Odd(_));
        let mut builder = self.build();
        let result = match (op, from.bits(), to.bits()) {
            (CastOp::Trunc | CastOp::ZExt | CastOp::SExt, Some(_), Some(_)) if is_odd => {
                builder.resize(value, held, signed)
            }
            (CastOp::PtrToInt, _, Some(_)) => {
                let bits = builder.cast(op, value, Type::I64);
                builder.resize(bits, held, false)
            }
            (CastOp::IntToPtr, Some(_), _) => {
                let bits = builder.resize(value, Type::I64, false);
                builder.cast(op, bits, held)
            }
            (CastOp::Bitcast, ..) if from == to => value,
            _ => builder.cast(op, value, held),
        };
        let result = self.wrap(result, &to);
        one(to, result)
    }

    fn compare(&mut self, word: &str, flags: Flags) -> Parsed<Outcome> {
        let predicate = self.parser.tokens.take().text;
        let op = match word {
            "icmp" => Predicate::from_spelling(predicate).map(Op::Compare),
            _ => FloatPredicate::from_spelling(predicate).map(Op::FCompare),
        };
        let Some(op) = op else {
            let example = if word == "icmp" { "`eq`, `ne`, `slt` or `ult`" } else { "`oeq`, `une` or `olt`" };
            return self.parser.tokens.fail(format!("`{word}` needs a test such as {example}, not `{predicate}`"));
        };
        let ty = self.parser.ty()?;
        let operands = self.two_operands(&ty, matches!(op, Op::Compare(predicate) if predicate.is_signed()))?;
        let truth = match ty {
            TextType::Plain(Type::Vector(_, lanes)) => Type::Vector(Scalar::I1, lanes),
            _ => Type::I1,
        };
        one(TextType::Plain(truth), self.build().emit_flagged(op, flags, truth, &operands))
    }

    fn phi(&mut self) -> Parsed<Outcome> {
        let ty = self.parser.ty()?;
        let held = self.parser.holder(&ty)?;
        let phi = self.build().emit(Op::Phi, held, &[]);
        let mut seen: FxHashMap<Block, Value> = FxHashMap::default();
        while seen.is_empty() || self.parser.tokens.eat_operand_comma() {
            self.parser.tokens.expect("[")?;
            let value = self.value(&ty)?;
            self.parser.tokens.expect(",")?;
            let from = self.label()?;
            self.parser.tokens.expect("]")?;
            // LLVM lists a predecessor once for each of its edges.
            if let (Some(phi), true) = (phi.inst(), seen.insert(from, value) != Some(value)) {
                self.function.add_incoming(phi, from, value);
            }
        }
        one(ty, phi)
    }

    fn pair_member(&mut self, inserts: bool) -> Parsed<Outcome> {
        let ty = self.parser.ty()?;
        let (Some(halves), Meaning::Pair(low, high)) = (ty.halves(), self.meaning(&ty)?) else {
            return self.parser.tokens.unsupported(format!("a value of type `{ty}`"));
        };
        let inserted = if inserts { Some(self.next_operand()?) } else { None };
        self.parser.tokens.expect(",")?;
        let index = self.parser.tokens.number()? as usize;
        let mut values = [low, high];
        match (halves.get(index), inserted) {
            (Some((_, member)), None) => one(member.clone(), values[index]),
            (Some((_, member)), Some((given, value))) if *member == given => {
                values[index] = value;
                Ok(Some((ty, Meaning::Pair(values[0], values[1]))))
            }
            _ => self.parser.tokens.fail(format!("`{ty}` has no such member {index}")),
        }
    }

    fn lane(&mut self, inserts: bool) -> Parsed<Outcome> {
        let (ty, vector) = self.typed_value()?;
        let held = self.function.type_of(vector);
        let inserted = if inserts { Some(self.next_operand()?.1) } else { None };
        let Some(lane) = self.next_operand()?.1.unsigned().and_then(|lane| u8::try_from(lane).ok()) else {
            return self.parser.tokens.unsupported("a lane number that is not a small constant");
        };
        match inserted {
            Some(value) => one(ty, self.build().emit(Op::InsertLane(lane), held, &[vector, value])),
            None => one(TextType::Plain(held.lane()), self.build().emit(Op::ExtractLane(lane), held.lane(), &[vector])),
        }
    }

    fn splat(&mut self) -> Parsed<Outcome> {
        let ((ty, vector), _, (_, mask)) = (self.typed_value()?, self.next_operand()?, self.next_operand()?);
        let held = self.function.type_of(vector);
        match (self.function.definition(vector), mask, held) {
            (Some(insert), Value::Int(Type::Vector(_, count), 0), Type::Vector(_, lanes))
                if insert.op == Op::InsertLane(0) && count == lanes =>
            {
                let scalar = insert.operands[1];
                vector.inst().map(|insert| self.function.written_names.swap_remove(&Value::Inst(insert)));
                self.if_used(vector);
                one(ty, self.build().emit(Op::Splat, held, &[scalar]))
            }
            _ => self.parser.tokens.unsupported("`shufflevector`, except to copy a value just inserted to all lanes,"),
        }
    }

    fn terminator(&mut self, word: &str) -> Parsed<()> {
        let (mut operands, mut targets) = (Vec::new(), Vec::new());
        let op = match word {
            "br" if self.parser.tokens.eat("label") => {
                targets.push(self.label()?);
                Op::Jump
            }
            "br" => {
                operands.push(self.typed_value()?.1);
                targets.extend([self.next_target()?, self.next_target()?]);
                Op::Branch
            }
            "switch" => {
                operands.push(self.typed_value()?.1);
                targets.push(self.next_target()?);
                self.parser.tokens.expect("[")?;
                while !self.parser.tokens.eat("]") {
                    operands.push(self.typed_value()?.1);
                    targets.push(self.next_target()?);
                }
                Op::Switch
            }
            "ret" => {
                operands = self.returned()?;
                Op::Return
            }
            _ => Op::Unreachable,
        };
        self.build().terminate(op, &operands, &targets);
        Ok(())
    }

    fn next_target(&mut self) -> Parsed<Block> {
        self.parser.tokens.expect(",")?;
        self.parser.tokens.expect("label")?;
        self.label()
    }

    fn returned(&mut self) -> Parsed<Vec<Value>> {
        let ty = self.parser.result_type()?;
        if ty.to_string() != self.returns.to_string() {
            return self
                .parser
                .tokens
                .fail(format!("`@{}` returns `{}`, not `{ty}`", self.function.name, self.returns));
        }
        if ty == TextType::Plain(Type::Void) {
            return Ok(Vec::new());
        }
        match self.meaning(&ty)? {
            Meaning::One(value) => Ok(vec![self.sent(value)]),
            Meaning::Pair(low, high) => Ok(vec![self.sent(low), self.sent(high)]),
            _ => self.parser.tokens.unsupported(format!("returning `{ty}`")),
        }
    }
}
