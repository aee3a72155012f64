//! Draws zones as lit meshes, with one call for each run of instances of a shape.

use std::ops::Range;

use glimt_sim::{DrawnSolid, SolidShape};

use crate::camera::View;
use crate::pipeline::{self, Layer};
use crate::{RenderError, shapes};

/// `Instance` in the shader.
type Instance = [[f32; 4]; 5];

/// A shape on the device. It stays for as long as it is drawn in every picture.
#[derive(Debug)]
struct Uploaded {
    shape: SolidShape,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    bindings: Option<wgpu::BindGroup>,
    runs: Vec<Range<u32>>,
}

#[derive(Debug)]
pub(crate) struct Solids {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    settings: wgpu::Buffer,
    buffer: wgpu::Buffer,
    instances: Vec<Instance>,
    shapes: Vec<Uploaded>,
}

fn instance(solid: &DrawnSolid) -> Instance {
    let kind = u32::from(solid.is_container) | u32::from(matches!(solid.shape, SolidShape::Plane)) << 1;
    let ([x, y, z, origin], [r, g, b]) =
        (solid.transform.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]), solid.color);
    [x, y, z, origin, [r, g, b, f32::from_bits(kind)]]
}

impl Solids {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline: pipeline::scene_pipeline(device, &[include_str!("solids.wgsl")], Layer::Opaque),
            settings: pipeline::buffer(device, size_of::<View>() + 16, wgpu::BufferUsages::UNIFORM),
            buffer: pipeline::buffer(device, 64 * size_of::<Instance>(), wgpu::BufferUsages::STORAGE),
            instances: Vec::new(),
            shapes: Vec::new(),
        }
    }

    /// The index of a shape, which is uploaded on first use.
    fn find(&mut self, shape: &SolidShape) -> Result<usize, RenderError> {
        if let Some(index) = self.shapes.iter().position(|known| known.shape == *shape) {
            return Ok(index);
        }
        let (vertices, indices) = shapes::triangles(shape);
        if size_of_val(&vertices[..]).max(size_of_val(&indices[..])) > pipeline::largest_buffer(&self.device) {
            return Err(RenderError::TooManyTriangles(indices.len() / 3));
        }
        let vertices = pipeline::filled_buffer(&self.device, &vertices, wgpu::BufferUsages::STORAGE);
        let indices = pipeline::filled_buffer(&self.device, &indices, wgpu::BufferUsages::INDEX);
        self.shapes.push(Uploaded { shape: shape.clone(), vertices, indices, bindings: None, runs: Vec::new() });
        Ok(self.shapes.len() - 1)
    }

    pub fn set(&mut self, solids: &[DrawnSolid], view: View, background: [f32; 3]) -> Result<(), RenderError> {
        self.instances.clear();
        self.shapes.iter_mut().for_each(|shape| shape.runs.clear());
        for run in solids.chunk_by(|a, b| a.shape == b.shape) {
            let (first, shape) = (self.instances.len() as u32, self.find(&run[0].shape)?);
            self.instances.extend(run.iter().map(instance));
            self.shapes[shape].runs.push(first..first + run.len() as u32);
        }
        self.shapes.retain(|shape| !shape.runs.is_empty());

        let bytes: &[u8] = bytemuck::cast_slice(&self.instances);
        if self.buffer.size() < bytes.len() as u64 {
            self.buffer = pipeline::buffer(&self.device, 2 * bytes.len(), wgpu::BufferUsages::STORAGE);
            self.shapes.iter_mut().for_each(|shape| shape.bindings = None);
        }
        for Uploaded { bindings, vertices, .. } in &mut self.shapes {
            let buffers = [&self.settings, &self.buffer, vertices].map(wgpu::Buffer::as_entire_binding);
            bindings.get_or_insert_with(|| pipeline::bind(&self.device, &self.pipeline, buffers));
        }
        self.queue.write_buffer(&self.buffer, 0, bytes);
        self.queue.write_buffer(&self.settings, 0, bytemuck::bytes_of(&view));
        self.queue.write_buffer(&self.settings, size_of::<View>() as u64, bytemuck::bytes_of(&background));
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        for shape in &self.shapes {
            pass.set_bind_group(0, shape.bindings.as_ref(), &[]);
            pass.set_index_buffer(shape.indices.slice(..), wgpu::IndexFormat::Uint32);
            shape.runs.iter().for_each(|run| pass.draw_indexed(0..(shape.indices.size() / 4) as u32, 0, run.clone()));
        }
    }
}
