//! The colliders of nodes.

use std::collections::BTreeSet;

use glam::DAffine3;
use glimt_doc::{Error, Fault, Id};
use glimt_sim::{ColliderId, World};
use rustc_hash::FxHashMap;

use super::{Context, Problem};
use crate::Handle;
use crate::format::{Collider, Node};
use crate::library::named_at;

pub(crate) const SHAPELESS: &str = "it needs a \"shape\", or a mesh on its node";

/// A collider, with its own shape filled in.
struct Entry {
    node: Handle,
    wanted: Collider,
    /// Its transform only stretches the shape within its node.
    made: Option<glimt_sim::Collider>,
    /// Nothing while its node is flattened.
    placed: Option<ColliderId>,
    problem: Option<Error>,
}

#[derive(Default)]
pub(super) struct Colliders {
    entries: FxHashMap<Id, Entry>,
    outdated: BTreeSet<Id>,
    gone: Vec<ColliderId>,
    /// An entry has gone, even if it had nothing in the world.
    has_shrunk: bool,
}

impl Entry {
    fn place(&mut self, world: &mut World, transform: DAffine3, jumps: bool) {
        let Some(made) = &self.made else { return };
        let transform = transform * made.transform;
        if jumps || self.placed.is_none_or(|id| world.move_collider(id, transform).is_err()) {
            self.placed.take().into_iter().for_each(|id| world.remove_collider(id));
            self.placed = world.add_collider(&glimt_sim::Collider { transform, ..made.clone() }).ok();
        }
    }
}

impl Colliders {
    pub fn any(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn is_outdated(&self) -> bool {
        self.has_shrunk || !self.outdated.is_empty()
    }

    pub fn note(&mut self, id: Id, node: Option<(Handle, &Node)>) {
        let wanted = node.and_then(|(handle, node)| {
            let collider = node.collider.as_ref()?;
            Some((handle, Collider { shape: collider.shape.clone().or_else(|| node.mesh.clone()), ..*collider }))
        });
        if self.entries.get(&id).map(|entry| &entry.wanted) != wanted.as_ref().map(|wanted| &wanted.1) {
            self.gone.extend(self.entries.remove(&id).and_then(|entry| entry.placed));
            self.has_shrunk = true;
            self.outdated.extend(wanted.is_some().then_some(id));
            self.entries.extend(
                wanted.map(|(node, wanted)| (id, Entry { node, wanted, made: None, placed: None, problem: None })),
            );
        }
    }

    pub fn outdate_models(&mut self) {
        let has_file = |entry: &Entry| entry.wanted.shape.as_ref().is_some_and(|shape| shape.file().is_some());
        self.outdated.extend(self.entries.iter().filter(|(_, entry)| has_file(entry)).map(|(&id, _)| id));
    }

    pub fn update(&mut self, context: &Context, world: &mut World) {
        self.has_shrunk = false;
        self.gone.drain(..).for_each(|id| world.remove_collider(id));
        for id in std::mem::take(&mut self.outdated) {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            let Collider { ref shape, restitution, friction } = entry.wanted;
            let shapeless = || Error::new(Fault::Missing, "collider", SHAPELESS);
            let solid = shape
                .as_ref()
                .ok_or_else(shapeless)
                .and_then(|shape| shape.resolve(context.library).map_err(|error| named_at("collider", &error)));
            entry.problem = solid.as_ref().err().cloned();
            let made = solid.map(|(shape, stretch)| glimt_sim::Collider {
                shape,
                transform: DAffine3::from_scale(stretch.into()),
                restitution,
                friction,
            });
            if let (Ok(made), Some(transform)) = (made, context.graph.world_transform(entry.node))
                && entry.made.as_ref() != Some(&made)
            {
                entry.made = Some(made);
                entry.place(world, transform, true);
            }
        }
    }

    pub fn follow(&mut self, world: &mut World, id: Id, transform: DAffine3, jumps: bool) {
        self.entries.get_mut(&id).into_iter().for_each(|entry| entry.place(world, transform, jumps));
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.entries.iter().filter_map(|(&id, entry)| Some((id, entry.problem.clone()?)))
    }
}
