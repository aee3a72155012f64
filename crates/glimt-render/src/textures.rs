//! Pictures on the device.

use std::io::{BufRead, Seek};
use std::sync::LazyLock;

use glimt_sim::effect::Color;
use image::{ImageError, ImageFormat, ImageReader, RgbaImage};
use wgpu::util::DeviceExt;

use crate::kit::{Kit, texture_descriptor};

/// The most pixels along a side of a texture file.
const MAX_SIDE: u32 = 8192;

/// Linear light is encoded through a table of this many steps.
const STEPS: usize = 16_383;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| Color([level as u8; 4]).to_linear()[0]));

static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<_> = LINEAR.windows(2).map(|pair| (pair[0] + pair[1]) * 0.5 * STEPS as f32).collect();
    (0..=STEPS).map(|step| borders.partition_point(|&border| border < step as f32) as u8).collect()
});

/// The linear light and the opacity of an sRGB pixel.
pub(crate) fn to_light([r, g, b, a]: [u8; 4]) -> [f32; 4] {
    let [r, g, b] = [r, g, b].map(|level| LINEAR[usize::from(level)]);
    [r, g, b, f32::from(a) / 255.0]
}

pub(crate) fn from_light([r, g, b, a]: [f32; 4]) -> [u8; 4] {
    let [r, g, b] = [r, g, b].map(|light| ENCODED[((light * STEPS as f32 + 0.5) as usize).min(STEPS)]);
    [r, g, b, (a * 255.0 + 0.5) as u8]
}

/// Fades a picture towards another of its size, as light mixes. Both have straight opacity.
pub fn mix(picture: &mut RgbaImage, other: &RgbaImage, share: f32) {
    for (own, other) in picture.pixels_mut().zip(other.pixels()).filter(|(own, other)| *own != *other) {
        let [a, b] = [own.0, other.0].map(|pixel| glam::Vec4::from(to_light(pixel)));
        let opacity = a.w + (b.w - a.w) * share;
        own.0 = from_light(a.lerp(b, b.w * share / opacity.max(1e-9)).with_w(opacity).into());
    }
}

pub(crate) fn decode(kit: &Kit, file: impl BufRead + Seek) -> Result<RgbaImage, ImageError> {
    // A TGA file has nothing to be known by.
    let mut reader = ImageReader::with_format(file, ImageFormat::Tga).with_guessed_format()?;
    let (mut limits, most) =
        (image::Limits::default(), Some(MAX_SIDE.min(kit.device.limits().max_texture_dimension_2d)));
    (limits.max_image_width, limits.max_image_height) = (most, most);
    reader.limits(limits);
    Ok(reader.decode()?.into_rgba8())
}

fn halved(image: &RgbaImage, is_color: bool) -> RgbaImage {
    RgbaImage::from_fn((image.width() / 2).max(1), (image.height() / 2).max(1), |x, y| {
        let four = [0, 1, 2, 3].map(|corner| {
            image[((2 * x + corner % 2).min(image.width() - 1), (2 * y + corner / 2).min(image.height() - 1))].0
        });
        image::Rgba(match is_color {
            true => from_light(
                (four.map(|pixel| glam::Vec4::from(to_light(pixel))).iter().sum::<glam::Vec4>() * 0.25).into(),
            ),
            false => [0, 1, 2, 3]
                .map(|channel| ((four.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>() + 2) / 4) as u8),
        })
    })
}

/// Uploads a picture with so many levels, each half the size of the last. Colours are sRGB, and other data is linear.
pub(crate) fn upload(kit: &Kit, mut image: RgbaImage, levels: u32, is_color: bool) -> wgpu::TextureView {
    let format = if is_color { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let descriptor = texture_descriptor([image.width(), image.height()], format, wgpu::TextureUsages::TEXTURE_BINDING);
    let mut bytes = image.to_vec();
    for _ in 1..levels {
        image = halved(&image, is_color);
        bytes.extend_from_slice(&image);
    }
    let descriptor = wgpu::TextureDescriptor { mip_level_count: levels, ..descriptor };
    let texture =
        kit.device.create_texture_with_data(&kit.queue, &descriptor, wgpu::util::TextureDataOrder::LayerMajor, &bytes);
    texture.create_view(&Default::default())
}
