//! What attributes mean.

use super::Checker;
use crate::known::AttributeKind;
use crate::limits;
use crate::report::Span;
use crate::syntax::{self, Attribute};
use crate::typed::Attributes;
use crate::types::{Qualifiers, Type};
use optbook_base::Symbol;

/// The attributes of one declaration.
#[derive(Clone, Copy, Default)]
pub(super) struct Applied {
    /// Those that the typed tree carries.
    pub kept: Attributes,
    pub packed: bool,
    pub may_alias: bool,
    pub gnu_inline: bool,
    /// The strictest `_Alignas`, which `kept.aligned` includes.
    pub alignas: Option<(u64, Span)>,
    /// Set for `unavailable`, to the string that says why if there is one.
    pub unavailable: Option<Option<Span>>,
}

impl Checker<'_, '_> {
    /// Adds a list of attributes to those that a declaration has already.
    pub(super) fn apply(&mut self, mut applied: Applied, attributes: &[Attribute]) -> Applied {
        for attribute in attributes {
            let kept = &mut applied.kept;
            match attribute.kind {
                AttributeKind::Aligned => kept.aligned = kept.aligned.max(self.alignment(attribute)),
                AttributeKind::Alignas => {
                    let alignment = self.alignment(attribute);
                    kept.aligned = kept.aligned.max(alignment);
                    if alignment > applied.alignas.map(|(bytes, _)| bytes) {
                        applied.alignas = alignment.map(|bytes| (bytes, attribute.span));
                    }
                }
                AttributeKind::AlwaysInline => kept.always_inline = true,
                AttributeKind::Cold => kept.cold = true,
                AttributeKind::Const => kept.is_const = true,
                AttributeKind::Constructor => (kept.constructor, kept.used) = (self.priority(attribute), true),
                AttributeKind::Destructor => (kept.destructor, kept.used) = (self.priority(attribute), true),
                AttributeKind::Format => kept.printf_format = self.printf_positions(attribute),
                AttributeKind::GnuInline => applied.gnu_inline = true,
                AttributeKind::Hot => kept.hot = true,
                AttributeKind::Malloc => kept.malloc = true,
                AttributeKind::MayAlias => applied.may_alias = true,
                AttributeKind::Noinline => kept.noinline = true,
                AttributeKind::Noreturn => kept.noreturn = true,
                AttributeKind::Packed => applied.packed = true,
                AttributeKind::Pure => kept.pure = true,
                AttributeKind::Section => match self.string_argument(attribute) {
                    Some(name) => kept.section = self.symbol_in(name),
                    None => drop(self.report.error(attribute.span, "`section` takes one string")),
                },
                AttributeKind::Unavailable => applied.unavailable = Some(self.string_argument(attribute)),
                AttributeKind::Used => kept.used = true,
                AttributeKind::Weak => kept.weak = true,
                AttributeKind::Ignored | AttributeKind::Refused => {}
            }
        }
        applied
    }

    /// The type that a typedef with these attributes names.
    pub(super) fn attributed_type(&mut self, ty: Type, applied: Applied) -> Type {
        let ty = if applied.may_alias { self.unit.types.qualified(ty, Qualifiers::MAY_ALIAS) } else { ty };
        applied.kept.aligned.map_or(ty, |bytes| ty.aligned(bytes))
    }

    pub(super) fn check_alignas(&mut self, ty: Type, applied: Applied) {
        if let Some((_, span)) = applied.alignas.filter(|&(bytes, _)| bytes < self.types().align(ty)) {
            self.report.error(span, format!("`_Alignas` cannot lower the alignment of `{}`", self.spell(ty)));
        }
    }

    fn alignment(&mut self, attribute: &Attribute) -> Option<u64> {
        let Some(&argument) = attribute.arguments.first() else { return Some(16) };
        let bytes = self.integer_constant(argument, "an alignment")?;
        let valid = u64::try_from(bytes).ok().filter(|&bytes| bytes.is_power_of_two() && bytes <= limits::ALIGNMENT);
        if valid.is_none() && bytes != 0 {
            let message = format!("an alignment must be a power of two, and at most {}", limits::ALIGNMENT);
            self.report.error(attribute.span, message);
        }
        valid
    }

    fn priority(&mut self, attribute: &Attribute) -> Option<u16> {
        let Some(&argument) = attribute.arguments.first() else { return Some(u16::MAX) };
        let priority = u16::try_from(self.integer_constant(argument, "a priority")?).ok();
        if priority.is_none() {
            self.report.error(attribute.span, "a priority must be from 0 to 65535");
        }
        priority
    }

    fn printf_positions(&mut self, attribute: &Attribute) -> Option<(u32, u32)> {
        let [family, format, first] = attribute.arguments[..] else { return None };
        let syntax::ExprKind::Name(family) = self.tree.exprs[family].kind else { return None };
        let mut position = |argument| u32::try_from(self.integer_constant(argument, "a position")?).ok();
        Some((position(format)?, position(first)?)).filter(|_| family.trim_matches('_').ends_with("printf"))
    }

    fn string_argument(&self, attribute: &Attribute) -> Option<Span> {
        self.string_span(*attribute.arguments.first()?)
    }

    /// The name of a symbol or a section that some string tokens spell.
    pub(super) fn symbol_in(&mut self, string: Span) -> Option<Symbol> {
        let name = self.text_in(string)?;
        let is_plain = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        if name.is_empty() || !name.chars().all(is_plain) {
            self.report.error(string, "this name can only have letters, digits, `_`, `.` and `$`");
            return None;
        }
        Some(name.as_str().into())
    }

    pub(super) fn text_in(&mut self, string: Span) -> Option<String> {
        Some(String::from_utf8_lossy(self.report.string(string)?.until_zero()).into_owned())
    }
}

/// Adds a later declaration's attributes to those of the earlier ones.
pub(super) fn merge(all: &mut Attributes, new: Attributes) {
    *all = Attributes {
        inline: all.inline | new.inline,
        always_inline: all.always_inline | new.always_inline,
        noinline: all.noinline | new.noinline,
        is_const: all.is_const | new.is_const,
        pure: all.pure | new.pure,
        cold: all.cold | new.cold,
        hot: all.hot | new.hot,
        noreturn: all.noreturn | new.noreturn,
        malloc: all.malloc | new.malloc,
        used: all.used | new.used,
        weak: all.weak | new.weak,
        constructor: all.constructor.or(new.constructor),
        destructor: all.destructor.or(new.destructor),
        section: all.section.or(new.section),
        aligned: all.aligned.max(new.aligned),
        printf_format: all.printf_format.or(new.printf_format),
    };
}
