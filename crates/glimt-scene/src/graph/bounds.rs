//! Boxes in the world round nodes. They are worked out when someone asks or listens, and only where they are out of date.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use glimt_doc::Id;
use rustc_hash::FxHashMap;

use super::{Dirty, Graph, Handle, children, flag};

/// The least and the greatest corner.
pub(crate) type Corners = [DVec3; 2];

pub(super) const NOTHING: Corners = [DVec3::INFINITY, DVec3::NEG_INFINITY];

pub(super) fn union(a: Corners, b: Corners) -> Corners {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub(super) fn some(corners: Corners) -> Option<Corners> {
    corners[0].cmple(corners[1]).all().then_some(corners)
}

/// The box round a box that is transformed.
fn transformed([low, high]: Corners, by: DAffine3) -> Corners {
    let (centre, half) = (by.transform_point3((low + high) * 0.5), by.matrix3.abs() * ((high - low) * 0.5));
    [centre - half, centre + half]
}

#[derive(Clone, Copy, Debug)]
struct Pair {
    own: Corners,
    /// With all under it.
    whole: Corners,
}

const EMPTY: Pair = Pair { own: NOTHING, whole: NOTHING };

#[derive(Debug, Default)]
pub(super) struct Boxes {
    /// By slot, as far as any has been needed.
    pairs: Vec<Pair>,
    outdated: Vec<u32>,
}

impl Boxes {
    fn get(&self, slot: u32) -> &Pair {
        self.pairs.get(slot as usize).unwrap_or(&EMPTY)
    }

    pub fn forget(&mut self, slot: u32) {
        self.pairs.get_mut(slot as usize).into_iter().for_each(|pair| *pair = EMPTY);
    }
}

impl Graph {
    fn outdate(&mut self, slot: u32, flag: u8) {
        if !self.has(slot, flag::OWN_BOX | flag::WHOLE_BOX) {
            // Slots of nodes that are gone would otherwise pile up while nobody asks.
            if self.boxes.outdated.len() > 2 * self.flags.len() {
                self.boxes.outdated = (0..self.flags.len() as u32)
                    .filter(|&slot| self.has(slot, flag::OWN_BOX | flag::WHOLE_BOX))
                    .collect();
            }
            self.boxes.outdated.push(slot);
        }
        self.mark(slot, flag, true);
    }

    pub(super) fn outdate_box(&mut self, slot: u32) {
        self.outdate(slot, flag::OWN_BOX);
    }

    /// Notes that the particles of a node have changed.
    pub(crate) fn outdate_particles(&mut self, node: Handle) {
        self.slot(node).into_iter().for_each(|_| self.outdate_box(node.slot));
    }

    /// Notes that a child is about to leave a node, or has come to it.
    pub(super) fn outdate_parent(&mut self, child: u32) {
        if some(self.boxes.get(child).whole).is_some() {
            self.outdate(self.locals[child as usize].parent, flag::WHOLE_BOX);
        }
    }

    pub(crate) fn are_bounds_heard(&self) -> bool {
        self.ears.are_open()
    }

    /// As of the last [`Self::update_bounds`].
    pub(crate) fn bounds(&self, node: Handle) -> Option<Corners> {
        some(self.boxes.get(self.slot(node)? as u32).whole)
    }

    /// The box round a node's own mesh and lines. World transforms must be up to date.
    pub(crate) fn content_bounds(&self, node: Handle) -> Option<Corners> {
        let slot = self.slot(node)?;
        Some(transformed(self.contents[slot].as_ref()?.bounds()?, self.placements[slot].affine()))
    }

    /// Brings the boxes up to date from the deepest node upwards, given the box of any node's particles.
    pub(crate) fn update_bounds(&mut self, mut particles: impl FnMut(Id) -> Option<Corners>) {
        if self.boxes.outdated.is_empty() {
            return;
        }
        self.boxes.pairs.resize(self.flags.len(), EMPTY);
        let (mut levels, mut told) = (BTreeMap::<u32, Vec<u32>>::new(), Vec::new());
        for slot in std::mem::take(&mut self.boxes.outdated) {
            if self.has(slot, flag::OWN_BOX | flag::WHOLE_BOX) && !self.has(slot, flag::QUEUED) {
                self.mark(slot, flag::QUEUED, true);
                levels.entry(self.depths[slot as usize]).or_default().push(slot);
            }
        }
        // What the changes of its children grow each node's box to, unless one may shrink it.
        let mut growth = FxHashMap::<u32, Option<Corners>>::default();
        while let Some((depth, slots)) = levels.pop_last() {
            for slot in slots {
                let (old, grown) = (*self.boxes.get(slot), growth.remove(&slot));
                let (handle, lost_or_gained) = (self.handle_at(slot), self.has(slot, flag::WHOLE_BOX));
                let own = match self.has(slot, flag::OWN_BOX) {
                    true => self
                        .content_bounds(handle)
                        .into_iter()
                        .chain(particles(self.ids[slot as usize]))
                        .fold(NOTHING, union),
                    false => old.own,
                };
                let whole = match grown.unwrap_or(Some(old.whole)) {
                    Some(grown) if !lost_or_gained && !may_shrink(old.whole, [old.own, own]) => union(grown, own),
                    _ => children(&self.kin, slot).map(|child| self.boxes.get(child).whole).fold(own, union),
                };
                self.boxes.pairs[slot as usize] = Pair { own, whole };
                self.mark(slot, flag::OWN_BOX | flag::WHOLE_BOX | flag::QUEUED, false);
                if own != old.own || (lost_or_gained && whole != old.whole && grown.is_none()) {
                    told.push(slot);
                }
                if let Some(parent) = self.parent_of(slot).filter(|_| whole != old.whole) {
                    let outer = self.boxes.get(parent).whole;
                    let grown = growth.entry(parent).or_insert(Some(outer));
                    *grown = grown.filter(|_| !may_shrink(outer, [old.whole, whole])).map(|grown| union(grown, whole));
                    if !self.has(parent, flag::QUEUED) {
                        self.mark(parent, flag::QUEUED, true);
                        levels.entry(depth - 1).or_default().push(parent);
                    }
                }
            }
        }
        self.tell_all(Dirty::Bounds, &told);
    }
}

/// Whether a part that reached a side of a box has drawn back from it.
fn may_shrink(outer: Corners, [before, now]: [Corners; 2]) -> bool {
    (before[0].cmple(outer[0]) & now[0].cmpgt(outer[0]) | before[1].cmpge(outer[1]) & now[1].cmplt(outer[1])).any()
}
