//! Block A dominates block B if every path from the entry to B goes through A.
//!
//! This is the iterative algorithm of Cooper, Harvey and Kennedy: a block's immediate dominator is where its
//! predecessors' chains of dominators meet.

use super::reverse_postorder;
use crate::{Block, Function};
use cranelift_entity::SecondaryMap;
use std::iter::successors;

const NONE: u32 = u32::MAX;

/// The dominator tree of the reachable blocks. Inside, a block is known by its rank in reverse postorder.
pub struct Dominators {
    order: Vec<Block>,
    rank: SecondaryMap<Block, u32>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    /// A node's subtree takes the `size` preorder numbers from `preorder` on.
    preorder: u32,
    size: u32,
}

impl Dominators {
    pub fn compute(function: &Function) -> Dominators {
        let order = reverse_postorder(function);
        let mut rank = SecondaryMap::with_default(NONE);
        rank.resize(function.block_capacity());
        order.iter().zip(0..).for_each(|(&block, index)| rank[block] = index);
        let nodes =
            vec![Node { parent: NONE, first_child: NONE, next_sibling: NONE, preorder: 0, size: 1 }; order.len()];
        let mut tree = Dominators { order, rank, nodes };
        tree.find_parents(function);
        tree.number_subtrees();
        tree
    }

    fn find_parents(&mut self, function: &Function) {
        self.nodes[0].parent = 0;
        let (mut changed, mut ranks) = (true, Vec::new());
        while std::mem::take(&mut changed) {
            for index in 1..self.order.len() {
                ranks.extend(function.predecessors(self.order[index]).iter().map(|&block| self.rank[block]));
                // Latest first: along a chain of tests that all leave to one block, each meeting is then one step.
                ranks.sort_unstable();
                let visited =
                    ranks.drain(..).rev().filter(|&rank| rank != NONE && self.nodes[rank as usize].parent != NONE);
                let parent = visited.reduce(|a, b| self.meet(a, b)).unwrap_or(NONE);
                changed |= std::mem::replace(&mut self.nodes[index].parent, parent) != parent;
            }
        }
    }

    fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.nodes[*later as usize].parent;
        }
        a
    }

    fn number_subtrees(&mut self) {
        for child in (1..self.nodes.len()).rev() {
            let Node { parent, size, .. } = self.nodes[child];
            let parent = &mut self.nodes[parent as usize];
            parent.size += size;
            self.nodes[child].next_sibling = std::mem::replace(&mut parent.first_child, child as u32);
        }
        for parent in 0..self.nodes.len() {
            let (mut child, mut number) = (self.nodes[parent].first_child, self.nodes[parent].preorder + 1);
            while let Some(node) = self.nodes.get_mut(child as usize) {
                node.preorder = number;
                number += node.size;
                child = node.next_sibling;
            }
        }
    }

    /// The reachable blocks in reverse postorder: each comes after all that dominate it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks in a walk down the tree: each is followed at once by all that it dominates, and comes
    /// after its predecessors except along back edges.
    pub fn preorder(&self) -> Vec<Block> {
        let mut blocks = self.order.clone();
        self.nodes.iter().zip(&self.order).for_each(|(node, &block)| blocks[node.preorder as usize] = block);
        blocks
    }

    /// A block's position in [`Dominators::order`].
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != NONE
    }

    /// The nearest other block that dominates `block`.
    pub fn parent(&self, block: Block) -> Option<Block> {
        let node = self.node(block).filter(|_| self.rank[block] != 0)?;
        Some(self.order[node.parent as usize])
    }

    /// The blocks whose parent is `block`, in reverse postorder.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let present = |rank: u32| (rank != NONE).then_some(rank as usize);
        let first = self.node(block).and_then(|node| present(node.first_child));
        successors(first, move |&child| present(self.nodes[child].next_sibling)).map(|child| self.order[child])
    }

    /// Whether `a` dominates `b`. A block dominates itself; an unreachable one has no part in the relation.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.node(a).zip(self.node(b)).is_some_and(|(a, b)| (a.preorder..a.preorder + a.size).contains(&b.preorder))
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common(&self, a: Block, b: Block) -> Block {
        self.order[self.meet(self.rank[a], self.rank[b]) as usize]
    }

    fn node(&self, block: Block) -> Option<&Node> {
        self.nodes.get(self.rank[block] as usize)
    }
}
