//! A window that is drawn into.

use std::sync::Arc;

use anyhow::{Context, Result};
use glimt::Scene;
use glimt::render::{Camera, Gpu, RenderError, Renderer, wgpu};
use winit::window::Window;

use crate::engine::Engine;

pub struct Screen {
    pub window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    pub renderer: Renderer,
}

impl Screen {
    /// On the device that the particles are on, if there is one.
    pub fn new(window: Arc<Window>, engine: &Engine) -> Result<Self> {
        let shared = engine.device()?.map(|(gpu, _)| gpu.clone());
        let instance = shared.as_ref().map_or_else(Gpu::instance, |gpu| gpu.instance.clone());
        let surface = instance.create_surface(window.clone()).map_err(|_| RenderError::NoAdapter)?;
        let gpu = shared.map_or_else(|| Gpu::open(&instance, Some(&surface)), Ok)?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the graphics device cannot draw to this window")?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, configuration.format);
        Ok(Self { window, surface, configuration, gpu, renderer })
    }

    /// Nothing is drawn while the window has no area.
    pub fn draw(&mut self, scene: &mut Scene, camera: &Camera) -> Result<(), RenderError> {
        self.gpu.check()?;
        let size: [u32; 2] = self.window.inner_size().into();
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
        self.renderer.render(&mut encoder, &frame.texture.create_view(&Default::default()), scene, camera)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        crate::stage::print_warnings(&mut self.renderer);
        Ok(())
    }
}
