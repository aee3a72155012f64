//! Draws debug lines.

use glam::{BVec3, DVec3};

use crate::camera::View;
use crate::pipeline::{self, Layer};

/// Any more are not drawn.
const MOST_LINES: usize = 3_000_000;

/// A straight line, one pixel wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Its ends, in the world.
    pub ends: [DVec3; 2],
    /// Linear, from 0 to 1, with straight opacity.
    pub color: [f32; 4],
}

/// The corners of a box, with the bits of their index for x, y and z.
pub(crate) fn corners_of([low, high]: [DVec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|corner| {
        DVec3::select(BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), high, low)
    })
}

/// The edges of boxes, the fainter the more there are.
pub(crate) fn of_cells(cells: &[[DVec3; 2]]) -> impl Iterator<Item = Line> {
    let color = [0.15, 0.9, 0.45, (4.0 / (cells.len() as f32).sqrt()).clamp(0.03, 0.8)];
    let edges = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner | bit])).filter(|[from, to]| from != to);
    let drawn = cells.iter().step_by((12 * cells.len()).div_ceil(MOST_LINES).max(1)).map(|&cell| corners_of(cell));
    drawn.flat_map(move |corners| {
        edges.clone().map(move |edge| Line { ends: edge.map(|corner| corners[corner]), color })
    })
}

#[derive(Debug)]
pub(crate) struct Lines {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    view: wgpu::Buffer,
    /// `End` in the shader.
    ends: Vec<[u32; 4]>,
    bound: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl Lines {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline: pipeline::scene_pipeline(device, &[include_str!("lines.wgsl")], Layer::Lines),
            view: pipeline::buffer(device, size_of::<View>(), wgpu::BufferUsages::UNIFORM),
            ends: Vec::new(),
            bound: None,
        }
    }

    pub fn set(&mut self, lines: impl Iterator<Item = Line>, eye: DVec3, view: View) {
        let most = pipeline::largest_buffer(&self.device) & !31;
        self.ends.clear();
        for Line { ends, color: [r, g, b, a] } in lines.take(MOST_LINES.min(most / 32)) {
            let color = u32::from_le_bytes([r * a, g * a, b * a, a].map(|channel| (channel * 255.0).round() as u8));
            self.ends.extend(
                ends.map(|end| (end - eye).as_vec3().to_array().map(f32::to_bits)).map(|[x, y, z]| [x, y, z, color]),
            );
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.ends);
        let (buffer, _) = self.bound.insert(
            self.bound.clone().filter(|bound| bound.0.size() >= bytes.len() as u64).unwrap_or_else(|| {
                let buffer = pipeline::buffer(
                    &self.device,
                    bytes.len().next_power_of_two().clamp(32, most),
                    wgpu::BufferUsages::STORAGE,
                );
                let bindings = pipeline::bind(
                    &self.device,
                    &self.pipeline,
                    [self.view.as_entire_binding(), buffer.as_entire_binding()],
                );
                (buffer, bindings)
            }),
        );
        self.queue.write_buffer(buffer, 0, bytes);
        self.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some((_, bindings)) = &self.bound {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..self.ends.len() as u32, 0..1);
        }
    }
}
