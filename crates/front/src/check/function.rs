//! Function definitions.

use super::attribute::Applied;
use super::computed_goto::ComputedGotos;
use super::declarator::Prototype;
use super::statement::Switch;
use super::uninitialized::Unset;
use super::{Checker, Entity, flow};
use crate::report::{Span, did_you_mean};
use crate::syntax::{self, Declaration, Derivation, Name};
use crate::typed::{Definition, Function, Initializer, LabelId, LocalId, Part, PartValue, StmtId, StmtKind};
use crate::types::{Signature, Type};
use optbook_base::{OrderedMap, Scope, Symbol};

/// Where the checker is within a function. At file scope it has no name.
pub(super) struct Body {
    pub name: Option<Symbol>,
    pub returns: Type,
    pub is_variadic: bool,
    pub locals: Vec<LocalId>,
    pub scope: Scope,
    /// The tokens of the innermost block.
    pub block: Span,
    pub labels: OrderedMap<Symbol, NamedLabel>,
    pub gotos: Vec<Name>,
    pub computed_gotos: ComputedGotos,
    pub loops: u32,
    pub switches: Vec<Switch>,
    /// The innermost stretch that no jump may enter: a statement expression, or the scope of a variable-length array.
    pub sealed: Option<Span>,
    pub live_arrays: u32,
    pub unset: Unset,
}

#[derive(Clone, Copy)]
pub(super) struct NamedLabel {
    pub id: LabelId,
    pub definition: Option<Span>,
    /// The sealed stretch that it lies in.
    pub sealed: Option<Span>,
}

impl Default for Body {
    fn default() -> Body {
        Body {
            name: None,
            returns: Type::ERROR,
            is_variadic: false,
            locals: Vec::new(),
            scope: Scope::Function,
            block: Span::default(),
            labels: OrderedMap::default(),
            gotos: Vec::new(),
            computed_gotos: ComputedGotos::default(),
            loops: 0,
            switches: Vec::new(),
            sealed: None,
            live_arrays: 0,
            unset: Unset::default(),
        }
    }
}

impl Body {
    /// Seals the rest of the block, after the declaration of something whose size is worked out at run time.
    pub(super) fn enter_variable_scope(&mut self, declaration: Span) {
        self.sealed = Some(declaration.to(self.block));
    }
}

impl Checker<'_, '_> {
    pub(super) fn function(&mut self, function: &syntax::Function) {
        let syntax::Function { specifiers, declarator, body, .. } = function;
        let Some((list, outer)) = declarator.derivations.split_last() else { return };
        let base = self.base_type(specifiers, false);
        let returns = self.derive(base, outer, declarator.span);
        let mut prototype = Prototype::default();
        let ty = self.function_type(returns, list, declarator.span, Some(&mut prototype));
        let ty = self.borrowed_prototype(ty, list, declarator.name).unwrap_or(ty);
        let applied = self.apply(Applied::default(), &specifiers.attributes);
        let Some(declared) = self.declared(specifiers, applied, declarator, ty) else { return };
        let (name, global) = (declared.name, self.declare_linked(&declared, true));
        let Some(signature) = self.types().signature(global.map_or(ty, |global| self.unit.globals[global].ty)) else {
            return;
        };
        let (earlier_parameters, is_variadic) =
            (signature.has_prototype.then(|| signature.parameters.clone()), signature.is_variadic);
        let returns =
            if signature.returns.is_void() { Type::VOID } else { self.passed_type(signature.returns, name.span) };

        self.body = Body { name: Some(name.text), returns, is_variadic, locals: prototype.locals, ..Body::default() };
        self.open_scope();
        prototype.names.into_iter().for_each(|(name, entity)| self.names.declare(name, entity));
        prototype.tags.into_iter().for_each(|(name, ty)| self.tags.declare(name, ty));
        self.pending_sizes = prototype.sizes;
        let mut statements = Vec::new();
        let mut parameters = prototype.parameters;
        if let Derivation::OldStyleFunction(names) = list {
            parameters = self.old_style_parameters(function, names, earlier_parameters, &mut statements);
            if let Some(global) = global {
                self.histories[global].old_style_parameters = Some(names.len());
            }
        }
        for &parameter in &parameters {
            if self.passed_type(self.unit.locals[parameter].ty, name.span).is_error() {
                self.unit.locals[parameter].ty = Type::ERROR;
            }
        }
        self.run_pending_sizes(0, &mut statements);
        self.body.block = body.span;
        self.statements(&body.statements, &mut statements);
        self.close_scope();
        self.check_gotos();
        self.finish_computed_gotos();

        let (end, body) = (body.span.end(), self.add_stmt(StmtKind::Block(statements), body.span.start()));
        self.warn_about_body(body, end);
        let locals = std::mem::take(&mut self.body).locals;
        if let Some(global) = global {
            let function = Function { parameters, locals, body, closing_brace: self.report.place(end) };
            self.unit.globals[global].definition = Some(Definition::Function(function));
        }
    }

    /// gcc lets a K&R definition take its parameters' types from an earlier prototype, even unpromoted ones.
    fn borrowed_prototype(&mut self, ty: Type, list: &Derivation, name: Option<Name>) -> Option<Type> {
        let Derivation::OldStyleFunction(_) = list else { return None };
        let earlier = self.types().signature(self.unit.globals[*self.linked.get(&name?.text)?].ty)?;
        let signature = Signature { returns: self.types().signature(ty)?.returns, ..earlier.clone() };
        Some(self.unit.types.function(signature))
    }

    /// `ty`, if a function can take or return a value of it.
    pub(super) fn passed_type(&mut self, ty: Type, span: Span) -> Type {
        if ty.unqualified() == Type::LONG_DOUBLE && self.unevaluated == 0 {
            self.refuse_long_double(span);
        } else if !self.types().is_complete(ty) {
            self.report
                .error(span, format!("a function cannot take or return the incomplete type `{}`", self.spell(ty)));
        } else {
            return ty;
        }
        Type::ERROR
    }

    /// Declares the parameters of a K&R definition, and gives the locals in which they arrive.
    fn old_style_parameters(
        &mut self,
        function: &syntax::Function,
        names: &[Name],
        prototype: Option<Vec<Type>>,
        out: &mut Vec<StmtId>,
    ) -> Vec<LocalId> {
        self.body.scope = Scope::Parameter;
        for declaration in &function.old_style_parameters {
            let Declaration::Names(specifiers, declarators) = declaration else { continue };
            let base = self.base_type(specifiers, false);
            for (declarator, initializer) in declarators {
                if initializer.is_some()
                    || !names.iter().any(|name| declarator.name.is_some_and(|it| it.text == name.text))
                {
                    let help = "if the function above is only declared, it lacks its `;`";
                    self.report.error(declarator.span, "this is not a parameter of the function").help(help);
                }
                self.parameter(base, specifiers, declarator);
            }
        }
        if prototype.as_ref().is_some_and(|types| types.len() != names.len()) {
            self.report.error(function.declarator.span, "this definition and its prototype differ in their parameters");
        }
        let mut declared = Vec::new();
        for &name in names {
            let local = match self.names.get_here(name.text) {
                Some(Entity::Local(local)) if !declared.contains(&local) => local,
                _ => {
                    self.report.warning(name.span, format!("`{}` has no type, so it is taken as `int`", name.text));
                    let local = self.add_local(Some(name.text), Type::INT, name.span);
                    self.declare(name, Entity::Local(local));
                    local
                }
            };
            declared.push(local);
        }
        self.body.scope = Scope::Function;
        let expected = |index: usize| prototype.as_ref().and_then(|types| types.get(index).copied());
        let locals = declared.into_iter().zip(names).enumerate();
        locals.map(|(index, (local, name))| self.receive(local, expected(index), name.span, out)).collect()
    }

    /// Callers promote what they pass to a K&R definition, so a `char` or a `float` is converted on entry.
    fn receive(&mut self, local: LocalId, expected: Option<Type>, span: Span, out: &mut Vec<StmtId>) -> LocalId {
        let ty = self.unit.locals[local].ty.unqualified();
        let promoted = self.types().promoted_argument(ty);
        if self.types().compatible(ty, expected.unwrap_or(promoted)) {
            return local;
        }
        if let Some(expected) = expected.filter(|&expected| !self.types().compatible(expected, promoted)) {
            self.report.error(span, format!("the prototype gives this parameter the type `{}`", self.spell(expected)));
        }
        let passed = self.add_local(None, promoted, span);
        self.unit.locals[local].scope = Scope::Function;
        let value = self.read(passed, span);
        let parts = vec![Part { offset: 0, bits: None, value: PartValue::Expr(self.convert(value, ty)) }];
        out.push(self.add_stmt(StmtKind::Declare(local, Some(Initializer { clear_first: false, parts })), span));
        passed
    }

    fn check_gotos(&mut self) {
        for goto in std::mem::take(&mut self.body.gotos) {
            let label = self.body.labels[&goto.text];
            if label.definition.is_none() && !self.tree.skipped_names.contains(&goto.text) && !self.gave_up {
                let defined = self.body.labels.iter().filter(|(_, label)| label.definition.is_some());
                let help = did_you_mean(&goto.text, defined.map(|(name, _)| name.as_str()));
                self.report.error(goto.span, format!("this function has no label `{}`", goto.text)).maybe_help(help);
            } else if let Some(sealed) = label.sealed.filter(|sealed| !sealed.contains(goto.span)) {
                self.report_sealed(goto.span, sealed);
            }
            if self.report.is_full() {
                return;
            }
        }
    }

    pub(super) fn report_sealed(&mut self, jump: Span, sealed: Span) {
        let message = "cannot jump into a statement expression, or into the scope of a variable-length array";
        let start = self.report.place(sealed.start());
        self.report.error(jump, message).label(start, "it starts here");
    }

    /// These warnings need the whole body, and would mislead after an error.
    fn warn_about_body(&mut self, body: StmtId, closing_brace: Span) {
        if self.report.error_count() > 0 {
            return;
        }
        for (local, span) in std::mem::take(&mut self.body.unset).early_reads() {
            let variable = self.unit.locals[local];
            let message = format!("`{}` is used before it is given a value", variable.name.unwrap_or_default());
            self.report.warning(span, message).label(variable.place, "it is declared here without one");
        }
        let name = self.body.name.unwrap_or_default();
        if !self.body.returns.is_void() && name != "main" && flow::can_finish(&self.unit, body) {
            self.report.warning(closing_brace, format!("`{name}` can reach its end without returning a value"));
        }
    }
}
