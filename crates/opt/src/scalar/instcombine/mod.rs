//! Algebraic simplification: replaces an instruction, seen with those that feed it, by something simpler.
//!
//! ```text
//! (x + 1) + 2    becomes    x + 3
//! x * 8          becomes    x << 3
//! ```
//!
//! Each rule is an identity of machine arithmetic, or rests on a promise of C's, such as `nsw`. Some only choose one
//! of several spellings (constants on the right, `<` for `<=`), so that other rules and passes need to know only that
//! one. When a value changes, its users are looked at again. Keeps the CFG.

mod arithmetic;
mod bitwise;
mod bytes;
mod casts;
mod choices;
mod compare;
mod floats;
mod library;
mod memory;

use super::sccp;
use crate::Context;
use crate::values::bits::possible_bits;
use crate::values::shape::{Shape, flags_of, shape};
use cranelift_entity::EntitySet;
use optbook_base::Message;
use optbook_ir::text::print_function;
use optbook_ir::{BinaryOp, Builder, CastOp, Flags, Function, Inst, Op, Predicate, Type, Value, fold};

/// The rules are its methods. Each returns the value that replaces the current instruction, if it applies.
struct Combiner<'a, 'cx> {
    function: &'a mut Function,
    cx: &'a mut Context<'cx>,
    /// The current instruction, with its type and flags. New instructions go before it.
    inst: Inst,
    ty: Type,
    flags: Flags,
}

/// What a rule returns for an instruction without a result that is no longer needed.
const GONE: Value = Value::Undef(Type::Void);

struct Worklist {
    stack: Vec<Inst>,
    listed: EntitySet<Inst>,
}

impl Worklist {
    fn add(&mut self, insts: impl Iterator<Item = Inst>) {
        self.stack.extend(insts.filter(|&inst| self.listed.insert(inst)));
    }

    fn take(&mut self) -> Option<Inst> {
        self.stack.pop().inspect(|&inst| _ = self.listed.remove(inst))
    }
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let mut pending = Worklist { stack: Vec::new(), listed: EntitySet::with_capacity(function.inst_capacity()) };
    pending.add(function.all_insts());
    pending.stack.reverse();
    // Two rules that undo each other would be a fault, but must not hang the compiler.
    let too_many = function.inst_capacity() + 16 * pending.stack.len() + 256;
    // ANCHOR: instcombine
    while let Some(inst) = pending.take().filter(|_| function.inst_capacity() < too_many) {
        if function.is_removed(inst) {
            continue;
        }
        let first_new = function.inst_capacity();
        if !function.uses(inst).is_empty() || cx.facts.has_effect(&function[inst]) || function[inst].op == Op::Call {
            let (ty, flags) = (function[inst].ty, function[inst].flags);
            let Some(simpler) = (Combiner { function, cx, inst, ty, flags }).simplify() else { continue };
            pending.add(function.users(inst));
            function.replace_uses(inst.into(), simpler);
        }
        function.remove(inst);
        for operand in function[inst].operands.iter().filter_map(|operand| operand.inst()) {
            // It may be unused now, or have just one user left, which some rules wait for.
            match function.uses(operand) {
                [] => pending.add([operand].into_iter()),
                [only] => pending.add([only.user].into_iter()),
                _ => {}
            }
        }
        pending.add((first_new..function.inst_capacity()).rev().map(|id| Inst::from_u32(id as u32)));
    }
    // ANCHOR_END: instcombine
    let went_in_circles = function.inst_capacity() >= too_many;
    assert!(!(went_in_circles && cx.settings.verify), "rules undo each other:\n{}", print_function(function));
}

impl Combiner<'_, '_> {
    fn simplify(&mut self) -> Option<Value> {
        let instruction = &self.function[self.inst];
        if instruction.operands.first()?.is_constant()
            && let Some(constant) = sccp::evaluate(instruction, &instruction.operands, Some(self.cx.facts))
        {
            if self.cx.remarks.are_wanted() {
                sccp::remark(self.function, self.inst, constant, true, self.cx);
            }
            return Some(constant);
        }
        match (instruction.op, &instruction.operands[..]) {
            (Op::Phi, _) => self.function.sole_input(self.inst),
            (Op::Call, _) => self.library_call(),
            (Op::Branch, &[condition]) => self.branch(condition),
            (Op::Intrinsic(which), &[destination, source, length]) => {
                self.block_operation(which, destination, source, length)
            }
            _ if self.ty.is_vector() => None,
            (Op::Binary(op), &[left, right]) => self.simplify_binary(op, left, right),
            (Op::Compare(predicate), &[left, right]) => self.simplify_compare(predicate, left, right),
            (Op::FCompare(predicate), &[left, right]) => self.compare_floats(predicate, left, right),
            (Op::Cast(op), &[value]) => self.simplify_cast(op, value),
            (Op::Select, &[condition, if_true, if_false]) => self.simplify_select(condition, if_true, if_false),
            (Op::PtrAdd { scale }, &[base, index]) => self.address(base, index, scale),
            _ => None,
        }
    }

    fn simplify_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        // An uninitialized value may be anything, so let it be zero.
        match (left, right) {
            (Value::Undef(ty), _) => return Some(self.binary(op, Value::zero(ty), right)),
            (_, Value::Undef(ty)) if !op.is_division() => return Some(self.binary(op, left, Value::zero(ty))),
            _ if op.is_commutative() && left.is_constant() && !right.is_constant() => {
                return Some(self.flagged(op, self.flags, right, left));
            }
            _ => {}
        }
        let simpler = match op {
            Add => self.add(left, right),
            Sub => self.subtract(left, right),
            Mul => self.multiply(left, right),
            SDiv | UDiv | SRem | URem => self.divide(op, left, right),
            Or => self.bitwise(op, left, right).or_else(|| self.whole_word()),
            And | Xor => self.bitwise(op, left, right),
            Shl | LShr | AShr => self.shift(op, left, right),
            FAdd | FSub | FMul | FDiv => self.float_arithmetic(op, left, right),
        };
        simpler.or_else(|| self.fold_into_select(left, |arm| fold::binary(op, arm, right)))
    }

    fn shape(&self, value: Value) -> Shape {
        shape(self.function, value)
    }

    /// The shape of a value that has no other use, and so goes away with the current instruction.
    fn sole_shape(&self, value: Value) -> Shape {
        if self.function.uses(value).len() <= 1 { self.shape(value) } else { Shape::Other }
    }

    fn flags_of(&self, value: Value) -> Flags {
        flags_of(self.function, value)
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    fn possible_bits(&self, value: Value) -> u64 {
        possible_bits(self.function, value)
    }

    /// A constant of the current instruction's type.
    fn number(&self, number: i64) -> Value {
        Value::int(self.ty, number)
    }

    fn build(&mut self) -> Builder<'_> {
        self.function.build_before(self.inst)
    }

    fn emit(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        fold::operation(op, ty, operands).unwrap_or_else(|| self.build().emit_flagged(op, flags, ty, operands))
    }

    fn flagged(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), flags, self.type_of(left), &[left, right])
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.flagged(op, Flags::NONE, left, right)
    }

    fn binary_const(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        self.binary(op, left, Value::int(self.type_of(left), number))
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(predicate), Flags::NONE, Type::I1, &[left, right])
    }

    fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.emit(Op::Cast(op), Flags::NONE, to, &[value])
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, Flags::NONE, self.type_of(if_true), &[condition, if_true, if_false])
    }

    fn not(&mut self, value: Value) -> Value {
        self.binary_const(BinaryOp::Xor, value, -1)
    }

    fn remark(&mut self, kind: &str, message: impl FnOnce() -> Message) {
        self.cx.remarks.done(self.function, self.function[self.inst].origin.place, kind, message);
    }
}
