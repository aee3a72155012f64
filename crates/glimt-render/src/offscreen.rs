//! Pictures without a window.

use image::RgbaImage;

use crate::renderer::check_size;
use crate::{Background, Camera, Drawable, Gpu, RenderError, Renderer, Target, kit};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// Draws into images of one size.
#[derive(Debug)]
pub struct Offscreen {
    /// What draws them.
    pub renderer: Renderer,
    gpu: Gpu,
    size: [u32; 2],
    texture: wgpu::Texture,
    readback: wgpu::Buffer,
}

fn row_bytes(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Offscreen {
    /// For images of `size` pixels.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, RenderError> {
        check_size(&gpu.device, size)?;
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue, FORMAT),
            gpu: gpu.clone(),
            size,
            texture: gpu.texture(size, FORMAT, usage),
            readback: kit::buffer(&gpu.device, (row_bytes(size[0]) * size[1]) as usize, wgpu::BufferUsages::MAP_READ),
        })
    }

    /// Draws something as it is now, in sRGB with straight opacity.
    pub fn capture(&mut self, subject: &mut impl Drawable, camera: &Camera) -> Result<RgbaImage, RenderError> {
        self.gpu.check()?;
        let ([width, height], color) = (self.size, &self.texture.create_view(&Default::default()));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(
            &mut encoder,
            Target { color, background: Background::Straight, depth: None },
            subject,
            camera,
        )?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(width)), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, self.texture.size());
        self.gpu.queue.submit([encoder.finish()]);

        let mut image = RgbaImage::new(width, height);
        self.gpu.read(&self.readback, |bytes| {
            for (to, from) in
                image.chunks_exact_mut(width as usize * 4).zip(bytes.chunks_exact(row_bytes(width) as usize))
            {
                to.copy_from_slice(&from[..to.len()]);
            }
        })?;
        Ok(image)
    }
}
