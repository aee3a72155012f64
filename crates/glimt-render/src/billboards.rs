//! Draws sprites, pulling their columns from a buffer in the vertex shader.

use bytemuck::{Pod, Zeroable};
use glimt_sim::Sprites;
use glimt_sim::effect::{Blend, Renderer};
use wgpu::util::DeviceExt;

use crate::pipeline::{self, HDR};
use crate::textures::Picture;
use crate::{Camera, RenderError};

/// Sprites in one draw call, which is as many as 16-bit indices reach.
const BATCH: usize = 16_000;

/// `Settings` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Settings {
    right: [f32; 3],
    intensity: f32,
    up: [f32; 3],
    coverage: f32,
    ahead: [f32; 3],
    stretch: f32,
    half_view: [f32; 2],
    size: [f32; 2],
    atlas: [u32; 2],
    count: u32,
    facing: u32,
    pixel: f32,
    near: f32,
    /// The column that holds the order, or 0.
    sorted: u32,
    padding: u32,
}

/// The device's copy of one group's sprites.
#[derive(Debug)]
struct Slot {
    settings: wgpu::Buffer,
    words: wgpu::Buffer,
    picture: wgpu::TextureView,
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
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let shader = device.create_shader_module(wgpu::include_wgsl!("billboards.wgsl"));
        let indices: Vec<u16> =
            (0..BATCH as u16).flat_map(|sprite| [0, 1, 2, 2, 1, 3].map(|corner| sprite * 4 + corner)).collect();
        let indices = wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&indices),
            usage: wgpu::BufferUsages::INDEX,
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline: pipeline::pipeline(
                device,
                &shader,
                "shade",
                HDR,
                Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ),
            sampler: pipeline::smooth_sampler(device, wgpu::MipmapFilterMode::Linear),
            indices: device.create_buffer_init(&indices),
            slots: Vec::new(),
            used: 0,
        }
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    fn new_slot(&self, bytes: usize, picture: &Picture) -> Slot {
        let settings = pipeline::buffer(&self.device, size_of::<Settings>(), wgpu::BufferUsages::UNIFORM);
        let words = pipeline::buffer(&self.device, bytes, wgpu::BufferUsages::STORAGE);
        let resources = [
            settings.as_entire_binding(),
            words.as_entire_binding(),
            wgpu::BindingResource::TextureView(&picture.view),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        let bindings = pipeline::bind(&self.device, &self.pipeline, resources);
        Slot { settings, words, picture: picture.view.clone(), bindings, count: 0 }
    }

    /// Uploads a group, to be drawn after those added before it.
    pub fn add(
        &mut self,
        sprites: &Sprites,
        look: &Renderer,
        picture: &Picture,
        camera: &Camera,
        size: [u32; 2],
    ) -> Result<(), RenderError> {
        let (columns, order) =
            (bytemuck::cast_slice::<_, u8>(sprites.words()), bytemuck::cast_slice::<_, u8>(sprites.order()));
        let (bytes, limits) = (columns.len() + order.len(), self.device.limits());
        let most = usize::try_from(limits.max_buffer_size.min(limits.max_storage_buffer_binding_size))
            .unwrap_or(usize::MAX)
            & !3;
        if bytes > most {
            return Err(RenderError::TooManySprites(sprites.len()));
        }
        if self.slots.get(self.used).is_none_or(|slot| slot.words.size() < bytes as u64 || slot.picture != picture.view)
        {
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

        let ([right, up, ahead], half_view) = (camera.axes().map(Into::into), camera.half_view(size));
        let settings = Settings {
            right,
            intensity: look.intensity,
            up,
            coverage: (look.blend == Blend::Alpha).into(),
            ahead,
            stretch: look.stretch,
            half_view,
            size: look.size,
            atlas: picture.atlas,
            count: sprites.len() as u32,
            facing: look.facing as u32,
            pixel: 2.0 * half_view[1] / size[1] as f32,
            near: (camera.eye.distance(camera.target) as f32 * 1e-3).max(1e-9),
            sorted: if order.is_empty() { 0 } else { (sprites.words().len() / sprites.len()) as u32 },
            padding: 0,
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
