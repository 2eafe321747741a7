//! Turns the finished machine IR into assembly: labels, jumps, the frame's code and its unwind directives.

use crate::Options;
use crate::condition::Condition;
use crate::frame::Frame;
use crate::mir::{self, Address, Base, BlockId, Exit, Inst, Op};
use crate::registers::{RSP, Reg};
use iced_x86::Mnemonic::{self, *};
use iced_x86::Register;
use optbook_asm::{Cfi, FrameSlot, Instruction, Item, Label, Memory, Operand, SectionKind, SlotUse, SymbolKind, Unit};
use optbook_base::Origin;

struct Emitter<'a> {
    unit: &'a mut Unit,
    function: &'a mir::Function,
    frame: &'a Frame,
    items: Vec<Item>,
    labels: Vec<Option<Label>>,
    is_framed: bool,
}

pub fn emit(
    unit: &mut Unit,
    source: &optbook_ir::Function,
    function: &mir::Function,
    frame: &Frame,
    options: &Options,
) {
    let name = source.name;
    let own = |stem: &str| if options.function_sections { format!("{stem}.{name}") } else { stem.into() };
    let text = unit.section(source.attributes.section.unwrap_or_else(|| own(".text").into()), SectionKind::Code);
    let usual_alignment = if options.optimize && !options.for_size && !source.attributes.cold { 16 } else { 1 };
    let mut items = std::mem::take(&mut unit.sections[text].items);
    items.extend(
        Some(source.attributes.align.unwrap_or(1).max(usual_alignment)).filter(|&bytes| bytes > 1).map(Item::align),
    );
    items.extend([Item::Symbol(name), Cfi::StartProc.into()]);

    let mut emitter =
        Emitter { unit, function, frame, items, labels: vec![None; function.blocks.len()], is_framed: false };
    let nexts = function.order.iter().skip(1).map(|&next| Some(next)).chain([None]);
    let ways_out: Vec<_> =
        function.order.iter().zip(nexts).map(|(&block, next)| jumps(&function.blocks[block], next)).collect();
    let mut is_target = vec![false; function.blocks.len()];
    ways_out.iter().flatten().for_each(|&(_, target)| is_target[target] = true);
    function
        .tables
        .iter()
        .flat_map(|&(_, block)| &function.blocks[block].successors)
        .for_each(|&target| is_target[target] = true);
    for &block in function.order.iter().filter(|&&block| is_target[block]) {
        emitter.labels[block] = Some(emitter.unit.new_label());
    }
    for (&block, jumps) in function.order.iter().zip(ways_out) {
        emitter.block(block, jumps);
    }
    let Emitter { mut items, labels, .. } = emitter;
    // A function with no instruction would share its address with the next.
    if items
        .iter()
        .rev()
        .take_while(|item| !matches!(item, Item::Symbol(_)))
        .all(|item| !matches!(item, Item::Instruction(_)))
    {
        items.push(Instruction::new(Ud2, 0, &[], function.origin).into());
    }
    items.extend([Cfi::EndProc.into(), Item::End(name)]);
    unit.sections[text].items = items;

    for &(table, block) in &function.tables {
        let section = unit.section(own(".rodata"), SectionKind::ReadOnly);
        let entries = function.blocks[block]
            .successors
            .iter()
            .filter_map(|&target| labels[target])
            .map(|label| Item::address(8, label));
        unit.sections[section].items.extend([Item::align(8), Item::Label(table)].into_iter().chain(entries));
    }
    crate::data::declare(unit, name, source.linkage, SymbolKind::Function, source.place);
    let saved = frame.saved.iter().zip(2..).map(|(register, place)| FrameSlot {
        offset: -8 * place,
        size: 8,
        holds: SlotUse::SavedRegister(register.sized(8)),
    });
    let slots = function
        .slots
        .iter()
        .filter_map(|slot| Some(FrameSlot { offset: slot.offset?.into(), size: slot.size.into(), holds: slot.holds }));
    unit.functions.push(optbook_asm::Function {
        name,
        place: source.place,
        signature: source.source.map(|(_, ty)| ty),
        variables: source.variables.clone(),
        inline_sites: source.inline_sites.clone(),
        frame: saved.chain(slots.filter(|slot| slot.offset < 0)).collect(),
    });
}

/// The jumps that end a block, given the one that is laid out after it.
fn jumps(block: &mir::Block, next: Option<BlockId>) -> smallvec::SmallVec<[(Mnemonic, BlockId); 3]> {
    let (mut jumps, otherwise) = match (block.exit, &block.successors[..]) {
        (Exit::Jump, &[target]) => (smallvec::SmallVec::new(), target),
        (Exit::Branch(condition), &[yes, no]) => {
            let inverts = next == Some(yes) || next != Some(no) && block.weights[1] > block.weights[0];
            match if inverts { (condition.inverse(), no, yes) } else { (condition, yes, no) } {
                (Condition::FloatEqual, taken, other) => ([(Jp, other), (Je, taken)][..].into(), other),
                (Condition::FloatNotEqual, taken, other) => ([(Jp, taken), (Jne, taken)][..].into(), other),
                (condition, taken, other) => ([(condition.jump(), taken)][..].into(), other),
            }
        }
        _ => return smallvec::SmallVec::new(),
    };
    jumps.extend((next != Some(otherwise)).then_some((Jmp, otherwise)));
    jumps
}

impl Emitter<'_> {
    fn block(&mut self, id: BlockId, jumps: impl IntoIterator<Item = (Mnemonic, BlockId)>) {
        let block = &self.function.blocks[id];
        self.items.extend(self.labels[id].map(Item::Label));
        if std::mem::replace(&mut self.is_framed, block.starts_framed) != block.starts_framed {
            self.describe_frame();
        }
        block.insts.iter().for_each(|inst| self.inst(inst));
        for (mnemonic, target) in jumps {
            self.plain(mnemonic, &[Operand::branch(self.labels[target].expect("a target has a label"))], block.origin);
        }
    }

    fn plain(&mut self, mnemonic: Mnemonic, operands: &[Operand], origin: Origin) {
        self.items.push(Instruction::new(mnemonic, 8, operands, origin).into());
    }

    fn inst(&mut self, inst: &Inst) {
        let origin = inst.note.origin;
        let mut operands: smallvec::SmallVec<[mir::Operand; 3]> = inst.operands[..].into();
        let mnemonic = match inst.op {
            // The same work and the same zero and sign flags, as people write it.
            Op::X86(Add) if matches!(operands[1], mir::Operand::Immediate(-127..0)) => {
                if let mir::Operand::Immediate(number) = &mut operands[1] {
                    *number = -*number;
                }
                Sub
            }
            Op::X86(mnemonic) => mnemonic,
            Op::Copy => choose_move(&mut operands),
            Op::Clear => {
                operands.push(operands[0]);
                Xor
            }
            Op::Call => Call,
            Op::TailCall => Jmp,
            Op::Return => Ret,
            Op::Undefined => return,
            Op::Prologue => return self.prologue(origin),
            Op::Epilogue => return self.epilogue(origin),
            Op::CopyWords => {
                let words = iced_x86::Instruction::with_rep_movsq(64).expect("64 is an address size");
                return self.items.push(Instruction::from_iced(words, origin).into());
            }
            Op::RuntimeConstant => {
                let [mir::Operand::Reg(register, size), mir::Operand::Symbol(variable, offset)] = operands[..] else {
                    unreachable!("it reads a global")
                };
                return self.items.extend(self.unit.runtime_constant(
                    register.sized(size),
                    mir::Operand::reference(variable, offset),
                    size,
                    origin,
                ));
            }
        };
        let size = operands.iter().find(|operand| operand.is_memory()).map_or(0, mir::Operand::size);
        let operands: smallvec::SmallVec<[Operand; 3]> =
            operands.iter().map(|operand| self.operand(*operand, matches!(mnemonic, Call | Jmp))).collect();
        self.items
            .push(Instruction { annotation: inst.note, ..Instruction::new(mnemonic, size, &operands, origin) }.into());
    }

    fn operand(&self, operand: mir::Operand, is_branch: bool) -> Operand {
        match operand {
            mir::Operand::Reg(register, size) => register.sized(size).into(),
            mir::Operand::Immediate(number) => number.into(),
            mir::Operand::Symbol(target, offset) if is_branch => {
                Operand::Branch(mir::Operand::reference(target, offset))
            }
            mir::Operand::Symbol(target, offset) => Operand::Address(mir::Operand::reference(target, offset)),
            mir::Operand::Memory(address, _) => self.memory(address).into(),
        }
    }

    fn memory(&self, Address { base, index, displacement, symbol }: Address) -> Memory {
        let (base, offset) = match base {
            Base::None => (if index.is_none() { Register::RIP } else { Register::None }, 0),
            Base::Reg(register) => (register.sized(8), 0),
            Base::AboveOutgoing => (Register::RSP, self.function.outgoing as i32),
            Base::Slot(slot) => {
                let offset = self.function.slots[slot as usize].offset.expect("a slot in use has its place");
                match self.function.has_frame_pointer {
                    true => (Register::RBP, offset + 16),
                    false => (Register::RSP, offset + if self.is_framed { self.frame.size() as i32 } else { 8 }),
                }
            }
        };
        let memory = Memory {
            symbol: symbol.map(optbook_asm::Reference::from),
            ..Memory::at(base, displacement.wrapping_add(offset))
        };
        index.map_or(memory, |(index, scale)| memory.indexed(index.sized(8), scale))
    }

    fn prologue(&mut self, origin: Origin) {
        let has_frame_pointer = self.function.has_frame_pointer;
        for (register, depth) in self.frame.saved.iter().map(|register| register.sized(8)).zip((16..).step_by(8)) {
            self.plain(Push, &[register.into()], origin);
            self.items.extend((!has_frame_pointer || depth == 16).then_some(Cfi::DefCfaOffset(depth).into()));
            self.items.push(Cfi::Offset(register, -depth).into());
            if has_frame_pointer && depth == 16 {
                self.plain(Mov, &[Register::RBP.into(), Register::RSP.into()], origin);
                self.items.push(Cfi::DefCfaRegister(Register::RBP).into());
            }
        }
        if self.frame.reserved > 0 {
            self.plain(Sub, &[Register::RSP.into(), i64::from(self.frame.reserved).into()], origin);
            self.items.extend((!has_frame_pointer).then_some(Cfi::DefCfaOffset(self.frame.size() as i32).into()));
        }
        self.is_framed = true;
    }

    fn epilogue(&mut self, origin: Origin) {
        let (saved, has_frame_pointer) = (&self.frame.saved, self.function.has_frame_pointer);
        let has_moved = self.frame.reserved > 0 || self.function.has_dynamic_stack;
        let leaves = has_frame_pointer && has_moved && saved.len() == 1;
        if leaves {
            self.plain(Leave, &[], origin);
        } else if has_frame_pointer && has_moved {
            self.plain(
                Lea,
                &[Register::RSP.into(), Memory::at(Register::RBP, 8 - 8 * saved.len() as i32).into()],
                origin,
            );
        } else if has_moved {
            self.plain(Add, &[RSP.sized(8).into(), i64::from(self.frame.reserved).into()], origin);
        }
        for (below, register) in saved.iter().enumerate().rev().filter(|_| !leaves) {
            self.items.extend((!has_frame_pointer).then_some(Cfi::DefCfaOffset(16 + 8 * below as i32).into()));
            self.plain(Pop, &[register.sized(8).into()], origin);
        }
        self.is_framed = false;
        self.describe_frame();
    }

    /// Tells the unwinder the whole state, for code that is not reached from the instruction before it.
    fn describe_frame(&mut self) {
        self.items.push(Item::Cfi(match (self.is_framed, self.function.has_frame_pointer) {
            (true, true) => Cfi::DefCfa(Register::RBP, 16),
            (true, false) => Cfi::DefCfaOffset(self.frame.size() as i32),
            (false, _) => Cfi::DefCfa(Register::RSP, 8),
        }));
        for (register, depth) in self.frame.saved.iter().map(|register| register.sized(8)).zip((16..).step_by(8)) {
            self.items.push(Item::Cfi(if self.is_framed {
                Cfi::Offset(register, -depth)
            } else {
                Cfi::Restore(register)
            }));
        }
    }
}

/// The instruction for a copy, whose operands it adjusts to fit.
fn choose_move(operands: &mut [mir::Operand]) -> Mnemonic {
    use mir::Operand::{Immediate, Memory, Reg as In, Symbol};
    match *operands {
        [to @ In(Reg(16..), _), Immediate(_)] => {
            operands[1] = to;
            Pxor
        }
        [In(Reg(16..), _), In(..)] => Movaps,
        [In(Reg(16..), _), Memory(_, size)] | [Memory(_, size), In(Reg(16..), _)] => {
            [Movss, Movsd, Movups][usize::from(size / 8)]
        }
        [to @ In(..), Symbol(target, offset @ ..0)] => {
            operands.copy_from_slice(&[to, Memory(Address::of(target).plus(offset), 0)]);
            Lea
        }
        // Writing 32 bits clears the rest, and is shorter.
        [In(register, _), Immediate(0..=0xffff_ffff) | Symbol(..)] => {
            operands[0] = In(register, 4);
            Mov
        }
        _ => Mov,
    }
}
