//! The tree of nodes as it runs: what follows from the document and from poses, worked out only where they change.

mod bounds;
mod content;
mod events;
mod follow;
mod looks;
mod maths;
mod sweep;
mod transforms;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use glimt_doc::{Id, Places};

pub use events::{Dirty, Event, EventListenerId, Flow};
pub(crate) use follow::own_fields;
pub use looks::RenderState;
pub use maths::Transform;
pub(crate) use maths::pose_of;

use bounds::Boxes;
pub(crate) use bounds::Corners;
pub(crate) use content::{Content, faults};
use events::Ears;
use maths::Placement;
use sweep::Sweep;

/// No node.
const NONE: u32 = u32::MAX;

/// The slot of the document's root.
const ROOT: u32 = 0;

/// The bits of a node's flags.
mod flag {
    /// Its own transform has changed since the last update.
    pub const POSED: u8 = 1;
    /// It is on the list of its level.
    pub const QUEUED: u8 = 2;
    /// Something besides its children must follow it when it moves.
    pub const CARRIES: u8 = 4;
    /// It has children.
    pub const BRANCHES: u8 = 8;
    /// Its own box is out of date.
    pub const OWN_BOX: u8 = 16;
    /// Its box with all under it must be worked out from every child.
    pub const WHOLE_BOX: u8 = 32;
    /// Someone listens at it.
    pub const HEARD: u8 = 64;
    /// It is not free.
    pub const USED: u8 = 128;
}

/// A quick way to a node, for as long as that exists. A node that an undo brings back has its old [`Id`], and a new handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

/// What is read to move a node, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Local {
    rotation: glam::Quat,
    position: glam::DVec3,
    scale: Vec3,
    rotation_factor: f32,
    generation: u32,
    parent: u32,
}

impl Local {
    #[inline(always)]
    fn transform(&self) -> Transform {
        Transform { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}

#[derive(Clone, Copy, Debug)]
struct Kin {
    first_child: u32,
    next: u32,
    previous: u32,
}

/// The nodes of a [`Scene`](crate::Scene), by [`Handle`]. A call with a handle that has outlived its node does nothing,
/// and a query gives nothing.
pub struct Graph {
    slots: Places,
    len: usize,
    free: Vec<u32>,
    // By slot.
    ids: Vec<Id>,
    flags: Vec<u8>,
    locals: Vec<Local>,
    placements: Vec<Placement>,
    kin: Vec<Kin>,
    depths: Vec<u32>,
    states: Vec<Arc<RenderState>>,
    contents: Vec<Option<Box<Content>>>,

    /// Those that are drawn or shine, those that are animated, and those that are cameras.
    drawn: BTreeSet<u32>,
    animated: BTreeSet<u32>,
    cameras: BTreeSet<Id>,
    posed: Vec<u32>,
    /// The nodes that moved in the last update, by their depth below the highest.
    levels: Vec<Vec<u32>>,
    sweep: Sweep,
    /// Those among all that have moved that carry something, until the scene takes them.
    pub(crate) carriers: Vec<Handle>,
    /// Those whose render state has changed, likewise.
    pub(crate) restyled: Vec<Handle>,
    /// That of the models' poses.
    time: f64,
    boxes: Boxes,
    ears: Ears,
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.len()).finish_non_exhaustive()
    }
}

impl Graph {
    pub(crate) fn new() -> Self {
        let (slots, free, ids, flags, locals, placements, kin, depths, states, contents) = Default::default();
        let (drawn, cameras, posed, levels, sweep, carriers, restyled, boxes, ears) = Default::default();
        let mut graph = Self {
            slots,
            len: 0,
            free,
            ids,
            flags,
            locals,
            placements,
            kin,
            depths,
            states,
            contents,
            drawn,
            animated: BTreeSet::new(),
            time: 0.0,
            cameras,
            posed,
            levels,
            sweep,
            carriers,
            restyled,
            boxes,
            ears,
        };
        graph.add(Id::ROOT);
        graph
    }

    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.len - 1
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The parent of the nodes at the top. It stands for the whole scene.
    pub fn root(&self) -> Handle {
        self.handle_at(ROOT)
    }

    /// The handle of a node.
    pub fn handle(&self, node: Id) -> Option<Handle> {
        self.slots.get(node).map(|slot| self.handle_at(slot))
    }

    /// The id of a node.
    pub fn id(&self, node: Handle) -> Option<Id> {
        self.slot(node).map(|slot| self.ids[slot])
    }

    /// The parent of a node.
    pub fn parent(&self, node: Handle) -> Option<Handle> {
        self.parent_of(self.slot(node)? as u32).map(|parent| self.handle_at(parent))
    }

    /// The nodes that have cameras, from the oldest.
    pub fn cameras(&self) -> impl Iterator<Item = Id> {
        self.cameras.iter().copied()
    }

    #[inline(always)]
    fn slot(&self, node: Handle) -> Option<usize> {
        self.locals
            .get(node.slot as usize)
            .filter(|local| local.generation == node.generation)
            .map(|_| node.slot as usize)
    }

    fn slot_of(&self, node: Id) -> u32 {
        self.slots.get(node).expect("the graph has the node")
    }

    fn handle_at(&self, slot: u32) -> Handle {
        Handle { slot, generation: self.locals[slot as usize].generation }
    }

    fn parent_of(&self, slot: u32) -> Option<u32> {
        Some(self.locals[slot as usize].parent).filter(|&parent| parent != NONE)
    }

    fn has(&self, slot: u32, flag: u8) -> bool {
        self.flags[slot as usize] & flag != 0
    }

    fn mark(&mut self, slot: u32, flag: u8, is_set: bool) {
        let flags = &mut self.flags[slot as usize];
        *flags = if is_set { *flags | flag } else { *flags & !flag };
    }

    /// Adds a node that has no parent yet.
    fn add(&mut self, id: Id) -> u32 {
        let Transform { position, rotation, scale } = Transform::IDENTITY;
        let slot = self.free.pop().unwrap_or_else(|| {
            self.ids.push(id);
            self.flags.push(0);
            self.locals.push(Local { position, rotation, scale, rotation_factor: 2.0, generation: 0, parent: NONE });
            self.placements.push(Placement::IDENTITY);
            self.kin.push(Kin { first_child: NONE, next: NONE, previous: NONE });
            self.depths.push(0);
            self.states.push(self.states.first().cloned().unwrap_or_default());
            self.contents.push(None);
            self.ids.len() as u32 - 1
        });
        (self.ids[slot as usize], self.flags[slot as usize]) = (id, flag::USED);
        self.slots.set(id, Some(slot));
        self.len += 1;
        slot
    }

    /// Removes a node that has neither parent nor children any more.
    fn discard(&mut self, slot: u32) {
        let index = slot as usize;
        self.slots.set(self.ids[index], None);
        self.len -= 1;
        self.cameras.remove(&self.ids[index]);
        self.drawn.remove(&slot);
        self.animated.remove(&slot);
        self.boxes.forget(slot);
        self.ears.forget(slot);
        (self.flags[index], self.contents[index]) = (0, None);
        self.locals[index].generation += 1;
        // A slot whose generations have run out is not used again.
        self.free.extend((self.locals[index].generation < u32::MAX).then_some(slot));
    }

    fn link(&mut self, slot: u32, parent: u32) {
        self.sweep.forget_order();
        let next = std::mem::replace(&mut self.kin[parent as usize].first_child, slot);
        (self.kin[slot as usize].next, self.kin[slot as usize].previous) = (next, NONE);
        if next != NONE {
            self.kin[next as usize].previous = slot;
        }
        self.locals[slot as usize].parent = parent;
        self.mark(parent, flag::BRANCHES, true);
    }

    fn unlink(&mut self, slot: u32) {
        self.sweep.forget_order();
        let (Kin { next, previous, .. }, parent) =
            (self.kin[slot as usize], std::mem::replace(&mut self.locals[slot as usize].parent, NONE));
        match previous {
            NONE => self.kin[parent as usize].first_child = next,
            _ => self.kin[previous as usize].next = next,
        }
        if next != NONE {
            self.kin[next as usize].previous = previous;
        }
        self.mark(parent, flag::BRANCHES, self.kin[parent as usize].first_child != NONE);
    }
}

/// In no particular order. The document has theirs.
fn children(kin: &[Kin], parent: u32) -> impl Iterator<Item = u32> {
    let some = |slot: u32| (slot != NONE).then_some(slot);
    std::iter::successors(some(kin[parent as usize].first_child), move |&child| some(kin[child as usize].next))
}
