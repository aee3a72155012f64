//! What nodes have to draw.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use glimt_doc::{Document, Error, Id};
use glimt_sim::SolidShape;
use glimt_vector::{Layer, Shape};

use super::bounds::{Corners, NOTHING, some, union};
use super::looks::Look;
use super::{Graph, Handle, RenderState, flag};
use crate::Library;
use crate::format::{Animation, Geometry, Light, Node};
use crate::library::named_at;
use crate::model::Model;

/// A node's mesh.
#[derive(Debug)]
pub(crate) struct Figure {
    pub geometry: Geometry,
    /// Its shape and stretch, unless its file has never been read.
    pub solid: Option<(SolidShape, Vec3)>,
    pub model: Option<Arc<Model>>,
    pub animation: Option<Animation>,
    /// That of the model's joints, while it is animated.
    pub pose: Vec<Affine3A>,
}

impl Figure {
    /// One that has become unreadable stays as it was.
    fn load(&mut self, library: &dyn Library) {
        if let Ok(solid) = self.geometry.resolve(library) {
            (self.solid, self.model) = (Some(solid), self.geometry.file().and_then(|file| library.model(file)));
            self.pose.clear();
        }
    }

    fn animate(&mut self, time: f64) {
        self.pose.clear();
        if let Some((model, animation)) = self.model.as_ref().zip(self.animation.as_ref())
            && let Ok(clip) = animation.find(model.clips())
        {
            model.pose(clip, animation.seconds(clip, time), &mut self.pose);
        }
    }

    fn bounds(&self) -> Option<Corners> {
        match self.model.as_ref().filter(|_| !self.pose.is_empty()) {
            Some(model) => model.parts().iter().map(|part| part.bounds(&self.pose).map(DVec3::from)).reduce(union),
            None => self
                .solid
                .as_ref()
                .and_then(|(shape, stretch)| Some(shape.bounds()?.map(|corner| (corner * *stretch).as_dvec3()))),
        }
    }
}

/// A node's lines and polygons.
#[derive(Debug, Default)]
pub(crate) struct Layers {
    file: Option<String>,
    /// Those of the file, of the document and of the host.
    pub all: [Layer; 3],
    /// The item of each of the document's.
    pub items: Vec<Id>,
}

impl Layers {
    fn load(&mut self, library: &dyn Library) {
        if let Ok(layer) = self.file.as_ref().map_or_else(|| Ok(Layer::default()), |file| library.layer(file)) {
            self.all[0] = layer;
        }
    }

    /// Reads only the shapes that have come or changed.
    fn follow(&mut self, (document, node): (&Document, Id), changed: &[Id]) {
        let read = |&item: &Id| document.read::<Shape>(item, "").unwrap_or_default();
        let (now, before): (Vec<_>, _) = (document.items(node, "vectors/shapes").collect(), &self.items);
        let is_same = |(a, b): &(&Id, &Id)| a == b;
        let head = before.iter().zip(&now).take_while(is_same).count();
        let tail = before[head..].iter().rev().zip(now[head..].iter().rev()).take_while(is_same).count();
        let middle = head..now.len() - tail;
        if *before != now {
            self.all[1].splice(head..before.len() - tail, now[middle.clone()].iter().map(read));
        }
        // Each edit builds its chunk anew, so those that are near each other are made as one.
        let edited: Vec<_> = (0..now.len())
            .filter(|index| !middle.contains(index) && changed.binary_search(&now[*index]).is_ok())
            .collect();
        for run in edited.chunk_by(|a, b| b - a < 64) {
            let range = run[0]..run[run.len() - 1] + 1;
            self.all[1].splice(range.clone(), now[range].iter().map(read));
        }
        self.items = now;
    }
}

/// What only some nodes have.
#[derive(Debug, Default)]
pub(crate) struct Content {
    pub(super) look: Look,
    pub figure: Option<Figure>,
    pub layers: Option<Box<Layers>>,
    pub light: Option<Light>,
}

impl Content {
    pub fn is_drawn(&self) -> bool {
        self.figure.is_some() || self.layers.is_some()
    }

    pub fn has_material(&self) -> bool {
        self.look.material.is_some()
    }

    /// In the node's own coordinates.
    pub(super) fn bounds(&self) -> Option<Corners> {
        let layers = self.layers.iter().flat_map(|layers| &layers.all).filter_map(Layer::bounds);
        let flat = layers.map(|corners| corners.map(|corner| corner.extend(0.0)));
        some(flat.chain(self.figure.as_ref().and_then(Figure::bounds)).fold(NOTHING, union))
    }
}

/// The faults of the files that a node names, and of its animation, each with its field.
pub(crate) fn faults(node: &Node, library: &dyn Library) -> Vec<(&'static str, Error)> {
    let of_mesh = node.mesh.as_ref().and_then(|mesh| mesh.resolve(library).err());
    let model = node.mesh.as_ref().and_then(|mesh| library.model(mesh.file()?));
    let animation = node.animation.as_ref().filter(|_| of_mesh.is_none());
    let of_animation =
        animation.and_then(|animation| animation.find(model.as_ref().map_or(&[], |model| model.clips())).err());
    let of_vectors = node.vectors.as_ref().and_then(|vectors| library.layer(vectors.file.as_ref()?).err());
    let all = [("mesh/file", of_mesh), ("animation", of_animation), ("vectors/file", of_vectors)];
    all.into_iter().filter_map(|(field, error)| Some((field, error?))).collect()
}

impl Graph {
    /// The visible nodes that have a mesh, a layer or a light.
    pub(crate) fn shown(&self) -> impl Iterator<Item = (Handle, &Content, &RenderState)> {
        let visible = self.drawn.iter().filter(|&&slot| self.states[slot as usize].visible);
        visible.filter_map(|&slot| {
            Some((self.handle_at(slot), self.contents[slot as usize].as_deref()?, &*self.states[slot as usize]))
        })
    }

    /// Those of them that are more than a light.
    pub(crate) fn drawn(&self) -> impl Iterator<Item = (Handle, &Content, &RenderState)> {
        self.shown().filter(|(_, content, _)| content.is_drawn())
    }

    /// A layer of the host's own on a node, over the node's other shapes. Like a pose, it is neither saved nor undone.
    pub fn layer_mut(&mut self, node: Handle) -> Option<&mut Layer> {
        let slot = self.slot(node).filter(|_| node != self.root())?;
        self.mark(node.slot, flag::CARRIES, true);
        self.outdate_box(node.slot);
        self.drawn.insert(node.slot);
        Some(&mut self.contents[slot].get_or_insert_default().layers.get_or_insert_default().all[2])
    }

    /// Takes in what a node has. `shapes` are the sorted items of its layer that have changed, unless the list is as it
    /// was. Returns whether its look has changed.
    pub(super) fn take_content(
        &mut self,
        (slot, node): (u32, &Node),
        (document, shapes): (&Document, Option<&[Id]>),
        library: &dyn Library,
    ) -> bool {
        let (look, old) = (Look::of(node), self.contents[slot as usize].take());
        let mut content = old.map_or_else(Content::default, |old| *old);
        let is_restyled = std::mem::replace(&mut content.look, look) != look;
        content.light = node.light;
        if content.figure.as_ref().map(|figure| &figure.geometry) != node.mesh.as_ref() {
            let figure = |geometry| Figure { geometry, solid: None, model: None, animation: None, pose: Vec::new() };
            content.figure = node.mesh.clone().map(figure);
            content.figure.iter_mut().for_each(|figure| figure.load(library));
        }
        if let Some(figure) = &mut content.figure {
            figure.animation.clone_from(&node.animation);
            figure.animate(self.time);
        }
        if node.vectors.is_some() || content.layers.is_some() {
            let (layers, file) = (
                content.layers.get_or_insert_default(),
                node.vectors.as_ref().and_then(|vectors| vectors.file.clone()),
            );
            if std::mem::replace(&mut layers.file, file) != layers.file {
                layers.all[0].clear();
                layers.load(library);
            }
            shapes.into_iter().for_each(|shapes| layers.follow((document, self.ids[slot as usize]), shapes));
            content.layers.take_if(|layers| node.vectors.is_none() && layers.all[2].is_empty());
        }

        let (carried, is_shown) = (self.has(slot, flag::CARRIES), content.is_drawn() || content.light.is_some());
        self.mark(slot, flag::CARRIES, is_shown || node.effect.is_some() || node.collider.is_some());
        if carried || self.has(slot, flag::CARRIES) {
            self.outdate_box(slot);
            _ = if is_shown { self.drawn.insert(slot) } else { self.drawn.remove(&slot) };
            _ = if node.animation.is_some() { self.animated.insert(slot) } else { self.animated.remove(&slot) };
        }
        self.contents[slot as usize] = (is_shown || look != Look::default()).then(|| Box::new(content));
        is_restyled
    }

    /// Whether any node has an animation.
    pub fn is_animated(&self) -> bool {
        !self.animated.is_empty()
    }

    /// Poses the animated models at a time of the scene.
    pub(crate) fn animate(&mut self, time: f64) {
        if std::mem::replace(&mut self.time, time) == time {
            return;
        }
        for slot in self.animated.clone() {
            self.contents[slot as usize]
                .iter_mut()
                .flat_map(|content| &mut content.figure)
                .for_each(|figure| figure.animate(time));
            self.outdate_box(slot);
        }
    }

    /// The nodes that name models or drawings.
    fn with_files(&self) -> Vec<u32> {
        let has_file = |content: &Content| {
            content.figure.as_ref().is_some_and(|figure| figure.geometry.file().is_some() || figure.animation.is_some())
                || content.layers.as_ref().is_some_and(|layers| layers.file.is_some())
        };
        self.drawn
            .iter()
            .copied()
            .filter(|&slot| self.contents[slot as usize].as_deref().is_some_and(has_file))
            .collect()
    }

    /// Reads those again.
    pub(crate) fn reload_files(&mut self, library: &dyn Library) {
        for slot in self.with_files() {
            let Some(Content { figure, layers, .. }) = self.contents[slot as usize].as_deref_mut() else { continue };
            layers.iter_mut().for_each(|layers| layers.load(library));
            if let Some(figure) = figure {
                figure.load(library);
                figure.animate(self.time);
            }
            self.outdate_box(slot);
        }
    }

    /// What is wrong with those.
    pub(crate) fn problems(&self, document: &Document, library: &dyn Library) -> Vec<(Id, Error)> {
        let nodes = self.with_files().into_iter().map(|slot| self.ids[slot as usize]);
        let of = |(id, node): (Id, Node)| {
            faults(&node, library).into_iter().map(move |(field, error)| (id, named_at(field, &error)))
        };
        nodes.filter_map(|id| Some((id, super::own_fields(document, id)?))).flat_map(of).collect()
    }
}
