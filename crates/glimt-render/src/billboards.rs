//! Draws sprites as rectangles or spheres, pulling their columns from a buffer in the vertex shader.

use bytemuck::{Pod, Zeroable};
use glimt_sim::Sprites;
use glimt_sim::effect::{Blend, Renderer};

use crate::RenderError;
use crate::camera::View;
use crate::pipeline::{self, Layer};
use crate::textures::Picture;

/// Sprites in one draw call, which is as many as 16-bit indices reach.
const BATCH: usize = 16_000;

/// `Settings` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Settings {
    view: View,
    intensity: f32,
    coverage: f32,
    stretch: f32,
    count: u32,
    size: [f32; 2],
    atlas: [u32; 2],
    facing: u32,
    /// The column that holds the order, or 0.
    sorted: u32,
    padding: [u32; 2],
}

/// The device's copy of one group's sprites.
#[derive(Debug)]
struct Slot {
    settings: wgpu::Buffer,
    words: wgpu::Buffer,
    picture: Option<wgpu::TextureView>,
    bindings: wgpu::BindGroup,
    count: usize,
}

#[derive(Debug)]
pub(crate) struct Billboards {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    indices: wgpu::Buffer,
    slots: Vec<Slot>,
    used: usize,
}

impl Billboards {
    /// Those of the opaque layer are spheres.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layer: Layer) -> Self {
        let form = if layer == Layer::Opaque { include_str!("spheres.wgsl") } else { include_str!("billboards.wgsl") };
        let indices: Vec<u16> =
            (0..BATCH as u16).flat_map(|sprite| [0, 1, 2, 2, 1, 3].map(|corner| sprite * 4 + corner)).collect();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline: pipeline::scene_pipeline(device, &[include_str!("sprites.wgsl"), form], layer),
            sampler: pipeline::smooth_sampler(device, wgpu::MipmapFilterMode::Linear),
            indices: pipeline::filled_buffer(device, &indices, wgpu::BufferUsages::INDEX),
            slots: Vec::new(),
            used: 0,
        }
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    fn new_slot(&self, bytes: usize, picture: Option<&Picture>) -> Slot {
        let settings = pipeline::buffer(&self.device, size_of::<Settings>(), wgpu::BufferUsages::UNIFORM);
        let words = pipeline::buffer(&self.device, bytes, wgpu::BufferUsages::STORAGE);
        let textured = picture.map(|picture| {
            [wgpu::BindingResource::TextureView(&picture.view), wgpu::BindingResource::Sampler(&self.sampler)]
        });
        let resources =
            [settings.as_entire_binding(), words.as_entire_binding()].into_iter().chain(textured.into_iter().flatten());
        let bindings = pipeline::bind(&self.device, &self.pipeline, resources);
        Slot { settings, words, picture: picture.map(|picture| picture.view.clone()), bindings, count: 0 }
    }

    /// Uploads a group, to be drawn after those added before it. Spheres have no picture.
    pub fn add(
        &mut self,
        sprites: &Sprites,
        look: &Renderer,
        picture: Option<&Picture>,
        view: View,
    ) -> Result<(), RenderError> {
        let (columns, order) =
            (bytemuck::cast_slice::<_, u8>(sprites.words()), bytemuck::cast_slice::<_, u8>(sprites.order()));
        let (bytes, most) = (columns.len() + order.len(), pipeline::largest_buffer(&self.device));
        if bytes > most {
            return Err(RenderError::TooManySprites(sprites.len()));
        }
        if self.slots.get(self.used).is_none_or(|slot| {
            slot.words.size() < bytes as u64 || slot.picture.as_ref() != picture.map(|picture| &picture.view)
        }) {
            let slot = self.new_slot(bytes.next_power_of_two().clamp(1 << 16, most), picture);
            match self.slots.get_mut(self.used) {
                Some(old) => *old = slot,
                None => self.slots.push(slot),
            }
        }
        let slot = &mut self.slots[self.used];
        self.used += 1;
        slot.count = sprites.len();
        if sprites.is_empty() {
            return Ok(());
        }

        let settings = Settings {
            view,
            intensity: look.intensity,
            coverage: (look.blend == Blend::Alpha).into(),
            stretch: look.stretch,
            count: sprites.len() as u32,
            size: look.size,
            atlas: picture.map_or([1; 2], |picture| picture.atlas),
            facing: look.facing as u32,
            sorted: if order.is_empty() { 0 } else { (sprites.words().len() / sprites.len()) as u32 },
            padding: [0; 2],
        };
        self.queue.write_buffer(&slot.settings, 0, bytemuck::bytes_of(&settings));
        self.queue.write_buffer(&slot.words, 0, columns);
        self.queue.write_buffer(&slot.words, columns.len() as u64, order);
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        for slot in &self.slots[..self.used] {
            pass.set_bind_group(0, &slot.bindings, &[]);
            for first in (0..slot.count).step_by(BATCH) {
                pass.draw_indexed(0..6 * BATCH.min(slot.count - first) as u32, 4 * first as i32, 0..1);
            }
        }
    }
}
