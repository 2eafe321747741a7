//! Warns when the arguments of `printf` or `scanf` do not match the format.

use super::Checker;
use super::constant::{Constant, Rules};
use crate::typed::{Definition, ExprId, GlobalId};
use crate::types::{IntKind, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Print,
    Scan,
}

/// What a conversion takes.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Type),
    /// To `void` if any pointer will do.
    PointerTo(Type),
}

impl Checker<'_, '_> {
    pub(super) fn check_format(&mut self, callee: GlobalId, arguments: &[ExprId]) -> Option<()> {
        let callee = &self.unit.globals[callee];
        let (family, (format, first)) = match (callee.attributes.printf_format, callee.symbol.as_str()) {
            (Some(positions), _) => (Family::Print, positions),
            (_, "printf") => (Family::Print, (1, 2)),
            (_, "fprintf" | "sprintf") => (Family::Print, (2, 3)),
            (_, "snprintf") => (Family::Print, (3, 4)),
            (_, "scanf") => (Family::Scan, (1, 2)),
            (_, "fscanf" | "sscanf") => (Family::Scan, (2, 3)),
            _ => return None,
        };
        let format = *arguments.get(format.checked_sub(1)? as usize)?;
        let mut arguments = arguments.get(first.checked_sub(1)? as usize..)?.iter().copied();
        let (text, span) = (self.literal_text(format)?, self.spans[format]);
        let mut rest = text.as_str();
        while let Some(start) = rest.find('%') {
            let (conversion, wanted) = read_conversion(&rest[start..], family);
            rest = &rest[start + conversion.len()..];
            let Some(wanted) = wanted else {
                // A `$` numbers its argument, which we do not follow.
                if !conversion.ends_with('$') {
                    self.report.warning(span, format!("`{}` is not a valid conversion", conversion.escape_debug()));
                }
                return None;
            };
            for wanted in wanted {
                let Some(argument) = arguments.next() else {
                    self.report.warning(span, format!("the format's `{conversion}` has no argument"));
                    return None;
                };
                self.check_format_argument(conversion, wanted, argument, family);
            }
        }
        self.report.warning(self.spans[arguments.next()?], "the format does not use this argument");
        None
    }

    fn literal_text(&self, pointer: ExprId) -> Option<String> {
        let Constant::Address(global, 0) = self.evaluate(pointer, Rules::Integer)? else { return None };
        let Some(Definition::Data(data)) = &self.unit.globals[global].definition else { return None };
        let text = data.bytes.split(|&byte| byte == 0).next().filter(|_| data.is_string)?;
        Some(String::from_utf8_lossy(text).into_owned())
    }

    fn check_format_argument(&mut self, conversion: &str, wanted: Wanted, argument: ExprId, family: Family) {
        let (ty, types) = (self.ty(argument), &self.unit.types);
        // Signedness aside, since the bits are the same.
        let size = |ty| types.int_kind(ty).map(IntKind::size);
        let agrees = |a: Type, b: Type| a.unqualified() == b || size(a).is_some() && size(a) == size(b);
        let wanted = match wanted {
            _ if ty.is_error() => return,
            Wanted::Value(wanted) if agrees(ty, wanted) => return,
            Wanted::PointerTo(to)
                if types.pointee(ty).is_some_and(|it| to.is_void() || it.is_void() || agrees(it, to)) =>
            {
                return;
            }
            Wanted::Value(wanted) => wanted,
            Wanted::PointerTo(target) => self.unit.types.pointer_to(target),
        };
        let help = match family {
            Family::Print => self.conversion_for(ty).map(|conversion| format!("`{conversion}` prints this type")),
            Family::Scan => (!self.types().is_pointer(ty)).then(|| "pass the variable's address, with `&`".into()),
        };
        let message = format!("`{conversion}` expects `{}`, but this is `{}`", self.spell(wanted), self.spell(ty));
        self.report.warning(self.spans[argument], message).maybe_help(help);
    }

    fn conversion_for(&self, ty: Type) -> Option<&'static str> {
        Some(match (self.types().int_kind(ty), self.types().pointee(ty)) {
            (Some(IntKind::UnsignedInt), _) => "%u",
            (Some(IntKind::Long), _) => "%ld",
            (Some(IntKind::UnsignedLong), _) => "%lu",
            (Some(IntKind::LongLong), _) => "%lld",
            (Some(IntKind::UnsignedLongLong), _) => "%llu",
            (Some(_), _) => "%d",
            (_, Some(target)) if target.unqualified() == Type::CHAR => "%s",
            (_, Some(_)) => "%p",
            _ => self.types().is_float(ty).then_some("%f")?,
        })
    }
}

/// Reads the conversion at the start of `text`. Gives its text, and the arguments that it takes if it is valid.
fn read_conversion(text: &str, family: Family) -> (&str, Option<Vec<Wanted>>) {
    let after_options = text[1..].trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #'.*".contains(c));
    let stars = text[..text.len() - after_options.len()].matches('*').count();
    let after_length = after_options.trim_start_matches(['h', 'l', 'j', 'z', 't', 'L']);
    let length = &after_options[..after_options.len() - after_length.len()];
    let Some(letter) = after_length.chars().next() else { return (text, None) };
    let mut rest = &after_length[letter.len_utf8()..];
    if (family, letter) == (Family::Scan, '[') {
        let set = rest.strip_prefix('^').unwrap_or(rest);
        rest = set.strip_prefix(']').unwrap_or(set).split_once(']').map_or("", |(_, rest)| rest);
    }
    let wanted = match (family, letter) {
        (_, '%') => Some(Vec::new()),
        (Family::Scan, _) => {
            wanted_by(letter, length, family).map(|wanted| Vec::from_iter((stars == 0).then_some(wanted)))
        }
        (Family::Print, _) => {
            wanted_by(letter, length, family).map(|last| [vec![Wanted::Value(Type::INT); stars], vec![last]].concat())
        }
    };
    (&text[..text.len() - rest.len()], wanted)
}

fn wanted_by(letter: char, length: &str, family: Family) -> Option<Wanted> {
    use IntKind::*;
    let is_signed = "din".contains(letter);
    let integer = match length {
        "" => [UnsignedInt, Int],
        "hh" => [UnsignedChar, SignedChar],
        "h" => [UnsignedShort, Short],
        "l" | "j" | "z" | "t" => [UnsignedLong, Long],
        "ll" | "L" => [UnsignedLongLong, LongLong],
        _ => return None,
    }[usize::from(is_signed)];
    let (scans, character) = (family == Family::Scan, if length == "l" { Type::INT } else { Type::CHAR });
    let ty = match letter {
        'n' => return Some(Wanted::PointerTo(Type::int(integer))),
        'p' => return Some(Wanted::PointerTo(Type::VOID)),
        's' => return Some(Wanted::PointerTo(character)),
        'c' | '[' if scans => character,
        'c' => Type::INT,
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' | 'b' if scans || integer.size() >= 4 => Type::int(integer),
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' | 'b' => Type::INT,
        'a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' => match length {
            "L" => Type::LONG_DOUBLE,
            "" if scans => Type::FLOAT,
            _ => Type::DOUBLE,
        },
        _ => return None,
    };
    Some(if scans { Wanted::PointerTo(ty) } else { Wanted::Value(ty) })
}
