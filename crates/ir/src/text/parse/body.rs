//! A function's blocks and named values. Either may be used above the line that defines it.

use super::Parser;
use super::tokens::{Kind, Parsed, Token};
use super::types::TextType;
use crate::{Block, Builder, CastOp, Function, Inst, Op, Position, Type, Value};
use optbook_base::{Diagnostic, OrderedMap, Origin, Place, Scope, Symbol, Variable, VariableId};
use rustc_hash::FxHashMap;

/// What a name in the text stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    One(Value),
    Pair(Value, Value),
    /// The steps by which LLVM takes the upper half of a 64-bit product. No other `i128` is supported.
    Extended {
        value: Value,
        signed: bool,
    },
    Product {
        factors: [Value; 2],
        signed: bool,
        shifted: bool,
    },
}

struct Local {
    ty: TextType,
    meaning: Meaning,
    /// Where it is defined or, until then, where it was first used.
    place: Place,
    defined: bool,
}

struct Label {
    block: Block,
    place: Place,
    defined: bool,
}

pub struct Body<'p, 'a> {
    pub parser: &'p mut Parser<'a>,
    pub function: Function,
    pub returns: TextType,
    pub block: Block,
    pub origin: Origin,
    /// Instructions that the text did not ask for by name. Those that end up unused are dropped.
    pub provisional: Vec<Inst>,
    /// The type of the slot that the current `alloca` makes.
    pub allocated: Option<TextType>,
    locals: OrderedMap<Symbol, Local>,
    labels: OrderedMap<Symbol, Label>,
    variables: FxHashMap<(Symbol, u32), VariableId>,
    /// The number that the next unnamed value or block gets.
    next_number: u64,
}

impl<'p, 'a> Body<'p, 'a> {
    pub fn read(
        parser: &'p mut Parser<'a>,
        mut function: Function,
        returns: TextType,
        params: Vec<(TextType, Option<Token<'a>>)>,
    ) -> Parsed<Function> {
        parser.tokens.expect("{")?;
        let (block, origin) = (function.add_block("entry"), Origin::at(function.place));
        let (locals, labels, variables, provisional) = Default::default();
        let mut body = Body {
            parser,
            function,
            returns,
            block,
            origin,
            provisional,
            allocated: None,
            locals,
            labels,
            variables,
            next_number: 0,
        };
        for ((ty, name), index) in params.into_iter().zip(0..) {
            let value = body.received(Value::Param(index), &ty)?;
            body.define(name, ty, Meaning::One(value), 0)?;
        }
        body.start_block(true)?;
        while !body.parser.tokens.eat("}") {
            let next = body.parser.tokens.peek();
            if next.kind == Kind::Hash {
                body.parser.tokens.take();
                body.parser.tokens.skip_group();
            } else if next.kind == Kind::Label || (next.kind != Kind::End && body.function.is_terminated(body.block)) {
                body.start_block(false)?;
            } else {
                body.statement()?;
            }
        }
        body.finish()
    }

    fn start_block(&mut self, is_entry: bool) -> Parsed<()> {
        let place = self.parser.tokens.peek().place;
        let token = (self.parser.tokens.peek().kind == Kind::Label).then(|| self.parser.tokens.take());
        let name = self.name_or_number(token);
        if is_entry {
            self.labels.insert(name, Label { block: self.block, place, defined: false });
            self.function.set_block_name(self.block, if is_number(&name) { "entry".into() } else { name });
        }
        let block = self.block_named(name, place);
        let label = &mut self.labels[&name];
        if std::mem::replace(&mut label.defined, true) {
            return Err(
                Diagnostic::error(place, format!("two blocks are called `%{name}`")).label(label.place, "first here")
            );
        }
        label.place = place;
        self.function.move_block_after(block, self.block);
        self.block = block;
        Ok(())
    }

    fn statement(&mut self) -> Parsed<()> {
        let tokens = &mut self.parser.tokens;
        let first = tokens.peek();
        let name = (first.kind == Kind::Local).then(|| tokens.take());
        if name.is_some() {
            tokens.expect("=")?;
        }
        let last_on_line = (tokens.index..).map(|index| tokens.at(index)).take(64);
        let last =
            last_on_line.take_while(|token| token.kind != Kind::End && token.place.line == first.place.line).last();
        self.origin = Origin::at(first.place.to(last.unwrap_or(first).place));
        let first_new = self.function.inst_capacity() as u32;
        let result = self.operation()?;
        let attached = self.parser.attachments()?;
        if self.function.is_terminated(self.block) {
            self.function.set_heat(self.block, attached.heat);
        }
        match (result, name) {
            (Some((ty, meaning)), _) => self.define(name, ty, meaning, first_new),
            (None, Some(name)) => Err(Diagnostic::error(name.place, "this instruction has no result to name")),
            (None, None) => Ok(()),
        }
    }

    fn name_or_number(&mut self, token: Option<Token>) -> Symbol {
        let name = token.map_or_else(|| self.next_number.to_string().into(), |token| token.symbol());
        if let Ok(number) = name.parse::<u32>() {
            self.next_number = u64::from(number) + 1;
        }
        name
    }

    /// Gives a name its meaning. Instructions with ids from `first_new` on were made for it.
    fn define(&mut self, token: Option<Token>, ty: TextType, meaning: Meaning, first_new: u32) -> Parsed<()> {
        let (name, place) = (self.name_or_number(token), token.map_or(self.origin.place, |token| token.place));
        if let Some(earlier) = self.locals.insert(name, Local { ty: ty.clone(), meaning, place, defined: true }) {
            match (earlier.meaning, meaning) {
                _ if earlier.defined => {
                    return Err(Diagnostic::error(place, format!("`%{name}` is assigned twice"))
                        .label(earlier.place, "first here")
                        .help("in SSA form each name is assigned once: use a new name, and a `phi` where paths join"));
                }
                (Meaning::One(Value::Inst(stand_in)), Meaning::One(value)) if earlier.ty == ty => {
                    if value == stand_in.into() {
                        return Err(Diagnostic::error(place, format!("`%{name}` is defined by itself")));
                    }
                    // The stand-in stays until the end, for other names may mean it too.
                    self.function.rewrite(stand_in, Op::Cast(CastOp::Bitcast), &[value]);
                }
                _ => return Err(mismatch(name, &ty, &earlier.ty, earlier.place, place)),
            }
        }
        let allocated = self.allocated.take();
        let Meaning::One(value) = meaning else { return Ok(()) };
        let is_own = match value {
            Value::Inst(inst) => {
                inst.as_u32() >= first_new
                    || self.provisional.last_chunk::<2>().is_some_and(|last| last.contains(&inst))
            }
            Value::Param(_) => self.labels.is_empty(),
            _ => false,
        };
        if is_own && !is_number(&name) && !self.function.written_names.contains_key(&value) {
            self.function.written_names.insert(value, name);
            self.bind(value, name, allocated.as_ref().unwrap_or(&ty), place);
        }
        Ok(())
    }

    /// `%i`, `%i.addr` and `%i.1` all belong to one variable, `i`.
    fn bind(&mut self, value: Value, name: Symbol, ty: &TextType, place: Place) {
        let stem =
            name.rsplit_once('.').filter(|(stem, suffix)| !stem.is_empty() && (*suffix == "addr" || is_number(suffix)));
        let name = stem.map_or(name, |(stem, _)| stem.into());
        let ty = self.parser.source_type(ty);
        let scope = if matches!(value, Value::Param(_)) { Scope::Parameter } else { Scope::Function };
        let variable = Variable { name, ty, place, scope, inlined_at: None };
        let id = *self.variables.entry((name, ty.as_u32())).or_insert_with(|| self.function.variables.push(variable));
        match value {
            Value::Inst(inst) => self.function.set_variable(inst, Some(id)),
            _ => self.function.bind(value, id),
        }
    }

    fn finish(mut self) -> Parsed<Function> {
        if let Some((name, label)) = self.labels.iter().find(|(_, label)| !label.defined) {
            return Err(Diagnostic::error(label.place, format!("there is no block `%{name}`")));
        }
        if let Some((name, local)) = self.locals.iter().find(|(_, local)| !local.defined) {
            return Err(Diagnostic::error(local.place, format!("`%{name}` is never defined")));
        }
        if let Some(stand_ins) = self.labels.get(&Symbol::from(STAND_INS)).map(|label| label.block) {
            while let Some(stand_in) = self.function.first(stand_ins) {
                self.function.set_variable(stand_in, None);
                self.function.replace(stand_in, self.function[stand_in].operands[0]);
            }
            self.function.remove_block(stand_ins);
        }
        while let Some(inst) = self.provisional.pop() {
            self.tidy(inst);
        }
        Ok(self.function)
    }

    /// Drops a provisional instruction if it is unused, or if it only disguises what is loaded or stored.
    fn tidy(&mut self, inst: Inst) {
        let function = &mut self.function;
        if function.is_removed(inst) {
            return;
        }
        if let (Op::Cast(CastOp::Bitcast), &[source]) = (function[inst].op, &function[inst].operands[..]) {
            let only_stored = function.users(inst).all(|user| matches!(function[user].op, Op::Store(_)));
            let load = source
                .inst()
                .filter(|&load| matches!(function[load].op, Op::Load(_)) && function.uses(load).len() == 1);
            load.into_iter().for_each(|load| function.set_type(load, function[inst].ty));
            if only_stored || load.is_some() {
                function.replace_uses(inst.into(), source);
            }
        }
        if function.uses(inst).is_empty() {
            function.remove(inst);
        }
    }

    pub fn build(&mut self) -> Builder<'_> {
        self.function.build(Position::End(self.block), self.origin)
    }

    /// Marks what computes `value` as provisional.
    pub fn if_used(&mut self, value: Value) -> Value {
        self.provisional.extend(value.inst());
        value
    }

    /// A value that was passed or returned as `ty`, in the form that the body works with.
    pub fn received(&mut self, value: Value, ty: &TextType) -> Parsed<Value> {
        Ok(match self.parser.holder(ty)? {
            vector @ Type::Vector(..) => {
                let cast = self.build().cast(CastOp::Bitcast, value, vector);
                self.if_used(cast)
            }
            _ => self.wrap(value, ty),
        })
    }

    /// A value in the form in which it is passed or returned.
    pub fn sent(&mut self, value: Value) -> Value {
        if !self.function.type_of(value).is_vector() {
            return value;
        }
        let cast = self.build().cast(CastOp::Bitcast, value, Type::F64);
        self.if_used(cast)
    }

    pub fn label(&mut self) -> Parsed<Block> {
        let token = self.parser.tokens.expect_kind(Kind::Local, "a block such as `%loop`")?;
        Ok(self.block_named(token.symbol(), token.place))
    }

    fn block_named(&mut self, name: Symbol, place: Place) -> Block {
        let function = &mut self.function;
        let stem = if is_number(&name) { format!("bb{name}").into() } else { name };
        let defined = name == STAND_INS;
        self.labels.entry(name).or_insert_with(|| Label { block: function.add_block(stem), place, defined }).block
    }

    pub fn typed_value(&mut self) -> Parsed<(TextType, Value)> {
        let ty = self.parser.ty()?;
        let value = self.value(&ty)?;
        Ok((ty, value))
    }

    pub fn value(&mut self, ty: &TextType) -> Parsed<Value> {
        self.parser.holder(ty)?;
        match self.meaning(ty)? {
            Meaning::One(value) => Ok(value),
            _ => self.parser.tokens.unsupported(format!("here, a value of type `{ty}`")),
        }
    }

    /// An operand of any type.
    pub fn meaning(&mut self, ty: &TextType) -> Parsed<Meaning> {
        let token = self.parser.tokens.peek();
        if token.kind != Kind::Local {
            return self.literal(ty);
        }
        let name = self.parser.tokens.take().symbol();
        match self.locals.get(&name) {
            Some(local) if local.ty.to_string() == ty.to_string() => Ok(local.meaning),
            Some(local) => Err(mismatch(name, &local.ty, ty, token.place, local.place)),
            None => {
                let (held, block) = (self.parser.holder(ty)?, self.block_named(STAND_INS.into(), token.place));
                let meaning = Meaning::One(self.function.add_phi(block, held, self.origin).into());
                self.locals.insert(name, Local { ty: ty.clone(), meaning, place: token.place, defined: false });
                Ok(meaning)
            }
        }
    }

    fn literal(&mut self, ty: &TextType) -> Parsed<Meaning> {
        if let Some([(_, low), (_, high)]) = ty.halves() {
            if !self.parser.tokens.eat("{") {
                let start = self.parser.tokens.index;
                let low = self.parser.constant(low)?;
                self.parser.tokens.index = start;
                return Ok(Meaning::Pair(low, self.parser.constant(high)?));
            }
            let low = self.member_of_type(low, ",")?;
            return Ok(Meaning::Pair(low, self.member_of_type(high, "}")?));
        }
        if let TextType::Plain(vector @ Type::Vector(_, lanes)) = *ty
            && self.parser.tokens.eat("<")
        {
            let lane = TextType::Plain(vector.lane());
            let mut result = Value::Undef(vector);
            for index in 0..lanes {
                let value = self.member_of_type(&lane, if index + 1 < lanes { "," } else { ">" })?;
                result = self.at_entry().emit(Op::InsertLane(index), vector, &[result, value]);
            }
            return Ok(Meaning::One(result));
        }
        Ok(Meaning::One(match self.parser.constant(ty)? {
            address @ Value::Global(..) if *ty != TextType::Plain(Type::Ptr) => {
                self.at_entry().cast(CastOp::PtrToInt, address, Type::I64)
            }
            value => value,
        }))
    }

    /// Where constants that take instructions are made, so that a phi can use them too.
    fn at_entry(&mut self) -> Builder<'_> {
        self.function.build(Position::End(self.function.entry()), self.origin)
    }

    fn member_of_type(&mut self, ty: &TextType, then: &str) -> Parsed<Value> {
        if self.parser.ty()?.held_in() != ty.held_in() {
            return self.parser.tokens.fail(format!("expected the type `{ty}`"));
        }
        let value = self.parser.constant(ty)?;
        self.parser.tokens.expect(then)?;
        Ok(value)
    }
}

/// The block that holds a stand-in for each value used before its definition. No label can have this name.
const STAND_INS: &str = "\u{1}";

fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}

fn mismatch(name: Symbol, actual: &TextType, wanted: &TextType, used: Place, defined: Place) -> Diagnostic {
    Diagnostic::error(used, format!("`%{name}` has the type `{actual}`, but is used here as `{wanted}`"))
        .label(defined, "defined here")
}
