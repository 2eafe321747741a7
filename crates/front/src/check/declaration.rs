//! Declarations of typedefs and variables.

use super::attribute::Applied;
use super::{Checker, Entity};
use crate::limits;
use crate::report::Span;
use crate::syntax::{self, Declaration, Declarator, Name, Specifiers, StaticAssert, Storage, TypeSpecifier};
use crate::typed::{ExprId, ExprKind, Initializer, LocalId, PartValue, StmtId, StmtKind};
use crate::types::{Length, Type, TypeKind};

/// One declarator, with all that its declaration says of it.
pub(super) struct Declared {
    pub name: Name,
    pub ty: Type,
    pub storage: Option<Storage>,
    pub applied: Applied,
    pub asm_label: Option<Span>,
}

/// An initializer, which `__auto_type` has to check before there is anything to initialize.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Written(&'a syntax::Initializer),
    Checked(ExprId),
}

impl Checker<'_, '_> {
    /// Adds the statements that the declaration runs to `out`.
    pub(super) fn declaration(&mut self, declaration: &Declaration, out: &mut Vec<StmtId>) {
        let (specifiers, declarators) = match declaration {
            Declaration::Names(specifiers, declarators) => (specifiers, declarators),
            Declaration::StaticAssert(assertion) => return self.static_assert(assertion),
        };
        let sizes = self.pending_sizes.len();
        let (base, inferred) = match (&specifiers.ty, &declarators[..]) {
            (TypeSpecifier::Inferred, [(declarator, Some(syntax::Initializer::Expr(value)))])
                if declarator.derivations.is_empty() =>
            {
                let value = self.operand(*value);
                (self.qualify(self.ty(value), specifiers.qualifiers, specifiers.span), Some(Source::Checked(value)))
            }
            _ => (self.base_type(specifiers, declarators.is_empty()), None),
        };
        let applied = self.apply(Applied::default(), &specifiers.attributes);
        for (declarator, initializer) in declarators {
            let ty = self.derive(base, &declarator.derivations, declarator.span);
            let Some(declared) = self.declared(specifiers, applied, declarator, ty) else { continue };
            self.run_pending_sizes(sizes, out);
            self.declare_one(declared, inferred.or(initializer.as_ref().map(Source::Written)), out);
        }
        self.pending_sizes.truncate(sizes);
    }

    pub(super) fn declared(
        &mut self,
        specifiers: &Specifiers,
        applied: Applied,
        declarator: &Declarator,
        ty: Type,
    ) -> Option<Declared> {
        let mut applied = self.apply(applied, &declarator.attributes);
        applied.kept.inline = specifiers.is_inline;
        self.check_alignas(ty, applied);
        Some(Declared {
            name: declarator.name?,
            ty,
            storage: specifiers.storage,
            applied,
            asm_label: declarator.asm_label,
        })
    }

    /// Makes statements of the pending sizes from `first` on.
    pub(super) fn run_pending_sizes(&mut self, first: usize, out: &mut Vec<StmtId>) {
        for size in self.pending_sizes.split_off(first) {
            out.push(self.add_stmt(StmtKind::Expr(size), self.spans[size]));
        }
    }

    fn declare_one(&mut self, mut declared: Declared, source: Option<Source>, out: &mut Vec<StmtId>) {
        let Declared { name, ty, storage, applied, .. } = declared;
        if let Some(reason) = applied.unavailable {
            return self.names.declare(name.text, Entity::Unavailable(reason));
        }
        if ty.is_error() && self.names.get_here(name.text).is_some() {
            // It may be no declaration at all, as in `retrun x;`.
            return;
        }
        let (at_file_scope, is_function) = (self.names.depth() == 0, self.types().is_function(ty));
        if self.types().is_variably_modified(ty) {
            let is_static_array = storage == Some(Storage::Static) && self.types().fixed_size(ty).is_none();
            if at_file_scope || is_static_array || storage == Some(Storage::Extern) {
                let message = format!("the length in the type of `{}` must be a constant", name.text);
                let help = "in C a `const` variable is not a constant; use `#define` or an `enum`";
                self.report.error(name.span, message).help(help);
                declared.ty = Type::ERROR;
            } else {
                self.body.enter_variable_scope(name.span);
            }
        }
        if source.is_some() && (is_function || storage == Some(Storage::Typedef)) {
            self.report.error(name.span, format!("`{}` is not a variable, so it cannot have a value", name.text));
        }
        match storage {
            Some(Storage::Typedef) => self.typedef(&declared),
            _ if is_function => drop(self.declare_linked(&declared, false)),
            _ if at_file_scope || storage == Some(Storage::Extern) => self.linked_variable(&declared, source),
            Some(Storage::Static) => self.static_local(&declared, source),
            _ => out.push(self.automatic_variable(&declared, source)),
        }
    }

    /// Declares a name that has no linkage, and so may be declared only once in its scope.
    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        if let Some(earlier) = self.names.get_here(name.text) {
            self.report_redeclaration(name, earlier);
        }
        self.names.declare(name.text, entity);
    }

    pub(super) fn report_redeclaration(&mut self, name: Name, earlier: Entity) {
        if !matches!(earlier, Entity::Wrong | Entity::Unavailable(_)) {
            let (message, place) =
                (format!("`{}` is already declared in this scope", name.text), self.place_of(earlier));
            self.report.error(name.span, message).label(place, "the earlier declaration is here");
        }
    }

    pub(super) fn report_unavailable(&mut self, name: Name, reason: Option<Span>) {
        let reason = reason.and_then(|reason| self.text_in(reason)).map(|reason| format!(": {reason}"));
        self.report.error(name.span, format!("`{}` is unavailable{}", name.text, reason.unwrap_or_default()));
    }

    fn typedef(&mut self, declared: &Declared) {
        let ty = self.attributed_type(declared.ty, declared.applied);
        let is_repeat = matches!(self.names.get_here(declared.name.text),
            Some(Entity::Typedef(earlier, _)) if self.types().compatible(earlier, ty));
        if !is_repeat {
            self.declare(declared.name, Entity::Typedef(ty, declared.name.span));
        }
    }

    fn automatic_variable(&mut self, declared: &Declared, source: Option<Source>) -> StmtId {
        let Declared { name, ty, .. } = *declared;
        if let Some(label) = declared.asm_label {
            self.report.error(label, "tying a variable to a register is not supported");
        }
        let local = self.add_local(Some(name.text), ty, name.span);
        self.declare(name, Entity::Local(local));
        let initializer = source.map(|source| self.local_initializer(local, source, name.span));
        let ty = self.object_type(self.unit.locals[local].ty, name);
        let align = self.variable_alignment(ty).max(declared.applied.kept.aligned.unwrap_or(1));
        let variable = &mut self.unit.locals[local];
        (variable.ty, variable.align, variable.is_register) = (ty, align, declared.storage == Some(Storage::Register));
        self.body.live_arrays += u32::from(self.types().fixed_size(ty).is_none());
        match initializer.as_ref().map(|initializer| &initializer.parts[..]) {
            _ if !self.types().is_scalar(ty) || ty.is_volatile() => {}
            None => self.body.unset.declare(local),
            Some([part]) if ty.is_const() => {
                if let PartValue::Expr(value) = part.value
                    && matches!(self.kind(value), ExprKind::Int(_) | ExprKind::Float(_))
                {
                    self.constant_locals.insert(local, value);
                }
            }
            Some(_) => {}
        }
        let end = source.map_or(name.span, |source| self.source_span(source));
        self.add_stmt(StmtKind::Declare(local, initializer), name.span.to(end))
    }

    /// Checks a local's initializer, which may complete its type.
    pub(super) fn local_initializer(&mut self, local: LocalId, source: Source, span: Span) -> Initializer {
        let filled = self.initializer(self.unit.locals[local].ty, source, span);
        if self.types().fixed_size(filled.ty).is_some_and(|size| filled.end > size) && !filled.ty.is_error() {
            self.report.error(span, "only a static object can have an initializer for its flexible array member");
        }
        (self.unit.locals[local].ty, self.unit.locals[local].align) = (filled.ty, self.variable_alignment(filled.ty));
        filled.initializer
    }

    /// `ty`, if a variable can be defined with it.
    pub(super) fn object_type(&mut self, ty: Type, name: Name) -> Type {
        let problem = match self.types()[ty] {
            TypeKind::Array(_, Length::Unknown) => "needs a length or an initializer".into(),
            TypeKind::Void => "cannot have the type `void`".into(),
            TypeKind::Record(id)
                if self.types().records[id].name.is_some_and(|tag| self.tree.skipped_names.contains(&tag)) =>
            {
                return if self.types().is_complete(ty) { ty } else { Type::ERROR };
            }
            _ if !self.types().is_complete(ty) => format!("has the type `{}`, which is not defined", self.spell(ty)),
            _ if self.types().fixed_size(ty) > Some(limits::OBJECT_BYTES) => "is too large: the limit is 2 GiB".into(),
            _ => return ty,
        };
        self.report.error(name.span, format!("`{}` {problem}", name.text));
        Type::ERROR
    }

    pub(super) fn static_assert(&mut self, assertion: &StaticAssert) {
        if self.integer_constant(assertion.condition, "the condition of a static assertion") == Some(0) {
            let reason = assertion.message.and_then(|message| self.text_in(message)).map(|text| format!(": {text}"));
            let span = self.tree.exprs[assertion.condition].span;
            self.report.error(span, format!("static assertion failed{}", reason.unwrap_or_default()));
        }
    }
}
