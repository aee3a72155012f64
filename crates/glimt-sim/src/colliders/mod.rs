//! A world's colliders: any number of solid shapes that its effects bounce off, and that can change without compiling.

mod body;
mod flat;
mod near;
mod queries;
mod surface;
mod view;

use std::sync::Arc;

use glam::DAffine3;
use glimt_doc::{Error, Fault};
use slotmap::SlotMap;

use crate::{Pose, SolidShape};
use body::{Bakery, Body};
pub(crate) use surface::ColliderSurface;
use view::Layer;
pub(crate) use view::{SavedView, SharedView};

slotmap::new_key_type! {
    /// A collider in a [`World`](crate::World).
    pub struct ColliderId;
}

/// A shape that groups with a [`colliders`](crate::modules::Colliders) modifier bounce off, from either side.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    /// Its shape.
    pub shape: SolidShape,
    /// Takes that to the world. It may stretch, shear and mirror.
    pub transform: DAffine3,
    /// The share of its speed towards the surface that a particle gets back.
    pub restitution: f32,
    /// The share of its speed along the surface that it loses in a bounce, or in 1/60 s of sliding.
    pub friction: f32,
}

#[derive(Clone, Debug)]
struct Entry {
    body: Body,
    /// At the host's last frame, and at the end of its next.
    framed: [Pose; 2],
    has_moved: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ColliderSet {
    entries: SlotMap<ColliderId, Entry>,
    bakery: Bakery,
    /// Those that have never moved, which all effects share. It is built again after any change to them.
    resting: Option<Arc<Layer>>,
    /// The rest, which each effect places for each of its own steps.
    moving: Vec<ColliderId>,
    /// Counts changes, so that an effect can tell when there are none.
    revision: u64,
}

#[derive(Debug, Default)]
pub(crate) struct SavedColliders {
    entries: SlotMap<ColliderId, Entry>,
    resting: Option<Arc<Layer>>,
    moving: Vec<ColliderId>,
}

fn unusable() -> Error {
    Error::new(Fault::OutOfRange, "", "a collider's numbers must be finite, and its transform must not flatten it")
}

impl ColliderSet {
    pub fn add(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
        let is_finite = collider.restitution.is_finite() && collider.friction.is_finite();
        let (body, pose) = Body::new(collider, &mut self.bakery).filter(|_| is_finite).ok_or_else(unusable)?;
        (self.resting, self.revision) = (None, self.revision + 1);
        Ok(self.entries.insert(Entry { body, framed: [pose; 2], has_moved: false }))
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.revision += 1;
        if self.entries.remove(id).is_some_and(|entry| !entry.has_moved) {
            self.resting = None;
        }
    }

    pub fn changes(&self) -> u64 {
        self.revision
    }

    pub fn save(&self, saved: &mut SavedColliders) {
        saved.entries.clone_from(&self.entries);
        saved.resting.clone_from(&self.resting);
        saved.moving.clone_from(&self.moving);
    }

    pub fn restore(&mut self, saved: &SavedColliders) {
        self.entries.clone_from(&saved.entries);
        self.resting.clone_from(&saved.resting);
        self.moving.clone_from(&saved.moving);
        self.revision += 1;
    }

    pub fn move_to(&mut self, id: ColliderId, transform: DAffine3) -> Result<(), Error> {
        let Some(entry) = self.entries.get_mut(id) else { return Ok(()) };
        entry.framed[1] = entry.body.follow(transform, &mut self.bakery).ok_or_else(unusable)?;
        self.revision += 1;
        if !std::mem::replace(&mut entry.has_moved, true) {
            self.resting = None;
            self.moving.push(id);
        }
        Ok(())
    }

    pub fn begin_frame(&mut self) {
        self.moving.retain(|&id| self.entries.contains_key(id));
        self.resting.get_or_insert_with(|| {
            let (mut layer, resting) = (Layer::default(), self.entries.values().filter(|entry| !entry.has_moved));
            layer.fill(resting.map(|entry| (&entry.body, entry.framed)));
            Arc::new(layer)
        });
    }

    pub fn end_frame(&mut self) {
        self.moving.iter().for_each(|&id| self.entries[id].framed[0] = self.entries[id].framed[1]);
    }
}
