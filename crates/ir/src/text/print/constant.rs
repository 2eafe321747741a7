//! Writes constants.

use crate::names::identifier;
use crate::{Type, Value};
use optbook_base::Symbol;

/// A constant without its type.
pub fn text(value: Value) -> String {
    match value {
        Value::Int(Type::Vector(..), 0) | Value::Float(Type::Vector(..), 0) => "zeroinitializer".into(),
        Value::Int(ty @ Type::Vector(..), number) => splat(ty, Value::Int(ty.lane(), number)),
        Value::Float(ty @ Type::Vector(..), bits) => splat(ty, Value::Float(ty.lane(), bits)),
        Value::Int(Type::I1, truth) => (truth != 0).to_string(),
        Value::Int(Type::Ptr, 0) => "null".into(),
        Value::Int(Type::Ptr, number) => format!("inttoptr (i64 {number} to ptr)"),
        Value::Int(_, number) => number.to_string(),
        Value::Float(ty, bits) => real(ty, bits),
        Value::Global(name, offset) => address(name, offset.into()),
        Value::Undef(_) | Value::Inst(_) | Value::Param(_) => "undef".into(),
    }
}

pub fn address(name: Symbol, offset: i64) -> String {
    match offset {
        0 => format!("@{}", identifier(&name)),
        _ => format!("getelementptr (i8, ptr @{}, i64 {offset})", identifier(&name)),
    }
}

fn splat(ty: Type, lane: Value) -> String {
    format!("splat ({} {})", ty.lane(), text(lane))
}

/// LLVM writes a `float` as the `double` of the same value, and infinities and NaNs in hexadecimal.
fn real(ty: Type, bits: u64) -> String {
    match Value::Float(ty, bits).real().filter(|number| number.is_finite()).map(|number| format!("{number:?}")) {
        Some(decimal) if decimal.contains('.') => decimal,
        Some(decimal) => decimal.replace('e', ".0e"),
        None if ty == Type::F32 => format!("0x{:016X}", (bits >> 31 << 63) | (0x7ff << 52) | (bits & 0x7f_ffff) << 29),
        None => format!("0x{bits:016X}"),
    }
}
