//! The stack frames under way at a step, slot by slot.
//!
//! Our back end lists each function's slots. Any other stack memory gets a nameless slot once it is written.

use crate::code_map::{CodeMap, Named};
use crate::explain::register_name;
use crate::report::Slot;
use crate::value::{self, Typed};
use iced_x86::Mnemonic;
use optbook_asm::SlotUse;
use optbook_base::{Message, SourceType, Symbol, message};
use optbook_machine::{Bytes, Frame, State, Step, Stretch};
use std::collections::BTreeMap;

const MOST_FRAMES: usize = 4;
const MOST_SLOTS_IN_A_FRAME: usize = 24;
/// A function may use this many bytes below the stack pointer.
const RED_ZONE: u64 = 128;
const FRAME_POINTER: usize = 5;

pub struct Stack<'a> {
    code: &'a CodeMap,
    /// The size and meaning of each write to a frame that is still open.
    written: BTreeMap<u64, (u64, Message)>,
    /// After a gap, any slot may have been written unseen.
    has_gap: bool,
}

struct Place<'a> {
    address: u64,
    size: u64,
    label: Message,
    variable: Option<Named<'a>>,
}

pub fn touches(accesses: &[Bytes], address: u64, size: u64) -> bool {
    accesses
        .iter()
        .any(|access| access.address < address + size && address < access.address + access.bytes.len() as u64)
}

fn saved(register: iced_x86::Register) -> Message {
    message!("saved `{register}`", register = register_name(register))
}

impl<'a> Stack<'a> {
    pub fn new(code: &'a CodeMap) -> Self {
        Stack { code, written: BTreeMap::new(), has_gap: false }
    }

    pub fn start(&mut self, stretch: &Stretch) {
        self.has_gap = stretch.skipped > 0;
    }

    pub fn follow(&mut self, state: &State, step: &Step) {
        if let Some(opened) = step.called {
            self.written = self.written.split_off(&(opened.stack_pointer + 8));
            return;
        }
        let instruction = self.code.decode(step.address).0;
        let is_save = instruction.mnemonic() == Mnemonic::Push && instruction.op0_register().is_gpr();
        let top = state.frames.first().map_or(0, |frame| frame.stack_pointer);
        for write in step
            .writes
            .iter()
            .filter(|write| (state.stack_pointer().saturating_sub(RED_ZONE)..top).contains(&write.address))
        {
            let label = if is_save { saved(instruction.op0_register()) } else { message!("temporary") };
            self.written.insert(write.address, (write.bytes.len() as u64, label));
        }
    }

    /// The variable, or the element of one, that is at `address`.
    pub fn name(&self, state: &State, address: u64) -> Option<(String, Option<Typed<'a>>)> {
        let mut places = state.frames.iter().rev().take(MOST_FRAMES).flat_map(|&frame| self.listed_places(frame));
        let place = places.find(|place| (place.address..place.address + place.size).contains(&address))?;
        let Named { name, ty } = place.variable?;
        Some(match ty.map(|ty| (ty, ty.kind())) {
            Some((array, &SourceType::Array { element, .. })) => {
                let element = array.other(element);
                (format!("{name}[{}]", (address - place.address) / element.size().max(1)), Some(element))
            }
            _ => (name.to_string(), ty),
        })
    }

    pub fn slots(&self, state: &State, step: &Step, pointer: &dyn Fn(u64) -> Option<String>) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (depth, &frame) in state.frames.iter().enumerate().skip(state.frames.len().saturating_sub(MOST_FRAMES)) {
            let function = self.code.function_at(frame.function).map_or(Symbol::default(), |function| function.name);
            let bottom =
                state.frames.get(depth + 1).map_or(0, |inner| inner.stack_pointer + 8).min(frame.stack_pointer);
            for Place { address, size, label, variable } in self.places(frame, bottom) {
                let is_set = self.has_gap
                    || address == frame.stack_pointer
                    || self.written.range(address..address + size).next().is_some();
                let bytes = state.read(address, size as usize).filter(|_| is_set);
                let value = bytes.map(|bytes| match variable.and_then(|variable| variable.ty) {
                    Some(ty) => ty.show(bytes, &|address, _| pointer(address)),
                    None if address == frame.stack_pointer => format!("{:#x}", value::unsigned(bytes)),
                    None => value::untyped(&bytes[..bytes.len().min(16)], pointer),
                });
                let (read, written) = (touches(&step.reads, address, size), touches(&step.writes, address, size));
                let operand = operand(state, address);
                slots.push(Slot {
                    function,
                    address,
                    size,
                    operand,
                    label,
                    value: value.unwrap_or_default(),
                    read,
                    written,
                });
            }
        }
        slots
    }

    /// A frame's slots down to `bottom`, from its return address on.
    fn places(&self, frame: Frame, bottom: u64) -> Vec<Place<'a>> {
        let mut places = self.listed_places(frame);
        places.push(Place { address: frame.stack_pointer, size: 8, label: message!("return address"), variable: None });
        for (&address, (size, label)) in
            self.written.range(bottom..frame.stack_pointer).rev().take(4 * MOST_SLOTS_IN_A_FRAME)
        {
            if places.iter().all(|place| address + size <= place.address || place.address + place.size <= address) {
                places.push(Place { address, size: *size, label: label.clone(), variable: None });
            }
        }
        places.sort_by_key(|place| std::cmp::Reverse(place.address));
        places.truncate(MOST_SLOTS_IN_A_FRAME);
        places
    }

    fn listed_places(&self, frame: Frame) -> Vec<Place<'a>> {
        let listed = self.code.function_at(frame.function).and_then(|placed| self.code.listed(placed));
        let Some((listing, function)) = listed else { return Vec::new() };
        let place = |slot: &optbook_asm::FrameSlot| {
            let variable = match slot.holds {
                SlotUse::Variable(id) | SlotUse::Spill(Some(id)) => Named::variable(listing, function, id),
                _ => None,
            };
            let label = match (slot.holds, variable) {
                (_, Some(variable)) => message!("`{name}`", name = variable.name),
                (SlotUse::SavedRegister(register), _) => saved(register),
                (SlotUse::Spill(_), _) => message!("spilled value"),
                _ => message!("temporary"),
            };
            Place {
                address: (frame.stack_pointer + 8).wrapping_add_signed(slot.offset),
                size: slot.size,
                label,
                variable,
            }
        };
        function.function.frame.iter().map(place).collect()
    }
}

/// How the running function addresses `address`: from the frame pointer if it has set one up.
fn operand(state: &State, address: u64) -> String {
    let frame_pointer = state.registers[FRAME_POINTER];
    let has_frame_pointer =
        state.frames.last().is_some_and(|frame| frame.stack_pointer == frame_pointer.wrapping_add(8));
    let (base, name) = if has_frame_pointer { (frame_pointer, "%rbp") } else { (state.stack_pointer(), "%rsp") };
    format!("{}({name})", address.wrapping_sub(base) as i64)
}
