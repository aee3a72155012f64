//! Trees as one list of quads, which a GPU walks without a stack.
//!
//! A cell is two quads: its least corner and how many quads it takes with all below it, and its greatest corner and
//! its items. Those are the first times 16 plus their count, or 0 if other cells follow that divide it.

use glam::Vec3;

use crate::Bounds;
use crate::octree::Node;

/// Four words of a GPU's buffer.
pub type FlatQuad = [u32; 4];

/// A vector and a word.
pub fn flat_quad(vector: Vec3, word: u32) -> FlatQuad {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// Adds a cell, and whatever `below` adds. That returns its items.
pub(crate) fn add_cell(to: &mut Vec<FlatQuad>, [low, high]: Bounds, below: impl FnOnce(&mut Vec<FlatQuad>) -> u32) {
    let start = to.len();
    to.extend([flat_quad(low, 0), flat_quad(high, 0)]);
    to[start + 1][3] = below(to);
    to[start][3] = (to.len() - start) as u32;
}

/// Adds the cells of a node. `leaf` gets each that has no node, and returns its items.
pub(crate) fn add_cells(
    to: &mut Vec<FlatQuad>,
    (nodes, index): (&[Node], usize),
    leaf: &impl Fn(&mut Vec<FlatQuad>, &Node, usize) -> u32,
) -> u32 {
    let node = &nodes[index];
    for cell in (0..8).filter(|&cell| node.count[cell] > 0) {
        add_cell(to, node.bounds(cell), |to| match node.child[cell] {
            0 => leaf(to, node, cell),
            child => add_cells(to, (nodes, child as usize), leaf),
        });
    }
    0
}
