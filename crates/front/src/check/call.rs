//! Function calls.

use super::conversion::Purpose;
use super::global::Guess;
use super::{Checker, Entity};
use crate::known;
use crate::report::Span;
use crate::syntax::{self, Name};
use crate::typed::{ExprId, ExprKind, GlobalId, Linkage, Unit};
use crate::types::{IntKind, Qualifiers, Signature, Type};
use optbook_base::Symbol;

/// The function that a call names, unless it goes through a pointer.
pub(super) fn direct_callee(unit: &Unit, callee: ExprId) -> Option<GlobalId> {
    let ExprKind::AddressOf(function) = unit.exprs[callee].kind else { return None };
    if let ExprKind::Global(global) = unit.exprs[function].kind { Some(global) } else { None }
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, callee: syntax::ExprId, arguments: &[syntax::ExprId], span: Span) -> ExprId {
        let written = &self.tree.exprs[callee];
        let callee = match written.kind {
            syntax::ExprKind::Name(text) if self.names.get(text).is_none() => {
                let name = Name { text, span: written.span };
                if let Some(result) = self.builtin_call(name, arguments, span) {
                    return result;
                }
                self.undeclared_function(name)
            }
            _ => self.expr(callee),
        };
        let callee = self.value(callee);
        let arguments = arguments.iter().map(|&argument| self.operand(argument)).collect();
        self.checked_call(callee, arguments, span)
    }

    fn checked_call(&mut self, callee: ExprId, mut arguments: Vec<ExprId>, span: Span) -> ExprId {
        let function = self.types().pointee(self.ty(callee)).unwrap_or(Type::ERROR);
        let crate::types::TypeKind::Function(id) = self.types()[function] else {
            return self.fail_on_type(callee, "only a function can be called, not");
        };
        let Signature { returns, is_variadic, has_prototype, ref parameters } = self.types()[id];
        let (wanted, given) = (parameters.len(), arguments.len());
        let direct = direct_callee(&self.unit, callee);
        if has_prototype && (given < wanted || given > wanted && !is_variadic) {
            let global = direct.map(|global| &self.unit.globals[global]);
            let who = global.and_then(|global| global.name).map_or("this function".into(), |name| format!("`{name}`"));
            let (at_least, plural) = (if is_variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
            let message = format!("{who} takes {at_least}{wanted} argument{plural}, but is given {given}");
            self.report
                .error(span, message)
                .label(global.map(|global| global.place).unwrap_or_default(), "it is declared here");
            return self.wrong(span);
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match self.types()[id].parameters.get(index) {
                _ if self.ty(*argument).is_void() => self.fail_on_type(*argument, "an argument cannot be"),
                Some(&ty) => self.convert_as_assigned(*argument, ty, Purpose::Argument(index + 1)),
                None => self.convert(*argument, self.types().promoted_argument(self.promoted_type(*argument))),
            };
        }
        if let Some(global) = direct.filter(|_| is_variadic) {
            self.check_format(global, &arguments);
        }
        let returns = if returns.is_void() { returns } else { self.passed_type(returns, span) };
        self.add(ExprKind::Call { callee, arguments }, returns, span)
    }

    /// gcc 12 lets a call declare its function. It knows the types of the library's, and takes others as `int f()`.
    fn undeclared_function(&mut self, name: Name) -> ExprId {
        let library_name = name.text.strip_prefix("__builtin_");
        let letters = known::library_function(library_name.unwrap_or(&name.text));
        let is_refused = letters.is_none() && (library_name.is_some() || known::refused_feature(&name.text).is_some());
        if is_refused || self.tree.skipped_names.contains(&name.text) {
            return self.undeclared(name);
        }
        let signature = match letters {
            Some(letters) => self.library_signature(letters),
            None => Signature { returns: Type::INT, parameters: Vec::new(), is_variadic: false, has_prototype: false },
        };
        let ty = self.unit.types.function(signature);
        let guess = if letters.is_some() { Guess::Library } else { Guess::Implicit };
        let global = self.guessed_function(library_name.map_or(name.text, Symbol::from), ty, guess, name.span);
        if !self.types().is_function(self.unit.globals[global].ty) {
            return self.fail(
                name.span,
                format!("`{}` is declared elsewhere as a variable", self.unit.globals[global].symbol),
            );
        }
        if library_name.is_none() {
            let is_global = |entity| matches!(entity, Entity::Global(_));
            let help = if self.report.takes_warnings() { self.hint_for(name, is_global) } else { None };
            self.report.warning(name.span, format!("`{}` is called before it is declared", name.text)).maybe_help(help);
            self.names.declare(name.text, Entity::Global(global));
        }
        self.global(global, name.span)
    }

    fn guessed_function(&mut self, name: Symbol, ty: Type, guess: Guess, span: Span) -> GlobalId {
        if let Some(&global) = self.linked.get(&name) {
            return global;
        }
        let global = self.add_global(name, Some(name), ty, Linkage::External, span);
        self.unit.globals[global].attributes.noreturn = matches!(name.as_str(), "exit" | "_Exit" | "abort");
        self.histories[global].guess = Some(guess);
        self.linked.insert(name, global);
        global
    }

    /// Reads the letters that [`known::library_function`] gives.
    fn library_signature(&mut self, letters: &str) -> Signature {
        let types = &mut self.unit.types;
        let mut listed = letters.trim_end_matches('.').chars().map(|letter| match letter {
            'i' => Type::INT,
            'l' => Type::LONG,
            'L' => Type::int(IntKind::LongLong),
            'z' => Type::UNSIGNED_LONG,
            'f' => Type::FLOAT,
            'd' => Type::DOUBLE,
            'v' => Type::VOID,
            _ => {
                let target = if letter.eq_ignore_ascii_case(&'s') { Type::CHAR } else { Type::VOID };
                let target =
                    types.qualified(target, if letter.is_uppercase() { Qualifiers::CONST } else { Qualifiers::NONE });
                types.pointer_to(target)
            }
        });
        let returns = listed.next().unwrap_or(Type::VOID);
        Signature { returns, parameters: listed.collect(), is_variadic: letters.ends_with('.'), has_prototype: true }
    }
}
