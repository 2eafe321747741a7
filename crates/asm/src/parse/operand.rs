//! The operands of an instruction.

use super::{Parsed, Parser};
use crate::{Memory, Operand, Value};
use iced_x86::Register;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

static REGISTERS: LazyLock<FxHashMap<String, Register>> = LazyLock::new(|| {
    let is_used = |register: &Register| {
        let is_vector = (register.is_xmm() || register.is_ymm()) && register.number() < 16;
        register.is_gpr() || is_vector || register.is_segment_register() || *register == Register::RIP
    };
    let named = Register::values().filter(is_used).map(|register| {
        // iced writes `%r8b` as `R8L`.
        let name = format!("{register:?}").to_lowercase();
        (if name.starts_with('r') { name.replace('l', "b") } else { name }, register)
    });
    named.collect()
});

impl Parser<'_> {
    /// `is_branch` says that a bare address is where to go, not memory to read.
    pub(super) fn operand(&mut self, is_branch: bool) -> Parsed<Operand> {
        let start = self.scanner;
        if self.scanner.eat("$") {
            return Ok(match self.expression()? {
                Value::Constant(number) => Operand::Immediate(number),
                Value::Reference(reference) => Operand::Address(reference),
            });
        }
        let is_direct = is_branch && !self.scanner.eat("*");
        let mut segment = Register::None;
        if self.scanner.peek() == Some('%') {
            segment = self.register()?;
            if !(segment.is_segment_register() && self.scanner.eat(":")) {
                return Ok(segment.into());
            }
        }
        let mut ahead = self.scanner;
        let has_no_displacement = ahead.eat("(") && matches!(ahead.peek(), Some('%' | ','));
        let displacement = if has_no_displacement { Value::Constant(0) } else { self.expression()? };
        let mut memory = Memory { segment, ..Memory::at(Register::None, 0) };
        if self.scanner.eat("(") {
            self.address_registers(&mut memory)?;
        } else if is_direct {
            let Value::Reference(target) = displacement else {
                return Err(self.scanner.error_since(start, "a jump or a call needs a label"));
            };
            return Ok(Operand::Branch(target));
        }
        match displacement {
            Value::Reference(reference) => memory.symbol = Some(reference),
            Value::Constant(number) => {
                let too_far = |_| self.scanner.error_since(start, "this displacement does not fit in 32 bits");
                memory.displacement = i32::try_from(number).map_err(too_far)?;
            }
        }
        Ok(memory.into())
    }

    /// Reads `base, index, scale)`, any of which may be missing.
    fn address_registers(&mut self, memory: &mut Memory) -> Parsed<()> {
        let start = self.scanner;
        if self.scanner.peek() != Some(',') {
            memory.base = self.register()?;
        }
        if self.scanner.eat(",") {
            memory.index = self.register()?;
            memory.scale = self.next_number(1..=8)?.unwrap_or(1) as u8;
        }
        let Memory { base, index, scale, .. } = *memory;
        let all = |test: fn(Register) -> bool| [base, index].into_iter().all(|it| it == Register::None || test(it));
        let problem = match index {
            _ if !scale.is_power_of_two() => "a scale must be 1, 2, 4 or 8",
            Register::RSP | Register::ESP => "the stack pointer cannot be an index",
            Register::None if base == Register::RIP => return self.scanner.expect(")"),
            _ if all(Register::is_gpr64) || all(Register::is_gpr32) => return self.scanner.expect(")"),
            _ => "an address is made of general registers, all of 64 bits or all of 32",
        };
        Err(self.scanner.error_since(start, problem))
    }

    pub(super) fn register(&mut self) -> Parsed<Register> {
        let start = self.scanner;
        self.scanner.expect("%")?;
        let name = self.scanner.word();
        let found = REGISTERS.get(name).or_else(|| REGISTERS.get(&name.to_lowercase()));
        found.copied().ok_or_else(|| {
            self.scanner.error_since(start, format!("the register `%{name}` is unknown, or not supported"))
        })
    }
}
