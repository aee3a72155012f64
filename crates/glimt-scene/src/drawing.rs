//! What there is to draw of a scene.

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use glimt_doc::{Document, Id};
use glimt_sim::effect::Color;
use glimt_sim::{DrawData, DrawnSolid};

use crate::format::Camera;
use crate::graph::own_fields;
use crate::{Graph, Scene};

/// Where a scene is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's node.
    pub node: Id,
    /// Where that is.
    pub eye: DVec3,
    /// The unit vector that it looks along.
    pub ahead: DVec3,
    /// The camera.
    pub camera: Camera,
}

/// That of the first camera that is visible.
pub(crate) fn viewpoint(document: &Document, graph: &Graph) -> Option<Viewpoint> {
    graph.cameras().find_map(|node| {
        let handle =
            graph.handle(node).filter(|&handle| graph.render_state(handle).is_some_and(|state| state.visible))?;
        let (transform, camera) = (graph.world_transform(handle)?, own_fields(document, node)?.camera?);
        let ahead =
            camera.target.map_or(-transform.matrix3.z_axis, |target| DVec3::from(target) - transform.translation);
        Some(Viewpoint { node, eye: transform.translation, ahead: ahead.normalize_or(DVec3::NEG_Z), camera })
    })
}

impl Scene {
    /// The view of the first camera that is visible.
    pub fn viewpoint(&self) -> Option<Viewpoint> {
        viewpoint(&self.document, &self.graph)
    }

    /// Does what [`World::draw_data`](glimt_sim::World::draw_data) does, and adds the visible meshes to the solids.
    pub fn draw_data(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) {
        self.settle_transforms();
        self.world.draw_data(eye, forward, data);
        data.add_solids(self.graph.drawn().filter_map(|(node, content, state)| {
            let ((shape, stretch), [r, g, b, opacity]) =
                (content.model.as_ref()?.solid.as_ref()?, state.material.unwrap_or_default().color.to_linear());
            let placed = DAffine3::from_translation(-eye)
                * self.graph.world_transform(node)?
                * DAffine3::from_scale((*stretch).into());
            let transform = Affine3A::from_cols_array(&placed.to_cols_array().map(|number| number as f32));
            (opacity > 0.0).then(|| DrawnSolid {
                shape: shape.clone(),
                transform,
                color: [r, g, b],
                is_container: false,
            })
        }));
    }

    /// The ends in the world, and the colour, of every segment of the visible vector layers.
    pub fn lines(&self) -> impl Iterator<Item = ([DVec3; 2], Color)> {
        self.graph.drawn().filter(|(_, content, _)| !content.shapes.is_empty()).flat_map(|(node, content, _)| {
            let transform = self.graph.world_transform(node).unwrap_or_default();
            content.shapes.iter().flat_map(move |shape| {
                let ends = shape.points.iter().skip(1).chain(shape.points.first().filter(|_| shape.closed));
                let place = move |&[x, y]: &[f64; 2]| transform.transform_point3(DVec3::new(x, y, 0.0));
                shape.points.iter().zip(ends).map(move |(from, to)| ([place(from), place(to)], shape.stroke))
            })
        })
    }
}
