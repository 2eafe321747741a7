//! From AT&T's names for instructions to Intel's, which iced uses.

use crate::forms;
use iced_x86::Mnemonic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::LazyLock;

/// One way to read a name. `movq` has two: the vector move, and `mov` with a suffix.
#[derive(Clone, Copy)]
pub struct Reading {
    pub mnemonic: Mnemonic,
    /// The widths that the name gives the source and the destination, or 0.
    pub source: u8,
    pub destination: u8,
    /// The last operand, where the name implies it, as `cmpltsd` does.
    pub predicate: Option<i64>,
}

static BY_NAME: LazyLock<FxHashMap<String, Mnemonic>> =
    LazyLock::new(|| Mnemonic::values().map(|mnemonic| (format!("{mnemonic:?}").to_lowercase(), mnemonic)).collect());

const RENAMED: [(&str, &str); 9] = [
    ("cbtw", "cbw"),
    ("cwtl", "cwde"),
    ("cltq", "cdqe"),
    ("cwtd", "cwd"),
    ("cltd", "cdq"),
    ("cqto", "cqo"),
    ("movabs", "mov"),
    ("pushf", "pushfq"),
    ("popf", "popfq"),
];

/// Other names for a condition, and the one that iced uses.
const CONDITIONS: [(&str, &str); 14] = [
    ("z", "e"),
    ("nz", "ne"),
    ("c", "b"),
    ("nc", "ae"),
    ("nae", "b"),
    ("nb", "ae"),
    ("na", "be"),
    ("nbe", "a"),
    ("nge", "l"),
    ("nl", "ge"),
    ("ng", "le"),
    ("nle", "g"),
    ("pe", "p"),
    ("po", "np"),
];

/// In the order of their numbers.
const PREDICATES: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

/// Splits a size suffix off a name.
pub fn split_suffix(name: &str) -> Option<(&str, u8)> {
    [('b', 1), ('w', 2), ('l', 4), ('q', 8)]
        .into_iter()
        .find_map(|(letter, size)| Some((name.strip_suffix(letter)?, size)))
}

/// The readings of a name in lower case, the likeliest first.
pub fn readings(name: &str) -> SmallVec<[Reading; 2]> {
    let reading = |mnemonic, source, destination| Reading { mnemonic, source, destination, predicate: None };
    let mut readings = SmallVec::new();
    readings.extend(unsuffixed(name).map(|mnemonic| reading(mnemonic, 0, 0)));
    if let Some((stem, size)) = split_suffix(name) {
        use Mnemonic::*;
        readings.extend(match (split_suffix(stem), unsuffixed(stem)) {
            (Some(("movs", 4)), _) => Some(reading(Movsxd, 4, size)),
            (Some(("movs" | "movsx", source)), _) => Some(reading(Movsx, source, size)),
            (Some(("movz" | "movzx", source)), _) => Some(reading(Movzx, source, size)),
            (_, Some(converts @ (Cvtsi2sd | Cvtsi2ss | Vcvtsi2sd | Vcvtsi2ss | Crc32 | Movsx | Movzx))) => {
                Some(reading(converts, size, 0))
            }
            (_, mnemonic) => mnemonic.map(|mnemonic| reading(mnemonic, 0, size)),
        });
    }
    match name {
        "movd" => readings.push(reading(Mnemonic::Movq, 0, 0)),
        "movsx" => readings.push(reading(Mnemonic::Movsxd, 4, 0)),
        _ => readings.extend(comparison(name)),
    }
    readings
}

fn unsuffixed(name: &str) -> Option<Mnemonic> {
    let other_name =
        |table: &[(&str, &'static str)], name| table.iter().find(|(alias, _)| *alias == name).map(|(_, usual)| *usual);
    let conditional = || {
        let (stem, condition) =
            ["j", "set", "cmov", "loop"].iter().find_map(|stem| Some((stem, name.strip_prefix(stem)?)))?;
        BY_NAME.get(&format!("{stem}{}", other_name(&CONDITIONS, condition)?))
    };
    let mnemonic = *BY_NAME.get(other_name(&RENAMED, name).unwrap_or(name)).or_else(conditional)?;
    forms::exists(mnemonic).then_some(mnemonic)
}

/// Reads names such as `cmpltsd`.
fn comparison(name: &str) -> Option<Reading> {
    let (start, rest) = name.split_once("cmp")?;
    let (predicate, lanes) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    let predicate = PREDICATES.iter().position(|known| *known == predicate)? as i64;
    Some(Reading {
        mnemonic: unsuffixed(&format!("{start}cmp{lanes}"))?,
        source: 0,
        destination: 0,
        predicate: Some(predicate),
    })
}
