//! Triangles on the device.

use std::sync::Arc;

use glimt_scene::model::Triangles;
use glimt_sim::SolidShape;
use wgpu::BufferUsages;

use crate::RenderError;
use crate::kit::{Cache, Kit};
use crate::view::Bounds;

#[derive(Debug)]
pub(crate) struct Geometry {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    weights: Option<wgpu::Buffer>,
    /// Of its indices.
    pub count: u32,
    /// Without any bones.
    pub bounds: Bounds,
}

impl Geometry {
    fn new(kit: &Kit, triangles: &Triangles) -> Result<Arc<Self>, RenderError> {
        let (vertices, indices, weights) = (triangles.vertices(), triangles.indices(), triangles.weights());
        if size_of_val(vertices).max(size_of_val(indices)) as u64 > kit.device.limits().max_buffer_size {
            return Err(RenderError::TooMany(indices.len() / 3, "triangles in one mesh"));
        }
        kit.count(|stats| stats.uploaded += size_of_val(vertices) + size_of_val(indices) + size_of_val(weights));
        Ok(Arc::new(Self {
            vertices: kit.filled(vertices, BufferUsages::VERTEX),
            indices: kit.filled(indices, BufferUsages::INDEX),
            weights: (!weights.is_empty()).then(|| kit.filled(weights, BufferUsages::VERTEX)),
            count: indices.len() as u32,
            bounds: triangles.bone_bounds().first().copied().unwrap_or_default(),
        }))
    }

    pub fn has_weights(&self) -> bool {
        self.weights.is_some()
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        self.weights.iter().for_each(|weights| pass.set_vertex_buffer(2, weights.slice(..)));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    pub fn draw(&self, kit: &Kit, pass: &mut wgpu::RenderPass, instances: std::ops::Range<u32>) {
        self.bind(pass);
        let triangles = self.count as usize / 3 * instances.len();
        kit.count(|stats| (stats.draws, stats.triangles) = (stats.draws + 1, stats.triangles + triangles));
        pass.draw_indexed(0..self.count, 0, instances);
    }
}

/// Each entry holds on to its source, so that nothing else gets that address.
#[derive(Debug, Default)]
pub(crate) struct Geometries {
    shapes: Cache<(u8, usize), (Arc<Geometry>, SolidShape)>,
    parts: Cache<usize, (Arc<Geometry>, Arc<Triangles>)>,
}

impl Geometries {
    pub fn next_picture(&mut self) {
        self.shapes.next_picture();
        self.parts.next_picture();
    }

    pub fn of_shape(&mut self, kit: &Kit, shape: &SolidShape) -> Result<Arc<Geometry>, RenderError> {
        let new = || Ok((Geometry::new(kit, &Triangles::of_mesh(&shape.triangles()))?, shape.clone()));
        Ok(self.shapes.get(shape.key(), new)?.0.clone())
    }

    pub fn of_part(&mut self, kit: &Kit, triangles: &Arc<Triangles>) -> Result<Arc<Geometry>, RenderError> {
        Ok(self
            .parts
            .get(Arc::as_ptr(triangles).addr(), || Ok((Geometry::new(kit, triangles)?, triangles.clone())))?
            .0
            .clone())
    }
}
