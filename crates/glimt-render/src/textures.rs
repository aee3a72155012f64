//! Sprite pictures on the device, from files or built in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glimt_sim::effect::{BuiltinSprite, Renderer};
use image::{ImageError, ImageReader, Rgba32FImage, imageops};
use wgpu::util::DeviceExt;

use crate::builtin;
use crate::pipeline::texture_descriptor;

/// The most pixels along a side of a texture file.
const MAX_SIDE: u32 = 8192;

/// A texture that could not be used. Its group is drawn with a built-in sprite.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the texture {name:?} ({cause}); drawing the built-in {sprite} sprite instead")]
pub struct TextureWarning {
    name: String,
    cause: String,
    sprite: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub view: wgpu::TextureView,
    pub atlas: [u32; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Textures {
    builtin: HashMap<BuiltinSprite, Picture>,
}

impl Textures {
    pub fn builtin(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, sprite: BuiltinSprite) -> Picture {
        let paint = || {
            let (image, cells) = builtin::paint(sprite);
            upload(device, queue, image, [cells; 2])
        };
        self.builtin.entry(sprite).or_insert_with(paint).clone()
    }
}

/// The group's own texture, if it names one.
pub(crate) fn load(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    renderer: &Renderer,
    folder: &Path,
) -> Result<Option<Picture>, TextureWarning> {
    let Some(name) = &renderer.texture else { return Ok(None) };
    let warning =
        |cause| TextureWarning { name: name.clone(), cause, sprite: format!("{:?}", renderer.sprite).to_lowercase() };
    let path = find(folder, name).ok_or_else(|| warning("the file is missing".into()))?;
    let image = decode(&path, MAX_SIDE.min(device.limits().max_texture_dimension_2d))
        .map_err(|error| warning(error.to_string()))?;
    Ok(Some(upload(device, queue, image, renderer.atlas)))
}

fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    Renderer::texture_paths(&std::path::absolute(folder.join(".")).ok()?, name).find(|path| path.is_file())
}

fn decode(path: &Path, max_side: u32) -> Result<Rgba32FImage, ImageError> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(max_side), Some(max_side));
    reader.limits(limits);
    let encoded = reader.decode()?.into_rgba8();
    let linear: [f32; 256] = std::array::from_fn(|level| to_linear(level as f32 / 255.0));
    Ok(Rgba32FImage::from_fn(encoded.width(), encoded.height(), |x, y| {
        let [r, g, b, a] = encoded[(x, y)].0;
        let (alpha, light) = (f32::from(a) / 255.0, |level: u8| linear[usize::from(level)]);
        [light(r) * alpha, light(g) * alpha, light(b) * alpha, alpha].into()
    }))
}

fn to_linear(x: f32) -> f32 {
    if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(x: f32) -> f32 {
    if x <= 0.003_130_8 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 }
}

/// Takes linear premultiplied colour, so that filtering leaves no dark fringes.
fn upload(device: &wgpu::Device, queue: &wgpu::Queue, mut image: Rgba32FImage, atlas: [u32; 2]) -> Picture {
    let size = [image.width(), image.height()];
    // Smaller levels than this would mix neighbouring cells.
    let levels = ((size[0] / atlas[0]).min(size[1] / atlas[1]) / 8).max(1).ilog2() + 1;
    let mut bytes = Vec::new();
    for level in 0..levels {
        if level > 0 {
            image = imageops::resize(&image, size[0] >> level, size[1] >> level, imageops::FilterType::Triangle);
        }
        let encoded = image.pixels().flat_map(|&image::Rgba([r, g, b, a])| [to_srgb(r), to_srgb(g), to_srgb(b), a]);
        bytes.extend(encoded.map(|channel| (channel * 255.0 + 0.5) as u8));
    }
    let descriptor =
        texture_descriptor(size, wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureDescriptor { mip_level_count: levels, ..descriptor };
    let texture = device.create_texture_with_data(queue, &descriptor, wgpu::util::TextureDataOrder::LayerMajor, &bytes);
    Picture { view: texture.create_view(&Default::default()), atlas }
}
