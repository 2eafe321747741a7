//! Functions and static objects: linkage, redeclaration and tentative definitions (C17 6.2.2, 6.9.2).

use super::declaration::{Declared, Source};
use super::{Checker, Entity, attribute};
use crate::literal::Text;
use crate::report::Span;
use crate::syntax::{Name, Storage};
use crate::typed::{Attributes, Data, Definition, ExprId, ExprKind, Global, GlobalId, Linkage};
use crate::types::{Length, Type, TypeKind};
use optbook_base::Symbol;

/// What a global's declarations have said so far, beyond what the typed tree keeps.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    /// Set by a declaration such as `int x;`, which defines `x` unless another one does.
    pub tentative: Option<Name>,
    /// Only a call has declared it, so a real declaration may replace its type.
    pub guess: Option<Guess>,
    /// Whether a declaration at file scope had `extern`, or lacked `inline`.
    pub needs_symbol: bool,
    /// Its definition is `extern inline` with `gnu_inline`.
    pub is_gnu_extern_inline: bool,
    pub has_gnu_inline: bool,
    /// How many parameters a definition without a prototype has.
    pub old_style_parameters: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guess {
    /// `int name()`.
    Implicit,
    /// The type of the library's function of that name.
    Library,
}

impl Checker<'_, '_> {
    pub(super) fn add_global(
        &mut self,
        symbol: Symbol,
        name: Option<Symbol>,
        ty: Type,
        linkage: Linkage,
        span: Span,
    ) -> GlobalId {
        let (place, attributes) = (self.report.place(span), Attributes::default());
        self.unit.globals.push(Global {
            symbol,
            name,
            ty,
            place,
            linkage,
            attributes,
            is_referenced: false,
            definition: None,
        })
    }

    /// Adds an object that has no linkage. A number after `stem` makes its symbol unique.
    pub(super) fn add_numbered_global(&mut self, stem: &str, name: Option<Symbol>, ty: Type, span: Span) -> GlobalId {
        let symbol = format!("{stem}.{}", self.numbered_globals).as_str().into();
        self.numbered_globals += 1;
        self.add_global(symbol, name, ty, Linkage::Internal, span)
    }

    pub(super) fn global(&mut self, global: GlobalId, span: Span) -> ExprId {
        self.references.push(global);
        self.add(ExprKind::Global(global), self.unit.globals[global].ty, span)
    }

    /// Equal string literals share one global.
    pub(super) fn string_global(&mut self, text: Text, span: Span) -> GlobalId {
        if let Some(&global) = self.strings.get(&text) {
            return global;
        }
        let (size, align) = (text.bytes.len() as u64, text.element.size());
        let ty = self.unit.types.intern(TypeKind::Array(Type::int(text.element), Length::Fixed(size / align)));
        let global = self.add_numbered_global(".L.str", None, ty, span);
        let bytes = text.bytes.clone();
        let data = Data { size, align, bytes, relocations: Vec::new(), is_read_only: true, is_string: true };
        self.unit.globals[global].definition = Some(Definition::Data(data));
        self.strings.insert(text, global);
        global
    }

    /// Declares a function, or a variable that is `extern` or at file scope. Gives `None` after an error.
    pub(super) fn declare_linked(&mut self, declared: &Declared, is_definition: bool) -> Option<GlobalId> {
        let Declared { name, ty, storage, applied, .. } = *declared;
        let (at_file_scope, is_function) = (self.names.depth() == 0, self.types().is_function(ty));
        match storage {
            Some(Storage::Auto | Storage::Register | Storage::Typedef) => {
                self.report.error(name.span, format!("`{}` can only be `static` or `extern`", name.text));
            }
            Some(Storage::Static) if !at_file_scope => {
                self.report.error(name.span, "a function that is declared inside another cannot be `static`");
            }
            _ => {}
        }
        let earlier = self.linked.get(&name.text).copied();
        let is_earlier = |entity| matches!(entity, Entity::Global(global) if Some(global) == earlier);
        if let Some(other) = self.names.get_here(name.text).filter(|&entity| !is_earlier(entity)) {
            self.report_redeclaration(name, other);
        }
        let inherits =
            (is_function || storage == Some(Storage::Extern)) && self.names.get(name.text).is_some_and(is_earlier);
        let linkage = match earlier {
            _ if storage == Some(Storage::Static) => Linkage::Internal,
            Some(global) if inherits => self.unit.globals[global].linkage,
            _ => Linkage::External,
        };
        let global = earlier.unwrap_or_else(|| self.add_global(name.text, Some(name.text), ty, linkage, name.span));
        self.linked.insert(name.text, global);
        self.names.declare(name.text, Entity::Global(global));
        if earlier.is_some() && !self.redeclare(global, declared, linkage) {
            return None;
        }
        if let Some(symbol) = declared.asm_label.and_then(|label| self.symbol_in(label)) {
            self.unit.globals[global].symbol = symbol;
        }
        attribute::merge(&mut self.unit.globals[global].attributes, applied.kept);
        let history = &mut self.histories[global];
        let is_extern = storage == Some(Storage::Extern);
        history.needs_symbol |= at_file_scope && (is_extern || !applied.kept.inline);
        history.has_gnu_inline |= applied.gnu_inline;
        if is_definition {
            let is_extern_inline = history.has_gnu_inline && is_extern && applied.kept.inline;
            let may_be_replaced = std::mem::replace(&mut history.is_gnu_extern_inline, is_extern_inline);
            let place = std::mem::replace(&mut self.unit.globals[global].place, self.report.place(name.span));
            if self.unit.globals[global].definition.is_some() && !may_be_replaced {
                let message = format!("`{}` is defined twice", name.text);
                self.report.error(name.span, message).label(place, "the first definition is here");
            }
        }
        Some(global)
    }

    /// Merges a later declaration into a global, unless the two conflict.
    fn redeclare(&mut self, global: GlobalId, declared: &Declared, linkage: Linkage) -> bool {
        let Declared { name, ty, .. } = *declared;
        let Global { ty: old, place, linkage: old_linkage, .. } = self.unit.globals[global];
        let (guess, signature) = (self.histories[global].guess.take(), self.types().signature(ty));
        let count = signature.filter(|signature| signature.has_prototype).map(|signature| signature.parameters.len());
        let counts_differ = self.histories[global].old_style_parameters.zip(count).is_some_and(|(old, new)| old != new);
        let is_compatible = self.types().compatible(old, ty) && !counts_differ;
        let only_drops_result = guess.is_some() && signature.is_some_and(|signature| signature.returns.is_void());
        let earlier = match guess {
            Some(Guess::Library) => {
                let entry = &mut self.unit.globals[global];
                (entry.ty, entry.linkage, entry.attributes) = (ty, linkage, Attributes::default());
                return true;
            }
            Some(Guess::Implicit) => format!("this call came first, and declared it as `{}`", self.spell(old)),
            None if is_compatible => "the earlier declaration is here".into(),
            None => format!("it was declared here as `{}`", self.spell(old)),
        };
        if !is_compatible && !only_drops_result {
            let message = format!("`{}` is declared again with another type, `{}`", name.text, self.spell(ty));
            self.report.error(name.span, message).label(place, earlier);
            return false;
        }
        if linkage != old_linkage {
            let message = format!("`{}` is `static` in one declaration and not in another", name.text);
            self.report.error(name.span, message).label(place, earlier);
        }
        self.unit.globals[global].ty = if is_compatible { self.unit.types.composite(ty, old) } else { ty };
        true
    }

    pub(super) fn linked_variable(&mut self, declared: &Declared, source: Option<Source>) {
        let Some(global) = self.declare_linked(declared, source.is_some()) else { return };
        match source {
            Some(_) if self.names.depth() > 0 => {
                self.report
                    .error(declared.name.span, "an `extern` variable inside a function cannot have an initializer");
            }
            Some(source) => self.define_data(global, source, declared.name),
            None if declared.storage != Some(Storage::Extern) => self.histories[global].tentative = Some(declared.name),
            None => {}
        }
    }

    pub(super) fn static_local(&mut self, declared: &Declared, source: Option<Source>) {
        let name = declared.name;
        let global = self.add_numbered_global(&name.text, Some(name.text), declared.ty, name.span);
        self.unit.globals[global].attributes = declared.applied.kept;
        self.declare(name, Entity::Global(global));
        match source {
            Some(source) => self.define_data(global, source, name),
            None => self.define_zeroed(global, name),
        }
    }

    /// Settles what only the end of the unit can.
    pub(super) fn finish_globals(&mut self) {
        for global in std::mem::take(&mut self.references) {
            self.unit.globals[global].is_referenced = true;
        }
        for global in self.unit.globals.keys() {
            let history = self.histories[global];
            if let (Some(name), None) = (history.tentative, &self.unit.globals[global].definition) {
                if let TypeKind::Array(element, Length::Unknown) = self.types()[self.unit.globals[global].ty] {
                    self.report.warning(name.span, format!("`{}` has no length, so it gets one element", name.text));
                    self.unit.globals[global].ty = self.unit.types.intern(TypeKind::Array(element, Length::Fixed(1)));
                }
                self.define_zeroed(global, name);
            }
            let entry = &mut self.unit.globals[global];
            let is_inline_only =
                if history.has_gnu_inline { history.is_gnu_extern_inline } else { !history.needs_symbol };
            match entry.definition {
                Some(Definition::Function(_)) if entry.linkage == Linkage::External && is_inline_only => {
                    entry.linkage = if entry.symbol == "main" { Linkage::External } else { Linkage::InlineOnly };
                }
                Some(_) if entry.name.is_none() && !entry.is_referenced => entry.definition = None,
                Some(Definition::Data(ref mut data)) => {
                    data.align = data.align.max(entry.attributes.aligned.unwrap_or(1))
                }
                Some(_) => {}
                // As under gcc, the linker is left to find a static function that is never defined.
                None => entry.linkage = Linkage::External,
            }
        }
    }
}
