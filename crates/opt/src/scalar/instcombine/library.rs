//! Rules for calls to the C library, whose meaning the standard fixes (C17 7.1.3 reserves the names).

use super::Combiner;
use optbook_base::message;
use optbook_ir::Type::{F32, F64, I8, I32, I64, Ptr};
use optbook_ir::{Access, BinaryOp, Flags, Intrinsic, Op, Predicate, Type, Value};
use smallvec::SmallVec;

/// The longest string that is read at compile time.
const LONGEST: i32 = 4096;

impl Combiner<'_, '_> {
    pub fn library_call(&mut self) -> Option<Value> {
        let call = &self.function[self.inst];
        let name = call.callee().filter(|_| self.cx.facts.summary(call).is_library)?;
        let arguments = SmallVec::<[Value; 3]>::from_slice(call.arguments());
        let types: SmallVec<[Type; 3]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let result = match (name.as_str(), &types[..], self.ty) {
            ("abs", [I32], I32) | ("labs" | "llabs", [I64], I64) => self.absolute(arguments[0]),
            ("fabs", [F64], F64) | ("fabsf", [F32], F32) => self.intrinsic(Intrinsic::Fabs, &arguments),
            ("sqrt", [F64], F64) | ("sqrtf", [F32], F32) => self.intrinsic(Intrinsic::Sqrt, &arguments),
            ("floor", [F64], F64) => Value::float(F64, arguments[0].real()?.floor()),
            ("ceil", [F64], F64) => Value::float(F64, arguments[0].real()?.ceil()),
            ("strlen", [Ptr], I64) => self.number(self.string(arguments[0])?.len() as i64),
            ("strcmp", [Ptr, Ptr], I32) => {
                self.number(self.string(arguments[0])?.cmp(&self.string(arguments[1])?) as i64)
            }
            ("memcmp", [Ptr, Ptr, I64], I32) => self.compare_bytes(&arguments)?,
            ("memcpy", [Ptr, Ptr, I64], Ptr) => {
                self.block(Intrinsic::Memcpy, [arguments[0], arguments[1], arguments[2]])
            }
            ("memmove", [Ptr, Ptr, I64], Ptr) => {
                self.block(Intrinsic::Memmove, [arguments[0], arguments[1], arguments[2]])
            }
            ("memset", [Ptr, I32, I64], Ptr) => {
                let byte = self.build().resize(arguments[1], I8, false);
                self.block(Intrinsic::Memset, [arguments[0], byte, arguments[2]])
            }
            ("strcpy", [Ptr, Ptr], Ptr) => {
                let length = Value::Int(I64, self.string(arguments[1])?.len() as i64 + 1);
                self.block(Intrinsic::Memcpy, [arguments[0], arguments[1], length])
            }
            _ => return None,
        };
        // A copy of unknown length is still a call in the end.
        if arguments.get(2).is_none_or(|length| length.is_constant()) {
            self.remark("library-call", || {
                message!("replaced the call to `{callee}` by what it is known to do", callee = name)
            });
        }
        Some(result)
    }

    fn intrinsic(&mut self, which: Intrinsic, operands: &[Value]) -> Value {
        self.emit(Op::Intrinsic(which), Flags::NONE, self.ty, operands)
    }

    fn block(&mut self, which: Intrinsic, operands: [Value; 3]) -> Value {
        self.build().intrinsic(which, Type::Void, &operands);
        operands[0]
    }

    fn absolute(&mut self, value: Value) -> Value {
        let is_negative = self.compare(Predicate::Slt, value, self.number(0));
        let negated = self.flagged(BinaryOp::Sub, Flags::NSW, self.number(0), value);
        self.select(is_negative, negated, value)
    }

    /// A `memcmp` of one scalar's worth, whose result is only compared with zero, is one comparison.
    fn compare_bytes(&mut self, arguments: &[Value]) -> Option<Value> {
        let ty = Type::int(8 * arguments[2].unsigned().filter(|&bytes| bytes <= 8)? as u32)?;
        let tests_for_zero = |user| {
            matches!(self.function[user].op, Op::Compare(Predicate::Eq | Predicate::Ne))
                && self.function[user].operands[1] == self.number(0)
        };
        let only_equality_matters = self.function.users(self.inst).all(tests_for_zero);
        only_equality_matters.then(|| {
            let [a, b] =
                [0, 1].map(|side| self.build().load(ty, arguments[side], Access { align: 1, ..Access::plain(ty) }));
            let differ = self.compare(Predicate::Ne, a, b);
            self.build().resize(differ, I32, false)
        })
    }

    /// The constant string at `address`, without its terminator.
    fn string(&self, address: Value) -> Option<Vec<u8>> {
        let Value::Global(name, start) = address else { return None };
        let mut bytes = Vec::new();
        for offset in start..start.saturating_add(LONGEST) {
            match self.cx.facts.load(Value::Global(name, offset), I8)?.unsigned()? {
                0 => return Some(bytes),
                byte => bytes.push(byte as u8),
            }
        }
        None
    }
}
