//! Draws the scene into a texture that egui shows.

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use glimt::Scene;
use glimt::render::{Camera, Gpu, RenderError, Renderer, wgpu};

/// What egui asks of a texture.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Graphics {
    gpu: Gpu,
    state: RenderState,
    pub renderer: Renderer,
    target: Option<(wgpu::TextureView, TextureId)>,
}

impl Graphics {
    pub fn new(gpu: Gpu, state: RenderState) -> Self {
        Self { renderer: Renderer::new(&gpu.device, &gpu.queue, FORMAT), gpu, state, target: None }
    }

    /// The effects of another scene may have the same ids.
    pub fn forget_scene(&mut self) {
        self.renderer = Renderer::new(&self.gpu.device, &self.gpu.queue, FORMAT);
    }

    /// The last picture.
    pub fn picture(&self) -> Option<TextureId> {
        self.target.as_ref().map(|target| target.1)
    }

    pub fn draw(&mut self, scene: &mut Scene, camera: &Camera, size: [u32; 2]) -> Result<(), RenderError> {
        let (device, size) = (
            &self.gpu.device,
            size.map(|side| side.clamp(1, self.gpu.device.limits().max_texture_dimension_2d.min(8192))),
        );
        if let Some((_, id)) =
            self.target.take_if(|(view, _)| [view.texture().width(), view.texture().height()] != size)
        {
            self.state.renderer.write().free_texture(&id);
        }
        let (view, _) = self.target.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let view = self.gpu.texture(size, FORMAT, usage).create_view(&Default::default());
            let id = self.state.renderer.write().register_native_texture(device, &view, wgpu::FilterMode::Nearest);
            (view, id)
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &*view, scene, camera)?;
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}
