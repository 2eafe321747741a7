//! Writes global variables. Numbers, pointers and arrays of them get their C type; the rest is laid out as bytes.

use super::{commas, constant, linkage_prefix};
use crate::names::{escaped, identifier};
use crate::{Global, Initializer, Linkage, Module, Type, Value};
use optbook_base::{SourceType, SourceTypeId, SourceTypes};

/// More trailing zeros than this are not written out one by one.
const LONGEST_ZEROS: u64 = 256;

pub fn globals(module: &Module) -> String {
    let mut text: String = module.globals.values().map(|global| definition(global, &module.types)).collect();
    let used_globals = module.globals.values().filter(|global| global.used).map(|global| global.name);
    let used_functions = module.definitions().filter(|function| function.attributes.used).map(|function| function.name);
    let used: Vec<_> = used_globals.chain(used_functions).map(|name| format!("ptr @{}", identifier(&name))).collect();
    if !used.is_empty() {
        let (count, list) = (used.len(), commas(used));
        text += &format!("@llvm.used = appending global [{count} x ptr] [{list}], section \"llvm.metadata\"\n");
    }
    text
}

fn definition(global: &Global, types: &SourceTypes) -> String {
    let linkage = match (&global.initializer, global.linkage) {
        (Some(_), linkage) => linkage_prefix(linkage),
        (None, Linkage::Weak) => "extern_weak ",
        (None, _) => "external ",
    };
    let shape = global.source.and_then(|(_, ty)| Shape::of(ty, types)).filter(|shape| shape.size() == global.size);
    let contents = match (&global.initializer, shape) {
        (None, Some(shape)) => shape.ty(0),
        (None, None) => format!("[{} x i8]", global.size),
        (Some(initializer), Some(shape)) if shape.suits(initializer) => shape.constant(0, 0, initializer),
        (Some(initializer), _) => as_bytes(initializer, global.size),
    };
    let kind = if global.constant { "constant" } else { "global" };
    let section = global.section.map(|name| format!(", section \"{}\"", escaped(name.as_bytes()))).unwrap_or_default();
    format!("@{} = {linkage}{kind} {contents}{section}, align {}\n", identifier(&global.name), global.align.max(1))
}

/// A scalar, or arrays of it with the outermost length first.
struct Shape {
    element: Type,
    lengths: Vec<u64>,
}

impl Shape {
    fn of(mut ty: SourceTypeId, types: &SourceTypes) -> Option<Shape> {
        let mut lengths = Vec::new();
        let element = loop {
            match *types.get(ty)? {
                SourceType::Array { element, length } => {
                    lengths.push(length.filter(|&length| length > 0)?);
                    ty = element;
                }
                SourceType::Bool => break Type::I8,
                SourceType::Integer { size, .. } | SourceType::Enum { size, .. } => {
                    break Type::int(8 * u32::from(size))?;
                }
                SourceType::Float { size, .. } => break if size == 4 { Type::F32 } else { Type::F64 },
                SourceType::Pointer(_) => break Type::Ptr,
                _ => return None,
            }
        };
        Some(Shape { element, lengths })
    }

    fn size(&self) -> u64 {
        self.size_at(0)
    }

    fn size_at(&self, depth: usize) -> u64 {
        self.lengths[depth..].iter().fold(self.element.bytes().into(), |size: u64, &length| size.saturating_mul(length))
    }

    fn suits(&self, initializer: &Initializer) -> bool {
        let written =
            (initializer.bytes.len() as u64).max(initializer.relocations.last().map_or(0, |last| last.offset));
        let in_pointers = initializer.relocations.iter().all(|at| self.element == Type::Ptr && at.offset % 8 == 0);
        is_zero(initializer, 0, self.size()) || (in_pointers && self.size().saturating_sub(written) <= LONGEST_ZEROS)
    }

    fn ty(&self, depth: usize) -> String {
        let wrap = |inner, length: &u64| format!("[{length} x {inner}]");
        self.lengths[depth..].iter().rev().fold(self.element.to_string(), wrap)
    }

    /// The type and value of the part that starts at `offset`, inside `depth` arrays.
    fn constant(&self, depth: usize, offset: u64, initializer: &Initializer) -> String {
        let size = self.size_at(depth);
        let value = match self.lengths.get(depth) {
            None => scalar(self.element, offset, initializer),
            Some(_) if is_zero(initializer, offset, size) => "zeroinitializer".into(),
            Some(&length) if length == size && depth + 1 == self.lengths.len() => {
                format!("c\"{}\"", escaped(&read(initializer, offset, size)))
            }
            Some(&length) => {
                let element = |index| self.constant(depth + 1, offset + index * (size / length), initializer);
                format!("[{}]", commas((0..length).map(element)))
            }
        };
        format!("{} {value}", self.ty(depth))
    }
}

fn scalar(ty: Type, offset: u64, initializer: &Initializer) -> String {
    if let Ok(index) = initializer.relocations.binary_search_by_key(&offset, |relocation| relocation.offset) {
        return constant::address(initializer.relocations[index].symbol, initializer.relocations[index].addend);
    }
    let bits = read(initializer, offset, ty.bytes().into()).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    constant::text(if ty.is_float() { Value::Float(ty, bits) } else { Value::int(ty, bits.cast_signed()) })
}

fn as_bytes(initializer: &Initializer, size: u64) -> String {
    let run = |start: u64, end: u64| {
        let value = match is_zero(initializer, start, end - start) {
            true => "zeroinitializer".into(),
            false => format!("c\"{}\"", escaped(&read(initializer, start, end - start))),
        };
        (format!("[{} x i8]", end - start), value)
    };
    let mut parts: Vec<(String, String)> = Vec::new();
    let mut done = 0;
    for relocation in &initializer.relocations {
        parts.extend((done < relocation.offset).then(|| run(done, relocation.offset)));
        parts.push(("ptr".into(), constant::address(relocation.symbol, relocation.addend)));
        done = relocation.offset + 8;
    }
    let written = initializer.bytes.len() as u64;
    if done < written && written + LONGEST_ZEROS < size {
        parts.push(run(done, written));
        done = written;
    }
    parts.extend((done < size || parts.is_empty()).then(|| run(done, size)));
    match &parts[..] {
        [(ty, value)] => format!("{ty} {value}"),
        _ => {
            let values = commas(parts.iter().map(|(ty, value)| format!("{ty} {value}")));
            format!("<{{ {} }}> <{{ {values} }}>", commas(parts.into_iter().map(|part| part.0)))
        }
    }
}

fn read(initializer: &Initializer, offset: u64, size: u64) -> Vec<u8> {
    (offset..offset + size).map(|at| initializer.bytes.get(at as usize).copied().unwrap_or(0)).collect()
}

fn is_zero(initializer: &Initializer, offset: u64, size: u64) -> bool {
    let next = initializer.relocations.partition_point(|relocation| relocation.offset < offset);
    initializer.relocations.get(next).is_none_or(|relocation| relocation.offset >= offset + size)
        && initializer.bytes.iter().skip(offset as usize).take(size as usize).all(|&byte| byte == 0)
}
