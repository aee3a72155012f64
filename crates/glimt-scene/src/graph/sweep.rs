//! The update of world transforms when much has moved: one pass over all nodes, in an order that is kept.

use glimt_kernel::{Isa, Threads};

use super::transforms::{Shared, place};
use super::{Dirty, Graph, ROOT, flag};

#[derive(Default)]
pub(super) struct Sweep {
    /// The last update was a sweep.
    pub is_current: bool,
    is_ordered: bool,
    /// Every node by its depth and then its slot, and where each depth ends there.
    order: Vec<u32>,
    ends: Vec<usize>,
    /// By slot.
    has_moved: Vec<bool>,
}

impl Sweep {
    pub fn forget_order(&mut self) {
        self.is_ordered = false;
    }

    pub fn moved(&self) -> impl Iterator<Item = u32> {
        let order = if self.is_current { &self.order[..] } else { &[] };
        order.iter().copied().filter(|&slot| self.has_moved[slot as usize])
    }

    fn sort(&mut self, flags: &[u8], depths: &[u32]) {
        let nodes = || (ROOT as usize + 1..flags.len()).filter(|&slot| flags[slot] & flag::USED != 0);
        self.ends.clear();
        for depth in nodes().map(|slot| depths[slot] as usize) {
            if self.ends.len() < depth + 2 {
                self.ends.resize(depth + 2, 0);
            }
            self.ends[depth + 1] += 1;
        }
        (1..self.ends.len()).for_each(|depth| self.ends[depth] += self.ends[depth - 1]);
        self.order.resize(self.ends.last().copied().unwrap_or(0), 0);
        for slot in nodes() {
            let end = &mut self.ends[depths[slot] as usize];
            self.order[*end] = slot as u32;
            *end += 1;
        }
        self.has_moved.resize(flags.len(), false);
        self.is_ordered = true;
    }
}

impl Graph {
    pub(super) fn sweep_transforms(&mut self, threads: &dyn Threads, isa: Isa) {
        if !self.sweep.is_ordered {
            self.sweep.sort(&self.flags, &self.depths);
        }
        let (flags, has_moved) = (&self.flags[..], &Shared::new(&mut self.sweep.has_moved));
        let moves = |node: u32, parent: u32| {
            // SAFETY: both are slots. Only this call has the node, and its parent's level is done.
            unsafe {
                let moves = (flags[node as usize] & flag::POSED != 0) | *has_moved.at(parent);
                *has_moved.at(node) = moves;
                moves
            }
        };
        for level in self.sweep.ends.windows(2).map(|ends| &self.sweep.order[ends[0]..ends[1]]) {
            // SAFETY: the order has each node once, and these have one depth.
            unsafe { place((threads, isa), (&self.locals, &mut self.placements), level, moves) };
        }
        if self.flags.iter().fold(0, |all, flags| all | flags) & flag::CARRIES != 0 {
            for slot in 0..self.flags.len() as u32 {
                if self.has(slot, flag::CARRIES) && self.sweep.has_moved[slot as usize] {
                    self.carry(slot);
                }
            }
        }
        let is_posed = |&slot: &u32| self.has(slot, flag::POSED);
        let heard: Vec<_> =
            if self.ears.are_open() { self.sweep.moved().filter(is_posed).collect() } else { Vec::new() };
        self.flags.iter_mut().for_each(|flags| *flags &= !flag::POSED);
        self.posed.clear();
        self.tell_all(Dirty::Transform, &heard);
    }
}
