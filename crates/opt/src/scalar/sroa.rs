//! Scalar replacement of aggregates: splits a local struct or array into separate variables.
//!
//! ```text
//! struct { int x, y; } p; p.x = a; p.y = b; return p.x + p.y    becomes    return a + b
//! ```
//!
//! Legal when every access is at a constant offset and the address goes nowhere else. The slot is cut wherever an
//! access starts or ends, so that each access covers whole pieces; `mem2reg` then promotes the pieces. Keeps the CFG.

use super::mem2reg::{self, Slot};
use crate::Context;
use crate::values::repack::{assemble, extract, repeated};
use optbook_base::message;
use optbook_ir::{Access, Function, Inst, Instruction, Intrinsic, Op, Position, Type, Use, Value};
use smallvec::SmallVec;

/// More pieces than this would only be spilled again.
const MOST_PIECES: usize = 64;
/// A longer `memcpy` or `memset` is cheaper whole than piece by piece.
const MOST_PIECES_COPIED: usize = 16;

/// One instruction's access to the bytes `start..end` of the slot.
struct Slice {
    at: Use,
    start: u32,
    end: u32,
    /// `None` for a `memcpy` or `memset`.
    ty: Option<Type>,
}

struct Piece {
    start: u32,
    ty: Type,
}

enum Obstacle {
    VariableIndex,
    Other,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    // Promoting a piece that holds the address of another slot can free that one.
    loop {
        let mut slots: Vec<Inst> = mem2reg::slots(function).collect();
        // A slot that is only copied has no shape of its own. It goes last, to take that of the slots it is copied to.
        slots
            .sort_by_cached_key(|&slot| function.users(slot).all(|user| matches!(function[user].op, Op::Intrinsic(_))));
        let pieces: Vec<Slot> = slots.into_iter().filter_map(|slot| split(function, slot, cx)).flatten().collect();
        if pieces.is_empty() {
            return;
        }
        mem2reg::promote(function, &pieces, &cx.dominators(function));
    }
}

fn split(function: &mut Function, slot: Inst, cx: &mut Context) -> Option<Vec<Slot>> {
    let variable = function[slot].variable.map(|variable| function.variables[variable]);
    let (slices, addresses) = match slices(function, slot) {
        Ok(found) => found,
        Err(Obstacle::VariableIndex) => {
            let variable = variable?;
            cx.remarks.refused(function, variable.place, "variable-index", || {
                message!(
                    "`{name}` stays in memory: it is indexed by a value that is not a constant",
                    name = variable.name
                )
            });
            return None;
        }
        Err(Obstacle::Other) => return None,
    };
    let pieces = cut(&slices)?;
    // One piece that is only loaded and stored whole is a plain variable, and `mem2reg`'s business.
    if pieces.len() <= 1
        && addresses.is_empty()
        && slices.iter().all(|slice| slice.ty == pieces.first().map(|piece| piece.ty))
    {
        return None;
    }
    if let Some(variable) = variable {
        cx.remarks.done(function, variable.place, "split", || {
            message!(
                "split `{name}` into separate values, which need no stack slot (parts: {count})",
                name = variable.name,
                count = pieces.len()
            )
        });
    }
    let mut new_slot = |piece: &Piece| {
        let op = Op::Alloca { size: piece.ty.bytes(), align: piece.ty.bytes() };
        (function.insert(Position::Before(slot), Instruction::new(op, Type::Ptr, &[], function[slot].origin)), piece.ty)
    };
    let new_slots: Vec<Slot> = pieces.iter().map(&mut new_slot).collect();
    for slice in &slices {
        let parts: SmallVec<[(u32, Slot); 4]> =
            covered(&pieces, slice).map(|index| (pieces[index].start - slice.start, new_slots[index])).collect();
        rewrite(function, slice, &parts);
    }
    addresses.into_iter().chain([slot]).for_each(|address| function.remove(address));
    Some(new_slots)
}

// ANCHOR: sroa
/// Every access to the slot, and the instructions that compute their addresses.
fn slices(function: &Function, slot: Inst) -> Result<(Vec<Slice>, Vec<Inst>), Obstacle> {
    let Op::Alloca { size, .. } = function[slot].op else { return Err(Obstacle::Other) };
    let (mut slices, mut addresses, mut pending) = (Vec::new(), Vec::new(), vec![(slot, 0i64)]);
    while let Some((address, offset)) = pending.pop() {
        for &at in function.uses(address) {
            let user = &function[at.user];
            let scalar = |ty: Type| (ty.scalar().map(|_| ty.bytes().into()), Some(ty));
            let (length, ty) = match user.op {
                _ if user.is_volatile() => return Err(Obstacle::Other),
                Op::PtrAdd { scale } => {
                    let index = user.operands[1].signed().ok_or(Obstacle::VariableIndex)?;
                    pending.push((at.user, offset.saturating_add(index.saturating_mul(scale.into()))));
                    addresses.push(at.user);
                    continue;
                }
                Op::Load(_) => scalar(user.ty),
                Op::Store(_) if at.operand == 1 => scalar(function.type_of(user.operands[0])),
                Op::Intrinsic(Intrinsic::Memcpy) => (user.operands[2].signed(), None),
                Op::Intrinsic(Intrinsic::Memset) if user.operands[1].signed().is_some() => {
                    (user.operands[2].signed(), None)
                }
                _ => return Err(Obstacle::Other),
            };
            let end = length.map(|length| offset.saturating_add(length));
            let end = end.filter(|&end| 0 <= offset && offset < end && end <= size.into()).ok_or(Obstacle::Other)?;
            slices.push(Slice { at, start: offset as u32, end: end as u32, ty });
        }
    }
    Ok((slices, addresses))
}
// ANCHOR_END: sroa

/// Cuts the bytes that are accessed into scalars, in order of offset.
fn cut(slices: &[Slice]) -> Option<Vec<Piece>> {
    let mut copies: Vec<Inst> = slices.iter().filter(|slice| slice.ty.is_none()).map(|slice| slice.at.user).collect();
    copies.sort_unstable();
    let copies_within_itself = copies.windows(2).any(|pair| pair[0] == pair[1]);
    let mut cuts: Vec<u32> = slices.iter().flat_map(|slice| [slice.start, slice.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if copies_within_itself || cuts.len() > 2 * MOST_PIECES {
        return None;
    }
    let mut pieces = Vec::new();
    for (mut start, end) in cuts.windows(2).map(|pair| (pair[0], pair[1])) {
        let is_accessed = slices.iter().any(|slice| slice.start <= start && end <= slice.end);
        while is_accessed && start < end && pieces.len() <= MOST_PIECES {
            let exact =
                slices.iter().filter(|slice| (slice.start, slice.end) == (start, end)).filter_map(|slice| slice.ty);
            let widest = Type::int(8 << (end - start).min(8).ilog2())?;
            // A struct passes through registers as integers. Any other type says more of what the piece really is.
            let ty = exact.max_by_key(|ty| (!ty.is_int(), ty.bits())).unwrap_or(widest);
            pieces.push(Piece { start, ty });
            start += ty.bytes();
        }
    }
    let is_small =
        pieces.len() <= MOST_PIECES && slices.iter().all(|slice| covered(&pieces, slice).len() <= MOST_PIECES_COPIED);
    is_small.then_some(pieces)
}

fn covered(pieces: &[Piece], slice: &Slice) -> std::ops::Range<usize> {
    pieces.partition_point(|piece| piece.start < slice.start)..pieces.partition_point(|piece| piece.start < slice.end)
}

/// Replaces one access by accesses to its parts, each a new slot at an offset from the start of the slice.
fn rewrite(function: &mut Function, slice: &Slice, parts: &[(u32, Slot)]) {
    let Use { user, operand } = slice.at;
    let Instruction { op, ty: result, operands, .. } = function[user].clone();
    let build = &mut function.build_before(user);
    let mut loaded = SmallVec::<[(u32, Value); 4]>::new();
    for &(offset, (piece, ty)) in parts {
        let (piece, access) = (Value::Inst(piece), Access::plain(ty));
        let unaligned = Access { align: 1, ..access };
        let stored = match (op, operand) {
            (Op::Load(_), _) => {
                loaded.push((offset, build.load(ty, piece, access)));
                continue;
            }
            (Op::Store(_), _) => extract(build, operands[0], offset, ty),
            (Op::Intrinsic(Intrinsic::Memset), _) => repeated(operands[1], ty).unwrap_or(Value::Undef(ty)),
            (_, 0) => {
                let source = build.offset(operands[1], offset.into());
                build.load(ty, source, unaligned)
            }
            _ => {
                let (value, destination) = (build.load(ty, piece, access), build.offset(operands[0], offset.into()));
                build.store(value, destination, unaligned);
                continue;
            }
        };
        build.store(stored, piece, access);
    }
    if !loaded.is_empty() {
        let value = assemble(build, &loaded, result);
        function.replace_uses(user.into(), value);
    }
    function.remove(user);
}
