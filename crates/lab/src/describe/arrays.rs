//! The arrays that a run works on: the globals that it touches, and what its pointer parameters point to.

use super::stack::touches;
use crate::code_map::CodeMap;
use crate::report::Array;
use crate::value::Typed;
use optbook_asm::GlobalVariable;
use optbook_base::{SourceType, Symbol, Variable};
use optbook_machine::{State, Step, Trace};

const MOST_ARRAYS: usize = 6;
const MOST_ELEMENTS: u64 = 16;
/// A pointer does not say how long its array is. Accesses up to this many bytes on are taken to be part of it.
const REACH: u64 = 1 << 16;

pub struct Arrays<'a>(Vec<Found<'a>>);

struct Found<'a> {
    name: Symbol,
    address: u64,
    element: Typed<'a>,
    length: u64,
    is_single: bool,
}

impl Found<'_> {
    fn bytes(&self) -> u64 {
        self.length * self.element.size()
    }
}

impl<'a> Arrays<'a> {
    pub fn find(code: &'a CodeMap, trace: &Trace) -> Self {
        let steps = trace.stretches.iter().flat_map(|stretch| &stretch.steps);
        let mut accessed: Vec<u64> = steps
            .flat_map(|step| step.reads.iter().chain(&step.writes))
            .map(|access| access.address + access.bytes.len() as u64 - 1)
            .collect();
        accessed.sort_unstable();
        let last_in = |start: u64, end: u64| {
            accessed[..accessed.partition_point(|&at| at < end)].last().copied().filter(|&at| at >= start)
        };

        let mut found = Vec::new();
        let pointers =
            trace.stretches.first().map(|stretch| pointer_parameters(code, &stretch.start)).unwrap_or_default();
        for &(name, address, element) in &pointers {
            let next = pointers.iter().map(|&(_, other, _)| other).filter(|&other| other > address).min();
            let symbol_end = code.executable.symbol_at(address).map(|symbol| symbol.address + symbol.size);
            let end = symbol_end.or(next).unwrap_or(u64::MAX).min(address.saturating_add(REACH));
            if let Some(last) = last_in(address, end) {
                found.push(Found {
                    name,
                    address,
                    element,
                    length: (last - address) / element.size() + 1,
                    is_single: false,
                });
            }
        }
        for (GlobalVariable { name, .. }, address, ty) in code.variables() {
            let is_new = found.iter().all(|other| !(address..address + ty.size()).contains(&other.address));
            if is_new && last_in(address, address + ty.size()).is_some() {
                found.push(match *ty.kind() {
                    SourceType::Array { element, length } => Found {
                        name,
                        address,
                        element: ty.other(element),
                        length: length.unwrap_or(0),
                        is_single: false,
                    },
                    _ => Found { name, address, element: ty, length: 1, is_single: true },
                });
            }
        }
        found.truncate(MOST_ARRAYS);
        Arrays(found)
    }

    /// The element that holds `address`, such as `arr[2]`.
    pub fn name(&self, address: u64) -> Option<(String, Option<Typed<'a>>)> {
        let array = self.0.iter().find(|array| address.wrapping_sub(array.address) < array.bytes())?;
        let index = (address - array.address) / array.element.size();
        Some((
            if array.is_single { array.name.to_string() } else { format!("{}[{index}]", array.name) },
            Some(array.element),
        ))
    }

    /// `&arr[2]` for the address of an element, or of the end of an array.
    pub fn pointer_text(&self, address: u64) -> Option<String> {
        let within = |extra: u64| {
            self.0.iter().find(|array| !array.is_single && address.wrapping_sub(array.address) < array.bytes() + extra)
        };
        let array = within(0).or_else(|| within(1))?;
        let offset = address - array.address;
        offset
            .is_multiple_of(array.element.size())
            .then(|| format!("&{}[{}]", array.name, offset / array.element.size()))
    }

    pub fn show(&self, state: &State, step: &Step) -> Vec<Array> {
        let show = |array: &Found| {
            let (size, shown) = (array.element.size(), array.length.min(MOST_ELEMENTS) as usize);
            let address = |index: usize| array.address + index as u64 * size;
            let value = |index| {
                state
                    .read(address(index), size as usize)
                    .map_or("?".into(), |bytes| array.element.show(bytes, &|_, _| None))
            };
            let touched = |accesses| (0..shown).filter(|&index| touches(accesses, address(index), size)).collect();
            Array {
                name: array.name,
                address: array.address,
                element_size: size,
                values: (0..shown).map(value).collect(),
                has_more: array.length > MOST_ELEMENTS,
                read: touched(&step.reads),
                written: touched(&step.writes),
            }
        };
        self.0.iter().map(show).collect()
    }
}

/// The pointer parameters of the function that starts in `state`: each one's name, value and target type.
fn pointer_parameters<'a>(code: &'a CodeMap, state: &State) -> Vec<(Symbol, u64, Typed<'a>)> {
    let listed = state.frames.first().and_then(|frame| code.listed(code.function_at(frame.function)?));
    let Some((listing, function)) = listed else { return Vec::new() };
    let pointer = |(register, _, variable): (iced_x86::Register, _, Variable)| {
        let SourceType::Pointer(id) = listing.types[variable.ty] else { return None };
        let target = Typed { types: &listing.types, id };
        (target.size() > 0).then(|| (variable.name, state.registers[register.number()], target))
    };
    crate::parameters::in_registers(&function.function.variables, &listing.types).filter_map(pointer).collect()
}
