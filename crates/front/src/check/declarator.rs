//! The types that specifiers and declarators describe.

use super::attribute::Applied;
use super::constant::Rules;
use super::{Checker, Entity};
use crate::limits;
use crate::report::Span;
use crate::syntax::{
    self, ArrayLength, Declarator, Derivation, Name, Operand, Specifiers, Storage, TypeName, TypeSpecifier,
};
use crate::typed::{BinaryOp, ExprId, ExprKind, LocalId};
use crate::types::{Length, Qualifiers, Signature, Size, Type, TypeKind};
use optbook_base::{Scope, Symbol};

/// What a function's parameter list leaves for its body.
#[derive(Default)]
pub(super) struct Prototype {
    pub parameters: Vec<LocalId>,
    /// The parameters, and the hidden locals of their types.
    pub locals: Vec<LocalId>,
    pub sizes: Vec<ExprId>,
    pub names: Vec<(Symbol, Entity)>,
    pub tags: Vec<(Symbol, Type)>,
}

impl Checker<'_, '_> {
    /// The type of some specifiers. `is_alone` says that no declarator follows them.
    pub(super) fn base_type(&mut self, specifiers: &Specifiers, is_alone: bool) -> Type {
        let ty = match &specifiers.ty {
            TypeSpecifier::Missing => {
                if !is_alone {
                    self.report.warning(specifiers.span, "this declaration has no type, so it is taken as `int`");
                }
                Type::INT
            }
            TypeSpecifier::Basic(ty) => *ty,
            TypeSpecifier::Named(name) => self.named_type(*name),
            TypeSpecifier::Record(record) => self.record_type(record, is_alone),
            TypeSpecifier::Enum(enumeration) => self.enum_type(enumeration),
            TypeSpecifier::Typeof { operand, keeps_qualifiers } => {
                let ty = self.operand_type(operand, "typeof");
                if *keeps_qualifiers || self.types().is_array(ty) { ty } else { ty.unqualified() }
            }
            TypeSpecifier::Inferred => {
                self.report.error(specifiers.span, "`__auto_type` needs a plain variable with an initializer");
                Type::ERROR
            }
        };
        self.qualify(ty, specifiers.qualifiers, specifiers.span)
    }

    pub(super) fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Type {
        if qualifiers.contains(Qualifiers::RESTRICT) && !ty.is_error() {
            let target = self.types().pointee(self.types().innermost_element(ty));
            if target.is_none_or(|target| self.types().is_function(target)) {
                let help = "it goes after the star, as in `int *restrict p`";
                self.report.error(span, "only a pointer to an object can be `restrict`").help(help);
            }
        }
        self.unit.types.qualified(ty, qualifiers)
    }

    fn named_type(&mut self, name: Name) -> Type {
        match self.names.get(name.text) {
            Some(Entity::Typedef(ty, _)) => return ty,
            Some(Entity::Unavailable(reason)) => self.report_unavailable(name, reason),
            Some(Entity::Wrong) => {}
            _ if self.tree.skipped_names.contains(&name.text) => {}
            Some(other) => {
                let place = self.place_of(other);
                self.report
                    .error(name.span, format!("`{}` is not a type", name.text))
                    .label(place, "it is declared here");
            }
            None => {
                let help = match self.tags.get(name.text) {
                    Some(tagged) => Some(format!("write `{}`", self.spell(tagged))),
                    None => self.hint_for(name, |entity| matches!(entity, Entity::Typedef(..))),
                };
                self.report.error(name.span, format!("unknown type `{}`", name.text)).maybe_help(help);
                self.names.declare(name.text, Entity::Wrong);
            }
        }
        Type::ERROR
    }

    /// The type of the operand of `sizeof`, `_Alignof` or `typeof`.
    pub(super) fn operand_type(&mut self, operand: &Operand, keyword: &str) -> Type {
        match operand {
            Operand::Type(name) => self.type_name(name),
            Operand::Expr(expr) => {
                let operand = self.measured_expr(*expr, keyword);
                self.ty(operand)
            }
        }
    }

    /// Such an operand is evaluated only if a variable-length array depends on it (C17 6.5.3.4).
    pub(super) fn measured_expr(&mut self, expr: syntax::ExprId, keyword: &str) -> ExprId {
        let is_evaluated = |types: &crate::types::Types, ty| match keyword {
            "typeof" => types.is_variably_modified(ty),
            "sizeof" => types.fixed_size(ty).is_none(),
            _ => false,
        };
        let operand = self.unevaluated_unless(expr, is_evaluated);
        if let ExprKind::Member { bits: Some(_), .. } = self.kind(operand) {
            return self.fail(self.spans[operand], format!("`{keyword}` cannot be applied to a bit-field"));
        }
        if is_evaluated(self.types(), self.ty(operand)) && self.has_side_effects(operand) {
            let value = self.value(operand);
            self.pending_sizes.push(value);
        }
        operand
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Type {
        let base = self.base_type(&name.specifiers, false);
        let ty = self.derive(base, &name.declarator.derivations, name.specifiers.span.to(name.declarator.span));
        let applied = self.apply(Applied::default(), &name.specifiers.attributes);
        self.attributed_type(ty, applied)
    }

    pub(super) fn derive(&mut self, base: Type, derivations: &[Derivation], span: Span) -> Type {
        derivations.iter().fold(base, |ty, derivation| {
            let derived = self.deeper(span, |checker| checker.derive_once(ty, derivation, span));
            derived.map_or(Type::ERROR, |derived| self.within_limits(derived, span))
        })
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let (depth, parts) = self.types().complexity(ty);
        if depth <= limits::TYPE_DEPTH && parts <= limits::TYPE_PARTS {
            return ty;
        }
        let (depth, parts) = (limits::TYPE_DEPTH, limits::TYPE_PARTS);
        self.report.error(span, format!("this type is too complex: the limits are {depth} levels and {parts} parts"));
        Type::ERROR
    }

    fn derive_once(&mut self, ty: Type, derivation: &Derivation, span: Span) -> Type {
        match derivation {
            Derivation::Pointer(qualifiers) => {
                let pointer = self.unit.types.pointer_to(ty);
                self.qualify(pointer, *qualifiers, span)
            }
            Derivation::Array { length, parameter_qualifiers } => {
                if parameter_qualifiers.is_some() {
                    self.report.error(span, "only a parameter can have `static` or a qualifier in its first brackets");
                }
                self.array_of(ty, *length, span)
            }
            Derivation::OldStyleFunction(names) if !names.is_empty() => {
                self.report.warning(names[0].span, "the parameters of this declaration have no types");
                self.function_type(ty, derivation, span, None)
            }
            _ => self.function_type(ty, derivation, span, None),
        }
    }

    fn array_of(&mut self, element: Type, length: ArrayLength, span: Span) -> Type {
        if !self.is_valid_element(element, span) {
            return Type::ERROR;
        }
        let length = match length {
            ArrayLength::Missing => Length::Unknown,
            ArrayLength::Star => {
                if self.body.scope != Scope::Parameter {
                    self.report.error(span, "`[*]` can only stand in a prototype");
                }
                Length::Variable(self.add_local(None, Type::UNSIGNED_LONG, span))
            }
            ArrayLength::Given(count) => {
                let Some((count, constant)) = self.array_count(count) else { return Type::ERROR };
                match (constant, self.types().fixed_size(element)) {
                    (Some(count), Some(size)) if count.saturating_mul(size.max(1)) > limits::ARRAY_BYTES => {
                        self.report.error(span, "this array is too large");
                        return Type::ERROR;
                    }
                    (Some(count), Some(_)) => Length::Fixed(count),
                    _ => Length::Variable(self.variable_size(element, count)),
                }
            }
        };
        self.unit.types.intern(TypeKind::Array(element, length))
    }

    fn is_valid_element(&mut self, element: Type, span: Span) -> bool {
        let types = self.types();
        let problem = match types[element] {
            TypeKind::Error => return false,
            TypeKind::Function(_) => "is a function",
            TypeKind::Array(_, Length::Unknown) => "has no length; only the first length can be left out",
            _ if !types.is_complete(element) => "is incomplete",
            _ if types.fixed_size(element).is_some_and(|size| size % types.align(element) != 0) => {
                "has a size that is no multiple of its alignment"
            }
            _ => return true,
        };
        self.report.error(span, format!("cannot make an array of `{}`, which {problem}", self.spell(element)));
        false
    }

    /// An array's length, and its value if that is constant.
    fn array_count(&mut self, count: syntax::ExprId) -> Option<(ExprId, Option<u64>)> {
        let count = self.operand(count);
        if !self.types().is_integer(self.ty(count)) {
            self.fail_on_type(count, "an array's length must be an integer, not");
            return None;
        }
        match self.integer_value(count, Rules::Integer).map(u64::try_from).transpose() {
            Ok(constant) => Some((count, constant)),
            Err(_) => {
                self.report.error(self.spans[count], "an array's length cannot be negative");
                None
            }
        }
    }

    /// A hidden local for the size of `count` elements. Its assignment is left pending.
    fn variable_size(&mut self, element: Type, count: ExprId) -> LocalId {
        let span = self.spans[count];
        let mut size = self.convert(count, Type::UNSIGNED_LONG);
        if self.types().size(element) != Size::Fixed(1) {
            let element_size = self.size_of(element, span);
            size = self.binary(BinaryOp::Multiply, size, element_size, span);
        }
        let (local, assignment) = self.temporary(size);
        self.pending_sizes.push(assignment);
        local
    }

    pub(super) fn size_of(&mut self, ty: Type, span: Span) -> ExprId {
        match self.types().size(ty) {
            Size::Fixed(size) => self.int(size as i64, Type::UNSIGNED_LONG, span),
            Size::Variable(local) => self.read(local, span),
        }
    }

    /// Applies a parameter list to a return type. A definition asks for the `prototype`.
    pub(super) fn function_type(
        &mut self,
        returns: Type,
        list: &Derivation,
        span: Span,
        prototype: Option<&mut Prototype>,
    ) -> Type {
        let mut signature = Signature {
            returns: returns.unqualified(),
            parameters: Vec::new(),
            is_variadic: false,
            has_prototype: false,
        };
        if self.types().is_array(returns) || self.types().is_function(returns) {
            let message = format!("a function cannot return `{}`", self.spell(returns));
            self.report.error(span, message).help("return a pointer instead");
            signature.returns = Type::ERROR;
        }
        if let Derivation::Function { parameters, is_variadic } = list {
            let (locals, sizes) = (self.body.locals.len(), self.pending_sizes.len());
            let outer_scope = std::mem::replace(&mut self.body.scope, Scope::Parameter);
            self.open_scope();
            let is_only = parameters.len() == 1 && !is_variadic;
            let parameters: Vec<_> = parameters.iter().filter_map(|it| self.prototype_parameter(it, is_only)).collect();
            signature.parameters = parameters.iter().map(|&local| self.unit.locals[local].ty.unqualified()).collect();
            (signature.is_variadic, signature.has_prototype) = (*is_variadic, true);
            if let Some(prototype) = prototype {
                let (locals, sizes) = (self.body.locals[locals..].to_vec(), self.pending_sizes[sizes..].to_vec());
                *prototype =
                    Prototype { parameters, locals, sizes, names: self.names.innermost(), tags: self.tags.innermost() };
            }
            self.close_scope();
            self.body.scope = outer_scope;
            self.body.locals.truncate(locals);
            self.pending_sizes.truncate(sizes);
        }
        self.unit.types.function(signature)
    }

    /// Gives `None` for the `void` of `f(void)`.
    fn prototype_parameter(&mut self, parameter: &TypeName, is_only: bool) -> Option<LocalId> {
        let TypeName { specifiers, declarator } = parameter;
        let base = self.base_type(specifiers, false);
        if base.is_void() && declarator.derivations.is_empty() && declarator.name.is_none() {
            if !is_only || base != Type::VOID || specifiers.storage.is_some() {
                self.report.error(specifiers.span, "`void` must stand alone in a parameter list");
            }
            return None;
        }
        Some(self.parameter(base, specifiers, declarator))
    }

    /// Declares a parameter. One that is written as an array or a function is a pointer (C17 6.7.6.3).
    pub(super) fn parameter(&mut self, base: Type, specifiers: &Specifiers, declarator: &Declarator) -> LocalId {
        let span = declarator.name.map_or(specifiers.span, |name| name.span);
        if specifiers.storage.is_some_and(|storage| storage != Storage::Register) {
            self.report.error(specifiers.span, "a parameter can have no storage class but `register`");
        }
        let ty = match declarator.derivations.split_last() {
            Some((Derivation::Array { length, parameter_qualifiers }, inner)) => {
                let element = self.derive(base, inner, span);
                if let ArrayLength::Given(count) = *length
                    && let Some((count, None)) = self.array_count(count)
                    && self.has_side_effects(count)
                {
                    self.pending_sizes.push(count);
                }
                let element = if self.is_valid_element(element, span) { element } else { Type::ERROR };
                let pointer = self.unit.types.pointer_to(element);
                self.unit.types.qualified(pointer, parameter_qualifiers.unwrap_or_default())
            }
            _ => {
                let ty = self.derive(base, &declarator.derivations, span);
                self.decayed(ty).unwrap_or(ty)
            }
        };
        let local = self.add_local(declarator.name.map(|name| name.text), ty, span);
        self.unit.locals[local].is_register = specifiers.storage.is_some();
        if let Some(name) = declarator.name {
            self.declare(name, Entity::Local(local));
        }
        local
    }
}
