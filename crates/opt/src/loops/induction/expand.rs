//! Turns a [`Sum`] back into instructions.

use super::sum::{Atom, Product, Sum};
use crate::loops::canonical::Canonical;
use optbook_base::Origin;
use optbook_ir::{BinaryOp, CastOp, Function, Instruction, Op, Position, Type, Value, fold};
use smallvec::SmallVec;

/// Adds instructions at one position. It folds constants, and makes no instruction twice.
pub struct Expander<'a> {
    /// `Position::End` or `Position::Before`, so that what is added stays in order.
    pub position: Position,
    pub origin: Origin,
    /// The loop in whose preheader it works, if it may also use those of the loops around it.
    nest: Option<Canonical<'a>>,
    made: Vec<(Op, Type, SmallVec<[Value; 3]>, Value)>,
}

impl<'a> Expander<'a> {
    pub fn at(position: Position, origin: Origin) -> Expander<'a> {
        Expander { position, origin, nest: None, made: Vec::new() }
    }

    /// Puts each instruction before the outermost loop in which it is invariant. The CFG must be as it was analysed.
    pub fn before(this: Canonical<'a>, origin: Origin) -> Expander<'a> {
        Expander { nest: Some(this), ..Expander::at(Position::End(this.preheader), origin) }
    }

    pub fn value(&mut self, function: &mut Function, sum: &Sum, ty: Type) -> Value {
        let mut terms = sum.wrapped(ty).terms;
        // Terms that change least often are added up first, and negative ones last.
        let depth = |atom: Atom| {
            self.nest.zip(atom.value.inst()).map_or(0, |(nest, inst)| nest.loops.depth(function.block_of(inst)))
        };
        terms.sort_by_key(|&((first, second), times)| (times < 0, depth(first).max(second.map_or(0, depth))));
        let is_base = |&((atom, second), times): &(Product, i64)| {
            times == 1 && second.is_none() && function.type_of(atom.value) == Type::Ptr
        };
        match terms.iter().position(is_base).filter(|_| ty == Type::Ptr) {
            Some(index) => {
                let base = terms.remove(index).0.0.value;
                self.address(function, base, &terms, sum.constant)
            }
            None if ty == Type::Ptr => {
                let bits = self.integer(function, &terms, sum.constant, Type::I64);
                self.emit(function, Op::Cast(CastOp::IntToPtr), ty, &[bits])
            }
            None => self.integer(function, &terms, sum.constant, ty),
        }
    }

    fn address(&mut self, function: &mut Function, mut base: Value, terms: &[(Product, i64)], mut bytes: i64) -> Value {
        if let Some(folded) = fold::offset(base, bytes) {
            (base, bytes) = (folded, 0);
        }
        for &(product, times) in terms {
            let index = self.product(function, product, Type::I64);
            base = self.ptr_add(function, base, index, times);
        }
        self.ptr_add(function, base, Value::int(Type::I64, bytes), 1)
    }

    pub fn ptr_add(&mut self, function: &mut Function, base: Value, index: Value, times: i64) -> Value {
        if index == Value::zero(Type::I64) {
            return base;
        }
        let scale = 1 << times.trailing_zeros().min(3);
        let index = self.scaled(function, index, times / i64::from(scale));
        self.emit(function, Op::PtrAdd { scale }, Type::Ptr, &[base, index])
    }

    fn integer(&mut self, function: &mut Function, terms: &[(Product, i64)], constant: i64, ty: Type) -> Value {
        let (mut total, mut constant) = (Value::zero(ty), Value::int(ty, constant));
        if terms.first().is_some_and(|term| term.1 < 0) {
            std::mem::swap(&mut total, &mut constant);
        }
        for &(product, times) in terms {
            let value = self.product(function, product, ty);
            let value = self.scaled(function, value, times.wrapping_abs());
            total = self.binary(function, if times < 0 { BinaryOp::Sub } else { BinaryOp::Add }, total, value);
        }
        self.binary(function, BinaryOp::Add, total, constant)
    }

    fn product(&mut self, function: &mut Function, (first, second): Product, ty: Type) -> Value {
        let first = self.resize(function, first.value, ty, first.signed);
        let Some(second) = second else { return first };
        let second = self.resize(function, second.value, ty, second.signed);
        self.binary(function, BinaryOp::Mul, first, second)
    }

    pub fn scaled(&mut self, function: &mut Function, value: Value, times: i64) -> Value {
        let ty = function.type_of(value);
        match times {
            1 => value,
            -1 => self.binary(function, BinaryOp::Sub, Value::zero(ty), value),
            2.. if times.count_ones() == 1 && times.ilog2() < ty.lane().bits() => {
                self.binary(function, BinaryOp::Shl, value, Value::int(ty, times.ilog2().into()))
            }
            _ => self.binary(function, BinaryOp::Mul, value, Value::int(ty, times)),
        }
    }

    pub fn resize(&mut self, function: &mut Function, mut value: Value, to: Type, signed: bool) -> Value {
        if function.type_of(value) == Type::Ptr && to != Type::Ptr {
            value = self.emit(function, Op::Cast(CastOp::PtrToInt), Type::I64, &[value]);
        }
        let op = match function.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => CastOp::Trunc,
            std::cmp::Ordering::Less if signed => CastOp::SExt,
            std::cmp::Ordering::Less => CastOp::ZExt,
        };
        self.emit(function, Op::Cast(op), to, &[value])
    }

    pub fn binary(&mut self, function: &mut Function, op: BinaryOp, left: Value, right: Value) -> Value {
        match (op, left, right) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::LShr, value, Value::Int(_, 0)) => value,
            (BinaryOp::Add, Value::Int(_, 0), value) => value,
            (BinaryOp::Add, Value::Int(..), _) => {
                self.emit(function, Op::Binary(op), function.type_of(left), &[right, left])
            }
            _ => self.emit(function, Op::Binary(op), function.type_of(left), &[left, right]),
        }
    }

    pub fn emit(&mut self, function: &mut Function, op: Op, ty: Type, operands: &[Value]) -> Value {
        let earlier =
            || self.made.iter().rev().take(64).find(|made| (made.0, made.1, &made.2[..]) == (op, ty, operands));
        if let Some(value) = fold::operation(op, ty, operands).or_else(|| earlier().map(|made| made.3)) {
            return value;
        }
        let mut position = self.position;
        let around =
            |this: &Canonical<'a>| Canonical::of(function, this.loops, this.dominators, this.loops.parent(this.id)?);
        for outer in std::iter::successors(self.nest.as_ref().and_then(around), around) {
            if !operands.iter().all(|&operand| outer.is_invariant(function, operand)) {
                break;
            }
            position = Position::End(outer.preheader);
        }
        let value = function.insert(position, Instruction::new(op, ty, operands, self.origin)).into();
        self.made.push((op, ty, SmallVec::from_slice(operands), value));
        value
    }
}
