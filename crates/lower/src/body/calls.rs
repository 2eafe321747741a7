//! Both ends of a call: passing arguments and taking the result; receiving parameters and returning.

use super::Lowering;
use crate::abi::{Convention, Route};
use optbook_base::{Cause, Place};
use optbook_front::typed::{ExprId, ExprKind, Global, LocalId};
use optbook_front::types::Type as CType;
use optbook_ir::{Access, Flags, Op, Type, Value};

type Pieces = [(i64, Type)];

/// How far into a struct its pieces reach. That may be past its end: three bytes travel as an `i32`.
fn reach(pieces: &Pieces) -> u64 {
    pieces.last().map_or(0, |&(offset, ty)| offset as u64 + u64::from(ty.bytes()))
}

impl<'u> Lowering<'_, 'u> {
    /// A struct that is returned in memory goes to `home`, if there is one.
    pub fn call(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
        home: Option<Value>,
        ty: CType,
        place: Place,
    ) -> Value {
        let exprs = &self.unit.exprs;
        let named = self.named_function(callee);
        let fixed = self.types.signature(exprs[callee].ty).and_then(|signature| {
            // Without a prototype the callee may take variable arguments, and then it needs `%al` set.
            let unknown = !signature.has_prototype && named.is_none_or(|function| function.definition.is_none());
            if unknown { Some(arguments.len()) } else { signature.is_variadic.then_some(signature.parameters.len()) }
        });
        let convention = Convention::new(self.types, ty, arguments.iter().map(|&argument| exprs[argument].ty), fixed);

        // C leaves the order open. Last to first is gcc's, on which some programs rely unawares.
        let mut values = Vec::with_capacity(arguments.len() + 1);
        for (&argument, route) in arguments.iter().zip(&convention.arguments).rev() {
            let value = self.value(argument);
            match route {
                Route::Pieces(pieces) => {
                    let pieces = self.load_pieces(value, exprs[argument].ty, pieces, Cause::Argument, place);
                    values.extend(pieces.into_iter().rev());
                }
                Route::Scalar(_) | Route::Memory => values.push(value),
            }
        }
        let home =
            matches!(convention.result, Route::Memory).then(|| home.unwrap_or_else(|| self.temporary(ty, place)));
        values.extend(home);
        values.reverse();

        let target = self.value(callee);
        let result = self.at(place).call(target, &values, convention.signature);
        if named.is_some_and(|function| function.attributes.noreturn) {
            self.at(place).terminate(Op::Unreachable, &[], &[]);
        }
        let Route::Pieces(pieces) = &convention.result else { return home.unwrap_or(result) };
        let mut build = self.because(Cause::ReturnValue, place);
        let halves: Vec<Value> = match pieces.len() {
            2 => pieces.iter().zip(0..).map(|(&(_, ty), half)| build.emit(Op::Extract(half), ty, &[result])).collect(),
            _ => vec![result],
        };
        let copy = self.temporary(ty, place);
        self.store_pieces(copy, ty, pieces, &halves, Cause::ReturnValue, place);
        copy
    }

    fn named_function(&self, callee: ExprId) -> Option<&'u Global> {
        let ExprKind::AddressOf(function) = self.unit.exprs[callee].kind else { return None };
        let ExprKind::Global(global) = self.unit.exprs[function].kind else { return None };
        Some(&self.unit.globals[global])
    }

    pub fn receive_parameters(&mut self, parameters: &[LocalId], routes: &[Route]) {
        let mut incoming = (u32::from(matches!(self.result, Route::Memory))..).map(Value::Param);
        for (&id, route) in parameters.iter().zip(routes) {
            let local = self.unit.locals[id];
            let count = if let Route::Pieces(pieces) = route { pieces.len() } else { 1 };
            let values: Vec<Value> = incoming.by_ref().take(count).collect();
            match route {
                // The caller's copy is ours to change. Unoptimized code copies it again, to a slot that debuggers know.
                Route::Memory if self.options.optimize => _ = self.locals.insert(id, values[0]),
                Route::Pieces(pieces) => {
                    let slot = self.slot_of(id);
                    self.store_pieces(slot, local.ty, pieces, &values, Cause::Parameter, local.place);
                }
                Route::Scalar(_) | Route::Memory => {
                    let slot = self.slot_of(id);
                    self.store(self.whole_object(slot, local.ty), values[0], Cause::Parameter, local.place);
                    if let (Route::Scalar(_), Some(variable)) = (route, self.function.variable_of(slot)) {
                        self.function.bind(values[0], variable);
                    }
                }
            }
        }
    }

    pub fn return_value(&mut self, expr: ExprId, place: Place) {
        let (value, ty) = (self.value(expr), self.unit.exprs[expr].ty);
        let values = match self.result {
            Route::Scalar(Type::Void) => Vec::new(),
            Route::Scalar(_) => vec![value],
            Route::Pieces(pieces) => self.load_pieces(value, ty, pieces, Cause::ReturnValue, place),
            Route::Memory => {
                self.store(self.whole_object(Value::Param(0), ty), value, Cause::ReturnValue, place);
                Vec::new()
            }
        };
        self.at(place).terminate(Op::Return, &values, &[]);
    }

    /// A bare `return`, or the end of the body. The caller may not use the result, unless this is `main`.
    pub fn return_nothing(&mut self, place: Place) {
        let values = match self.function.signature.returns {
            Type::Void => Vec::new(),
            Type::I32 if self.function.name == "main" => vec![Value::zero(Type::I32)],
            Type::Pair(first, second) => vec![Value::Undef(first.into()), Value::Undef(second.into())],
            other => vec![Value::Undef(other)],
        };
        self.at(place).terminate(Op::Return, &values, &[]);
    }

    fn load_pieces(&mut self, mut from: Value, ty: CType, pieces: &Pieces, cause: Cause, place: Place) -> Vec<Value> {
        if reach(pieces) > self.size_of(ty) {
            let padded = self.new_slot(reach(pieces), 8, place).into();
            self.copy_bytes(padded, from, self.size_of(ty), Flags::NONE, cause, place);
            from = padded;
        }
        let load = |&(offset, piece): &(i64, Type)| {
            let access = self.piece_access(ty, piece);
            let mut build = self.because(cause, place);
            let address = build.offset(from, offset);
            build.load(piece, address, access)
        };
        pieces.iter().map(load).collect()
    }

    pub fn store_pieces(&mut self, to: Value, ty: CType, pieces: &Pieces, values: &[Value], why: Cause, place: Place) {
        let overhangs = reach(pieces) > self.size_of(ty);
        let padded = if overhangs { self.new_slot(reach(pieces), 8, place).into() } else { to };
        for (&(offset, piece), &value) in pieces.iter().zip(values) {
            let access = self.piece_access(ty, piece);
            let mut build = self.because(why, place);
            let address = build.offset(padded, offset);
            build.store(value, address, access);
        }
        self.copy_bytes(to, padded, self.size_of(ty), Flags::NONE, why, place);
    }

    fn piece_access(&self, record: CType, piece: Type) -> Access {
        Access { align: self.types.align(record).min(piece.bytes().into()) as u8, ..Access::plain(piece) }
    }
}
