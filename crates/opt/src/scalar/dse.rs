//! Dead store elimination: removes a store whose bytes nobody will read.
//!
//! ```text
//! *p = 1; *p = 2    becomes    *p = 2
//! ```
//!
//! Legal when every path from the store overwrites the bytes, or ends the life of the local variable that they
//! belong to, before anything that may read them. Volatile stores stay. Keeps the CFG.

use crate::Context;
use optbook_base::message;
use optbook_ir::analysis::{Aliases, Location, Object};
use optbook_ir::{Block, Function, Inst, Intrinsic, Op, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// How much searching one store is worth, in instructions. A question to the alias oracle counts as several.
const BUDGET: u32 = 300;
const QUESTION: u32 = 8;

pub fn run(function: &mut Function, cx: &mut Context) {
    let aliases = cx.aliases();
    let mut dead: Vec<Inst> =
        super::mem2reg::slots(function).filter_map(|slot| stores_if_never_read(function, slot)).flatten().collect();
    dead.drain(..).for_each(|store| remove(function, store, cx));

    let writes = function.all_insts().filter(|&inst| is_plain_write(function, inst));
    let writes: Vec<(Inst, Location)> = writes.filter_map(|inst| Some((inst, Location::of(function, inst)?))).collect();
    let locations: FxHashMap<Inst, &Location> = writes.iter().map(|(inst, location)| (*inst, location)).collect();
    // Most stores are the only one to their address. Going backward, those are the ones whose address is new.
    let mut written_later = FxHashSet::default();
    for (store, location) in writes.iter().rev() {
        let start = (location.base, location.indexes[0], Some(location.offset >> 3));
        let whole = (start.0, start.1, None);
        let is_repeated = written_later.contains(&whole) | !written_later.insert(start);
        if function[*store].address().is_none() {
            written_later.insert(whole);
        }
        if (is_repeated || is_local(function, location.object)) && is_dead(function, *store, &locations, &aliases) {
            remove(function, *store, cx);
        }
    }
}

fn remove(function: &mut Function, store: Inst, cx: &mut Context) {
    cx.remarks.done(function, function[store].origin.place, "dead-store", || {
        message!("removed this store: nothing reads what it writes")
    });
    function.remove(store);
}

fn is_plain_write(function: &Function, inst: Inst) -> bool {
    use Intrinsic::*;
    matches!(function[inst].op, Op::Store(_) | Op::Intrinsic(Memcpy | Memmove | Memset))
        && !function[inst].is_volatile()
}

fn is_local(function: &Function, object: Object) -> bool {
    matches!(object, Object::Slot(_))
        || matches!(object, Object::Param(index) if function.signature.params[index as usize].is_copied())
}

// ANCHOR: dse
fn is_dead(function: &Function, store: Inst, writes: &FxHashMap<Inst, &Location>, aliases: &Aliases) -> bool {
    let location = writes[&store];
    let mut pending: SmallVec<[Option<Inst>; 8]> = SmallVec::from_slice(&[function.next(store)]);
    let mut entered = SmallVec::<[Block; 8]>::new();
    let mut spent = 0;
    while let Some(Some(inst)) = pending.pop() {
        let op = function[inst].op;
        spent += if op.is_pure() { 1 } else { QUESTION };
        // Once round a loop, the same address computation may give another address.
        let address_changes = location.inputs().any(|input| input == Value::Inst(inst));
        if spent > BUDGET || address_changes || aliases.may_read(function, inst, location) {
            return false;
        }
        if op == Op::Return && !is_local(function, location.object) {
            return false;
        }
        if op.is_terminator() {
            for &successor in &function[inst].blocks {
                if !entered.contains(&successor) && entered.len() < BUDGET as usize {
                    entered.push(successor);
                    pending.push(function.first(successor));
                }
            }
        } else if op.is_pure() || inst == store || !writes.get(&inst).is_some_and(|later| later.covers(location)) {
            pending.push(function.next(inst));
        }
    }
    true
}
// ANCHOR_END: dse

/// All that writes to a slot, if nothing else is done with it.
fn stores_if_never_read(function: &Function, slot: Inst) -> Option<Vec<Inst>> {
    let mut stores = Vec::new();
    only_writes(function, function.uses(slot).to_vec(), &mut stores).then_some(stores)
}

/// Whether these uses of an address lead to nothing but writes through it, which are added to `stores`.
pub fn only_writes(function: &Function, mut uses: Vec<Use>, stores: &mut Vec<Inst>) -> bool {
    while let Some(Use { user, operand }) = uses.pop() {
        match function[user].op {
            Op::PtrAdd { .. } => uses.extend(function.uses(user)),
            op if is_plain_write(function, user) && operand == u32::from(matches!(op, Op::Store(_))) => {
                stores.push(user)
            }
            _ => return false,
        }
    }
    true
}
