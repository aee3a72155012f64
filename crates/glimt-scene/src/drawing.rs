//! What there is to draw of a scene.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec3};
use glimt_doc::{Document, Id};
use glimt_sim::{Appearance, DrawData, SolidShape, World};
use glimt_vector::Layer;

use crate::format::{Camera, Light, Look, Material};
use crate::graph::own_fields;
use crate::model::Model;
use crate::{Graph, Handle, Scene};

/// Where a scene is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's node.
    pub node: Id,
    /// Where that is.
    pub eye: DVec3,
    /// The unit vector that it looks along.
    pub ahead: DVec3,
    /// What is at the top of its picture.
    pub up: DVec3,
    /// The camera.
    pub camera: Camera,
}

/// The mesh of a node.
#[derive(Clone, Debug)]
pub struct DrawnMesh<'a> {
    /// Its shape at rest.
    pub shape: &'a SolidShape,
    /// What is drawn in place of that, and the pose of its joints.
    pub model: Option<(&'a Arc<Model>, &'a [Affine3A])>,
    /// Places it in the world.
    pub transform: DAffine3,
    /// That of the parts that have none of their own.
    pub material: Material,
    /// The others get it too.
    pub replaces_materials: bool,
    /// Its shadows and outline.
    pub appearance: Appearance,
}

/// The light of a node.
#[derive(Clone, Copy, Debug)]
pub struct DrawnLight {
    /// The light.
    pub light: Light,
    /// Places it in the world.
    pub transform: DAffine3,
}

/// A layer in the world.
#[derive(Clone, Copy, Debug)]
pub struct DrawnLayer<'a> {
    /// Its shapes.
    pub layer: &'a Layer,
    /// Places its x and y in the world.
    pub transform: DAffine3,
}

/// All that there is to draw besides the [`DrawData`] of particles.
#[derive(Default)]
pub struct Drawing<'a> {
    /// The world that those are from.
    pub world: Option<&'a World>,
    /// The visible meshes.
    pub meshes: Vec<DrawnMesh<'a>>,
    /// The visible lights.
    pub lights: Vec<DrawnLight>,
    /// The visible layers that have any shapes, in paint order.
    pub layers: Vec<DrawnLayer<'a>>,
    /// How it should look, if it says.
    pub look: Option<Look>,
}

/// A shape that a ray has met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// Its node.
    pub node: Handle,
    /// Its item, if it is in the document.
    pub item: Option<Id>,
    /// Its index among the shapes of the node's file, of its `shapes` or of its host's layer.
    pub index: usize,
    /// Where the ray met that.
    pub point: DVec2,
}

/// That of the first camera that is visible.
pub(crate) fn viewpoint(document: &Document, graph: &Graph) -> Option<Viewpoint> {
    graph.cameras().find_map(|node| {
        let handle =
            graph.handle(node).filter(|&handle| graph.render_state(handle).is_some_and(|state| state.visible))?;
        let (transform, camera) = (graph.world_transform(handle)?, own_fields(document, node)?.camera?);
        let ahead =
            camera.target.map_or(-transform.matrix3.z_axis, |target| DVec3::from(target) - transform.translation);
        let up = if camera.target.is_some() { DVec3::Y } else { transform.matrix3.y_axis.normalize_or(DVec3::Y) };
        Some(Viewpoint { node, eye: transform.translation, ahead: ahead.normalize_or(DVec3::NEG_Z), up, camera })
    })
}

impl Scene {
    /// The view of the first camera that is visible.
    pub fn viewpoint(&self) -> Option<Viewpoint> {
        viewpoint(&self.document, &self.graph)
    }

    /// How it should look, if it says.
    pub fn look(&self) -> Option<Look> {
        self.document.read(Id::ROOT, "look").ok()
    }

    /// Does what [`World::draw_data`] does, and returns all else that there is to draw.
    pub fn draw_data(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) -> Drawing<'_> {
        self.settle_transforms();
        self.graph.animate(self.time());
        self.world.draw_data(eye, forward, data);
        let look = self.look();
        let mut drawing = Drawing { world: Some(&self.world), look, ..Drawing::default() };
        for (node, content, state) in self.graph.shown() {
            let transform = self.graph.world_transform(node).unwrap_or_default();
            drawing.lights.extend(content.light.map(|light| DrawnLight { light, transform }));
            drawing.meshes.extend(content.figure.as_ref().and_then(|figure| {
                let (shape, stretch) = figure.solid.as_ref()?;
                Some(DrawnMesh {
                    shape,
                    model: figure
                        .model
                        .as_ref()
                        .map(|model| (model, if figure.pose.is_empty() { model.rest() } else { &figure.pose[..] })),
                    transform: transform * DAffine3::from_scale((*stretch).into()),
                    material: state.material.unwrap_or_default(),
                    replaces_materials: content.has_material(),
                    appearance: state.into(),
                })
            }));
        }
        drawing.layers = self.layers().into_iter().map(|(_, layer, _)| layer).collect();
        drawing
    }

    /// Those that have any shapes, in the order of the document, each with its node and any items of its shapes.
    fn layers(&self) -> Vec<(Handle, DrawnLayer<'_>, &[Id])> {
        let mut nodes: Vec<_> =
            self.graph.shown().filter_map(|(node, content, _)| Some((node, content.layers.as_deref()?))).collect();
        nodes.sort_by_cached_key(|&(node, _)| {
            let line = std::iter::successors(self.graph.id(node), |&item| self.document.parent(item));
            let ranks: Vec<_> = line.filter_map(|item| self.document.rank(item)).collect();
            Vec::from_iter(ranks.into_iter().rev())
        });
        let each = nodes.into_iter().flat_map(|(node, layers)| {
            let transform = self.graph.world_transform(node).unwrap_or_default();
            let items = [&[], &layers.items[..], &[]];
            layers.all.iter().zip(items).map(move |(layer, items)| (node, DrawnLayer { layer, transform }, items))
        });
        each.filter(|(_, drawn, _)| !drawn.layer.is_empty()).collect()
    }

    /// The nearest shape of a visible layer along a ray, or the top one of those that are as near. `pixel` gives the width
    /// of a pixel at a point, and a shape within `slack` of those counts.
    pub fn pick(&self, [origin, direction]: [DVec3; 2], pixel: impl Fn(DVec3) -> f64, slack: f64) -> Option<Picked> {
        let hits = self.layers().into_iter().filter_map(|(node, DrawnLayer { layer, transform }, items)| {
            let (x, y) = (transform.matrix3.x_axis, transform.matrix3.y_axis);
            let normal = x.cross(y);
            let distance = (transform.translation - origin).dot(normal) / direction.dot(normal);
            let from = (origin - transform.translation) + direction * distance;
            let point = DVec2::new(from.cross(y).dot(normal), x.cross(from).dot(normal)) / normal.length_squared();
            let pixel = pixel(origin + direction * distance) / normal.length().sqrt();
            let index = layer.pick(point, pixel, slack).filter(|_| distance > 0.0)?;
            Some((distance, Picked { node, item: items.get(index).copied(), index, point }))
        });
        hits.reduce(|best, hit| if hit.0 <= best.0 * (1.0 + 1e-9) { hit } else { best }).map(|hit| hit.1)
    }
}
