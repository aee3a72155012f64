//! What nodes have in the world that simulates: their effects and their colliders.

mod colliders;
mod effects;
pub(crate) mod overrides;

use glimt_doc::{Document, Error, Id};
use glimt_sim::World;

use crate::format::{Format, Node};
use crate::{Graph, Handle, Library};
use colliders::Colliders;
pub(crate) use colliders::SHAPELESS;
pub(crate) use effects::{Effects, data_of};

/// All that it takes to bring the cast up to date.
pub(crate) struct Context<'a> {
    pub document: &'a Document,
    pub graph: &'a Graph,
    pub library: &'a dyn Library,
    pub format: &'a Format,
}

/// An error, with a path from the item that it is about.
pub(crate) type Problem = (Id, Error);

#[derive(Default)]
pub(crate) struct Cast {
    pub effects: Effects,
    colliders: Colliders,
}

impl Cast {
    /// Notes what a node has now.
    pub fn note(&mut self, id: Id, node: Option<(Handle, &Node)>) {
        self.effects.note(id, node.and_then(|(handle, node)| Some((handle, node.effect.as_ref()?))));
        self.colliders.note(id, node);
    }

    /// Notes that files have changed.
    pub fn outdate(&mut self) {
        self.effects.outdate_all();
        self.colliders.outdate_models();
    }

    pub fn is_outdated(&self) -> bool {
        self.effects.is_outdated() || self.colliders.is_outdated()
    }

    /// Makes the world agree with what was noted. World transforms must be up to date.
    pub fn update(&mut self, context: &Context, world: &mut World) {
        self.colliders.update(context, world);
        self.effects.update(context, world, self.colliders.any());
    }

    /// Takes whatever a node has to where that is now: along the way there, or if it `jumps`, at once.
    pub fn follow(&mut self, graph: &Graph, world: &mut World, node: Handle, jumps: bool) {
        if let Some((id, transform)) = graph.id(node).zip(graph.world_transform(node)) {
            self.effects.follow(world, id, transform, jumps);
            self.colliders.follow(world, id, transform, jumps);
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.effects.problems().chain(self.colliders.problems())
    }
}
