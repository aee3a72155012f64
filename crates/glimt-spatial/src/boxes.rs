//! Boxes in an octree, for finding those that overlap another.

use glimt_kernel::Simd;

use crate::Bounds;
use crate::flat::{FlatQuad, add_cell, add_cells};
use crate::octree::{Node, Octree};
use crate::quad::{set_bits, splat_vector};
use crate::walk::Stack;

/// Boxes, which queries name by their index.
#[derive(Debug, Default)]
pub struct BoxIndex {
    /// The `first` of a leaf is its index among the leaves.
    tree: Octree,
    /// Each cell of these is one box, and its `first` is that box's index.
    leaves: Vec<Node>,
}

impl BoxIndex {
    /// Takes in finite boxes.
    pub fn build(&mut self, boxes: &[Bounds]) {
        self.tree.sort(boxes.len(), &|index| (boxes[index][0] + boxes[index][1]) * 0.5);
        let order = std::mem::take(&mut self.tree.order);
        self.tree.fit(|place| boxes[order[place] as usize]);
        self.leaves.clear();
        for node in &mut self.tree.nodes {
            for cell in 0..8 {
                if node.child[cell] != 0 || node.count[cell] == 0 {
                    continue;
                }
                let mut leaf = Node::default();
                for (lane, &index) in order[node.items(cell)].iter().enumerate() {
                    (leaf.first[lane], leaf.count[lane]) = (index, 1);
                    let [low, high] = boxes[index as usize];
                    (0..3).for_each(|axis| (leaf.low[axis][lane], leaf.high[axis][lane]) = (low[axis], high[axis]));
                }
                node.first[cell] = self.leaves.len() as u32;
                self.leaves.push(leaf);
            }
        }
        self.tree.order = order;
    }

    /// Adds it as one cell of a flat tree, in which each box is a cell of its own.
    pub fn flatten(&self, to: &mut Vec<FlatQuad>) {
        let leaf = |to: &mut _, node: &Node, cell: usize| {
            add_cells(to, (&self.leaves, node.first[cell] as usize), &|_, leaf, lane| leaf.first[lane] << 4 | 1)
        };
        match self.leaves.is_empty() {
            true => add_cell(to, Bounds::default(), |_| 0),
            false => add_cell(to, self.tree.bounds_of(0), |to| add_cells(to, (&self.tree.nodes, 0), &leaf)),
        }
    }
}

/// Makes queries of indices, one after another.
#[derive(Default)]
pub struct BoxSearch(Stack);

impl BoxSearch {
    /// Gives `visit` each box that overlaps `bounds`, for as long as it returns true. The order depends only on the index.
    #[inline(always)]
    pub fn overlapping<S: Simd>(
        &mut self,
        simd: S,
        index: &BoxIndex,
        bounds: Bounds,
        mut visit: impl FnMut(usize) -> bool,
    ) {
        if index.leaves.is_empty() {
            return;
        }
        let (nodes, bounds) = (&index.tree.nodes, [splat_vector(simd, bounds[0]), splat_vector(simd, bounds[1])]);
        self.0.walk(
            simd,
            nodes,
            inlined!(|node: usize| nodes[node].overlaps(simd, bounds).0.bits()),
            #[inline(always)]
            |node, cell| {
                let leaf = &index.leaves[nodes[node].first[cell] as usize];
                for lane in set_bits(leaf.overlaps(simd, bounds).0.bits() & leaf.is_used(simd)) {
                    if !visit(leaf.first[lane] as usize) {
                        return false;
                    }
                }
                true
            },
        );
    }
}
