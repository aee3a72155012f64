//! Searches down an octree, testing the eight cells of a node at once.

use glam::Vec3;
use glimt_kernel::{Eight, Mask, Simd};

use crate::octree::Node;
use crate::quad::{Floats, Vectors, floats, read_vector, set_bits, splat, splat_vector, uints};

/// Room for seven waiting cells at each level of the deepest tree.
const STACK: usize = 512;

/// The cells that a search has yet to visit, as eight times the node plus the cell, with their distances.
pub(crate) struct Stack([(u32, f32); STACK]);

impl Default for Stack {
    fn default() -> Self {
        Self([(0, 0.0); STACK])
    }
}

impl Node {
    #[inline(always)]
    pub fn is_leaf<S: Simd>(&self, simd: S) -> u32 {
        uints(simd, &self.child).equals(0).0.bits()
    }

    #[inline(always)]
    pub fn is_used<S: Simd>(&self, simd: S) -> u32 {
        (!uints(simd, &self.count).equals(0)).0.bits()
    }

    /// The squared distance of each cell from a point.
    #[inline(always)]
    pub fn distances_squared<S: Simd>(&self, simd: S, point: Vectors<S>) -> Floats<S> {
        gap_squared([read_vector(simd, &self.low), read_vector(simd, &self.high)], point)
    }

    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, [from, to]: [Vectors<S>; 2]) -> Mask<Eight<S>> {
        let (low, high) = (read_vector(simd, &self.low), read_vector(simd, &self.high));
        low.x.le(to.x) & low.y.le(to.y) & low.z.le(to.z) & from.x.le(high.x) & from.y.le(high.y) & from.z.le(high.z)
    }
}

/// The squared distance of a point from a box.
#[inline(always)]
pub(crate) fn gap_squared<S: Simd>([low, high]: [Vectors<S>; 2], point: Vectors<S>) -> Floats<S> {
    let (below, above) = (low - point, point - high);
    let gap = Vectors::new(below.x.max(above.x).max(0.0), below.y.max(above.y).max(0.0), below.z.max(above.z).max(0.0));
    gap.dot(gap)
}

/// A ball that moves along a line, ready to be tested against cells.
pub(crate) struct Beam<S: Simd> {
    /// The start, moved by the radius each way.
    starts: [Vectors<S>; 2],
    inverse: Vectors<S>,
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    pub fn new(simd: S, start: Vec3, travel: Vec3, radius: f32) -> Self {
        let inverse = 1.0 / Vec3::select(travel.abs().cmplt(Vec3::splat(1e-20)), Vec3::splat(1e-20), travel);
        let starts = [splat_vector(simd, start + radius), splat_vector(simd, start - radius)];
        Self { starts, inverse: splat_vector(simd, inverse) }
    }

    /// When it enters each cell, in lengths of its travel, or infinity.
    #[inline(always)]
    pub fn entries(&self, simd: S, node: &Node) -> Floats<S> {
        let a = (read_vector(simd, &node.low) - self.starts[0]).times(self.inverse);
        let b = (read_vector(simd, &node.high) - self.starts[1]).times(self.inverse);
        let enter = a.x.min(b.x).max(a.y.min(b.y)).max(a.z.min(b.z)).max(0.0);
        let leave = a.x.max(b.x).min(a.y.max(b.y)).min(a.z.max(b.z));
        enter.le(leave * (1.0 + 8.0 * f32::EPSILON)).select(enter, splat(simd, f32::INFINITY))
    }
}

impl Stack {
    /// Visits the leaves that `wanted`, which gets a node's index and gives bits, accepts along with all their
    /// ancestors. `visit` gets the node and the cell, and says whether to go on.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        mut wanted: impl FnMut(usize) -> u32,
        mut visit: impl FnMut(usize, usize) -> bool,
    ) {
        let (mut index, mut len) = (0, 0);
        loop {
            let node = &nodes[index];
            let (bits, leaves) = (wanted(index) & node.is_used(simd), node.is_leaf(simd));
            for cell in set_bits(bits & leaves) {
                if !visit(index, cell) {
                    return;
                }
            }
            for cell in set_bits(bits & !leaves) {
                self.0[len].0 = node.child[cell];
                len += 1;
            }
            let Some(last) = len.checked_sub(1) else { return };
            (index, len) = (self.0[last].0 as usize, last);
        }
    }

    /// Visits leaves up to a `limit` on their distance, the nearer of a node's cells first. `visit` returns the
    /// limit from then on.
    #[inline(always)]
    pub fn walk_nearest<S: Simd>(
        &mut self,
        simd: S,
        (nodes, mut limit): (&[Node], f32),
        distances: impl Fn(&Node) -> Floats<S>,
        mut visit: impl FnMut(&Node, usize) -> f32,
    ) {
        let (mut index, mut len) = (0, 0);
        loop {
            let (distances, first) = (distances(&nodes[index]), len);
            let bits = distances.le(limit.min(f32::MAX)).0.bits() & nodes[index].is_used(simd);
            // A short sweep mostly meets one cell at each level, and needs no stack for it.
            if bits.is_power_of_two() && nodes[index].child[bits.trailing_zeros() as usize % 8] != 0 {
                index = nodes[index].child[bits.trailing_zeros() as usize % 8] as usize;
                continue;
            }
            for cell in set_bits(bits) {
                let (distance, mut place) = (floats(distances)[cell], len);
                while place > first && self.0[place - 1].1 < distance {
                    self.0[place] = self.0[place - 1];
                    place -= 1;
                }
                self.0[place] = ((index * 8 + cell) as u32, distance);
                len += 1;
            }
            index = loop {
                let Some(last) = len.checked_sub(1) else { return };
                let (entry, distance) = self.0[last];
                let (node, cell) = (&nodes[entry as usize / 8], entry as usize % 8);
                len = last;
                match node.child[cell] {
                    _ if distance > limit => {}
                    0 => limit = visit(node, cell),
                    child => break child as usize,
                }
            };
        }
    }
}
