//! Primary and postfix expressions, and those that ask about types.

use super::declaration::Source;
use super::tagged::{FieldPath, field_names};
use super::{Checker, Entity};
use crate::literal::{self, Text};
use crate::report::{Span, did_you_mean};
use crate::syntax::{self, Designator, Name, Operand, TypeName};
use crate::typed::{ExprId, ExprKind};
use crate::types::{IntKind, Type};
use crate::{known, token};

impl Checker<'_, '_> {
    /// Checks an expression, and leaves an lvalue as it is.
    pub(super) fn expr(&mut self, expr: syntax::ExprId) -> ExprId {
        let syntax::Expr { kind, span } = &self.tree.exprs[expr];
        match *kind {
            syntax::ExprKind::Name(text) => self.name(Name { text, span: *span }),
            _ => self.deeper(*span, |checker| checker.expr_kind(kind, *span)).unwrap_or_else(|| self.wrong(*span)),
        }
    }

    fn expr_kind(&mut self, kind: &syntax::ExprKind, span: Span) -> ExprId {
        use syntax::ExprKind::*;
        match *kind {
            Name(text) => self.name(syntax::Name { text, span }),
            Number(text) => self.number(&text, span),
            Character(text) => match literal::character(&text) {
                Ok(character) => self.int(character.value, Type::int(character.kind), span),
                Err(message) => self.fail(span, message),
            },
            String => match self.report.string(span) {
                Some(text) => self.string(text, span),
                None => self.wrong(span),
            },
            Prefix(op, operand) => self.prefix(op, operand, span),
            Step { op, target, is_postfix } => {
                let (target, one) = (self.expr(target), self.int(1, Type::INT, span));
                self.update(op, target, one, is_postfix, span)
            }
            Infix(op, left, right) => self.infix(op, left, right, span),
            Assign(op, target, value) => {
                let (target, value) = (self.expr(target), self.operand(value));
                match op {
                    Some(op) => self.update(op, target, value, false, span),
                    None => self.assign(target, value, span),
                }
            }
            Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise, span),
            Cast(ref name, operand) => self.cast(name, operand, span),
            Call(callee, ref arguments) => self.call(callee, arguments, span),
            Index(array, index) => {
                let (array, index) = (self.operand(array), self.operand(index));
                self.index(array, index, span)
            }
            Member { record, name, is_arrow } => self.member_access(record, name, is_arrow, span),
            LabelAddress(name) => self.label_address(name, span),
            Sizeof(ref operand) => self.sizeof(operand, span),
            Alignof(ref operand) => self.alignof(operand, span),
            CompoundLiteral(ref literal) => self.compound_literal(&literal.0, &literal.1, span),
            Generic(control, ref associations) => self.generic(control, associations, span),
            Statements(ref block) => self.statement_expression(block, span),
            VaArg(list, ref name) => self.va_arg(list, name, span),
            Offsetof(ref name, ref designators) => self.offsetof(name, designators, span),
            TypesCompatible(ref names) => {
                let (a, b) = (self.unevaluated_type(&names[0]), self.unevaluated_type(&names[1]));
                self.int(self.types().compatible_unqualified(a, b).into(), Type::INT, span)
            }
        }
    }

    fn number(&mut self, text: &str, span: Span) -> ExprId {
        let literal = match literal::is_floating(text) {
            true => literal::float(text).map(|(value, kind)| (ExprKind::Float(value), Type::float(kind))),
            false => literal::integer(text).map(|it| (ExprKind::Int(it.value as i64), Type::int(it.kind))),
        };
        match literal {
            Ok((kind, ty)) => self.add(kind, ty, span),
            Err(message) => self.fail(span, message),
        }
    }

    fn string(&mut self, text: Text, span: Span) -> ExprId {
        let global = self.string_global(text, span);
        self.global(global, span)
    }

    /// The tokens of an expression that is just a string literal.
    pub(super) fn string_span(&self, expr: syntax::ExprId) -> Option<Span> {
        let expr = &self.tree.exprs[expr];
        matches!(expr.kind, syntax::ExprKind::String).then_some(expr.span)
    }

    fn name(&mut self, name: Name) -> ExprId {
        let span = name.span;
        match self.names.get(name.text) {
            Some(Entity::Local(local)) if !self.unit.locals[local].ty.is_error() => self.local(local, span),
            Some(Entity::Global(global)) => self.global(global, span),
            Some(Entity::Enumerator(value, ty, _)) => self.int(value, ty, span),
            Some(Entity::Typedef(..)) => self.fail(span, format!("`{}` is a type, but a value is expected", name.text)),
            Some(Entity::Unavailable(reason)) => {
                self.report_unavailable(name, reason);
                self.wrong(span)
            }
            Some(Entity::Wrong | Entity::Local(_)) => self.wrong(span),
            None => self.predefined(name).unwrap_or_else(|| self.undeclared(name)),
        }
    }

    /// The names that mean something unless the program declares them.
    fn predefined(&mut self, name: Name) -> Option<ExprId> {
        Some(match name.text.as_str() {
            word @ ("true" | "false") => self.int((word == "true").into(), Type::BOOL, name.span),
            "nullptr" => {
                let pointer = self.unit.types.pointer_to(Type::VOID);
                self.int(0, pointer, name.span)
            }
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let bytes = self.body.name.unwrap_or_default().bytes().chain([0]).collect();
                self.string(Text { bytes, element: IntKind::Char }, name.span)
            }
            _ => return None,
        })
    }

    pub(super) fn undeclared(&mut self, name: Name) -> ExprId {
        if let Some(feature) = known::refused_feature(&name.text) {
            self.report.error(name.span, format!("{feature} is not supported"));
        } else if name.text.starts_with("__builtin_") && !known::is_builtin(&name.text) {
            self.report.error(name.span, format!("the builtin `{}` is not supported", name.text));
        } else if !self.tree.skipped_names.contains(&name.text) {
            let help = self.hint_for(name, |entity| !matches!(entity, Entity::Wrong));
            self.report.error(name.span, format!("`{}` is not declared", name.text)).maybe_help(help);
        }
        self.names.declare(name.text, Entity::Wrong);
        self.wrong(name.span)
    }

    /// What to try for an unknown name: a header, or a keyword or a name that `suits` and is spelled much like it.
    pub(super) fn hint_for(&self, name: Name, suits: fn(Entity) -> bool) -> Option<String> {
        if let Some(header) = known::header_of(&name.text) {
            return Some(format!("add `#include <{header}>`"));
        }
        let is_guess = |entity| matches!(entity, Entity::Global(global) if self.histories[global].guess.is_some());
        let visible = self.names.iter().filter(|&(_, entity)| suits(entity) && !is_guess(entity)).map(|(name, _)| name);
        let keywords = token::KEYWORDS.iter().copied();
        (!self.report.is_full()).then(|| did_you_mean(&name.text, visible.chain(keywords))).flatten()
    }

    fn index(&mut self, first: ExprId, second: ExprId, span: Span) -> ExprId {
        let (pointer, index) = if self.types().is_pointer(self.ty(second)) { (second, first) } else { (first, second) };
        let element = self.types().pointee(self.ty(pointer)).filter(|&element| !self.types().is_function(element));
        let Some(element) = element else {
            return self.fail_on_type(pointer, "only an array or a pointer can be indexed, not");
        };
        if !self.types().is_integer(self.ty(index)) {
            return self.fail_on_type(index, "an index must be an integer, not");
        }
        let index = self.index_into(element, index, span);
        self.add(ExprKind::Index { pointer, index }, element, span)
    }

    fn member_access(&mut self, operand: syntax::ExprId, name: Name, is_arrow: bool, span: Span) -> ExprId {
        let operand = if is_arrow { self.operand(operand) } else { self.expr(operand) };
        let ty = self.ty(operand);
        let is_record = |ty| self.types().record(ty).is_some();
        let points_to_record = self.types().pointee(ty).is_some_and(is_record);
        let (wanted, other) = match is_arrow {
            true if points_to_record => {
                let record = self.deref(operand, self.spans[operand]);
                return self.member_of(record, name, span);
            }
            false if !points_to_record => return self.member_of(operand, name, span),
            true => ("`->` needs a pointer to a struct or union", is_record(ty).then_some(".")),
            false => ("`.` needs a struct or union", Some("->")),
        };
        if !ty.is_error() {
            let (message, help) =
                (format!("{wanted}, not `{}`", self.spell(ty)), other.map(|it| format!("use `{it}`")));
            self.report.error(span, message).maybe_help(help);
        }
        self.wrong(span)
    }

    fn member_of(&mut self, record: ExprId, name: Name, span: Span) -> ExprId {
        let Some(path) = self.field_path(self.ty(record), name) else { return self.wrong(span) };
        path.iter().fold(record, |record, (_, field)| {
            let qualifiers = self.ty(record).qualifiers;
            let ty = self.unit.types.qualified(field.ty, qualifiers);
            self.add(ExprKind::Member { record, name: field.name, offset: field.offset, bits: field.bits }, ty, span)
        })
    }

    /// Finds a member by its name, or reports why there is none.
    pub(super) fn field_path(&mut self, ty: Type, name: Name) -> Option<FieldPath> {
        let record = self.types().record(ty);
        let path = self.find_field(ty, name.text);
        if path.is_some() || ty.is_error() || self.tree.skipped_names.contains(&name.text) {
            return path;
        }
        let names = record.map(|record| field_names(self.types(), record)).unwrap_or_default();
        let help = did_you_mean(&name.text, names.iter().map(|(name, _)| name.as_str()));
        let problem = match record {
            None => "is not a struct or union, so it has",
            Some(record) if !record.is_complete => "is not defined here, so it has",
            Some(_) => "has",
        };
        let message = format!("`{}` {problem} no member `{}`", self.spell(ty.unqualified()), name.text);
        self.report.error(name.span, message).maybe_help(help);
        None
    }

    /// Whether `sizeof` and `_Alignof` apply to `ty`. Reports why if they do not.
    fn is_measurable(&mut self, ty: Type, span: Span) -> bool {
        let is_measurable = self.types().is_complete(ty) || ty.is_void() || self.types().is_function(ty);
        if !is_measurable {
            self.report.error(span, format!("the size of the incomplete type `{}` is not known", self.spell(ty)));
        }
        is_measurable && !ty.is_error()
    }

    fn sizeof(&mut self, operand: &Operand, span: Span) -> ExprId {
        let sizes = self.pending_sizes.len();
        let ty = self.operand_type(operand, "sizeof");
        if self.types().fixed_size(ty).is_some() {
            self.pending_sizes.truncate(sizes);
        }
        let size = if self.is_measurable(ty, span) { self.size_of(ty, span) } else { self.wrong(span) };
        self.after_pending_sizes(sizes, size)
    }

    fn alignof(&mut self, operand: &Operand, span: Span) -> ExprId {
        let (ty, declared) = match operand {
            Operand::Type(name) => (self.unevaluated_type(name), None),
            Operand::Expr(expr) => {
                let operand = self.measured_expr(*expr, "_Alignof");
                (self.ty(operand), self.declared_alignment(operand))
            }
        };
        let align = declared.unwrap_or(self.types().align(ty));
        if self.is_measurable(ty, span) { self.int(align as i64, Type::UNSIGNED_LONG, span) } else { self.wrong(span) }
    }

    /// The alignment that the declaration of a variable or a member asks for.
    fn declared_alignment(&self, place: ExprId) -> Option<u64> {
        match *self.kind(place) {
            ExprKind::Local(local) => {
                let local = &self.unit.locals[local];
                (local.align != self.variable_alignment(local.ty)).then_some(local.align)
            }
            ExprKind::Global(global) => self.unit.globals[global].attributes.aligned,
            ExprKind::Member { record, name, .. } => Some(self.find_field(self.ty(record), name?)?.last()?.1.align),
            _ => None,
        }
    }

    /// A type name whose array lengths are never worked out.
    fn unevaluated_type(&mut self, name: &TypeName) -> Type {
        let sizes = self.pending_sizes.len();
        let ty = self.type_name(name);
        self.pending_sizes.truncate(sizes);
        ty
    }

    fn offsetof(&mut self, name: &TypeName, designators: &[Designator], span: Span) -> ExprId {
        let ty = self.unevaluated_type(name);
        let pointer = self.unit.types.pointer_to(ty);
        let null = self.int(0, pointer, span);
        let mut place = self.deref(null, span);
        for designator in designators.iter().take(crate::limits::CHAIN as usize) {
            place = match *designator {
                Designator::Member(name) => self.member_of(place, name, span),
                Designator::Index(index, None) if self.types().is_array(self.ty(place)) => {
                    let (array, index) = (self.value(place), self.operand(index));
                    self.index(array, index, span)
                }
                Designator::Index(..) => self.fail_on_type(place, "`offsetof` cannot index"),
            };
        }
        let address = self.address_of(place, span);
        let offset = self.convert(address, Type::UNSIGNED_LONG);
        match self.integer_value(offset, super::constant::Rules::Integer) {
            Some(constant) => self.int(constant as i64, Type::UNSIGNED_LONG, span),
            None => offset,
        }
    }

    fn compound_literal(&mut self, name: &TypeName, initializer: &syntax::Initializer, span: Span) -> ExprId {
        let sizes = self.pending_sizes.len();
        let (ty, source) = (self.type_name(name), Source::Written(initializer));
        let name = Name { text: "(compound literal)".into(), span };
        if self.names.depth() == 0 && self.unevaluated == 0 {
            let global = self.add_numbered_global(".L.literal", None, ty, span);
            self.define_data(global, source, name);
            return self.global(global, span);
        }
        let local = self.add_local(None, ty, span);
        let initializer = self.local_initializer(local, source, span);
        let ty = self.object_type(self.unit.locals[local].ty, name);
        let literal = self.add(ExprKind::CompoundLiteral(local, Box::new(initializer)), ty, span);
        if self.pending_sizes.len() == sizes {
            return literal;
        }
        // A comma gives no lvalue, so go through the literal's address.
        let address = self.address_of(literal, span);
        let address = self.after_pending_sizes(sizes, address);
        self.deref(address, span)
    }

    fn generic(
        &mut self,
        control: syntax::ExprId,
        associations: &[(Option<TypeName>, syntax::ExprId)],
        span: Span,
    ) -> ExprId {
        let control = self.unevaluated(control);
        let ty = self.decayed(self.ty(control)).unwrap_or(self.ty(control).unqualified());
        let mut listed: Vec<Option<Type>> = Vec::new();
        for (name, value) in associations {
            let new = name.as_ref().map(|name| self.unevaluated_type(name));
            let repeats = |old: &Option<Type>| match (*old, new) {
                (Some(old), Some(new)) => !old.is_error() && !new.is_error() && self.types().compatible(old, new),
                (old, new) => old == new,
            };
            if listed.iter().any(repeats) {
                let span = name.as_ref().map_or(self.tree.exprs[*value].span, |name| name.specifiers.span);
                return self.fail(span, "`_Generic` lists this case twice");
            }
            listed.push(new);
        }
        let matching =
            listed.iter().position(|listed| listed.is_some_and(|listed| self.types().compatible(listed, ty)));
        let chosen = matching.or(listed.iter().position(Option::is_none));
        let mut result = None;
        for (index, &(_, value)) in associations.iter().enumerate() {
            if Some(index) == chosen {
                result = Some(self.expr(value));
            } else {
                self.unevaluated(value);
            }
        }
        match result {
            _ if ty.is_error() => self.wrong(span),
            Some(result) => result,
            None => self.fail(self.spans[control], format!("`_Generic` has no case for `{}`", self.spell(ty))),
        }
    }
}
