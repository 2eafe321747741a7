//! Writes instructions. A few of ours take several of LLVM's; the earlier ones are written as `helper` lines.

use super::{Printer, alias_tag, commas, parameter_type};
use crate::names::identifier;
use crate::spelling::Spelled;
use crate::{Access, AliasClass, BinaryOp, Flags, Inst, Instruction, Intrinsic, Op, Type, Value};

impl Printer<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) -> String {
        let operation = self.operation(inst);
        match self.function[inst].ty {
            Type::Void => operation,
            _ => format!("{} = {operation}", self.value(inst.into())),
        }
    }

    fn operation(&mut self, inst: Inst) -> String {
        let instruction = &self.function[inst];
        let Instruction { op, ty, operands, blocks, .. } = instruction;
        let word = format!("{}{}", op.mnemonic(), flags(instruction));
        let typed = commas(operands.iter().map(|&operand| self.typed(operand)));
        let two = || format!("{}, {}", self.typed(operands[0]), self.value(operands[1]));
        match *op {
            Op::Binary(_) => format!("{word} {}", two()),
            Op::Compare(predicate) => format!("{word} {} {}", predicate.spelling(), two()),
            Op::FCompare(predicate) => format!("{word} {} {}", predicate.spelling(), two()),
            Op::FNeg | Op::Select => format!("{word} {typed}"),
            Op::Cast(_) => format!("{word} {typed} to {ty}"),
            Op::Phi => format!("phi {ty} {}", self.phi_entries(inst)),
            Op::Alloca { size, align } => format!("alloca {}, align {align}", self.pointee(inst, size, align)),
            Op::DynamicAlloca => format!("alloca i8, {typed}, align 16"),
            Op::Load(access) => self.access(word, format!("{ty}, {typed}"), access),
            Op::Store(access) => self.access(word, typed, access),
            Op::PtrAdd { scale } => format!("{word} {}, {typed}", self.pointee(inst, scale, scale)),
            Op::Call => self.call(instruction),
            Op::Intrinsic(intrinsic) => self.intrinsic(inst, intrinsic),
            Op::Extract(half) => format!("{word} {typed}, {half}"),
            Op::ExtractLane(lane) | Op::InsertLane(lane) => format!("{word} {typed}, i64 {lane}"),
            Op::Splat => {
                let one = self.helper(inst, "lane", format!("insertelement {ty} poison, {typed}, i64 0"));
                let lanes = ty.bits() / ty.lane().bits();
                format!("{word} {ty} {one}, {ty} poison, <{lanes} x i32> zeroinitializer")
            }
            Op::Jump => format!("br label {}", self.label(blocks[0])),
            Op::Branch => format!("br {typed}, label {}, label {}", self.label(blocks[0]), self.label(blocks[1])),
            Op::Switch => {
                let case = |(target, value)| format!("    {}, label {}\n", self.typed(value), self.label(target));
                let cases: String = instruction.incoming().skip(1).map(case).collect();
                format!("switch {}, label {} [\n{cases}  ]", self.typed(operands[0]), self.label(blocks[0]))
            }
            Op::Return => match operands[..] {
                [] => "ret void".into(),
                [low, high] => {
                    let (pair, low, high) = (self.function.signature.returns, self.typed(low), self.typed(high));
                    let half = self.helper(inst, "half", format!("insertvalue {pair} poison, {low}, 0"));
                    format!("ret {pair} {}", self.helper(inst, "pair", format!("insertvalue {pair} {half}, {high}, 1")))
                }
                _ => format!("ret {typed}"),
            },
            Op::Unreachable => word,
        }
    }

    /// Writes a line that `inst` needs before its own, and returns the name of its result.
    fn helper(&mut self, inst: Inst, suffix: &str, operation: String) -> String {
        let stem = if self.function[inst].ty == Type::Void { "result" } else { self.names.local(inst.into()) };
        let wanted = format!("{stem}.{suffix}");
        let name = format!("%{}", identifier(&self.names.fresh(wanted)));
        self.text += &format!("  {name} = {operation}\n");
        name
    }

    /// LLVM wants an entry for each edge, so a predecessor that leads here twice is listed twice.
    fn phi_entries(&self, phi: Inst) -> String {
        let block = self.function.block_of(phi);
        commas(self.function[phi].incoming().flat_map(|(from, value)| {
            let edges = self.function.successors(from).iter().filter(|&&target| target == block).count();
            std::iter::repeat_n(format!("[ {}, {} ]", self.value(value), self.label(from)), edges.max(1))
        }))
    }

    /// A type of `size` bytes for what `address` points at. The IR keeps only the size, so its uses give the rest.
    fn pointee(&self, address: Inst, size: u32, align: u32) -> String {
        let function = self.function;
        let accessed = |at: Inst| {
            function.users(at).filter(move |&user| function[user].address() == Some(at.into())).map(|user| {
                let Instruction { op, ty, operands, .. } = &function[user];
                if matches!(op, Op::Load(_)) { *ty } else { function.type_of(operands[0]) }.lane()
            })
        };
        let indexed = function.users(address).filter(|&user| matches!(function[user].op, Op::PtrAdd { scale: 2.. }));
        let candidates = accessed(address).chain(indexed.flat_map(accessed));
        let fits = |ty: &Type| *ty != Type::I1 && size > 0 && size.is_multiple_of(ty.bytes().max(1));
        let by_size = Type::int(size.saturating_mul(8)).filter(|_| align >= size);
        let element = candidates.filter(fits).max_by_key(|ty| (ty.bytes(), *ty)).or(by_size).unwrap_or(Type::I8);
        match size / element.bytes() {
            1 => element.to_string(),
            length => format!("[{length} x {element}]"),
        }
    }

    fn access(&self, word: String, operands: String, access: Access) -> String {
        let volatile = if access.volatile { " volatile" } else { "" };
        let mut text = format!("{word}{volatile} {operands}, align {}", access.align.max(1));
        if self.options.tbaa && access.class != AliasClass::Any {
            text += &format!(", !tbaa !{}", alias_tag(access.class));
        }
        if self.options.tbaa && access.member != 0 {
            text += &format!(", !member !{{i64 {}}}", access.member);
        }
        text
    }

    fn call(&self, call: &Instruction) -> String {
        let params = call.signature.as_ref().map_or(&[][..], |signature| &signature.params);
        let fixed = call.signature.as_ref().and_then(|signature| signature.variadic).map(|fixed| {
            let types = params.iter().take(fixed as usize).map(|param| param.ty.to_string());
            format!(" ({})", commas(types.chain(["...".into()])))
        });
        let argument = |(param, &value)| format!("{} {}", parameter_type(param), self.value(value));
        let arguments = commas(params.iter().zip(call.arguments()).map(argument));
        let tail = if call.flags.has(Flags::TAIL) { "tail " } else { "" };
        format!("{tail}call {}{} {}({arguments})", call.ty, fixed.unwrap_or_default(), self.value(call.operands[0]))
    }

    fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic) -> String {
        let Instruction { ty, flags, operands, .. } = &self.function[inst];
        let mut arguments = operands.to_vec();
        let first = operands.first().map_or(*ty, |&first| self.function.type_of(first));
        let mut overloads = vec![first];
        let (mut returns, mut promise) = (ty.to_string(), "");
        match intrinsic {
            Intrinsic::Barrier => return r#"call void asm sideeffect "", "~{memory}"()"#.into(),
            Intrinsic::RuntimeConstant => return format!("load {ty}, {}, !patched !{{}}", self.typed(operands[0])),
            Intrinsic::MulHigh { signed } => return self.high_product(inst, signed),
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset => {
                overloads.extend((intrinsic != Intrinsic::Memset).then_some(Type::Ptr));
                overloads.push(Type::I64);
                arguments.push(Value::bool(flags.has(Flags::VOLATILE)));
            }
            Intrinsic::Ctlz | Intrinsic::Cttz => arguments.push(Value::TRUE),
            Intrinsic::RotateLeft => arguments.insert(0, operands[0]),
            Intrinsic::Prefetch => arguments.extend([0, 3, 1].map(|number| Value::int(Type::I32, number))),
            Intrinsic::Overflows { .. } => returns = format!("{{ {first}, i1 }}"),
            Intrinsic::Reduce(op @ (BinaryOp::FAdd | BinaryOp::FMul)) => {
                arguments.insert(0, Value::float(*ty, if op == BinaryOp::FAdd { -0.0 } else { 1.0 }));
                promise = "reassoc ";
            }
            Intrinsic::Trap => overloads.clear(),
            _ => {}
        }
        let name = format!("@llvm.{}{}", intrinsic.spelling(), overloads.into_iter().map(suffix).collect::<String>());
        let types = commas(arguments.iter().map(|&argument| self.function.type_of(argument).to_string()));
        self.intrinsics.insert(format!("declare {returns} {name}({types})\n"));
        let call = format!("call {promise}{returns} {name}({})", commas(arguments.iter().map(|&at| self.typed(at))));
        match intrinsic {
            Intrinsic::Overflows { .. } => format!("extractvalue {returns} {}, 1", self.helper(inst, "pair", call)),
            _ => call,
        }
    }

    fn high_product(&mut self, inst: Inst, signed: bool) -> String {
        let Instruction { ty, operands, .. } = &self.function[inst];
        let (wide, extend) = (format!("i{}", 2 * ty.bits()), if signed { "sext" } else { "zext" });
        let left = self.helper(inst, "left", format!("{extend} {} to {wide}", self.typed(operands[0])));
        let right = self.helper(inst, "right", format!("{extend} {} to {wide}", self.typed(operands[1])));
        let product = self.helper(inst, "product", format!("mul {wide} {left}, {right}"));
        let shifted = self.helper(inst, "shifted", format!("lshr {wide} {product}, {}", ty.bits()));
        format!("trunc {wide} {shifted} to {ty}")
    }
}

/// The instruction's flags, of those that LLVM allows on its operation.
fn flags(instruction: &Instruction) -> String {
    use BinaryOp::*;
    let allowed = match instruction.op {
        Op::Binary(Add | Sub | Mul | Shl) => Flags::NSW | Flags::NUW,
        Op::Binary(SDiv | UDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(FAdd | FSub | FMul | FDiv) | Op::FNeg | Op::FCompare(_) => Flags::FAST,
        Op::PtrAdd { .. } => Flags::INBOUNDS,
        _ => Flags::NONE,
    };
    let present = Flags::TABLE.iter().filter(|entry| (instruction.flags & allowed).has(entry.0));
    present.map(|entry| format!(" {}", entry.1)).collect()
}

/// How a type appears in the name of an intrinsic.
fn suffix(ty: Type) -> String {
    let lane = match ty.lane() {
        Type::Ptr => "p0".into(),
        lane => format!("{}{}", if lane.is_float() { 'f' } else { 'i' }, lane.bits()),
    };
    match ty {
        Type::Vector(_, lanes) => format!(".v{lanes}{lane}"),
        _ => format!(".{lane}"),
    }
}
