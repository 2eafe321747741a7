//! A note on each instruction that speaks of the C: "load `i` from its stack slot".
//!
//! Our back end says which variable each operand is. For the nameless values in between, the narrator follows
//! straight-line code and remembers what each register was last given. Without annotations, as for another
//! compiler's code, that is all there is to go on, and the notes fall back on the operands' own text.

use super::operands::{register_name, split};
use crate::reference;
use iced_x86::{ConditionCode, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register};
use optbook_asm::is_placeholder;
use optbook_base::{Cause, Message, Symbol, message};
use rustc_hash::FxHashMap;

/// One instruction, with all that is known about it.
pub struct Subject<'a> {
    pub instruction: &'a Instruction,
    pub att: &'a str,
    pub cause: Cause,
    /// The C that it serves, if that is short.
    pub code: Option<&'a str>,
    /// The variable that each operand is, destination first.
    pub variables: [Option<Symbol>; 3],
    /// The variables in the memory operand's base and index registers.
    pub address: [Option<Symbol>; 2],
    /// The floating-point number that it reads from a nameless place.
    pub constant: Option<String>,
    pub is_jump_target: bool,
    pub callee: Option<Symbol>,
}

impl Subject<'_> {
    /// The same digits could be an ordinary constant, so the source must agree.
    fn is_run_time_constant(&self) -> bool {
        is_placeholder(self.instruction) && self.code.is_some_and(|code| code.contains("runtime_const"))
    }
}

/// Writes the notes of one function, whose instructions it must see in order.
#[derive(Default)]
pub struct Narrator {
    held: FxHashMap<Register, String>,
    /// The two sides of the latest comparison.
    compared: Option<[String; 2]>,
}

impl Narrator {
    /// `parameters` are the registers that hold something at the function's start.
    pub fn new(parameters: impl Iterator<Item = (Register, Symbol)>) -> Narrator {
        Narrator { held: parameters.map(|(register, name)| (register, name.to_string())).collect(), compared: None }
    }

    pub fn note(&mut self, subject: &Subject) -> Message {
        if subject.is_jump_target {
            *self = Narrator::default();
        }
        let mut names = [0, 1, 2].map(|index| self.name(subject, index));
        // An old and a new value of one variable are told apart by their registers.
        let (first, second) = (subject.instruction.op0_register(), subject.instruction.op1_register());
        if names[0] == names[1]
            && first.full_register() != second.full_register()
            && second != Register::None
            && !is_move(subject.instruction)
        {
            names[1] = register_name(second);
        }
        let note = frame_note(subject, &names)
            .or_else(|| self.control_note(subject, &names))
            .or_else(|| move_note(subject, &names))
            .or_else(|| vector_note(subject, &names))
            .or_else(|| arithmetic_note(subject, &names))
            .or_else(|| subject.code.map(|code| message!("part of `{code}`", code = code)))
            .or_else(|| reference::summary(&reference::key(subject.instruction)))
            .unwrap_or_else(|| message!("run `{instruction}`", instruction = subject.att));
        self.remember(subject, names);
        note
    }

    fn name(&self, subject: &Subject, index: u32) -> String {
        let instruction = subject.instruction;
        if index >= instruction.op_count() {
            return String::new();
        }
        if let Some(variable) = subject.variables[index as usize] {
            return variable.to_string();
        }
        let text = |wanted: fn(&str) -> bool| split(subject.att).into_iter().find(|text| wanted(text));
        match instruction.op_kind(index) {
            OpKind::Register => {
                let register = instruction.op_register(index);
                let overwritten = index == 0 && (is_move(instruction) || instruction.mnemonic() == Mnemonic::Lea);
                let held = self.held.get(&register.full_register()).filter(|_| !overwritten);
                held.cloned().unwrap_or_else(|| register_name(register))
            }
            OpKind::Memory | OpKind::NearBranch64 => {
                let text = text(|text| !text.starts_with(['%', '$'])).unwrap_or_default().trim_start_matches('*');
                match text.strip_suffix("(%rip)") {
                    Some(global) => subject.constant.clone().unwrap_or_else(|| global.into()),
                    None => element_name(subject).unwrap_or_else(|| text.into()),
                }
            }
            _ => text(|text| text.starts_with('$')).map_or("1", |text| &text[1..]).into(),
        }
    }

    fn remember(&mut self, subject: &Subject, [first, second, _]: [String; 3]) {
        let instruction = subject.instruction;
        if instruction.rflags_modified() != 0 {
            self.compared = Some(match instruction.mnemonic() {
                Mnemonic::Test if first != second => [format!("({first} & {second})"), "0".into()],
                _ if is_comparison(instruction) && first != second => [first.clone(), second.clone()],
                _ => [first.clone(), "0".into()],
            });
        }
        for (index, variable) in subject.variables.iter().enumerate().skip(1) {
            let register = instruction.op_register(index as u32).full_register();
            self.held.extend(
                variable.filter(|_| register != Register::None).map(|variable| (register, variable.to_string())),
            );
        }
        if instruction.is_call_near() || instruction.is_call_near_indirect() {
            self.held.clear();
            self.held.extend(
                subject.code.into_iter().flat_map(|code| [Register::RAX, Register::ZMM0].map(|r| (r, code.into()))),
            );
            return;
        }
        if matches!(instruction.mnemonic(), Mnemonic::Cdqe | Mnemonic::Cwde | Mnemonic::Cbw) {
            return;
        }
        for used in InstructionInfoFactory::new().info(instruction).used_registers() {
            if !matches!(used.access(), OpAccess::Read | OpAccess::CondRead) {
                self.held.remove(&used.register().full_register());
            }
        }
        if instruction.op_count() == 0 || is_comparison(instruction) || instruction.mnemonic() == Mnemonic::Push {
            return;
        }
        if let Some(variable) = subject.variables[0] {
            self.held.retain(|_, held| held != variable.as_str());
        }
        let value = match subject.variables[0] {
            Some(variable) => Some(variable.to_string()),
            None if subject.is_run_time_constant() => subject.code.map(str::to_owned),
            // A negative constant in 32 bits is a positive one in 64, so it is no name for the register.
            None if is_move(instruction) => Some(second).filter(|name| !name.contains('%') && !name.starts_with('-')),
            None if subject.cause == Cause::Address && !is_step(instruction) && is_scaling(instruction).is_none() => {
                subject.code.map(|code| format!("&{code}"))
            }
            None => None,
        };
        if let Some(value) = value.filter(|_| instruction.op0_kind() == OpKind::Register) {
            self.held.insert(instruction.op0_register().full_register(), value);
        }
    }

    /// What the flags say for a conditional instruction, written as C.
    fn condition(&self, instruction: &Instruction) -> String {
        let operator = match instruction.condition_code() {
            ConditionCode::e => "==",
            ConditionCode::ne => "!=",
            ConditionCode::l | ConditionCode::b | ConditionCode::s => "<",
            ConditionCode::le | ConditionCode::be => "<=",
            ConditionCode::g | ConditionCode::a => ">",
            ConditionCode::ge | ConditionCode::ae | ConditionCode::ns => ">=",
            ConditionCode::p => return "PF".into(),
            ConditionCode::np => return "!PF".into(),
            ConditionCode::o => return "OF".into(),
            _ => return "!OF".into(),
        };
        let [left, right] = self.compared.clone().unwrap_or(["…".into(), "…".into()]);
        format!("{left} {operator} {right}")
    }

    fn control_note(&self, subject: &Subject, [first, second, _]: &[String; 3]) -> Option<Message> {
        let instruction = subject.instruction;
        let condition = || self.condition(instruction);
        let label = split(subject.att).first().copied().unwrap_or_default();
        let backward = instruction.near_branch_target() <= instruction.ip();
        Some(match (instruction.flow_control(), subject.callee, subject.cause) {
            (FlowControl::Call, Some(callee), _) => message!("call `{function}`", function = callee),
            (_, Some(callee), _) => {
                message!("jump to `{function}`, which will return to our caller", function = callee)
            }
            (FlowControl::IndirectCall, ..) => {
                message!("call the function that `{pointer}` points to", pointer = first)
            }
            (FlowControl::IndirectBranch, ..) => message!("jump to the address in `{pointer}`", pointer = first),
            (FlowControl::Return, ..) => message!("return to the caller"),
            (FlowControl::UnconditionalBranch, _, Cause::LoopEntry) => {
                message!("jump to the loop's test, at its bottom")
            }
            (FlowControl::UnconditionalBranch, ..) => message!("jump to `{label}`", label = label),
            (FlowControl::ConditionalBranch, _, Cause::LoopTest) if backward => {
                message!("go round the loop again if `{condition}`", condition = condition())
            }
            (FlowControl::ConditionalBranch, _, Cause::LoopGuard) => {
                message!("the loop's guard: jump to `{label}` if `{condition}`", label = label, condition = condition())
            }
            (FlowControl::ConditionalBranch, _, Cause::VectorGuard) => message!(
                "the vector loop's guard: jump to `{label}` if `{condition}`",
                label = label,
                condition = condition()
            ),
            (FlowControl::ConditionalBranch, ..) => {
                message!("jump to `{label}` if `{condition}`", label = label, condition = condition())
            }
            _ if instruction.condition_code() != ConditionCode::None && instruction.op_count() == 1 => {
                message!("set `{target}` to 1 if `{condition}`, else to 0", target = first, condition = condition())
            }
            _ if instruction.condition_code() != ConditionCode::None => message!(
                "replace `{target}` with `{value}` if `{condition}`, without a jump",
                target = first,
                value = second,
                condition = condition()
            ),
            _ if instruction.mnemonic() == Mnemonic::Test && first != second => {
                message!("compare `{left}` with `{right}`", left = format!("{first} & {second}"), right = 0)
            }
            _ if is_comparison(instruction) => {
                let right = if instruction.mnemonic() == Mnemonic::Test { "0" } else { second };
                message!("compare `{left}` with `{right}`", left = first, right = right)
            }
            _ => return None,
        })
    }
}

/// The C for the element or member that a memory operand is, if the source leaves no doubt.
fn element_name(subject: &Subject) -> Option<String> {
    let instruction = subject.instruction;
    if instruction.mnemonic() == Mnemonic::Lea || matches!(subject.cause, Cause::Spill | Cause::Reload) {
        return None;
    }
    let code = subject.code.unwrap_or_default();
    let is_stored = instruction.op0_kind() == OpKind::Memory && !is_comparison(instruction);
    let (target, value) = code.split_once("= ").filter(|(left, _)| !left.ends_with(['=', '!'])).unwrap_or((code, code));
    let mut depth = 0;
    let ends_term = |character: char| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0 && matches!(character, ' ' | '(' | ')' | ',' | ';')
    };
    let terms =
        if is_stored { target } else { value }.split(ends_term).map(|term| term.trim_matches(['+', '-', '!', '~']));
    let accesses: Vec<&str> = terms
        .filter(|term| term.contains('[') || term.contains("->") || term.len() > 1 && term.starts_with('*'))
        .collect();
    match (&accesses[..], subject.address) {
        ([only], _) => Some(only.to_string()),
        (_, [Some(base), Some(index)]) if instruction.memory_displacement64() == 0 => Some(format!("{base}[{index}]")),
        _ => None,
    }
}

pub fn is_move(instruction: &Instruction) -> bool {
    use Mnemonic::*;
    let moves = [Mov, Movsx, Movsxd, Movzx, Movss, Movsd, Movd, Movq, Movaps, Movapd, Movups, Movupd, Movdqa, Movdqu];
    moves.contains(&instruction.mnemonic()) && !instruction.is_string_instruction()
}

fn is_comparison(instruction: &Instruction) -> bool {
    use Mnemonic::*;
    matches!(instruction.mnemonic(), Cmp | Test | Ucomiss | Ucomisd | Comiss | Comisd)
}

/// Whether it adds a constant, as a pointer that moves with a loop does.
fn is_step(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Add && instruction.try_immediate(1).is_ok()
}

/// The constant by which the instruction multiplies, if that is all it does.
fn is_scaling(instruction: &Instruction) -> Option<u64> {
    match instruction.mnemonic() {
        Mnemonic::Lea if instruction.memory_base() == Register::None => Some(instruction.memory_index_scale().into()),
        Mnemonic::Shl => 1u64.checked_shl(instruction.try_immediate(1).ok()? as u32),
        Mnemonic::Imul if instruction.op_count() == 3 => instruction.try_immediate(2).ok(),
        _ => None,
    }
}

fn frame_note(subject: &Subject, [first, second, _]: &[String; 3]) -> Option<Message> {
    let instruction = subject.instruction;
    let registers = (instruction.op0_register(), instruction.op1_register());
    Some(match (instruction.mnemonic(), registers) {
        (Mnemonic::Push, _) if subject.cause == Cause::Argument => {
            message!("pass `{value}` as an argument", value = first)
        }
        (Mnemonic::Push, (register, _)) if register.is_gpr() => {
            message!("save `{register}` on the stack", register = register_name(register))
        }
        (Mnemonic::Pop, (register, _)) if register.is_gpr() => {
            message!("restore `{register}` from the stack", register = register_name(register))
        }
        (Mnemonic::Mov, (Register::RBP, Register::RSP)) => message!("point `%rbp` at this call's stack frame"),
        (Mnemonic::Sub, (Register::RSP, _)) => message!("reserve {bytes} bytes of stack", bytes = second),
        (Mnemonic::Add, (Register::RSP, _)) => message!("give back {bytes} bytes of stack", bytes = second),
        (Mnemonic::Leave, _) => message!("take down the stack frame"),
        (Mnemonic::Nop | Mnemonic::Endbr64, _) => message!("padding, which does nothing"),
        _ => return None,
    })
}

fn move_note(subject: &Subject, [first, second, _]: &[String; 3]) -> Option<Message> {
    let instruction = subject.instruction;
    let clears = matches!(instruction.mnemonic(), Mnemonic::Xor | Mnemonic::Pxor | Mnemonic::Xorps | Mnemonic::Xorpd)
        && instruction.op1_kind() == OpKind::Register
        && instruction.op0_register() == instruction.op1_register();
    if !clears && !is_move(instruction) {
        return None;
    }
    let register = |index| register_name(instruction.op_register(index));
    let (stores, loads) = (instruction.op0_kind() == OpKind::Memory, instruction.op1_kind() == OpKind::Memory);
    let is_slot = |index: usize| subject.variables[index].is_some() && !instruction.is_ip_rel_memory_operand();
    let is_constant = clears || !loads && instruction.op1_kind() != OpKind::Register;
    let is_vector = (stores || loads) && instruction.memory_size().size() == 16;
    let value = if clears { "0" } else { second };
    let bits = 8 * instruction.op0_register().size();
    Some(match (subject.cause, instruction.mnemonic()) {
        _ if subject.is_run_time_constant() => message!("a placeholder, which the program patches with the real value"),
        (Cause::Parameter, _) if stores => message!("store the parameter `{name}` in its stack slot", name = first),
        (Cause::Spill, _) => message!("spill `{value}` to the stack, for lack of a register", value = value),
        (Cause::Reload, _) => message!("reload `{value}` from the stack", value = value),
        (Cause::Argument, _) => message!("pass `{value}` as an argument", value = value),
        (Cause::ReturnValue, _)
            if matches!(instruction.op0_register().full_register(), Register::RAX | Register::ZMM0) =>
        {
            message!(
                "put `{value}` in `{register}`, where the caller expects the result",
                value = value,
                register = register(0)
            )
        }
        _ if is_vector && loads => message!("load 16 bytes at once, from `{place}` on", place = second),
        _ if is_vector => message!("store 16 bytes at once, from `{place}` on", place = first),
        _ if is_constant && !stores && subject.variables[0].is_none() => {
            message!("set `{target}` to `{value}`", target = register(0), value = value)
        }
        _ if is_constant => message!("set `{target}` to `{value}`", target = first, value = value),
        (_, Mnemonic::Movsx | Mnemonic::Movsxd) if loads => {
            message!("load `{value}` and widen it to {bits} bits, keeping its sign", value = value, bits = bits)
        }
        (_, Mnemonic::Movsx | Mnemonic::Movsxd) => {
            message!("widen `{value}` to {bits} bits, keeping its sign", value = value, bits = bits)
        }
        (_, Mnemonic::Movzx) if !loads => {
            message!("widen `{value}` to {bits} bits with zeros", value = value, bits = bits)
        }
        _ if loads && is_slot(1) => message!("load `{name}` from its stack slot", name = second),
        _ if loads => message!("load `{place}` from memory", place = second),
        _ if stores && is_slot(0) => message!("store `{name}` in its stack slot", name = first),
        _ if stores => message!("store `{value}` in `{place}`", value = value, place = first),
        _ => message!(
            "copy `{value}` to `{target}`",
            value = value,
            target = if first == value { register(0) } else { first.clone() }
        ),
    })
}

fn vector_note(subject: &Subject, [first, second, _]: &[String; 3]) -> Option<Message> {
    let instruction = subject.instruction;
    if !instruction.op0_register().is_xmm() {
        return None;
    }
    if subject.cause == Cause::Reduction {
        return Some(message!("fold the lanes together, toward one value"));
    }
    // The memory size describes the lanes even where the operand is a register.
    let (shape, name) = (instruction.memory_size(), reference::key(instruction));
    let operators =
        [("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"), ("pand", "&"), ("por", "|"), ("pxor", "^")];
    let (_, operator) = operators.into_iter().find(|(stem, _)| name.contains(stem) && name != "pandn")?;
    let code = format!("{first} {operator}= {second}");
    shape.is_packed().then(|| message!("`{code}` in {lanes} lanes at once", code = code, lanes = shape.element_count()))
}

fn arithmetic_note(subject: &Subject, [first, second, third]: &[String; 3]) -> Option<Message> {
    use Mnemonic::*;
    let instruction = subject.instruction;
    let mnemonic = instruction.mnemonic();
    let compute = |code: String| message!("compute `{code}`", code = code);
    if subject.cause == Cause::Address && mnemonic != Cdqe && !is_step(instruction) {
        if let Some(size) = is_scaling(instruction) {
            return Some(message!("multiply the index by {size}, to get an offset in bytes", size = size));
        }
        if let Some(code) = subject.code {
            return Some(message!("work out the address of `{code}`", code = code));
        }
    }
    Some(match mnemonic {
        Add | Addss | Addsd => message!("add `{value}` to `{target}`", value = second, target = first),
        Inc => message!("add `{value}` to `{target}`", value = 1, target = first),
        Sub | Subss | Subsd => message!("subtract `{value}` from `{target}`", value = second, target = first),
        Dec => message!("subtract `{value}` from `{target}`", value = 1, target = first),
        Imul | Mul | Mulss | Mulsd => {
            let (value, factor) = match instruction.op_count() {
                1 => ("%rax", first),
                2 => (first.as_str(), second),
                _ => (second.as_str(), third),
            };
            message!("multiply `{value}` by `{factor}`", value = value, factor = factor)
        }
        Idiv | Div => message!("divide by `{divisor}`, giving both quotient and remainder", divisor = first),
        Cdq | Cqo => message!("widen the dividend, ready for the division"),
        Cdqe => message!("widen `{value}` to {bits} bits, keeping its sign", value = "%eax", bits = 64),
        Lea if instruction.is_ip_rel_memory_operand() || subject.variables[1].is_some() => {
            message!("work out the address of `{code}`", code = second)
        }
        Lea => compute(format!("{first} = {}", lea_sum(subject))),
        Divss | Divsd => compute(format!("{first} /= {second}")),
        And => compute(format!("{first} &= {second}")),
        Or => compute(format!("{first} |= {second}")),
        Xor => compute(format!("{first} ^= {second}")),
        Shl | Sal => compute(format!("{first} <<= {second}")),
        Shr | Sar => compute(format!("{first} >>= {second}")),
        Neg => compute(format!("-{first}")),
        Not => compute(format!("~{first}")),
        _ => return None,
    })
}

/// What `lea` adds up, with variables' names for its registers.
fn lea_sum(subject: &Subject) -> String {
    let instruction = subject.instruction;
    let text = split(subject.att).first().copied().unwrap_or_default();
    let registers = [instruction.memory_base(), instruction.memory_index()];
    let named = registers.into_iter().zip(subject.address).filter_map(|(register, name)| Some((register, name?)));
    named.fold(super::operands::address_sum(instruction, text), |sum, (register, name)| {
        sum.replacen(&register_name(register), &name, 1)
    })
}
