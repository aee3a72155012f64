//! A window or a canvas that is drawn into.

use crate::gpu::device_error;
use crate::{Camera, Drawable, Gpu, RenderError, Renderer};

/// Draws to a surface, and keeps that at its size.
#[derive(Debug)]
pub struct Screen {
    /// What draws.
    pub renderer: Renderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
}

impl Screen {
    /// For a surface of the device's own instance.
    pub fn new(gpu: Gpu, surface: wgpu::Surface<'static>) -> Result<Self, RenderError> {
        let mut configuration = surface
            .get_default_config(&gpu.adapter, 0, 0)
            .ok_or_else(|| device_error("it cannot draw to this window"))?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, configuration.format);
        Ok(Self { surface, configuration, gpu, renderer })
    }

    /// Nothing is drawn while the size in pixels has no area.
    pub fn draw(&mut self, subject: &mut impl Drawable, camera: &Camera, size: [u32; 2]) -> Result<(), RenderError> {
        self.gpu.check()?;
        if size.contains(&0) {
            return Ok(());
        }
        let most = self.gpu.device.limits().max_texture_dimension_2d.min(8192);
        let size = size.map(|side| side.min(most));
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => frame,
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => return Ok(()),
            _ => {
                // The next frame configures it afresh.
                self.configuration.width = 0;
                return Ok(());
            }
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &frame.texture.create_view(&Default::default()), subject, camera)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        Ok(())
    }
}
