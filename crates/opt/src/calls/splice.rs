//! Puts a copy of a function's body where a call to it stands.

use optbook_base::{InlineSite, InlineSiteId, Origin, Variable, VariableId};
use optbook_ir::{
    Block, CopyMap, Flags, Function, Heat, Inst, Instruction, Intrinsic, Op, Passing, Position, Region, Type, Value,
};

pub fn splice(caller: &mut Function, call: Inst, callee: &Function) {
    let (block, origin) = (caller.block_of(call), caller[call].origin);
    let renumbering = Renumbering::adopt(caller, callee, origin);
    // ANCHOR: splice
    // The arguments stand for the parameters.
    let mut map = CopyMap::default();
    for index in 0..callee.signature.params.len() {
        let argument = pass(caller, call, index, callee);
        if let Some(variable) = callee.param_variables[index] {
            caller.bind(argument, renumbering.variable(variable));
        }
        map.values.insert(Value::Param(index as u32), argument);
    }
    // The body goes between the two halves of the call's block.
    let after = caller.split_block(call, format!("{}.exit", callee.name).as_str());
    Region::capture(callee, callee.blocks()).paste(caller, block, &mut map, |copy| renumbering.apply(copy));
    caller.set_jump(block, map.block(callee.entry()));
    // Each return jumps to the second half, where a phi takes the place of the call's result.
    let copies: Vec<Block> = callee.blocks().map(|block| map.block(block)).collect();
    let exits: Vec<Block> =
        copies.iter().copied().filter(|&exit| caller[caller.terminator(exit)].op == Op::Return).collect();
    replace_result(caller, call, &exits);
    exits.iter().for_each(|&exit| caller.set_jump(exit, after));
    caller.remove(call);
    // ANCHOR_END: splice

    let body = map.block(callee.entry());
    caller.set_block_name(body, callee.name);
    for slot in caller.insts(body).filter(|&inst| matches!(caller[inst].op, Op::Alloca { .. })).collect::<Vec<_>>() {
        caller.move_to(slot, Position::Start(caller.entry()));
    }
    let (here, calls) = (caller.heat(block), callee.heat(callee.entry()).count());
    for copy in copies {
        let heat = match (here, calls) {
            (Heat::Counted(runs), Some(calls)) => caller.heat(copy).scaled(runs, calls),
            (Heat::Unlikely, _) => here,
            (_, Some(_)) => Heat::Unknown,
            _ => continue,
        };
        caller.set_heat(copy, heat);
    }
}

/// The value of one parameter. A struct that is passed by value gets the copy that the call would have made.
fn pass(caller: &mut Function, call: Inst, index: usize, callee: &Function) -> Value {
    let (argument, origin) = (caller[call].arguments()[index], caller[call].origin);
    let Passing::ByValue { size, align } = callee.signature.params[index].passing else { return argument };
    let copy = caller
        .insert(Position::Start(caller.entry()), Instruction::new(Op::Alloca { size, align }, Type::Ptr, &[], origin));
    caller.build_before(call).intrinsic(
        Intrinsic::Memcpy,
        Type::Void,
        &[copy.into(), argument, Value::Int(Type::I64, size.into())],
    );
    copy.into()
}

fn replace_result(caller: &mut Function, call: Inst, exits: &[Block]) {
    // A pair is only ever taken apart, so each half gets a phi.
    let half =
        |user: Inst| if let Op::Extract(half) = caller[user].op { Some((user, usize::from(half))) } else { None };
    let results: Vec<(Inst, usize)> = match caller[call].ty {
        Type::Void => Vec::new(),
        Type::Pair(..) => caller.users(call).filter_map(half).collect(),
        _ => vec![(call, 0)],
    };
    for (result, index) in results {
        let returned = |caller: &Function, exit: Block| caller[caller.terminator(exit)].operands[index];
        let value = match *exits {
            [] => Value::Undef(caller[result].ty),
            [only] => returned(caller, only),
            _ => {
                let phi = caller.add_phi(caller.block_of(call), caller[result].ty, caller[call].origin);
                exits.iter().for_each(|&exit| caller.add_incoming(phi, exit, returned(caller, exit)));
                phi.into()
            }
        };
        caller.replace_uses(result.into(), value);
        if result != call {
            caller.remove(result);
        }
    }
}

/// Where the callee's inline sites and variables went in the caller's tables.
struct Renumbering {
    /// The site of this call. The callee's own sites follow it.
    site: InlineSiteId,
    first_variable: u32,
}

impl Renumbering {
    fn adopt(caller: &mut Function, callee: &Function, call: Origin) -> Renumbering {
        let name = callee.source.map_or(callee.name, |(name, _)| name);
        let site = caller.inline_sites.push(InlineSite {
            callee: name,
            callee_place: callee.place,
            call: call.place,
            parent: call.inlined_at,
        });
        let renumbering = Renumbering { site, first_variable: caller.variables.len() as u32 };
        for &inner in callee.inline_sites.values() {
            caller.inline_sites.push(InlineSite { parent: renumbering.site(inner.parent), ..inner });
        }
        for &variable in callee.variables.values() {
            caller.variables.push(Variable { inlined_at: renumbering.site(variable.inlined_at), ..variable });
        }
        renumbering
    }

    fn site(&self, inner: Option<InlineSiteId>) -> Option<InlineSiteId> {
        Some(inner.map_or(self.site, |inner| InlineSiteId::from_u32(self.site.as_u32() + 1 + inner.as_u32())))
    }

    fn variable(&self, variable: VariableId) -> VariableId {
        VariableId::from_u32(self.first_variable + variable.as_u32())
    }

    fn apply(&self, copy: &mut Instruction) {
        copy.origin.inlined_at = self.site(copy.origin.inlined_at);
        copy.variable = copy.variable.map(|variable| self.variable(variable));
        copy.flags = copy.flags.without(Flags::TAIL);
    }
}
