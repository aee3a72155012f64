//! An octree over items in Morton order, with a tight box round each cell.
//!
//! Cells are halved one bit of the key at a time until a node has eight, so empty and nearly empty cells take no
//! room. Where the keys run out, as beside a stray that is far away, a cell gets new keys from its own bounds.

use std::ops::Range;

use glam::Vec3;

use crate::quad::resize;
use crate::{Bounds, sort_by_high_half};

/// The most items in a leaf.
pub(crate) const LEAF: usize = 8;

/// Deeper cells are halved by count, which bounds the depth.
const DEEPEST_BY_KEY: usize = 48;

pub(crate) const NOTHING: Bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// Up to eight cells. Unused ones have no items and an empty box.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct Node {
    pub low: [[f32; 8]; 3],
    pub high: [[f32; 8]; 3],
    /// The node that divides each cell, or 0 for a leaf.
    pub child: [u32; 8],
    /// Each cell's items, as places in the order.
    pub first: [u32; 8],
    pub count: [u32; 8],
}

impl Node {
    pub fn items(&self, cell: usize) -> Range<usize> {
        self.first[cell] as usize..(self.first[cell] + self.count[cell]) as usize
    }

    pub fn bounds(&self, cell: usize) -> Bounds {
        [&self.low, &self.high].map(|corner| Vec3::new(corner[0][cell], corner[1][cell], corner[2][cell]))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Octree {
    /// The root, and every other after its parent.
    pub nodes: Vec<Node>,
    /// The index of each sorted item.
    pub order: Vec<u32>,
    entries: Vec<u64>,
    spare: Vec<u64>,
}

pub(crate) fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Ten bits, with two zeros after each.
fn spaced(bits: u32) -> u32 {
    let bits = (bits | bits << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

impl Octree {
    /// Sorts `len` items by their centres. The boxes are left to [`Self::fit`].
    pub fn sort(&mut self, len: usize, centre: &impl Fn(usize) -> Vec3) {
        resize(&mut self.entries, len);
        self.entries.iter_mut().zip(0..).for_each(|(entry, index)| *entry = index);
        self.nodes.clear();
        self.nodes.reserve(len / 4);
        self.divide(0..len, 0, centre);
        resize(&mut self.order, len);
        self.order.iter_mut().zip(&self.entries).for_each(|(index, &entry)| *index = entry as u32);
    }

    /// Sets the boxes, given that of the item at each place in the order.
    pub fn fit(&mut self, bounds: impl Fn(usize) -> Bounds) {
        for index in (0..self.nodes.len()).rev() {
            for cell in 0..8 {
                let [low, high] = match self.nodes[index].child[cell] as usize {
                    0 => self.nodes[index].items(cell).map(&bounds).fold(NOTHING, union),
                    child => self.bounds_of(child),
                };
                for axis in 0..3 {
                    (self.nodes[index].low[axis][cell], self.nodes[index].high[axis][cell]) = (low[axis], high[axis]);
                }
            }
        }
    }

    pub fn bounds_of(&self, node: usize) -> Bounds {
        (0..8).map(|cell| self.nodes[node].bounds(cell)).fold(NOTHING, union)
    }

    /// Gives each cell a value: a leaf from its items, and any other from those of its own cells.
    pub fn summarise<T: Copy + Default>(
        &self,
        values: &mut Vec<[T; 8]>,
        of_leaf: impl Fn(Range<usize>) -> T,
        of_cells: impl Fn(&[T; 8]) -> T,
    ) {
        resize(values, self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate().rev() {
            values[index] = std::array::from_fn(|cell| match node.child[cell] {
                0 => of_leaf(node.items(cell)),
                child => of_cells(&values[child as usize]),
            });
        }
    }

    /// Adds the boxes of the cells that hold up to `most` items and whose parents hold more.
    pub fn outline(&self, most: u32, cells: &mut Vec<Bounds>) {
        let opened =
            self.nodes.iter().enumerate().filter(|(index, node)| *index == 0 || node.count.iter().sum::<u32>() > most);
        for (_, node) in opened {
            cells.extend((0..8).filter(|&cell| (1..=most).contains(&node.count[cell])).map(|cell| node.bounds(cell)));
        }
    }

    fn assign_keys(&mut self, items: Range<usize>, centre: &impl Fn(usize) -> Vec3) {
        let entries = &mut self.entries[items];
        let [low, high] = entries.iter().map(|&entry| [centre(entry as u32 as usize); 2]).fold(NOTHING, union);
        let per_metre = 1024.0 / (high - low).max_element();
        for entry in entries.iter_mut() {
            let [x, y, z] =
                ((centre(*entry as u32 as usize) - low) * per_metre).to_array().map(|at| spaced((at as u32).min(1023)));
            *entry = u64::from(x | y << 1 | z << 2) << 32 | u64::from(*entry as u32);
        }
        sort_by_high_half(entries, &mut self.spare);
    }

    /// The bits in which the first and the last key differ.
    fn spread(&self, items: &Range<usize>) -> u32 {
        ((self.entries[items.start] ^ self.entries[items.end - 1]) >> 32) as u32
    }

    /// Adds the node of some items and all below it, and returns its index.
    fn divide(&mut self, items: Range<usize>, depth: usize, centre: &impl Fn(usize) -> Vec3) -> u32 {
        if items.len() > LEAF && depth < DEEPEST_BY_KEY && self.spread(&items) == 0 {
            self.assign_keys(items.clone(), centre);
        }
        let by_key = items.len() > LEAF && depth < DEEPEST_BY_KEY && self.spread(&items) != 0;
        let (mut cells, mut used): ([Range<usize>; 8], _) = (std::array::from_fn(|_| items.end..items.end), 1);
        cells[0] = items;
        while used < 8 {
            let size = |cell: &Range<usize>| if by_key { self.spread(cell).checked_ilog2() } else { Some(0) };
            let divisible = (0..used).filter(|&cell| cells[cell].len() > LEAF);
            let ranked = divisible.filter_map(|cell| Some((size(&cells[cell])?, cells[cell].len(), cell)));
            let Some((bit, len, cell)) = ranked.max() else { break };
            let Range { start, end } = cells[cell];
            let half = match by_key {
                true => self.entries[start..end].partition_point(|entry| entry >> (32 + bit) & 1 == 0),
                false => len / 2,
            };
            cells[cell..].rotate_right(1);
            (cells[cell], cells[cell + 1], used) = (start..start + half, start + half..end, used + 1);
        }
        let index = self.nodes.len();
        let (first, count) = (cells.clone().map(|cell| cell.start as u32), cells.clone().map(|cell| cell.len() as u32));
        self.nodes.push(Node { first, count, ..Node::default() });
        for (cell, items) in cells.into_iter().enumerate().filter(|(_, items)| items.len() > LEAF) {
            // Items that new keys did not part are at one point.
            self.nodes[index].child[cell] = self.divide(items, if by_key { depth + 1 } else { DEEPEST_BY_KEY }, centre);
        }
        index as u32
    }
}
