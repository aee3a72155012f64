//! Poses, and the world transforms that follow from them.
//!
//! An update goes down one level at a time, through only the nodes that have moved and those under them. The nodes of
//! a level do not depend on each other, so their memory is fetched ahead and threads share them.

use glam::DAffine3;
use glimt_kernel::{Isa, Threads, prefetch_item};

use super::maths::Placement;
use super::{Dirty, Graph, Handle, Local, ROOT, Transform, children, flag};

/// With fewer nodes than this for each, waking threads costs more than it saves.
const NODES_PER_THREAD: usize = 8192;

/// Once one node in this many is posed, going through all is quicker than finding those under them.
const SWEPT_SHARE: usize = 6;

/// How many nodes ahead memory is fetched.
const AHEAD: usize = 24;

/// Items that threads write different ones of.
pub(super) struct Shared<T>(*mut T);

// SAFETY: its users keep to different items.
unsafe impl<T: Send> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn new(items: &mut [T]) -> Self {
        Self(items.as_mut_ptr())
    }

    #[inline(always)]
    pub fn at(&self, slot: u32) -> *mut T {
        self.0.wrapping_add(slot as usize)
    }
}

/// Works out the placements of the nodes of one level that are `wanted`, which is given each with its parent.
///
/// # Safety
/// The nodes must differ, and none may be the parent of another. They and their parents must be in the placements.
pub(super) unsafe fn place(
    (threads, isa): (&dyn Threads, Isa),
    (locals, placements): (&[Local], &mut [Placement]),
    nodes: &[u32],
    wanted: impl Fn(u32, u32) -> bool + Sync,
) {
    let (placements, jobs) =
        (&Shared::new(placements), (nodes.len() / NODES_PER_THREAD).clamp(1, threads.count().max(1)));
    let job = |job: usize| {
        let own = &nodes[nodes.len() * job / jobs..nodes.len() * (job + 1) / jobs];
        isa.vectorize(
            #[inline(always)]
            || {
                let (mut last, mut outer) = (ROOT, Placement::IDENTITY.as_parent());
                for (index, &node) in own.iter().enumerate() {
                    if let Some(&later) = own.get(index + AHEAD) {
                        prefetch_item(locals.as_ptr().wrapping_add(later as usize));
                        prefetch_item(placements.at(later));
                    }
                    let local = &locals[node as usize];
                    if !wanted(node, local.parent) {
                        continue;
                    }
                    if local.parent != last {
                        // SAFETY: no thread writes a parent.
                        (last, outer) = (local.parent, unsafe { &*placements.at(local.parent) }.as_parent());
                    }
                    // SAFETY: only this job has the node.
                    outer.place(local, unsafe { &mut *placements.at(node) });
                }
            },
        );
    };
    if jobs == 1 { job(0) } else { threads.run(jobs, &job) }
}

impl Graph {
    /// Moves a node without a transaction, as a game does in every frame. The pose is neither saved nor undone, and
    /// holds until the node's position, rotation or scale next changes in the document. One that is not finite is ignored.
    #[inline(always)]
    pub fn set_pose(&mut self, node: Handle, pose: Transform) {
        // Hosts mostly go through their nodes in the order in which they added them.
        prefetch_item(self.locals.as_ptr().wrapping_add(node.slot as usize + AHEAD));
        if let Some(factor) = pose.rotation_factor()
            && self.slot(node).is_some_and(|slot| self.locals[slot].transform() != pose)
            && node.slot != ROOT
        {
            self.pose(node.slot, pose, factor);
        }
    }

    #[inline(always)]
    pub(super) fn pose(&mut self, slot: u32, pose: Transform, rotation_factor: f32) {
        let local = &mut self.locals[slot as usize];
        (local.position, local.rotation, local.scale) = (pose.position, pose.rotation, pose.scale);
        local.rotation_factor = rotation_factor;
        self.mark_posed(slot);
    }

    #[inline(always)]
    pub(super) fn mark_posed(&mut self, slot: u32) {
        if !self.has(slot, flag::POSED) {
            self.flags[slot as usize] |= flag::POSED;
            self.posed.push(slot);
        }
    }

    /// A node's transform within its parent: its pose, or else what the document says.
    pub fn transform(&self, node: Handle) -> Option<Transform> {
        self.slot(node).map(|slot| self.locals[slot].transform())
    }

    /// A node's transform in the world. Between a move and the next update, this has to walk up the tree.
    pub fn world_transform(&self, node: Handle) -> Option<DAffine3> {
        let slot = self.slot(node)?;
        if self.posed.is_empty() {
            return Some(self.placements[slot].affine());
        }
        let line: Vec<_> = std::iter::successors(Some(node.slot), |&slot| self.parent_of(slot)).collect();
        let sound = line.iter().rposition(|&slot| self.has(slot, flag::POSED)).map_or(0, |highest| highest + 1);
        let mut placement = line.get(sound).map_or(Placement::IDENTITY, |&slot| self.placements[slot as usize]);
        for &slot in line[..sound].iter().rev() {
            placement.as_parent().place(&self.locals[slot as usize], &mut placement);
        }
        Some(placement.affine())
    }

    /// Every node whose world transform the last update worked out again, parents first.
    pub fn moved(&self) -> impl Iterator<Item = Handle> {
        let slots = self.levels.iter().flatten().copied().chain(self.sweep.moved());
        slots.filter(|&slot| self.has(slot, flag::USED)).map(|slot| self.handle_at(slot))
    }

    pub(crate) fn has_moves(&self) -> bool {
        !self.posed.is_empty()
    }

    /// Brings world transforms up to date, and tells the listeners of each node that has moved.
    pub(crate) fn update_transforms(&mut self, threads: &dyn Threads, isa: Isa) {
        self.levels.iter_mut().for_each(Vec::clear);
        self.sweep.is_current = self.posed.len() > self.flags.len() / SWEPT_SHARE;
        if self.sweep.is_current {
            return self.sweep_transforms(threads, isa);
        }
        let mut posed = std::mem::take(&mut self.posed);
        // A slot can be listed for a node that is gone, and again for the next.
        posed.retain(|&slot| {
            let flags = &mut self.flags[slot as usize];
            let is_posed = *flags & flag::POSED != 0;
            *flags ^= if is_posed { flag::POSED | flag::QUEUED } else { 0 };
            is_posed
        });
        let Some(highest) = posed.iter().map(|&slot| self.depths[slot as usize]).min() else {
            return self.posed = posed;
        };
        let mut deepest = 0;
        for &slot in &posed {
            let level = (self.depths[slot as usize] - highest) as usize;
            if level >= deepest {
                deepest = level + 1;
                self.make_levels(deepest);
            }
            self.levels[level].push(slot);
        }
        let mut level = 0;
        while level < deepest {
            self.make_levels(level + 2);
            // SAFETY: a node is queued once, and its parent is on the level above.
            unsafe { place((threads, isa), (&self.locals, &mut self.placements), &self.levels[level], |_, _| true) };
            self.queue_children(level);
            level += 1;
            deepest = deepest.max(level + usize::from(!self.levels[level].is_empty()));
        }
        self.levels.truncate(deepest.max(64));
        self.tell_all(Dirty::Transform, &posed);
        posed.clear();
        self.posed = posed;
    }

    fn make_levels(&mut self, count: usize) {
        self.levels.resize_with(count.max(self.levels.len()), Vec::new);
    }

    pub(super) fn carry(&mut self, slot: u32) {
        self.carriers.push(self.handle_at(slot));
        self.outdate_box(slot);
    }

    fn queue_children(&mut self, level: usize) {
        let (nodes, mut below) = (std::mem::take(&mut self.levels[level]), std::mem::take(&mut self.levels[level + 1]));
        for &slot in &nodes {
            let flags = self.flags[slot as usize];
            self.flags[slot as usize] = flags & !flag::QUEUED;
            if flags & flag::CARRIES != 0 {
                self.carry(slot);
            }
            if flags & flag::BRANCHES != 0 {
                for child in children(&self.kin, slot) {
                    let flags = &mut self.flags[child as usize];
                    below.extend((*flags & flag::QUEUED == 0).then_some(child));
                    *flags |= flag::QUEUED;
                }
            }
        }
        (self.levels[level], self.levels[level + 1]) = (nodes, below);
    }
}
