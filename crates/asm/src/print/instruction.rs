//! One instruction as text, in either syntax.

use crate::{Access, Reference, Target};
use iced_x86::{
    Code, GasFormatter, Instruction, IntelFormatter, MemorySizeOptions, Mnemonic, NumberBase, OpKind, SymbolResolver,
    SymbolResult,
};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// An instruction in words. It displays as `addl $1, %eax`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// With its prefixes, as in `rep stosq`.
    pub mnemonic: String,
    /// In the order in which they are written.
    pub operands: Vec<String>,
}

/// Formats instructions as `gcc -S` does. Make one and use it for many.
pub struct Formatter {
    syntax: Syntax,
    iced: Box<dyn iced_x86::Formatter>,
    names: Names,
}

/// What to print for the current instruction's address and immediate. iced asks for them as it goes.
#[derive(Clone, Default)]
struct Names(Rc<RefCell<(Option<String>, Option<String>)>>);

impl SymbolResolver for Names {
    fn symbol(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        value: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let (address, immediate) = &*self.0.borrow();
        let is_address = matches!(instruction.op_kind(operand?), OpKind::Memory | OpKind::NearBranch64);
        Some(SymbolResult::with_string(value, if is_address { address } else { immediate }.clone()?))
    }
}

impl Formatter {
    pub fn new(syntax: Syntax) -> Formatter {
        let names = Names::default();
        let mut iced: Box<dyn iced_x86::Formatter> = match syntax {
            Syntax::Att => Box::new(GasFormatter::with_options(Some(Box::new(names.clone())), None)),
            Syntax::Intel => Box::new(IntelFormatter::with_options(Some(Box::new(names.clone())), None)),
        };
        let options = iced.options_mut();
        options.set_number_base(NumberBase::Decimal);
        options.set_signed_immediate_operands(true);
        options.set_rip_relative_addresses(true);
        options.set_show_branch_size(false);
        options.set_branch_leading_zeros(false);
        options.set_gas_show_mnemonic_size_suffix(true);
        options.set_memory_size_options(MemorySizeOptions::Always);
        Formatter { syntax, iced, names }
    }

    /// Formats a decoded instruction. `resolve` names an address, if it can; it is asked about the branch target, and
    /// about a displacement or an immediate that is wide enough to be an address.
    pub fn decoded(&mut self, instruction: &Instruction, resolve: impl Fn(u64) -> Option<String>) -> Text {
        let (mut address, mut immediate) = (None, None);
        for (index, kind) in instruction.op_kinds().enumerate() {
            match kind {
                OpKind::NearBranch64 => {
                    let target = instruction.near_branch_target();
                    address = resolve(target).or_else(|| Some(format!("{target:#x}")));
                }
                OpKind::Memory if instruction.memory_displ_size() >= 4 => {
                    address = resolve(instruction.memory_displacement64())
                }
                OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64 => {
                    immediate = resolve(instruction.immediate(index as u32));
                }
                _ => {}
            }
        }
        self.named(instruction, address, immediate)
    }

    /// Formats an instruction, decoded or not, with the references that a listing or a unit gives for it.
    pub fn symbolic(
        &mut self,
        instruction: &Instruction,
        address: Option<&Reference>,
        immediate: Option<&Reference>,
    ) -> Text {
        self.named(instruction, address.map(Reference::to_string), immediate.map(Reference::to_string))
    }

    fn named(&mut self, instruction: &Instruction, address: Option<String>, immediate: Option<String>) -> Text {
        let is_intel = self.syntax == Syntax::Intel;
        let immediate = immediate.map(|name| if is_intel { format!("offset {name}") } else { name });
        *self.names.0.borrow_mut() = (address, immediate);

        let mut text = Text::default();
        self.iced.format_mnemonic(instruction, &mut text.mnemonic);
        self.respell(instruction, &mut text.mnemonic);
        // The operands of `stosq` and its kin are implied.
        let count = if instruction.is_string_instruction() { 0 } else { self.iced.operand_count(instruction) };
        for index in 0..count {
            let mut operand = String::new();
            if self.iced.format_operand(instruction, &mut operand, index).is_ok() {
                text.operands.push(operand);
            }
        }
        text
    }

    /// Where iced spells a mnemonic otherwise than gcc, takes gcc's spelling.
    fn respell(&self, instruction: &Instruction, mnemonic: &mut String) {
        let is_att = self.syntax == Syntax::Att;
        let is_bare =
            matches!(instruction.mnemonic(), Mnemonic::Ret | Mnemonic::Leave | Mnemonic::Call | Mnemonic::Jmp);
        let is_conditional = mnemonic.starts_with("cmov") || mnemonic.starts_with("set");
        if is_att && (is_conditional || is_bare && mnemonic.ends_with('q')) {
            mnemonic.pop();
        } else if !is_att && instruction.code() == Code::Mov_r64_imm64 {
            *mnemonic = "movabs".into();
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let space = if self.operands.is_empty() { "" } else { " " };
        write!(f, "{}{space}{}", self.mnemonic, self.operands.join(", "))
    }
}

/// A name as assembly spells it: in quotes, if it could be read as something else.
pub struct Spelled<'a>(pub &'a str);

impl fmt::Display for Spelled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = self.0.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c) || !c.is_ascii())
            && !self.0.starts_with(|c: char| c.is_ascii_digit() || c == '$');
        if is_plain {
            f.write_str(self.0)
        } else {
            write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\""))
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Target::Label(label) => label.fmt(f),
            Target::Symbol(name) => Spelled(name).fmt(f),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.target, if self.access == Access::Got { "@GOTPCREL" } else { "" })?;
        if let Some(minus) = self.minus {
            write!(f, "-{minus}")?;
        }
        if self.addend == 0 { Ok(()) } else { write!(f, "{:+}", self.addend) }
    }
}
