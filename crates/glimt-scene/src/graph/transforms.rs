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

/// How many nodes ahead memory is fetched.
const AHEAD: usize = 12;

/// The placements, for threads that write different ones.
struct Shared(*mut Placement);

// SAFETY: it is only used by `place`, whose callers keep to different nodes.
unsafe impl Sync for Shared {}

impl Shared {
    /// # Safety
    /// The nodes and their parents must be in the placements. No other thread may use these nodes, or write those parents.
    #[inline(always)]
    unsafe fn place(&self, locals: &[Local], nodes: &[u32]) {
        for (index, &node) in nodes.iter().enumerate() {
            if let Some(&later) = nodes.get(index + AHEAD) {
                prefetch_item(locals.as_ptr().wrapping_add(later as usize));
                prefetch_item(self.0.wrapping_add(later as usize));
            }
            if let Some(&sooner) = nodes.get(index + AHEAD / 2) {
                prefetch_item(self.0.wrapping_add(locals[sooner as usize].parent as usize));
            }
            let local = &locals[node as usize];
            // SAFETY: see above.
            unsafe { *self.0.add(node as usize) = (*self.0.add(local.parent as usize)).then(&local.transform()) };
        }
    }
}

impl Graph {
    /// Moves a node without a transaction, as a game does in every frame. The pose is neither saved nor undone, and
    /// holds until the node's position, rotation or scale next changes in the document. One that is not finite is ignored.
    #[inline]
    pub fn set_pose(&mut self, node: Handle, pose: Transform) {
        if self.slot(node).is_some()
            && node.slot != ROOT
            && pose.is_usable()
            && self.locals[node.slot as usize].transform() != pose
        {
            self.pose(node.slot, pose);
        }
    }

    #[inline(always)]
    pub(super) fn pose(&mut self, slot: u32, pose: Transform) {
        let local = &mut self.locals[slot as usize];
        (local.position, local.rotation, local.scale) = (pose.position, pose.rotation, pose.scale);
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
        let start = line.get(sound).map_or(Placement::IDENTITY, |&slot| self.placements[slot as usize]);
        Some(
            line[..sound]
                .iter()
                .rfold(start, |outer, &slot| outer.then(&self.locals[slot as usize].transform()))
                .affine(),
        )
    }

    /// Every node whose world transform the last update worked out again, parents first.
    pub fn moved(&self) -> impl Iterator<Item = Handle> {
        self.levels.iter().flatten().filter(|&&slot| self.has(slot, flag::USED)).map(|&slot| self.handle_at(slot))
    }

    pub(crate) fn has_moves(&self) -> bool {
        !self.posed.is_empty()
    }

    /// Brings world transforms up to date, and tells the listeners of each node that has moved.
    pub(crate) fn update_transforms(&mut self, threads: &dyn Threads, isa: Isa) {
        self.levels.iter_mut().for_each(Vec::clear);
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
            self.place_level(level, threads, isa);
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

    fn place_level(&mut self, level: usize, threads: &dyn Threads, isa: Isa) {
        let (nodes, locals, placements) = (&self.levels[level], &self.locals, &Shared(self.placements.as_mut_ptr()));
        let jobs = (nodes.len() / NODES_PER_THREAD).clamp(1, threads.count().max(1));
        let job = |job: usize| {
            let own = &nodes[nodes.len() * job / jobs..nodes.len() * (job + 1) / jobs];
            // SAFETY: a node is queued once, every queued node has a parent, and that is on the level above.
            isa.vectorize(
                #[inline(always)]
                || unsafe { placements.place(locals, own) },
            );
        };
        if jobs == 1 { job(0) } else { threads.run(jobs, &job) }
    }

    fn queue_children(&mut self, level: usize) {
        let (nodes, mut below) = (std::mem::take(&mut self.levels[level]), std::mem::take(&mut self.levels[level + 1]));
        for &slot in &nodes {
            let flags = self.flags[slot as usize];
            self.flags[slot as usize] = flags & !flag::QUEUED;
            if flags & flag::CARRIES != 0 {
                self.carriers.push(self.handle_at(slot));
                self.outdate_box(slot);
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
