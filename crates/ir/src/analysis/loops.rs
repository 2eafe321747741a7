//! Finds natural loops and how they nest.
//!
//! An edge to a block that dominates its source is a *back edge*, and its target is a loop's *header*. The loop is
//! all that can reach a back edge without passing the header. A cycle with two ways in (an irreducible one, made
//! with `goto`) has no such header, so it is no loop here: its blocks belong to whatever loop surrounds them.

use super::Dominators;
use crate::{Block, Function};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use std::ops::Range;

optbook_base::id!(
    /// A loop in one function's [`Loops`].
    Loop,
    "loop"
);

const UNREACHABLE: u32 = u32::MAX;

/// The loop forest.
pub struct Loops {
    /// Inner loops come before those around them.
    nodes: PrimaryMap<Loop, Node>,
    innermost: SecondaryMap<Block, Option<Loop>>,
    order: Vec<Block>,
    position: SecondaryMap<Block, u32>,
}

struct Node {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    has_children: bool,
    /// Where its blocks stand in `order`.
    span: Range<u32>,
}

impl Loops {
    pub fn compute(function: &Function, dominators: &Dominators) -> Loops {
        let mut loops = Loops {
            nodes: PrimaryMap::new(),
            innermost: SecondaryMap::new(),
            order: dominators.order().to_vec(),
            position: SecondaryMap::with_default(UNREACHABLE),
        };
        loops.position.resize(function.block_capacity());
        loops.discover(function, dominators);
        loops.lay_out(dominators);
        loops
    }

    /// Walks backward from each header's back edges. An inner loop is found first, and then crossed in one step.
    fn discover(&mut self, function: &Function, dominators: &Dominators) {
        let mut pending: Vec<Block> = Vec::new();
        let mut shortcut: SecondaryMap<Loop, Option<Loop>> = SecondaryMap::new();
        for &header in dominators.order().iter().rev() {
            pending.extend(function.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if pending.is_empty() {
                continue;
            }
            let this = self.nodes.push(Node { header, parent: None, depth: 1, has_children: false, span: 0..1 });
            self.innermost[header] = Some(this);
            while let Some(mut block) = pending.pop() {
                if let Some(inner) = self.innermost[block] {
                    let mut outermost = inner;
                    while let Some(next) = shortcut[outermost] {
                        shortcut[outermost] = Some(this);
                        outermost = next;
                    }
                    if outermost == this {
                        continue;
                    }
                    shortcut[outermost] = Some(this);
                    self.nodes[outermost].parent = Some(this);
                    self.nodes[this].has_children = true;
                    self.nodes[this].span.end += self.nodes[outermost].span.end;
                    block = self.nodes[outermost].header;
                } else {
                    self.innermost[block] = Some(this);
                    self.nodes[this].span.end += 1;
                }
                pending.extend(function.predecessors(block).iter().filter(|&&from| dominators.is_reachable(from)));
            }
        }
    }

    /// Gives each loop a stretch of `order`, inside its parent's.
    fn lay_out(&mut self, dominators: &Dominators) {
        let mut free: SecondaryMap<Loop, u32> = SecondaryMap::new();
        let mut free_outside = 0;
        for &block in dominators.order() {
            let headed = self.headed_by(block);
            let (within, size) = match headed {
                Some(this) => (self.parent(this), self.nodes[this].span.end),
                None => (self.innermost[block], 1),
            };
            let cursor = within.map_or(&mut free_outside, |within| &mut free[within]);
            let position = std::mem::replace(cursor, *cursor + size);
            if let Some(this) = headed {
                self.nodes[this].span = position..position + size;
                self.nodes[this].depth = within.map_or(1, |parent| self.nodes[parent].depth + 1);
                free[this] = position + 1;
            }
            self.order[position as usize] = block;
            self.position[block] = position;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// All loops, each before the one around it. Reversed, outer loops come first and siblings in program order.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.nodes.keys()
    }

    /// The reachable blocks, each before its successors except along back edges, with each loop's blocks together.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's position in [`Loops::order`].
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    /// The smallest loop that contains `block`.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&this| self.header(this) == block)
    }

    /// How many loops contain `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |this| self.nodes[this].depth)
    }

    pub fn header(&self, this: Loop) -> Block {
        self.nodes[this].header
    }

    pub fn parent(&self, this: Loop) -> Option<Loop> {
        self.nodes[this].parent
    }

    pub fn is_innermost(&self, this: Loop) -> bool {
        !self.nodes[this].has_children
    }

    /// A loop's blocks, those of inner loops too, as they stand in [`Loops::order`]. The header is first.
    pub fn blocks(&self, this: Loop) -> &[Block] {
        let span = &self.nodes[this].span;
        &self.order[span.start as usize..span.end as usize]
    }

    /// Whether `block` is in the loop or in one inside it. A block made since the analysis is in none.
    pub fn contains(&self, this: Loop, block: Block) -> bool {
        self.nodes[this].span.contains(&self.position[block])
    }

    /// The blocks that lead back to the header.
    pub fn latches<'a>(&'a self, function: &'a Function, this: Loop) -> impl Iterator<Item = Block> + 'a {
        function.predecessors(self.header(this)).iter().copied().filter(move |&from| self.contains(this, from))
    }

    /// The edges that leave the loop, as (inside, outside). A `switch` may list one more than once.
    pub fn exits<'a>(&'a self, function: &'a Function, this: Loop) -> impl Iterator<Item = (Block, Block)> + 'a {
        let edges = |&from: &Block| function.successors(from).iter().map(move |&to| (from, to));
        self.blocks(this).iter().flat_map(edges).filter(move |&(_, to)| !self.contains(this, to))
    }
}
