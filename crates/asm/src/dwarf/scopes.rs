//! The entries for functions, the calls inlined into them, their blocks and their variables.

use super::table::Bases;
use super::types::Entries;
use crate::relocation::Base;
use crate::{Binding, Function, ListedFunction, SlotUse};
use cranelift_entity::SecondaryMap;
use gimli::write::{Address, AttributeValue, Expression, Range, UnitEntryId};
use optbook_base::{
    InlineSite, InlineSiteId, OrderedMap, Origin, Place, Scope, SourceType, Symbol, Variable, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// A function, an inlined call or a block.
struct Node {
    parent: usize,
    kind: Kind,
    /// The offsets of its code, that of its children included.
    ranges: Vec<(u32, u32)>,
}

enum Kind {
    Function,
    Inlined(InlineSite),
    Block { last_line: u32 },
}

/// One function's scopes. The function itself is node 0, and a parent comes before its children.
struct Tree<'a> {
    function: &'a Function,
    nodes: Vec<Node>,
    sites: SecondaryMap<InlineSiteId, Option<usize>>,
    /// The function's own blocks by their lines, outer ones first. Those of inlined calls are not told apart.
    blocks: OrderedMap<(u32, u32), usize>,
    /// The lines of the block of each variable that is in one.
    lines: SecondaryMap<VariableId, Option<(u32, u32)>>,
}

pub fn add_functions(entries: &mut Entries, bases: &mut Bases, functions: &[ListedFunction]) {
    let mut callees = FxHashMap::default();
    let mut all = Vec::new();
    for listed in functions.iter().filter(|listed| listed.size > 0) {
        let mut address = |offset: u32| bases.address(Base::Section(listed.section), listed.start + u64::from(offset));
        all.push(Range::StartEnd { begin: address(0), end: address(listed.size) });

        let tree = Tree::of(listed);
        let mut written = vec![Some(add_subprogram(entries, listed, address(0)))];
        for node in &tree.nodes[1..] {
            let parent = written[node.parent].filter(|_| !node.ranges.is_empty());
            written.push(parent.map(|parent| add_scope(entries, &mut callees, parent, node, &mut address)));
        }

        let mut offsets = SecondaryMap::<VariableId, Option<i64>>::new();
        for slot in &listed.function.frame {
            if let SlotUse::Variable(variable) = slot.holds {
                offsets[variable] = Some(slot.offset);
            }
        }
        for (id, variable) in &listed.function.variables {
            if let Some(scope) = tree.home(id).and_then(|node| written[node]) {
                add_variable(entries, scope, variable, offsets[id]);
            }
        }
    }
    if !all.is_empty() {
        let root = entries.root();
        entries.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        entries.set_ranges(root, all);
    }
}

fn add_subprogram(entries: &mut Entries, listed: &ListedFunction, address: Address) -> UnitEntryId {
    let function = &listed.function;
    let entry = entries.add(entries.root(), gimli::DW_TAG_subprogram, Some(c_name(function.name)), function.place);
    if listed.binding != Binding::Local {
        entries.set(entry, gimli::DW_AT_external, AttributeValue::FlagPresent);
    }
    if let Some(&SourceType::Function { returns, .. }) = function.signature.and_then(|ty| entries.types.get(ty)) {
        entries.set(entry, gimli::DW_AT_prototyped, AttributeValue::FlagPresent);
        entries.set_type(entry, returns);
    }
    entries.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(address));
    entries.set_number(entry, gimli::DW_AT_high_pc, listed.size);
    let mut frame_base = Expression::new();
    frame_base.op(gimli::DW_OP_call_frame_cfa);
    entries.set(entry, gimli::DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
    entry
}

/// Drops the suffix that tells a function's copies and namesakes apart, as in `helper.1`.
fn c_name(symbol: Symbol) -> Symbol {
    symbol.split_once('.').filter(|(name, _)| !name.is_empty()).map_or(symbol, |(name, _)| name.into())
}

fn add_scope(
    entries: &mut Entries,
    callees: &mut FxHashMap<(Symbol, Place), UnitEntryId>,
    parent: UnitEntryId,
    node: &Node,
    address: &mut impl FnMut(u32) -> Address,
) -> UnitEntryId {
    let entry = if let Kind::Inlined(site) = node.kind {
        let callee = *callees.entry((site.callee, site.callee_place)).or_insert_with(|| {
            let callee =
                entries.add(entries.root(), gimli::DW_TAG_subprogram, Some(c_name(site.callee)), site.callee_place);
            entries.set(callee, gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            callee
        });
        let entry = entries.add(parent, gimli::DW_TAG_inlined_subroutine, None, Place::default());
        entries.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(callee));
        entries.set_place(entry, [gimli::DW_AT_call_file, gimli::DW_AT_call_line], site.call);
        entry
    } else {
        entries.add(parent, gimli::DW_TAG_lexical_block, None, Place::default())
    };
    let ranges = node.ranges.iter().map(|&(start, end)| Range::StartEnd { begin: address(start), end: address(end) });
    entries.set_ranges(entry, ranges.collect());
    entry
}

/// A variable with no stack slot gets no location, and a debugger shows it as optimized out.
fn add_variable(entries: &mut Entries, scope: UnitEntryId, variable: &Variable, frame_offset: Option<i64>) {
    let tag = if variable.scope == Scope::Parameter { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable };
    let entry = entries.add(scope, tag, Some(variable.name), variable.place);
    entries.set_type(entry, variable.ty);
    if let Some(offset) = frame_offset {
        let mut location = Expression::new();
        location.op_fbreg(offset);
        entries.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
    }
}

impl<'a> Tree<'a> {
    fn of(listed: &'a ListedFunction) -> Tree<'a> {
        let root = Node { parent: 0, kind: Kind::Function, ranges: Vec::new() };
        let function = &listed.function;
        let mut tree = Tree {
            function,
            nodes: vec![root],
            sites: SecondaryMap::new(),
            blocks: OrderedMap::default(),
            lines: SecondaryMap::new(),
        };
        tree.add_blocks();
        for instruction in &listed.instructions {
            let (start, end) = (instruction.offset, instruction.offset + u32::from(instruction.length));
            let mut node = tree.innermost(instruction.annotation.origin);
            while node != 0 {
                let Node { parent, ranges, .. } = &mut tree.nodes[node];
                match ranges.last_mut() {
                    Some(last) if last.1 == start => last.1 = end,
                    _ => ranges.push((start, end)),
                }
                node = *parent;
            }
        }
        tree
    }

    fn add_blocks(&mut self) {
        let mut names = FxHashSet::default();
        for (id, variable) in self.function.variables.iter().filter(|(_, variable)| variable.inlined_at.is_none()) {
            // One that may hide another does so only from its declaration on, not from the `for` or `if` of its block.
            let hides = !names.insert(variable.name);
            if let Scope::Block { first_line, last_line } = variable.scope {
                self.lines[id] = Some((
                    if hides { variable.place.line.max(first_line).min(last_line) } else { first_line },
                    last_line,
                ));
            }
        }
        let mut blocks: Vec<(u32, u32)> = self.lines.values().flatten().copied().collect();
        blocks.sort_by_key(|&(first, last)| (first, Reverse(last)));
        blocks.dedup();
        for (first_line, last_line) in blocks {
            let parent = self.enclosing(self.nodes.len() - 1, last_line);
            let node = self.push(parent, Kind::Block { last_line });
            self.blocks.insert((first_line, last_line), node);
        }
    }

    fn push(&mut self, parent: usize, kind: Kind) -> usize {
        self.nodes.push(Node { parent, kind, ranges: Vec::new() });
        self.nodes.len() - 1
    }

    /// The first of `node` and its ancestors that is still open at `line`.
    fn enclosing(&self, mut node: usize, line: u32) -> usize {
        while matches!(self.nodes[node].kind, Kind::Block { last_line } if last_line < line) {
            node = self.nodes[node].parent;
        }
        node
    }

    fn innermost(&mut self, origin: Origin) -> usize {
        let Some((id, site)) = origin.inlined_at.and_then(|id| Some((id, *self.function.inline_sites.get(id)?))) else {
            // Blocks are nodes 1 and up, in order of their first lines.
            let started = self.blocks.partition_point(|&(first_line, _), _| first_line <= origin.place.line);
            return self.enclosing(started, origin.place.line);
        };
        if let Some(node) = self.sites[id] {
            return node;
        }
        let parent = self.innermost(Origin { inlined_at: site.parent, ..Origin::at(site.call) });
        let node = self.push(parent, Kind::Inlined(site));
        self.sites[id] = Some(node);
        node
    }

    /// The scope that declares a variable, unless it is an inlined call of which no code is left.
    fn home(&self, variable: VariableId) -> Option<usize> {
        match self.function.variables[variable].inlined_at {
            Some(site) => self.sites[site],
            None => Some(self.lines[variable].map_or(0, |lines| self.blocks[&lines])),
        }
    }
}
