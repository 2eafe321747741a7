//! Shorthand for adding instructions. It adds just what it is told to: nothing is folded.

use crate::{
    Access, BinaryOp, Block, CastOp, Flags, Function, Inst, Instruction, Intrinsic, Op, Position, Predicate, Signature,
    Type, Value,
};
use optbook_base::Origin;
use std::sync::Arc;

/// Adds instructions one after another at a position, all with one origin.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub position: Position,
    pub origin: Origin,
}

impl Function {
    pub fn build(&mut self, position: Position, origin: Origin) -> Builder<'_> {
        Builder { function: self, position, origin }
    }

    /// A builder that adds before `inst`, with its origin.
    pub fn build_before(&mut self, inst: Inst) -> Builder<'_> {
        self.build(Position::Before(inst), self[inst].origin)
    }

    /// Adds a phi with no entries yet.
    pub fn add_phi(&mut self, block: Block, ty: Type, origin: Origin) -> Inst {
        self.insert(Position::Start(block), Instruction::new(Op::Phi, ty, &[], origin))
    }
}

impl Builder<'_> {
    pub fn insert(&mut self, instruction: Instruction) -> Inst {
        let inst = self.function.insert(self.position, instruction);
        self.position = Position::After(inst);
        inst
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit_flagged(op, Flags::NONE, ty, operands)
    }

    pub fn emit_flagged(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        self.insert(Instruction { flags, ..Instruction::new(op, ty, operands, self.origin) }).into()
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.binary_flagged(op, Flags::NONE, left, right)
    }

    pub fn binary_flagged(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.emit_flagged(Op::Binary(op), flags, self.function.type_of(left), &[left, right])
    }

    /// `left op number`, with the number in the type of `left`.
    pub fn binary_const(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        self.binary(op, left, Value::int(self.function.type_of(left), number))
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(predicate), Type::I1, &[left, right])
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.emit(Op::Cast(op), to, &[value])
    }

    /// Truncates or extends an integer to `to`. A constant, or a value of that type, needs no instruction.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let number = if signed { value.signed() } else { value.unsigned().map(u64::cast_signed) };
        let from = self.function.type_of(value);
        match number {
            Some(number) => Value::int(to, number),
            None if from == to => value,
            None if from.bits() > to.bits() => self.cast(CastOp::Trunc, value, to),
            None => self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, value, to),
        }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.function.type_of(if_true), &[condition, if_true, if_false])
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, &[address])
    }

    pub fn store(&mut self, value: Value, address: Value, access: Access) {
        self.emit(Op::Store(access), Type::Void, &[value, address]);
    }

    pub fn ptr_add(&mut self, base: Value, index: Value, scale: u32, flags: Flags) -> Value {
        self.emit_flagged(Op::PtrAdd { scale }, flags, Type::Ptr, &[base, index])
    }

    /// The address `bytes` further into the same object. A global's, or an offset of zero, needs no instruction.
    pub fn offset(&mut self, base: Value, bytes: i64) -> Value {
        if let Value::Global(name, offset) = base
            && let Ok(offset) = i32::try_from(bytes.saturating_add(offset.into()))
        {
            return Value::Global(name, offset);
        }
        if bytes == 0 { base } else { self.ptr_add(base, Value::int(Type::I64, bytes), 1, Flags::INBOUNDS) }
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, operands)
    }

    pub fn call(&mut self, callee: Value, arguments: &[Value], signature: Arc<Signature>) -> Value {
        let mut call = Instruction::new(Op::Call, signature.returns, &[callee], self.origin);
        call.operands.extend_from_slice(arguments);
        call.signature = Some(signature);
        self.insert(call).into()
    }

    pub fn jump(&mut self, target: Block) {
        self.terminate(Op::Jump, &[], &[target]);
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminate(Op::Branch, &[condition], &[if_true, if_false]);
    }

    pub fn terminate(&mut self, op: Op, operands: &[Value], targets: &[Block]) {
        self.insert(Instruction::terminator(op, operands, targets, self.origin));
    }
}
